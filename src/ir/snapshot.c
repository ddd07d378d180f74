#include "ir/snapshot.h"

#include <stdlib.h>
#include <string.h>

typedef struct section {
    const void *bytes;
    size_t size;
} section;

enum { SECTIONS = 8 };
#define SECTION(vector)                                                  \
    (section)                                                            \
    {                                                                    \
        (vector).items, (size_t)(vector).count * sizeof(*(vector).items) \
    }

/* Gives their total size. */
static size_t get_sections(const pxf_ir_graph *ir, section sections[SECTIONS])
{
    sections[0] = SECTION(ir->values);
    sections[1] = SECTION(ir->maps);
    sections[2] = SECTION(ir->folds);
    sections[3] = SECTION(ir->buffers);
    sections[4] = SECTION(ir->sinks);
    sections[5] = SECTION(ir->entries);
    sections[6] = SECTION(ir->tables);
    sections[7] = SECTION(ir->slices);
    size_t size = 0;
    for (int i = 0; i < SECTIONS; i++)
        size += sections[i].size;
    return size;
}

bool pxf_ir_take_snapshot(const pxf_ir_graph *ir, pxf_ir_snapshot *out)
{
    section sections[SECTIONS];
    out->size = get_sections(ir, sections);
    char *at = out->bytes = malloc(out->size + 1);
    for (int i = 0; at && i < SECTIONS; at += sections[i++].size)
        if (sections[i].size > 0)
            memcpy(at, sections[i].bytes, sections[i].size);
    return out->bytes != NULL;
}

bool pxf_ir_matches(const pxf_ir_graph *ir, const pxf_ir_snapshot *snapshot)
{
    section sections[SECTIONS];
    if (get_sections(ir, sections) != snapshot->size)
        return false;
    const char *at = snapshot->bytes;
    for (int i = 0; i < SECTIONS; at += sections[i++].size)
        if (sections[i].size > 0 && memcmp(at, sections[i].bytes, sections[i].size) != 0)
            return false;
    return true;
}
