/* Finds the name that a user most likely meant. Offer each candidate, then look at `best`. */
#ifndef PXF_EXPR_NEAREST_H
#define PXF_EXPR_NEAREST_H

#include <stddef.h>

/* Set `word` and `length`, and leave the rest 0. */
typedef struct pxf_nearest {
    const char *word;
    size_t length;
    const char *best; /* NULL while no candidate is near enough to be worth suggesting */
    size_t best_length;
    size_t best_cost;
} pxf_nearest;

void pxf_nearest_offer(pxf_nearest *nearest, const char *candidate, size_t length);
void pxf_nearest_offer_operations(pxf_nearest *nearest);

#endif
