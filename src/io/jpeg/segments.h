/* The segments around a JPEG's pixels, and what follows its picture. libjpeg finds the end only by
 * decoding, and before version 3.0.4 it takes quadratic time to keep segments. */
#ifndef PXF_IO_JPEG_SEGMENTS_H
#define PXF_IO_JPEG_SEGMENTS_H

#include "io/codec.h"

typedef enum pxf_jpeg_content {
    PXF_JPEG_CODING, /* how the pixels are stored, which a new file says for itself */
    PXF_JPEG_JFIF,
    PXF_JPEG_EXIF,
    PXF_JPEG_PROFILE,
    PXF_JPEG_INDEX, /* of the pictures in an MPO */
    PXF_JPEG_NOTE,  /* any other metadata, such as XMP or a comment */
    PXF_JPEG_END,
} pxf_jpeg_content;

typedef struct pxf_jpeg_segment {
    int marker;
    pxf_jpeg_content content;
    uint64_t offset; /* of its data */
    size_t size;
} pxf_jpeg_segment;

/* Finds the next segment, over any pixels or stray bytes, and leaves the cursor after it. The end
 * of the source counts as the end of the picture. */
pxf_status pxf_jpeg_next_segment(pxf_cursor *cursor, pxf_jpeg_segment *out);

/* Reads the data into memory that lasts as long as the file. */
pxf_status pxf_jpeg_load_segment(pxf_file *file, const pxf_jpeg_segment *segment, uint8_t **out);

/* Notes what the segments say of the samples, and what else the file holds. *next_frame is where
 * another frame of a video may begin, or 0. */
pxf_status pxf_jpeg_survey(pxf_file *file, pxf_part *part, pxf_meta *meta, uint64_t *next_frame);

#endif
