/* Selection on the CPU, where one launch walks the grid as often as it needs to. It first tries
 * sampled selection (sampled_selection.c), which mostly reads the image just once. Whatever that
 * does not find is left to the passes of a radix selection (selection.c). */
#ifndef PXF_BACKEND_CPU_SELECTION_H
#define PXF_BACKEND_CPU_SELECTION_H

#include "backend/cpu/machine.h"
#include "portable/selection.h"

/* Whether the stage's sinks are selections that take several walks. It then has no others. */
static inline bool pxf_cpu_walks_again(const pxf_stage *stage)
{
    return stage->histogram_count > 0 && stage->histograms[0].selection.later_bits > 0;
}

/* The Selections that a pass gives as its nth result, and the quantile of one of them. */
Selection *pxf_cpu_selections(const pxf_cpu_plan *plan, const pxf_histogram_pass *pass,
                              int64_t nth);
f64 pxf_cpu_quantile(const pxf_cpu_plan *plan, const pxf_selection *selection, int32_t index);

/* The keys that are not holes. */
pxf_key_range pxf_cpu_finite_keys(const pxf_selection *selection);

/* ---- selection.c ---- */

void pxf_cpu_selections_plan(pxf_cpu_plan *plan);
/* When a thread starts on a walk. */
void pxf_cpu_selections_start(const pxf_cpu_machine *machine);
/* Walks the grid until every selection of the stage is done, and just once if it has none. */
pxf_status pxf_cpu_walk_until_selected(pxf_cpu_plan *plan, pxf_threads *pool);
/* Moves the cursors of histogram `index` on by the digit that was counted. It changes `counts`. */
void pxf_cpu_advance_cursors(const pxf_cpu_plan *plan, int32_t index, i64 *counts, int64_t nth);

/* ---- sampled_selection.c ---- */

/* The bytes of scratch memory that the candidates take. */
size_t pxf_cpu_candidates_size(const pxf_stage *stage);
void pxf_cpu_sampled_selections_plan(pxf_cpu_plan *plan);
/* Marks the selections that it finds as done. */
pxf_status pxf_cpu_try_sampled_selections(pxf_cpu_plan *plan, pxf_threads *pool);
void pxf_cpu_candidates_start(const pxf_cpu_machine *machine);
pxf_cpu_action pxf_cpu_keep_candidates;
/* When this thread has done its last task. */
void pxf_cpu_candidates_stop(const pxf_cpu_machine *machine);
void pxf_cpu_explain_sampling(const pxf_cpu_plan *plan, pxf_text *text);

#endif
