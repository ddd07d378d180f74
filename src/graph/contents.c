/* The copies that nodes keep of plain numbers and of host lists. */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "graph/graph.h"
#include "image/geometry.h"

#define MAX_FLAT_LIST (1 << 24)

static pxf_status keep_copy(pxf_node *node, const void *data, size_t size, size_t room)
{
    if (size > node->copy.capacity || !node->copy.data) {
        size_t capacity = size > room ? size + size / 2 : room;
        void *grown = malloc(capacity);
        if (!grown)
            return PXF_OUT_OF_MEMORY();
        free(node->copy.data);
        node->copy = (pxf_bytes){grown, capacity};
    }
    if (size > 0)
        memcpy(node->copy.data, data, size);
    node->changed = true;
    return PXF_OK;
}

void pxf_node_free(pxf_node *node)
{
    free(node->copy.data);
    free(node->members.items);
}

pxf_status pxf_node_set_numbers(pxf_node *node, pxf_type type, const void *numbers, size_t count,
                                bool flat_list)
{
    if (count > 0 && !numbers)
        return PXF_REFUSE("a flat list's `numbers` is NULL");
    if (count > MAX_FLAT_LIST)
        return pxf_fail(PXF_TOO_LARGE, "a flat list has at most 2^24 numbers, not %zu", count);
    PXF_TRY(keep_copy(node, numbers, count * sizeof(pxf_ir_number),
                      PXF_FEW_CHANNELS * sizeof(pxf_ir_number)));
    node->list = (pxf_list){.type = type, .rows = (int32_t)count, .columns = 1};
    node->flat_list = flat_list;
    return PXF_OK;
}

pxf_status pxf_node_set_list(pxf_node *node, const pxf_list *list)
{
    if (!list)
        return PXF_REFUSE("the list is NULL");
    size_t size = pxf_type_size(list->type);
    if (size == 0)
        return PXF_REFUSE("a list's `type` is %d, which is no pxf_type", (int)list->type);
    if (list->rows < 0)
        return PXF_REFUSE("a list's `rows` is %d; it must be 0 or more", list->rows);
    if (list->columns < 1 || list->columns > PXF_MAX_CHANNELS)
        return PXF_REFUSE(
            "a list's `columns` is %d; it must be from 1 to %d, or to %d in a `kernel`",
            list->columns, PXF_MAX_CHANNELS, PXF_MAX_KERNEL_SIDE);
    if (list->rows > 0 && !list->data)
        return PXF_REFUSE("a list has %d rows, but its `data` is NULL", list->rows);

    /* An empty list needs no memory, so it can be the host's wherever it was. */
    bool on_host = list->rows == 0 || pxf_device_shares_memory(list->device, NULL);
    if (on_host) {
        const char *data = list->rows > 0 ? (const char *)list->data + list->offset : NULL;
        size_t bytes = size * (size_t)list->rows * (size_t)list->columns;
        PXF_TRY(keep_copy(node, data, bytes, PXF_LIST_ROOM));
    } else if (pxf_address_bits(list->device, (pxf_address){(void *)list->data, list->offset}) %
               size) {
        return PXF_REFUSE("a list's %s numbers are not aligned to %zu bytes",
                          pxf_type_name(list->type), size);
    }
    node->checked = false;
    node->list = *list;
    node->list.device = on_host ? NULL : list->device;
    return PXF_OK;
}
