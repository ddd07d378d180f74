#include <stdio.h>

#include <pixfuse/view.h>

int main(void)
{
    uint8_t sample = 0;
    pxf_image image = pxf_image_wrap(NULL, &sample, (pxf_shape){PXF_U8, 1, 1, 1, 1}, NULL);
    if (pxf_visualize(&image, NULL) != PXF_OK)
        puts(pxf_last_error());
    return 0;
}
