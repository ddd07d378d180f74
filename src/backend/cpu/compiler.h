/* The state of compiling one program, which compile.c and compile_folds.c share. */
#ifndef PXF_BACKEND_CPU_COMPILER_H
#define PXF_BACKEND_CPU_COMPILER_H

#include "backend/cpu/machine.h"

typedef struct pxf_cpu_compiler {
    const pxf_ir_instr *code;
    const pxf_cpu_goal *goal;
    pxf_cpu_code *out;
    pxf_cpu_slot *slots;
    int32_t *readers;
    bool *live;     /* something reads it, and it has no step yet */
    bool *in_table; /* it is computed for a table; see tabulate.h */
    bool *marks;    /* for any pass to use */
} pxf_cpu_compiler;

static inline pxf_cpu_step *pxf_cpu_emit(pxf_cpu_compiler *c, const pxf_cpu_step *step)
{
    c->out->steps[c->out->step_count] = *step;
    return &c->out->steps[c->out->step_count++];
}

/* ---- compile.c ---- */

pxf_cpu_step pxf_cpu_step_for(const pxf_cpu_compiler *c, pxf_ir_value value);
void pxf_cpu_emit_value(pxf_cpu_compiler *c, pxf_ir_value value);

/* Makes one step give all those values, which then need no steps of their own. */
void pxf_cpu_take_channels(pxf_cpu_compiler *c, pxf_cpu_step *step, const pxf_ir_value *outs,
                           int32_t channels);

/* ---- compile_folds.c ---- */

/* Completes the step of a fold, a tap or a tile's read. One that resamples a streamed tile gets
 * neither a loop nor an action. */
pxf_cpu_step pxf_cpu_step_for_taps(const pxf_cpu_compiler *c, pxf_cpu_step step);

/* Completes the step of a range test that decides a branch. False if it is no such test. */
bool pxf_cpu_step_for_screen(const pxf_cpu_compiler *c, pxf_cpu_step *step);

/* Completes the step of a select that ends a branch. False if it is no such select. */
bool pxf_cpu_step_for_merge(const pxf_cpu_compiler *c, pxf_cpu_step *step);

/* Emits a resampling step together with all others of the same tile, which is then evaluated once.
 */
void pxf_cpu_emit_resampling(pxf_cpu_compiler *c, const pxf_cpu_step *step);

/* Emits the live values at [first, end) of the program's order, which are inside that loop. */
void pxf_cpu_emit_scope(pxf_cpu_compiler *c, int32_t loop, int32_t first, int32_t end);
/* The loops for a sum whose samples are of type `from` before they are converted. */
pxf_fold_loops pxf_cpu_loops_for_sum(const pxf_cpu_compiler *c, const pxf_ir_instr *fold,
                                     pxf_type from);

/* ---- gathers.c ---- */

/* Completes the step of a weighted sum of a square of gathers. False if it is no such sum. */
bool pxf_cpu_step_for_square(const pxf_cpu_compiler *c, pxf_cpu_step *step);

/* Makes such a step, or a gather, do all the channels of packed pixels, if others are wanted too.
 */
void pxf_cpu_widen_gather(pxf_cpu_compiler *c, pxf_cpu_step *step);

/* ---- sparse.c ---- */

/* Starts the step that sifts each chunk. False if the stage has no condition to sift by. */
bool pxf_cpu_step_for_sifting(const pxf_cpu_compiler *c, pxf_cpu_step *step);
/* Emits it, after the live values that must come first. */
void pxf_cpu_emit_sifting(pxf_cpu_compiler *c, const pxf_cpu_step *step);
/* Once all steps are emitted. It takes the step out again if that would not pay. */
void pxf_cpu_complete_sifting(pxf_cpu_compiler *c);
/* Makes the steps after the sifting step its body. They must have their registers by now. */
void pxf_cpu_enclose_sifted(pxf_cpu_code *code);

/* ---- compile_axis_folds.c ---- */

/* Completes the step of a fold, if one loop can take its samples from an image. */
bool pxf_cpu_step_for_axis(const pxf_cpu_compiler *c, pxf_cpu_step *step);

/* Makes such a step do all the channels of packed pixels, or several columns of a matrix. */
void pxf_cpu_widen_axis_fold(pxf_cpu_compiler *c, pxf_cpu_step *step);

/* Completes the step of a sum, a mean or an extremum of f32s that leaves out their holes. */
bool pxf_cpu_step_for_finite(const pxf_cpu_compiler *c, pxf_cpu_step *step);

/* Makes a load in a loop along an axis transpose its taps, if they may lie side by side. */
void pxf_cpu_turn_load(const pxf_cpu_compiler *c, pxf_cpu_step *step);

#endif
