/* The bilateral filter: a mean whose weights fall off with distance, in space and in colour. */
#include "oracle/taps.h"

enum { WIDEST_RADIUS = 15, MOST_TAPS = (2 * WIDEST_RADIUS + 1) * (2 * WIDEST_RADIUS + 1) };

static bool has_hole(const pxf_oracle_value *a, pxf_oracle_place place)
{
    for (place.channel = 0; place.channel < a->shape.channels; place.channel++)
        if (!isfinite(pxf_oracle_at(a, place)))
            return true;
    return false;
}

/* A colour is compared as it is seen against black, and an i64 as an f64. */
static long double as_seen(const pxf_oracle_value *a, pxf_oracle_place place)
{
    long double sample = (double)pxf_oracle_at(a, place);
    if (!a->straight || place.channel == a->shape.channels - 1)
        return sample;
    return sample * fminl(pxf_oracle_opacity(a, place) / pxf_oracle_white(a->shape.type), 1);
}

/* (distance / sigma)^2, for which a sigma of 0 leaves only what is at no distance. */
static long double over_sigma(long double squared_distance, long double sigma)
{
    return squared_distance == 0 ? 0 : squared_distance / (sigma * sigma);
}

static long double weight_between(const pxf_oracle_call *call, pxf_oracle_place centre,
                                  pxf_oracle_place at)
{
    const pxf_oracle_value *const *in = call->operands;
    long double apart =
        (at.x - centre.x) * (at.x - centre.x) + (at.y - centre.y) * (at.y - centre.y);
    long double unlike = 0;
    for (at.channel = 0; at.channel < in[0]->shape.channels; at.channel++) {
        centre.channel = at.channel;
        long double difference = as_seen(in[0], at) - as_seen(in[0], centre);
        unlike += difference * difference;
    }
    return expl(-(over_sigma(apart, pxf_oracle_reading(in[1], centre)) +
                  over_sigma(unlike, pxf_oracle_reading(in[2], centre))) /
                2);
}

static void smooth(const pxf_oracle_call *call, pxf_oracle_value *out, int64_t index)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_oracle_place centre = pxf_oracle_place_of(out->shape, index), at = centre;
    int64_t radius = call->options.reach, count = 0;
    long double own = pxf_oracle_at(a, centre);
    pxf_oracle_tap taps[MOST_TAPS];
    bool constant = a->shape.type != PXF_I64;
    for (at.y = centre.y - radius; at.y <= centre.y + radius; at.y++) {
        for (at.x = centre.x - radius; at.x <= centre.x + radius; at.x++) {
            if (!pxf_oracle_is_inside(a->shape, at) || has_hole(a, at))
                continue;
            taps[count] = (pxf_oracle_tap){pxf_oracle_at(a, at), pxf_oracle_opacity(a, at),
                                           weight_between(call, centre, at)};
            constant &= taps[count++].sample == own;
        }
    }
    pxf_oracle_store_mean(taps, count, a->shape.type == PXF_F64 ? 1e-12L : 1e-5L, out, index);
    if (constant) {
        out->samples[index] = own;
        pxf_oracle_allow(out, index, own, 0); /* the sign of a zero is free */
    }
}

bool pxf_oracle_bilateral(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *const *in = call->operands;
    pxf_type type = in[0]->shape.type;
    if (call->options.reach < 0 || call->options.reach > WIDEST_RADIUS ||
        !pxf_oracle_is_scale(in[1]) || !pxf_oracle_is_scale(in[2]) ||
        !pxf_oracle_broadcast(in, 3, type, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        if (has_hole(in[0], place))
            out->samples[i] = pxf_oracle_at(in[0], place);
        else if (isnan(pxf_oracle_reading(in[1], place)) || isnan(pxf_oracle_reading(in[2], place)))
            out->samples[i] = pxf_oracle_hole(type);
        else
            smooth(call, out, i);
    }
    return true;
}
