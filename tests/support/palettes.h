/* The library's palettes, which are data and so have no second derivation. The oracle judges which
 * entry a sample gets; tests/engine/test_colour.c holds the entries themselves to OpenCV's. */
#ifndef PXF_TESTS_SUPPORT_PALETTES_H
#define PXF_TESTS_SUPPORT_PALETTES_H

#include "support/check.h"

typedef struct pxf_test_palette {
    uint8_t colours[256][3];
} pxf_test_palette;

/* What the CPU makes of a ramp from 0 to 255. */
pxf_test_palette pxf_test_palette_of(pxf_palette name);

#endif
