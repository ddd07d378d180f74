/* Values: their memory, broadcasting and tolerances. */
#include <stdlib.h>
#include <string.h>

#include "oracle/rules.h"

static long double *copy_samples(const pxf_oracle_value *value)
{
    size_t size = (size_t)pxf_oracle_size(value);
    return memcpy(pxf_test_alloc(size, sizeof(long double)), value->samples,
                  size * sizeof(long double));
}

pxf_oracle_value pxf_oracle_create(pxf_kind kind, pxf_shape shape, int64_t entries)
{
    pxf_oracle_value value = {.kind = kind, .shape = shape, .entries = entries};
    value.samples = pxf_test_alloc((size_t)pxf_oracle_size(&value), sizeof(long double));
    return value;
}

pxf_oracle_value pxf_oracle_copy(const pxf_oracle_value *value)
{
    return (pxf_oracle_value){.kind = value->kind,
                              .shape = value->shape,
                              .entries = value->entries,
                              .flat_list = value->flat_list,
                              .straight = value->straight,
                              .samples = copy_samples(value)};
}

void pxf_oracle_free(pxf_oracle_value *value)
{
    free(value->samples);
    free(value->low);
    free(value->high);
    *value = (pxf_oracle_value){0};
}

int64_t pxf_oracle_box_count(const pxf_oracle_value *boxes)
{
    pxf_shape shape = boxes->shape;
    int64_t size = pxf_oracle_size(boxes);
    bool in_rows = shape.width == 4 && shape.channels == 1;
    bool in_pixels = shape.height == 1 && shape.channels == 4;
    bool flat = boxes->kind == PXF_NUMBERS && size % 4 == 0;
    return size == 0 || in_rows || in_pixels || flat ? size / 4 : -1;
}

bool pxf_oracle_is_index(const pxf_oracle_value *index, int64_t boxes, int32_t batch)
{
    if (!index)
        return true;
    for (int64_t i = 0; index->kind != PXF_IMAGE && i < pxf_oracle_size(index); i++)
        if (!pxf_oracle_is_in_batch(index->samples[i], batch))
            return false;
    return pxf_oracle_size(index) == boxes;
}

static bool widen(int32_t *size, int32_t other)
{
    if (*size == 1)
        *size = other;
    return other == 1 || other == *size;
}

bool pxf_oracle_broadcast(const pxf_oracle_value *const *operands, int count, pxf_type type,
                          pxf_oracle_value *out)
{
    pxf_kind kind = PXF_STATISTIC;
    pxf_shape shape = {type, 1, 1, 1, 1};
    for (int i = 0; i < count; i++) {
        if (!operands[i])
            continue;
        pxf_shape other = operands[i]->shape;
        if (operands[i]->kind == PXF_IMAGE) {
            if (!widen(&shape.width, other.width) || !widen(&shape.height, other.height))
                return false;
            kind = PXF_IMAGE;
        } else if (operands[i]->kind != PXF_NUMBERS && operands[i]->kind != PXF_STATISTIC) {
            return false;
        }
        if (!widen(&shape.channels, other.channels) || !widen(&shape.batch, other.batch))
            return false;
    }
    if (shape.channels > PXF_MAX_CHANNELS)
        return false;
    *out = pxf_oracle_create(kind, shape, 1);
    return true;
}

bool pxf_oracle_joint_shape(const pxf_oracle_value *a, const pxf_oracle_value *other,
                            pxf_shape *out)
{
    pxf_oracle_value joint = {0};
    bool valid =
        pxf_oracle_broadcast((const pxf_oracle_value *[]){a, other}, 2, a->shape.type, &joint);
    *out = joint.shape;
    pxf_oracle_free(&joint);
    return valid;
}

bool pxf_oracle_create_sized(pxf_shape shape, int64_t width, int64_t height, pxf_oracle_value *out)
{
    if (width < 1 || height < 1)
        return false;
    shape.width = (int32_t)width;
    shape.height = (int32_t)height;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    return true;
}

void pxf_oracle_allow_between(pxf_oracle_value *value, int64_t index, long double low,
                              long double high)
{
    if (!value->low) {
        int64_t size = pxf_oracle_size(value);
        value->low = pxf_test_alloc((size_t)size, sizeof(long double));
        value->high = pxf_test_alloc((size_t)size, sizeof(long double));
        for (int64_t i = 0; i < size; i++)
            value->low[i] = 1; /* above `high`: nothing else is allowed */
    }
    value->low[index] = low;
    value->high[index] = high;
}

void pxf_oracle_allow(pxf_oracle_value *value, int64_t index, long double truth, long double slack)
{
    truth = isinf(slack) ? 0 : truth;
    pxf_oracle_allow_between(value, index, truth - slack, truth + slack);
}

static bool allows(const pxf_oracle_value *expected, int64_t index, long double actual)
{
    if (pxf_test_same(expected->samples[index], actual))
        return true;
    if (!expected->low || expected->low[index] > expected->high[index])
        return false;
    long double low = expected->low[index];
    long double high = expected->high[index];
    if (isfinite(actual))
        return low <= actual && actual <= high;
    pxf_type type = expected->kind == PXF_SUMMARY ? PXF_F64 : expected->shape.type;
    return expected->may_overflow || (isinf(low) && isinf(high)) ||
           actual == pxf_test_round(type, low) || actual == pxf_test_round(type, high);
}

int64_t pxf_oracle_mismatch(const pxf_oracle_value *expected, const pxf_oracle_value *actual)
{
    for (int64_t i = 0, size = pxf_oracle_size(expected); i < size; i++)
        if (!allows(expected, i, actual->samples[i]))
            return i;
    return -1;
}
