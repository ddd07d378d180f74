/* Primitives that are more than an operator, and samples packed in 32-bit words. */

/* A NaN operand gives NaN, and -0 is below +0: equal operands differ at most in their sign bits. */
#define FLOAT_EXTREME(name, type, before, signs)                           \
    INLINE type name##_##type(type a, type b)                              \
    {                                                                      \
        type tied = type##_from_bits(type##_bits(a) signs type##_bits(b)); \
        return a before b ? a : b before a ? b : a == b ? tied : a + b;    \
    }
FLOAT_EXTREME(min, f64, <, |)
FLOAT_EXTREME(max, f64, >, &)

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
INLINE f32 min_f32(f32 a, f32 b)
{
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

INLINE f32 max_f32(f32 a, f32 b)
{
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#else
FLOAT_EXTREME(min, f32, <, |)
FLOAT_EXTREME(max, f32, >, &)
#endif

/* One tap of PXF_COMBINE_ARGMAX. A NaN never wins. */
INLINE void note_greatest(f32 *greatest, i32 *at, f32 sample, u32 tap)
{
    const bool wins = sample > *greatest;
    replace_f32_if(wins, greatest, sample);
    *at = wins ? (i32)tap : *at;
}

/* An infinity times 0 is NaN. */
INLINE f32 finite_or_nan(f32 x)
{
    return fmaf(x, 0.0f, x);
}

INLINE i32 clamp_i32(i32 x, i32 lowest, i32 highest)
{
    return min(max(x, lowest), highest);
}

/* With the widest accesses that `count`, a constant, allows. */
INLINE void load_words(u32 *words, GLOBAL const char *from, int count)
{
#pragma unroll
    for (int i = 0; i < count; i++) {
        if (count % 4 == 0 && i % 4 == 0) {
            uint4 four = *(GLOBAL const uint4 *)(from + 4 * i);
            words[i] = four.x, words[i + 1] = four.y, words[i + 2] = four.z, words[i + 3] = four.w;
        } else if (count % 4 == 2 && i % 2 == 0) {
            uint2 two = *(GLOBAL const uint2 *)(from + 4 * i);
            words[i] = two.x, words[i + 1] = two.y;
        } else if (count % 2 == 1) {
            words[i] = *(GLOBAL const u32 *)(from + 4 * i);
        }
    }
}

/* The same from an address that is only aligned to its samples. Samples under 4 bytes come from the
 * aligned words around them, which reach up to 4 bytes past either end. */
INLINE void load_unaligned_words(u32 *words, GLOBAL const char *from, int count, int sample_size)
{
    u32 skipped = sample_size < 4 ? (u32)(u64)from % 4 : 0;
    GLOBAL const u32 *aligned = (GLOBAL const u32 *)(from - skipped);
#pragma unroll
    for (int i = 0; i < count; i++)
        words[i] = sample_size < 4
                       ? permute_bytes(aligned[i], aligned[i + 1], 0x3210 + 0x1111 * skipped)
                       : aligned[i];
}

#define MOST_BYTES_AT_ONCE 64

/* That many bytes from any offset in a plane. It loads only the aligned words that hold one. */
INLINE void load_bytes(u32 *words, GLOBAL char *plane, i32 offset, int bytes)
{
    const u32 skew = (u32)(u64)plane % 4, count = (bytes + 3) / 4;
    const i32 start = offset + (i32)skew;
    GLOBAL const u32 *aligned = (GLOBAL const u32 *)opaque(plane - skew) + (start >> 2);
    u32 loaded[MOST_BYTES_AT_ONCE / 4 + 1];
#pragma unroll
    for (u32 i = 0; i < count; i++)
        loaded[i] = aligned[i];
    loaded[count] = (u32)(start & 3) > 4 * count - bytes ? aligned[count] : loaded[0];
#pragma unroll
    for (u32 i = 0; i < count; i++)
        words[i] = shift_bytes(loaded[i], loaded[i + 1], (u32)start);
}

#ifdef __CUDA_ARCH__
#define MOST_WORDS_IN_CELL 32 /* four pixels of four f64s */

/* A wide cell, such as one of three packed channels, is several pieces of 16 bytes. Stored as they
 * are, each would fill half of a 32-byte sector, and the cache would have to merge them. So two
 * threads whose cells are side by side swap pieces, until the first has the even ones of the pair
 * and the second has the odd ones. Then each store of the pair fills a whole sector. A thread with
 * no such neighbour swaps with itself. */
INLINE void store_in_sectors(char *to, const u32 *words, int pieces)
{
    const u32 active = __activemask(), lane = THREAD % 32;
    const i64 cell_bytes = 16 * pieces;
    const u64 beside = __shfl_xor_sync(active, (u64)to, 1);
    const bool paired =
        (active >> (lane ^ 1) & 1) && beside == (u64)to + (lane & 1 ? -cell_bytes : cell_bytes);
    const bool second = paired && lane & 1;
    const int given = pieces / 2, kept = pieces - given, odd = pieces % 2;
    u32 got[MOST_WORDS_IN_CELL / 2];
#pragma unroll
    for (int i = 0; i < 4 * given; i++) {
        const int even_word = i / 4 * 8 + i % 4;
        got[i] = __shfl_sync(active, second ? words[even_word + 4 * odd] : words[even_word + 4],
                             lane ^ paired);
    }
    __syncwarp(active); /* in place, the neighbour must have loaded its cell */
    to -= second ? cell_bytes - 16 : 0;
#pragma unroll
    for (int n = 0; n < pieces; n++) {
        u32 piece[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const u32 as_first = n < kept ? words[8 * n + i] : got[4 * (n - kept) + i];
            const u32 as_second = n < given ? got[4 * n + i] : words[4 * (2 * n + 1 - pieces) + i];
            piece[i] = second ? as_second : as_first;
        }
        *(uint4 *)(to + (n < kept || paired ? 32 * n : 32 * (n - kept) + 16)) = {
            piece[0], piece[1], piece[2], piece[3]};
    }
}
#endif

INLINE void store_words(GLOBAL char *to, const u32 *words, int count)
{
#ifdef __CUDA_ARCH__
    if (count % 4 == 0 && count > 4) {
        store_in_sectors(to, words, count / 4);
        return;
    }
#endif
#pragma unroll
    for (int i = 0; i < count; i++) {
        if (count % 4 == 0 && i % 4 == 0) {
            uint4 four = {words[i], words[i + 1], words[i + 2], words[i + 3]};
            *(GLOBAL uint4 *)(to + 4 * i) = four;
        } else if (count % 4 == 2 && i % 2 == 0) {
            uint2 two = {words[i], words[i + 1]};
            *(GLOBAL uint2 *)(to + 4 * i) = two;
        } else if (count % 2 == 1) {
            *(GLOBAL u32 *)(to + 4 * i) = words[i];
        }
    }
}

/* The same to an address that is only aligned to its samples. Narrow samples are shifted into the
 * aligned words in the middle, which leaves a few bytes at either end. */
INLINE void store_unaligned_words(GLOBAL char *to, const u32 *words, int count, int sample_size)
{
    const u32 head = sample_size < 4 ? -(u32)(u64)to % 4 : 0, first = words[0],
              last = words[count - 1];
    if (sample_size >= 4 && (u64)to % 16 == 0) {
        store_words(to, words, count);
        return;
    }
    if (head & 1)
        *(GLOBAL u8 *)to = first;
    if (head & 2)
        *(GLOBAL u16 *)(to + (head & 1)) = first >> 8 * (head & 1);
    GLOBAL u32 *aligned = (GLOBAL u32 *)(to + head);
#pragma unroll
    for (int i = 0; i + 1 < count; i++)
        aligned[i] = sample_size < 4 ? permute_bytes(words[i], words[i + 1], 0x3210 + 0x1111 * head)
                                     : words[i];
    if (head == 0)
        aligned[count - 1] = last;
    if (head == 1 || head == 2)
        *(GLOBAL u16 *)(aligned + count - 1) = last >> 8 * head;
    if (head & 1)
        *(GLOBAL u8 *)(to + 4 * count - 1) = last >> 24;
}

/* The bits of sample i. It is a constant once loops are unrolled, so the words stay in registers.
 */
#define get_8(words, i) permute_bytes((words)[(i) / 4], 0, 0x4440 + (i) % 4)
#define get_16(words, i) permute_bytes((words)[(i) / 2], 0, (i) % 2 ? 0x4432 : 0x4410)
#define get_32(words, i) ((words)[i])
#define get_64(words, i) ((u64)(words)[2 * (i) + 1] << 32 | (words)[2 * (i)])

#define put_8(words, i, bits) \
    ((words)[(i) / 4] =       \
         permute_bytes((words)[(i) / 4], bits, 0x3210 + ((4 - (i) % 4) << 4 * ((i) % 4))))
#define put_16(words, i, bits) \
    ((words)[(i) / 2] = permute_bytes((words)[(i) / 2], bits, (i) % 2 ? 0x5410 : 0x3254))
#define put_32(words, i, bits) ((words)[i] = (u32)(bits))
#define put_64(words, i, bits) \
    ((words)[2 * (i)] = (u32)(bits), (words)[2 * (i) + 1] = (u32)((u64)(bits) >> 32))

/* A comparator of a sorting network. */
#define ORDER(T, a, b)              \
    {                               \
        const T lesser = min(a, b); \
        (b) = max(a, b);            \
        (a) = lesser;               \
    }
