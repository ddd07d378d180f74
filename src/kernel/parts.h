/* Parts of a stage's program. A kernel may compute some values ahead of the pixels that use them,
 * and then prints the program twice: once up to those values, and once from them on. */
#ifndef PXF_KERNEL_PARTS_H
#define PXF_KERNEL_PARTS_H

#include "ir/stage.h"

#define PXF_LONGEST_PARTED 2048 /* instructions; a longer program is printed whole */

typedef struct pxf_value_set {
    uint64_t words[PXF_LONGEST_PARTED / 64];
} pxf_value_set;

/* PXF_IR_NONE is in no set. */
static inline bool pxf_set_has(const pxf_value_set *set, pxf_ir_value value)
{
    return value != PXF_IR_NONE && set->words[value / 64] >> value % 64 & 1;
}

static inline void pxf_set_add(pxf_value_set *set, pxf_ir_value value)
{
    if (value != PXF_IR_NONE)
        set->words[value / 64] |= 1ULL << value % 64;
}

/* The values that go into the stage's sinks. */
pxf_value_set pxf_sink_values(const pxf_stage *stage);

/* `roots` with all that they are computed from, back to the values that are `given`. */
pxf_value_set pxf_needed_for(const pxf_stage *stage, pxf_value_set roots,
                             const pxf_value_set *given);

#endif
