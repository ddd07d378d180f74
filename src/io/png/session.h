/* PNG, through libpng. It reports errors by longjmp, so all state that outlives one is in a struct
 * of the caller's, and the function with the setjmp does nothing else. */
#ifndef PXF_IO_PNG_SESSION_H
#define PXF_IO_PNG_SESSION_H

#include <png.h>

#include "io/codec.h"

typedef struct pxf_png {
    png_structp png;
    png_infop info;
    pxf_status status;
    bool writing, out_of_memory;
} pxf_png;

/* Finish it even after a failure. */
pxf_status pxf_png_start(pxf_png *session, bool writing);
void pxf_png_finish(pxf_png *session);

pxf_status pxf_png_open(pxf_file *file);
pxf_status pxf_png_read(pxf_file *file, const pxf_stored *stored, pxf_image *out);
pxf_status pxf_png_write(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                         pxf_file *old);

#endif
