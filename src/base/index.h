/* A hash index over an array that the caller owns, for finding an item that is already there.
 * An item's key is its first bytes, which are a multiple of 4 and hold no padding. */
#ifndef PXF_BASE_INDEX_H
#define PXF_BASE_INDEX_H

#include "base/vector.h"

/* Starts as all zeros. */
typedef struct pxf_index {
    struct pxf_index_slot *slots;
    uint32_t count, capacity;
} pxf_index;

/* `key_size` is a multiple of 4. */
uint64_t pxf_hash(const void *key, size_t key_size);

/* The position in `items` of the item with that key, or -1. */
int32_t pxf_index_find(const pxf_index *index, const void *key, size_t key_size, const void *items,
                       size_t item_size);

/* False if memory runs out. */
bool pxf_index_add(pxf_index *index, const void *key, size_t key_size, int32_t position);

/* Forgets the items, and keeps the memory. */
void pxf_index_clear(pxf_index *index);
void pxf_index_free(pxf_index *index);

#define PXF_FIND(index, vector, key, key_size) \
    pxf_index_find(index, key, key_size, (vector).items, sizeof(*(vector).items))

#endif
