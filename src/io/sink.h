/* Where an encoder writes: an open file, or memory that grows. Either can seek and be read back. */
#ifndef PXF_IO_SINK_H
#define PXF_IO_SINK_H

#include "io/source.h"

typedef struct pxf_sink {
    int fd;         /* -1 for memory */
    uint8_t *bytes; /* goes to free() */
    uint64_t capacity, size;
    uint64_t position; /* set it to seek */
    /* The errno of the first failure. It sticks, as codecs drop errors while they close. */
    int error;
} pxf_sink;

/* False after any failure. */
bool pxf_sink_write(pxf_sink *sink, const void *data, size_t size);
/* What has been written so far. It is valid until the next write, and is not to be closed. */
pxf_source pxf_sink_source(const pxf_sink *sink);
/* PXF_OK, or that failure with its message. */
pxf_status pxf_sink_status(const pxf_sink *sink);

/* Reports errno as a failure to write. */
pxf_status pxf_cannot_write(void);

#endif
