/* Output files that appear whole or not at all. */
#ifndef PXF_IO_OUTPUT_H
#define PXF_IO_OUTPUT_H

#include "io/sink.h"

typedef pxf_status pxf_producer(pxf_sink *sink, const void *user);

/* Puts at `path` what `produce` writes, if that and all else succeeds. */
pxf_status pxf_output_file(const char *path, pxf_producer *produce, const void *user);

#endif
