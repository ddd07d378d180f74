/* The sinks of a stage that give results and not images. */
#ifndef PXF_IR_RESULTS_H
#define PXF_IR_RESULTS_H

#include "ir/ir.h"
#include "pixfuse/statistics.h"

/* The samples that go into one result: one channel, or several of one type (never f16) pooled. */
typedef struct pxf_reduction_input {
    int32_t count;
    pxf_ir_value values[PXF_FEW_CHANNELS];
    pxf_ir_value masks[PXF_FEW_CHANNELS]; /* bools, or PXF_IR_NONE */
    pxf_pool pool;                        /* the planes of the stage that share one result */
} pxf_reduction_input;

/* argmin and argmax number a sample as pixel * stride + channel, where pixels are counted through
 * the whole batch. This gives that stride. */
static inline int32_t pxf_position_stride(int32_t looped_channels)
{
    return looped_channels > 1 ? looped_channels : PXF_FEW_CHANNELS;
}

enum { PXF_MOST_RESULTS = 16 };

/* The results that are wanted of a reduction, in the order in which they lie in memory. Each is a
 * row of the table in portable/statistics.h. */
typedef struct pxf_result_list {
    int32_t count;
    uint8_t kinds[PXF_MOST_RESULTS];
} pxf_result_list;

typedef struct pxf_reduction {
    pxf_reduction_input input;
    uint32_t accumulators; /* a set; see portable/accumulators.h */
    pxf_result_list results;
    int32_t result; /* a uniform view */
    int32_t column; /* where it starts in a partial result of the stage, in words */
    /* A bit for each plane of the result view that gets the results, counted from the view's own.
     * It is 1, unless the reduction stands for several equal channels; see pxf_ir_sink. */
    uint64_t channels;
} pxf_reduction;

/* The word at which the results for one of those planes start. */
int32_t pxf_first_result_word(const pxf_reduction *reduction, int32_t channel);

/* A partial result is the accumulators of one block or task. This gives its size in 8-byte words,
 * for all these reductions together. */
int32_t pxf_partial_words(const pxf_reduction *reductions, int32_t count);

/* A list of more quantiles than this is sorted, and is in device memory and not in params. */
#define PXF_FEW_QUANTILES 4

/* Finds the keys on either side of some quantiles; see portable/selection.h. Keys are u8s, i32s or
 * i64s. The result is a Selection for each quantile. It has no padding, as it is hashed. */
typedef struct pxf_selection {
    int32_t count; /* of quantiles */
    int32_t param; /* the first of `count` params, which are the quantiles; or -1 */
    int32_t list;  /* or else they are f64s in this buffer, which in a stage is a view; or -1 */
    int32_t key_bits;
    int32_t has_holes; /* the keys are those of floats, and only the finite ones count */

    /* The scheduler sets the rest; see schedule/selection.c. */
    int32_t first;     /* the index of the first quantile, in `list` and in the result */
    int32_t low, high; /* this pass counts bits [low, high) of the keys */
    /* If this is not 0, the back end runs all the later passes in the same launch, with digits of
     * this many bits. The stage then has no other kind of sink. */
    int32_t later_bits;
} pxf_selection;

/* One pass of counting. A histogram counts values (u8, u16 or i32), which are from 0 to bins - 1
 * wherever the mask is true. A pass of a selection counts one digit of its keys. */
typedef struct pxf_histogram_pass {
    pxf_reduction_input input;
    int32_t bins;
    int32_t counters; /* a uniform view of bins + 1 i64s, which are 0 before and after a launch */
    int32_t result;   /* a uniform view: the `bins` counts as i64s, or else the Selections */

    pxf_selection selection; /* its count is 0 in a plain histogram */
    int32_t previous;        /* a uniform view of the last pass's result; -1 in the first pass */
} pxf_histogram_pass;

/* A GPU counts small histograms in shared memory, and a stage has room for this many such bins. */
#define PXF_STAGE_LOCAL_BINS 8192

/* The bins that a histogram takes there, or 0 if it has too many and counts in global memory. The
 * number is rounded up to one of a few sizes, so that histograms can share a kernel. */
static inline int32_t pxf_local_bins(int32_t bins, const pxf_selection *selection)
{
    if (bins <= 256)
        return 256;
    return selection->count > 1 ? PXF_STAGE_LOCAL_BINS / 2 : bins <= 2048 ? 2048 : 0;
}

#endif
