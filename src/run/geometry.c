/* The typed C calls that cut, resize and warp. */
#include "base/error.h"
#include "run/calls.h"
#include "run/pipeline.h"

/* `resize` has every method. A row that lacks one refuses it by name. */
#define METHOD(given) TEXT(pxf_choice_text("resize", 3, (given).method))

pxf_value pxf_crop(pxf_value a, int32_t x, int32_t y, int32_t width, int32_t height)
{
    pxf_pipeline *p = a.pipeline;
    return CALL("crop", V(a), V(pxf_int(p, x)), V(pxf_int(p, y)), V(pxf_int(p, width)),
                V(pxf_int(p, height)));
}

pxf_value pxf_center_crop(pxf_value a, int32_t width, int32_t height, pxf_value fill)
{
    pxf_pipeline *p = a.pipeline;
    return CALL("center_crop", V(a), V(pxf_int(p, width)), V(pxf_int(p, height)), V(fill));
}

pxf_value pxf_slice(pxf_value a, pxf_axis axis, int32_t start, int32_t count, int32_t step)
{
    pxf_pipeline *p = a.pipeline;
    return CALL("slice", V(a), TEXT(pxf_choice_text("slice", 1, (int64_t)axis - 1)),
                V(pxf_int(p, start)), V(pxf_int(p, count)), V(pxf_int(p, step)));
}

pxf_value pxf_transpose(pxf_value a)
{
    return CALL("transpose", V(a));
}

pxf_value pxf_rot90(pxf_value a, int32_t k)
{
    return CALL("rot90", V(a), V(pxf_int(a.pipeline, k)));
}

/* `sides` is indexed by pxf_side. */
static pxf_value resize(pxf_value a, const pxf_value sides[3], const pxf_resize_params *params)
{
    pxf_resize_params given = params ? *params : (pxf_resize_params){0};
    return CALL("resize", V(a), V(sides[PXF_SIDE_WIDTH]), V(sides[PXF_SIDE_HEIGHT]), METHOD(given),
                TEXT(pxf_choice_text("resize", 4, (int64_t)given.align - 1)),
                V(pxf_bool(a.pipeline, !given.no_antialias)), V(given.mask),
                TEXT(pxf_choice_text("resize", 7, given.holes)), V(sides[PXF_SIDE_SHORTER]));
}

pxf_value pxf_resize(pxf_value a, int32_t width, int32_t height, const pxf_resize_params *params)
{
    const pxf_value sides[3] = {pxf_int(a.pipeline, width), pxf_int(a.pipeline, height)};
    return resize(a, sides, params);
}

pxf_value pxf_resize_side(pxf_value a, pxf_side side, int32_t length,
                          const pxf_resize_params *params)
{
    if ((unsigned)side > PXF_SIDE_SHORTER) {
        pxf_pipeline_stick(a.pipeline,
                           PXF_REFUSE("resize: `side` is %d, which is no pxf_side", (int)side));
        return (pxf_value){a.pipeline, -1};
    }
    pxf_value sides[3] = {0};
    sides[side] = pxf_int(a.pipeline, length);
    return resize(a, sides, params);
}

pxf_value pxf_letterbox(pxf_value a, int32_t width, int32_t height,
                        const pxf_letterbox_params *params)
{
    pxf_pipeline *p = a.pipeline;
    pxf_letterbox_params given = params ? *params : (pxf_letterbox_params){0};
    return CALL("letterbox", V(a), V(pxf_int(p, width)), V(pxf_int(p, height)), V(given.fill),
                V(pxf_bool(p, given.antialias)), METHOD(given));
}

pxf_value pxf_letterbox_map(pxf_value a, int32_t width, int32_t height)
{
    pxf_pipeline *p = a.pipeline;
    return CALL("letterbox_map", V(a), V(pxf_int(p, width)), V(pxf_int(p, height)));
}

pxf_value pxf_crop_resize_with_params(pxf_value a, pxf_value boxes, int32_t width, int32_t height,
                                      const pxf_crop_resize_params *params)
{
    pxf_pipeline *p = a.pipeline;
    pxf_crop_resize_params given = params ? *params : (pxf_crop_resize_params){0};
    return CALL("crop_resize", V(a), V(boxes), V(pxf_int(p, width)), V(pxf_int(p, height)),
                TEXT(pxf_choice_text("crop_resize", 4, given.format)), METHOD(given),
                V(pxf_bool(p, given.antialias)), V(given.index), V(pxf_bool(p, given.isolate)));
}

pxf_value pxf_crop_resize(pxf_value a, pxf_value boxes, int32_t width, int32_t height,
                          pxf_box_format format)
{
    return pxf_crop_resize_with_params(a, boxes, width, height,
                                       &(pxf_crop_resize_params){.format = format});
}

pxf_value pxf_remap(pxf_value a, pxf_value x, pxf_value y, const pxf_remap_params *params)
{
    pxf_remap_params given = params ? *params : (pxf_remap_params){0};
    return CALL("remap", V(a), V(x), V(y), METHOD(given), BORDER_AND_FILL(given));
}

pxf_value pxf_warp(pxf_value a, pxf_value matrix, const pxf_warp_params *params)
{
    pxf_pipeline *p = a.pipeline;
    pxf_warp_params given = params ? *params : (pxf_warp_params){0};
    return CALL("warp", V(a), V(matrix), V(pxf_optional_int(p, given.width)),
                V(pxf_optional_int(p, given.height)), V(pxf_bool(p, given.inverse)), METHOD(given),
                BORDER_AND_FILL(given));
}

pxf_value pxf_rotate(pxf_value a, pxf_value degrees, const pxf_rotate_params *params)
{
    pxf_rotate_params given = params ? *params : (pxf_rotate_params){0};
    return CALL("rotate", V(a), V(degrees), V(pxf_bool(a.pipeline, given.expand)), METHOD(given),
                BORDER_AND_FILL(given));
}

pxf_value pxf_scatter(pxf_value a, pxf_value x, pxf_value y, int32_t width, int32_t height,
                      pxf_pick combine)
{
    pxf_pipeline *p = a.pipeline;
    /* `fill_holes` lists the same two choices, in the order of pxf_pick. */
    return CALL("scatter", V(a), V(x), V(y), V(pxf_int(p, width)), V(pxf_int(p, height)),
                TEXT(pxf_choice_text("fill_holes", 2, combine)));
}
