/* Operations that give images. Each adds a node to its operands' pipeline, and computes nothing
 * until a run. docs/reference.md has the meanings and the types of results.
 * An optional value may be PXF_NONE, and a params pointer may be NULL. */
#ifndef PIXFUSE_OPERATIONS_H
#define PIXFUSE_OPERATIONS_H

#include "pixfuse/pipeline.h"

/* Arithmetic. Integer results widen, and so never wrap. */
PXF_API pxf_value pxf_add(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_sub(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_mul(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_div(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_pow(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_absdiff(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_minimum(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_maximum(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_clamp(pxf_value a, pxf_value lo, pxf_value hi);
PXF_API pxf_value pxf_neg(pxf_value a);
PXF_API pxf_value pxf_abs(pxf_value a);
PXF_API pxf_value pxf_square(pxf_value a);
PXF_API pxf_value pxf_sqrt(pxf_value a);
PXF_API pxf_value pxf_exp(pxf_value a);
PXF_API pxf_value pxf_log(pxf_value a);
PXF_API pxf_value pxf_floor(pxf_value a);
PXF_API pxf_value pxf_ceil(pxf_value a);
PXF_API pxf_value pxf_round(pxf_value a);

/* Comparisons and logic. */
PXF_API pxf_value pxf_lt(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_le(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_gt(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_ge(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_eq(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_ne(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_isnan(pxf_value a);
PXF_API pxf_value pxf_isfinite(pxf_value a);
PXF_API pxf_value pxf_bit_and(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_bit_or(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_bit_xor(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_bit_not(pxf_value a);
PXF_API pxf_value pxf_shift_left(pxf_value a, pxf_value count);
PXF_API pxf_value pxf_shift_right(pxf_value a, pxf_value count);
PXF_API pxf_value pxf_where(pxf_value cond, pxf_value x, pxf_value y);

/* To another type: the same value, the same brightness, or the same bits. */
PXF_API pxf_value pxf_cast(pxf_value a, pxf_type type);
PXF_API pxf_value pxf_convert(pxf_value a, pxf_type type);
PXF_API pxf_value pxf_reinterpret(pxf_value a, pxf_type type);

/* Replacing samples. `below`, `above` and `fill` are optional. */
PXF_API pxf_value pxf_fill(pxf_value a, pxf_value value);
PXF_API pxf_value pxf_replace(pxf_value a, pxf_value old_value, pxf_value new_value);
PXF_API pxf_value pxf_threshold(pxf_value a, pxf_value t, pxf_value below, pxf_value above);
PXF_API pxf_value pxf_mask(pxf_value a, pxf_value m, pxf_value fill);
PXF_API pxf_value pxf_keep(pxf_value a, pxf_value lo, pxf_value hi);
PXF_API pxf_value pxf_lut(pxf_value a, pxf_value table);

/* Colour and channels. `alpha` is optional. */
PXF_API pxf_value pxf_gray(pxf_value a);
PXF_API pxf_value pxf_rgb(pxf_value a);
PXF_API pxf_value pxf_rgba(pxf_value a, pxf_value alpha);
PXF_API pxf_value pxf_channels(pxf_value a, const int *indices, size_t count);
PXF_API pxf_value pxf_merge(const pxf_value *parts, size_t count);

/* Geometry. */
PXF_API pxf_value pxf_crop(pxf_value a, int32_t x, int32_t y, int32_t width, int32_t height);
PXF_API pxf_value pxf_flip_x(pxf_value a);
PXF_API pxf_value pxf_flip_y(pxf_value a);

typedef enum pxf_method {
    PXF_LINEAR,
    PXF_NEAREST,
    PXF_LOWER,
    PXF_CUBIC,
    PXF_LANCZOS,
    PXF_AREA,
} pxf_method;

typedef enum pxf_align {
    PXF_ALIGN_DEFAULT, /* origin for PXF_LOWER, else center */
    PXF_ALIGN_CENTER,
    PXF_ALIGN_ORIGIN,
    PXF_ALIGN_CORNERS,
} pxf_align;

typedef struct pxf_resize_params {
    pxf_method method;
    pxf_align align;
    bool no_antialias;
    pxf_value mask; /* samples where it is zero are left out, like holes */
} pxf_resize_params;

PXF_API pxf_value pxf_resize(pxf_value a, int32_t width, int32_t height,
                             const pxf_resize_params *params);

/* `rects` has rows of (x, y, width, height). `color` is one colour, or a list with a row for each
 * rectangle. `thickness` is optional: 1 by default, and -1 fills. */
PXF_API pxf_value pxf_draw_rects(pxf_value a, pxf_value rects, pxf_value color,
                                 pxf_value thickness);

#endif
