/* Video frames to RGB. The formats differ only in where their samples of chroma lie. */
#include "image/geometry.h"
#include "ops/lowering.h"
#include "ops/stencil.h"

enum { LUMA, CHROMA }; /* where U and V are two arguments, V is the next */

typedef struct chroma {
    pxf_ir_value uv[2]; /* with a pixel for each two columns of the frame */
    bool halves_rows;   /* and for each two rows */
} chroma;

static int32_t halved(int32_t side)
{
    return (side - 1) / 2 + 1;
}

/* A value of the chroma's size, at every pixel of the frame that it covers. */
static pxf_ir_value spread(pxf_ir_graph *ir, pxf_ir_value a, bool halves_rows, pxf_shape out)
{
    pxf_index_map map = {
        {pxf_axis_moved(0, 0), pxf_axis_moved(1, 0)},
        .size = {halved(out.width), halves_rows ? halved(out.height) : out.height}};
    map.axes[0].shift = 1;
    map.axes[1].shift = halves_rows;
    return pxf_ir_read(ir, a, map, out.width, out.height, PXF_IR_NONE, PXF_IR_NONE);
}

/* From channel c of an argument, along whose rows U and V alternate. */
static chroma alternating(const pxf_lowering *ctx, int arg, int32_t c, bool halves_rows)
{
    pxf_stencil pairs = pxf_stencil_blocks(pxf_ctx_argument(ctx, arg)->info.shape, 2, 1);
    pairs.taps[0] = 1;
    chroma out = {.halves_rows = halves_rows};
    for (int32_t i = 0; i < 2; i++) {
        pairs.first[0] = i;
        out.uv[i] = pxf_stencil_read(ctx->ir, &pairs, pxf_ctx_channel(ctx, arg, c), PXF_IR_NONE);
    }
    return out;
}

/* Each channel is the scaled luma plus its own shares of U and V. Those shares and all the offsets
 * are added up at the chroma's size, where there is less work. */
static void mix(const pxf_lowering *ctx, chroma colour)
{
    static const struct {
        double red, blue;
    } shares_of_luma[] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
    int64_t matrix = pxf_ctx_fixed(ctx, pxf_ctx_find(ctx, "matrix"), 0);
    double red = shares_of_luma[matrix].red;
    double blue = shares_of_luma[matrix].blue, green = 1 - red - blue;
    const double shares_of_chroma[3][2] = {
        {0, 1 - red}, {-blue * (1 - blue) / green, -red * (1 - red) / green}, {1 - blue, 0}};
    bool limited = pxf_ctx_fixed(ctx, pxf_ctx_find(ctx, "range"), 0) == 0;
    double luma_scale = limited ? 255.0 / 219 : 1, chroma_scale = limited ? 255.0 / 112 : 2;

    pxf_ir_graph *ir = ctx->ir;
    ctx->out->info.shape.channels = 3;
    pxf_shape out = ctx->out->info.shape;
    pxf_ir_value luma = ir_convert(ir, pxf_ctx_channel(ctx, LUMA, 0), PXF_F32);
    for (int c = 0; c < 3; c++) {
        const double *shares = shares_of_chroma[c];
        double offset =
            (limited ? 16 * luma_scale : 0) + 128 * chroma_scale * (shares[0] + shares[1]);
        pxf_ir_value tint = ir_real(ir, PXF_F32, -offset);
        for (int i = 0; i < 2; i++)
            if (shares[i] != 0)
                tint = ir_fma(ir, ir_convert(ir, colour.uv[i], PXF_F32),
                              ir_real(ir, PXF_F32, shares[i] * chroma_scale), tint);
        pxf_ir_value sum = ir_fma(ir, luma, ir_real(ir, PXF_F32, luma_scale),
                                  spread(ir, tint, colour.halves_rows, out));
        ctx->out->channels[c] = ir_convert(ir, sum, PXF_U8);
    }
}

/* The shape of `y`, whose size the result takes. */
static pxf_shape take_luma(pxf_lowering *ctx)
{
    pxf_shape luma = pxf_ctx_argument(ctx, LUMA)->info.shape;
    if (luma.type != PXF_U8 || luma.channels != 1)
        pxf_ctx_refuse(ctx, "`y` is %s, but must be one channel of u8", pxf_name_shape(luma).text);
    ctx->out->info.shape.width = luma.width;
    ctx->out->info.shape.height = luma.height;
    return luma;
}

/* Whether it has that many u8 samples for each 2x2 block of luma, as channels or side by side. */
static bool covers_blocks(pxf_shape plane, pxf_shape luma, int32_t samples)
{
    return plane.type == PXF_U8 && plane.channels <= samples &&
           plane.height == halved(luma.height) &&
           (int64_t)plane.width * plane.channels == (int64_t)halved(luma.width) * samples;
}

static void lower_from_nv12(pxf_lowering *ctx)
{
    pxf_shape luma = take_luma(ctx), uv = pxf_ctx_argument(ctx, CHROMA)->info.shape;
    if (!covers_blocks(uv, luma, 2))
        pxf_ctx_refuse(ctx,
                       "`uv` is %s, but `y` is %s, and so it must be %dx%d with two channels of "
                       "u8, or twice as wide with one",
                       pxf_name_shape(uv).text, pxf_name_shape(luma).text, halved(luma.width),
                       halved(luma.height));
    if (ctx->status != PXF_OK)
        return;
    if (uv.channels == 1)
        mix(ctx, alternating(ctx, CHROMA, 0, true));
    else
        mix(ctx,
            (chroma){{pxf_ctx_channel(ctx, CHROMA, 0), pxf_ctx_channel(ctx, CHROMA, 1)}, true});
}

static void lower_from_i420(pxf_lowering *ctx)
{
    pxf_shape luma = take_luma(ctx);
    chroma planes = {.halves_rows = true};
    for (int i = 0; i < 2; i++) {
        pxf_shape plane = pxf_ctx_argument(ctx, CHROMA + i)->info.shape;
        if (!covers_blocks(plane, luma, 1))
            pxf_ctx_refuse(
                ctx, "`%s` is %s, but `y` is %s, and so it must be %dx%d with one channel of u8",
                pxf_ctx_name(ctx, CHROMA + i), pxf_name_shape(plane).text,
                pxf_name_shape(luma).text, halved(luma.width), halved(luma.height));
        planes.uv[i] = pxf_ctx_channel(ctx, CHROMA + i, 0);
    }
    if (ctx->status == PXF_OK)
        mix(ctx, planes);
}

static void lower_from_yuyv(pxf_lowering *ctx)
{
    pxf_shape frame = pxf_ctx_argument(ctx, LUMA)->info.shape;
    if (frame.type != PXF_U8 || frame.channels != 2)
        pxf_ctx_refuse(ctx, "`a` is %s, but must be two channels of u8",
                       pxf_name_shape(frame).text);
    else if (frame.width % 2 != 0)
        pxf_ctx_refuse(ctx,
                       "`a` is %s, but its width must be even, as two pixels share a U and a V",
                       pxf_name_shape(frame).text);
    else
        mix(ctx, alternating(ctx, LUMA, 1, false));
}

/* In the order of pxf_matrix and of pxf_range. */
static const char *const matrices[] = {"bt601", "bt709", "bt2020", NULL};
static const char *const ranges[] = {"limited", "full", NULL};

// clang-format off
const pxf_op pxf_yuv_ops[] = {
    {{"from_nv12", NULL, "Colour spaces",
      "Converts the two u8 planes of an NV12 frame to RGB, within 1 of the true value. `uv` has "
      "half the width and height of `y`, rounded up, and two channels. It may instead have one "
      "channel, in which U and V alternate. Each chroma sample covers its 2x2 block. `matrix` and "
      "`range` have no defaults, because a wrong guess would give wrong colours.", "u8",
      "from_nv12(a.gray(), a.resize(ceil(a.width / 2), ceil(a.height / 2)).rgb().channels(0, 1), \"bt709\", \"limited\")",
      {IMAGE("y"), IMAGE("uv"), CHOICE("matrix", matrices),
       CHOICE("range", ranges)}},
     .lower = lower_from_nv12, .one_size = true, .own_channels = true, .own_sizes = true},
    {{"from_i420", NULL, "Colour spaces", "As `from_nv12`, from the three u8 planes of an I420 frame. `u` "
      "and `v` have one channel, and half the width and height of `y`, rounded up.", "u8",
      "from_i420(a.gray(), a.gray().pyr_down(), a.gray().pyr_down().flip_x(), \"bt601\", \"full\")",
      {IMAGE("y"), IMAGE("u"), IMAGE("v"), CHOICE("matrix", matrices), CHOICE("range", ranges)}},
     .lower = lower_from_i420, .one_size = true, .own_channels = true, .own_sizes = true},
    {{"from_yuyv", NULL, "Colour spaces", "As `from_nv12`, from a packed YUYV frame, which is also called "
      "YUY2. `a` has an even width and two channels of u8: the first is Y, and in the second U and V "
      "alternate. Each chroma sample covers two pixels of its row.", "u8",
      "a.rgb().channels(0, 1).crop(0, 0, 2, 2).from_yuyv(\"bt601\", \"limited\")",
      {IMAGE("a"), CHOICE("matrix", matrices), CHOICE("range", ranges)}},
     .lower = lower_from_yuyv, .one_size = true},
    {.doc.name = NULL},
};
// clang-format on
