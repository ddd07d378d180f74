/* Views in a kernel: their names, their arguments and the addresses of their samples. A stride that
 * the layout class fixes is printed as a number; the others are arguments. */
#include <stdarg.h>
#include <stdio.h>

#include "kernel/printer.h"

pxf_code pxf_code_of(const char *format, ...)
{
    pxf_code code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(code.text, sizeof code.text, format, arguments);
    va_end(arguments);
    return code;
}

static bool reads(const pxf_ir_program *program, pxf_ir_op op, int32_t view)
{
    for (int32_t i = 0; i < program->count; i++)
        if (program->code[i].op == op && program->code[i].index == view)
            return true;
    return false;
}

pxf_view_role pxf_view_role_of(const pxf_stage *stage, int32_t view)
{
    if (stage->views[view].layout == PXF_VIEW_UNIFORM)
        return PXF_ROLE_RESULT;
    if (stage->drawing)
        return view == stage->drawing->target ? PXF_ROLE_OUT : PXF_ROLE_TABLE;
    for (int32_t i = 0; i < stage->store_count; i++)
        if (stage->stores[i].view == view)
            return PXF_ROLE_OUT;
    for (int32_t p = PXF_MAIN_PROGRAM; p < stage->sampler_count; p++) {
        if (reads(pxf_program_of(stage, p), PXF_IR_LOAD, view))
            return p == PXF_MAIN_PROGRAM ? PXF_ROLE_IN : PXF_ROLE_SOURCE;
        if (reads(pxf_program_of(stage, p), PXF_IR_GATHER, view))
            return PXF_ROLE_SOURCE;
    }
    return PXF_ROLE_TABLE;
}

pxf_code pxf_view_name(const pxf_stage *stage, int32_t view)
{
    static const char *const roles[] = {"in", "out", "source", "table", "result"};
    return pxf_code_of("%s%d", roles[pxf_view_role_of(stage, view)], view);
}

static bool has_channel_argument(const pxf_view *view)
{
    return view->layout == PXF_VIEW_PLANAR ||
           (view->layout == PXF_VIEW_STRIDED && view->channels > 1);
}

static bool add(pxf_kernel_arguments *list, pxf_argument_type type, const void *source,
                const char *name, const char *suffix)
{
    pxf_kernel_argument argument = {type, source, ""};
    snprintf(argument.name, sizeof argument.name, "%.20s%s", name, suffix);
    return PXF_PUSH(*list, argument) >= 0;
}

static bool add_address(pxf_kernel_arguments *list, const pxf_address *address, const char *name)
{
    return add(list, PXF_ARGUMENT_MEMORY, &address->base, name, "_base") &&
           add(list, PXF_ARGUMENT_I64, &address->offset, name, "_offset");
}

static bool add_view(pxf_kernel_arguments *list, const pxf_stage *stage, int32_t v)
{
    const pxf_view *view = &stage->views[v];
    pxf_code name = pxf_view_name(stage, v);
    bool ok = add_address(list, &view->at, name.text) &&
              add(list, PXF_ARGUMENT_I64, &view->batch_stride, name.text, "_image");
    if (pxf_view_role_of(stage, v) <= PXF_ROLE_SOURCE)
        ok = ok && add(list, PXF_ARGUMENT_I64, &view->y_stride, name.text, "_row");
    if (view->layout == PXF_VIEW_STRIDED)
        ok = ok && add(list, PXF_ARGUMENT_I64, &view->x_stride, name.text, "_column");
    if (has_channel_argument(view))
        ok = ok && add(list, PXF_ARGUMENT_I64, &view->channel_stride, name.text, "_channel");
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
    for (int32_t i = 0; i < stage->sampler_count; i++)
        type = param_type_in(&stage->samplers[i].program, param, type);
    return add(list, type == PXF_F64 ? PXF_ARGUMENT_F64 : PXF_ARGUMENT_I64, &stage->params[param],
               pxf_code_of("scalar%d", param).text, "");
}

static bool add_size(pxf_kernel_arguments *list, const int32_t *size, const char *name, int32_t i)
{
    return add(list, PXF_ARGUMENT_I32, size, pxf_code_of("%s%d", name, i).text, "");
}

static bool add_sampler(pxf_kernel_arguments *list, const pxf_sampler *sampler, int32_t i)
{
    bool ok = add_size(list, &sampler->x.count, "x_taps", i) &&
              add_size(list, &sampler->y.count, "y_taps", i);
    if (sampler->window)
        ok = ok && add_size(list, &sampler->source_width, "columns", i) &&
             add_size(list, &sampler->source_height, "rows", i);
    if (sampler->padded)
        ok = ok && add_size(list, &sampler->top, "top", i) &&
             add_size(list, &sampler->bottom, "bottom", i);
    return ok;
}

bool pxf_kernel_list_arguments(const pxf_stage *stage, const pxf_kernel_grid *grid,
                               pxf_kernel_arguments *out)
{
    bool ok = add(out, PXF_ARGUMENT_I64, &grid->width, "width", "") &&
              add(out, PXF_ARGUMENT_I64, &grid->height, "height", "") &&
              add(out, PXF_ARGUMENT_I64, &grid->batch, "batch", "") &&
              add(out, PXF_ARGUMENT_I64, &grid->parts, "parts", "");
    if (!stage->drawing)
        ok = ok && add(out, PXF_ARGUMENT_I64, &grid->edge_parts, "edge_parts", "") &&
             add(out, PXF_ARGUMENT_I64, &grid->cells, "cells", "") &&
             add(out, PXF_ARGUMENT_I64, &grid->tile, "tile", "");
    for (int32_t v = 0; v < stage->view_count; v++)
        ok = ok && add_view(out, stage, v);
    for (int32_t i = 0; i < stage->param_count; i++)
        ok = ok && add_param(out, stage, i);
    for (int32_t i = 0; i < stage->sampler_count; i++)
        ok = ok && add_sampler(out, &stage->samplers[i], i);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        ok = ok && add_size(out, &stage->histograms[i].bins, "bin_count", i) &&
             add_size(out, &stage->histograms[i].shift, "digit_shift", i);
    if (stage->drawing)
        ok = ok && add(out, PXF_ARGUMENT_I32, &stage->drawing->target_width, "canvas_width", "") &&
             add(out, PXF_ARGUMENT_I32, &stage->drawing->target_height, "canvas_height", "");
    if (stage->reduction_count > 0)
        ok = ok && add_address(out, &stage->scratch, "scratch");
    if (pxf_stage_has_results(stage))
        ok = ok && add_address(out, &stage->tickets, "tickets");
    return ok;
}

void pxf_print_pointers(const pxf_printer *printer)
{
    for (int32_t v = 0; v < printer->stage->view_count; v++) {
        pxf_code name = pxf_view_name(printer->stage, v);
        LINE(printer, "GLOBAL char *const %s = settled(%s_base + %s_offset + image * %s_image);",
             name.text, name.text, name.text, name.text);
    }
}

pxf_code pxf_address_code(const pxf_stage *stage, int32_t v, const char *x, const char *y,
                          const char *channel)
{
    const pxf_view *view = &stage->views[v];
    pxf_code name = pxf_view_name(stage, v);
    int size = (int)pxf_type_size(view->type);
    if (view->layout == PXF_VIEW_UNIFORM)
        return pxf_code_of("%s + %s * 8", name.text, channel);

    pxf_code row = y ? pxf_code_of(" + %s * %s_row", y, name.text) : (pxf_code){""};
    pxf_code column =
        view->layout == PXF_VIEW_STRIDED
            ? pxf_code_of("%s_column", name.text)
            : pxf_code_of("%dL", view->layout == PXF_VIEW_PACKED ? size * view->channels : size);
    pxf_code plane = has_channel_argument(view)
                         ? pxf_code_of(" + %s * %s_channel", channel, name.text)
                         : pxf_code_of(" + %s * %d", channel, size);
    bool first_channel = channel[0] == '0' || view->channels == 1;
    return pxf_code_of("%s%s + %s * %s%s", name.text, row.text, x, column.text,
                       first_channel ? "" : plane.text);
}

pxf_code pxf_sample_code(const pxf_stage *stage, int32_t view, pxf_type type, const char *x,
                         const char *y, const char *channel)
{
    return pxf_code_of("*(GLOBAL %s *)(%s)", pxf_type_name(type == PXF_BOOL ? PXF_U8 : type),
                       pxf_address_code(stage, view, x, y, channel).text);
}
