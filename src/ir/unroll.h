/* Unrolling looped channels. A loop suits channels that each have samples of their own. Those of an
 * outer product or of a merge are made of a few values that they have in common, and a loop would
 * compute those again for each channel, or store them first. */
#ifndef PXF_IR_UNROLL_H
#define PXF_IR_UNROLL_H

#include "ir/graph.h"

#define PXF_MOST_UNROLLED_CHANNELS 64

/* Whether `a` has looped channels that are made in such a way. */
bool pxf_ir_channels_share_work(pxf_ir_graph *ir, pxf_ir_value a);

/* Looped channel c of `a`, with the choice of the channel pushed down to the loads and to the parts
 * of merges. PXF_IR_NONE, and a value with no looped channels, come back as they are. */
pxf_ir_value pxf_ir_unrolled_channel(pxf_ir_graph *ir, pxf_ir_value a, int32_t c);

#endif
