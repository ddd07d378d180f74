/* Tabulation. A value that depends on nothing but one byte of each pixel, and on uniform values,
 * has only 256 outcomes. If it is expensive, as a gamma curve is, each block computes those in
 * shared memory, and then looks them up. The same code fills the table, so the results have the
 * same bits. */
#include "kernel/printer.h"

enum { ENTRIES = 256, LEAST_WORK = 12 };

/* The byte that a value is a function of, and the work from there. */
typedef struct trace {
    int16_t byte, work;
} trace;

static trace trace_of(const pxf_ir_program *program, const trace *traces, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &program->code[value];
    trace own = {PXF_IR_NONE, 0};
    bool is_traced = instr->op >= PXF_IR_ADD && instr->op <= PXF_IR_CALL;
    for (int n = 0; is_traced && n < 3 && instr->args[n] != PXF_IR_NONE; n++) {
        trace operand = traces[instr->args[n]];
        if (program->code[instr->args[n]].uniform)
            continue;
        is_traced =
            operand.byte != PXF_IR_NONE && (own.byte == PXF_IR_NONE || own.byte == operand.byte);
        own = (trace){operand.byte, (int16_t)pxf_max32(own.work, operand.work)};
    }
    if (instr->uniform || instr->loop >= 0)
        return (trace){PXF_IR_NONE, 0};
    if (is_traced)
        return (trace){own.byte, (int16_t)pxf_min32(own.work + pxf_instr_work(instr), LEAST_WORK)};
    return (trace){(int16_t)(instr->type == PXF_U8 ? value : PXF_IR_NONE), 0};
}

static pxf_code table_entry_code(const pxf_printer *printer, pxf_ir_value value)
{
    int32_t i = 0;
    while (printer->tables->values[i] != value)
        i++;
    return pxf_code_of("%s_table[%s]", pxf_value_code(printer->stage, PXF_ROOT, value).text,
                       pxf_value_code(printer->stage, PXF_ROOT, printer->tables->bytes[i]).text);
}

/* A table holds the last value that is still a function of its byte. */
pxf_tables pxf_tables_of(const pxf_stage *stage)
{
    const pxf_ir_program *program = &stage->program;
    pxf_tables tables = {0};
    if (stage->pixels_each > 0 || stage->loop_count > 0 || stage->drawing || stage->interleaved ||
        pxf_walks_rectangles(stage) || pxf_stage_has_results(stage) ||
        program->count > PXF_LONGEST_PARTED)
        return tables;
    trace traces[PXF_LONGEST_PARTED];
    pxf_value_set ends = pxf_sink_values(stage);
    for (pxf_ir_value v = 0; v < program->count; v++) {
        traces[v] = trace_of(program, traces, v);
        for (int n = 0; n < 3 && traces[v].work == 0; n++)
            pxf_set_add(&ends, program->code[v].args[n]);
    }
    pxf_value_set roots = pxf_sink_values(stage);
    for (pxf_ir_value v = 0; v < program->count && tables.count < PXF_MOST_TABLES; v++) {
        if (!pxf_set_has(&ends, v) || traces[v].work < LEAST_WORK)
            continue;
        tables.values[tables.count] = v;
        tables.bytes[tables.count++] = traces[v].byte;
        pxf_set_add(&tables.rest.given, v);
        pxf_set_add(&roots, traces[v].byte);
    }
    tables.rest.wanted = pxf_needed_for(stage, roots, &tables.rest.given);
    tables.rest.code_of = table_entry_code;
    return tables;
}

static pxf_code each_byte(const pxf_printer *printer, pxf_ir_value value)
{
    (void)printer;
    (void)value;
    return pxf_code_of("(i32)byte");
}

void pxf_print_tables(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    const pxf_tables *tables = printer->tables;
    pxf_part entries = {.code_of = each_byte};
    for (int32_t i = 0; i < tables->count; i++) {
        pxf_type type = stage->program.code[tables->values[i]].type;
        LINE(printer, "SHARED %s %s_table[%d];", pxf_type_name(pxf_memory_type(type)),
             pxf_value_code(stage, PXF_ROOT, tables->values[i]).text, ENTRIES);
        pxf_set_add(&entries.wanted, tables->values[i]);
        pxf_set_add(&entries.given, tables->bytes[i]);
    }
    entries.wanted = pxf_needed_for(stage, entries.wanted, &entries.given);
    pxf_printer filler = *printer;
    filler.part = &entries;
    LINE(printer, "#pragma unroll 1");
    LINE(printer, "for (u32 byte = THREAD; byte < %d; byte += THREADS) {", ENTRIES);
    pxf_print_scope(&filler, PXF_ROOT, -1, 0, stage->program.count, PXF_IN_MEMORY);
    for (int32_t i = 0; i < tables->count; i++) {
        pxf_code name = pxf_value_code(stage, PXF_ROOT, tables->values[i]);
        LINE(printer, "%s_table[byte] = %s;", name.text, name.text);
    }
    LINE(printer, "}");
    LINE(printer, "sync_block();");
}
