/* The CUDA dialect compiles, with no GPU: pipelines are prepared on a device that has the
 * host's memory and the real compiler, and never launches. */
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/nvrtc.h"
#include "backend/gpu/cache.h"
#include "gpu/filter_jobs.h"
#include "gpu/stand_ins.h"
#include "random/program.h"

enum { HOPPER = 90, ANY_DRIVER = 99 };

static pxf_nvrtc nvrtc;

static void need_nvrtc(void)
{
    if (pxf_nvrtc_open(HOPPER, ANY_DRIVER, &nvrtc) != PXF_OK)
        pxf_test_missing(pxf_last_error());
}

/* It gives the cache no binary, so that every run of the test compiles. */
static pxf_status compile(pxf_gpu *gpu, const char *source, void **module, pxf_blob *binary)
{
    (void)gpu, (void)binary;
    pxf_blob cubin;
    pxf_status status = pxf_nvrtc_compile(&nvrtc, source, &cubin);
    if (status != PXF_OK)
        return status;
    assert_memory_equal(cubin.data, "\177ELF", 4);
    assert_non_null(memmem(cubin.data, cubin.size, ".text.stage", sizeof ".text.stage"));
    *module = cubin.data;
    return PXF_OK;
}

static void random_pipelines_compile(void **state)
{
    (void)state;
    need_nvrtc();
    static pxf_test_host_gpu host;
    pxf_test_open_host_gpu(PXF_DIALECT_CUDA, (pxf_gpu_driver){.compile = compile}, &host);
    pxf_device *device = &host.gpu.device;
    uint64_t first = pxf_test_random_start().state;
    uint64_t count = pxf_test_setting("PIXFUSE_TEST_NVRTC_COUNT", 20);
    for (uint64_t seed = first; seed < first + count; seed++) {
        pxf_program *program = pxf_program_generate(seed, false);
        pxf_program_instance *instance = pxf_program_instantiate(program, device);
        if (pxf_prepare(instance->pipeline) != PXF_OK) {
            pxf_program_print(program);
            FAIL("%s", pxf_pipeline_error(instance->pipeline));
        }
        pxf_program_release(instance);
        pxf_program_destroy(program);
    }
    print_message("%llu kernels compiled\n", (unsigned long long)device->compiled);
    assert_true(device->compiled >= count / 2);
    pxf_kernel_cache_destroy(&host.gpu);
}

static void assert_prepared(pxf_pipeline *pipeline)
{
    assert_ok(pxf_prepare(pipeline));
}

static void filters_compile(void **state)
{
    (void)state;
    need_nvrtc();
    static pxf_test_host_gpu host;
    pxf_test_open_host_gpu(PXF_DIALECT_CUDA, (pxf_gpu_driver){.compile = compile}, &host);
    for (const pxf_filter_job *job = pxf_filter_jobs; job->text; job++) {
        uint64_t before = host.gpu.device.compiled;
        pxf_filter_job_visit(job, &host.gpu.device, assert_prepared);
        assert_true(host.gpu.device.compiled > before);
    }
    pxf_kernel_cache_destroy(&host.gpu);
}

static pxf_blob cubin_of(const char *expression)
{
    pxf_text source = {0};
    pxf_text_add(&source, "extern \"C\" __global__ void stage(float *p) { p[0] = %s; }",
                 expression);
    pxf_blob cubin;
    assert_ok(pxf_nvrtc_compile(&nvrtc, source.data, &cubin));
    pxf_text_free(&source);
    return cubin;
}

static bool same_code(const char *one, const char *other)
{
    pxf_blob a = cubin_of(one);
    pxf_blob b = cubin_of(other);
    bool same = a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
    free(a.data);
    free(b.data);
    return same;
}

static void plain_operators_are_the_exact_ones(void **state)
{
    (void)state;
    need_nvrtc();
    assert_true(same_code("p[0] * p[1] + p[2]", "__fadd_rn(__fmul_rn(p[0], p[1]), p[2])"));
    assert_false(same_code("p[0] * p[1] + p[2]", "__fmaf_rn(p[0], p[1], p[2])"));
    assert_true(same_code("sqrtf(p[0] / p[1])", "__fsqrt_rn(__fdiv_rn(p[0], p[1]))"));
}

static void the_compiler_suits_the_card(void **state)
{
    (void)state;
    need_nvrtc();
    pxf_nvrtc other;
    assert_ok(pxf_nvrtc_open(HOPPER + 9, ANY_DRIVER, &other));
    assert_int_equal(other.architecture, HOPPER);
    assert_ok(pxf_nvrtc_open(86, ANY_DRIVER, &other));
    assert_int_equal(other.architecture, 86);
    assert_string_not_equal(other.identity, nvrtc.identity);
    assert_int_equal(pxf_nvrtc_open(20, ANY_DRIVER, &other), PXF_NO_DEVICE);
    assert_contains(pxf_last_error(), "sm_20");
    if (pxf_nvrtc_open(HOPPER, 12, &other) == PXF_OK)
        assert_int_equal(other.major, 12);
    else
        assert_contains(pxf_last_error(), "libnvrtc.so.12");
}

static void a_failed_compile_shows_the_log(void **state)
{
    (void)state;
    need_nvrtc();
    pxf_blob cubin;
    assert_int_equal(pxf_nvrtc_compile(&nvrtc, "\nno_such_type x;", &cubin), PXF_DEVICE_ERROR);
    assert_contains(pxf_last_error(), "stage.cu(2)");
    assert_null(cubin.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_compiler_suits_the_card),
        cmocka_unit_test(plain_operators_are_the_exact_ones),
        cmocka_unit_test(a_failed_compile_shows_the_log),
        cmocka_unit_test(random_pipelines_compile),
        cmocka_unit_test(filters_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
