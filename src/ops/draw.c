/* Drawing. The image is copied to a canvas, which is then drawn on. The scheduler puts the canvas
 * in the output where it can, and drops the copy if that is where the image already is. */
#include <math.h>

#include "ops/lowering.h"

enum { SOURCE, RECTS, COLOR, THICKNESS, FORMAT, INDEX };

/* Numbers that the host can see must fit `type`; those on the device saturate. */
static void check_numbers(pxf_lowering *ctx, int arg, pxf_type type)
{
    const pxf_value_info *given = &pxf_ctx_argument(ctx, arg)->info;
    bool fits = given->kind == PXF_LIST && given->shape.type == type;
    for (size_t i = 0, count = fits ? 0 : pxf_ctx_host_count(ctx, arg); i < count; i++) {
        long double number = pxf_ctx_host_number(ctx, arg, i);
        if (!pxf_type_takes(type, number))
            pxf_ctx_refuse(ctx, "`%s` has %.15Lg, which %s cannot hold", pxf_ctx_name(ctx, arg),
                           number, pxf_type_name(type));
    }
}

/* Edges are found in f64, where they cannot overflow. They are then clamped to a range that fits an
 * i64, and is so wide that no thickness reaches the image from a clamped edge. A NaN gives an empty
 * rectangle. */
static void lower_rects(pxf_lowering *ctx, pxf_rows rects, pxf_ir_sink *sink)
{
    pxf_ir_graph *ir = ctx->ir;
    if (!pxf_type_is_float(rects.shape.type))
        check_numbers(ctx, RECTS, PXF_I32);
    sink->source = rects.buffer;
    pxf_ir_value numbers[4];
    for (int32_t i = 0; i < 4; i++) {
        pxf_ir_value number =
            pxf_emit_load(ir, rects.buffer, i % rects.shape.channels, PXF_IR_NONE);
        numbers[i] = ir_unary(ir, PXF_IR_ROUND, pxf_emit_cast(ir, number, PXF_F64));
    }
    pxf_ir_value lowest = ir_real(ir, PXF_F64, -0x1p33), highest = ir_real(ir, PXF_F64, 0x1p33);
    for (int32_t i = 0; i < 2; i++) {
        pxf_ir_value near = numbers[i], far = numbers[2 + i];
        if (pxf_ctx_fixed(ctx, FORMAT, PXF_XYWH) == PXF_XYWH)
            far = ir_binary(ir, PXF_IR_ADD, near, far);
        near = ir_clamp(ir, near, lowest, highest);
        pxf_ir_value size = ir_binary(ir, PXF_IR_SUB, ir_clamp(ir, far, lowest, highest), near);
        sink->values[PXF_SINK_RECT + i] = ir_convert(ir, near, PXF_I64);
        sink->values[PXF_SINK_RECT + 2 + i] = ir_convert(ir, size, PXF_I64);
    }
}

/* Every image walks the whole list, and finds no width in the rectangles of the others. */
static void lower_index(pxf_lowering *ctx, int32_t rect_count, pxf_ir_sink *sink)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_rows indices = pxf_ctx_indices(ctx, INDEX, rect_count, ctx->out->info.shape.batch);
    pxf_ir_value image =
        ir_coord(ir, PXF_COORD_IMAGE, (pxf_grid){0, 0, ctx->out->info.shape.batch, 1});
    pxf_ir_value is_own =
        pxf_emit_compare(ir, PXF_IR_EQ, pxf_emit_load(ir, indices.buffer, 0, PXF_IR_NONE), image);
    pxf_ir_value *width = &sink->values[PXF_SINK_RECT + 2];
    *width = pxf_emit_select(ir, is_own, *width, ir_int(ir, PXF_I64, 0));
}

static void lower_color(pxf_lowering *ctx, pxf_shape shape, int32_t rect_count, pxf_ir_sink *sink)
{
    const pxf_value_info *info = &pxf_ctx_argument(ctx, COLOR)->info;
    bool flat = info->kind == PXF_NUMBERS || info->kind == PXF_STATISTIC;
    bool one_each = info->kind == PXF_NUMBERS && shape.channels == 1 && info->shape.channels != 1;
    pxf_rows rows = {.count = 1, .shape = info->shape};
    if (!flat || one_each)
        rows = pxf_ctx_rows(ctx, COLOR, 1, true); /* rounded once, to the image's type */
    check_numbers(ctx, COLOR, shape.type);
    if (rows.count > 0 && rows.shape.channels != 1 && rows.shape.channels != shape.channels)
        pxf_ctx_refuse(ctx, "`color` has %d channels, but `a` has %d", rows.shape.channels,
                       shape.channels);
    else if (rows.count != 1 && rows.count != rect_count)
        pxf_ctx_refuse(ctx, "`color` has %d colours, but `rects` has %d rectangles", rows.count,
                       rect_count);
    else if (info->shape.batch != 1 && info->shape.batch != ctx->out->info.shape.batch)
        pxf_ctx_refuse(ctx, "`color` is a batch of %d, but `a` is one of %d", info->shape.batch,
                       shape.batch);

    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(shape.channels); c++) {
        pxf_ir_value color =
            flat && !one_each
                ? pxf_ctx_channel(ctx, COLOR, c)
                : pxf_emit_load(ctx->ir, rows.buffer, c % rows.shape.channels, PXF_IR_NONE);
        sink->values[c] = pxf_emit_cast(ctx->ir, color, shape.type);
    }
}

static pxf_ir_value lower_thickness(pxf_lowering *ctx)
{
    long double thickness = 1;
    if (pxf_ctx_has(ctx, THICKNESS)) {
        pxf_shape shape = pxf_ctx_argument(ctx, THICKNESS)->info.shape;
        if (shape.channels != 1 || shape.type != PXF_I64)
            return pxf_ctx_refuse(ctx, "`thickness` must be one integer");
        thickness = pxf_ctx_number(ctx, THICKNESS, 0);
    }
    if (thickness == 0 || thickness < -1)
        return pxf_ctx_refuse(ctx, "`thickness` is %.0Lf; it must be 1 or more, or -1 to fill",
                              thickness);
    double filled = 0x1p35;
    pxf_ir_value setting =
        ir_setting(ctx->ir, thickness < 0 ? filled : fmin((double)thickness, INT32_MAX));
    return ir_convert(ctx->ir, setting, PXF_I64);
}

static void lower_draw_rects(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    shape->type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
    pxf_rows rects = pxf_ctx_boxes(ctx, RECTS);
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_DRAW, (pxf_grid){1, 1, 1, 1});
    lower_rects(ctx, rects, &sink);
    if (pxf_ctx_has(ctx, INDEX))
        lower_index(ctx, rects.count, &sink);
    lower_color(ctx, *shape, rects.count, &sink);
    sink.values[PXF_SINK_THICKNESS] = lower_thickness(ctx);
    if (ctx->status != PXF_OK)
        return;

    sink.grid.batch = shape->batch;
    sink.grid.channels = pxf_looped_channels(shape->channels);
    sink.target = pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = *shape});
    pxf_emit_store(ir, sink.target, pxf_ctx_argument(ctx, SOURCE)->channels);
    pxf_ir_add_sink(ir, sink);
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        ctx->out->channels[c] = pxf_emit_load(ir, sink.target, c, PXF_IR_NONE);
}

// clang-format off
const pxf_op pxf_draw_ops[] = {
    {{"draw_rects", NULL, "Drawing",
      "Draws the outlines of `rects`. Each is (x, y, width, height), or (left, top, right, bottom) "
      "with format=\"xyxy\", where right and bottom are exclusive. Floats are rounded with ties to "
      "even. `color` is one colour, or one for each rectangle. An outline grows inward with "
      "`thickness`, and a thickness of -1 fills the rectangle.\n"
      "Later rectangles cover earlier ones, and all are clipped to the image. A rectangle with no "
      "area, or with a NaN, draws nothing. When the output is the input, only the outlines are "
      "touched, so the time does not depend on the image's size.\n"
      "Every image of a batch gets every rectangle, unless `index` lists the image that each "
      "belongs to. An index outside the batch is an error if the list is on the host, and otherwise "
      "draws nothing.",
      "the type of `a`", "a.rgb().draw_rects([[10, 10, 80, 60]], [255, 0, 0], thickness=2)",
      {IMAGE("a"), {.name = "rects", .kind = PXF_TAKES_LIST, .holds_boxes = true},
       {.name = "color", .kind = PXF_TAKES_LIST},
       DEFAULTED("thickness", PXF_TAKES_NUMBERS, "1"), BOX_FORMAT, OPTIONAL("index", PXF_TAKES_LIST)}},
     .lower = lower_draw_rects, .one_size = true, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
