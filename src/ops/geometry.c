/* Crops, flips, quarter turns and coordinates. All but the last end up as offsets and strides of
 * the inputs. */
#include <inttypes.h>

#include "ir/lengths.h"
#include "ops/meta.h"
#include "ops/resample.h"

/* This and the steps below each go on from the result so far. */
static void move(pxf_lowering *ctx, pxf_axis_map x, pxf_axis_map y, int32_t width, int32_t height)
{
    pxf_shape *shape = &ctx->out->info.shape;
    pxf_index_map map = {{x, y}, .size = {shape->width, shape->height}};
    shape->width = width;
    shape->height = height;
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        ctx->out->channels[c] = pxf_ir_read(ctx->ir, ctx->out->channels[c], map, width, height,
                                            PXF_IR_NONE, PXF_IR_NONE);
}

/* Each image is mirrored about a place of its own, so the positions come from a table. */
static void flip_mixed(pxf_lowering *ctx, int axis)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->out->info.shape;
    pxf_resampling moves[] = {pxf_moving(shape.width, shape.width, PXF_IR_NONE),
                              pxf_moving(shape.height, shape.height, PXF_IR_NONE)};
    pxf_ir_value last =
        ir_binary(ir, PXF_IR_SUB, pxf_emit_length(ir, moves[axis].in), ir_int(ir, PXF_I32, 1));
    moves[axis].first = ir_binary(ir, PXF_IR_SUB, last,
                                  ir_coord(ir, PXF_COORD_X, (pxf_grid){moves[axis].in, 1, 1, 1}));
    for (int32_t c = 0; c < pxf_unrolled_channels(shape.channels); c++)
        ctx->out->channels[c] = pxf_emit_moved(ir, ctx->out->channels[c], moves[0], moves[1]);
}

static void flip(pxf_lowering *ctx, int axis)
{
    pxf_shape shape = ctx->out->info.shape;
    int32_t size = *pxf_shape_side(&shape, axis);
    pxf_axis_map maps[] = {pxf_axis_moved(0, 0), pxf_axis_moved(1, 0)};
    maps[axis].offset = size - 1;
    maps[axis].step = size > 1 ? -1 : 1;
    if (pxf_is_mixed(size))
        flip_mixed(ctx, axis);
    else
        move(ctx, maps[0], maps[1], shape.width, shape.height);
}

static void transpose(pxf_lowering *ctx)
{
    pxf_shape shape = ctx->out->info.shape;
    move(ctx, pxf_axis_following(PXF_FOLLOWS_Y), pxf_axis_following(PXF_FOLLOWS_X), shape.height,
         shape.width);
}

static int32_t crop_origin(pxf_lowering *ctx, int arg, int32_t size, int32_t room)
{
    if (pxf_is_mixed(room))
        return pxf_ctx_integer(ctx, arg, 0, PXF_MAX_MIXED_SIDE);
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
    pxf_ctx_want_size(ctx, (int64_t)x + width, (int64_t)y + height, "too small for that rectangle");
    pxf_ctx_start_from_image(ctx);
    move(ctx, pxf_axis_moved(0, x), pxf_axis_moved(1, y), width, height);
}

/* The variant is a pxf_coord. */
static void lower_flip(pxf_lowering *ctx)
{
    pxf_ctx_start_from_image(ctx);
    flip(ctx, ctx->variant);
}

static void lower_transpose(pxf_lowering *ctx)
{
    pxf_ctx_start_from_image(ctx);
    transpose(ctx);
}

static int quarter_turns(const pxf_lowering *ctx)
{
    return (int)(pxf_ctx_fixed(ctx, 1, 1) & 3);
}

static void lower_rot90(pxf_lowering *ctx)
{
    int turns = quarter_turns(ctx);
    pxf_ctx_start_from_image(ctx);
    if (turns % 2 == 1)
        transpose(ctx);
    if (turns == 1 || turns == 2)
        flip(ctx, PXF_COORD_Y);
    if (turns == 2 || turns == 3)
        flip(ctx, PXF_COORD_X);
}

/* Where the axes change places, so do a pixel's width and height. */
static pxf_meta turned_meta(const pxf_lowering *ctx)
{
    pxf_meta meta =
        pxf_meta_after(pxf_ctx_argument(ctx, 0), ctx->out->info.shape, PXF_KEEPS_SAMPLES);
    if (quarter_turns(ctx) % 2 == 1 && meta.pixel_aspect != 0)
        meta.pixel_aspect = 1 / meta.pixel_aspect;
    return meta;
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
    int32_t length = *pxf_shape_side(&shape, ctx->variant);
    ctx->out->info = (pxf_value_info){PXF_NUMBERS, {PXF_I64, 1, 1, 1, 1}, 1};
    if (pxf_is_mixed(length)) {
        ctx->out->info.kind = PXF_STATISTIC;
        ctx->out->info.shape.batch = pxf_length_count(ctx->ir, length);
        ctx->out->channels[0] = ir_convert(ctx->ir, pxf_emit_length(ctx->ir, length), PXF_I64);
    } else {
        ctx->out->first_param = pxf_ir_add_param(ctx->ir, (pxf_ir_number){.i = length});
    }
}

#define GROUP "Geometry"
#define SAME "the type of `a`"

// clang-format off
const pxf_op pxf_geometry_ops[] = {
    {{"crop", NULL, GROUP, "The rectangle whose top left is (`x`, `y`). It must be inside the image.",
      SAME, "a.crop(1, 1, 2, 2)",
      {IMAGE("a"), INTEGER("x"), INTEGER("y"), INTEGER("width"), INTEGER("height")}},
     .lower = lower_crop, .keeps = PXF_KEEPS_SAMPLES},
    {{"flip_x", NULL, GROUP, "Left and right swapped.", SAME, "a.flip_x()", {IMAGE("a")}},
     .lower = lower_flip, .variant = PXF_COORD_X, .keeps = PXF_KEEPS_SAMPLES},
    {{"flip_y", NULL, GROUP, "Top and bottom swapped.", SAME, "a.flip_y()", {IMAGE("a")}},
     .lower = lower_flip, .variant = PXF_COORD_Y, .keeps = PXF_KEEPS_SAMPLES},
    {{"transpose", NULL, GROUP, "Rows and columns swapped.", SAME, "a.transpose()", {IMAGE("a")}},
     .lower = lower_transpose, .meta = turned_meta},
    {{"rot90", NULL, GROUP, "The image turned anticlockwise by `k` quarter turns, as in NumPy.", SAME, "a.rot90(-1)",
      {IMAGE("a"), DEFAULTED("k", PXF_TAKES_INTEGER, "1")}},
     .lower = lower_rot90, .meta = turned_meta},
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
