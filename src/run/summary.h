/* From what a reduction left to what the caller reads. */
#ifndef PXF_RUN_SUMMARY_H
#define PXF_RUN_SUMMARY_H

#include "ir/graph.h"
#include "pixfuse/statistics.h"

#include "portable/prelude.h"
#include "portable/record.h"

/* The position of a Record's minimum or maximum, in a feed that starts at that channel. */
pxf_position pxf_record_position(const Record *record, bool of_max, pxf_grid source,
                                 int32_t channel);

/* What a summary is made of. `magnified` is empty but for f64; see PXF_MAGNIFIED. */
typedef struct pxf_records {
    Record plain, magnified;
} pxf_records;

/* Sets everything but the positions. */
void pxf_summarise(const pxf_records *records, pxf_type type, pxf_channel_summary *out);

#endif
