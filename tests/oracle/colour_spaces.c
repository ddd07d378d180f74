/* The sRGB curve and HSV, by their textbook formulas. */
#include "oracle/rules.h"

static long double curve(pxf_oracle_op op, long double x)
{
    if (op == DO_TO_SRGB)
        return x <= 0.0031308 ? 12.92L * x : 1.055L * powl(x, 1 / 2.4L) - 0.055L;
    return x <= 0.04045 ? x / 12.92L : powl((x + 0.055L) / 1.055L, 2.4L);
}

static long double to_hsv(const long double rgb[3], int32_t channel)
{
    long double r = rgb[0], g = rgb[1], b = rgb[2];
    long double value = fmaxl(r, fmaxl(g, b)), chroma = value - fminl(r, fminl(g, b));
    if (channel == 2 || chroma == 0)
        return channel == 2 ? value : 0;
    long double sixths = b == value   ? 4 + (r - g) / chroma
                         : g == value ? 2 + (b - r) / chroma
                                      : (g - b) / chroma;
    return channel == 1 ? chroma / value : (sixths < 0 ? sixths + 6 : sixths) / 6;
}

static long double from_hsv(const long double hsv[3], int32_t channel)
{
    long double sixths = 6 * (hsv[0] - floorl(hsv[0])), s = hsv[1], v = hsv[2];
    long double f = sixths - floorl(sixths);
    long double p = v * (1 - s), q = v * (1 - f * s), t = v * (1 - (1 - f) * s);
    const long double sectors[6][3] = {{v, t, p}, {q, v, p}, {p, v, t},
                                       {p, q, v}, {t, p, v}, {v, p, q}};
    return sectors[(int)sixths % 6][channel];
}

static void store_hsv(const pxf_oracle_call *call, pxf_oracle_value *out, int64_t index)
{
    pxf_type type = out->shape.type;
    pxf_oracle_place place = pxf_oracle_place_of(out->shape, index), at = place;
    long double pixel[3], largest = 0;
    for (at.channel = 0; at.channel < 3; at.channel++) {
        pixel[at.channel] = pxf_oracle_at(call->operands[0], at);
        largest = isfinite(pixel[at.channel]) ? fmaxl(largest, fabsl(pixel[at.channel])) : INFINITY;
    }
    if (isinf(largest)) { /* from_hsv may give any hole */
        out->samples[index] = NAN;
        if (call->op == DO_FROM_HSV)
            pxf_oracle_allow_between(out, index, INFINITY, INFINITY);
        return;
    }
    long double truth = (call->op == DO_TO_HSV ? to_hsv : from_hsv)(pixel, place.channel);
    long double product = fabsl(pixel[1] * pixel[2]);
    long double size = call->op == DO_FROM_HSV ? fabsl(pixel[2]) + product
                       : place.channel == 0    ? 1
                                               : fabsl(truth);
    bool overflows = 2 * (call->op == DO_FROM_HSV ? size : largest) > pxf_test_highest(type);
    out->samples[index] = pxf_test_round(type, truth);
    if (overflows || !isfinite(truth))
        pxf_oracle_allow(out, index, 0, INFINITY);
    else if (call->op == DO_TO_HSV && place.channel == 0 && out->samples[index] == 1)
        pxf_oracle_allow_between(out, index, 0, 0); /* which is the same hue */
    else
        pxf_oracle_allow(out, index, truth, 8 * pxf_test_ulp(type, size));
}

bool pxf_oracle_colour_space(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    bool is_curve = call->op == DO_TO_SRGB || call->op == DO_FROM_SRGB;
    pxf_shape shape = a->shape;
    if (a->kind != PXF_IMAGE || !pxf_test_is_float(shape.type) || (!is_curve && shape.channels < 3))
        return false;
    shape.type = shape.type == PXF_F64 ? PXF_F64 : PXF_F32;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        long double x = out->samples[i] = pxf_oracle_at(a, place);
        if (!is_curve && place.channel < 3)
            store_hsv(call, out, i);
        if (!is_curve || !isfinite(x) || (a->straight && place.channel == shape.channels - 1))
            continue;
        long double truth = curve(call->op, x);
        out->samples[i] = pxf_test_round(shape.type, truth);
        pxf_oracle_allow(out, i, truth,
                         (shape.type == PXF_F64 ? 1e-12L : 1e-5L) * fabsl(truth) +
                             pxf_test_ulp(shape.type, truth));
    }
    return true;
}
