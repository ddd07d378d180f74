/* Helpers for lowerings that take several primitives. They supply what the IR leaves out: f16
 * arithmetic, saturation, and comparisons across types. */
#include "ir/emit.h"

#include <math.h>

pxf_ir_value pxf_emit_select(pxf_ir_graph *ir, pxf_ir_value condition, pxf_ir_value a,
                             pxf_ir_value b)
{
    if (condition == PXF_IR_NONE || a == b)
        return a;
    if (!pxf_type_is_half(ir_type(ir, a)))
        return ir_emit(ir, PXF_IR_SELECT, ir_type(ir, a), condition, a, b);
    pxf_ir_value a_bits = ir_bitcast(ir, a, PXF_U16), b_bits = ir_bitcast(ir, b, PXF_U16);
    return ir_bitcast(ir, ir_emit(ir, PXF_IR_SELECT, PXF_U16, condition, a_bits, b_bits),
                      ir_type(ir, a));
}

/* Converts an i64 to f64 by rounding to odd, so that a second rounding to any shorter float gives
 * what a single one would. */
static pxf_ir_value to_odd_f64(pxf_ir_graph *ir, pxf_ir_value a)
{
    pxf_ir_value low = ir_int(ir, PXF_I64, 0x7ff);
    pxf_ir_value carry = ir_binary(ir, PXF_IR_ADD, ir_binary(ir, PXF_IR_AND, a, low), low);
    pxf_ir_value odd =
        ir_binary(ir, PXF_IR_AND, ir_binary(ir, PXF_IR_OR, a, carry), ir_int(ir, PXF_I64, ~0x7ff));
    pxf_ir_value fits = ir_within(ir, a, ir_int(ir, PXF_I64, -(INT64_C(1) << 53)),
                                  ir_int(ir, PXF_I64, INT64_C(1) << 53));
    return ir_convert(ir, pxf_emit_select(ir, fits, a, odd), PXF_F64);
}

/* The first step of a conversion to f16 or bf16: an f32 that rounds to `half` as `a` itself would.
 * For f16 an integer needs no care, since one that f32 rounds is past its range. */
static pxf_ir_value toward_half(pxf_ir_graph *ir, pxf_ir_value a, pxf_type half)
{
    if (half == PXF_BF16 && pxf_type_holding(ir_type(ir, a), PXF_F32) == PXF_F64)
        a = ir_type(ir, a) == PXF_I64 ? to_odd_f64(ir, a) : ir_convert(ir, a, PXF_F64);
    return ir_type(ir, a) == PXF_F64
               ? ir_call(ir, PXF_ROUTINE_round_to_odd, a, PXF_IR_NONE, PXF_IR_NONE)
               : ir_convert(ir, a, PXF_F32);
}

pxf_ir_value pxf_emit_cast(pxf_ir_graph *ir, pxf_ir_value a, pxf_type type)
{
    if (ir_type(ir, a) == type)
        return a;
    a = pxf_ir_narrowest(ir, ir_widen(ir, a));
    pxf_type from = ir_type(ir, a);
    if (type == PXF_BOOL)
        return ir_binary(ir, PXF_IR_NE, a, ir_int(ir, from, 0));
    if (pxf_type_is_half(type)) {
        a = toward_half(ir, a, type);
    } else if (!pxf_type_is_float(from) && !pxf_type_is_float(type)) {
        if (pxf_type_lowest(from) < pxf_type_lowest(type))
            a = ir_binary(ir, PXF_IR_MAX, a, ir_int(ir, from, pxf_type_lowest(type)));
        if (pxf_type_highest(from) > pxf_type_highest(type))
            a = ir_binary(ir, PXF_IR_MIN, a, ir_int(ir, from, pxf_type_highest(type)));
    }
    return ir_convert(ir, a, type);
}

pxf_ir_value pxf_emit_finite(pxf_ir_graph *ir, pxf_ir_value a)
{
    if (pxf_ir_is_finite(ir, a))
        return PXF_IR_NONE;
    a = ir_widen(ir, a);
    pxf_type type = ir_type(ir, a);
    pxf_ir_value lowest = ir_real(ir, type, -pxf_type_largest(type));
    return ir_within(ir, a, lowest, ir_real(ir, type, pxf_type_largest(type)));
}

pxf_ir_value pxf_emit_hole(pxf_ir_graph *ir, pxf_type type)
{
    if (!pxf_type_is_float(type))
        return ir_int(ir, type, 0);
    return ir_convert(ir, ir_real(ir, type == PXF_F64 ? PXF_F64 : PXF_F32, NAN), type);
}

pxf_ir_value pxf_emit_load(pxf_ir_graph *ir, int32_t buffer, int32_t channel, pxf_ir_value x)
{
    pxf_buffer source = ir->buffers.items[buffer];
    /* The caller's bools may be any byte. */
    bool loose = source.shape.type == PXF_BOOL && source.kind != PXF_BUFFER_TEMPORARY;
    pxf_shape shape = source.shape;
    pxf_ir_value sample = ir_source(ir, (pxf_ir_node){.op = PXF_IR_LOAD,
                                                      .type = loose ? PXF_U8 : shape.type,
                                                      .index = buffer,
                                                      .channel = channel,
                                                      .grid = pxf_grid_of(shape)});
    if (x != PXF_IR_NONE) {
        pxf_index_map map = {
            {pxf_axis_following(PXF_FOLLOWS_OPERAND), pxf_axis_following(PXF_FOLLOWS_NOTHING)},
            .size = {source.kind == PXF_BUFFER_ROWS ? 1 : shape.width, shape.height}};
        pxf_grid grid = ir->values.items[x].grid;
        sample = pxf_ir_read(ir, sample, map, grid.width, grid.height, x, PXF_IR_NONE);
    }
    return pxf_emit_cast(ir, sample, shape.type);
}

/* No float type holds every i64. Where the two are equal as f64s, they are compared as integers,
 * unless the float is 2^63, which is above them all. */
static pxf_ir_value compare_i64_with_float(pxf_ir_graph *ir, pxf_ir_op op, pxf_ir_value a,
                                           pxf_ir_value b)
{
    bool integer_first = ir_type(ir, a) == PXF_I64;
    pxf_ir_value real_a = ir_convert(ir, a, PXF_F64), real_b = ir_convert(ir, b, PXF_F64);
    pxf_ir_value whole_a = ir_convert(ir, a, PXF_I64), whole_b = ir_convert(ir, b, PXF_I64);

    pxf_ir_value limit = ir_real(ir, PXF_F64, 0x1p63);
    pxf_ir_value in_range = ir_binary(ir, PXF_IR_LT, integer_first ? real_b : real_a, limit);
    bool past_range = op == PXF_IR_NE || (op != PXF_IR_EQ && integer_first);
    pxf_ir_value as_integers = ir_binary(ir, op, whole_a, whole_b);
    as_integers = pxf_emit_select(ir, in_range, as_integers, ir_int(ir, PXF_BOOL, past_range));
    pxf_ir_value tied = ir_binary(ir, PXF_IR_EQ, real_a, real_b);
    return pxf_emit_select(ir, tied, as_integers, ir_binary(ir, op, real_a, real_b));
}

pxf_ir_value pxf_emit_compare(pxf_ir_graph *ir, pxf_ir_op op, pxf_ir_value a, pxf_ir_value b)
{
    a = pxf_ir_narrowest(ir, ir_widen(ir, a));
    b = pxf_ir_narrowest(ir, ir_widen(ir, b));
    pxf_type type = pxf_type_holding(ir_type(ir, a), ir_type(ir, b));
    if (type == PXF_F64 && (ir_type(ir, a) == PXF_I64 || ir_type(ir, b) == PXF_I64))
        return compare_i64_with_float(ir, op, a, b);
    type = type == PXF_BOOL ? PXF_U8 : type;
    a = ir_convert(ir, a, type);
    return ir_binary(ir, op, a, ir_convert(ir, b, type));
}

/* The store of a whole buffer, or of as much of it as has that many channels. */
static pxf_ir_sink store_of(const pxf_ir_graph *ir, int32_t buffer, int32_t channels,
                            const pxf_ir_value *values)
{
    pxf_shape shape = ir->buffers.items[buffer].shape;
    shape.channels = channels;
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_STORE, pxf_grid_of(shape));
    for (int32_t c = 0; c < pxf_unrolled_channels(channels); c++)
        sink.values[c] = values[c];
    sink.target = buffer;
    return sink;
}

void pxf_emit_store_images(pxf_ir_graph *ir, int32_t buffer, int32_t first, int32_t count,
                           const pxf_ir_value *values)
{
    pxf_ir_sink sink = store_of(ir, buffer, ir->buffers.items[buffer].shape.channels, values);
    sink.first_image = first;
    sink.grid.batch = count;
    pxf_ir_add_sink(ir, sink);
}

void pxf_emit_store_channels(pxf_ir_graph *ir, int32_t buffer, int32_t first, int32_t count,
                             const pxf_ir_value *values)
{
    pxf_ir_sink sink = store_of(ir, buffer, count, values);
    sink.first_channel = first;
    pxf_ir_add_sink(ir, sink);
}

void pxf_emit_store(pxf_ir_graph *ir, int32_t buffer, const pxf_ir_value *values)
{
    pxf_emit_store_images(ir, buffer, 0, ir->buffers.items[buffer].shape.batch, values);
}

pxf_ir_value pxf_emit_broadcast(pxf_ir_graph *ir, pxf_ir_value a, int32_t width, int32_t height)
{
    pxf_grid grid = ir->values.items[a].grid;
    pxf_index_map map = {.size = {grid.width, grid.height}};
    for (int axis = 0; axis < 2; axis++)
        map.axes[axis] = pxf_axis_following(pxf_typical(map.size[axis]) > 1 ? (pxf_follow)axis
                                                                            : PXF_FOLLOWS_NOTHING);
    if (grid.width == 1 && grid.height == 1)
        width = height = 0;
    else if (grid.width == width && grid.height == height)
        return a;
    return pxf_ir_read(ir, a, map, width, height, PXF_IR_NONE, PXF_IR_NONE);
}

pxf_ir_value pxf_emit_stored(pxf_ir_graph *ir, pxf_ir_value a, pxf_grid grid)
{
    int32_t buffer = ir_temporary(ir, ir_type(ir, a), grid);
    pxf_emit_store(ir, buffer, &a);
    return pxf_emit_load(ir, buffer, 0, PXF_IR_NONE);
}

void pxf_emit_fill(pxf_ir_graph *ir, int32_t buffer, pxf_filler filler,
                   const pxf_ir_value *operands, int32_t count)
{
    enum { PARTS = 256 }; /* the same for all tables, so that one launch fills them */
    pxf_grid parts = {PARTS, 1, ir->buffers.items[buffer].shape.batch, 1};
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_FILL, parts);
    for (int32_t i = 0; i < count; i++)
        sink.values[i] = pxf_emit_cast(ir, operands[i], PXF_F64);
    sink.filler = filler;
    sink.target = buffer;
    pxf_ir_add_sink(ir, sink);
}

/* The row is a chain of selects on the column. Where taps are unrolled, a GPU's compiler folds that
 * to one constant for each tap. */
pxf_ir_value pxf_emit_constants(pxf_ir_graph *ir, pxf_type type, const double *numbers,
                                int32_t count)
{
    pxf_ir_value x = ir_coord(ir, PXF_COORD_X, (pxf_grid){count, 1, 1, 1});
    pxf_ir_value chosen = ir_real(ir, type, numbers[0]);
    for (int32_t i = 1; i < count; i++)
        chosen = pxf_emit_select(ir, ir_binary(ir, PXF_IR_EQ, x, ir_int(ir, PXF_I32, i)),
                                 ir_real(ir, type, numbers[i]), chosen);
    return chosen;
}
