/* The devices that the targets run on. */
#ifndef PXF_TESTS_FUZZ_DEVICES_H
#define PXF_TESTS_FUZZ_DEVICES_H

#include "support/devices.h"

/* One of the CPU's levels, for any number. */
pxf_device *pxf_fuzz_cpu(size_t number);

/* The same, or a GPU of either dialect with no card behind it. There pipelines are planned, printed
 * and launched within the limits of a real one, but nothing is computed. */
pxf_device *pxf_fuzz_device(size_t number);

#endif
