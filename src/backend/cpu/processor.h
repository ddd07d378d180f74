/* What differs from one architecture to the next, outside the loops. */
#ifndef PXF_BACKEND_CPU_PROCESSOR_H
#define PXF_BACKEND_CPU_PROCESSOR_H

#include <fenv.h>

#include "backend/cpu/loops.h"

/* Fills a zeroed table. Returns false if the processor lacks `level`, which is not PXF_CPU_BEST. */
bool pxf_processor_loops(pxf_cpu_level level, pxf_loops *loops);

typedef struct pxf_processor_name {
    char text[64];
} pxf_processor_name;

pxf_processor_name pxf_processor_describe(void);

typedef union pxf_float_mode {
    unsigned control;
    fenv_t environment;
} pxf_float_mode;

/* Makes this thread round to nearest, keep denormals and never trap. Leaving restores the mode and
 * the exception flags as they were. */
void pxf_float_mode_enter(pxf_float_mode *saved);
void pxf_float_mode_leave(const pxf_float_mode *saved);

#endif
