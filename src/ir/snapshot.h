/* A copy of all of a flow that a plan depends on: everything but the params' numbers. While the
 * flow matches it, the plan still serves. */
#ifndef PXF_IR_SNAPSHOT_H
#define PXF_IR_SNAPSHOT_H

#include "ir/flow.h"

typedef struct pxf_flow_snapshot {
    char *bytes; /* from malloc */
    size_t size;
} pxf_flow_snapshot;

/* False if memory runs out. */
bool pxf_flow_take_snapshot(const pxf_flow *flow, pxf_flow_snapshot *out);
bool pxf_flow_matches(const pxf_flow *flow, const pxf_flow_snapshot *snapshot);

#endif
