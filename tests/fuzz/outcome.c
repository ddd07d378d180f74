#include "fuzz/outcome.h"

#include <stdlib.h>

#include "ir/lengths.h"
#include "run/pipeline.h"

enum { MAX_SAMPLES = 1 << 12, MAX_ENTRIES = 1 << 16 };

pxf_test_image pxf_fuzz_image(pxf_device *device, pxf_shape shape, const pxf_test_layout *layout,
                              uint64_t seed)
{
    pxf_test_random random = {seed};
    pxf_test_image image = pxf_test_image_create(device, shape, layout);
    for (int64_t i = 0; seed && i < pxf_test_sample_count(&image.host); i++)
        pxf_test_set(&image, i,
                     pxf_test_one_in(&random, 8) ? pxf_test_wild_sample(&random, shape.type)
                                                 : pxf_test_tame_sample(&random, shape.type));
    pxf_test_image_push(&image);
    return image;
}

bool pxf_fuzz_passed(pxf_status status)
{
    if (status != PXF_INVALID && status != PXF_TOO_LARGE)
        assert_ok(status);
    else if (!*pxf_last_error())
        FAIL("a refusal has no message");
    return status == PXF_OK;
}

bool pxf_fuzz_is_small(pxf_value value, pxf_value_info *info)
{
    if (!pxf_fuzz_passed(pxf_describe(value, info)))
        return false;
    pxf_shape shape = info->shape;
    double samples = (double)shape.width * shape.height * shape.channels * shape.batch;
    assert_true(samples <= PXF_MAX_SAMPLES);
    if (info->kind == PXF_IMAGE && shape.width == 0) { /* of mixed sizes */
        const pxf_graph *graph = &value.pipeline->graph;
        pxf_shape lengths = graph->nodes.items[value.id - 1].lowered.info.shape;
        samples = (double)pxf_longest(&graph->ir, lengths.width) *
                  pxf_longest(&graph->ir, lengths.height) * shape.channels * shape.batch;
    }
    return samples <= MAX_SAMPLES && samples * (double)info->entries <= MAX_ENTRIES;
}

bool pxf_fuzz_run(pxf_pipeline *pipeline)
{
    const char *text;
    size_t bytes;
    bool planned = pxf_fuzz_passed(pxf_explain(pipeline, &text)) &&
                   pxf_fuzz_passed(pxf_workspace_size(pipeline, &bytes));
    pxf_value_info info;
    for (int32_t id = 1; planned && id <= (int32_t)pipeline->graph.nodes.count; id++)
        if (!pxf_fuzz_is_small((pxf_value){pipeline, id}, &info))
            return false;
    bool ran = pxf_fuzz_passed(pxf_run(pipeline, NULL));
    if (ran && !planned)
        FAIL("a pipeline that could not be planned ran");
    return ran;
}

static void read_value(pxf_value value, const pxf_value_info *info)
{
    size_t count = (size_t)info->shape.channels * info->shape.batch * info->entries;
    if (info->kind == PXF_SUMMARY) {
        pxf_summary *summaries = pxf_test_alloc(info->shape.batch, sizeof *summaries), total = {0};
        if (pxf_fuzz_passed(pxf_read_stats(value, NULL, summaries, info->shape.batch)))
            for (int32_t i = 0; i < info->shape.batch; i++)
                assert_ok(pxf_summary_merge(&total, &summaries[i]));
        free(summaries);
    }
    void *numbers = pxf_test_alloc(count, sizeof(double));
    pxf_fuzz_passed(pxf_read_ints(value, NULL, numbers, count));
    if (pxf_fuzz_passed(pxf_read(value, NULL, numbers, count)) && count > 0)
        assert_int_equal(pxf_read(value, NULL, numbers, count - 1), PXF_INVALID);
    free(numbers);
}

void pxf_fuzz_read_all(pxf_pipeline *pipeline)
{
    pxf_value_info info;
    for (int32_t id = 1; id <= (int32_t)pipeline->graph.nodes.count; id++)
        if (pxf_fuzz_is_small((pxf_value){pipeline, id}, &info))
            read_value((pxf_value){pipeline, id}, &info);
}
