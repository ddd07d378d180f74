/* Everyday pipelines of filters make one pass over the image, on the CPU and on a GPU. */
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/cache.h"
#include "gpu/filter_jobs.h"
#include "gpu/stand_ins.h"

enum { MOST_WEIGHTS = 4096 }; /* a stage of no more pixels works out a table */

static void assert_one_pass(pxf_pipeline *pipeline)
{
    static const char heading[] = "\nstage ";
    const char *text = NULL;
    assert_ok(pxf_explain(pipeline, &text));
    int passes = 0;
    for (const char *at = strstr(text, heading); at; at = strstr(at + 1, heading)) {
        char *end = strchr(at, ':');
        long width = strtol(end + 1, &end, 10);
        passes += width * strtol(end + 1, NULL, 10) > MOST_WEIGHTS;
    }
    if (passes != 1)
        FAIL("there are %d passes in:\n%s", passes, text);
}

static void check_jobs(pxf_device *device)
{
    for (const pxf_filter_job *job = pxf_filter_jobs; job->text; job++)
        if (job->one_pass)
            pxf_filter_job_visit(job, device, assert_one_pass);
}

static void one_pass_on_the_cpu(void **state)
{
    (void)state;
    check_jobs(NULL);
}

static void one_pass_on_a_gpu(void **state)
{
    (void)state;
    static pxf_test_host_gpu host;
    pxf_test_open_host_gpu(PXF_DIALECT_CUDA, (pxf_gpu_driver){0}, &host);
    check_jobs(&host.gpu.device);
    pxf_kernel_cache_destroy(&host.gpu);
}

static void assert_one_bilateral(pxf_pipeline *pipeline)
{
    const char *text = NULL;
    assert_ok(pxf_explain(pipeline, &text));
    const char *first = strstr(text, "falloff");
    if (!first || strstr(first + 1, "falloff"))
        FAIL("the filter is not computed exactly once in:\n%s", text);
}

/* The plain sum, the sums that leave out holes and the centres each have a tile of their own. */
static void a_filter_under_a_pyramid_is_computed_once(void **state)
{
    (void)state;
    const pxf_filter_job job = {PXF_F32, 1, false, "a.bilateral(3, 2, 0.1).pyr_down()"};
    pxf_filter_job_visit(&job, NULL, assert_one_bilateral);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pass_on_the_cpu),
        cmocka_unit_test(one_pass_on_a_gpu),
        cmocka_unit_test(a_filter_under_a_pyramid_is_computed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
