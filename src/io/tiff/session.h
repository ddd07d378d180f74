/* A libtiff handle on a source or a sink, whose complaints are kept instead of printed. */
#ifndef PXF_IO_TIFF_SESSION_H
#define PXF_IO_TIFF_SESSION_H

#include <setjmp.h>
#include <tiffio.h>

#include "io/codec.h"

typedef struct pxf_tiff {
    TIFF *handle;
    pxf_source *source; /* set one of these two */
    pxf_sink *sink;
    uint64_t position; /* in the source */
    uint64_t shift;    /* added to it, to read a later page of a stack as if it were the first */
    /* libtiff shrugs off odd tags, rightly, and damaged pixels, wrongly. So a complaint fails the
     * session only while this is set. A read that falls short always does. */
    bool strict;
    pxf_status status; /* the first failure; its message is this thread's */
    char complaint[256];
    jmp_buf escape; /* set it before opening; a jump means that `status` is the result */
} pxf_tiff;

pxf_status pxf_tiff_open(pxf_tiff *tiff, const char *mode);
/* Opens a source at one directory, and reads no other. */
pxf_status pxf_tiff_open_at(pxf_tiff *tiff, uint64_t offset);
void pxf_tiff_close(pxf_tiff *tiff);

/* The status after a call to libtiff that did or did not succeed. */
pxf_status pxf_tiff_check(pxf_tiff *tiff, bool succeeded);

/* The SampleFormat tag of a type other than bool. */
uint16_t pxf_tiff_sample_format(pxf_type type);

pxf_status pxf_tiff_list_pages(pxf_file *file);
pxf_status pxf_tiff_read(pxf_file *file, const pxf_stored *stored, pxf_image *out);
pxf_status pxf_tiff_write(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                          pxf_file *old);

#endif
