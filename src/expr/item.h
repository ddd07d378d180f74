/* What the evaluator keeps on its stack: a pipeline's values, and the things that exist only in
 * the language. Lists and tuples are alike, and stay sequences until an operation takes one. */
#ifndef PXF_EXPR_ITEM_H
#define PXF_EXPR_ITEM_H

#include "expr/program.h"

typedef struct pxf_sequence pxf_sequence;

/* What a list is for, which decides its type and how long its rows may be. */
typedef enum pxf_list_use {
    PXF_LIST_OF_NUMBERS,
    PXF_LIST_OF_ENTRIES,  /* a table */
    PXF_LIST_OF_TAPS,     /* a kernel */
    PXF_LIST_OF_MATRICES, /* one for `warp`, or a list of them */
} pxf_list_use;

/* With no value, text or sequence, it is None. */
typedef struct pxf_item {
    pxf_value value;
    pxf_span text;
    pxf_sequence *sequence;
    const char *keyword;
    pxf_span span;
    bool stacked, along_channels; /* these four as in pxf_result */
    uint64_t uses, channels_from;
} pxf_item;

struct pxf_sequence {
    pxf_sequence *older; /* the evaluator's list of all of them, for freeing */
    pxf_value value;     /* once it has been an argument */
    pxf_list_use use;    /* what that was made for */
    size_t size;         /* items at all depths */
    int depth;
    size_t count;
    pxf_item items[];
};

/* Makes sequence->value: plain numbers from a flat list, and a pxf_list from a list of rows. */
pxf_status pxf_sequence_to_value(const char *text, pxf_pipeline *pipeline, pxf_sequence *sequence,
                                 pxf_list_use use);

#endif
