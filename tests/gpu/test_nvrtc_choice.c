/* Which NVRTC and which architecture a card gets. The search path leads to stand-ins for NVRTC 12.4
 * and then 12.8, so these need neither a card nor the real compiler. */
#include "backend/cuda/nvrtc.h"
#include "support/check.h"

static void check_choice(int card, int minor, int architecture)
{
    pxf_nvrtc nvrtc;
    assert_ok(pxf_nvrtc_open(card, 13, &nvrtc));
    assert_int_equal(nvrtc.minor, minor);
    assert_int_equal(nvrtc.architecture, architecture);
}

static void check_advice(int card, int driver, const char *advice)
{
    pxf_nvrtc nvrtc;
    assert_int_equal(pxf_nvrtc_open(card, driver, &nvrtc), PXF_NO_DEVICE);
    assert_contains(pxf_last_error(), advice);
}

static void a_tegras_number_is_only_for_that_chip(void **state)
{
    (void)state;
    check_choice(103, 8, 100);
    check_choice(101, 8, 101);
    check_choice(87, 4, 87);
    check_choice(63, 4, 61);
    check_advice(88, 12, "cannot compile for this card (sm_88)"); /* not with sm_86 either */
}

static void the_next_library_is_tried(void **state)
{
    (void)state;
    check_choice(90, 4, 90);
    check_choice(121, 8, 120);
}

static void the_package_that_can_serve_is_named(void **state)
{
    (void)state;
    check_advice(110, 12, "driver 580 or later");
    assert_contains(pxf_last_error(), "nvidia-cuda-nvrtc`");
    check_advice(35, 13, "too old");

    pxf_nvrtc nvrtc; /* the stand-ins leave out Maxwell, as NVRTC 13 does; a real 12 would serve */
    if (pxf_nvrtc_open(52, 13, &nvrtc) != PXF_OK)
        check_advice(52, 13, "nvidia-cuda-nvrtc-cu12`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tegras_number_is_only_for_that_chip),
        cmocka_unit_test(the_next_library_is_tried),
        cmocka_unit_test(the_package_that_can_serve_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
