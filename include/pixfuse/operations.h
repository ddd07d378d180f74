/* Operations that give images. Each adds a node to its operands' pipeline, and computes nothing
 * until a run. docs/reference.md has the meanings and the types of results.
 * An optional value may be PXF_NONE, and a params pointer may be NULL. */
#ifndef PIXFUSE_OPERATIONS_H
#define PIXFUSE_OPERATIONS_H

#include "pixfuse/pipeline.h"

/* Arithmetic. Integer results widen, and so never wrap. */
/* Written by `make generate`: */
PXF_API pxf_value pxf_add(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_sub(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_mul(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_div(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_floor_div(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_mod(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_neg(pxf_value a);
PXF_API pxf_value pxf_abs(pxf_value a);
PXF_API pxf_value pxf_sign(pxf_value a);
PXF_API pxf_value pxf_absdiff(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_square(pxf_value a);
PXF_API pxf_value pxf_floor(pxf_value a);
PXF_API pxf_value pxf_ceil(pxf_value a);
PXF_API pxf_value pxf_round(pxf_value a);
PXF_API pxf_value pxf_minimum(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_maximum(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_clamp(pxf_value a, pxf_value lo, pxf_value hi);
PXF_API pxf_value pxf_shift_left(pxf_value a, pxf_value count);
PXF_API pxf_value pxf_shift_right(pxf_value a, pxf_value count);
PXF_API pxf_value pxf_pow(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_sqrt(pxf_value a);
PXF_API pxf_value pxf_exp(pxf_value a);
PXF_API pxf_value pxf_log(pxf_value a);
PXF_API pxf_value pxf_sin(pxf_value a);
PXF_API pxf_value pxf_cos(pxf_value a);
PXF_API pxf_value pxf_atan2(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_hypot(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_tanh(pxf_value a);
PXF_API pxf_value pxf_sigmoid(pxf_value a);
/* End of what it writes. */

/* Comparisons and logic. */
/* Written by `make generate`: */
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
PXF_API pxf_value pxf_where(pxf_value cond, pxf_value x, pxf_value y);
/* End of what it writes. */

/* To another type: the same value, the same brightness, or the same bits. */
PXF_API pxf_value pxf_cast(pxf_value a, pxf_type type);
PXF_API pxf_value pxf_convert(pxf_value a, pxf_type type);
PXF_API pxf_value pxf_reinterpret(pxf_value a, pxf_type type);

/* Replacing samples. `below`, `above`, `fill` and `nodata` are optional. */
PXF_API pxf_value pxf_fill(pxf_value a, pxf_value value);
PXF_API pxf_value pxf_replace(pxf_value a, pxf_value old_value, pxf_value new_value);
PXF_API pxf_value pxf_threshold(pxf_value a, pxf_value t, pxf_value below, pxf_value above);
PXF_API pxf_value pxf_mask(pxf_value a, pxf_value m, pxf_value fill);
PXF_API pxf_value pxf_keep(pxf_value a, pxf_value lo, pxf_value hi);
PXF_API pxf_value pxf_valid(pxf_value a, pxf_value nodata);
PXF_API pxf_value pxf_lut(pxf_value a, pxf_value table);
PXF_API pxf_value pxf_lut_with_fill(pxf_value a, pxf_value table, pxf_value fill);
/* `replace` with per="pixel". */
PXF_API pxf_value pxf_replace_pixels(pxf_value a, pxf_value old_value, pxf_value new_value);

/* The channels of each pixel as a vector. `m` is a list, an image of one channel, or plain numbers,
 * which are one column. It has a row for each channel of `a`. */
PXF_API pxf_value pxf_softmax(pxf_value a);
PXF_API pxf_value pxf_matmul(pxf_value a, pxf_value m);
PXF_API pxf_value pxf_dot(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_cross(pxf_value a, pxf_value b);
PXF_API pxf_value pxf_outer(pxf_value a, pxf_value b);

/* Colour spaces, of floats. */
PXF_API pxf_value pxf_to_srgb(pxf_value a);
PXF_API pxf_value pxf_from_srgb(pxf_value a);
PXF_API pxf_value pxf_to_hsv(pxf_value a);
PXF_API pxf_value pxf_from_hsv(pxf_value a);

/* Colour and channels. `alpha` is optional. */
PXF_API pxf_value pxf_gray(pxf_value a);
PXF_API pxf_value pxf_rgb(pxf_value a);
PXF_API pxf_value pxf_rgba(pxf_value a, pxf_value alpha);
PXF_API pxf_value pxf_channels(pxf_value a, const int *indices, size_t count);
PXF_API pxf_value pxf_merge(const pxf_value *parts, size_t count);

typedef enum pxf_palette {
    PXF_PALETTE_TURBO,
    PXF_PALETTE_VIRIDIS,
    PXF_PALETTE_GRAY,
} pxf_palette;

typedef struct pxf_colormap_params {
    pxf_value lo, hi; /* the image's minimum and maximum by default */
    pxf_palette name;
    pxf_value hole; /* the colour of holes; black by default */
} pxf_colormap_params;

PXF_API pxf_value pxf_colormap(pxf_value a, const pxf_colormap_params *params);

/* These two enums have no default, since a wrong guess gives wrong colours. */
typedef enum pxf_matrix { PXF_BT601 = 1, PXF_BT709, PXF_BT2020 } pxf_matrix;
typedef enum pxf_range { PXF_RANGE_LIMITED = 1, PXF_RANGE_FULL } pxf_range;

/* `y` is one u8 channel. `uv` is two, at half the width and height, rounded up. */
PXF_API pxf_value pxf_from_nv12(pxf_value y, pxf_value uv, pxf_matrix matrix, pxf_range range);
/* Likewise, with the two channels of the chroma in planes of their own. */
PXF_API pxf_value pxf_from_i420(pxf_value y, pxf_value u, pxf_value v, pxf_matrix matrix,
                                pxf_range range);
/* `a` has an even width and two u8 channels: Y, and then U and V in turn. */
PXF_API pxf_value pxf_from_yuyv(pxf_value a, pxf_matrix matrix, pxf_range range);

/* The colours of a mosaic's top left 2x2 samples, row by row. There is no default. */
typedef enum pxf_bayer { PXF_RGGB = 1, PXF_BGGR, PXF_GRBG, PXF_GBRG } pxf_bayer;

PXF_API pxf_value pxf_demosaic(pxf_value a, pxf_bayer pattern);

/* What is outside an image. `fill` is only for PXF_BORDER_CONSTANT, and is a mistake with any
 * other border. */
typedef struct pxf_border_params {
    pxf_border border;
    pxf_value fill;
} pxf_border_params;

/* Geometry. `fill` is optional, and the default border is PXF_BORDER_CONSTANT. */
PXF_API pxf_value pxf_crop(pxf_value a, int32_t x, int32_t y, int32_t width, int32_t height);
PXF_API pxf_value pxf_center_crop(pxf_value a, int32_t width, int32_t height, pxf_value fill);
PXF_API pxf_value pxf_slice(pxf_value a, pxf_axis axis, int32_t start, int32_t count, int32_t step);
PXF_API pxf_value pxf_flip_x(pxf_value a);
PXF_API pxf_value pxf_flip_y(pxf_value a);
PXF_API pxf_value pxf_transpose(pxf_value a);
PXF_API pxf_value pxf_rot90(pxf_value a, int32_t k); /* quarter turns, anticlockwise */
PXF_API pxf_value pxf_shift(pxf_value a, int32_t dx, int32_t dy, pxf_value fill);
PXF_API pxf_value pxf_pad(pxf_value a, int32_t left, int32_t top, int32_t right, int32_t bottom,
                          pxf_value fill);
PXF_API pxf_value pxf_shift_with_border(pxf_value a, int32_t dx, int32_t dy,
                                        const pxf_border_params *params);
PXF_API pxf_value pxf_pad_with_border(pxf_value a, int32_t left, int32_t top, int32_t right,
                                      int32_t bottom, const pxf_border_params *params);
PXF_API pxf_value pxf_coord_x(pxf_value a);
PXF_API pxf_value pxf_coord_y(pxf_value a);
PXF_API pxf_value pxf_stack(const pxf_value *parts, size_t count);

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

typedef enum pxf_holes { PXF_HOLES_SKIP, PXF_HOLES_PROPAGATE } pxf_holes;

typedef struct pxf_resize_params {
    pxf_method method;
    pxf_align align;
    bool no_antialias;
    pxf_value mask; /* samples where it is zero are left out, like holes */
    pxf_holes holes;
} pxf_resize_params;

PXF_API pxf_value pxf_resize(pxf_value a, int32_t width, int32_t height,
                             const pxf_resize_params *params);

typedef enum pxf_side { PXF_SIDE_WIDTH, PXF_SIDE_HEIGHT, PXF_SIDE_SHORTER } pxf_side;

/* Gives that side this length, and keeps the shape. */
PXF_API pxf_value pxf_resize_side(pxf_value a, pxf_side side, int32_t length,
                                  const pxf_resize_params *params);

typedef struct pxf_letterbox_params {
    pxf_value fill; /* 114 by default in integers; floats have no default */
    bool antialias;
    pxf_method method;
} pxf_letterbox_params;

PXF_API pxf_value pxf_letterbox(pxf_value a, int32_t width, int32_t height,
                                const pxf_letterbox_params *params);

/* Three plain numbers, which pxf_read gives with no run: the scale, left and top. Column x of the
 * letterbox is (x - left) / scale in `a`. */
PXF_API pxf_value pxf_letterbox_map(pxf_value a, int32_t width, int32_t height);

typedef enum pxf_box_format {
    PXF_XYWH, /* x, y, width and height */
    PXF_XYXY, /* two corners; the far edges are outside the box */
} pxf_box_format;

/* A batch with an image for each row of `boxes`. */
PXF_API pxf_value pxf_crop_resize(pxf_value a, pxf_value boxes, int32_t width, int32_t height,
                                  pxf_box_format format);

typedef struct pxf_crop_resize_params {
    pxf_box_format format;
    pxf_method method;
    bool antialias;
    pxf_value index; /* integers: for each box, the image of the batch that it belongs to */
    bool isolate;    /* the filter reads nothing outside the box */
} pxf_crop_resize_params;

PXF_API pxf_value pxf_crop_resize_with_params(pxf_value a, pxf_value boxes, int32_t width,
                                              int32_t height, const pxf_crop_resize_params *params);

/* Warps. Positions are in pixels, and the top left pixel's centre is (0, 0). `method` is
 * PXF_LINEAR, PXF_NEAREST or PXF_CUBIC. `border` and `fill` are as in pxf_border_params, and the
 * default border is PXF_BORDER_CONSTANT. */
typedef struct pxf_remap_params {
    pxf_method method;
    pxf_border border;
    pxf_value fill;
} pxf_remap_params;

/* The result has the size of `x` and `y`. */
PXF_API pxf_value pxf_remap(pxf_value a, pxf_value x, pxf_value y, const pxf_remap_params *params);

typedef struct pxf_warp_params {
    int32_t width, height; /* those of `a` by default */
    bool inverse;          /* the matrix goes from output to input */
    pxf_method method;
    pxf_border border;
    pxf_value fill;
} pxf_warp_params;

/* `matrix` is 2x3 or 3x3: plain numbers row by row, a list, or an image of one channel. For a
 * matrix for each image, give a list of rows of 6 or 9, or a batch of such images. */
PXF_API pxf_value pxf_warp(pxf_value a, pxf_value matrix, const pxf_warp_params *params);

typedef struct pxf_rotate_params {
    bool expand; /* the result grows to hold all of `a`; `degrees` is then a plain number */
    pxf_method method;
    pxf_border border;
    pxf_value fill;
} pxf_rotate_params;

/* Anticlockwise, about the centre. */
PXF_API pxf_value pxf_rotate(pxf_value a, pxf_value degrees, const pxf_rotate_params *params);

typedef enum pxf_pick { PXF_PICK_MAX, PXF_PICK_MIN } pxf_pick;

/* Sends each sample to its position, in `x` and `y`, in a new image of that size. */
PXF_API pxf_value pxf_scatter(pxf_value a, pxf_value x, pxf_value y, int32_t width, int32_t height,
                              pxf_pick combine);

/* Neighbourhoods. `mask` is optional. */
PXF_API pxf_value pxf_decimate(pxf_value a, int32_t n, pxf_value mask);
PXF_API pxf_value pxf_bilateral(pxf_value a, int32_t radius, pxf_value sigma_space,
                                pxf_value sigma_range);
PXF_API pxf_value pxf_fill_holes(pxf_value a, int32_t radius, pxf_pick pick);

/* Filters. The default border is PXF_BORDER_REFLECT, or PXF_BORDER_REPLICATE for erode, dilate and
 * median_filter. In each struct, `border` and `fill` are as in pxf_border_params. */
typedef struct pxf_filter_params {
    pxf_value mask; /* samples where it is zero are left out, like holes */
    pxf_border border;
    pxf_value fill;
} pxf_filter_params;

PXF_API pxf_value pxf_box(pxf_value a, int32_t radius, const pxf_filter_params *params);
PXF_API pxf_value pxf_pyr_down(pxf_value a, const pxf_filter_params *params);
PXF_API pxf_value pxf_median_filter(pxf_value a, int32_t radius, const pxf_filter_params *params);

typedef struct pxf_gaussian_params {
    int32_t radius; /* by default 3 sigma, rounded up, which takes a plain number for sigma */
    pxf_value mask;
    pxf_border border;
    pxf_value fill;
} pxf_gaussian_params;

PXF_API pxf_value pxf_gaussian(pxf_value a, pxf_value sigma, const pxf_gaussian_params *params);

typedef enum pxf_footprint {
    PXF_FOOTPRINT_SQUARE,
    PXF_FOOTPRINT_CROSS,
    PXF_FOOTPRINT_DISC,
} pxf_footprint;

typedef struct pxf_morphology_params {
    pxf_footprint shape;
    pxf_value mask;
    pxf_border border;
    pxf_value fill;
} pxf_morphology_params;

PXF_API pxf_value pxf_erode(pxf_value a, int32_t radius, const pxf_morphology_params *params);
PXF_API pxf_value pxf_dilate(pxf_value a, int32_t radius, const pxf_morphology_params *params);

/* `kernel` is a list, an image of one channel, or plain numbers, which are one row. Its sides are
 * odd, and at most PXF_MAX_KERNEL_SIDE. */
PXF_API pxf_value pxf_correlate(pxf_value a, pxf_value kernel, const pxf_border_params *params);
PXF_API pxf_value pxf_convolve(pxf_value a, pxf_value kernel, const pxf_border_params *params);

typedef struct pxf_sobel_params {
    int32_t size; /* 1, 3, 5 or 7; 3 by default */
    pxf_border border;
    pxf_value fill;
} pxf_sobel_params;

PXF_API pxf_value pxf_sobel(pxf_value a, int32_t dx, int32_t dy, const pxf_sobel_params *params);
PXF_API pxf_value pxf_laplacian(pxf_value a, const pxf_border_params *params);
PXF_API pxf_value pxf_equalize(pxf_value a);

/* `color` is one colour, or a list with a row for each rectangle. `thickness` is optional: 1 by
 * default, and -1 fills. */
PXF_API pxf_value pxf_draw_rects(pxf_value a, pxf_value rects, pxf_value color, pxf_value thickness,
                                 pxf_box_format format);
/* `index` is as in pxf_crop_resize_params. Without it, every image gets every rectangle. */
PXF_API pxf_value pxf_draw_rects_with_index(pxf_value a, pxf_value rects, pxf_value color,
                                            pxf_value thickness, pxf_box_format format,
                                            pxf_value index);

typedef enum pxf_distribution { PXF_UNIFORM, PXF_NORMAL } pxf_distribution;

/* Random f32 samples in the shape of `a`. */
PXF_API pxf_value pxf_noise(pxf_value a, pxf_value seed, pxf_distribution kind);

#endif
