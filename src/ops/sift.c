#include "ops/sift.h"

#include "ir/sieve.h"

enum {
    FEWEST_PIXELS = 1 << 14,
    FEWEST_SAMPLED = 256,   /* in each image */
    MOST_KEPT = 255 << 10,  /* by one sieve: under a MiB of i32s */
    KEPT_UNSEEN = 64 << 10, /* a sample of up to this many keys is kept whole */
};

/* The keys of one result, with that many pixels from each image. */
static double keys_in(const pxf_samples *keyed, double pixels)
{
    return pixels * keyed->count * pxf_images_pooled(keyed);
}

static double results_of(const pxf_samples *keyed)
{
    return keyed->sink.pool_batch ? 1 : keyed->sink.grid.batch;
}

/* Room for the keys of `pixels` that fall in the bracket of a sample, at any quantile. */
static double room_for(const pxf_samples *keyed, double pixels, double sampled)
{
    double results = results_of(keyed);
    double ranks = 2 * pxf_sieve_margin(keys_in(keyed, sampled), keyed->count, results, 0.5) + 2;
    return pixels / sampled * (ranks + 5 * sqrt(ranks * keyed->count));
}

/* Each image of a batch takes that room, so a large batch may keep only an eighth of its keys. */
static double most_room(const pxf_samples *keyed, double pixels)
{
    return fmin(MOST_KEPT, fmax(MOST_KEPT / results_of(keyed), keys_in(keyed, pixels) / 8));
}

/* How many of an image's `pixels` to sample, or 0. A larger sample leaves fewer keys to keep. */
static double sample_size(const pxf_samples *keyed, double pixels)
{
    double size = ceil(fmax(pixels / cbrt(keys_in(keyed, pixels)) / 2, FEWEST_SAMPLED));
    while (room_for(keyed, pixels, size) > most_room(keyed, pixels) && size <= pixels)
        size = ceil(1.05 * size);
    return size <= pixels / 16 && size <= INT32_MAX ? size : 0;
}

/* floor(share * size), for a share under 1. */
static pxf_ir_value place_along(pxf_ir_graph *ir, pxf_ir_value share, int32_t size)
{
    pxf_ir_value arg = ir_binary(ir, PXF_IR_MUL, share, ir_real(ir, PXF_F64, size));
    return ir_convert(ir, ir_unary(ir, PXF_IR_FLOOR, arg), PXF_I32);
}

/* The pixels go evenly down the image, and across it by the golden ratio, to dodge patterns. */
static pxf_ir_sink sample_of(pxf_ir_graph *ir, const pxf_samples *keyed, int32_t size)
{
    pxf_ir_sink sink = keyed->sink;
    pxf_ir_value i = ir_convert(ir, ir_coord(ir, PXF_COORD_X, (pxf_grid){size, 1, 1}), PXF_F64);
    i = ir_binary(ir, PXF_IR_ADD, i, ir_real(ir, PXF_F64, 0.5));
    pxf_ir_value across = ir_binary(ir, PXF_IR_MUL, i, ir_real(ir, PXF_F64, (sqrt(5) - 1) / 2));
    across = ir_binary(ir, PXF_IR_SUB, across, ir_unary(ir, PXF_IR_FLOOR, across));
    pxf_ir_value down = ir_binary(ir, PXF_IR_MUL, i, ir_real(ir, PXF_F64, 1.0 / size));
    pxf_ir_value x = place_along(ir, across, sink.grid.width);
    pxf_ir_value y = place_along(ir, down, sink.grid.height);
    for (int n = 0; n < PXF_SINK_VALUES; n++)
        if (sink.values[n] != PXF_IR_NONE)
            sink.values[n] = pxf_ir_at(ir, sink.values[n], x, y);
    sink.grid = (pxf_grid){size, 1, sink.grid.batch};
    return sink;
}

/* Sifts `pixels` of each image: all of them, or a sample. A large sample is itself guessed at. */
static int32_t add_sieve(pxf_ir_graph *ir, const pxf_samples *keyed, pxf_keys keys, double pixels,
                         bool is_sample, int32_t quantile)
{
    double room = keys_in(keyed, pixels);
    int32_t bracket = -1;
    if (!is_sample || room > KEPT_UNSEEN) {
        double size = sample_size(keyed, pixels);
        if (size == 0 || (bracket = add_sieve(ir, keyed, keys, size, true, quantile)) < 0)
            return -1;
        room = room_for(keyed, pixels, size);
    }
    pxf_samples taken = {is_sample ? sample_of(ir, keyed, (int32_t)pixels) : keyed->sink,
                         keyed->count};
    pxf_ir_sink sink = pxf_without_holes(ir, &taken, keys);
    sink.kind = is_sample ? PXF_SINK_GUESS : PXF_SINK_SIFT;
    sink.room = (int32_t)room;
    sink.quantile = quantile;
    sink.source = bracket;
    return pxf_ir_add_statistic(ir, sink);
}

int32_t pxf_emit_sieves(pxf_ir_graph *ir, const pxf_samples *keyed, pxf_keys keys, int32_t quantile)
{
    double pixels = (double)keyed->sink.grid.width * keyed->sink.grid.height;
    return pixels < FEWEST_PIXELS ? -1 : add_sieve(ir, keyed, keys, pixels, false, quantile);
}
