/* What the filters share: the samples around a place, borders included, and their weighted mean. */
#ifndef PXF_TESTS_ORACLE_TAPS_H
#define PXF_TESTS_ORACLE_TAPS_H

#include "oracle/rules.h"

enum { OUTSIDE = -1 };

typedef struct pxf_oracle_tap {
    long double sample, opacity, weight;
} pxf_oracle_tap;

/* The column or row that stands at `position`; OUTSIDE where that is the fill. */
int64_t pxf_oracle_source_of(pxf_border border, int64_t position, int64_t size);

/* The shape that a filter's image, mask and fill broadcast to. False if they do not go together. */
bool pxf_oracle_filter_shape(const pxf_oracle_call *call, pxf_shape *out);

/* A filter's sample at a place whose x and y are sources, with a weight of 1. */
pxf_oracle_tap pxf_oracle_tap_at(const pxf_oracle_call *call, pxf_oracle_place place);

/* Whether a value can be a sigma or a range: one number above 0, or a statistic. */
bool pxf_oracle_is_scale(const pxf_oracle_value *value);

/* Stores the mean of finite taps, weighed by their opacity too unless none has any. A float may be
 * off by `precision` times the largest of them. */
void pxf_oracle_store_mean(const pxf_oracle_tap *taps, int64_t count, long double precision,
                           pxf_oracle_value *out, int64_t index);

#endif
