#include "base/float_mode.h"

#ifdef __x86_64__
#include <xmmintrin.h>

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
#elif defined __aarch64__
/* The C library's default environment leaves some of the control register as it was, such as the
 * bit for another format of f16. All zeros is IEEE 754. Writing it stalls, so that is kept rare. */
static void set_fpcr(unsigned long control)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(control) : "memory");
}

void pxf_float_mode_enter(pxf_float_mode *saved)
{
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(saved->fpcr), "=r"(saved->fpsr));
    if (saved->fpcr != 0)
        set_fpcr(0);
}

void pxf_float_mode_leave(const pxf_float_mode *saved)
{
    __asm__ volatile("msr fpsr, %0" : : "r"(saved->fpsr));
    if (saved->fpcr != 0)
        set_fpcr(saved->fpcr);
}
#else
void pxf_float_mode_enter(pxf_float_mode *saved)
{
    fegetenv(&saved->environment);
    fesetenv(FE_DFL_ENV);
}

void pxf_float_mode_leave(const pxf_float_mode *saved)
{
    fesetenv(&saved->environment);
}
#endif
