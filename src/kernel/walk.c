/* The loop over the grid. Memory is only kept busy by many bytes in flight, so a thread first loads
 * several cells, in the widest accesses that the layouts allow, and only then computes. */
#include "kernel/printer.h"

#define BYTES_IN_FLIGHT 64 /* for each thread */
#define MOST_UNROLLED 1536 /* primitives; compile time grows faster than the code */

static bool is_walked(const pxf_stage *stage, int32_t view)
{
    return pxf_view_role_of(stage, view) <= PXF_ROLE_OUT;
}

static int32_t planes_of(const pxf_view *view)
{
    return view->layout == PXF_VIEW_PLANAR ? view->channels : 1;
}

/* Of one pixel in one plane. */
static int32_t pixel_bytes(const pxf_view *view)
{
    return (int32_t)pxf_type_size(view->type) * view->channels / planes_of(view);
}

/* The fewest pixels whose bytes are a multiple of `unit`. */
static int32_t pixels_to_fill(int32_t unit, int32_t bytes)
{
    int32_t pixels = 1;
    while (pixels * bytes % unit != 0)
        pixels *= 2;
    return pixels;
}

static int32_t cost_of(const pxf_stage *stage)
{
    int32_t cost = 1 + stage->store_count;
    for (int32_t i = 0; i < stage->program.count; i++)
        cost += stage->program.code[i].uniform             ? 0
                : stage->program.code[i].op == PXF_IR_CALL ? 8
                                                           : 1;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        cost +=
            stage->reductions[i].feed.count * 3 * __builtin_popcount(stage->reductions[i].fields);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        cost += stage->histograms[i].feed.count * 4;
    return cost;
}

pxf_kernel_shape pxf_kernel_shape_of(const pxf_stage *stage)
{
    if (stage->sampler_count > 0 || stage->drawing)
        return (pxf_kernel_shape){false, 1, 1};

    bool words = true;
    int32_t fewest = 1, widest = 1, loaded = 0, cost = cost_of(stage);
    for (int32_t v = 0; v < stage->view_count; v++) {
        const pxf_view *view = &stage->views[v];
        if (!is_walked(stage, v))
            continue;
        int32_t bytes = pixel_bytes(view), needs = pixels_to_fill(4, bytes);
        words &= view->aligned && view->layout != PXF_VIEW_STRIDED;
        fewest = needs > fewest ? needs : fewest;
        widest = bytes > widest ? bytes : widest;
        loaded += pxf_view_role_of(stage, v) == PXF_ROLE_IN ? bytes * planes_of(view) : 0;
    }

    pxf_kernel_shape shape = {words, words ? pixels_to_fill(16, widest) : 1, 1};
    while (shape.lanes > fewest && shape.lanes * cost > MOST_UNROLLED)
        shape.lanes /= 2;
    shape.lanes = words && fewest > shape.lanes ? fewest : shape.lanes;
    while (shape.unroll < (words ? 4 : 8) &&
           shape.unroll * shape.lanes * loaded < BYTES_IN_FLIGHT &&
           2 * shape.unroll * shape.lanes * cost <= MOST_UNROLLED)
        shape.unroll *= 2;
    return shape;
}

static void open_unrolled(const pxf_printer *printer, const char *index, const char *count)
{
    LINE(printer, "#pragma unroll");
    LINE(printer, "for (int %s = 0; %s < %s; %s++) {", index, index, count, index);
}

static void declare_words(const pxf_printer *printer, pxf_view_role role)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t v = 0; v < stage->view_count; v++)
        if (pxf_view_role_of(stage, v) == role)
            LINE(printer, "u32 %s_words%s[%d][%d]%s;", pxf_view_name(stage, v).text,
                 role == PXF_ROLE_IN ? "[UNROLL]" : "", planes_of(&stage->views[v]),
                 printer->shape.lanes * pixel_bytes(&stage->views[v]) / 4,
                 role == PXF_ROLE_IN ? "" : " = {{0}}");
}

/* Between memory and the words of cell u. */
static void move_words(const pxf_printer *printer, pxf_view_role role)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t v = 0; v < stage->view_count; v++) {
        pxf_code name = pxf_view_name(stage, v);
        int32_t count = printer->shape.lanes * pixel_bytes(&stage->views[v]) / 4;
        for (int32_t c = 0; pxf_view_role_of(stage, v) == role && c < planes_of(&stage->views[v]);
             c++) {
            pxf_code at = pxf_address_code(stage, v, "xs[u]", "ys[u]", pxf_code_of("%d", c).text);
            if (role == PXF_ROLE_IN)
                LINE(printer, "load_words(%s_words[u][%d], %s, %d);", name.text, c, at.text, count);
            else
                LINE(printer, "store_words(%s, %s_words[%d], %d);", at.text, name.text, c, count);
        }
    }
}

/* Declares, or else fills, an array for each load of single samples. */
static void print_arrays(const pxf_printer *printer, bool declare)
{
    const pxf_stage *stage = printer->stage;
    for (pxf_ir_value v = 0; v < stage->program.count; v++) {
        const pxf_ir_instr *instr = &stage->program.code[v];
        if (instr->op != PXF_IR_LOAD || instr->uniform)
            continue;
        if (declare)
            LINE(printer, "%s loaded_%d[UNROLL];", pxf_type_name(instr->type), v);
        else
            LINE(printer, "loaded_%d[u] = %s;", v,
                 pxf_sample_code(stage, instr->index, instr->type, "xs[u]", "ys[u]",
                                 pxf_code_of("%d", instr->channel).text)
                     .text);
    }
}

static void print_loads(const pxf_printer *printer)
{
    LINE(printer, "u32 xs[UNROLL], ys[UNROLL];");
    LINE(printer, "bool whole[UNROLL];");
    if (printer->shape.words)
        declare_words(printer, PXF_ROLE_IN);
    else
        print_arrays(printer, true);
    open_unrolled(printer, "u", "UNROLL");
    LINE(printer, "xs[u] = walk.column * LANES, ys[u] = walk.row;");
    LINE(printer, "whole[u] = ys[u] < rows%s;",
         printer->shape.lanes > 1 ? " && xs[u] + LANES <= (u32)width" : "");
    LINE(printer, "walk_step(&walk);");
    LINE(printer, "if (whole[u]) {");
    if (printer->shape.words)
        move_words(printer, PXF_ROLE_IN);
    else
        print_arrays(printer, false);
    LINE(printer, "}");
    LINE(printer, "}");
}

static void print_cell(const pxf_printer *printer)
{
    LINE(printer, "if (whole[u]) {");
    if (printer->shape.words) {
        declare_words(printer, PXF_ROLE_OUT);
        open_unrolled(printer, "lane", "LANES");
        pxf_print_pixel(printer, PXF_IN_WORDS);
        pxf_print_feeds(printer, "step + u", "lane");
        LINE(printer, "}");
        move_words(printer, PXF_ROLE_OUT);
    } else {
        LINE(printer, "const u32 x = xs[u], y = ys[u];");
        pxf_print_pixel(printer, PXF_IN_ARRAYS);
        pxf_print_feeds(printer, "step + u", "0");
    }
    if (printer->shape.lanes > 1) {
        LINE(printer, "} else if (ys[u] < rows) {");
        LINE(printer, "/* The end of a row that is not a whole cell. */");
        LINE(printer, "#pragma unroll 1");
        LINE(printer, "for (u32 x = xs[u], y = ys[u]; x < (u32)width; x++) {");
        pxf_print_pixel(printer, PXF_IN_MEMORY);
        pxf_print_feeds(printer, "step + u", "x - xs[u]");
        LINE(printer, "}");
    }
    LINE(printer, "}");
}

void pxf_print_walk(const pxf_printer *printer)
{
    LINE(printer, "const u32 rows = (u32)height;");
    LINE(printer, "Walk walk = walk_start(((u32)width + LANES - 1) / LANES, part, (u32)parts);");
    LINE(printer, "for (u32 step = 0; walk.row < rows; step += UNROLL) {");
    print_loads(printer);
    open_unrolled(printer, "u", "UNROLL");
    print_cell(printer);
    LINE(printer, "}");
    LINE(printer, "}");
}
