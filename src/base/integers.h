/* Small integer arithmetic that C lacks. */
#ifndef PXF_BASE_INTEGERS_H
#define PXF_BASE_INTEGERS_H

#include <stdint.h>

static inline int64_t pxf_min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t pxf_max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int32_t pxf_min32(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t pxf_max32(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* These two are for an `a` that is not negative. */
static inline int64_t pxf_divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t pxf_round_up(int64_t a, int64_t step)
{
    return pxf_divide_up(a, step) * step;
}

#endif
