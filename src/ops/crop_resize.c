/* Boxes, cut out and resized. The boxes may be known only to the device, so the tables of taps are
 * values that it computes, with an image for each box. */
#include <math.h>

#include "ops/resample.h"

enum { SOURCE, BOXES, WIDTH, HEIGHT, FORMAT };

/* The first of two taps, and their weights. */
typedef struct taps {
    pxf_ir_value first, weights[2];
} taps;

/* Whether the samples have no holes, and too few bits to show a weight's rounding. */
static bool is_coarse(const pxf_lowering *ctx)
{
    pxf_type type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
    return type != PXF_BOOL && !pxf_type_is_float(type) && pxf_type_size(type) <= 2;
}

/* min(a, limit) as a compare and a select, which takes a third of the instructions of PXF_IR_MIN,
 * since that must also order -0 and +0. A NaN stays NaN. */
static pxf_ir_value at_most(pxf_ir_graph *ir, pxf_ir_value a, double limit)
{
    pxf_ir_value most = ir_setting(ir, limit);
    return pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, most, a), most, a);
}

/* Positions are in f64, as an f32 has few bits left for the fraction. A NaN makes the first tap 0
 * and both weights NaN. */
static taps taps_at(const pxf_lowering *ctx, pxf_ir_value position, int32_t size, pxf_type work)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value zero = ir_real(ir, PXF_F64, 0), one = ir_real(ir, PXF_F64, 1);
    position = pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, position, zero), zero, position);
    /* The first tap is never the last sample, as the second must be inside too. For coarse samples
     * it is enough to stop the position just short of the last. */
    position = at_most(ir, position, is_coarse(ctx) ? nextafter(size - 1, 0) : size - 1);
    pxf_ir_value whole = ir_unary(ir, PXF_IR_FLOOR, position);
    if (!is_coarse(ctx))
        whole = at_most(ir, whole, size > 1 ? size - 2 : 0);
    taps out = {.first = ir_convert(ir, whole, PXF_I32)};

    pxf_ir_value past = ir_binary(ir, PXF_IR_SUB, position, whole);
    if (is_coarse(ctx)) {
        out.weights[1] = ir_convert(ir, past, work);
        out.weights[0] = ir_binary(ir, PXF_IR_SUB, ir_real(ir, work, 1), out.weights[1]);
        return out;
    }
    /* The larger weight is 1 less the smaller, so that they add up to exactly 1. */
    pxf_ir_value early = ir_binary(ir, PXF_IR_LT, past, ir_real(ir, PXF_F64, 0.5));
    pxf_ir_value small = pxf_emit_select(ir, early, past, ir_binary(ir, PXF_IR_SUB, one, past));
    small = ir_convert(ir, small, work);
    pxf_ir_value large = ir_binary(ir, PXF_IR_SUB, ir_real(ir, work, 1), small);
    out.weights[0] = pxf_emit_select(ir, early, large, small);
    out.weights[1] = pxf_emit_select(ir, early, small, large);
    return out;
}

/* start + (coord + 1/2) * the box's size / the output's size - 1/2 */
static pxf_ir_value position_of(const pxf_lowering *ctx, pxf_rows boxes, pxf_coord axis,
                                pxf_ir_value coord)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape out = ctx->out->info.shape;
    /* One box may be broadcast over a longer batch. */
    pxf_ir_value row = ir_coord(ir, PXF_COORD_IMAGE, (pxf_grid){0, 0, boxes.count, 1});
    row = ir_binary(ir, PXF_IR_MIN, row, ir_index(ir, boxes.count - 1));
    pxf_ir_value start =
        pxf_emit_cast(ir, pxf_emit_load(ir, boxes.buffer, (int32_t)axis, row), PXF_F64);
    pxf_ir_value size =
        pxf_emit_cast(ir, pxf_emit_load(ir, boxes.buffer, (int32_t)axis + 2, row), PXF_F64);
    if (pxf_ctx_fixed(ctx, FORMAT, PXF_XYWH) == PXF_XYXY)
        size = ir_binary(ir, PXF_IR_SUB, size, start);
    int32_t count = axis == PXF_COORD_X ? out.width : out.height;

    pxf_ir_value half = ir_real(ir, PXF_F64, 0.5), along;
    pxf_ir_value centre = ir_binary(ir, PXF_IR_ADD, ir_convert(ir, coord, PXF_F64), half);
    if (is_coarse(ctx)) {
        along = ir_binary(ir, PXF_IR_DIV, size, ir_setting(ir, count));
        along = ir_binary(ir, PXF_IR_MUL, centre, along);
    } else {
        /* Dividing last costs more, but hits a sample's centre exactly. A neighbour's tiny weight
         * would fill a hole there, or show in a wide integer. The scale prevents an overflow. */
        const double scale = 0x1p-32;
        along = ir_binary(ir, PXF_IR_MUL, centre, ir_real(ir, PXF_F64, scale));
        along = ir_binary(ir, PXF_IR_MUL, along, size);
        along = ir_binary(ir, PXF_IR_DIV, along, ir_setting(ir, count * scale));
    }
    return ir_binary(ir, PXF_IR_ADD, along, ir_binary(ir, PXF_IR_SUB, start, half));
}

static pxf_resampling resampling_of(const pxf_lowering *ctx, pxf_rows boxes, pxf_coord axis,
                                    int32_t in, int32_t out, pxf_type work)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_grid table = {out, in > 1 ? 2 : 1, 1, 1};
    pxf_ir_value position = position_of(ctx, boxes, axis, ir_coord(ir, PXF_COORD_X, table));
    taps found = taps_at(ctx, position, in, work);
    pxf_ir_value is_first =
        ir_binary(ir, PXF_IR_EQ, ir_coord(ir, PXF_COORD_Y, table), ir_int(ir, PXF_I32, 0));
    pxf_ir_value weights = pxf_emit_select(ir, is_first, found.weights[0], found.weights[1]);
    return (pxf_resampling){in, out, table.height, found.first, weights, weights};
}

static void lower_crop_resize(pxf_lowering *ctx)
{
    pxf_shape source = pxf_ctx_argument(ctx, SOURCE)->info.shape, *out = &ctx->out->info.shape;
    pxf_rows boxes = pxf_ctx_boxes(ctx, BOXES);
    if (boxes.count == 0)
        pxf_ctx_refuse(ctx, "`boxes` is empty, but a batch has at least one image");
    else if (boxes.shape.batch != 1)
        pxf_ctx_refuse(ctx, "`boxes` is a batch of %d lists, but must be one", boxes.shape.batch);
    else if (source.batch != 1 && source.batch != boxes.count)
        pxf_ctx_refuse(
            ctx, "`a` is a batch of %d, but `boxes` has %d; give one image, or one for each box",
            source.batch, boxes.count);
    out->width = pxf_ctx_size(ctx, WIDTH);
    out->height = pxf_ctx_size(ctx, HEIGHT);
    out->batch = boxes.count;
    if (ctx->status != PXF_OK)
        return;

    pxf_type work = pxf_ctx_sum_type(ctx, 2 + 2);
    pxf_resampler resampler = {.work = work};
    resampler.axes[0] = resampling_of(ctx, boxes, PXF_COORD_X, source.width, out->width, work);
    resampler.axes[1] = resampling_of(ctx, boxes, PXF_COORD_Y, source.height, out->height, work);
    for (int32_t c = 0; c < pxf_unrolled_channels(out->channels); c++)
        ctx->out->channels[c] = pxf_ctx_resample(ctx, &resampler, c, PXF_IR_NONE);
}

// clang-format off
const pxf_op pxf_crop_resize_ops[] = {
    {{"crop_resize", NULL, "Geometry", "A batch of `boxes`, each cut from `a` and resized with \"linear\" and "
      "no antialiasing. Output x looks at left + (x + 1/2) box width / `width` - 1/2, clamped to the "
      "image. A box is (x, y, width, height), or with format=\"xyxy\" (left, top, right, bottom), and may "
      "have fractions. One that is reversed gives a mirrored image, and one with a NaN gives NaN, or 0 "
      "in integers. Holes are skipped, and colour is weighed by straight alpha. "
      "`a` is one image, or a batch with one for each box.",
      "that of `a`", "a.crop_resize([[0, 0, 2, 2], [0.5, 1, 3, 2]], 224, 224)",
      {IMAGE("a"),
       {.name = "boxes", .kind = PXF_TAKES_LIST, .holds_boxes = true, .makes_batch = true},
       INTEGER("width"), INTEGER("height"), BOX_FORMAT}},
     .lower = lower_crop_resize, .short_sides = true, .keeps = PXF_KEEPS_SCALE},
    {.doc.name = NULL},
};
// clang-format on
