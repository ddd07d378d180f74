/* Memory for results on GPUs. The driver's allocator is slow, and freeing waits for the device, so
 * a block that is given back is kept for the next result on the same stream. That needs no wait:
 * the new work queues behind whatever still uses the block. */
#include "trace.h"

enum {
    MAX_BLOCKS = 128,
    SHARE = 8,      /* the pool keeps at most one part in this many of a device's memory */
    LENT_BATCH = 8, /* blocks that other libraries have used share one wait for the device */
    ROW = 512,      /* a block is an image of u8 this wide */
};

/* Oldest first. */
static py_block blocks[MAX_BLOCKS];
static int block_count;

static size_t size_of(const py_block *block)
{
    return (size_t)block->memory.height * ROW;
}

/* Eight sizes to each doubling, so that results of similar sizes share blocks. */
static size_t round_size(size_t size)
{
    size_t step = ROW;
    while (step * 16 <= size)
        step *= 2;
    return (size + step - 1) / step * step;
}

static py_block remove_block(int index)
{
    py_block block = blocks[index];
    memmove(&blocks[index], &blocks[index + 1], (size_t)(--block_count - index) * sizeof *blocks);
    return block;
}

static void free_block(py_block block)
{
    PY_UNLOCKED(pxf_image_free(&block.memory));
}

void pxf_py_empty_pool(void)
{
    while (block_count > 0)
        free_block(remove_block(block_count - 1));
}

static bool fits(const py_block *block, const pxf_device *device, size_t size)
{
    return block->memory.device == device && size_of(block) == size;
}

static bool reuse(const pxf_device *device, size_t size, pxf_stream stream, py_block *out)
{
    for (int i = block_count - 1; i >= 0; i--) {
        if (fits(&blocks[i], device, size) && !blocks[i].lent && blocks[i].stream == stream) {
            *out = remove_block(i);
            return true;
        }
    }
    return false;
}

/* Once there are enough lent blocks of the size, waits for the device and hands them to `stream`.
 */
static bool reclaim_lent(pxf_device *device, size_t size, pxf_stream stream)
{
    int count = 0;
    for (int i = 0; i < block_count; i++)
        count += fits(&blocks[i], device, size) && blocks[i].lent;
    if (count < LENT_BATCH)
        return true;
    py_block taken[LENT_BATCH]; /* out of the pool, which other threads use during the wait */
    count = 0;
    for (int i = block_count - 1; i >= 0 && count < LENT_BATCH; i--)
        if (fits(&blocks[i], device, size) && blocks[i].lent)
            taken[count++] = remove_block(i);
    bool idle = pxf_py_wait_for_device(device);
    for (int i = 0; i < count; i++)
        pxf_py_return_block((py_block){taken[i].memory, stream, !idle});
    return idle;
}

bool pxf_py_take_block(pxf_device *device, size_t size, pxf_stream stream, py_block *out)
{
    size = round_size(size);
    if (reuse(device, size, stream, out))
        return true;
    if (!reclaim_lent(device, size, stream))
        return false;
    if (reuse(device, size, stream, out))
        return true;
    if (size / ROW > INT32_MAX)
        return PY_RAISE(MemoryError, "a result of %zu bytes does not fit on the device", size);

    pxf_shape shape = {PXF_U8, ROW, (int32_t)(size / ROW), 1, 1};
    *out = (py_block){.stream = stream};
    pxf_status status;
    PY_UNLOCKED(status = pxf_image_alloc(device, shape, NULL, &out->memory));
    if (status == PXF_NO_MEMORY) {
        pxf_py_empty_pool();
        pxf_py_forget_plans();
        PY_UNLOCKED(status = pxf_image_alloc(device, shape, NULL, &out->memory));
    }
    return pxf_py_check(status);
}

/* The block that must go to make room for `block`, or -1. */
static int excess(const py_block *block)
{
    size_t total = size_of(block);
    int oldest = -1;
    for (int i = block_count - 1; i >= 0; i--) {
        if (blocks[i].memory.device == block->memory.device) {
            total += size_of(&blocks[i]);
            oldest = i;
        }
    }
    if (total > pxf_device_describe(block->memory.device)->memory / SHARE)
        return oldest;
    return block_count == MAX_BLOCKS ? 0 : -1;
}

void pxf_py_return_block(py_block block)
{
    if (size_of(&block) > pxf_device_describe(block.memory.device)->memory / SHARE) {
        free_block(block);
        return;
    }
    for (int index = excess(&block); index >= 0; index = excess(&block))
        free_block(remove_block(index));
    blocks[block_count++] = block;
}
