/* Drawing. The image is copied to a canvas, which is then drawn on. The planner puts the canvas in
 * the output where it can, and drops the copy if that is where the image already is. */
#include <math.h>

#include "ops/site.h"

enum { SOURCE, RECTS, COLOR, THICKNESS, FORMAT };

static long double host_number(const pxf_node *node, size_t i)
{
    const void *data = node->copy.data;
    switch (node->list.type) {
    case PXF_BOOL:
        return ((const uint8_t *)data)[i] != 0;
    case PXF_I8:
        return ((const int8_t *)data)[i];
    case PXF_U16:
        return ((const uint16_t *)data)[i];
    case PXF_I16:
        return ((const int16_t *)data)[i];
    case PXF_U32:
        return ((const uint32_t *)data)[i];
    case PXF_I32:
        return ((const int32_t *)data)[i];
    case PXF_I64:
        return ((const int64_t *)data)[i];
    case PXF_F32:
        return ((const float *)data)[i];
    case PXF_F64:
        return ((const double *)data)[i];
    default:
        return ((const uint8_t *)data)[i];
    }
}

/* Numbers that the host can see must fit `type`; those on the device saturate. */
static void check_numbers(pxf_site *site, int place, pxf_type type)
{
    const pxf_node *node = &site->graph->nodes.items[site->node->args[place]];
    bool plain = node->lowered.info.kind == PXF_NUMBERS;
    if (!plain && (node->role != PXF_NODE_LIST || node->list.device || node->list.type == PXF_F16 ||
                   node->list.type == type))
        return;
    size_t count = plain ? (size_t)node->lowered.info.shape.channels
                         : (size_t)node->list.rows * (size_t)node->list.columns;
    for (size_t i = 0; i < count; i++) {
        long double number =
            plain ? pxf_site_number(site, place, (int32_t)i) : host_number(node, i);
        if (!pxf_type_takes(type, number))
            pxf_site_refuse(site, "`%s` has %.15Lg, which %s cannot hold",
                            pxf_site_name(site, place), number, pxf_type_name(type));
    }
}

/* Edges are found in f64, where they cannot overflow, and then brought near enough for an i64 but
 * not for any thickness to reach the image. A NaN leaves no width or height. */
static void lower_rects(pxf_site *site, pxf_rows rects, pxf_end *end)
{
    pxf_flow *f = site->flow;
    if (!pxf_type_is_float(rects.shape.type))
        check_numbers(site, RECTS, PXF_I32);
    end->source = rects.buffer;
    pxf_ir_value numbers[4];
    for (int32_t i = 0; i < 4; i++) {
        pxf_ir_value number = pxf_emit_load(f, rects.buffer, i % rects.shape.channels, PXF_IR_NONE);
        numbers[i] = ir_unary(f, PXF_IR_ROUND, pxf_emit_cast(f, number, PXF_F64));
    }
    pxf_ir_value lowest = ir_real(f, PXF_F64, -0x1p33), highest = ir_real(f, PXF_F64, 0x1p33);
    for (int32_t i = 0; i < 2; i++) {
        pxf_ir_value near = numbers[i], far = numbers[2 + i];
        if (pxf_site_fixed(site, FORMAT, PXF_XYWH) == PXF_XYWH)
            far = ir_binary(f, PXF_IR_ADD, near, far);
        near = ir_clamp(f, near, lowest, highest);
        pxf_ir_value size = ir_binary(f, PXF_IR_SUB, ir_clamp(f, far, lowest, highest), near);
        end->values[PXF_END_RECT + i] = ir_convert(f, near, PXF_I64);
        end->values[PXF_END_RECT + 2 + i] = ir_convert(f, size, PXF_I64);
    }
}

static void lower_color(pxf_site *site, pxf_shape shape, int32_t rect_count, pxf_end *end)
{
    const pxf_value_info *info = &pxf_site_argument(site, COLOR)->info;
    bool flat = info->kind == PXF_NUMBERS || info->kind == PXF_STATISTIC;
    bool one_each = info->kind == PXF_NUMBERS && shape.channels == 1 && info->shape.channels != 1;
    pxf_rows rows = {.count = 1, .shape = info->shape};
    if (!flat || one_each)
        rows = pxf_site_rows(site, COLOR, 1, true); /* rounded once, to the image's type */
    check_numbers(site, COLOR, shape.type);
    if (rows.count > 0 && rows.shape.channels != 1 && rows.shape.channels != shape.channels)
        pxf_site_refuse(site, "`color` has %d channels, but `a` has %d", rows.shape.channels,
                        shape.channels);
    else if (rows.count != 1 && rows.count != rect_count)
        pxf_site_refuse(site, "`color` has %d colours, but `rects` has %d rectangles", rows.count,
                        rect_count);
    else if (info->shape.batch != 1 && info->shape.batch != site->out->info.shape.batch)
        pxf_site_refuse(site, "`color` is a batch of %d, but `a` is one of %d", info->shape.batch,
                        shape.batch);

    for (int32_t c = 0; site->status == PXF_OK && c < shape.channels; c++) {
        pxf_ir_value color =
            flat && !one_each
                ? pxf_site_lane(site, COLOR, c)
                : pxf_emit_load(site->flow, rows.buffer, c % rows.shape.channels, PXF_IR_NONE);
        end->values[c] = pxf_emit_cast(site->flow, color, shape.type);
    }
}

static pxf_ir_value lower_thickness(pxf_site *site)
{
    long double thickness = 1;
    if (pxf_site_has(site, THICKNESS)) {
        pxf_shape shape = pxf_site_argument(site, THICKNESS)->info.shape;
        if (shape.channels != 1 || shape.type != PXF_I64)
            return pxf_site_refuse(site, "`thickness` must be one integer");
        thickness = pxf_site_number(site, THICKNESS, 0);
    }
    if (thickness == 0 || thickness < -1)
        return pxf_site_refuse(site, "`thickness` is %.0Lf; it must be 1 or more, or -1 to fill",
                               thickness);
    double filled = 0x1p35;
    pxf_ir_value setting =
        ir_setting(site->flow, thickness < 0 ? filled : fmin((double)thickness, INT32_MAX));
    return ir_convert(site->flow, setting, PXF_I64);
}

static void lower_draw_rects(pxf_site *site)
{
    pxf_flow *f = site->flow;
    pxf_shape *shape = &site->out->info.shape;
    shape->type = pxf_site_argument(site, SOURCE)->info.shape.type;
    pxf_rows rects = pxf_site_boxes(site, RECTS);
    pxf_end end = pxf_flow_blank_end(PXF_END_DRAW, (pxf_grid){1, 1, 1});
    lower_rects(site, rects, &end);
    lower_color(site, *shape, rects.count, &end);
    end.values[PXF_END_THICKNESS] = lower_thickness(site);
    if (site->status != PXF_OK)
        return;

    end.grid.batch = shape->batch;
    end.target = pxf_flow_add_buffer(f, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = *shape});
    pxf_emit_store(f, end.target, pxf_site_argument(site, SOURCE)->lanes);
    pxf_flow_add_end(f, end);
    for (int32_t c = 0; c < shape->channels; c++)
        site->out->lanes[c] = pxf_emit_load(f, end.target, c, PXF_IR_NONE);
}

// clang-format off
const pxf_op pxf_draw_ops[] = {
    {{"draw_rects", NULL, "Drawing",
      "Draws the outlines of `rects`, a list of (x, y, width, height), or with format=\"xyxy\" of "
      "(left, top, right, bottom), whose far edges are outside. Floats are rounded, ties to even. "
      "`color` is one colour, or one for each rectangle; where they overlap, the later one wins. An "
      "outline grows inward with `thickness`, and -1 fills it. What falls outside the image is "
      "dropped. A rectangle with no area, or with a NaN, draws nothing. In place, it takes time for "
      "the outlines and not for the image.",
      "that of `a`", "a.rgb().draw_rects([[10, 10, 80, 60]], [255, 0, 0], thickness=2)",
      {IMAGE("a"), {.name = "rects", .kind = PXF_TAKES_LIST, .holds_boxes = true},
       {.name = "color", .kind = PXF_TAKES_LIST},
       DEFAULTED("thickness", PXF_TAKES_NUMBERS, "1"), BOX_FORMAT}},
     .lower = lower_draw_rects, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
