/* Packed channels walked as one wide channel. See wide.c. */
#ifndef PXF_BACKEND_CPU_WIDE_H
#define PXF_BACKEND_CPU_WIDE_H

#include "backend/cpu/loops.h"

typedef enum pxf_cpu_pack_kind {
    PXF_PACK_PLAIN,    /* an instruction like any other, whose operands are packs too */
    PXF_PACK_SHUFFLED, /* a load of one view's channels in any order, with uniform values between */
    PXF_PACK_PERIODIC, /* uniform values that differ by channel, which repeat along a row */
} pxf_cpu_pack_kind;

/* A value of the wide program, which interleaves one of the stage's values for each channel. */
typedef struct pxf_cpu_pack {
    pxf_cpu_pack_kind kind;
    pxf_ir_value members[PXF_FEW_CHANNELS];
    pxf_shuffle forward, mirrored; /* of a shuffled load; a view's direction is per run */
} pxf_cpu_pack;

typedef struct pxf_cpu_wide {
    int32_t channels; /* 1 if the stage cannot be walked wide, and then the rest is unused */
    /* A copy with its own programs, loops and tiles. Each program has the instructions that it had,
     * and then one for each pack. Each tile holds packs. */
    pxf_stage stage;
    pxf_cpu_pack **packs; /* for each program, the stage's own first, and each instruction */
    pxf_ir_value *stored; /* for each view, the value that is stored in it */
    /* For each reduction. Where each channel has its own, the first takes the values of all. */
    pxf_reduction_input *inputs;
} pxf_cpu_wide;

/* Whether one loop can keep this set of accumulators for each of several packed channels. */
bool pxf_cpu_reduces_interleaved(const pxf_loops *loops, pxf_type type, u32 set);

/* The packs of a tile, or of PXF_ROOT; NULL if the stage is not walked wide. */
static inline const pxf_cpu_pack *pxf_cpu_packs_of(const pxf_cpu_wide *wide, int32_t program)
{
    return wide->channels > 1 && wide->packs ? wide->packs[program - PXF_ROOT] : NULL;
}

/* Whether a stage's looped channels can be walked as one. That takes no packs; see whole_pixels.c.
 */
bool pxf_cpu_can_take_whole_pixels(const pxf_stage *stage);

/* `wide` is zeroed. Free it whether or not this fails. */
pxf_status pxf_cpu_widen(const pxf_stage *stage, const pxf_loops *loops, pxf_cpu_wide *wide);
void pxf_cpu_wide_free(pxf_cpu_wide *wide);

#endif
