/* Look-up tables. */
#include "ops/lowering.h"

static void lower_lut(pxf_lowering *ctx)
{
    enum { SOURCE, TABLE };
    pxf_shape image = pxf_ctx_argument(ctx, SOURCE)->info.shape;
    pxf_rows table = pxf_ctx_rows(ctx, TABLE, 1, false);
    int32_t entries = image.type == PXF_U8 ? 256 : 65536, columns = table.shape.channels;
    if (image.type != PXF_U8 && image.type != PXF_U16)
        pxf_ctx_refuse(ctx, "`a` is %s, but indices are u8 or u16; `cast` it",
                       pxf_type_name(image.type));
    else if (table.count != entries)
        pxf_ctx_refuse(ctx, "`table` has %d entries, but %s indices need %d", table.count,
                       pxf_type_name(image.type), entries);
    else if (columns != 1 && image.channels != 1 && columns != image.channels)
        pxf_ctx_refuse(ctx, "`table` has %d columns, but `a` has %d channels", columns,
                       image.channels);

    ctx->out->info.shape.channels = columns > image.channels ? columns : image.channels;
    for (int32_t c = 0; ctx->status == PXF_OK && c < ctx->out->info.shape.channels; c++)
        ctx->out->channels[c] = pxf_emit_load(ctx->ir, table.buffer, columns == 1 ? 0 : c,
                                              pxf_ctx_channel(ctx, SOURCE, c));
}

// clang-format off
const pxf_op pxf_lut_ops[] = {
    {{"lut", NULL, "Replacing samples", "Looks each sample up in `table`, which has 256 entries for "
      "u8 and 65,536 for u16. A table with several columns has one for each channel, or turns one "
      "channel into that many. An image can be the table.",
      "that of `table`", "a.lut(a.gray().resize(256, 1))",
      {IMAGE("a"), {.name = "table", .kind = PXF_TAKES_LIST, .is_table = true}}},
     .lower = lower_lut},
    {.doc.name = NULL},
};
// clang-format on
