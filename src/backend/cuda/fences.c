/* A fence is recorded in one of two ways. The legacy stream and the streams that we created are
 * known to exist, so their fences are recorded only when memory is freed, and cost a launch
 * nothing. The caller may destroy any other stream at any time, so its fence is recorded with the
 * work. That costs about a microsecond, and keeps the next kernel from starting early. So our
 * allocations are listed here, and work that touches none of them goes without a fence. */
#include "backend/cuda/fences.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/vector.h"

enum { MAX_OWNED = PXF_CUDA_FENCES / 2 }; /* further streams of ours are treated as the caller's */

#define NO_STREAM_ID (~0ULL)

typedef struct fence {
    CUevent event;
    bool is_owned;
    CUstream stream;       /* if it is owned */
    unsigned long long id; /* if it is not; unlike a handle, an ID is never used again */
} fence;

typedef struct allocation {
    CUdeviceptr begin, end;
} allocation;

typedef struct kept_block {
    struct kept_block *next;
    CUdeviceptr memory;
} kept_block;

struct pxf_cuda_fences {
    pxf_cuda_fences *next; /* this and `users` are guarded by `registry_lock` */
    int users;
    CUcontext context;

    pthread_mutex_t lock; /* guards the next three; a run takes it, so a free waits without it */
    fence table[PXF_CUDA_FENCES];
    int used, owned;
    PXF_VECTOR(allocation) allocations; /* in order of address */

    pthread_mutex_t free_lock; /* lets one thread free at a time, and is taken before `lock` */
    kept_block *_Atomic kept;
};

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static pxf_cuda_fences *registry;

/* ---- One table for each context ---- */

static void destroy(pxf_cuda_fences *fences)
{
    for (int i = 0; i < PXF_CUDA_FENCES && fences->table[i].event; i++)
        pxf_cu.cuEventDestroy_v2(fences->table[i].event);
    while (fences->kept) { /* a capture is still under way, so these go with the context */
        kept_block *block = fences->kept;
        fences->kept = block->next;
        free(block);
    }
    free(fences->allocations.items);
    free(fences);
}

static pxf_status create(CUcontext context, pxf_cuda_fences **out)
{
    pxf_cuda_fences *fences = malloc(sizeof *fences);
    if (!fences)
        return PXF_OUT_OF_MEMORY();
    *fences = (pxf_cuda_fences){
        .next = registry,
        .context = context,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .table = {{.is_owned = true, .stream = NULL}},
        .used = 1,
        .owned = 1,
        .free_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i < PXF_CUDA_FENCES && result == CUDA_SUCCESS; i++)
        result = pxf_cu.cuEventCreate(&fences->table[i].event, CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS)
        *out = registry = fences;
    else
        destroy(fences);
    return pxf_cuda_check(result, "create an event");
}

pxf_status pxf_cuda_fences_retain(CUcontext context, pxf_cuda_fences **out)
{
    pthread_mutex_lock(&registry_lock);
    *out = registry;
    while (*out && (*out)->context != context)
        *out = (*out)->next;
    pxf_status status = *out ? PXF_OK : create(context, out);
    if (*out)
        (*out)->users++;
    pthread_mutex_unlock(&registry_lock);
    return status;
}

void pxf_cuda_fences_release(pxf_cuda_fences *fences)
{
    pxf_cuda_fences_free(fences, 0);
    pthread_mutex_lock(&registry_lock);
    if (--fences->users == 0) {
        pxf_cuda_fences **link = &registry;
        while (*link != fences)
            link = &(*link)->next;
        *link = fences->next;
        destroy(fences);
    }
    pthread_mutex_unlock(&registry_lock);
}

/* ---- Finding a stream's fence, with the lock held ---- */

static fence *find_owned(pxf_cuda_fences *fences, CUstream stream)
{
    for (fence *each = fences->table; each < fences->table + fences->used; each++)
        if (each->is_owned && each->stream == stream)
            return each;
    return NULL;
}

/* A fence that guards no unfinished work. If all of them do, it waits for one. */
static fence *take_idle(pxf_cuda_fences *fences)
{
    if (fences->used < PXF_CUDA_FENCES)
        return &fences->table[fences->used++];
    pxf_cuda_visit visit;
    pxf_cuda_enter_relaxed(fences->context, &visit);
    fence *chosen = NULL;
    for (fence *each = fences->table; each < fences->table + fences->used; each++)
        if (!each->is_owned && (!chosen || pxf_cu.cuEventQuery(chosen->event) != CUDA_SUCCESS))
            chosen = each;
    if (chosen) /* as it always is, since at most half of them are owned */
        pxf_cu.cuEventSynchronize(chosen->event);
    pxf_cuda_leave(&visit);
    return chosen;
}

static fence *find_or_take(pxf_cuda_fences *fences, unsigned long long id)
{
    for (fence *each = fences->table; each < fences->table + fences->used; each++)
        if (!each->is_owned && each->id == id)
            return each;
    fence *taken = take_idle(fences);
    taken->id = id;
    return taken;
}

/* ---- Recording ---- */

/* The legacy stream counts as captured while any blocking stream is. */
static bool is_captured(CUstream stream)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    return pxf_cu.cuStreamIsCapturing(stream, &capture) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
           capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

void pxf_cuda_fences_own_stream(pxf_cuda_fences *fences, CUstream stream)
{
    pthread_mutex_lock(&fences->lock);
    if (fences->owned < MAX_OWNED) {
        fence *taken = take_idle(fences);
        taken->is_owned = true;
        taken->stream = stream;
        fences->owned++;
    }
    pthread_mutex_unlock(&fences->lock);
}

void pxf_cuda_fences_disown_stream(pxf_cuda_fences *fences, CUstream stream)
{
    pthread_mutex_lock(&fences->lock);
    fence *own = stream ? find_owned(fences, stream) : NULL;
    if (own) {
        if (!is_captured(stream))
            pxf_cu.cuEventRecord(own->event, stream);
        own->is_owned = false;
        own->id = NO_STREAM_ID;
        fences->owned--;
    }
    pthread_mutex_unlock(&fences->lock);
}

CUresult pxf_cuda_fences_note_work(pxf_cuda_fences *fences, CUstream stream)
{
    if (!stream || stream == CU_STREAM_LEGACY)
        return CUDA_SUCCESS;
    CUresult result = CUDA_SUCCESS;
    pthread_mutex_lock(&fences->lock);
    /* Captured work has not been queued. Whoever replays it keeps its memory alive. */
    if (!find_owned(fences, stream) && !is_captured(stream)) {
        unsigned long long id = 0;
        result = pxf_cu.cuStreamGetId(stream, &id);
        if (result == CUDA_SUCCESS)
            result = pxf_cu.cuEventRecord(find_or_take(fences, id)->event, stream);
    }
    pthread_mutex_unlock(&fences->lock);
    return result;
}

/* ---- The list of allocations ---- */

/* How many begin at or before `address`. The lock is held. */
static int32_t count_up_to(const pxf_cuda_fences *fences, CUdeviceptr address)
{
    int32_t low = 0, high = fences->allocations.count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (fences->allocations.items[middle].begin <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool add_allocation(pxf_cuda_fences *fences, allocation added)
{
    pthread_mutex_lock(&fences->lock);
    bool has_room = PXF_RESERVE(fences->allocations, fences->allocations.count + 1);
    if (has_room) {
        int32_t at = count_up_to(fences, added.begin);
        allocation *slot = &fences->allocations.items[at];
        memmove(slot + 1, slot, (size_t)(fences->allocations.count++ - at) * sizeof *slot);
        *slot = added;
    }
    pthread_mutex_unlock(&fences->lock);
    return has_room;
}

static void remove_allocation(pxf_cuda_fences *fences, CUdeviceptr begin)
{
    pthread_mutex_lock(&fences->lock);
    int32_t at = count_up_to(fences, begin) - 1;
    if (at >= 0 && fences->allocations.items[at].begin == begin) {
        allocation *slot = &fences->allocations.items[at];
        memmove(slot, slot + 1, (size_t)(--fences->allocations.count - at) * sizeof *slot);
    }
    pthread_mutex_unlock(&fences->lock);
}

CUresult pxf_cuda_fences_alloc(pxf_cuda_fences *fences, size_t size, CUdeviceptr *out)
{
    pxf_cuda_fences_free(fences, 0);
    CUdeviceptr memory = 0;
    CUresult result = pxf_cu.cuMemAlloc_v2(&memory, size);
    if (result == CUDA_SUCCESS && !add_allocation(fences, (allocation){memory, memory + size})) {
        pxf_cu.cuMemFree_v2(memory);
        result = CUDA_ERROR_OUT_OF_MEMORY;
    }
    *out = result == CUDA_SUCCESS ? memory : 0;
    return result;
}

bool pxf_cuda_fences_guard(pxf_cuda_fences *fences, CUdeviceptr address)
{
    pthread_mutex_lock(&fences->lock);
    int32_t at = count_up_to(fences, address) - 1;
    bool inside = at >= 0 && address < fences->allocations.items[at].end;
    pthread_mutex_unlock(&fences->lock);
    return inside;
}

/* ---- Freeing ---- */

/* False if an owned stream is being captured: no event can then mark its earlier work. Errors are
 * ignored, since they mean that the context has failed, and that its work has ended. */
static bool wait_for_all(pxf_cuda_fences *fences)
{
    bool can_wait = true;
    pthread_mutex_lock(&fences->lock);
    int used = fences->used;
    for (const fence *each = fences->table; can_wait && each < fences->table + used; each++) {
        can_wait = !each->is_owned || !is_captured(each->stream);
        if (can_wait && each->is_owned)
            pxf_cu.cuEventRecord(each->event, each->stream);
    }
    pthread_mutex_unlock(&fences->lock);
    for (int i = 0; can_wait && i < used; i++)
        pxf_cu.cuEventSynchronize(fences->table[i].event);
    return can_wait;
}

static void keep(pxf_cuda_fences *fences, CUdeviceptr memory)
{
    kept_block *block = malloc(sizeof *block);
    if (!block)
        return; /* the memory goes with the context */
    *block = (kept_block){fences->kept, memory};
    fences->kept = block;
}

static void free_kept(pxf_cuda_fences *fences)
{
    while (fences->kept) {
        kept_block *block = fences->kept;
        fences->kept = block->next;
        pxf_cu.cuMemFree_v2(block->memory);
        free(block);
    }
}

void pxf_cuda_fences_free(pxf_cuda_fences *fences, CUdeviceptr memory)
{
    if (!memory && !fences->kept)
        return;
    remove_allocation(fences, memory);
    pthread_mutex_lock(&fences->free_lock);
    if (wait_for_all(fences)) {
        free_kept(fences);
        if (memory)
            pxf_cu.cuMemFree_v2(memory);
    } else if (memory) {
        keep(fences, memory);
    }
    pthread_mutex_unlock(&fences->free_lock);
}
