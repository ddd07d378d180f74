/* The caller's thread may flush denormals, round another way or trap. So any arithmetic on the host
 * that affects a result, for any device, is done between these two calls. */
#ifndef PXF_BASE_FLOAT_MODE_H
#define PXF_BASE_FLOAT_MODE_H

#include <fenv.h>

typedef union pxf_float_mode {
    struct {
        unsigned sse;
        unsigned short x87;
    };
    struct {
        unsigned long fpcr, fpsr;
    };
    fenv_t environment; /* on other architectures */
} pxf_float_mode;

/* Makes this thread round to nearest, keep denormals and never trap. Pairs of calls may nest. */
void pxf_float_mode_enter(pxf_float_mode *saved);
void pxf_float_mode_leave(const pxf_float_mode *saved);

#endif
