/* One call: find the pipeline of an earlier call like it, or build one from the table; give it this
 * call's images and numbers; and run it. */
#include "direct/call.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "image/meta.h"
#include "run/pipeline.h"

/* cudaStreamPerThread */
#define PER_THREAD_STREAM ((pxf_stream)2)

/* ---- Entries of the cache ---- */

/* What a pipeline depends on, of one argument or of the output. */
typedef struct call_slot {
    int64_t kind;
    int64_t constant; /* a fixed number, a text's address, or how many numbers there are */
    int64_t type, width, height, channels, batch, alpha;
    int64_t strides[4];
} call_slot;

/* Compared as bytes. */
typedef struct call_key {
    const char *name;
    pthread_t thread; /* only where one handle means another stream in each thread */
    int64_t size;
    call_slot args[PXF_MAX_PARAMETERS], out;
} call_key;

/* One of the images of an ARG_IMAGES, or one of the numbers of an ARG_INDICES. */
typedef struct call_part {
    call_slot slot;
    pxf_value input;
} call_part;

typedef struct cached_call {
    pxf_cache_entry entry;
    call_key key;
    pxf_value args[PXF_MAX_PARAMETERS], result, output;
    call_part parts[];
} cached_call;

/* What an entry must match. */
typedef struct call_query {
    call_key key;
    pxf_arg many; /* the argument that has parts, if there is one; `key` has their count */
} call_query;

/* The engine would cope with other sizes and strides, by planning again. With them in the key, a
 * caller who alternates between two kinds of image pays for each plan once. */
static call_slot image_slot(const pxf_image *image)
{
    return (call_slot){
        .kind = ARG_IMAGE,
        .type = image->type,
        .width = image->width,
        .height = image->height,
        .channels = image->channels,
        .batch = image->batch,
        .alpha = image->meta.alpha,
        .strides = {image->x_stride, image->y_stride, image->channel_stride, image->batch_stride}};
}

static call_slot part_slot(const pxf_arg *many, size_t index)
{
    if (many->kind == ARG_IMAGES)
        return image_slot((const pxf_image *)many->as.pointer + index);
    return (call_slot){.constant = ((const int *)many->as.pointer)[index]};
}

static bool matches(const pxf_cache_entry *entry, const void *wanted)
{
    const cached_call *call = (const cached_call *)entry;
    const call_query *query = wanted;
    if (memcmp(&call->key, &query->key, sizeof call->key) != 0)
        return false;
    for (size_t i = 0; i < query->many.count; i++) {
        call_slot slot = part_slot(&query->many, i);
        if (memcmp(&call->parts[i].slot, &slot, sizeof slot) != 0)
            return false;
    }
    return true;
}

static void destroy_call(pxf_cache_entry *entry)
{
    pxf_pipeline_destroy(&entry->pipeline);
    free(entry);
}

const pxf_cache_client pxf_direct_client = {.max_bytes = 256 << 20, .destroy = destroy_call};

void pxf_direct_release(pxf_device *device)
{
    pxf_cache_clear(&pxf_direct_client, device);
}

/* The query's entry, or a new one whose pipeline is empty. */
static pxf_status take_call(pxf_device *device, pxf_stream stream, const call_query *query,
                            cached_call **out)
{
    *out = (cached_call *)pxf_cache_take(&pxf_direct_client, device, stream, matches, query);
    if (*out)
        return PXF_OK;
    cached_call *call = calloc(1, sizeof *call + query->many.count * sizeof *call->parts);
    if (!call || !(call->entry.pipeline = pxf_pipeline_create(device))) {
        free(call);
        return PXF_OUT_OF_MEMORY();
    }
    call->entry.stream = stream;
    call->key = query->key;
    for (size_t i = 0; i < query->many.count; i++)
        call->parts[i].slot = part_slot(&query->many, i);
    *out = call;
    return PXF_OK;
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
        if (arg->kind == ARG_BATCH && (!image || arg->count == 0))
            return PXF_REFUSE("%s: `images` must hold an image or more", request->name);
        if ((arg->kind == ARG_IMAGE || arg->kind == ARG_IMAGES || arg->kind == ARG_BATCH) && !*out)
            *out = pxf_device_resolve(image->device);
    }
    return PXF_OK;
}

static call_slot statistic_slot(const pxf_image *numbers)
{
    call_slot slot = image_slot(numbers);
    slot.kind = ARG_STATISTIC;
    return slot;
}

/* Sizes are left out, since new ones keep the plan. */
static call_slot batch_slot(const pxf_image *first)
{
    return (call_slot){.kind = ARG_BATCH,
                       .type = first->type,
                       .channels = first->channels,
                       .alpha = first->meta.alpha};
}

static call_slot slot_of(const pxf_arg *arg)
{
    const pxf_list *list = arg->as.pointer;
    switch (arg->kind) {
    case ARG_IMAGE:
        return image_slot(arg->as.pointer);
    case ARG_BATCH:
        return batch_slot(arg->as.pointer);
    case ARG_STATISTIC:
        return statistic_slot(arg->as.pointer);
    case ARG_LIST:
        return (call_slot){ARG_LIST, list->device != NULL, list->type, .width = list->columns};
    case ARG_FIXED:
    case ARG_FLAG:
        return (call_slot){.kind = arg->kind, .constant = arg->as.integer};
    case ARG_TEXT:
        return (call_slot){.kind = arg->kind, .constant = (intptr_t)arg->as.pointer};
    default:
        return (call_slot){.kind = arg->kind, .constant = (int64_t)arg->count};
    }
}

static void make_query(const pxf_request *request, const pxf_device *device, const pxf_image *out,
                       call_query *query)
{
    memset(query, 0, sizeof *query);
    call_key *key = &query->key;
    key->name = request->name;
    key->size = request->size;
    if (device->info.kind == PXF_CUDA && request->stream == PER_THREAD_STREAM)
        key->thread = pthread_self();
    for (size_t i = 0; i < PXF_MAX_PARAMETERS; i++) {
        const pxf_arg *arg = &request->args[i];
        if (arg->kind != ARG_NONE)
            key->args[i] = slot_of(arg);
        if (arg->kind == ARG_IMAGES || arg->kind == ARG_INDICES)
            query->many = *arg;
    }
    if (out)
        key->out = image_slot(out);
    key->out.alpha = 0; /* which the call sets */
    if (request->args[0].kind == ARG_BATCH)
        key->out.batch = 0; /* which follows the count */
}

/* ---- Giving it the arguments ---- */

static pxf_value add_argument(pxf_pipeline *pipeline, const pxf_arg *arg)
{
    switch (arg->kind) {
    case ARG_IMAGE:
    case ARG_STATISTIC:
        return pxf_input(pipeline, arg->as.pointer);
    case ARG_BATCH:
        return pxf_input_batch(pipeline, arg->as.pointer, arg->count);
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
    else if (arg->kind == ARG_BATCH)
        pxf_bind_batch(value, arg->as.pointer, arg->count);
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

static void build(cached_call *call, const pxf_request *request)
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
        call->args[i] = add_argument(call->entry.pipeline, arg);
        /* This makes a statistic of a 1x1 image: its maximum is its one sample. */
        pxf_value value = arg->kind == ARG_STATISTIC ? pxf_max(call->args[i], NULL) : call->args[i];
        arguments[count++] =
            (pxf_argument){keyword, value, arg->kind == ARG_TEXT ? arg->as.pointer : NULL};
    }
    call->result = pxf_call(call->entry.pipeline, request->name, arguments, count);
    if (request->casts && call->key.out.type)
        call->result = pxf_cast(call->result, (pxf_type)call->key.out.type);
}

/* `stack` and `merge`, which take more images than a row has parameters. */
static void build_join(cached_call *call, const char *name, const pxf_arg *many)
{
    pxf_pipeline *pipeline = call->entry.pipeline;
    pxf_value *inputs = calloc(many->count, sizeof *inputs);
    if (!inputs) {
        pxf_pipeline_stick(pipeline, PXF_OUT_OF_MEMORY());
        call->result = (pxf_value){pipeline, -1};
        return;
    }
    const pxf_image *images = many->as.pointer;
    for (size_t i = 0; i < many->count; i++)
        inputs[i] = call->parts[i].input = pxf_input(pipeline, &images[i]);
    call->result = (strcmp(name, "stack") == 0 ? pxf_stack : pxf_merge)(inputs, many->count);
    free(inputs);
}

static void build_channels(cached_call *call, const pxf_image *a, const pxf_arg *indices)
{
    call->args[0] = pxf_input(call->entry.pipeline, a);
    call->result = pxf_channels(call->args[0], indices->as.pointer, indices->count);
}

static void rebind(cached_call *call, const pxf_request *request)
{
    const pxf_arg *first = &request->args[0];
    if (first->kind == ARG_IMAGES)
        for (size_t i = 0; i < first->count; i++)
            pxf_bind(call->parts[i].input, (const pxf_image *)first->as.pointer + i);
    for (size_t i = 0; i < PXF_MAX_PARAMETERS; i++)
        rebind_argument(call->args[i], &request->args[i]);
}

/* A mistake in the arguments sticks to the pipeline, and comes out when that is used. */
static pxf_status begin(const pxf_request *request, const pxf_image *out, cached_call **call)
{
    pxf_device *device;
    call_query query;
    PXF_TRY(find_device(request, &device));
    make_query(request, device, out, &query);
    PXF_TRY(take_call(device, request->stream, &query, call));
    if ((*call)->result.pipeline)
        rebind(*call, request);
    else if (query.many.kind == ARG_IMAGES)
        build_join(*call, request->name, &query.many);
    else if (query.many.kind == ARG_INDICES)
        build_channels(*call, request->args[0].as.pointer, &query.many);
    else
        build(*call, request);
    return PXF_OK;
}

/* ---- Running it ---- */

/* Only a pipeline that has just worked is kept, so no call meets an earlier one's mistake. */
static pxf_status finish(cached_call *call, pxf_status status)
{
    if (status == PXF_OK)
        pxf_cache_put(&pxf_direct_client, &call->entry);
    else
        destroy_call(&call->entry);
    return status;
}

static pxf_status store(cached_call *call, const pxf_image *out, pxf_stream stream)
{
    if (call->output.pipeline)
        pxf_bind(call->output, out);
    else
        call->output = pxf_output(call->result, out);
    return pxf_run(call->entry.pipeline, stream);
}

static pxf_status store_in_new(cached_call *call, pxf_image *out, pxf_stream stream)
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

static pxf_status store_in_given(cached_call *call, pxf_image *out, pxf_stream stream)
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
    cached_call *call;
    PXF_TRY(begin(request, out, &call));
    bool empty = !out->data && !out->type;
    return finish(call, empty ? store_in_new(call, out, request->stream)
                              : store_in_given(call, out, request->stream));
}

pxf_status pxf_direct_measure(const pxf_request *request, pxf_result_reader *read, void *user)
{
    cached_call *call;
    PXF_TRY(begin(request, NULL, &call));
    pxf_status status = pxf_run(call->entry.pipeline, request->stream);
    return finish(call, status == PXF_OK ? read(call->result, request->stream, user) : status);
}

typedef struct destination {
    pxf_read_as reading;
    void *out;
    size_t capacity;
} destination;

static pxf_status read_into(pxf_value result, pxf_stream stream, void *user)
{
    const destination *to = user;
    switch (to->reading) {
    case READ_REALS:
        return pxf_read(result, stream, to->out, to->capacity);
    case READ_INTS:
        return pxf_read_ints(result, stream, to->out, to->capacity);
    case READ_SUMMARIES:
        return pxf_read_stats(result, stream, to->out, to->capacity);
    default:
        return pxf_read_channel_stats(result, stream, to->out, to->capacity, NULL);
    }
}

pxf_status pxf_direct_read(const pxf_request *request, pxf_read_as reading, void *out,
                           size_t capacity)
{
    if (!out)
        return PXF_REFUSE("%s: `out` is NULL", request->name);
    return pxf_direct_measure(request, read_into, &(destination){reading, out, capacity});
}
