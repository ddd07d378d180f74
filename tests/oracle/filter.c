/* The filters that leave out holes: gather the valid taps around a pixel, then weigh or sort them.
 * A border shows a sample many times under a large radius, and all of those make one tap. */
#include <stdlib.h>

#include "oracle/taps.h"

enum { WIDEST_RADIUS = 1023, WIDEST_MEDIAN = 7 };

/* A column or row that a window shows. */
typedef struct sighting {
    int64_t source;
    int64_t distance;   /* from the centre, at its nearest */
    long double weight; /* of all the places where it is */
} sighting;

typedef struct line {
    sighting *seen;
    int64_t count;
} line;

typedef struct filter {
    const pxf_oracle_call *call;
    pxf_shape in;
    int64_t radius, step;
    long double sigma; /* of the current image */
    pxf_oracle_tap *taps;
} filter;

static long double weight_at(const filter *f, int64_t distance)
{
    if (f->call->op == DO_PYR_DOWN)
        return distance == 0 ? 6 : distance == 1 ? 4 : 1;
    if (f->call->op != DO_GAUSSIAN || distance == 0)
        return 1;
    return expl(-(long double)(distance * distance) / (2 * f->sigma * f->sigma));
}

static int64_t most_sightings(const filter *f, int64_t size)
{
    return 2 * f->radius < size ? 2 * f->radius + 1 : size + 1;
}

/* `slots` says where each source is in the line, and may hold anything for one that is not yet. */
static void add_sighting(line *l, int64_t *slots, sighting next)
{
    int64_t *slot = &slots[next.source - OUTSIDE];
    if (*slot < l->count && l->seen[*slot].source == next.source)
        l->seen[*slot].weight += next.weight;
    else
        l->seen[ *slot = l->count++] = next;
}

static line *lines_along(const filter *f, int64_t in, int64_t out)
{
    pxf_border border = pxf_oracle_border_of(f->call);
    long double weights[WIDEST_RADIUS + 1];
    for (int64_t distance = 0; distance <= f->radius; distance++)
        weights[distance] = weight_at(f, distance);
    int64_t *slots = pxf_test_alloc((size_t)in + 1, sizeof *slots);
    line *lines = pxf_test_alloc((size_t)out, sizeof *lines);
    for (int64_t i = 0; i < out; i++) {
        lines[i].seen = pxf_test_alloc((size_t)most_sightings(f, in), sizeof(sighting));
        for (int64_t n = 0; n <= 2 * f->radius; n++) { /* the nearest first */
            int64_t distance = (n + 1) / 2, position = i * f->step + (n % 2 ? distance : -distance);
            int64_t source = pxf_oracle_source_of(border, position, in);
            add_sighting(&lines[i], slots, (sighting){source, distance, weights[distance]});
        }
    }
    free(slots);
    return lines;
}

static void free_lines(line *lines, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        free(lines[i].seen);
    free(lines);
}

static bool covers(const filter *f, int64_t dx, int64_t dy)
{
    if (f->call->options.footprint == FOOTPRINT_DISC)
        return dx * dx + dy * dy <= f->radius * f->radius;
    return f->call->options.footprint != FOOTPRINT_CROSS || dx == 0 || dy == 0;
}

static bool is_on_mask(const filter *f, pxf_oracle_place place)
{
    const pxf_oracle_value *mask = f->call->operands[MASK_SLOT];
    return !mask || place.x == OUTSIDE || place.y == OUTSIDE || pxf_oracle_at(mask, place) != 0;
}

static int64_t gather(const filter *f, line across, line down, pxf_oracle_place place)
{
    int64_t count = 0;
    for (const sighting *row = down.seen; row < down.seen + down.count; row++) {
        for (const sighting *column = across.seen; column < across.seen + across.count; column++) {
            place.x = column->source;
            place.y = row->source;
            if (!covers(f, column->distance, row->distance) || !is_on_mask(f, place))
                continue;
            f->taps[count] = pxf_oracle_tap_at(f->call, place);
            f->taps[count].weight = column->weight * row->weight;
            count += isfinite(f->taps[count].sample) != 0;
        }
    }
    return count;
}

/* ---- Ranks ---- */

/* -0 is below +0. */
static int by_sample(const void *a, const void *b)
{
    long double x = ((const pxf_oracle_tap *)a)->sample;
    long double y = ((const pxf_oracle_tap *)b)->sample;
    return x == y ? (signbit(y) != 0) - (signbit(x) != 0) : (x > y) - (x < y);
}

/* Drops the colours that have no opacity, unless that is all of them. */
static int64_t keep_visible(pxf_oracle_tap *taps, int64_t count)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (taps[i].opacity > 0)
            taps[kept++] = taps[i];
    return kept > 0 ? kept : count;
}

static long double extreme_of(const pxf_oracle_tap *taps, int64_t count, int direction)
{
    const pxf_oracle_tap *best = taps;
    for (int64_t i = 1; i < count; i++)
        best = by_sample(&taps[i], best) == direction ? &taps[i] : best;
    return best->sample;
}

/* A tap's weight is the number of times that it is there. */
static long double median_of(pxf_oracle_tap *taps, int64_t count)
{
    qsort(taps, (size_t)count, sizeof *taps, by_sample);
    long double all = 0;
    for (int64_t i = 0; i < count; i++)
        all += taps[i].weight;
    long double reached = taps->weight;
    while (2 * reached < all)
        reached += (++taps)->weight;
    return taps->sample;
}

static long double ranked(const filter *f, int64_t count)
{
    count = keep_visible(f->taps, count);
    if (f->call->op == DO_MEDIAN_FILTER)
        return median_of(f->taps, count);
    return extreme_of(f->taps, count, f->call->op == DO_DILATE ? 1 : -1);
}

/* ---- Means ---- */

/* Whole weights can give exactly a half. That is false in a bool, and pyr_down rounds it up. */
static bool is_exact(const filter *f)
{
    const pxf_oracle_value *const *in = f->call->operands;
    if (f->in.type == PXF_BOOL)
        return f->call->op != DO_GAUSSIAN;
    return f->call->op == DO_PYR_DOWN && !pxf_test_is_float(f->in.type) && f->in.type != PXF_I64 &&
           !in[0]->straight && !in[MASK_SLOT];
}

static long double exact_mean(const filter *f, int64_t count)
{
    long double sum = 0, weight = 0;
    for (const pxf_oracle_tap *t = f->taps; t < f->taps + count; t++) {
        sum += t->weight * t->sample;
        weight += t->weight;
    }
    return f->in.type == PXF_BOOL ? 2 * sum > weight : floorl(sum / weight + 0.5L);
}

/* ---- Images ---- */

static void filter_image(const filter *f, int64_t image, pxf_oracle_value *out)
{
    line *across = lines_along(f, f->in.width, out->shape.width);
    line *down = lines_along(f, f->in.height, out->shape.height);
    int64_t size = pxf_oracle_size(out) / out->shape.batch;
    for (int64_t i = image * size; i < (image + 1) * size; i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i), centre = place;
        centre.x *= f->step;
        centre.y *= f->step;
        out->samples[i] = pxf_oracle_at(f->call->operands[0], centre);
        if (!isfinite(out->samples[i]))
            continue;
        int64_t count = gather(f, across[place.x], down[place.y], place);
        if (!is_on_mask(f, centre) || isnan(f->sigma))
            out->samples[i] = pxf_oracle_hole(f->in.type);
        else if (pxf_oracle_is_rank(f->call->op))
            out->samples[i] = ranked(f, count);
        else if (is_exact(f))
            out->samples[i] = exact_mean(f, count);
        else
            pxf_oracle_store_mean(f->taps, count, 1e-5L, out, i);
    }
    free_lines(across, out->shape.width);
    free_lines(down, out->shape.height);
}

/* Negative if there is none. */
static int64_t radius_of(const pxf_oracle_call *call)
{
    const pxf_oracle_value *sigma = call->operands[1];
    if (call->op == DO_PYR_DOWN)
        return 2;
    if (call->op == DO_GAUSSIAN && !pxf_oracle_is_scale(sigma))
        return -1;
    if (call->op != DO_GAUSSIAN || !call->options.default_reach)
        return call->options.reach;
    if (sigma->kind != PXF_NUMBERS)
        return -1;
    return (int64_t)fmin(ceil(3 * (double)sigma->samples[0]), WIDEST_RADIUS + 1);
}

bool pxf_oracle_filter(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    filter f = {call, .radius = radius_of(call), .step = call->op == DO_PYR_DOWN ? 2 : 1};
    if (f.radius < 0 || f.radius > (call->op == DO_MEDIAN_FILTER ? WIDEST_MEDIAN : WIDEST_RADIUS) ||
        !pxf_oracle_filter_shape(call, &f.in) ||
        !pxf_oracle_create_sized(f.in, (f.in.width + f.step - 1) / f.step,
                                 (f.in.height + f.step - 1) / f.step, out))
        return false;
    int64_t most_taps = most_sightings(&f, f.in.width) * most_sightings(&f, f.in.height);
    f.taps = pxf_test_alloc((size_t)most_taps, sizeof *f.taps);
    for (int64_t image = 0; image < f.in.batch; image++) {
        if (call->op == DO_GAUSSIAN)
            f.sigma = pxf_oracle_reading(call->operands[1], (pxf_oracle_place){.image = image});
        filter_image(&f, image, out);
    }
    free(f.taps);
    return true;
}
