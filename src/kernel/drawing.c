/* What device/draw.h needs from a drawing: its rectangles, and how to paint a pixel. */
#include "kernel/printer.h"

static pxf_code value(const pxf_printer *printer, pxf_ir_value v)
{
    return pxf_value_code(printer->stage, PXF_ROOT, v);
}

void pxf_print_drawing(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    const pxf_drawing *drawing = stage->drawing;
    const pxf_view *canvas = &stage->views[drawing->target];
    bool many_colors = false;
    for (int32_t c = 0; c < canvas->channels; c++)
        many_colors |= !stage->program.code[drawing->color[c]].uniform;
    LINE(printer, "#define MANY_COLORS %d\n", many_colors);

    LINE(printer, "typedef struct {");
    LINE(printer, "Outline outline;");
    LINE(printer, "%s color[%d];", pxf_type_name(canvas->type), canvas->channels);
    LINE(printer, "} Rect;\n");

    LINE(printer, "INLINE Rect rect_at(u32 x, Place place, PARAMETERS)");
    LINE(printer, "{");
    pxf_print_pointers(printer);
    pxf_print_uniforms(printer);
    pxf_print_pixel(printer, PXF_IN_MEMORY);
    LINE(printer, "const Box canvas = {0, 0, (i32)canvas_width, (i32)canvas_height};");
    LINE(printer, "Rect rect = {outline_of(%s, %s, %s, %s, %s, canvas)};",
         value(printer, drawing->x).text, value(printer, drawing->y).text,
         value(printer, drawing->width).text, value(printer, drawing->height).text,
         value(printer, drawing->thickness).text);
    for (int32_t c = 0; c < canvas->channels; c++)
        LINE(printer, "rect.color[%d] = %s;", c, value(printer, drawing->color[c]).text);
    LINE(printer, "return rect;");
    LINE(printer, "}\n");

    LINE(printer, "INLINE void paint(const Rect *rect, u32 x, u32 y, Place place, PARAMETERS)");
    LINE(printer, "{");
    pxf_print_pointers(printer);
    for (int32_t c = 0; c < canvas->channels; c++)
        LINE(printer, "%s = rect->color[%d];",
             pxf_sample_code(printer, drawing->target, canvas->type, "x", "y",
                             pxf_code_of("%d", c).text)
                 .text,
             c);
    LINE(printer, "}\n");
}
