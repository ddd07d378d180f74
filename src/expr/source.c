#include "expr/source.h"

/* Bytes shown on each side of the place, so that a long line keeps its caret on the screen. */
#define REACH 60

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r' || byte == '\0';
}

void pxf_point_at(const char *text, const char *place)
{
    const char *from = place, *to = place;
    while (from > text && !ends_line(from[-1]) && place - from < REACH)
        from--;
    while (from < place && pxf_continues_character(*from))
        from++;
    while (!ends_line(*to) && to - place < REACH)
        to++;
    while (to > place && pxf_continues_character(*to))
        to--;

    const char *before = from > text && !ends_line(from[-1]) ? "..." : "";
    char line[2 * REACH + 1];
    size_t length = 0, column = strlen(before);
    for (const char *at = from; at < to; at++) {
        bool control = (unsigned char)*at < ' ' || *at == 0x7f;
        line[length++] = (char)(control ? ' ' : *at);
        column += at < place && !pxf_continues_character(*at);
    }
    line[length] = '\0';
    pxf_fail(PXF_INVALID, "%s\n    %s%s%s\n    %*s^", pxf_last_error(), before, line,
             ends_line(*to) ? "" : "...", (int)column, "");
}
