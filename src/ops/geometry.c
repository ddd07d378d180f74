/* Crops, flips and coordinates. The first two end up as offsets and strides of the inputs. */
#include <inttypes.h>

#include "ops/lowering.h"

static void move(pxf_lowering *ctx, pxf_axis_map x, pxf_axis_map y, int32_t width, int32_t height)
{
    pxf_shape *shape = &ctx->out->info.shape;
    pxf_index_map map = {{x, y}, .size = {shape->width, shape->height}};
    shape->width = width;
    shape->height = height;
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        ctx->out->channels[c] = pxf_ir_read(ctx->ir, pxf_ctx_channel(ctx, 0, c), map, width, height,
                                            PXF_IR_NONE, PXF_IR_NONE);
}

static pxf_axis_map mirrored(int axis, int32_t size)
{
    pxf_axis_map map = pxf_axis_moved(axis, size - 1);
    map.step = size > 1 ? -1 : 1;
    return map;
}

static int32_t crop_origin(pxf_lowering *ctx, int arg, int32_t size, int32_t room)
{
    int64_t origin = pxf_ctx_fixed(ctx, arg, 0);
    if (origin >= 0 && origin <= room - size)
        return (int32_t)origin;
    pxf_shape shape = ctx->out->info.shape;
    return pxf_ctx_refuse(ctx, "`%s` %" PRId64 " with `%s` %d is outside the %dx%d image",
                          pxf_ctx_name(ctx, arg), origin, pxf_ctx_name(ctx, arg + 2), size,
                          shape.width, shape.height);
}

static void lower_crop(pxf_lowering *ctx)
{
    enum { SOURCE, X, Y, WIDTH, HEIGHT };
    int32_t width = pxf_ctx_size(ctx, WIDTH), height = pxf_ctx_size(ctx, HEIGHT);
    int32_t x = crop_origin(ctx, X, width, ctx->out->info.shape.width);
    int32_t y = crop_origin(ctx, Y, height, ctx->out->info.shape.height);
    move(ctx, pxf_axis_moved(0, x), pxf_axis_moved(1, y), width, height);
}

static void lower_flip_x(pxf_lowering *ctx)
{
    pxf_shape shape = ctx->out->info.shape;
    move(ctx, mirrored(0, shape.width), pxf_axis_moved(1, 0), shape.width, shape.height);
}

static void lower_flip_y(pxf_lowering *ctx)
{
    pxf_shape shape = ctx->out->info.shape;
    move(ctx, pxf_axis_moved(0, 0), mirrored(1, shape.height), shape.width, shape.height);
}

/* The variant is a pxf_coord. */
static void lower_coord(pxf_lowering *ctx)
{
    pxf_shape *shape = &ctx->out->info.shape;
    shape->channels = 1;
    ctx->out->channels[0] =
        ir_coord(ctx->ir, (pxf_coord)ctx->variant, (pxf_grid){shape->width, shape->height, 1, 1});
}

/* The variant is a pxf_coord. */
static void lower_size(pxf_lowering *ctx)
{
    pxf_shape shape = ctx->out->info.shape;
    pxf_ir_number size = {.i = ctx->variant == PXF_COORD_X ? shape.width : shape.height};
    ctx->out->info = (pxf_value_info){PXF_NUMBERS, {PXF_I64, 1, 1, 1, 1}, 1};
    ctx->out->first_param = pxf_ir_add_param(ctx->ir, size);
}

#define GROUP "Geometry"
#define SAME "that of `a`"

// clang-format off
const pxf_op pxf_geometry_ops[] = {
    {{"crop", NULL, GROUP, "The rectangle whose top left is (`x`, `y`). It must be inside the image.",
      SAME, "a.crop(1, 1, 2, 2)",
      {IMAGE("a"), INTEGER("x"), INTEGER("y"), INTEGER("width"), INTEGER("height")}},
     .lower = lower_crop, .keeps = PXF_KEEPS_SAMPLES},
    {{"flip_x", NULL, GROUP, "Left and right swapped.", SAME, "a.flip_x()", {IMAGE("a")}},
     .lower = lower_flip_x, .keeps = PXF_KEEPS_SAMPLES},
    {{"flip_y", NULL, GROUP, "Top and bottom swapped.", SAME, "a.flip_y()", {IMAGE("a")}},
     .lower = lower_flip_y, .keeps = PXF_KEEPS_SAMPLES},
    {{"coord_x", NULL, GROUP, "One channel that holds each pixel's column. It reads no memory.", "i32",
      "(a.coord_x() - a.width / 2) * a", {IMAGE("a")}},
     .lower = lower_coord, .variant = PXF_COORD_X, .keeps = PXF_KEEPS_NOTHING},
    {{"coord_y", NULL, GROUP, "One channel that holds each pixel's row.", "i32",
      "a.mask(a.coord_y() < 2)", {IMAGE("a")}},
     .lower = lower_coord, .variant = PXF_COORD_Y, .keeps = PXF_KEEPS_NOTHING},
    {.doc.name = NULL},
};

const pxf_op pxf_size_ops[] = {
    {{"width", .parameters = {IMAGE("a")}}, .lower = lower_size, .variant = PXF_COORD_X},
    {{"height", .parameters = {IMAGE("a")}}, .lower = lower_size, .variant = PXF_COORD_Y},
};
// clang-format on
