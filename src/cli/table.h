/* Text in aligned columns. Add the cells row by row, then print. */
#ifndef PXF_CLI_TABLE_H
#define PXF_CLI_TABLE_H

#include <stdio.h>

/* Set `align`, and leave the rest 0. */
typedef struct cli_table {
    const char *align; /* 'l' or 'r' for each column */
    char **cells;
    size_t count;
} cli_table;

/* The cell is escaped for the terminal. */
void pxf_cli_cell(cli_table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints each row after `indent`, and empties the table. */
void pxf_cli_table_print(cli_table *table, FILE *out, const char *indent);

#endif
