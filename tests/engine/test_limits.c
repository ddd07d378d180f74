/* Each stated limit, from both sides, under a cap on memory. CMakeLists.txt caps the time. */
#include <stdio.h>

#include "engine/scene.h"
#include "support/cap.h"

static void nodes(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value x = pxf_scene_input(&s, SHAPE(PXF_F32, 5, 1, 1), NUMBERS(0));
    for (int i = 2; i < PXF_MAX_NODES; i++)
        x = pxf_add(x, pxf_real(s.p, 1));
    pxf_test_image *out = pxf_scene_output(&s, x);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, PXF_MAX_NODES - 2);
    pxf_neg(x);
    assert_fails(pxf_run(s.p, NULL), PXF_TOO_LARGE, "10,000", "nodes");
    pxf_scene_close(&s);
}

static void plain_numbers(void **state)
{
    pxf_pipeline *p = pxf_pipeline_create(*state);
    for (int i = 0; i < PXF_MAX_NUMBERS; i++)
        pxf_int(p, i);
    assert_ok(pxf_run(p, NULL));
    pxf_int(p, 0);
    assert_fails(pxf_run(p, NULL), PXF_TOO_LARGE, "100,000");
    pxf_pipeline_destroy(&p);
}

static void numbers_in_a_flat_list(void **state)
{
    enum { MOST = 1 << 24 };
    int64_t *numbers = pxf_test_alloc(MOST + 1, sizeof *numbers);
    pxf_pipeline *p = pxf_pipeline_create(*state);
    pxf_value_info info;
    assert_ok(pxf_describe(pxf_ints(p, numbers, MOST), &info));
    assert_int_equal(info.shape.channels, MOST);
    pxf_ints(p, numbers, MOST + 1);
    assert_fails(pxf_run(p, NULL), PXF_TOO_LARGE, "list");
    pxf_pipeline_destroy(&p);
    free(numbers);
}

/* A dry run of the sum of an image, which is first resized unless `width` is 0. */
static pxf_status plan_sum(pxf_device *device, pxf_shape shape, int32_t width, int32_t height)
{
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_image image = pxf_image_wrap(device, NULL, shape, NULL);
    pxf_value a = pxf_input(p, &image);
    pxf_sum(width ? pxf_resize(a, width, height, NULL) : a, NULL);
    size_t size = 0;
    pxf_status status = pxf_workspace_size(p, &size);
    pxf_pipeline_destroy(&p);
    return status;
}

static void samples_whether_stored_or_not(void **state)
{
    enum { SIDE = 1 << 20 };
    pxf_shape dot = SHAPE(PXF_U8, 1, 1, 1);
    pxf_shape most = {PXF_F64, INT32_MAX, INT32_MAX, 4, INT32_MAX};
    pxf_image image;
    assert_ok(plan_sum(*state, SHAPE(PXF_U8, SIDE, SIDE, 1), 0, 0));
    assert_ok(plan_sum(*state, SHAPE(PXF_U8, INT32_MAX, 512, 1), 0, 0));
    assert_ok(plan_sum(*state, dot, SIDE, SIDE));
    assert_fails(plan_sum(*state, SHAPE(PXF_U8, SIDE, SIDE + 1, 1), 0, 0), PXF_TOO_LARGE,
                 "samples");
    assert_fails(plan_sum(*state, most, 0, 0), PXF_TOO_LARGE, "samples");
    assert_fails(plan_sum(*state, dot, SIDE + 1, SIDE), PXF_TOO_LARGE, "resize", "samples");
    assert_fails(pxf_image_alloc(*state, most, NULL, &image), PXF_TOO_LARGE, "samples");
    assert_null(image.data);
}

static void sides_and_batches(void **state)
{
    assert_ok(plan_sum(*state, SHAPE(PXF_U8, INT32_MAX, 1, 4), 0, 0));
    assert_ok(plan_sum(*state, SHAPE(PXF_U8, 1, INT32_MAX, 4), 0, 0));
    assert_ok(plan_sum(*state, (pxf_shape){PXF_U8, 1, 1, 4, INT32_MAX}, 0, 0));
    assert_fails(plan_sum(*state, SHAPE(PXF_U8, 0, 1, 1), 0, 0), PXF_INVALID, "width");
    assert_fails(plan_sum(*state, SHAPE(PXF_U8, 1, INT32_MIN, 1), 0, 0), PXF_INVALID, "height");
    assert_fails(plan_sum(*state, (pxf_shape){PXF_U8, 1, 1, 1, -1}, 0, 0), PXF_INVALID, "batch");
}

static void sides_of_a_resize_or_a_window(void **state)
{
    enum { MOST = 1 << 24 };
    pxf_shape dot = SHAPE(PXF_U8, 1, 1, 1);
    assert_ok(plan_sum(*state, SHAPE(PXF_U8, 1, MOST, 1), MOST, 1));
    assert_fails(plan_sum(*state, dot, MOST + 1, 1), PXF_TOO_LARGE, "resize", "16777216");
    assert_fails(plan_sum(*state, dot, 1, INT32_MAX), PXF_TOO_LARGE, "resize", "16777216");
    assert_fails(plan_sum(*state, SHAPE(PXF_U8, INT32_MAX, 1, 1), 3, 1), PXF_TOO_LARGE, "resize");

    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(1, 2));
    pxf_value wide = pxf_resize(a, MOST, 1, &(pxf_resize_params){.method = PXF_NEAREST});
    pxf_value padded = pxf_pad(pxf_resize(a, 1, 1, NULL), INT32_MAX - 1, 0, 0, 0, PXF_NONE);
    pxf_test_image *middle = pxf_scene_output(&s, pxf_crop(wide, MOST / 2 - 1, 0, 2, 1));
    pxf_test_image *end = pxf_scene_output(&s, pxf_crop(padded, INT32_MAX - 2, 0, 2, 1));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(middle, 1, 2);
    assert_samples(end, 0, 2);
    pxf_decimate(padded, 2, PXF_NONE);
    assert_fails(pxf_run(s.p, NULL), PXF_TOO_LARGE, "decimate", "16777216");
    pxf_scene_close(&s);
}

static pxf_value add_window(pxf_value a, int which, int32_t side)
{
    pxf_value one = pxf_real(a.pipeline, 1);
    pxf_value box = pxf_ints(a.pipeline, (int64_t[]){0, 0, 1, 1}, 4);
    pxf_value tall = pxf_pad(a, 0, 0, 0, side - 1, PXF_NONE);
    switch (which) {
    case 0:
        return pxf_decimate(tall, 8, PXF_NONE);
    case 1:
        return pxf_bilateral(tall, 15, one, one);
    case 2:
        return pxf_fill_holes(tall, INT32_MAX, PXF_PICK_MAX);
    case 3:
        return pxf_letterbox(tall, 2, 2,
                             &(pxf_letterbox_params){.fill = pxf_int(tall.pipeline, 1)});
    case 4:
        return pxf_crop_resize(tall, box, 2, 2, PXF_XYWH);
    default:
        return pxf_crop_resize(a, box, side, 2, PXF_XYWH);
    }
}

static void every_window_has_that_limit_on_every_device(void **state)
{
    enum { MOST = 1 << 24 };
    pxf_image dot = pxf_image_wrap(*state, NULL, SHAPE(PXF_F32, 1, 1, 1), NULL);
    for (int which = 0; which < 6; which++) {
        pxf_test_context("window %d", which);
        pxf_pipeline *p = pxf_pipeline_create(*state);
        size_t size = 0;
        pxf_sum(add_window(pxf_input(p, &dot), which, MOST), NULL);
        assert_ok(pxf_workspace_size(p, &size));
        add_window(pxf_input(p, &dot), which, MOST + 1);
        assert_fails(pxf_workspace_size(p, &size), PXF_TOO_LARGE, "16777216");
        pxf_pipeline_destroy(&p);
    }
}

/* A dry run of an expression of `a`, which is 11x11, and of `n`. */
static pxf_status plan_text(pxf_device *device, const char *text, int32_t channels, int64_t n)
{
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_image image = pxf_image_wrap(device, NULL, SHAPE(PXF_F32, 11, 11, channels), NULL);
    pxf_named_value names[] = {{"a", pxf_input(p, &image)}, {"n", pxf_int(p, n)}};
    pxf_result *result;
    size_t size = 0;
    pxf_status status = pxf_parse(p, text, names, COUNT_OF(names), &result);
    if (status == PXF_OK)
        status = pxf_workspace_size(p, &size);
    pxf_result_free(&result);
    pxf_pipeline_destroy(&p);
    return status;
}

static void check_refusal(pxf_status status, const char *word)
{
    assert_true(status == PXF_INVALID || status == PXF_TOO_LARGE);
    assert_contains(pxf_last_error(), word);
}

static void radii_blocks_and_the_sides_of_filters(void **state)
{
    enum { SIDE = 1 << 24 };
#define WIDE "a.pad(n - 11, 0, 0, 0)"
#define TALL "a.pad(0, n - 11, 0, 0)"
    static const struct {
        const char *text;
        int64_t last, past;
        const char *word; /* in the refusal */
    } cases[] = {
        {"a.gaussian(1, radius=n)", 1023, 1024, "1023"},
        {"a.box(n)", 1023, 1024, "1023"},
        {"a.erode(n)", 1023, 1024, "1023"},
        {"a.dilate(n, shape='disc')", 1023, 1024, "1023"},
        {"a.bilateral(n, 1, 1)", 15, 16, "15"},
        {"a.median_filter(n)", 7, 8, "`radius`"},
        {"a.decimate(n)", 8, 9, "`n`"},
        {"a.decimate(n)", 2, 1, "`n`"},
        {WIDE ".gaussian(1)", SIDE, SIDE + 1, "16777216"},
        {TALL ".box(2)", SIDE, SIDE + 1, "16777216"},
        {WIDE ".erode(1)", SIDE, SIDE + 1, "16777216"},
        {TALL ".median_filter(1)", SIDE, SIDE + 1, "16777216"},
        {WIDE ".correlate([1, 2, 1])", SIDE, SIDE + 1, "16777216"},
        {TALL ".sobel(1, 0)", SIDE, SIDE + 1, "16777216"},
        {WIDE ".laplacian()", SIDE, SIDE + 1, "16777216"},
        {TALL ".pyr_down()", SIDE, SIDE + 1, "16777216"},
        {"(a * ssim(" WIDE ", " WIDE ", data_range=1))", SIDE, SIDE + 1, "16777216"},
        {WIDE ".pad(1, 1, 1, 1, border='reflect')", SIDE, SIDE + 1, "16777216"},
        {TALL ".shift(1, 1, border='wrap')", SIDE, SIDE + 1, "16777216"},
        {"a.letterbox(n, 2, fill=0)", SIDE, SIDE + 1, "16777216"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[128];
        snprintf(text, sizeof text, "%s.sum()", cases[i].text);
        pxf_test_context("%s", cases[i].text);
        assert_ok(plan_text(*state, text, 1, cases[i].last));
        check_refusal(plan_text(*state, text, 1, cases[i].past), cases[i].word);
    }
}

static void channels(void **state)
{
    static const struct {
        const char *text;
        int32_t most;
    } cases[] = {
        {"a.softmax().sum()", PXF_MAX_CHANNELS},
        {"merge(a, a).sum()", PXF_MAX_CHANNELS / 2},
        {"outer(a, a).sum()", 64},
        {"a.gray().sum()", PXF_FEW_CHANNELS},
        {"a.bilateral(1, 1, 1).sum()", PXF_FEW_CHANNELS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pxf_test_context("%s", cases[i].text);
        assert_ok(plan_text(*state, cases[i].text, cases[i].most, 0));
        check_refusal(plan_text(*state, cases[i].text, cases[i].most + 1, 0), "channels");
    }
}

static pxf_status plan_kernel(pxf_device *device, int32_t rows, int32_t columns)
{
    static const float taps[(PXF_MAX_KERNEL_SIDE + 2) * (PXF_MAX_KERNEL_SIDE + 2)];
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_image dot = pxf_image_wrap(device, NULL, SHAPE(PXF_F32, 1, 1, 1), NULL);
    pxf_list kernel = {.data = taps, .type = PXF_F32, .rows = rows, .columns = columns};
    pxf_sum(pxf_convolve(pxf_input(p, &dot), pxf_input_list(p, &kernel), NULL), NULL);
    size_t size = 0;
    pxf_status status = pxf_workspace_size(p, &size);
    pxf_pipeline_destroy(&p);
    return status;
}

static void sides_of_a_kernel(void **state)
{
    enum { MOST = PXF_MAX_KERNEL_SIDE };
    assert_ok(plan_kernel(*state, MOST, MOST));
    for (int32_t side = MOST + 1; side <= MOST + 2; side++) {
        check_refusal(plan_kernel(*state, side, 1), "63");
        check_refusal(plan_kernel(*state, 1, side), "63");
    }
    check_refusal(plan_kernel(*state, MOST - 1, MOST), "odd");
}

static void sides_in_a_batch_of_mixed_sizes(void **state)
{
    enum { MOST = PXF_MAX_MIXED_SIDE };
    pxf_scene s = pxf_scene_open(*state);
    pxf_image images[] = {pxf_scene_image(&s, SHAPE(PXF_U8, MOST + 1, 1, 1), NUMBERS(1))->image,
                          pxf_scene_image(&s, SHAPE(PXF_U8, 1, MOST + 1, 1), NUMBERS(2))->image};
    int32_t *sides[] = {&images[0].width, &images[1].height};
    *sides[0] = *sides[1] = MOST;
    pxf_value batch = pxf_input_batch(s.p, images, 2), sum = pxf_sum(batch, NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(sum, MOST, 2 * MOST);
    for (int i = 0; i < 2; i++) {
        *sides[i] = MOST + 1;
        pxf_bind_batch(batch, images, 2);
        check_refusal(pxf_run(s.p, NULL), "65536");
        *sides[i] = MOST;
    }
    pxf_bind_batch(batch, images, 2);
    pxf_pad(batch, 1, 0, 0, 0, PXF_NONE);
    check_refusal(pxf_run(s.p, NULL), "pad");
    pxf_scene_close(&s);
}

static void a_side_or_a_batch_cannot_grow_past_31_bits(void **state)
{
    pxf_image half = pxf_image_wrap(*state, NULL, (pxf_shape){PXF_U8, 1, 1, 1, 1 << 30}, NULL);
    pxf_image less = half;
    less.batch--;
    for (int past = 0; past < 2; past++) {
        pxf_pipeline *p[] = {pxf_pipeline_create(*state), pxf_pipeline_create(*state)};
        pxf_value parts[] = {pxf_input(p[0], &half), pxf_input(p[0], past ? &half : &less)};
        pxf_image dot = half;
        dot.batch = 1;
        pxf_value padded =
            pxf_pad(pxf_input(p[1], &dot), half.batch, 0, less.batch - 1 + past, 0, PXF_NONE);
        pxf_value_info info;
        if (past) {
            assert_fails(pxf_describe(pxf_stack(parts, 2), &info), PXF_INVALID, "stack", "batch");
            assert_fails(pxf_describe(padded, &info), PXF_INVALID, "pad", "`right`");
        } else {
            assert_ok(pxf_describe(pxf_stack(parts, 2), &info));
            assert_int_equal(info.shape.batch, INT32_MAX);
            assert_ok(pxf_describe(padded, &info));
            assert_int_equal(info.shape.width, INT32_MAX);
        }
        pxf_pipeline_destroy(&p[0]);
        pxf_pipeline_destroy(&p[1]);
    }
}

static pxf_value stack_of(pxf_value part, size_t count)
{
    static pxf_value parts[PXF_MAX_NODES + 1];
    for (size_t i = 0; i < count; i++)
        parts[i] = part;
    return pxf_stack(parts, count);
}

static void parts_of_a_stack(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(1, 2));
    pxf_test_image *out = pxf_scene_output(&s, stack_of(a, PXF_MAX_NODES));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 1, 2);
    stack_of(a, PXF_MAX_NODES + 1);
    assert_fails(pxf_run(s.p, NULL), PXF_TOO_LARGE, "stack", "10,000");
    pxf_scene_close(&s);
}

static void passes(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(1, 2));
    for (int i = 0; i < PXF_MAX_PASSES / PXF_MAX_NODES; i++)
        stack_of(a, PXF_MAX_NODES);
    assert_ok(pxf_run(s.p, NULL));
    pxf_sum(a, NULL);
    assert_fails(pxf_run(s.p, NULL), PXF_TOO_LARGE, "sum", "250,000 passes");
    pxf_scene_close(&s);
}

/* These are a few hundred nodes, and a plan of them all would take a hundred gigabytes. */
static void lists_of_quantiles_are_bounded_as_passes(void **state)
{
    static const double q[PXF_MAX_QUANTILES];
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F64, 2, 1, 4), NUMBERS(1));
    for (int i = 0; i < 300; i++)
        pxf_quantile(a, pxf_reals(s.p, q, COUNT_OF(q)), NULL);
    assert_fails(pxf_run(s.p, NULL), PXF_TOO_LARGE, "quantile", "250,000 passes");
    pxf_scene_close(&s);
}

/* The canvas of a drawing is stored, and this one is a terabyte. */
static void within_the_limits_but_past_the_memory(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value dot = pxf_scene_input(&s, SHAPE(PXF_U8, 1, 1, 1), NUMBERS(1));
    pxf_value rect = pxf_ints(s.p, (int64_t[]){0, 0, 9, 9}, 4);
    pxf_value canvas = pxf_resize(dot, 1 << 20, 1 << 20, NULL);
    pxf_sum(pxf_draw_rects(canvas, rect, pxf_int(s.p, 0), PXF_NONE, PXF_XYWH), NULL);
    pxf_test_image *out = pxf_scene_output(&s, dot);
    assert_fails(pxf_run(s.p, NULL), PXF_NO_MEMORY, "memory");
    assert_true(pxf_test_image_untouched(out));
    pxf_scene_close(&s);
}

static void bins(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 3, 1, 1), NUMBERS(0, 0.5, 1));
    pxf_value count = pxf_int(s.p, PXF_MAX_BINS);
    pxf_value histogram = pxf_histogram(a, count, pxf_int(s.p, 0), pxf_int(s.p, 1), NULL);
    int64_t *counts = pxf_test_alloc(PXF_MAX_BINS, sizeof *counts);
    assert_ok(pxf_run(s.p, NULL));
    assert_ok(pxf_read_ints(histogram, NULL, counts, PXF_MAX_BINS));
    for (int64_t i = 0; i < PXF_MAX_BINS; i++)
        if (counts[i] != (i == 0 || i == PXF_MAX_BINS / 2 || i == PXF_MAX_BINS - 1))
            FAIL("bin %d is wrong", (int)i);
    pxf_set_int(count, PXF_MAX_BINS + 1);
    assert_fails(pxf_run(s.p, NULL), PXF_TOO_LARGE, "histogram", "bins");
    free(counts);
    pxf_scene_close(&s);
}

static void quantiles(void **state)
{
    static double q[PXF_MAX_QUANTILES + 1];
    static double found[PXF_MAX_QUANTILES];
    for (int i = 0; i <= PXF_MAX_QUANTILES; i++)
        q[i] = (double)i / PXF_MAX_QUANTILES;
    pxf_scene s = pxf_scene_open(*state);
    pxf_value list = pxf_reals(s.p, q, PXF_MAX_QUANTILES);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 5, 1, 1), NUMBERS(4, 0, 3, 1, 2));
    pxf_value series = pxf_quantile(a, list, NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_ok(pxf_read(series, NULL, found, COUNT_OF(found)));
    for (int i = 0; i < PXF_MAX_QUANTILES; i++)
        assert_near(found[i], 4 * q[i], 0);
    pxf_set_reals(list, q, PXF_MAX_QUANTILES + 1);
    assert_fails(pxf_run(s.p, NULL), PXF_TOO_LARGE, "quantile", "1024");
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes),
        cmocka_unit_test(plain_numbers),
        cmocka_unit_test(numbers_in_a_flat_list),
        cmocka_unit_test(samples_whether_stored_or_not),
        cmocka_unit_test(sides_and_batches),
        cmocka_unit_test(sides_of_a_resize_or_a_window),
        cmocka_unit_test(every_window_has_that_limit_on_every_device),
        cmocka_unit_test(radii_blocks_and_the_sides_of_filters),
        cmocka_unit_test(channels),
        cmocka_unit_test(sides_of_a_kernel),
        cmocka_unit_test(sides_in_a_batch_of_mixed_sizes),
        cmocka_unit_test(a_side_or_a_batch_cannot_grow_past_31_bits),
        cmocka_unit_test(parts_of_a_stack),
        cmocka_unit_test(passes),
        cmocka_unit_test(lists_of_quantiles_are_bounded_as_passes),
        cmocka_unit_test(within_the_limits_but_past_the_memory),
        cmocka_unit_test(bins),
        cmocka_unit_test(quantiles),
    };
    const pxf_test_device *devices = NULL;
    pxf_test_devices(&devices); /* their drivers are not to count */
    pxf_test_cap_memory();
    return RUN_ON_DEVICES(tests);
}
