/* Plans: what is one launch, long chains, and what explain says. */
#include <pthread.h>
#include <string.h>

#include "engine/scene.h"

/* OpenCL merges a reduction's partial results in a second launch. The CPU counts none. */
static void assert_one_launch(pxf_scene *s, bool reduces)
{
    static const uint64_t plain[] = {[PXF_CPU] = 0, [PXF_CUDA] = 1, [PXF_OPENCL] = 1};
    pxf_device_kind kind = pxf_device_describe(s->device)->kind;
    assert_ok(pxf_prepare(s->p));
    uint64_t before = pxf_device_kernel_counts(s->device).launched;
    assert_ok(pxf_run(s->p, NULL));
    assert_int_equal(pxf_device_kernel_counts(s->device).launched - before,
                     plain[kind] + (reduces && kind == PXF_OPENCL));
}

static void assert_one_pass(pxf_scene *s, bool reduces)
{
    assert_one_launch(s, reduces);
    const char *text = NULL;
    assert_ok(pxf_explain(s->p, &text));
    assert_contains(text, "stage 1");
    assert_null(strstr(text, "stage 2"));
}

static void a_chain_with_all_its_statistics_is_one_launch(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value raw = pxf_scene_input(&s, SHAPE(PXF_U16, 640, 480, 1), NUMBERS(0, 1024, 2048, 4096));
    pxf_value truth = pxf_scene_input(&s, SHAPE(PXF_F32, 640, 480, 1), NUMBERS(2));
    pxf_value metres = pxf_mul(raw, pxf_real(s.p, 0x1p-10));
    pxf_value error = pxf_sub(pxf_keep(metres, pxf_real(s.p, 0.3), pxf_real(s.p, 8)), truth);
    pxf_test_image *out = pxf_scene_output(&s, error);
    pxf_value count = pxf_count(error, NULL);
    pxf_value magnitude = pxf_mean(pxf_abs(error), NULL);
    pxf_value close = pxf_count_in_range(error, pxf_int(s.p, -1), pxf_int(s.p, 1), NULL);
    pxf_value worst = pxf_argmax(error, NULL);
    pxf_stats(error, NULL);
    pxf_std(error, NULL);
    pxf_rms(error, NULL);
    assert_one_pass(&s, true);
    assert_samples(out, NAN, -1, 0, 2);
    assert_result(count, 640 * 360);
    assert_result(magnitude, 1);
    assert_result(close, 640 * 240);
    assert_result(worst, 3, 0);
    pxf_scene_close(&s);
}

static void maths_around_a_resize_is_one_launch(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value frames =
        pxf_scene_input(&s, (pxf_shape){PXF_U8, 192, 108, 3, 2}, NUMBERS(10, 20, 30));
    pxf_value small =
        pxf_resize(pxf_cast(frames, PXF_F32), 80, 45, &(pxf_resize_params){.no_antialias = true});
    pxf_value centred = pxf_sub(small, pxf_reals(s.p, (double[]){8, 16, 24}, 3));
    pxf_test_image *out =
        pxf_scene_blank(&s, (pxf_shape){PXF_F32, 80, 45, 3, 2}, &(pxf_test_layout){.planar = true});
    pxf_output(pxf_mul(centred, pxf_real(s.p, 0.5)), &out->image);
    assert_one_pass(&s, false);
    assert_samples_near(out, 1e-4, 1, 2, 3);
    pxf_scene_close(&s);
}

static void assert_no_workspace(pxf_scene *s)
{
    size_t size = 1;
    assert_ok(pxf_workspace_size(s->p, &size));
    assert_int_equal(size, 0);
}

static void surfaces_become_a_detectors_batch_in_one_launch(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value y = pxf_scene_input(&s, (pxf_shape){PXF_U8, 192, 108, 1, 4}, NUMBERS(235));
    pxf_value uv = pxf_scene_input(&s, (pxf_shape){PXF_U8, 96, 54, 2, 4}, NUMBERS(128));
    pxf_value boxed =
        pxf_letterbox(pxf_from_nv12(y, uv, PXF_BT709, PXF_RANGE_LIMITED), 80, 80, NULL);
    pxf_value centred = pxf_sub(boxed, pxf_reals(s.p, (double[]){127, 111, 95}, 3));
    pxf_test_image *out =
        pxf_scene_blank(&s, (pxf_shape){PXF_F16, 80, 80, 3, 4}, &(pxf_test_layout){.planar = true});
    pxf_output(pxf_cast(pxf_div(centred, pxf_real(s.p, 64)), PXF_F16), &out->image);
    assert_one_pass(&s, false);
    assert_no_workspace(&s);
    assert_true(pxf_test_image_pull(out));
    for (int64_t i = 0; i < pxf_test_sample_count(&out->host); i++) {
        int64_t row = i / 3 / 80 % 80;
        long double level = row >= 17 && row < 17 + 45 ? 255 : 114;
        assert_near(pxf_test_get(out, i), (level - 127 + i % 3 * 16) / 64, 0);
    }
    pxf_scene_close(&s);
}

/* The CPU first works out tables of taps, in stages of their own. */
static void boxes_are_cut_in_one_launch_and_new_ones_compile_nothing(void **state)
{
    enum { MOST = 100, SIDE = 16 };
    static float boxes[MOST][4];
    pxf_scene s = pxf_scene_open(*state);
    pxf_value frame = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 90, 3), NUMBERS(1, 2, 3, 4, 5, 6));
    pxf_list list = {.data = boxes, .type = PXF_F32, .rows = 2, .columns = 4};
    pxf_value input = pxf_input_list(s.p, &list);
    pxf_value cut = pxf_mul(pxf_crop_resize(frame, input, SIDE, SIDE, PXF_XYWH), pxf_real(s.p, 2));
    pxf_shape shape = {PXF_F32, SIDE, SIDE, 3, 2};
    pxf_value output = pxf_output(cut, &pxf_scene_blank(&s, shape, NULL)->image);
    assert_one_launch(&s, false);
    uint64_t made = pxf_test_kernels_made(*state);

    static const int32_t counts[] = {2, MOST, 1, 7};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int side = i % 2 ? 0 : 1;
        for (int32_t k = 0; k < MOST; k++)
            boxes[k][0] = 9.0F * (float)side;
        shape.batch = list.rows = counts[i];
        pxf_test_image *out = pxf_scene_blank(&s, shape, NULL);
        pxf_bind_list(input, &list);
        pxf_bind(output, &out->image);
        assert_one_launch(&s, false);
        assert_samples(out, 2 + 6 * side, 4 + 6 * side, 6 + 6 * side);
    }
    assert_int_equal(pxf_test_kernels_made(*state), made);
    pxf_scene_close(&s);
}

static void marking_holes_and_halving_is_one_launch(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value raw = pxf_scene_input(&s, SHAPE(PXF_U16, 640, 480, 1), NUMBERS(0, 0, 0, 2048));
    pxf_value metres = pxf_mul(pxf_valid(raw, PXF_NONE), pxf_real(s.p, 0x1p-10));
    pxf_test_image *out = pxf_scene_output(&s, pxf_decimate(metres, 2, PXF_NONE));
    assert_one_pass(&s, false);
    assert_no_workspace(&s);
    assert_samples(out, NAN, 2);
    pxf_scene_close(&s);
}

static void the_parts_of_a_stack_go_straight_to_the_output(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value parts[2];
    for (int32_t i = 0; i < 2; i++) {
        pxf_value frame =
            pxf_scene_input(&s, SHAPE(PXF_U8, 50 + 30 * i, 50 + 30 * i, 1), NUMBERS(7));
        parts[i] = pxf_letterbox(frame, 64, 64, NULL);
    }
    pxf_test_image *out = pxf_scene_output(&s, pxf_stack(parts, 2));
    assert_no_workspace(&s);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 7);
    pxf_scene_close(&s);
}

static size_t workspace_of_stack(pxf_device *device, int32_t count)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_value parts[12];
    for (int32_t i = 0; i < count; i++)
        parts[i] = pxf_scene_input(&s, SHAPE(PXF_F32, 64, 64, 1), NUMBERS(NAN, 7));
    for (int32_t i = 0; i < count; i++) {
        pxf_value filled = pxf_fill_holes(parts[i], 1, PXF_PICK_MAX);
        parts[i] = pxf_letterbox(pxf_minimum(filled, pxf_max(filled, NULL)), 8, 8,
                                 &(pxf_letterbox_params){.fill = pxf_int(s.p, 0)});
    }
    pxf_test_image *out = pxf_scene_output(&s, pxf_stack(parts, (size_t)count));
    size_t size = 0;
    assert_ok(pxf_workspace_size(s.p, &size));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 7);
    pxf_scene_close(&s);
    return size;
}

static void the_parts_of_a_stack_share_their_temporaries(void **state)
{
    assert_in_range(workspace_of_stack(*state, 12), 1, workspace_of_stack(*state, 2));
}

static void a_resize_is_stored_in_its_own_type_before_boxes_are_cut(void **state)
{
    enum { SIDE = 256 };
    FOR_TYPES (type, PXF_U8, PXF_I16, PXF_U8, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, SHAPE(type, 40, 40, 1), NUMBERS(7));
        pxf_value box = pxf_ints(s.p, (int64_t[]){3, 5, 90, 70}, 4);
        pxf_value cut = pxf_crop_resize(pxf_resize(a, SIDE, SIDE, NULL), box, 8, 8, PXF_XYWH);
        pxf_test_image *out = pxf_scene_output(&s, cut);
        size_t size = 0, stored = pxf_type_size(type) * SIDE * SIDE;
        assert_ok(pxf_workspace_size(s.p, &size));
        assert_in_range(size, stored, stored * 3 / 2);
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(out, 7);
        pxf_scene_close(&s);
    }
}

static void a_wide_border_is_not_filtered(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 40, 40, 1), NUMBERS(7));
    pxf_value boxed = pxf_pad(pxf_resize(a, 8, 8, NULL), 100, 0, 100, 0, pxf_int(s.p, 7));
    pxf_test_image *out = pxf_scene_output(&s, boxed);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 7);
    const char *text = NULL;
    assert_ok(pxf_explain(s.p, &text));
    assert_contains(text, ": 8x8, 1 image");
    pxf_scene_close(&s);
}

static void a_chain_of_5000_operations(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value x = pxf_scene_input(&s, SHAPE(PXF_F32, 33, 5, 1), NUMBERS(0, 1, 2));
    for (int i = 0; i < 2500; i++)
        x = pxf_sub(pxf_add(x, pxf_real(s.p, i + 1)), pxf_real(s.p, i));
    pxf_test_image *out = pxf_scene_output(&s, x);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 2500, 2501, 2502);
    pxf_scene_close(&s);
}

/* As a tree, each of these would have 2^60 nodes. */
static void shared_operands_are_computed_once(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value x = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 5, 1), NUMBERS(1, 3));
    pxf_value y = x;
    for (int i = 0; i < 60; i++) {
        x = pxf_add(x, x);
        y = pxf_add(y, pxf_flip_x(y));
    }
    pxf_test_image *doubled = pxf_scene_output(&s, x);
    pxf_test_image *folded = pxf_scene_output(&s, y);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(doubled, 0x1p60, 0x3p60);
    assert_samples(folded, 0x1p61);
    pxf_scene_close(&s);
}

/* Fused outright, 40 of these would read 4^40 taps, or 41 places, for each pixel. */
static void nested_resizes_and_crops_do_not_multiply(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value x = pxf_scene_input(&s, SHAPE(PXF_F32, 50, 5, 1), NUMBERS(3));
    pxf_value y = x;
    for (int32_t width = 49; width >= 10; width--) {
        x = pxf_resize(x, width, 5, &(pxf_resize_params){.no_antialias = true});
        y = pxf_add(pxf_crop(y, 0, 0, width, 5), pxf_crop(y, 1, 0, width, 5));
    }
    pxf_test_image *shrunk = pxf_scene_output(&s, x);
    pxf_test_image *summed = pxf_scene_output(&s, y);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples_near(shrunk, 1e-4, 3);
    assert_samples(summed, 0x3p40);
    pxf_scene_close(&s);
}

/* The first stage makes the one pixel, which must not be summed again wherever it goes. */
static void assert_summed_once(pxf_scene *s)
{
    const char *text = NULL;
    assert_ok(pxf_explain(s->p, &text));
    assert_contains(text, "stage 1: 1x1, 1 image\n");
    assert_ok(pxf_run(s->p, NULL));
}

enum { LONG = 20000 };

static void a_row_that_becomes_a_column_is_summed_once(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value row = pxf_scene_input(&s, SHAPE(PXF_U8, LONG, 1, 1), NUMBERS(10, 30));
    pxf_test_image *column = pxf_scene_output(&s, pxf_resize(row, 1, LONG, NULL));
    assert_summed_once(&s);
    assert_samples(column, 20);
    pxf_scene_close(&s);
}

static void a_long_sum_is_not_repeated_for_a_border_or_a_batch(void **state)
{
    for (int use = 0; use < 3; use++) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value column = pxf_scene_input(&s, SHAPE(PXF_U8, 1, LONG, 1), NUMBERS(10, 30));
        pxf_value batch = pxf_scene_input(&s, (pxf_shape){PXF_U8, 1, 1, 1, 50}, NUMBERS(2));
        pxf_value dot = pxf_resize(column, 1, 1, NULL);
        pxf_stat_params params = {.mask = use == 2 ? dot : PXF_NONE, .pool = PXF_POOL_ALL};
        pxf_value summed[] = {pxf_pad(dot, 0, LONG, 0, 0, PXF_NONE), pxf_add(batch, dot), batch};
        pxf_value sum = pxf_sum(summed[use], &params);
        assert_summed_once(&s);
        assert_result(sum, use == 0 ? 20 : use == 1 ? 50 * 22 : 50 * 2);
        pxf_scene_close(&s);
    }
}

static void explain_lists_the_stages_and_compiles_nothing(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_I16, 100, 10, 2), NUMBERS(1));
    pxf_test_image *out = pxf_scene_output(&s, pxf_sub(a, pxf_mean(a, NULL)));
    pxf_kernel_counts before = pxf_device_kernel_counts(*state);
    const char *text = NULL;
    assert_ok(pxf_explain(s.p, &text));
    assert_contains(text, "stage 1");
    assert_contains(text, "stage 2");
    assert_contains(text, "bytes");
    pxf_kernel_counts after = pxf_device_kernel_counts(*state);
    assert_memory_equal(&before, &after, sizeof before);
    assert_true(pxf_test_image_untouched(out));
    pxf_scene_close(&s);
}

static void crops_of_a_dear_image_do_not_store_all_of_it(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 2, 2, 1), NUMBERS(10, 30));
    pxf_value huge = pxf_resize(a, 100000, 100000, NULL);
    pxf_value left = pxf_mean(pxf_crop(huge, 0, 0, 8, 8), NULL);
    pxf_value gap = pxf_max(pxf_sub(pxf_crop(huge, 99000, 0, 8, 8), left), NULL);
    size_t size = 0;
    assert_ok(pxf_workspace_size(s.p, &size));
    assert_true(size < 16 << 20);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(gap, 20);
    pxf_scene_close(&s);
}

static void grey_that_two_stages_need_is_made_once(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value grey = pxf_gray(pxf_scene_input(&s, SHAPE(PXF_U8, 640, 480, 3), NUMBERS(10, 20, 30)));
    pxf_test_image *out = pxf_scene_output(&s, pxf_sub(grey, pxf_min(grey, NULL)));
    const char *text = NULL;
    assert_ok(pxf_explain(s.p, &text));
    assert_null(strstr(strstr(text, "stage 2"), "reads input"));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 0);
    pxf_scene_close(&s);
}

static void many_results_are_read_in_any_order(void **state)
{
    enum { RESULTS = 1000 };
    static pxf_value apart[RESULTS], chained[RESULTS];
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_U8, 2, 1, 1, 2}, NUMBERS(1, 2, 3, 4));
    pxf_value sums = pxf_sum(a, NULL);
    pxf_value total = pxf_sum(a, &(pxf_stat_params){.pool = PXF_POOL_BATCH});
    for (int i = 0; i < RESULTS; i++) {
        apart[i] = pxf_add(sums, pxf_int(s.p, i));
        chained[i] = pxf_add(i > 0 ? chained[i - 1] : total, total);
    }
    assert_ok(pxf_run(s.p, NULL));
    for (int i = RESULTS - 1; i >= 0; i--) {
        assert_result(apart[i], 3 + i, 7 + i);
        assert_result(chained[i], 20 + 10 * i);
    }
    pxf_scene_close(&s);
}

static void *prepare_pipeline(void *pipeline)
{
    return pxf_prepare(pipeline) == PXF_OK ? pipeline : NULL;
}

static void a_long_chain_of_statistics_needs_little_stack(void **state)
{
    pxf_scene s = pxf_scene_open(NULL); /* the host evaluates the chain, whatever the device */
    (void)state;
    pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_U8, 2, 1, 1, 2}, NUMBERS(1, 2, 3, 4));
    pxf_value x = pxf_sum(a, &(pxf_stat_params){.pool = PXF_POOL_BATCH});
    for (int i = 0; i < 9000; i++)
        x = pxf_abs(x);
    x = pxf_add(x, pxf_sum(a, NULL));

    pthread_attr_t attributes;
    pthread_t thread;
    void *prepared = NULL;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, 512 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, prepare_pipeline, s.p), 0);
    assert_int_equal(pthread_join(thread, &prepared), 0);
    pthread_attr_destroy(&attributes);
    assert_non_null(prepared);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(x, 13, 17);
    pxf_scene_close(&s);
}

/* The counters of these are 64 KiB, and a GPU may give a block no more than 48. */
static void histograms_keep_within_a_blocks_fast_memory(void **state)
{
    enum { BINS = 2048, HISTOGRAMS = 8 };
    pxf_scene s = pxf_scene_open(*state);
    for (int i = 0; i < HISTOGRAMS; i++)
        pxf_histogram(pxf_scene_input(&s, SHAPE(PXF_U16, 9, 1, 1), NUMBERS(i)), pxf_int(s.p, BINS),
                      pxf_int(s.p, 0), pxf_int(s.p, BINS), NULL);
    const char *text = NULL;
    assert_ok(pxf_explain(s.p, &text));
    assert_contains(text, "stage 2");
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_with_all_its_statistics_is_one_launch),
        cmocka_unit_test(maths_around_a_resize_is_one_launch),
        cmocka_unit_test(surfaces_become_a_detectors_batch_in_one_launch),
        cmocka_unit_test(boxes_are_cut_in_one_launch_and_new_ones_compile_nothing),
        cmocka_unit_test(marking_holes_and_halving_is_one_launch),
        cmocka_unit_test(the_parts_of_a_stack_go_straight_to_the_output),
        cmocka_unit_test(the_parts_of_a_stack_share_their_temporaries),
        cmocka_unit_test(a_resize_is_stored_in_its_own_type_before_boxes_are_cut),
        cmocka_unit_test(a_wide_border_is_not_filtered),
        cmocka_unit_test(a_chain_of_5000_operations),
        cmocka_unit_test(shared_operands_are_computed_once),
        cmocka_unit_test(nested_resizes_and_crops_do_not_multiply),
        cmocka_unit_test(a_row_that_becomes_a_column_is_summed_once),
        cmocka_unit_test(a_long_sum_is_not_repeated_for_a_border_or_a_batch),
        cmocka_unit_test(explain_lists_the_stages_and_compiles_nothing),
        cmocka_unit_test(crops_of_a_dear_image_do_not_store_all_of_it),
        cmocka_unit_test(grey_that_two_stages_need_is_made_once),
        cmocka_unit_test(many_results_are_read_in_any_order),
        cmocka_unit_test(a_long_chain_of_statistics_needs_little_stack),
        cmocka_unit_test(histograms_keep_within_a_blocks_fast_memory),
    };
    return RUN_ON_DEVICES(tests);
}
