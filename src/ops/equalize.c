/* Histogram equalisation, with Pillow's table: a value goes to (step / 2 + below) / step, where
 * `below` counts the samples under it, and `step` is a 255th of those under the greatest value. */
#include "ir/lengths.h"
#include "ops/lowering.h"
#include "ops/stencil.h"

enum { VALUES = 256 };

static const pxf_shape table_shape = {PXF_I64, VALUES, 1, 1, 1};

/* The histogram of each image, as one row of i64s. */
static pxf_ir_value counts_of(pxf_ir_graph *ir, pxf_ir_value a, pxf_grid grid)
{
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_COUNT, grid);
    sink.values[0] = a;
    sink.bins = VALUES;
    pxf_buffer row = {PXF_BUFFER_ROWS, table_shape, .owner = pxf_ir_add_statistic(ir, sink)};
    row.shape.batch = grid.batch;
    row.shape.channels = grid.channels;
    pxf_ir_value value = ir_coord(ir, PXF_COORD_X, (pxf_grid){VALUES, 1, 1, 1});
    return pxf_emit_load(ir, pxf_ir_add_buffer(ir, row), 0, value);
}

/* a / b rounded down. Counts are far too small for f64 to round that up to a whole number. */
static pxf_ir_value quotient(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value b)
{
    return ir_unary(ir, PXF_IR_FLOOR, ir_binary(ir, PXF_IR_DIV, a, b));
}

static pxf_ir_value table_of(pxf_ir_graph *ir, pxf_ir_value counts, pxf_grid grid)
{
    pxf_ir_value zero = ir_int(ir, PXF_I64, 0);
    pxf_grid row = {VALUES, 1, grid.batch, grid.channels};
    pxf_stencil before = pxf_stencil_at(table_shape, -VALUES, 0, PXF_BORDER_CONSTANT);
    before.taps[0] = VALUES;
    pxf_ir_value below =
        pxf_stencil_sum(ir, &before, pxf_stencil_read(ir, &before, counts, zero), PXF_IR_NONE);
    below = pxf_emit_stored(ir, below, row);

    pxf_ir_value pixels = ir_convert(ir, pxf_emit_length(ir, grid.width), PXF_I64);
    pixels = ir_binary(ir, PXF_IR_MUL, pixels,
                       ir_convert(ir, pxf_emit_length(ir, grid.height), PXF_I64));
    pxf_ir_value short_of_all =
        pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, below, pixels), below, zero);
    pxf_stencil all = {.out = {VALUES, 1}, .taps = {VALUES, 1}};
    pxf_ir_value under_greatest =
        pxf_stencil_extreme(ir, &all, pxf_stencil_weight(ir, &all, short_of_all), true);
    pxf_ir_value step =
        quotient(ir, ir_convert(ir, under_greatest, PXF_F64), ir_real(ir, PXF_F64, VALUES - 1));

    pxf_ir_value level = ir_binary(ir, PXF_IR_ADD, quotient(ir, step, ir_real(ir, PXF_F64, 2)),
                                   ir_convert(ir, below, PXF_F64));
    level = pxf_emit_cast(ir, quotient(ir, level, step), PXF_U8);
    pxf_ir_value same =
        ir_convert(ir, ir_coord(ir, PXF_COORD_X, (pxf_grid){VALUES, 1, 1, 1}), PXF_U8);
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
    {{"equalize", NULL, "Filters", "Spreads each channel of each image evenly from 0 to 255, as Pillow and "
      "torchvision do. Alpha is left alone.", "that of `a`, which is u8", "a.equalize()", {IMAGE("a")}},
     .lower = lower_equalize, .short_sides = true},
    {.doc.name = NULL},
};
// clang-format on
