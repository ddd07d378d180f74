/* The part of compiling that looks at more than one instruction at a time. */
#ifndef PXF_BACKEND_CPU_FUSE_H
#define PXF_BACKEND_CPU_FUSE_H

#include "backend/cpu/code.h"

typedef struct pxf_cpu_fuser {
    const pxf_ir_instr *code;
    const pxf_cpu_slot *slots;
    const int32_t *readers; /* how many instructions and sinks read each value */
    const pxf_loops *loops;
} pxf_cpu_fuser;

/* If one loop does `value` and some of what it is made from, sets that loop, its operands and its
 * name in `step`, which has its size and no operands yet. */
bool pxf_cpu_fuse(const pxf_cpu_fuser *fuser, pxf_ir_value value, pxf_cpu_step *step);

/* Whether an instruction of `code` tells the finite f32s from holes. */
bool pxf_cpu_tests_for_holes(const pxf_ir_instr *code, const pxf_ir_instr *test);

#endif
