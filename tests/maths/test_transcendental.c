/* exp, log and pow against the C library's long double, special cases included. */
#include "ulps.h"

#include "portable/transcendental.h"

enum { TRIALS = 100000 };

static pxf_test_random generator;

static u64 random_bits(void)
{
    return pxf_test_bits(&generator);
}

static f64 random_between(f64 lo, f64 hi)
{
    return lo + (hi - lo) * pxf_test_unit(&generator);
}

static void check(const char *name, f64 x, f64 y, f64 error, f64 limit)
{
    if (!(error <= limit))
        FAIL("%s(%a, %a) is off by %g ulp", name, x, y, error);
}

static void check_exp_and_log(f64 x)
{
    f32 single = (f32)x;
    check("exp_f64", x, 0, ulps_f64(exp_f64(x), expl(x)), EXP_LOG_LIMIT);
    check("log_f64", x, 0, ulps_f64(log_f64(x), logl(x)), EXP_LOG_LIMIT);
    check("exp_f32", single, 0, ulps_f32(exp_f32(single), expl(single)), EXP_LOG_LIMIT);
    if (is_ordinary_for_exp_f32(single))
        assert_int_equal(f32_bits(ordinary_exp_f32(single)), f32_bits(exp_f32(single)));
    if (is_ordinary_for_log_f32(single))
        assert_int_equal(f32_bits(ordinary_log_f32(single)), f32_bits(log_f32(single)));
    check("log_f32", single, 0, ulps_f32(log_f32(single), logl(single)), EXP_LOG_LIMIT);
}

static void check_pow(f64 x, f64 y)
{
    f32 a = (f32)x;
    f32 b = (f32)y;
    check("pow_f64", x, y, ulps_f64(pow_f64(x, y), powl(x, y)), POW_LIMIT);
    check("pow_f32", a, b, ulps_f32(pow_f32(a, b), powl(a, b)), POW_LIMIT);
    if (is_ordinary_for_pow_f32(a, b))
        assert_int_equal(f32_bits(ordinary_pow_f32(a, b)), f32_bits(pow_f32(a, b)));
}

static void special_cases_are_those_of_c(void **state)
{
    (void)state;
    const f64 values[] = {0,       DBL_TRUE_MIN, DBL_MIN,     FLT_TRUE_MIN, FLT_MIN,     0.5,
                          1,       1 - 0x1p-53,  1 + 0x1p-52, 1 - 0x1p-24,  1 + 0x1p-23, 1.5,
                          2,       2.5,          3,           0x1p23 - 0.5, 0x1p23 + 1,  0x1p24 - 1,
                          0x1p24,  0x1p52 - 0.5, 0x1p52 + 1,  0x1p53 - 1,   0x1p53,      0x1p64,
                          FLT_MAX, DBL_MAX,      INFINITY,    NAN};
    for (size_t i = 0; i < 2 * COUNT_OF(values); i++) {
        f64 x = i % 2 ? -values[i / 2] : values[i / 2];
        check_exp_and_log(x);
        for (size_t j = 0; j < COUNT_OF(values); j++) {
            check_pow(x, values[j]);
            check_pow(x, -values[j]);
        }
    }
}

static void exp_overflows_and_underflows_in_the_right_place(void **state)
{
    (void)state;
    const f64 ends[] = {DBL_MAX, DBL_MIN, DBL_TRUE_MIN, FLT_MAX, FLT_MIN, FLT_TRUE_MIN};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        for (int step = -100; step <= 100; step++) {
            check_exp_and_log(f64_from_bits(f64_bits(log(ends[i])) + (u64)step));
            check_exp_and_log(f32_from_bits(f32_bits((f32)log(ends[i])) + (u32)step));
            check_exp_and_log(log(ends[i]) + step * 0.03);
        }
    }
}

static void exp_and_log_are_accurate(void **state)
{
    (void)state;
    for (int i = 0; i < TRIALS; i++) {
        check_exp_and_log(f64_from_bits(random_bits()));
        check_exp_and_log(f32_from_bits((u32)random_bits()));
        check_exp_and_log(random_between(-750, 750));
        check_exp_and_log(random_between(-110, 110));
        check_exp_and_log(random_between(-1, 3));
        check_exp_and_log(1 + ldexp(random_between(-1, 1), -(i % 53)));
    }
}

/* The hard cases have a base near 1 and a result near an end of the range. */
static void pow_is_accurate(void **state)
{
    (void)state;
    for (int i = 0; i < TRIALS; i++) {
        const f64 bases[] = {fabs(f64_from_bits(random_bits())),
                             fabs((f64)f32_from_bits((u32)random_bits())), random_between(0.5, 2),
                             1 + ldexp(random_between(-1, 1), -(i % 53))};
        for (size_t j = 0; j < COUNT_OF(bases); j++)
            check_pow(bases[j], random_between(-1, 1) * (i % 2 ? 750 : 105) / log(bases[j]));
        check_pow(-random_between(0, 4), rint(random_between(-200, 200)));
        check_pow(f64_from_bits(random_bits()), f64_from_bits(random_bits()));
    }
}

static void check_exact_power(f64 x, f64 y, f64 expected)
{
    if (pow_f64(x, y) != expected)
        FAIL("pow_f64(%a, %a) is %a, not %a", x, y, pow_f64(x, y), expected);
    if ((f32)x == x && (f32)expected == expected && pow_f32((f32)x, (f32)y) != expected)
        FAIL("pow_f32(%a, %a) is %a, not %a", x, y, pow_f32((f32)x, (f32)y), expected);
}

static void results_that_fit_are_exact(void **state)
{
    (void)state;
    assert_true(exp_f32(0) == 1 && exp_f64(0) == 1);
    assert_true(f32_bits(log_f32(1)) == 0 && f64_bits(log_f64(1)) == 0);
    for (int n = -1074; n <= 1023; n++) {
        check_exact_power(2, n, ldexp(1, n));
        check_exact_power(0.25, -0.5 * n, ldexp(1, n));
    }
    for (int base = 2; base <= 65535; base++) {
        f64 power = base;
        for (int n = 1; power < 0x1p53; n++) {
            check_exact_power(base, n, power);
            check_exact_power(-base, n, n % 2 ? -power : power);
            power *= base;
        }
        check_exact_power((f64)base * base, 0.5, base);
    }
    for (int i = 0; i < TRIALS; i++) {
        f64 x = f64_from_bits(random_bits() % f64_bits(INFINITY));
        f32 single = f32_from_bits(random_bits() % f32_bits(INFINITY));
        check_exact_power(x, 1, x);
        check_exact_power(single, 1, single);
        check_exact_power(single, 2, (f64)single * single);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_cases_are_those_of_c),
        cmocka_unit_test(exp_overflows_and_underflows_in_the_right_place),
        cmocka_unit_test(exp_and_log_are_accurate),
        cmocka_unit_test(pow_is_accurate),
        cmocka_unit_test(results_that_fit_are_exact),
    };
    generator = pxf_test_random_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
