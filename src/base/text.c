#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void add_formatted(pxf_text *text, const char *format, va_list arguments)
{
    while (!text->failed) {
        size_t room = text->capacity - text->length;
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(room ? text->data + text->length : NULL, room, format, copy);
        va_end(copy);
        if (length >= 0 && (size_t)length < room) {
            text->length += (size_t)length;
            return;
        }
        size_t capacity = 2 * (text->capacity + (size_t)length) + 64;
        char *data = length < 0 ? NULL : realloc(text->data, capacity);
        text->failed = !data;
        if (data) {
            text->data = data;
            text->capacity = capacity;
        }
    }
}

void pxf_text_add(pxf_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

void pxf_text_line(pxf_text *text, const char *format, ...)
{
    if (format[0] == '}')
        text->depth--;
    pxf_text_add(text, "%*s", 4 * text->depth, "");
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
    if (text->length > 0 && text->data[text->length - 1] == '{')
        text->depth++;
    pxf_text_add(text, "\n");
}

void pxf_text_free(pxf_text *text)
{
    free(text->data);
    *text = (pxf_text){0};
}
