#include "direct/cache.h"

#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "pixfuse/direct.h"

/* An entry's pipeline and its workspace each keep the device alive, and the device keeps its
 * entries. To break that cycle, these references are not counted while the entry is in the list. */
enum { ENTRY_REFERENCES = 2 };

/* One lock for every device's list, so that a fork can wait for all of them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool forks_handled;

static void lock_lists(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_lists(void)
{
    pthread_mutex_unlock(&lock);
}

static void handle_forks(void)
{
    forks_handled = pthread_atfork(lock_lists, unlock_lists, unlock_lists) == 0;
}

/* Without the handlers a child could inherit a held lock, so then nothing is cached. */
static bool can_cache(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, handle_forks);
    return forks_handled;
}

void pxf_cached_call_destroy(pxf_cached_call *call)
{
    pxf_pipeline_destroy(&call->pipeline);
    free(call->parts);
    free(call);
}

/* For entries that have left the list. It may wait for the device, so the lock is not held. */
static void destroy_all(pxf_device *device, pxf_cached_call *calls)
{
    while (calls) {
        pxf_cached_call *next = calls->next;
        atomic_fetch_add(&device->references, ENTRY_REFERENCES);
        pxf_cached_call_destroy(calls);
        calls = next;
    }
}

static void drop_calls(pxf_device *device, const pxf_stream *only)
{
    pxf_cached_call *dropped = NULL;
    lock_lists();
    for (pxf_cached_call **link = &device->cached_calls; *link;) {
        pxf_cached_call *call = *link;
        if (only && call->key.stream != *only) {
            link = &call->next;
        } else {
            *link = call->next;
            call->next = dropped;
            dropped = call;
        }
    }
    unlock_lists();
    destroy_all(device, dropped);
}

void pxf_direct_release(pxf_device *device)
{
    if (can_cache())
        drop_calls(pxf_device_resolve(device), NULL);
}

static pxf_status create(pxf_device *device, const pxf_call_key *key, pxf_cached_call **out)
{
    pxf_cached_call *call = calloc(1, sizeof *call);
    if (!call)
        return PXF_OUT_OF_MEMORY();
    call->key = *key;
    call->pipeline = pxf_pipeline_create(device);

    /* A pipeline would make its own only when it needed one, and the references would vary. */
    pxf_workspace *workspace = NULL;
    pxf_status status =
        call->pipeline ? pxf_workspace_create(device, NULL, &workspace) : PXF_OUT_OF_MEMORY();
    if (status != PXF_OK) {
        pxf_cached_call_destroy(call);
        return status;
    }
    pxf_use_workspace(call->pipeline, workspace);
    pxf_workspace_destroy(&workspace);
    *out = call;
    return PXF_OK;
}

pxf_status pxf_cached_call_take(pxf_device *device, const pxf_call_key *key, pxf_cached_call **out)
{
    *out = NULL;
    if (can_cache()) {
        lock_lists();
        pxf_cached_call **link = &device->cached_calls;
        while (*link && memcmp(&(*link)->key, key, sizeof *key) != 0)
            link = &(*link)->next;
        *out = *link;
        if (*out)
            *link = (*out)->next;
        unlock_lists();
    }
    if (!*out)
        return create(device, key, out);
    atomic_fetch_add(&device->references, ENTRY_REFERENCES);
    return PXF_OK;
}

/* Cuts the list where it passes a bound, and returns the rest. */
static pxf_cached_call *trim(pxf_cached_call *last)
{
    size_t bytes = last->bytes;
    for (int count = 1; last->next && count < PXF_CACHED_CALLS; count++) {
        bytes += last->next->bytes;
        if (bytes > PXF_CACHED_BYTES)
            break;
        last = last->next;
    }
    pxf_cached_call *rest = last->next;
    last->next = NULL;
    return rest;
}

void pxf_cached_call_keep(pxf_device *device, pxf_cached_call *call)
{
    if (!can_cache()) {
        pxf_cached_call_destroy(call);
        return;
    }
    atomic_fetch_sub(&device->references, ENTRY_REFERENCES);
    lock_lists();
    device->drop_calls = drop_calls;
    call->next = device->cached_calls;
    device->cached_calls = call;
    pxf_cached_call *evicted = trim(call);
    unlock_lists();
    destroy_all(device, evicted);
}
