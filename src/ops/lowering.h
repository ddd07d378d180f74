/* What a lowering works with. It checks its arguments and writes the operation into the IR graph;
 * the types of the values that it gives are the types of the result. An `arg` is the index of a
 * parameter in the operation's row. */
#ifndef PXF_OPS_LOWERING_H
#define PXF_OPS_LOWERING_H

#include "ir/emit.h"
#include "ops/lowered.h"
#include "ops/row.h"

/* One use of an operation. */
struct pxf_lowering {
    pxf_ir_graph *ir;
    const pxf_op *op;
    int variant;                                /* from the row */
    uint32_t given;                             /* a bit for each argument that the call has */
    const int64_t *fixed;                       /* integers, flags, types and choices */
    pxf_lowered *arguments[PXF_MAX_PARAMETERS]; /* all others */
    pxf_lowered *const *parts;                  /* the images of a PXF_TAKES_IMAGES */
    size_t part_count;
    uint32_t single_pixels; /* a bit for each operand that is an image of 1x1 */
    pxf_lowered *out;       /* its kind and shape start as those of the operands, broadcast */
    pxf_status status;
};

static inline bool pxf_ctx_has(const pxf_lowering *ctx, int arg)
{
    return ctx->given & 1U << arg;
}

static inline bool pxf_ctx_has_operand(const pxf_lowering *ctx, int arg)
{
    pxf_parameter_kind kind = ctx->op->doc.parameters[arg].kind;
    return pxf_ctx_has(ctx, arg) && (kind == PXF_TAKES_OPERAND || kind == PXF_TAKES_IMAGE);
}

static inline const char *pxf_ctx_name(const pxf_lowering *ctx, int arg)
{
    return ctx->op->doc.parameters[arg].name;
}

static inline pxf_lowered *pxf_ctx_argument(const pxf_lowering *ctx, int arg)
{
    return ctx->arguments[arg];
}

/* The index of the parameter of that name. If there is none, pxf_ctx_has is false of what this
 * gives. */
int pxf_ctx_find(const pxf_lowering *ctx, const char *name);

/* A fixed argument, or `fallback` if it was left out. */
static inline int64_t pxf_ctx_fixed(const pxf_lowering *ctx, int arg, int64_t fallback)
{
    return pxf_ctx_has(ctx, arg) ? ctx->fixed[arg] : fallback;
}

/* ---- lower.c and numbers.c ---- */

pxf_status pxf_lower_operation(pxf_lowering *ctx);

/* Evaluates an operation on plain numbers on the host. */
void pxf_ctx_evaluate_numbers(pxf_lowering *ctx);

/* ---- lowering.c ---- */

/* Records the lowering's first error. It returns a placeholder value, so that a lowering can go on
 * without checking. */
pxf_ir_value pxf_ctx_refuse(pxf_lowering *ctx, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for an argument that is past a stated limit. */
void pxf_ctx_refuse_over(pxf_lowering *ctx, int arg, double count, int32_t most);

/* A fixed argument that must be in that range; `lowest` if it is not. */
int32_t pxf_ctx_integer(pxf_lowering *ctx, int arg, int32_t lowest, int32_t highest);

/* The same for a width or a height. */
static inline int32_t pxf_ctx_size(pxf_lowering *ctx, int arg)
{
    return pxf_ctx_integer(ctx, arg, 1, INT32_MAX);
}

/* Refuses an operand that is an image of more than one pixel, and one that has several channels. */
void pxf_ctx_want_scalar(pxf_lowering *ctx, int arg);
void pxf_ctx_want_one_channel(pxf_lowering *ctx, int arg);

/* A setting such as a sigma, as an f64: a statistic of one channel, or a number above 0. */
pxf_ir_value pxf_ctx_positive(pxf_lowering *ctx, int arg);

/* Adds a number to those that the host can read of this result. */
void pxf_ctx_add_entry(pxf_lowering *ctx, pxf_ir_value value);

/* ---- sizes.c ---- */

/* Sets the result's size from that of the first argument, for each image if that is mixed. */
typedef void pxf_size_rule(const int32_t in[2], const void *setting, int64_t out[2]);
void pxf_ctx_set_size(pxf_lowering *ctx, pxf_size_rule *rule, const void *setting);

/* length * over / under, with ties to even, and at least 1. */
int64_t pxf_scaled_length(int64_t length, int64_t over, int64_t under);

/* Refuses the first argument if any of its images is smaller than that. The message ends with
 * "which is" and `why`. */
void pxf_ctx_want_size(pxf_lowering *ctx, int64_t width, int64_t height, const char *why);
void pxf_ctx_want_one_size(pxf_lowering *ctx, const pxf_lowered *image, const char *name);

/* The length that two lengths broadcast to. The second gives the size that two arguments broadcast
 * to, and refuses them if there is none. */
int32_t pxf_common_length(int32_t a, int32_t b);
pxf_shape pxf_ctx_common_size(pxf_lowering *ctx, int first, int second);

/* ---- operands.c ---- */

/* Looks at number i of a plain argument. A long double holds any i64 and any f64. */
long double pxf_ctx_number(const pxf_lowering *ctx, int arg, int32_t i);

/* Channel c of an operand, in its own type. An operand with one channel gives that for any c, and
 * one with looped channels gives the value that holds them all. */
pxf_ir_value pxf_ctx_channel(const pxf_lowering *ctx, int arg, int32_t c);

/* Whether that channel has a value: see pxf_lowered.present. PXF_IR_NONE if it always has. */
pxf_ir_value pxf_ctx_present(const pxf_lowering *ctx, int arg, int32_t c);

/* That channel in another type, as by `cast`. In a float it is NaN unless it is present. */
pxf_ir_value pxf_ctx_channel_as(const pxf_lowering *ctx, int arg, int32_t c, pxf_type type);

/* Sets a channel of the result. Where it is not `present`, a float or a statistic is NaN. */
void pxf_ctx_set_channel(pxf_lowering *ctx, int32_t c, pxf_ir_value value, pxf_ir_value present);

/* Sets the result's channels to those of the first operand, for later steps to go on from. */
void pxf_ctx_start_from_image(pxf_lowering *ctx);

/* Sets channel c of the result to any one channel of the first operand, even a looped one. */
void pxf_ctx_take_channel(pxf_lowering *ctx, int32_t index, int32_t c);

/* That channel as a bool; PXF_IR_NONE, which is always true, if the operand was left out. */
pxf_ir_value pxf_ctx_condition(const pxf_lowering *ctx, int arg, int32_t c);

/* Channel c of one operand, and of all of them, in the types that they count as beside one
 * another. */
pxf_operand pxf_ctx_operand(const pxf_lowering *ctx, int arg, int32_t c);
void pxf_ctx_operands(const pxf_lowering *ctx, int32_t c, pxf_operand in[PXF_MAX_PARAMETERS]);

/* The type of `/` and its like: f32, or f64 beside an f64 image, among statistics, or where a float
 * statistic meets integers that f32 would round. */
pxf_type pxf_ctx_real_type(const pxf_lowering *ctx);

/* The operand, as a sample of `type`. It is a mistake if the type cannot hold it. */
pxf_ir_value pxf_ctx_sample_of(pxf_lowering *ctx, int arg, int32_t c, pxf_type type);

/* An operand to be compared: a float scalar stays exact beside an integer image. */
pxf_ir_value pxf_ctx_comparand(const pxf_lowering *ctx, pxf_operand operand, pxf_operand other);

/* The smallest type for all of a plain argument's numbers; f32 if they are floats. */
pxf_type pxf_ctx_numbers_type(const pxf_lowering *ctx, int arg);

/* The white level of an integer operand, as a number of type `work`. */
pxf_ir_value pxf_ctx_white(const pxf_lowering *ctx, int arg, pxf_type work);

/* Whether `type` holds the number: exactly, or for a float type without overflow. */
bool pxf_type_takes(pxf_type type, long double number);

/* ---- lists.c ---- */

/* A list argument, as a buffer with its rows along x and its columns as channels. */
typedef struct pxf_rows {
    int32_t buffer, count;
    pxf_shape shape; /* the buffer's */
} pxf_rows;

/* Plain numbers become rows of `columns`: of i64 or f64 if `wide`, and else of the type that they
 * count as. Other lists say for themselves what they have. */
pxf_rows pxf_ctx_rows(pxf_lowering *ctx, int arg, int32_t columns, bool wide);

/* The row of a list that has one for each image, as a uniform i32. One row serves a whole batch. */
pxf_ir_value pxf_emit_own_row(pxf_ir_graph *ir, pxf_rows rows);

/* As pxf_ctx_rows, where an image has a number in each pixel, and plain numbers are one column. */
pxf_rows pxf_ctx_matrix(pxf_lowering *ctx, int arg);

/* The same for boxes, which are rows of four numbers. BOX_FORMAT is the parameter that says what
 * the numbers mean. */
pxf_rows pxf_ctx_boxes(pxf_lowering *ctx, int arg);
extern const char *const pxf_box_formats[];
// clang-format off
#define BOX_FORMAT OPTIONAL_CHOICE("format", pxf_box_formats, "\"xywh\"")
// clang-format on

/* The same for one column, which says for each of the boxes which image of a batch it belongs to.
 * It refuses what the host can see to be no such image; on the device a number may be anything. */
pxf_rows pxf_ctx_indices(pxf_lowering *ctx, int arg, int32_t boxes, int32_t batch);

/* How many numbers of a list argument the host can look at, which is all of them or none. The
 * second gives number i. */
size_t pxf_ctx_host_count(const pxf_lowering *ctx, int arg);
long double pxf_ctx_host_number(const pxf_lowering *ctx, int arg, size_t i);

/* Such a number as a param, in the list's type. It then reaches a GPU with the launch, and a change
 * needs neither a copy nor a new lowering. */
pxf_ir_value pxf_ctx_host_param(const pxf_lowering *ctx, int arg, int32_t i);

/* A list argument as one channel, with a pixel for each number. */
typedef struct pxf_number_grid {
    pxf_ir_value numbers;
    int32_t columns, rows;
} pxf_number_grid;

pxf_number_grid pxf_ctx_number_grid(pxf_lowering *ctx, int arg);

/* One row of floats, which the lowering worked out from the plain number `arg`. They are sent to
 * the device again when that changes, and the plan stays. */
pxf_ir_value pxf_ctx_derived_list(pxf_lowering *ctx, int arg, pxf_type type, const double *numbers,
                                  int32_t count);

/* An operand in the type of the operation's real results. */
static inline pxf_ir_value pxf_ctx_as_real(const pxf_lowering *ctx, pxf_operand a)
{
    return pxf_emit_cast(ctx->ir, a.value, pxf_ctx_real_type(ctx));
}

/* ---- arithmetic.c and elementary.c ---- */

/* The variant is PXF_IR_ADD, SUB, MUL or DIV. */
pxf_ir_value pxf_lower_arithmetic(pxf_lowering *ctx, const pxf_operand *in);

/* Calls a routine on real operands. The variant is that for f32, and the next is that for f64. */
pxf_ir_value pxf_lower_routine(pxf_lowering *ctx, const pxf_operand *in);

#endif
