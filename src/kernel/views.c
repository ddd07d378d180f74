/* Views in a kernel: their names and the addresses of their samples. A stride that
 * the layout class fixes is printed as a number; the others are arguments. */
#include "kernel/printer.h"

static bool reads_view(const pxf_ir_instr *instr, int32_t view)
{
    return (instr->op == PXF_IR_LOAD || instr->op == PXF_IR_LOOKUP || instr->op == PXF_IR_GATHER) &&
           instr->index == view;
}

const pxf_ir_instr *pxf_load_from(const pxf_stage *stage, int32_t view)
{
    for (int32_t p = PXF_ROOT; p < stage->tile_count; p++) {
        const pxf_ir_program *program = pxf_stage_program(stage, p);
        for (const pxf_ir_instr *load = program->code; load < program->code + program->count;
             load++)
            if (reads_view(load, view))
                return load;
    }
    return NULL;
}

pxf_view_role pxf_view_role_of(const pxf_stage *stage, int32_t view)
{
    if (stage->views[view].layout == PXF_VIEW_UNIFORM)
        return PXF_ROLE_RESULT;
    if (stage->drawing && view == stage->drawing->target)
        return PXF_ROLE_OUT;
    for (int32_t i = 0; i < stage->store_count; i++)
        if (stage->stores[i].view == view)
            return PXF_ROLE_OUT;
    for (int32_t i = 0; i < stage->write_count; i++)
        if (stage->writes[i].view == view)
            return PXF_ROLE_TARGET;
    for (int32_t p = PXF_ROOT; p < stage->tile_count; p++) {
        const pxf_ir_program *program = pxf_stage_program(stage, p);
        for (const pxf_ir_instr *read = program->code; read < program->code + program->count;
             read++)
            if (reads_view(read, view) && read->op != PXF_IR_LOOKUP)
                return p != PXF_ROOT || !pxf_is_walked_load(read) ? PXF_ROLE_SOURCE
                       : stage->drawing                           ? PXF_ROLE_TABLE
                                                                  : PXF_ROLE_IN;
    }
    return PXF_ROLE_TABLE;
}

pxf_code pxf_view_name(const pxf_stage *stage, int32_t view)
{
    static const char *const roles[] = {
        [PXF_ROLE_IN] = "in",         [PXF_ROLE_OUT] = "out",     [PXF_ROLE_SOURCE] = "source",
        [PXF_ROLE_TARGET] = "target", [PXF_ROLE_TABLE] = "table", [PXF_ROLE_RESULT] = "result",
    };
    return pxf_code_of("%s%d", roles[pxf_view_role_of(stage, view)], view);
}

static pxf_code uniform_i32(const pxf_stage *stage, int32_t view)
{
    return pxf_code_of("*(GLOBAL const i32 *)%s", pxf_view_name(stage, view).text);
}

/* For mixed sizes: loads one image's address and strides from its pxf_view_record. */
static void print_record(const pxf_printer *printer, int32_t v, const char *name, const char *image)
{
    LINE(printer,
         "GLOBAL const i64 *const record%d = (GLOBAL const i64 *)(records%d_base + "
         "records%d_offset + %s * %s_image);",
         v, v, v, image, name);
    pxf_stride strides[PXF_MOST_STRIDES];
    for (int i = 0, count = pxf_strides_of(printer->stage, v, strides); i < count; i++)
        LINE(printer, "const i64 %s%s = record%d[%zu];", name, strides[i].suffix, v,
             strides[i].in_record / sizeof(int64_t));
}

static void print_pointer(const pxf_printer *printer, int32_t v)
{
    const pxf_stage *stage = printer->stage;
    const pxf_view *view = &stage->views[v];
    pxf_code name = pxf_view_name(stage, v);
    pxf_code image = view->index < 0 ? (pxf_code){"place.image"} : uniform_i32(stage, view->index);
    pxf_code start = pxf_code_of("%s_offset + %s * %s_image", name.text, image.text, name.text);
    if (view->mixed) {
        print_record(printer, v, name.text, image.text);
        start = pxf_code_of("record%d[0]", v);
    }
    if (stage->channels > 1)
        start = pxf_code_of("%s + place.channel * %s_plane", start.text, name.text);
    LINE(printer, "GLOBAL char *const %s = opaque(%s_base + %s);", name.text, name.text,
         start.text);
}

void pxf_print_pointers(const pxf_printer *printer)
{
    static const char *const sides[] = {"width", "height"}, *const tile_sides[] = {"columns",
                                                                                   "rows"};
    const pxf_stage *stage = printer->stage;
    for (int32_t v = 0; v < stage->view_count; v++)
        print_pointer(printer, v);
    for (int axis = 0; axis < 2; axis++) {
        if (stage->size_views[axis] >= 0)
            LINE(printer, "const i64 %s = %s;", sides[axis],
                 uniform_i32(stage, stage->size_views[axis]).text);
        else if (pxf_stage_is_mixed(stage))
            LINE(printer, "const i64 %s = most_%s;", sides[axis], sides[axis]);
        for (int32_t i = 0; i < stage->tile_count; i++)
            if (stage->tiles[i].size_views[axis] >= 0)
                LINE(printer, "const i64 %s%d = %s;", tile_sides[axis], i,
                     uniform_i32(stage, stage->tiles[i].size_views[axis]).text);
    }
}

static pxf_code column_stride(const pxf_stage *stage, int32_t v)
{
    const pxf_view *view = &stage->views[v];
    int size = (int)pxf_type_size(view->type);
    return view->layout == PXF_VIEW_STRIDED
               ? pxf_code_of("%s_column", pxf_view_name(stage, v).text)
               : pxf_code_of("%dL", view->layout == PXF_VIEW_PACKED ? size * view->channels : size);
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
        /* so that a thread's pixels share the row's address */
        (printer->shape.gathers || printer->tiling))
        row = pxf_code_of("opaque(%s)", row.text);
    pxf_code column = column_stride(printer->stage, v);
    pxf_code plane = pxf_has_channel_argument(view)
                         ? pxf_code_of(" + %s * %s_channel", channel, name.text)
                         : pxf_code_of(" + %s * %d", channel, size);
    bool first_channel = channel[0] == '0' || view->channels == 1;
    return pxf_code_of("%s + %s * %s%s", row.text, x, column.text, first_channel ? "" : plane.text);
}

static pxf_code sample_at(pxf_type type, const char *address)
{
    return pxf_code_of("*(GLOBAL %s *)(%s)", pxf_type_name(pxf_memory_type(type)), address);
}

pxf_code pxf_sample_code(const pxf_printer *printer, int32_t view, pxf_type type, const char *x,
                         const char *y, const char *channel)
{
    return sample_at(type, pxf_address_code(printer, view, x, y, channel).text);
}

pxf_code pxf_cell_sample_code(const pxf_printer *printer, int32_t view, pxf_type type,
                              int32_t channel)
{
    pxf_code number = pxf_code_of("%d", channel);
    if (printer->stage->views[view].layout != PXF_VIEW_STRIDED)
        return pxf_sample_code(printer, view, type, "x", "y", number.text);
    pxf_code first = pxf_address_code(printer, view, "(x - u * sweep.spacing)", "y", number.text);
    return sample_at(type, pxf_code_of("opaque(%s) + u * (sweep.spacing * %s)", first.text,
                                       column_stride(printer->stage, view).text)
                               .text);
}

/* A position plus the tap that a map adds to it, summed in 64 bits, where it cannot wrap. */
static pxf_code with_tap(const pxf_stage_map *map, int axis, const char *at)
{
    if (!map->axes[axis].tap)
        return pxf_code_of("%s", at);
    return pxf_code_of("((i64)%s + %s)", at,
                       pxf_tap_code(map->loops[axis], map->axes[axis].tap).text);
}

/* A loop that hops starts from one address for each row of taps, and only adds to that. */
static pxf_code mapped_address(const pxf_printer *printer, const pxf_ir_instr *load, const char *x,
                               const char *y)
{
    const pxf_stage_map *map = &printer->stage->maps[load->map];
    pxf_code channel = pxf_code_of("%d", load->channel), hops = {""};
    pxf_code row = with_tap(map, 1, y ? y : "");
    y = y ? row.text : NULL;
    for (int axis = 0; axis < PXF_AXES; axis++)
        if (map->hops[axis] >= 0)
            hops = pxf_code_of("%s + %s * %s_hop%d", hops.text,
                               pxf_tap_code(map->hops[axis], PXF_TAP_X).text,
                               pxf_view_name(printer->stage, load->index).text, axis);
    if (!hops.text[0])
        return pxf_address_code(printer, load->index, with_tap(map, 0, x).text, y, channel.text);
    return pxf_code_of("opaque(opaque(%s)%s) + %s * %s",
                       pxf_address_code(printer, load->index, x, y, channel.text).text, hops.text,
                       with_tap(map, 0, "0").text, column_stride(printer->stage, load->index).text);
}

pxf_code pxf_loaded_code(const pxf_printer *printer, int32_t program, const pxf_ir_instr *load,
                         const char *x, const char *y)
{
    const pxf_stage *stage = printer->stage;
    pxf_code name = pxf_view_name(stage, load->index);
    pxf_code at = load->map >= 0 ? mapped_address(printer, load, x, y)
                                 : pxf_address_code(printer, load->index, x, y,
                                                    pxf_code_of("%d", load->channel).text);
    if (pxf_channel_operand(load) != PXF_IR_NONE)
        at = pxf_code_of("%s + %s * %s_pick", at.text,
                         pxf_value_code(stage, program, pxf_channel_operand(load)).text, name.text);
    return sample_at(load->type, at.text);
}

pxf_code pxf_column_sample_code(const pxf_printer *printer, int32_t view, pxf_type type,
                                int32_t channel)
{
    const pxf_view *is = &printer->stage->views[view];
    bool is_packed = is->layout == PXF_VIEW_PACKED; /* its channels are then constant offsets */
    pxf_code top =
        pxf_address_code(printer, view, "x", NULL, pxf_code_of("%d", is_packed ? 0 : channel).text);
    return pxf_code_of("((GLOBAL %s *)(opaque(%s) + y * %s_row))[%d]",
                       pxf_type_name(pxf_memory_type(type)), top.text,
                       pxf_view_name(printer->stage, view).text, is_packed ? channel : 0);
}
