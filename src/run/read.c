/* Reading results. Stages leave the results of reductions and selections. What the caller made of
 * those, such as a ratio of two means, is evaluated here on a copy, so that it costs no launch. */
#include <inttypes.h>

#include "backend/backend.h"
#include "backend/device.h"
#include "base/float_mode.h"
#include "base/types.h"
#include "ops/histogram.h"
#include "run/pipeline.h"
#include "run/summary.h"

/* The caller's array, of doubles or of int64_ts. */
typedef struct destination {
    void *numbers;
    bool ints;
    size_t capacity;
    const char *caller;
} destination;

static void put(const destination *to, int64_t at, pxf_ir_number number, bool is_float)
{
    if (to->ints)
        ((int64_t *)to->numbers)[at] = number.i;
    else
        ((double *)to->numbers)[at] = is_float ? number.f : (double)number.i;
}

static pxf_status check_room(const destination *to, int64_t count)
{
    if (!to->numbers && count > 0)
        return PXF_REFUSE("%s: `out` is NULL", to->caller);
    if ((size_t)count > to->capacity)
        return PXF_REFUSE("%s: `capacity` is %zu, but the result has %" PRId64, to->caller,
                          to->capacity, count);
    return PXF_OK;
}

static pxf_status check_numbers(const destination *to, const pxf_value_info *info)
{
    if (info->kind == PXF_IMAGE || info->kind == PXF_LIST || info->kind == PXF_SUMMARY)
        return PXF_REFUSE("%s: the value is %s; %s", to->caller, pxf_kind_name(info->kind),
                          info->kind == PXF_SUMMARY ? "use pxf_read_stats"
                                                    : "images are stored with pxf_output");
    if (to->ints && pxf_type_is_float(info->shape.type))
        return PXF_REFUSE("%s: the result is %s; use pxf_read", to->caller,
                          pxf_type_name(info->shape.type));
    return check_room(to, info->entries * info->shape.channels * info->shape.batch);
}

static pxf_status find_result(pxf_value value, const char *caller, const pxf_planned_result **out)
{
    const pxf_prepared *prepared = &value.pipeline->prepared;
    if (!prepared->has_run || value.id > prepared->plan.results.count)
        return PXF_REFUSE("%s: no run has computed this result; call pxf_run first", caller);
    *out = &prepared->plan.results.items[value.id - 1];
    return PXF_OK;
}

/* Results are by plane, and then by unrolled channel. */
static int64_t planes_of(pxf_shape shape)
{
    return (int64_t)shape.batch * pxf_looped_channels(shape.channels);
}

static void include_buffer(pxf_byte_span *span, const pxf_plan *plan, int32_t buffer)
{
    const pxf_planned_buffer *result = &plan->buffers.items[buffer];
    if (result->is.kind < PXF_BUFFER_RESULT) /* the host has a list or a length already */
        return;
    int64_t end = result->offset + (int64_t)result->is.bytes * planes_of(result->is.shape);
    span->begin = result->offset < span->begin ? result->offset : span->begin;
    span->end = end > span->end ? end : span->end;
}

/* Copies the part of the block that a result needs. It does so every time, as a CUDA graph may have
 * run the pipeline again without telling it. */
static pxf_status fetch_result(const pxf_pipeline *pipeline, const pxf_planned_result *result,
                               pxf_stream stream)
{
    const pxf_prepared *prepared = &pipeline->prepared;
    const pxf_plan *plan = &prepared->plan;
    pxf_byte_span span = {INT64_MAX, 0};
    if (result->lowered.reading == PXF_READ_VALUES) {
        const pxf_planned_stage *host_stage = &plan->host_stages.items[result->host_stage].planned;
        for (int32_t v = 0; v < host_stage->stage.view_count - 1; v++)
            include_buffer(&span, plan, host_stage->bindings[v].buffer);
    } else {
        for (int32_t c = 0; c < pxf_unrolled_channels(result->lowered.info.shape.channels); c++) {
            include_buffer(&span, plan, result->lowered.results[c].buffer);
            if (result->lowered.magnified[c].buffer)
                include_buffer(&span, plan, result->lowered.magnified[c].buffer);
        }
    }
    if (span.end == 0)
        return PXF_OK;
    pxf_transfer transfer = {.host = (char *)prepared->results + span.begin,
                             .device = {prepared->block, span.begin},
                             .bytes = (size_t)(span.end - span.begin),
                             .rows = 1};
    pxf_device *device = pipeline->graph.device;
    PXF_TRY(pxf_device_watch(device, stream));
    return device->backend->download(device, &transfer, stream);
}

/* A result of one image, in the host's copy. */
static const void *result_at(const pxf_prepared *prepared, pxf_result_address at, int64_t image)
{
    const pxf_planned_buffer *buffer = &prepared->plan.buffers.items[at.buffer];
    return (const char *)prepared->results + buffer->offset + image * buffer->is.bytes + at.offset;
}

/* Evaluates the result's entries, and those that share its host stage. */
static pxf_status run_host_stage(pxf_prepared *prepared, const pxf_planned_result *result)
{
    pxf_planned_stage *host_stage = &prepared->plan.host_stages.items[result->host_stage].planned;
    host_stage->stage.scratch = (pxf_address){prepared->host_scratch, 0};
    return pxf_cpu_backend.launch(pxf_cpu_default(), host_stage->prepared, &host_stage->stage,
                                  NULL);
}

static pxf_status read_values(pxf_prepared *prepared, const pxf_planned_result *result,
                              const destination *to)
{
    PXF_TRY(run_host_stage(prepared, result));
    const pxf_host_stage *host_stage = &prepared->plan.host_stages.items[result->host_stage];
    const pxf_stage *stage = &host_stage->planned.stage;
    const pxf_lowered *lowered = &result->lowered;
    int64_t count = lowered->info.entries * pxf_unrolled_channels(lowered->info.shape.channels);
    for (int64_t image = 0; image < stage->batch; image++) {
        const int64_t *slots = host_stage->slots + image * stage->store_count + result->first_slot;
        for (int64_t i = 0; i < count; i++) {
            bool nothing = lowered->entry_count > count && slots[count + i] == 0 && !to->ints;
            put(to, image * count + i,
                nothing ? (pxf_ir_number){.f = NAN} : (pxf_ir_number){.i = slots[i]},
                nothing || pxf_type_is_float(lowered->info.shape.type));
        }
    }
    return PXF_OK;
}

static void read_positions(const pxf_prepared *prepared, const pxf_lowered *lowered,
                           const destination *to)
{
    int64_t at = 0;
    for (int64_t image = 0; image < planes_of(lowered->info.shape); image++) {
        for (int32_t c = 0; c < pxf_unrolled_channels(lowered->info.shape.channels); c++) {
            const int64_t *found = result_at(prepared, lowered->results[c], image);
            pxf_position position = pxf_position_at(*found, lowered->source, c);
            put(to, at++, (pxf_ir_number){.i = position.x}, false);
            put(to, at++, (pxf_ir_number){.i = position.y}, false);
        }
    }
}

/* Turns the counts in the caller's array into doubles, if that is what it is an array of. */
static void convert_counts(const pxf_value_info *info, const destination *to)
{
    for (int64_t i = 0; !to->ints && i < info->entries * info->shape.channels * info->shape.batch;
         i++) {
        pxf_ir_number count;
        memcpy(&count, (double *)to->numbers + i, sizeof count);
        put(to, i, count, false);
    }
}

static pxf_status read_rebinned(pxf_prepared *prepared, const pxf_planned_result *result,
                                const destination *to)
{
    PXF_TRY(run_host_stage(prepared, result));
    pxf_ir_number settings[PXF_REBIN_SETTINGS];
    memcpy(settings,
           prepared->plan.host_stages.items[result->host_stage].slots + result->first_slot,
           sizeof settings);
    const pxf_value_info *info = &result->lowered.info;
    int64_t *counts = to->numbers;
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    for (int64_t image = 0; image < planes_of(info->shape); image++)
        for (int32_t c = 0; c < pxf_unrolled_channels(info->shape.channels);
             c++, counts += info->entries)
            pxf_rebin(result_at(prepared, result->lowered.results[c], image), settings, counts);
    pxf_float_mode_leave(&mode);
    convert_counts(info, to);
    return PXF_OK;
}

/* Straight into the caller's array, whose numbers are as wide as the counts. */
static pxf_status read_counts(const pxf_pipeline *pipeline, const pxf_lowered *lowered,
                              const destination *to, pxf_stream stream)
{
    pxf_device *device = pipeline->graph.device;
    pxf_shape shape = lowered->info.shape;
    size_t bytes = (size_t)lowered->info.entries * sizeof(int64_t);
    int32_t channels = pxf_unrolled_channels(shape.channels);
    for (int32_t c = 0; c < channels; c++) {
        int64_t offset = pipeline->prepared.plan.buffers.items[lowered->results[c].buffer].offset;
        pxf_transfer transfer = {.host = (char *)to->numbers + (size_t)c * bytes,
                                 .device = {pipeline->prepared.block, offset},
                                 .host_pitch = bytes * (size_t)channels,
                                 .device_pitch = bytes,
                                 .bytes = bytes,
                                 .rows = (size_t)planes_of(shape)};
        PXF_TRY(pxf_device_watch(device, stream));
        PXF_TRY(device->backend->download(device, &transfer, stream));
    }
    convert_counts(&lowered->info, to);
    return PXF_OK;
}

static pxf_status read_numbers(pxf_value value, pxf_stream stream, const destination *to)
{
    pxf_pipeline *pipeline = value.pipeline;
    const pxf_lowered *now = &pxf_pipeline_node(pipeline, value)->lowered;
    if (now->info.kind == PXF_NUMBERS || now->info.kind == PXF_IMAGE) {
        PXF_TRY(pxf_graph_lower(&pipeline->graph));
        PXF_TRY(check_numbers(to, &now->info));
        for (int32_t i = 0; i < now->info.shape.channels; i++)
            put(to, i, pipeline->graph.ir.params.items[now->first_param + i],
                now->info.shape.type == PXF_F64);
        return PXF_OK;
    }

    const pxf_planned_result *result;
    PXF_TRY(find_result(value, to->caller, &result));
    PXF_TRY(check_numbers(to, &result->lowered.info));
    if (result->lowered.reading == PXF_READ_COUNTS)
        return read_counts(pipeline, &result->lowered, to, stream);
    if (result->lowered.reading == PXF_READ_VALUES && result->host_stage < 0)
        return PXF_REFUSE("%s: the value is an output, so its result is in its image", to->caller);
    PXF_TRY(fetch_result(pipeline, result, stream));
    if (result->lowered.reading == PXF_READ_VALUES)
        return read_values(&pipeline->prepared, result, to);
    if (result->lowered.reading == PXF_READ_REBINNED)
        return read_rebinned(&pipeline->prepared, result, to);
    read_positions(&pipeline->prepared, &result->lowered, to);
    return PXF_OK;
}

pxf_status pxf_read(pxf_value result, pxf_stream stream, double *out, size_t capacity)
{
    PXF_TRY(pxf_value_check(result, __func__));
    destination to = {.ints = false, .capacity = capacity, .caller = __func__};
    to.numbers = out;
    return pxf_pipeline_report(result.pipeline, read_numbers(result, stream, &to));
}

pxf_status pxf_read_ints(pxf_value result, pxf_stream stream, int64_t *out, size_t capacity)
{
    PXF_TRY(pxf_value_check(result, __func__));
    destination to = {.ints = true, .capacity = capacity, .caller = __func__};
    to.numbers = out;
    return pxf_pipeline_report(result.pipeline, read_numbers(result, stream, &to));
}

/* Channel c of the summary of one image, or of those that it pools. */
static void summarise(const pxf_prepared *prepared, const pxf_lowered *lowered, int64_t image,
                      int32_t c, pxf_channel_summary *out)
{
    int32_t looped = pxf_looped_channels(lowered->info.shape.channels);
    int64_t plane = image * looped + c % looped;
    c /= looped;
    pxf_summary_state state = {0};
    memcpy(&state.plain, result_at(prepared, lowered->results[c], plane), sizeof state.plain);
    if (lowered->magnified[c].buffer)
        memcpy(&state.magnified, result_at(prepared, lowered->magnified[c], plane),
               sizeof state.magnified);
    bool any = state.plain.count > 0;
    out->argmin = pxf_position_at(any ? state.plain.min_at : -1, lowered->source, c);
    out->argmax = pxf_position_at(any ? state.plain.max_at : -1, lowered->source, c);
    if (any) { /* a summary counts images from its own first */
        out->argmin.image -= image;
        out->argmax.image -= image;
    }
    pxf_summarise(&state, lowered->info.shape.type, out);
}

/* The destination has a pxf_summary for each image, or else a pxf_channel_summary for each channel.
 * `images` may be NULL. */
static pxf_status read_summaries(pxf_value stats, pxf_stream stream, const destination *to,
                                 bool by_channel, int64_t *images)
{
    const pxf_planned_result *result;
    PXF_TRY(find_result(stats, to->caller, &result));
    const pxf_lowered *lowered = &result->lowered;
    pxf_shape shape = lowered->info.shape;
    if (lowered->info.kind != PXF_SUMMARY)
        return PXF_REFUSE("%s: the value is %s, not the result of pxf_stats", to->caller,
                          pxf_kind_name(lowered->info.kind));
    if (!by_channel && shape.channels > PXF_FEW_CHANNELS)
        return PXF_REFUSE("%s: the result has %d channels, but a pxf_summary holds four; use "
                          "pxf_read_channel_stats",
                          to->caller, shape.channels);
    PXF_TRY(check_room(to, (int64_t)shape.batch * (by_channel ? shape.channels : 1)));
    PXF_TRY(fetch_result(stats.pipeline, result, stream));
    int64_t covered = lowered->source.batch / shape.batch;
    if (images)
        *images = covered;
    for (int64_t image = 0; image < shape.batch; image++) {
        pxf_channel_summary *channels;
        if (by_channel) {
            channels = (pxf_channel_summary *)to->numbers + image * shape.channels;
        } else {
            pxf_summary *whole = (pxf_summary *)to->numbers + image;
            *whole = (pxf_summary){shape.type, shape.channels, .images = covered};
            channels = whole->channel;
        }
        for (int32_t c = 0; c < shape.channels; c++)
            summarise(&stats.pipeline->prepared, lowered, image, c, &channels[c]);
    }
    return PXF_OK;
}

static pxf_status read_stats(pxf_value stats, pxf_stream stream, const destination *to,
                             bool by_channel, int64_t *images)
{
    PXF_TRY(pxf_value_check(stats, to->caller));
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    pxf_status status = read_summaries(stats, stream, to, by_channel, images);
    pxf_float_mode_leave(&mode);
    return pxf_pipeline_report(stats.pipeline, status);
}

pxf_status pxf_read_stats(pxf_value stats, pxf_stream stream, pxf_summary *out, size_t capacity)
{
    return read_stats(stats, stream, &(destination){out, false, capacity, __func__}, false, NULL);
}

pxf_status pxf_read_channel_stats(pxf_value stats, pxf_stream stream, pxf_channel_summary *out,
                                  size_t capacity, int64_t *images)
{
    return read_stats(stats, stream, &(destination){out, false, capacity, __func__}, true, images);
}
