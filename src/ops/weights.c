#include "ops/weights.h"

#include <assert.h>

#include "base/integers.h"
#include "ir/lengths.h"

#include "portable/prelude.h"

#include "portable/trigonometry.h"

#include "portable/resampling.h"

static_assert((int)METHOD_AREA == (int)PXF_AREA && (int)ALIGN_CORNERS == (int)PXF_ALIGN_CORNERS &&
                  AXIS_OPERANDS <= PXF_WRITE_OPERANDS,
              "the fillers take a pxf_method and a pxf_align");

const char *const pxf_method_names[] = {"linear",  "nearest", "lower", "cubic",
                                        "lanczos", "area",    NULL};

static bool stretches(const pxf_resize_axis *axis)
{
    return axis->antialias || axis->method == PXF_AREA;
}

static pxf_filler weights_filler(pxf_type work)
{
    return work == PXF_F32 ? PXF_FILLER_fill_weights_f32 : PXF_FILLER_fill_weights_f64;
}

/* ---- On the host ---- */

/* See AXIS_SPAN. */
static int32_t span_of(const pxf_resize_axis *axis)
{
    return axis->method == PXF_AREA || (axis->antialias && axis->in > axis->out) ? axis->in
                                                                                 : axis->out;
}

static pxf_table table_for(const pxf_resize_axis *axis, pxf_filler filler, int32_t taps)
{
    return (pxf_table){{[AXIS_METHOD] = axis->method,
                        [AXIS_ALIGN] = axis->align,
                        [AXIS_EXTENT] = axis->in,
                        [AXIS_SPAN] = span_of(axis),
                        [AXIS_END] = axis->in,
                        [AXIS_OUTPUTS] = axis->out,
                        [AXIS_TAPS] = taps},
                       .filler = filler};
}

/* Enough for any position. An area that starts inside a sample touches one more. */
static int32_t taps_for_any_position(const pxf_resize_axis *axis)
{
    double width = 2 * filter_radius((i32)axis->method) * span_of(axis) / axis->out;
    return (int32_t)fmin(ceil(width) + (axis->method == PXF_AREA), axis->in);
}

/* Whether every output looks straight at a sample, as when shrinking by 3. Each filter is then 0 at
 * all the others. Positions are evenly spaced, so two of them tell. */
static bool hits_samples(const pxf_resize_axis *axis)
{
    Axis exact = axis_of(table_for(axis, 0, 1).operands);
    return axis->method != PXF_AREA && span_of(axis) == axis->out &&
           fmod(exact.origin, exact.unit) == 0 && fmod(exact.step, exact.unit) == 0;
}

int32_t pxf_resize_taps(const pxf_resize_axis *axis)
{
    if (pxf_method_is_nearest(axis->method) || axis->in == axis->out || hits_samples(axis))
        return 1;
    return axis->method == PXF_AREA && axis->in % axis->out == 0 ? axis->in / axis->out
                                                                 : taps_for_any_position(axis);
}

static pxf_ir_value emit_table(pxf_ir_graph *ir, pxf_table table, pxf_type type, int32_t rows)
{
    pxf_shape shape = {type, (int32_t)table.operands[AXIS_OUTPUTS], rows, 1, 1};
    return pxf_emit_load(ir, pxf_ir_add_table(ir, table, shape), 0, PXF_IR_NONE);
}

pxf_resampling pxf_host_tables(pxf_ir_graph *ir, const pxf_resize_axis *axis, pxf_type work,
                               bool touches)
{
    int32_t taps = pxf_resize_taps(axis);
    pxf_resampling along =
        pxf_moving(axis->in, axis->out,
                   emit_table(ir, table_for(axis, PXF_FILLER_fill_first_taps, taps), PXF_I32, 1));
    along.taps = taps;
    if (taps == 1)
        return along;
    pxf_table weights = table_for(axis, weights_filler(work), taps);
    along.touches = along.weights = emit_table(ir, weights, work, taps);
    weights.operands[AXIS_FLAT] = true;
    if (touches)
        along.touches = emit_table(ir, weights, work, taps);
    return along;
}

/* ---- On the device ---- */

int64_t pxf_most_taps(const pxf_resize_axis *axis)
{
    enum { MIXED_TAPS = 2048 }; /* more are rare, and are summed in the same type */
    if (pxf_is_mixed(axis->in) || pxf_is_mixed(axis->out))
        return stretches(axis) ? MIXED_TAPS : (int64_t)(2 * filter_radius((i32)axis->method));
    return taps_for_any_position(axis);
}

/* The rows that a table of weights needs, as a length. */
static int32_t rows_of_weights(pxf_ir_graph *ir, const pxf_resize_axis *axis)
{
    if (!stretches(axis) || !(pxf_is_mixed(axis->in) || pxf_is_mixed(axis->out)))
        return (int32_t)pxf_most_taps(axis);
    int32_t count = pxf_max32(pxf_length_count(ir, axis->in), pxf_length_count(ir, axis->out));
    int32_t rows = pxf_add_length(ir, count);
    for (int32_t i = 0; i < count; i++) {
        pxf_resize_axis own = *axis;
        own.in = pxf_length_in(ir, axis->in, i);
        own.out = pxf_length_in(ir, axis->out, i);
        pxf_set_length(ir, rows, i, taps_for_any_position(&own));
    }
    return rows;
}

static pxf_ir_value real_length(pxf_ir_graph *ir, int32_t length)
{
    return ir_convert(ir, pxf_emit_length(ir, length), PXF_F64);
}

/* The samples that taps may take. There is always at least one. */
static void find_bounds(pxf_ir_graph *ir, pxf_box_side part, pxf_ir_value in,
                        pxf_ir_value *operands)
{
    pxf_ir_value zero = ir_real(ir, PXF_F64, 0), one = ir_real(ir, PXF_F64, 1);
    operands[AXIS_BEGIN] = zero;
    operands[AXIS_END] = in;
    if (!part.isolated)
        return;
    pxf_ir_value far = ir_binary(ir, PXF_IR_ADD, part.start, part.extent);
    pxf_ir_value begin = ir_unary(ir, PXF_IR_FLOOR, ir_binary(ir, PXF_IR_MIN, part.start, far));
    pxf_ir_value end = ir_unary(ir, PXF_IR_CEIL, ir_binary(ir, PXF_IR_MAX, part.start, far));
    operands[AXIS_BEGIN] = begin = ir_clamp(ir, begin, zero, ir_binary(ir, PXF_IR_SUB, in, one));
    operands[AXIS_END] = ir_clamp(ir, end, ir_binary(ir, PXF_IR_ADD, begin, one), in);
}

/* As span_of and taps_for_any_position do, where a box counts as no larger than its image. */
static void find_taps(pxf_ir_graph *ir, const pxf_resize_axis *axis, pxf_ir_value in,
                      pxf_ir_value *operands)
{
    pxf_ir_value out = operands[AXIS_OUTPUTS], span = out;
    if (stretches(axis))
        span = ir_binary(
            ir, PXF_IR_MAX,
            ir_binary(ir, PXF_IR_MIN, ir_unary(ir, PXF_IR_ABS, operands[AXIS_EXTENT]), in),
            axis->method == PXF_AREA ? ir_real(ir, PXF_F64, 0x1p-10) : out);
    pxf_ir_value width = ir_real(ir, PXF_F64, 2 * filter_radius((i32)axis->method));
    width = ir_binary(ir, PXF_IR_DIV, ir_binary(ir, PXF_IR_MUL, width, span), out);
    width = ir_binary(ir, PXF_IR_ADD, ir_unary(ir, PXF_IR_CEIL, width),
                      ir_real(ir, PXF_F64, axis->method == PXF_AREA));
    pxf_ir_value room = ir_binary(ir, PXF_IR_SUB, operands[AXIS_END], operands[AXIS_BEGIN]);
    operands[AXIS_SPAN] = span;
    operands[AXIS_TAPS] = pxf_method_is_nearest(axis->method)
                              ? ir_real(ir, PXF_F64, 1)
                              : ir_binary(ir, PXF_IR_MIN, width, room);
}

static pxf_ir_value filled(pxf_ir_graph *ir, pxf_filler filler, const pxf_ir_value *operands,
                           pxf_type type, pxf_grid grid)
{
    int32_t buffer = ir_temporary(ir, type, grid);
    pxf_emit_fill(ir, buffer, filler, operands, AXIS_OPERANDS);
    return pxf_emit_load(ir, buffer, 0, PXF_IR_NONE);
}

/* The count of taps is stored too, which spares every thread of the resize a division. */
static pxf_ir_value stored_count(pxf_ir_graph *ir, const pxf_ir_value *operands, int32_t batch)
{
    int32_t buffer = ir_temporary(ir, PXF_I32, (pxf_grid){1, 1, batch, 1});
    pxf_emit_fill(ir, buffer, PXF_FILLER_fill_tap_count, operands, AXIS_OPERANDS);
    return ir_field(ir, buffer, 0, PXF_I32);
}

pxf_resampling pxf_device_tables(pxf_ir_graph *ir, const pxf_resize_axis *axis, pxf_box_side part,
                                 int32_t batch, pxf_type work, bool touches)
{
    pxf_ir_value in = real_length(ir, axis->in);
    pxf_ir_value operands[AXIS_OPERANDS] = {[AXIS_METHOD] = ir_real(ir, PXF_F64, axis->method),
                                            [AXIS_START] = part.start,
                                            [AXIS_EXTENT] = part.extent};
    operands[AXIS_ALIGN] = ir_real(ir, PXF_F64, axis->align);
    operands[AXIS_OUTPUTS] = real_length(ir, axis->out);
    operands[AXIS_FLAT] = ir_real(ir, PXF_F64, 0);
    find_bounds(ir, part, in, operands);
    find_taps(ir, axis, in, operands);

    pxf_grid table = {axis->out, 1, batch, 1};
    pxf_resampling along = pxf_moving(
        axis->in, axis->out, filled(ir, PXF_FILLER_fill_first_taps, operands, PXF_I32, table));
    if (pxf_method_is_nearest(axis->method))
        return along;
    along.taps = table.height = rows_of_weights(ir, axis);
    if (stretches(axis) || part.isolated || pxf_is_mixed(axis->in) || pxf_is_mixed(axis->out)) {
        along.taps = PXF_TYPICAL_TAPS;
        along.count = stored_count(ir, operands, batch);
    }
    along.touches = along.weights = filled(ir, weights_filler(work), operands, work, table);
    operands[AXIS_FLAT] = ir_real(ir, PXF_F64, 1);
    if (touches)
        along.touches = filled(ir, weights_filler(work), operands, work, table);
    return along;
}
