/* One call: find the pipeline of an earlier call like it, or build one from the table; give it this
 * call's images and numbers; and run it. */
#include "direct/call.h"

#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "direct/cache.h"
#include "image/meta.h"
#include "run/pipeline.h"

/* cudaStreamPerThread */
#define PER_THREAD_STREAM ((pxf_stream)2)

pxf_arg pxf_arg_image(const pxf_image *image)
{
    return (pxf_arg){.kind = ARG_IMAGE, .as.pointer = image};
}

pxf_arg pxf_arg_int(int64_t number)
{
    return (pxf_arg){.kind = ARG_INT, .as.integer = number};
}

pxf_arg pxf_arg_real(double number)
{
    return (pxf_arg){.kind = ARG_REAL, .as.real = number};
}

pxf_arg pxf_arg_ints(const int64_t *numbers, size_t count)
{
    return (pxf_arg){.kind = ARG_INTS, .count = count, .as.pointer = numbers};
}

pxf_arg pxf_arg_reals(const double *numbers, size_t count)
{
    return (pxf_arg){.kind = ARG_REALS, .count = count, .as.pointer = numbers};
}

pxf_arg pxf_arg_list(const pxf_list *list)
{
    return (pxf_arg){.kind = ARG_LIST, .as.pointer = list};
}

pxf_arg pxf_arg_statistic(const pxf_image *numbers)
{
    return (pxf_arg){.kind = ARG_STATISTIC, .as.pointer = numbers};
}

/* ---- Finding the pipeline ---- */

static bool is_missing(const pxf_arg *arg)
{
    bool points = arg->kind == ARG_IMAGE || arg->kind == ARG_STATISTIC || arg->kind == ARG_LIST ||
                  arg->kind == ARG_INTS || arg->kind == ARG_REALS;
    return points && !arg->as.pointer;
}

/* The device of the first image. */
static pxf_status find_device(const pxf_request *request, pxf_device **out)
{
    *out = NULL;
    for (size_t i = 0; i < PXF_MAX_PARAMETERS; i++) {
        const pxf_arg *arg = &request->args[i];
        if (is_missing(arg))
            return PXF_REFUSE("%s: `%s` is NULL", request->name,
                              pxf_operation_find(request->name)->parameters[i].name);
        const pxf_image *image = arg->as.pointer;
        if (arg->kind == ARG_STATISTIC && (image->width != 1 || image->height != 1))
            return PXF_REFUSE("%s: a statistic is a batch of 1x1 images, not of %dx%d",
                              request->name, image->width, image->height);
        if ((arg->kind == ARG_IMAGE || arg->kind == ARG_IMAGES) && !*out)
            *out = pxf_device_resolve(image->device);
    }
    return PXF_OK;
}

/* The engine would cope with other sizes and strides, by planning again. With them in the key, a
 * caller who takes turns between two kinds of image pays for each plan once. */
static pxf_call_slot image_slot(const pxf_image *image)
{
    return (pxf_call_slot){
        .kind = ARG_IMAGE,
        .type = image->type,
        .width = image->width,
        .height = image->height,
        .channels = image->channels,
        .batch = image->batch,
        .alpha = image->meta.alpha,
        .strides = {image->x_stride, image->y_stride, image->channel_stride, image->batch_stride}};
}

/* The first stands for them all. */
static pxf_call_slot images_slot(const pxf_image *images, size_t count)
{
    pxf_call_slot slot = image_slot(images);
    slot.constant = (int64_t)count;
    return slot;
}

static pxf_call_slot statistic_slot(const pxf_image *numbers)
{
    pxf_call_slot slot = image_slot(numbers);
    slot.kind = ARG_STATISTIC;
    return slot;
}

static pxf_call_slot slot_of(const pxf_arg *arg)
{
    const pxf_list *list = arg->as.pointer;
    switch (arg->kind) {
    case ARG_IMAGE:
        return image_slot(arg->as.pointer);
    case ARG_STATISTIC:
        return statistic_slot(arg->as.pointer);
    case ARG_IMAGES:
        return images_slot(arg->as.pointer, arg->count);
    case ARG_LIST:
        return (pxf_call_slot){ARG_LIST, list->device != NULL, list->type, .width = list->columns};
    case ARG_FIXED:
    case ARG_FLAG:
        return (pxf_call_slot){.kind = arg->kind, .constant = arg->as.integer};
    case ARG_TEXT:
        return (pxf_call_slot){.kind = arg->kind, .constant = (intptr_t)arg->as.pointer};
    default:
        return (pxf_call_slot){.kind = arg->kind, .constant = (int64_t)arg->count};
    }
}

static void make_key(const pxf_request *request, const pxf_device *device, const pxf_image *out,
                     pxf_call_key *key)
{
    memset(key, 0, sizeof *key);
    key->name = request->name;
    key->stream = request->stream;
    if (device->info.kind == PXF_CUDA && request->stream == PER_THREAD_STREAM)
        key->thread = pthread_self();
    for (size_t i = 0; i < PXF_MAX_PARAMETERS; i++)
        key->args[i] = slot_of(&request->args[i]);
    if (out)
        key->out = image_slot(out);
    key->out.alpha = 0; /* which the call sets */
}

/* ---- Giving it the arguments ---- */

static pxf_value add_argument(pxf_pipeline *pipeline, const pxf_arg *arg)
{
    switch (arg->kind) {
    case ARG_IMAGE:
    case ARG_STATISTIC:
        return pxf_input(pipeline, arg->as.pointer);
    case ARG_LIST:
        return pxf_input_list(pipeline, arg->as.pointer);
    case ARG_INT:
    case ARG_FIXED:
        return pxf_int(pipeline, arg->as.integer);
    case ARG_REAL:
        return pxf_real(pipeline, arg->as.real);
    case ARG_INTS:
        return pxf_ints(pipeline, arg->as.pointer, arg->count);
    case ARG_REALS:
        return pxf_reals(pipeline, arg->as.pointer, arg->count);
    case ARG_FLAG:
        return pxf_bool(pipeline, arg->as.integer);
    default:
        return PXF_NONE;
    }
}

static void rebind_argument(pxf_value value, const pxf_arg *arg)
{
    if (arg->kind == ARG_IMAGE || arg->kind == ARG_STATISTIC)
        pxf_bind(value, arg->as.pointer);
    else if (arg->kind == ARG_LIST)
        pxf_bind_list(value, arg->as.pointer);
    else if (arg->kind == ARG_INT)
        pxf_set_int(value, arg->as.integer);
    else if (arg->kind == ARG_REAL)
        pxf_set_real(value, arg->as.real);
    else if (arg->kind == ARG_INTS)
        pxf_set_ints(value, arg->as.pointer, arg->count);
    else if (arg->kind == ARG_REALS)
        pxf_set_reals(value, arg->as.pointer, arg->count);
}

static void build(pxf_cached_call *call, const pxf_request *request)
{
    pxf_argument arguments[PXF_MAX_PARAMETERS];
    size_t count = 0;
    for (size_t i = 0; i < PXF_MAX_PARAMETERS; i++) {
        const pxf_arg *arg = &request->args[i];
        if (arg->kind == ARG_NONE)
            continue;
        /* After a gap, an argument goes by its keyword. */
        const char *keyword = request->keywords[i];
        if (!keyword && count < i)
            keyword = pxf_operation_find(request->name)->parameters[i].name;
        call->args[i] = add_argument(call->pipeline, arg);
        /* The greatest of one sample is that sample, as a statistic. */
        pxf_value value = arg->kind == ARG_STATISTIC ? pxf_max(call->args[i], NULL) : call->args[i];
        arguments[count++] =
            (pxf_argument){keyword, value, arg->kind == ARG_TEXT ? arg->as.pointer : NULL};
    }
    call->result = pxf_call(call->pipeline, request->name, arguments, count);
    if (request->casts && call->key.out.type)
        call->result = pxf_cast(call->result, (pxf_type)call->key.out.type);
}

static void stack(pxf_cached_call *call, const pxf_image *images, size_t count)
{
    if (call->parts) {
        for (size_t i = 0; i < count; i++)
            pxf_bind(call->parts[i], &images[i]);
    } else if ((call->parts = calloc(count, sizeof *call->parts))) {
        for (size_t i = 0; i < count; i++)
            call->parts[i] = pxf_input(call->pipeline, &images[i]);
        call->result = pxf_stack(call->parts, count);
    } else {
        pxf_pipeline_stick(call->pipeline, PXF_OUT_OF_MEMORY());
        call->result = (pxf_value){call->pipeline, -1};
    }
}

/* A mistake in the arguments sticks to the pipeline, and comes out when that is used. */
static pxf_status begin(const pxf_request *request, const pxf_image *out, pxf_device **device,
                        pxf_cached_call **call)
{
    pxf_call_key key;
    PXF_TRY(find_device(request, device));
    make_key(request, *device, out, &key);
    PXF_TRY(pxf_cached_call_take(*device, &key, call));
    if (request->args[0].kind == ARG_IMAGES)
        stack(*call, request->args[0].as.pointer, request->args[0].count);
    else if (!(*call)->result.pipeline)
        build(*call, request);
    else
        for (size_t i = 0; i < PXF_MAX_PARAMETERS; i++)
            rebind_argument((*call)->args[i], &request->args[i]);
    return PXF_OK;
}

/* ---- Running it ---- */

/* Only a pipeline that has just worked is kept, so no call meets an earlier one's mistake. */
static pxf_status finish(pxf_device *device, pxf_cached_call *call, pxf_status status)
{
    if (status != PXF_OK) {
        pxf_cached_call_destroy(call);
        return status;
    }
    const pxf_plan *plan = &call->pipeline->prepared.plan;
    size_t bytes = (size_t)(plan->workspace_size + plan->block.size);
    call->bytes = bytes > call->bytes ? bytes : call->bytes; /* a workspace never shrinks */
    pxf_cached_call_keep(device, call);
    return PXF_OK;
}

static pxf_status store(pxf_cached_call *call, const pxf_image *out, pxf_stream stream)
{
    if (call->output.pipeline)
        pxf_bind(call->output, out);
    else
        call->output = pxf_output(call->result, out);
    return pxf_run(call->pipeline, stream);
}

static pxf_status store_in_new(pxf_cached_call *call, pxf_image *out, pxf_stream stream)
{
    pxf_image image;
    PXF_TRY(pxf_image_alloc_for(call->result, NULL, &image));
    pxf_status status = store(call, &image, stream);
    if (status == PXF_OK)
        *out = image;
    else
        pxf_image_free(&image);
    return status;
}

static pxf_status store_in_given(pxf_cached_call *call, pxf_image *out, pxf_stream stream)
{
    pxf_meta meta;
    PXF_TRY(store(call, out, stream));
    PXF_TRY(pxf_describe_meta(call->result, &meta));
    pxf_meta_update(out, &meta);
    return PXF_OK;
}

pxf_status pxf_direct_store(const pxf_request *request, pxf_image *out)
{
    if (!out)
        return PXF_REFUSE("%s: `out` is NULL", request->name);
    pxf_device *device;
    pxf_cached_call *call;
    PXF_TRY(begin(request, out, &device, &call));
    bool empty = !out->data && !out->type;
    return finish(device, call,
                  empty ? store_in_new(call, out, request->stream)
                        : store_in_given(call, out, request->stream));
}

pxf_status pxf_direct_read(const pxf_request *request, pxf_read_as reading, void *out,
                           size_t capacity)
{
    if (!out)
        return PXF_REFUSE("%s: `out` is NULL", request->name);
    pxf_device *device;
    pxf_cached_call *call;
    PXF_TRY(begin(request, NULL, &device, &call));
    pxf_status status = pxf_run(call->pipeline, request->stream);
    if (status == PXF_OK && reading == READ_REALS)
        status = pxf_read(call->result, request->stream, out, capacity);
    else if (status == PXF_OK && reading == READ_INTS)
        status = pxf_read_ints(call->result, request->stream, out, capacity);
    else if (status == PXF_OK)
        status = pxf_read_stats(call->result, request->stream, out, capacity);
    return finish(device, call, status);
}
