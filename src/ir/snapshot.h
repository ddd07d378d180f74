/* A copy of all of an IR graph that a plan depends on: everything but the params' numbers. While
 * the graph matches it, the plan is still valid. */
#ifndef PXF_IR_SNAPSHOT_H
#define PXF_IR_SNAPSHOT_H

#include "ir/graph.h"

typedef struct pxf_ir_snapshot {
    char *bytes; /* from malloc */
    size_t size;
} pxf_ir_snapshot;

/* False if memory runs out. */
bool pxf_ir_take_snapshot(const pxf_ir_graph *ir, pxf_ir_snapshot *out);
bool pxf_ir_matches(const pxf_ir_graph *ir, const pxf_ir_snapshot *snapshot);

#endif
