/* x86-64. This file is compiled for the baseline: it finds out what else may run. */
#include "backend/cpu/processor.h"

#include <cpuid.h>
#include <stdio.h>
#include <xmmintrin.h>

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

/* Only the control words are saved: fegetenv and fesetenv would cost more than a small run. The x87
 * unit is for long double, which folds numbers. */
enum { X87_DEFAULT = 0x037f };

static void set_x87(unsigned short control)
{
    /* A flag that was raised while masked would trap once it is unmasked. */
    __asm__ volatile("fnclex; fldcw %0" : : "m"(control));
}

void pxf_float_mode_enter(pxf_float_mode *saved)
{
    saved->sse = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_NEAREST);
    __asm__ volatile("fnstcw %0" : "=m"(saved->x87));
    if (saved->x87 != X87_DEFAULT)
        set_x87(X87_DEFAULT);
}

void pxf_float_mode_leave(const pxf_float_mode *saved)
{
    _mm_setcsr(saved->sse);
    if (saved->x87 != X87_DEFAULT)
        set_x87(saved->x87);
}
