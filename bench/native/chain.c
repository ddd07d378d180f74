/* pixfuse's side of the benchmark: an expression as a pipeline, rebound and run in a loop.
 * The loop is in C because a run can take less time than Python takes to make a call.
 * peers/pixfuse.py is the only caller. */
#include "pixfuse/expression.h"
#include "pixfuse/statistics.h"

#include <stdlib.h>

enum { MAX_NAMES = 6, SUMMARY_FIGURES = 4 };

typedef struct chain {
    pxf_pipeline *pipeline;
    pxf_result *result;
    pxf_value bound[MAX_NAMES + 1]; /* the inputs, and then the output if there is one */
    const pxf_image *images;        /* borrowed: `per_slot` for each of `slots` */
    int slots, per_slot, next_slot;
} chain;

PXF_API void pxf_bench_chain_destroy(chain **handle)
{
    if (!*handle)
        return;
    pxf_result_free(&(*handle)->result);
    pxf_pipeline_destroy(&(*handle)->pipeline);
    free(*handle);
    *handle = NULL;
}

/* The first `inputs` images of a slot, and then the lists, are named a, b, c and so on. */
PXF_API pxf_status pxf_bench_chain_create(pxf_device *device, const char *text,
                                          const pxf_image *images, int slots, int per_slot,
                                          int inputs, const pxf_list *lists, int list_count,
                                          chain **out)
{
    static const char *const letters[MAX_NAMES] = {"a", "b", "c", "d", "e", "f"};
    int name_count = inputs + list_count;
    if (name_count > MAX_NAMES)
        return pxf_fail(PXF_TOO_LARGE, "a job has at most %d inputs and constants", MAX_NAMES);
    chain *c = *out = malloc(sizeof *c);
    if (!c)
        return pxf_fail(PXF_NO_MEMORY, "out of memory");
    *c = (chain){.images = images, .slots = slots, .per_slot = per_slot};
    c->pipeline = pxf_pipeline_create(device);

    pxf_named_value names[MAX_NAMES];
    for (int i = 0; i < name_count; i++) {
        names[i].name = letters[i];
        if (i < inputs)
            names[i].value = c->bound[i] = pxf_input(c->pipeline, &images[i]);
        else
            names[i].value = pxf_input_list(c->pipeline, &lists[i - inputs]);
    }
    pxf_status status = pxf_parse(c->pipeline, text, names, (size_t)name_count, &c->result);
    if (status != PXF_OK)
        return status;
    if (per_slot > inputs)
        c->bound[inputs] = pxf_output(c->result->value, &images[inputs]);
    return pxf_prepare(c->pipeline);
}

PXF_API pxf_status pxf_bench_chain_queue(chain *c, pxf_stream stream, int calls)
{
    pxf_status status = PXF_OK;
    for (int call = 0; call < calls && status == PXF_OK; call++) {
        const pxf_image *slot = &c->images[c->next_slot * c->per_slot];
        c->next_slot = (c->next_slot + 1) % c->slots;
        for (int i = 0; i < c->per_slot; i++)
            pxf_bind(c->bound[i], &slot[i]);
        status = pxf_run(c->pipeline, stream);
    }
    return status;
}

PXF_API pxf_status pxf_bench_chain_scratch(chain *c, size_t *out)
{
    return pxf_workspace_size(c->pipeline, out);
}

PXF_API pxf_status pxf_bench_chain_explain(chain *c, const char **out)
{
    return pxf_explain(c->pipeline, out);
}

static pxf_value result_at(const chain *c, int item)
{
    return c->result->is_tuple ? c->result->items[item].value : c->result->value;
}

PXF_API int pxf_bench_chain_result_count(const chain *c)
{
    return c->result->is_tuple ? (int)c->result->count : 1;
}

/* In numbers. */
PXF_API int pxf_bench_chain_result_size(const chain *c, int item)
{
    pxf_value_info info;
    if (pxf_describe(result_at(c, item), &info) != PXF_OK)
        return 0;
    int64_t entries = info.kind == PXF_SUMMARY ? SUMMARY_FIGURES : info.entries;
    return (int)(entries * info.shape.channels * info.shape.batch);
}

/* The mean, std, min and max of each channel. */
static pxf_status read_summary(pxf_value stats, pxf_stream stream, double *out, size_t capacity)
{
    size_t count = capacity / SUMMARY_FIGURES;
    pxf_channel_summary *channels = calloc(count, sizeof *channels);
    if (!channels)
        return pxf_fail(PXF_NO_MEMORY, "out of memory");
    pxf_status status = pxf_read_channel_stats(stats, stream, channels, count, NULL);
    for (size_t i = 0; i < count; i++) {
        *out++ = channels[i].mean;
        *out++ = channels[i].std;
        *out++ = channels[i].min;
        *out++ = channels[i].max;
    }
    free(channels);
    return status;
}

PXF_API pxf_status pxf_bench_chain_read(const chain *c, pxf_stream stream, int item, double *out,
                                        size_t capacity)
{
    pxf_value value = result_at(c, item);
    pxf_value_info info;
    if (pxf_describe(value, &info) == PXF_OK && info.kind == PXF_SUMMARY)
        return read_summary(value, stream, out, capacity);
    return pxf_read(value, stream, out, capacity);
}
