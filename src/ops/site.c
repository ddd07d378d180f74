/* How a lowering refuses its arguments, and what it leaves for the host to read. */
#include "ops/site.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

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

void pxf_site_check_sides(pxf_site *site, const pxf_filter *filter)
{
    if (site->status == PXF_OK && !(pxf_axis_fits(&filter->x) && pxf_axis_fits(&filter->y)))
        site->status =
            pxf_fail(PXF_TOO_LARGE, "%s: its limit is a width and height of %d, in and out",
                     site->node->op->doc.name, PXF_LONGEST_AXIS);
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
