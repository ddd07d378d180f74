/* The oracle: what each operation means, one sample at a time, in wide arithmetic.
 * It has its own type rules and shares no code with the engine, which it judges. */
#ifndef PXF_TESTS_ORACLE_ORACLE_H
#define PXF_TESTS_ORACLE_ORACLE_H

#include "oracle/formulas.h"
#include "support/check.h"
#include "support/samples.h"

#define CONSTANT_OF(constant, ...) constant,

/* Sorted so that operations of one form are neighbours. */
// clang-format off
typedef enum pxf_oracle_op {
    BINARY_FORMULAS(CONSTANT_OF)
    DO_MINIMUM, DO_MAXIMUM,
    DO_LT, DO_LE, DO_GT, DO_GE, DO_EQ, DO_NE, DO_BIT_AND, DO_BIT_OR, DO_BIT_XOR,
    UNARY_FORMULAS(CONSTANT_OF)
    DO_BIT_NOT,
    DO_SHIFT_LEFT, DO_SHIFT_RIGHT, DO_CLAMP, DO_WHERE, DO_CAST, DO_CONVERT, DO_REINTERPRET,
    DO_FILL, DO_REPLACE, DO_THRESHOLD, DO_MASK, DO_VALID, DO_KEEP, DO_LUT,
    DO_TO_SRGB, DO_FROM_SRGB, DO_TO_HSV, DO_FROM_HSV,
    DO_GRAY, DO_RGB, DO_RGBA, DO_CHANNELS, DO_MERGE, DO_CROP, DO_FLIP_X, DO_FLIP_Y,
    DO_TRANSPOSE, DO_ROT90, DO_CENTER_CROP,
    DO_COLORMAP, DO_FROM_NV12, DO_FROM_I420, DO_FROM_YUYV, DO_DEMOSAIC, DO_NOISE,
    DO_COORD_X, DO_COORD_Y, DO_STACK, DO_SHIFT, DO_PAD,
    DO_RESIZE, DO_LETTERBOX, DO_LETTERBOX_MAP, DO_CROP_RESIZE,
    DO_REMAP, DO_WARP, DO_ROTATE, DO_SCATTER,
    DO_DECIMATE, DO_BILATERAL, DO_FILL_HOLES,
    DO_GAUSSIAN, DO_BOX, DO_PYR_DOWN, DO_ERODE, DO_DILATE, DO_MEDIAN_FILTER,
    DO_CORRELATE, DO_CONVOLVE, DO_SOBEL, DO_LAPLACIAN, DO_EQUALIZE, DO_DRAW_RECTS,
    DO_SLICE, DO_SOFTMAX, DO_MATMUL, DO_DOT, DO_CROSS, DO_OUTER,
    DO_COUNT, DO_COUNT_NAN, DO_COUNT_INF, DO_COUNT_NONZERO, DO_ANY, DO_ALL, DO_MIN, DO_MAX, DO_LINF,
    DO_ARGMIN, DO_ARGMAX, DO_MEDIAN, DO_QUANTILE, DO_HISTOGRAM, DO_FRACTION_BELOW, DO_COUNT_IN_RANGE,
    DO_SUM, DO_MEAN, DO_STD, DO_L1, DO_L2, DO_RMS, DO_STATS, DO_SSIM, DO_PSNR,
    DO_END
} pxf_oracle_op;

/* The entries of a channel's summary. A position takes four: x, y, channel and image. */
enum {
    AT_COUNT, AT_NAN, AT_INF, AT_NONZERO, AT_SUM, AT_MEAN, AT_STD, AT_MIN, AT_MAX,
    AT_L1, AT_L2, AT_LINF, AT_RMS, AT_ARGMIN, AT_ARGMAX = AT_ARGMIN + 4,
    SUMMARY_ENTRIES = AT_ARGMAX + 4
};
// clang-format on

/* Samples are ordered by image, row, column, channel, then entry. A result with nothing to count is
 * NaN, even in an integer type. */
typedef struct pxf_oracle_value {
    pxf_kind kind;
    pxf_shape shape; /* as pxf_describe has it */
    int64_t entries;
    bool flat_list; /* plain numbers: a list, even if of one */
    bool straight;  /* the last channel is straight alpha */
    long double *samples;
    long double *low, *high; /* what else is allowed, where there is a tolerance; or NULL */
    bool may_overflow;       /* a sum on the way is too large for f64 */
} pxf_oracle_value;

typedef enum pxf_oracle_footprint {
    FOOTPRINT_DEFAULT,
    FOOTPRINT_SQUARE,
    FOOTPRINT_CROSS,
    FOOTPRINT_DISC,
} pxf_oracle_footprint;

/* Which of the options `width` and `height` a resize or a warp is given. */
typedef enum pxf_oracle_sides {
    SIDES_BOTH,
    SIDES_WIDTH,
    SIDES_HEIGHT,
    SIDES_NEITHER,
    SIDES_SHORTER, /* `width`, as the argument `shorter` */
} pxf_oracle_sides;

/* The arguments that are not values. */
typedef struct pxf_oracle_options {
    pxf_type type;
    int32_t x, y; /* also the dx and dy of shift and sobel, and the left and top of pad */
    int32_t width, height, right, bottom;
    pxf_oracle_sides sides;
    int32_t reach;      /* a radius, the n of decimate, the k of rot90, or the size of sobel */
    bool default_reach; /* gaussian, sobel and rot90 are not given it */
    pxf_border border;
    pxf_oracle_footprint footprint;
    int indices[7];
    int index_count;
    pxf_method method;
    pxf_align align;
    bool no_antialias;
    bool inverse, expand, isolate;
    bool greatest, normal; /* the `combine` of scatter and the `kind` of noise */
    const char *pattern;
    pxf_holes holes;
    pxf_pick pick;
    pxf_box_format format;
    pxf_palette palette;
    pxf_matrix matrix;
    pxf_range range;
    pxf_pool pool;
    pxf_axis axis;
    pxf_per per;
    int32_t start, count, step; /* of slice */
} pxf_oracle_options;

/* Operands are in the order of the row, but for the `fill=` of a filter or a warp, and any `mask=`
 * or `index=`. */
enum { FILL_SLOT = 3, MASK_SLOT, INDEX_SLOT, OPERAND_SLOTS };

typedef struct pxf_oracle_call {
    pxf_oracle_op op;
    const pxf_oracle_value *operands[OPERAND_SLOTS]; /* NULL where one is left out */
    pxf_oracle_options options;
} pxf_oracle_call;

/* Its name in the table of operations. */
const char *pxf_oracle_name(pxf_oracle_op op);

static inline bool pxf_oracle_is_filter(pxf_oracle_op op)
{
    return op >= DO_GAUSSIAN && op <= DO_LAPLACIAN;
}

static inline bool pxf_oracle_is_warp(pxf_oracle_op op)
{
    return op >= DO_REMAP && op <= DO_ROTATE;
}

/* Whether it takes a border, and a fill in FILL_SLOT. */
static inline bool pxf_oracle_has_taps(pxf_oracle_op op)
{
    return pxf_oracle_is_filter(op) || pxf_oracle_is_warp(op);
}

/* The call's border, or its operation's default. */
pxf_border pxf_oracle_border_of(const pxf_oracle_call *call);

static inline bool pxf_oracle_is_statistic(pxf_oracle_op op)
{
    return op >= DO_COUNT;
}

bool pxf_oracle_takes_axis(pxf_oracle_op op);
int32_t pxf_oracle_length(pxf_shape shape, pxf_axis axis);

/* Whether the last bits may depend on the order of a float sum, and so on the device. That is
 * never so along an axis. */
static inline bool pxf_oracle_is_sum(pxf_oracle_op op)
{
    return op >= DO_SUM;
}

/* False, with *out empty, if the call is a mistake that the engine has to refuse.
 * Operations on plain numbers alone follow Python, and are not covered. */
bool pxf_oracle_evaluate(const pxf_oracle_call *call, pxf_oracle_value *out);

/* A value of zeros. */
pxf_oracle_value pxf_oracle_create(pxf_kind kind, pxf_shape shape, int64_t entries);
/* The samples, with no tolerance. */
pxf_oracle_value pxf_oracle_copy(const pxf_oracle_value *value);
void pxf_oracle_free(pxf_oracle_value *value);

static inline int64_t pxf_oracle_size(const pxf_oracle_value *value)
{
    pxf_shape shape = value->shape;
    return value->entries * shape.width * shape.height * shape.channels * shape.batch;
}

typedef struct pxf_oracle_place {
    int64_t x, y, channel, image;
} pxf_oracle_place;

static inline pxf_oracle_place pxf_oracle_place_of(pxf_shape shape, int64_t index)
{
    int64_t pixel = index / shape.channels;
    int64_t row = pixel / shape.width;
    return (pxf_oracle_place){pixel % shape.width, row % shape.height, index % shape.channels,
                              row / shape.height};
}

/* The number of the sample at a place. A width, height, channel count or batch of one broadcasts.
 */
static inline int64_t pxf_oracle_index_of(pxf_shape shape, pxf_oracle_place place)
{
    int64_t index = shape.batch > 1 ? place.image : 0;
    index = index * shape.height + (shape.height > 1 ? place.y : 0);
    index = index * shape.width + (shape.width > 1 ? place.x : 0);
    return index * shape.channels + (shape.channels > 1 ? place.channel : 0);
}

/* The sample as it is read, compared or made a float: an integer of nothing counted is NaN. */
static inline long double pxf_oracle_reading(const pxf_oracle_value *value, pxf_oracle_place place)
{
    return value->samples[pxf_oracle_index_of(value->shape, place)];
}

/* The sample as integer arithmetic and masks have it, where such a NaN is 0. */
static inline long double pxf_oracle_at(const pxf_oracle_value *value, pxf_oracle_place place)
{
    long double sample = pxf_oracle_reading(value, place);
    return !pxf_test_is_float(value->shape.type) && isnan(sample) ? 0 : sample;
}

/* The first sample of `actual` that `expected` does not allow, or -1. Their sizes are equal. */
int64_t pxf_oracle_mismatch(const pxf_oracle_value *expected, const pxf_oracle_value *actual);

#endif
