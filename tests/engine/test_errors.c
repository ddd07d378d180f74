/* Mistakes: each is refused before anything is written, with a message that names its cause. */
#include <string.h>

#include "engine/scene.h"

/* A pipeline with a good output, which the mistake that follows must leave untouched. */
typedef struct setup {
    pxf_scene scene;
    pxf_pipeline *p;
    pxf_value a, real, rgb; /* 8x6: u8, f32, and u8 with three channels */
    pxf_test_image *out;
} setup;

static void begin(setup *t, pxf_device *device)
{
    t->scene = pxf_scene_open(device);
    t->p = t->scene.p;
    t->a = pxf_scene_input(&t->scene, SHAPE(PXF_U8, 8, 6, 1), NUMBERS(1));
    t->real = pxf_scene_input(&t->scene, SHAPE(PXF_F32, 8, 6, 1), NUMBERS(1));
    t->rgb = pxf_scene_input(&t->scene, SHAPE(PXF_U8, 8, 6, 3), NUMBERS(1));
    t->out = pxf_scene_output(&t->scene, pxf_neg(t->a));
}

static void finish(setup *t, const char *const *words, int line)
{
    uint64_t launched = pxf_device_kernel_counts(t->scene.device).launched;
    pxf_scene_check_failure(pxf_run(t->p, NULL), PXF_INVALID, words, __FILE__, line);
    pxf_test_check_contains(pxf_pipeline_error(t->p), words[0], __FILE__, line);
    assert_int_equal(pxf_device_kernel_counts(t->scene.device).launched, launched);
    assert_true(pxf_test_image_untouched(t->out));
    pxf_scene_close(&t->scene);
}

/* `mistake` is an expression over the setup `t`. The message has each of the words. */
#define REFUSED(mistake, ...)                                      \
    do {                                                           \
        setup t;                                                   \
        begin(&t, *state);                                         \
        (void)(mistake);                                           \
        finish(&t, (const char *[]){__VA_ARGS__, NULL}, __LINE__); \
    } while (0)

static pxf_value zeros(setup *t, pxf_shape shape)
{
    return pxf_scene_input(&t->scene, shape, NUMBERS(0));
}

static pxf_value zero_list(setup *t, pxf_type type, int32_t rows, int32_t columns)
{
    static const int64_t nothing[1024];
    return pxf_input_list(
        t->p, &(pxf_list){.data = nothing, .type = type, .rows = rows, .columns = columns});
}

static void shapes_that_differ_are_both_given(void **state)
{
    REFUSED(pxf_add(t.a, zeros(&t, SHAPE(PXF_U8, 9, 7, 1))), "add", "8x6", "9x7");
    REFUSED(pxf_add(t.a, zeros(&t, SHAPE(PXF_U8, 1, 2, 1))), "add", "8x6", "1x2");
    REFUSED(pxf_mul(t.rgb, zeros(&t, SHAPE(PXF_U8, 8, 6, 2))), "mul", "3", "2");
    REFUSED(pxf_sub(t.rgb, pxf_reals(t.p, (double[]){1, 2}, 2)), "sub", "3", "2");
    REFUSED(pxf_div(zeros(&t, (pxf_shape){PXF_U8, 8, 6, 1, 2}),
                    zeros(&t, (pxf_shape){PXF_U8, 8, 6, 1, 5})),
            "div", "2", "5");
    REFUSED(pxf_mean(t.a, &(pxf_stat_params){.mask = zeros(&t, SHAPE(PXF_U8, 9, 7, 1))}), "mean",
            "mask", "9x7");
    REFUSED(pxf_valid(t.rgb, pxf_ints(t.p, (int64_t[]){1, 2}, 2)), "valid", "`nodata`");
    REFUSED(pxf_merge((pxf_value[]){t.rgb, zeros(&t, SHAPE(PXF_U8, 8, 6, 4094))}, 2), "merge",
            "4097 channels");
    REFUSED(pxf_matmul(t.rgb, zero_list(&t, PXF_F32, 4, 2)), "matmul", "8x6x3", "(4, 2)");
    REFUSED(pxf_cross(t.rgb, t.a), "cross", "`b`", "three");
    REFUSED(pxf_gray(zeros(&t, SHAPE(PXF_U8, 8, 6, 13))), "gray", "13 channels");
    REFUSED(pxf_slice(t.rgb, PXF_AXIS_CHANNELS, 1, 2, 2), "slice", "channels", "8x6x3");
    REFUSED(pxf_sum(t.a, &(pxf_stat_params){.axis = (pxf_axis)5}), "sum", "axis");
    REFUSED(pxf_sum(t.a, &(pxf_stat_params){.pool = PXF_POOL_ALL, .axis = PXF_AXIS_X}), "sum",
            "not both");
    REFUSED(pxf_median(t.a, &(pxf_stat_params){.axis = PXF_AXIS_X}), "median", "axis");
    REFUSED(pxf_output(t.a, &pxf_scene_blank(&t.scene, SHAPE(PXF_U8, 9, 7, 1), NULL)->image),
            "output", "8x6", "9x7");
}

static void wrong_types(void **state)
{
    REFUSED(pxf_bit_and(t.real, t.a), "bit_and", "`a`", "float");
    REFUSED(pxf_shift_left(t.a, pxf_int(t.p, -1)), "shift_left", "count");
    REFUSED(pxf_shift_right(t.a, t.a), "shift_right", "count");
    REFUSED(pxf_cast(t.a, (pxf_type)99), "cast", "type");
    REFUSED(pxf_reinterpret(t.a, PXF_BOOL), "reinterpret", "bool");
    REFUSED(pxf_reinterpret(t.rgb, PXF_U16), "reinterpret", "u16");
    REFUSED(pxf_add(t.a, pxf_argmax(t.a, NULL)), "add", "position");
    REFUSED(pxf_add(t.a, pxf_stats(t.a, NULL)), "add", "`b`");
    REFUSED(pxf_sum(pxf_int(t.p, 1), NULL), "sum", "image");
    REFUSED(pxf_add(t.a, PXF_NONE), "add", "`b`");
    REFUSED(pxf_output(t.real, &pxf_scene_blank(&t.scene, SHAPE(PXF_U8, 8, 6, 1), NULL)->image),
            "output", "f32", "u8", "cast");
}

static void values_that_the_type_cannot_hold(void **state)
{
    REFUSED(pxf_fill(t.a, pxf_int(t.p, 256)), "fill", "value", "256", "u8");
    REFUSED(pxf_fill(t.a, pxf_real(t.p, 0.5)), "fill", "value", "0.5");
    REFUSED(pxf_fill(t.real, pxf_real(t.p, 1e39)), "fill", "value", "f32");
    REFUSED(pxf_replace(t.a, pxf_int(t.p, 0), pxf_real(t.p, NAN)), "replace", "new");
    REFUSED(pxf_threshold(t.a, pxf_int(t.p, 9), pxf_int(t.p, -1), PXF_NONE), "threshold", "below");
    REFUSED(pxf_mask(t.a, t.a, pxf_int(t.p, 300)), "mask", "fill");
    REFUSED(pxf_rgba(t.rgb, pxf_int(t.p, 300)), "rgba", "alpha");
}

static void bad_geometry(void **state)
{
    REFUSED(pxf_resize(t.a, 0, 5, NULL), "resize", "width");
    REFUSED(pxf_resize(t.a, 5, -1, NULL), "resize", "height");
    REFUSED(pxf_resize(t.a, 5, 5, &(pxf_resize_params){.method = (pxf_method)99}), "resize",
            "method");
    REFUSED(pxf_resize(t.a, 5, 5, &(pxf_resize_params){.align = (pxf_align)99}), "resize", "align");
    REFUSED(pxf_crop(t.a, 1, 0, 8, 6), "crop", "width", "8x6");
    REFUSED(pxf_crop(t.a, 0, -1, 2, 2), "crop", "`y`");
    REFUSED(pxf_crop(t.a, 0, 0, 2, 0), "crop", "height");
    REFUSED(pxf_crop(t.a, INT32_MAX, 0, INT32_MAX, 1), "crop", "`x`");
    REFUSED(pxf_channels(t.rgb, (int[]){0, 3}, 2), "channels", "3");
    REFUSED(pxf_channels(t.rgb, (int[4097]){0}, 4097), "channels", "4096");
    REFUSED(pxf_channels(t.rgb, NULL, 0), "channels");
}

static void bad_tables_and_rectangles(void **state)
{
    REFUSED(pxf_lut(t.a, zero_list(&t, PXF_U8, 0, 1)), "lut", "table", "empty");
    REFUSED(pxf_lut(t.real, zero_list(&t, PXF_U8, 256, 1)), "lut", "f32");
    REFUSED(pxf_lut(t.rgb, zero_list(&t, PXF_U8, 256, 2)), "lut", "table");
    REFUSED(zero_list(&t, PXF_U8, -1, 1), "list", "rows");
    REFUSED(zero_list(&t, PXF_U8, 1, PXF_MAX_CHANNELS + 1), "list", "columns");
    REFUSED(pxf_lut(t.rgb, zero_list(&t, PXF_U8, 256, 5)), "lut", "table", "columns");
    REFUSED(pxf_draw_rects(t.a, zero_list(&t, PXF_I32, 2, 5), pxf_int(t.p, 1), PXF_NONE, PXF_XYWH),
            "draw_rects", "rects", "columns");
    REFUSED(pxf_draw_rects(t.a, zero_list(&t, PXF_I32, 2, 4), zero_list(&t, PXF_U8, 2, 5), PXF_NONE,
                           PXF_XYWH),
            "draw_rects", "color", "5 channels");
    REFUSED(pxf_crop_resize(t.a, zero_list(&t, PXF_I32, 2, 5), 2, 2, PXF_XYWH), "crop_resize",
            "boxes", "columns");
    REFUSED(pxf_draw_rects(t.a, zero_list(&t, PXF_I32, 2, 3), pxf_int(t.p, 1), PXF_NONE, PXF_XYWH),
            "draw_rects", "rects");
    REFUSED(pxf_draw_rects(t.a, pxf_rgba(pxf_crop(t.a, 0, 0, 4, 1), PXF_NONE), pxf_int(t.p, 1),
                           PXF_NONE, PXF_XYWH),
            "draw_rects", "rects", "one channel");
    static const int64_t far[] = {-3000000000, 0, 3000000001, 1};
    const pxf_list far_rows = {.data = far, .type = PXF_I64, .rows = 1, .columns = 4};
    REFUSED(pxf_draw_rects(t.a, pxf_ints(t.p, far, 4), pxf_int(t.p, 1), PXF_NONE, PXF_XYWH),
            "draw_rects", "rects", "i32");
    REFUSED(
        pxf_draw_rects(t.a, pxf_input_list(t.p, &far_rows), pxf_int(t.p, 1), PXF_NONE, PXF_XYWH),
        "draw_rects", "rects", "i32");
    REFUSED(
        pxf_draw_rects(t.a, zero_list(&t, PXF_I32, 2, 4), pxf_int(t.p, 256), PXF_NONE, PXF_XYWH),
        "draw_rects", "color");
    REFUSED(pxf_draw_rects(t.rgb, zero_list(&t, PXF_I32, 2, 4), zero_list(&t, PXF_U8, 3, 3),
                           PXF_NONE, PXF_XYWH),
            "draw_rects", "color");
    for (int64_t thickness = -2; thickness <= 0; thickness += 2)
        REFUSED(pxf_draw_rects(t.a, zero_list(&t, PXF_I32, 2, 4), pxf_int(t.p, 1),
                               pxf_int(t.p, thickness), PXF_XYWH),
                "draw_rects", "thickness");
}

static void bad_borders(void **state)
{
    REFUSED(pxf_shift(t.a, 1, 1, pxf_real(t.p, NAN)), "shift", "`fill`", "u8");
    REFUSED(pxf_shift(t.a, 1, 1, t.a), "shift", "`fill`", "image");
    REFUSED(pxf_pad(t.a, -1, 0, 0, 0, PXF_NONE), "pad", "`left`");
    REFUSED(pxf_pad(t.a, 0, -1, 0, 0, PXF_NONE), "pad", "`top`");
    REFUSED(pxf_pad(t.a, 0, 0, -1, 0, PXF_NONE), "pad", "`right`");
    REFUSED(pxf_pad(t.a, 0, 0, 0, INT32_MIN, PXF_NONE), "pad", "`bottom`");
    REFUSED(pxf_pad(t.rgb, 1, 1, 1, 1, pxf_ints(t.p, (int64_t[]){1, 2}, 2)), "pad", "`fill`");
    REFUSED(pxf_letterbox(t.a, 0, 5, NULL), "letterbox", "`width`");
    REFUSED(pxf_letterbox(t.a, 5, 5, &(pxf_letterbox_params){.fill = pxf_int(t.p, 256)}),
            "letterbox", "`fill`", "256");
    REFUSED(pxf_letterbox(pxf_isnan(t.real), 5, 5, NULL), "letterbox", "`fill`", "bool");
    REFUSED(pxf_letterbox_map(t.a, 5, -1), "letterbox_map", "`height`");
    REFUSED(pxf_coord_x(pxf_sum(t.a, NULL)), "coord_x", "`a`", "image");
}

static pxf_value smoothed(pxf_value a, int32_t radius, double space, double range)
{
    return pxf_bilateral(a, radius, pxf_real(a.pipeline, space), pxf_real(a.pipeline, range));
}

static void bad_windows(void **state)
{
    REFUSED(pxf_decimate(t.a, 1, PXF_NONE), "decimate", "`n`");
    REFUSED(pxf_decimate(t.a, 9, PXF_NONE), "decimate", "`n`", "8");
    REFUSED(pxf_decimate(t.a, 2, zeros(&t, SHAPE(PXF_U8, 4, 3, 1))), "decimate", "`mask`", "4x3");
    REFUSED(pxf_bilateral(t.rgb, 1, pxf_int(t.p, 1), pxf_ints(t.p, (int64_t[]){1, 2, 3}, 3)),
            "bilateral", "`sigma_range`", "channels");
    REFUSED(smoothed(t.real, -1, 1, 1), "bilateral", "`radius`");
    REFUSED(smoothed(t.real, 16, 1, 1), "bilateral", "`radius`", "15");
    REFUSED(smoothed(t.real, 1, 0, 1), "bilateral", "`sigma_space`");
    REFUSED(smoothed(t.real, 1, 1, -1), "bilateral", "`sigma_range`");
    REFUSED(smoothed(t.real, 1, 1, NAN), "bilateral", "`sigma_range`");
    REFUSED(pxf_bilateral(t.real, 1, t.real, pxf_int(t.p, 1)), "bilateral", "`sigma_space`");
    REFUSED(pxf_fill_holes(t.a, 1, PXF_PICK_MAX), "fill_holes", "`a`", "`valid`");
    REFUSED(pxf_fill_holes(t.real, -1, PXF_PICK_MAX), "fill_holes", "`radius`");
    REFUSED(pxf_fill_holes(t.real, 1, (pxf_pick)99), "fill_holes", "`pick`");
    REFUSED(pxf_resize(t.a, 5, 5, &(pxf_resize_params){.holes = (pxf_holes)99}), "resize",
            "`holes`");
}

static pxf_value decoded(setup *t, pxf_value y, pxf_shape uv)
{
    return pxf_from_nv12(y, zeros(t, uv), PXF_BT709, PXF_RANGE_LIMITED);
}

static void bad_colours(void **state)
{
    REFUSED(pxf_colormap(t.rgb, NULL), "colormap", "`a`", "channel");
    REFUSED(pxf_colormap(t.a, &(pxf_colormap_params){.lo = t.rgb}), "colormap", "`lo`");
    REFUSED(pxf_colormap(t.a, &(pxf_colormap_params){.name = (pxf_palette)99}), "colormap",
            "`name`");
    REFUSED(pxf_colormap(t.a, &(pxf_colormap_params){.hole = pxf_int(t.p, 256)}), "colormap",
            "`hole`");
    REFUSED(pxf_colormap(t.a, &(pxf_colormap_params){.hole = pxf_ints(t.p, (int64_t[]){1, 2}, 2)}),
            "colormap", "`hole`");
    const pxf_shape uv = SHAPE(PXF_U8, 4, 3, 2);
    REFUSED(decoded(&t, t.real, uv), "from_nv12", "`y`", "f32");
    REFUSED(decoded(&t, t.rgb, uv), "from_nv12", "`y`");
    REFUSED(decoded(&t, t.a, SHAPE(PXF_U16, 4, 3, 2)), "from_nv12", "`uv`", "u16");
    REFUSED(decoded(&t, t.a, SHAPE(PXF_U8, 4, 3, 1)), "from_nv12", "`uv`", "4x3");
    REFUSED(decoded(&t, t.a, SHAPE(PXF_U8, 4, 2, 2)), "from_nv12", "`uv`", "4x2");
    REFUSED(
        decoded(&t, zeros(&t, (pxf_shape){PXF_U8, 8, 6, 1, 2}), (pxf_shape){PXF_U8, 4, 3, 2, 5}),
        "from_nv12", "`uv`", "5");
    REFUSED(pxf_from_nv12(t.a, zeros(&t, uv), (pxf_matrix)0, PXF_RANGE_FULL), "from_nv12",
            "`matrix`");
    REFUSED(pxf_from_nv12(t.a, zeros(&t, uv), PXF_BT601, (pxf_range)0), "from_nv12", "`range`");
}

static void bad_batches(void **state)
{
    const pxf_box_format unknown = (pxf_box_format)99;
    REFUSED(pxf_crop_resize(t.a, zero_list(&t, PXF_F32, 0, 4), 5, 5, PXF_XYWH), "crop_resize",
            "`boxes`");
    REFUSED(pxf_crop_resize(t.a, zero_list(&t, PXF_F32, 2, 3), 5, 5, PXF_XYWH), "crop_resize",
            "`boxes`", "3");
    REFUSED(pxf_crop_resize(zeros(&t, (pxf_shape){PXF_U8, 8, 6, 1, 5}),
                            zero_list(&t, PXF_I32, 2, 4), 5, 5, PXF_XYWH),
            "crop_resize", "`boxes`", "2", "5");
    REFUSED(pxf_crop_resize(t.a, zero_list(&t, PXF_F32, 2, 4), 0, 5, PXF_XYWH), "crop_resize",
            "`width`");
    REFUSED(pxf_crop_resize(t.a, zero_list(&t, PXF_F32, 2, 4), 5, 5, unknown), "crop_resize",
            "`format`");
    REFUSED(pxf_draw_rects(t.a, zero_list(&t, PXF_F32, 2, 4), pxf_int(t.p, 1), PXF_NONE, unknown),
            "draw_rects", "`format`");
    REFUSED(pxf_stack((pxf_value[]){t.a, zeros(&t, SHAPE(PXF_U8, 9, 7, 1))}, 2), "stack", "8x6",
            "9x7");
    REFUSED(pxf_stack((pxf_value[]){t.rgb, zeros(&t, SHAPE(PXF_U8, 8, 6, 2))}, 2), "stack", "3",
            "2");
    REFUSED(pxf_stack((pxf_value[]){t.a, pxf_int(t.p, 1)}, 2), "stack", "image");
    REFUSED(pxf_call(t.p, "stack", NULL, 0), "stack", "`images`");
}

static void bad_statistics(void **state)
{
    REFUSED(pxf_quantile(t.a, pxf_real(t.p, 1.5), NULL), "quantile", "`q`", "1.5");
    REFUSED(pxf_quantile(t.a, pxf_real(t.p, NAN), NULL), "quantile", "`q`");
    REFUSED(pxf_histogram(t.real, PXF_NONE, PXF_NONE, PXF_NONE, NULL), "histogram", "bins");
    REFUSED(pxf_histogram(t.a, pxf_int(t.p, 0), PXF_NONE, PXF_NONE, NULL), "histogram", "bins");
    REFUSED(pxf_histogram(t.a, PXF_NONE, pxf_int(t.p, 9), pxf_int(t.p, 1), NULL), "histogram", "lo",
            "hi");
    REFUSED(pxf_histogram(t.a, PXF_NONE, PXF_NONE, pxf_real(t.p, INFINITY), NULL), "histogram",
            "hi");
    REFUSED(pxf_fraction_below(t.a, PXF_NONE, NULL), "fraction_below", "`t`");
    REFUSED(pxf_sum(t.a, &(pxf_stat_params){.pool = (pxf_pool)99}), "sum", "pool");
}

/* Adds an input that is a good one, changed by `edit`. */
#define EDITED(edit) \
    (image = t.scene.images[1].image, (edit), pxf_sum(pxf_input(t.p, &image), NULL))

static void bad_images(void **state)
{
    pxf_image image;
    REFUSED(EDITED(image.width = 0), "input", "width");
    REFUSED(EDITED(image.channels = 4097), "input", "channels");
    REFUSED(EDITED(image.type = 0), "input", "type");
    REFUSED(EDITED(image.data = NULL), "input", "data");
    REFUSED(EDITED(image.offset++), "input", "align");
    REFUSED(EDITED(image.y_stride += 2), "input", "align");
    REFUSED(pxf_input(t.p, NULL), "input");
}

static void outputs_that_collide(void **state)
{
    pxf_image image;
    REFUSED(pxf_output(pxf_sub(t.a, t.a), &t.out->image), "output", "overlap");
    REFUSED((image = t.scene.images[1].image, image.y_stride = 0, pxf_output(t.real, &image)),
            "output", "overlap");
}

static void handles_that_are_misused(void **state)
{
    pxf_pipeline *other = pxf_pipeline_create(*state);
    REFUSED(pxf_add(t.a, pxf_int(other, 1)), "add", "pipeline");
    REFUSED((pxf_set_real(t.a, 1), 0), "pxf_set_real");
    REFUSED((pxf_bind(pxf_neg(t.a), &t.out->image), 0), "pxf_bind");
    pxf_pipeline_destroy(&other);
    pxf_pipeline_destroy(&other);
    assert_int_equal(pxf_run(NULL, NULL), PXF_NO_MEMORY);
}

static void the_first_mistake_sticks(void **state)
{
    setup t;
    begin(&t, *state);
    pxf_value bad = pxf_resize(t.a, 0, 0, NULL);
    pxf_value later = pxf_crop(pxf_sqrt(bad), -1, 0, 1, 1);
    pxf_value_info info;
    assert_int_equal(pxf_pipeline_status(t.p), PXF_INVALID);
    assert_fails(pxf_describe(later, &info), PXF_INVALID, "resize");
    assert_fails(pxf_prepare(t.p), PXF_INVALID, "resize");
    assert_null(strstr(pxf_pipeline_error(t.p), "crop"));
    finish(&t, (const char *[]){"resize", NULL}, __LINE__);
}

static void images_on_another_device(void **state)
{
    const pxf_test_device *all = NULL;
    size_t count = pxf_test_devices(&all);
    size_t tried = 0;
    for (size_t i = 0; i <= count; i++) {
        pxf_device *other = i < count ? all[i].device : NULL;
        if (pxf_device_describe(other)->kind == pxf_device_describe(*state)->kind)
            continue;
        pxf_test_image foreign = pxf_test_image_create(other, SHAPE(PXF_U8, 8, 6, 1), NULL);
        const char *name = pxf_device_describe(*state)->name;
        REFUSED(pxf_add(t.a, pxf_input(t.p, &foreign.image)), "input", name);
        REFUSED(pxf_output(t.a, &foreign.image), "output", name);
        REFUSED((pxf_bind(t.a, &foreign.image), 0), "input", name);
        pxf_test_image_destroy(&foreign);
        tried++;
    }
    if (tried == 0) {
        print_message("only one kind of device is under test\n");
        skip();
    }
}

static void a_missing_device_is_named(void **state)
{
    pxf_device *device = *state;
    assert_fails(pxf_device_open("cuda:99", NULL, &device), PXF_NO_DEVICE, "cuda");
    assert_null(device);
    assert_fails(pxf_device_open("opencl:99", NULL, &device), PXF_NO_DEVICE, "opencl");
    assert_fails(pxf_device_open("metal", NULL, &device), PXF_NO_DEVICE, "metal");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_that_differ_are_both_given),
        cmocka_unit_test(wrong_types),
        cmocka_unit_test(values_that_the_type_cannot_hold),
        cmocka_unit_test(bad_geometry),
        cmocka_unit_test(bad_tables_and_rectangles),
        cmocka_unit_test(bad_borders),
        cmocka_unit_test(bad_windows),
        cmocka_unit_test(bad_colours),
        cmocka_unit_test(bad_batches),
        cmocka_unit_test(bad_statistics),
        cmocka_unit_test(bad_images),
        cmocka_unit_test(outputs_that_collide),
        cmocka_unit_test(handles_that_are_misused),
        cmocka_unit_test(the_first_mistake_sticks),
        cmocka_unit_test(images_on_another_device),
        cmocka_unit_test(a_missing_device_is_named),
    };
    return RUN_ON_DEVICES(tests);
}
