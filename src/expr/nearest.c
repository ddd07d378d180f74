#include "expr/nearest.h"

#include <string.h>

#include "pixfuse/table.h"

#define LONGEST 40 /* longer words are nobody's slip of the finger */

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    int folded = a | 0x20;
    return a == b || (folded >= 'a' && folded <= 'z' && folded == (b | 0x20));
}

/* Insertions, deletions, replacements and swaps of neighbours. Letter case is free. */
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void pxf_nearest_offer(pxf_nearest *nearest, const char *candidate, size_t length)
{
    if (length > LONGEST || nearest->length > LONGEST)
        return;
    size_t cost = edits_between(nearest->word, nearest->length, candidate, length);
    size_t shorter = smaller(length, nearest->length);
    bool abbreviates = shorter >= 3 && memcmp(nearest->word, candidate, shorter) == 0;
    bool near = abbreviates || cost <= (nearest->length + 1) / 3;
    if (near && (!nearest->best || cost < nearest->best_cost)) {
        nearest->best = candidate;
        nearest->best_length = length;
        nearest->best_cost = cost;
    }
}

void pxf_nearest_offer_operations(pxf_nearest *nearest)
{
    for (size_t i = 0; pxf_operation_at(i); i++)
        pxf_nearest_offer(nearest, pxf_operation_at(i)->name, strlen(pxf_operation_at(i)->name));
}
