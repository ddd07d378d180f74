/* The networks that find a rank among a few taps, and the CPU's copies of the commonest. */
#include "backend/cpu/loops/networks.h"
#include "support/check.h"
#include "support/random.h"

static void the_cpus_tables_are_what_the_generator_gives(void **state)
{
    (void)state;
    static const struct {
        const pxf_network *table;
        int32_t side;
        int lowest, highest;
    } cases[] = {{&lower_half_2x2, 2, 0, 1},
                 {&lower_half_3x3, 3, 0, 4},
                 {&median_3x3, 3, 4, 4},
                 {&lower_half_5x5, 5, 0, 12},
                 {&median_5x5, 5, 12, 12}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pxf_network *table = cases[i].table;
        pxf_network made;
        pxf_network_for((int32_t[]){cases[i].side, cases[i].side}, cases[i].lowest,
                        cases[i].highest, &made);
        assert_int_equal(table->count, made.count);
        assert_memory_equal(table->comparators, made.comparators,
                            (size_t)made.count * sizeof(pxf_comparator));
        for (int rank = cases[i].lowest; rank <= cases[i].highest; rank++)
            assert_int_equal(table->key_of_rank[rank], made.key_of_rank[rank]);
    }
}

/* A network that is right for all keys of 0 and 1 is right for any. Each bit of a word is a case of
 * its own, so that 64 are tried at once. */
static void check_bits(const pxf_network *network, int count, int lowest, int highest,
                       uint64_t keys[PXF_MOST_SORTED_TAPS])
{
    uint64_t sorted[PXF_MOST_SORTED_TAPS]; /* by insertion */
    for (int i = 0; i < count; i++) {
        sorted[i] = keys[i];
        for (int k = i; k > 0; k--) {
            uint64_t lesser = sorted[k - 1] & sorted[k];
            sorted[k] |= sorted[k - 1];
            sorted[k - 1] = lesser;
        }
    }
    for (const pxf_comparator *c = network->comparators; c < network->comparators + network->count;
         c++) {
        uint64_t lesser = keys[c->low] & keys[c->high];
        keys[c->high] |= keys[c->low];
        keys[c->low] = lesser;
    }
    for (int rank = lowest; rank <= highest; rank++)
        if (keys[network->key_of_rank[rank]] != sorted[rank])
            FAIL("rank %d is wrong", rank);
}

/* Every case for up to 16 taps. For more, orders at random, each cut at every rank. */
static void check_network(pxf_test_random *random, const int32_t taps[2], int lowest, int highest)
{
    pxf_test_context("%dx%d taps, ranks %d to %d", taps[0], taps[1], lowest, highest);
    int count = taps[0] * taps[1];
    pxf_network network;
    pxf_network_for(taps, lowest, highest, &network);
    assert_in_range(network.count, 0, PXF_MOST_COMPARATORS);
    for (int word = 0; word < (count <= 16 ? (1 << count) / 64 + 1 : 200); word++) {
        uint64_t keys[PXF_MOST_SORTED_TAPS] = {0};
        for (int i = 0; i < count && count <= 16; i++)
            for (int bit = 0; bit < 64; bit++)
                keys[i] |= (uint64_t)((64 * word + bit) >> i & 1) << bit;
        for (int i = 0; i < count && count > 16; i++) {
            int other = pxf_test_between(random, 0, i);
            keys[i] = keys[other];
            keys[other] = UINT64_MAX << i;
        }
        check_bits(&network, count, lowest, highest, keys);
    }
}

static void networks_find_their_ranks(void **state)
{
    (void)state;
    pxf_test_random random = pxf_test_random_start();
    for (int32_t width = 1; width <= 8; width++) {
        for (int32_t height = 1; height <= 8; height++) {
            const int32_t taps[] = {width, height};
            int last = width * height - 1, some = pxf_test_between(&random, 0, last);
            assert_true(pxf_rank_is_sorted(taps));
            check_network(&random, taps, last / 2, last / 2);
            check_network(&random, taps, 0, last / 2);
            check_network(&random, taps, 0, last);
            check_network(&random, taps, some, pxf_test_between(&random, some, last));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpus_tables_are_what_the_generator_gives),
        cmocka_unit_test(networks_find_their_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
