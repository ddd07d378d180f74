/* Video frames: a plane of luma, and one of chroma at half the size, to RGB. */
#include "image/geometry.h"
#include "ops/lowering.h"
#include "ops/stencil.h"

enum { LUMA, CHROMA, MATRIX, RANGE };

/* Each sample of `a` for two columns and two rows of the result. */
static pxf_ir_value doubled(pxf_ir_graph *ir, pxf_ir_value a, pxf_shape out)
{
    pxf_index_map map = {{pxf_axis_moved(0, 0), pxf_axis_moved(1, 0)},
                         .size = {(out.width - 1) / 2 + 1, (out.height - 1) / 2 + 1}};
    map.axes[0].shift = map.axes[1].shift = 1;
    return pxf_ir_read(ir, a, map, out.width, out.height, PXF_IR_NONE, PXF_IR_NONE);
}

/* U or V, as a value with a pixel for each pair. */
static pxf_ir_value chroma_of(const pxf_lowering *ctx, int32_t which)
{
    pxf_shape shape = pxf_ctx_argument(ctx, CHROMA)->info.shape;
    pxf_ir_value chroma = pxf_ctx_channel(ctx, CHROMA, which);
    if (shape.channels == 2)
        return chroma;
    pxf_stencil pairs = pxf_stencil_blocks(shape, 2, 1);
    pairs.taps[0] = 1;
    pairs.first[0] = which;
    return pxf_stencil_read(ctx->ir, &pairs, chroma, PXF_IR_NONE);
}

/* Each channel is the scaled luma plus its own shares of U and V. Those shares and all the offsets
 * are added up at the chroma's size, where there is a quarter of the work. */
static void mix(const pxf_lowering *ctx)
{
    static const struct {
        double red, blue;
    } shares_of_luma[] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
    double red = shares_of_luma[pxf_ctx_fixed(ctx, MATRIX, 0)].red;
    double blue = shares_of_luma[pxf_ctx_fixed(ctx, MATRIX, 0)].blue, green = 1 - red - blue;
    const double shares_of_chroma[3][2] = {
        {0, 1 - red}, {-blue * (1 - blue) / green, -red * (1 - red) / green}, {1 - blue, 0}};
    bool limited = pxf_ctx_fixed(ctx, RANGE, 0) == 0;
    double luma_scale = limited ? 255.0 / 219 : 1, chroma_scale = limited ? 255.0 / 112 : 2;

    pxf_ir_graph *ir = ctx->ir;
    pxf_shape out = ctx->out->info.shape;
    pxf_ir_value luma = ir_convert(ir, pxf_ctx_channel(ctx, LUMA, 0), PXF_F32);
    for (int c = 0; c < 3; c++) {
        const double *shares = shares_of_chroma[c];
        double offset =
            (limited ? 16 * luma_scale : 0) + 128 * chroma_scale * (shares[0] + shares[1]);
        pxf_ir_value tint = ir_real(ir, PXF_F32, -offset);
        for (int i = 0; i < 2; i++)
            if (shares[i] != 0)
                tint = ir_fma(ir, ir_convert(ir, chroma_of(ctx, i), PXF_F32),
                              ir_real(ir, PXF_F32, shares[i] * chroma_scale), tint);
        pxf_ir_value sum =
            ir_fma(ir, luma, ir_real(ir, PXF_F32, luma_scale), doubled(ir, tint, out));
        ctx->out->channels[c] = ir_convert(ir, sum, PXF_U8);
    }
}

static void check_planes(pxf_lowering *ctx, pxf_shape luma, pxf_shape chroma)
{
    int64_t pairs = ((int64_t)luma.width + 1) / 2, rows = ((int64_t)luma.height + 1) / 2;
    if (luma.type != PXF_U8 || luma.channels != 1)
        pxf_ctx_refuse(ctx, "`y` is %s, but must be one channel of u8", pxf_name_shape(luma).text);
    else if (chroma.type != PXF_U8 || chroma.channels > 2 || chroma.height != rows ||
             (int64_t)chroma.width * chroma.channels != 2 * pairs)
        pxf_ctx_refuse(ctx,
                       "`uv` is %s, but `y` is %s, and so it must be %dx%d with two channels of "
                       "u8, or twice as wide with one",
                       pxf_name_shape(chroma).text, pxf_name_shape(luma).text, (int)pairs,
                       (int)rows);
}

static void lower_from_nv12(pxf_lowering *ctx)
{
    pxf_shape luma = pxf_ctx_argument(ctx, LUMA)->info.shape, *out = &ctx->out->info.shape;
    pxf_shape chroma = pxf_ctx_argument(ctx, CHROMA)->info.shape;
    check_planes(ctx, luma, chroma);
    *out = (pxf_shape){PXF_U8, luma.width, luma.height, 3, out->batch};
    if (ctx->status == PXF_OK)
        mix(ctx);
}

/* In the order of pxf_matrix and of pxf_range. */
static const char *const matrices[] = {"bt601", "bt709", "bt2020", NULL};
static const char *const ranges[] = {"limited", "full", NULL};

// clang-format off
const pxf_op pxf_nv12_ops[] = {
    {{"from_nv12", NULL, "Colour and channels", "RGB from the two u8 planes of an NV12 frame, within 1 of the "
      "true value. `uv` has half the width and height of `y`, rounded up, and two channels; or one "
      "channel, in which U and V alternate. Each chroma sample covers its 2x2 block. `matrix` and "
      "`range` have no defaults, as a guess gives wrong colours.", "u8",
      "from_nv12(a.gray(), a.resize(ceil(a.width / 2), ceil(a.height / 2)).rgb().channels(0, 1), \"bt709\", \"limited\")",
      {IMAGE("y"), IMAGE("uv"), CHOICE("matrix", matrices),
       CHOICE("range", ranges)}},
     .lower = lower_from_nv12, .own_channels = true, .own_sizes = true},
    {.doc.name = NULL},
};
// clang-format on
