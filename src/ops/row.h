/* An operation is a row of the table: what the manual says of it, its parameters, and the function
 * that lowers it. */
#ifndef PXF_OPS_ROW_H
#define PXF_OPS_ROW_H

#include "ir/ir.h"
#include "pixfuse/table.h"

typedef struct pxf_lowering pxf_lowering;

/* One channel of an operand. Both members are PXF_IR_NONE if the operand was left out. */
typedef struct pxf_operand {
    pxf_ir_value value; /* in the type that it counts as, beside the other operands */
    pxf_ir_value raw;   /* as it came: a plain number is an i64 or an f64 */
} pxf_operand;

/* If all operands are plain numbers, the host evaluates the operation as Python would. This says
 * which operator that is. */
typedef enum pxf_number_op {
    PXF_NUMBER_NONE,
    PXF_NUMBER_ADD,
    PXF_NUMBER_SUB,
    PXF_NUMBER_MUL,
    PXF_NUMBER_DIV,
    PXF_NUMBER_FLOOR_DIV,
    PXF_NUMBER_MOD,
    PXF_NUMBER_POW,
    PXF_NUMBER_MIN,
    PXF_NUMBER_MAX,
    PXF_NUMBER_NEG,
    PXF_NUMBER_ABS,
    PXF_NUMBER_FLOOR,
    PXF_NUMBER_CEIL,
    PXF_NUMBER_ROUND,
    PXF_NUMBER_LT,
    PXF_NUMBER_LE,
    PXF_NUMBER_GT,
    PXF_NUMBER_GE,
    PXF_NUMBER_EQ,
    PXF_NUMBER_NE,
    PXF_NUMBER_AND,
    PXF_NUMBER_OR,
    PXF_NUMBER_XOR,
    PXF_NUMBER_NOT,
    PXF_NUMBER_SHL,
    PXF_NUMBER_SHR,
} pxf_number_op;

/* How much of what an operand's samples mean stays true of the result; see ops/meta.h. */
typedef enum pxf_keeps {
    PXF_KEEPS_NOTHING = -1, /* the channels are new ones */
    PXF_KEEPS_CHANNELS,     /* alpha, names and colour space */
    PXF_KEEPS_SCALE,        /* and the white level */
    PXF_KEEPS_SAMPLES,      /* and the nodata marker, since samples are only copied */
} pxf_keeps;

/* The limit for resampling, which has a table entry for each column and row, and for the
 * neighbourhood operations. */
#define PXF_LONGEST_SIDE (1 << 24)

typedef struct pxf_op {
    pxf_operation doc;
    /* A row has one of these two. `sample` gives one channel from that channel of the operands. */
    pxf_ir_value (*sample)(pxf_lowering *ctx, const pxf_operand *in);
    void (*lower)(pxf_lowering *ctx);
    int variant; /* tells apart the rows that share a lowering */
    pxf_number_op on_numbers;
    pxf_keeps keeps;
    pxf_meta (*meta)(const pxf_lowering *ctx);                    /* in place of `keeps` */
    enum { PXF_NO_TEST, PXF_FALSE_OF_NAN, PXF_TRUE_OF_NAN } test; /* a comparison's answer to NaN */
    uint32_t conditions; /* a bit for each operand that is only tested for zero */
    bool own_channels;   /* its operands' channels need not agree */
    bool own_sizes;      /* nor their widths and heights */
    bool one_size;       /* it takes no batch of mixed sizes */
    bool few_channels;   /* its image may have at most PXF_FEW_CHANNELS */
    bool is_curve;    /* it bends brightness, as a gamma does, so its result is not linear light */
    bool short_sides; /* its image and its result are at most PXF_LONGEST_SIDE each way */
} pxf_op;

/* Rows stand in the same file as their lowerings. Each list ends with an empty one. */
extern const pxf_op pxf_arithmetic_ops[], pxf_elementary_ops[], pxf_colour_ops[], pxf_logic_ops[],
    pxf_type_ops[], pxf_replace_ops[], pxf_lut_ops[], pxf_channel_ops[], pxf_vector_ops[],
    pxf_truth_ops[], pxf_slice_ops[], pxf_colormap_ops[], pxf_yuv_ops[], pxf_demosaic_ops[],
    pxf_noise_ops[], pxf_geometry_ops[], pxf_border_ops[], pxf_warp_ops[], pxf_scatter_ops[],
    pxf_batch_ops[], pxf_stack_ops[], pxf_resize_ops[], pxf_letterbox_ops[], pxf_crop_resize_ops[],
    pxf_smoothing_ops[], pxf_bilateral_ops[], pxf_morphology_ops[], pxf_median_ops[],
    pxf_correlation_ops[], pxf_equalize_ops[], pxf_draw_ops[], pxf_reduce_ops[], pxf_quantile_ops[],
    pxf_histogram_ops[], pxf_similarity_ops[];

/* An image's width and its height, as plain numbers. They are attributes, so not in the table. */
extern const pxf_op pxf_size_ops[2];

/* For writing rows. */
// clang-format off
#define OPERAND(text) {.name = (text), .kind = PXF_TAKES_OPERAND}
#define IMAGE(text) {.name = (text), .kind = PXF_TAKES_IMAGE}
#define INTEGER(text) {.name = (text), .kind = PXF_TAKES_INTEGER}
#define OPTIONAL(text, takes) {.name = (text), .kind = (takes), .optional = true}
#define DEFAULTED(text, takes, value) \
    {.name = (text), .kind = (takes), .optional = true, .fallback = (value)}
#define CHOICE(text, among) {.name = (text), .kind = PXF_TAKES_CHOICE, .choices = (among)}
#define OPTIONAL_CHOICE(text, among, value) \
    {.name = (text), .kind = PXF_TAKES_CHOICE, .optional = true, .fallback = (value), \
     .choices = (among)}
// clang-format on

#endif
