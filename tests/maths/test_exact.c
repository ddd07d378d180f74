/* The exact routines against 128-bit integers, and against the definitions of their roundings. */
#include <float.h>

#include "portable/prelude.h"
#include "support/check.h"
#include "support/random.h"

#include "portable/signs.h"

#include "portable/division.h"
#include "portable/exact.h"

__extension__ typedef __int128 i128;

enum { TRIALS = 40000 };

static const i32 value_bits[] = {1, 7, 8, 15, 16, 31, 32, 63};

static pxf_test_random generator;

static u64 random_bits(void)
{
    return pxf_test_bits(&generator);
}

/* From -2^bits to 2^bits - 1, of any size, and often beside a power of two or an end. */
static i64 random_sample(int bits)
{
    int length = (int)(random_bits() % (u64)(bits + 1));
    u64 mask = (UINT64_C(1) << (random_bits() % 2 ? length : bits)) - 1;
    u64 choices[] = {random_bits(), ~(random_bits() % 4), random_bits() << random_bits() % 12,
                     (mask / 2 + 1) + random_bits() % 4};
    i64 sample = (i64)(choices[random_bits() % COUNT_OF(choices)] & mask);
    return random_bits() % 2 ? sample : -sample - 1;
}

static i64 saturated(i128 x)
{
    return x > INT64_MAX ? INT64_MAX : x < INT64_MIN ? INT64_MIN : (i64)x;
}

static i128 divided_to_even(i128 dividend, i128 divisor)
{
    i128 size = dividend < 0 ? -dividend : dividend;
    i128 quotient = size / divisor;
    i128 twice_rest = 2 * (size % divisor);
    quotient += twice_rest > divisor || (twice_rest == divisor && quotient % 2);
    return dividend < 0 ? -quotient : quotient;
}

static i128 white(int bits)
{
    return ((i128)1 << bits) - 1;
}

static void check_round_to_odd(f64 x)
{
    f32 got = round_to_odd(x);
    if (isnan(x)) {
        assert_true(isnan(got));
    } else if ((f32)x == x) {
        assert_int_equal(f32_bits(got), f32_bits((f32)x));
    } else {
        assert_true(f32_bits(got) & 1);
        assert_true(nextafterf(got, -INFINITY) < x && x < nextafterf(got, INFINITY));
    }
}

static void round_to_odd_picks_the_odd_neighbour(void **state)
{
    (void)state;
    const f64 edges[] = {0, DBL_TRUE_MIN, 0x1p-150, FLT_TRUE_MIN, FLT_MAX, 0x1p128, INFINITY, NAN};
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        check_round_to_odd(edges[i]);
        check_round_to_odd(-edges[i]);
    }
    for (int i = 0; i < TRIALS; i++) {
        check_round_to_odd(f64_from_bits(random_bits()));
        u64 single = f64_bits(f32_from_bits((u32)random_bits()));
        check_round_to_odd(f64_from_bits(single + (u64)random_sample(31)));
        check_round_to_odd(f64_from_bits(single));
    }
}

static void arithmetic_saturates(void **state)
{
    (void)state;
    for (int i = 0; i < 10 * TRIALS; i++) {
        i64 a = random_sample(63);
        i64 b = random_sample(63);
        assert_int_equal(add_saturated(a, b), saturated((i128)a + b));
        assert_int_equal(sub_saturated(a, b), saturated((i128)a - b));
        assert_int_equal(mul_saturated(a, b), saturated((i128)a * b));
    }
}

static void check_to_integer(f64 x, int bits)
{
    i64 expected = 0;
    if (fabs(x) * (f64)white(bits) > 0x1p65) {
        expected = x < 0 ? INT64_MIN : INT64_MAX;
    } else if (fabs(x) > 0x1p-70) {
        int exponent;
        i128 product = (i64)ldexp(frexp(x, &exponent), 53) * white(bits);
        expected = saturated(exponent > 53 ? product * ((i128)1 << (exponent - 53))
                                           : divided_to_even(product, (i128)1 << (53 - exponent)));
    }
    if (brightness_to_integer(x, bits) != expected)
        FAIL("%a to %d bits is not %ld", x, bits, expected);
}

static void reals_become_the_nearest_integer(void **state)
{
    (void)state;
    const f64 edges[] = {0, DBL_TRUE_MIN, 0.5, 1, 1.5, 2, 2.5, 0x1p63, DBL_MAX, INFINITY, NAN};
    for (size_t b = 0; b < COUNT_OF(value_bits); b++) {
        int bits = value_bits[b];
        for (size_t i = 0; i < COUNT_OF(edges); i++) {
            check_to_integer(edges[i], bits);
            check_to_integer(-edges[i], bits);
        }
        for (int i = 0; i < TRIALS; i++) {
            f64 tie = ((f64)random_sample(i % 2 ? bits : 63) + 0.5) / (f64)white(bits);
            check_to_integer(f64_from_bits(f64_bits(tie) + random_bits() % 3 - 1), bits);
            check_to_integer(ldexp((f64)random_sample(53), -(int)(random_bits() % 120)), bits);
        }
    }
}

static void check_to_real(i64 v, int bits)
{
    /* Long division, to 53 bits and a remainder. */
    i128 rest = v < 0 ? -(i128)v : v;
    int exponent = 0;
    for (; v != 0 && rest / white(bits) < (i128)1 << 52; exponent--)
        rest *= 2;
    f64 unit = ldexp(v < 0 ? -1 : 1, exponent);
    f64 nearest = (f64)divided_to_even(rest, white(bits)) * unit;
    f64 odd = (f64)(rest / white(bits) | (rest % white(bits) != 0)) * unit;
    assert_int_equal(f64_bits(brightness_to_real(v, bits, 0)), f64_bits(nearest));
    assert_int_equal(f64_bits(brightness_to_real(v, bits, 1)), f64_bits(odd));
}

static void integers_become_the_true_ratio(void **state)
{
    (void)state;
    for (size_t b = 0; b < COUNT_OF(value_bits); b++)
        for (int i = 0; i < TRIALS; i++)
            check_to_real(random_sample(value_bits[b]), value_bits[b]);
}

static void integers_rescale_to_the_nearest(void **state)
{
    (void)state;
    for (int i = 0; i < 20 * TRIALS; i++) {
        int from = value_bits[random_bits() % COUNT_OF(value_bits)];
        int to = value_bits[random_bits() % COUNT_OF(value_bits)];
        i64 v = random_sample(from);
        if (i % 2 && to < from) /* as near to a tie as there is */
            v = (i64)((2 * (v % white(to)) + 1) * white(from) / (2 * white(to))) + i / 2 % 2;
        i64 expected = saturated(divided_to_even(v * white(to), white(from)));
        if (brightness_rescale(v, from, to) != expected)
            FAIL("%ld from %d bits to %d is not %ld", v, from, to, expected);
    }
}

static i64 true_luma(i128 r, i128 g, i128 b)
{
    return (i64)divided_to_even(299 * r + 587 * g + 114 * b, 1000);
}

static void luma_is_exact_for_every_u8(void **state)
{
    (void)state;
    for (u32 i = 0; i < 1U << 24; i++) {
        u8 r = (u8)i;
        u8 g = (u8)(i >> 8);
        u8 b = (u8)(i >> 16);
        if (luma_u8(r, g, b) != true_luma(r, g, b))
            FAIL("the luma of %d, %d, %d is not %d", r, g, b, luma_u8(r, g, b));
    }
}

static void luma_is_exact_for_wider_types(void **state)
{
    (void)state;
    for (int i = 0; i < 20 * TRIALS; i++) {
        i64 r = random_sample(63);
        i64 g = random_sample(63);
        i64 b = random_sample(63);
        assert_int_equal(luma_i64(r, g, b), true_luma(r, g, b));
        assert_int_equal(luma_u16(r, g, b), true_luma((u16)r, (u16)g, (u16)b));
    }
}

/* A quotient is wrong, if ever, beside a multiple of the divisor. */
static void quotients_by_an_inverse_are_exact(void **state)
{
    (void)state;
    for (u32 b = 0; b <= UINT16_MAX; b++) {
        u16 inverse = inverse_u16((u16)b);
        for (u32 a = 0; a <= UINT16_MAX;
             a += a < UINT8_MAX || b == 0 || a % b == b - 1 ? 1 : b - 1 - a % b) {
            u32 quotient = b == 0 ? 0 : a / b;
            if (quotient_u16((u16)a, inverse, (u16)b) != quotient ||
                (a <= UINT8_MAX && quotient_u8((u8)a, inverse) != quotient))
                FAIL("%u // %u is not %u", a, b, quotient);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_to_odd_picks_the_odd_neighbour),
        cmocka_unit_test(arithmetic_saturates),
        cmocka_unit_test(reals_become_the_nearest_integer),
        cmocka_unit_test(integers_become_the_true_ratio),
        cmocka_unit_test(integers_rescale_to_the_nearest),
        cmocka_unit_test(quotients_by_an_inverse_are_exact),
        cmocka_unit_test(luma_is_exact_for_every_u8),
        cmocka_unit_test(luma_is_exact_for_wider_types),
    };
    generator = pxf_test_random_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
