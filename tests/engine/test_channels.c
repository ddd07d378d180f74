/* Many channels and long axes, at sizes that the random programs do not reach. */
#include "engine/scene.h"

static const pxf_stat_params along_channels = {.axis = PXF_AXIS_CHANNELS};

/* Whole numbers from `lowest` to `highest`, with a hole in place of one in `holes`, if that is not
 * 0. */
static pxf_test_image *random_image(pxf_scene *s, pxf_shape shape, bool planar, int32_t lowest,
                                    int32_t highest, int32_t holes)
{
    static const long double kinds[] = {NAN, INFINITY, -INFINITY};
    pxf_test_random random = {(uint64_t)shape.width * 31 + (uint64_t)shape.channels};
    pxf_test_image *image = pxf_scene_blank(s, shape, &(pxf_test_layout){.planar = planar});
    for (int64_t i = 0; i < pxf_test_sample_count(&image->host); i++)
        pxf_test_set(image, i,
                     holes > 0 && pxf_test_one_in(&random, holes)
                         ? kinds[i % 3]
                         : pxf_test_between(&random, lowest, highest));
    pxf_test_image_push(image);
    return image;
}

/* The samples of one result of a reduction. */
typedef struct line {
    long double sum, least, greatest;
    int64_t count, least_at, greatest_at;
} line;

static line line_of(const pxf_test_image *image, int64_t first, int64_t step, int64_t length)
{
    line l = {0, INFINITY, -INFINITY, 0, -1, -1};
    for (int64_t i = 0; i < length; i++) {
        long double sample = pxf_test_get(image, first + i * step);
        if (!isfinite(sample))
            continue;
        l.sum += sample;
        l.count++;
        l.least_at = sample < l.least ? i : l.least_at;
        l.greatest_at = sample > l.greatest ? i : l.greatest_at;
        l.least = fminl(l.least, sample);
        l.greatest = fmaxl(l.greatest, sample);
    }
    return l;
}

/* The labels, and how many there are of each, are those of the stored enlargement. */
static void check_labels(pxf_device *device, pxf_shape shape, const int32_t size[2],
                         pxf_method method, int32_t holes)
{
    pxf_test_context("%d rows to %d by method %d", shape.height, size[1], method);
    pxf_scene s = pxf_scene_open(device), stored = pxf_scene_open(device);
    const pxf_image *logits = &random_image(&s, shape, true, -99, 99, holes)->image;
    const pxf_resize_params params = {.method = method};
    pxf_test_image *large = pxf_scene_output(
        &stored, pxf_resize(pxf_input(stored.p, logits), size[0], size[1], &params));
    pxf_value value =
        pxf_argmax(pxf_resize(pxf_input(s.p, logits), size[0], size[1], &params), &along_channels);
    pxf_test_image *labels = pxf_scene_output(&s, value);
    pxf_value total = pxf_sum(value, &(pxf_stat_params){.pool = PXF_POOL_BATCH});
    assert_ok(pxf_run(stored.p, NULL));
    assert_ok(pxf_run(s.p, NULL));
    assert_true(pxf_test_image_pull(large) && pxf_test_image_pull(labels));
    long double expected_total = 0;
    for (int64_t i = 0; i < pxf_test_sample_count(&labels->host); i++) {
        int64_t expected = line_of(large, i * shape.channels, 1, shape.channels).greatest_at;
        assert_near(pxf_test_get(labels, i), expected, 0);
        expected_total += expected;
    }
    assert_result(total, expected_total);
    pxf_scene_close(&stored);
    pxf_scene_close(&s);
}

static void labels_of_an_enlargement(void **state)
{
    static const int32_t sizes[][2] = {{44, 36}, {50, 33}, {7, 39}, {23, 18}, {30, 301}, {5, 4}};
    const pxf_shape shape = {PXF_F16, 11, 9, 21, 2};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (int32_t holes = 0; holes <= 300; holes += 300)
            check_labels(*state, shape, sizes[i], PXF_LINEAR, holes);
    check_labels(*state, (pxf_shape){PXF_F32, 11, 9, 7, 1}, sizes[0], PXF_CUBIC, 300);
    check_labels(*state, (pxf_shape){PXF_U8, 11, 9, 150, 1}, sizes[1], PXF_NEAREST, 0);
    check_labels(*state, (pxf_shape){PXF_BF16, 1, 1, 9, 1}, sizes[0], PXF_LINEAR, 0);
}

static void the_first_of_the_highest_labels_is_found(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    const pxf_shape shape = {PXF_F32, 11, 9, 21, 1};
    pxf_value logits = pxf_input(s.p, &random_image(&s, shape, true, -99, 99, 0)->image);
    pxf_value value = pxf_argmax(pxf_resize(logits, 44, 72, NULL), &along_channels);
    pxf_test_image *labels = pxf_scene_output(&s, value);
    pxf_value place = pxf_argmax(value, NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_true(pxf_test_image_pull(labels));
    int64_t at = line_of(labels, 0, 1, pxf_test_sample_count(&labels->host)).greatest_at;
    lldiv_t expected = lldiv(at, 44);
    assert_result(place, expected.rem, expected.quot);
    pxf_scene_close(&s);
}

/* Samples that a resize only picks are no sum of its own, and each box has its own positions. */
static void resized_planes_are_summed(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    const pxf_stat_params along_batch = {.axis = PXF_AXIS_BATCH};
    pxf_value batch = pxf_scene_input(&s, (pxf_shape){PXF_F32, 2, 1, 1, 7}, NUMBERS(1, 10));
    pxf_value wide = pxf_resize(batch, 4, 1, &(pxf_resize_params){.method = PXF_NEAREST});
    pxf_test_image *picked = pxf_scene_output(&s, pxf_sum(wide, &along_batch));
    pxf_value row = pxf_scene_input(&s, SHAPE(PXF_F32, 6, 1, 1), NUMBERS(1, 1, 1, 20, 20, 20));
    pxf_value boxes = pxf_scene_list(&s, PXF_I32, 4, NUMBERS(0, 0, 2, 1, 4, 0, 2, 1));
    pxf_test_image *boxed =
        pxf_scene_output(&s, pxf_sum(pxf_crop_resize(row, boxes, 4, 2, PXF_XYWH), &along_batch));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(picked, 7, 7, 70, 70);
    assert_samples(boxed, 21);
    pxf_scene_close(&s);
}

static size_t workspace_for_labels(pxf_device *device, int32_t classes)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_image *logits = &pxf_scene_blank(&s, (pxf_shape){PXF_F16, 32, 32, classes, 2},
                                         &(pxf_test_layout){.planar = true})
                             ->image;
    pxf_scene_output(
        &s, pxf_argmax(pxf_resize(pxf_input(s.p, logits), 128, 128, NULL), &along_channels));
    size_t bytes = 0;
    assert_ok(pxf_workspace_size(s.p, &bytes));
    assert_ok(pxf_prepare(s.p));
    pxf_scene_close(&s);
    return bytes;
}

static void labels_need_no_temporary_and_one_kernel_serves_any_classes(void **state)
{
    assert_in_range(workspace_for_labels(*state, 21), 0, 4096); /* for the resize's tables */
    uint64_t kernels = pxf_test_kernels_made(*state);
    assert_in_range(workspace_for_labels(*state, 150), 0, 4096);
    assert_int_equal(pxf_test_kernels_made(*state), kernels);
}

static void assert_position(pxf_position actual, int64_t pixel, int32_t width)
{
    assert_int_equal((int64_t)actual.y * width + actual.x, pixel);
}

static void check_summaries(pxf_device *device, pxf_shape shape, bool planar)
{
    pxf_test_context("%d channels of %s", shape.channels, pxf_type_name(shape.type));
    pxf_scene s = pxf_scene_open(device);
    bool is_float = pxf_test_is_float(shape.type);
    pxf_test_image *image = random_image(&s, shape, planar, shape.type == PXF_U8 ? 0 : -32768,
                                         shape.type == PXF_U8 ? 255 : 32767, is_float ? 50 : 0);
    pxf_value stats = pxf_stats(pxf_input(s.p, &image->image), NULL);
    pxf_channel_summary *summaries = pxf_test_alloc((size_t)shape.channels, sizeof *summaries);
    assert_ok(pxf_run(s.p, NULL));
    int64_t images = 0;
    assert_ok(pxf_read_channel_stats(stats, NULL, summaries, (size_t)shape.channels, &images));
    assert_int_equal(images, 1);
    assert_fails(pxf_read_stats(stats, NULL, &(pxf_summary){0}, 1), PXF_INVALID,
                 "pxf_read_channel_stats");
    for (int32_t c = 0; c < shape.channels; c++) {
        line l = line_of(image, c, shape.channels, (int64_t)shape.width * shape.height);
        assert_int_equal(summaries[c].count, l.count);
        assert_near(summaries[c].sum, l.sum, 0);
        assert_near(summaries[c].min, l.least, 0);
        assert_near(summaries[c].max, l.greatest, 0);
        assert_position(summaries[c].argmin, l.least_at, shape.width);
        assert_position(summaries[c].argmax, l.greatest_at, shape.width);
    }
    free(summaries);
    pxf_scene_close(&s);
}

static void every_channel_has_its_summary(void **state)
{
    for (int planar = 0; planar < 2; planar++) {
        check_summaries(*state, SHAPE(PXF_U8, 331, 203, 13), planar);
        check_summaries(*state, SHAPE(PXF_I16, 64, 41, 224), planar);
        check_summaries(*state, SHAPE(PXF_F32, 5, 3, PXF_MAX_CHANNELS), planar);
    }
}

/* Whether the rows are long or short, and whether or not the output is the input. */
static void each_packed_channel_gets_its_own_number(void **state)
{
    enum { CHANNELS = 9 };
    static const double offsets[CHANNELS] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    const pxf_shape shapes[] = {{PXF_F32, 4099, 3, CHANNELS, 2}, {PXF_F64, 37, 130, CHANNELS, 1}};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_test_image *before = random_image(&s, shapes[i / 2], false, -999, 999, 0);
        pxf_test_image *a = random_image(&s, shapes[i / 2], false, -999, 999, 0);
        pxf_test_image *out =
            i % 2 ? a
                  : pxf_scene_blank(
                        &s, shapes[i / 2],
                        &(pxf_test_layout){.flip_x = true, .left = 3, .channels_after = 1});
        pxf_output(pxf_add(pxf_input(s.p, &a->image), pxf_reals(s.p, offsets, CHANNELS)),
                   &out->image);
        assert_ok(pxf_run(s.p, NULL));
        assert_true(pxf_test_image_pull(out));
        for (int64_t n = 0; n < pxf_test_sample_count(&out->host); n++)
            assert_near(pxf_test_get(out, n), pxf_test_get(before, n) + offsets[n % CHANNELS], 0);
        pxf_scene_close(&s);
    }
}

static void check_axis(pxf_device *device, pxf_shape shape, pxf_axis axis, int64_t step,
                       int64_t length)
{
    pxf_test_context("axis %d of %s", axis, pxf_type_name(shape.type));
    pxf_scene s = pxf_scene_open(device);
    pxf_test_image *image =
        random_image(&s, shape, false, -120, 120, pxf_test_is_float(shape.type) ? 9 : 0);
    pxf_value a = pxf_input(s.p, &image->image);
    const pxf_stat_params params = {.axis = axis};
    pxf_test_image *sum = pxf_scene_output(&s, pxf_sum(a, &params)),
                   *least = pxf_scene_output(&s, pxf_argmin(a, &params)),
                   *greatest = pxf_scene_output(&s, pxf_argmax(a, &params));
    assert_ok(pxf_run(s.p, NULL));
    assert_true(pxf_test_image_pull(sum) && pxf_test_image_pull(least) &&
                pxf_test_image_pull(greatest));
    for (int64_t i = 0; i < pxf_test_sample_count(&sum->host); i++) {
        line l = line_of(image, i / step * step * length + i % step, step, length);
        assert_near(pxf_test_get(sum, i), l.sum, 0);
        assert_near(pxf_test_get(least, i), l.least_at, 0);
        assert_near(pxf_test_get(greatest, i), l.greatest_at, 0);
    }
    pxf_scene_close(&s);
}

static void long_axes_give_sums_and_the_first_of_a_tie(void **state)
{
    check_axis(*state, SHAPE(PXF_F32, 70001, 2, 3), PXF_AXIS_X, 3, 70001);
    if (pxf_test_is_cpu(*state)) /* too large for its cache */
        check_axis(*state, SHAPE(PXF_F32, 1201, 1205, 3), PXF_AXIS_Y, 3603, 1205);
    check_axis(*state, SHAPE(PXF_I8, 40009, 3, 1), PXF_AXIS_X, 1, 40009);
    check_axis(*state, SHAPE(PXF_I16, 3, 5003, 6), PXF_AXIS_Y, 18, 5003);
    check_axis(*state, SHAPE(PXF_F16, 3, 2, PXF_MAX_CHANNELS), PXF_AXIS_CHANNELS, 1,
               PXF_MAX_CHANNELS);
    check_axis(*state, (pxf_shape){PXF_F64, 4, 3, 2, 211}, PXF_AXIS_BATCH, 24, 211);
}

/* Zeros of both signs, holes and ties are all rare enough that some lines have none. */
static pxf_test_image *spotted_image(pxf_scene *s, pxf_shape shape, const pxf_test_layout *layout,
                                     pxf_test_random *random)
{
    static const long double spots[] = {NAN, INFINITY, -INFINITY, 0.0L, -0.0L, 0.0L, -0.0L};
    pxf_test_image *image = pxf_scene_blank(s, shape, layout);
    int32_t rarity = 1 << pxf_test_between(random, 0, 12);
    int32_t lowest = (int32_t)fmaxl(pxf_test_lowest(shape.type), -300),
            highest = (int32_t)fminl(pxf_test_highest(shape.type), 40000);
    lowest = pxf_test_one_in(random, 3) ? 1 : lowest;
    highest = lowest < 0 && pxf_test_one_in(random, 2) ? -1 : highest;
    for (int64_t i = 0; i < pxf_test_sample_count(&image->host); i++)
        pxf_test_set(image, i,
                     pxf_test_is_float(shape.type) && pxf_test_one_in(random, rarity)
                         ? spots[pxf_test_between(random, 0, COUNT_OF(spots) - 1)]
                         : pxf_test_between(random, lowest, highest));
    pxf_test_image_push(image);
    return image;
}

/* An extremum, with the sign that it has among zeros. */
static long double with_sign(const pxf_test_image *image, int64_t first, int64_t step,
                             int64_t length, long double extremum, bool is_least)
{
    for (int64_t i = 0; extremum == 0 && i < length; i++) {
        long double sample = pxf_test_get(image, first + i * step);
        extremum = sample == 0 && !signbit(sample) != is_least ? sample : extremum;
    }
    return isfinite(extremum) ? extremum : NAN;
}

static void check_lines(pxf_device *device, pxf_type type, int axis, pxf_test_random *random)
{
    static const pxf_axis axes[] = {PXF_AXIS_CHANNELS, PXF_AXIS_X, PXF_AXIS_Y, PXF_AXIS_BATCH};
    int32_t sides[] = {pxf_test_between(random, 1, 5), pxf_test_between(random, 1, 150),
                       pxf_test_between(random, 1, 3), pxf_test_between(random, 1, 2)};
    sides[axis] = pxf_test_between(random, 2,
                                   axis == 1                    ? 700
                                   : pxf_test_one_in(random, 2) ? 6
                                                                : 90);
    int64_t step = 1, length = sides[axis];
    for (int inner = 0; inner < axis; inner++)
        step *= sides[inner];
    pxf_test_context("axis %d of %d x %d x %d x %d %s", axis, sides[0], sides[1], sides[2],
                     sides[3], pxf_type_name(type));
    pxf_test_layout layout = pxf_test_one_in(random, 3)
                                 ? pxf_test_random_layout(random)
                                 : (pxf_test_layout){.planar = pxf_test_one_in(random, 2)};
    pxf_scene s = pxf_scene_open(device);
    pxf_test_image *image = spotted_image(
        &s, (pxf_shape){type, sides[1], sides[2], sides[0], sides[3]}, &layout, random);
    pxf_value a = pxf_input(s.p, &image->image);
    const pxf_stat_params along = {.axis = axes[axis]};
    const pxf_value values[] = {pxf_sum(a, &along),    pxf_mean(a, &along), pxf_argmin(a, &along),
                                pxf_argmax(a, &along), pxf_min(a, &along),  pxf_max(a, &along)};
    pxf_test_image *outs[COUNT_OF(values)];
    for (size_t n = 0; n < COUNT_OF(values); n++)
        outs[n] = pxf_scene_output(&s, values[n]);
    assert_ok(pxf_run(s.p, NULL));
    for (size_t n = 0; n < COUNT_OF(values); n++)
        assert_true(pxf_test_image_pull(outs[n]));
    for (int64_t i = 0; i < pxf_test_sample_count(&outs[0]->host); i++) {
        int64_t first = i / step * step * length + i % step;
        line l = line_of(image, first, step, length);
        assert_near(pxf_test_get(outs[0], i), pxf_test_round(outs[0]->host.type, l.sum), 0);
        assert_near(pxf_test_get(outs[1], i), l.sum / l.count, 1e-2);
        assert_near(pxf_test_get(outs[2], i), l.least_at, 0);
        assert_near(pxf_test_get(outs[3], i), l.greatest_at, 0);
        assert_true(pxf_test_same(pxf_test_get(outs[4], i),
                                  with_sign(image, first, step, length, l.least, true)));
        assert_true(pxf_test_same(pxf_test_get(outs[5], i),
                                  with_sign(image, first, step, length, l.greatest, false)));
    }
    pxf_scene_close(&s);
}

static void a_count_does_not_wrap_at_a_byte(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 2, 1, 256), NUMBERS(1));
    pxf_test_image *counts = pxf_scene_output(&s, pxf_count(a, &along_channels));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(counts, 256);
    pxf_scene_close(&s);
}

static void each_packed_channel_gets_its_own_shift(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_I32, 67, 3, 5), NUMBERS(4096));
    pxf_value counts = pxf_ints(s.p, (int64_t[]){0, 1, 2, 3, 4}, 5);
    pxf_test_image *out = pxf_scene_output(&s, pxf_shift_right(a, counts));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 4096, 2048, 1024, 512, 256);
    pxf_scene_close(&s);
}

static void lines_fold_alike_in_any_layout(void **state)
{
    static const pxf_type types[] = {PXF_F32, PXF_U8, PXF_F32, PXF_U16, PXF_F32, PXF_I16, PXF_I8};
    pxf_test_random random = pxf_test_random_start();
    for (uint64_t n = 0; n < pxf_test_case_count(*state, 560, 8, 28); n++)
        check_lines(*state, types[n % COUNT_OF(types)], (int)(n % 4), &random);
}

enum { PIXEL_PROGRAMS = 16 };

static pxf_value pixel_program(pxf_pipeline *p, int program, pxf_value a, pxf_shape shape)
{
    const pxf_stat_params along_y = {.axis = PXF_AXIS_Y};
    switch (program) {
    case 0:
        return pxf_gaussian(a, pxf_real(p, 1.2), NULL);
    case 1:
        return pxf_sub(pxf_box(a, 2, NULL), pxf_max(a, NULL));
    case 2:
        return pxf_erode(pxf_median_filter(a, 1, NULL), 2, NULL);
    case 3:
        return pxf_resize(a, shape.width / 3 + 1, shape.height * 2, NULL);
    case 4:
        return pxf_resize(a, shape.width * 2 + 1, shape.height / 2 + 1,
                          &(pxf_resize_params){.method = PXF_CUBIC});
    case 5:
        return pxf_resize(pxf_flip_x(a), shape.width + 9, shape.height,
                          &(pxf_resize_params){.method = PXF_NEAREST});
    case 6:
        return pxf_flip_x(a);
    case 7:
        return pxf_slice(a, PXF_AXIS_CHANNELS, shape.channels > 5, shape.channels > 6 ? 6 : 5, 1);
    case 8:
        return pxf_div(pxf_sub(a, pxf_mean(a, NULL)),
                       pxf_add(pxf_count(a, NULL), pxf_min(a, NULL)));
    case 9:
        return pxf_softmax(a);
    case 10:
        return pxf_shift(a, 3, -1, pxf_int(p, 7));
    case 11:
        return pxf_mean(a, &along_y);
    case 12:
        return pxf_argmax(a, &along_y);
    case 13:
        return pxf_dot(a, pxf_flip_y(a));
    case 14:
        return pxf_add(a, pxf_sum(a, &(pxf_stat_params){.pool = PXF_POOL_ALL}));
    default:
        return pxf_mul(a, pxf_max(a, &(pxf_stat_params){.axis = PXF_AXIS_X}));
    }
}

/* The samples are whole numbers, so their sums do not depend on the layout. */
static void check_layouts(pxf_device *device, int program, pxf_shape shape, int32_t holes)
{
    pxf_test_context("program %d on %dx%dx%d %s", program, shape.width, shape.height,
                     shape.channels, pxf_type_name(shape.type));
    pxf_scene scenes[] = {pxf_scene_open(device), pxf_scene_open(device)};
    pxf_test_image *outs[2];
    for (int planar = 0; planar < 2; planar++) {
        pxf_scene *s = &scenes[planar];
        pxf_value a = pxf_input(s->p, &random_image(s, shape, planar, 0, 120, holes)->image);
        pxf_value result = pixel_program(s->p, program, a, shape);
        pxf_value_info info;
        assert_ok(pxf_describe(result, &info));
        outs[planar] = pxf_scene_blank(s, info.shape, &(pxf_test_layout){.planar = planar});
        pxf_output(result, &outs[planar]->image);
        assert_ok(pxf_run(s->p, NULL));
        assert_true(pxf_test_image_pull(outs[planar]));
    }
    for (int64_t i = 0; i < pxf_test_sample_count(&outs[0]->host); i++)
        assert_near(pxf_test_get(outs[0], i), pxf_test_get(outs[1], i), 0);
    pxf_scene_close(&scenes[0]);
    pxf_scene_close(&scenes[1]);
}

static void packed_pixels_give_what_planes_do(void **state)
{
    static const pxf_type types[] = {PXF_F32, PXF_U8, PXF_U16, PXF_F32, PXF_F64};
    static const int32_t channels[] = {5, 8, 13, 21, 33, 70, 256};
    pxf_test_random random = pxf_test_random_start();
    for (uint64_t n = 0; n < pxf_test_case_count(*state, 10 * PIXEL_PROGRAMS, 0, PIXEL_PROGRAMS);
         n++) {
        pxf_shape shape = {types[n % COUNT_OF(types)],
                           .channels = channels[n % COUNT_OF(channels)]};
        shape.width = pxf_test_between(&random, 1, (n % 3 ? 1000 : 12000) / shape.channels);
        shape.height = pxf_test_between(&random, 1, n % 3 ? 70 : 9);
        shape.batch = pxf_test_between(&random, 1, 2);
        bool has_holes = pxf_test_is_float(shape.type) && pxf_test_one_in(&random, 2);
        check_layouts(*state, (int)(n % PIXEL_PROGRAMS), shape, has_holes ? 5 << n % 9 : 0);
    }
}

static void an_infinity_costs_a_packed_channel_no_extremum(void **state)
{
    enum { CHANNELS = 8, WIDTH = 2048 };
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *image = pxf_scene_image(&s, SHAPE(PXF_F32, WIDTH, 1, CHANNELS), NUMBERS(5));
    pxf_test_set(image, 0, 3);
    pxf_test_set(image, WIDTH * CHANNELS / 2, -INFINITY);
    pxf_test_image_push(image);
    pxf_value least = pxf_min(pxf_input(s.p, &image->image), NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(least, 3, 5, 5, 5, 5, 5, 5, 5);
    pxf_scene_close(&s);
}

static void a_setting_may_differ_from_image_to_image(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value impulses = pxf_scene_input(&s, (pxf_shape){PXF_F32, 3, 1, 1, 2}, NUMBERS(0, 1, 0));
    pxf_value sigmas = pxf_scene_input(&s, (pxf_shape){PXF_F32, 1, 1, 1, 2}, NUMBERS(0.5, 1));
    const pxf_gaussian_params params = {
        .radius = 1, .border = PXF_BORDER_CONSTANT, .fill = pxf_int(s.p, 0)};
    pxf_test_image *out = pxf_scene_output(&s, pxf_gaussian(impulses, sigmas, &params));
    assert_ok(pxf_run(s.p, NULL));
    assert_true(pxf_test_image_pull(out));
    assert_near(pxf_test_get(out, 0) / pxf_test_get(out, 1), expl(-2), 1e-6);
    assert_near(pxf_test_get(out, 3) / pxf_test_get(out, 4), expl(-0.5), 1e-6);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_of_an_enlargement),
        cmocka_unit_test(the_first_of_the_highest_labels_is_found),
        cmocka_unit_test(resized_planes_are_summed),
        cmocka_unit_test(labels_need_no_temporary_and_one_kernel_serves_any_classes),
        cmocka_unit_test(every_channel_has_its_summary),
        cmocka_unit_test(each_packed_channel_gets_its_own_number),
        cmocka_unit_test(long_axes_give_sums_and_the_first_of_a_tie),
        cmocka_unit_test(a_count_does_not_wrap_at_a_byte),
        cmocka_unit_test(each_packed_channel_gets_its_own_shift),
        cmocka_unit_test(lines_fold_alike_in_any_layout),
        cmocka_unit_test(packed_pixels_give_what_planes_do),
        cmocka_unit_test(an_infinity_costs_a_packed_channel_no_extremum),
        cmocka_unit_test(a_setting_may_differ_from_image_to_image),
    };
    return RUN_ON_DEVICES(tests);
}
