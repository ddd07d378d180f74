/* Prints the mean of a file with one channel. */
#include <pixfuse/io.h>
#include <pixfuse/pixfuse.h>
#include <stdio.h>

#ifdef _GNU_SOURCE
#error "pixfuse's own definitions reached its user"
#endif

int main(int argc, char **argv)
{
    pxf_image image = {0};
    double mean = 0;
    bool failed =
        argc != 2 || pxf_load(argv[1], NULL, &image) || pxf_image_mean(&image, NULL, &mean, 1);
    pxf_image_free(&image);
    if (failed)
        puts(pxf_last_error());
    else
        printf("%g\n", mean);
    return failed;
}
