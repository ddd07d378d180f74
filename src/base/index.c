#include "base/index.h"

#include <stdlib.h>
#include <string.h>

struct pxf_index_slot {
    uint32_t hash;
    int32_t entry; /* the position plus one; 0 is a free slot */
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash + word + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* Each step waits for the last, so they take two words at once. */
uint64_t pxf_hash(const void *key, size_t key_size)
{
    uint64_t hash = 0, pair;
    uint32_t last = 0;
    size_t at = 0;
    for (; at + sizeof pair <= key_size; at += sizeof pair) {
        memcpy(&pair, (const char *)key + at, sizeof pair);
        hash = mix(hash, pair);
    }
    if (at < key_size)
        memcpy(&last, (const char *)key + at, sizeof last);
    return mix(hash, last);
}

static uint32_t hash_of(const void *key, size_t key_size)
{
    return (uint32_t)(pxf_hash(key, key_size) >> 16);
}

int32_t pxf_index_find(const pxf_index *index, const void *key, size_t key_size, const void *items,
                       size_t item_size)
{
    if (index->count == 0)
        return -1;
    uint32_t hash = hash_of(key, key_size);
    for (uint32_t at = hash;; at++) {
        struct pxf_index_slot slot = index->slots[at & (index->capacity - 1)];
        if (slot.entry == 0)
            return -1;
        const char *item = (const char *)items + (size_t)(slot.entry - 1) * item_size;
        if (slot.hash == hash && memcmp(item, key, key_size) == 0)
            return slot.entry - 1;
    }
}

static void insert(pxf_index *index, struct pxf_index_slot slot)
{
    uint32_t at = slot.hash;
    while (index->slots[at & (index->capacity - 1)].entry != 0)
        at++;
    index->slots[at & (index->capacity - 1)] = slot;
    index->count++;
}

bool pxf_index_add(pxf_index *index, const void *key, size_t key_size, int32_t position)
{
    if (2 * index->count >= index->capacity) {
        pxf_index grown = {.capacity = index->capacity ? 2 * index->capacity : 64};
        grown.slots = calloc(grown.capacity, sizeof *grown.slots);
        if (!grown.slots)
            return false;
        for (uint32_t at = 0; at < index->capacity; at++)
            if (index->slots[at].entry != 0)
                insert(&grown, index->slots[at]);
        free(index->slots);
        *index = grown;
    }
    insert(index, (struct pxf_index_slot){hash_of(key, key_size), position + 1});
    return true;
}

void pxf_index_clear(pxf_index *index)
{
    if (index->count > 0)
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
    index->count = 0;
}

void pxf_index_free(pxf_index *index)
{
    free(index->slots);
    *index = (pxf_index){0};
}
