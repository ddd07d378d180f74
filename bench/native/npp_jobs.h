/* NPP's side of the benchmark: what the loop in npp.c gives to the jobs in npp_jobs.c and
 * npp_filters.c, and what those share. */
#ifndef PXF_BENCH_NPP_JOBS_H
#define PXF_BENCH_NPP_JOBS_H

#include "pixfuse/image.h"

#include <npp.h>

/* In device memory. RESULTS in peers/npp.py mirrors it. */
typedef struct npp_results {
    Npp64f reals[4];
    Npp32f extremes[2];
    NppiPoint places[2];
    Npp32s counts[256];
} npp_results;

/* Filter in cases.py. _Filter in peers/npp.py mirrors it. */
typedef struct npp_filter {
    const Npp32f *weights; /* on the device */
    int radius;
    float sigma;
    bool longer;
} npp_filter;

enum { NPP_TEMPORARIES = 5 };

typedef struct npp_run {
    NppStreamContext context;
    Npp8u *scratch; /* enough for any one statistic of the first input */
    npp_results *results;
    const pxf_image *constants;
    npp_filter filter;
    void *temporaries[NPP_TEMPORARIES]; /* from cudaMalloc, on a job's first call */
    pxf_status status;                  /* the first failure sticks */
} npp_run;

/* `images` are the inputs, and then the output. */
typedef void npp_job(npp_run *run, const pxf_image *images);

/* Sets run->scratch for images of that size. */
void pxf_bench_npp_allocate_scratch(npp_run *run, const pxf_image *image);

void pxf_bench_npp_check_cuda(npp_run *run, cudaError_t error);

/* Every call ends with the stream's context. A positive status is only a warning. */
#define NPP(function, ...) check(run, #function, function##_Ctx(__VA_ARGS__, run->context))
/* The two arguments by which NPP takes an image. */
#define PIXELS(image) pxf_image_at(image, 0, 0, 0, 0), (int)(image)->y_stride

static inline void check(npp_run *run, const char *function, NppStatus status)
{
    if (status < NPP_SUCCESS && run->status == PXF_OK)
        run->status = pxf_fail(PXF_DEVICE_ERROR, "%s failed with %d", function, status);
}

static inline NppiSize size_of(const pxf_image *image)
{
    return (NppiSize){image->width, image->height};
}

/* With the aligned rows that NPP is fastest on. Only NPP sees it, so it names no device. */
static inline pxf_image temporary_of(npp_run *run, int index, pxf_shape shape)
{
    int64_t row = (int64_t)pxf_type_size(shape.type) * shape.width * shape.channels;
    pxf_layout layout = {.pitch = (row + 511) / 512 * 512};
    if (!run->temporaries[index]) {
        size_t size = (size_t)(layout.pitch * shape.height * shape.batch);
        pxf_bench_npp_check_cuda(run, cudaMalloc(&run->temporaries[index], size));
    }
    return pxf_image_wrap(NULL, run->temporaries[index], shape, &layout);
}

static inline pxf_image temporary(npp_run *run, int index, const pxf_image *like, pxf_type type)
{
    pxf_shape shape = pxf_image_shape(like);
    shape.type = type;
    return temporary_of(run, index, shape);
}

#endif
