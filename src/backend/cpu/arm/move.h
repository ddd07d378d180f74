/* Byte shuffles: packed pixels to packed pixels, transposing, and tables of bytes. Channels need
 * none, since compilers split and join them with NEON's own loads and stores. */
#ifndef PXF_BACKEND_CPU_ARM_MOVE_H
#define PXF_BACKEND_CPU_ARM_MOVE_H

#include <arm_neon.h>

#include "backend/cpu/loops/move.h"

#define SHUFFLE_BYTES(bytes, order) vqtbl1q_u8(bytes, order)
#include "backend/cpu/loops/shuffle.h"

INLINE vu8 interleave(vu8 a, vu8 b, int size, bool high)
{
    if (size == 1)
        return high ? vzip2q_u8(a, b) : vzip1q_u8(a, b);
    if (size == 2)
        return (vu8)(high ? vzip2q_u16((vu16)a, (vu16)b) : vzip1q_u16((vu16)a, (vu16)b));
    if (size == 4)
        return (vu8)(high ? vzip2q_u32((vu32)a, (vu32)b) : vzip1q_u32((vu32)a, (vu32)b));
    return (vu8)(high ? vzip2q_u64((vu64)a, (vu64)b) : vzip1q_u64((vu64)a, (vu64)b));
}

typedef vu8 square_rows;
#define LOAD_ROWS(first, second) load_u8((const u8 *)(first))
#include "backend/cpu/loops/transpose.h"

/* One instruction looks up a quarter of the table, and leaves alone the lanes that are past it. */
static void lookup_bytes(void *out, const void *indices, const char *table, int64_t stride,
                         int count)
{
    enum { QUARTER = 64 };
    int done = 0;
    if (stride == 1) {
        const u8 *entries = (const u8 *)table;
        const uint8x16x4_t first = vld1q_u8_x4(entries), second = vld1q_u8_x4(entries + QUARTER),
                           third = vld1q_u8_x4(entries + 2 * QUARTER),
                           fourth = vld1q_u8_x4(entries + 3 * QUARTER);
        for (; done + VECTOR_BYTES <= count; done += VECTOR_BYTES) {
            vu8 index = load_u8((const u8 *)indices + done), found = vqtbl4q_u8(first, index);
            found = vqtbx4q_u8(found, second, index - QUARTER);
            found = vqtbx4q_u8(found, third, index - 2 * QUARTER);
            vst1q_u8((u8 *)out + done, vqtbx4q_u8(found, fourth, index - 3 * QUARTER));
        }
    }
    lookup_u8_by_u8((u8 *)out + done, (const u8 *)indices + done, table, stride, count - done);
}

static void fill_neon_moves(pxf_loops *loops)
{
    loops->transpose = transpose_vectors;
    loops->shuffle = shuffle_pixels;
    loops->lookup[sizeof(u8)][sizeof(u8)] = lookup_bytes;
}

#endif
