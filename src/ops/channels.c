/* Colour and channels. Most of these only rename values, and so cost nothing. */
#include <inttypes.h>

#include "image/meta.h"
#include "ops/meta.h"

enum { MERGED_PARTS = 4 };

static int32_t channels_of(const pxf_lowering *ctx, int arg)
{
    return pxf_ctx_argument(ctx, arg)->info.shape.channels;
}

static pxf_ir_value luma(pxf_ir_graph *ir, const pxf_ir_value *rgb)
{
    pxf_type type = ir_type(ir, rgb[0]);
    if (pxf_type_is_float(type)) {
        static const double weights[] = {0.299, 0.587, 0.114};
        pxf_ir_value sum = PXF_IR_NONE;
        for (int c = 0; c < 3; c++) {
            pxf_ir_value part = ir_widen(ir, rgb[c]);
            part = ir_binary(ir, PXF_IR_MUL, part, ir_real(ir, ir_type(ir, part), weights[c]));
            sum = c == 0 ? part : ir_binary(ir, PXF_IR_ADD, sum, part);
        }
        return ir_convert(ir, sum, type);
    }
    pxf_routine routine = type <= PXF_U8    ? PXF_ROUTINE_luma_u8
                          : type == PXF_U16 ? PXF_ROUTINE_luma_u16
                                            : PXF_ROUTINE_luma_i64;
    pxf_ir_value wide[3];
    for (int c = 0; c < 3; c++)
        wide[c] = ir_convert(ir, rgb[c], pxf_routines[routine].result);
    pxf_ir_value gray = ir_call(ir, routine, wide[0], wide[1], wide[2]);
    return type == PXF_BOOL ? pxf_emit_cast(ir, gray, type) : ir_convert(ir, gray, type);
}

static void lower_gray(pxf_lowering *ctx)
{
    const pxf_ir_value *channels = pxf_ctx_argument(ctx, 0)->channels;
    ctx->out->info.shape.channels = 1;
    ctx->out->channels[0] = channels_of(ctx, 0) < 3 ? channels[0] : luma(ctx->ir, channels);
}

static void lower_rgb(pxf_lowering *ctx)
{
    ctx->out->info.shape.channels = 3;
    for (int32_t c = 0; c < 3; c++)
        ctx->out->channels[c] = pxf_ctx_channel(ctx, 0, channels_of(ctx, 0) < 3 ? 0 : c);
}

static void lower_rgba(pxf_lowering *ctx)
{
    enum { SOURCE, ALPHA };
    pxf_ir_graph *ir = ctx->ir;
    lower_rgb(ctx);
    ctx->out->info.shape.channels = 4;
    pxf_type type = ir_type(ir, ctx->out->channels[0]);
    pxf_ir_value *alpha = &ctx->out->channels[3];
    pxf_ctx_want_one_channel(ctx, ALPHA);
    if (pxf_ctx_has(ctx, ALPHA))
        *alpha = pxf_ctx_sample_of(ctx, ALPHA, 0, type);
    else if (channels_of(ctx, SOURCE) % 2 == 0)
        *alpha = pxf_ctx_channel(ctx, SOURCE, channels_of(ctx, SOURCE) - 1);
    else if (pxf_type_is_float(type))
        *alpha = ir_convert(ir, ir_real(ir, PXF_F32, 1), type);
    else
        *alpha = pxf_ctx_white(ctx, SOURCE, type);
}

static void lower_channels(pxf_lowering *ctx)
{
    int32_t count = 0;
    for (int arg = 1; arg <= PXF_FEW_CHANNELS; arg++) {
        if (!pxf_ctx_has(ctx, arg))
            continue;
        int64_t index = pxf_ctx_fixed(ctx, arg, 0);
        if (index < 0 || index >= channels_of(ctx, 0)) {
            pxf_ctx_refuse(ctx, "`%s` is %" PRId64 ", but `a` has channels 0 to %d",
                           pxf_ctx_name(ctx, arg), index, channels_of(ctx, 0) - 1);
            return;
        }
        pxf_ctx_take_channel(ctx, (int32_t)index, count++);
    }
    ctx->out->info.shape.channels = count;
}

/* From the float type on, if there is one. Otherwise u16 and i16 would first widen to i32, which
 * only f64 holds, although f32 holds each of them. */
static pxf_type merged_type(const pxf_lowering *ctx)
{
    pxf_type type = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int arg = 0; arg < MERGED_PARTS; arg++) {
            pxf_type own =
                pxf_ctx_has(ctx, arg) ? ir_type(ctx->ir, pxf_ctx_operand(ctx, arg, 0).value) : type;
            type = pass > 0 ? pxf_type_holding(type, own) : own > type ? own : type;
        }
    }
    return type;
}

/* As in a stack, each part is stored in its own planes of a temporary. That is never made if all
 * its users take the parts themselves; see ir/unroll.h. */
static void merge_looped(pxf_lowering *ctx, pxf_shape shape)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_buffer merged = {PXF_BUFFER_TEMPORARY, shape, .owner = ir->sinks.count, .is_merged = true};
    int32_t buffer = pxf_ir_add_buffer(ir, merged);
    for (int arg = 0, first = 0; arg < MERGED_PARTS; arg++) {
        if (!pxf_ctx_has(ctx, arg))
            continue;
        pxf_ir_value part[PXF_FEW_CHANNELS];
        for (int32_t c = 0; c < pxf_unrolled_channels(channels_of(ctx, arg)); c++) {
            pxf_ctx_set_channel(ctx, 0,
                                pxf_emit_cast(ir, pxf_ctx_operand(ctx, arg, c).value, shape.type),
                                pxf_ctx_present(ctx, arg, c));
            part[c] = ctx->out->channels[0];
        }
        pxf_emit_store_channels(ir, buffer, first, channels_of(ctx, arg), part);
        first += channels_of(ctx, arg);
    }
    ctx->out->channels[0] = pxf_emit_load(ir, buffer, 0, PXF_IR_NONE);
}

static void lower_merge(pxf_lowering *ctx)
{
    pxf_shape *shape = &ctx->out->info.shape;
    shape->type = merged_type(ctx);
    shape->channels = 0;
    for (int arg = 0; arg < MERGED_PARTS; arg++)
        shape->channels += pxf_ctx_has(ctx, arg) ? channels_of(ctx, arg) : 0;
    if (shape->channels >
        (ctx->out->info.kind == PXF_IMAGE ? PXF_MAX_CHANNELS : PXF_FEW_CHANNELS)) {
        pxf_ctx_refuse(ctx, "the operands have %d channels, but %s", shape->channels,
                       ctx->out->info.kind == PXF_IMAGE
                           ? "an image has at most 4,096"
                           : "with no image among them the limit is four");
        return;
    }
    if (shape->channels > PXF_FEW_CHANNELS) {
        merge_looped(ctx, *shape);
        return;
    }
    for (int arg = 0, count = 0; arg < MERGED_PARTS; arg++)
        for (int32_t c = 0; pxf_ctx_has(ctx, arg) && c < channels_of(ctx, arg); c++)
            pxf_ctx_set_channel(
                ctx, count++,
                pxf_emit_cast(ctx->ir, pxf_ctx_operand(ctx, arg, c).value, shape->type),
                pxf_ctx_present(ctx, arg, c));
}

/* ---- What the new channels mean ---- */

static pxf_meta meta_of_source(const pxf_lowering *ctx, pxf_keeps keeps)
{
    return pxf_meta_after(pxf_ctx_argument(ctx, 0), ctx->out->info.shape, keeps);
}

static pxf_meta gray_meta(const pxf_lowering *ctx)
{
    if (channels_of(ctx, 0) >= 3)
        return pxf_meta_without_channels(meta_of_source(ctx, PXF_KEEPS_SCALE));
    pxf_meta meta = meta_of_source(ctx, PXF_KEEPS_SAMPLES);
    return pxf_meta_of_channels(meta, channels_of(ctx, 0), 0, 1);
}

static pxf_meta rgb_meta(const pxf_lowering *ctx)
{
    pxf_meta meta = meta_of_source(ctx, PXF_KEEPS_SAMPLES);
    return channels_of(ctx, 0) < 3 ? pxf_meta_without_channels(meta)
                                   : pxf_meta_of_channels(meta, channels_of(ctx, 0), 0, 3);
}

static pxf_meta rgba_meta(const pxf_lowering *ctx)
{
    const pxf_meta *source = &pxf_ctx_argument(ctx, 0)->meta;
    bool keeps_alpha = source->alpha && !pxf_ctx_has(ctx, 1);
    pxf_meta meta = rgb_meta(ctx);
    meta.names = keeps_alpha && channels_of(ctx, 0) == 4 ? source->names : NULL;
    meta.alpha = keeps_alpha ? source->alpha : PXF_ALPHA_STRAIGHT;
    meta.alpha = ctx->out->info.shape.type == PXF_BOOL ? PXF_ALPHA_NONE : meta.alpha;
    return meta;
}

static pxf_meta channels_meta(const pxf_lowering *ctx)
{
    pxf_meta meta = meta_of_source(ctx, PXF_KEEPS_SAMPLES);
    int32_t count = ctx->out->info.shape.channels, picked = 0, first = 0, last = 0;
    bool in_a_row = true;
    for (int arg = 1; arg <= PXF_FEW_CHANNELS; arg++) {
        if (!pxf_ctx_has(ctx, arg))
            continue;
        last = (int32_t)pxf_ctx_fixed(ctx, arg, 0);
        first = picked == 0 ? last : first;
        in_a_row &= last == first + picked++;
    }
    pxf_meta out = in_a_row ? pxf_meta_of_channels(meta, channels_of(ctx, 0), first, count)
                            : pxf_meta_without_channels(meta);
    if (count % 2 == 0 && last == channels_of(ctx, 0) - 1) { /* as from RGBA to BGRA */
        out.alpha = meta.alpha;
        out.last_is_data = meta.last_is_data;
    }
    return out;
}

static pxf_meta merge_meta(const pxf_lowering *ctx)
{
    pxf_shape shape = ctx->out->info.shape;
    pxf_meta meta = {0};
    int images = 0;
    for (int arg = 0; arg < MERGED_PARTS; arg++) {
        if (!pxf_ctx_has(ctx, arg) || pxf_ctx_argument(ctx, arg)->info.kind != PXF_IMAGE)
            continue;
        pxf_meta own = pxf_meta_after(pxf_ctx_argument(ctx, arg), shape, PXF_KEEPS_SAMPLES);
        if (channels_of(ctx, arg) < shape.channels)
            own = pxf_meta_without_channels(own);
        meta = images++ == 0 ? own : pxf_meta_of_both(meta, &own);
    }
    return meta;
}

#define GROUP "Colour and channels"
#define SAME "the type of `a`"

// clang-format off
const pxf_op pxf_channel_ops[] = {
    {{"gray", NULL, GROUP,
      "Converts to one grey channel, as 0.299 R + 0.587 G + 0.114 B. Floats are added from left to "
      "right. Integers get the exact value, rounded with ties to even. Alpha is ignored, and an "
      "image of two channels is taken as grey and alpha.", SAME, "a.gray()", {IMAGE("a")}},
     .lower = lower_gray, .few_channels = true, .meta = gray_meta},
    {{"rgb", NULL, GROUP,
      "Converts to three channels. Grey is repeated, and alpha is dropped.", SAME,
      "a.gray().rgb()", {IMAGE("a")}},
     .lower = lower_rgb, .few_channels = true, .meta = rgb_meta},
    {{"rgba", NULL, GROUP,
      "Converts to four channels. The fourth is `alpha` if that is given. Otherwise the image keeps "
      "its own alpha, or becomes opaque if it has none. The result's alpha is straight, unless a "
      "premultiplied one was kept.",
      SAME, "a.rgba(alpha=128)", {IMAGE("a"), OPTIONAL("alpha", PXF_TAKES_OPERAND)}},
     .lower = lower_rgba, .few_channels = true, .meta = rgba_meta, .own_channels = true},
    {{"channels", NULL, GROUP, "The channels with these indices, counted from 0, in this order. There may be any number of indices.",
      SAME, "a.rgb().channels(2, 1, 0)",
      {OPERAND("a"), INTEGER("i"), OPTIONAL("j", PXF_TAKES_INTEGER),
       OPTIONAL("k", PXF_TAKES_INTEGER), OPTIONAL("l", PXF_TAKES_INTEGER)}},
     .lower = lower_channels, .meta = channels_meta},
    {{"merge", NULL, GROUP,
      "Joins the channels of any number of operands, in order. A result of more than four channels "
      "is written to memory, unless its channels are only picked, summed or averaged. If it is an "
      "output, that takes no extra copy.",
      "the smallest type that holds the operands", "merge(a.gray(), a.gray().flip_x(), 0)",
      {OPERAND("a"), OPTIONAL("b", PXF_TAKES_OPERAND), OPTIONAL("c", PXF_TAKES_OPERAND),
       OPTIONAL("d", PXF_TAKES_OPERAND)}},
     .lower = lower_merge, .meta = merge_meta, .own_channels = true},
    {.doc.name = NULL},
};
// clang-format on
