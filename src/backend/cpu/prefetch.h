/* Software prefetching, which keeps memory busy while the steps of a chunk work in the cache.
 *
 * Loads and stores queue the addresses that they will need for a later chunk. Each of the other
 * steps prefetches its share of those, a few cache lines for every block that it computes.
 * Prefetching them all at once is slower than not prefetching: a core has only a few misses in
 * flight, and stalls on the rest or drops them. */
#ifndef PXF_BACKEND_CPU_PREFETCH_H
#define PXF_BACKEND_CPU_PREFETCH_H

#include "portable/prelude.h"

enum { PXF_CACHE_LINE = 64, PXF_PREFETCH_RANGES = 16 };

/* The blocks that a loop has left to do. With each, it prefetches `stride` bytes from `ahead`. */
typedef struct pxf_blocks {
    int count, stride;
    uintptr_t ahead;
} pxf_blocks;

static inline pxf_blocks pxf_plain_blocks(int count)
{
    return (pxf_blocks){.count = count};
}

/* Into L2, which has more misses in flight than L1. */
INLINE void pxf_cpu_prefetch(uintptr_t from, int bytes)
{
    _Pragma("GCC unroll 1") for (int at = 0; at < bytes; at += PXF_CACHE_LINE)
        __builtin_prefetch((const void *)(from + (uintptr_t)at), 0, 2);
}

/* Starts on up to `most` more blocks, and gives how many there are. */
INLINE int pxf_next_blocks(pxf_blocks *left, int most)
{
    int count = left->count < most ? left->count : most;
    pxf_cpu_prefetch(left->ahead, count * left->stride);
    left->ahead += (uintptr_t)(count * left->stride);
    left->count -= count;
    return count;
}

INLINE bool pxf_next_block(pxf_blocks *left)
{
    return left->count > 0 && pxf_next_blocks(left, 1);
}

/* A queue of address ranges, which starts as all zeros. They may lie outside any image, since a
 * prefetch reads nothing and never faults. */
typedef struct pxf_prefetch_queue {
    struct {
        uintptr_t begin, end;
    } ranges[PXF_PREFETCH_RANGES];
    unsigned head, tail;
    int due; /* bytes for each block that the steps so far should have prefetched, and have not */
} pxf_prefetch_queue;

INLINE void pxf_prefetch_later(pxf_prefetch_queue *queue, uintptr_t begin, uintptr_t bytes)
{
    queue->head += queue->tail - queue->head == PXF_PREFETCH_RANGES;
    unsigned last = queue->tail++ % PXF_PREFETCH_RANGES;
    queue->ranges[last].begin = begin;
    queue->ranges[last].end = begin + bytes;
}

/* The blocks of a loop that prefetches what is due, or as much of it as the first range has. */
INLINE pxf_blocks pxf_cpu_next_blocks(pxf_prefetch_queue *queue, int count)
{
    pxf_blocks blocks = {count, queue->head == queue->tail ? 0 : queue->due, 0};
    queue->due = 0;
    if (blocks.stride == 0)
        return blocks;
    unsigned first = queue->head % PXF_PREFETCH_RANGES;
    blocks.ahead = queue->ranges[first].begin;
    queue->ranges[first].begin += (uintptr_t)(count * blocks.stride);
    int over = (int)(queue->ranges[first].begin - queue->ranges[first].end);
    queue->head += over >= 0;
    if (over >= count) {
        queue->due = over / count;
        blocks.stride -= queue->due;
    }
    return blocks;
}

/* For a loop that prefetches from *ahead as it makes `count` outputs: the bytes for each, up to
 * `most`. It takes them from the first range. */
INLINE uintptr_t pxf_cpu_take_ahead(pxf_prefetch_queue *queue, int count, uintptr_t most,
                                    uintptr_t *ahead)
{
    *ahead = (uintptr_t)queue;
    if (queue->head == queue->tail)
        return 0;
    unsigned first = queue->head % PXF_PREFETCH_RANGES;
    *ahead = queue->ranges[first].begin;
    uintptr_t step = (unsigned)(queue->ranges[first].end - *ahead - 1) / (unsigned)count + 1;
    step = step < most ? step : most;
    queue->ranges[first].begin += step * (uintptr_t)count;
    queue->head += queue->ranges[first].begin >= queue->ranges[first].end;
    return step;
}

/* Prefetches at once all that is due, after a step that cannot do so as it goes. */
INLINE void pxf_cpu_catch_up(pxf_prefetch_queue *queue, int blocks)
{
    enum { BURST = 4 * PXF_CACHE_LINE };
    int bytes = queue->due * blocks;
    queue->due = 0;
    for (; queue->head != queue->tail; queue->head++) {
        unsigned first = queue->head % PXF_PREFETCH_RANGES;
        uintptr_t at = queue->ranges[first].begin, end = queue->ranges[first].end;
        for (; at < end && bytes > 0; at += BURST, bytes -= BURST)
            for (int line = 0; line < BURST; line += PXF_CACHE_LINE)
                pxf_cpu_prefetch(at + (uintptr_t)line, 1);
        queue->ranges[first].begin = at;
        if (at < end)
            return;
    }
}

#endif
