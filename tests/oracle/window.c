/* Operations on a square of samples: gather its finite ones into a list, then sort it. */
#include <stdlib.h>

#include "oracle/rules.h"

typedef struct tap {
    long double sample;
    int64_t x, y;
} tap;

typedef struct window {
    tap *taps; /* room for a whole channel of one image */
    int64_t count;
} window;

static window window_create(pxf_shape shape)
{
    return (window){pxf_test_alloc((size_t)shape.width * (size_t)shape.height, sizeof(tap)), 0};
}

/* The square reaches from `before` ahead of the place to `after` past it, both included. */
static void gather(const pxf_oracle_call *call, pxf_oracle_place place, int64_t before,
                   int64_t after, window *w)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_value *mask = call->operands[MASK_SLOT];
    pxf_oracle_place at = place;
    w->count = 0;
    for (at.y = place.y > before ? place.y - before : 0;
         at.y <= place.y + after && at.y < a->shape.height; at.y++)
        for (at.x = place.x > before ? place.x - before : 0;
             at.x <= place.x + after && at.x < a->shape.width; at.x++)
            if (isfinite(pxf_oracle_at(a, at)) && (!mask || pxf_oracle_at(mask, at) != 0))
                w->taps[w->count++] = (tap){pxf_oracle_at(a, at), at.x - place.x, at.y - place.y};
}

/* -0 is below +0. */
static int by_sample(const void *a, const void *b)
{
    long double x = ((const tap *)a)->sample;
    long double y = ((const tap *)b)->sample;
    return x == y ? (signbit(y) != 0) - (signbit(x) != 0) : (x > y) - (x < y);
}

static long double ranked(const window *w, int64_t rank)
{
    qsort(w->taps, (size_t)w->count, sizeof(tap), by_sample);
    return w->taps[rank].sample;
}

/* Drops the colours that have no opacity, unless that is all of them. */
static void keep_visible(const pxf_oracle_value *a, pxf_oracle_place place, window *w)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < w->count; i++) {
        pxf_oracle_place at = {place.x + w->taps[i].x, place.y + w->taps[i].y, place.channel,
                               place.image};
        if (pxf_oracle_opacity(a, at) > 0)
            w->taps[kept++] = w->taps[i];
    }
    w->count = kept > 0 ? kept : w->count;
}

bool pxf_oracle_decimate(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    int64_t n = call->options.reach;
    pxf_shape in;
    if (n < 2 || n > 8 ||
        !pxf_oracle_joint_shape(call->operands[0], call->operands[MASK_SLOT], &in) ||
        !pxf_oracle_create_sized(in, (in.width + n - 1) / n, (in.height + n - 1) / n, out))
        return false;
    window w = window_create(in);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place corner = pxf_oracle_place_of(out->shape, i);
        corner.x *= n;
        corner.y *= n;
        gather(call, corner, 0, n - 1, &w);
        keep_visible(call->operands[0], corner, &w);
        out->samples[i] = w.count ? ranked(&w, (w.count - 1) / 2) : pxf_oracle_hole(in.type);
    }
    free(w.taps);
    return true;
}

bool pxf_oracle_fill_holes(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    int64_t radius = call->options.reach;
    if (radius < 0 || !pxf_test_is_float(a->shape.type))
        return false;
    *out = pxf_oracle_copy(a);
    window w = window_create(a->shape);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        if (isfinite(a->samples[i]))
            continue;
        gather(call, pxf_oracle_place_of(a->shape, i), radius, radius, &w);
        if (w.count > 0)
            out->samples[i] = ranked(&w, call->options.pick == PXF_PICK_MAX ? w.count - 1 : 0);
    }
    free(w.taps);
    return true;
}
