/* The vector loops, as a table. They are written once, in loops/, and compiled for each instruction
 * set. Most work on whole blocks, so they have no tails and unroll completely. */
#ifndef PXF_BACKEND_CPU_LOOPS_H
#define PXF_BACKEND_CPU_LOOPS_H

#include "backend/cpu/prefetch.h"
#include "backend/cpu/shuffle.h"
#include "ir/routines.h"
#include "ir/stage.h"
#include "portable/prelude.h"

#include "portable/accumulators.h"

enum {
    PXF_BLOCK = 64, /* samples: a whole number of vectors, for any type on any processor */
    /* In samples. Narrow sums do not overflow in it. */
    PXF_LONGEST_CHUNK = 16384,
    PXF_LOOP_ARGS = 6,
    PXF_SHIFTED_TERMS = 3,
    PXF_LIST_SLACK = 8, /* entries that a list of indices needs past its end */
    PXF_TYPES = PXF_F64 + 1,
    PXF_SIZES = sizeof(i64) + 1,
};

/* Where the samples of a value are. A uniform value is one block, read again and again. */
typedef struct pxf_cpu_operand {
    char *at;
    ptrdiff_t step; /* bytes from one block to the next */
} pxf_cpu_operand;

/* Operand n is values[args[n]]. `out` is either apart from an operand, or the very same. */
typedef void pxf_loop(void *out, const pxf_cpu_operand *values, const int32_t *args,
                      pxf_blocks blocks);

/* (a `first` u) `second` v, where u and v are uniform. */
typedef struct pxf_pair {
    pxf_ir_op first, second;
    pxf_type type;
    pxf_loop *loop;
    const char *name;
} pxf_pair;

/* These touch the image, so they move exactly `count` samples or pixels. Strides are in bytes. */
typedef void pxf_copy(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                      int count);
typedef void pxf_split(char *const *planes, const char *pixels, int count);
typedef void pxf_join(char *pixels, char *const *planes, int count);
typedef void pxf_lookup(void *out, const void *indices, const char *table, int64_t stride,
                        int count);

typedef void pxf_gather(void *out, const i32 *x, const i32 *y, const char *image, int64_t x_stride,
                        int64_t y_stride, int count);

/* Row y of `to` is column y of `from`, for `rows` rows of `columns` units of `size` bytes. */
typedef void pxf_transpose_loop(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                int size, int columns, int rows);

/* For each pixel, a square of taps whose top left is (x, y), with a weight for each of its columns
 * and rows. Several channels are packed. */
enum { PXF_WIDEST_SQUARE = 4 };
typedef struct pxf_cpu_square {
    const char *image;
    int64_t x_stride, y_stride;
    const i32 *x, *y;
    int side, channels; /* the side is 2 or 4 */
    const f32 *weights[2][PXF_WIDEST_SQUARE];
    f32 *outs[PXF_FEW_CHANNELS];
} pxf_cpu_square;

typedef void pxf_interpolate(const pxf_cpu_square *square, int count);

/* Sums over finite samples. `distances` and `spread` are of d and d * d, for d = sample - pivot. */
typedef struct pxf_sums {
    f64 sum, l1, squares, distances, spread;
    f64 low, high;      /* of the last chunk, if extrema were asked for; either may be infinite */
    bool expects_holes; /* the last chunk had some; this changes only the speed */
} pxf_sums;

/* Adds at least the accumulators in `set` to the sums, and returns how many samples are finite. */
typedef int pxf_measure(const void *samples, pxf_blocks blocks, u32 set, f64 pivot, pxf_sums *sums);
typedef i64 pxf_exact_sum(const void *samples, pxf_blocks blocks);
/* The least and the greatest of the finite samples, if any. Tells whether all are finite. */
typedef bool pxf_extrema(const void *samples, pxf_blocks blocks, Number *least, Number *greatest);
/* The sum of the squares of a - b, as an integer for integers. For floats, a hole makes it one. */
typedef Number pxf_squared_distance(const void *a, const void *b, pxf_blocks blocks);
/* Adds the finite products to `sum`, where `mask` is true or is NULL, and gives how many they are.
 */
typedef int pxf_sum_products(const f32 *a, const f32 *b, const u8 *mask, pxf_blocks blocks,
                             f64 *sum);
/* Gives how many of `a` are finite, and in `below` how many of those are under their `b`. */
typedef int pxf_count_below(const f32 *a, const f32 *b, pxf_blocks blocks, int *below);
/* Sums or extrema for each of the channels that take turns in exactly `count` samples. */
typedef void pxf_interleaved_sums(const void *samples, int count, int channels, pxf_blocks blocks,
                                  i64 *sums);
typedef void pxf_interleaved_extrema(const void *samples, int count, int channels,
                                     pxf_blocks blocks, Number *least, Number *greatest);
/* The index of the first sample that equals `wanted`. There is one. */
typedef int pxf_find(const void *samples, Number wanted);

/* Neighbours often share a bin, and would wait on each other's stores. So they take turns among
 * this many copies of the counts, which are `pitch` counts apart; 0 makes them one. */
enum { PXF_COUNT_COPIES = 4 };
/* `mask` may be NULL. It is readable to the end of its last block. */
typedef void pxf_count_bins(u32 *counts, ptrdiff_t pitch, const void *bins, const u8 *mask,
                            int count, pxf_blocks blocks);

/* The keys of a selection from `first` to `last`, both included. */
typedef struct pxf_key_range {
    i64 first, last;
} pxf_key_range;

/* What a pass of a radix selection counts: `bits` bits of key - origin, from bit `shift` up, for
 * the keys in a range. Those past `last_in_first_slot` go in a second slot of bins. */
typedef struct pxf_digit {
    pxf_key_range keys;
    i64 last_in_first_slot, origin;
    int shift, bits;
} pxf_digit;

/* Gives the bin of each key, and whether it is to be counted. The mask is as above. */
typedef void pxf_digits(u32 *bins, u8 *counted, const void *keys, const u8 *mask, pxf_blocks blocks,
                        const pxf_digit *digit);

/* How many keys are finite, and how many of those are under a bracket or on either end of it. */
typedef struct pxf_bracket_counts {
    pxf_key_range finite, bracket;
    i64 all, under, on_first, on_last;
} pxf_bracket_counts;

/* Adds to the counts, copies the keys between the bracket's ends to `kept`, and returns how many
 * those are. `kept` has room for `count`. The mask is as above. */
typedef int pxf_keep_bracketed(void *kept, const void *keys, const u8 *mask, int count,
                               pxf_blocks blocks, pxf_bracket_counts *counts);
/* Moves keys so that those two indices, if there are such, hold what they would after a sort. */
typedef void pxf_place_ranks(void *keys, i64 count, i64 first, i64 second);

/* A piece of a row to resample. Output i reads `taps` samples from column offsets[i] up, and the
 * columns [begin, end) can be read. The offsets are monotonic. Its weight t is
 * weights[t * weight_pitch + i]. */
typedef struct pxf_cpu_span {
    const i32 *offsets;
    const void *weights;
    ptrdiff_t weight_pitch;
    int taps, count, begin, end;
    int channels; /* that each column has side by side, in the loops for whole pixels */
    /* Memory to prefetch on the way, with up to PXF_MOST_AHEAD bytes for each output. */
    uintptr_t ahead, ahead_step;
} pxf_cpu_span;

enum { PXF_MOST_AHEAD = PXF_CACHE_LINE / 8, PXF_RESAMPLED_VALUES = 4, PXF_NARROW_SLACK = 16 };

/* Resamples from[n] into outs[n], for up to PXF_RESAMPLED_VALUES. Each `from` points at column 0.
 */
typedef void pxf_resample(char *const *outs, char *const *from, int values,
                          const pxf_cpu_span *span);
/* Carries one sum on through `count` more taps, whose weights are `stride` bytes apart. */
typedef void pxf_add_taps(void *sum, const void *samples, const char *weights, int64_t stride,
                          int count);

/* What a fold combines: for each tap, a run of samples. */
typedef struct pxf_cpu_terms {
    char *const *samples;
    int taps, taps_in_row;
    const void *weights; /* one for each tap */
    const void *ranks;   /* one for each sample */
    int lowest_rank, highest_rank;
    uintptr_t
        ahead; /* bytes from the last rows of samples to those that a column loop prefetches */
    const f64
        *start; /* if given, a sum of the finite samples goes on from these, and not from -0 */
    char *const *factors; /* in a sum of products, a second run for each tap */
    bool *may_have_holes; /* if given, a sum of the finite samples sets it where it met another */
} pxf_cpu_terms;

/* The samples may lie in an image, so this reads exactly `count` of each run. */
typedef void pxf_combine(void *out, const pxf_cpu_terms *terms, int count);

/* The same for taps in three or more rows, at PXF_BATCH_ROWS rows of pixels, which then share
 * their loads. It has that many more rows of taps, less one, and at least PXF_BLOCK pixels. */
enum { PXF_BATCH_ROWS = 4 };
typedef void pxf_combine_down(char *const *outs, const pxf_cpu_terms *terms, int count);

typedef struct pxf_fold_loops {
    pxf_combine *row;
    pxf_combine_down *down, *square; /* for a column of taps, and for a rectangle; may be NULL */
} pxf_fold_loops;

/* Folds one line of more than PXF_BLOCK samples, which lie side by side. Gives the result's bits.
 */
typedef u32 pxf_fold_line(const void *samples, int count);

/* Entries that the IR has no use for are NULL. */
typedef struct pxf_loops {
    const char *name;
    int stream_lead; /* bytes by which prefetching should lead a loop that has memory to itself */

    pxf_loop *primitives[PXF_IR_WITHIN + 1][PXF_TYPES]; /* by the type of the operands */
    pxf_loop *select[PXF_SIZES];
    pxf_loop *convert[PXF_TYPES][PXF_TYPES]; /* from, to; NULL where the bits stay the same */
    pxf_loop *routines[PXF_ROUTINE_COUNT];
    pxf_loop *truth; /* bytes to bools */

    /* Chains of primitives, which fuse.c finds. Their operands u and v are uniform. */
    pxf_loop *choose[PXF_IR_WITHIN + 1][PXF_TYPES]; /* a select's two, then its comparison's */
    pxf_loop *choose_or_nan[PXF_TYPES];             /* u < a ? b : a is NaN ? a : v */
    pxf_loop *distance[PXF_TYPES];                  /* |a - b| */
    pxf_loop *flip[PXF_TYPES];                      /* a ^ ((a >> u) & v) */
    pxf_loop *flip_or_keep[PXF_TYPES]; /* c is finite ? a as a key of floats, or back : b */
    pxf_loop *clamp[PXF_TYPES];        /* min(max(a, u), v) */
    pxf_loop *at_least[PXF_TYPES], *at_most[PXF_TYPES]; /* its halves, for floats */
    pxf_loop *products[PXF_TYPES];         /* a * b + c * d, with each product rounded */
    pxf_loop *root_of_products[PXF_TYPES]; /* the square root of that */
    /* a * u + b * v + c * w, as in a colour matrix: with each product rounded, or with the second
     * and the third fused into their sums. */
    pxf_loop *weigh_three[PXF_TYPES], *weigh_three_fused[PXF_TYPES];
    /* The low bytes of a sum of terms that is shifted right by u, which keeps them inside the sum.
     * By the number of terms less one, the size of the sum and that of the result. */
    pxf_loop *narrowing_shift[PXF_SHIFTED_TERMS][sizeof(u32) + 1][sizeof(u16) + 1];
    /* ADD, SUB and MUL that give twice the bits of an unsigned type: from two operands of that
     * type, and from one that is wide already and one that is not. */
    pxf_loop *widening[PXF_IR_MUL + 1][PXF_TYPES], *half_widening[PXF_IR_MUL + 1][PXF_TYPES];
    /* Conversions with some arithmetic, by the types that they go from and to. */
    pxf_loop *saturate[PXF_TYPES][PXF_TYPES];             /* an integer, clamped to the new type */
    pxf_loop *scale[PXF_TYPES][PXF_TYPES];                /* converts a, and multiplies it by u */
    pxf_loop *divide[PXF_TYPES][PXF_TYPES];               /* converts a, and divides it by u */
    pxf_loop *quantise[PXF_TYPES][PXF_TYPES];             /* converts (f32)a * u */
    pxf_loop *fused_convert[PXF_TYPES][PXF_TYPES];        /* converts fma(a, u, b) */
    pxf_loop *quantise_with_offset[PXF_TYPES][PXF_TYPES]; /* converts a * u + v */
    /* These convert the floor of a, of a * u, and of fma(a, u, b). */
    pxf_loop *convert_down[PXF_TYPES][PXF_TYPES], *quantise_down[PXF_TYPES][PXF_TYPES];
    pxf_loop *fused_convert_down[PXF_TYPES][PXF_TYPES];
    pxf_loop *quantise_exactly[PXF_TYPES][PXF_TYPES]; /* converts fma(a, u, v) - v */
    pxf_loop *stretch[PXF_TYPES][PXF_TYPES]; /* converts (a - u) * v, for an i32 u and an f64 v */
    const pxf_pair *pairs;                   /* up to one with no loop */

    pxf_copy *copy[PXF_SIZES];
    pxf_split *split[PXF_SIZES][PXF_FEW_CHANNELS + 1];
    pxf_join *join[PXF_SIZES][PXF_FEW_CHANNELS + 1];
    pxf_shuffle_loop *shuffle; /* NULL if the instruction set has no byte shuffle */
    pxf_lookup *lookup[sizeof(u16) + 1][PXF_SIZES]; /* by the sizes of an index and an entry */
    pxf_gather *gather[PXF_SIZES];
    pxf_interpolate *interpolate[PXF_TYPES];
    pxf_transpose_loop *transpose;
    void (*copy_bytes)(char *to, const char *from, int64_t bytes);
    void (*ramp)(i32 *out, i32 start, i32 step, int count);

    pxf_measure *measure[PXF_TYPES];
    pxf_exact_sum *sum[PXF_TYPES], *l1[PXF_TYPES], *squares[PXF_TYPES]; /* exact */
    pxf_exact_sum *nonzero[PXF_TYPES], *nans[PXF_TYPES];
    pxf_extrema *extrema[PXF_TYPES];
    pxf_squared_distance *squared_distance[PXF_TYPES];
    pxf_squared_distance *rounded_squared_distance; /* of f32s, where each square is an f32 too */
    pxf_sum_products *sum_products;
    pxf_count_below *count_below;
    pxf_interleaved_sums *interleaved_sums[PXF_TYPES];
    pxf_interleaved_extrema *interleaved_extrema[PXF_TYPES];
    pxf_find *find[PXF_TYPES];
    /* Lists the indices of the true ones among `count` bools, and gives how many they are. */
    int (*list_true)(u16 *indices, const u8 *bools, int count);
    pxf_count_bins *count_bins[PXF_SIZES];
    pxf_digits *digits[PXF_SIZES];
    pxf_keep_bracketed *keep_bracketed[PXF_SIZES];
    pxf_place_ranks *place_ranks[PXF_SIZES];

    pxf_resample *nearest[PXF_SIZES], *filter[PXF_SIZES];
    pxf_resample *nearest_pixels[PXF_SIZES], *filter_pixels[PXF_SIZES];
    /* May be NULL. These filter u8 and u16 as the f32 that they convert to, and read up to
     * PXF_NARROW_SLACK samples past the taps. */
    pxf_resample *filter_narrow[PXF_TYPES];
    pxf_add_taps *add_taps[PXF_SIZES];

    pxf_fold_loops combine[PXF_COMBINE_RANK + 1][PXF_TYPES];
    /* Whether no f32 has a larger magnitude than the bound, and none is NaN. */
    bool (*all_within)(const void *samples, f32 bound, int count);
    /* One tap of PXF_COMBINE_ARGMAX. */
    void (*note_greatest)(f32 *greatest, i32 *at, const f32 *samples, i32 tap, pxf_blocks blocks);
    pxf_fold_loops weighted_sum[PXF_TYPES]; /* of floats; or of u8 and u16, in f32 */
    pxf_fold_loops widening_sum[PXF_TYPES]; /* of unsigned samples, in twice their bits */
    pxf_fold_loops pair_sum[PXF_TYPES];     /* of two samples side by side; likewise for integers */
    /* Along an axis: the f64 sum, the least or the greatest of the finite f32s; how many those are,
     * in 32 bits; and the sum of bytes, likewise. */
    pxf_combine *combine_finite[PXF_COMBINE_MAX + 1], *count_finite, *long_sum_of_bytes;
    pxf_combine *rounded_sum_finite, *mean_finite; /* that sum, or it over that count, as an f32 */
    pxf_combine *extremum_or_nan[PXF_COMBINE_MAX + 1]; /* NaN where no sample is finite */
    pxf_combine *dot, *dot_with_weights;               /* sums of the products of f32s */
    /* The first tap that has the least or the greatest of the finite samples, as an i32; or -1. */
    pxf_combine *place_in_lines[PXF_COMBINE_MAX + 1][PXF_TYPES];
    /* By the type of the samples, of which the holes are left out. */
    pxf_fold_line *fold_line[PXF_COMBINE_MAX + 1][PXF_TYPES];
    pxf_fold_line *place_in_line[PXF_COMBINE_MAX + 1][PXF_TYPES];
} pxf_loops;

/* Each fills the whole of a zeroed table. The last two exist only on x86. */
void pxf_loops_fill_baseline(pxf_loops *loops);
void pxf_loops_fill_avx2(pxf_loops *loops);
void pxf_loops_fill_avx512(pxf_loops *loops);

static inline int pxf_blocks_for(int samples)
{
    return (samples + PXF_BLOCK - 1) / PXF_BLOCK;
}

#endif
