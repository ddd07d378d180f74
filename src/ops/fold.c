/* Arithmetic between plain numbers, which is Python's, and is done on the host. */
#include <math.h>

#include "ops/site.h"

__extension__ typedef __int128 wide;

typedef struct number {
    pxf_type type; /* bool, i64 or f64 */
    long double value;
} number;

static number whole(pxf_site *site, long double value)
{
    if (pxf_type_takes(PXF_I64, value))
        return (number){PXF_I64, value};
    pxf_site_refuse(site, "the result is not an integer within the range of i64");
    return (number){PXF_I64, 0};
}

static number real(double value)
{
    return (number){PXF_F64, value};
}

static number fold_power(pxf_site *site, number a, number b)
{
    if (a.type != PXF_F64 && b.type != PXF_F64 && b.value >= 0) {
        /* Past 64 steps only the sign of 1 can still change without an overflow. */
        int64_t steps = b.value > 64 ? 64 + ((int64_t)b.value & 1) : (int64_t)b.value;
        number power = {PXF_I64, 1};
        while (steps-- > 0)
            power = whole(site, (long double)((wide)power.value * (wide)a.value));
        return power;
    }
    double power = pow((double)a.value, (double)b.value);
    if (!isfinite(power) && isfinite(a.value) && isfinite(b.value))
        pxf_site_refuse(site, "%Lg to the power of %Lg is no finite real number", a.value, b.value);
    return real(power);
}

static number fold_bits(pxf_site *site, pxf_fold fold, number a, number b)
{
    if (a.type == PXF_F64 || b.type == PXF_F64) {
        pxf_site_refuse(site, "it takes integers and bools, not floats");
        return a;
    }
    int64_t x = (int64_t)a.value, y = (int64_t)b.value;
    if (fold == PXF_FOLD_NOT)
        return (number){PXF_I64, ~x};
    if (fold == PXF_FOLD_SHL || fold == PXF_FOLD_SHR) {
        if (y < 0)
            pxf_site_refuse(site, "`count` is negative");
        int count = y < 0 || y > 64 ? 64 : (int)y;
        return whole(site, floorl(ldexpl(a.value, fold == PXF_FOLD_SHL ? count : -count)));
    }
    int64_t bits = fold == PXF_FOLD_AND ? x & y : fold == PXF_FOLD_OR ? x | y : x ^ y;
    return (number){a.type == b.type ? a.type : PXF_I64, bits};
}

static number fold_extreme(pxf_fold fold, number a, number b)
{
    pxf_type type = a.type > b.type ? a.type : b.type;
    bool below = a.value < b.value || (a.value == b.value && signbit(a.value));
    long double value = below == (fold == PXF_FOLD_MIN) ? a.value : b.value;
    if (type != PXF_F64)
        return (number){type, value};
    return real(isnan(a.value) || isnan(b.value) ? NAN : (double)value);
}

static number fold_one(pxf_site *site, pxf_fold fold, number a, number b)
{
    bool reals = a.type == PXF_F64 || b.type == PXF_F64;
    double x = (double)a.value, y = (double)b.value;
    switch (fold) {
    case PXF_FOLD_ADD:
        return reals ? real(x + y) : whole(site, a.value + b.value);
    case PXF_FOLD_SUB:
        return reals ? real(x - y) : whole(site, a.value - b.value);
    case PXF_FOLD_MUL:
        return reals ? real(x * y) : whole(site, (long double)((wide)a.value * (wide)b.value));
    case PXF_FOLD_DIV:
        if (y == 0)
            pxf_site_refuse(site, "division of a plain number by zero; write `inf` or `nan`");
        return real(reals || (x == a.value && y == b.value) ? x / y : (double)(a.value / b.value));
    case PXF_FOLD_POW:
        return fold_power(site, a, b);
    case PXF_FOLD_MIN:
    case PXF_FOLD_MAX:
        return fold_extreme(fold, a, b);
    case PXF_FOLD_NEG:
        return reals ? real(-x) : whole(site, 0 - a.value);
    case PXF_FOLD_ABS:
        return reals ? real(fabs(x)) : whole(site, fabsl(a.value));
    case PXF_FOLD_FLOOR:
        return whole(site, floorl(a.value));
    case PXF_FOLD_CEIL:
        return whole(site, ceill(a.value));
    case PXF_FOLD_ROUND:
        return whole(site, a.value - remainderl(a.value, 1));
    case PXF_FOLD_LT:
        return (number){PXF_BOOL, a.value < b.value};
    case PXF_FOLD_LE:
        return (number){PXF_BOOL, a.value <= b.value};
    case PXF_FOLD_GT:
        return (number){PXF_BOOL, a.value > b.value};
    case PXF_FOLD_GE:
        return (number){PXF_BOOL, a.value >= b.value};
    case PXF_FOLD_EQ:
        return (number){PXF_BOOL, a.value == b.value};
    case PXF_FOLD_NE:
        return (number){PXF_BOOL, a.value != b.value};
    default:
        return fold_bits(site, fold, a, b);
    }
}

void pxf_site_fold(pxf_site *site)
{
    pxf_lowered *out = site->out;
    int second = pxf_site_has(site, 1) ? 1 : 0;
    const pxf_lowered *a = pxf_site_argument(site, 0), *b = pxf_site_argument(site, second);
    out->flat_list = a->flat_list || b->flat_list;

    number results[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < out->info.shape.channels; c++) {
        results[c] = fold_one(site, site->node->op->fold,
                              (number){a->info.shape.type, pxf_site_number(site, 0, c)},
                              (number){b->info.shape.type, pxf_site_number(site, second, c)});
        if (results[c].type > out->info.shape.type)
            out->info.shape.type = results[c].type;
    }
    out->first_param = site->flow->params.count;
    for (int32_t c = 0; site->status == PXF_OK && c < out->info.shape.channels; c++)
        pxf_flow_add_param(site->flow, out->info.shape.type == PXF_F64
                                           ? (pxf_ir_number){.f = (double)results[c].value}
                                           : (pxf_ir_number){.i = (int64_t)results[c].value});
}
