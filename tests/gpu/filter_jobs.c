#include "gpu/filter_jobs.h"

const pxf_filter_job pxf_filter_jobs[] = {
    {PXF_F32, 1, true,
     "gx = a.sobel(1, 0); gy = a.sobel(0, 1);"
     "xx = (gx * gx).box(1); yy = (gy * gy).box(1); xy = (gx * gy).box(1);"
     "xx * yy - xy * xy - 0.04 * (xx + yy).square()"},
    {PXF_U8, 3, true, "ssim(a, b)"},
    {PXF_U8, 3, true, "(a + 1.5 * (a - a.gaussian(2))).cast(u8)"},
    {PXF_U8, 1, true, "a.erode(2).dilate(2)"},
    {PXF_U16, 1, true, "a.valid().gaussian(1.5).argmin()"},
    {PXF_F32, 1, true, "a.correlate([1.0, 2, 1]).correlate([[1.0], [0], [-1]])"},
    {PXF_U8, 3, false, "a.median_filter(2).pyr_down(border='symmetric')"},
    {PXF_U16, 1, false, "a.median_filter(4, mask=b, border='constant')"},
    {PXF_U8, 1, false, "a.dilate(3, shape='disc', border='wrap').equalize()"},
    {PXF_F16, 1, false, "a.gaussian(b.std(), radius=40)"},
    {PXF_U8, 3, false, "a.rgba().bilateral(2, 1.5, 10)"},
    {PXF_U8, 3, true, "a.rotate(17)"},
    {PXF_F32, 1, true,
     "a.warp([1, 0.1, 0, 0, 1, 5, 0.001, 0, 1], method='cubic', border='reflect')"},
    {PXF_U16, 1, false, "a.scatter(a.coord_x() + 500 / b, a.coord_y(), 640, 480)"},
    {PXF_U8, 1, false, "a.demosaic('rggb') + 4 * a.noise(1, 'normal')"},
    {PXF_U8, 3, false, "m = batch(a, b); (m - m.mean()).gaussian(1).rotate(9).resize(224, 224)"},
    {0},
};

void pxf_filter_job_visit(const pxf_filter_job *job, pxf_device *device,
                          void (*check)(pxf_pipeline *pipeline))
{
    pxf_test_context("%s", job->text);
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_image images[3] = {0};
    pxf_named_value names[] = {{.name = "a"}, {.name = "b"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        pxf_shape frame = {job->type, 1920, 1080, job->channels, 1};
        assert_ok(pxf_image_alloc(device, frame, NULL, &images[i]));
        names[i].value = pxf_input(p, &images[i]);
    }
    pxf_result *result;
    pxf_value_info info;
    assert_ok(pxf_parse(p, job->text, names, COUNT_OF(names), &result));
    assert_ok(pxf_describe(result->value, &info));
    if (info.kind == PXF_IMAGE) {
        assert_ok(pxf_image_alloc(device, info.shape, NULL, &images[2]));
        pxf_output(result->value, &images[2]);
    }
    check(p);
    pxf_result_free(&result);
    pxf_pipeline_destroy(&p);
    for (size_t i = 0; i < COUNT_OF(images); i++)
        pxf_image_free(&images[i]);
}
