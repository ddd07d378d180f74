/* The host's part of a histogram of u8s that was counted value by value. */
#ifndef PXF_OPS_HISTOGRAM_H
#define PXF_OPS_HISTOGRAM_H

#include "ir/ir.h"

/* The entries of such a histogram are its settings: `lo`, `hi` and `bins`. */
enum { PXF_REBIN_SETTINGS = 3 };

/* Adds up the counts of the 256 values into those bins. */
void pxf_rebin(const int64_t of_values[256], const pxf_ir_number settings[PXF_REBIN_SETTINGS],
               int64_t *counts);

#endif
