/* The calls with which lowerings add values to the IR graph. Each gives a value of the type that
 * was asked for, which the simplifier may have made in some other way. */
#ifndef PXF_IR_EMIT_H
#define PXF_IR_EMIT_H

#include "base/types.h"
#include "ir/simplify.h"

static inline pxf_type ir_type(const pxf_ir_graph *ir, pxf_ir_value a)
{
    return ir->values.items[a].type;
}

static inline pxf_ir_value ir_emit(pxf_ir_graph *ir, pxf_ir_op op, pxf_type type, pxf_ir_value a,
                                   pxf_ir_value b, pxf_ir_value c)
{
    return pxf_ir_add(ir, (pxf_ir_node){.op = op, .type = type, .args = {a, b, c}});
}

static inline pxf_ir_value ir_unary(pxf_ir_graph *ir, pxf_ir_op op, pxf_ir_value a)
{
    return ir_emit(ir, op, ir_type(ir, a), a, PXF_IR_NONE, PXF_IR_NONE);
}

static inline pxf_ir_value ir_binary(pxf_ir_graph *ir, pxf_ir_op op, pxf_ir_value a, pxf_ir_value b)
{
    bool compares = op >= PXF_IR_LT && op <= PXF_IR_NE;
    return ir_emit(ir, op, compares ? PXF_BOOL : ir_type(ir, a), a, b, PXF_IR_NONE);
}

static inline pxf_ir_value ir_fma(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b, pxf_ir_value c)
{
    return ir_emit(ir, PXF_IR_FMA, ir_type(ir, a), a, b, c);
}

/* |a - b| of two integers of one type. */
static inline pxf_ir_value ir_absdiff(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b)
{
    pxf_type type = pxf_type_for_range(0, pxf_type_highest(ir_type(ir, a)));
    return ir_emit(ir, PXF_IR_ABSDIFF, type, a, b, PXF_IR_NONE);
}

static inline pxf_ir_value ir_within(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value lo,
                                     pxf_ir_value hi)
{
    return ir_emit(ir, PXF_IR_WITHIN, PXF_BOOL, a, lo, hi);
}

/* Integers wrap; see pxf_emit_cast for what users call a cast. */
static inline pxf_ir_value ir_convert(pxf_ir_graph *ir, pxf_ir_value a, pxf_type type)
{
    return ir_type(ir, a) == type ? a
                                  : ir_emit(ir, PXF_IR_CONVERT, type, a, PXF_IR_NONE, PXF_IR_NONE);
}

static inline pxf_ir_value ir_bitcast(pxf_ir_graph *ir, pxf_ir_value a, pxf_type type)
{
    return ir_emit(ir, PXF_IR_BITCAST, type, a, PXF_IR_NONE, PXF_IR_NONE);
}

/* An f16 or a bf16 as the f32 that arithmetic needs; anything else as it is. */
static inline pxf_ir_value ir_widen(pxf_ir_graph *ir, pxf_ir_value a)
{
    return ir_convert(ir, a, pxf_type_widened(ir_type(ir, a)));
}

static inline pxf_ir_value ir_source(pxf_ir_graph *ir, pxf_ir_node value)
{
    value.args[0] = value.args[1] = value.args[2] = PXF_IR_NONE;
    return pxf_ir_add(ir, value);
}

/* For f32 and f64. */
static inline pxf_ir_value ir_real(pxf_ir_graph *ir, pxf_type type, double number)
{
    double exact = type == PXF_F32 ? (float)number : number;
    return ir_source(ir, (pxf_ir_node){{.f = exact}, PXF_IR_CONST, .type = type});
}

/* For any type but f16 and bf16. */
static inline pxf_ir_value ir_int(pxf_ir_graph *ir, pxf_type type, int64_t number)
{
    if (pxf_type_is_float(type))
        return ir_real(ir, type, (double)number);
    return ir_source(ir, (pxf_ir_node){{.i = number}, PXF_IR_CONST, .type = type});
}

/* For i64 and f64. */
static inline pxf_ir_value ir_param(pxf_ir_graph *ir, pxf_type type, int32_t param)
{
    return ir_source(ir, (pxf_ir_node){.op = PXF_IR_PARAM, .type = type, .index = param});
}

/* A number that the host worked out, as a new f64 param. Unlike a constant, it can change with no
 * new kernel. */
static inline pxf_ir_value ir_setting(pxf_ir_graph *ir, double number)
{
    return ir_param(ir, PXF_F64, pxf_ir_add_param(ir, (pxf_ir_number){.f = number}));
}

/* The same for an i32. */
static inline pxf_ir_value ir_index(pxf_ir_graph *ir, int32_t number)
{
    int32_t param = pxf_ir_add_param(ir, (pxf_ir_number){.i = number});
    return ir_convert(ir, ir_param(ir, PXF_I64, param), PXF_I32);
}

static inline pxf_ir_value ir_coord(pxf_ir_graph *ir, pxf_coord coord, pxf_grid grid)
{
    return ir_source(
        ir,
        (pxf_ir_node){.op = PXF_IR_COORD, .type = PXF_I32, .index = (int32_t)coord, .grid = grid});
}

static inline pxf_ir_value ir_clamp(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value lo,
                                    pxf_ir_value hi)
{
    return ir_binary(ir, PXF_IR_MIN, ir_binary(ir, PXF_IR_MAX, a, lo), hi);
}

/* A uniform load of the 8-byte member at byte `offset` of a result, or of any buffer that has a few
 * numbers for each plane. */
static inline pxf_ir_value ir_field(pxf_ir_graph *ir, int32_t buffer, size_t offset, pxf_type type)
{
    pxf_shape shape = ir->buffers.items[buffer].shape;
    return ir_source(ir, (pxf_ir_node){.op = PXF_IR_LOAD,
                                       .type = type,
                                       .index = buffer,
                                       .channel = (int32_t)(offset / sizeof(int64_t)),
                                       .grid = {0, 0, shape.batch, shape.channels}});
}

static inline pxf_ir_value ir_call(pxf_ir_graph *ir, pxf_routine routine, pxf_ir_value a,
                                   pxf_ir_value b, pxf_ir_value c)
{
    return pxf_ir_add(ir, (pxf_ir_node){.op = PXF_IR_CALL,
                                        .type = pxf_routines[routine].result,
                                        .args = {a, b, c},
                                        .index = (int32_t)routine});
}

/* `usual` where the condition holds, and else `rare`; see PXF_IR_BRANCH. */
static inline pxf_ir_value ir_branch(pxf_ir_graph *ir, pxf_ir_value condition, pxf_ir_value usual,
                                     pxf_ir_value rare, bool is_shortcut)
{
    return pxf_ir_add(ir, (pxf_ir_node){.op = PXF_IR_BRANCH,
                                        .type = ir_type(ir, usual),
                                        .args = {condition, usual, rare},
                                        .index = is_shortcut ? PXF_BRANCH_SHORTCUT : 0});
}

/* In these two, a condition of PXF_IR_NONE is always true. */
static inline pxf_ir_value ir_both(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b)
{
    return a == PXF_IR_NONE ? b : b == PXF_IR_NONE ? a : ir_binary(ir, PXF_IR_AND, a, b);
}

pxf_ir_value pxf_emit_select(pxf_ir_graph *ir, pxf_ir_value condition, pxf_ir_value a,
                             pxf_ir_value b);

/* The same value in another type: it rounds ties to even and saturates, and NaN becomes 0. */
pxf_ir_value pxf_emit_cast(pxf_ir_graph *ir, pxf_ir_value a, pxf_type type);

/* Whether `a` is finite; PXF_IR_NONE if it always is. */
pxf_ir_value pxf_emit_finite(pxf_ir_graph *ir, pxf_ir_value a);

/* What stands for a missing sample: NaN, or 0 in integers. */
pxf_ir_value pxf_emit_hole(pxf_ir_graph *ir, pxf_type type);

/* A channel of an image or list: at this pixel if `x` is PXF_IR_NONE, else at that x of its first
 * row. */
pxf_ir_value pxf_emit_load(pxf_ir_graph *ir, int32_t buffer, int32_t channel, pxf_ir_value x);

/* Adds a sink that stores `values` in the whole buffer, or in `count` of its images or channels. */
void pxf_emit_store(pxf_ir_graph *ir, int32_t buffer, const pxf_ir_value *values);
void pxf_emit_store_images(pxf_ir_graph *ir, int32_t buffer, int32_t first, int32_t count,
                           const pxf_ir_value *values);

void pxf_emit_store_channels(pxf_ir_graph *ir, int32_t buffer, int32_t first, int32_t count,
                             const pxf_ir_value *values);

/* One image of a batch, or one of looped channels, as a value of its own. */
static inline pxf_ir_value ir_plane(pxf_ir_graph *ir, pxf_ir_value a, pxf_coord axis, int32_t index)
{
    pxf_slice_map one = {PXF_FOLLOWS_NOTHING, 1, index, .taps = 1, .length = 1};
    return pxf_ir_slice(ir, a, axis, one, PXF_IR_NONE);
}

/* `a` on a grid of that size. A side of 1 is repeated, and one pixel becomes a uniform value. A
 * mixed length may become another that has the same numbers. */
pxf_ir_value pxf_emit_broadcast(pxf_ir_graph *ir, pxf_ir_value a, int32_t width, int32_t height);

static inline int32_t ir_temporary(pxf_ir_graph *ir, pxf_type type, pxf_grid grid)
{
    pxf_shape shape = {type, grid.width, grid.height, grid.channels, grid.batch};
    return pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = shape});
}

/* Adds a sink that has a filler write each image of the buffer, from uniform operands. */
void pxf_emit_fill(pxf_ir_graph *ir, int32_t buffer, pxf_filler filler,
                   const pxf_ir_value *operands, int32_t count);

/* Stores `a` in a temporary of that grid, and gives the load of it. */
pxf_ir_value pxf_emit_stored(pxf_ir_graph *ir, pxf_ir_value a, pxf_grid grid);

/* One row of f32s or f64s that never change. */
pxf_ir_value pxf_emit_constants(pxf_ir_graph *ir, pxf_type type, const double *numbers,
                                int32_t count);

/* a OP b, exactly, for any two types. `op` is PXF_IR_LT, LE, EQ or NE. */
pxf_ir_value pxf_emit_compare(pxf_ir_graph *ir, pxf_ir_op op, pxf_ir_value a, pxf_ir_value b);

#endif
