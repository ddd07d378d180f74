/* An operation is a row of the table and a lowering. A lowering checks its arguments and writes the
 * operation into the flow; the types of the values that it gives are the types of the result. */
#ifndef PXF_OPS_SITE_H
#define PXF_OPS_SITE_H

#include "graph/graph.h"
#include "ops/emit.h"

/* One use of an operation. */
typedef struct pxf_site {
    pxf_graph *graph;
    pxf_flow *flow;
    const pxf_node *node;
    int variant;      /* from the row */
    pxf_lowered *out; /* its kind and shape start as those of the operands, broadcast */
    pxf_status status;
} pxf_site;

/* One channel of an operand, or PXF_IR_NONE twice if it was left out. */
typedef struct pxf_operand {
    pxf_ir_value value; /* in the type that it counts as, beside the other operands */
    pxf_ir_value raw;   /* as it came: a plain number is an i64 or an f64 */
} pxf_operand;

/* What Python does with plain numbers, for operations that do the same. */
typedef enum pxf_fold {
    PXF_FOLD_NONE,
    PXF_FOLD_ADD,
    PXF_FOLD_SUB,
    PXF_FOLD_MUL,
    PXF_FOLD_DIV,
    PXF_FOLD_POW,
    PXF_FOLD_MIN,
    PXF_FOLD_MAX,
    PXF_FOLD_NEG,
    PXF_FOLD_ABS,
    PXF_FOLD_FLOOR,
    PXF_FOLD_CEIL,
    PXF_FOLD_ROUND,
    PXF_FOLD_LT,
    PXF_FOLD_LE,
    PXF_FOLD_GT,
    PXF_FOLD_GE,
    PXF_FOLD_EQ,
    PXF_FOLD_NE,
    PXF_FOLD_AND,
    PXF_FOLD_OR,
    PXF_FOLD_XOR,
    PXF_FOLD_NOT,
    PXF_FOLD_SHL,
    PXF_FOLD_SHR,
} pxf_fold;

typedef struct pxf_op {
    pxf_operation doc;
    /* A row has one of these two. `sample` gives one channel from that channel of the operands. */
    pxf_ir_value (*sample)(pxf_site *site, const pxf_operand *in);
    void (*lower)(pxf_site *site);
    int variant;
    pxf_fold fold;
    uint32_t conditions; /* a bit for each operand that has no part in the others' types */
    bool own_channels;   /* its operands' channels need not agree */
    bool own_sizes;      /* nor their widths and heights */
} pxf_op;

/* Each file in this folder has the rows of its own lowerings, ending with an empty one. */
extern const pxf_op pxf_arithmetic_ops[], pxf_logic_ops[], pxf_type_ops[], pxf_replace_ops[],
    pxf_lut_ops[], pxf_channel_ops[], pxf_colormap_ops[], pxf_nv12_ops[], pxf_geometry_ops[],
    pxf_border_ops[], pxf_stack_ops[], pxf_resize_ops[], pxf_letterbox_ops[], pxf_crop_resize_ops[],
    pxf_window_ops[], pxf_draw_ops[], pxf_reduce_ops[], pxf_quantile_ops[], pxf_histogram_ops[];

/* For writing rows. */
// clang-format off
#define OPERAND(text) {.name = (text), .kind = PXF_TAKES_OPERAND}
#define IMAGE(text) {.name = (text), .kind = PXF_TAKES_IMAGE}
#define INTEGER(text) {.name = (text), .kind = PXF_TAKES_INTEGER}
#define OPTIONAL(text, takes) {.name = (text), .kind = (takes), .optional = true}
// clang-format on

pxf_status pxf_lower_operation(pxf_graph *graph, pxf_node *node);

/* Records the site's first mistake. It returns a stand-in, so that a lowering can just go on. */
pxf_ir_value pxf_site_refuse(pxf_site *site, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for an argument that is past a stated limit. */
void pxf_site_refuse_over(pxf_site *site, int place, double count, int32_t most);

/* Such as "an image". */
const char *pxf_kind_name(pxf_kind kind);

static inline bool pxf_site_has(const pxf_site *site, int place)
{
    return site->node->given & 1U << place;
}

static inline const char *pxf_site_name(const pxf_site *site, int place)
{
    return site->node->op->doc.parameters[place].name;
}

static inline pxf_lowered *pxf_site_argument(const pxf_site *site, int place)
{
    return &site->graph->nodes.items[site->node->args[place]].lowered;
}

/* A fixed argument, or `fallback` if it was left out. */
static inline int64_t pxf_site_fixed(const pxf_site *site, int place, int64_t fallback)
{
    return pxf_site_has(site, place) ? site->node->args[place] : fallback;
}

/* Looks at number i of a plain argument. A long double holds any i64 and any f64. */
long double pxf_site_number(const pxf_site *site, int place, int32_t i);

/* Channel c of an operand as it came, or its only one. */
pxf_ir_value pxf_site_lane(const pxf_site *site, int place, int32_t c);

/* That lane as a bool; PXF_IR_NONE, which is always true, if the operand was left out. */
pxf_ir_value pxf_site_condition(const pxf_site *site, int place, int32_t c);

/* A fixed argument that must be in that range; `lowest` if it is not. */
int32_t pxf_site_integer(pxf_site *site, int place, int32_t lowest, int32_t highest);

/* One that is a width or a height. */
static inline int32_t pxf_site_size(pxf_site *site, int place)
{
    return pxf_site_integer(site, place, 1, INT32_MAX);
}

/* Refuses an operand that is an image, and one that has several channels. */
void pxf_site_want_scalar(pxf_site *site, int place);
void pxf_site_want_one_channel(pxf_site *site, int place);

/* Channel c of one operand, and of all of them. */
pxf_operand pxf_site_operand(const pxf_site *site, int place, int32_t c);
void pxf_site_operands(const pxf_site *site, int32_t c, pxf_operand in[PXF_MAX_PARAMETERS]);

/* The type of `/` and its like: f32, or f64 beside an f64 image or among statistics. */
pxf_type pxf_site_real_type(const pxf_site *site);

/* The operand, as a sample of `type`. It is a mistake if the type cannot hold it. */
pxf_ir_value pxf_site_sample_of(pxf_site *site, int place, int32_t c, pxf_type type);

/* An operand to be compared: a float scalar stays exact beside an integer image. */
pxf_ir_value pxf_site_comparand(const pxf_site *site, pxf_operand operand, pxf_operand other);

/* The smallest type for all of a plain argument's numbers; f32 if they are floats. */
pxf_type pxf_site_numbers_type(const pxf_site *site, int place);

/* Whether `type` holds the number: exactly, or for a float type without overflow. */
bool pxf_type_takes(pxf_type type, long double number);

/* Adds a number to those that the host can read of this result. */
void pxf_site_add_entry(pxf_site *site, pxf_ir_value value);

/* Evaluates an operation on plain numbers on the host. */
void pxf_site_fold(pxf_site *site);

/* A list argument, as a buffer with its rows along x and its columns as channels. */
typedef struct pxf_rows {
    int32_t buffer, count;
    pxf_shape shape; /* the buffer's */
} pxf_rows;

/* Plain numbers become rows of `columns`: of i64 or f64 if `wide`, and else of the type that they
 * count as. Other lists say for themselves what they have. */
pxf_rows pxf_site_rows(pxf_site *site, int place, int32_t columns, bool wide);

/* The same for rows of four numbers, and the parameter that says what they mean. */
pxf_rows pxf_site_boxes(pxf_site *site, int place);
extern const char *const pxf_box_formats[];
// clang-format off
#define BOX_FORMAT {"format", PXF_TAKES_CHOICE, true, "\"xywh\"", pxf_box_formats}
// clang-format on

/* Ends `values` in a store of the whole buffer, or of `count` of its images. */
void pxf_emit_store(pxf_flow *f, int32_t buffer, const pxf_ir_value *values);
void pxf_emit_store_images(pxf_flow *f, int32_t buffer, int32_t first, int32_t count,
                           const pxf_ir_value *values);

#endif
