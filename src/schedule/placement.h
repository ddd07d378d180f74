/* What placement.c and limits.c share. The first materialises a value where that is quicker, and
 * the second where a stage would be too large without it. */
#ifndef PXF_SCHEDULE_PLACEMENT_H
#define PXF_SCHEDULE_PLACEMENT_H

#include "schedule/scheduler.h"

static inline const pxf_ir_node *pxf_node_of(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    return &scheduler->ir->values.items[v];
}

static inline bool pxf_is_in_fold(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    return pxf_node_of(scheduler, v)->varies & PXF_VARIES_BY_TAP;
}

/* What a consumer sees of a value. A materialised one is only a load. */
static inline pxf_value_note pxf_note_as_operand(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    if (v == PXF_IR_NONE)
        return (pxf_value_note){.taps = 1, .largest_output = PXF_IR_NONE};
    if (scheduler->values[v].materialised)
        return (pxf_value_note){.size = {1, PXF_VIEW_WORDS, 0},
                                .work = 1,
                                .taps = 1,
                                .largest_output = PXF_IR_NONE,
                                .mixed = pxf_grid_is_mixed(pxf_node_of(scheduler, v)->grid)};
    return scheduler->values[v];
}

/* ---- placement.c ---- */

/* Gives `v` a temporary, and has its consumers placed again. */
void pxf_materialise(pxf_scheduler *scheduler, pxf_ir_value v);

/* The best value to materialise so that `v` gets cheap. It is `v`, or one that `v` is made of. */
pxf_ir_value pxf_best_to_materialise(const pxf_scheduler *scheduler, pxf_ir_value v);

/* The smallest tile that can serve a read. */
typedef struct pxf_tile_need {
    int64_t bytes;
    double growth; /* its area, over that of the region which reads it */
} pxf_tile_need;

pxf_tile_need pxf_tile_need_of(const pxf_scheduler *scheduler, pxf_ir_value v);

/* ---- limits.c ---- */

/* The most that a node adds to a stage, apart from its operands. */
pxf_code_size pxf_own_size(const pxf_scheduler *scheduler, const pxf_ir_node *node);

/* Materialises operands until the value takes only a part of a stage, which leaves room for what is
 * then done with it. Gives its size. */
pxf_code_size pxf_fit_value(pxf_scheduler *scheduler, pxf_ir_value v);

/* The same for the values of a sink, which may take a whole stage. */
void pxf_fit_sink(pxf_scheduler *scheduler, const pxf_ir_sink *sink);

#endif
