/* Colour and channels. Most of these only rename values, and so cost nothing. */
#include <inttypes.h>

#include "image/meta.h"
#include "ops/meta.h"

static int32_t channels_of(const pxf_site *site, int place)
{
    return pxf_site_argument(site, place)->info.shape.channels;
}

static pxf_ir_value luma(pxf_flow *f, const pxf_ir_value *rgb)
{
    pxf_type type = ir_type(f, rgb[0]);
    if (pxf_type_is_float(type)) {
        static const double weights[] = {0.299, 0.587, 0.114};
        pxf_ir_value sum = PXF_IR_NONE;
        for (int c = 0; c < 3; c++) {
            pxf_ir_value part = ir_widen(f, rgb[c]);
            part = ir_binary(f, PXF_IR_MUL, part, ir_real(f, ir_type(f, part), weights[c]));
            sum = c == 0 ? part : ir_binary(f, PXF_IR_ADD, sum, part);
        }
        return ir_convert(f, sum, type);
    }
    pxf_routine routine = type <= PXF_U8    ? PXF_ROUTINE_luma_u8
                          : type == PXF_U16 ? PXF_ROUTINE_luma_u16
                                            : PXF_ROUTINE_luma_i64;
    pxf_ir_value wide[3];
    for (int c = 0; c < 3; c++)
        wide[c] = ir_convert(f, rgb[c], pxf_routines[routine].result);
    pxf_ir_value gray = ir_call(f, routine, wide[0], wide[1], wide[2]);
    return type == PXF_BOOL ? pxf_emit_cast(f, gray, type) : ir_convert(f, gray, type);
}

static void lower_gray(pxf_site *site)
{
    const pxf_ir_value *lanes = pxf_site_argument(site, 0)->lanes;
    site->out->info.shape.channels = 1;
    site->out->lanes[0] = channels_of(site, 0) < 3 ? lanes[0] : luma(site->flow, lanes);
}

static void lower_rgb(pxf_site *site)
{
    site->out->info.shape.channels = 3;
    for (int32_t c = 0; c < 3; c++)
        site->out->lanes[c] = pxf_site_lane(site, 0, channels_of(site, 0) < 3 ? 0 : c);
}

static void lower_rgba(pxf_site *site)
{
    enum { SOURCE, ALPHA };
    pxf_flow *f = site->flow;
    lower_rgb(site);
    site->out->info.shape.channels = 4;
    pxf_type type = ir_type(f, site->out->lanes[0]);
    pxf_ir_value *alpha = &site->out->lanes[3];
    pxf_site_want_one_channel(site, ALPHA);
    if (pxf_site_has(site, ALPHA))
        *alpha = pxf_site_sample_of(site, ALPHA, 0, type);
    else if (channels_of(site, SOURCE) % 2 == 0)
        *alpha = pxf_site_lane(site, SOURCE, channels_of(site, SOURCE) - 1);
    else if (pxf_type_is_float(type))
        *alpha = ir_convert(f, ir_real(f, PXF_F32, 1), type);
    else
        *alpha = pxf_site_white(site, SOURCE, type);
}

static void lower_channels(pxf_site *site)
{
    int32_t count = 0;
    for (int place = 1; place <= PXF_MAX_CHANNELS; place++) {
        if (!pxf_site_has(site, place))
            continue;
        int64_t index = pxf_site_fixed(site, place, 0);
        if (index < 0 || index >= channels_of(site, 0)) {
            pxf_site_refuse(site, "`%s` is %" PRId64 ", but `a` has channels 0 to %d",
                            pxf_site_name(site, place), index, channels_of(site, 0) - 1);
            return;
        }
        site->out->present[count] = pxf_site_argument(site, 0)->present[index];
        site->out->lanes[count++] = pxf_site_operand(site, 0, (int32_t)index).value;
    }
    site->out->info.shape.channels = count;
}

static void lower_merge(pxf_site *site)
{
    int32_t count = 0;
    pxf_type type = 0;
    pxf_ir_value present[PXF_MAX_CHANNELS];
    for (int place = 0; place < PXF_MAX_CHANNELS; place++) {
        for (int32_t c = 0; pxf_site_has(site, place) && c < channels_of(site, place); c++) {
            if (count == PXF_MAX_CHANNELS) {
                pxf_site_refuse(site, "`%s` brings the channels past 4; pick some with `channels`",
                                pxf_site_name(site, place));
                return;
            }
            pxf_ir_value lane = pxf_site_operand(site, place, c).value;
            pxf_type own = ir_type(site->flow, lane);
            type = own > type ? own : type;
            present[count] = pxf_site_present(site, place, c);
            site->out->lanes[count++] = lane;
        }
    }
    /* Starting from a float, if there is one, u16 and i16 never add up to i32 and then to f64. */
    for (int32_t c = 0; c < count; c++)
        type = pxf_type_holding(type, ir_type(site->flow, site->out->lanes[c]));
    site->out->info.shape.channels = count;
    for (int32_t c = 0; c < count; c++)
        pxf_site_set_lane(site, c, pxf_emit_cast(site->flow, site->out->lanes[c], type),
                          present[c]);
}

/* ---- What the new channels mean ---- */

static pxf_meta meta_of_source(const pxf_site *site, pxf_keeps keeps)
{
    return pxf_meta_after(pxf_site_argument(site, 0), site->out->info.shape, keeps);
}

/* What holds for any arrangement of the samples. */
static pxf_meta without_channels(pxf_meta meta)
{
    return (pxf_meta){.white = meta.white,
                      .has_nodata = meta.has_nodata,
                      .nodata = meta.nodata,
                      .pixel_aspect = meta.pixel_aspect};
}

static pxf_meta gray_meta(const pxf_site *site)
{
    if (channels_of(site, 0) >= 3)
        return without_channels(meta_of_source(site, PXF_KEEPS_SCALE));
    pxf_meta meta = meta_of_source(site, PXF_KEEPS_SAMPLES);
    return pxf_meta_of_channels(meta, channels_of(site, 0), 0, 1);
}

static pxf_meta rgb_meta(const pxf_site *site)
{
    pxf_meta meta = meta_of_source(site, PXF_KEEPS_SAMPLES);
    return channels_of(site, 0) < 3 ? without_channels(meta)
                                    : pxf_meta_of_channels(meta, channels_of(site, 0), 0, 3);
}

static pxf_meta rgba_meta(const pxf_site *site)
{
    const pxf_meta *source = &pxf_site_argument(site, 0)->meta;
    bool keeps_alpha = source->alpha && !pxf_site_has(site, 1);
    pxf_meta meta = rgb_meta(site);
    meta.names = keeps_alpha && channels_of(site, 0) == 4 ? source->names : NULL;
    meta.alpha = keeps_alpha ? source->alpha : PXF_ALPHA_STRAIGHT;
    meta.alpha = site->out->info.shape.type == PXF_BOOL ? PXF_ALPHA_NONE : meta.alpha;
    return meta;
}

static pxf_meta channels_meta(const pxf_site *site)
{
    pxf_meta meta = meta_of_source(site, PXF_KEEPS_SAMPLES);
    int32_t count = site->out->info.shape.channels, picked = 0, first = 0, last = 0;
    bool in_a_row = true;
    for (int place = 1; place <= PXF_MAX_CHANNELS; place++) {
        if (!pxf_site_has(site, place))
            continue;
        last = (int32_t)pxf_site_fixed(site, place, 0);
        first = picked == 0 ? last : first;
        in_a_row &= last == first + picked++;
    }
    pxf_meta out = in_a_row ? pxf_meta_of_channels(meta, channels_of(site, 0), first, count)
                            : without_channels(meta);
    if (count % 2 == 0 && last == channels_of(site, 0) - 1) /* as from RGBA to BGRA */
        out.alpha = meta.alpha;
    return out;
}

static pxf_meta merge_meta(const pxf_site *site)
{
    pxf_shape shape = site->out->info.shape;
    pxf_meta meta = {0};
    int images = 0;
    for (int place = 0; place < PXF_MAX_CHANNELS; place++) {
        if (!pxf_site_has(site, place) || pxf_site_argument(site, place)->info.kind != PXF_IMAGE)
            continue;
        pxf_meta own = pxf_meta_after(pxf_site_argument(site, place), shape, PXF_KEEPS_SAMPLES);
        if (channels_of(site, place) < shape.channels)
            own = without_channels(own);
        meta = images++ == 0 ? own : pxf_meta_of_both(meta, &own);
    }
    return meta;
}

#define GROUP "Colour and channels"
#define SAME "that of `a`"

// clang-format off
const pxf_op pxf_channel_ops[] = {
    {{"gray", NULL, GROUP, "One channel: 0.299 R + 0.587 G + 0.114 B, added from left to right in "
      "floats, and exact with ties to even in integers. Alpha is ignored. Two channels are grey and "
      "alpha.", SAME, "a.gray()", {IMAGE("a")}},
     .lower = lower_gray, .meta = gray_meta},
    {{"rgb", NULL, GROUP, "Three channels: grey is repeated, and alpha is dropped.", SAME,
      "a.gray().rgb()", {IMAGE("a")}},
     .lower = lower_rgb, .meta = rgb_meta},
    {{"rgba", NULL, GROUP, "Four channels. Alpha is `alpha` if that is given, else the image's own, "
      "else opaque. The result's alpha is straight, unless it is a premultiplied one that was kept.",
      SAME, "a.rgba(alpha=128)", {IMAGE("a"), OPTIONAL("alpha", PXF_TAKES_OPERAND)}},
     .lower = lower_rgba, .meta = rgba_meta, .own_channels = true},
    {{"channels", NULL, GROUP, "The channels with these indices, counted from 0, in this order.",
      SAME, "a.rgb().channels(2, 1, 0)",
      {OPERAND("a"), INTEGER("i"), OPTIONAL("j", PXF_TAKES_INTEGER),
       OPTIONAL("k", PXF_TAKES_INTEGER), OPTIONAL("l", PXF_TAKES_INTEGER)}},
     .lower = lower_channels, .meta = channels_meta},
    {{"merge", NULL, GROUP, "The channels of all the operands, one after another; at most four.",
      "the smallest type that holds the operands", "merge(a.gray(), a.gray().flip_x(), 0)",
      {OPERAND("a"), OPTIONAL("b", PXF_TAKES_OPERAND), OPTIONAL("c", PXF_TAKES_OPERAND),
       OPTIONAL("d", PXF_TAKES_OPERAND)}},
     .lower = lower_merge, .meta = merge_meta, .own_channels = true},
    {.doc.name = NULL},
};
// clang-format on
