/* A kernel from top to bottom: its settings, the files of the library that it needs, its parameters
 * and its body. */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir/routines.h"
#include "kernel/library.h"
#include "kernel/printer.h"

pxf_code pxf_code_of(const char *format, ...)
{
    pxf_code code;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(code.text, sizeof code.text, format, arguments);
    va_end(arguments);
    assert(length < (int)sizeof code.text);
    (void)length;
    return code;
}

static void include(const pxf_printer *printer, const char *name, bool whole)
{
    for (const pxf_kernel_file *file = pxf_kernel_files; whole && file->name; file++)
        if (strcmp(file->name, name) == 0)
            pxf_text_add(printer->text, "%s\n", file->text);
    if (!whole)
        LINE(printer, "#include \"%s.h\"", name);
}

static bool fills_from(const pxf_stage *stage, const char *file)
{
    for (int32_t i = 0; i < stage->write_count; i++)
        if (!stage->writes[i].scatters &&
            strcmp(pxf_fillers[stage->writes[i].filler].file, file) == 0)
            return true;
    return false;
}

static bool calls_into(const pxf_stage *stage, const char *file)
{
    for (int32_t p = PXF_ROOT; p < stage->tile_count; p++) {
        const pxf_ir_program *program = pxf_stage_program(stage, p);
        for (int32_t i = 0; i < program->count; i++)
            if (program->code[i].op == PXF_IR_CALL &&
                strcmp(pxf_routines[program->code[i].index].file, file) == 0)
                return true;
    }
    return fills_from(stage, file);
}

static bool has_selection(const pxf_stage *stage)
{
    for (int32_t i = 0; i < stage->histogram_count; i++)
        if (stage->histograms[i].selection.count > 0)
            return true;
    return false;
}

static void print_library(const pxf_printer *printer, bool whole)
{
    const pxf_stage *stage = printer->stage;
    const struct {
        const char *name;
        bool needed;
    } files[] = {
        {"cuda", printer->target->dialect == PXF_DIALECT_CUDA},
        {"opencl", printer->target->dialect == PXF_DIALECT_OPENCL},
        {"limits", true},
        {"signs", true},
        {"instructions", true},
        {"samples", true},
        {"planes", true},
        {"walk", true},
        {printer->tiling ? "tiles" : "sweep", stage->drawing == NULL},
        {"slide", printer->shape.sliding >= 0},
        {"runs", printer->shape.run > 1},
        {"border", printer->tiling != NULL},
        {"windows", printer->tiling != NULL},
        {"accumulators", stage->reduction_count > 0},
        {"statistics", stage->reduction_count > 0},
        {"accumulate", stage->reduction_count > 0},
        {"columns", stage->reduction_count > 0},
        {"warp", stage->reduction_count > 0 && printer->target->dialect == PXF_DIALECT_CUDA},
        {"group", stage->reduction_count > 0 && pxf_kernel_has_finish(stage, printer->target)},
        {"reduce", stage->reduction_count > 0},
        {"sums", pxf_transposed_sums(stage, printer->target) > 0},
        {"histogram", stage->histogram_count > 0},
        {"selection", has_selection(stage)},
        {"select", has_selection(stage)},
        {"division", fills_from(stage, "transforms")},
        {"trigonometry", fills_from(stage, "transforms") || fills_from(stage, "resampling")},
        {"outline", stage->drawing != NULL},
    };
    const size_t count = sizeof files / sizeof *files;
    for (size_t i = 0; i < count; i++)
        if (files[i].needed)
            include(printer, files[i].name, whole);
    for (const pxf_kernel_file *file = pxf_kernel_files; file->name; file++) {
        bool listed = false;
        for (size_t i = 0; i < count; i++)
            listed |= files[i].needed && strcmp(files[i].name, file->name) == 0;
        if (!listed && calls_into(stage, file->name))
            include(printer, file->name, whole);
    }
}

/* The sizes come first, and each pointer starts a new line. */
static void print_parameters(const pxf_printer *printer, const pxf_kernel_arguments *arguments,
                             bool typed)
{
    static const char *const types[] = {
        [PXF_ARGUMENT_MEMORY] = "GLOBAL char *",
        [PXF_ARGUMENT_I64] = "i64 ",
        [PXF_ARGUMENT_F64] = "f64 ",
        [PXF_ARGUMENT_I32] = "i64 ",
    };
    pxf_text_add(printer->text, "#define %s", typed ? "PARAMETERS" : "ARGUMENTS");
    for (int32_t i = 0, on_line = 0; i < arguments->count; i++, on_line++) {
        const pxf_kernel_argument *argument = &arguments->items[i];
        bool breaks = i == 0 || on_line == 6 || argument->type == PXF_ARGUMENT_MEMORY;
        on_line = breaks ? 0 : on_line;
        pxf_text_add(printer->text, "%s%s%s%s", i ? "," : "", breaks ? " \\\n    " : " ",
                     typed ? types[argument->type] : "", argument->name);
    }
    pxf_text_add(printer->text, "\n\n");
}

static void print_body(const pxf_printer *printer)
{
    bool has_results = pxf_stage_has_results(printer->stage);
    LINE(printer, "KERNEL stage(PARAMETERS)");
    LINE(printer, "{");
    if (pxf_shared_words(printer) > 0)
        LINE(printer, "SHARED u64 shared[%d];", pxf_shared_words(printer));
    if (printer->stage->channels > 1)
        LINE(printer,
             "const Place place = place_in_channels((u32)batch, CHANNELS, SPAN, (u32)parts);");
    else
        LINE(printer, "const Place place = place_in_batch((u32)batch, (u32)parts);");
    /* Finding the pointers can overlap the kernel before, unless that takes loads. */
    bool loads_pointers = pxf_stage_is_indirect(printer->stage);
    if (!loads_pointers)
        pxf_print_pointers(printer);
    LINE(printer, "await_earlier_work();");
    if (loads_pointers)
        pxf_print_pointers(printer);
    if (!has_results)
        LINE(printer, "admit_later_work();");
    pxf_print_uniforms(printer);
    if (printer->tables)
        pxf_print_tables(printer);
    pxf_print_results_start(printer);
    pxf_text_add(printer->text, "\n");
    (printer->tiling               ? pxf_print_tiled_walk
     : printer->shape.sliding >= 0 ? pxf_print_sliding_walk
     : printer->shape.run > 1      ? pxf_print_runs
                                   : pxf_print_walk)(printer);
    if (has_results) {
        pxf_text_add(printer->text, "\n");
        /* This lets the next kernel start launching. Any sooner, its waiting blocks would take room
         * on the multiprocessors that this one needs. */
        LINE(printer, "admit_later_work();");
        pxf_print_results_flush(printer);
        pxf_print_finish(printer);
    }
    LINE(printer, "}");
}

void pxf_kernel_print(const pxf_stage *stage, const pxf_kernel_target *target, bool whole,
                      pxf_text *text)
{
    pxf_printer printer = {stage, target, .text = text};
    pxf_tiling tiling;
    if (pxf_walks_rectangles(stage)) {
        pxf_tiling_of(stage, target, &tiling);
        printer.tiling = &tiling;
    }
    printer.shape =
        printer.tiling ? pxf_shape_of_tiling(stage, &tiling) : pxf_kernel_shape_of(stage, target);
    const pxf_tables tables = pxf_tables_of(stage);
    if (tables.count > 0) {
        printer.tables = &tables;
        printer.part = &tables.rest;
    }
    LINE(&printer, "#define BLOCK_SIZE %d", printer.shape.threads);
    LINE(&printer, "#define RESIDENT_BLOCKS %d", printer.shape.resident);
    LINE(&printer, "#define LANES %d", printer.shape.lanes);
    LINE(&printer, "#define UNROLL %d", printer.shape.unroll);
    LINE(&printer, "#define MARGIN %d", printer.shape.margin);
    LINE(&printer, "#define CHANNELS %s", stage->channels > 1 ? "(u32)channels" : "1");
    LINE(&printer, "#define SPAN %s", stage->interleaved ? "(u32)span" : "1");
    LINE(&printer, "#define MIXED %d", pxf_stage_is_mixed(stage));
    if (printer.shape.run > 1)
        LINE(&printer, "#define RUN %d", printer.shape.run);
    if (pxf_transposed_sums(stage, target) > 0)
        LINE(&printer, "#define SUMS %d", pxf_transposed_sums(stage, target));
    if (printer.tiling) {
        LINE(&printer, "#define BLOCK_COLUMNS %d", printer.shape.block[0]);
        LINE(&printer, "#define BLOCK_ROWS %d", printer.shape.block[1]);
        LINE(&printer, "#define CELL_ROWS %d", pxf_region_of(&tiling, PXF_ROOT)->cell[1]);
    }
    print_library(&printer, whole);
    pxf_print_accumulator_sets(&printer);

    const pxf_kernel_grid grid = {0};
    pxf_kernel_arguments arguments = {0};
    text->failed |= !pxf_kernel_list_arguments(stage, &grid, &arguments);
    print_parameters(&printer, &arguments, true);
    if (stage->drawing) {
        print_parameters(&printer, &arguments, false);
        pxf_print_drawing(&printer);
        include(&printer, "draw", whole);
    } else {
        print_body(&printer);
    }
    free(arguments.items);
}
