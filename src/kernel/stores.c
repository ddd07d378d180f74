/* The stores of a cell that is LANES wide and may end past the image, as those of tiles and strips
 * are. Its pixels wait in arrays, from which a whole row then goes at once. */
#include "kernel/printer.h"

void pxf_declare_stored(const pxf_printer *printer, const char *rows)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->store_count; i++)
        LINE(printer, "%s stored_%d[%s][LANES];",
             pxf_register_type(stage->views[stage->stores[i].view].type), i, rows);
}

void pxf_print_stored(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t i = 0; i < stage->store_count; i++)
        LINE(printer, "stored_%d[u][lane] = %s;", i,
             pxf_value_code(stage, PXF_ROOT, stage->stores[i].value).text);
}

static void store_samples(const pxf_printer *printer, int32_t view)
{
    const pxf_stage *stage = printer->stage;
    LINE(printer, "const u32 start = x;");
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 lane = 0; lane < LANES; lane++) {");
    LINE(printer, "const u32 x = start + lane;");
    for (int32_t i = 0; i < stage->store_count; i++)
        if (stage->stores[i].view == view)
            LINE(printer, "if (x < (u32)width) %s = stored_%d[u][lane];",
                 pxf_column_sample_code(printer, view, stage->views[view].type,
                                        stage->stores[i].channel)
                     .text,
                 i);
    LINE(printer, "}");
}

static void store_words(const pxf_printer *printer, int32_t v)
{
    const pxf_stage *stage = printer->stage;
    const pxf_view *view = &stage->views[v];
    pxf_code name = pxf_view_name(stage, v);
    int32_t count = printer->shape.lanes * pxf_pixel_bytes(view) / 4;
    LINE(printer, "u32 %s_words[%d][%d] = {{0}};", name.text, pxf_planes_of(view), count);
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (u32 lane = 0; lane < LANES; lane++) {");
    for (int32_t i = 0; i < stage->store_count; i++)
        if (stage->stores[i].view == v)
            pxf_print_put(printer, &stage->stores[i], pxf_code_of("stored_%d[u][lane]", i).text);
    LINE(printer, "}");
    for (int32_t c = 0; c < pxf_planes_of(view); c++) {
        pxf_code at = pxf_address_code(printer, v, "x", "y", pxf_code_of("%d", c).text);
        if (view->aligned)
            LINE(printer, "store_words(%s, %s_words[%d], %d);", at.text, name.text, c, count);
        else
            LINE(printer, "store_unaligned_words(%s, %s_words[%d], %d, %zu);", at.text, name.text,
                 c, count, pxf_type_size(view->type));
    }
}

/* A row goes as words, unless the image ends inside it. */
void pxf_print_row_stores(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t v = 0; v < stage->view_count; v++) {
        if (pxf_view_role_of(stage, v) != PXF_ROLE_OUT)
            continue;
        if (printer->shape.lanes > 1 && stage->views[v].layout != PXF_VIEW_STRIDED) {
            LINE(printer, "if (y < (u32)height && x + LANES <= (u32)width) {");
            store_words(printer, v);
            LINE(printer, "} else if (y < (u32)height) {");
        } else {
            LINE(printer, "if (y < (u32)height) {");
        }
        store_samples(printer, v);
        LINE(printer, "}");
    }
}
