/* crop_resize: a resize whose positions come from boxes, which may hold any numbers at all. */
#include <stdlib.h>

#include "oracle/blend.h"

/* A box thinner than this has no area to speak of. It may take the mean over any such width. */
#define SLIVER 0x1p-10L

/* One axis of a box. */
typedef struct span {
    long double start, extent; /* which is negative if it is reversed */
    long double begin, end;    /* the samples that taps may be on */
    long double in, out;
} span;

static long double clamp(long double x, long double lowest, long double highest)
{
    return fminl(fmaxl(x, lowest), highest);
}

static span span_of(const pxf_oracle_call *call, int64_t box, int axis)
{
    const pxf_oracle_options *options = &call->options;
    const long double *numbers = call->operands[1]->samples + 4 * box + axis;
    pxf_shape in = call->operands[0]->shape;
    double start = (double)numbers[0];
    double extent = (double)numbers[2] - (options->format == PXF_XYXY ? start : 0);
    span s = {start, extent, .in = axis ? in.height : in.width,
              .out = axis ? options->height : options->width};
    s.end = s.in;
    if (options->isolate) {
        s.begin = clamp(floorl(fminl(start, s.start + extent)), 0, s.in - 1);
        s.end = clamp(ceill(fmaxl(start, s.start + extent)), s.begin + 1, s.in);
    }
    return s;
}

/* Whether f64 arithmetic on a few such numbers has nothing to round. */
static bool is_short(long double x)
{
    return fabsl(x) < 0x1p20L && ldexpl(x, 12) == rintl(ldexpl(x, 12));
}

/* It stops at the outer edges of the samples. */
static pxf_oracle_spot spot_of(pxf_method method, span s, long double x)
{
    long double half = method == PXF_LOWER ? 0 : 0.5L;
    x += method == PXF_LOWER ? s.extent < 0 : half; /* a mirror image looks from the other side */
    long double at = (x * s.extent + (s.start - half) * s.out) / s.out;
    bool is_exact = isinf(at) || (is_short(s.start) && is_short(s.extent));
    long double drift = is_exact ? 0 : 0x1p-50L * (fabsl(s.start) + fabsl(s.extent) + 1);
    if (method == PXF_AREA && fabsl(s.extent) < SLIVER)
        drift += SLIVER;
    long double lowest = s.begin - 0.5L, highest = s.end - 0.5L;
    return (pxf_oracle_spot){isnan(at) ? at : clamp(at, lowest, highest),
                             clamp(at - drift, lowest, highest),
                             clamp(at + drift, lowest, highest)};
}

/* A position is a rounded fraction, which must not give a tap on a zero of its filter a weight. */
static long double snapped(long double x)
{
    return fabsl(x - rintl(x)) < 0x1p-48L ? rintl(x) : x;
}

static long double weight_of(const pxf_oracle_options *options, span s, long double at, int64_t tap)
{
    long double scale = fmaxl(fminl(fabsl(s.extent), s.in) / s.out, 0x1p-40L);
    if (pxf_oracle_copies(options->method))
        return tap ==
               clamp(floorl(options->method == PXF_LOWER ? at : at + 0.5L), s.begin, s.end - 1);
    if (options->method == PXF_AREA)
        return snapped(
            fmaxl(0, fminl(at + scale / 2, tap + 0.5L) - fmaxl(at - scale / 2, tap - 0.5L)));
    scale = options->no_antialias ? 1 : fmaxl(scale, 1);
    return pxf_oracle_filter_at(options->method, snapped(fabsl(tap - at) / scale));
}

typedef struct taps {
    int64_t first, count;
    long double *weights;
} taps;

static taps taps_of(const pxf_oracle_options *options, span s, long double at)
{
    bool stretches = options->method == PXF_AREA || !options->no_antialias;
    long double reach = (options->method == PXF_LANCZOS ? 3 : 2) *
                        (stretches ? fmaxl(1, fminl(fabsl(s.extent), s.in) / s.out) : 1);
    taps t = {.first = (int64_t)fmaxl(ceill(at - reach), s.begin)};
    t.count = (int64_t)fminl(floorl(at + reach), s.end - 1) - t.first + 1;
    t.weights = pxf_test_alloc((size_t)t.count, sizeof *t.weights);
    for (int64_t i = 0; i < t.count; i++)
        t.weights[i] = weight_of(options, s, at, t.first + i);
    return t;
}

static long double image_of(const pxf_oracle_call *call, int64_t box)
{
    const pxf_oracle_value *index = call->operands[INDEX_SLOT];
    return index ? index->samples[box] : call->operands[0]->shape.batch > 1 ? box : 0;
}

static pxf_oracle_blend sample_box(const pxf_oracle_call *call, long double x, long double y,
                                   pxf_oracle_place place)
{
    const pxf_oracle_value *a = call->operands[0];
    taps across = taps_of(&call->options, span_of(call, place.image, 0), x);
    taps down = taps_of(&call->options, span_of(call, place.image, 1), y);
    place.image = (int64_t)image_of(call, place.image);
    pxf_oracle_blend b = {.copies = pxf_oracle_copies(call->options.method)};
    for (int64_t i = 0; i < across.count * down.count; i++) {
        long double w = across.weights[i % across.count] * down.weights[i / across.count];
        place.x = across.first + i % across.count;
        place.y = down.first + i / across.count;
        if (w != 0)
            pxf_oracle_add_tap(
                &b, (pxf_oracle_tap){pxf_oracle_at(a, place), pxf_oracle_opacity(a, place), w},
                true);
    }
    free(across.weights);
    free(down.weights);
    return b;
}

/* With a vast start and a vast extent, only the defaults promise which edge they add up to. */
static bool is_unbounded(const pxf_oracle_options *options, span s)
{
    bool has_defaults = options->method == PXF_LINEAR && options->no_antialias && !options->isolate;
    return !has_defaults && fabsl(s.start) > 0x1p100L && !(fabsl(s.extent) <= 0x1p100L);
}

bool pxf_oracle_crop_resize(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_options *options = &call->options;
    const pxf_oracle_value *index = call->operands[INDEX_SLOT];
    pxf_shape in = call->operands[0]->shape, shape = in;
    shape.batch = (int32_t)pxf_oracle_box_count(call->operands[1]);
    if (shape.batch < 1 || (!index && in.batch != 1 && in.batch != shape.batch) ||
        !pxf_oracle_is_index(index, shape.batch, in.batch) ||
        !pxf_oracle_create_sized(shape, options->width, options->height, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        span across = span_of(call, place.image, 0), down = span_of(call, place.image, 1);
        const pxf_oracle_spot spot[] = {spot_of(options->method, across, place.x),
                                        spot_of(options->method, down, place.y)};
        if (is_unbounded(options, across) || is_unbounded(options, down))
            pxf_oracle_allow(out, i, 0, INFINITY);
        else if (isnan(spot[0].at) || isnan(spot[1].at) ||
                 !pxf_oracle_is_in_batch(image_of(call, place.image), in.batch))
            out->samples[i] = pxf_oracle_hole(in.type);
        else
            pxf_oracle_store_around(call, sample_box, spot, out, i);
    }
    return true;
}
