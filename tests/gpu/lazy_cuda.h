/* A stand-in for the CUDA driver that does no more than its documents promise. Queued work waits
 * until something waits for it, a copy reads the host only then, and cuMemFree does not wait. Its
 * memory is the host's, and its kernels do nothing. Link with the options in CMakeLists.txt, and
 * "cuda" opens this driver. It is for one thread. */
#ifndef PXF_TESTS_GPU_LAZY_CUDA_H
#define PXF_TESTS_GPU_LAZY_CUDA_H

#include <stdbool.h>

#include "backend/cuda/api.h"

typedef struct pxf_lazy_counts {
    int unfinished;  /* copies and kernels that are queued */
    int waits;       /* calls that blocked for such work */
    int records;     /* of events */
    int allocations; /* of memory and events, ever */
    int live;        /* those that have not been freed */
    int early_frees; /* calls of cuMemFree while work was unfinished */
} pxf_lazy_counts;

extern pxf_lazy_counts pxf_lazy;

/* A call that would ruin the capture fails the test. */
void pxf_lazy_set_capturing(CUstream stream, bool is_capturing);

/* Does all queued work, as a device would in time. */
void pxf_lazy_catch_up(void);

#endif
