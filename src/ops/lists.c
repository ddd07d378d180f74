/* Arguments that are lists, however they were given. */
#include "image/geometry.h"
#include "ops/lowering.h"

static pxf_rows rows_of_numbers(pxf_lowering *ctx, int arg, int32_t columns, bool wide)
{
    pxf_lowered *numbers = pxf_ctx_argument(ctx, arg);
    int32_t count = numbers->info.shape.channels;
    if (count % columns != 0)
        pxf_ctx_refuse(ctx, "`%s` has %d numbers, which are not rows of %d", pxf_ctx_name(ctx, arg),
                       count, columns);
    numbers->inspected = true; /* a run reads a copy, which a change must renew */
    pxf_type type = wide ? numbers->info.shape.type : pxf_ctx_numbers_type(ctx, arg);
    pxf_shape shape = {type, 1, 1, columns, 1};
    pxf_buffer buffer = {PXF_BUFFER_LIST, shape, .owner = numbers->node,
                         .first_param = numbers->first_param};
    return (pxf_rows){pxf_ir_add_buffer(ctx->ir, buffer), count / columns, shape};
}

/* A list that is given as an image. Usually that has one channel, and each of its rows is a row of
 * the list, as when an array of (N, C) is loaded. But each pixel is a row of the list if the image
 * has one row, is not a matrix, and has several channels or more than four columns. */
static pxf_rows rows_of_image(pxf_lowering *ctx, int arg)
{
    pxf_ir_graph *ir = ctx->ir;
    const pxf_lowered *image = pxf_ctx_argument(ctx, arg);
    pxf_shape shape = image->info.shape;
    bool is_matrix = ctx->op->doc.parameters[arg].is_matrix;
    bool narrow =
        shape.channels == 1 && (shape.width <= PXF_FEW_CHANNELS || shape.height > 1 || is_matrix);
    if (narrow ? shape.width > PXF_MAX_CHANNELS : shape.height != 1 || is_matrix) {
        pxf_ctx_refuse(ctx, "`%s` is %s, but an image that holds %s", pxf_ctx_name(ctx, arg),
                       pxf_name_shape(shape).text,
                       is_matrix
                           ? "a matrix has one channel, and is at most 4,096 wide"
                           : "a list has one row, or else one channel and at most 4,096 columns");
        return (pxf_rows){.shape.channels = 1};
    }

    int32_t buffer = pxf_ir_buffer_of(ir, image->channels, shape.channels);
    pxf_shape stored = ir->buffers.items[buffer < 0 ? 0 : buffer].shape;
    if (buffer < 0 || !pxf_shapes_equal(stored, shape)) {
        buffer = pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = shape});
        pxf_emit_store(ir, buffer, image->channels);
    }
    pxf_shape rows = {shape.type, narrow ? shape.height : shape.width, 1,
                      narrow ? shape.width : shape.channels, shape.batch};
    buffer = pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_ROWS, rows, .owner = buffer});
    return (pxf_rows){buffer, rows.width, rows};
}

/* An image that holds a list may have one for each image of the result. */
static void broadcast_batch(pxf_lowering *ctx, int arg)
{
    const pxf_lowered *list = pxf_ctx_argument(ctx, arg);
    if (list->info.kind != PXF_IMAGE)
        pxf_ctx_refuse(ctx, "`%s` is a statistic, but must be a list", pxf_ctx_name(ctx, arg));

    int32_t *batch = &ctx->out->info.shape.batch, own = list->info.shape.batch;
    if (own != 1 && *batch != 1 && own != *batch)
        pxf_ctx_refuse(ctx, "`%s` is a batch of %d, but `a` is one of %d", pxf_ctx_name(ctx, arg),
                       own, *batch);
    *batch = own > *batch ? own : *batch;
}

pxf_rows pxf_ctx_rows(pxf_lowering *ctx, int arg, int32_t columns, bool wide)
{
    const pxf_lowered *list = pxf_ctx_argument(ctx, arg);
    if (list->info.kind == PXF_NUMBERS)
        return rows_of_numbers(ctx, arg, columns, wide);
    if (list->info.kind == PXF_LIST)
        return (pxf_rows){list->buffer, list->info.shape.height,
                          ctx->ir->buffers.items[list->buffer].shape};
    broadcast_batch(ctx, arg);
    return rows_of_image(ctx, arg);
}

pxf_ir_value pxf_emit_own_row(pxf_ir_graph *ir, pxf_rows rows)
{
    pxf_ir_value row = ir_coord(ir, PXF_COORD_IMAGE, (pxf_grid){0, 0, rows.count, 1});
    return ir_binary(ir, PXF_IR_MIN, row, ir_index(ir, rows.count - 1));
}

/* The buffer of a list does not say how many rows it has, but a matrix is read as an image. */
pxf_rows pxf_ctx_matrix(pxf_lowering *ctx, int arg)
{
    pxf_rows rows = pxf_ctx_rows(ctx, arg, 1, true);
    pxf_buffer sized = ctx->ir->buffers.items[rows.buffer];
    sized.shape.width = rows.count;
    rows.buffer = pxf_ir_add_buffer(ctx->ir, sized);
    return rows;
}

/* They are f64 even when whole, so that new ones never need a new kernel. */
static pxf_ir_value row_of_numbers(pxf_lowering *ctx, int arg, int32_t count)
{
    double numbers[PXF_MAX_KERNEL_SIDE];
    for (int32_t i = 0; i < count; i++)
        numbers[i] = (double)pxf_ctx_number(ctx, arg, i);
    return pxf_ctx_derived_list(ctx, arg, PXF_F64, numbers, count);
}

pxf_number_grid pxf_ctx_number_grid(pxf_lowering *ctx, int arg)
{
    const pxf_lowered *given = pxf_ctx_argument(ctx, arg);
    pxf_shape shape = given->info.shape;
    if (given->info.kind == PXF_NUMBERS) {
        bool fits = shape.channels >= 1 && shape.channels <= PXF_MAX_KERNEL_SIDE;
        return (pxf_number_grid){fits ? row_of_numbers(ctx, arg, shape.channels) : PXF_IR_NONE,
                                 shape.channels, 1};
    }
    if (given->info.kind != PXF_LIST) {
        broadcast_batch(ctx, arg);
        pxf_ctx_want_one_channel(ctx, arg);
        return (pxf_number_grid){given->channels[0], shape.width, shape.height};
    }
    pxf_buffer list = {PXF_BUFFER_LIST, shape, .owner = given->node};
    int32_t buffer = pxf_ir_add_buffer(ctx->ir, list);
    return (pxf_number_grid){pxf_emit_load(ctx->ir, buffer, 0, PXF_IR_NONE), shape.width,
                             shape.height};
}

pxf_ir_value pxf_ctx_derived_list(pxf_lowering *ctx, int arg, pxf_type type, const double *numbers,
                                  int32_t count)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_buffer list = {PXF_BUFFER_LIST,
                       {type, count, 1, 1, 1},
                       pxf_ctx_argument(ctx, arg)->node,
                       count * (int32_t)pxf_type_size(type),
                       .first_param = ir->params.count};
    for (int32_t i = 0; i < count; i++)
        pxf_ir_add_param(ir, (pxf_ir_number){.f = numbers[i]});
    return pxf_emit_load(ir, pxf_ir_add_buffer(ir, list), 0, PXF_IR_NONE);
}

const char *const pxf_box_formats[] = {"xywh", "xyxy", NULL};

pxf_rows pxf_ctx_boxes(pxf_lowering *ctx, int arg)
{
    /* Subtracting four numbers from one box gives a 4x1 image of four channels, which must not pass
     * for four boxes. */
    const pxf_value_info *given = &pxf_ctx_argument(ctx, arg)->info;
    if (given->kind == PXF_IMAGE && given->shape.channels > 1)
        pxf_ctx_refuse(ctx,
                       "`%s` is %s, but an image of boxes has one channel, and a box in each row",
                       pxf_ctx_name(ctx, arg), pxf_name_shape(given->shape).text);
    pxf_rows boxes = pxf_ctx_rows(ctx, arg, 4, true);
    if (boxes.count > 0 && boxes.shape.channels != 4)
        pxf_ctx_refuse(ctx, "`%s` has %d columns, but a box is four numbers",
                       pxf_ctx_name(ctx, arg), boxes.shape.channels);
    return boxes;
}

size_t pxf_ctx_host_count(const pxf_lowering *ctx, int arg)
{
    const pxf_lowered *given = pxf_ctx_argument(ctx, arg);
    if (given->info.kind == PXF_NUMBERS)
        return (size_t)given->info.shape.channels;
    const pxf_list *list = &given->list;
    bool is_seen = given->info.kind == PXF_LIST && !list->device && !pxf_type_is_half(list->type);
    return is_seen ? (size_t)list->rows * (size_t)list->columns : 0;
}

static long double number_in(const pxf_list *list, size_t i)
{
    const void *data = list->data;
    switch (list->type) {
    case PXF_BOOL:
        return ((const uint8_t *)data)[i] != 0;
    case PXF_I8:
        return ((const int8_t *)data)[i];
    case PXF_U16:
        return ((const uint16_t *)data)[i];
    case PXF_I16:
        return ((const int16_t *)data)[i];
    case PXF_U32:
        return ((const uint32_t *)data)[i];
    case PXF_I32:
        return ((const int32_t *)data)[i];
    case PXF_I64:
        return ((const int64_t *)data)[i];
    case PXF_F32:
        return ((const float *)data)[i];
    case PXF_F64:
        return ((const double *)data)[i];
    default:
        return ((const uint8_t *)data)[i];
    }
}

long double pxf_ctx_host_number(const pxf_lowering *ctx, int arg, size_t i)
{
    pxf_lowered *given = pxf_ctx_argument(ctx, arg);
    if (given->info.kind == PXF_NUMBERS)
        return pxf_ctx_number(ctx, arg, (int32_t)i);
    given->inspected = true;
    return number_in(&given->list, i);
}

void pxf_set_list_params(pxf_ir_graph *ir, const pxf_lowered *list)
{
    for (int32_t i = 0; i < list->list.rows * list->list.columns; i++) {
        long double number = number_in(&list->list, (size_t)i);
        ir->params.items[list->first_param + i] = pxf_type_is_float(list->list.type)
                                                      ? (pxf_ir_number){.f = (double)number}
                                                      : (pxf_ir_number){.i = (int64_t)number};
    }
}

pxf_ir_value pxf_ctx_host_param(const pxf_lowering *ctx, int arg, int32_t i)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_lowered *given = pxf_ctx_argument(ctx, arg);
    if (given->info.kind == PXF_LIST && given->first_param == 0) {
        given->first_param = ir->params.count;
        for (size_t n = pxf_ctx_host_count(ctx, arg); n > 0; n--)
            pxf_ir_add_param(ir, (pxf_ir_number){0});
        if (!ir->failed)
            pxf_set_list_params(ir, given);
    }
    pxf_type type = given->info.shape.type, wide = pxf_type_is_float(type) ? PXF_F64 : PXF_I64;
    pxf_ir_value param = ir_param(ir, wide, given->first_param + i);
    return type == PXF_BOOL ? pxf_emit_cast(ir, param, type) : ir_convert(ir, param, type);
}

pxf_rows pxf_ctx_indices(pxf_lowering *ctx, int arg, int32_t boxes, int32_t batch)
{
    const char *name = pxf_ctx_name(ctx, arg);
    pxf_rows indices = pxf_ctx_rows(ctx, arg, 1, true);
    if (indices.count > 0 && indices.shape.channels != 1)
        pxf_ctx_refuse(ctx, "`%s` has %d columns, but must have one", name, indices.shape.channels);
    else if (indices.count != boxes)
        pxf_ctx_refuse(ctx, "`%s` has %d numbers, but needs one for each of the %d boxes", name,
                       indices.count, boxes);
    else if (indices.shape.batch != 1)
        pxf_ctx_refuse(ctx, "`%s` is a batch of %d lists, but must be one", name,
                       indices.shape.batch);
    for (size_t i = 0; ctx->status == PXF_OK && i < pxf_ctx_host_count(ctx, arg); i++) {
        long double index = pxf_ctx_host_number(ctx, arg, i);
        if (!pxf_type_takes(PXF_U32, index) || index >= batch)
            pxf_ctx_refuse(ctx, "`%s`[%zu] is %.15Lg, but `a` has the images 0 to %d", name, i,
                           index, batch - 1);
    }
    return indices;
}
