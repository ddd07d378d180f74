/* The sorting network with which both back ends find a rank among a few taps.
 *
 * It is Batcher's odd-even merge sort. It first sorts each column of taps and then merges the
 * columns in pairs, so code for several pixels of a row has those first steps in common. */
#ifndef PXF_IR_NETWORK_H
#define PXF_IR_NETWORK_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PXF_MOST_SORTED_TAPS = 64, /* more are ranked by counting; see pxf_rank_is_sorted */
    PXF_MOST_COMPARATORS = 543,
};

/* Leaves the lesser of two keys in `low`, and the greater in `high`. Keys are numbered as their
 * taps are, row by row. */
typedef struct pxf_comparator {
    uint8_t low, high;
} pxf_comparator;

typedef struct pxf_network {
    pxf_comparator comparators[PXF_MOST_COMPARATORS];
    int count;
    uint8_t key_of_rank[PXF_MOST_SORTED_TAPS]; /* for the ranks that were asked for */
} pxf_network;

/* Whether a network suits that many taps. Otherwise the key is found one bit at a time, from the
 * highest, by counting the taps that are below each guess. */
static inline bool pxf_rank_is_sorted(const int32_t taps[2])
{
    return taps[0] <= 8 && taps[1] <= 8;
}

/* The comparators that the ranks from `lowest` to `highest` depend on. */
void pxf_network_for(const int32_t taps[2], int lowest, int highest, pxf_network *out);

#endif
