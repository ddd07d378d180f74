/* Operations whose result is one of their operands' samples. */
#include "oracle/rules.h"

static long double extreme(bool highest, long double a, long double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    bool a_is_lower = a < b || (a == b && signbit(a));
    return a_is_lower == highest ? b : a;
}

/* minimum, maximum and where. */
bool pxf_oracle_choice(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *const *pair = call->operands + (call->op == DO_WHERE);
    pxf_oracle_company company =
        pxf_oracle_company_of(pair, 2, pxf_oracle_is_image(call->operands[0]));
    pxf_type a_type = pxf_oracle_counts_as(pair[0], company);
    pxf_type b_type = pxf_oracle_counts_as(pair[1], company);
    pxf_type type = pxf_oracle_holding(a_type, b_type);
    if (!pxf_oracle_broadcast(call->operands, 3, type, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        long double a = pxf_test_round(type, pxf_test_round(a_type, pxf_oracle_at(pair[0], place)));
        long double b = pxf_test_round(type, pxf_test_round(b_type, pxf_oracle_at(pair[1], place)));
        if (call->op == DO_WHERE)
            out->samples[i] = pxf_oracle_at(call->operands[0], place) != 0 ? a : b;
        else
            out->samples[i] = extreme(call->op == DO_MAXIMUM, a, b);
    }
    return true;
}

/* A scalar's type is settled beside all three operands. */
bool pxf_oracle_clamp(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_oracle_company company = pxf_oracle_company_of(call->operands, 3, false);
    pxf_type own[3];
    for (int k = 0; k < 3; k++)
        own[k] = pxf_oracle_counts_as(call->operands[k], company);
    pxf_type raised = pxf_oracle_holding(own[0], own[1]);
    if (!pxf_oracle_broadcast(call->operands, 3, pxf_oracle_holding(raised, own[2]), out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        long double in[3];
        for (int k = 0; k < 3; k++)
            in[k] = pxf_test_round(own[k], pxf_oracle_at(call->operands[k], place));
        out->samples[i] =
            pxf_test_round(out->shape.type, extreme(false, extreme(true, in[0], in[1]), in[2]));
    }
    return true;
}

static bool matches(const pxf_oracle_value *const *in, pxf_oracle_place place)
{
    long double a = pxf_oracle_reading(in[0], place), old = pxf_oracle_reading(in[1], place);
    if (pxf_test_is_float(in[0]->shape.type))
        old = pxf_test_round(in[0]->shape.type, old);
    return a == old || (isnan(a) && isnan(old));
}

static long double replaced(const pxf_oracle_call *call, pxf_oracle_place place, int32_t channels)
{
    const pxf_oracle_value *const *in = call->operands;
    long double a = pxf_oracle_reading(in[0], place);
    switch (call->op) {
    case DO_FILL:
        return pxf_oracle_reading(in[1], place);
    case DO_REPLACE: {
        bool all = matches(in, place);
        pxf_oracle_place other = place;
        for (other.channel = 0; call->options.per && other.channel < channels; other.channel++)
            all &= matches(in, other);
        return all ? pxf_oracle_reading(in[2], place) : a;
    }
    case DO_THRESHOLD: {
        const pxf_oracle_value *side = a > pxf_oracle_compared(in[1], in[0], place) ? in[3] : in[2];
        return side && !isnan(a) ? pxf_oracle_reading(side, place) : a;
    }
    default:
        if (pxf_oracle_at(in[1], place) != 0)
            return a;
        if (in[2])
            return pxf_oracle_reading(in[2], place);
        return pxf_oracle_hole(in[0]->shape.type);
    }
}

/* fill, replace, threshold and mask. */
bool pxf_oracle_replacement(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_type type = call->operands[0]->shape.type;
    if (!pxf_oracle_broadcast(call->operands, 4, type, out))
        return false;
    for (int i = call->op == DO_FILL || call->op == DO_REPLACE ? 1 : 2; i < 4; i++)
        if (!pxf_oracle_fits(call->operands[i], type))
            return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++)
        out->samples[i] = pxf_test_round(
            type, replaced(call, pxf_oracle_place_of(out->shape, i), out->shape.channels));
    return true;
}

static bool is_kept(const pxf_oracle_call *call, long double x, const pxf_oracle_value *out,
                    pxf_oracle_place place)
{
    const pxf_oracle_value *const *in = call->operands;
    pxf_type type = in[0]->shape.type;
    const pxf_oracle_value *beside = type == PXF_I64 ? in[0] : out; /* no float holds every i64 */
    x = type == PXF_I64 ? pxf_oracle_at(in[0], place) : x;
    if (call->op == DO_KEEP)
        return x >= pxf_oracle_compared(in[1], beside, place) &&
               x <= pxf_oracle_compared(in[2], beside, place);
    long double marker = in[1] ? pxf_oracle_reading(in[1], place) : 0;
    if (type == PXF_I64)
        return x != marker;
    if (in[1] && in[1]->kind != PXF_IMAGE)
        marker = pxf_test_round(out->shape.type, marker);
    return isfinite(x) && x != marker;
}

/* keep and valid. */
bool pxf_oracle_keep(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_type type = pxf_test_is_float(a->shape.type)   ? a->shape.type
                    : pxf_type_size(a->shape.type) < 4 ? PXF_F32
                                                       : PXF_F64;
    if (!pxf_oracle_broadcast(call->operands, 3, type, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        long double x = pxf_test_round(type, pxf_oracle_at(a, place));
        out->samples[i] = is_kept(call, x, out, place) ? x : NAN;
    }
    return true;
}

bool pxf_oracle_lut(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0], *table = call->operands[1],
                           *fill = call->operands[2];
    pxf_shape shape;
    int32_t columns = table->shape.width;
    if (pxf_test_is_float(a->shape.type) || table->shape.height == 0 ||
        !pxf_oracle_joint_shape(a, fill, &shape) || !pxf_oracle_fits(fill, table->shape.type) ||
        (columns != 1 && shape.channels != 1 && columns != shape.channels))
        return false;
    shape.type = table->shape.type;
    shape.channels = columns > 1 ? columns : shape.channels;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        pxf_oracle_place entry = {.x = place.channel, .y = (int64_t)pxf_oracle_at(a, place)};
        if (entry.y >= 0 && entry.y < table->shape.height)
            out->samples[i] = pxf_oracle_at(table, entry);
        else
            out->samples[i] = fill ? pxf_test_round(shape.type, pxf_oracle_reading(fill, place))
                                   : pxf_oracle_hole(shape.type);
    }
    return true;
}
