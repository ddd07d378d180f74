#include "ir/taps.h"

#include <math.h>

__extension__ typedef __int128 wide;

typedef struct fraction {
    wide over, under; /* under > 0 */
} fraction;

static int64_t fraction_floor(wide over, wide under)
{
    return (int64_t)(over / under - (over % under < 0));
}

static int64_t clamp(int64_t value, int64_t lowest, int64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

/* Where output x looks, in source pixels. */
static fraction position(const pxf_axis *axis, wide x)
{
    if (axis->align == PXF_ALIGN_ORIGIN)
        return (fraction){x * axis->in, axis->out};
    if (axis->align == PXF_ALIGN_CORNERS)
        return (fraction){x * (axis->in - 1), axis->out > 1 ? axis->out - 1 : 1};
    return (fraction){(2 * x + 1) * axis->in - axis->out, 2 * (wide)axis->out};
}

/* How much wider than its own size the filter is. */
static fraction stretch(const pxf_axis *axis)
{
    bool stretched = axis->antialias && axis->in > axis->out;
    return stretched ? (fraction){axis->in, axis->out} : (fraction){1, 1};
}

static int radius(pxf_method method)
{
    return method == PXF_LANCZOS ? 3 : method == PXF_CUBIC ? 2 : 1;
}

/* Whether every output looks straight at a sample, as when shrinking by 3. Each filter is then 0 at
 * all the others. Positions are evenly spaced, so two of them tell. */
static bool hits_samples(const pxf_axis *axis)
{
    fraction first = position(axis, 0), second = position(axis, 1), scale = stretch(axis);
    return axis->method != PXF_AREA && scale.over == scale.under && first.over % first.under == 0 &&
           second.over % second.under == 0;
}

int32_t pxf_axis_taps(const pxf_axis *axis)
{
    if (axis->span)
        return axis->span;
    if (pxf_method_picks(axis->method) || axis->in == axis->out || hits_samples(axis))
        return 1;
    int64_t taps;
    if (axis->method == PXF_AREA) {
        taps = axis->in / axis->out + (axis->in % axis->out == 0 ? INT64_C(0) : 2);
    } else {
        fraction scale = stretch(axis);
        taps = -fraction_floor(-scale.over * 2 * radius(axis->method), scale.under);
    }
    return (int32_t)clamp(taps, 1, axis->in);
}

/* The first source pixel that may have a weight, inside the image or not. */
static int64_t first_tap(const pxf_axis *axis, int32_t x, int32_t taps)
{
    if (axis->in == axis->out)
        return x;
    if (axis->method == PXF_AREA)
        return (int64_t)x * axis->in / axis->out;
    fraction p = position(axis, x), scale = stretch(axis);
    if (axis->method == PXF_NEAREST)
        return fraction_floor(2 * p.over + p.under, 2 * p.under);
    if (taps == 1) /* "lower", or the position is a sample's own */
        return fraction_floor(p.over, p.under);
    wide reach = scale.over * radius(axis->method) * p.under;
    return fraction_floor(p.over * scale.under - reach, p.under * scale.under) + 1;
}

/* The filter at a distance of `d`, which is not negative. */
static double filter(pxf_method method, fraction d)
{
    if (d.over >= radius(method) * d.under)
        return 0;
    if (d.over % d.under == 0)
        return d.over == 0;

    /* Factored about the zeros, so that small weights are accurate too. */
    double t = (double)d.over / (double)d.under;
    double to_one = (double)(d.under - d.over) / (double)d.under;
    double to_two = (double)(2 * d.under - d.over) / (double)d.under;
    if (method == PXF_LINEAR)
        return to_one;
    if (method == PXF_CUBIC)
        return t < 1 ? to_one * (1 + t - 1.5 * t * t) : 0.5 * to_one * to_two * to_two;
    return 3 * sin(M_PI * t) * sin(M_PI * t / 3) / (M_PI * M_PI * t * t);
}

/* The weight of source pixel i in output x, before the weights are scaled. */
static double weight(const pxf_axis *axis, int64_t x, int64_t i)
{
    if (axis->in == axis->out)
        return 1;
    if (axis->method == PXF_AREA) { /* in units of 1 / out of a source pixel */
        int64_t begin = clamp(i * axis->out, x * axis->in, (x + 1) * axis->in);
        return (double)(clamp((i + 1) * axis->out, x * axis->in, (x + 1) * axis->in) - begin);
    }
    fraction p = position(axis, x), scale = stretch(axis);
    wide distance = i * p.under - p.over;
    distance = distance < 0 ? -distance : distance;
    return filter(axis->method, (fraction){distance * scale.under, p.under * scale.over});
}

static double rounded(double value, pxf_type type)
{
    return type == PXF_F32 ? (float)value : value;
}

/* Those of output x, which is at `place` in the table. */
static void fill_weights(const pxf_axis *axis, int32_t x, int32_t place, int32_t first,
                         int32_t taps, pxf_type type, void *weights)
{
    double total = 0;
    for (int32_t tap = 0; tap < taps; tap++)
        total += weight(axis, x, first + tap);

    for (int32_t tap = 0; tap < taps; tap++) {
        double share = weight(axis, x, first + tap) / total;
        if (taps == 2) { /* the larger is 1 less the smaller, so that they add up to exactly 1 */
            double other = weight(axis, x, first + 1 - tap) / total;
            share = share > other ? 1 - rounded(other, type) : share;
        }
        share = axis->flat ? share != 0 : rounded(share, type) * (axis->halved ? 0.5 : 1);
        size_t at = (size_t)tap * (size_t)pxf_axis_length(axis) + (size_t)place;
        if (type == PXF_F32)
            ((float *)weights)[at] = (float)share;
        else
            ((double *)weights)[at] = share;
    }
}

void pxf_axis_fill(const pxf_axis *axis, pxf_type type, int32_t *first, void *weights)
{
    int32_t taps = pxf_axis_taps(axis);
    for (int32_t place = 0; place < pxf_axis_length(axis); place++) {
        int32_t x = (int32_t)clamp((int64_t)place - axis->before, 0, axis->out - 1);
        if (axis->span)
            first[place] = axis->step ? x * axis->step : x - axis->span / 2;
        else /* at the edges the taps slide inside, where those that they gain weigh nothing */
            first[place] = (int32_t)clamp(first_tap(axis, x, taps), 0, axis->in - taps);
        if (type)
            fill_weights(axis, x, place, first[place], taps, type, weights);
    }
}
