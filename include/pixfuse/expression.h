/* Expressions: a small subset of Python that adds operations to a pipeline.
 * docs/expressions.md describes the language. Nothing here depends on the locale. */
#ifndef PIXFUSE_EXPRESSION_H
#define PIXFUSE_EXPRESSION_H

#include "pixfuse/pipeline.h"

#define PXF_MAX_EXPRESSION 65536 /* characters, and also the items of a tuple, at all depths */
#define PXF_MAX_NESTING 200

typedef struct pxf_named_value {
    const char *name;
    pxf_value value;
} pxf_named_value;

/* The bit of names[index] in pxf_result.uses. Those past the 63rd share one. */
#define PXF_NAME_BIT(index) (UINT64_C(1) << ((index) < 63 ? (index) : 63))

/* What an expression gives: one value, or a tuple of results. */
typedef struct pxf_result {
    bool is_tuple;
    bool stacked;             /* it comes from stack or crop_resize, so is a batch even of one */
    bool along_channels;      /* it comes from axis="channels", so has that axis even for one */
    uint64_t uses;            /* a bit for each name that it comes from without pooling a batch */
    uint64_t channels_from;   /* those of them whose channels no colour operation has replaced */
    pxf_value value;          /* unless it is a tuple */
    struct pxf_result *items; /* of a tuple */
    size_t count;
    size_t start, length; /* the bytes of the text that gave it, which make a good label */
} pxf_result;

/* Adds the operations in `text` to the pipeline. `names` are the values that the text may use.
 * You own *out; it is NULL on failure. pxf_last_error() then has three lines: what is wrong, the
 * text, and a caret under the place. Only an operation's own refusal sticks to the pipeline.
 * Threads: as for any call on the pipeline. */
PXF_API pxf_status pxf_parse(pxf_pipeline *pipeline, const char *text, const pxf_named_value *names,
                             size_t count, pxf_result **out);

/* For bindings whose users think in arrays. `matrices` has the PXF_NAME_BIT of each name that has
 * no axis for a batch, nor one for a single channel. Where a list of numbers meets images of one
 * channel from those names alone, and NumPy would put it along their columns, it goes there. */
PXF_API pxf_status pxf_parse_arrays(pxf_pipeline *pipeline, const char *text,
                                    const pxf_named_value *names, size_t count, uint64_t matrices,
                                    pxf_result **out);

/* The step that puts it there: one channel, whose column c is channel c of `a`. The width of `a` is
 * 1, or its number of channels. The result is for the size that `a` has now. */
PXF_API pxf_value pxf_channels_to_columns(pxf_value a);

/* Finds the mistakes that show without images: syntax, and unknown names. It reads only the `name`
 * of each of `names`. Thread-safe. */
PXF_API pxf_status pxf_parse_check(const char *text, const pxf_named_value *names, size_t count);

/* Clears the handle, and accepts an empty one. The values live on in their pipeline. */
PXF_API void pxf_result_free(pxf_result **result);

#endif
