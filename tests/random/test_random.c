/* Random pipelines against the oracle. Each seed is one program, the same on every device.
 * The seeds start at $PIXFUSE_TEST_SEED, and $PIXFUSE_TEST_CPU_COUNT, $PIXFUSE_TEST_OPENCL_COUNT
 * and $PIXFUSE_TEST_CUDA_COUNT say how many. */
#include "random/program.h"
#include "support/devices.h"

enum { MOST_FAILURES = 5 }; /* to print, before giving up */

static uint64_t program_count(const pxf_device *device)
{
    return pxf_test_case_count(device, 800, 10, 40);
}

static void judge_programs(pxf_device *device, uint64_t count, bool faulty)
{
    uint64_t first = pxf_test_random_start().state;
    int failures = 0;
    for (uint64_t seed = first; seed < first + count && failures < MOST_FAILURES; seed++) {
        if (!pxf_test_in_shard(seed))
            continue;
        /* On a GPU each step costs a compile. */
        bool thoroughly = pxf_test_is_cpu(device) || seed % 8 == 0;
        pxf_program *program = pxf_program_generate(seed, faulty);
        failures += !pxf_program_judge(program, device, thoroughly);
        pxf_program_destroy(program);
    }
    assert_int_equal(failures, 0);
}

static void programs_agree_with_the_oracle(void **state)
{
    judge_programs(*state, program_count(*state), false);
}

static void mistakes_are_refused(void **state)
{
    judge_programs(*state, program_count(*state) / 4 + 1, true);
}

/* A new row in the table fails here until it has joined the oracle and the generator. */
static void every_operation_is_generated(void **state)
{
    (void)state;
    int uses[DO_END] = {0}, unused = DO_END;
    for (uint64_t seed = 1; seed <= 2000 && unused > 0; seed++) {
        pxf_program *program = pxf_program_generate(seed, false);
        for (int id = 1; id <= program->last; id++)
            unused -= !program->nodes[id].is_leaf && uses[program->nodes[id].op]++ == 0;
        pxf_program_destroy(program);
    }
    for (pxf_oracle_op op = 0; op < DO_END; op++)
        if (!pxf_operation_find(pxf_oracle_name(op)) || uses[op] == 0)
            FAIL("%s is not in the table, or is never generated", pxf_oracle_name(op));
    if (pxf_operation_at(DO_END + 1)) /* the one more is `batch`, which test_mixed_chains.c has */
        FAIL("the oracle lacks a row of the table; see tests/oracle/formulas.h");
}

int main(void)
{
    const struct CMUnitTest once[] = {cmocka_unit_test(every_operation_is_generated)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_agree_with_the_oracle),
        cmocka_unit_test(mistakes_are_refused),
    };
    return RUN_ON_DEVICES(tests) | cmocka_run_group_tests(once, NULL, NULL);
}
