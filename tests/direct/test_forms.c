/* Every row of the operation table has a one-call form, which gives what a pipeline gives. */
#include <math.h>
#include <string.h>

#include "support/devices.h"
#include "support/images.h"

enum { WIDTH = 9, HEIGHT = 5, MAX_RESULTS = 1024, MAX_ROWS = 256 };

/* The operands, as images and as the values of the pipeline that the next check runs. */
static pxf_test_image images[4];
static const pxf_image *const bytes = &images[0].image, *const others = &images[1].image,
                              *const reals = &images[2].image, *const flags = &images[3].image;
static pxf_pipeline *p;
static bool covered[MAX_ROWS];

static pxf_value in(const pxf_image *image)
{
    return pxf_input(p, image);
}

static void set_up(pxf_device *device)
{
    const pxf_type types[] = {PXF_U8, PXF_U8, PXF_F32, PXF_BOOL};
    pxf_test_random random = pxf_test_random_start();
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        pxf_shape shape = {types[i], WIDTH, HEIGHT, types[i] == PXF_BOOL ? 1 : 3, 2};
        images[i] = pxf_test_image_create(device, shape, NULL);
        for (int64_t at = 0; at < pxf_test_sample_count(&images[i].host); at++) {
            long double sample = pxf_test_between(&random, 0, types[i] == PXF_BOOL ? 1 : 9);
            if (types[i] == PXF_F32) /* different numbers of NaN and of infinities */
                sample = at % 7 == 0 ? NAN : at % 31 == 0 ? INFINITY : 0.7L * sample - 2;
            pxf_test_set(&images[i], at, sample);
        }
        pxf_test_image_push(&images[i]);
    }
    p = pxf_pipeline_create(device);
    memset(covered, 0, sizeof covered);
}

static void finish_check(const char *name)
{
    for (size_t i = 0; pxf_operation_at(i); i++) {
        assert_true(i < MAX_ROWS);
        covered[i] |= strcmp(pxf_operation_at(i)->name, name) == 0;
    }
    pxf_pipeline_destroy(&p);
    p = pxf_pipeline_create(bytes->device);
}

static void check_image(pxf_image *out, pxf_value expected)
{
    pxf_value_info info;
    pxf_image got;
    assert_ok(pxf_describe(expected, &info));
    assert_ok(pxf_image_download(out, NULL, &got));
    const pxf_shape shape = pxf_image_shape(&got);
    assert_memory_equal(&shape, &info.shape, sizeof shape);

    pxf_test_image stored = pxf_test_image_create(out->device, shape, NULL);
    pxf_output(expected, &stored.image);
    assert_ok(pxf_run(p, NULL));
    assert_true(pxf_test_image_pull(&stored));
    for (int64_t i = 0; i < pxf_test_sample_count(&got); i++)
        assert_near(pxf_test_load(got.type, pxf_test_sample_at(&got, i)), pxf_test_get(&stored, i),
                    0);
    pxf_test_image_destroy(&stored);
    pxf_image_free(&got);
    pxf_image_free(out);
}

static void check_results(pxf_type type, const void *got, pxf_value expected)
{
    double numbers[MAX_RESULTS] = {0};
    assert_ok(pxf_run(p, NULL));
    assert_ok(pxf_read(expected, NULL, numbers, MAX_RESULTS));
    for (size_t i = 0; i < MAX_RESULTS; i++)
        assert_near(pxf_test_load(type, (const char *)got + 8 * i), numbers[i], 0);
}

/* The rest are the arguments of pxf_image_NAME, up to its output. */
#define IMAGE(name, expected, ...)                            \
    do {                                                      \
        pxf_image out = {0};                                  \
        pxf_test_context(#name);                              \
        assert_ok(pxf_image_##name(__VA_ARGS__, &out, NULL)); \
        check_image(&out, expected);                          \
        finish_check(#name);                                  \
    } while (0)

#define RESULTS(name, type, sample, expected, ...)                  \
    do {                                                            \
        sample out[MAX_RESULTS] = {0};                              \
        pxf_test_context(#name);                                    \
        assert_ok(pxf_image_##name(__VA_ARGS__, out, MAX_RESULTS)); \
        check_results(type, out, expected);                         \
        finish_check(#name);                                        \
    } while (0)

#define UNARY(name, a) IMAGE(name, pxf_##name(in(a)), a)
#define WITH_INT(name, n) IMAGE(name, pxf_##name(in(bytes), pxf_int(p, n)), bytes, pxf_arg_int(n))
#define REALS(name) RESULTS(name, PXF_F64, double, pxf_##name(in(reals), NULL), reals, NULL)
#define INTS(name) RESULTS(name, PXF_I64, int64_t, pxf_##name(in(reals), NULL), reals, NULL)

static pxf_image made; /* by the form that `agrees` is about to judge */

/* False if the form and the pipeline both refuse these operands. */
static bool agrees(const char *name, pxf_status status, pxf_value expected)
{
    pxf_value_info info;
    pxf_test_context("%s", name);
    assert_int_equal(status, pxf_describe(expected, &info));
    if (status == PXF_OK)
        check_image(&made, expected);
    finish_check(status == PXF_OK ? name : "");
    return status == PXF_OK;
}

/* A plain operation is checked on the first of these operands that it takes. */
#define AGREES(name, expected, ...) \
    agrees(#name, pxf_image_##name(__VA_ARGS__, &made, NULL), expected)
#define PLAIN_UNARY(name)                                     \
    assert_true(AGREES(name, pxf_##name(in(reals)), reals) || \
                AGREES(name, pxf_##name(in(bytes)), bytes))
#define PLAIN_BINARY(name)                                                                       \
    assert_true(AGREES(name, pxf_##name(in(bytes), in(others)), bytes, pxf_arg_image(others)) || \
                AGREES(name, pxf_##name(in(bytes), pxf_int(p, 2)), bytes, pxf_arg_int(2)))
#define PLAIN_TERNARY(name)                                                              \
    assert_true(AGREES(name, pxf_##name(in(bytes), in(others), pxf_real(p, 6.5)), bytes, \
                       pxf_arg_image(others), pxf_arg_real(6.5)))

static void check_arithmetic_and_logic(void)
{
    // clang-format off
    /* Written by `make generate`: */
    PLAIN_BINARY(add); PLAIN_BINARY(sub); PLAIN_BINARY(mul); PLAIN_BINARY(div);
    PLAIN_BINARY(floor_div); PLAIN_BINARY(mod); PLAIN_UNARY(neg); PLAIN_UNARY(abs);
    PLAIN_UNARY(sign); PLAIN_BINARY(absdiff); PLAIN_UNARY(square); PLAIN_UNARY(floor);
    PLAIN_UNARY(ceil); PLAIN_UNARY(round); PLAIN_BINARY(minimum); PLAIN_BINARY(maximum);
    PLAIN_TERNARY(clamp); PLAIN_BINARY(shift_left); PLAIN_BINARY(shift_right); PLAIN_BINARY(pow);
    PLAIN_UNARY(sqrt); PLAIN_UNARY(exp); PLAIN_UNARY(log); PLAIN_UNARY(sin); PLAIN_UNARY(cos);
    PLAIN_BINARY(atan2); PLAIN_BINARY(hypot); PLAIN_UNARY(tanh); PLAIN_UNARY(sigmoid);
    PLAIN_BINARY(lt); PLAIN_BINARY(le); PLAIN_BINARY(gt); PLAIN_BINARY(ge); PLAIN_BINARY(eq);
    PLAIN_BINARY(ne); PLAIN_UNARY(isnan); PLAIN_UNARY(isfinite); PLAIN_BINARY(bit_and);
    PLAIN_BINARY(bit_or); PLAIN_BINARY(bit_xor); PLAIN_UNARY(bit_not); PLAIN_TERNARY(where);
    /* End of what it writes. */
    // clang-format on
    IMAGE(rsub, pxf_sub(pxf_int(p, 255), in(bytes)), bytes, pxf_arg_int(255));
    IMAGE(rdiv, pxf_div(pxf_real(p, 1), in(reals)), reals, pxf_arg_real(1));
    IMAGE(rpow, pxf_pow(pxf_int(p, 2), in(bytes)), bytes, pxf_arg_int(2));
    IMAGE(where, pxf_where(in(flags), in(bytes), pxf_int(p, -1)), flags, pxf_arg_image(bytes),
          pxf_arg_int(-1));
}

static void check_samples(void)
{
    IMAGE(cast, pxf_cast(in(bytes), PXF_F16), bytes, PXF_F16);
    IMAGE(cast, pxf_cast(in(reals), PXF_BF16), reals, PXF_BF16);
    IMAGE(convert, pxf_convert(in(bytes), PXF_U16), bytes, PXF_U16);
    IMAGE(reinterpret, pxf_reinterpret(in(reals), PXF_I32), reals, PXF_I32);
    const double color[] = {0.25, 0.5, 0.75};
    IMAGE(fill, pxf_fill(in(reals), pxf_reals(p, color, 3)), reals, pxf_arg_reals(color, 3));
    IMAGE(replace, pxf_replace(in(reals), pxf_real(p, NAN), pxf_int(p, 7)), reals,
          pxf_arg_real(NAN), pxf_arg_int(7));
    IMAGE(threshold, pxf_threshold(in(bytes), pxf_int(p, 4), PXF_NONE, pxf_int(p, 99)), bytes,
          pxf_arg_int(4), PXF_NO_ARG, pxf_arg_int(99));
    IMAGE(threshold, pxf_threshold(in(bytes), pxf_int(p, 4), pxf_int(p, 99), PXF_NONE), bytes,
          pxf_arg_int(4), pxf_arg_int(99), PXF_NO_ARG);
    IMAGE(mask, pxf_mask(in(bytes), in(flags), pxf_int(p, 50)), bytes, flags, pxf_arg_int(50));
    IMAGE(keep, pxf_keep(in(bytes), pxf_int(p, 2), pxf_int(p, 6)), bytes, pxf_arg_int(2),
          pxf_arg_int(6));
    const int16_t entries[256] = {5, -4, 3, -2, 1};
    const pxf_list table = {.data = entries, .type = PXF_I16, .rows = 256, .columns = 1};
    IMAGE(lut, pxf_lut(in(bytes), pxf_input_list(p, &table)), bytes, pxf_arg_list(&table));
}

static void check_channels_and_geometry(void)
{
    UNARY(to_srgb, reals);
    UNARY(from_srgb, reals);
    UNARY(to_hsv, reals);
    UNARY(from_hsv, reals);
    UNARY(gray, bytes);
    UNARY(rgb, flags);
    WITH_INT(rgba, 200);
    const int order[] = {2, 0};
    IMAGE(channels, pxf_channels(in(bytes), order, 2), bytes, order, 2);
    const pxf_image parts[] = {*flags, *bytes};
    IMAGE(merge, pxf_merge((pxf_value[]){in(flags), in(bytes)}, 2), parts, 2);
    IMAGE(crop, pxf_crop(in(bytes), 2, 1, 4, 3), bytes, 2, 1, 4, 3);
    UNARY(flip_x, bytes);
    UNARY(flip_y, bytes);

    IMAGE(resize, pxf_resize(in(reals), 4, 3, NULL), reals, 4, 3, NULL);
    for (int i = PXF_LINEAR; i <= PXF_AREA; i++) {
        const pxf_image_resize_params params = {(pxf_method)i, (pxf_align)((i + 2) % 4), i % 2,
                                                flags, (pxf_holes)(i / 3)};
        const pxf_resize_params same = {params.method, params.align, params.no_antialias, in(flags),
                                        params.holes};
        IMAGE(resize, pxf_resize(in(reals), 4, 3, &same), reals, 4, 3, &params);
    }

    const int32_t corners[][4] = {{1, 0, 6, 5}, {7, 3, 9, 9}};
    const pxf_list rects = {.data = corners, .type = PXF_I32, .rows = 2, .columns = 4};
    const int64_t red[] = {255, 0, 0};
    IMAGE(draw_rects,
          pxf_draw_rects(in(bytes), pxf_input_list(p, &rects), pxf_ints(p, red, 3), pxf_int(p, 2),
                         PXF_XYXY),
          bytes, &rects, pxf_arg_ints(red, 3), 2, PXF_XYXY);
    for (pxf_box_format format = PXF_XYWH; format <= PXF_XYXY; format++)
        IMAGE(crop_resize, pxf_crop_resize(in(bytes), pxf_input_list(p, &rects), 4, 3, format),
              bytes, &rects, 4, 3, format);
}

static void check_depth_frames(void)
{
    pxf_image depth;
    assert_ok(pxf_view_channels(reals, 1, 1, &depth));
    WITH_INT(valid, 3);
    UNARY(coord_x, bytes);
    UNARY(coord_y, bytes);
    IMAGE(shift, pxf_shift(in(bytes), 2, -1, pxf_int(p, 50)), bytes, 2, -1, pxf_arg_int(50));
    IMAGE(decimate, pxf_decimate(in(reals), 2, in(flags)), reals, 2, flags);
    IMAGE(bilateral, pxf_bilateral(in(&depth), 1, pxf_real(p, 2), pxf_real(p, 0.5)), &depth, 1, 2,
          0.5);
    IMAGE(fill_holes, pxf_fill_holes(in(reals), 1, PXF_PICK_MIN), reals, 1, PXF_PICK_MIN);
    IMAGE(colormap, pxf_colormap(in(&depth), NULL), &depth, NULL);
    const pxf_image_colormap_params params = {pxf_arg_int(-1), pxf_arg_int(3), PXF_PALETTE_VIRIDIS,
                                              pxf_arg_int(9)};
    const pxf_colormap_params same = {pxf_int(p, -1), pxf_int(p, 3), params.name, pxf_int(p, 9)};
    IMAGE(colormap, pxf_colormap(in(&depth), &same), &depth, &params);
}

/* Each form is checked with its defaults, and then with every option given. */
static void check_filters(void)
{
    const pxf_image_filter_params filter = {flags, PXF_BORDER_CONSTANT, pxf_arg_int(200)};
#define OPTIONS in(flags), PXF_BORDER_CONSTANT, pxf_int(p, 200)
    IMAGE(box, pxf_box(in(bytes), 2, NULL), bytes, 2, NULL);
    IMAGE(box, pxf_box(in(bytes), 2, &(pxf_filter_params){OPTIONS}), bytes, 2, &filter);
    IMAGE(pyr_down, pxf_pyr_down(in(reals), NULL), reals, NULL);
    IMAGE(pyr_down, pxf_pyr_down(in(reals), &(pxf_filter_params){OPTIONS}), reals, &filter);
    IMAGE(median_filter, pxf_median_filter(in(bytes), 1, NULL), bytes, 1, NULL);
    IMAGE(median_filter, pxf_median_filter(in(bytes), 1, &(pxf_filter_params){OPTIONS}), bytes, 1,
          &filter);

    const pxf_image_gaussian_params gaussian = {1, flags, filter.border, filter.fill};
    IMAGE(gaussian, pxf_gaussian(in(reals), pxf_real(p, 1.5), NULL), reals, pxf_arg_real(1.5),
          NULL);
    IMAGE(gaussian, pxf_gaussian(in(reals), pxf_int(p, 2), &(pxf_gaussian_params){1, OPTIONS}),
          reals, pxf_arg_int(2), &gaussian);

    IMAGE(erode, pxf_erode(in(bytes), 1, NULL), bytes, 1, NULL);
    IMAGE(dilate, pxf_dilate(in(bytes), 1, NULL), bytes, 1, NULL);
    for (pxf_footprint shape = PXF_FOOTPRINT_SQUARE; shape <= PXF_FOOTPRINT_DISC; shape++) {
        const pxf_image_morphology_params params = {shape, flags, filter.border, filter.fill};
        IMAGE(erode, pxf_erode(in(reals), 2, &(pxf_morphology_params){shape, OPTIONS}), reals, 2,
              &params);
        IMAGE(dilate, pxf_dilate(in(reals), 2, &(pxf_morphology_params){shape, OPTIONS}), reals, 2,
              &params);
    }
#undef OPTIONS
    UNARY(equalize, bytes);
    IMAGE(bilateral, pxf_bilateral(in(bytes), 1, pxf_real(p, 2), pxf_real(p, 5)), bytes, 1, 2, 5);
}

static void check_borders(void)
{
    const int8_t taps[3][5] = {{1, 2, 3, 4, 5}, {0, -1, 0, 0, 7}, {9, 0, 0, 1, 0}};
    const pxf_list kernel = {.data = taps, .type = PXF_I8, .rows = 3, .columns = 5};
    const double row[] = {0.5, 0, -2};
    for (pxf_border border = PXF_BORDER_DEFAULT; border <= PXF_BORDER_CONSTANT; border++) {
        const bool fills = border == PXF_BORDER_CONSTANT;
        const pxf_image_border_params params = {border, fills ? pxf_arg_int(200) : PXF_NO_ARG};
        const pxf_image_sobel_params sobel = {border % 2 ? 5 : 0, border, params.fill};
#define FILL (fills ? pxf_int(p, 200) : PXF_NONE)
#define SAME (&(pxf_border_params){border, FILL})
        IMAGE(shift_with_border, pxf_shift_with_border(in(bytes), 2, -3, SAME), bytes, 2, -3,
              &params);
        IMAGE(pad_with_border, pxf_pad_with_border(in(bytes), 1, 2, 3, 4, SAME), bytes, 1, 2, 3, 4,
              &params);
        IMAGE(correlate, pxf_correlate(in(bytes), pxf_input_list(p, &kernel), SAME), bytes,
              pxf_arg_list(&kernel), &params);
        IMAGE(convolve, pxf_convolve(in(bytes), pxf_reals(p, row, 3), SAME), bytes,
              pxf_arg_reals(row, 3), &params);
        IMAGE(laplacian, pxf_laplacian(in(bytes), SAME), bytes, &params);
        IMAGE(sobel, pxf_sobel(in(bytes), 1, 0, &(pxf_sobel_params){sobel.size, border, FILL}),
              bytes, 1, 0, &sobel);
#undef SAME
#undef FILL
    }
}

/* The images are padded, since a window of `ssim` is 11 by 11. */
static void check_scores(void)
{
    const pxf_image_border_params wrap = {.border = PXF_BORDER_WRAP};
    pxf_image a = {0}, b = {0}, mask = {0};
    assert_ok(pxf_image_pad_with_border(bytes, 2, 4, 2, 4, &wrap, &a, NULL));
    assert_ok(pxf_image_pad_with_border(others, 2, 4, 2, 4, &wrap, &b, NULL));
    assert_ok(pxf_image_pad_with_border(flags, 2, 4, 2, 4, &wrap, &mask, NULL));
    const pxf_image_stat_params params = {.mask = &mask, .pool = PXF_POOL_BATCH};
#define SCORE(name)                                                                                \
    RESULTS(name, PXF_F64, double, pxf_##name(in(&a), in(&b), PXF_NONE, NULL), &a, &b, PXF_NO_ARG, \
            NULL);                                                                                 \
    RESULTS(name, PXF_F64, double,                                                                 \
            pxf_##name(in(&a), in(&b), pxf_int(p, 9),                                              \
                       &(pxf_stat_params){in(&mask), .pool = params.pool}),                        \
            &a, &b, pxf_arg_int(9), &params)
    SCORE(ssim);
    SCORE(psnr);
#undef SCORE
    pxf_image_free(&a);
    pxf_image_free(&b);
    pxf_image_free(&mask);
}

static void check_model_inputs(void)
{
    IMAGE(pad, pxf_pad(in(bytes), 1, 2, 3, 4, pxf_int(p, 50)), bytes, 1, 2, 3, 4, pxf_arg_int(50));
    IMAGE(letterbox, pxf_letterbox(in(bytes), 4, 6, NULL), bytes, 4, 6, NULL);
    const pxf_image_letterbox_params params = {pxf_arg_int(50), true, PXF_CUBIC};
    const pxf_letterbox_params same = {pxf_int(p, 50), true, PXF_CUBIC};
    IMAGE(letterbox, pxf_letterbox(in(bytes), 4, 6, &same), bytes, 4, 6, &params);
    const pxf_image parts[] = {*bytes, *others};
    IMAGE(stack, pxf_stack((pxf_value[]){in(bytes), in(others)}, 2), parts, 2);

    pxf_image y, pairs, uv;
    assert_ok(pxf_view_channels(bytes, 0, 1, &y));
    assert_ok(pxf_view_channels(others, 0, 2, &pairs));
    assert_ok(pxf_view_crop(&pairs, 0, 0, (WIDTH + 1) / 2, (HEIGHT + 1) / 2, &uv));
    IMAGE(from_nv12, pxf_from_nv12(in(&y), in(&uv), PXF_BT709, PXF_RANGE_FULL), &y, &uv, PXF_BT709,
          PXF_RANGE_FULL);

    pxf_image u, v, yuyv;
    assert_ok(pxf_view_channels(&uv, 0, 1, &u));
    assert_ok(pxf_view_channels(&uv, 1, 1, &v));
    assert_ok(pxf_view_crop(&pairs, 0, 0, WIDTH - 1, HEIGHT, &yuyv));
    IMAGE(from_i420, pxf_from_nv12(in(&y), in(&uv), PXF_BT601, PXF_RANGE_FULL), &y, &u, &v,
          PXF_BT601, PXF_RANGE_FULL);
    IMAGE(from_yuyv, pxf_from_yuyv(in(&yuyv), PXF_BT709, PXF_RANGE_FULL), &yuyv, PXF_BT709,
          PXF_RANGE_FULL);
    for (pxf_bayer pattern = PXF_RGGB; pattern <= PXF_GBRG; pattern++)
        IMAGE(demosaic, pxf_demosaic(in(&y), pattern), &y, pattern);
    IMAGE(noise, pxf_noise(in(bytes), pxf_int(p, 7), PXF_NORMAL), bytes, pxf_arg_int(7),
          PXF_NORMAL);

    pxf_placement at;
    assert_ok(pxf_image_letterbox_map(WIDTH, HEIGHT, 18, 15, &at));
    assert_memory_equal(&at, (&(pxf_placement){.scale = 2, .left = 0, .top = 2}), sizeof at);
    finish_check("letterbox_map");
}

static void check_warps(void)
{
    UNARY(transpose, bytes);
    IMAGE(rot90, pxf_rot90(in(bytes), 3), bytes, 3);
    IMAGE(center_crop, pxf_center_crop(in(bytes), 4, 8, pxf_int(p, 50)), bytes, 4, 8,
          pxf_arg_int(50));
    for (pxf_side side = PXF_SIDE_WIDTH; side <= PXF_SIDE_SHORTER; side++)
        IMAGE(resize_side, pxf_resize_side(in(bytes), side, 4, NULL), bytes, side, 4, NULL);

    pxf_image x, y;
    assert_ok(pxf_view_channels(reals, 0, 1, &x));
    assert_ok(pxf_view_channels(others, 1, 1, &y));
    IMAGE(scatter, pxf_scatter(in(bytes), in(&x), in(&y), 3, 4, PXF_PICK_MAX), bytes, &x, &y, 3, 4,
          PXF_PICK_MAX);
    IMAGE(scatter, pxf_scatter(in(bytes), in(&x), in(&y), 3, 4, PXF_PICK_MIN), bytes, &x, &y, 3, 4,
          PXF_PICK_MIN);

    const double matrix[] = {0.9, 0.2, 1, -0.1, 1.1, -2};
#define SAME PXF_CUBIC, PXF_BORDER_CONSTANT, pxf_int(p, 50)
#define GIVEN PXF_CUBIC, PXF_BORDER_CONSTANT, pxf_arg_int(50)
    IMAGE(remap, pxf_remap(in(bytes), in(&x), in(&y), NULL), bytes, &x, &y, NULL);
    IMAGE(remap, pxf_remap(in(bytes), in(&x), in(&y), &(pxf_remap_params){SAME}), bytes, &x, &y,
          &(pxf_image_remap_params){GIVEN});
    IMAGE(warp, pxf_warp(in(bytes), pxf_reals(p, matrix, 6), NULL), bytes, pxf_arg_reals(matrix, 6),
          NULL);
    IMAGE(warp, pxf_warp(in(bytes), pxf_reals(p, matrix, 6), &(pxf_warp_params){7, 4, true, SAME}),
          bytes, pxf_arg_reals(matrix, 6), &(pxf_image_warp_params){7, 4, true, GIVEN});
    IMAGE(rotate, pxf_rotate(in(bytes), pxf_int(p, 30), NULL), bytes, pxf_arg_int(30), NULL);
    IMAGE(rotate, pxf_rotate(in(bytes), pxf_int(p, 30), &(pxf_rotate_params){true, SAME}), bytes,
          pxf_arg_int(30), &(pxf_image_rotate_params){true, GIVEN});
#undef SAME
#undef GIVEN
}

static void check_indices_and_mixed_sizes(void)
{
    const int32_t corners[][4] = {{1, 0, 8, 4}, {0, 1, 3, 3}, {2, 1, 5, 3}};
    const pxf_list boxes = {.data = corners, .type = PXF_I32, .rows = 3, .columns = 4};
    const int64_t index[] = {1, 0, 1};
    const pxf_image_crop_resize_params params = {PXF_XYXY, PXF_CUBIC, true, pxf_arg_ints(index, 3),
                                                 true};
#define CROPS(a)                            \
    pxf_crop_resize_with_params(            \
        a, pxf_input_list(p, &boxes), 3, 2, \
        &(pxf_crop_resize_params){PXF_XYXY, PXF_CUBIC, true, pxf_ints(p, index, 3), true})
    IMAGE(crop_resize_with_params, CROPS(in(bytes)), bytes, &boxes, 3, 2, &params);
    IMAGE(draw_rects_with_index,
          pxf_draw_rects_with_index(in(bytes), pxf_input_list(p, &boxes), pxf_int(p, 99), PXF_NONE,
                                    PXF_XYXY, pxf_ints(p, index, 3)),
          bytes, &boxes, pxf_arg_int(99), 1, PXF_XYXY, params.index);

    pxf_image mixed[2] = {{0}, *bytes};
    assert_ok(pxf_view_crop(others, 1, 1, 6, 4, &mixed[0]));
    const double matrix[] = {0.9, 0.2, 1, -0.1, 1.1, -2};
#define MIXED pxf_input_batch(p, mixed, 2)
    IMAGE(batch_resize, pxf_resize(MIXED, 4, 3, NULL), mixed, 2, 4, 3, NULL);
    IMAGE(batch_letterbox, pxf_letterbox(MIXED, 4, 6, NULL), mixed, 2, 4, 6, NULL);
    IMAGE(batch_center_crop, pxf_center_crop(MIXED, 7, 3, pxf_int(p, 50)), mixed, 2, 7, 3,
          pxf_arg_int(50));
    IMAGE(batch_crop_resize, CROPS(MIXED), mixed, 2, &boxes, 3, 2, &params);
    IMAGE(batch_warp,
          pxf_warp(MIXED, pxf_reals(p, matrix, 6), &(pxf_warp_params){.width = 7, .height = 4}),
          mixed, 2, pxf_arg_reals(matrix, 6), &(pxf_image_warp_params){.width = 7, .height = 4});
#undef MIXED
#undef CROPS
    finish_check("batch");
}

static void check_statistics(void)
{
    INTS(count);
    INTS(count_nan);
    INTS(count_inf);
    INTS(count_nonzero);
    INTS(argmin);
    INTS(argmax);
    INTS(any);
    INTS(all);
    REALS(sum);
    REALS(mean);
    REALS(std);
    REALS(l1);
    REALS(l2);
    REALS(linf);
    REALS(rms);
    REALS(min);
    REALS(max);
    REALS(median);
    RESULTS(count_in_range, PXF_I64, int64_t,
            pxf_count_in_range(in(reals), pxf_int(p, -1), pxf_real(p, 2.5), NULL), reals,
            pxf_arg_int(-1), pxf_arg_real(2.5), NULL);
    RESULTS(fraction_below, PXF_F64, double, pxf_fraction_below(in(reals), pxf_real(p, 1.25), NULL),
            reals, pxf_arg_real(1.25), NULL);
    const double q[] = {0.1, 0.75};
    RESULTS(quantile, PXF_F64, double, pxf_quantile(in(reals), pxf_reals(p, q, 2), NULL), reals,
            pxf_arg_reals(q, 2), NULL);
    RESULTS(histogram, PXF_I64, int64_t,
            pxf_histogram(in(reals), pxf_int(p, 5), pxf_int(p, -1), pxf_int(p, 4), NULL), reals,
            pxf_arg_int(5), pxf_arg_int(-1), pxf_arg_int(4), NULL);
    for (int pool = PXF_POOL_NONE; pool <= PXF_POOL_ALL; pool++) {
        const pxf_stat_params same = {.mask = in(flags), .pool = (pxf_pool)pool};
        const pxf_image_stat_params params = {.mask = flags, .pool = same.pool};
        RESULTS(sum, PXF_F64, double, pxf_sum(in(bytes), &same), bytes, &params);
    }

    pxf_summary got[2], expected[2];
    pxf_value stats = pxf_stats(in(reals), NULL);
    assert_ok(pxf_image_stats(reals, NULL, got, 2));
    assert_ok(pxf_run(p, NULL));
    assert_ok(pxf_read_stats(stats, NULL, expected, 2));
    assert_int_equal(got[1].channel[2].count, expected[1].channel[2].count);
    assert_near(got[1].channel[2].std, expected[1].channel[2].std, 0);
    finish_check("stats");
}

static void check_vectors(void)
{
    UNARY(softmax, reals);
    IMAGE(dot, pxf_dot(in(bytes), in(others)), bytes, pxf_arg_image(others));
    IMAGE(cross, pxf_cross(in(bytes), in(others)), bytes, pxf_arg_image(others));
    IMAGE(outer, pxf_outer(in(bytes), in(reals)), bytes, pxf_arg_image(reals));

    const float entries[][5] = {{1, 2, 3, 4, 5}, {0, -1, 0.5F, 0, 7}, {9, 0, 0, 1, 0}, {6}};
    pxf_list matrix = {.type = PXF_F32, .rows = 3, .columns = 5};
    for (size_t first = 0; first < 2; first++) {
        matrix.data = entries[first];
        IMAGE(matmul, pxf_matmul(in(bytes), pxf_input_list(p, &matrix)), bytes,
              pxf_arg_list(&matrix));
    }
    matrix.rows = 2;
    assert_int_equal(pxf_image_matmul(bytes, pxf_arg_list(&matrix), &made, NULL), PXF_INVALID);
}

static void check_pixels_and_tables(void)
{
    const int16_t entries[] = {5, -4, 3, -2, 1};
    for (int32_t rows = 3; rows <= 5; rows++) {
        const pxf_list table = {.data = entries, .type = PXF_I16, .rows = rows, .columns = 1};
        IMAGE(lut_with_fill,
              pxf_lut_with_fill(in(bytes), pxf_input_list(p, &table), pxf_int(p, 77)), bytes,
              pxf_arg_list(&table), pxf_arg_int(77));
    }

    int64_t first[3];
    for (int32_t c = 0; c < 3; c++)
        first[c] = *(const uint8_t *)pxf_image_at(&images[0].host, 0, 0, c, 0);
    IMAGE(replace_pixels, pxf_replace_pixels(in(bytes), pxf_ints(p, first, 3), pxf_int(p, 99)),
          bytes, pxf_arg_ints(first, 3), pxf_arg_int(99));
    const pxf_stat_params same = {.per = PXF_PER_PIXEL};
    RESULTS(count_pixels, PXF_I64, int64_t, pxf_count(in(reals), &same), reals, NULL);
    RESULTS(count_nonzero_pixels, PXF_I64, int64_t, pxf_count_nonzero(in(bytes), &same), bytes,
            NULL);
}

static void check_axes(void)
{
    static const struct {
        pxf_status (*form)(const pxf_image *, pxf_axis, const pxf_image_stat_params *, pxf_image *);
        pxf_value (*node)(pxf_value, const pxf_stat_params *);
    } reductions[] = {
        {pxf_image_count_along, pxf_count},   {pxf_image_sum_along, pxf_sum},
        {pxf_image_mean_along, pxf_mean},     {pxf_image_std_along, pxf_std},
        {pxf_image_l1_along, pxf_l1},         {pxf_image_l2_along, pxf_l2},
        {pxf_image_min_along, pxf_min},       {pxf_image_max_along, pxf_max},
        {pxf_image_argmin_along, pxf_argmin}, {pxf_image_argmax_along, pxf_argmax},
        {pxf_image_any_along, pxf_any},       {pxf_image_all_along, pxf_all},
    };
    const pxf_image_stat_params params = {.mask = flags};
    for (pxf_axis axis = PXF_AXIS_X; axis <= PXF_AXIS_CHANNELS; axis++) {
        IMAGE(slice, pxf_slice(in(bytes), axis, 1, 2, -1), bytes, axis, 1, 2, -1);
        for (size_t i = 0; i < COUNT_OF(reductions); i++) {
            const pxf_stat_params same = {.mask = in(flags), .axis = axis};
            assert_true(agrees("along an axis", reductions[i].form(reals, axis, &params, &made),
                               reductions[i].node(in(reals), &same)));
        }
    }
}

/* Calls that differ only in their last index, or their last part, must not share a pipeline. */
static void check_many_channels(void)
{
    enum { COUNT = 11 };
    int order[COUNT] = {2, 0, 1, 1, 0, 2, 2, 1, 0, 0};
    pxf_image parts[COUNT];
    for (int last = 0; last < 3; last++) {
        order[COUNT - 1] = last;
        IMAGE(channels, pxf_channels(in(bytes), order, COUNT), bytes, order, COUNT);
    }
    for (size_t last = 0; last < COUNT_OF(images); last++) {
        pxf_value values[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            parts[i] = images[i + 1 < COUNT ? i % 2 : last].image;
            values[i] = in(&parts[i]);
        }
        IMAGE(merge, pxf_merge(values, COUNT), parts, COUNT);
    }

    pxf_image many = {0};
    pxf_summary few[2];
    pxf_channel_summary each[2 * COUNT];
    assert_ok(pxf_image_channels(reals, order, COUNT, &many, NULL));
    assert_int_not_equal(pxf_image_stats(&many, NULL, few, 2), PXF_OK);
    assert_non_null(strstr(pxf_last_error(), "pxf_image_channel_stats"));
    assert_ok(pxf_image_stats(&many, &(pxf_image_stat_params){.pool = PXF_POOL_CHANNELS}, few, 2));
    assert_ok(pxf_image_channel_stats(&many, NULL, each, COUNT_OF(each)));
    assert_ok(pxf_image_stats(reals, NULL, few, 2));
    for (size_t i = 0; i < COUNT_OF(each); i++)
        assert_near(each[i].max, few[i / COUNT].channel[order[i % COUNT]].max, 0);
    pxf_image_free(&many);
}

static void every_operation_has_a_form_that_agrees_with_a_pipeline(void **state)
{
    set_up(*state);
    check_arithmetic_and_logic();
    check_samples();
    check_channels_and_geometry();
    check_depth_frames();
    check_filters();
    check_borders();
    check_scores();
    check_model_inputs();
    check_warps();
    check_indices_and_mixed_sizes();
    check_statistics();
    check_vectors();
    check_pixels_and_tables();
    check_axes();
    check_many_channels();

    pxf_test_context("the table");
    for (size_t i = 0; pxf_operation_at(i); i++)
        if (!covered[i])
            FAIL("pxf_image_%s is missing, or is not checked here", pxf_operation_at(i)->name);
    pxf_pipeline_destroy(&p);
    for (size_t i = 0; i < COUNT_OF(images); i++)
        pxf_test_image_destroy(&images[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_has_a_form_that_agrees_with_a_pipeline),
    };
    return RUN_ON_DEVICES(tests);
}
