#include "ir/snapshot.h"

#include <stdlib.h>
#include <string.h>

typedef union item {
    pxf_ir_node value;
    pxf_buffer buffer;
    pxf_ir_sink sink;
} item;

/* An IR graph beside the count of mixed images that its snapshot had. */
typedef struct comparison {
    const pxf_ir_graph *ir;
    int32_t old_count;
} comparison;

/* Brings an item of the snapshot up to date, in all that a plan does not depend on. */
typedef void updater(comparison c, item *then, const item *now);

static void follow_count(comparison c, int32_t *batch)
{
    if (*batch == c.old_count && c.old_count > 1)
        *batch = c.ir->mixed_count;
}

static bool has_callers_size(const pxf_buffer *buffer)
{
    return buffer->kind == PXF_BUFFER_INPUT || buffer->kind == PXF_BUFFER_ROWS;
}

static void update_value(comparison c, item *then, const item *now)
{
    follow_count(c, &then->value.grid.batch);
    if (now->value.op == PXF_IR_LOAD && has_callers_size(&c.ir->buffers.items[now->value.index])) {
        then->value.grid.width = now->value.grid.width;
        then->value.grid.height = now->value.grid.height;
    }
}

static void update_buffer(comparison c, item *then, const item *now)
{
    follow_count(c, &then->buffer.shape.batch);
    if (has_callers_size(&now->buffer)) {
        then->buffer.shape.width = now->buffer.shape.width;
        then->buffer.shape.height = now->buffer.shape.height;
    }
    if (now->buffer.kind == PXF_BUFFER_LENGTHS)
        then->buffer.first_length = now->buffer.first_length;
}

static void update_sink(comparison c, item *then, const item *now)
{
    (void)now;
    follow_count(c, &then->sink.grid.batch);
}

/* One array of the IR graph, as bytes. */
typedef struct section {
    const char *bytes;
    size_t size, item_size;
    updater *update; /* may be NULL */
} section;

enum { SECTIONS = 8 };
#define SECTION(vector, update)                                                         \
    (section)                                                                           \
    {                                                                                   \
        (const char *)(vector).items, (size_t)(vector).count * sizeof(*(vector).items), \
            sizeof(*(vector).items), update                                             \
    }

/* Gives their total size. */
static size_t get_sections(const pxf_ir_graph *ir, section sections[SECTIONS])
{
    sections[0] = SECTION(ir->values, update_value);
    sections[1] = SECTION(ir->maps, NULL);
    sections[2] = SECTION(ir->folds, NULL);
    sections[3] = SECTION(ir->buffers, update_buffer);
    sections[4] = SECTION(ir->sinks, update_sink);
    sections[5] = SECTION(ir->entries, NULL);
    sections[6] = SECTION(ir->tables, NULL);
    sections[7] = SECTION(ir->slices, NULL);
    size_t size = 0;
    for (int i = 0; i < SECTIONS; i++)
        size += sections[i].size;
    return size;
}

bool pxf_ir_take_snapshot(const pxf_ir_graph *ir, pxf_ir_snapshot *out)
{
    section sections[SECTIONS];
    out->size = get_sections(ir, sections);
    out->mixed_count = ir->mixed_count;
    char *at = out->bytes = malloc(out->size + 1);
    for (int i = 0; at && i < SECTIONS; at += sections[i++].size)
        if (sections[i].size > 0)
            memcpy(at, sections[i].bytes, sections[i].size);
    return out->bytes != NULL;
}

static bool section_matches(comparison c, const char *old, const section *now)
{
    if (!now->update || c.old_count == 0)
        return now->size == 0 || memcmp(old, now->bytes, now->size) == 0;
    for (size_t at = 0; at < now->size; at += now->item_size) {
        item items[2];
        memcpy(&items[0], old + at, now->item_size);
        memcpy(&items[1], now->bytes + at, now->item_size);
        now->update(c, &items[0], &items[1]);
        if (memcmp(&items[0], &items[1], now->item_size) != 0)
            return false;
    }
    return true;
}

bool pxf_ir_matches(const pxf_ir_graph *ir, const pxf_ir_snapshot *snapshot)
{
    section sections[SECTIONS];
    if (get_sections(ir, sections) != snapshot->size)
        return false;
    const char *at = snapshot->bytes;
    for (int i = 0; i < SECTIONS; at += sections[i++].size)
        if (!section_matches((comparison){ir, snapshot->mixed_count}, at, &sections[i]))
            return false;
    return true;
}

size_t pxf_ir_bytes(const pxf_ir_graph *ir)
{
    section sections[SECTIONS];
    return get_sections(ir, sections) + SECTION(ir->params, NULL).size +
           SECTION(ir->lengths, NULL).size;
}

static bool section_starts_with(section whole, section start)
{
    return start.size <= whole.size &&
           (start.size == 0 || memcmp(whole.bytes, start.bytes, start.size) == 0);
}

bool pxf_ir_starts_with(const pxf_ir_graph *ir, const pxf_ir_graph *start)
{
    section whole[SECTIONS], part[SECTIONS];
    get_sections(ir, whole);
    get_sections(start, part);
    for (int i = 0; i < SECTIONS; i++)
        if (!section_starts_with(whole[i], part[i]))
            return false;
    return section_starts_with(SECTION(ir->params, NULL), SECTION(start->params, NULL));
}
