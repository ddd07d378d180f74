/* Growing arrays. One starts as all zeros, and is emptied by setting its count to 0. */
#ifndef PXF_BASE_VECTOR_H
#define PXF_BASE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PXF_VECTOR(type)         \
    struct {                     \
        type *items;             \
        int32_t count, capacity; \
    }

/* Makes room for `wanted` items; false if memory runs out. */
#define PXF_RESERVE(vector, wanted)   \
    ((wanted) <= (vector).capacity || \
     pxf_vector_grow(&(vector).items, &(vector).capacity, (wanted), sizeof(*(vector).items)))

/* Appends an item and gives its index, or -1 if memory runs out. */
#define PXF_PUSH(vector, ...)                                                 \
    (PXF_RESERVE(vector, (vector).count + 1)                                  \
         ? ((vector).items[(vector).count] = (__VA_ARGS__), (vector).count++) \
         : -1)

bool pxf_vector_grow(void *items_pointer, int32_t *capacity, int64_t wanted, size_t item_size);

#endif
