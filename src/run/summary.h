/* From the accumulators that a reduction left to the summary that the caller reads. */
#ifndef PXF_RUN_SUMMARY_H
#define PXF_RUN_SUMMARY_H

#include "ir/graph.h"
#include "pixfuse/statistics.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"

/* Takes apart a position as a reduction gives it, where -1 is none. The reduction's input starts at
 * that channel. */
pxf_position pxf_position_at(int64_t at, pxf_grid source, int32_t channel);

/* What a channel's summary is made of. `magnified` is empty except for f64; see MAGNIFICATION. */
typedef struct pxf_summary_state {
    Accumulators plain, magnified;
} pxf_summary_state;

/* Sets everything but the positions. */
void pxf_summarise(const pxf_summary_state *state, pxf_type type, pxf_channel_summary *out);

#endif
