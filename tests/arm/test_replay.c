/* Runs the programs that another architecture recorded, from standard input. Every result must have
 * the bits that it had there, but for what docs/numbers.md leaves free: the sign and payload of a
 * NaN, and the order of a float sum. Where such a sum differs, the oracle judges it and all that
 * follows from it. */
#include <inttypes.h>

#include "arm/recording.h"
#include "support/devices.h"

enum { MOST_FAILURES = 5 }; /* to print, before giving up */

/* The first sample that differs, or -1. */
static int64_t difference(const pxf_oracle_value *actual, const pxf_oracle_value *recorded)
{
    assert_true(!actual->samples == !recorded->samples);
    if (!actual->samples || !recorded->samples)
        return -1;
    for (int64_t i = 0, size = pxf_oracle_size(recorded); i < size; i++)
        if (!pxf_test_same(actual->samples[i], recorded->samples[i]))
            return i;
    return -1;
}

/* The judge wants the oracle's value for each node, which a recording does not have. */
static bool oracle_accepts(pxf_program *program, pxf_device *device)
{
    for (int id = 1; id <= program->last; id++) {
        pxf_program_node *node = &program->nodes[id];
        pxf_oracle_call call = pxf_program_call(program, node, NULL);
        assert_true(node->is_leaf || pxf_oracle_evaluate(&call, &node->value));
    }
    return pxf_program_judge(program, device, false);
}

static bool replay(const pxf_recording *recorded, pxf_device *device, int *judged)
{
    pxf_recording own = {.program = recorded->program};
    pxf_recording_run(&own, device);
    bool right = true, has_other_sum = false, from_other_sum[PROGRAM_CAPACITY] = {0};
    for (int id = 1; id <= own.program->last && right; id++) {
        const pxf_program_node *node = &own.program->nodes[id];
        int64_t i = difference(&own.results[id], &recorded->results[id]);
        from_other_sum[id] = i >= 0 && pxf_oracle_is_sum(node->op) && !node->options.axis;
        for (int slot = 0; slot < OPERAND_SLOTS; slot++)
            from_other_sum[id] |= from_other_sum[node->operands[slot]];
        has_other_sum |= from_other_sum[id];
        right = i < 0 || from_other_sum[id];
        if (!right) {
            print_error("v%d: sample %" PRId64 " is %.20Lg here, and was recorded as %.20Lg\n", id,
                        i, own.results[id].samples[i], recorded->results[id].samples[i]);
            pxf_program_print(own.program);
        }
    }
    pxf_recording_free(&own);
    *judged += has_other_sum;
    return right && (!has_other_sum || oracle_accepts(own.program, device));
}

static void results_have_the_recorded_bits(void **state)
{
    int programs = 0, judged = 0, failures = 0, uses[DO_END] = {0}, types[PXF_LAST_TYPE + 1] = {0};
    int64_t samples = 0;
    for (pxf_recording recorded = {0};
         failures < MOST_FAILURES && pxf_recording_read(&recorded, stdin); programs++) {
        failures += !replay(&recorded, *state, &judged);
        for (int id = 1; id <= recorded.program->last; id++) {
            const pxf_program_node *node = &recorded.program->nodes[id];
            uses[node->op] += !node->is_leaf;
            types[node->value.shape.type] += node->stored;
            samples += pxf_oracle_size(&recorded.results[id]);
        }
        pxf_recording_free(&recorded);
        pxf_program_destroy(recorded.program);
    }
    print_message("compared %" PRId64 " samples of %d programs; %d had a sum in another order\n",
                  samples, programs, judged);
    assert_int_equal(failures, 0);
    for (pxf_oracle_op op = 0; op < DO_END; op++)
        if (uses[op] == 0)
            FAIL("no program had %s", pxf_oracle_name(op));
    for (pxf_type type = PXF_BOOL; type <= PXF_LAST_TYPE; type++)
        if (types[type] == 0)
            FAIL("no program stored a result of %s", pxf_type_name(type));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_have_the_recorded_bits)};
    return RUN_ON_DEVICES(tests);
}
