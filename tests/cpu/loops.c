/* The loops of each instruction set give the bits that the portable ones do. Pipelines reach most
 * of this too; here a failure names the loop, and inputs end where their allocations do. */
#include <stdlib.h>

#include "backend/cpu/processor.h"
#include "support/check.h"
#include "support/samples.h"

static pxf_loops portable;
static pxf_test_random random_bits;

static const pxf_loops *need_level(void **state)
{
    static pxf_loops loops;
    loops = (pxf_loops){0};
    if (!pxf_processor_loops(*(const pxf_cpu_level *)*state, &loops)) {
        print_message("skipped: this processor lacks the instruction set\n");
        skip();
    }
    return &loops;
}

static char *random_samples(pxf_type type, int count)
{
    size_t size = pxf_type_size(type);
    char *samples = pxf_test_alloc((size_t)count, size);
    for (int i = 0; i < count; i++) {
        bool wild = pxf_test_one_in(&random_bits, 2);
        pxf_test_store(type, samples + i * size,
                       (wild ? pxf_test_wild_sample : pxf_test_tame_sample)(&random_bits, type));
    }
    return samples;
}

static void assert_same_samples(pxf_type type, const char *actual, const char *expected, int count)
{
    size_t size = pxf_type_size(type);
    for (int i = 0; i < count; i++) {
        long double a = pxf_test_load(type, actual + i * size);
        long double b = pxf_test_load(type, expected + i * size);
        if (!pxf_test_same(a, b))
            FAIL("sample %d is %.21Lg, not %.21Lg", i, a, b);
    }
}

static void compare_loops(pxf_loop *loop, pxf_loop *reference, pxf_type from, pxf_type to)
{
    enum { BLOCKS = 16, COUNT = BLOCKS * PXF_BLOCK };
    static const int32_t args[PXF_LOOP_ARGS] = {0, 1, 2, 3, 4};
    assert_true(!loop == !reference);
    if (!loop)
        return;
    pxf_cpu_operand operands[PXF_LOOP_ARGS];
    size_t size = pxf_type_size(from);
    for (int n = 0; n < PXF_LOOP_ARGS; n++)
        operands[n] = (pxf_cpu_operand){random_samples(from, COUNT), PXF_BLOCK * (ptrdiff_t)size};

    /* More and more of the operands are uniform, from the last one back. */
    for (int uniform = PXF_LOOP_ARGS; uniform >= 0; uniform--) {
        if (uniform < PXF_LOOP_ARGS) {
            operands[uniform].step = 0;
            for (int i = 1; i < PXF_BLOCK; i++)
                memcpy(operands[uniform].at + i * size, operands[uniform].at, size);
        }
        u64 actual[COUNT], expected[COUNT];
        loop(actual, operands, args, pxf_plain_blocks(BLOCKS));
        reference(expected, operands, args, pxf_plain_blocks(BLOCKS));
        assert_same_samples(to, (char *)actual, (char *)expected, COUNT);
    }
    for (int n = 0; n < PXF_LOOP_ARGS; n++)
        free(operands[n].at);
}

static void pointwise(void **state)
{
    const pxf_loops *loops = need_level(state);
    for (pxf_type type = PXF_U8; type <= PXF_F64; type++) {
        for (pxf_ir_op op = PXF_IR_ADD; op <= PXF_IR_WITHIN; op++) {
            pxf_test_context("%s of %s", pxf_ir_op_name(op), pxf_type_name(type));
            compare_loops(loops->primitives[op][type], portable.primitives[op][type], type,
                          op >= PXF_IR_LT ? PXF_U8 : type);
            compare_loops(loops->choose[op][type], portable.choose[op][type], type, type);
        }
        for (pxf_type to = PXF_U8; to <= PXF_F64; to++) {
            pxf_test_context("%s to %s", pxf_type_name(type), pxf_type_name(to));
            compare_loops(loops->convert[type][to], portable.convert[type][to], type, to);
        }
    }
}

static void rgb_and_tables(void **state)
{
    const pxf_loops *loops = need_level(state);
    for (int count = 1; count <= 130; count++) {
        pxf_test_context("%d pixels", count);
        char *pixels = random_samples(PXF_U8, 3 * count), *table = random_samples(PXF_U8, 256);
        char *out = pxf_test_alloc(3, (size_t)count);
        char *planes[3];
        for (int c = 0; c < 3; c++)
            planes[c] = pxf_test_alloc(1, (size_t)count);

        loops->split[1][3](planes, pixels, count);
        for (int i = 0; i < 3 * count; i++)
            assert_int_equal(planes[i % 3][i / 3], pixels[i]);
        loops->join[1][3](out, planes, count);
        assert_memory_equal(out, pixels, 3 * (size_t)count);
        loops->lookup[1][1](out, pixels, table, 1, 3 * count);
        for (int i = 0; i < 3 * count; i++)
            assert_int_equal(out[i], table[(u8)pixels[i]]);

        for (int c = 0; c < 3; c++)
            free(planes[c]);
        free(out);
        free(table);
        free(pixels);
    }
}

static void check_split_and_join(const pxf_loops *loops, int size, int channels, int count)
{
    pxf_test_context("%d pixels of %d channels of %d bytes", count, channels, size);
    char *pixels = random_samples(PXF_U8, count * channels * size), *planes[PXF_FEW_CHANNELS];
    char *out = pxf_test_alloc((size_t)count * channels, (size_t)size);
    for (int c = 0; c < channels; c++)
        planes[c] = pxf_test_alloc((size_t)count, (size_t)size);

    loops->split[size][channels](planes, pixels, count);
    for (int i = 0; i < count * channels; i++)
        assert_memory_equal(planes[i % channels] + i / channels * size, pixels + i * size,
                            (size_t)size);
    loops->join[size][channels](out, planes, count);
    assert_memory_equal(out, pixels, (size_t)count * channels * size);

    for (int c = 0; c < channels; c++)
        free(planes[c]);
    free(out);
    free(pixels);
}

static void splits_and_joins(void **state)
{
    const pxf_loops *loops = need_level(state);
    for (int size = 1; size <= 8; size *= 2)
        for (int channels = 2; channels <= 4; channels++)
            for (int count = 1; count <= 70; count++)
                check_split_and_join(loops, size, channels, count);
}

/* Any channels, constants, sizes and direction, against the definition. */
static void shuffles(void **state)
{
    const pxf_loops *loops = need_level(state);
    for (int round = 0; round < 5000; round++) {
        int size = 1 << pxf_test_between(&random_bits, 0, 2),
            count = pxf_test_between(&random_bits, 1, 70);
        int from_channels = pxf_test_between(&random_bits, 1, 4),
            channels = pxf_test_between(&random_bits, 1, 4), sources[4] = {0};
        for (int c = 0; c < channels; c++)
            sources[c] = pxf_test_between(&random_bits, -1, from_channels - 1);
        int stride = (pxf_test_one_in(&random_bits, 2) ? -size : size) * from_channels;
        pxf_test_context("%d pixels, %d bytes apart, to %d channels", count, stride, channels);

        char *row = random_samples(PXF_U8, count * from_channels * size);
        char *fill = random_samples(PXF_U8, PXF_SHUFFLE_BYTES);
        char *out = pxf_test_alloc((size_t)count * channels, (size_t)size);
        const char *from = stride < 0 ? row - (count - 1) * stride : row;
        pxf_shuffle shuffle = pxf_shuffle_of(sources, channels, size, stride);
        loops->shuffle(out, from, &shuffle, fill, count);
        for (int i = 0; i < count * channels; i++) {
            int c = i % channels;
            const char *expected = sources[c] < 0
                                       ? fill + c * size
                                       : from + (i / channels * stride + sources[c] * size);
            assert_memory_equal(out + i * size, expected, (size_t)size);
        }
        free(out);
        free(fill);
        free(row);
    }
}

static void luma_of_every_colour(void **state)
{
    static const int32_t args[] = {0, 1, 2};
    const pxf_loops *loops = need_level(state);
    u8 red[PXF_BLOCK], green[PXF_BLOCK], blue[256], actual[256], expected[256];
    const pxf_cpu_operand operands[] = {
        {(char *)red, 0}, {(char *)green, 0}, {(char *)blue, PXF_BLOCK}};
    for (int i = 0; i < 256; i++)
        blue[i] = (u8)i;
    for (int i = 0; i < 256 * 256; i++) {
        memset(red, i / 256, sizeof red);
        memset(green, i % 256, sizeof green);
        loops->routines[PXF_ROUTINE_luma_u8](actual, operands, args,
                                             pxf_plain_blocks(256 / PXF_BLOCK));
        portable.routines[PXF_ROUTINE_luma_u8](expected, operands, args,
                                               pxf_plain_blocks(256 / PXF_BLOCK));
        assert_memory_equal(actual, expected, sizeof actual);
    }
}

/* What filter_bytes stands for. */
static void convert_and_filter(char *const *outs, char *const *from, int values,
                               const pxf_cpu_span *span)
{
    f32 *reals = pxf_test_alloc((size_t)span->end, sizeof(f32));
    for (int value = 0; value < values; value++) {
        for (int i = 0; i < span->end; i++)
            reals[i] = (u8)from[value][i];
        portable.filter[sizeof(f32)](outs + value, (char *[]){(char *)reals}, 1, span);
    }
    free(reals);
}

static void compare_resampling(pxf_resample *loop, pxf_resample *reference, pxf_type source,
                               pxf_type type, int taps)
{
    enum { MOST = 70, VALUES = 2 };
    int count = pxf_test_between(&random_bits, 1, MOST),
        step = pxf_test_between(&random_bits, 1, 5);
    bool falls = pxf_test_one_in(&random_bits, 2);
    i32 offsets[MOST], last = 0;
    for (int i = 0; i < count; i++)
        offsets[falls ? count - 1 - i : i] = last += pxf_test_between(&random_bits, 0, step);
    size_t size = pxf_type_size(type);
    char *weights = pxf_test_alloc((size_t)taps * count, size);
    for (int i = 0; i < taps * count; i++)
        pxf_test_store(type, weights + i * size, pxf_test_unit(&random_bits) - 0.25);
    pxf_cpu_span span = {offsets, weights, count, taps, count, 0, .end = last + taps};
    int readable = span.end + (source != type ? PXF_BYTE_SLACK : 0);
    char *from[VALUES] = {random_samples(source, readable), random_samples(source, readable)};

    pxf_test_context("%d outputs of %d taps", count, taps);
    f64 actual[VALUES * MOST], expected[VALUES * MOST];
    ptrdiff_t pitch = count * (ptrdiff_t)size;
    loop((char *[]){(char *)actual, (char *)actual + pitch}, from, VALUES, &span);
    reference((char *[]){(char *)expected, (char *)expected + pitch}, from, VALUES, &span);
    assert_same_samples(type, (char *)actual, (char *)expected, VALUES * count);
    free(from[0]);
    free(from[1]);
    free(weights);
}

static void resampling(void **state)
{
    const pxf_loops *loops = need_level(state);
    for (int round = 0; round < 1000; round++) {
        compare_resampling(loops->filter[4], portable.filter[4], PXF_F32, PXF_F32, 1 + round % 13);
        compare_resampling(loops->filter_bytes, convert_and_filter, PXF_U8, PXF_F32,
                           1 + round % 13);
        compare_resampling(loops->filter[8], portable.filter[8], PXF_F64, PXF_F64, 1 + round % 13);
        compare_resampling(loops->nearest[1], portable.nearest[1], PXF_U8, PXF_U8, 1);
    }
}

/* ---- Conversions with some arithmetic ---- */

enum { ROUNDED_BLOCKS = 8, ROUNDED = ROUNDED_BLOCKS * PXF_BLOCK };

/* Often a power of two, which makes ties. */
static pxf_cpu_operand random_uniform(pxf_type type)
{
    size_t size = pxf_type_size(type);
    char *block = random_samples(type, PXF_BLOCK);
    if (pxf_test_one_in(&random_bits, 2))
        pxf_test_store(type, block, ldexp(1, pxf_test_between(&random_bits, -9, 9)));
    for (int i = 1; i < PXF_BLOCK; i++)
        memcpy(block + i * size, block, size);
    return (pxf_cpu_operand){block, 0};
}

static pxf_cpu_operand random_varying(pxf_type type)
{
    return (pxf_cpu_operand){random_samples(type, ROUNDED),
                             PXF_BLOCK * (ptrdiff_t)pxf_type_size(type)};
}

typedef enum rounding_kind {
    SCALE,
    DIVIDE,
    QUANTISE,
    FUSED,
    EXACTLY,
    DOWN,
    QUANTISE_DOWN,
    FUSED_DOWN,
    STRETCH
} rounding_kind;

/* What loops.h says of each, before the last conversion. Most have no portable loop. */
static long double by_definition(rounding_kind kind, pxf_type to, long double a, long double b,
                                 long double c)
{
    switch (kind) {
    case SCALE:
        return to == PXF_F32 ? (f32)a * (f32)b : (f64)a * (f64)b;
    case DIVIDE:
        return to == PXF_F32 ? (f32)a / (f32)b : (f64)a / (f64)b;
    case QUANTISE:
        return (f32)a * (f32)b;
    case FUSED:
        return fmaf((f32)a, (f32)b, (f32)c);
    case DOWN:
        return floorf((f32)a);
    case QUANTISE_DOWN:
        return floorf((f32)a * (f32)b);
    case FUSED_DOWN:
        return floorf(fmaf((f32)a, (f32)b, (f32)c));
    case EXACTLY:
        return fmaf((f32)a, (f32)b, (f32)c) - (f32)c;
    default:
        return (f64)(i32)((u32)a - (u32)(i32)b) * (f64)c;
    }
}

static void check_rounding(pxf_loop *loop, rounding_kind kind, pxf_type from, pxf_type to)
{
    static const int32_t args[] = {0, 1, 2};
    const pxf_type types[] = {from,
                              kind == STRETCH  ? PXF_I32
                              : kind <= DIVIDE ? to
                                               : PXF_F32,
                              kind == STRETCH ? PXF_F64 : PXF_F32};
    pxf_cpu_operand operands[3];
    for (int n = 0; n < 3; n++)
        operands[n] = (n == 0 || (n == 2 && (kind == FUSED || kind == FUSED_DOWN))
                           ? random_varying
                           : random_uniform)(types[n]);

    u64 actual[ROUNDED], expected[ROUNDED];
    loop(actual, operands, args, pxf_plain_blocks(ROUNDED_BLOCKS));
    for (size_t i = 0; i < ROUNDED; i++) {
        long double in[3];
        for (int n = 0; n < 3; n++)
            in[n] = pxf_test_load(
                types[n], operands[n].at + (operands[n].step ? i * pxf_type_size(types[n]) : 0));
        pxf_test_store(to, (char *)expected + i * pxf_type_size(to),
                       by_definition(kind, to, in[0], in[1], in[2]));
    }
    assert_same_samples(to, (char *)actual, (char *)expected, ROUNDED);
    for (int n = 0; n < 3; n++)
        free(operands[n].at);
}

static void rounding_between(const pxf_loops *loops, pxf_type from, pxf_type to)
{
    pxf_loop *const kinds[] = {[SCALE] = loops->scale[from][to],
                               [DIVIDE] = loops->divide[from][to],
                               [QUANTISE] = loops->quantise[from][to],
                               [FUSED] = loops->fused_convert[from][to],
                               [EXACTLY] = loops->quantise_exactly[from][to],
                               [DOWN] = loops->convert_down[from][to],
                               [QUANTISE_DOWN] = loops->quantise_down[from][to],
                               [FUSED_DOWN] = loops->fused_convert_down[from][to],
                               [STRETCH] = loops->stretch[from][to]};
    for (rounding_kind kind = SCALE; kind <= STRETCH; kind++) {
        pxf_test_context("kind %d, from %s to %s", kind, pxf_type_name(from), pxf_type_name(to));
        for (int round = 0; kinds[kind] && round < 100; round++)
            check_rounding(kinds[kind], kind, from, to);
    }
}

static void rounding(void **state)
{
    const pxf_loops *loops = need_level(state);
    for (pxf_type from = PXF_U8; from <= PXF_F64; from++)
        for (pxf_type to = PXF_U8; to <= PXF_F64; to++)
            rounding_between(loops, from, to);
}

/* ---- Folds ---- */

/* Each tap has `stride` samples of `source` for a pixel. Every run ends where its allocation does.
 */
static void compare_rows(pxf_combine *loop, pxf_combine *reference, pxf_type source, pxf_type type,
                         int stride)
{
    enum { MOST_SIDE = 4 };
    assert_true(!loop == !reference);
    for (int round = 0; loop && round < 40; round++) {
        int count = pxf_test_between(&random_bits, 1, round % 2 ? 40 : 600);
        int in_row = pxf_test_between(&random_bits, 1, MOST_SIDE);
        int taps = in_row * pxf_test_between(&random_bits, 1, MOST_SIDE);
        size_t size = pxf_type_size(type);
        char *samples[MOST_SIDE * MOST_SIDE], *weights = random_samples(type, taps);
        char *ranks = pxf_test_alloc((size_t)count, size);
        char *actual = pxf_test_alloc((size_t)count, size),
             *expected = pxf_test_alloc((size_t)count, size);
        for (int tap = 0; tap < taps; tap++)
            samples[tap] = random_samples(source, count * stride);
        int lowest = pxf_test_between(&random_bits, 0, taps - 1);
        int highest = pxf_test_between(&random_bits, lowest, taps - 1);
        for (int i = 0; i < count; i++)
            pxf_test_store(type, ranks + i * size, pxf_test_between(&random_bits, lowest, highest));

        pxf_cpu_terms terms = {samples, taps, in_row, weights, ranks, lowest, highest, .ahead = 0};
        loop(actual, &terms, count);
        /* One pixel at a time, the reference takes its scalar path. */
        for (int i = 0; i < count; i++) {
            char *own[MOST_SIDE * MOST_SIDE];
            for (int tap = 0; tap < taps; tap++)
                own[tap] = samples[tap] + i * stride * pxf_type_size(source);
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): main fills the portable loops */
            reference(expected + i * size,
                      &(pxf_cpu_terms){own, taps, in_row, weights, ranks + i * size, 0, taps - 1,
                                       .ahead = 0},
                      1);
        }
        assert_same_samples(type, actual, expected, count);
        for (int tap = 0; tap < taps; tap++)
            free(samples[tap]);
        free(expected);
        free(actual);
        free(ranks);
        free(weights);
    }
}

/* A batch of rows is those rows, each folded by itself. */
static void compare_batches(pxf_fold_loops loops, pxf_type source, pxf_type type)
{
    enum { MOST_TAPS = 21 };
    for (int taps = 3; loops.down && taps <= MOST_TAPS; taps++) {
        int count = pxf_test_between(&random_bits, PXF_BLOCK, 600);
        int runs = taps + PXF_BATCH_ROWS - 1;
        char *samples[MOST_TAPS + PXF_BATCH_ROWS], *actual[PXF_BATCH_ROWS];
        char *weights = random_samples(type, taps);
        char *expected = pxf_test_alloc((size_t)count, pxf_type_size(type));
        for (int run = 0; run < runs; run++)
            samples[run] = random_samples(source, count);
        for (int row = 0; row < PXF_BATCH_ROWS; row++)
            actual[row] = pxf_test_alloc((size_t)count, pxf_type_size(type));

        pxf_cpu_terms terms = {samples, taps, .taps_in_row = taps, .weights = weights};
        loops.down(actual, &terms, count);
        for (int row = 0; row < PXF_BATCH_ROWS; row++, terms.samples++) {
            loops.row(expected, &terms, count);
            assert_same_samples(type, actual[row], expected, count);
            free(actual[row]);
        }
        for (int run = 0; run < runs; run++)
            free(samples[run]);
        free(expected);
        free(weights);
    }
}

static void compare_folds(pxf_fold_loops loops, pxf_fold_loops reference, pxf_type source,
                          pxf_type type, int stride)
{
    compare_rows(loops.row, reference.row, source, type, stride);
    compare_batches(loops, source, type);
}

static void folds(void **state)
{
    const pxf_loops *loops = need_level(state);
    for (pxf_type type = PXF_U8; type <= PXF_F64; type++) {
        pxf_type wider = type == PXF_U8 ? PXF_U16 : type == PXF_U16 ? PXF_U32 : type;
        for (pxf_combiner by = PXF_COMBINE_SUM; by <= PXF_COMBINE_RANK; by++) {
            pxf_test_context("combiner %d of %s", by, pxf_type_name(type));
            compare_folds(loops->combine[by][type], portable.combine[by][type], type, type, 1);
        }
        pxf_test_context("the weighted sum of %s", pxf_type_name(type));
        compare_folds(loops->weighted_sum[type], portable.weighted_sum[type], type,
                      pxf_test_is_float(type) ? type : PXF_F32, 1);
        pxf_test_context("the widening sum of %s", pxf_type_name(type));
        compare_folds(loops->widening_sum[type], portable.widening_sum[type], type, wider, 1);
        pxf_test_context("the sum of pairs of %s", pxf_type_name(type));
        compare_folds(loops->pair_sum[type], portable.pair_sum[type], type, wider, 2);
    }
}

int main(void)
{
    static pxf_cpu_level baseline = PXF_CPU_BASELINE, avx2 = PXF_CPU_AVX2, avx512 = PXF_CPU_AVX512;
    const struct CMUnitTest tests[] = {
        {"rounding, baseline", rounding, .initial_state = &baseline},
        {"folds, baseline", folds, .initial_state = &baseline},
#ifdef __aarch64__ /* its baseline is NEON, which these hold to their definitions */
        {"RGB and tables, NEON", rgb_and_tables, .initial_state = &baseline},
        {"splits and joins, NEON", splits_and_joins, .initial_state = &baseline},
        {"shuffles, NEON", shuffles, .initial_state = &baseline},
#endif
        {"pointwise, AVX2", pointwise, .initial_state = &avx2},
        {"RGB and tables, AVX2", rgb_and_tables, .initial_state = &avx2},
        {"splits and joins, AVX2", splits_and_joins, .initial_state = &avx2},
        {"shuffles, AVX2", shuffles, .initial_state = &avx2},
        {"luma, AVX2", luma_of_every_colour, .initial_state = &avx2},
        {"resampling, AVX2", resampling, .initial_state = &avx2},
        {"rounding, AVX2", rounding, .initial_state = &avx2},
        {"folds, AVX2", folds, .initial_state = &avx2},
        {"pointwise, AVX-512", pointwise, .initial_state = &avx512},
        {"RGB and tables, AVX-512", rgb_and_tables, .initial_state = &avx512},
        {"splits and joins, AVX-512", splits_and_joins, .initial_state = &avx512},
        {"shuffles, AVX-512", shuffles, .initial_state = &avx512},
        {"luma, AVX-512", luma_of_every_colour, .initial_state = &avx512},
        {"resampling, AVX-512", resampling, .initial_state = &avx512},
        {"rounding, AVX-512", rounding, .initial_state = &avx512},
        {"folds, AVX-512", folds, .initial_state = &avx512},
    };
    random_bits = pxf_test_random_start();
    pxf_processor_loops(PXF_CPU_BASELINE, &portable);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
