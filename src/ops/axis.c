/* A short axis is one loop for each result. A long one may have too few results to keep a device
 * busy, so it is folded in rounds. Each round cuts the axis into equal pieces and folds those onto
 * one another, so that neighbouring results read neighbouring samples. */
#include "ops/axis.h"

#include "base/integers.h"

enum {
    LONGEST_LOOP = 64,
    LONGEST_CHANNEL_LOOP = 256, /* there are mostly many pixels, and each has its own results */
    MOST_PIECES = 48,
    SHORTEST_ROW = 32, /* a piece along x should fill a warp, or a few vectors */
};

const char *const pxf_axis_names[] = {"x", "y", "batch", "channels", NULL};
const char *const pxf_per_names[] = {"sample", "pixel", NULL};

pxf_along pxf_along_axis(pxf_ir_graph *ir, pxf_shape shape, pxf_coord axis)
{
    pxf_along along = {ir, pxf_grid_of(shape), axis, .count = 1};
    if (axis == PXF_COORD_CHANNEL)
        along.count = pxf_unrolled_channels(shape.channels);
    along.length = along.count * *pxf_grid_side(&along.grid, axis);
    along.longest_loop = axis == PXF_COORD_CHANNEL ? LONGEST_CHANNEL_LOOP : LONGEST_LOOP;
    return along;
}

bool pxf_is_one_loop(const pxf_along *along)
{
    return along->length > along->count && along->length <= along->longest_loop;
}

static pxf_ir_value combine(pxf_ir_graph *ir, pxf_combiner combiner, pxf_ir_value a, pxf_ir_value b)
{
    pxf_ir_op op = combiner == PXF_COMBINE_SUM   ? PXF_IR_ADD
                   : combiner == PXF_COMBINE_MIN ? PXF_IR_MIN
                                                 : PXF_IR_MAX;
    return ir_binary(ir, op, a, b);
}

/* For the body of a fold: the piece of that length at each tap. They lie end to end, from `first`
 * on. */
static pxf_ir_value piece_at_tap(const pxf_along *along, pxf_ir_value a, int32_t first,
                                 int32_t length, int32_t pieces)
{
    bool is_one_plane = length == 1 && along->axis >= PXF_COORD_IMAGE;
    pxf_slice_map slice = {is_one_plane ? PXF_FOLLOWS_NOTHING : (pxf_follow)along->axis,
                           1,
                           first,
                           pieces > 1 ? length : 0,
                           pieces,
                           length};
    return pxf_ir_slice(along->ir, a, along->axis, slice, PXF_IR_NONE);
}

static pxf_ir_value fold_body(const pxf_along *along, pxf_ir_value body, pxf_combiner combiner,
                              int32_t length, int32_t pieces)
{
    pxf_grid grid = along->grid;
    *pxf_grid_side(&grid, along->axis) = length;
    return pxf_ir_fold(along->ir, (pxf_fold){{pieces, 1}, combiner, 0}, grid.width, grid.height,
                       body, PXF_IR_NONE);
}

/* Folds such pieces onto one another. */
static pxf_ir_value fold_pieces(const pxf_along *along, pxf_ir_value a, pxf_combiner combiner,
                                int32_t first, int32_t length, int32_t pieces)
{
    return fold_body(along, piece_at_tap(along, a, first, length, pieces), combiner, length,
                     pieces);
}

pxf_ir_value pxf_sample_at_tap(const pxf_along *along, pxf_ir_value a)
{
    return piece_at_tap(along, a, 0, 1, along->length);
}

pxf_ir_value pxf_fold_taps(const pxf_along *along, pxf_ir_value body, pxf_combiner combiner)
{
    return fold_body(along, body, combiner, 1, along->length);
}

/* Nearly as many as a round may have, and with the fewest samples left over. If it can be done,
 * they are enough that one loop folds the rest. */
static int32_t piece_count(const pxf_along *along)
{
    int32_t most = along->axis == PXF_COORD_X ? pxf_min32(along->length / SHORTEST_ROW, MOST_PIECES)
                                              : MOST_PIECES;
    int32_t fewest = most / 2 + 1, enough = along->length / (along->longest_loop + 1) + 1;
    if (enough <= LONGEST_LOOP) {
        fewest = pxf_max32(fewest, enough);
        most = enough > most ? LONGEST_LOOP : most;
    }
    int32_t best = most;
    for (int32_t pieces = most; pieces >= fewest; pieces--)
        best = along->length % pieces < along->length % best ? pieces : best;
    return best;
}

pxf_cut pxf_first_cut(const pxf_along *along)
{
    pxf_cut cut = {*along, piece_count(along)};
    cut.next.length = along->length / cut.pieces;
    *pxf_grid_side(&cut.next.grid, along->axis) = cut.next.length;
    return cut;
}

pxf_ir_value pxf_fold_round(const pxf_along *along, const pxf_cut *cut, pxf_ir_value a,
                            pxf_combiner combiner)
{
    return fold_pieces(along, a, combiner, 0, cut->next.length, cut->pieces);
}

pxf_ir_value pxf_fold_rest(const pxf_along *along, const pxf_cut *cut, pxf_ir_value folded,
                           pxf_ir_value a, pxf_combiner combiner)
{
    int32_t left = along->length % cut->pieces;
    folded = pxf_emit_stored(along->ir, folded, cut->next.grid);
    folded = pxf_fold_along(&cut->next, &folded, combiner);
    return left == 0 ? folded
                     : combine(along->ir, combiner, folded,
                               fold_pieces(along, a, combiner, along->length - left, 1, left));
}

pxf_ir_value pxf_fold_along(const pxf_along *along, const pxf_ir_value *line, pxf_combiner combiner)
{
    pxf_ir_graph *ir = along->ir;
    pxf_ir_value all = line[0];
    if (along->length == along->count) {
        for (int32_t i = 1; i < along->count; i++)
            all = combine(ir, combiner, all, line[i]);
        return all;
    }
    if (pxf_is_one_loop(along))
        return fold_pieces(along, all, combiner, 0, 1, along->length);
    pxf_cut cut = pxf_first_cut(along);
    return pxf_fold_rest(along, &cut, pxf_fold_round(along, &cut, all, combiner), all, combiner);
}

/* The fold of a line's values, once they are converted to `type`. */
static pxf_ir_value fold_as(const pxf_along *along, const pxf_ir_value *line, pxf_combiner combiner,
                            pxf_type type)
{
    pxf_ir_value converted[PXF_FEW_CHANNELS] = {0};
    for (int32_t i = 0; i < along->count; i++)
        converted[i] = ir_convert(along->ir, line[i], type);
    return pxf_fold_along(along, converted, combiner);
}

pxf_ir_value pxf_truth_along(const pxf_along *along, const pxf_ir_value *line, bool all)
{
    return pxf_emit_cast(
        along->ir, fold_as(along, line, all ? PXF_COMBINE_MIN : PXF_COMBINE_MAX, PXF_U8), PXF_BOOL);
}

pxf_ir_value pxf_count_along(const pxf_along *along, const pxf_ir_value *line)
{
    pxf_type type = along->length == along->count ? PXF_U8 : PXF_I32;
    return ir_convert(along->ir, fold_as(along, line, PXF_COMBINE_SUM, type), PXF_I64);
}

/* A sum that wrapped is 2^64 away from the rounded one. */
pxf_ir_value pxf_emit_unwrapped(pxf_ir_graph *ir, pxf_ir_value wrapped, pxf_ir_value rounded)
{
    pxf_ir_value gap = ir_binary(ir, PXF_IR_SUB, rounded, ir_convert(ir, wrapped, PXF_F64));
    pxf_ir_value is_right =
        ir_binary(ir, PXF_IR_LT, ir_unary(ir, PXF_IR_ABS, gap), ir_real(ir, PXF_F64, 0x1p62));
    pxf_ir_value past = ir_binary(ir, PXF_IR_MUL, rounded, ir_real(ir, PXF_F64, 4));
    return pxf_emit_select(ir, is_right, wrapped, ir_convert(ir, past, PXF_I64));
}

pxf_ir_value pxf_exact_sum_along(const pxf_along *along, const pxf_ir_value *line)
{
    pxf_ir_graph *ir = along->ir;
    pxf_interval range = pxf_integers(0, 1), sum;
    for (int32_t i = 0; i < along->count; i++)
        range = pxf_interval_union(range, pxf_ir_range(ir, line[i]));
    bool fits = pxf_interval_of_arithmetic(PXF_IR_MUL, range,
                                           pxf_integers(along->length, along->length), &sum);
    pxf_ir_value exact = fold_as(along, line, PXF_COMBINE_SUM, pxf_interval_type(sum));
    return fits ? ir_convert(ir, exact, PXF_I64)
                : pxf_emit_unwrapped(ir, ir_convert(ir, exact, PXF_I64),
                                     fold_as(along, line, PXF_COMBINE_SUM, PXF_F64));
}

pxf_ir_value pxf_spread_along(const pxf_along *along, pxf_ir_value folded)
{
    if (along->axis >= PXF_COORD_IMAGE) /* one plane is broadcast as it is */
        return folded;
    return pxf_emit_broadcast(along->ir, folded, along->grid.width, along->grid.height);
}

pxf_ir_value pxf_index_along(const pxf_along *along, int32_t i)
{
    if (along->length == along->count)
        return ir_int(along->ir, PXF_I32, i);
    pxf_grid grid = {along->grid.width, along->grid.height, 1, 1};
    if (along->axis >= PXF_COORD_IMAGE)
        grid.width = grid.height = 0;
    *pxf_grid_side(&grid, along->axis) = along->length;
    return ir_coord(along->ir, along->axis, grid);
}
