/* The expression language, on the CPU. The values of plain numbers are what Python gives. */
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/cap.h"
#include "support/check.h"
#include "support/random.h"

/* `a` is 3x2 u8, and `b` is the same size in f32. */
typedef struct fixture {
    pxf_pipeline *pipeline;
    pxf_result *result;
} fixture;

static pxf_status parse(fixture *f, const char *text)
{
    static uint8_t a[] = {1, 2, 3, 4, 5, 6};
    static float b[] = {0.5F, 1, NAN, 2, 4, 8};
    pxf_test_context("%.200s", text);
    pxf_result_free(&f->result);
    pxf_pipeline_destroy(&f->pipeline);
    f->pipeline = pxf_pipeline_create(NULL);
    pxf_image a_image = pxf_image_wrap(NULL, a, (pxf_shape){PXF_U8, 3, 2, 1, 1}, NULL);
    pxf_image b_image = pxf_image_wrap(NULL, b, (pxf_shape){PXF_F32, 3, 2, 1, 1}, NULL);
    pxf_named_value names[] = {{"a", pxf_input(f->pipeline, &a_image)},
                               {"b", pxf_input(f->pipeline, &b_image)}};
    return pxf_parse(f->pipeline, text, names, COUNT_OF(names), &f->result);
}

static int set_up(void **state)
{
    *state = pxf_test_alloc(1, sizeof(fixture));
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    pxf_result_free(&f->result);
    pxf_pipeline_destroy(&f->pipeline);
    free(f);
    return 0;
}

static double first_number(pxf_value value)
{
    double numbers[PXF_FEW_CHANNELS];
    assert_ok(pxf_run(value.pipeline, NULL));
    assert_ok(pxf_read(value, NULL, numbers, COUNT_OF(numbers)));
    return numbers[0];
}

static pxf_type type_of(fixture *f, const char *text)
{
    pxf_value_info info;
    assert_ok(parse(f, text));
    assert_ok(pxf_describe(f->result->value, &info));
    return info.shape.type;
}

typedef struct example {
    const char *text;
    double value;
} example;

static void check_values(fixture *f, const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_ok(parse(f, examples[i].text));
        assert_false(f->result->is_tuple);
        assert_near(first_number(f->result->value), examples[i].value, 0);
    }
}

static void numbers_are_spelled_as_in_python(void **state)
{
    const example examples[] = {
        {"0", 0},
        {"000", 0},
        {"1_000", 1000},
        {"0xfF", 255},
        {"0X_1_0", 16},
        {"0o17", 15},
        {"0b101", 5},
        {"1.", 1},
        {".5", 0.5},
        {"01.5", 1.5},
        {"1e3", 1000},
        {"1.E+2", 100},
        {"2_5e-1_0", 25e-10},
        {"0.1", 0.1},
        {"1e999", INFINITY},
        {"nan", NAN},
        {"-inf", -INFINITY},
        {"True", 1},
        {"False", 0},
        {"0xe+1", 15},
        {"1..abs()", 1},
        {"5e-324", 5e-324},
    };
    check_values(*state, examples, COUNT_OF(examples));
    assert_int_equal(type_of(*state, "1000"), PXF_I64);
    assert_int_equal(type_of(*state, "1e3"), PXF_F64);
    assert_int_equal(type_of(*state, "True"), PXF_BOOL);
}

/* `a` is 1 2 3 above 4 5 6, and each example takes its top left sample. */
static void a_kernel_is_a_list_of_rows(void **state)
{
    const example examples[] = {
        {"a.correlate([[0, 0, 0], [0, 1, 10], [0, 100, 1000]]).crop(0, 0, 1, 1).sum()", 5421},
        {"a.convolve([[1000, 100, 0], [10, 1, 0], [0, 0, 0]]).crop(0, 0, 1, 1).sum()", 5421},
        {"a.correlate([[0], [1 / 16], [-1 / 4]]).crop(0, 0, 1, 1).sum()", 1 / 16.0 - 1},
        {"a.correlate(border='wrap', kernel=[[1, 10, 0, 0, 0]]).crop(0, 0, 1, 1).sum()", 32},
        {"a.correlate([1, 10, 0], 'constant', [7]).crop(0, 0, 1, 1).sum()", 17},
        {"k = [0, 1, 2]; a.correlate([k, k, k], 'replicate').crop(0, 0, 1, 1).sum()", 24},
        {"k = [[1], [0], [2]]; a.correlate(k).convolve(k).crop(0, 0, 1, 1).sum()", 9},
    };
    check_values(*state, examples, COUNT_OF(examples));
}

static void integers_are_exact_to_both_ends(void **state)
{
    fixture *f = *state;
    int64_t number = 0;
    assert_ok(parse(f, "9223372036854775807"));
    assert_ok(pxf_read_ints(f->result->value, NULL, &number, 1));
    assert_true(number == INT64_MAX);
    assert_ok(parse(f, "-9223372036854775808"));
    assert_ok(pxf_read_ints(f->result->value, NULL, &number, 1));
    assert_true(number == INT64_MIN);
}

static void precedence_is_pythons(void **state)
{
    const example examples[] = {
        {"1 + 2 * 3", 7},    {"(1 + 2) * 3", 9}, {"8 - 3 - 2", 3},     {"8 / 4 / 2", 1},
        {"-2 ** 2", -4},     {"2 ** -1", 0.5},   {"2 ** 3 ** 2", 512}, {"2 * 3 ** 2", 18},
        {"1 << 2 + 1", 8},   {"6 & 1 << 2", 4},  {"1 | 6 ^ 3 & 5", 7}, {"1 | 2 == 3", 1},
        {"~5 + 1", -5},      {"--3", 3},         {"+-+3", -3},         {"(1 < 2) == True", 1},
        {"64 >> 2 >> 1", 8}, {"-(3).abs()", -3}, {"2 ** -1 * 4", 2},   {"1 != 1", 0},
    };
    check_values(*state, examples, COUNT_OF(examples));
}

static void calls_steps_and_lines(void **state)
{
    const example examples[] = {
        {"a.sum()", 21},
        {"sum(a)", 21},
        {"a.clamp(2, 4).sum()", 19},
        {"clamp(a, hi=4, lo=2,).sum()", 19},
        {"a.sum(mask=a > 4)", 11},
        {"a.sum(mask=None)", 21},
        {"a.rgb().sum(pool='all')", 63},
        {"a.rgb().sum(pool=\"channels\")", 63},
        {"(a * 100).cast(u8).max()", 255},
        {"(a * 100).cast('u8').max()", 255},
        {"a.width * 10 + a.height", 32},
        {"a.crop(1, 0, a.width - 1, 1).sum()", 5},
        {"a.resize(6, 2, 'nearest', antialias=False).sum()", 42},
        {"d = a - b; d.min()", -2},
        {"a = a + 1; a = a * 2; a.sum();", 54},
        {"mean = a.mean(); (a - mean).mean()", 0},
        {"\n  x = a + 1  # a comment; with a semicolon\r\n\r\n(x\n .sum())\n", 27},
        {"a.sum() \\\n + 1", 22},
        {"lo, hi = a.min(), a.max(); hi - lo", 5},
        {"x = 1; y = 2; x, y = y, x; x * 10 + y", 21},
        {"x, x = [1, 2]; x", 2},
        {"scale, left, top = a.letterbox_map(6, 10); scale * 100 + left * 10 + top", 203},
        {"((coord_x(a) - a.width / 2) * a / 4).sum()", -1.625},
        {"a.coord_y().sum()", 3},
        {"stack(a, a + 1).sum(pool='batch')", 48},
        {"a.stack(a, a).sum(pool='batch')", 63},
        {"parts = [a * 2, a]; stack(parts).sum()", 42},
    };
    check_values(*state, examples, COUNT_OF(examples));
}

static void lists_become_numbers_and_rows(void **state)
{
    const example examples[] = {
        {"(a.rgb() * [2, 3, 4]).sum(pool='all')", 189},
        {"(a.rgb() * (0.5, 1, -1 + 3)).sum(pool='all')", 73.5},
        {"a.draw_rects([[0, 0, 2, 1]], 100).sum()", 218},
        {"a.draw_rects([(-1, 0, 2, 1), (2, 1, 70000, 1)], [10, 20]).sum()", 44},
        {"r = [0, 0, a.width, 1]; a.draw_rects([r, r], 0).sum()", 15},
        {"a.draw_rects([], 9).sum()", 21},
        {"a.cast(f64).draw_rects([[0, 0, 1, 1]], [[0.1]]).min()", 0.1},
        {"a.cast(f64).draw_rects([[0, 0, 1, 1]], [[1e300]]).max()", 1e300},
        {"a.draw_rects([[0.500000001, 0, 1, 1]], 0).sum()", 19},
        {"a.crop_resize([[1, 0, 3, 2]], 2, 2, format='xyxy').sum()", 16},
    };
    check_values(*state, examples, COUNT_OF(examples));
}

/* `count` copies of `open`, then `middle`, then as many of `close`. You free it. */
static char *nested(const char *open, const char *middle, const char *close, size_t count)
{
    char *text = pxf_test_alloc(count * (strlen(open) + strlen(close)) + strlen(middle) + 1, 1);
    char *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, open);
    end = stpcpy(end, middle);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, close);
    return text;
}

static void rows_take_the_smallest_type(void **state)
{
    const struct {
        const char *row;
        pxf_type type;
    } tables[] = {{"[0, 255],", PXF_U8},   {"[-1, 127],", PXF_I8},        {"[0, 256],", PXF_U16},
                  {"[-1, 128],", PXF_I16}, {"[0, 4294967296],", PXF_I64}, {"[1, 0.5],", PXF_F32}};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        char *rows = nested(tables[i].row, "", "", 256), text[8192];
        snprintf(text, sizeof text, "a.lut([%s])", rows);
        free(rows);
        assert_int_equal(type_of(*state, text), tables[i].type);
    }
}

static void a_stack_takes_any_number_of_images(void **state)
{
    fixture *f = *state;
    char *parts = nested("a, ", "", "", 500), text[2048];
    snprintf(text, sizeof text, "stack(%s).sum(pool='batch'), a + 1, stack(a) + 1", parts);
    free(parts);
    assert_ok(parse(f, text));
    assert_near(first_number(f->result->items[0].value), 500 * 21, 0);
    assert_false(f->result->items[1].stacked);
    assert_true(f->result->items[2].stacked);
}

static void only_pooling_ends_a_batch(void **state)
{
    fixture *f = *state;
    assert_ok(parse(f, "s = stack(a, a + 1); s.slice('batch', 1, 1), s.max(axis='batch'), "
                       "s.max(pool='batch')"));
    for (int i = 0; i < 3; i++) {
        assert_int_equal(f->result->items[i].stacked, i < 2);
        assert_int_equal(f->result->items[i].uses, i < 2 ? PXF_NAME_BIT(0) : 0);
    }
}

static void vectors_axes_and_bf16(void **state)
{
    static const example examples[] = {
        {"(merge(a, a + 1) @ [[1], [10]]).sum()", 291},
        {"merge(a, a, a, a, a, a, a, a, a + 1).channels(8, 0, 0, 8, 2 * 4).sum(pool='all')", 123},
        {"(2 * merge(a, a) @ [1, 2] + 1).max()", 37},
        {"a.sum(axis='x').min()", 6},
        {"(a - a.min(axis='y')).sum()", 9},
        {"(a * [1, 2, 3, 4, 5, 6]).sum(axis='channels').max()", 126},
        {"(a + 256).cast(bf16).min()", 256},
    };
    check_values(*state, examples, COUNT_OF(examples));
    assert_int_equal(type_of(*state, "a.cast(bf16)"), PXF_BF16);
}

static void matrices_sizes_and_indices(void **state)
{
    static const example examples[] = {
        {"a.warp([[1, 0, 1], [0, 1, 0]]).sum()", 12},
        {"a.warp([1, 0, 1, 0, 1, 0], inverse=True).sum()", 16},
        {"a.warp([[2, 0, 2 * (a.width - 1)], [0, 2, 0], [0, 0, 2]]).sum()", 5},
        {"stack(a, a * 10).warp([[[1, 0, 1], [0, 1, 0]], [[1, 0, 0], [0, 1, 1]]]).sum(pool='all')",
         72},
        {"a.resize(height=4).width", 6},
        {"a.resize(a.width * 4 / 2).height", 4},
        {"merge(a, a + 1).channels(0, 0, 0, 0, 2 / 2).sum(pool='all')", 111},
        {"stack(a, a * 10).crop_resize([[2, 1, 1, 1], [0, 0, 1, 1]], 1, 1, index=[1, "
         "0]).sum(pool='all')",
         61},
        {"batch([a, a]).resize(3, 2).sum(pool='all')", 42},
    };
    check_values(*state, examples, COUNT_OF(examples));
}

static void numbers_meet_the_columns_of_a_matrix_except_as_vectors(void **state)
{
    fixture *f = *state;
    assert_ok(parse(f, "a"));
    pxf_named_value a = {"a", f->result->value};
    pxf_result_free(&f->result);
    assert_ok(pxf_parse_arrays(f->pipeline,
                               "(a * [1, 10, 100]).sum(), outer(a, [1, 10, 100]).sum()", &a, 1,
                               PXF_NAME_BIT(0), &f->result));
    assert_near(first_number(f->result->items[0].value), 975, 0);
    assert_near(first_number(f->result->items[1].value), 21, 0);

    pxf_result_free(&f->result);
    const char *text = "m = a.max(axis='channels'); (m * [1, 10, 100]).sum(), m + 1, m.gray()";
    assert_ok(pxf_parse_arrays(f->pipeline, text, &a, 1, PXF_NAME_BIT(0), &f->result));
    assert_near(first_number(f->result->items[0].value), 21, 0);
    assert_true(f->result->items[1].along_channels);
    assert_false(f->result->items[2].along_channels);
}

static void tuples_keep_their_form_and_their_text(void **state)
{
    fixture *f = *state;
    const char *text = "m = a.min(); m, (b.max() + 1, ()), (7,)";
    assert_ok(parse(f, text));
    assert_true(f->result->is_tuple);
    assert_int_equal(f->result->count, 3);
    const pxf_result *items = f->result->items, *inner = items[1].items;
    assert_near(first_number(items[0].value), 1, 0);
    assert_near(first_number(inner[0].value), 9, 0);
    assert_true(inner[1].is_tuple && inner[1].count == 0);
    assert_true(items[2].is_tuple && items[2].count == 1);
    assert_int_equal(inner[0].length, strlen("b.max() + 1"));
    assert_memory_equal(text + inner[0].start, "b.max() + 1", inner[0].length);
}

static size_t caret_column(void)
{
    const char *message = pxf_last_error(), *line = strrchr(message, '\n');
    assert_non_null(line);
    assert_int_equal(message[strlen(message) - 1], '^');
    return strlen(line) - strlen("\n    ^");
}

static void mistakes_say_what_and_where(void **state)
{
    const struct {
        const char *text;
        size_t column;
        const char *message;
    } mistakes[] = {
        {"", 0, "expected a value"},
        {"a +", 3, "ends here"},
        {"a b", 2, "expected an operator"},
        {"(a + b", 0, "never closed"},
        {"a + b)", 5, "closes nothing"},
        {"[1, 2)", 5, "']'"},
        {"a.maen()", 2, "did you mean 'mean'"},
        {"a.astype(f32)", 2, "did you mean 'cast'"},
        {"a.cast(F32)", 7, "did you mean 'f32'"},
        {"depth = a; dpeth", 11, "did you mean 'depth'"},
        {"x = x + 1; x", 4, "unknown name 'x'"},
        {"a - c", 4, "known here: a, b"},
        {"a.resize(1, 1, metod='area')", 15, "did you mean 'method'"},
        {"a.resize(1, 1, method=area)", 22, "quotes"},
        {"a.resize(1, 1, method='bogus')", 2, "bogus"},
        {"a.resize(a.width / 2, 1)", 2, "round("},
        {"a.mean", 6, "write mean()"},
        {"a.width()", 7, "no parentheses"},
        {"a.mean().width", 9, "only an image"},
        {"a > 1 and b > 1", 6, "&"},
        {"(a or b)", 3, "|"},
        {"not a", 0, "~"},
        {"a if b else 0", 2, "where"},
        {"0 < a < 5", 6, "chained"},
        {"a > 0 & a < 5", 10, "parentheses"},
        {"(a = 1)", 3, "'=='"},
        {"a += 1; a", 2, "x = x + y"},
        {"a[0]", 1, "channels"},
        {"max(a, b)", 7, "maximum"},
        {"a.clamp(lo=1, 2)", 14, "without a name"},
        {"a.abs(1, 1, 1, 1, 1, 1, 1, 1, 1, 1)", 33, "too many"},
        {"a.channels(0, 0, 0, 0, 0.5)", 23, "plain whole numbers"},
        {"a.channels(0, 0, 0, 0, a)", 23, "plain whole numbers"},
        {"a.channels(0, 0, 0, 0, 1 << 32)", 23, "plain whole numbers"},
        {"a.channels(0, 0, 0, 0, 1)", 2, "channels 0 to 0"},
        {"channels(u8, 0, 0, 0, 0, 0)", 9, "must be an image"},
        {"merge(a, a, a, a, u8)", 18, "images or numbers"},
        {"a.sum('x')", 6, "axis=\"channels\""},
        {"a[0]", 1, "x.slice("},
        {"x = a", 5, "a result must follow"},
        {"a.min(); a.max()", 0, "lost"},
        {"nan = 1; a", 0, "cannot name a step"},
        {"010", 0, "start with 0"},
        {"1__0", 1, "a number looks like"},
        {"1e", 1, "a number looks like"},
        {"0x", 2, "a number looks like"},
        {"0b12", 3, "a number looks like"},
        {"9223372036854775808", 0, "past i64"},
        {"-9223372036854775808 ** 2", 1, "past i64"},
        {"a.cast('u8)", 7, "closing quote"},
        {"'\xc3\xa9' \xe2\x88\x92 1", 4, "not ASCII"},
        {"a $ b", 2, "unexpected '$'"},
        {"a - [1] * 3", 8, "lists"},
        {"a * [b.mean()]", 5, "merge"},
        {"a.draw_rects([[1, 2, 3, 4], [1, 2]], 0)", 28, "row of 4"},
        {"a.draw_rects([[1, 2, 3, 4, 5]], 0)", 2, "5 columns, but a box is four"},
        {"a @ [[]]", 5, "a row has 1 to 4096 numbers, not 0"},
        {"a.cast(bfloat16)", 7, "bf16"},
        {"a.correlate([[1, 2, 1], [2, 4]])", 24, "row of 3 in `kernel`"},
        {"a.correlate([[1], 2, [1]])", 18, "row of 1 in `kernel`"},
        {"a.correlate([1, [2], 1])", 16, "`kernel` holds"},
        {"a.correlate([1, b.mean(), 1])", 16, "`kernel` holds"},
        {"a.convolve(kernel=[[]])", 19, "`kernel` has 1 to 63"},
        {"a.convolve([])", 2, "`kernel` is empty"},
        {"a.convolve([[1, 2, 1], [1, 2, 1]])", 2, "`kernel` is 3 wide and 2 high"},
        {"a.warp([[1, 0], [0, 1]])", 2, "`matrix`"},
        {"a.warp([[1, 0, b.mean()], [0, 1, 0]])", 15, "`matrix` holds"},
        {"a.warp([[[1, 0, 0]]])", 8, "all 2x3, or all 3x3"},
        {"a.warp([[[1, 0, 0], [0, 1, 0]], [1, 0, 0]])", 32, "all 2x3, or all 3x3"},
        {"a.warp([[[1, 0, 0], [0, 1]]])", 20, "row of 3"},
        {"a.crop_resize([[0, 0, 1, 1]], 1, 1, index=[1])", 2, "`index`"},
        {"batch(a, b)", 0, "images[1]"},
        {"batch(a, a + 1)", 0, "input"},
        {"a.gaussian(0)", 2, "`sigma`"},
        {"a.median_filter(8)", 2, "`radius`"},
        {"x, y = 1, 2, 3; x", 0, "2 names for 3 values"},
        {"x, y = a; x", 0, "2 names for 1 value"},
        {"x, y = a.letterbox_map(4, 4); x", 0, "2 names for 3 values"},
        {"stack(a, [a, a])", 9, "one list"},
        {"stack([])", 0, "images"},
        {"b.fill_holes(1, pick=min)", 21, "quotes"},
        {"(a, f32)", 4, "a result is"},
        {"a + a.crop(0, 0, 2, 1)", 2, "3x2"},
        {"x = a\nx.crop(0, 0, 9, 9)", 2, "crop"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        fixture *f = *state;
        if (parse(f, mistakes[i].text) != PXF_INVALID)
            FAIL("not refused");
        assert_null(f->result);
        assert_contains(pxf_last_error(), mistakes[i].message);
        assert_near(caret_column(), mistakes[i].column, 0);
    }
}

static void an_error_shows_its_own_line(void **state)
{
    assert_int_equal(parse(*state, "x = a\n\tx.maen()\n"), PXF_INVALID);
    assert_string_equal(pxf_last_error(), "unknown operation 'maen'; did you mean 'mean'?\n"
                                          "     x.maen()\n"
                                          "       ^");

    char *text = nested("1 + ", "oops", " + 1", 1000);
    assert_int_equal(parse(*state, text), PXF_INVALID);
    free(text);
    const char *shown = strchr(pxf_last_error(), '\n') + strlen("\n    ");
    assert_memory_equal(shown + caret_column(), "oops", 4);
    assert_true(strlen(pxf_last_error()) < 300);
}

static void check_limit(fixture *f, const char *open, const char *middle, const char *close,
                        size_t limit)
{
    char *within = nested(open, middle, close, limit),
         *past = nested(open, middle, close, limit + 1);
    assert_ok(parse(f, within));
    assert_int_equal(parse(f, past), PXF_TOO_LARGE);
    free(within);
    free(past);
}

static void limits_hold_from_both_sides(void **state)
{
    check_limit(*state, "(", "a", ")", PXF_MAX_NESTING);
    check_limit(*state, "[", "a", "]", PXF_MAX_NESTING);
    check_limit(*state, "abs(", "a", ")", PXF_MAX_NESTING);
    check_limit(*state, "-(", "b", ")", PXF_MAX_NESTING);
    check_limit(*state, "-", "b", "", PXF_MAX_NESTING);
    check_limit(*state, "1 ** ", "1", "", PXF_MAX_NESTING);
    check_limit(*state, " ", "a", "", PXF_MAX_EXPRESSION - 1);
    check_limit(*state, "", "a#", "\xc3\xa9", PXF_MAX_EXPRESSION - 2);
    check_limit(*state, "a = (a,);", "a", "", PXF_MAX_NESTING);
    check_limit(*state, "a = (a, a);", "a", "", 15);
}

static void a_long_chain_is_not_nesting(void **state)
{
    fixture *f = *state;
    char *text = nested("", "0", "+1", 9000);
    assert_ok(parse(f, text));
    assert_near(first_number(f->result->value), 9000, 0);
    free(text);

    text = nested("", "b", "+b", PXF_MAX_NODES);
    assert_int_equal(parse(f, text), PXF_TOO_LARGE);
    free(text);
}

static void checking_needs_no_values(void **state)
{
    (void)state;
    pxf_named_value name = {.name = "depth"};
    assert_ok(pxf_parse_check("depth.keep(1, 2).mean()", &name, 1));
    assert_int_equal(pxf_parse_check("depth.keep(1, 2).mean()", NULL, 0), PXF_INVALID);
    assert_int_equal(pxf_parse_check(NULL, NULL, 0), PXF_INVALID);
    assert_int_equal(pxf_parse_check("1", NULL, 1), PXF_INVALID);
}

static void values_belong_to_the_pipeline(void **state)
{
    fixture *f = *state;
    assert_ok(parse(f, "a"));
    pxf_pipeline *other = pxf_pipeline_create(NULL);
    pxf_result *result = NULL;
    pxf_named_value name = {"x", f->result->value};
    assert_int_equal(pxf_parse(other, "x", &name, 1, &result), PXF_INVALID);
    assert_contains(pxf_last_error(), "'x'");
    assert_int_equal(pxf_parse(NULL, "1", NULL, 0, &result), PXF_NO_MEMORY);
    pxf_pipeline_destroy(&other);
}

static void a_size_is_followed_or_else_the_run_is_refused(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        bool follows;
    } cases[] = {
        {"a.sum() / (a.width * a.height)", true},
        {"(a * [a.width]).mean() / 4", false},
        {"a.resize(round(a.width / 4), 1).sum()", false},
        {"scale, left, top = a.letterbox_map(4, 4); a.mean() * scale", false},
    };
    uint8_t ones[64];
    memset(ones, 1, sizeof ones);
    pxf_image small = pxf_image_wrap(NULL, ones, (pxf_shape){PXF_U8, 4, 4, 1, 1}, NULL);
    pxf_image large = pxf_image_wrap(NULL, ones, (pxf_shape){PXF_U8, 8, 8, 1, 1}, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pxf_test_context("%s", cases[i].text);
        pxf_pipeline *p = pxf_pipeline_create(NULL);
        pxf_named_value a = {"a", pxf_input(p, &small)};
        pxf_result *result;
        assert_ok(pxf_parse(p, cases[i].text, &a, 1, &result));
        pxf_bind(a.value, &large);
        if (!cases[i].follows) {
            assert_int_equal(pxf_run(p, NULL), PXF_INVALID);
            assert_contains(pxf_last_error(), "another size");
            pxf_bind(a.value, &small);
        }
        double number;
        assert_ok(pxf_run(p, NULL));
        assert_ok(pxf_read(result->value, NULL, &number, 1));
        assert_near(number, 1, 0);
        pxf_result_free(&result);
        pxf_pipeline_destroy(&p);
    }
}

static void a_number_is_followed_or_else_cannot_be_set(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        bool follows;
    } cases[] = {
        {"(a * k).sum()", true},
        {"(a.resize(1, 1) * [1] * (k - 1 + 1)).sum()", true},
        {"(a * [k]).sum()", false},
        {"(a * [-abs(1 - k) + 3]).sum()", false},
        {"(a.crop_resize([[0, 0, k, k]], 1, 1) * 2).sum()", false},
        {"a.resize(round(k), 1).sum()", false},
        {"(a.resize(1, 1, antialias=k > 3) * 2).sum()", false},
        {"x, y = k * pair; (a * x).sum()", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pxf_test_context("%s", cases[i].text);
        pxf_image one = pxf_image_wrap(NULL, &(uint8_t){1}, (pxf_shape){PXF_U8, 1, 1, 1, 1}, NULL);
        pxf_pipeline *p = pxf_pipeline_create(NULL);
        pxf_value k = pxf_real(p, 2);
        pxf_named_value names[] = {
            {"a", pxf_input(p, &one)}, {"k", k}, {"pair", pxf_reals(p, (double[]){1, 1}, 2)}};
        pxf_result *result;
        assert_ok(pxf_parse(p, cases[i].text, names, COUNT_OF(names), &result));
        pxf_set_real(k, 2); /* which is no change */
        assert_near(first_number(result->value), 2, 0);
        pxf_set_real(k, 5);
        if (cases[i].follows) {
            assert_near(first_number(result->value), 5, 0);
        } else {
            assert_int_equal(pxf_run(p, NULL), PXF_INVALID);
            assert_contains(pxf_last_error(), "cannot be set");
        }
        pxf_result_free(&result);
        pxf_pipeline_destroy(&p);
    }
}

static void any_string_of_tokens_parses_or_gets_a_caret(void **state)
{
    static const char *const tokens[] = {
        "a",    "b",     "a", "(",  ")",    "[",      "]",      ",",      ".",    "+",  "-",
        "**",   "<",     "&", "1",  "2.5",  ";",      "x=",     "x",      " ",    "\n", ".abs()",
        "sum(", "mask=", "'", "u8", "None", ".cast(", ".width", "merge(", "\xff", "#",
    };
    pxf_test_random random = pxf_test_random_start();
    int parsed = 0;
    for (int round = 0; round < 30000; round++) {
        char text[128], *end = text;
        for (int left = pxf_test_between(&random, 1, 9); left > 0; left--)
            end = stpcpy(end, tokens[pxf_test_between(&random, 0, COUNT_OF(tokens) - 1)]);
        if (parse(*state, text) == PXF_OK)
            parsed++;
        else
            assert_true(caret_column() <= strlen(text));
    }
    assert_true(parsed > 500);
}

int main(void)
{
    setlocale(LC_ALL, ""); /* the tests of the command line run this with a decimal comma, too */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_spelled_as_in_python),
        cmocka_unit_test(integers_are_exact_to_both_ends),
        cmocka_unit_test(a_kernel_is_a_list_of_rows),
        cmocka_unit_test(precedence_is_pythons),
        cmocka_unit_test(calls_steps_and_lines),
        cmocka_unit_test(lists_become_numbers_and_rows),
        cmocka_unit_test(rows_take_the_smallest_type),
        cmocka_unit_test(a_stack_takes_any_number_of_images),
        cmocka_unit_test(only_pooling_ends_a_batch),
        cmocka_unit_test(vectors_axes_and_bf16),
        cmocka_unit_test(matrices_sizes_and_indices),
        cmocka_unit_test(numbers_meet_the_columns_of_a_matrix_except_as_vectors),
        cmocka_unit_test(tuples_keep_their_form_and_their_text),
        cmocka_unit_test(mistakes_say_what_and_where),
        cmocka_unit_test(an_error_shows_its_own_line),
        cmocka_unit_test(limits_hold_from_both_sides),
        cmocka_unit_test(a_long_chain_is_not_nesting),
        cmocka_unit_test(checking_needs_no_values),
        cmocka_unit_test(values_belong_to_the_pipeline),
        cmocka_unit_test(a_size_is_followed_or_else_the_run_is_refused),
        cmocka_unit_test(a_number_is_followed_or_else_cannot_be_set),
        cmocka_unit_test(any_string_of_tokens_parses_or_gets_a_caret),
    };
    pxf_test_cap_memory();
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
