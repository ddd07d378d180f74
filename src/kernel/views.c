/* Views in a kernel: their names and the addresses of their samples. A stride that
 * the layout class fixes is printed as a number; the others are arguments. */
#include "kernel/printer.h"

pxf_view_role pxf_view_role_of(const pxf_stage *stage, int32_t view)
{
    if (stage->views[view].layout == PXF_VIEW_UNIFORM)
        return PXF_ROLE_RESULT;
    if (stage->drawing)
        return view == stage->drawing->target ? PXF_ROLE_OUT : PXF_ROLE_TABLE;
    for (int32_t i = 0; i < stage->store_count; i++)
        if (stage->stores[i].view == view)
            return PXF_ROLE_OUT;
    for (int32_t p = PXF_ROOT; p < stage->tile_count; p++) {
        const pxf_ir_program *program = pxf_stage_program(stage, p);
        for (const pxf_ir_instr *read = program->code; read < program->code + program->count;
             read++)
            if ((read->op == PXF_IR_LOAD || read->op == PXF_IR_GATHER) && read->index == view)
                return p == PXF_ROOT && pxf_is_walked_load(read) ? PXF_ROLE_IN : PXF_ROLE_SOURCE;
    }
    return PXF_ROLE_TABLE;
}

pxf_code pxf_view_name(const pxf_stage *stage, int32_t view)
{
    static const char *const roles[] = {
        [PXF_ROLE_IN] = "in",       [PXF_ROLE_OUT] = "out",       [PXF_ROLE_SOURCE] = "source",
        [PXF_ROLE_TABLE] = "table", [PXF_ROLE_RESULT] = "result",
    };
    return pxf_code_of("%s%d", roles[pxf_view_role_of(stage, view)], view);
}

void pxf_print_pointers(const pxf_printer *printer)
{
    for (int32_t v = 0; v < printer->stage->view_count; v++) {
        pxf_code name = pxf_view_name(printer->stage, v);
        LINE(printer, "GLOBAL char *const %s = settled(%s_base + %s_offset + image * %s_image);",
             name.text, name.text, name.text, name.text);
    }
}

pxf_code pxf_address_code(const pxf_printer *printer, int32_t v, const char *x, const char *y,
                          const char *channel)
{
    const pxf_view *view = &printer->stage->views[v];
    pxf_code name = pxf_view_name(printer->stage, v);
    int size = (int)pxf_type_size(view->type);
    if (view->layout == PXF_VIEW_UNIFORM)
        return pxf_code_of("%s + %s * 8", name.text, channel);

    pxf_code row = y ? pxf_code_of("%s + %s * %s_row", name.text, y, name.text) : name;
    if (y &&
        (printer->shape.gathers || printer->tiling)) /* a thread's pixels then share that sum */
        row = pxf_code_of("settled(%s)", row.text);
    pxf_code column =
        view->layout == PXF_VIEW_STRIDED
            ? pxf_code_of("%s_column", name.text)
            : pxf_code_of("%dL", view->layout == PXF_VIEW_PACKED ? size * view->channels : size);
    pxf_code plane = pxf_has_channel_argument(view)
                         ? pxf_code_of(" + %s * %s_channel", channel, name.text)
                         : pxf_code_of(" + %s * %d", channel, size);
    bool first_channel = channel[0] == '0' || view->channels == 1;
    return pxf_code_of("%s + %s * %s%s", row.text, x, column.text, first_channel ? "" : plane.text);
}

pxf_code pxf_sample_code(const pxf_printer *printer, int32_t view, pxf_type type, const char *x,
                         const char *y, const char *channel)
{
    return pxf_code_of("*(GLOBAL %s *)(%s)", pxf_type_name(type == PXF_BOOL ? PXF_U8 : type),
                       pxf_address_code(printer, view, x, y, channel).text);
}

pxf_code pxf_column_sample_code(const pxf_printer *printer, int32_t view, pxf_type type,
                                int32_t channel)
{
    const pxf_view *is = &printer->stage->views[view];
    bool is_packed = is->layout == PXF_VIEW_PACKED; /* its channels are then constant offsets */
    pxf_code top =
        pxf_address_code(printer, view, "x", NULL, pxf_code_of("%d", is_packed ? 0 : channel).text);
    return pxf_code_of("((GLOBAL %s *)(settled(%s) + y * %s_row))[%d]",
                       pxf_type_name(type == PXF_BOOL ? PXF_U8 : type), top.text,
                       pxf_view_name(printer->stage, view).text, is_packed ? channel : 0);
}
