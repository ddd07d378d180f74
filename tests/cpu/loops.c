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
    char *pixels = random_samples(PXF_U8, count * channels * size), *planes[PXF_MAX_CHANNELS];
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
    pxf_cpu_span span = {offsets, weights, count, taps, count, 0, last + taps};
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

int main(void)
{
    static pxf_cpu_level avx2 = PXF_CPU_AVX2, avx512 = PXF_CPU_AVX512;
    const struct CMUnitTest tests[] = {
        {"pointwise, AVX2", pointwise, .initial_state = &avx2},
        {"RGB and tables, AVX2", rgb_and_tables, .initial_state = &avx2},
        {"splits and joins, AVX2", splits_and_joins, .initial_state = &avx2},
        {"shuffles, AVX2", shuffles, .initial_state = &avx2},
        {"luma, AVX2", luma_of_every_colour, .initial_state = &avx2},
        {"resampling, AVX2", resampling, .initial_state = &avx2},
        {"pointwise, AVX-512", pointwise, .initial_state = &avx512},
        {"RGB and tables, AVX-512", rgb_and_tables, .initial_state = &avx512},
        {"splits and joins, AVX-512", splits_and_joins, .initial_state = &avx512},
        {"shuffles, AVX-512", shuffles, .initial_state = &avx512},
        {"luma, AVX-512", luma_of_every_colour, .initial_state = &avx512},
        {"resampling, AVX-512", resampling, .initial_state = &avx512},
    };
    random_bits = pxf_test_random_start();
    pxf_processor_loops(PXF_CPU_BASELINE, &portable);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
