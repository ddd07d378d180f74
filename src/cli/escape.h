/* Names of files and channels are any bytes. What cannot be shown as text is spelled \xNN. */
#ifndef PXF_CLI_ESCAPE_H
#define PXF_CLI_ESCAPE_H

#include <stdio.h>

typedef enum cli_escape {
    CLI_FOR_JSON,     /* only bytes that are not UTF-8: JSON has its own escapes for the rest */
    CLI_FOR_TERMINAL, /* also whatever moves the cursor or reorders the line */
    CLI_FOR_LINES,    /* the same, but newlines stay */
} cli_escape;

/* A new string, which you free. */
char *pxf_cli_escape(const char *text, cli_escape purpose);

/* As fprintf, with the whole result escaped for the terminal. A newline follows. */
void pxf_cli_print_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Escapes `text` for that purpose, then as the content or the attribute of an HTML or XML element.
 */
void pxf_cli_print_markup(FILE *out, const char *text, cli_escape purpose);

#endif
