#include "gpu/job.h"

#include <string.h>

#include "base/error.h"

pxf_status pxf_job_fill(const pxf_image *image, uint8_t value, pxf_stream stream)
{
    uint8_t samples[JOB_PIXELS];
    memset(samples, value, sizeof samples);
    const pxf_image host = pxf_image_wrap(NULL, samples, JOB_SHAPE, NULL);
    return pxf_image_copy(&host, image, stream);
}

pxf_status pxf_job_check(const pxf_image *image, uint8_t value, pxf_stream stream)
{
    pxf_pipeline *pipeline = pxf_pipeline_create(image->device);
    pxf_value sum = pxf_sum(pxf_add(pxf_input(pipeline, image), pxf_int(pipeline, 1)), NULL);
    int64_t total = 0;
    pxf_status status = pxf_run(pipeline, stream);
    if (status == PXF_OK)
        status = pxf_read_ints(sum, stream, &total, 1);
    pxf_pipeline_destroy(&pipeline);
    if (status == PXF_OK && total != (value + 1) * JOB_PIXELS)
        return pxf_fail(PXF_DEVICE_ERROR, "the sum for %d is %lld", value, (long long)total);
    return status;
}

pxf_status pxf_job_run(pxf_device *device, uint8_t value, pxf_stream stream)
{
    pxf_image image;
    PXF_TRY(pxf_image_alloc(device, JOB_SHAPE, NULL, &image));
    pxf_status status = pxf_job_fill(&image, value, stream);
    if (status == PXF_OK)
        status = pxf_job_check(&image, value, stream);
    pxf_image_free(&image);
    return status;
}
