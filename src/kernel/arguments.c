/* The arguments of a kernel. One list gives the printer their names and a launch their values, so
 * the two cannot disagree. */
#include <stdio.h>

#include "kernel/printer.h"

static bool add(pxf_kernel_arguments *list, pxf_argument_type type, const void *source,
                const char *name, const char *suffix)
{
    pxf_kernel_argument argument = {type, source, ""};
    snprintf(argument.name, sizeof argument.name, "%.20s%.11s", name, suffix);
    return PXF_PUSH(*list, argument) >= 0;
}

static bool add_address(pxf_kernel_arguments *list, const pxf_address *address, const char *name)
{
    return add(list, PXF_ARGUMENT_MEMORY, &address->base, name, "_base") &&
           add(list, PXF_ARGUMENT_I64, &address->offset, name, "_offset");
}

#define STRIDE(suffix, member) \
    ((pxf_stride){suffix, &view->member, offsetof(pxf_view_record, member)})

int pxf_strides_of(const pxf_stage *stage, int32_t v, pxf_stride strides[PXF_MOST_STRIDES])
{
    const pxf_view *view = &stage->views[v];
    const pxf_ir_instr *load = pxf_load_from(stage, v);
    int count = 0;
    if (pxf_view_role_of(stage, v) <= PXF_ROLE_TARGET)
        strides[count++] = STRIDE("_row", y_stride);
    if (view->layout == PXF_VIEW_STRIDED)
        strides[count++] = STRIDE("_column", x_stride);
    if (pxf_has_channel_argument(view))
        strides[count++] = STRIDE("_channel", channel_stride);
    if (stage->channels > 1)
        strides[count++] = STRIDE("_plane", plane_stride);
    for (int axis = 0; load && load->map >= 0 && axis < PXF_AXES; axis++) {
        if (stage->maps[load->map].hops[axis] < 0)
            continue;
        /* Mixed images hop only along their channels. */
        strides[count] = (pxf_stride){"", &view->hop_strides[axis],
                                      offsetof(pxf_view_record, channel_hop_stride)};
        snprintf(strides[count++].suffix, sizeof strides->suffix, "_hop%d", axis);
    }
    if (load && pxf_channel_operand(load) != PXF_IR_NONE)
        strides[count++] = STRIDE("_pick", operand_stride);
    if (pxf_has_rows_of_taps(stage, v))
        strides[count++] = STRIDE("_inner_end", inner_end);
    return count;
}

static bool add_view(pxf_kernel_arguments *list, const pxf_stage *stage, int32_t v)
{
    const pxf_view *view = &stage->views[v];
    pxf_code name = pxf_view_name(stage, v);
    if (view->mixed)
        return add(list, PXF_ARGUMENT_MEMORY, &view->at.base, name.text, "_base") &&
               add_address(list, &view->records, pxf_code_of("records%d", v).text) &&
               add(list, PXF_ARGUMENT_I64, &view->record_stride, name.text, "_image");
    bool ok = add_address(list, &view->at, name.text) &&
              add(list, PXF_ARGUMENT_I64, &view->batch_stride, name.text, "_image");
    pxf_stride strides[PXF_MOST_STRIDES];
    for (int i = 0, count = pxf_strides_of(stage, v, strides); i < count; i++)
        ok = ok && add(list, PXF_ARGUMENT_I64, strides[i].source, name.text, strides[i].suffix);
    return ok;
}

static pxf_type param_type_in(const pxf_ir_program *program, int32_t param, pxf_type otherwise)
{
    for (int32_t i = 0; i < program->count; i++)
        if (program->code[i].op == PXF_IR_PARAM && program->code[i].index == param)
            return program->code[i].type;
    return otherwise;
}

static bool add_param(pxf_kernel_arguments *list, const pxf_stage *stage, int32_t param)
{
    pxf_type type = param_type_in(&stage->program, param, PXF_F64); /* or it is a quantile */
    for (int32_t i = 0; i < stage->tile_count; i++)
        type = param_type_in(&stage->tiles[i].program, param, type);
    return add(list, type == PXF_F64 ? PXF_ARGUMENT_F64 : PXF_ARGUMENT_I64, &stage->params[param],
               pxf_code_of("scalar%d", param).text, "");
}

static bool add_size(pxf_kernel_arguments *list, const int32_t *size, const char *name, int32_t i)
{
    return add(list, PXF_ARGUMENT_I32, size, pxf_code_of("%s%d", name, i).text, "");
}

static bool add_loop(pxf_kernel_arguments *list, const pxf_stage *stage, int32_t i)
{
    const int32_t *taps = stage->loops[i].taps;
    if (stage->loops[i].count != PXF_IR_NONE)
        return true;
    return (pxf_taps_are_fixed(stage, i, 0) || add_size(list, &taps[0], "x_taps", i)) &&
           (pxf_taps_are_fixed(stage, i, 1) || add_size(list, &taps[1], "y_taps", i));
}

static bool add_tile(pxf_kernel_arguments *list, const pxf_tile *tile, int32_t i)
{
    return (tile->size_views[0] >= 0 || add_size(list, &tile->size[0], "columns", i)) &&
           (tile->size_views[1] >= 0 || add_size(list, &tile->size[1], "rows", i)) &&
           add_size(list, &tile->map[0].offset, "x_offset", i) &&
           add_size(list, &tile->map[1].offset, "y_offset", i);
}

static bool add_histogram(pxf_kernel_arguments *list, const pxf_histogram_pass *pass, int32_t i)
{
    bool ok = add_size(list, &pass->bins, "bin_count", i);
    if (pass->selection.count > 1)
        ok = ok && add_size(list, &pass->selection.count, "quantile_count", i) &&
             add_size(list, &pass->selection.low, "digit_low", i) &&
             add_size(list, &pass->selection.high, "digit_high", i);
    return ok;
}

bool pxf_kernel_list_arguments(const pxf_stage *stage, const pxf_kernel_grid *grid,
                               pxf_kernel_arguments *out)
{
    const char *most = pxf_stage_is_mixed(stage) ? "most_" : "";
    bool ok = add(out, PXF_ARGUMENT_I64, &grid->width, most, "width") &&
              add(out, PXF_ARGUMENT_I64, &grid->height, most, "height") &&
              add(out, PXF_ARGUMENT_I64, &grid->batch, "batch", "") &&
              add(out, PXF_ARGUMENT_I64, &grid->parts, "parts", "");
    if (stage->channels > 1)
        ok = ok && add(out, PXF_ARGUMENT_I32, &stage->channels, "channels", "");
    if (stage->interleaved)
        ok = ok && add(out, PXF_ARGUMENT_I64, &grid->span, "span", "");
    if (pxf_walks_rectangles(stage))
        ok = ok && add(out, PXF_ARGUMENT_I64, &grid->across, "across", "") &&
             add(out, PXF_ARGUMENT_I64, &grid->reciprocal, "reciprocal", "") &&
             add(out, PXF_ARGUMENT_I64, &grid->stride, "stride", "");
    else if (pxf_sliding_loop(stage) >= 0)
        ok = ok && add(out, PXF_ARGUMENT_I64, &grid->stride, "stride", "");
    else if (!stage->drawing)
        ok = ok && add(out, PXF_ARGUMENT_I64, &grid->edge_parts, "edge_parts", "") &&
             add(out, PXF_ARGUMENT_I64, &grid->cells, most, "cells") &&
             add(out, PXF_ARGUMENT_I64, &grid->spacing, "spacing", "");
    for (int32_t v = 0; v < stage->view_count; v++)
        ok = ok && add_view(out, stage, v);
    for (int32_t i = 0; i < stage->param_count; i++)
        ok = ok && add_param(out, stage, i);
    for (int32_t i = 0; i < stage->tile_count; i++)
        ok = ok && add_tile(out, &stage->tiles[i], i);
    for (int32_t i = 0; i < stage->loop_count; i++)
        ok = ok && add_loop(out, stage, i);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        ok = ok && add_histogram(out, &stage->histograms[i], i);
    if (stage->drawing)
        ok = ok && add(out, PXF_ARGUMENT_I32, &stage->drawing->target_width, "canvas_width", "") &&
             add(out, PXF_ARGUMENT_I32, &stage->drawing->target_height, "canvas_height", "");
    if (stage->reduction_count > 0)
        ok = ok && add_address(out, &stage->scratch, "scratch");
    if (pxf_stage_has_results(stage))
        ok = ok && add_address(out, &stage->tickets, "tickets");
    return ok;
}
