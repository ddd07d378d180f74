/* What a lowering works with. It checks its arguments and writes the operation into the flow; the
 * types of the values that it gives are the types of the result. A `place` is the index of a
 * parameter in the operation's row. */
#ifndef PXF_OPS_SITE_H
#define PXF_OPS_SITE_H

#include "graph/graph.h"
#include "ops/emit.h"
#include "ops/row.h"

/* One use of an operation. */
struct pxf_site {
    pxf_graph *graph;
    pxf_flow *flow;
    const pxf_node *node;
    int variant;      /* from the row */
    pxf_lowered *out; /* its kind and shape start as those of the operands, broadcast */
    pxf_status status;
};

static inline bool pxf_site_has(const pxf_site *site, int place)
{
    return site->node->given & 1U << place;
}

static inline bool pxf_site_has_operand(const pxf_site *site, int place)
{
    pxf_parameter_kind kind = site->node->op->doc.parameters[place].kind;
    return pxf_site_has(site, place) && (kind == PXF_TAKES_OPERAND || kind == PXF_TAKES_IMAGE);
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

/* ---- lower.c and fold.c ---- */

pxf_status pxf_lower_operation(pxf_graph *graph, pxf_node *node);

/* Evaluates an operation on plain numbers on the host. */
void pxf_site_fold(pxf_site *site);

/* ---- site.c ---- */

/* Records the site's first mistake. It returns a stand-in, so that a lowering can just go on. */
pxf_ir_value pxf_site_refuse(pxf_site *site, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for an argument that is past a stated limit. */
void pxf_site_refuse_over(pxf_site *site, int place, double count, int32_t most);

/* The same for a side past PXF_LONGEST_AXIS. Filters that go into the flow are checked anyway. */
void pxf_site_check_sides(pxf_site *site, const pxf_filter *filter);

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

/* Adds a number to those that the host can read of this result. */
void pxf_site_add_entry(pxf_site *site, pxf_ir_value value);

/* ---- operands.c ---- */

/* Looks at number i of a plain argument. A long double holds any i64 and any f64. */
long double pxf_site_number(const pxf_site *site, int place, int32_t i);

/* Channel c of an operand as it came, or its only one. */
pxf_ir_value pxf_site_lane(const pxf_site *site, int place, int32_t c);

/* Whether that lane has a value: see pxf_lowered.present. PXF_IR_NONE if it always has. */
pxf_ir_value pxf_site_present(const pxf_site *site, int place, int32_t c);

/* That lane in another type, as by `cast`. In a float it is NaN unless it is present. */
pxf_ir_value pxf_site_lane_as(const pxf_site *site, int place, int32_t c, pxf_type type);

/* Sets a lane of the result. Where it is not `present`, a float or a statistic is NaN. */
void pxf_site_set_lane(pxf_site *site, int32_t c, pxf_ir_value value, pxf_ir_value present);

/* That lane as a bool; PXF_IR_NONE, which is always true, if the operand was left out. */
pxf_ir_value pxf_site_condition(const pxf_site *site, int place, int32_t c);

/* Channel c of one operand, and of all of them. */
pxf_operand pxf_site_operand(const pxf_site *site, int place, int32_t c);
void pxf_site_operands(const pxf_site *site, int32_t c, pxf_operand in[PXF_MAX_PARAMETERS]);

/* The type of `/` and its like: f32, or f64 beside an f64 image, among statistics, or where a float
 * statistic meets integers that f32 would round. */
pxf_type pxf_site_real_type(const pxf_site *site);

/* The operand, as a sample of `type`. It is a mistake if the type cannot hold it. */
pxf_ir_value pxf_site_sample_of(pxf_site *site, int place, int32_t c, pxf_type type);

/* An operand to be compared: a float scalar stays exact beside an integer image. */
pxf_ir_value pxf_site_comparand(const pxf_site *site, pxf_operand operand, pxf_operand other);

/* The smallest type for all of a plain argument's numbers; f32 if they are floats. */
pxf_type pxf_site_numbers_type(const pxf_site *site, int place);

/* The white level of an integer operand, as a number of type `work`. */
pxf_ir_value pxf_site_white(const pxf_site *site, int place, pxf_type work);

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
pxf_rows pxf_site_rows(pxf_site *site, int place, int32_t columns, bool wide);

/* The same for rows of four numbers, and the parameter that says what they mean. */
pxf_rows pxf_site_boxes(pxf_site *site, int place);
extern const char *const pxf_box_formats[];
// clang-format off
#define BOX_FORMAT OPTIONAL_CHOICE("format", pxf_box_formats, "\"xywh\"")
// clang-format on

#endif
