/* Colour maps: one look-up gives all three channels, packed in a u32. */
#include "ops/palettes.h"
#include "ops/statistic.h"

enum { SOURCE, LO, HI, NAME, HOLE };

/* A power of two that keeps the size of the range, and its reciprocal, from overflowing. */
static pxf_ir_value unit_for(pxf_ir_graph *ir, pxf_ir_value lo, pxf_ir_value hi)
{
    pxf_ir_value size =
        ir_binary(ir, PXF_IR_ADD, ir_unary(ir, PXF_IR_ABS, lo), ir_unary(ir, PXF_IR_ABS, hi));
    pxf_ir_value tiny = ir_binary(ir, PXF_IR_LT, size, ir_real(ir, PXF_F64, 0x1p-800));
    return pxf_emit_select(ir, tiny, ir_real(ir, PXF_F64, 0x1p400), ir_real(ir, PXF_F64, 0.5));
}

static pxf_ir_value end_of_range(const pxf_lowering *ctx, int arg)
{
    if (pxf_ctx_has(ctx, arg))
        return pxf_ctx_channel_as(ctx, arg, 0, PXF_F64);
    pxf_shape shape = pxf_ctx_argument(ctx, SOURCE)->info.shape;
    pxf_grid grid = pxf_grid_of(shape);
    return pxf_emit_extreme(ctx->ir, pxf_ctx_channel(ctx, SOURCE, 0), grid, arg == HI);
}

static pxf_ir_value entry_of(const pxf_lowering *ctx, pxf_ir_value a)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value lo = pxf_emit_cast(ir, end_of_range(ctx, LO), PXF_F64);
    pxf_ir_value hi = pxf_emit_cast(ir, end_of_range(ctx, HI), PXF_F64),
                 unit = unit_for(ir, lo, hi);
    a = ir_binary(ir, PXF_IR_MUL, pxf_emit_cast(ir, a, PXF_F64), unit);
    lo = ir_binary(ir, PXF_IR_MUL, lo, unit);
    pxf_ir_value range = ir_binary(ir, PXF_IR_SUB, ir_binary(ir, PXF_IR_MUL, hi, unit), lo);
    range =
        ir_binary(ir, PXF_IR_ADD, range, ir_real(ir, PXF_F64, 0)); /* -0 would reverse the map */
    pxf_ir_value scale =
        ir_binary(ir, PXF_IR_DIV, ir_real(ir, PXF_F64, PXF_PALETTE_SIZE - 1), range);
    pxf_ir_value above = ir_binary(ir, PXF_IR_SUB, a, lo);
    return ir_convert(ir, ir_binary(ir, PXF_IR_MUL, above, scale), PXF_U8);
}

static void look_up(pxf_ir_graph *ir, const uint32_t *palette, pxf_ir_value entry,
                    pxf_ir_value rgb[3])
{
    pxf_buffer table = {PXF_BUFFER_TABLE,
                        {PXF_U32, PXF_PALETTE_SIZE, 1, 1, 1},
                        .bytes = PXF_PALETTE_SIZE * sizeof *palette,
                        .contents = palette};
    pxf_ir_value packed = pxf_emit_load(ir, pxf_ir_add_buffer(ir, table), 0, entry);
    for (int c = 0; c < 3; c++)
        rgb[c] = ir_convert(ir, ir_binary(ir, PXF_IR_SHR, packed, ir_int(ir, PXF_U32, 16 - 8 * c)),
                            PXF_U8);
}

static void lower_colormap(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    for (int arg = SOURCE; arg <= HI; arg++)
        pxf_ctx_want_one_channel(ctx, arg);
    int32_t hole_channels =
        pxf_ctx_has(ctx, HOLE) ? pxf_ctx_argument(ctx, HOLE)->info.shape.channels : 1;
    if (hole_channels != 1 && hole_channels != 3)
        pxf_ctx_refuse(ctx, "`hole` has %d channels, but a colour has one or three", hole_channels);
    bool plain = pxf_ctx_has(ctx, HOLE) && pxf_ctx_argument(ctx, HOLE)->info.kind == PXF_NUMBERS;
    for (int32_t c = 0; plain && c < hole_channels; c++)
        if (!pxf_type_takes(PXF_U8, pxf_ctx_number(ctx, HOLE, c)))
            pxf_ctx_refuse(ctx, "`hole` is %.15Lg, but a colour has whole numbers from 0 to 255",
                           pxf_ctx_number(ctx, HOLE, c));
    if (ctx->status != PXF_OK)
        return;

    pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, 0), entry = entry_of(ctx, a);
    pxf_ir_value rgb[] = {entry, entry, entry};
    pxf_palette name = (pxf_palette)pxf_ctx_fixed(ctx, NAME, PXF_PALETTE_TURBO);
    if (name != PXF_PALETTE_GRAY)
        look_up(ir, name == PXF_PALETTE_TURBO ? pxf_turbo : pxf_viridis, entry, rgb);
    ctx->out->info.shape.channels = 3;
    for (int32_t c = 0; c < 3; c++) {
        pxf_ir_value hole = pxf_ctx_has(ctx, HOLE) ? pxf_ctx_sample_of(ctx, HOLE, c, PXF_U8)
                                                   : ir_int(ir, PXF_U8, 0);
        ctx->out->channels[c] = pxf_emit_select(ir, pxf_emit_finite(ir, a), rgb[c], hole);
    }
}

/* In the order of pxf_palette. */
static const char *const names[] = {"turbo", "viridis", "gray", NULL};

// clang-format off
const pxf_op pxf_colormap_ops[] = {
    {{"colormap", NULL, "Colour spaces",
      "Turns one channel into RGB with a map of 256 colours. A sample gets colour number round(255 "
      "(a - `lo`) / (`hi` - `lo`)), clamped to the map. `lo` and `hi` default to each image's "
      "minimum and maximum; swap them to reverse the map. Holes get the colour `hole`.", "u8",
      "a.gray().valid().colormap(name=\"viridis\")",
      {IMAGE("a"), OPTIONAL("lo", PXF_TAKES_OPERAND), OPTIONAL("hi", PXF_TAKES_OPERAND),
       OPTIONAL_CHOICE("name", names, "\"turbo\""),
       DEFAULTED("hole", PXF_TAKES_OPERAND, "[0, 0, 0]")}},
     .lower = lower_colormap, .own_channels = true, .keeps = PXF_KEEPS_NOTHING},
    {.doc.name = NULL},
};
// clang-format on
