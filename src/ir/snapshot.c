#include "ir/snapshot.h"

#include <stdlib.h>
#include <string.h>

typedef struct section {
    const void *bytes;
    size_t size;
} section;

enum { SECTIONS = 5 };
#define SECTION(vector)                                                  \
    (section)                                                            \
    {                                                                    \
        (vector).items, (size_t)(vector).count * sizeof(*(vector).items) \
    }

/* Gives their total size. */
static size_t get_sections(const pxf_flow *flow, section sections[SECTIONS])
{
    sections[0] = SECTION(flow->values);
    sections[1] = SECTION(flow->moves);
    sections[2] = SECTION(flow->filters);
    sections[3] = SECTION(flow->buffers);
    sections[4] = SECTION(flow->ends);
    size_t size = 0;
    for (int i = 0; i < SECTIONS; i++)
        size += sections[i].size;
    return size;
}

bool pxf_flow_take_snapshot(const pxf_flow *flow, pxf_flow_snapshot *out)
{
    section sections[SECTIONS];
    out->size = get_sections(flow, sections);
    char *at = out->bytes = malloc(out->size + 1);
    for (int i = 0; at && i < SECTIONS; at += sections[i++].size)
        if (sections[i].size > 0)
            memcpy(at, sections[i].bytes, sections[i].size);
    return out->bytes != NULL;
}

bool pxf_flow_matches(const pxf_flow *flow, const pxf_flow_snapshot *snapshot)
{
    section sections[SECTIONS];
    if (get_sections(flow, sections) != snapshot->size)
        return false;
    const char *at = snapshot->bytes;
    for (int i = 0; i < SECTIONS; at += sections[i++].size)
        if (sections[i].size > 0 && memcmp(at, sections[i].bytes, sections[i].size) != 0)
            return false;
    return true;
}
