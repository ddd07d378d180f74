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
    static const int32_t args[PXF_LOOP_ARGS] = {0, 1, 2, 3, 4, 5};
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

/* What filter_narrow stands for. */
static void convert_and_filter(pxf_type source, char *const *outs, char *const *from, int values,
                               const pxf_cpu_span *span)
{
    f32 *reals = pxf_test_alloc((size_t)span->end, sizeof(f32));
    for (int value = 0; value < values; value++) {
        for (int i = 0; i < span->end; i++)
            reals[i] = (f32)pxf_test_load(source, from[value] + i * pxf_type_size(source));
        portable.filter[sizeof(f32)](outs + value, (char *[]){(char *)reals}, 1, span);
    }
    free(reals);
}

/* With no reference, the loop is one of filter_narrow. */
static void compare_resampling(pxf_resample *loop, pxf_resample *reference, pxf_type source,
                               pxf_type type, int taps)
{
    enum { MOST = 70, VALUES = PXF_RESAMPLED_VALUES };
    int count = pxf_test_between(&random_bits, 1, MOST),
        step = pxf_test_between(&random_bits, 1, 8),
        values = pxf_test_between(&random_bits, 1, VALUES);
    bool falls = pxf_test_one_in(&random_bits, 2);
    i32 offsets[MOST], last = 0;
    for (int i = 0; i < count; i++)
        offsets[falls ? count - 1 - i : i] = last += pxf_test_between(&random_bits, 0, step);
    size_t size = pxf_type_size(type);
    char *weights = pxf_test_alloc((size_t)taps * count, size);
    for (int i = 0; i < taps * count; i++)
        pxf_test_store(type, weights + i * size, pxf_test_unit(&random_bits) - 0.25);
    pxf_cpu_span span = {offsets, weights, count, taps, count, 0, .end = last + taps};
    int readable = span.end + (reference ? 0 : PXF_NARROW_SLACK);
    f64 actual[VALUES * MOST], expected[VALUES * MOST];
    char *from[VALUES], *to_actual[VALUES], *to_expected[VALUES];
    for (int n = 0; n < values; n++) {
        from[n] = random_samples(source, readable);
        to_actual[n] = (char *)actual + n * size * count;
        to_expected[n] = (char *)expected + n * size * count;
    }

    pxf_test_context("%d outputs of %d taps of %s", count, taps, pxf_type_name(source));
    loop(to_actual, from, values, &span);
    if (reference)
        reference(to_expected, from, values, &span);
    else
        convert_and_filter(source, to_expected, from, values, &span);
    assert_same_samples(type, (char *)actual, (char *)expected, values * count);
    for (int n = 0; n < values; n++)
        free(from[n]);
    free(weights);
}

static void resampling(void **state)
{
    const pxf_loops *loops = need_level(state);
    for (int round = 0; round < 1000; round++) {
        compare_resampling(loops->filter[4], portable.filter[4], PXF_F32, PXF_F32, 1 + round % 13);
        compare_resampling(loops->filter_narrow[PXF_U8], NULL, PXF_U8, PXF_F32, 1 + round % 13);
        compare_resampling(loops->filter_narrow[PXF_U16], NULL, PXF_U16, PXF_F32, 1 + round % 13);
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
    WITH_OFFSET,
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
    case WITH_OFFSET:
        return (f32)a * (f32)b + (f32)c;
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
                               [WITH_OFFSET] = loops->quantise_with_offset[from][to],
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

/* Divisors whose reciprocals round worst are those with nearly all the bits of a significand set.
 */
static void quotients_of_every_u16(void **state)
{
    static const int32_t args[] = {0, 1};
    enum { COUNT = UINT16_MAX + 1 };
    static u16 samples[COUNT];
    static f32 quotients[COUNT];
    const pxf_loops *loops = need_level(state);
    for (int i = 0; i < COUNT; i++)
        samples[i] = (u16)i;
    for (int round = 0; round < 300; round++) {
        f32 significand =
            round < 100 ? 2 - (f32)round * 0x1p-23F : 1 + (f32)pxf_test_unit(&random_bits);
        f32 divisor = ldexpf(significand, pxf_test_between(&random_bits, -70, 70));
        const pxf_cpu_operand operands[] = {{(char *)samples, PXF_BLOCK * sizeof(u16)},
                                            {(char *)&divisor, 0}};
        loops->divide[PXF_U16][PXF_F32](quotients, operands, args,
                                        pxf_plain_blocks(COUNT / PXF_BLOCK));
        for (int i = 0; i < COUNT; i++)
            if (quotients[i] != (f32)i / divisor)
                FAIL("%d / %a is not %a", i, divisor, quotients[i]);
    }
}

/* ---- Chains, against the steps that they stand for ---- */

typedef struct operand_list {
    pxf_cpu_operand all[PXF_LOOP_ARGS + 2];
    u64 rooms[2][ROUNDED];
} operand_list;

enum { RESULT = PXF_LOOP_ARGS, OTHER }; /* the operands that are in those rooms */

static void start_list(operand_list *list, pxf_type type, int varying)
{
    for (int n = 0; n < PXF_LOOP_ARGS; n++)
        list->all[n] = (n < varying ? random_varying : random_uniform)(type);
    for (int n = 0; n < 2; n++)
        list->all[RESULT + n] = (pxf_cpu_operand){(char *)list->rooms[n], list->all[0].step};
}

static void run(operand_list *list, pxf_loop *loop, int32_t out, int32_t a, int32_t b, int32_t c)
{
    loop(list->all[out].at, list->all, (int32_t[]){a, b, c}, pxf_plain_blocks(ROUNDED_BLOCKS));
}

/* Checks that a chain on all the operands gives the samples at `expected`, and frees the list. */
static void end_list(operand_list *list, pxf_loop *chain, pxf_type type, int32_t expected)
{
    static const int32_t args[PXF_LOOP_ARGS] = {0, 1, 2, 3, 4, 5};
    u64 actual[ROUNDED];
    chain(actual, list->all, args, pxf_plain_blocks(ROUNDED_BLOCKS));
    assert_same_samples(type, (char *)actual, list->all[expected].at, ROUNDED);
    for (int n = 0; n < PXF_LOOP_ARGS; n++)
        free(list->all[n].at);
}

static void set_uniform(pxf_cpu_operand *operand, pxf_type type, long double number)
{
    for (size_t i = 0; i < PXF_BLOCK; i++)
        pxf_test_store(type, operand->at + i * pxf_type_size(type), number);
}

static void check_bounds(const pxf_loops *loops, pxf_type type, double low, double high)
{
    pxf_test_context("bounds of %g and %g for %s", low, high, pxf_type_name(type));
    pxf_loop *const chains[] = {loops->at_least[type], loops->at_most[type], loops->clamp[type]};
    for (int n = 0; n < 3; n++) {
        operand_list list;
        start_list(&list, type, 1);
        pxf_test_store(type, list.all[0].at, 0.0);
        pxf_test_store(type, list.all[0].at + pxf_type_size(type), -0.0);
        set_uniform(&list.all[1], type, low);
        set_uniform(&list.all[2], type, high);
        run(&list, loops->primitives[n == 1 ? PXF_IR_MIN : PXF_IR_MAX][type], RESULT, 0, 1, 0);
        if (n == 2)
            run(&list, loops->primitives[PXF_IR_MIN][type], RESULT, RESULT, 2, 0);
        end_list(&list, chains[n], type, RESULT);
    }
}

static void check_three_weights(const pxf_loops *loops, bool fused)
{
    pxf_test_context("three weights, %s", fused ? "fused" : "not fused");
    operand_list list;
    start_list(&list, PXF_F32, 3);
    run(&list, loops->primitives[PXF_IR_MUL][PXF_F32], RESULT, 0, 3, 0);
    for (int n = 1; n < 3; n++) {
        run(&list, loops->primitives[PXF_IR_MUL][PXF_F32], OTHER, n, 3 + n, 0);
        if (fused)
            run(&list, loops->primitives[PXF_IR_FMA][PXF_F32], RESULT, n, 3 + n, RESULT);
        else
            run(&list, loops->primitives[PXF_IR_ADD][PXF_F32], RESULT, RESULT, OTHER, 0);
    }
    end_list(&list, (fused ? loops->weigh_three_fused : loops->weigh_three)[PXF_F32], PXF_F32,
             RESULT);
}

static void check_narrowing(const pxf_loops *loops, pxf_type from, pxf_type to, int terms)
{
    size_t from_size = pxf_type_size(from), to_size = pxf_type_size(to);
    for (size_t count = 0; count <= 8 * (from_size - to_size); count++) {
        pxf_test_context("%d terms of %s, shifted by %zu", terms, pxf_type_name(from), count);
        operand_list list;
        start_list(&list, from, terms);
        set_uniform(&list.all[terms], from, count);
        for (int n = 1; n < terms; n++)
            run(&list, loops->primitives[PXF_IR_ADD][from], RESULT, n == 1 ? 0 : RESULT, n, 0);
        run(&list, loops->primitives[PXF_IR_SHR][from], RESULT, terms == 1 ? 0 : RESULT, terms, 0);
        run(&list, loops->convert[from][to], OTHER, RESULT, 0, 0);
        end_list(&list, loops->narrowing_shift[terms - 1][from_size][to_size], to, OTHER);
    }
}

static void chains(void **state)
{
    static const double bounds[] = {-INFINITY, -1, -0.0, 0, 1, INFINITY, NAN, -NAN};
    enum { BOUNDS = sizeof bounds / sizeof *bounds };
    const pxf_loops *loops = need_level(state);
    for (int i = 0; i < BOUNDS * BOUNDS; i++) {
        check_bounds(loops, PXF_F32, bounds[i / BOUNDS], bounds[i % BOUNDS]);
        check_bounds(loops, PXF_F64, bounds[i / BOUNDS], bounds[i % BOUNDS]);
        check_three_weights(loops, i % 2);
    }
    for (int terms = 1; terms <= PXF_SHIFTED_TERMS; terms++) {
        check_narrowing(loops, PXF_U16, PXF_U8, terms);
        check_narrowing(loops, PXF_I16, PXF_I8, terms);
        check_narrowing(loops, PXF_I32, PXF_U8, terms);
        check_narrowing(loops, PXF_I32, PXF_I16, terms);
        check_narrowing(loops, PXF_U32, PXF_U16, terms);
    }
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
        {"chains, baseline", chains, .initial_state = &baseline},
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
        {"quotients, AVX2", quotients_of_every_u16, .initial_state = &avx2},
        {"chains, AVX2", chains, .initial_state = &avx2},
        {"folds, AVX2", folds, .initial_state = &avx2},
        {"pointwise, AVX-512", pointwise, .initial_state = &avx512},
        {"RGB and tables, AVX-512", rgb_and_tables, .initial_state = &avx512},
        {"splits and joins, AVX-512", splits_and_joins, .initial_state = &avx512},
        {"shuffles, AVX-512", shuffles, .initial_state = &avx512},
        {"luma, AVX-512", luma_of_every_colour, .initial_state = &avx512},
        {"resampling, AVX-512", resampling, .initial_state = &avx512},
        {"rounding, AVX-512", rounding, .initial_state = &avx512},
        {"quotients, AVX-512", quotients_of_every_u16, .initial_state = &avx512},
        {"chains, AVX-512", chains, .initial_state = &avx512},
        {"folds, AVX-512", folds, .initial_state = &avx512},
    };
    random_bits = pxf_test_random_start();
    pxf_processor_loops(PXF_CPU_BASELINE, &portable);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
