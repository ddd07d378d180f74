/* For calls that must refuse their arguments, with a message that names the cause. */
#ifndef PXF_TEST_REFUSALS_H
#define PXF_TEST_REFUSALS_H

#include "support/check.h"

#define assert_refused(call, cause)               \
    do {                                          \
        assert_int_equal(call, PXF_INVALID);      \
        assert_contains(pxf_last_error(), cause); \
    } while (0)

#endif
