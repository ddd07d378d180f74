/* Fails each allocation of a parse in turn. The linker sends the library's calls through here. */
#include "support/check.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

static long countdown = -1; /* the allocation that finds it at 0 fails */

void *__wrap_malloc(size_t size)
{
    return countdown-- == 0 ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return countdown-- == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return countdown-- == 0 ? NULL : __real_realloc(block, size);
}

static void a_failed_allocation_is_a_status(void **state)
{
    (void)state;
    const char *text = "x = a.rgb().draw_rects([[0, 0, 1, 1]], [1, 2, 3]) * 0.5;"
                       "s, l, t = x.letterbox_map(4, 4); stack(x, x).sum(), (x, s)";
    uint8_t samples[4] = {0};
    pxf_image image = pxf_image_wrap(NULL, samples, (pxf_shape){PXF_U8, 2, 2, 1, 1}, NULL);
    long nth = 0;
    for (bool failed = true; failed; nth++) {
        pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
        pxf_named_value a = {"a", pxf_input(pipeline, &image)};
        pxf_result *result = NULL;
        pxf_test_context("allocation %ld", nth);
        countdown = nth;
        pxf_status status = pxf_parse(pipeline, text, &a, 1, &result);
        failed = countdown < 0;
        countdown = -1;
        assert_near(status, failed ? PXF_NO_MEMORY : PXF_OK, 0);
        assert_true(failed == (result == NULL));
        pxf_result_free(&result);
        pxf_pipeline_destroy(&pipeline);
    }
    assert_true(nth > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_allocation_is_a_status)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
