/* Keys: i32s or i64s that sort as the samples that they stand for do, with -0 below +0. */
#ifndef PXF_OPS_KEYS_H
#define PXF_OPS_KEYS_H

#include "ir/emit.h"

typedef struct pxf_keys {
    pxf_type samples, type; /* `samples` is never f16 */
    int bits;
    int64_t lowest;
} pxf_keys;

pxf_keys pxf_keys_for(pxf_type samples);

/* A sample's key, and a key's sample. */
pxf_ir_value pxf_emit_key(pxf_ir_graph *ir, pxf_ir_value sample, pxf_keys keys);
pxf_ir_value pxf_emit_sample_of_key(pxf_ir_graph *ir, pxf_ir_value key, pxf_keys keys);

/* The narrowest integer that sorts as a sample of any type does, and the sample of `type` that such
 * an integer stands for. An integer stands for itself. */
pxf_ir_value pxf_emit_sortable(pxf_ir_graph *ir, pxf_ir_value sample);
pxf_ir_value pxf_emit_sample_of_sortable(pxf_ir_graph *ir, pxf_ir_value key, pxf_type type);

#endif
