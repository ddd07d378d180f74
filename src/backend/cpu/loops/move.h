/* Loops that move samples between an image and a chunk. Compilers turn small constant strides into
 * shuffles, so the common ones are spelled out. */
#ifndef PXF_BACKEND_CPU_LOOPS_MOVE_H
#define PXF_BACKEND_CPU_LOOPS_MOVE_H

#include "backend/cpu/loops/pointwise.h"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define COPY_LOOP(T)                                                                          \
    INLINE void step_##T(T *to, int64_t to_step, const T *from, int64_t from_step, int count) \
    {                                                                                         \
        INDEPENDENT                                                                           \
        for (int64_t i = 0; i < count; i++)                                                   \
            to[i * to_step] = from[i * from_step];                                            \
    }                                                                                         \
    static void copy_##T(char *to, int64_t to_stride, const char *from, int64_t from_stride,  \
                         int count)                                                           \
    {                                                                                         \
        const int64_t size = sizeof(T);                                                       \
        if (to_stride == size && from_stride == size)                                         \
            memcpy(to, from, (size_t)(count * size));                                         \
        else if (to_stride == size && from_stride == 0)                                       \
            step_##T((T *)to, 1, &(T){*(const T *)from}, 0, count);                           \
        else if (to_stride == size && from_stride == -size)                                   \
            step_##T((T *)to, 1, (const T *)from, -1, count);                                 \
        else if (to_stride == -size && from_stride == size)                                   \
            step_##T((T *)to, -1, (const T *)from, 1, count);                                 \
        else if (to_stride == size && from_stride == 2 * size)                                \
            step_##T((T *)to, 1, (const T *)from, 2, count);                                  \
        else if (to_stride == size && from_stride == 3 * size)                                \
            step_##T((T *)to, 1, (const T *)from, 3, count);                                  \
        else if (to_stride == size && from_stride == 4 * size)                                \
            step_##T((T *)to, 1, (const T *)from, 4, count);                                  \
        else                                                                                  \
            _Pragma("GCC unroll 4") for (int i = 0; i < count; i++)                           \
                memcpy(to + i * to_stride, from + i * from_stride, sizeof(T));                \
    }

#define CHANNEL_LOOPS(T, channels)                                                         \
    static void split_##T##_##channels(char *const *planes, const char *pixels, int count) \
    {                                                                                      \
        T *to[channels];                                                                   \
        for (int c = 0; c < (channels); c++)                                               \
            to[c] = (T *)planes[c];                                                        \
        INDEPENDENT                                                                        \
        for (ptrdiff_t i = 0; i < count; i++)                                              \
            for (int c = 0; c < (channels); c++)                                           \
                to[c][i] = ((const T *)pixels)[i * (channels) + c];                        \
    }                                                                                      \
    static void join_##T##_##channels(char *pixels, char *const *planes, int count)        \
    {                                                                                      \
        const T *from[channels];                                                           \
        for (int c = 0; c < (channels); c++)                                               \
            from[c] = (const T *)planes[c];                                                \
        INDEPENDENT                                                                        \
        for (ptrdiff_t i = 0; i < count; i++)                                              \
            for (int c = 0; c < (channels); c++)                                           \
                ((T *)pixels)[i * (channels) + c] = from[c][i];                            \
    }

#define LOOKUP_LOOP(T, Index)                                                              \
    INLINE void look_up_##T##_by_##Index(T *out, const Index *indices, const char *table,  \
                                         int64_t stride, int count)                        \
    {                                                                                      \
        _Pragma("GCC unroll 8") for (int i = 0; i < count; i++)                            \
            memcpy(out + i, table + indices[i] * stride, sizeof(T));                       \
    }                                                                                      \
    static void lookup_##T##_by_##Index(void *out, const void *indices, const char *table, \
                                        int64_t stride, int count)                         \
    {                                                                                      \
        if (stride == sizeof(T)) /* a constant stride becomes part of the address */       \
            look_up_##T##_by_##Index(out, indices, table, sizeof(T), count);               \
        else                                                                               \
            look_up_##T##_by_##Index(out, indices, table, stride, count);                  \
    }

INLINE bool strides_are_short(int64_t x_stride, int64_t y_stride)
{
    return x_stride == (i32)x_stride && y_stride == (i32)y_stride;
}

/* Most blocks keep to one row, and those of a shifted image are side by side in it. */
#define GATHER_LOOP(T)                                                                         \
    static void gather_##T(void *out, const i32 *x, const i32 *y, const char *image,           \
                           int64_t x_stride, int64_t y_stride, int count)                      \
    {                                                                                          \
        for (T *to = out; count > 0;                                                           \
             count -= PXF_BLOCK, to += PXF_BLOCK, x += PXF_BLOCK, y += PXF_BLOCK) {            \
            int length = count < PXF_BLOCK ? count : PXF_BLOCK;                                \
            u32 jumps = 0, other_rows = 0;                                                     \
            for (int i = 0; i < length; i++) {                                                 \
                jumps |= (u32)x[i] - (u32)x[0] - (u32)i;                                       \
                other_rows |= (u32)(y[i] ^ y[0]);                                              \
            }                                                                                  \
            const char *row = image + y[0] * y_stride;                                         \
            ptrdiff_t at[PXF_BLOCK];                                                           \
            if (other_rows && strides_are_short(x_stride, y_stride)) {                         \
                for (int i = 0; i < length; i++) /* vectors multiply 32-bit numbers */         \
                    at[i] = (ptrdiff_t)y[i] * (i32)y_stride + (ptrdiff_t)x[i] * (i32)x_stride; \
                _Pragma("GCC unroll 8") for (int i = 0; i < length; i++)                       \
                    memcpy(to + i, image + at[i], sizeof(T));                                  \
            } else if (other_rows)                                                             \
                for (int i = 0; i < length; i++)                                               \
                    memcpy(to + i, image + (y[i] * y_stride + x[i] * x_stride), sizeof(T));    \
            else if (jumps)                                                                    \
                _Pragma("GCC unroll 8") for (int i = 0; i < length; i++)                       \
                    memcpy(to + i, row + x[i] * x_stride, sizeof(T));                          \
            else                                                                               \
                copy_##T((char *)to, sizeof(T), row + x[0] * x_stride, x_stride, length);      \
        }                                                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define MOVE_LOOPS(T)   \
    COPY_LOOP(T)        \
    CHANNEL_LOOPS(T, 2) \
    CHANNEL_LOOPS(T, 3) \
    CHANNEL_LOOPS(T, 4) \
    GATHER_LOOP(T)      \
    LOOKUP_LOOP(T, u8)  \
    LOOKUP_LOOP(T, u16)
BIT_TYPES(MOVE_LOOPS)

typedef u8 unaligned_bytes __attribute__((vector_size(VECTOR_BYTES), aligned(1)));

/* For rows that are in the cache. On some processors the string instruction that memcpy takes for
 * them is several times slower when the two ends are not aligned alike. */
static void copy_bytes(char *to, const char *from, int64_t bytes)
{
    enum { GROUP = 4 * VECTOR_BYTES };
    if (bytes < GROUP)
        memcpy(to, from, (size_t)bytes);
    for (int64_t next = 0; bytes >= GROUP && next < bytes; next += GROUP) {
        int64_t at = next < bytes - GROUP ? next : bytes - GROUP;
        for (int n = 0; n < GROUP; n += VECTOR_BYTES)
            *(unaligned_bytes *)(to + at + n) = *(const unaligned_bytes *)(from + at + n);
    }
}

/* A unit of three or six bytes moves as one word, whose spare bytes the next unit overwrites. */
INLINE void transpose_units(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                            int size, int columns, int rows)
{
    const int word = size == 3 || size == 6 ? size / 3 * 4 : size;
    for (int y = 0; y < rows; y++, to += to_pitch, from += size) {
        int x = 0, in_words = y + 1 < rows ? columns - 1 : 0;
        _Pragma("GCC unroll 4") for (; x < in_words; x++)
            memcpy(to + x * size, from + x * from_pitch, (size_t)word);
        for (; x < columns; x++)
            memcpy(to + x * size, from + x * from_pitch, (size_t)size);
    }
}

#define TRANSPOSE_OF_SIZE(constant)                                               \
    case constant:                                                                \
        transpose_units(to, to_pitch, from, from_pitch, constant, columns, rows); \
        break

static void transpose(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int size,
                      int columns, int rows)
{
    switch (size) {
        TRANSPOSE_OF_SIZE(1);
        TRANSPOSE_OF_SIZE(2);
        TRANSPOSE_OF_SIZE(3);
        TRANSPOSE_OF_SIZE(4);
        TRANSPOSE_OF_SIZE(6);
        TRANSPOSE_OF_SIZE(8);
        TRANSPOSE_OF_SIZE(12);
        TRANSPOSE_OF_SIZE(16);
    default:
        transpose_units(to, to_pitch, from, from_pitch, size, columns, rows);
    }
}

static void ramp(i32 *out, i32 start, i32 step, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = start + i * step;
}

#define FILL_MOVES(T)                                          \
    loops->copy[sizeof(T)] = copy_##T;                         \
    loops->split[sizeof(T)][2] = split_##T##_2;                \
    loops->split[sizeof(T)][3] = split_##T##_3;                \
    loops->split[sizeof(T)][4] = split_##T##_4;                \
    loops->join[sizeof(T)][2] = join_##T##_2;                  \
    loops->join[sizeof(T)][3] = join_##T##_3;                  \
    loops->join[sizeof(T)][4] = join_##T##_4;                  \
    loops->gather[sizeof(T)] = gather_##T;                     \
    loops->lookup[sizeof(u8)][sizeof(T)] = lookup_##T##_by_u8; \
    loops->lookup[sizeof(u16)][sizeof(T)] = lookup_##T##_by_u16;

static void fill_moves(pxf_loops *loops)
{
    BIT_TYPES(FILL_MOVES)
    loops->copy_bytes = copy_bytes;
    loops->transpose = transpose;
    loops->ramp = ramp;
}

#endif
