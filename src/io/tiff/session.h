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
    /* libtiff shrugs off odd tags, rightly, and damaged pixels, wrongly. So a complaint fails the
     * session only while this is set. A read that falls short always does. */
    bool strict;
    pxf_status status; /* the first failure; its message is this thread's */
    char complaint[256];
    jmp_buf escape; /* set it before opening; a jump means that `status` is the result */
} pxf_tiff;

pxf_status pxf_tiff_open(pxf_tiff *tiff, const char *mode);
void pxf_tiff_close(pxf_tiff *tiff);

/* The status after a call to libtiff that did or did not succeed. */
pxf_status pxf_tiff_check(pxf_tiff *tiff, bool succeeded);

/* The SampleFormat tag of a type other than bool. */
uint16_t pxf_tiff_sample_format(pxf_type type);

/* Call it last: it moves the handle off the first page. */
pxf_status pxf_tiff_survey_rest(pxf_tiff *tiff, bool *has_more_images);

pxf_status pxf_tiff_read(pxf_file *file, pxf_shape *shape, pxf_image *out);
pxf_status pxf_tiff_write(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params);

#endif
