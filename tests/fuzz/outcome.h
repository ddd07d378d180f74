/* What the targets that build pipelines share: small guarded images, and checks on results. */
#ifndef PXF_TESTS_FUZZ_OUTCOME_H
#define PXF_TESTS_FUZZ_OUTCOME_H

#include "fuzz/fuzz.h"
#include "support/images.h"

/* A guarded image of tame samples, with a few wild ones. */
pxf_test_image pxf_fuzz_image(pxf_device *device, pxf_shape shape, const pxf_test_layout *layout,
                              uint64_t seed);

#define PXF_FUZZ_MAX_CHANNELS 300

/* Each bit of `facts` gives the meta one fact, unless an image of this shape cannot have it. */
pxf_meta pxf_fuzz_meta(uint16_t facts, pxf_shape shape);

/* Tells whether a call succeeded. If not, it must have been refused, with a message. */
bool pxf_fuzz_passed(pxf_status status);

/* Whether the value can be described, and has few samples. Work on anything larger is planned but
 * not run, or one input could take minutes. */
bool pxf_fuzz_is_small(pxf_value value, pxf_value_info *info);

/* Explains the pipeline, checks that the meta of each value suits it and, if all of them are small,
 * runs it. Tells whether it ran. */
bool pxf_fuzz_run(pxf_pipeline *pipeline);

/* Reads every small value in every way, into blocks of the exact size. */
void pxf_fuzz_read_all(pxf_pipeline *pipeline);

#endif
