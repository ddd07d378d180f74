/* Video frames: a plane of luma, and one of chroma at half the size, to RGB. */
#include "image/geometry.h"
#include "ops/lowering.h"

enum { LUMA, CHROMA, MATRIX, RANGE };

static pxf_ir_value times(pxf_ir_graph *ir, pxf_ir_value a, double factor)
{
    return ir_binary(ir, PXF_IR_MUL, a, ir_real(ir, PXF_F32, factor));
}

/* Each channel is the scaled luma, plus its own shares of the two centred chromas. */
static void mix(const pxf_lowering *ctx, const pxf_ir_value yuv[3])
{
    static const struct {
        double red, blue;
    } shares_of_luma[] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
    double red = shares_of_luma[pxf_ctx_fixed(ctx, MATRIX, 0)].red;
    double blue = shares_of_luma[pxf_ctx_fixed(ctx, MATRIX, 0)].blue, green = 1 - red - blue;
    const double shares_of_chroma[3][2] = {
        {0, 1 - red}, {-blue * (1 - blue) / green, -red * (1 - red) / green}, {1 - blue, 0}};
    bool limited = pxf_ctx_fixed(ctx, RANGE, 0) == 0;

    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value centred[3];
    for (int i = 0; i < 3; i++) {
        pxf_ir_value zero = ir_real(ir, PXF_F32, i > 0 ? 128 : limited ? 16 : 0);
        centred[i] = ir_binary(ir, PXF_IR_SUB, ir_convert(ir, yuv[i], PXF_F32), zero);
    }
    for (int c = 0; c < 3; c++) {
        pxf_ir_value sum = times(ir, centred[0], limited ? 255.0 / 219 : 1);
        for (int i = 0; i < 2; i++) {
            double share = 2 * shares_of_chroma[c][i] * (limited ? 255.0 / 224 : 1);
            sum =
                share == 0 ? sum : ir_binary(ir, PXF_IR_ADD, sum, times(ir, centred[1 + i], share));
        }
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
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape luma = pxf_ctx_argument(ctx, LUMA)->info.shape, *out = &ctx->out->info.shape;
    pxf_shape chroma = pxf_ctx_argument(ctx, CHROMA)->info.shape;
    check_planes(ctx, luma, chroma);
    *out = (pxf_shape){PXF_U8, luma.width, luma.height, 3, out->batch};
    if (ctx->status != PXF_OK)
        return;

    pxf_grid grid = {luma.width, luma.height, 1};
    pxf_ir_value one = ir_int(ir, PXF_I32, 1), x = ir_coord(ir, PXF_COORD_X, grid);
    pxf_ir_value row = ir_binary(ir, PXF_IR_SHR, ir_coord(ir, PXF_COORD_Y, grid), one);
    pxf_ir_value column = chroma.channels == 2
                              ? ir_binary(ir, PXF_IR_SHR, x, one)
                              : ir_binary(ir, PXF_IR_AND, x, ir_int(ir, PXF_I32, ~1));
    pxf_ir_value yuv[3] = {pxf_ctx_channel(ctx, LUMA, 0)};
    yuv[1] = pxf_ir_at(ir, pxf_ctx_channel(ctx, CHROMA, 0), column, row);
    column = chroma.channels == 2 ? column : ir_binary(ir, PXF_IR_ADD, column, one);
    yuv[2] = pxf_ir_at(ir, pxf_ctx_channel(ctx, CHROMA, 1), column, row);
    mix(ctx, yuv);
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
