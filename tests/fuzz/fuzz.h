/* What a libFuzzer target defines. A target fails as a test does, or by a sanitizer's report. */
#ifndef PXF_TESTS_FUZZ_FUZZ_H
#define PXF_TESTS_FUZZ_FUZZ_H

#include "support/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Runs once, before any input. It gives the first inputs to pxf_fuzz_seed. */
void pxf_fuzz_start(void);

/* Adds an input to the corpus, if the program's last argument is a folder. */
void pxf_fuzz_seed(const void *data, size_t size);
void pxf_fuzz_seed_text(const char *text);

#endif
