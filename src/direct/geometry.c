/* The one-call operations that cut, resize and warp, on an image or on images of mixed sizes. */
#include "base/error.h"
#include "direct/call.h"

pxf_status pxf_image_crop(const pxf_image *a, int32_t x, int32_t y, int32_t width, int32_t height,
                          pxf_image *out, pxf_stream stream)
{
    return APPLY("crop", pxf_arg_image(a), pxf_arg_fixed(x), pxf_arg_fixed(y), pxf_arg_fixed(width),
                 pxf_arg_fixed(height));
}

pxf_status pxf_image_slice(const pxf_image *a, pxf_axis axis, int32_t start, int32_t count,
                           int32_t step, pxf_image *out, pxf_stream stream)
{
    pxf_arg chosen;
    PXF_TRY(pxf_arg_axis("slice", axis, &chosen));
    return APPLY("slice", pxf_arg_image(a), chosen, pxf_arg_fixed(start), pxf_arg_fixed(count),
                 pxf_arg_fixed(step));
}

pxf_status pxf_image_rot90(const pxf_image *a, int32_t k, pxf_image *out, pxf_stream stream)
{
    return APPLY("rot90", pxf_arg_image(a), pxf_arg_fixed(k));
}

static pxf_status center_crop(pxf_arg a, int32_t width, int32_t height, pxf_arg fill,
                              pxf_image *out, pxf_stream stream)
{
    return APPLY("center_crop", a, pxf_arg_fixed(width), pxf_arg_fixed(height), fill);
}

pxf_status pxf_image_center_crop(const pxf_image *a, int32_t width, int32_t height, pxf_arg fill,
                                 pxf_image *out, pxf_stream stream)
{
    return center_crop(pxf_arg_image(a), width, height, fill, out, stream);
}

pxf_status pxf_image_batch_center_crop(const pxf_image *images, size_t count, int32_t width,
                                       int32_t height, pxf_arg fill, pxf_image *out,
                                       pxf_stream stream)
{
    return center_crop(pxf_arg_batch(images, count), width, height, fill, out, stream);
}

/* `sides` is indexed by pxf_side. */
static pxf_status resize(pxf_arg a, const pxf_arg sides[3], const pxf_image_resize_params *params,
                         pxf_image *out, pxf_stream stream)
{
    const pxf_image_resize_params given = params ? *params : (pxf_image_resize_params){0};
    pxf_arg method, align = PXF_NO_ARG, holes;
    PXF_TRY(pxf_arg_method("resize", given.method, &method));
    if (given.align != PXF_ALIGN_DEFAULT)
        PXF_TRY(pxf_arg_choice("resize", 4, given.align, PXF_ALIGN_CENTER, "pxf_align", &align));
    PXF_TRY(pxf_arg_choice("resize", 7, given.holes, PXF_HOLES_SKIP, "pxf_holes", &holes));
    return APPLY("resize", a, sides[PXF_SIDE_WIDTH], sides[PXF_SIDE_HEIGHT], method, align,
                 pxf_arg_flag(!given.no_antialias), pxf_arg_optional(given.mask), holes,
                 sides[PXF_SIDE_SHORTER]);
}

pxf_status pxf_image_resize(const pxf_image *a, int32_t width, int32_t height,
                            const pxf_image_resize_params *params, pxf_image *out,
                            pxf_stream stream)
{
    const pxf_arg sides[3] = {pxf_arg_fixed(width), pxf_arg_fixed(height)};
    return resize(pxf_arg_image(a), sides, params, out, stream);
}

pxf_status pxf_image_batch_resize(const pxf_image *images, size_t count, int32_t width,
                                  int32_t height, const pxf_image_resize_params *params,
                                  pxf_image *out, pxf_stream stream)
{
    const pxf_arg sides[3] = {pxf_arg_fixed(width), pxf_arg_fixed(height)};
    return resize(pxf_arg_batch(images, count), sides, params, out, stream);
}

pxf_status pxf_image_resize_side(const pxf_image *a, pxf_side side, int32_t length,
                                 const pxf_image_resize_params *params, pxf_image *out,
                                 pxf_stream stream)
{
    if ((unsigned)side > PXF_SIDE_SHORTER)
        return PXF_REFUSE("resize: `side` is %d, which is no pxf_side", (int)side);
    pxf_arg sides[3] = {0};
    sides[side] = pxf_arg_fixed(length);
    return resize(pxf_arg_image(a), sides, params, out, stream);
}

static pxf_status letterbox(pxf_arg a, int32_t width, int32_t height,
                            const pxf_image_letterbox_params *params, pxf_image *out,
                            pxf_stream stream)
{
    const pxf_image_letterbox_params given = params ? *params : (pxf_image_letterbox_params){0};
    pxf_arg method;
    PXF_TRY(pxf_arg_method("letterbox", given.method, &method));
    return APPLY("letterbox", a, pxf_arg_fixed(width), pxf_arg_fixed(height), given.fill,
                 pxf_arg_flag(given.antialias), method);
}

pxf_status pxf_image_letterbox(const pxf_image *a, int32_t width, int32_t height,
                               const pxf_image_letterbox_params *params, pxf_image *out,
                               pxf_stream stream)
{
    return letterbox(pxf_arg_image(a), width, height, params, out, stream);
}

pxf_status pxf_image_batch_letterbox(const pxf_image *images, size_t count, int32_t width,
                                     int32_t height, const pxf_image_letterbox_params *params,
                                     pxf_image *out, pxf_stream stream)
{
    return letterbox(pxf_arg_batch(images, count), width, height, params, out, stream);
}

pxf_status pxf_image_letterbox_map(int32_t source_width, int32_t source_height, int32_t width,
                                   int32_t height, pxf_placement *out)
{
    if (!out)
        return PXF_REFUSE("letterbox_map: `out` is NULL");
    if (source_width < 1 || source_height < 1)
        return PXF_REFUSE("letterbox_map: `source_width` and `source_height` are %d and %d; each "
                          "must be 1 or more",
                          source_width, source_height);
    pxf_image source =
        pxf_image_wrap(NULL, NULL, (pxf_shape){PXF_U8, source_width, source_height, 1, 1}, NULL);
    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    double numbers[3];
    pxf_status status =
        pxf_read(pxf_letterbox_map(pxf_input(pipeline, &source), width, height), NULL, numbers, 3);
    if (status == PXF_OK)
        *out = (pxf_placement){numbers[0], numbers[1], numbers[2]};
    pxf_pipeline_destroy(&pipeline);
    return status;
}

static pxf_status crop_resize(pxf_arg a, const pxf_list *boxes, int32_t width, int32_t height,
                              const pxf_image_crop_resize_params *params, pxf_image *out,
                              pxf_stream stream)
{
    const pxf_image_crop_resize_params given = params ? *params : (pxf_image_crop_resize_params){0};
    pxf_arg format, method;
    PXF_TRY(pxf_arg_choice("crop_resize", 4, given.format, PXF_XYWH, "pxf_box_format", &format));
    PXF_TRY(pxf_arg_method("crop_resize", given.method, &method));
    return APPLY("crop_resize", a, pxf_arg_list(boxes), pxf_arg_fixed(width), pxf_arg_fixed(height),
                 format, method, pxf_arg_flag(given.antialias), given.index,
                 pxf_arg_flag(given.isolate));
}

pxf_status pxf_image_crop_resize(const pxf_image *a, const pxf_list *boxes, int32_t width,
                                 int32_t height, pxf_box_format format, pxf_image *out,
                                 pxf_stream stream)
{
    const pxf_image_crop_resize_params params = {.format = format};
    return crop_resize(pxf_arg_image(a), boxes, width, height, &params, out, stream);
}

pxf_status pxf_image_crop_resize_with_params(const pxf_image *a, const pxf_list *boxes,
                                             int32_t width, int32_t height,
                                             const pxf_image_crop_resize_params *params,
                                             pxf_image *out, pxf_stream stream)
{
    return crop_resize(pxf_arg_image(a), boxes, width, height, params, out, stream);
}

pxf_status pxf_image_batch_crop_resize(const pxf_image *images, size_t count, const pxf_list *boxes,
                                       int32_t width, int32_t height,
                                       const pxf_image_crop_resize_params *params, pxf_image *out,
                                       pxf_stream stream)
{
    return crop_resize(pxf_arg_batch(images, count), boxes, width, height, params, out, stream);
}

pxf_status pxf_image_remap(const pxf_image *a, const pxf_image *x, const pxf_image *y,
                           const pxf_image_remap_params *params, pxf_image *out, pxf_stream stream)
{
    const pxf_image_remap_params given = params ? *params : (pxf_image_remap_params){0};
    pxf_arg method, border;
    PXF_TRY(pxf_arg_method("remap", given.method, &method));
    PXF_TRY(pxf_arg_border("remap", given.border, &border));
    return APPLY("remap", pxf_arg_image(a), pxf_arg_image(x), pxf_arg_image(y), method, border,
                 given.fill);
}

static pxf_status warp(pxf_arg a, pxf_arg matrix, const pxf_image_warp_params *params,
                       pxf_image *out, pxf_stream stream)
{
    const pxf_image_warp_params given = params ? *params : (pxf_image_warp_params){0};
    pxf_arg method, border;
    PXF_TRY(pxf_arg_method("warp", given.method, &method));
    PXF_TRY(pxf_arg_border("warp", given.border, &border));
    return APPLY("warp", a, matrix, pxf_arg_optional_fixed(given.width),
                 pxf_arg_optional_fixed(given.height), pxf_arg_flag(given.inverse), method, border,
                 given.fill);
}

pxf_status pxf_image_warp(const pxf_image *a, pxf_arg matrix, const pxf_image_warp_params *params,
                          pxf_image *out, pxf_stream stream)
{
    return warp(pxf_arg_image(a), matrix, params, out, stream);
}

pxf_status pxf_image_batch_warp(const pxf_image *images, size_t count, pxf_arg matrix,
                                const pxf_image_warp_params *params, pxf_image *out,
                                pxf_stream stream)
{
    return warp(pxf_arg_batch(images, count), matrix, params, out, stream);
}

pxf_status pxf_image_rotate(const pxf_image *a, pxf_arg degrees,
                            const pxf_image_rotate_params *params, pxf_image *out,
                            pxf_stream stream)
{
    const pxf_image_rotate_params given = params ? *params : (pxf_image_rotate_params){0};
    pxf_arg method, border;
    PXF_TRY(pxf_arg_method("rotate", given.method, &method));
    PXF_TRY(pxf_arg_border("rotate", given.border, &border));
    return APPLY("rotate", pxf_arg_image(a), degrees, pxf_arg_flag(given.expand), method, border,
                 given.fill);
}

pxf_status pxf_image_scatter(const pxf_image *a, const pxf_image *x, const pxf_image *y,
                             int32_t width, int32_t height, pxf_pick combine, pxf_image *out,
                             pxf_stream stream)
{
    if (combine != PXF_PICK_MIN && combine != PXF_PICK_MAX)
        return PXF_REFUSE("scatter: `combine` is %d, which is no pxf_pick", (int)combine);
    return APPLY("scatter", pxf_arg_image(a), pxf_arg_image(x), pxf_arg_image(y),
                 pxf_arg_fixed(width), pxf_arg_fixed(height),
                 pxf_arg_text(combine == PXF_PICK_MIN ? "min" : "max"));
}
