/* Each device's cache of the pipelines behind one-call forms. A call takes its entry out while it
 * runs, so the pipeline has one user, and no lock is held for longer than a walk down a list. */
#ifndef PXF_DIRECT_CACHE_H
#define PXF_DIRECT_CACHE_H

#include <pthread.h>

#include "pixfuse/table.h"

/* For each device. The entry that was used last stays, whatever its size. */
#define PXF_CACHED_CALLS 128
#define PXF_CACHED_BYTES ((size_t)256 << 20)

/* What a pipeline depends on, of one argument or of the output. */
typedef struct pxf_call_slot {
    int64_t kind;
    int64_t constant; /* a fixed number, a text's address, or how many numbers there are */
    int64_t type, width, height, channels, batch, alpha;
    int64_t strides[4];
} pxf_call_slot;

/* Compared as bytes. */
typedef struct pxf_call_key {
    const char *name;
    pxf_stream stream;
    pthread_t thread; /* only where one handle means another stream in each thread */
    pxf_call_slot args[PXF_MAX_PARAMETERS], out;
} pxf_call_key;

typedef struct pxf_cached_call {
    struct pxf_cached_call *next; /* toward the least recently used */
    pxf_call_key key;
    pxf_pipeline *pipeline;
    pxf_value args[PXF_MAX_PARAMETERS], result, output;
    pxf_value *parts; /* of an argument that is many images */
    size_t bytes;     /* of device memory, roughly */
} pxf_cached_call;

/* Takes the key's entry out of the cache, or makes one whose pipeline is empty. Give it back to one
 * of the two calls below, while the device is still alive. */
pxf_status pxf_cached_call_take(pxf_device *device, const pxf_call_key *key, pxf_cached_call **out);
void pxf_cached_call_keep(pxf_device *device, pxf_cached_call *call);
void pxf_cached_call_destroy(pxf_cached_call *call);

#endif
