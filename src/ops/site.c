/* What all operations share: the kinds of their arguments, broadcasting, and the loop over
 * channels. */
#include "ops/site.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "image/geometry.h"

pxf_ir_value pxf_site_refuse(pxf_site *site, const char *format, ...)
{
    if (site->status == PXF_OK) {
        char message[512];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
        site->status = PXF_REFUSE("%s: %s", site->node->op->doc.name, message);
    }
    return 0;
}

void pxf_site_refuse_over(pxf_site *site, int place, double count, int32_t most)
{
    if (site->status == PXF_OK)
        site->status =
            pxf_fail(PXF_TOO_LARGE, "%s: `%s` asks for %.15g results, and the limit is %d",
                     site->node->op->doc.name, pxf_site_name(site, place), count, most);
}

const char *pxf_kind_name(pxf_kind kind)
{
    static const char *const names[] = {
        [PXF_IMAGE] = "an image",
        [PXF_NUMBERS] = "a plain number",
        [PXF_LIST] = "a list of rows",
        [PXF_STATISTIC] = "a statistic",
        [PXF_POSITION] = "a position",
        [PXF_SERIES] = "a histogram or a list of quantiles",
        [PXF_SUMMARY] = "the result of `stats`",
    };
    return names[kind];
}

int32_t pxf_site_integer(pxf_site *site, int place, int32_t lowest, int32_t highest)
{
    int64_t number = pxf_site_fixed(site, place, 0);
    if (number >= lowest && number <= highest)
        return (int32_t)number;
    char most[16] = "2^31 - 1";
    if (highest < INT32_MAX)
        snprintf(most, sizeof most, "%d", highest);
    pxf_site_refuse(site, "`%s` is %" PRId64 "; it must be from %d to %s",
                    pxf_site_name(site, place), number, lowest, most);
    return lowest;
}

void pxf_site_want_scalar(pxf_site *site, int place)
{
    if (pxf_site_has(site, place) && pxf_site_argument(site, place)->info.kind == PXF_IMAGE)
        pxf_site_refuse(site, "`%s` is an image, but must be a number or a statistic",
                        pxf_site_name(site, place));
}

void pxf_site_want_one_channel(pxf_site *site, int place)
{
    if (!pxf_site_has(site, place))
        return;
    const pxf_value_info *info = &pxf_site_argument(site, place)->info;
    if (info->shape.channels != 1)
        pxf_site_refuse(site, "`%s` has %d channels, but must have one%s",
                        pxf_site_name(site, place), info->shape.channels,
                        info->kind == PXF_IMAGE ? "; take `gray` or `channels` of it" : "");
}

void pxf_emit_store_images(pxf_flow *f, int32_t buffer, int32_t first, int32_t count,
                           const pxf_ir_value *values)
{
    pxf_shape shape = f->buffers.items[buffer].shape;
    pxf_end end = pxf_flow_blank_end(PXF_END_STORE, (pxf_grid){shape.width, shape.height, count});
    for (int32_t c = 0; c < shape.channels; c++)
        end.values[c] = values[c];
    end.first_image = first;
    end.target = buffer;
    pxf_flow_add_end(f, end);
}

void pxf_emit_store(pxf_flow *f, int32_t buffer, const pxf_ir_value *values)
{
    pxf_emit_store_images(f, buffer, 0, f->buffers.items[buffer].shape.batch, values);
}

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

static bool is_operand(const pxf_site *site, int place)
{
    pxf_parameter_kind kind = site->node->op->doc.parameters[place].kind;
    return pxf_site_has(site, place) && (kind == PXF_TAKES_OPERAND || kind == PXF_TAKES_IMAGE);
}

static void broadcast(pxf_site *site)
{
    pxf_value_info *out = &site->out->info;
    *out = (pxf_value_info){PXF_NUMBERS, {0, 1, 1, 1, 1}, 1};
    for (int place = 0; place < PXF_MAX_PARAMETERS; place++) {
        if (!is_operand(site, place))
            continue;
        const pxf_value_info *in = &pxf_site_argument(site, place)->info;
        if (in->shape.channels < 1 || in->shape.channels > PXF_MAX_CHANNELS)
            pxf_site_refuse(site, "`%s` is a list of %d, but an image has 1 to 4 channels",
                            pxf_site_name(site, place), in->shape.channels);
        for (int earlier = 0; earlier < place; earlier++)
            if (is_operand(site, earlier))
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

void pxf_site_add_entry(pxf_site *site, pxf_ir_value value)
{
    pxf_flow *f = site->flow;
    value = pxf_type_is_float(ir_type(f, value))
                ? ir_bitcast(f, pxf_emit_cast(f, value, PXF_F64), PXF_I64)
                : ir_convert(f, value, PXF_I64);
    if (site->out->entry_count++ == 0)
        site->out->first_entry = site->graph->entries.count;
    f->failed |= PXF_PUSH(site->graph->entries, value) < 0;
}

static void add_statistic_entries(pxf_site *site)
{
    const pxf_lowered *out = site->out;
    for (int32_t c = 0; c < out->info.shape.channels; c++)
        pxf_site_add_entry(site, out->lanes[c]);
    for (int32_t c = 0; out->counts[0] && c < out->info.shape.channels; c++)
        pxf_site_add_entry(site, out->counts[c]);
}

static void lower_samples(pxf_site *site)
{
    for (int32_t c = 0; c < site->out->info.shape.channels; c++) {
        pxf_operand in[PXF_MAX_PARAMETERS];
        pxf_site_operands(site, c, in);
        site->out->lanes[c] = site->node->op->sample(site, in);
    }
}

static pxf_status check_filters(const pxf_site *site, int32_t first)
{
    for (int32_t i = first; i < site->flow->filters.count; i++) {
        const pxf_filter *filter = &site->flow->filters.items[i];
        if (!pxf_axis_fits(&filter->x) || !pxf_axis_fits(&filter->y))
            return pxf_fail(PXF_TOO_LARGE, "%s: its limit is a width and height of %d, in and out",
                            site->node->op->doc.name, PXF_LONGEST_AXIS);
    }
    return PXF_OK;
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
    PXF_TRY(site.status);
    PXF_TRY(check_filters(&site, first_filter));

    if (info->kind == PXF_IMAGE || info->kind == PXF_STATISTIC)
        info->shape.type = ir_type(&graph->flow, node->lowered.lanes[0]);
    if (info->kind == PXF_STATISTIC)
        add_statistic_entries(&site);
    pxf_status status = pxf_shape_check(info->shape);
    return status == PXF_OK ? PXF_OK : pxf_fail(status, "%s: %s", op->doc.name, pxf_last_error());
}
