/* The sinks of a stage that give results and not images. */
#ifndef PXF_IR_RESULTS_H
#define PXF_IR_RESULTS_H

#include "ir/ir.h"

/* The samples that go into one result: one channel, or several of one type (never f16) pooled. */
typedef struct pxf_feed {
    int32_t count;
    pxf_ir_value values[PXF_MAX_CHANNELS];
    pxf_ir_value masks[PXF_MAX_CHANNELS]; /* bools, or PXF_IR_NONE */
    bool pool_batch;                      /* one result, not one for each image */
} pxf_feed;

/* Gathers `fields` of a Record and writes a Figures; see portable/record.h. */
typedef struct pxf_reduction {
    pxf_feed feed;
    uint32_t fields;
    int32_t result; /* a uniform view */
} pxf_reduction;

/* Counts values (u8, u16 or i32), which are from 0 to bins - 1 wherever the mask is true. */
typedef struct pxf_histogram_pass {
    pxf_feed feed;
    int32_t bins;
    int32_t counters; /* a uniform view of `bins` i64s, which are 0 before and after a launch */
    int32_t result;   /* a uniform view: the `bins` counts as i64s, or else a Selection */

    /* One pass of a radix selection, whose values are digits; see portable/selection.h. */
    bool selects;
    int32_t previous; /* a uniform view of the last pass's Selection; -1 in the first pass */
    int32_t quantile; /* a param */
    int32_t shift;    /* where the digit stands in the key */
} pxf_histogram_pass;

/* A GPU counts small histograms in fast memory, and a stage has room for this many such bins. */
#define PXF_STAGE_LOCAL_BINS 8192

static inline int32_t pxf_local_bins(int32_t bins)
{
    return bins <= 256 ? 256 : bins <= 2048 ? 2048 : 0;
}

/* Sifts keys (i32 or i64), on a device whose traits ask for it; see ir/sieve.h. */
typedef struct pxf_sieve {
    pxf_feed feed;
    bool guesses;     /* the keys are a sample */
    int32_t room;     /* for the keys that it keeps; with more, it misses */
    int32_t bracket;  /* a uniform view of a guess's pxf_sifted; or -1, to keep every key */
    int32_t result;   /* a uniform view */
    int32_t quantile; /* a param */
} pxf_sieve;

#endif
