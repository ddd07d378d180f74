/* The channels of a pixel as a vector: softmax and the products. */
#include <math.h>

#include "oracle/rules.h"

bool pxf_oracle_softmax(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    int32_t channels = a->shape.channels;
    pxf_oracle_broadcast(call->operands, 1, a->shape.type == PXF_F64 ? PXF_F64 : PXF_F32, out);
    for (int64_t first = 0; first < pxf_oracle_size(out); first += channels) {
        long double greatest = -INFINITY, sum = 0, *shares = out->samples + first;
        for (int32_t c = 0; c < channels; c++) {
            shares[c] =
                pxf_test_round(pxf_oracle_holding(a->shape.type, PXF_F32), a->samples[first + c]);
            greatest = fmaxl(greatest, shares[c]);
        }
        for (int32_t c = 0; c < channels; c++)
            sum += shares[c] = shares[c] == -INFINITY ? 0 : expl(shares[c] - greatest);
        for (int32_t c = 0; c < channels; c++) {
            long double share = sum == 0 ? 0 : shares[c] / sum;
            shares[c] = pxf_test_round(out->shape.type, share);
            if (isfinite(share) && a->samples[first + c] != -INFINITY)
                pxf_oracle_allow(out, first + c, share, 5e-6L * share + 1e-7L / channels);
        }
    }
    return true;
}

/* ---- Sums of products ---- */

typedef struct total {
    pxf_type type;
    long double sum, magnitude;
    unsigned __int128 wrapped;
    int32_t terms;
    bool is_coarse; /* the type of the result is too narrow for a factor */
} total;

static void add_product(total *t, long double a, long double b)
{
    t->sum += a * b;
    t->magnitude += isfinite(a * b) ? fabsl(a * b) : 0;
    t->terms++;
    if (t->type == PXF_I64)
        t->wrapped += (unsigned __int128)((__int128)a * (__int128)b);
    else
        t->is_coarse |= fabsl(pxf_test_round(t->type, b) - b) > 1e-7L * fabsl(b);
}

static void store_total(const total *t, pxf_oracle_value *out, int64_t i)
{
    bool is_exact = t->type == PXF_I64;
    long double least = pxf_test_ulp(t->type, 0) * t->terms;
    out->samples[i] =
        pxf_test_round(t->type, is_exact ? (long double)(__int128)t->wrapped : t->sum);
    if (t->is_coarse || t->magnitude > (is_exact ? 0x1p108L : pxf_test_highest(t->type)))
        pxf_oracle_allow(out, i, 0, INFINITY); /* something on the way overflows */
    else if (!is_exact && isfinite(t->sum))
        pxf_oracle_allow(out, i, t->sum,
                         (t->type == PXF_F32 ? 5e-6L : 1e-13L) * t->magnitude + least);
}

/* Gives *out the shape of a * b, and the type of a sum of those. */
static bool start_products(const pxf_oracle_call *call, pxf_shape *out, pxf_type types[2])
{
    pxf_oracle_company company = pxf_oracle_company_of(call->operands, 2, true);
    for (int i = 0; i < 2; i++)
        types[i] = pxf_oracle_counts_as(call->operands[i], company);
    bool valid = pxf_oracle_joint_shape(call->operands[0], call->operands[1], out);
    out->type = pxf_test_is_float(types[0]) || pxf_test_is_float(types[1]) ? company.real : PXF_I64;
    return valid &&
           (pxf_oracle_is_image(call->operands[0]) || pxf_oracle_is_image(call->operands[1]));
}

static long double factor(const pxf_oracle_value *value, pxf_type type, pxf_oracle_place place,
                          int64_t channel)
{
    place.channel = channel;
    return pxf_test_round(type, pxf_oracle_reading(value, place));
}

bool pxf_oracle_dot(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_shape shape;
    pxf_type types[2];
    if (!start_products(call, &shape, types))
        return false;
    int32_t terms = shape.channels;
    shape.channels = 1;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        total t = {.type = shape.type};
        for (int32_t c = 0; c < terms; c++)
            add_product(&t, factor(call->operands[0], types[0], place, c),
                        factor(call->operands[1], types[1], place, c));
        store_total(&t, out, i);
    }
    return true;
}

/* Each product of integers saturates, as it would in `a * b - c * d`. */
bool pxf_oracle_cross(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0], *b = call->operands[1];
    pxf_shape shape;
    pxf_type types[2];
    if (!start_products(call, &shape, types) || a->shape.channels != 3 || b->shape.channels != 3)
        return false;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        total t = {.type = shape.type};
        for (int half = 0; half < 2; half++) {
            long double x = factor(a, types[0], place, (place.channel + 1 + half) % 3);
            long double y = factor(b, types[1], place, (place.channel + 2 - half) % 3),
                        sign = half ? -1 : 1;
            if (shape.type == PXF_I64)
                add_product(&t, sign, pxf_test_round(PXF_I64, x * y));
            else
                add_product(&t, sign * x, y);
        }
        store_total(&t, out, i);
    }
    return true;
}

bool pxf_oracle_matmul(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0], *m = call->operands[1];
    pxf_shape shape = a->shape;
    shape.channels = m->shape.width;
    if (pxf_oracle_size(m) != (int64_t)a->shape.channels * shape.channels)
        return false;
    if (pxf_test_is_float(a->shape.type) || pxf_test_is_float(m->shape.type))
        shape.type = a->shape.type == PXF_F64 ? PXF_F64 : PXF_F32;
    else
        shape.type = PXF_I64;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        total t = {.type = shape.type};
        for (int32_t c = 0; c < a->shape.channels; c++)
            add_product(&t, factor(a, a->shape.type, place, c),
                        m->samples[c * shape.channels + place.channel]);
        store_total(&t, out, i);
    }
    return true;
}

/* It is `mul`, of operands whose channels are repeated. */
bool pxf_oracle_outer(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    int32_t columns = call->operands[1]->shape.channels;
    pxf_oracle_value repeated[2];
    for (int n = 0; n < 2; n++) {
        const pxf_oracle_value *own = call->operands[n];
        pxf_shape shape = own->shape;
        shape.channels = call->operands[0]->shape.channels * columns;
        repeated[n] = pxf_oracle_create(own->kind, shape, 1);
        for (int64_t i = 0; i < pxf_oracle_size(&repeated[n]); i++) {
            pxf_oracle_place place = pxf_oracle_place_of(shape, i);
            place.channel = n == 0 ? place.channel / columns : place.channel % columns;
            repeated[n].samples[i] = pxf_oracle_reading(own, place);
        }
    }
    bool valid = (pxf_oracle_is_image(&repeated[0]) || pxf_oracle_is_image(&repeated[1])) &&
                 pxf_oracle_evaluate(
                     &(pxf_oracle_call){DO_MUL, .operands = {&repeated[0], &repeated[1]}}, out);
    pxf_oracle_free(&repeated[0]);
    pxf_oracle_free(&repeated[1]);
    return valid;
}
