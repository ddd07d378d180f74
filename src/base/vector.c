#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

bool pxf_vector_grow(void *items_pointer, int32_t *capacity, int64_t wanted, size_t item_size)
{
    int64_t grown = wanted + wanted / 2 + 8;
    if (grown >= INT32_MAX)
        return false;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, (size_t)grown * item_size);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = (int32_t)grown;
    return true;
}
