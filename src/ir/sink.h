/* Sinks: where the values of an IR graph go. Each writes a buffer, which later values may load. */
#ifndef PXF_IR_SINK_H
#define PXF_IR_SINK_H

#include "ir/ir.h"

typedef enum pxf_sink_kind {
    PXF_SINK_STORE,
    PXF_SINK_REDUCE,
    PXF_SINK_COUNT,  /* a histogram */
    PXF_SINK_SELECT, /* a pass of a radix selection */
    PXF_SINK_GUESS,  /* a sieve over a sample */
    PXF_SINK_SIFT,   /* a sieve over all the keys */
    PXF_SINK_DRAW,
} pxf_sink_kind;

/* Places in pxf_ir_sink.values: channels or a feed's values first, then these. */
enum {
    PXF_SINK_MASKS = PXF_MAX_CHANNELS,
    PXF_SINK_RECT = PXF_MAX_CHANNELS, /* x, y, width and height */
    PXF_SINK_THICKNESS = PXF_SINK_RECT + 4,
    PXF_SINK_VALUES
};

typedef struct pxf_ir_sink {
    pxf_sink_kind kind;
    pxf_grid grid;
    pxf_ir_value values[PXF_SINK_VALUES]; /* PXF_IR_NONE where there is none */
    int32_t first_image;                  /* of its target, that a store writes */
    int32_t pool_batch;
    int32_t bins, shift, quantile; /* as in pxf_histogram_pass */
    int32_t room;                  /* as in pxf_sieve */
    /* These are buffers, or -1. */
    int32_t source; /* the last pass's Selection, a sieve's bracket, or a drawing's rectangles */
    int32_t unless; /* a pxf_sifted: where that found its keys, this end's result is not used */

    /* Not part of the key: statistics of the same samples share one end. */
    int32_t target, counters; /* buffers */
    uint32_t fields;
    int32_t position; /* how many values came before it */
} pxf_ir_sink;

#endif
