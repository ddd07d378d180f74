/* Short ways to report and pass on failures. */
#ifndef PXF_BASE_ERROR_H
#define PXF_BASE_ERROR_H

#include "pixfuse/status.h"

#define PXF_MESSAGE_SIZE 4096

/* Returns from the calling function if `call` fails. */
#define PXF_TRY(call)                   \
    do {                                \
        pxf_status try_status = (call); \
        if (try_status != PXF_OK)       \
            return try_status;          \
    } while (0)

/* Macros, so that static analysis sees which status comes back. */
#define PXF_REFUSE(...) (pxf_fail(PXF_INVALID, __VA_ARGS__), PXF_INVALID)
#define PXF_OUT_OF_MEMORY() (pxf_fail(PXF_NO_MEMORY, "out of host memory"), PXF_NO_MEMORY)

#endif
