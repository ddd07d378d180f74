/* JPEG, through libjpeg-turbo.
 *
 * libjpeg only warns of damaged data, and paints the rest grey. Here a warning is an error, unless
 * it is known to leave the picture whole. Errors come by longjmp, as with libpng. */
#ifndef PXF_IO_JPEG_SESSION_H
#define PXF_IO_JPEG_SESSION_H

#include <setjmp.h>
#include <stdio.h> /* for jpeglib.h */

#include <jpeglib.h>

#include "io/codec.h"

/* It is the `client_data` of libjpeg's struct. */
typedef struct pxf_jpeg {
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr input;
    struct jpeg_destination_mgr output;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    pxf_status status;
    pxf_source *source;
    uint64_t offset; /* of the first byte that has not been in the buffer */
    bool past_end;   /* the source has ended, and libjpeg was given an end marker in its place */
    pxf_sink *sink;
    JOCTET buffer[16384];
} pxf_jpeg;

struct jpeg_error_mgr *pxf_jpeg_errors(pxf_jpeg *session);
_Noreturn void pxf_jpeg_escape(pxf_jpeg *session, pxf_status status);

pxf_status pxf_jpeg_open(pxf_file *file);
pxf_status pxf_jpeg_read(pxf_file *file, const pxf_stored *stored, pxf_image *out);
pxf_status pxf_jpeg_write(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                          pxf_file *old);

#endif
