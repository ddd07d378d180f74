/* Batches of mixed sizes: each image gets what it would get alone, and new sizes cost no new plan.
 */
#include "engine/scene.h"
#include "run/pipeline.h"

typedef int32_t size[2];

static void add_images(pxf_scene *s, pxf_shape shape, const size *sizes, size_t count,
                       pxf_image *out)
{
    pxf_test_random random = {count + (uint64_t)sizes[0][0]};
    for (size_t n = 0; n < count; n++) {
        shape.width = sizes[n][0];
        shape.height = sizes[n][1];
        pxf_test_layout layout = {.row_gap = (int32_t)n % 3, .lead = (int32_t)n % 2};
        pxf_test_image *image = pxf_scene_blank(s, shape, &layout);
        for (int64_t i = 0; i < pxf_test_sample_count(&image->host); i++)
            pxf_test_set(image, i,
                         shape.type == PXF_F32 && pxf_test_one_in(&random, 9)
                             ? NAN
                             : (long double)pxf_test_between(&random, 0, 255));
        pxf_test_image_push(image);
        out[n] = image->image;
    }
}

static pxf_value parsed(const char *text, pxf_value a)
{
    pxf_result *result;
    assert_ok(pxf_parse(a.pipeline, text, &(pxf_named_value){"a", a}, 1, &result));
    pxf_value value = result->value;
    pxf_result_free(&result);
    return value;
}

/* Runs the scene, and gives the samples or numbers of a value, which are yours to free. */
static double *outcome_of(pxf_scene *s, pxf_value value, size_t *count)
{
    pxf_value_info info;
    assert_ok(pxf_describe(value, &info));
    pxf_shape shape = info.shape;
    *count =
        (size_t)info.entries * (size_t)(shape.width * shape.height * shape.channels * shape.batch);
    double *numbers = pxf_test_alloc(*count, sizeof *numbers);
    const pxf_test_image *image = info.kind == PXF_IMAGE ? pxf_scene_output(s, value) : NULL;
    assert_ok(pxf_run(s->p, NULL));
    if (image)
        assert_true(pxf_test_image_pull(image));
    else
        assert_ok(pxf_read(value, NULL, numbers, *count));
    for (size_t i = 0; image && i < *count; i++)
        numbers[i] = (double)pxf_test_get(image, (int64_t)i);
    return numbers;
}

/* Image n of the batch's result is `alone` of images[n]. */
static void check_image(const char *alone, const pxf_image *image, const double *of_batch, size_t n,
                        double tolerance)
{
    pxf_scene s = pxf_scene_open(NULL);
    size_t count;
    double *expected = outcome_of(&s, parsed(alone, pxf_input(s.p, image)), &count);
    for (size_t i = 0; i < count; i++)
        assert_near(of_batch[n * count + i], expected[i], tolerance);
    free(expected);
    pxf_scene_close(&s);
}

/* What each gets alone is worked out on the CPU, as all devices give the same bits. */
static void check_as_alone(pxf_device *device, const char *text, pxf_shape shape, const size *sizes,
                           size_t count, double tolerance)
{
    pxf_scene s = pxf_scene_open(device), host = pxf_scene_open(NULL);
    pxf_image images[8], on_host[8];
    add_images(&s, shape, sizes, count, images);
    add_images(&host, shape, sizes, count, on_host);
    size_t total;
    pxf_test_context("%s", text);
    double *numbers = outcome_of(&s, parsed(text, pxf_input_batch(s.p, images, count)), &total);
    for (size_t n = 0; n < count; n++) {
        pxf_test_context("%s of %s, image %zu", text, pxf_type_name(shape.type), n);
        check_image(text, &on_host[n], numbers, n, tolerance);
    }
    free(numbers);
    pxf_scene_close(&host);
    pxf_scene_close(&s);
}

static const size odd_sizes[] = {{37, 23}, {1, 1}, {300, 140}, {2, 70}, {16, 12}, {131, 1}};

static void each_image_gets_what_it_would_alone(void **state)
{
    static const char *const texts[] = {
        "a.resize(16, 12)",
        "a.gaussian(1.5).resize(9, 31, method='cubic')",
        "a.resize(shorter=20).center_crop(24, 16)",
        "a.letterbox(20, 24, antialias=True)",
        "(a - a.mean() + a.width - a.coord_y()).cast(u8).resize(8, 8, method='nearest')",
        "a.rot90().pad(3, 0, 1, 2, border='reflect').erode(2).center_crop(30, 30)",
        "a.rotate(25, expand=True).sum()",
        "a.flip_x().median_filter(1).pyr_down().argmax()",
        /* The rest are tried on a GPU only when asked for. */
        "a.resize(5, 7, method='lanczos', antialias=False)",
        "a.resize(5, 7, method='lower')",
        "a.resize(40, 3, align='corners')",
        "a.warp([[1, 0.3, -2], [0.1, 0.8, 1]], 33, 17, method='cubic', border='wrap')",
        "a.shift(3, -2, border='wrap').absdiff(a).sobel(1, 0).sum()",
        "a.equalize().decimate(3).histogram(7)",
        "a.bilateral(2, 1, 30).dilate(20, shape='disc').median()",
        "a.transpose().flip_y().quantile([0.1, 0.9])",
        "a.crop(0, 0, 1, 1)",
        "a.resize(8, 8).flip_x().gaussian(1)",
    };
    size_t count = pxf_test_is_thorough(*state) ? COUNT_OF(texts) : 8;
    for (size_t i = 0; i < count; i++)
        check_as_alone(*state, texts[i], SHAPE(PXF_U8, 0, 0, 3), odd_sizes, COUNT_OF(odd_sizes), 0);
}

static void holes_and_many_channels(void **state)
{
    check_as_alone(*state, "a.resize(16, 12)", SHAPE(PXF_F32, 0, 0, 1), odd_sizes, 6, 1e-3);
    check_as_alone(*state, "a.gaussian(1).fill_holes(2).mean()", SHAPE(PXF_F32, 0, 0, 1), odd_sizes,
                   6, 1e-9);
    check_as_alone(*state, "a.resize(6, 5)", SHAPE(PXF_U8, 0, 0, 7), odd_sizes, 6, 0);
    check_as_alone(*state, "a.argmax(axis='channels').sum()", SHAPE(PXF_U8, 0, 0, 7), odd_sizes, 6,
                   0);
}

/* More taps than a ring of rows holds, and than a piece of a row does. */
static void one_image_may_be_far_larger_than_the_rest(void **state)
{
    static const size sizes[] = {{9, 9}, {1500, 5}, {70, 400}, {40, 30}};
    check_as_alone(*state, "a.resize(4, 3)", SHAPE(PXF_U8, 0, 0, 3), sizes, 4, 0);
    check_as_alone(*state, "a.resize(100, 20)", SHAPE(PXF_U8, 0, 0, 3), sizes, 4, 0);
}

/* A GPU has a loop for each small count of taps, which loads words except in the outer rows. */
static void every_count_of_taps(void **state)
{
    static const size narrow[] = {{8, 9}, {11, 30}, {15, 9}, {19, 22}, {23, 17}, {27, 40}};
    static const size wide[] = {{31, 9}, {35, 21}, {39, 13}, {43, 33}};
    for (int32_t channels = 1; channels <= 3; channels += 2) {
        const char *text = channels == 3 ? "a.resize(8, 9)" : "a.flip_y().resize(8, 9)";
        check_as_alone(*state, text, SHAPE(PXF_U8, 0, 0, channels), narrow, COUNT_OF(narrow), 0);
        check_as_alone(*state, text, SHAPE(PXF_U8, 0, 0, channels), wide, COUNT_OF(wide), 0);
    }
}

static void each_image_takes_its_own_side_of_a_where(void **state)
{
    static const char text[] = "b = where(a.width > 20, a.gaussian(1), a);"
                               "c = where(a.height > 20, (b * 0.5).sqrt().cast(u8), b.erode(1));"
                               "where(a.width > 100, (c - c.mean()).abs().cast(u8), c).sum()";
    check_as_alone(*state, text, SHAPE(PXF_U8, 0, 0, 3), odd_sizes, COUNT_OF(odd_sizes), 0);
}

static void boxes_are_cut_from_the_images_that_an_index_picks(void **state)
{
    static const char *const crops[] = {"a.crop(100, 20, 150, 99).resize(12, 10)",
                                        "a.crop(3, 2, 30, 20).resize(12, 10).flip_x()",
                                        "a.resize(12, 10)"};
    static const size_t picks[] = {2, 0, 1};
    pxf_scene s = pxf_scene_open(*state), host = pxf_scene_open(NULL);
    pxf_image images[6], on_host[6];
    add_images(&s, SHAPE(PXF_U8, 0, 0, 3), odd_sizes, 6, images);
    add_images(&host, SHAPE(PXF_U8, 0, 0, 3), odd_sizes, 6, on_host);
    size_t total;
    double *numbers =
        outcome_of(&s,
                   parsed("a.crop_resize([[100, 20, 150, 99], [33, 2, -30, 20], [0, 0, 1, 1]], "
                          "12, 10, antialias=True, index=[2, 0, 1], isolate=True)",
                          pxf_input_batch(s.p, images, 6)),
                   &total);
    for (size_t n = 0; n < COUNT_OF(picks); n++)
        check_image(crops[n], &on_host[picks[n]], numbers, n, 0);
    free(numbers);
    pxf_scene_close(&host);
    pxf_scene_close(&s);
}

static void new_sizes_and_counts_keep_the_plan(void **state)
{
    static const char text[] = "(a.gaussian(1) / a.mean()).resize(8, 6, method='nearest')";
    pxf_scene kept = pxf_scene_open(*state);
    pxf_test_random random = {5};
    pxf_value input = PXF_NONE, output = PXF_NONE;
    uint64_t kernels = 0, launches = 0;
    for (int round = 0; round < 24; round++) {
        size_t count = round == 0 ? 3 : (size_t)pxf_test_between(&random, 1, 8);
        size sizes[8];
        for (size_t n = 0; n < count; n++)
            for (int axis = 0; axis < 2; axis++)
                sizes[n][axis] = (int32_t)pxf_test_between(&random, 2, 10 + 9 * round);
        pxf_scene s = pxf_scene_open(*state), host = pxf_scene_open(NULL);
        pxf_image images[8], on_host[8];
        add_images(&s, SHAPE(PXF_U8, 0, 0, 1), sizes, count, images);
        add_images(&host, SHAPE(PXF_U8, 0, 0, 1), sizes, count, on_host);
        pxf_test_image *out =
            pxf_scene_blank(&s, (pxf_shape){PXF_F32, 8, 6, 1, (int32_t)count}, NULL);
        if (round == 0) {
            input = pxf_input_batch(kept.p, images, count);
            output = pxf_output(parsed(text, input), &out->image);
        }
        pxf_bind_batch(input, images, count);
        pxf_bind(output, &out->image);
        uint64_t before = pxf_device_kernel_counts(*state).launched;
        assert_ok(pxf_run(kept.p, NULL));
        uint64_t launched = pxf_device_kernel_counts(*state).launched - before;
        kernels = round == 0 ? pxf_test_kernels_made(*state) : kernels;
        launches = round == 0 ? launched : launches;
        assert_int_equal(pxf_test_kernels_made(*state), kernels);
        assert_int_equal(launched, launches);
        assert_int_equal(kept.p->prepared.snapshot.mixed_count, 3); /* as when it was planned */

        assert_true(pxf_test_image_pull(out));
        double numbers[8 * 8 * 6];
        for (int64_t i = 0; i < pxf_test_sample_count(&out->host); i++)
            numbers[i] = (double)pxf_test_get(out, i);
        for (size_t n = 0; n < count; n++)
            check_image(text, &on_host[n], numbers, n, 0);
        pxf_scene_close(&host);
        pxf_scene_close(&s);
    }
    pxf_scene_close(&kept);
}

static void a_view_of_a_batch_gives_each_of_its_images(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *all = pxf_scene_image(&s, (pxf_shape){PXF_U8, 1, 1, 1, 3}, NUMBERS(1, 2, 3));
    pxf_image images[2] = {pxf_scene_image(&s, SHAPE(PXF_U8, 5, 2, 1), NUMBERS(7))->image};
    assert_ok(pxf_view_batch(&all->image, 1, 2, &images[1]));
    pxf_value sums = pxf_sum(pxf_input_batch(s.p, images, 2), NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_result(sums, 70, 2, 3);
    pxf_scene_close(&s);
}

/* The chain is long, so that new sizes alone would lower only its start again. */
static void a_new_batch_brings_its_own_white(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_image image = pxf_scene_image(&s, SHAPE(PXF_U16, 1, 1, 1), NUMBERS(341))->image;
    pxf_value a = pxf_input_batch(s.p, &image, 1);
    pxf_test_image *out = pxf_scene_output(
        &s, parsed("a.center_crop(1, 1).flip_x().flip_y().transpose().rot90().flip_x().flip_y()"
                   ".transpose().rot90().convert(u8)",
                   a));
    for (int round = 0; round < 3; round++) {
        image.meta.white = round == 2 ? 1023 : 0;
        pxf_bind_batch(a, &image, 1);
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(out, round == 2 ? 85 : 1);
    }
    pxf_scene_close(&s);
}

static void an_output_may_overlap_one_of_the_images(void **state)
{
    static const char *const texts[] = {"a.flip_x().center_crop(2, 1)",
                                        "a.warp([[-1, 0, 1], [0, 1, 0]], 2, 1, method='nearest')"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_test_image *both =
            pxf_scene_image(&s, (pxf_shape){PXF_U8, 2, 1, 1, 2}, NUMBERS(1, 2, 3, 4));
        pxf_image images[2];
        for (int32_t n = 0; n < 2; n++)
            assert_ok(pxf_view_batch(&both->image, 1 - n, 1, &images[n]));
        pxf_output(parsed(texts[i], pxf_input_batch(s.p, images, 2)), &both->image);
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(both, 4, 3, 2, 1);
        pxf_scene_close(&s);
    }
}

static void check_refused(pxf_device *device, const pxf_image *images, size_t count,
                          const char *text, const char *words)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_result *result = NULL;
    pxf_named_value a = {"a", pxf_input_batch(s.p, images, count)};
    if (pxf_parse(s.p, text, &a, 1, &result) == PXF_OK)
        pxf_output(result->value, images);
    pxf_result_free(&result);
    assert_int_not_equal(pxf_run(s.p, NULL), PXF_OK);
    assert_contains(pxf_last_error(), words);
    pxf_scene_close(&s);
}

static void mistakes_name_the_image(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_image images[6];
    add_images(&s, SHAPE(PXF_U8, 0, 0, 3), odd_sizes, 6, images);
    check_refused(*state, images, 0, "a", "`images` is empty");
    check_refused(*state, images, 6, "a + 1", "`resize` it to one size first");
    check_refused(*state, images, 6, "a.sum(axis='x')", "`resize` it to one size first");
    check_refused(*state, images, 6, "a.crop(0, 0, 2, 2)", "images[1] is 1x1");
    check_refused(*state, images, 6, "a + a.pad(1, 0, 0, 0)",
                  "images[0] is 37x23 in `a` but 38x23");
    images[5].meta.white = 100;
    check_refused(*state, images, 6, "a", "images[5]: its alpha or its white level");
    images[4].channels = 1;
    check_refused(*state, images, 6, "a", "images[4]: it is 16x12 u8");
    images[3].width = PXF_MAX_MIXED_SIDE + 1;
    check_refused(*state, images, 6, "a", "images[3]: it is 65536x70");
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_image_gets_what_it_would_alone),
        cmocka_unit_test(holes_and_many_channels),
        cmocka_unit_test(one_image_may_be_far_larger_than_the_rest),
        cmocka_unit_test(every_count_of_taps),
        cmocka_unit_test(each_image_takes_its_own_side_of_a_where),
        cmocka_unit_test(boxes_are_cut_from_the_images_that_an_index_picks),
        cmocka_unit_test(new_sizes_and_counts_keep_the_plan),
        cmocka_unit_test(a_view_of_a_batch_gives_each_of_its_images),
        cmocka_unit_test(a_new_batch_brings_its_own_white),
        cmocka_unit_test(an_output_may_overlap_one_of_the_images),
        cmocka_unit_test(mistakes_name_the_image),
    };
    return RUN_ON_DEVICES(tests);
}
