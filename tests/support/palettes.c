#include "support/palettes.h"

pxf_test_palette pxf_test_palette_of(pxf_palette name)
{
    uint8_t ramp[256];
    pxf_test_palette palette;
    for (int i = 0; i < 256; i++)
        ramp[i] = (uint8_t)i;
    pxf_image in = pxf_image_wrap(NULL, ramp, (pxf_shape){PXF_U8, 256, 1, 1, 1}, NULL);
    pxf_image out = pxf_image_wrap(NULL, palette.colours, (pxf_shape){PXF_U8, 256, 1, 3, 1}, NULL);
    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_output(pxf_colormap(pxf_input(p, &in), &(pxf_colormap_params){.name = name}), &out);
    assert_ok(pxf_run(p, NULL));
    pxf_pipeline_destroy(&p);
    return palette;
}
