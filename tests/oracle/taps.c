#include "oracle/taps.h"

pxf_border pxf_oracle_border_of(const pxf_oracle_call *call)
{
    if (call->options.border)
        return call->options.border;
    if (call->op == DO_SHIFT || call->op == DO_PAD || pxf_oracle_is_warp(call->op))
        return PXF_BORDER_CONSTANT;
    return pxf_oracle_is_rank(call->op) ? PXF_BORDER_REPLICATE : PXF_BORDER_REFLECT;
}

static int64_t modulo(int64_t position, int64_t period)
{
    return (position % period + period) % period;
}

int64_t pxf_oracle_source_of(pxf_border border, int64_t position, int64_t size)
{
    if (position >= 0 && position < size)
        return position;
    switch (border) {
    case PXF_BORDER_REFLECT: /* a b c d c b, over and over */
        position = size > 1 ? modulo(position, 2 * size - 2) : 0;
        return position < size ? position : 2 * size - 2 - position;
    case PXF_BORDER_SYMMETRIC: /* a b c d d c b a */
        position = modulo(position, 2 * size);
        return position < size ? position : 2 * size - 1 - position;
    case PXF_BORDER_REPLICATE:
        return position < 0 ? 0 : size - 1;
    case PXF_BORDER_WRAP:
        return modulo(position, size);
    default:
        return OUTSIDE;
    }
}

bool pxf_oracle_filter_shape(const pxf_oracle_call *call, pxf_shape *out)
{
    const pxf_oracle_value *const *in = call->operands;
    const pxf_oracle_value *fill = in[FILL_SLOT];
    const pxf_oracle_value *all[] = {in[0], in[MASK_SLOT], fill,
                                     call->op == DO_GAUSSIAN ? in[1] : NULL};
    pxf_oracle_value joint = {0};
    bool valid = pxf_oracle_broadcast(all, COUNT_OF(all), in[0]->shape.type, &joint);
    *out = joint.shape;
    pxf_oracle_free(&joint);
    return valid && !pxf_oracle_has_pixels(fill) && pxf_oracle_fits(fill, out->type) &&
           (!fill || pxf_oracle_border_of(call) == PXF_BORDER_CONSTANT);
}

static long double sample_at(const pxf_oracle_call *call, pxf_oracle_place place)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_value *fill = call->operands[FILL_SLOT];
    if (place.x != OUTSIDE && place.y != OUTSIDE)
        return pxf_oracle_at(a, place);
    return fill ? pxf_test_round(a->shape.type, pxf_oracle_reading(fill, place))
                : pxf_oracle_hole(a->shape.type);
}

pxf_oracle_tap pxf_oracle_tap_at(const pxf_oracle_call *call, pxf_oracle_place place)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_oracle_tap tap = {sample_at(call, place), 1, 1};
    if (a->straight && place.channel < a->shape.channels - 1) {
        place.channel = a->shape.channels - 1;
        long double alpha = sample_at(call, place);
        tap.opacity = isfinite(alpha) && alpha > 0 ? alpha : 0;
    }
    return tap;
}

bool pxf_oracle_is_scale(const pxf_oracle_value *value)
{
    return value->shape.channels == 1 &&
           (value->kind == PXF_STATISTIC || (value->kind == PXF_NUMBERS && value->samples[0] > 0));
}

typedef struct blend {
    long double mean, largest;
    long double doubt; /* how much of the mean hangs on weights that are too small to matter */
} blend;

/* Beside a transparent centre, even the faintest weight would decide a colour. So one under 2^-56
 * of the whole may count as 0, and so may an opacity past the range of f32. */
static blend blend_of(const pxf_oracle_tap *taps, int64_t count)
{
    long double weight = 0, sum = 0, seen_weight = 0, seen_sum = 0, opacity = 0, largest = 0;
    bool all_alike = true, extreme = false;
    for (const pxf_oracle_tap *t = taps; t < taps + count; t++) {
        weight += t->weight;
        sum += t->weight * t->sample;
        seen_weight += t->weight * t->opacity;
        seen_sum += t->weight * t->opacity * t->sample;
        opacity += t->opacity;
        largest = fabsl(t->sample) > largest ? fabsl(t->sample) : largest;
        all_alike &= t->opacity == taps->opacity;
        extreme |= t->opacity > 0x1p128L;
    }
    if (all_alike)
        return (blend){sum / weight, largest, 0};
    if (seen_weight == 0)
        return (blend){sum / weight, largest, 1};
    long double doubt = (0x1p-56L * opacity + 0x1p-173L) * weight / seen_weight;
    return (blend){seen_sum / seen_weight, largest, extreme ? 1 : fminl(doubt, 1)};
}

void pxf_oracle_store_mean(const pxf_oracle_tap *taps, int64_t count, long double precision,
                           pxf_oracle_value *out, int64_t index)
{
    pxf_type type = out->shape.type;
    blend b = blend_of(taps, count);
    long double slack = 2 * b.doubt * b.largest;
    if (type == PXF_BOOL) {
        out->samples[index] = b.mean > 0.5L;
        pxf_oracle_allow(out, index, out->samples[index], fabsl(b.mean - 0.5L) < precision);
        return;
    }
    if (pxf_test_is_float(type)) {
        long double smallest = type == PXF_F64 ? 0x1p-700L : 0x1p-110L; /* products underflow */
        slack += precision * fmaxl(b.largest, smallest) + pxf_test_ulp(type, b.mean) / 2;
    } else {
        slack += fmaxl(1, 1e-13L * b.largest); /* i64 is added up in f64 */
    }
    out->samples[index] = pxf_test_round(type, b.mean);
    pxf_oracle_allow_between(out, index, fmaxl(b.mean - slack, pxf_test_lowest(type)),
                             fminl(b.mean + slack, pxf_test_highest(type)));
}
