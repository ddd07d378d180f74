/* Look-up tables. */
#include "ops/lowering.h"

enum { SOURCE, TABLE, FILL };

/* A table with an entry for every u8 or u16 needs no test. Any other index is moved into the table,
 * and its length is a param, so that one kernel serves all lengths. */
static pxf_ir_value look_up(pxf_lowering *ctx, pxf_rows table, int32_t c)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value index = pxf_ctx_channel(ctx, SOURCE, c);
    pxf_ir_value other = pxf_ctx_has(ctx, FILL) ? pxf_ctx_sample_of(ctx, FILL, c, table.shape.type)
                                                : pxf_emit_hole(ir, table.shape.type);
    int32_t column = c % pxf_unrolled_channels(table.shape.channels);
    index = ir_type(ir, index) == PXF_BOOL ? ir_convert(ir, index, PXF_U8) : index;
    pxf_type type = ir_type(ir, index);
    bool is_narrow = type == PXF_U8 || type == PXF_U16;
    if (is_narrow && table.count > pxf_type_highest(type))
        return pxf_emit_load(ir, table.buffer, column, index);
    pxf_ir_value first = ir_int(ir, type, 0),
                 last = pxf_emit_cast(ir, ir_index(ir, table.count - 1), type);
    pxf_ir_value inside = ir_within(ir, index, first, last);
    index = ir_convert(ir, pxf_emit_select(ir, inside, index, first), is_narrow ? type : PXF_I32);
    return pxf_emit_select(ir, inside, pxf_emit_load(ir, table.buffer, column, index), other);
}

static void lower_lut(pxf_lowering *ctx)
{
    pxf_type type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
    pxf_rows table = pxf_ctx_rows(ctx, TABLE, 1, false);
    int32_t columns = table.shape.channels, *channels = &ctx->out->info.shape.channels;
    if (pxf_type_is_float(type))
        pxf_ctx_refuse(ctx, "`a` is %s, but indices are integers; `cast` it", pxf_type_name(type));
    else if (table.count == 0)
        pxf_ctx_refuse(ctx, "`table` is empty");
    else if (columns != 1 && *channels != 1 && columns != *channels)
        pxf_ctx_refuse(ctx, "`table` has %d columns, but `%s` has %d channels", columns,
                       pxf_ctx_argument(ctx, SOURCE)->info.shape.channels > 1 ? "a" : "fill",
                       *channels);

    *channels = columns > *channels ? columns : *channels;
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(*channels); c++)
        ctx->out->channels[c] = look_up(ctx, table, c);
}

// clang-format off
const pxf_op pxf_lut_ops[] = {
    {{"lut", NULL, "Replacing samples",
      "Looks each integer up in `table`, which may be a list of any length or an image. An index "
      "outside the table gives `fill`, which by default is NaN in floats and 0 in integers. If the "
      "table has several columns, each channel of `a` uses its own column, and an `a` of one "
      "channel gets a channel for each column.", "the type of `table`, which must hold `fill`",
      "a.lut(a.gray().resize(256, 1))",
      {IMAGE("a"), {.name = "table", .kind = PXF_TAKES_LIST, .is_table = true}, OPTIONAL("fill", PXF_TAKES_OPERAND)}},
     .lower = lower_lut, .conditions = 1 << FILL},
    {.doc.name = NULL},
};
// clang-format on
