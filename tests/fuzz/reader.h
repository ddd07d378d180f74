/* What the targets for file readers share. */
#ifndef PXF_TESTS_FUZZ_READER_H
#define PXF_TESTS_FUZZ_READER_H

#include "fuzz/fuzz.h"
#include "pixfuse/io.h"

/* Makes a seed of noise, with the format's own writer. */
void pxf_fuzz_seed_file(pxf_format format, pxf_shape shape);

/* Memory and a pipe give the same answer. It is a refusal that names the file, or else the image
 * that the header promised, which survives being saved and loaded again. */
void pxf_fuzz_check_reader(const uint8_t *data, size_t size, bool nhw);

#endif
