/* The table of formats: how each is recognised, what it can hold, and its codec. */
#ifndef PXF_IO_FORMATS_H
#define PXF_IO_FORMATS_H

#include "io/codec.h"

/* Whether the path, which may be NULL, ends in a dot and these letters, in either case. */
bool pxf_has_extension(const char *path, const char *lower);

/* The bytes with which a file begins. A question mark stands for any byte. */
typedef struct pxf_signature {
    const char *bytes;
    size_t size;
} pxf_signature;

#define PXF_SIGNATURE(text)    \
    {                          \
        text, sizeof(text) - 1 \
    }

/* Whether the bytes match it, as far as they go. */
bool pxf_agrees_with(pxf_signature signature, const char *start, size_t size);

pxf_status pxf_format_from_content(pxf_source *source, pxf_format *out);

/* Fails, and says what is missing, for a format that this build lacks. */
pxf_status pxf_format_codec(pxf_format format, const pxf_codec **out);

/* As that, but it fails too for a format that is only read. */
pxf_status pxf_format_writer(pxf_format format, const pxf_codec **out);

/* Fails, and names the fix, unless the format can hold such an image. `path` may be NULL. */
pxf_status pxf_format_check(pxf_format format, const char *path, const pxf_shape *shape);

/* Whether a regular file begins as a picture does, in any format. */
bool pxf_holds_picture(const char *path);

#endif
