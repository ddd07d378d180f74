/* The sieves that try for a quantile before radix passes do; see ir/sieve.h. */
#ifndef PXF_OPS_SIFT_H
#define PXF_OPS_SIFT_H

#include "ops/keys.h"

/* `keyed` has keys for values, and `quantile` is a param. Gives the buffer of a pxf_sifted, or -1
 * if the image is too small or too large to gain. */
int32_t pxf_emit_sieves(pxf_ir_graph *ir, const pxf_samples *keyed, pxf_keys keys,
                        int32_t quantile);

#endif
