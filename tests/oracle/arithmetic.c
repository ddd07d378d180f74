/* Arithmetic, comparisons and logic.
 *
 * long double has 64 bits of precision. So an integer result is exact until it is past i64, where
 * it saturates anyway, and an f32 result can be rounded twice without harm. An f64 result cannot,
 * and is computed in double. */
#include <tgmath.h>

#include "oracle/rules.h"

#define RULES_OF(constant, name, result, ulps, formula) [constant] = {result, ulps},
#define CASE_OF(constant, name, result, ulps, formula) \
    case constant:                                     \
        return formula;

static const struct {
    pxf_oracle_result result;
    int ulps;
} rules[] = {FORMULAS(RULES_OF)};

static long double calculate_wide(pxf_oracle_op op, long double a, long double b)
{
    switch (op) {
        FORMULAS(CASE_OF)
    default:
        FAIL("%s has no formula", pxf_oracle_name(op));
    }
}

static double calculate_f64(pxf_oracle_op op, double a, double b)
{
    switch (op) {
        FORMULAS(CASE_OF)
    default:
        FAIL("%s has no formula", pxf_oracle_name(op));
    }
}

/* The extremes of these operations are at the ends of the operands' ranges, or at zero. Those
 * of a quotient are at a divisor of 1 or -1. */
static pxf_type integer_result(pxf_oracle_op op, pxf_type a, pxf_type b)
{
    a = a == PXF_BOOL ? PXF_U8 : a;
    b = b == PXF_BOOL ? PXF_U8 : b;
    long double lowest = 0;
    long double highest = 0;
    for (int corner = 0; corner < 4; corner++) {
        long double second = corner & 2 ? pxf_test_highest(b) : pxf_test_lowest(b);
        if (op == DO_FLOOR_DIV)
            second = second < 0 ? -1 : 1;
        long double result =
            calculate_wide(op, corner & 1 ? pxf_test_highest(a) : pxf_test_lowest(a), second);
        lowest = fmin(lowest, result);
        highest = fmax(highest, result);
    }
    return pxf_oracle_type_for(lowest, highest);
}

static void transcend(pxf_oracle_op op, long double a, long double b, pxf_oracle_value *out,
                      int64_t index)
{
    long double truth = calculate_wide(op, a, b);
    if (op == DO_POW && fabsl(b) >= 0x1p62L && (fabsl(a) == 1 || a == 0 || isinf(a)))
        truth = pow((double)a, (double)b); /* x87's powl takes -2^63 for odd and positive */
    out->samples[index] = pxf_test_round(out->shape.type, truth);
    bool special = !isfinite(truth) || truth == 0 || !isfinite(a) || a == 0 ||
                   (op == DO_POW && (a == 1 || b == 0 || !isfinite(b)));
    if ((op == DO_SIN || op == DO_COS) && fabsl(a) > 1e5L && !special)
        pxf_oracle_allow_between(out, index, -1, 1);
    else if (!special)
        pxf_oracle_allow(out, index, truth, rules[op].ulps * pxf_test_ulp(out->shape.type, truth));
}

bool pxf_oracle_formula(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_oracle_op op = call->op;
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_value *b = call->operands[1] ? call->operands[1] : a;
    pxf_oracle_company company = pxf_oracle_company_of(call->operands, 2, false);
    pxf_type a_type = pxf_oracle_counts_as(a, company);
    pxf_type b_type = pxf_oracle_counts_as(b, company);
    pxf_oracle_result result = rules[op].result;
    bool real = result == GIVES_REAL || pxf_test_is_float(a_type) || pxf_test_is_float(b_type);
    pxf_type type =
        result == GIVES_BOOL   ? PXF_BOOL
        : real                 ? company.real
        : result == GIVES_SAME ? a_type
        : result == GIVES_HOLDING
            ? pxf_oracle_type_for(fmin(pxf_test_lowest(a_type), pxf_test_lowest(b_type)),
                                  fmax(pxf_test_highest(a_type), pxf_test_highest(b_type)))
            : integer_result(op, a_type, b_type);
    if (!pxf_oracle_broadcast(call->operands, 2, type, out))
        return false;

    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        long double x = pxf_test_round(real ? company.real : PXF_I64, pxf_oracle_at(a, place));
        long double y = pxf_test_round(real ? company.real : PXF_I64, pxf_oracle_at(b, place));
        if (!real && y == 0 && (op == DO_FLOOR_DIV || op == DO_MOD))
            out->samples[i] = 0;
        else if (real && rules[op].ulps > 0)
            transcend(op, x, y, out, i);
        else if (type == PXF_F64)
            out->samples[i] = calculate_f64(op, (double)x, (double)y);
        else
            out->samples[i] = pxf_test_round(type, calculate_wide(op, x, y));
    }
    return true;
}

static bool compare(pxf_oracle_op op, long double a, long double b)
{
    switch (op) {
    case DO_LT:
        return a < b;
    case DO_LE:
        return a <= b;
    case DO_GT:
        return a > b;
    case DO_GE:
        return a >= b;
    case DO_EQ:
        return a == b;
    default:
        return a != b;
    }
}

bool pxf_oracle_comparison(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_value *b = call->operands[1];
    if (!pxf_oracle_broadcast(call->operands, 2, PXF_BOOL, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        out->samples[i] =
            compare(call->op, pxf_oracle_compared(a, b, place), pxf_oracle_compared(b, a, place));
    }
    return true;
}

static int64_t combine_bits(pxf_oracle_op op, pxf_type type, int64_t a, int64_t b)
{
    switch (op) {
    case DO_BIT_AND:
        return a & b;
    case DO_BIT_OR:
        return a | b;
    case DO_BIT_XOR:
        return a ^ b;
    default:
        return pxf_test_lowest(type) < 0 ? ~a : (int64_t)pxf_test_highest(type) - a;
    }
}

bool pxf_oracle_bitwise(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_value *b = call->operands[1] ? call->operands[1] : a;
    pxf_oracle_company company = pxf_oracle_company_of(call->operands, 2, false);
    pxf_type type =
        pxf_oracle_holding(pxf_oracle_counts_as(a, company), pxf_oracle_counts_as(b, company));
    if (pxf_test_is_float(type) || !pxf_oracle_broadcast(call->operands, 2, type, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        out->samples[i] = combine_bits(call->op, type, (int64_t)pxf_oracle_at(a, place),
                                       (int64_t)pxf_oracle_at(b, place));
    }
    return true;
}

bool pxf_oracle_shift(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    const pxf_oracle_value *count = call->operands[1];
    if (pxf_test_is_float(a->shape.type) || count->kind != PXF_NUMBERS ||
        pxf_test_is_float(count->shape.type))
        return false;
    pxf_oracle_value factor = pxf_oracle_copy(count);
    bool valid = true;
    for (int64_t i = 0; i < pxf_oracle_size(count); i++) {
        valid &= count->samples[i] >= 0;
        factor.samples[i] = exp2(count->samples[i]);
        valid &= call->op != DO_SHIFT_LEFT || factor.samples[i] <= INT64_MAX;
    }
    if (valid && call->op == DO_SHIFT_LEFT) {
        valid =
            pxf_oracle_evaluate(&(pxf_oracle_call){.op = DO_MUL, .operands = {a, &factor}}, out);
    } else if (valid) {
        valid = pxf_oracle_broadcast(call->operands, 2, a->shape.type, out);
        for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
            pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
            out->samples[i] = floor(pxf_oracle_at(a, place) / pxf_oracle_at(&factor, place));
        }
    }
    pxf_oracle_free(&factor);
    return valid;
}
