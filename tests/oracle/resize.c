/* Resizing: each output sample is a weighted mean over a box of taps, with positions as fractions.
 */
#include <stdlib.h>

#include "oracle/rules.h"

typedef struct fraction {
    int64_t over, under;
} fraction;

/* The taps of one output column or row that are inside the image. */
typedef struct taps {
    int64_t first, count;
    long double *weights;
} taps;

static fraction position(const pxf_oracle_options *options, int64_t x, int64_t in, int64_t out)
{
    pxf_align align = options->align;
    if (align == PXF_ALIGN_DEFAULT)
        align = options->method == PXF_LOWER ? PXF_ALIGN_ORIGIN : PXF_ALIGN_CENTER;
    if (align == PXF_ALIGN_CENTER)
        return (fraction){(2 * x + 1) * in - out, 2 * out};
    if (align == PXF_ALIGN_ORIGIN)
        return (fraction){x * in, out};
    return out == 1 ? (fraction){0, 1} : (fraction){x * (in - 1), out - 1};
}

static long double sinc(long double t)
{
    if (t == rintl(t))
        return t == 0;
    return sinl(M_PIl * t) / (M_PIl * t);
}

static long double filter(pxf_method method, long double t)
{
    if (method == PXF_LINEAR)
        return t < 1 ? 1 - t : 0;
    if (method == PXF_LANCZOS)
        return t < 3 ? sinc(t) * sinc(t / 3) : 0;
    if (t < 1)
        return 1.5L * t * t * t - 2.5L * t * t + 1;
    return t < 2 ? -0.5L * t * t * t + 2.5L * t * t - 4 * t + 2 : 0;
}

static int64_t clamp(long double x, int64_t highest)
{
    return (int64_t)fminl(fmaxl(floorl(x), 0), highest);
}

static bool copies(pxf_method method)
{
    return method == PXF_NEAREST || method == PXF_LOWER;
}

static long double weight(const pxf_oracle_options *options, int64_t x, int64_t tap, int64_t in,
                          int64_t out)
{
    if (copies(options->method))
        return 1;
    if (options->method == PXF_AREA)
        return fmaxl(0, fminl((x + 1) * in, (tap + 1) * out) - fmaxl(x * in, tap * out));
    fraction p = position(options, x, in, out);
    fraction distance = {llabs(tap * p.under - p.over), p.under};
    if (!options->no_antialias && in > out)
        distance = (fraction){distance.over * out, distance.under * in};
    return filter(options->method, (long double)distance.over / distance.under);
}

static taps *taps_along(const pxf_oracle_options *options, int64_t in, int64_t out)
{
    taps *all = pxf_test_alloc((size_t)out, sizeof *all);
    for (int64_t x = 0; x < out; x++) {
        fraction p = position(options, x, in, out);
        if (options->method == PXF_NEAREST)
            p = (fraction){2 * p.over + p.under, 2 * p.under};
        long double centre = (long double)p.over / p.under;
        long double reach = copies(options->method) ? 0 : 3 * fmaxl(1, (long double)in / out) + 1;
        int64_t first = clamp(centre - reach, in - 1);
        int64_t last = clamp(centre + reach, in - 1);
        while (first < last && weight(options, x, first, in, out) == 0)
            first++;
        while (first < last && weight(options, x, last, in, out) == 0)
            last--;
        all[x] = (taps){first, last - first + 1, NULL};
        all[x].weights = pxf_test_alloc((size_t)all[x].count, sizeof(long double));
        for (int64_t i = 0; i < all[x].count; i++)
            all[x].weights[i] = weight(options, x, first + i, in, out);
    }
    return all;
}

static void free_taps(taps *all, int64_t count)
{
    for (int64_t x = 0; x < count; x++)
        free(all[x].weights);
    free(all);
}

typedef struct blend {
    long double inside, valid; /* weights */
    long double sum, largest;
    long double opacity, magnitude, seen; /* sums of w * alpha, of its size, and of it * sample */
    bool extreme_alpha;                   /* past the range in which the engine weighs by it */
    long double last;                     /* the last valid sample */
    bool dropped;                         /* a tap with a weight was not valid */
} blend;

static blend gather(const pxf_oracle_call *call, taps across, taps down, pxf_oracle_place place)
{
    const pxf_oracle_value *mask = call->operands[MASK_SLOT];
    blend b = {0};
    for (int64_t i = 0; i < across.count * down.count; i++) {
        place.x = across.first + i % across.count;
        place.y = down.first + i / across.count;
        long double w = across.weights[i % across.count] * down.weights[i / across.count];
        long double sample = pxf_oracle_at(call->operands[0], place);
        b.inside += w;
        bool valid = (!mask || pxf_oracle_at(mask, place) != 0) &&
                     (isfinite(sample) || copies(call->options.method));
        b.dropped |= w != 0 && !valid;
        if (w == 0 || !valid)
            continue;
        b.valid += w;
        b.sum += w * sample;
        b.largest = fmaxl(b.largest, fabsl(sample));
        b.last = sample;
        long double alpha = pxf_oracle_opacity(call->operands[0], place);
        b.opacity += w * alpha;
        b.magnitude += fabsl(w * alpha);
        b.seen += w * alpha * sample;
        b.extreme_alpha |= alpha > 0x1p128L || (alpha > 0 && alpha < 0x1p-150L);
    }
    return b;
}

/* Stores a mean with its tolerance. The largest magnitude is that of the taps, not of the image.
 * `drift` is how far rounding may have moved the position, which only i64 is fine enough to show.
 */
static void store_plain_mean(blend b, long double drift, pxf_oracle_value *out, int64_t index)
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
        pxf_oracle_allow(out, index, mean,
                         fmaxl(1, (1e-14L + 2 * drift) * b.largest)); /* sums in f64 */
    }
}

/* A colour with straight alpha is weighed by it, unless all its taps are transparent. Negative
 * weights can cancel the rest, and the tolerance grows as they do. */
static void store_mean(const pxf_oracle_value *a, blend b, long double drift, pxf_oracle_value *out,
                       int64_t index)
{
    if (!a->straight || index % a->shape.channels == a->shape.channels - 1) {
        store_plain_mean(b, drift, out, index);
        return;
    }
    long double cancelling = b.magnitude > 0 ? b.magnitude / fabsl(b.opacity) : 1;
    if (b.magnitude > 0) {
        b.sum = b.seen;
        b.valid = b.opacity;
    }
    b.largest = fmaxl(b.largest, 0x1p-700L) * cancelling * cancelling;
    store_plain_mean(b, drift, out, index);
    if (b.extreme_alpha || cancelling > 4)
        pxf_oracle_allow_between(out, index, pxf_test_lowest(out->shape.type),
                                 pxf_test_highest(out->shape.type));
}

bool pxf_oracle_resize(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_options *options = &call->options;
    pxf_shape in;
    if (!pxf_oracle_joint_shape(call->operands[0], call->operands[MASK_SLOT], &in) ||
        !pxf_oracle_create_sized(in, options->width, options->height, out))
        return false;
    pxf_shape shape = out->shape;

    taps *across = taps_along(options, in.width, shape.width);
    taps *down = taps_along(options, in.height, shape.height);
    bool exact = copies(options->method) || (in.width == shape.width && in.height == shape.height);
    long double least = options->method == PXF_CUBIC || options->method == PXF_LANCZOS ? 0.55L : 0;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        blend b = gather(call, across[place.x], down[place.y], place);
        if (b.valid <= least * b.inside || (b.dropped && options->holes == PXF_HOLES_PROPAGATE))
            out->samples[i] = pxf_oracle_hole(in.type);
        else if (exact)
            out->samples[i] = b.last;
        else
            store_mean(call->operands[0], b, 0, out, i);
        if (least > 0 && options->holes == PXF_HOLES_SKIP &&
            fabsl(b.valid / b.inside - least) < 1e-5L)
            pxf_oracle_allow(out, i, 0, INFINITY); /* rounding decides whether it is a hole */
    }
    free_taps(across, shape.width);
    free_taps(down, shape.height);
    return true;
}

/* The one or two taps of output `x` along an axis of a box; none if its position is NaN. */
static taps box_taps(const pxf_oracle_options *options, const long double *box, int64_t x,
                     int32_t in, int32_t out, long double weights[2])
{
    double start = (double)box[0];
    double extent = options->format == PXF_XYXY ? (double)box[2] - start : (double)box[2];
    /* Scaled by a power of two, which rounds the same and cannot overflow. */
    double p = start + ldexp((double)x + 0.5, -40) * extent / ldexp(out, -40) - 0.5;
    if (isnan(p))
        return (taps){0, 0, weights};
    p = fmin(fmax(p, 0), in - 1);
    weights[1] = p - floor(p);
    weights[0] = 1 - weights[1];
    return (taps){(int64_t)p, weights[1] > 0 ? 2 : 1, weights};
}

bool pxf_oracle_crop_resize(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_options *options = &call->options;
    pxf_shape in = call->operands[0]->shape;
    pxf_shape shape = in;
    shape.batch = (int32_t)pxf_oracle_box_count(call->operands[1]);
    if (shape.batch < 1 || (in.batch != 1 && in.batch != shape.batch) ||
        !pxf_oracle_create_sized(shape, options->width, options->height, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        const long double *box = call->operands[1]->samples + 4 * place.image;
        long double weights[2][2];
        taps across = box_taps(options, box, place.x, in.width, options->width, weights[0]);
        taps down = box_taps(options, box + 1, place.y, in.height, options->height, weights[1]);
        blend b = gather(call, across, down, place);
        long double drift = 0x1p-50L * (in.width + in.height);
        if (b.valid > 0)
            store_mean(call->operands[0], b, drift, out, i);
        else
            out->samples[i] = pxf_oracle_hole(in.type);
    }
    return true;
}
