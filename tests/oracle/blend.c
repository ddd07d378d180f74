#include "oracle/blend.h"

static long double sinc(long double t)
{
    if (t == rintl(t))
        return t == 0;
    return sinl(M_PIl * t) / (M_PIl * t);
}

long double pxf_oracle_filter_at(pxf_method method, long double t)
{
    if (method == PXF_LINEAR)
        return t < 1 ? 1 - t : 0;
    if (method == PXF_LANCZOS)
        return t < 3 ? sinc(t) * sinc(t / 3) : 0;
    if (t < 1) /* factored, so that nothing cancels near a zero */
        return (1 - t) * (1 + t - 1.5L * t * t);
    return t < 2 ? (1 - t) * (2 - t) * (2 - t) / 2 : 0;
}

void pxf_oracle_add_tap(pxf_oracle_blend *b, pxf_oracle_tap tap, bool is_valid)
{
    long double w = tap.weight, alpha = tap.opacity;
    is_valid &= isfinite(tap.sample) || b->copies;
    b->inside += w;
    b->dropped |= w != 0 && !is_valid;
    if (w == 0 || !is_valid)
        return;
    b->valid += w;
    b->sum += w * tap.sample;
    b->largest = fmaxl(b->largest, fabsl(tap.sample));
    b->last = tap.sample;
    b->opacity += w * alpha;
    b->magnitude += fabsl(w * alpha);
    b->seen += w * alpha * tap.sample;
    b->extreme_alpha |= alpha > 0x1p128L || (alpha > 0 && alpha < 0x1p-150L);
}

/* Stores a mean with its tolerance. The largest magnitude is that of the taps, not of the image. */
static void store_plain_mean(pxf_oracle_blend b, pxf_oracle_value *out, int64_t index)
{
    pxf_type type = out->shape.type;
    /* An overshoot saturates in floats too, so that it makes no new hole. */
    long double mean = fminl(fmaxl(b.sum / b.valid, pxf_test_lowest(type)), pxf_test_highest(type));
    out->samples[index] = type == PXF_BOOL ? mean > 0.5L : pxf_test_round(type, mean);
    if (type == PXF_BOOL) {
        pxf_oracle_allow(out, index, out->samples[index], fabsl(mean - 0.5L) < 1e-5L);
    } else if (type == PXF_F16 || type == PXF_BF16) {
        pxf_oracle_allow(out, index, mean, 1e-5L * b.largest + pxf_test_ulp(type, mean) / 2);
    } else if (pxf_test_is_float(type)) {
        long double smallest = type == PXF_F32 ? 0x1p-110L : 0x1p-1006L; /* products underflow */
        pxf_oracle_allow(out, index, mean, 1e-5L * fmaxl(b.largest, smallest));
    } else {
        pxf_oracle_allow(out, index, mean, fmaxl(1, 1e-14L * b.largest)); /* sums in f64 */
    }
}

/* A colour with straight alpha is weighed by it, unless all its taps are transparent. Negative
 * weights can cancel the rest, and the tolerance grows as they do. */
static void store_mean(const pxf_oracle_value *a, pxf_oracle_blend b, pxf_oracle_value *out,
                       int64_t index)
{
    if (!a->straight || index % a->shape.channels == a->shape.channels - 1) {
        store_plain_mean(b, out, index);
        return;
    }
    long double cancelling = b.magnitude > 0 ? b.magnitude / fabsl(b.opacity) : 1;
    if (b.magnitude > 0) {
        b.sum = b.seen;
        b.valid = b.opacity;
    }
    b.largest = fmaxl(b.largest, 0x1p-700L) * cancelling * cancelling;
    store_plain_mean(b, out, index);
    if (b.extreme_alpha || cancelling > 4)
        pxf_oracle_allow_between(out, index, pxf_test_lowest(out->shape.type),
                                 pxf_test_highest(out->shape.type));
}

void pxf_oracle_store_blend(const pxf_oracle_call *call, pxf_oracle_blend b, pxf_oracle_value *out,
                            int64_t index)
{
    const pxf_oracle_options *options = &call->options;
    long double least = options->method == PXF_CUBIC || options->method == PXF_LANCZOS ? 0.55L : 0;
    if (b.valid <= least * b.inside || (b.dropped && options->holes == PXF_HOLES_PROPAGATE))
        out->samples[index] = pxf_oracle_hole(out->shape.type);
    else if (b.copies)
        out->samples[index] = b.last;
    else
        store_mean(call->operands[0], b, out, index);
    bool is_close = least > 0 ? fabsl(b.valid / b.inside - least) < 1e-5L
                              : b.valid > 0 && b.valid < 0x1p-100L; /* such a weight underflows */
    if (is_close && options->holes == PXF_HOLES_SKIP)
        pxf_oracle_allow(out, index, 0, INFINITY); /* rounding decides whether it is a hole */
}

/* The ends of a spot, and the centre or edge of a pixel that lies between them. A mean has its
 * kinks and jumps only there, so these positions have its extremes, but for the bend of a curved
 * filter. */
static int turning_points(pxf_oracle_spot spot, long double points[3])
{
    points[0] = spot.low;
    points[1] = spot.high;
    points[2] = rintl(2 * spot.at) / 2;
    return spot.low == spot.high ? 1 : spot.low < points[2] && points[2] < spot.high ? 3 : 2;
}

/* All that a sample may be. */
typedef struct hull {
    long double low, high;
    long double odd; /* a NaN or an infinity that it may be too, or else 0 */
} hull;

/* Widens it by what has just been stored at `index`, and forgets that tolerance. */
static void widen(hull *all, pxf_oracle_value *out, int64_t index)
{
    long double low = out->samples[index], high = low;
    if (out->low && out->low[index] <= out->high[index]) {
        low = fminl(low, out->low[index]);
        high = fmaxl(high, out->high[index]);
    } else if (!isfinite(low)) {
        if (all->odd != 0 && !pxf_test_same(all->odd, low))
            *all = (hull){-INFINITY, INFINITY, 0};
        all->odd = low;
        return;
    }
    all->low = fminl(all->low, low);
    all->high = fmaxl(all->high, high);
    pxf_oracle_allow_between(out, index, 1, 0);
}

void pxf_oracle_store_around(const pxf_oracle_call *call, pxf_oracle_sampler *sample,
                             const pxf_oracle_spot spot[2], pxf_oracle_value *out, int64_t index)
{
    pxf_oracle_place place = pxf_oracle_place_of(out->shape, index);
    long double width = spot[0].high - spot[0].low, height = spot[1].high - spot[1].low;
    if (!(width < 0.25L && height < 0.25L)) {
        pxf_oracle_allow(out, index, 0, INFINITY);
        return;
    }
    pxf_oracle_blend centre = sample(call, spot[0].at, spot[1].at, place);
    pxf_oracle_store_blend(call, centre, out, index);
    if (width == 0 && height == 0)
        return;

    long double usual = out->samples[index], x[3], y[3];
    hull all = {INFINITY, -INFINITY, 0};
    widen(&all, out, index);
    int columns = turning_points(spot[0], x), rows = turning_points(spot[1], y);
    for (int i = 0; i < columns * rows; i++) {
        pxf_oracle_store_blend(call, sample(call, x[i % columns], y[i / columns], place), out,
                               index);
        widen(&all, out, index);
    }
    bool is_curved = call->options.method == PXF_CUBIC || call->options.method == PXF_LANCZOS;
    long double bend = is_curved ? 8 * (width * width + height * height) * centre.largest : 0;
    out->samples[index] = all.odd != 0 ? all.odd : usual;
    if (all.low <= all.high)
        pxf_oracle_allow_between(out, index, all.low - bend, all.high + bend);
}
