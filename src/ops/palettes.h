/* The colours of the maps, as 0xRRGGBB. Turbo is by Anton Mikhailov (Google, Apache-2.0), and
 * viridis by Nathaniel J. Smith, Stefan van der Walt and Eric Firing (CC0). */
#ifndef PXF_OPS_PALETTES_H
#define PXF_OPS_PALETTES_H

#include <stdint.h>

#define PXF_PALETTE_SIZE 256

extern const uint32_t pxf_turbo[PXF_PALETTE_SIZE], pxf_viridis[PXF_PALETTE_SIZE];

#endif
