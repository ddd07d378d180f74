/* A pipeline: a graph, and the plan that was last prepared for it. */
#ifndef PXF_RUN_PIPELINE_H
#define PXF_RUN_PIPELINE_H

#include "base/error.h"
#include "ir/snapshot.h"
#include "schedule/plan.h"

/* A plan with its kernels and memory, and what it was made for. */
typedef struct pxf_prepared {
    pxf_plan plan;
    pxf_ir_snapshot snapshot;
    pxf_aliases aliases;
    void *block;   /* on the device */
    void *results; /* the host's copy of the start of the block */
    void *host_scratch;
    pxf_address workspace; /* as it was last bound */
    bool has_host_lists;
    bool ready, has_run;
} pxf_prepared;

/* What has changed since the last run. */
enum {
    PXF_NEW_PARAMS = 1 << 0,
    PXF_NEW_MEMORY = 1 << 1,
    PXF_NEW_IR = 1 << 2,    /* it was or will be lowered again, and may have come out differently */
    PXF_NEW_GRAPH = 1 << 3, /* a new plan is needed */
};

struct pxf_pipeline {
    pxf_graph graph;
    pxf_prepared prepared;
    unsigned changes;
    pxf_aliases aliases; /* of the memory that is bound now */
    pxf_workspace *workspace;
    pxf_text explanation;
    pxf_status status; /* the sticky error: the first that any call on it met */
    char message[PXF_MESSAGE_SIZE];
};

/* Keeps a failure as the pipeline's sticky error, if it is the first. */
void pxf_pipeline_stick(pxf_pipeline *pipeline, pxf_status status);

/* Gives the sticky error, and makes it this thread's last error; PXF_OK if there is none. */
pxf_status pxf_pipeline_check(const pxf_pipeline *pipeline);

/* Keeps a failure's message for pxf_pipeline_error, and passes the status on. */
pxf_status pxf_pipeline_report(pxf_pipeline *pipeline, pxf_status status);

/* The value's node, if it is one of this pipeline's; else NULL. */
pxf_node *pxf_pipeline_node(const pxf_pipeline *pipeline, pxf_value value);

/* Checks the value and its pipeline, for a call named `caller` that returns a status. */
pxf_status pxf_value_check(pxf_value value, const char *caller);

/* ---- rebind.c ---- */

/* pxf_graph_fix, for a value that is known to be plain numbers. */
void pxf_value_fix(pxf_value value);

/* ---- prepare.c ---- */

/* Fills pipeline->prepared, which starts empty. After a failure it must still be freed. */
pxf_status pxf_prepare_anew(pxf_pipeline *pipeline);
/* The same when only the number of images in a batch of mixed sizes has changed. It keeps the
 * plan, and lays out its memory again. */
pxf_status pxf_prepare_new_count(pxf_pipeline *pipeline);
void pxf_prepared_free(pxf_prepared *prepared, pxf_device *device);

/* Makes the pipeline's workspace large enough for its plan, and tells where it is. */
pxf_status pxf_reserve_workspace(pxf_pipeline *pipeline, pxf_address *out);

/* ---- lists.c ---- */

/* Copies host lists to the device: all of them, or those that may have changed. */
pxf_status pxf_send_lists(pxf_pipeline *pipeline, bool all, pxf_stream stream);
/* Makes room on the device for the host lists as they are now. */
pxf_status pxf_reserve_lists(pxf_pipeline *pipeline);

/* ---- directory.c ---- */

/* Makes room for the plan's directory as it is laid out now, and sends it once it is bound. */
pxf_status pxf_reserve_directory(pxf_pipeline *pipeline);
pxf_status pxf_send_directory(pxf_pipeline *pipeline, pxf_stream stream);

/* ---- workspace.c ---- */

pxf_workspace *pxf_workspace_retain(pxf_workspace *workspace);
const pxf_device *pxf_workspace_device(const pxf_workspace *workspace);

/* Grows the workspace to `size` and `spare` bytes more, if it must and can, and tells where it is.
 */
pxf_status pxf_workspace_reserve(pxf_workspace *workspace, size_t size, size_t spare,
                                 pxf_address *out);

#endif
