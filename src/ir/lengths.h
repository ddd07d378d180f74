/* Widths and heights that differ from image to image, as they do in a batch of mixed sizes.
 *
 * Wherever the IR has a width or a height, that is a "length". A positive one is a number of
 * pixels. A negative one is "mixed": it names a buffer that has a number for each image. So the IR
 * graph of a batch does not change with its sizes, and nor do its plan and its kernels. */
#ifndef PXF_IR_LENGTHS_H
#define PXF_IR_LENGTHS_H

#include "ir/graph.h"

/* A new mixed length for `count` images, which the caller then sets for each. */
int32_t pxf_add_length(pxf_ir_graph *ir, int32_t count);
void pxf_set_length(pxf_ir_graph *ir, int32_t length, int32_t image, int64_t pixels);

/* (length + more) / divisor, rounded down, for any length. */
int32_t pxf_derive_length(pxf_ir_graph *ir, int32_t length, int32_t more, int32_t divisor);

/* The length after a pxf_ir_pick: image i has that of image index[i]. */
int32_t pxf_picked_length(pxf_ir_graph *ir, int32_t length, int32_t index);

/* How many images it has a number for; 1 if it is not mixed. */
int32_t pxf_length_count(const pxf_ir_graph *ir, int32_t length);

/* The pixels in one image. Only the device knows a picked length, so for that this gives the
 * longest it could be. */
int32_t pxf_length_in(const pxf_ir_graph *ir, int32_t length, int32_t image);
int32_t pxf_longest(const pxf_ir_graph *ir, int32_t length);

/* The first image for which two lengths differ, or -1. */
int32_t pxf_first_difference(const pxf_ir_graph *ir, int32_t a, int32_t b);

/* The length as a uniform i32 of the IR. */
pxf_ir_value pxf_emit_length(pxf_ir_graph *ir, int32_t length);

#endif
