/* A growing string. A failed allocation sticks, so a writer checks once, at the end. */
#ifndef PXF_BASE_TEXT_H
#define PXF_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as all zeros. */
typedef struct pxf_text {
    char *data; /* ends with a NUL, once anything is written */
    size_t length, capacity;
    int depth; /* pxf_text_line indents by this many levels */
    bool failed;
} pxf_text;

void pxf_text_add(pxf_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds a whole, indented line. One that ends with '{' deepens those after it, and one whose format
 * starts with '}' comes back out. */
void pxf_text_line(pxf_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

void pxf_text_free(pxf_text *text);

#endif
