/* The CUDA driver, loaded and started once for the process. */
#ifndef PXF_BACKEND_CUDA_API_H
#define PXF_BACKEND_CUDA_API_H

#include "backend/cuda/calls.h"
#include "backend/cuda/types.h"
#include "backend/gpu/library.h"
#include "pixfuse/status.h"

typedef struct pxf_cuda_calls {
    PXF_CUDA_CALLS(PXF_CALL_FIELD)
} pxf_cuda_calls;

/* Filled once pxf_cuda_load has succeeded. */
extern pxf_cuda_calls pxf_cu;

pxf_status pxf_cuda_load(void);

/* True in a child forked after the driver was started. */
bool pxf_cuda_forked(void);

/* Turns a result into a status. `action` completes "CUDA could not ...". */
pxf_status pxf_cuda_check(CUresult result, const char *action);

/* What pxf_cuda_leave has to put back as the caller had it. */
typedef struct pxf_cuda_visit {
    bool pushed, relaxed;
    CUstreamCaptureMode capture_mode;
} pxf_cuda_visit;

/* Makes `context` current. It fails in a forked child, and leaves nothing to undo if it fails. */
CUresult pxf_cuda_enter(CUcontext context, pxf_cuda_visit *visit);

/* The same, for calls that allocate, load or wait. By default those would ruin a graph that any
 * thread is capturing, on however unrelated a stream. */
CUresult pxf_cuda_enter_relaxed(CUcontext context, pxf_cuda_visit *visit);

void pxf_cuda_leave(pxf_cuda_visit *visit);

#endif
