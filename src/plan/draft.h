/* A draft is a stage in the making. Values are copied into it from the flow with all that they
 * need, back to loads of inputs, results and temporaries. Crops and flips sink into the views on
 * the way, filters become samplers, and a load under PXF_IR_AT becomes a gather.
 * Drafts also serve to measure code before it is cut. */
#ifndef PXF_PLAN_DRAFT_H
#define PXF_PLAN_DRAFT_H

#include "plan/planner.h"

typedef struct pxf_draft pxf_draft;

/* NULL if memory runs out. Later failures set planner->failed. */
pxf_draft *pxf_draft_create(pxf_planner *planner);
void pxf_draft_destroy(pxf_draft *draft);

/* Empties the draft. Values that are stored before `level` will be loaded, not computed. */
void pxf_draft_start(pxf_draft *draft, int32_t level);

/* The value's number in the stage's program; PXF_IR_NONE stays so. */
pxf_ir_value pxf_draft_value(pxf_draft *draft, pxf_ir_value value);

void pxf_draft_add_end(pxf_draft *draft, const pxf_end *end);

/* For a reader: stores the value in the next channel of a view that pxf_draft_finish adds. */
void pxf_draft_add_slot(pxf_draft *draft, pxf_ir_value value);

pxf_size pxf_draft_size(const pxf_draft *draft);

/* Copies the draft into a stage of its own memory. It can be freed even if that failed. */
pxf_planned_stage pxf_draft_finish(pxf_draft *draft, pxf_grid grid);
void pxf_planned_stage_free(pxf_planned_stage *planned);

/* What a value adds to a stage, apart from its operands. */
pxf_size pxf_value_size(const pxf_flow_value *value);

#endif
