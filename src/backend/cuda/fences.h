/* Frees device memory only after the work that may use it. cuMemFree does not promise to wait, and
 * a wait for the whole context would ruin a graph that any thread is capturing. So each stream that
 * has work on our own allocations has a fence: an event that completes after that work.
 *
 * Every call is thread-safe. Unless it says otherwise, it needs the context current and the relaxed
 * capture mode. */
#ifndef PXF_BACKEND_CUDA_FENCES_H
#define PXF_BACKEND_CUDA_FENCES_H

#include "backend/cuda/api.h"

enum { PXF_CUDA_FENCES = 128 }; /* streams that can have unfinished work before a launch waits */

/* Devices with one context use each other's memory, so they share one of these. */
typedef struct pxf_cuda_fences pxf_cuda_fences;

/* *out is NULL on failure. */
pxf_status pxf_cuda_fences_retain(CUcontext context, pxf_cuda_fences **out);
void pxf_cuda_fences_release(pxf_cuda_fences *fences);

/* Call the first after creating a stream, and the second before destroying it. In between, work on
 * that stream needs no event. */
void pxf_cuda_fences_own_stream(pxf_cuda_fences *fences, CUstream stream);
void pxf_cuda_fences_disown_stream(pxf_cuda_fences *fences, CUstream stream);

/* Memory for pxf_cuda_fences_free. `size` is at least 1, and *out is 0 on failure. */
CUresult pxf_cuda_fences_alloc(pxf_cuda_fences *fences, size_t size, CUdeviceptr *out);

/* Whether the address is inside such memory. It does not call the driver. */
bool pxf_cuda_fences_guard(pxf_cuda_fences *fences, CUdeviceptr address);

/* Call this after queueing work on such memory. It allocates nothing, and works in any capture
 * mode. */
CUresult pxf_cuda_fences_note_work(pxf_cuda_fences *fences, CUstream stream);

/* Waits for all the fences, and frees `memory`. While a capture prevents that wait, the memory is
 * kept for a later call. With 0, it frees only what was kept. */
void pxf_cuda_fences_free(pxf_cuda_fences *fences, CUdeviceptr memory);

#endif
