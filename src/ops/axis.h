/* Folding an image along one of its axes. */
#ifndef PXF_OPS_AXIS_H
#define PXF_OPS_AXIS_H

#include "ops/lowering.h"

extern const char *const pxf_axis_names[]; /* in the order of pxf_coord */
extern const char *const pxf_per_names[];

// clang-format off
#define PER OPTIONAL_CHOICE("per", pxf_per_names, "\"sample\"")
// clang-format on

static inline bool pxf_ctx_is_per_pixel(const pxf_lowering *ctx)
{
    return pxf_ctx_fixed(ctx, pxf_ctx_find(ctx, "per"), PXF_PER_SAMPLE) == PXF_PER_PIXEL;
}

/* An axis to fold along. The samples that fold into one result are a "line". Callers hold a line as
 * an array of `count` values: the unrolled channels if those are the axis, and otherwise one
 * value. */
typedef struct pxf_along {
    pxf_ir_graph *ir;
    pxf_grid grid;
    pxf_coord axis;
    int32_t count;  /* of the values in a line */
    int32_t length; /* of the axis */
    int32_t longest_loop;
} pxf_along;

pxf_along pxf_along_axis(pxf_ir_graph *ir, pxf_shape shape, pxf_coord axis);

/* Whether a line is one value, which one loop folds. */
bool pxf_is_one_loop(const pxf_along *along);

/* A line's sum, minimum or maximum; with pxf_is_one_loop, also its PXF_COMBINE_ARGMAX. The order of
 * a sum depends on nothing but the axis and its length. */
pxf_ir_value pxf_fold_along(const pxf_along *along, const pxf_ir_value *line,
                            pxf_combiner combiner);

/* That one loop in two steps: a line's sample at each tap, and the fold of a body that is made of
 * such samples. The body may use the result of an earlier fold of the line, which then needs no
 * stage of its own. */
pxf_ir_value pxf_sample_at_tap(const pxf_along *along, pxf_ir_value a);
pxf_ir_value pxf_fold_taps(const pxf_along *along, pxf_ir_value body, pxf_combiner combiner);

/* A longer line is folded in rounds. The first round cuts it into pieces of equal length, and
 * combines those sample by sample. That gives the shorter line `next`, and may leave a few samples
 * over. */
typedef struct pxf_cut {
    pxf_along next;
    int32_t pieces;
} pxf_cut;

pxf_cut pxf_first_cut(const pxf_along *along);
/* The first round. With PXF_COMBINE_ARGMAX, it gives the index of the best piece. */
pxf_ir_value pxf_fold_round(const pxf_along *along, const pxf_cut *cut, pxf_ir_value a,
                            pxf_combiner combiner);
/* Goes on from what the first round gave, and takes in the samples of `a` that it left over. */
pxf_ir_value pxf_fold_rest(const pxf_along *along, const pxf_cut *cut, pxf_ir_value folded,
                           pxf_ir_value a, pxf_combiner combiner);

/* Whether all, or else any, of a line's bools are true. */
pxf_ir_value pxf_truth_along(const pxf_along *along, const pxf_ir_value *line, bool all);
/* How many of the bools are true, as an i64. */
pxf_ir_value pxf_count_along(const pxf_along *along, const pxf_ir_value *line);

/* The sum of integers or bools as an i64, which saturates. */
pxf_ir_value pxf_exact_sum_along(const pxf_along *along, const pxf_ir_value *line);

/* Broadcasts the result of a fold back along the axis. */
pxf_ir_value pxf_spread_along(const pxf_along *along, pxf_ir_value folded);

/* The position along the axis of value i of a line, as an i32. */
pxf_ir_value pxf_index_along(const pxf_along *along, int32_t i);

/* An i64 sum that may have wrapped, saturated. `rounded` is the same sum in f64. */
pxf_ir_value pxf_emit_unwrapped(pxf_ir_graph *ir, pxf_ir_value wrapped, pxf_ir_value rounded);

#endif
