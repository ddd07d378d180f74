/* The simplifier and the CPU's shortcuts, as a user meets them: what is computed in how many bits,
 * and the cases at the edges of each rewrite. tests/ir has the rules themselves. */
#include <string.h>

#include "engine/scene.h"
#include "pixfuse/expression.h"

static pxf_value parse(pxf_scene *s, const char *text, pxf_value a, pxf_value b)
{
    const pxf_named_value names[] = {{"a", a}, {"b", b}};
    pxf_result *result = NULL;
    assert_ok(pxf_parse(s->p, text, names, COUNT_OF(names), &result));
    pxf_value value = result->value;
    pxf_result_free(&result);
    return value;
}

static void widths_shrink(void **state)
{
    static const struct {
        pxf_type type;
        const char *text, *has, *lacks; /* in the steps that run for each chunk */
    } cases[] = {
        {PXF_U8, "(a + b).cast(u8)", "add_sat", "u16"},
        {PXF_U16, "(a - b).cast(u16)", "sub_sat", "i32"},
        {PXF_I16, "(a + b).cast(i16)", "add_sat", "i32"},
        {PXF_U8, "(a + 10).cast(u8)", "add_sat", "u16"},
        {PXF_U8, "((a + b + a.flip_x() + b.flip_y() + 2) >> 2).cast(u8)", "u16", "32 "},
        {PXF_U8, "((a + b + a + b).flip_x() + a).cast(u16)", "u16", "i64"},
        {PXF_U8, "(a - b).square().cast(u16)", "absdiff", "32 "},
        {PXF_U8, "(a - b).abs().cast(u8)", "absdiff", "16 "},
        {PXF_U16, "a * b * b", "mul", "saturated"},
        {PXF_U16, "a > 2.5", "within", "f64"},
        {PXF_F32, "a ** 2", "mul", "pow"},
        {PXF_F32, "a.convert(u8)", "u8", "f64"},
        {PXF_U8, "a.cast(i32).cast(f32).floor().abs().cast(u8)", "store", "convert"},
        {PXF_F32, "a - (a - b).square().mean()", "squared difference", "mul"},
        {PXF_U8, "a - (a - b).square().sum()", "squared difference", "absdiff"},
        {PXF_F32, "a - a.fraction_below(1)", "comparison", "within"},
        {PXF_U8, "((a / 255) ** 2.2 * 255).cast(u8)", "table", "f32"},
    };
    for (size_t i = 0; pxf_test_is_cpu(*state) && i < COUNT_OF(cases); i++) {
        pxf_test_context("%s", cases[i].text);
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(cases[i].type, 64, 64, 1), NUMBERS(1));
        pxf_value b = pxf_scene_input(&s, SHAPE(cases[i].type, 64, 64, 1), NUMBERS(2));
        pxf_scene_output(&s, parse(&s, cases[i].text, a, b));
        const char *text = NULL;
        assert_ok(pxf_explain(s.p, &text));
        assert_contains(text, "for each chunk");
        text = strstr(strstr(text, "for each chunk"), "{");
        assert_contains(text, cases[i].has);
        if (strstr(text, cases[i].lacks))
            FAIL("\"%s\" is in %s", cases[i].lacks, text);
        pxf_scene_close(&s);
    }
}

static void a_float_bound_changes_with_no_new_kernel(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    const double samples[] = {-128, -1, 0, 1, 2, 127};
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_I8, 6, 1, 1), NUMBERS(-128, -1, 0, 1, 2, 127));
    pxf_value bound = pxf_real(s.p, 0.25);
    pxf_value (*const tests[])(pxf_value, pxf_value) = {pxf_lt, pxf_le, pxf_gt,
                                                        pxf_ge, pxf_eq, pxf_ne};
    pxf_test_image *outs[COUNT_OF(tests)];
    for (size_t t = 0; t < COUNT_OF(tests); t++)
        outs[t] = pxf_scene_output(&s, tests[t](a, bound));
    assert_ok(pxf_run(s.p, NULL));
    uint64_t kernels = pxf_test_kernels_made(s.device);

    const double bounds[] = {NAN, -INFINITY, -1e300, -128.5, -128,  -127.5, -0.5,    -0.0,
                             1,   1.5,       126.5,  127,    127.5, 0x1p60, INFINITY};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        pxf_set_real(bound, bounds[i]);
        assert_ok(pxf_run(s.p, NULL));
        for (size_t t = 0; t < COUNT_OF(tests); t++) {
            pxf_test_context("comparison %zu with %g", t, bounds[i]);
            bool is[COUNT_OF(samples)];
            for (size_t n = 0; n < COUNT_OF(samples); n++) {
                double x = samples[n], y = bounds[i];
                is[n] = (bool[]){(x < y), x <= y, (x > y), x >= y, x == y, x != y}[t];
            }
            assert_samples(outs[t], is[0], is[1], is[2], is[3], is[4], is[5]);
        }
    }
    assert_int_equal(pxf_test_kernels_made(s.device), kernels);
    pxf_scene_close(&s);
}

static void a_range_has_room_for_each_fill_and_each_channel(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(255, 1));
    pxf_test_image *wide = pxf_scene_output(&s, parse(&s, "a.cast(i32).shift(1, 0, -700)", a, a));
    pxf_test_image *holes =
        pxf_scene_output(&s, parse(&s, "a.cast(f32).shift(1, 0).isnan()", a, a));
    pxf_test_image *sums =
        pxf_scene_output(&s, parse(&s, "merge(a, a * a, a * a).sum(axis='channels')", a, a));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(wide, -700, 255);
    assert_samples(holes, 1, 0);
    assert_samples(sums, 130305, 3);
    pxf_scene_close(&s);
}

static void a_function_of_two_bytes_is_no_table(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 300, 40, 1), NUMBERS(4, 4, 9));
    pxf_value b = pxf_scene_input(&s, SHAPE(PXF_U8, 300, 40, 1), NUMBERS(1, 3, 1));
    pxf_test_image *out = pxf_scene_output(&s, parse(&s, "(a ** (b / 2)).cast(u8)", a, b));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 2, 8, 3);
    pxf_scene_close(&s);
}

static void a_number_may_outgrow_the_width_that_was_chosen(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(0, 255));
    pxf_value number = pxf_int(s.p, 1);
    pxf_test_image *out = pxf_scene_output(&s, parse(&s, "a + a + a + b", a, number));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 1, 766);
    pxf_set_int(number, 4000000000);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 4000000000, 4000000765);
    pxf_scene_close(&s);
}

static void plain_exponents_keep_the_special_cases_of_c(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    const double samples[] = {-INFINITY, -4, -0.0, 0, 4, INFINITY, NAN};
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 7, 1, 1),
                                  NUMBERS(-INFINITY, -4, -0.0, 0, 4, INFINITY, NAN));
    pxf_value exponent = pxf_real(s.p, 1.5);
    pxf_test_image *out = pxf_scene_output(&s, pxf_pow(a, exponent));
    const double exponents[] = {1.5, 2, 1, 0.5, -0.5, -1, 3, 0};
    for (size_t i = 0; i < COUNT_OF(exponents); i++) {
        pxf_test_context("to the power of %g", exponents[i]);
        pxf_set_real(exponent, exponents[i]);
        assert_ok(pxf_run(s.p, NULL));
        double y[COUNT_OF(samples)];
        for (size_t n = 0; n < COUNT_OF(samples); n++)
            y[n] = pow(samples[n], exponents[i]);
        assert_samples(out, y[0], y[1], y[2], y[3], y[4], y[5], y[6]);
    }
    pxf_scene_close(&s);
}

/* The CPU makes tables only of bytes, so the same numbers as i16 are computed one by one. */
static void a_table_gives_the_bits_of_its_chain(void **state)
{
    static const char *const chains[] = {
        "((X / 127) ** 2.2 * 255).cast(u8)", "(X / X.mean()).exp()",
        "where(X > 3, X.log(), X / 3) + X.flip_x()", "X.cast(f64).exp()"};
    for (size_t i = 0; pxf_test_is_cpu(*state) && i < COUNT_OF(chains); i++) {
        pxf_test_context("%s", chains[i]);
        pxf_scene s = pxf_scene_open(*state);
        pxf_numbers numbers = NUMBERS(-128, -1, 0, 1, 2, 50, 99, 127, 100, 7, 31);
        pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_I8, 67, 19, 1, 3}, numbers);
        pxf_value b = pxf_scene_input(&s, (pxf_shape){PXF_I16, 67, 19, 1, 3}, numbers);
        pxf_value results[2];
        for (int n = 0; n < 2; n++) {
            char text[64] = "";
            for (size_t at = 0; chains[i][at]; at++)
                text[at] = (char)(chains[i][at] == 'X' ? "ab"[n] : chains[i][at]);
            results[n] = parse(&s, text, a, b);
        }
        pxf_test_image *same = pxf_scene_output(
            &s, parse(&s, "(a == b) | (a.isnan() & b.isnan())", results[0], results[1]));
        const char *plan = NULL;
        assert_ok(pxf_explain(s.p, &plan));
        assert_contains(plan, "256 bytes");
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(same, true);
        pxf_scene_close(&s);
    }
}

/* These floats are as near as can be to halfway between two bytes. Rounding the
 * product to f32 first would make ties of some. */
static void converting_a_float_rounds_the_exact_product(void **state)
{
    const double centres[] = {0.5 / 255, 128.5 / 255, 253.5 / 255};
    for (size_t i = 0; i < COUNT_OF(centres); i++) {
        pxf_scene s = pxf_scene_open(*state);
        float x = (float)centres[i], below = nextafterf(x, 0), above = nextafterf(x, 1);
        pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 7, 1, 1),
                                      NUMBERS(below, x, above, -1e30, 1e30, INFINITY, NAN));
        pxf_test_image *out = pxf_scene_output(&s, pxf_convert(a, PXF_U8));
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(out, rint(below * 255.0), rint(x * 255.0), rint(above * 255.0), 0, 255, 255,
                       0);
        pxf_scene_close(&s);
    }
}

/* Every pair of some extreme samples, against the same chain in f64, which nothing narrows. */
static void integer_chains_that_one_loop_does(void **state)
{
    static const char *const chains[] = {"a + b",
                                         "a - b",
                                         "a * b",
                                         "a + b + a",
                                         "a * b - a",
                                         "(a - b).abs()",
                                         "(a - b).square()",
                                         "(a - b).clamp(3, 100)"};
    pxf_numbers first =
        NUMBERS(-32768, -129, -128, -1, 0, 1, 127, 128, 255, 256, 32767, 32768, 65535);
    pxf_numbers second = NUMBERS(-32768, -128, -1, 0, 1, 2, 127, 128, 255, 32767, 65535);
    FOR_TYPES (type, PXF_U8, PXF_I16, PXF_U8, *state)
        FOR_TYPES (to, PXF_U8, PXF_I32, PXF_U8, *state)
            for (size_t i = 0; i < COUNT_OF(chains); i++) {
                pxf_test_context("%s, from %s to %s", chains[i], pxf_type_name(type),
                                 pxf_type_name(to));
                pxf_scene s = pxf_scene_open(*state);
                pxf_value a = pxf_scene_input(&s, SHAPE(type, 143, 1, 1), first);
                pxf_value b = pxf_scene_input(&s, SHAPE(type, 143, 1, 1), second);
                pxf_value real_a = pxf_scene_input(&s, SHAPE(type, 143, 1, 1), first);
                pxf_value real_b = pxf_scene_input(&s, SHAPE(type, 143, 1, 1), second);
                pxf_value zero = pxf_real(s.p, 0);
                pxf_value real = parse(&s, chains[i], pxf_add(pxf_cast(real_a, PXF_F64), zero),
                                       pxf_add(pxf_cast(real_b, PXF_F64), zero));
                pxf_value whole = pxf_cast(parse(&s, chains[i], a, b), to);
                pxf_test_image *difference =
                    pxf_scene_output(&s, pxf_bit_xor(whole, pxf_cast(real, to)));
                assert_ok(pxf_run(s.p, NULL));
                assert_samples(difference, 0);
                pxf_scene_close(&s);
            }
}

/* The widths give whole blocks, and a ragged end. */
static void reductions_of_two_operands_count_the_same_samples(void **state)
{
    for (int32_t width = 128; width <= 132; width += 4) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_shape reals = SHAPE(PXF_F32, width, 1, 1), bytes = SHAPE(PXF_U8, width, 1, 1);
        pxf_value one = pxf_scene_input(&s, reals, NUMBERS(1));
        pxf_value whole = pxf_scene_input(&s, reals, NUMBERS(4098, 1));
        pxf_value large = pxf_scene_input(&s, reals, NUMBERS(3, 1e30, 5, -1e30));
        pxf_value holes = pxf_scene_input(&s, reals, NUMBERS(-INFINITY, 0, NAN, 1));
        pxf_value rounded = parse(&s, "(a - b).square().mean()", whole, one);
        pxf_value overflown = parse(&s, "(a - b).square().mean()", large, one);
        pxf_value skipped = parse(&s, "(a - b).square().mean()", holes, one);
        pxf_value below = parse(&s, "a.fraction_below(1)", holes, one);
        pxf_value exact =
            parse(&s, "(a - b).square().sum()", pxf_scene_input(&s, bytes, NUMBERS(0, 9)),
                  pxf_scene_input(&s, bytes, NUMBERS(255, 6)));
        assert_ok(pxf_run(s.p, NULL));
        assert_result(rounded, 16785408 / 2.0); /* 4097 squared is 1 more, which no f32 holds */
        assert_result(overflown, 10);
        assert_result(skipped, 0.5);
        assert_result(below, 0.5);
        assert_result(exact, width / 2.0 * (255 * 255 + 9));
        pxf_scene_close(&s);
    }
}

static void a_stretch_rounds_and_saturates(void **state)
{
    const struct {
        const char *factor;
        pxf_numbers expected;
    } cases[] = {
        {"0.5", NUMBERS(0, 0, 0, 2, 2, 255)},
        {"-0.5", NUMBERS(5, 0, 0, 0, 0, 0)},
        {"1e9", NUMBERS(0, 0, 255, 255, 255, 255)},
        {"inf", NUMBERS(0, 0, 255, 255, 255, 255)},
        {"nan", NUMBERS(0)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pxf_test_context("%s", cases[i].factor);
        pxf_scene s = pxf_scene_open(*state);
        pxf_shape shape = SHAPE(PXF_U16, 150, 1, 1);
        pxf_value a = pxf_scene_input(&s, shape, NUMBERS(0, 10, 11, 13, 15, 65535));
        pxf_value ten = pxf_scene_input(&s, shape, NUMBERS(10));
        pxf_value factor =
            pxf_mul(parse(&s, "b.mean() / 10", a, ten), parse(&s, cases[i].factor, a, ten));
        pxf_value moved = parse(&s, "a - b.min()", a, ten);
        pxf_test_image *out = pxf_scene_output(&s, pxf_cast(pxf_mul(moved, factor), PXF_U8));
        assert_ok(pxf_run(s.p, NULL));
        pxf_scene_check_samples(out, cases[i].expected, 0, __FILE__, __LINE__);
        pxf_scene_close(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(widths_shrink),
        cmocka_unit_test(a_float_bound_changes_with_no_new_kernel),
        cmocka_unit_test(a_range_has_room_for_each_fill_and_each_channel),
        cmocka_unit_test(a_function_of_two_bytes_is_no_table),
        cmocka_unit_test(a_number_may_outgrow_the_width_that_was_chosen),
        cmocka_unit_test(plain_exponents_keep_the_special_cases_of_c),
        cmocka_unit_test(a_table_gives_the_bits_of_its_chain),
        cmocka_unit_test(converting_a_float_rounds_the_exact_product),
        cmocka_unit_test(integer_chains_that_one_loop_does),
        cmocka_unit_test(reductions_of_two_operands_count_the_same_samples),
        cmocka_unit_test(a_stretch_rounds_and_saturates),
    };
    return RUN_ON_DEVICES(tests);
}
