/* Snapshots of an IR graph, which tell whether lowering it again has changed its plan. */
#ifndef PXF_IR_SNAPSHOT_H
#define PXF_IR_SNAPSHOT_H

#include "ir/graph.h"

/* All of an IR graph that a plan depends on. That leaves out the params' numbers, mixed lengths,
 * and the sizes of the caller's images, which matter only through what is made of them. */
typedef struct pxf_ir_snapshot {
    char *bytes; /* yours to free */
    size_t size;
    int32_t mixed_count;
} pxf_ir_snapshot;

bool pxf_ir_take_snapshot(const pxf_ir_graph *ir, pxf_ir_snapshot *out);

/* Whether a plan for the snapshot also serves this graph. It still does if a batch of mixed sizes
 * has another number of images, provided that every batch of the old number has the new one. */
bool pxf_ir_matches(const pxf_ir_graph *ir, const pxf_ir_snapshot *snapshot);

/* The size of all the graph's arrays, and whether each begins with that of `start`. The second
 * ignores the numbers in mixed lengths. */
size_t pxf_ir_bytes(const pxf_ir_graph *ir);
bool pxf_ir_starts_with(const pxf_ir_graph *ir, const pxf_ir_graph *start);

#endif
