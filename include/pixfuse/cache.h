/* The cache of pipelines, for front ends that run a call at once, such as the one-call forms and
 * the Python package. A front end takes the entry of an earlier call like the present one, binds
 * and runs its pipeline, and puts it back. Meanwhile the entry is out of the cache, so a pipeline
 * never has two users.
 *
 * Entries do not keep their device alive. They are destroyed with it, or with their stream if that
 * goes to pxf_stream_destroy. Threads: all calls may overlap, and a forked child may make them. */
#ifndef PIXFUSE_CACHE_H
#define PIXFUSE_CACHE_H

#include "pixfuse/pipeline.h"

/* For each client on each device. The least recently used go first. */
#define PXF_CACHE_ENTRIES 128

/* The first member of a client's own struct, which starts as zeros. */
typedef struct pxf_cache_entry {
    pxf_pipeline *pipeline; /* never given a workspace with pxf_use_workspace */
    pxf_stream stream;      /* runs of one pipeline must not overlap, so it keeps to one stream */

    struct pxf_cache_entry *next; /* this and `bytes` are private */
    size_t bytes;
} pxf_cache_entry;

/* A client sees only its own entries. Its address identifies it, so make it static. */
typedef struct pxf_cache_client {
    size_t max_bytes; /* of device memory in its pipelines on one device, besides the newest */
    /* Destroys the pipeline and frees the entry. No lock is held during the call. */
    void (*destroy)(pxf_cache_entry *entry);
} pxf_cache_client;

/* It runs under the cache's lock, so it must only compare. */
typedef bool pxf_cache_match(const pxf_cache_entry *entry, const void *key);

/* Removes the most recent entry of that device and stream that matches `key`; NULL if there is
 * none. You own it until you put it back. */
PXF_API pxf_cache_entry *pxf_cache_take(const pxf_cache_client *client, pxf_device *device,
                                        pxf_stream stream, pxf_cache_match *matches,
                                        const void *key);

/* Takes over an entry, new or taken, and destroys the client's oldest ones if it passes a bound.
 * The entry's device must have another user during the call. It cannot fail: with no memory, the
 * entry is destroyed. */
PXF_API void pxf_cache_put(const pxf_cache_client *client, pxf_cache_entry *entry);

/* Destroy, and count, the client's entries on a device. */
PXF_API void pxf_cache_clear(const pxf_cache_client *client, pxf_device *device);
PXF_API size_t pxf_cache_count(const pxf_cache_client *client, pxf_device *device);

#endif
