/* Arithmetic between plain numbers, which is Python's, and is done on the host. */
#include <math.h>

#include "ops/lowering.h"

#include "portable/prelude.h"

#include "portable/division.h"

__extension__ typedef __int128 wide;

typedef struct number {
    pxf_type type; /* bool, i64 or f64 */
    long double value;
} number;

static number whole(pxf_lowering *ctx, long double value)
{
    if (pxf_type_takes(PXF_I64, value))
        return (number){PXF_I64, value};
    pxf_ctx_refuse(ctx, "the result is not an integer within the range of i64");
    return (number){PXF_I64, 0};
}

static number real(double value)
{
    return (number){PXF_F64, value};
}

static number number_power(pxf_lowering *ctx, number a, number b)
{
    if (a.type != PXF_F64 && b.type != PXF_F64 && b.value >= 0) {
        /* Past 64 steps only the sign of 1 can still change without an overflow. */
        int64_t steps = b.value > 64 ? 64 + ((int64_t)b.value & 1) : (int64_t)b.value;
        number power = {PXF_I64, 1};
        while (steps-- > 0)
            power = whole(ctx, (long double)((wide)power.value * (wide)a.value));
        return power;
    }
    double power = pow((double)a.value, (double)b.value);
    if (!isfinite(power) && isfinite(a.value) && isfinite(b.value))
        pxf_ctx_refuse(ctx, "%Lg to the power of %Lg is no finite real number", a.value, b.value);
    return real(power);
}

static number number_floored(pxf_lowering *ctx, bool is_mod, number a, number b)
{
    if (b.value == 0)
        pxf_ctx_refuse(ctx, "division of a plain number by zero");
    if (a.type == PXF_F64 || b.type == PXF_F64) {
        double x = (double)a.value, y = (double)b.value;
        return real(is_mod ? mod_f64(x, y) : floor_div_f64(x, y));
    }
    if (!is_mod && b.value == -1)
        return whole(ctx, 0 - a.value);
    int64_t x = (int64_t)a.value, y = (int64_t)b.value;
    return (number){PXF_I64, is_mod ? mod_i64(x, y) : floor_div_i64(x, y)};
}

static number number_bits(pxf_lowering *ctx, pxf_number_op op, number a, number b)
{
    if (a.type == PXF_F64 || b.type == PXF_F64) {
        pxf_ctx_refuse(ctx, "it takes integers and bools, not floats");
        return a;
    }
    int64_t x = (int64_t)a.value, y = (int64_t)b.value;
    if (op == PXF_NUMBER_NOT)
        return (number){PXF_I64, ~x};
    if (op == PXF_NUMBER_SHL || op == PXF_NUMBER_SHR) {
        if (y < 0)
            pxf_ctx_refuse(ctx, "`count` is negative");
        int count = y < 0 || y > 64 ? 64 : (int)y;
        return whole(ctx, floorl(ldexpl(a.value, op == PXF_NUMBER_SHL ? count : -count)));
    }
    int64_t bits = op == PXF_NUMBER_AND ? x & y : op == PXF_NUMBER_OR ? x | y : x ^ y;
    return (number){a.type == b.type ? a.type : PXF_I64, bits};
}

static number number_extreme(pxf_number_op op, number a, number b)
{
    pxf_type type = a.type > b.type ? a.type : b.type;
    bool below = a.value < b.value || (a.value == b.value && signbit(a.value));
    long double value = below == (op == PXF_NUMBER_MIN) ? a.value : b.value;
    if (type != PXF_F64)
        return (number){type, value};
    return real(isnan(a.value) || isnan(b.value) ? NAN : (double)value);
}

static number number_one(pxf_lowering *ctx, pxf_number_op op, number a, number b)
{
    bool reals = a.type == PXF_F64 || b.type == PXF_F64;
    double x = (double)a.value, y = (double)b.value;
    switch (op) {
    case PXF_NUMBER_ADD:
        return reals ? real(x + y) : whole(ctx, a.value + b.value);
    case PXF_NUMBER_SUB:
        return reals ? real(x - y) : whole(ctx, a.value - b.value);
    case PXF_NUMBER_MUL:
        return reals ? real(x * y) : whole(ctx, (long double)((wide)a.value * (wide)b.value));
    case PXF_NUMBER_DIV:
        if (y == 0)
            pxf_ctx_refuse(ctx, "division of a plain number by zero; write `inf` or `nan`");
        return real(reals || (x == a.value && y == b.value) ? x / y : (double)(a.value / b.value));
    case PXF_NUMBER_FLOOR_DIV:
    case PXF_NUMBER_MOD:
        return number_floored(ctx, op == PXF_NUMBER_MOD, a, b);
    case PXF_NUMBER_POW:
        return number_power(ctx, a, b);
    case PXF_NUMBER_MIN:
    case PXF_NUMBER_MAX:
        return number_extreme(op, a, b);
    case PXF_NUMBER_NEG:
        return reals ? real(-x) : whole(ctx, 0 - a.value);
    case PXF_NUMBER_ABS:
        return reals ? real(fabs(x)) : whole(ctx, fabsl(a.value));
    case PXF_NUMBER_FLOOR:
        return whole(ctx, floorl(a.value));
    case PXF_NUMBER_CEIL:
        return whole(ctx, ceill(a.value));
    case PXF_NUMBER_ROUND:
        return whole(ctx, a.value - remainderl(a.value, 1));
    case PXF_NUMBER_LT:
        return (number){PXF_BOOL, a.value < b.value};
    case PXF_NUMBER_LE:
        return (number){PXF_BOOL, a.value <= b.value};
    case PXF_NUMBER_GT:
        return (number){PXF_BOOL, a.value > b.value};
    case PXF_NUMBER_GE:
        return (number){PXF_BOOL, a.value >= b.value};
    case PXF_NUMBER_EQ:
        return (number){PXF_BOOL, a.value == b.value};
    case PXF_NUMBER_NE:
        return (number){PXF_BOOL, a.value != b.value};
    default:
        return number_bits(ctx, op, a, b);
    }
}

void pxf_ctx_evaluate_numbers(pxf_lowering *ctx)
{
    pxf_lowered *out = ctx->out;
    int second = pxf_ctx_has(ctx, 1) ? 1 : 0;
    const pxf_lowered *a = pxf_ctx_argument(ctx, 0), *b = pxf_ctx_argument(ctx, second);
    out->flat_list = a->flat_list || b->flat_list;

    int32_t count = out->info.shape.channels;
    pxf_type *type = &out->info.shape.type;
    out->first_param = ctx->ir->params.count;
    /* The first pass finds the type that holds all results, and the second keeps them in it. */
    for (int32_t i = 0; ctx->status == PXF_OK && i < 2 * count; i++) {
        number result =
            number_one(ctx, ctx->op->on_numbers,
                       (number){a->info.shape.type, pxf_ctx_number(ctx, 0, i % count)},
                       (number){b->info.shape.type, pxf_ctx_number(ctx, second, i % count)});
        *type = result.type > *type ? result.type : *type;
        if (i >= count)
            pxf_ir_add_param(ctx->ir, *type == PXF_F64
                                          ? (pxf_ir_number){.f = (double)result.value}
                                          : (pxf_ir_number){.i = (int64_t)result.value});
    }
}
