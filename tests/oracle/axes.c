/* Slices, statistics along an axis, `any` and `all`, and counts by pixel. Each statistic here is
 * put in terms of those in statistics.c. */
#include <math.h>

#include "oracle/rules.h"

static int32_t *side_of(pxf_shape *shape, pxf_axis axis)
{
    return axis == PXF_AXIS_X       ? &shape->width
           : axis == PXF_AXIS_Y     ? &shape->height
           : axis == PXF_AXIS_BATCH ? &shape->batch
                                    : &shape->channels;
}

static int64_t *coordinate_of(pxf_oracle_place *place, pxf_axis axis)
{
    return axis == PXF_AXIS_X       ? &place->x
           : axis == PXF_AXIS_Y     ? &place->y
           : axis == PXF_AXIS_BATCH ? &place->image
                                    : &place->channel;
}

int32_t pxf_oracle_length(pxf_shape shape, pxf_axis axis)
{
    return *side_of(&shape, axis);
}

bool pxf_oracle_slice(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_options *o = &call->options;
    pxf_shape shape = call->operands[0]->shape;
    int32_t length = *side_of(&shape, o->axis), last = o->start + (o->count - 1) * o->step;
    if (o->count < 1 || o->step == 0 || o->start < 0 || o->start >= length || last < 0 ||
        last >= length)
        return false;
    *side_of(&shape, o->axis) = o->count;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        *coordinate_of(&place, o->axis) = o->start + *coordinate_of(&place, o->axis) * o->step;
        out->samples[i] = pxf_oracle_at(call->operands[0], place);
    }
    return true;
}

/* ---- Along an axis ---- */

bool pxf_oracle_takes_axis(pxf_oracle_op op)
{
    return op == DO_COUNT || op == DO_ANY || op == DO_ALL || op == DO_MIN || op == DO_MAX ||
           op == DO_ARGMIN || op == DO_ARGMAX || (op >= DO_SUM && op <= DO_L2);
}

static pxf_type type_along(pxf_oracle_op op, pxf_type type)
{
    if (op == DO_ARGMIN || op == DO_ARGMAX)
        return PXF_I32;
    if (op == DO_COUNT || (!pxf_test_is_float(type) && (op == DO_SUM || op == DO_L1)))
        return PXF_I64;
    if (!pxf_test_is_float(type) && (op == DO_MIN || op == DO_MAX))
        return type;
    return type == PXF_F64 ? PXF_F64 : PXF_F32;
}

/* `line` is the samples along the axis, and `mask` says which of them count. */
static void reduce_line(pxf_oracle_op op, const pxf_oracle_value *line,
                        const pxf_oracle_value *mask, pxf_oracle_value *out, int64_t at)
{
    __int128 exact = 0;
    long double largest = 0;
    for (int32_t i = 0; i < line->shape.width; i++) {
        long double x = mask->samples[i] != 0 && isfinite(line->samples[i]) ? line->samples[i] : 0;
        largest = fmaxl(largest, fabsl(x));
        exact += pxf_test_is_float(line->shape.type) ? 0 : (__int128)(op == DO_L1 ? fabsl(x) : x);
    }
    pxf_oracle_value whole;
    pxf_oracle_evaluate(&(pxf_oracle_call){op, .operands = {line, [MASK_SLOT] = mask}}, &whole);
    bool sums = op == DO_SUM || op == DO_L1, is_real = pxf_test_is_float(out->shape.type);
    long double truth = sums && !is_real ? (long double)exact : whole.samples[0];
    out->samples[at] = isnan(truth) && !is_real ? 0 : pxf_test_round(out->shape.type, truth);
    out->may_overflow |= whole.may_overflow;
    if (is_real && op >= DO_SUM && !isnan(truth))
        pxf_oracle_allow(out, at, truth,
                         pxf_test_ulp(out->shape.type, truth) +
                             1e-13L * line->shape.width * largest);
    else if (is_real && truth == 0) /* an extremum keeps the sign of its zero */
        pxf_oracle_allow(out, at, 0, 0);
    pxf_oracle_free(&whole);
}

static bool reduce_along(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0], *mask = call->operands[MASK_SLOT];
    pxf_axis axis = call->options.axis;
    pxf_shape shape;
    if (!pxf_oracle_joint_shape(a, mask, &shape))
        return false;
    int32_t length = *side_of(&shape, axis);
    pxf_oracle_value line =
        pxf_oracle_create(PXF_IMAGE, (pxf_shape){shape.type, length, 1, 1, 1}, 1);
    pxf_oracle_value kept = pxf_oracle_create(PXF_IMAGE, (pxf_shape){PXF_BOOL, length, 1, 1, 1}, 1);
    *side_of(&shape, axis) = 1;
    shape.type = type_along(call->op, shape.type);
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t at = 0; at < pxf_oracle_size(out); at++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, at);
        for (int32_t i = 0; i < length; i++) {
            *coordinate_of(&place, axis) = i;
            line.samples[i] = pxf_oracle_at(a, place);
            kept.samples[i] = !mask || pxf_oracle_at(mask, place) != 0;
        }
        reduce_line(call->op, &line, &kept, out, at);
    }
    pxf_oracle_free(&line);
    pxf_oracle_free(&kept);
    return true;
}

/* ---- Counts of what is true ---- */

/* For `all` it is what makes that false. */
static bool is_counted(const pxf_oracle_call *call, pxf_oracle_place place)
{
    long double x = pxf_oracle_at(call->operands[0], place);
    if (call->operands[MASK_SLOT] && pxf_oracle_at(call->operands[MASK_SLOT], place) == 0)
        return false;
    return call->op == DO_COUNT ? isfinite(x)
           : call->op == DO_ALL ? x == 0
                                : x != 0 && (call->op != DO_ANY || isfinite(x));
}

static bool count_truths(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_shape shape;
    if (!pxf_oracle_joint_shape(call->operands[0], call->operands[MASK_SLOT], &shape))
        return false;
    int32_t together = call->options.per == PXF_PER_PIXEL ? shape.channels : 1;
    shape.type = PXF_BOOL;
    shape.channels /= together;
    pxf_oracle_value truths = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(&truths); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(shape, i);
        int32_t found = 0;
        for (int32_t c = 0; c < together; c++, place.channel++)
            found += is_counted(call, place);
        truths.samples[i] = call->op == DO_COUNT ? found == together : found > 0;
    }
    pxf_oracle_options options = {.pool = call->options.pool, .axis = call->options.axis};
    pxf_oracle_evaluate(&(pxf_oracle_call){DO_SUM, {&truths}, options}, out);
    pxf_oracle_free(&truths);
    for (int64_t i = 0; (call->op == DO_ANY || call->op == DO_ALL) && i < pxf_oracle_size(out);
         i++) {
        out->shape.type = PXF_BOOL;
        out->samples[i] = (out->samples[i] > 0) == (call->op == DO_ANY);
    }
    return true;
}

bool pxf_oracle_any_statistic(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_options *o = &call->options;
    if ((o->axis && (o->pool || !pxf_oracle_takes_axis(call->op))) ||
        (o->per && call->op != DO_COUNT && call->op != DO_COUNT_NONZERO))
        return false;
    if (o->per || call->op == DO_ANY || call->op == DO_ALL)
        return count_truths(call, out);
    return (o->axis ? reduce_along : pxf_oracle_statistic)(call, out);
}
