/* Seeded random numbers: the same on every machine and in every run. */
#ifndef PXF_TESTS_SUPPORT_RANDOM_H
#define PXF_TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct pxf_test_random {
    uint64_t state;
} pxf_test_random;

/* The number in an environment variable, or `fallback` if it is not set. */
uint64_t pxf_test_setting(const char *variable, uint64_t fallback);

/* Whether case `number` falls to this process, when $PIXFUSE_TEST_SHARDS of them share a long run
 * and this is $PIXFUSE_TEST_SHARD, from 1. */
bool pxf_test_in_shard(uint64_t number);

/* A generator seeded with $PIXFUSE_TEST_SEED, or else 1. It prints the seed, so that the log of a
 * failed test has it. */
pxf_test_random pxf_test_random_start(void);

uint64_t pxf_test_bits(pxf_test_random *random);
/* Both ends are included. */
int32_t pxf_test_between(pxf_test_random *random, int32_t lowest, int32_t highest);
/* In [0, 1). */
double pxf_test_unit(pxf_test_random *random);
bool pxf_test_one_in(pxf_test_random *random, int32_t n);

#endif
