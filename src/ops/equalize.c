/* Histogram equalisation, with Pillow's table: a value goes to (step / 2 + below) / step, where
 * `below` counts the samples under it, and `step` is a 255th of those under the greatest value. */
#include "ir/lengths.h"
#include "ops/lowering.h"
#include "ops/stencil.h"

/* A loop over all the values would take a thread of a GPU longer than the whole image does. So they
 * are combined in groups, and then the groups are. */
enum { VALUES = 256, GROUP_BITS = 4, GROUP = 1 << GROUP_BITS };

static const pxf_shape table_shape = {PXF_I64, VALUES, 1, 1, 1};

static pxf_ir_value column_of(pxf_ir_graph *ir, int32_t width)
{
    return ir_coord(ir, PXF_COORD_X, (pxf_grid){width, 1, 1, 1});
}

/* The histogram of each image, as one row of i64s. */
static pxf_ir_value counts_of(pxf_ir_graph *ir, pxf_ir_value a, pxf_grid grid)
{
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_COUNT, grid);
    sink.values[0] = a;
    sink.bins = VALUES;
    pxf_buffer row = {PXF_BUFFER_ROWS, table_shape, .owner = pxf_ir_add_statistic(ir, sink)};
    row.shape.batch = grid.batch;
    row.shape.channels = grid.channels;
    return pxf_emit_load(ir, pxf_ir_add_buffer(ir, row), 0, column_of(ir, VALUES));
}

/* a / b rounded down. Counts are far too small for f64 to round that up to a whole number. */
static pxf_ir_value quotient(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b)
{
    return ir_unary(ir, PXF_IR_FLOOR, ir_binary(ir, PXF_IR_DIV, a, b));
}

/* The sum or else the greatest of each group, stored. */
static pxf_ir_value by_groups(pxf_ir_graph *ir, pxf_ir_value a, bool sums, pxf_grid row)
{
    pxf_stencil groups = pxf_stencil_blocks(table_shape, GROUP, 1);
    a = pxf_stencil_read(ir, &groups, a, PXF_IR_NONE);
    a = sums ? pxf_stencil_sum(ir, &groups, a, PXF_IR_NONE)
             : pxf_stencil_extreme(ir, &groups, a, true);
    row.width = VALUES / GROUP;
    return pxf_emit_stored(ir, a, row);
}

/* For each value, the sum of the counts before it: of whole groups, and within its own. */
static pxf_ir_value counts_below(pxf_ir_graph *ir, pxf_ir_value counts, pxf_grid row)
{
    pxf_ir_value zero = ir_int(ir, PXF_I64, 0), value = column_of(ir, VALUES);
    pxf_stencil before = pxf_stencil_at(table_shape, -GROUP, 0, PXF_BORDER_CONSTANT);
    before.taps[0] = GROUP;
    pxf_ir_value tap = pxf_stencil_weight(ir, &before, column_of(ir, GROUP));
    pxf_ir_value group = ir_binary(ir, PXF_IR_SHR, value, ir_int(ir, PXF_I32, GROUP_BITS));
    pxf_ir_value place = ir_binary(ir, PXF_IR_AND, value, ir_int(ir, PXF_I32, GROUP - 1));
    pxf_ir_value is_near =
        ir_binary(ir, PXF_IR_LE, ir_int(ir, PXF_I32, GROUP), ir_binary(ir, PXF_IR_ADD, place, tap));
    pxf_ir_value near = pxf_stencil_read(ir, &before, counts, zero);
    pxf_ir_value far = pxf_stencil_weight(ir, &before, by_groups(ir, counts, true, row));
    near = pxf_emit_select(ir, is_near, near, zero);
    far = pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, tap, group), far, zero);
    return pxf_stencil_sum(ir, &before, ir_binary(ir, PXF_IR_ADD, near, far), PXF_IR_NONE);
}

/* How many samples have the greatest value. It is the low bits of the greatest key, where a key has
 * a value above its count, and is 0 if the count is. */
static pxf_ir_value count_of_greatest(pxf_ir_graph *ir, pxf_ir_value counts, pxf_grid row)
{
    const int64_t count_limit = INT64_C(1) << 48;
    pxf_ir_value key = ir_binary(ir, PXF_IR_MUL, ir_convert(ir, column_of(ir, VALUES), PXF_I64),
                                 ir_int(ir, PXF_I64, count_limit));
    key = pxf_emit_select(ir, pxf_emit_cast(ir, counts, PXF_BOOL),
                          ir_binary(ir, PXF_IR_OR, key, counts), counts);
    pxf_stencil all = {.out = {VALUES, 1}, .taps = {VALUES / GROUP, 1}};
    key = pxf_stencil_extreme(ir, &all,
                              pxf_stencil_weight(ir, &all, by_groups(ir, key, false, row)), true);
    return ir_binary(ir, PXF_IR_AND, key, ir_int(ir, PXF_I64, count_limit - 1));
}

static pxf_ir_value table_of(pxf_ir_graph *ir, pxf_ir_value counts, pxf_grid grid)
{
    pxf_grid row = {VALUES, 1, grid.batch, grid.channels};
    pxf_ir_value below = counts_below(ir, counts, row);
    pxf_ir_value pixels = ir_convert(ir, pxf_emit_length(ir, grid.width), PXF_I64);
    pixels = ir_binary(ir, PXF_IR_MUL, pixels,
                       ir_convert(ir, pxf_emit_length(ir, grid.height), PXF_I64));
    pxf_ir_value under_greatest =
        ir_binary(ir, PXF_IR_SUB, pixels, count_of_greatest(ir, counts, row));
    pxf_ir_value step =
        quotient(ir, ir_convert(ir, under_greatest, PXF_F64), ir_real(ir, PXF_F64, VALUES - 1));

    pxf_ir_value level = ir_binary(ir, PXF_IR_ADD, quotient(ir, step, ir_real(ir, PXF_F64, 2)),
                                   ir_convert(ir, below, PXF_F64));
    level = pxf_emit_cast(ir, quotient(ir, level, step), PXF_U8);
    pxf_ir_value same = ir_convert(ir, column_of(ir, VALUES), PXF_U8);
    return pxf_emit_stored(ir, pxf_emit_select(ir, pxf_emit_cast(ir, step, PXF_BOOL), level, same),
                           row);
}

static void lower_equalize(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    const pxf_lowered *source = pxf_ctx_argument(ctx, 0);
    pxf_shape shape = source->info.shape;
    pxf_grid grid = pxf_grid_of(shape);
    if (shape.type != PXF_U8)
        pxf_ctx_refuse(ctx, "`a` is %s, but must be u8; `convert` it", pxf_type_name(shape.type));
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(shape.channels); c++) {
        pxf_ir_value a = ctx->out->channels[c] = pxf_ctx_channel(ctx, 0, c);
        if (source->meta.alpha && c == shape.channels - 1)
            continue;
        pxf_ir_value table = table_of(ir, counts_of(ir, a, grid), grid);
        ctx->out->channels[c] = pxf_emit_load(ir, ir->values.items[table].index, 0, a);
    }
}

// clang-format off
const pxf_op pxf_equalize_ops[] = {
    {{"equalize", NULL, "Filters",
      "Equalises the histogram of each channel of each image over 0 to 255, as Pillow and "
      "torchvision do. Alpha is left alone.",
      "u8, which `a` must be too", "a.equalize()", {IMAGE("a")}},
     .lower = lower_equalize, .short_sides = true},
    {.doc.name = NULL},
};
// clang-format on
