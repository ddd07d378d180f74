/* A small job with a known answer. Its calls return a status, so that children can use them too. */
#ifndef PXF_TESTS_GPU_JOB_H
#define PXF_TESTS_GPU_JOB_H

#include "pixfuse/pixfuse.h"

enum { JOB_WIDTH = 200, JOB_HEIGHT = 50, JOB_PIXELS = JOB_WIDTH * JOB_HEIGHT };

#define JOB_SHAPE ((pxf_shape){PXF_U8, JOB_WIDTH, JOB_HEIGHT, 1, 1})

/* Sets every sample of an image of JOB_SHAPE. */
pxf_status pxf_job_fill(const pxf_image *image, uint8_t value, pxf_stream stream);
/* Sums `image` + 1 on its device. A wrong total is PXF_DEVICE_ERROR. */
pxf_status pxf_job_check(const pxf_image *image, uint8_t value, pxf_stream stream);
/* Both, on an image of its own. */
pxf_status pxf_job_run(pxf_device *device, uint8_t value, pxf_stream stream);

#endif
