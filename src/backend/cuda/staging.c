#include "backend/cuda/staging.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"

enum { ALIGNMENT = 256 };

typedef struct upload {
    CUevent done;
    bool is_committed; /* until then, `done` tells of an earlier upload */
    uint64_t begin;
} upload;

/* A position in the ring counts all the bytes before it, and so only grows. */
struct pxf_cuda_staging {
    char *ring;
    pthread_mutex_t lock;
    uint64_t end;
    upload uploads[PXF_STAGING_UPLOADS]; /* a queue of `count`, with the oldest at `first` */
    int first, count;
};

pxf_status pxf_cuda_staging_create(pxf_cuda_staging **out)
{
    *out = NULL;
    pxf_cuda_staging *staging = malloc(sizeof *staging);
    if (!staging)
        return PXF_OUT_OF_MEMORY();
    *staging = (pxf_cuda_staging){.lock = PTHREAD_MUTEX_INITIALIZER};
    void *ring = NULL;
    CUresult result = pxf_cu.cuMemAllocHost_v2(&ring, PXF_STAGING_BYTES);
    staging->ring = ring;
    for (int i = 0; i < PXF_STAGING_UPLOADS && result == CUDA_SUCCESS; i++)
        result = pxf_cu.cuEventCreate(&staging->uploads[i].done, CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS)
        *out = staging;
    else
        pxf_cuda_staging_destroy(staging);
    return pxf_cuda_check(result, "allocate pinned memory for uploads");
}

void pxf_cuda_staging_destroy(pxf_cuda_staging *staging)
{
    for (int i = 0; i < PXF_STAGING_UPLOADS && staging->uploads[i].done; i++) {
        pxf_cu.cuEventSynchronize(staging->uploads[i].done);
        pxf_cu.cuEventDestroy_v2(staging->uploads[i].done);
    }
    if (staging->ring)
        pxf_cu.cuMemFreeHost(staging->ring);
    free(staging);
}

/* Drops finished uploads until there is a place in the queue, and the ring is free up to `end`. */
static bool make_room(pxf_cuda_staging *staging, uint64_t end)
{
    for (; staging->count > 0; staging->count--) {
        const upload *oldest = &staging->uploads[staging->first];
        if (staging->count < PXF_STAGING_UPLOADS && end - oldest->begin <= PXF_STAGING_BYTES)
            return true;
        if (!oldest->is_committed || pxf_cu.cuEventQuery(oldest->done) != CUDA_SUCCESS)
            return false;
        staging->first = (staging->first + 1) % PXF_STAGING_UPLOADS;
    }
    return true;
}

bool pxf_cuda_staging_reserve(pxf_cuda_staging *staging, size_t size, pxf_cuda_room *out)
{
    if (size > PXF_STAGING_LARGEST)
        return false;
    pthread_mutex_lock(&staging->lock);
    uint64_t begin = (staging->end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    uint64_t before_wrap = PXF_STAGING_BYTES - begin % PXF_STAGING_BYTES;
    if (size > before_wrap)
        begin += before_wrap;
    bool fits = make_room(staging, begin + size);
    if (fits) {
        int index = (staging->first + staging->count++) % PXF_STAGING_UPLOADS;
        staging->uploads[index].is_committed = false;
        staging->uploads[index].begin = begin;
        staging->end = begin + size;
        *out = (pxf_cuda_room){staging->ring + begin % PXF_STAGING_BYTES, index};
    }
    pthread_mutex_unlock(&staging->lock);
    return fits;
}

CUresult pxf_cuda_staging_commit(pxf_cuda_staging *staging, pxf_cuda_room room, CUstream stream)
{
    upload *queued = &staging->uploads[room.upload];
    CUresult result = pxf_cu.cuEventRecord(queued->done, stream);
    pthread_mutex_lock(&staging->lock);
    queued->is_committed = true;
    pthread_mutex_unlock(&staging->lock);
    return result;
}
