/* A stage builder. Values are copied into it from the IR graph with all that they need, back to
 * loads of inputs, results and temporaries. It also serves to measure code, before the scheduler
 * decides what to materialise. */
#ifndef PXF_SCHEDULE_BUILDER_H
#define PXF_SCHEDULE_BUILDER_H

#include "schedule/scheduler.h"

typedef struct pxf_builder pxf_builder;

/* NULL if memory runs out. Later failures set scheduler->failed. */
pxf_builder *pxf_builder_create(pxf_scheduler *scheduler);
void pxf_builder_destroy(pxf_builder *builder);

/* Empties the builder. Values that are stored before `level` will be loaded, not computed. Without
 * `has_tiles`, what would be in a tile is computed at each read. */
void pxf_builder_start(pxf_builder *builder, int32_t level, bool has_tiles);

/* The value's number in the stage's program; PXF_IR_NONE stays so. */
pxf_ir_value pxf_builder_value(pxf_builder *builder, pxf_ir_value value);

void pxf_builder_add_sink(pxf_builder *builder, const pxf_ir_sink *sink);

/* For a host stage: stores the value in the next channel of a view that pxf_builder_finish adds. */
void pxf_builder_add_slot(pxf_builder *builder, pxf_ir_value value);

pxf_code_size pxf_builder_size(pxf_builder *builder);

/* Copies the stage into memory of its own. It can be freed even if that failed. */
pxf_planned_stage pxf_builder_finish(pxf_builder *builder, pxf_grid grid);
void pxf_planned_stage_free(pxf_planned_stage *planned);

#endif
