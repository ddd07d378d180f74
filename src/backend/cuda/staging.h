/* A ring buffer of pinned memory, through which an upload can return without waiting. The driver
 * does not promise to have read pageable memory when an asynchronous copy returns, so the bytes are
 * first copied here, where they stay until an event says that the device has them.
 *
 * Every call needs the context current, and the relaxed capture mode. */
#ifndef PXF_BACKEND_CUDA_STAGING_H
#define PXF_BACKEND_CUDA_STAGING_H

#include "backend/cuda/api.h"

enum {
    PXF_STAGING_BYTES = 8 << 20,
    PXF_STAGING_LARGEST = 2 << 20, /* the bytes of one upload; the largest look-up table fits */
    PXF_STAGING_UPLOADS = 512,
};

typedef struct pxf_cuda_staging pxf_cuda_staging;

/* Room for one upload. */
typedef struct pxf_cuda_room {
    char *bytes;
    int upload;
} pxf_cuda_room;

/* *out is NULL on failure. */
pxf_status pxf_cuda_staging_create(pxf_cuda_staging **out);
/* Waits for the uploads that are still queued. */
void pxf_cuda_staging_destroy(pxf_cuda_staging *staging);

/* These two are thread-safe, and neither allocate nor wait. The first is false if there is no room.
 * Otherwise fill the room, queue a copy from it on a stream, and call the second. */
bool pxf_cuda_staging_reserve(pxf_cuda_staging *staging, size_t size, pxf_cuda_room *out);
CUresult pxf_cuda_staging_commit(pxf_cuda_staging *staging, pxf_cuda_room room, CUstream stream);

#endif
