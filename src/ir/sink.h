/* Sinks: where the values of an IR graph go. Each writes a buffer, which later values may load. */
#ifndef PXF_IR_SINK_H
#define PXF_IR_SINK_H

#include "ir/stage.h"

typedef enum pxf_sink_kind {
    PXF_SINK_STORE,
    PXF_SINK_REDUCE,
    PXF_SINK_COUNT,  /* a histogram */
    PXF_SINK_SELECT, /* all the quantiles of a list; its values are keys */
    PXF_SINK_DRAW,
    PXF_SINK_SCATTER, /* these two are indexed writes; see pxf_indexed_write */
    PXF_SINK_FILL,
} pxf_sink_kind;

/* Indices into pxf_ir_sink.values. The channels that are stored or pooled come first. */
enum {
    PXF_SINK_MASKS = PXF_FEW_CHANNELS,
    PXF_SINK_RECT = PXF_FEW_CHANNELS, /* x, y, width and height */
    PXF_SINK_THICKNESS = PXF_SINK_RECT + 4,
    PXF_SINK_KEY = 0, /* of a scatter */
    PXF_SINK_TO = 1,  /* x and y */
    PXF_SINK_VALUES = PXF_WRITE_OPERANDS
};

typedef struct pxf_ir_sink {
    /* If a reduction of looped channels is unrolled (see ir/unroll.h), it does no work itself. This
     * many sinks follow it, and each reduces one distinct channel. */
    int64_t members;
    uint64_t channels; /* in such a member, a bit for each channel that equals its own */
    pxf_sink_kind kind;
    pxf_grid grid;
    pxf_ir_value values[PXF_SINK_VALUES]; /* PXF_IR_NONE where there is none */
    int32_t first_image, first_channel;   /* where in its target a store begins */
    pxf_pool pool;
    int32_t bins;
    pxf_filler filler;
    pxf_selection selection;
    int32_t source; /* a buffer or -1: a drawing's rectangles, or a selection's previous pass */

    /* The rest is not part of the key, so statistics of the same samples share one sink. */
    int32_t target;        /* a buffer */
    uint32_t accumulators; /* of a reduction, as are the results */
    pxf_result_list results;
    int32_t position; /* how many values came before it */
} pxf_ir_sink;

/* How much of a stage's budget of registers and code a sink other than a store takes: from 1 for a
 * plain sum, to 3. */
int32_t pxf_sink_weight(const pxf_ir_sink *sink);

static inline bool pxf_sink_is_indexed_write(const pxf_ir_sink *sink)
{
    return sink->kind == PXF_SINK_SCATTER || sink->kind == PXF_SINK_FILL;
}

#endif
