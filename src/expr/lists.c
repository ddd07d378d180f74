/* Turns the lists of an expression into the values that operations take. */
#include <stdlib.h>

#include "base/error.h"
#include "base/types.h"
#include "expr/item.h"
#include "run/pipeline.h"

/* The numbers of a list, row after row, read both ways. */
typedef struct numbers {
    double *reals;
    int64_t *integers; /* meaningless once any number is a real */
    size_t count;
    bool any_real;
    pxf_list_use use;
} numbers;

static pxf_status refuse_item(const char *text, const pxf_item *item, pxf_kind kind,
                              pxf_list_use use)
{
    if (use == PXF_LIST_OF_TAPS || use == PXF_LIST_OF_MATRICES)
        return PXF_REFUSE_AT(text, item->span.start, "`%s` holds plain numbers, or rows of them",
                             use == PXF_LIST_OF_TAPS ? "kernel" : "matrix");
    return PXF_REFUSE_AT(text, item->span.start,
                         "a list that is an operand holds plain numbers, or rows of them%s",
                         kind ? "; merge(x, y, ...) joins channels" : "");
}

static pxf_status read_row(const char *text, const pxf_sequence *row, numbers *out)
{
    for (size_t i = 0; i < row->count; i++, out->count++) {
        const pxf_item *item = &row->items[i];
        pxf_value_info info = {0};
        if (item->value.pipeline)
            PXF_TRY(pxf_describe(item->value, &info));
        if (info.kind != PXF_NUMBERS || info.shape.channels != 1)
            return refuse_item(text, item, info.kind, out->use);
        pxf_value_fix(item->value);
        PXF_TRY(pxf_read(item->value, NULL, &out->reals[out->count], 1));
        if (pxf_type_is_float(info.shape.type))
            out->any_real = true;
        else
            PXF_TRY(pxf_read_ints(item->value, NULL, &out->integers[out->count], 1));
    }
    return PXF_OK;
}

static pxf_status read_rows(const char *text, const pxf_sequence *rows, numbers *out)
{
    size_t columns = rows->items[0].sequence->count;
    bool is_kernel = out->use == PXF_LIST_OF_TAPS;
    size_t most = is_kernel ? PXF_MAX_KERNEL_SIDE : PXF_MAX_CHANNELS;
    const char *whose = is_kernel ? " in `kernel`" : "";
    if (columns < 1 || columns > most)
        return PXF_REFUSE_AT(text, rows->items[0].span.start,
                             "a row%s has 1 to %zu numbers, not %zu", whose, most, columns);
    for (size_t i = 0; i < rows->count; i++) {
        const pxf_item *row = &rows->items[i];
        if (!row->sequence || row->sequence->count != columns)
            return PXF_REFUSE_AT(text, row->span.start, "expected a row of %zu%s, like the first",
                                 columns, whose);
        PXF_TRY(read_row(text, row->sequence, out));
    }
    return PXF_OK;
}

/* How many rows of three an item has, if it is a list of such rows. */
static size_t matrix_rows(const pxf_item *item)
{
    const pxf_sequence *rows = item->sequence;
    bool fits =
        rows && rows->depth == 2 && rows->items[0].sequence && rows->items[0].sequence->count == 3;
    return fits ? rows->count : 0;
}

/* Each matrix becomes one row, of 6 or 9. */
static pxf_status read_matrices(const char *text, const pxf_sequence *matrices, numbers *out)
{
    for (size_t i = 0; i < matrices->count; i++) {
        const pxf_item *matrix = &matrices->items[i];
        size_t rows = matrix_rows(matrix);
        if ((rows != 2 && rows != 3) || rows != matrix_rows(matrices->items))
            return PXF_REFUSE_AT(text, matrix->span.start,
                                 "the matrices of a list are all 2x3, or all 3x3");
        PXF_TRY(read_rows(text, matrix->sequence, out));
    }
    return PXF_OK;
}

/* A table's type is that of the result. Boxes and colours must not be rounded on the way. Kernels
 * and matrices all have one type, so that those of one size share their compiled code. */
static pxf_type stored_type(const numbers *all)
{
    if (all->any_real || all->use == PXF_LIST_OF_TAPS || all->use == PXF_LIST_OF_MATRICES)
        return all->use == PXF_LIST_OF_ENTRIES ? PXF_F32 : PXF_F64;
    int64_t lowest = 0, highest = 0;
    for (size_t i = 0; i < all->count; i++) {
        lowest = all->integers[i] < lowest ? all->integers[i] : lowest;
        highest = all->integers[i] > highest ? all->integers[i] : highest;
    }
    return pxf_type_for_range(lowest, highest);
}

static void pack(const numbers *all, pxf_type type, void *out)
{
    size_t size = pxf_type_size(type);
    for (size_t i = 0; i < all->count; i++) {
        if (type == PXF_F32)
            ((float *)out)[i] = (float)all->reals[i];
        else if (type == PXF_F64)
            ((double *)out)[i] = all->reals[i];
        else if (size == 1)
            ((uint8_t *)out)[i] = (uint8_t)all->integers[i];
        else if (size == 2)
            ((uint16_t *)out)[i] = (uint16_t)all->integers[i];
        else if (size == 4)
            ((uint32_t *)out)[i] = (uint32_t)all->integers[i];
        else
            ((int64_t *)out)[i] = all->integers[i];
    }
}

static pxf_status add_rows(pxf_pipeline *pipeline, const numbers *all, size_t rows, pxf_value *out)
{
    pxf_type type = stored_type(all);
    void *packed = calloc(all->count + 1, pxf_type_size(type));
    if (!packed)
        return PXF_OUT_OF_MEMORY();
    pack(all, type, packed);
    *out = pxf_input_list(pipeline, &(pxf_list){.data = packed,
                                                .type = type,
                                                .rows = (int32_t)rows,
                                                .columns = (int32_t)(all->count / rows)});
    free(packed);
    return PXF_OK;
}

static pxf_status add_numbers(const char *text, pxf_pipeline *pipeline, pxf_sequence *sequence,
                              numbers *all)
{
    if (sequence->items[0].sequence) {
        bool has_matrices = all->use == PXF_LIST_OF_MATRICES && sequence->depth > 2;
        PXF_TRY((has_matrices ? read_matrices : read_rows)(text, sequence, all));
        return add_rows(pipeline, all, sequence->count, &sequence->value);
    }
    PXF_TRY(read_row(text, sequence, all));
    sequence->value = all->any_real ? pxf_reals(pipeline, all->reals, all->count)
                                    : pxf_ints(pipeline, all->integers, all->count);
    return PXF_OK;
}

pxf_status pxf_sequence_to_value(const char *text, pxf_pipeline *pipeline, pxf_sequence *sequence,
                                 pxf_list_use use)
{
    if (sequence->value.pipeline && sequence->use == use)
        return PXF_OK;
    sequence->use = use;
    if (sequence->count == 0) { /* only rectangles can be none at all */
        sequence->value = pxf_input_list(pipeline, &(pxf_list){.type = PXF_I32, .columns = 4});
        return PXF_OK;
    }
    numbers all = {.reals = calloc(sequence->size, sizeof(double)),
                   .integers = calloc(sequence->size, sizeof(int64_t)),
                   .use = use};
    pxf_status status = all.reals && all.integers ? add_numbers(text, pipeline, sequence, &all)
                                                  : PXF_OUT_OF_MEMORY();
    free(all.reals);
    free(all.integers);
    return status;
}
