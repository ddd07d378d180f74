/* Boxes, cut out and resized. The boxes may be known only to the device, so the tables of taps are
 * its work, with an image for each box. */
#include <math.h>

#include "ir/lengths.h"
#include "ops/resample.h"

enum { SOURCE, BOXES, WIDTH, HEIGHT, FORMAT, METHOD, ANTIALIAS, INDEX, ISOLATE };

/* ---- Two linear taps. These are so cheap that a GPU finds them where it uses them. ---- */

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
static pxf_ir_value position_of(const pxf_lowering *ctx, pxf_box_side side, int32_t count,
                                pxf_ir_value coord)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value start = side.start, size = side.extent;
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

static pxf_resampling two_taps(const pxf_lowering *ctx, pxf_box_side side, int32_t in, int32_t out,
                               pxf_type work)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_grid table = {out, in > 1 ? 2 : 1, 1, 1};
    pxf_ir_value position = position_of(ctx, side, out, ir_coord(ir, PXF_COORD_X, table));
    taps found = taps_at(ctx, position, in, work);
    pxf_ir_value is_first =
        ir_binary(ir, PXF_IR_EQ, ir_coord(ir, PXF_COORD_Y, table), ir_int(ir, PXF_I32, 0));
    pxf_ir_value weights = pxf_emit_select(ir, is_first, found.weights[0], found.weights[1]);
    return (pxf_resampling){in, out, table.height, found.first, weights, weights, PXF_IR_NONE};
}

/* ---- Any method ---- */

static pxf_box_side side_of(const pxf_lowering *ctx, pxf_rows boxes, int axis)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value row = pxf_emit_own_row(ir, boxes);
    pxf_box_side side = {.isolated = pxf_ctx_fixed(ctx, ISOLATE, false)};
    side.start = pxf_emit_cast(ir, pxf_emit_load(ir, boxes.buffer, axis, row), PXF_F64);
    side.extent = pxf_emit_cast(ir, pxf_emit_load(ir, boxes.buffer, axis + 2, row), PXF_F64);
    if (pxf_ctx_fixed(ctx, FORMAT, PXF_XYWH) == PXF_XYXY)
        side.extent = ir_binary(ir, PXF_IR_SUB, side.extent, side.start);
    return side;
}

/* The fillers need finite numbers, so this clamps one of a box's. *is_known becomes false if it is
 * NaN. */
static pxf_ir_value made_finite(pxf_ir_graph *ir, pxf_ir_value number, pxf_ir_value *is_known)
{
    pxf_ir_value is_number = ir_binary(ir, PXF_IR_EQ, number, number),
                 far = ir_real(ir, PXF_F64, 0x1p200);
    *is_known = ir_both(ir, *is_known, is_number);
    return pxf_emit_select(ir, is_number, ir_clamp(ir, number, ir_unary(ir, PXF_IR_NEG, far), far),
                           far);
}

static pxf_resampler resampler_of(const pxf_lowering *ctx, pxf_rows boxes, pxf_ir_value *is_known)
{
    pxf_shape in = pxf_ctx_argument(ctx, SOURCE)->info.shape, out = ctx->out->info.shape;
    pxf_method method = (pxf_method)pxf_ctx_fixed(ctx, METHOD, PXF_LINEAR);
    bool antialias = pxf_ctx_fixed(ctx, ANTIALIAS, false);
    pxf_box_side box[] = {side_of(ctx, boxes, 0), {0}};
    box[1] = side_of(ctx, boxes, 1);
    if (method == PXF_LINEAR && !antialias && !box->isolated && !pxf_shape_is_mixed(in)) {
        pxf_resampler resampler = {.work = pxf_ctx_sum_type(ctx, 2 + 2, false)};
        resampler.axes[0] = two_taps(ctx, box[0], in.width, out.width, resampler.work);
        resampler.axes[1] = two_taps(ctx, box[1], in.height, out.height, resampler.work);
        return resampler;
    }
    pxf_resize_axis axes[2];
    for (int axis = 0; axis < 2; axis++) {
        axes[axis] = (pxf_resize_axis){*pxf_shape_side(&in, axis), *pxf_shape_side(&out, axis),
                                       method, pxf_default_align(method), antialias};
        box[axis].start = made_finite(ctx->ir, box[axis].start, is_known);
        box[axis].extent = made_finite(ctx->ir, box[axis].extent, is_known);
    }
    return pxf_ctx_box_resizer(ctx, axes, box, boxes.count, PXF_HOLES_SKIP);
}

/* The source with an image for each box. An index that is out of range takes the first. */
static pxf_lowered picked(pxf_lowering *ctx, pxf_rows indices, pxf_ir_value *is_known)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_lowered source = *pxf_ctx_argument(ctx, SOURCE);
    pxf_shape *shape = &source.info.shape;
    pxf_ir_value given = pxf_emit_cast(
        ir, pxf_emit_load(ir, indices.buffer, 0, pxf_emit_own_row(ir, indices)), PXF_F64);
    pxf_ir_value index = pxf_emit_cast(ir, given, PXF_I32), first = ir_int(ir, PXF_I32, 0);
    *is_known = ir_binary(ir, PXF_IR_EQ, ir_convert(ir, index, PXF_F64), given);
    *is_known = ir_both(ir, *is_known, ir_within(ir, index, first, ir_index(ir, shape->batch - 1)));
    int32_t buffer = ir_temporary(ir, PXF_I32, (pxf_grid){1, 1, indices.count, 1});
    pxf_emit_store(ir, buffer, (pxf_ir_value[]){pxf_emit_select(ir, *is_known, index, first)});

    shape->width = pxf_picked_length(ir, shape->width, buffer);
    shape->height = pxf_picked_length(ir, shape->height, buffer);
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        source.channels[c] =
            pxf_ir_pick(ir, source.channels[c], buffer, shape->width, shape->height);
    return source;
}

static void lower_crop_resize(pxf_lowering *ctx)
{
    pxf_shape source = pxf_ctx_argument(ctx, SOURCE)->info.shape, *out = &ctx->out->info.shape;
    pxf_rows boxes = pxf_ctx_boxes(ctx, BOXES);
    if (boxes.count == 0)
        pxf_ctx_refuse(ctx, "`boxes` is empty, but a batch has at least one image");
    else if (boxes.shape.batch != 1)
        pxf_ctx_refuse(ctx, "`boxes` is a batch of %d lists, but must be one", boxes.shape.batch);
    else if (!pxf_ctx_has(ctx, INDEX) && source.batch != 1 && source.batch != boxes.count)
        pxf_ctx_refuse(ctx,
                       "`a` is a batch of %d, but `boxes` has %d; give one image, one for each "
                       "box, or an `index`",
                       source.batch, boxes.count);
    out->width = pxf_ctx_size(ctx, WIDTH);
    out->height = pxf_ctx_size(ctx, HEIGHT);
    pxf_rows indices = {0};
    if (ctx->status == PXF_OK && pxf_ctx_has(ctx, INDEX))
        indices = pxf_ctx_indices(ctx, INDEX, boxes.count, source.batch);
    out->batch = boxes.count;
    if (ctx->status != PXF_OK)
        return;

    pxf_ir_value is_known = PXF_IR_NONE;
    pxf_lowering own = *ctx;
    pxf_lowered images;
    if (pxf_ctx_has(ctx, INDEX)) {
        images = picked(ctx, indices, &is_known);
        own.arguments[SOURCE] = &images;
    }
    pxf_resampler resampler = resampler_of(&own, boxes, &is_known);
    for (int32_t c = 0; c < pxf_unrolled_channels(out->channels); c++) {
        pxf_ir_value a = pxf_ctx_resample(&own, &resampler, c, PXF_IR_NONE);
        ctx->out->channels[c] =
            pxf_emit_select(ctx->ir, is_known, a, pxf_emit_hole(ctx->ir, source.type));
    }
}

// clang-format off
const pxf_op pxf_crop_resize_ops[] = {
    {{"crop_resize", NULL, "Geometry",
      "Cuts each of `boxes` from `a` and resizes it by one of `resize`'s methods, which gives a "
      "batch. A box is (x, y, width, height), or (left, top, right, bottom) with format=\"xyxy\", "
      "and may have fractions. A reversed box gives a mirrored image, and a box with a NaN gives "
      "NaN, or 0 in integers.\n"
      "`a` is one image, or a batch with an image for each box. For any other batch, `index` says "
      "which image each box is in. An index on the device that is out of range gives the same "
      "result as a box with a NaN.\n"
      "Output pixel x is sampled at left + (x + 1/2) * box width / `width` - 1/2, or for \"lower\" "
      "at left + x * box width / `width`, and that position is clamped to the image. With "
      "`antialias` or \"area\", the filter is widened to suit the size of the box, or of the image "
      "if that is smaller. The filter also reads pixels just outside the box, unless `isolate` is "
      "True, which acts as if the box were cropped first. Holes are skipped, and colour is weighted "
      "by straight alpha.",
      "the type of `a`", "a.crop_resize([[0, 0, 2, 2], [0.5, 1, 3, 2]], 224, 224)",
      {IMAGE("a"),
       {.name = "boxes", .kind = PXF_TAKES_LIST, .holds_boxes = true, .makes_batch = true},
       INTEGER("width"), INTEGER("height"), BOX_FORMAT,
       OPTIONAL_CHOICE("method", pxf_method_names, "\"linear\""), DEFAULTED("antialias", PXF_TAKES_FLAG, "False"),
       OPTIONAL("index", PXF_TAKES_LIST), DEFAULTED("isolate", PXF_TAKES_FLAG, "False")}},
     .lower = lower_crop_resize, .short_sides = true, .keeps = PXF_KEEPS_SCALE},
    {.doc.name = NULL},
};
// clang-format on
