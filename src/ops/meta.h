/* How alpha, white, nodata, names and a profile pass from operands to a result. A row says how much
 * its operation keeps; one that rearranges channels has a function of its own. */
#ifndef PXF_OPS_META_H
#define PXF_OPS_META_H

#include "ops/lowering.h"

/* What stays true of one operand in a result of that shape, which has the same channels. */
pxf_meta pxf_meta_after(const pxf_lowered *operand, pxf_shape result, pxf_keeps keeps);

/* For a result that comes from two images. The first wins where they differ, except that white is
 * kept only if both have the same. */
pxf_meta pxf_meta_of_both(pxf_meta a, const pxf_meta *b);

/* Sets the meta of a result that is an image or the summary of one, once it has been lowered. */
void pxf_ctx_inherit_meta(pxf_lowering *ctx);

/* Any other statistic keeps only the names of its channels. */
void pxf_ctx_inherit_names(pxf_lowering *ctx);

/* What holds for any arrangement of the samples. */
pxf_meta pxf_meta_without_channels(pxf_meta meta);

/* For a row whose other operands only say where its first is read: what that one means. */
pxf_meta pxf_meta_of_source(const pxf_lowering *ctx);

#endif
