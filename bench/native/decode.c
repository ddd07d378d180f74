/* Decodes a file and does nothing with it: the floor under `pixfuse stats`. */
#include "pixfuse/io.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return 2;
    }
    pxf_image image;
    if (pxf_load(argv[1], NULL, &image) != PXF_OK) {
        fprintf(stderr, "%s\n", pxf_last_error());
        return 2;
    }
    return 0;
}
