/* NPP's side of the benchmark: what the loop in npp.c gives to the jobs in npp_jobs.c. */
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

enum { NPP_TEMPORARIES = 5 };

typedef struct npp_run {
    NppStreamContext context;
    Npp8u *scratch; /* enough for any one statistic of the first input */
    npp_results *results;
    const pxf_image *constants;
    void *temporaries[NPP_TEMPORARIES]; /* from cudaMalloc, on a job's first call */
    pxf_status status;                  /* the first failure sticks */
} npp_run;

/* `images` are the inputs, and then the output. */
typedef void npp_job(npp_run *run, const pxf_image *images);

/* Sets run->scratch for images of that size. */
void pxf_bench_npp_allocate_scratch(npp_run *run, const pxf_image *image);

void pxf_bench_npp_check_cuda(npp_run *run, cudaError_t error);

#endif
