/* Facts about sample types. */
#ifndef PXF_BASE_TYPES_H
#define PXF_BASE_TYPES_H

#include "pixfuse/image.h"

static inline bool pxf_type_is_float(pxf_type type)
{
    return type >= PXF_F16;
}

/* f16 and bf16. Arithmetic on them is done in f32. */
static inline bool pxf_type_is_half(pxf_type type)
{
    return type == PXF_F16 || type == PXF_BF16;
}

/* The type in which arithmetic on samples of `type` is done. */
static inline pxf_type pxf_type_widened(pxf_type type)
{
    return pxf_type_is_half(type) ? PXF_F32 : type;
}

/* Bools and integers of up to 32 bits, whose sums are exact. */
static inline bool pxf_type_sums_exactly(pxf_type type)
{
    return type < PXF_I64;
}

/* The range of an integer type or of bool. */
int64_t pxf_type_lowest(pxf_type type);
int64_t pxf_type_highest(pxf_type type);

/* Whether `white` can be the white level of that type. */
static inline bool pxf_type_has_white(pxf_type type, uint32_t white)
{
    return (type == PXF_U8 || type == PXF_U16 || type == PXF_U32) &&
           white <= pxf_type_highest(type);
}

/* The largest finite number of a float type. */
double pxf_type_largest(pxf_type type);

/* The smallest type that holds both. A float and an integer of 32 bits or more give f64. */
pxf_type pxf_type_holding(pxf_type a, pxf_type b);

#endif
