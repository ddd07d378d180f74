/* A value as lowering leaves it: its type and shape, and the IR values that compute it. */
#ifndef PXF_OPS_LOWERED_H
#define PXF_OPS_LOWERED_H

#include "ir/graph.h"
#include "pixfuse/operations.h"
#include "pixfuse/pipeline.h"

/* Where the host finds a result after a run. */
typedef enum pxf_reading {
    PXF_READ_VALUES,    /* by evaluating `entries` */
    PXF_READ_POSITIONS, /* the rest, in `results` */
    PXF_READ_SUMMARY,
    PXF_READ_COUNTS,
    PXF_READ_REBINNED, /* in `results` and `entries`; see histogram.h */
} pxf_reading;

/* What lowering a node gave. Which members are in use depends on `info.kind`. */
typedef struct pxf_lowered {
    pxf_value_info info;
    pxf_meta meta; /* of an image */
    pxf_ir_value
        channels[PXF_FEW_CHANNELS]; /* an image or a statistic; see pxf_unrolled_channels */
    int32_t buffer;                 /* an input, an output or a list */

    int32_t node;  /* the caller's node that it comes from */
    pxf_list list; /* a list; the rows of one on the host are its copy */

    int32_t first_param; /* plain numbers; of a list, 0 unless it has params too */
    bool flat_list;      /* they were given as a list, even if of one */
    bool inspected;      /* a lowering looked at them, so a change means lowering again */

    pxf_reading reading;
    /* An integer cannot be NaN, so a statistic that may have had nothing to count has a bool beside
     * each channel, which is false in that case. Otherwise these are 0. */
    pxf_ir_value present[PXF_FEW_CHANNELS];
    int32_t first_entry, entry_count; /* in the IR graph's entries: by channel, then `present` */
    pxf_result_address results[PXF_FEW_CHANNELS];
    pxf_result_address magnified[PXF_FEW_CHANNELS]; /* in a summary of f64; see MAGNIFICATION */
    pxf_grid source; /* the grid that was reduced, in which positions are counted */
} pxf_lowered;

/* Renews the params of a list that has them; see pxf_ctx_host_param. */
void pxf_set_list_params(pxf_ir_graph *ir, const pxf_lowered *list);

/* Such as "an image". */
const char *pxf_kind_name(pxf_kind kind);

#endif
