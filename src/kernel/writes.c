/* Indexed writes: scatters, and the calls that fill tables. */
#include "kernel/printer.h"

static pxf_code operand(const pxf_printer *printer, const pxf_indexed_write *write, int32_t n)
{
    return pxf_value_code(printer->stage, PXF_ROOT, write->operands[n]);
}

static void print_scatter(const pxf_printer *printer, const pxf_indexed_write *write)
{
    const char *type = pxf_type_name(printer->stage->views[write->view].type);
    pxf_code x = operand(printer, write, 1), y = operand(printer, write, 2);
    LINE(printer, "if (%s >= 0) global_min_%s((GLOBAL %s *)(%s), %s);", x.text, type, type,
         pxf_address_code(printer, write->view, x.text, y.text, "0").text,
         operand(printer, write, 0).text);
}

static void print_fill(const pxf_printer *printer, const pxf_indexed_write *write)
{
    pxf_code table = pxf_view_name(printer->stage, write->view);
    LINE(printer, "f64 %s_operands[%d];", table.text, PXF_WRITE_OPERANDS);
    for (int32_t n = 0; n < write->operand_count; n++)
        LINE(printer, "%s_operands[%d] = %s;", table.text, n, operand(printer, write, n).text);
    LINE(printer, "%s(%s_operands, %s, %s_row, (i32)x, (i32)width);",
         pxf_fillers[write->filler].name, table.text, table.text, table.text);
}

void pxf_print_indexed_writes(const pxf_printer *printer)
{
    for (int32_t i = 0; i < printer->stage->write_count; i++) {
        const pxf_indexed_write *write = &printer->stage->writes[i];
        (write->scatters ? print_scatter : print_fill)(printer, write);
    }
}
