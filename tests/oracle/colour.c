/* To RGB: through a palette, from a video frame, or from a sensor's mosaic. */
#include "oracle/taps.h"
#include "support/palettes.h"

/* The operand, or else a statistic of `a`. */
static pxf_oracle_value bound(const pxf_oracle_value *a, const pxf_oracle_value *given,
                              pxf_oracle_op statistic)
{
    pxf_oracle_value out = {0};
    if (given)
        return pxf_oracle_copy(given);
    assert_true(pxf_oracle_evaluate(&(pxf_oracle_call){.op = statistic, .operands = {a}}, &out));
    return out;
}

/* Before it is rounded. */
static long double entry_of(double x, double lo, double hi)
{
    if (lo == hi && isfinite(lo))
        return x > hi ? 255 : 0;
    long double entry = 255 * ((long double)x - lo) / ((long double)hi - lo);
    return isnan(entry) ? 0 : fminl(fmaxl(entry, 0), 255);
}

static void store_colour(const pxf_test_palette *palette, long double entry, int64_t channel,
                         pxf_oracle_value *out, int64_t index)
{
    uint8_t below = palette->colours[lrintl(entry - 1e-9L)][channel];
    uint8_t above = palette->colours[lrintl(entry + 1e-9L)][channel];
    out->samples[index] = below;
    if (below != above)
        pxf_oracle_allow_between(out, index, above, above);
}

static bool map_colours(const pxf_oracle_call *call, const pxf_oracle_value *const in[3],
                        pxf_oracle_value *out)
{
    const pxf_oracle_value *hole = call->operands[3];
    if ((hole && hole->shape.channels != 1 && hole->shape.channels != 3) ||
        !pxf_oracle_fits(hole, PXF_U8) || !pxf_oracle_broadcast(in, 3, PXF_U8, out) ||
        out->shape.channels != 1)
        return false;
    pxf_shape shape = out->shape;
    shape.channels = 3;
    pxf_oracle_free(out);
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    pxf_test_palette palette = pxf_test_palette_of(call->options.palette);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        double x = (double)pxf_oracle_at(in[0], place);
        double lo = (double)pxf_oracle_reading(in[1], place);
        double hi = (double)pxf_oracle_reading(in[2], place);
        if (isfinite(x))
            store_colour(&palette, entry_of(x, lo, hi), place.channel, out, i);
        else if (hole)
            out->samples[i] = pxf_test_round(PXF_U8, pxf_oracle_at(hole, place));
    }
    return true;
}

bool pxf_oracle_colormap(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_oracle_value lo = bound(a, call->operands[1], DO_MIN);
    pxf_oracle_value hi = bound(a, call->operands[2], DO_MAX);
    bool valid = map_colours(call, (const pxf_oracle_value *[]){a, &lo, &hi}, out);
    pxf_oracle_free(&lo);
    pxf_oracle_free(&hi);
    return valid;
}

/* U is component 0 and V is 1: as planes, as channels or as neighbours in a row. */
static long double chroma_at(const pxf_oracle_call *call, pxf_oracle_place place, int component)
{
    const pxf_oracle_value *from = call->operands[call->op == DO_FROM_YUYV   ? 0
                                                  : call->op == DO_FROM_I420 ? 1 + component
                                                                             : 1];
    bool alternate =
        call->op == DO_FROM_YUYV || (call->op == DO_FROM_NV12 && from->shape.channels == 1);
    place.x = alternate ? place.x / 2 * 2 + component : place.x / 2;
    place.y /= call->op == DO_FROM_YUYV ? 1 : 2;
    place.channel = call->op == DO_FROM_YUYV ? 1 : component;
    return pxf_oracle_at(from, place) - 128;
}

/* By the definitions: Y is a weighted sum of R, G and B, and U and V are B - Y and R - Y, scaled.
 */
static long double decoded(const pxf_oracle_call *call, pxf_oracle_place place)
{
    static const long double weights[][2] = {[PXF_BT601] = {0.299L, 0.114L},
                                             [PXF_BT709] = {0.2126L, 0.0722L},
                                             [PXF_BT2020] = {0.2627L, 0.0593L}};
    long double red = weights[call->options.matrix][0];
    long double blue = weights[call->options.matrix][1];
    bool limited = call->options.range == PXF_RANGE_LIMITED;
    long double y =
        pxf_oracle_at(call->operands[0], (pxf_oracle_place){place.x, place.y, 0, place.image});
    y = limited ? (y - 16) / 219 : y / 255;
    long double span = limited ? 224 : 255;
    long double b = y + 2 * (1 - blue) * chroma_at(call, place, 0) / span;
    long double r = y + 2 * (1 - red) * chroma_at(call, place, 1) / span;
    long double rgb[] = {r, (y - red * r - blue * b) / (1 - red - blue), b};
    return fminl(fmaxl(255 * rgb[place.channel], 0), 255);
}

/* Whether the operands make a frame. It widens *batch to theirs. */
static bool is_frame(const pxf_oracle_call *call, int32_t *batch)
{
    pxf_shape y = call->operands[0]->shape;
    if (call->op == DO_FROM_YUYV)
        return y.type == PXF_U8 && y.channels == 2 && y.width % 2 == 0;
    int32_t planes = call->op == DO_FROM_I420 ? 2 : 1, samples = 2 / planes;
    for (int i = 1; i <= planes; i++) {
        pxf_shape uv = call->operands[i]->shape;
        if (uv.type != PXF_U8 || uv.channels > samples || uv.height != (y.height + 1) / 2 ||
            uv.width * uv.channels != (y.width + 1) / 2 * samples ||
            (*batch != uv.batch && *batch > 1 && uv.batch > 1))
            return false;
        *batch = *batch > 1 ? *batch : uv.batch;
    }
    return y.type == PXF_U8 && y.channels == 1;
}

/* from_nv12, from_i420 and from_yuyv. */
bool pxf_oracle_from_yuv(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_shape shape = call->operands[0]->shape;
    shape.channels = 3;
    if (!call->options.matrix || !call->options.range || !is_frame(call, &shape.batch))
        return false;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        long double truth = decoded(call, pxf_oracle_place_of(shape, i));
        out->samples[i] = pxf_test_round(PXF_U8, truth);
        pxf_oracle_allow(out, i, truth, 1);
    }
    return true;
}

/* The pixel's own sample if it has the colour, and else the mean of those around it that do. */
static long double colour_near(const pxf_oracle_call *call, pxf_oracle_place place)
{
    const pxf_oracle_value *a = call->operands[0];
    long double sum = 0, count = 0;
    for (int i = 0; i < 9; i++) {
        pxf_oracle_place tap = place;
        tap.x = pxf_oracle_source_of(PXF_BORDER_REFLECT, place.x + i % 3 - 1, a->shape.width);
        tap.y = pxf_oracle_source_of(PXF_BORDER_REFLECT, place.y + i / 3 - 1, a->shape.height);
        if (call->options.pattern[tap.y % 2 * 2 + tap.x % 2] != "rgb"[place.channel])
            continue;
        if (i == 4)
            return pxf_oracle_at(a, tap);
        sum += pxf_oracle_at(a, tap);
        count++;
    }
    return floorl(sum / count + 0.5L);
}

bool pxf_oracle_demosaic(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_shape shape = call->operands[0]->shape;
    if ((shape.type != PXF_U8 && shape.type != PXF_U16) || shape.channels != 1 || shape.width < 2 ||
        shape.height < 2)
        return false;
    shape.channels = 3;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++)
        out->samples[i] = colour_near(call, pxf_oracle_place_of(shape, i));
    return true;
}
