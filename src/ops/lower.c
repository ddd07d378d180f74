/* Lowering one operation. What all of them share is done here, around the row's own lowering: the
 * kinds of their arguments, broadcasting, and the loop over channels. */
#include <stdio.h>

#include "base/error.h"
#include "image/geometry.h"
#include "ops/meta.h"

static void check_kind(pxf_site *site, int place)
{
    static const struct {
        unsigned kinds;
        const char *name;
    } takes[] = {
        [PXF_TAKES_OPERAND] = {1 << PXF_IMAGE | 1 << PXF_NUMBERS | 1 << PXF_STATISTIC,
                               "an image, a statistic or a number"},
        [PXF_TAKES_IMAGE] = {1 << PXF_IMAGE, "an image"},
        [PXF_TAKES_NUMBERS] = {1 << PXF_NUMBERS, "a plain number"},
        [PXF_TAKES_LIST] = {1 << PXF_IMAGE | 1 << PXF_NUMBERS | 1 << PXF_LIST | 1 << PXF_STATISTIC,
                            "a list"},
    };
    pxf_parameter_kind parameter = site->node->op->doc.parameters[place].kind;
    pxf_kind kind = pxf_site_argument(site, place)->info.kind;
    if (!(takes[parameter].kinds & 1U << kind))
        pxf_site_refuse(site, "`%s` is %s, but must be %s", pxf_site_name(site, place),
                        pxf_kind_name(kind), takes[parameter].name);
}

static bool broadcasts(int32_t a, int32_t b)
{
    return a == b || a == 1 || b == 1;
}

static void refuse_shapes(pxf_site *site, int first, int second, const char *fix)
{
    char names[2][96];
    for (int i = 0; i < 2; i++) {
        const pxf_value_info *info = &pxf_site_argument(site, i ? second : first)->info;
        if (info->kind == PXF_NUMBERS)
            snprintf(names[i], sizeof names[i], "a list of %d", info->shape.channels);
        else
            snprintf(names[i], sizeof names[i], "%s", pxf_name_shape(info->shape).text);
    }
    pxf_site_refuse(site, "`%s` is %s but `%s` is %s; %s", pxf_site_name(site, first), names[0],
                    pxf_site_name(site, second), names[1], fix);
}

static void check_pair(pxf_site *site, int first, int second)
{
    const pxf_value_info *a = &pxf_site_argument(site, first)->info;
    const pxf_value_info *b = &pxf_site_argument(site, second)->info;
    if (a->kind == PXF_IMAGE && b->kind == PXF_IMAGE && !site->node->op->own_sizes &&
        (a->shape.width != b->shape.width || a->shape.height != b->shape.height))
        refuse_shapes(site, first, second, "`resize` or `crop` one of them");
    else if (!site->node->op->own_channels && !broadcasts(a->shape.channels, b->shape.channels))
        refuse_shapes(site, first, second, "they need the same channels, or one a single channel");
    else if (!broadcasts(a->shape.batch, b->shape.batch))
        refuse_shapes(site, first, second, "they need the same batch, or one a single image");
}

static void broadcast(pxf_site *site)
{
    pxf_value_info *out = &site->out->info;
    *out = (pxf_value_info){PXF_NUMBERS, {0, 1, 1, 1, 1}, 1};
    for (int place = 0; place < PXF_MAX_PARAMETERS; place++) {
        if (!pxf_site_has_operand(site, place))
            continue;
        const pxf_value_info *in = &pxf_site_argument(site, place)->info;
        if (in->shape.channels < 1 || in->shape.channels > PXF_MAX_CHANNELS)
            pxf_site_refuse(site, "`%s` is a list of %d, but an image has 1 to 4 channels",
                            pxf_site_name(site, place), in->shape.channels);
        for (int earlier = 0; earlier < place; earlier++)
            if (pxf_site_has_operand(site, earlier))
                check_pair(site, earlier, place);

        if (in->kind == PXF_IMAGE) {
            out->shape.width = in->shape.width;
            out->shape.height = in->shape.height;
        }
        if (in->kind != PXF_NUMBERS && out->kind != PXF_IMAGE)
            out->kind = in->kind;
        if (in->shape.channels > out->shape.channels)
            out->shape.channels = in->shape.channels;
        if (in->shape.batch > out->shape.batch)
            out->shape.batch = in->shape.batch;
    }
}

static void add_statistic_entries(pxf_site *site)
{
    const pxf_lowered *out = site->out;
    for (int32_t c = 0; c < out->info.shape.channels; c++)
        pxf_site_add_entry(site, out->lanes[c]);
    for (int32_t c = 0; out->present[0] && c < out->info.shape.channels; c++)
        pxf_site_add_entry(site, out->present[c]);
}

/* Whether every operand that reaches channel c is present. With a condition, as in `where`, that
 * is only the operand which it picks. */
static pxf_ir_value all_present(const pxf_site *site, const pxf_operand *in, int32_t c)
{
    pxf_flow *f = site->flow;
    pxf_ir_value all = PXF_IR_NONE;
    for (int place = 0; place < PXF_MAX_PARAMETERS; place++)
        all = ir_both(f, all, pxf_site_present(site, place, c));
    if (all == PXF_IR_NONE || !site->node->op->conditions)
        return all;
    pxf_ir_value yes = ir_int(f, PXF_BOOL, true);
    return pxf_emit_select(f, in[0].value, ir_both(f, yes, pxf_site_present(site, 1, c)),
                           ir_both(f, yes, pxf_site_present(site, 2, c)));
}

static void lower_samples(pxf_site *site)
{
    const pxf_op *op = site->node->op;
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        pxf_operand in[PXF_MAX_PARAMETERS];
        pxf_site_operands(site, c, in);
        pxf_ir_value result = op->sample(site, in), present = all_present(site, in, c);
        if (op->test && present != PXF_IR_NONE) {
            pxf_ir_value of_nan = ir_int(site->flow, PXF_BOOL, op->test == PXF_TRUE_OF_NAN);
            site->out->lanes[c] = pxf_emit_select(site->flow, present, result, of_nan);
        } else {
            pxf_site_set_lane(site, c, result, present);
        }
    }
}

/* One node can be thousands of passes, so the limit on nodes does not bound a plan. */
static pxf_status check_passes(const pxf_site *site)
{
    if (site->flow->ends.count - site->flow->sieves <= PXF_MAX_PASSES)
        return PXF_OK;
    return pxf_fail(PXF_TOO_LARGE,
                    "%s: a pipeline has at most 250,000 passes, of which each quantile takes "
                    "several and each part of a stack one; split it",
                    site->node->op->doc.name);
}

pxf_status pxf_lower_operation(pxf_graph *graph, pxf_node *node)
{
    const pxf_op *op = node->op;
    pxf_site site = {graph, &graph->flow, node, op->variant, &node->lowered, PXF_OK};
    for (int place = 0; place < PXF_MAX_PARAMETERS; place++)
        if (pxf_site_has(&site, place) && op->doc.parameters[place].kind < PXF_TAKES_INTEGER)
            check_kind(&site, place);
    PXF_TRY(site.status);
    broadcast(&site);
    PXF_TRY(site.status);

    pxf_value_info *info = &node->lowered.info;
    if (info->kind == PXF_NUMBERS && op->fold) {
        pxf_site_fold(&site);
        return site.status;
    }
    info->kind = info->kind == PXF_NUMBERS ? PXF_STATISTIC : info->kind;
    int32_t first_filter = graph->flow.filters.count;
    (op->sample ? lower_samples : op->lower)(&site);
    for (int32_t i = first_filter; i < graph->flow.filters.count; i++)
        pxf_site_check_sides(&site, &graph->flow.filters.items[i]);
    PXF_TRY(site.status);
    PXF_TRY(check_passes(&site));

    if (info->kind == PXF_IMAGE || info->kind == PXF_STATISTIC)
        info->shape.type = ir_type(&graph->flow, node->lowered.lanes[0]);
    if (info->kind == PXF_IMAGE)
        pxf_site_inherit_meta(&site);
    if (info->kind == PXF_STATISTIC)
        add_statistic_entries(&site);
    pxf_status status = pxf_shape_check(info->shape);
    return status == PXF_OK ? PXF_OK : pxf_fail(status, "%s: %s", op->doc.name, pxf_last_error());
}
