/* Keeps memory busy while steps work in the cache. Loads and stores note what they will want a few
 * runs from now, and some of it is asked for after every step. Asking for it all at once is slower
 * than not asking: a core has only a few misses in flight, and stalls on the rest or drops them. */
#ifndef PXF_BACKEND_CPU_PREFETCH_H
#define PXF_BACKEND_CPU_PREFETCH_H

#include "kernel/shared/prelude.h"

enum {
    PXF_CACHE_LINE = 64,
    PXF_FETCH_BYTES = 4 * PXF_CACHE_LINE, /* the least that is asked for at a time */
    PXF_WISHES = 16,
};

/* A queue of address ranges, which starts as all zeros. They may lie outside any image, since a
 * prefetch reads nothing and never faults. */
typedef struct pxf_cpu_wishes {
    struct {
        uintptr_t begin, end;
    } ranges[PXF_WISHES];
    unsigned head, tail;
} pxf_cpu_wishes;

/* Into L2, which has more misses in flight than L1. */
INLINE void pxf_cpu_prefetch(uintptr_t at)
{
    __builtin_prefetch((const void *)at, 0, 2);
}

INLINE void pxf_cpu_wish(pxf_cpu_wishes *wishes, uintptr_t begin, uintptr_t bytes)
{
    wishes->head += wishes->tail - wishes->head == PXF_WISHES;
    unsigned last = wishes->tail++ % PXF_WISHES;
    wishes->ranges[last].begin = begin;
    wishes->ranges[last].end = begin + bytes;
}

INLINE void pxf_cpu_fetch(pxf_cpu_wishes *wishes, int bytes)
{
    while (wishes->head != wishes->tail) {
        unsigned first = wishes->head % PXF_WISHES;
        uintptr_t at = wishes->ranges[first].begin, end = wishes->ranges[first].end;
        for (; at < end && bytes > 0; at += PXF_FETCH_BYTES, bytes -= PXF_FETCH_BYTES)
            for (int line = 0; line < PXF_FETCH_BYTES; line += PXF_CACHE_LINE)
                pxf_cpu_prefetch(at + line);
        wishes->ranges[first].begin = at;
        if (at < end)
            return;
        wishes->head++;
    }
}

/* Where the last wish ended, and so where that view's next one will most likely start. A long loop
 * can prefetch from there as it goes, a line at a time, which overlaps the misses with its own
 * work. */
INLINE uintptr_t pxf_cpu_next_wish(const pxf_cpu_wishes *wishes)
{
    uintptr_t end = wishes->ranges[(wishes->tail - 1) % PXF_WISHES].end;
    return end ? end : (uintptr_t)wishes; /* unmapped memory would cost a page walk each time */
}

#endif
