/* What differs from one architecture to the next, outside the loops. */
#ifndef PXF_BACKEND_CPU_PROCESSOR_H
#define PXF_BACKEND_CPU_PROCESSOR_H

#include "backend/cpu/loops.h"
#include "base/float_mode.h"

/* Fills a zeroed table. Returns false if the processor lacks `level`, which is not PXF_CPU_BEST. */
bool pxf_processor_loops(pxf_cpu_level level, pxf_loops *loops);

typedef struct pxf_processor_name {
    char text[64];
} pxf_processor_name;

pxf_processor_name pxf_processor_describe(void);

#endif
