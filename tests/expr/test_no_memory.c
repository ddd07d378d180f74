/* Each allocation of a parse fails in turn. The outcome is PXF_NO_MEMORY, with no leak. */
#include <inttypes.h>

#include "engine/faults.h"
#include "support/check.h"

static pxf_status parse_and_free(void)
{
    const char *text = "x = a.rgb().draw_rects([[0, 0, 1, 1]], [1, 2, 3]) * 0.5;"
                       "s, l, t = x.letterbox_map(4, 4); stack(x, x).sum(), (x, s)";
    uint8_t samples[4] = {0};
    pxf_image image = pxf_image_wrap(NULL, samples, (pxf_shape){PXF_U8, 2, 2, 1, 1}, NULL);
    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    pxf_named_value a = {"a", pxf_input(pipeline, &image)};
    pxf_result *result = NULL;
    pxf_status status = pxf_parse(pipeline, text, &a, 1, &result);
    assert_int_equal(result != NULL, status == PXF_OK);
    pxf_result_free(&result);
    pxf_pipeline_destroy(&pipeline);
    return status;
}

static void a_failed_allocation_is_a_status(void **state)
{
    (void)state;
    assert_ok(parse_and_free()); /* what the default device keeps is now there */
    for (int lasting = 0; lasting < 2; lasting++) {
        pxf_fault_counts counts = {.failures = 1};
        for (int64_t nth = 1; counts.failures > 0; nth++) {
            pxf_test_context("allocation %" PRId64 ", lasting %d", nth, lasting);
            pxf_faults_start(NULL, nth, lasting);
            pxf_status status = parse_and_free();
            counts = pxf_faults_stop();
            assert_near(status, counts.failures ? PXF_NO_MEMORY : PXF_OK, 0);
            assert_near(counts.live_blocks, 0, 0);
        }
        assert_true(counts.attempts > 10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_allocation_is_a_status)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
