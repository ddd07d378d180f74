/* Places in the text of an expression, and errors that point at them. */
#ifndef PXF_EXPR_SOURCE_H
#define PXF_EXPR_SOURCE_H

#include <string.h>

#include "pixfuse/status.h"

typedef struct pxf_span {
    const char *start;
    size_t length;
} pxf_span;

/* The arguments of "%.*s" in a message. The cut leaves room for the rest of the message. */
#define PXF_SPAN_ARGUMENTS(span) (int)((span).length < 64 ? (span).length : 64), (span).start

static inline pxf_span pxf_span_of(const char *string)
{
    return (pxf_span){string, strlen(string)};
}

static inline bool pxf_spans_equal(pxf_span a, pxf_span b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static inline bool pxf_span_is(pxf_span span, const char *string)
{
    return pxf_spans_equal(span, pxf_span_of(string));
}

/* True for the second and later bytes of a character in UTF-8. */
static inline bool pxf_continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Adds the line of `text` that holds `place`, and a caret under it, to this thread's message. */
void pxf_point_at(const char *text, const char *place);

/* Macros, so that static analysis sees which status comes back. */
#define PXF_FAIL_AT(status, text, place, ...) \
    (pxf_fail(status, __VA_ARGS__), pxf_point_at(text, place), status)
#define PXF_REFUSE_AT(text, place, ...) PXF_FAIL_AT(PXF_INVALID, text, place, __VA_ARGS__)

#endif
