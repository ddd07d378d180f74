/* exp and log of every f32, against the C library's f64, which has 29 bits to spare. */
#include "ulps.h"

#include "portable/transcendental.h"

static void check_every_input(f32 (*routine)(f32), f64 (*reference)(f64))
{
    f64 worst = 0;
    for (u64 bits = 0; bits <= UINT32_MAX; bits++) {
        f32 x = f32_from_bits((u32)bits);
        f32 got = routine(x);
        f64 truth = reference(x);
        if (f32_bits(got) == f32_bits((f32)truth) || (isnan(got) && isnan(truth)))
            continue;
        f64 error = ulps_f32(got, truth);
        if (!(error <= EXP_LOG_LIMIT))
            FAIL("the result for %a is off by %g ulp", x, error);
        worst = fmax(worst, error);
    }
    print_message("The largest error is %.3f ulp.\n", worst);
}

static void exp_is_accurate_for_every_f32(void **state)
{
    (void)state;
    check_every_input(exp_f32, exp);
}

static void log_is_accurate_for_every_f32(void **state)
{
    (void)state;
    check_every_input(log_f32, log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exp_is_accurate_for_every_f32),
        cmocka_unit_test(log_is_accurate_for_every_f32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
