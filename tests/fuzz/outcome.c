#include "fuzz/outcome.h"

#include <math.h>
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

/* They end where their array does, so that the sanitizer sees a read past the last. */
static const char *const *names_for(int32_t channels)
{
    static const char *names[PXF_FUZZ_MAX_CHANNELS];
    static const char *const some[] = {"R", "layer.G", "Z", "A", ""};
    for (size_t c = 0; c < COUNT_OF(names); c++)
        names[c] = some[c % COUNT_OF(some)];
    return names + COUNT_OF(names) - channels;
}

pxf_meta pxf_fuzz_meta(uint16_t facts, pxf_shape shape)
{
    static const float chromaticities[] = {0.7F, 0.3F, 0.2F, 0.7F, 0.1F, 0.1F, 0.3F, 0.3F};
    static const char profile[] = "a profile";
    bool can_have_alpha = shape.channels == 2 || shape.channels == 4;
    bool can_have_white = shape.type == PXF_U8 || shape.type == PXF_U16 || shape.type == PXF_U32;
    pxf_alpha alpha = facts & 1 ? PXF_ALPHA_STRAIGHT : facts & 2 ? PXF_ALPHA_PREMULTIPLIED : 0;
    return (pxf_meta){
        .alpha = can_have_alpha ? alpha : PXF_ALPHA_NONE,
        .white = can_have_white ? (facts & 4 ? 1 : 0) + (facts & 8 ? 126 : 0) : 0,
        .linear = facts & 16,
        .last_is_data = facts & 32,
        .names = facts & 64 ? names_for(shape.channels) : NULL,
        .has_nodata = facts & 128,
        .nodata = facts & 256 ? NAN : 0,
        .min_is_white = facts & 512,
        .orientation = facts & 1024 ? 6 : 0,
        .pixel_aspect = facts & 2048 ? 1.5 : 0,
        .chromaticities = facts & 4096 ? chromaticities : NULL,
        .profile = facts & 8192 ? profile : NULL,
        .profile_size = facts & 8192 ? sizeof profile : 0,
        .gamma = facts & 16384 ? 0.5F : 0,
    };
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

/* An image of the value's shape must accept its meta, and copying that reads all of it. */
static void check_meta(pxf_value value, const pxf_value_info *info)
{
    pxf_meta meta;
    if (info->kind != PXF_IMAGE || !pxf_fuzz_passed(pxf_describe_meta(value, &meta)))
        return;
    pxf_image image = pxf_image_wrap(NULL, NULL, info->shape, NULL);
    assert_ok(pxf_image_set_meta(&image, &meta));
    free(image.meta_storage);
}

bool pxf_fuzz_run(pxf_pipeline *pipeline)
{
    const char *text;
    size_t bytes;
    bool planned = pxf_fuzz_passed(pxf_explain(pipeline, &text)) &&
                   pxf_fuzz_passed(pxf_workspace_size(pipeline, &bytes));
    pxf_value_info info;
    for (int32_t id = 1; planned && id <= (int32_t)pipeline->graph.nodes.count; id++) {
        if (!pxf_fuzz_is_small((pxf_value){pipeline, id}, &info))
            return false;
        check_meta((pxf_value){pipeline, id}, &info);
    }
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
