/* AArch64 has modes that <fenv.h> knows nothing of. None of them may change a result. */
#include "support/devices.h"

enum {
    ROUND_TO_ZERO = 3 << 22,
    FLUSH_TO_ZERO = 1 << 24,
    DEFAULT_NAN = 1 << 25,
    OTHER_HALVES = 1 << 26, /* a format of f16 that has no infinity */
    ODD_MODE = ROUND_TO_ZERO | FLUSH_TO_ZERO | DEFAULT_NAN | OTHER_HALVES,
};

/* Gives what the control register held. */
static uint64_t exchange_fpcr(uint64_t mode)
{
    uint64_t old = 0;
    __asm__ volatile("mrs %0, fpcr; msr fpcr, %1" : "=&r"(old) : "r"(mode) : "memory");
    return old;
}

/* Threads inherit the mode that they start in, and these rows are enough to start them. */
static void the_control_register_is_ignored_and_kept(void **state)
{
    enum { WIDTH = 1024, HEIGHT = 256, COUNT = WIDTH * HEIGHT, CASES = 4 };
    static const float given[CASES] = {0x1p-140F, 1e5F, 0x1p-23F, 0x1.ffffp0F};
    static const float halved[CASES] = {0x1p-141F, 5e4F, 0x1p-24F, 0x1.ffffp-1F};
    static const uint16_t as_f16[CASES] = {0, 0x7c00, 2, 0x4000};
    static float samples[COUNT], floats[COUNT];
    static uint16_t halves[COUNT];
    for (int i = 0; i < COUNT; i++)
        samples[i] = given[i % CASES];
    pxf_shape shape = {PXF_F32, WIDTH, HEIGHT, 1, 1};
    pxf_image in = pxf_image_wrap(*state, samples, shape, NULL);
    pxf_image out = pxf_image_wrap(*state, floats, shape, NULL);
    shape.type = PXF_F16;
    pxf_image narrow = pxf_image_wrap(*state, halves, shape, NULL);

    uint64_t before = exchange_fpcr(ODD_MODE);
    pxf_pipeline *pipeline = pxf_pipeline_create(*state);
    pxf_value a = pxf_input(pipeline, &in);
    pxf_output(pxf_mul(a, pxf_real(pipeline, 0.5)), &out);
    pxf_output(pxf_cast(a, PXF_F16), &narrow);
    pxf_status status = pxf_run(pipeline, NULL);
    uint64_t after = exchange_fpcr(before);

    pxf_pipeline_destroy(&pipeline);
    assert_ok(status);
    assert_int_equal(after, ODD_MODE);
    for (int i = 0; i < COUNT; i++) {
        assert_memory_equal(&floats[i], &halved[i % CASES], sizeof(float));
        assert_int_equal(halves[i], as_f16[i % CASES]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_control_register_is_ignored_and_kept)};
    return RUN_ON_DEVICES(tests);
}
