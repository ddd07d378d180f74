#include "base/types.h"

#include <float.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
    int64_t lowest, highest;
    double largest;
} types[] = {
    [PXF_BOOL] = {"bool", 1, 0, 1, 0},
    [PXF_U8] = {"u8", 1, 0, UINT8_MAX, 0},
    [PXF_I8] = {"i8", 1, INT8_MIN, INT8_MAX, 0},
    [PXF_U16] = {"u16", 2, 0, UINT16_MAX, 0},
    [PXF_I16] = {"i16", 2, INT16_MIN, INT16_MAX, 0},
    [PXF_U32] = {"u32", 4, 0, UINT32_MAX, 0},
    [PXF_I32] = {"i32", 4, INT32_MIN, INT32_MAX, 0},
    [PXF_I64] = {"i64", 8, INT64_MIN, INT64_MAX, 0},
    [PXF_F16] = {"f16", 2, 0, 0, 65504},
    [PXF_F32] = {"f32", 4, 0, 0, FLT_MAX},
    [PXF_F64] = {"f64", 8, 0, 0, DBL_MAX},
    [PXF_BF16] = {"bf16", 2, 0, 0, 0x1.fep127},
};

const char *pxf_type_name(pxf_type type)
{
    return type >= PXF_BOOL && type <= PXF_LAST_TYPE ? types[type].name : NULL;
}

pxf_type pxf_type_from_name(const char *name)
{
    for (pxf_type type = PXF_BOOL; name && type <= PXF_LAST_TYPE; type++)
        if (strcmp(name, types[type].name) == 0)
            return type;
    return 0;
}

size_t pxf_type_size(pxf_type type)
{
    return type >= PXF_BOOL && type <= PXF_LAST_TYPE ? types[type].size : 0;
}

int64_t pxf_type_lowest(pxf_type type)
{
    return types[type].lowest;
}

int64_t pxf_type_highest(pxf_type type)
{
    return types[type].highest;
}

double pxf_type_largest(pxf_type type)
{
    return types[type].largest;
}

pxf_type pxf_type_for_range(int64_t lowest, int64_t highest)
{
    pxf_type type = PXF_U8; /* the enum is in order of size, unsigned first */
    while (lowest < types[type].lowest || highest > types[type].highest)
        type++;
    return type;
}

/* The smallest float type that holds a float type and any other. */
static pxf_type float_holding(pxf_type real, pxf_type other)
{
    size_t size = types[other].size;
    if (real == PXF_F64 || other == PXF_F64 || (size >= 4 && other != PXF_F32))
        return PXF_F64;
    return size == 1 ? real : PXF_F32;
}

pxf_type pxf_type_holding(pxf_type a, pxf_type b)
{
    if (a == b)
        return a;
    if (pxf_type_is_float(a) || pxf_type_is_float(b))
        return pxf_type_is_float(a) ? float_holding(a, b) : float_holding(b, a);
    return pxf_type_for_range(types[a].lowest < types[b].lowest ? types[a].lowest : types[b].lowest,
                              types[a].highest > types[b].highest ? types[a].highest
                                                                  : types[b].highest);
}
