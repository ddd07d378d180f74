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

/* It still matches if a batch of mixed sizes has another count of images, and all batches of that
 * count have followed it. */
bool pxf_ir_matches(const pxf_ir_graph *ir, const pxf_ir_snapshot *snapshot);

/* The size of all that it holds, and whether that begins with all that `start` holds, but for the
 * numbers of its lengths. */
size_t pxf_ir_bytes(const pxf_ir_graph *ir);
bool pxf_ir_starts_with(const pxf_ir_graph *ir, const pxf_ir_graph *start);

#endif
