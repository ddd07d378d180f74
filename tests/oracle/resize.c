/* Resizing: each output sample is a weighted mean over a box of taps, with positions as fractions.
 */
#include <stdlib.h>

#include "oracle/blend.h"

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

static int64_t clamp(long double x, int64_t highest)
{
    return (int64_t)fminl(fmaxl(floorl(x), 0), highest);
}

static long double weight(const pxf_oracle_options *options, int64_t x, int64_t tap, int64_t in,
                          int64_t out)
{
    if (pxf_oracle_copies(options->method))
        return 1;
    if (options->method == PXF_AREA)
        return fmaxl(0, fminl((x + 1) * in, (tap + 1) * out) - fmaxl(x * in, tap * out));
    fraction p = position(options, x, in, out);
    fraction distance = {llabs(tap * p.under - p.over), p.under};
    if (!options->no_antialias && in > out)
        distance = (fraction){distance.over * out, distance.under * in};
    return pxf_oracle_filter_at(options->method, (long double)distance.over / distance.under);
}

static taps *taps_along(const pxf_oracle_options *options, int64_t in, int64_t out)
{
    taps *all = pxf_test_alloc((size_t)out, sizeof *all);
    for (int64_t x = 0; x < out; x++) {
        fraction p = position(options, x, in, out);
        if (options->method == PXF_NEAREST)
            p = (fraction){2 * p.over + p.under, 2 * p.under};
        long double centre = (long double)p.over / p.under;
        long double reach =
            pxf_oracle_copies(options->method) ? 0 : 3 * fmaxl(1, (long double)in / out) + 1;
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

static pxf_oracle_blend gather(const pxf_oracle_call *call, taps across, taps down,
                               pxf_oracle_place place)
{
    const pxf_oracle_value *a = call->operands[0], *mask = call->operands[MASK_SLOT];
    pxf_oracle_blend b = {.copies = pxf_oracle_copies(call->options.method)};
    for (int64_t i = 0; i < across.count * down.count; i++) {
        place.x = across.first + i % across.count;
        place.y = down.first + i / across.count;
        pxf_oracle_tap tap = {pxf_oracle_at(a, place), pxf_oracle_opacity(a, place),
                              across.weights[i % across.count] * down.weights[i / across.count]};
        pxf_oracle_add_tap(&b, tap, !mask || pxf_oracle_at(mask, place) != 0);
    }
    return b;
}

/* One side is given, and the other keeps the shape. */
static void find_size(const pxf_oracle_options *options, pxf_shape in, int64_t size[2])
{
    const int64_t own[] = {in.width, in.height};
    size[0] = options->width;
    size[1] = options->height;
    if (options->sides == SIDES_BOTH)
        return;
    int given =
        options->sides == SIDES_SHORTER ? in.height < in.width : options->sides == SIDES_HEIGHT;
    size[given] = options->sides == SIDES_HEIGHT ? options->height : options->width;
    int64_t scaled = own[!given] * size[given];
    size[!given] = options->sides == SIDES_SHORTER
                       ? scaled / own[given]
                       : (int64_t)fmaxl(1, pxf_oracle_divide(scaled, own[given]));
}

bool pxf_oracle_resize(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_options *options = &call->options;
    pxf_shape in;
    int64_t size[2];
    if (options->sides == SIDES_NEITHER ||
        !pxf_oracle_joint_shape(call->operands[0], call->operands[MASK_SLOT], &in))
        return false;
    find_size(options, in, size);
    if (!pxf_oracle_create_sized(in, size[0], size[1], out))
        return false;
    pxf_shape shape = out->shape;

    taps *across = taps_along(options, in.width, shape.width);
    taps *down = taps_along(options, in.height, shape.height);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        pxf_oracle_blend b = gather(call, across[place.x], down[place.y], place);
        b.copies |= in.width == shape.width && in.height == shape.height;
        pxf_oracle_store_blend(call, b, out, i);
    }
    free_taps(across, shape.width);
    free_taps(down, shape.height);
    return true;
}
