#include "cli/escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "cli/memory.h"

/* The length of the UTF-8 character at `at`, or 0 if there is none. */
static size_t decode(const unsigned char *at, uint32_t *code)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *at;
    if (*at < 0x80)
        return 1;
    if (*at < 0xc0 || *at >= 0xf8)
        return 0;
    size_t length = 2 + (size_t)(*at >= 0xe0) + (size_t)(*at >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < lowest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool is_shown(uint32_t code, cli_escape purpose)
{
    bool control = code < ' ' || (code >= 0x7f && code <= 0x9f);
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool outside_xml = code == 0xfffe || code == 0xffff;
    return purpose == CLI_FOR_JSON || (purpose == CLI_FOR_LINES && code == '\n') ||
           !(control || reorders || outside_xml);
}

char *pxf_cli_escape(const char *text, cli_escape purpose)
{
    char *escaped = pxf_cli_alloc(strlen(text) + 1, sizeof "\\xNN" - 1), *end = escaped;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t code = 0;
        size_t length = decode(at, &code);
        if (length > 0 && is_shown(code, purpose)) {
            end = mempcpy(end, at, length);
            at += length;
        } else {
            end += sprintf(end, "\\x%02x", *at++);
        }
    }
    return escaped;
}

void pxf_cli_print_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = pxf_cli_vformat(format, arguments);
    va_end(arguments);
    char *escaped = pxf_cli_escape(line, CLI_FOR_TERMINAL);
    fprintf(out, "%s\n", escaped);
    free(escaped);
    free(line);
}

void pxf_cli_print_markup(FILE *out, const char *text, cli_escape purpose)
{
    char *escaped = pxf_cli_escape(text, purpose);
    for (const char *at = escaped; *at; at++) {
        if (strchr("<>&\"'", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
    free(escaped);
}
