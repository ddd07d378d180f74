/* The flat modes, sizes and refusals, with no display. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "view/pixels.h"

#define SAMPLES(...) ((const double[]){__VA_ARGS__})
#define COLORS(...) ((const rgb[]){__VA_ARGS__})
#define DEFAULTS ((pxf_show_params){0})
#define MODE(name) ((pxf_show_params){.mode = PXF_SHOW_##name})
#define RANGE(lo, hi) ((pxf_show_params){.range = {lo, hi}})
#define NO_META ((pxf_meta){0})
#define STRAIGHT ((pxf_meta){.alpha = PXF_ALPHA_STRAIGHT})
#define PREMULTIPLIED ((pxf_meta){.alpha = PXF_ALPHA_PREMULTIPLIED})

enum { PAST_ANY_TEXTURE = 70001 };

static void check_row(pxf_type type, int width, int channels, const double *samples,
                      pxf_show_params params, const rgb *expected)
{
    pxf_test_context("%s, from %g", pxf_type_name(type), samples[0]);
    pxf_image image = pxf_test_row(type, width, channels, samples);
    pxf_image picture = pxf_test_screenshot(&image, params);
    for (int x = 0; x < width; x++)
        assert_pixel(&picture, x, 0, expected[x], 0);
    pxf_image_free(&picture);
    pxf_image_free(&image);
}

static void check_exact(int width, int height)
{
    pxf_test_context("%dx%d", width, height);
    pxf_image image = pxf_test_pattern(width, height);
    pxf_image picture = pxf_test_screenshot(&image, DEFAULTS);
    assert_same_picture(&picture, &image);
    pxf_image_free(&picture);
    pxf_image_free(&image);
}

static void a_screenshot_of_rgb_u8_is_the_image(void **state)
{
    (void)state;
    check_exact(1, 1);
    check_exact(333, 257);
    check_exact(8191, 3);
    check_exact(2, 4097);
}

static void gray_runs_from_the_minimum_to_the_maximum_but_for_u8(void **state)
{
    (void)state;
    const rgb *ramp = COLORS(GREY(0), GREY(51), GREY(255));
    check_row(PXF_U8, 2, 1, SAMPLES(10, 60), DEFAULTS, COLORS(GREY(10), GREY(60)));
    check_row(PXF_BOOL, 2, 1, SAMPLES(1, 1), DEFAULTS, COLORS(GREY(255), GREY(255)));
    check_row(PXF_U16, 3, 1, SAMPLES(1000, 1001, 1005), DEFAULTS, ramp);
    check_row(PXF_I8, 3, 1, SAMPLES(-128, -77, 127), DEFAULTS, ramp);
    check_row(PXF_U32, 3, 1, SAMPLES(4e9, 4e9 + 1, 4e9 + 5), DEFAULTS, ramp);
    check_row(PXF_F64, 3, 1, SAMPLES(1e12, 1e12 + 1, 1e12 + 5), DEFAULTS, ramp);
    check_row(PXF_F32, 3, 1, SAMPLES(-FLT_MAX, -0.6 * FLT_MAX, FLT_MAX), DEFAULTS, ramp);
    check_row(PXF_F64, 3, 1, SAMPLES(-DBL_MAX, -0.6 * DBL_MAX, DBL_MAX), DEFAULTS, ramp);
    check_row(PXF_F32, 2, 1, SAMPLES(7, 7), DEFAULTS, COLORS(GREY(0), GREY(0)));
}

static void a_range_sets_black_and_white(void **state)
{
    (void)state;
    check_row(PXF_U8, 3, 1, SAMPLES(5, 20, 99), RANGE(10, 60),
              COLORS(GREY(0), GREY(51), GREY(255)));
    check_row(PXF_F32, 2, 1, SAMPLES(1, 5), RANGE(5, 0), COLORS(GREY(204), GREY(0)));
    check_row(PXF_F16, 1, 3, SAMPLES(2, 4, 20), RANGE(0, 10), COLORS({51, 102, 255}));
}

static void a_mode_overrides_the_channels(void **state)
{
    (void)state;
    check_row(PXF_U8, 1, 3, SAMPLES(255, 0, 0), MODE(GRAY), COLORS(GREY(76)));
    check_row(PXF_U8, 1, 2, SAMPLES(40, 0), MODE(GRAY), COLORS(GREY(40)));
    check_row(PXF_U8, 1, 4, SAMPLES(1, 2, 3, 0), MODE(RGB), COLORS({1, 2, 3}));
    check_row(PXF_U8, 1, 3, SAMPLES(1, 2, 3), MODE(RGBA), COLORS({1, 2, 3}));
    check_row(PXF_U8, 1, 6, SAMPLES(1, 2, 3, 0, 0, 0), MODE(RGBA), COLORS({1, 2, 3}));
    check_row(PXF_F32, 2, 1, SAMPLES(0.2, 0.4), MODE(RGB), COLORS(GREY(51), GREY(102)));
}

static void holes_are_magenta_and_leave_the_range_alone(void **state)
{
    (void)state;
    check_row(PXF_F32, 5, 1, SAMPLES(NAN, 2, INFINITY, 3, -INFINITY), DEFAULTS,
              COLORS(MAGENTA, GREY(0), MAGENTA, GREY(255), MAGENTA));
    check_row(PXF_F64, 2, 1, SAMPLES(NAN, NAN), DEFAULTS, COLORS(MAGENTA, MAGENTA));
    check_row(PXF_F16, 2, 3, SAMPLES(0, 0, NAN, 0, 1, 0), DEFAULTS, COLORS(MAGENTA, {0, 255, 0}));
    check_row(PXF_F32, 2, 4, SAMPLES(NAN, 0, 0, 0, 0, 0, 0, NAN), DEFAULTS,
              COLORS(MAGENTA, MAGENTA));
    check_row(PXF_F32, 1, 4, SAMPLES(0, 1, 0, NAN), MODE(RGB), COLORS({0, 255, 0}));
    check_row(PXF_BF16, 2, 6, SAMPLES(1, 0, 0, 0, 0, NAN, 1, 0, 0, 1, 1, 1), DEFAULTS,
              COLORS(MAGENTA, {255, 0, 0}));
    check_row(PXF_F32, 1, 6, SAMPLES(0, 1, 0, 0, 0, NAN), MODE(RGB), COLORS({0, 255, 0}));
}

/* One pixel, over a square of the board whose grey is 153. */
static void check_meaning(pxf_type type, int channels, const double *samples, pxf_meta meta,
                          pxf_show_params params, rgb expected)
{
    pxf_test_context("%s, from %g", pxf_type_name(type), samples[0]);
    pxf_image image = pxf_test_row(type, 1, channels, samples);
    image.meta = meta;
    pxf_image picture = pxf_test_screenshot(&image, params);
    assert_pixel(&picture, 0, 0, expected, 1);
    pxf_image_free(&picture);
    pxf_image_free(&image);
}

static void the_last_channel_is_what_the_image_says(void **state)
{
    (void)state;
    const double *samples = SAMPLES(102, 0, 51, 102);
    check_meaning(PXF_U8, 4, samples, STRAIGHT, DEFAULTS, (rgb){133, 92, 112});
    check_meaning(PXF_U8, 4, samples, PREMULTIPLIED, DEFAULTS, (rgb){194, 92, 143});
    check_meaning(PXF_U8, 4, samples, NO_META, DEFAULTS, (rgb){102, 0, 51});
    check_meaning(PXF_U8, 4, samples, NO_META, MODE(RGBA), (rgb){133, 92, 112});
    check_meaning(PXF_F32, 2, SAMPLES(0, 0), PREMULTIPLIED, RANGE(-1, 1), GREY(153));
}

static void white_is_the_images_own(void **state)
{
    (void)state;
    pxf_meta ten_bits = {.white = 1023}, percent = {.white = 100, .alpha = PXF_ALPHA_STRAIGHT};
    check_meaning(PXF_U16, 3, SAMPLES(1023, 0, 341), ten_bits, DEFAULTS, (rgb){255, 0, 85});
    check_meaning(PXF_U16, 1, SAMPLES(341), ten_bits, DEFAULTS, GREY(85));
    check_meaning(PXF_U8, 2, SAMPLES(20, 100), percent, DEFAULTS, GREY(51));
}

static void linear_light_goes_through_the_srgb_curve(void **state)
{
    (void)state;
    pxf_show_params linear = {.linear = true}, exposed = {.linear = true, .range = {0, 4}};
    check_meaning(PXF_F32, 3, SAMPLES(0.18, 0.002, 9), NO_META, linear, (rgb){118, 7, 255});
    check_meaning(PXF_F32, 3, SAMPLES(0.18, 0.002, 9), (pxf_meta){.linear = true},
                  (pxf_show_params){0}, (rgb){118, 7, 255});
    check_meaning(PXF_F16, 3, SAMPLES(2, -1, 4), NO_META, exposed, (rgb){188, 0, 255});
    /* An edge of the board's own grey leaves no fringe, and a glow needs no alpha. */
    check_meaning(PXF_F32, 2, SAMPLES(0.3185 / 2, 0.5), PREMULTIPLIED, linear, GREY(153));
    check_meaning(PXF_F32, 2, SAMPLES(0.3185, 0.5), STRAIGHT, linear, GREY(153));
    check_meaning(PXF_F32, 4, SAMPLES(0.1, 0, 0, 0), PREMULTIPLIED, linear, (rgb){242, 153, 153});
}

/* Shrinks an image with one hole to 64x36, and gives the number of magenta pixels. */
static int count_magenta(int width, int height, int hole_x, int hole_y)
{
    pxf_test_context("%dx%d, at (%d, %d)", width, height, hole_x, hole_y);
    pxf_image image = pxf_test_blank(PXF_F32, width, height, 1);
    *(float *)pxf_image_at(&image, hole_x, hole_y, 0, 0) = NAN;
    pxf_image picture = pxf_test_screenshot(&image, (pxf_show_params){.width = 64, .height = 36});
    double scale = fmin(64.0 / width, 36.0 / height);
    int count = 0;
    for (int y = 0; y < 36; y++) {
        for (int x = 0; x < 64; x++) {
            rgb pixel = pxf_test_pixel(&picture, x, y);
            if (pixel.r < 255 || pixel.g > 0 || pixel.b < 255)
                continue;
            assert_near(x + 0.5, 32 + (hole_x + 0.5 - width / 2.0) * scale, 1);
            assert_near(y + 0.5, 18 + (hole_y + 0.5 - height / 2.0) * scale, 1);
            count++;
        }
    }
    pxf_image_free(&picture);
    pxf_image_free(&image);
    return count;
}

static void a_screen_pixel_that_covers_a_hole_is_magenta(void **state)
{
    (void)state;
    assert_int_equal(count_magenta(384, 216, 6, 11), 1);
    assert_int_equal(count_magenta(96, 54, 1, 4), 4);   /* the hole lies on a corner of four */
    assert_int_equal(count_magenta(640, 327, 0, 0), 1); /* in rows that are rounded away */
    assert_int_equal(count_magenta(640, 327, 639, 326), 1);
    assert_int_equal(count_magenta(PAST_ANY_TEXTURE, 3, 50000, 0), 1);
}

static void alpha_is_over_a_chequerboard(void **state)
{
    (void)state;
    pxf_image image = pxf_test_blank(PXF_U8, 21, 19, 4);
    image.meta = STRAIGHT;
    pxf_image picture = pxf_test_screenshot(&image, DEFAULTS);
    for (int y = 0; y < 19; y++)
        for (int x = 0; x < 21; x++)
            assert_pixel(&picture, x, y, GREY((x / 8 + y / 8) % 2 ? 102 : 153), 0);
    pxf_image_free(&picture);
    pxf_image_free(&image);
}

static void an_enlarged_picture_has_square_pixels_and_keeps_its_shape(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(5, 4);
    pxf_image picture = pxf_test_screenshot(&image, (pxf_show_params){.width = 70, .height = 40});
    for (int y = 0; y < 40; y++)
        for (int x = 0; x < 70; x++)
            assert_pixel(
                &picture, x, y,
                x < 10 || x >= 60 ? BACKGROUND : pxf_test_pixel(&image, x / 10 - 1, y / 10), 0);
    pxf_image_free(&picture);
    pxf_image_free(&image);
}

/* One-pixel stripes on the left, and white on the right. */
static void check_shrunk(int width, int height)
{
    pxf_test_context("%dx%d", width, height);
    pxf_image image = pxf_test_blank(PXF_U8, width, height, 1);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            *(uint8_t *)pxf_image_at(&image, x, y, 0, 0) = x % 2 || x >= width / 2 ? 255 : 0;
    pxf_image picture = pxf_test_screenshot(&image, (pxf_show_params){.width = 100, .height = 41});
    for (int x = 0; x < 48; x++) {
        assert_pixel(&picture, x, 20, GREY(128), 3);
        assert_pixel(&picture, 99 - x, 20, GREY(255), 0);
    }
    assert_pixel(&picture, 50, 0, BACKGROUND, 0);
    pxf_image_free(&picture);
    pxf_image_free(&image);
}

static void a_shrunk_picture_is_averaged(void **state)
{
    (void)state;
    check_shrunk(704, 128);
}

static void an_image_past_the_texture_limit_is_shown(void **state)
{
    (void)state;
    check_exact(PAST_ANY_TEXTURE, 3);
    check_exact(3, PAST_ANY_TEXTURE);
    check_shrunk(PAST_ANY_TEXTURE, 3); /* a sliver, under a hundredth of a pixel high */
}

static void check_refused(const pxf_image *image, pxf_show_params params, const char *cause)
{
    pxf_image picture = {.width = 1};
    assert_int_equal(pxf_screenshot(image, &params, &picture), PXF_INVALID);
    assert_contains(pxf_last_error(), cause);
    assert_int_equal(picture.width, 0);
    assert_int_equal(pxf_show_with("refused", image, &params), PXF_INVALID);
    assert_contains(pxf_last_error(), cause);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(4, 4), batch = image, flat = image, picture;
    batch.batch = 2;
    flat.height = 0;
    check_refused(NULL, DEFAULTS, "image");
    check_refused(&flat, DEFAULTS, "show: ");
    check_refused(&batch, DEFAULTS, "pxf_view_batch");
    check_refused(&image, (pxf_show_params){.mode = (pxf_show_mode)9}, "mode");
    check_refused(&image, RANGE(3, 3), "range");
    check_refused(&image, RANGE(0, NAN), "range");
    check_refused(&image, (pxf_show_params){.intrinsics = {.fx = 500}}, "intrinsics");
    check_refused(&image, (pxf_show_params){.orbit = &(pxf_orbit){0, 91}}, "orbit");
    check_refused(&image, (pxf_show_params){.width = 10}, "size");
    assert_int_equal(pxf_show(NULL, &image, PXF_SHOW_AUTO), PXF_INVALID);
    assert_int_equal(pxf_screenshot(&image, NULL, &image), PXF_INVALID);

    pxf_show_params vast = {.width = INT32_MAX, .height = INT32_MAX};
    assert_int_equal(pxf_screenshot(&image, &vast, &picture), PXF_TOO_LARGE);
    assert_int_equal(pxf_window_open("vast", &vast), PXF_TOO_LARGE);
    assert_int_equal(pxf_visualize(&image, &vast), PXF_TOO_LARGE);
    assert_int_equal(pxf_visualize(NULL, NULL), PXF_INVALID);
    assert_int_equal(pxf_visualize(&flat, NULL), PXF_INVALID);
    assert_int_equal(pxf_visualize(&image, &RANGE(3, 3)), PXF_INVALID);
    assert_contains(pxf_last_error(), "visualize: the range");
    pxf_image_free(&image);
}

static void with_no_display_the_error_names_the_way_out(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(4, 4);
    assert_int_equal(pxf_show("nowhere", &image, PXF_SHOW_AUTO), PXF_NO_DEVICE);
    assert_contains(pxf_last_error(), "no display");
    assert_contains(pxf_last_error(), "--screenshot");
    assert_false(pxf_window_is_open("nowhere"));
    assert_int_equal(pxf_wait(0), PXF_KEY_NONE);
    pxf_window_close(NULL);
    assert_int_equal(pxf_visualize(&image, NULL), PXF_NO_DEVICE);
    assert_contains(pxf_last_error(), "no display");
    pxf_image_free(&image);
}

int main(void)
{
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    unsetenv("XDG_RUNTIME_DIR"); /* where Wayland would look for a default display */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_screenshot_of_rgb_u8_is_the_image),
        cmocka_unit_test(gray_runs_from_the_minimum_to_the_maximum_but_for_u8),
        cmocka_unit_test(a_range_sets_black_and_white),
        cmocka_unit_test(a_mode_overrides_the_channels),
        cmocka_unit_test(holes_are_magenta_and_leave_the_range_alone),
        cmocka_unit_test(the_last_channel_is_what_the_image_says),
        cmocka_unit_test(white_is_the_images_own),
        cmocka_unit_test(linear_light_goes_through_the_srgb_curve),
        cmocka_unit_test(a_screen_pixel_that_covers_a_hole_is_magenta),
        cmocka_unit_test(alpha_is_over_a_chequerboard),
        cmocka_unit_test(an_enlarged_picture_has_square_pixels_and_keeps_its_shape),
        cmocka_unit_test(a_shrunk_picture_is_averaged),
        cmocka_unit_test(an_image_past_the_texture_limit_is_shown),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(with_no_display_the_error_names_the_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
