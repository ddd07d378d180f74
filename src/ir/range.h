/* Value ranges: for each value of the IR graph, an interval that holds all its samples, whatever
 * the images and params of a run are. They come from types and constants, and never from sizes. */
#ifndef PXF_IR_RANGE_H
#define PXF_IR_RANGE_H

#include "ir/ir.h"

/* Both ends belong to it. The range of a float is either finite, or else runs from one infinity to
 * the other and then takes in NaN too. It does not tell -0 from +0. */
typedef struct pxf_interval {
    pxf_ir_number lowest, highest;
} pxf_interval;

static inline pxf_interval pxf_integers(int64_t lowest, int64_t highest)
{
    return (pxf_interval){{.i = lowest}, {.i = highest}};
}

/* All that a type can hold. */
pxf_interval pxf_interval_of_type(pxf_type type);

/* The rest of this group is for ranges of integers. */
pxf_interval pxf_interval_union(pxf_interval a, pxf_interval b);
bool pxf_interval_fits(pxf_interval range, pxf_type type);

/* The smallest type that holds the range; unsigned wins a tie. */
pxf_type pxf_interval_type(pxf_interval range);

/* The true results of a primitive on integers, before they wrap or saturate. An end that is past
 * i64 is given as the limit of i64, and then the function returns false. */
bool pxf_interval_of_arithmetic(pxf_ir_op op, pxf_interval a, pxf_interval b,
                                pxf_interval *results);

struct pxf_ir_graph;
struct pxf_ir_node;

/* The range of a node, from those of its operands. The node need not be in the graph yet. */
pxf_interval pxf_ir_infer_range(const struct pxf_ir_graph *ir, const struct pxf_ir_node *node);

/* Whether the node is a conversion, or arithmetic on integers, that always gives the true result:
 * it never wraps, saturates or rounds. */
bool pxf_ir_is_exact(const struct pxf_ir_graph *ir, const struct pxf_ir_node *node);

#endif
