/* Memory for results on GPUs. The driver's allocator is slow, and freeing waits for the device, so
 * a block that is given back is kept for the next result on the same stream. That needs no wait:
 * the new work queues behind whatever still uses the block.
 *
 * A block that was lent to another library may still be read on any stream, so new work on it has
 * to queue behind a fence. Two such blocks take turns. Each then waits for a fence that is one turn
 * old, so a stream that prepares batches stays ahead of the one that reads them. */
#include "pool.h"

#include "plans.h"
#include "streams.h"

enum {
    MAX_BLOCKS = 128,
    SHARE = 8, /* the pool keeps at most one part in this many of a device's memory */
    TURNS = 2,
    SLOW_TURNS = 16, /* where making a fence waits for the device, more blocks share one */
    ROW = 512,       /* a block is an image of u8 this wide */
};

typedef struct block {
    pxf_image memory;
    py_stream stream; /* its owner is held, so that no new stream can get the same handle */
    bool lent;        /* work that uses it may be queued anywhere, and not only on that stream */
    void *fence;      /* follows that work, and is shared with other blocks; may be NULL */
    uint64_t number;  /* counts the blocks that were given back before it */
} block;

/* Oldest first. */
static block blocks[MAX_BLOCKS];
static int block_count;
static uint64_t returned_count;

static size_t size_of(const block *b)
{
    return (size_t)b->memory.height * ROW;
}

static bool fits(const block *b, const pxf_device *device, size_t size)
{
    return b->memory.device == device && size_of(b) == size;
}

/* Eight sizes to each doubling, so that results of similar sizes share blocks. */
static size_t round_size(size_t size)
{
    size_t step = ROW;
    while (step * 16 <= size)
        step *= 2;
    return (size + step - 1) / step * step;
}

static size_t capacity_of(const pxf_device *device)
{
    return pxf_device_describe(device)->memory / SHARE;
}

static size_t idle_bytes(const pxf_device *device)
{
    size_t total = 0;
    for (int i = 0; i < block_count; i++)
        total += blocks[i].memory.device == device ? size_of(&blocks[i]) : 0;
    return total;
}

/* The last block to leave a fence destroys it. */
static void leave_fence(block *b)
{
    void *fence = b->fence;
    b->fence = NULL;
    for (int i = 0; fence && i < block_count; i++)
        if (blocks[i].fence == fence)
            return;
    if (fence)
        pxf_py_fence_destroy(b->memory.device, fence);
}

static block remove_block(int index)
{
    leave_fence(&blocks[index]);
    block removed = blocks[index];
    memmove(&blocks[index], &blocks[index + 1], (size_t)(--block_count - index) * sizeof *blocks);
    return removed;
}

/* The library waits for its own work before it frees, but knows nothing of a borrower's. */
static void free_block(block b)
{
    if (b.lent && !pxf_py_wait_for_device(b.memory.device))
        PyErr_Clear(); /* a device that has failed reports that at its next use */
    PY_UNLOCKED(pxf_image_free(&b.memory));
    Py_XDECREF(b.stream.owner);
}

void pxf_py_empty_pool(void)
{
    while (block_count > 0)
        free_block(remove_block(block_count - 1));
}

/* ---- Taking ---- */

static bool reuse(const pxf_device *device, size_t size, pxf_stream stream, pxf_image *out)
{
    for (int i = block_count - 1; i >= 0; i--) {
        if (!blocks[i].lent && blocks[i].stream.handle == stream &&
            fits(&blocks[i], device, size)) {
            block taken = remove_block(i);
            Py_XDECREF(taken.stream.owner);
            *out = taken.memory;
            return true;
        }
    }
    return false;
}

/* How many lent blocks of this size should be idle before the oldest is used again. */
static size_t turns_for(const pxf_device *device, size_t size)
{
    if (block_count >= MAX_BLOCKS / 2 || idle_bytes(device) + size > capacity_of(device))
        return 1;
    return pxf_py_fences_wait() ? SLOW_TURNS : TURNS;
}

/* Gives a fence to the lent blocks that have none. Other threads may use the pool meanwhile. */
static bool fence_lent(pxf_device *device)
{
    uint64_t end = returned_count;
    block maker = {.memory.device = device};
    if (!pxf_py_fence_create(device, &maker.fence))
        return false;
    for (int i = 0; i < block_count && blocks[i].number < end; i++)
        if (blocks[i].lent && !blocks[i].fence && blocks[i].memory.device == device)
            blocks[i].fence = maker.fence;
    leave_fence(&maker);
    return true;
}

/* Once enough lent blocks of the size are idle, makes up to half of them ready for `stream`. */
static bool reclaim_lent(pxf_device *device, size_t size, py_stream stream)
{
    size_t count = 0;
    bool all_fenced = true;
    for (int i = 0; i < block_count; i++) {
        if (blocks[i].lent && fits(&blocks[i], device, size)) {
            count++;
            all_fenced &= blocks[i].fence != NULL;
        }
    }
    if (count == 0 || count < turns_for(device, size))
        return true;
    if (!all_fenced && !fence_lent(device))
        return false;

    const void *oldest = NULL;
    size_t wanted = (count + 1) / 2;
    for (block *b = blocks; b < blocks + block_count && wanted > 0; b++) {
        if (!b->fence || !fits(b, device, size) || (oldest && b->fence != oldest))
            continue;
        if (!oldest && !pxf_py_fence_precede(device, b->fence, stream.handle))
            return false;
        oldest = b->fence;
        leave_fence(b);
        b->lent = false;
        b->stream = (py_stream){stream.handle, Py_XNewRef(stream.owner)};
        wanted--;
    }
    return true;
}

bool pxf_py_take_block(pxf_device *device, size_t size, py_stream stream, pxf_image *out)
{
    size = round_size(size);
    if (reuse(device, size, stream.handle, out))
        return true;
    if (!reclaim_lent(device, size, stream))
        return false;
    if (reuse(device, size, stream.handle, out))
        return true;
    if (size / ROW > INT32_MAX)
        return PY_RAISE(MemoryError, "a result of %zu bytes does not fit on the device", size);

    pxf_shape shape = {PXF_U8, ROW, (int32_t)(size / ROW), 1, 1};
    pxf_status status;
    PY_UNLOCKED(status = pxf_image_alloc(device, shape, NULL, out));
    if (status == PXF_NO_MEMORY) {
        pxf_py_empty_pool();
        pxf_py_forget_plans(device);
        PY_UNLOCKED(status = pxf_image_alloc(device, shape, NULL, out));
    }
    return pxf_py_check(status);
}

/* ---- Giving back ---- */

/* The block that must go to make room for `b`, or -1. */
static int excess(const block *b)
{
    const pxf_device *device = b->memory.device;
    if (idle_bytes(device) + size_of(b) > capacity_of(device))
        for (int i = 0; i < block_count; i++)
            if (blocks[i].memory.device == device)
                return i;
    return block_count == MAX_BLOCKS ? 0 : -1;
}

void pxf_py_return_block(pxf_image memory, py_stream stream, bool lent)
{
    block b = {memory, .lent = lent};
    if (!lent)
        b.stream = (py_stream){stream.handle, Py_XNewRef(stream.owner)};
    if (size_of(&b) > capacity_of(memory.device)) {
        free_block(b);
        return;
    }
    for (int index = excess(&b); index >= 0; index = excess(&b))
        free_block(remove_block(index));
    b.number = returned_count++;
    blocks[block_count++] = b;
}
