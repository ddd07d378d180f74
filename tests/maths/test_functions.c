/* sin, cos, atan2, hypot, tanh and the floored remainder, against the C library's long double. */
#include "ulps.h"

#include "portable/division.h"
#include "portable/transcendental.h"
#include "portable/trigonometry.h"

enum { TRIALS = 100000 };

/* Tighter than the 4 ulp that the manual promises. */
#define LIMIT 3.0

static pxf_test_random generator;

static void check(const char *name, f64 x, f64 y, f64 error, f64 limit)
{
    if (!(error <= limit))
        FAIL("%s(%a, %a) is off by %g ulp", name, x, y, error);
}

static void check_one(f64 x)
{
    f32 single = (f32)x;
    check("tanh_f64", x, 0, ulps_f64(tanh_f64(x), tanhl(x)), LIMIT);
    check("tanh_f32", single, 0, ulps_f32(tanh_f32(single), tanhl(single)), LIMIT);
    if (fabs(x) > 1e5 && isfinite(x)) {
        assert_true(fabs(sin_f64(x)) <= 1 && fabs(cos_f64(x)) <= 1);
        assert_true(isinf(single) || (fabsf(sin_f32(single)) <= 1 && fabsf(cos_f32(single)) <= 1));
        return;
    }
    check("sin_f64", x, 0, ulps_f64(sin_f64(x), sinl(x)), LIMIT);
    check("cos_f64", x, 0, ulps_f64(cos_f64(x), cosl(x)), LIMIT);
    check("sin_f32", single, 0, ulps_f32(sin_f32(single), sinl(single)), LIMIT);
    check("cos_f32", single, 0, ulps_f32(cos_f32(single), cosl(single)), LIMIT);
}

static void check_two(f64 x, f64 y)
{
    f32 a = (f32)x, b = (f32)y;
    check("atan2_f64", x, y, ulps_f64(atan2_f64(x, y), atan2l(x, y)), LIMIT);
    check("atan2_f32", a, b, ulps_f32(atan2_f32(a, b), atan2l(a, b)), LIMIT);
    check("hypot_f64", x, y, ulps_f64(hypot_f64(x, y), hypotl(x, y)), 1.5);
    check("hypot_f32", a, b, ulps_f32(hypot_f32(a, b), hypotl(a, b)), 1.5);
    check("remainder_f64", x, y, ulps_f64(remainder_f64(fabs(x), fabs(y)), fmod(fabs(x), y)), 0);
    check("remainder_f32", a, b, ulps_f32(remainder_f32(fabsf(a), fabsf(b)), fmodf(fabsf(a), b)),
          0);
}

static void special_cases_are_those_of_c(void **state)
{
    (void)state;
    const f64 values[] = {
        0,  DBL_TRUE_MIN, DBL_MIN, FLT_TRUE_MIN, FLT_MIN, 0.1,     0.625,    1,  3,
        20, 1e5,          0x1p24,  0x1p53,       FLT_MAX, DBL_MAX, INFINITY, NAN};
    for (size_t i = 0; i < 2 * COUNT_OF(values); i++) {
        f64 x = i % 2 ? -values[i / 2] : values[i / 2];
        check_one(x);
        for (size_t j = 0; j < 2 * COUNT_OF(values); j++)
            check_two(x, j % 2 ? -values[j / 2] : values[j / 2]);
    }
}

/* There nearly all of the argument cancels. */
static void sines_are_accurate_at_every_quarter_turn(void **state)
{
    (void)state;
    for (int quarters = 1; quarters * M_PI_2 < 1e5; quarters++)
        check_one((f64)(quarters * M_PI_2l));
}

static f64 random_number(int most_exponent)
{
    int exponent = pxf_test_between(&generator, -most_exponent, most_exponent);
    return ldexp(2 * pxf_test_unit(&generator) - 1, exponent);
}

static void all_are_accurate_at_every_scale(void **state)
{
    (void)state;
    static const int scales[] = {1, 3, 20, 150, 1020};
    for (int i = 0; i < TRIALS; i++) {
        int scale = scales[i % COUNT_OF(scales)];
        f64 x = random_number(scale);
        check_one(x);
        check_two(x, random_number(scale));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_cases_are_those_of_c),
        cmocka_unit_test(sines_are_accurate_at_every_quarter_turn),
        cmocka_unit_test(all_are_accurate_at_every_scale),
    };
    generator = pxf_test_random_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
