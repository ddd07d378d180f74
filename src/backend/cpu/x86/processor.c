/* x86-64. This file is compiled for the baseline: it finds out what else may run. */
#include "backend/cpu/processor.h"

#include <cpuid.h>
#include <stdio.h>

/* The builtins also check that the kernel saves the registers, but clang 14's know no F16C. */
static bool has_avx2(void)
{
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("popcnt") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
           (ecx & bit_F16C);
}

static bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") && has_avx2();
}

bool pxf_processor_loops(pxf_cpu_level level, pxf_loops *loops)
{
    __builtin_cpu_init(); /* we may be called from a constructor that runs before libgcc's */
    if (level == PXF_CPU_BASELINE)
        pxf_loops_fill_baseline(loops);
    else if (level == PXF_CPU_AVX2 && has_avx2())
        pxf_loops_fill_avx2(loops);
    else if (level == PXF_CPU_AVX512 && has_avx512())
        pxf_loops_fill_avx512(loops);
    else
        return false;
    return true;
}

pxf_processor_name pxf_processor_describe(void)
{
    unsigned brand[3 * 4 + 1] = {0};
    for (unsigned *part = brand, leaf = 0x80000002; leaf <= 0x80000004; leaf++, part += 4)
        __get_cpuid(leaf, &part[0], &part[1], &part[2], &part[3]);

    /* Makers pad it with spaces, on either side. */
    const char *text = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    pxf_processor_name name;
    snprintf(name.text, sizeof name.text, "%.*s", length, text);
    return name;
}
