/* The fillers, as the host and the CPU call them. */
#include "ir/routines.h"

#include "portable/prelude.h"

#include "portable/division.h"
#include "portable/trigonometry.h"

#include "portable/resampling.h"
#include "portable/transforms.h"

#define DESCRIBE(name, file) {#name, #file, name},
const pxf_filler_info pxf_fillers[PXF_FILLER_COUNT] = {PXF_FILLERS(DESCRIBE)};
