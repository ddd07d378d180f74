/* The rules for the types of results. */
#include "oracle/rules.h"

/* From small to large, with unsigned first because it wins a tie. */
static const pxf_type by_size[] = {PXF_BOOL, PXF_U8,  PXF_I8,  PXF_U16, PXF_I16, PXF_F16,
                                   PXF_BF16, PXF_U32, PXF_I32, PXF_F32, PXF_I64, PXF_F64};

static bool holds_range(pxf_type type, long double lowest, long double highest)
{
    return pxf_test_lowest(type) <= lowest && highest <= pxf_test_highest(type);
}

pxf_type pxf_oracle_type_for(long double lowest, long double highest)
{
    for (size_t i = 1; i < COUNT_OF(by_size); i++)
        if (!pxf_test_is_float(by_size[i]) && holds_range(by_size[i], lowest, highest))
            return by_size[i];
    return PXF_I64;
}

static bool holds(pxf_type type, pxf_type other)
{
    if (!other)
        return true;
    if (pxf_test_is_float(other))
        return type == other ||
               (pxf_test_is_float(type) && pxf_type_size(type) > pxf_type_size(other));
    return holds_range(type, pxf_test_lowest(other), pxf_test_highest(other)) &&
           pxf_test_ulp(type, pxf_test_highest(other)) <= 1;
}

pxf_type pxf_oracle_holding_all(const pxf_type types[4])
{
    for (size_t i = 0; i < COUNT_OF(by_size); i++) {
        int held = 0;
        while (held < 4 && holds(by_size[i], types[held]))
            held++;
        if (held == 4)
            return by_size[i];
    }
    return PXF_F64;
}

pxf_type pxf_oracle_holding(pxf_type a, pxf_type b)
{
    return pxf_oracle_holding_all((pxf_type[4]){a, b});
}

pxf_oracle_company pxf_oracle_company_of(const pxf_oracle_value *const *operands, int count,
                                         bool on_pixels)
{
    pxf_type images = 0;
    pxf_type statistics = 0;
    bool f64_image = false;
    bool wide_integers = false;
    for (int i = 0; i < count; i++) {
        if (pxf_oracle_is_image(operands[i])) {
            images = pxf_oracle_holding(images, operands[i]->shape.type);
            f64_image |= operands[i]->shape.type == PXF_F64;
            wide_integers |= !pxf_test_is_float(operands[i]->shape.type) &&
                             pxf_type_size(operands[i]->shape.type) >= 4;
        } else if (operands[i] && operands[i]->kind == PXF_STATISTIC) {
            statistics = pxf_oracle_holding(statistics, operands[i]->shape.type);
        }
    }
    f64_image |= wide_integers && pxf_test_is_float(statistics);
    return (pxf_oracle_company){.anchor = images ? images : statistics,
                                .real = f64_image || !(images || on_pixels) ? PXF_F64 : PXF_F32,
                                .float_image = pxf_test_is_float(images)};
}

pxf_type pxf_oracle_counts_as(const pxf_oracle_value *value, pxf_oracle_company company)
{
    pxf_type type = value->shape.type;
    if (value->kind == PXF_IMAGE)
        return type;
    if (company.float_image || pxf_test_is_float(type))
        return company.real;
    if (value->kind != PXF_NUMBERS || type == PXF_BOOL)
        return type;
    long double lowest = INFINITY;
    long double highest = -INFINITY;
    for (int64_t i = 0; i < pxf_oracle_size(value); i++) {
        lowest = fminl(lowest, value->samples[i]);
        highest = fmaxl(highest, value->samples[i]);
    }
    pxf_type anchor = company.anchor;
    if (anchor > PXF_BOOL && !pxf_test_is_float(anchor) && holds_range(anchor, lowest, highest))
        return anchor;
    return pxf_oracle_type_for(lowest, highest);
}

long double pxf_oracle_compared(const pxf_oracle_value *value, const pxf_oracle_value *other,
                                pxf_oracle_place place)
{
    long double sample = pxf_oracle_reading(value, place);
    if (value->kind == PXF_IMAGE || other->kind != PXF_IMAGE ||
        !pxf_test_is_float(other->shape.type))
        return sample;
    return pxf_test_round(other->shape.type == PXF_F64 ? PXF_F64 : PXF_F32, sample);
}

bool pxf_oracle_fits(const pxf_oracle_value *value, pxf_type type)
{
    if (!value || value->kind == PXF_STATISTIC) /* it is cast */
        return true;
    if (value->kind == PXF_IMAGE)
        return pxf_oracle_holding(type, value->shape.type) == type;
    for (int64_t i = 0; i < pxf_oracle_size(value); i++) {
        long double sample = value->samples[i];
        long double stored = pxf_test_round(type, sample);
        if (pxf_test_is_float(type) ? isinf(stored) && !isinf(sample) : stored != sample)
            return false;
    }
    return true;
}
