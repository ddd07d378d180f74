#include "support/samples.h"

#include <math.h>
#include <string.h>

#include "support/check.h"

static const struct {
    long double lowest, highest;
    int digits, least_exponent; /* floats: bits of precision, and log2 of the least denormal */
} facts[] = {
    [PXF_BOOL] = {0, 1, 0, 0},
    [PXF_U8] = {0, UINT8_MAX, 0, 0},
    [PXF_I8] = {INT8_MIN, INT8_MAX, 0, 0},
    [PXF_U16] = {0, UINT16_MAX, 0, 0},
    [PXF_I16] = {INT16_MIN, INT16_MAX, 0, 0},
    [PXF_U32] = {0, UINT32_MAX, 0, 0},
    [PXF_I32] = {INT32_MIN, INT32_MAX, 0, 0},
    [PXF_I64] = {INT64_MIN, INT64_MAX, 0, 0},
    [PXF_F16] = {-65504, 65504, 11, -24},
    [PXF_BF16] = {-0x1.fep127L, 0x1.fep127L, 8, -133},
    [PXF_F32] = {-FLT_MAX, FLT_MAX, 24, -149},
    [PXF_F64] = {-DBL_MAX, DBL_MAX, 53, -1074},
};

long double pxf_test_lowest(pxf_type type)
{
    return facts[type].lowest;
}

long double pxf_test_highest(pxf_type type)
{
    return facts[type].highest;
}

long double pxf_test_ulp(pxf_type type, long double value)
{
    if (!pxf_test_is_float(type))
        return 1;
    int least = facts[type].least_exponent;
    int exponent = value != 0 && isfinite(value) ? ilogbl(value) + 1 - facts[type].digits : least;
    return ldexpl(1, exponent > least ? exponent : least);
}

static long double round_to_half(pxf_type type, long double value)
{
    long double step = pxf_test_ulp(type, value);
    long double rounded = rintl(value / step) * step;
    return fabsl(rounded) > facts[type].highest ? copysignl(INFINITY, value) : rounded;
}

long double pxf_test_round(pxf_type type, long double value)
{
    switch (type) {
    case PXF_BOOL:
        return value != 0;
    case PXF_F16:
    case PXF_BF16:
        return round_to_half(type, value);
    case PXF_F32:
        return (float)value;
    case PXF_F64:
        return (double)value;
    default:
        if (isnan(value))
            return 0;
        if (value <= facts[type].lowest)
            return facts[type].lowest;
        return value >= facts[type].highest ? facts[type].highest : (int64_t)llrintl(value);
    }
}

static long double half_from_bits(uint16_t bits)
{
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    long double magnitude = ldexpl(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent > 0)
        magnitude = ldexpl(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static uint16_t half_to_bits(long double value)
{
    int sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    long double step = pxf_test_ulp(PXF_F16, value);
    return (uint16_t)(sign | (((ilogbl(step) + 24) << 10) + (int)(fabsl(value) / step)));
}

typedef union sample {
    uint8_t u8;
    int8_t i8;
    uint16_t u16;
    int16_t i16;
    uint32_t u32;
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
} sample;

long double pxf_test_load(pxf_type type, const void *address)
{
    sample s = {.i64 = 0};
    memcpy(&s, address, pxf_type_size(type));
    switch (type) {
    case PXF_BOOL:
        return s.u8 != 0;
    case PXF_U8:
        return s.u8;
    case PXF_I8:
        return s.i8;
    case PXF_U16:
        return s.u16;
    case PXF_I16:
        return s.i16;
    case PXF_U32:
        return s.u32;
    case PXF_I32:
        return s.i32;
    case PXF_I64:
        return s.i64;
    case PXF_F16:
        return half_from_bits(s.u16);
    case PXF_BF16:
        return (sample){.u32 = (uint32_t)s.u16 << 16}.f32;
    case PXF_F32:
        return s.f32;
    default:
        return s.f64;
    }
}

void pxf_test_store(pxf_type type, void *address, long double value)
{
    sample s;
    value = pxf_test_round(type, value);
    if (type == PXF_F16)
        s.u16 = half_to_bits(value);
    else if (type == PXF_BF16)
        s.u16 = (uint16_t)((sample){.f32 = (float)value}.u32 >> 16);
    else if (type == PXF_F32)
        s.f32 = (float)value;
    else if (type == PXF_F64)
        s.f64 = (double)value;
    else
        s.i64 = (int64_t)value; /* little-endian: the first bytes are the narrower type's */
    memcpy(address, &s, pxf_type_size(type));
}

long double pxf_test_tame_sample(pxf_test_random *random, pxf_type type)
{
    if (pxf_test_is_float(type))
        return pxf_test_round(type, pxf_test_unit(random) * 24 - 8);
    return pxf_test_between(random, (int32_t)fmaxl(facts[type].lowest, -300),
                            (int32_t)fminl(facts[type].highest, 300));
}

long double pxf_test_wild_sample(pxf_test_random *random, pxf_type type)
{
    static const long double specials[] = {
        0,         -0.0,      1,        -1,        0.5,     1.5,     2.5,      -0.5,
        NAN,       NAN,       INFINITY, -INFINITY, 0x1p-24, 0x1p-25, 0x1p-126, 0x1p-149,
        0x1p-1022, 0x1p-1074, 65520,    0x1p23,    0x1p24,  0x1p53};
    pxf_type other = pxf_test_one_in(random, 2)
                         ? type
                         : (pxf_type)pxf_test_between(random, PXF_U8, PXF_LAST_TYPE);
    uint64_t bits = pxf_test_bits(random);
    long double edge = bits & 1 ? facts[other].highest : facts[other].lowest;
    switch (pxf_test_between(random, 0, 3)) {
    case 0:
        return pxf_test_round(type, pxf_test_load(other, &bits));
    case 1:
        return pxf_test_round(type, edge + 0.5L * pxf_test_between(random, -2, 2));
    case 2:
        edge = pxf_test_round(type, bits & 2 ? edge : specials[(bits >> 2) % COUNT_OF(specials)]);
        return pxf_test_round(type,
                              edge + pxf_test_ulp(type, edge) * pxf_test_between(random, -1, 1));
    default:
        return pxf_test_round(type, specials[bits % COUNT_OF(specials)]);
    }
}
