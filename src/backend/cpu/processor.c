/* Any architecture but x86, through the C library alone. */
#include "backend/cpu/processor.h"

bool pxf_processor_loops(pxf_cpu_level level, pxf_loops *loops)
{
    if (level == PXF_CPU_BASELINE)
        pxf_loops_fill_baseline(loops);
    return level == PXF_CPU_BASELINE;
}

pxf_processor_name pxf_processor_describe(void)
{
    return (pxf_processor_name){"CPU"};
}
