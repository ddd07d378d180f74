#include "cli/table.h"

#include <string.h>

#include "cli/escape.h"
#include "cli/memory.h"

void pxf_cli_cell(cli_table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = pxf_cli_vformat(format, arguments);
    va_end(arguments);
    table->cells = pxf_cli_grow(table->cells, table->count, sizeof *table->cells);
    table->cells[table->count++] = pxf_cli_escape(text, CLI_FOR_TERMINAL);
    free(text);
}

static int characters_in(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += ((unsigned char)*text & 0xc0) != 0x80;
    return count;
}

void pxf_cli_table_print(cli_table *table, FILE *out, const char *indent)
{
    size_t columns = strlen(table->align);
    int *widths = pxf_cli_alloc(columns, sizeof *widths);
    for (size_t i = 0; i < table->count; i++) {
        int width = characters_in(table->cells[i]);
        if (width > widths[i % columns])
            widths[i % columns] = width;
    }
    int owed = 0; /* spaces wait for text to follow, so that no line ends in them */
    for (size_t i = 0; i < table->count; i++) {
        size_t column = i % columns;
        int slack = widths[column] - characters_in(table->cells[i]);
        int before = table->align[column] == 'r' ? slack : 0;
        owed = column == 0 ? before : owed + 2 + before;
        fputs(column == 0 ? indent : "", out);
        if (*table->cells[i]) {
            fprintf(out, "%*s%s", owed, "", table->cells[i]);
            owed = 0;
        }
        owed += slack - before;
        fputs(column == columns - 1 ? "\n" : "", out);
        free(table->cells[i]);
    }
    free(widths);
    free(table->cells);
    *table = (cli_table){.align = table->align};
}
