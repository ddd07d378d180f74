/* The simplifier. pxf_ir_add offers it each new node, whose operands it has therefore seen already.
 *
 * A rule replaces a node by a value of the same type and the same bits, so lowerings can say what
 * they mean in the widest type, and leave the choice of width to it. An integer that is computed in
 * fewer bits than its type has is a conversion of that narrow value, which later rules look
 * through.
 *
 * A param may change with no new lowering, so rules know no more of one than its type. A lowering
 * that has looked at the number can tell them more, by converting it to a type that holds it. */
#ifndef PXF_IR_SIMPLIFY_H
#define PXF_IR_SIMPLIFY_H

#include "ir/graph.h"

/* Sets the node's range, and gives a simpler value to use in its place, or PXF_IR_NONE. */
pxf_ir_value pxf_ir_simplify(pxf_ir_graph *ir, pxf_ir_node *node);

static inline pxf_interval pxf_ir_range(const pxf_ir_graph *ir, pxf_ir_value a)
{
    return ir->values.items[a].range;
}

/* Whether no sample is ever NaN or infinite. */
bool pxf_ir_is_finite(const pxf_ir_graph *ir, pxf_ir_value a);

/* An integer in the type that it is computed in, which may be narrower than its own: the sum of
 * four u8 images is an i64, and this gives the equal u16. Anything else comes back as it is. */
pxf_ir_value pxf_ir_narrowest(const pxf_ir_graph *ir, pxf_ir_value a);

#endif
