/* To another type: the same value, the same brightness, or the same bits. */
#include "oracle/rules.h"

long double pxf_oracle_divide(__int128 n, __int128 d)
{
    __int128 magnitude = n < 0 ? -n : n;
    __int128 quotient = magnitude / d;
    __int128 twice_rest = magnitude % d * 2;
    quotient += twice_rest > d || (twice_rest == d && quotient % 2 == 1);
    return (long double)(n < 0 ? -quotient : quotient);
}

/* n / d in 64 bits, of which the last says whether anything was cut off. That rounds to any float
 * type as the true ratio does. */
static long double sticky_ratio(long double n, int64_t d)
{
    if (n == 0)
        return 0;
    int shift = 126 - ilogbl(n);
    __int128 scaled = (__int128)ldexpl(fabsl(n), shift);
    __int128 quotient = scaled / d;
    bool inexact = scaled % d != 0;
    for (; quotient >> 64; shift--) {
        inexact |= quotient & 1;
        quotient >>= 1;
    }
    return copysignl(ldexpl((long double)(quotient | inexact), -shift), n);
}

/* x * white, rounded to an integer, for a float x. */
static long double rounded_product(long double x, int64_t white)
{
    if (!(fabsl(x) < 2) || fabsl(x) < 0x1p-66L)
        return x * white; /* it saturates, or rounds to 0 */
    int shift = 52 - ilogbl(x);
    return pxf_oracle_divide((__int128)ldexpl(x, shift) * white, (__int128)1 << shift);
}

static long double brightness(long double x, pxf_type from, pxf_type to)
{
    if (to == PXF_BOOL || (pxf_test_is_float(from) && pxf_test_is_float(to)))
        return x;
    if (pxf_test_is_float(to))
        return sticky_ratio(x, (int64_t)pxf_test_highest(from));
    if (pxf_test_is_float(from))
        return rounded_product(x, (int64_t)pxf_test_highest(to));
    return pxf_oracle_divide((__int128)x * (int64_t)pxf_test_highest(to),
                             (int64_t)pxf_test_highest(from));
}

/* cast and convert. */
bool pxf_oracle_cast(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_type type = call->options.type;
    if (!pxf_oracle_broadcast(call->operands, 1, type, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        long double x = pxf_oracle_at(a, pxf_oracle_place_of(out->shape, i));
        out->samples[i] =
            pxf_test_round(type, call->op == DO_CAST ? x : brightness(x, a->shape.type, type));
    }
    return true;
}

bool pxf_oracle_reinterpret(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_shape shape = a->shape;
    shape.type = call->options.type;
    int32_t old_size = (int32_t)pxf_type_size(a->shape.type);
    int32_t new_size = (int32_t)pxf_type_size(shape.type);
    shape.channels = a->shape.channels * old_size / new_size;
    if (shape.type == PXF_BOOL ||
        (old_size != new_size && (shape.channels > 4 || a->shape.channels > 4)) ||
        shape.channels * new_size != a->shape.channels * old_size)
        return false;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        int64_t skipped = shape.channels > 4 ? place.channel : 0, wanted = place.channel - skipped;
        int64_t end = shape.channels > 4 ? skipped + 1 : a->shape.channels;
        char pixel[PXF_FEW_CHANNELS * sizeof(double)];
        bool has_nan = false;
        for (place.channel = skipped; place.channel < end; place.channel++) {
            has_nan |= isnan(pxf_oracle_at(a, place));
            pxf_test_store(a->shape.type, pixel + (place.channel - skipped) * old_size,
                           pxf_oracle_at(a, place));
        }
        out->samples[i] = pxf_test_load(shape.type, pixel + wanted * new_size);
        if (has_nan) /* its sign and payload are free */
            pxf_oracle_allow(out, i, 0, INFINITY);
    }
    return true;
}
