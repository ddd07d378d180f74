/* What the oracle's files share: the rules for shapes and types, and the evaluators. */
#ifndef PXF_TESTS_ORACLE_RULES_H
#define PXF_TESTS_ORACLE_RULES_H

#include <math.h>

#include "oracle/oracle.h"

/* Gives *out the kind and shape that the operands broadcast to, and `type`. NULLs are skipped. */
bool pxf_oracle_broadcast(const pxf_oracle_value *const *operands, int count, pxf_type type,
                          pxf_oracle_value *out);

/* The shape of image `a`, with the channels and batch that it broadcasts to beside `other`. */
bool pxf_oracle_joint_shape(const pxf_oracle_value *a, const pxf_oracle_value *other,
                            pxf_shape *out);
/* An image like `shape` but for its size, which has to be positive. */
bool pxf_oracle_create_sized(pxf_shape shape, int64_t width, int64_t height, pxf_oracle_value *out);

static inline bool pxf_oracle_is_inside(pxf_shape shape, pxf_oracle_place place)
{
    return place.x >= 0 && place.x < shape.width && place.y >= 0 && place.y < shape.height;
}

/* What stands for a missing sample. */
static inline long double pxf_oracle_hole(pxf_type type)
{
    return pxf_test_is_float(type) ? NAN : 0;
}

static inline long double pxf_oracle_white(pxf_type type)
{
    return pxf_test_is_float(type) ? 1 : pxf_test_highest(type);
}

/* Whether it is a filter that picks one of its taps. */
static inline bool pxf_oracle_is_rank(pxf_oracle_op op)
{
    return op >= DO_ERODE && op <= DO_MEDIAN_FILTER;
}

/* The shape of a statistic of that grid. */
pxf_shape pxf_oracle_pooled(pxf_shape grid, pxf_pool pool);

/* What a sample is weighed by when pixels are mixed: its straight alpha, or else 1. */
static inline long double pxf_oracle_opacity(const pxf_oracle_value *a, pxf_oracle_place place)
{
    if (!a->straight || place.channel == a->shape.channels - 1)
        return 1;
    place.channel = a->shape.channels - 1;
    long double alpha = pxf_oracle_at(a, place);
    return isfinite(alpha) && alpha > 0 ? alpha : 0;
}

/* How many boxes the samples of a list are, four at a time; or -1 if it is no list of boxes. */
int64_t pxf_oracle_box_count(const pxf_oracle_value *boxes);

/* Whether `index`, if given, has a number for each box. Those that are not in an image, which the
 * host cannot see, must be images of the batch. */
bool pxf_oracle_is_index(const pxf_oracle_value *index, int64_t boxes, int32_t batch);

static inline bool pxf_oracle_is_in_batch(long double image, int32_t batch)
{
    return image >= 0 && image < batch && image == floorl(image);
}

/* Allows sample `index` to be anywhere within `slack` of `truth`. An infinite slack allows NaN. */
void pxf_oracle_allow(pxf_oracle_value *value, int64_t index, long double truth, long double slack);
void pxf_oracle_allow_between(pxf_oracle_value *value, int64_t index, long double low,
                              long double high);

/* The smallest integer type that holds a range, or else i64. */
pxf_type pxf_oracle_type_for(long double lowest, long double highest);
/* The smallest type that holds them all; a type of 0 is skipped. */
pxf_type pxf_oracle_holding_all(const pxf_type types[4]);
pxf_type pxf_oracle_holding(pxf_type a, pxf_type b);

/* The operands that settle a result's type. */
typedef struct pxf_oracle_company {
    pxf_type anchor; /* what an integer scalar counts as if it fits, or 0 */
    pxf_type real;   /* what a float scalar counts as, and the type of float arithmetic */
    bool float_image;
} pxf_oracle_company;

/* `on_pixels` says that the result is an image even if none of these is. */
pxf_oracle_company pxf_oracle_company_of(const pxf_oracle_value *const *operands, int count,
                                         bool on_pixels);
pxf_type pxf_oracle_counts_as(const pxf_oracle_value *value, pxf_oracle_company company);

/* The sample of `value` that a comparison with `other` sees. */
long double pxf_oracle_compared(const pxf_oracle_value *value, const pxf_oracle_value *other,
                                pxf_oracle_place place);

/* Whether `value`, if given, can be written into an image of that type. */
bool pxf_oracle_fits(const pxf_oracle_value *value, pxf_type type);

/* n / d for d > 0, with ties to even. */
long double pxf_oracle_divide(__int128 n, __int128 d);

static inline bool pxf_oracle_is_image(const pxf_oracle_value *value)
{
    return value && value->kind == PXF_IMAGE;
}

/* An image of one pixel is a number for each image, and so may be a setting. */
static inline bool pxf_oracle_has_pixels(const pxf_oracle_value *value)
{
    return pxf_oracle_is_image(value) && value->shape.width * value->shape.height > 1;
}

typedef bool pxf_oracle_evaluator(const pxf_oracle_call *call, pxf_oracle_value *out);

pxf_oracle_evaluator pxf_oracle_formula, pxf_oracle_comparison, pxf_oracle_bitwise,
    pxf_oracle_shift, pxf_oracle_choice, pxf_oracle_clamp, pxf_oracle_cast, pxf_oracle_reinterpret,
    pxf_oracle_replacement, pxf_oracle_keep, pxf_oracle_lut, pxf_oracle_gray,
    pxf_oracle_colour_space, pxf_oracle_colour, pxf_oracle_channels, pxf_oracle_merge,
    pxf_oracle_move, pxf_oracle_colormap, pxf_oracle_from_yuv, pxf_oracle_demosaic,
    pxf_oracle_noise, pxf_oracle_turn, pxf_oracle_center_crop, pxf_oracle_remap, pxf_oracle_warp,
    pxf_oracle_rotate, pxf_oracle_scatter, pxf_oracle_coordinate, pxf_oracle_stack,
    pxf_oracle_border, pxf_oracle_letterbox, pxf_oracle_resize, pxf_oracle_crop_resize,
    pxf_oracle_decimate, pxf_oracle_bilateral, pxf_oracle_fill_holes, pxf_oracle_filter,
    pxf_oracle_correlate, pxf_oracle_sobel, pxf_oracle_laplacian, pxf_oracle_equalize,
    pxf_oracle_draw, pxf_oracle_statistic, pxf_oracle_any_statistic, pxf_oracle_slice,
    pxf_oracle_softmax, pxf_oracle_matmul, pxf_oracle_dot, pxf_oracle_cross, pxf_oracle_outer,
    pxf_oracle_similarity;

#endif
