#include "support/random.h"

#include <inttypes.h>
#include <stdlib.h>

#include "support/check.h"

uint64_t pxf_test_setting(const char *variable, uint64_t fallback)
{
    const char *text = getenv(variable);
    if (!text || !text[0])
        return fallback;
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 10);
    if (*end)
        FAIL("%s is \"%s\", which is not a whole number", variable, text);
    return number;
}

bool pxf_test_in_shard(uint64_t number)
{
    return number % pxf_test_setting("PIXFUSE_TEST_SHARDS", 1) + 1 ==
           pxf_test_setting("PIXFUSE_TEST_SHARD", 1);
}

pxf_test_random pxf_test_random_start(void)
{
    uint64_t seed = pxf_test_setting("PIXFUSE_TEST_SEED", 1);
    print_message("PIXFUSE_TEST_SEED=%" PRIu64 "\n", seed);
    return (pxf_test_random){seed};
}

/* SplitMix64, by Steele, Lea and Flood. Neighbouring seeds give unrelated numbers. */
uint64_t pxf_test_bits(pxf_test_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

int32_t pxf_test_between(pxf_test_random *random, int32_t lowest, int32_t highest)
{
    uint64_t choices = (uint64_t)((int64_t)highest - lowest + 1);
    return (int32_t)(lowest + (int64_t)(pxf_test_bits(random) % choices));
}

double pxf_test_unit(pxf_test_random *random)
{
    return (double)(pxf_test_bits(random) >> 11) * 0x1p-53;
}

bool pxf_test_one_in(pxf_test_random *random, int32_t n)
{
    return pxf_test_between(random, 1, n) == 1;
}
