/* Loads a file, and stops in the debugger with a view of it that takes a pipeline to copy. */
#include <signal.h>

#include "pixfuse/io.h"

pxf_image mirrored;

int main(int argc, char **argv)
{
    pxf_image image;
    if (argc != 2 || pxf_load(argv[1], NULL, &image) || pxf_view_flip_x(&image, &mirrored))
        return 1;
    raise(SIGTRAP);
    pxf_image_free(&image);
    return 0;
}
