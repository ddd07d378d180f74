/* The types that scalars count as. An image has its own type; a number or a statistic adapts to the
 * images beside it, so that `a * 0.5` and `a - a.mean()` do not widen an f32 image. */
#include <math.h>

#include "ops/site.h"

long double pxf_site_number(const pxf_site *site, int place, int32_t i)
{
    pxf_lowered *numbers = pxf_site_argument(site, place);
    numbers->inspected = true;
    i = numbers->info.shape.channels == 1 ? 0 : i;
    pxf_ir_number number = site->flow->params.items[numbers->first_param + i];
    return numbers->info.shape.type == PXF_F64 ? (long double)number.f : (long double)number.i;
}

pxf_ir_value pxf_site_lane(const pxf_site *site, int place, int32_t c)
{
    const pxf_lowered *operand = pxf_site_argument(site, place);
    c = operand->info.shape.channels == 1 ? 0 : c;
    if (operand->info.kind != PXF_NUMBERS)
        return operand->lanes[c];
    pxf_type type = operand->info.shape.type == PXF_F64 ? PXF_F64 : PXF_I64;
    return ir_param(site->flow, type, operand->first_param + c);
}

pxf_ir_value pxf_site_present(const pxf_site *site, int place, int32_t c)
{
    if (!pxf_site_has_operand(site, place))
        return PXF_IR_NONE;
    const pxf_lowered *operand = pxf_site_argument(site, place);
    return operand->present[0] ? operand->present[operand->info.shape.channels == 1 ? 0 : c]
                               : PXF_IR_NONE;
}

static pxf_ir_value nan_unless(pxf_flow *f, pxf_ir_value present, pxf_ir_value value)
{
    pxf_type type = ir_type(f, value);
    if (present == PXF_IR_NONE || !pxf_type_is_float(type))
        return value;
    return pxf_emit_select(f, present, value, pxf_emit_hole(f, type));
}

pxf_ir_value pxf_site_lane_as(const pxf_site *site, int place, int32_t c, pxf_type type)
{
    pxf_ir_value value = pxf_emit_cast(site->flow, pxf_site_lane(site, place, c), type);
    pxf_ir_value present = pxf_site_present(site, place, c);
    if (type == PXF_BOOL) /* a NaN is not zero */
        return pxf_emit_select(site->flow, present, value, ir_int(site->flow, PXF_BOOL, true));
    return nan_unless(site->flow, present, value);
}

void pxf_site_set_lane(pxf_site *site, int32_t c, pxf_ir_value value, pxf_ir_value present)
{
    pxf_flow *f = site->flow;
    pxf_lowered *out = site->out;
    out->lanes[c] = nan_unless(f, present, value);
    if (present == PXF_IR_NONE || out->info.kind != PXF_STATISTIC ||
        pxf_type_is_float(ir_type(f, value)))
        return;
    for (int32_t other = 0; other < out->info.shape.channels; other++)
        out->present[other] = out->present[other] ? out->present[other] : ir_int(f, PXF_BOOL, true);
    out->present[c] = present;
}

pxf_ir_value pxf_site_condition(const pxf_site *site, int place, int32_t c)
{
    if (!pxf_site_has(site, place))
        return PXF_IR_NONE;
    return pxf_emit_cast(site->flow, pxf_site_lane(site, place, c), PXF_BOOL);
}

bool pxf_type_takes(pxf_type type, long double number)
{
    if (type == PXF_F16) /* these limits are half a step past the largest finite number */
        return !isfinite(number) || fabsl(number) < 65520;
    if (type == PXF_F32)
        return !isfinite(number) || fabsl(number) < 0x1.ffffffp127L;
    return type == PXF_F64 || (number == floorl(number) && number >= pxf_type_lowest(type) &&
                               number <= pxf_type_highest(type));
}

pxf_type pxf_site_numbers_type(const pxf_site *site, int place)
{
    pxf_shape shape = pxf_site_argument(site, place)->info.shape;
    if (shape.type != PXF_I64)
        return shape.type == PXF_F64 ? PXF_F32 : PXF_BOOL;
    int64_t lowest = 0, highest = 0;
    for (int32_t i = 0; i < shape.channels; i++) {
        int64_t number = (int64_t)pxf_site_number(site, place, i);
        lowest = number < lowest ? number : lowest;
        highest = number > highest ? number : highest;
    }
    return pxf_type_for_range(lowest, highest);
}

static bool takes_part(const pxf_site *site, int place)
{
    return pxf_site_has_operand(site, place) && !(site->node->op->conditions & 1U << place);
}

/* The type that holds the operands of one kind; 0 if there are none. */
static pxf_type type_of_kind(const pxf_site *site, pxf_kind kind)
{
    pxf_type type = 0;
    for (int place = 0; place < PXF_MAX_PARAMETERS; place++) {
        if (!takes_part(site, place) || pxf_site_argument(site, place)->info.kind != kind)
            continue;
        pxf_type own = pxf_site_argument(site, place)->info.shape.type;
        type = type ? pxf_type_holding(type, own) : own;
    }
    return type;
}

pxf_type pxf_site_real_type(const pxf_site *site)
{
    bool wide = site->out->info.kind != PXF_IMAGE, wide_integers = false, float_statistic = false;
    for (int place = 0; place < PXF_MAX_PARAMETERS; place++) {
        if (!takes_part(site, place))
            continue;
        const pxf_value_info *info = &pxf_site_argument(site, place)->info;
        bool is_float = pxf_type_is_float(info->shape.type);
        if (info->kind == PXF_IMAGE && pxf_type_holding(info->shape.type, PXF_F32) == PXF_F64)
            *(is_float ? &wide : &wide_integers) = true;
        float_statistic |= info->kind == PXF_STATISTIC && is_float;
    }
    return wide || (wide_integers && float_statistic) ? PXF_F64 : PXF_F32;
}

static pxf_type counts_as(const pxf_site *site, int place)
{
    const pxf_value_info *info = &pxf_site_argument(site, place)->info;
    if (info->kind == PXF_IMAGE)
        return info->shape.type;
    pxf_type beside = type_of_kind(site, PXF_IMAGE);
    if (pxf_type_is_float(info->shape.type) || pxf_type_is_float(beside))
        return pxf_site_real_type(site);
    if (info->kind == PXF_STATISTIC || info->shape.type == PXF_BOOL)
        return info->shape.type;

    beside = beside ? beside : type_of_kind(site, PXF_STATISTIC);
    bool fits = beside && beside != PXF_BOOL && !pxf_type_is_float(beside);
    for (int32_t i = 0; fits && i < info->shape.channels; i++)
        fits = pxf_type_takes(beside, pxf_site_number(site, place, i));
    return fits ? beside : pxf_site_numbers_type(site, place);
}

pxf_operand pxf_site_operand(const pxf_site *site, int place, int32_t c)
{
    if (site->node->op->conditions & 1U << place) {
        pxf_ir_value condition = pxf_site_condition(site, place, c);
        return (pxf_operand){condition, condition};
    }
    if (!takes_part(site, place))
        return (pxf_operand){PXF_IR_NONE, PXF_IR_NONE};
    pxf_ir_value raw = pxf_site_lane(site, place, c);
    pxf_type type = counts_as(site, place);
    bool fits = ir_type(site->flow, raw) == PXF_I64 && type != PXF_BOOL;
    return (pxf_operand){(fits ? ir_convert : pxf_emit_cast)(site->flow, raw, type), raw};
}

void pxf_site_operands(const pxf_site *site, int32_t c, pxf_operand in[PXF_MAX_PARAMETERS])
{
    for (int place = 0; place < PXF_MAX_PARAMETERS; place++)
        in[place] = pxf_site_operand(site, place, c);
}

pxf_ir_value pxf_site_comparand(const pxf_site *site, pxf_operand operand, pxf_operand other)
{
    bool rounded = pxf_type_is_float(ir_type(site->flow, operand.value));
    return rounded && !pxf_type_is_float(ir_type(site->flow, other.value)) ? operand.raw
                                                                           : operand.value;
}

pxf_ir_value pxf_site_sample_of(pxf_site *site, int place, int32_t c, pxf_type type)
{
    const pxf_value_info *info = &pxf_site_argument(site, place)->info;
    const char *name = pxf_site_name(site, place);
    if (info->kind == PXF_IMAGE && pxf_type_holding(type, info->shape.type) != type)
        return pxf_site_refuse(site, "`%s` is %s, which %s cannot hold; `cast` one of them", name,
                               pxf_type_name(info->shape.type), pxf_type_name(type));
    for (int32_t i = 0; info->kind == PXF_NUMBERS && i < info->shape.channels; i++) {
        long double number = pxf_site_number(site, place, i);
        if (!pxf_type_takes(type, number))
            return pxf_site_refuse(site, "`%s` is %.15Lg, which %s cannot hold; `cast` the image",
                                   name, number, pxf_type_name(type));
    }
    return pxf_site_lane_as(site, place, c, type);
}

pxf_ir_value pxf_site_white(const pxf_site *site, int place, pxf_type work)
{
    const pxf_lowered *operand = pxf_site_argument(site, place);
    if (!operand->meta.white)
        return ir_int(site->flow, work, pxf_type_highest(operand->info.shape.type));
    return ir_convert(site->flow, ir_setting(site->flow, operand->meta.white), work);
}
