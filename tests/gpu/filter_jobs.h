/* Everyday pipelines of filters and warps, on frames of 1920x1080, for tests that plan or compile
 * them. */
#ifndef PXF_TESTS_GPU_FILTER_JOBS_H
#define PXF_TESTS_GPU_FILTER_JOBS_H

#include "support/check.h"

typedef struct pxf_filter_job {
    pxf_type type;
    int32_t channels;
    bool one_pass;    /* it reads each frame once, and stores no other image on the way */
    const char *text; /* over two packed frames, `a` and `b` */
} pxf_filter_job;

/* It ends with an empty one. */
extern const pxf_filter_job pxf_filter_jobs[];

/* Builds the job, and gives it to `check`. Its frames are not initialised. */
void pxf_filter_job_visit(const pxf_filter_job *job, pxf_device *device,
                          void (*check)(pxf_pipeline *pipeline));

#endif
