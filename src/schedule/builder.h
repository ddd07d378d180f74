/* A draft is a stage in the making. Values are copied into it from the IR graph with all that they
 * need, back to loads of inputs, results and temporaries. Crops and flips sink into the views on
 * the way, filters become samplers, and a load under PXF_IR_AT becomes a gather.
 * Drafts also serve to measure code before it is cut. */
#ifndef PXF_SCHEDULE_BUILDER_H
#define PXF_SCHEDULE_BUILDER_H

#include "schedule/scheduler.h"

typedef struct pxf_builder pxf_builder;

/* NULL if memory runs out. Later failures set scheduler->failed. */
pxf_builder *pxf_builder_create(pxf_scheduler *scheduler);
void pxf_builder_destroy(pxf_builder *builder);

/* Empties the draft. Values that are stored before `level` will be loaded, not computed. */
void pxf_builder_start(pxf_builder *builder, int32_t level);

/* The value's number in the stage's program; PXF_IR_NONE stays so. */
pxf_ir_value pxf_builder_value(pxf_builder *builder, pxf_ir_value value);

void pxf_builder_add_sink(pxf_builder *builder, const pxf_ir_sink *sink);

/* For a reader: stores the value in the next channel of a view that pxf_builder_finish adds. */
void pxf_builder_add_slot(pxf_builder *builder, pxf_ir_value value);

pxf_size pxf_builder_size(const pxf_builder *builder);

/* Copies the draft into a stage of its own memory. It can be freed even if that failed. */
pxf_planned_stage pxf_builder_finish(pxf_builder *builder, pxf_grid grid);
void pxf_planned_stage_free(pxf_planned_stage *planned);

/* What a value adds to a stage, apart from its operands. */
pxf_size pxf_value_size(const pxf_ir_node *value);

#endif
