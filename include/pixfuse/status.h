/* Errors. The library never prints, exits or aborts: a call returns a status and leaves a message.
 */
#ifndef PIXFUSE_STATUS_H
#define PIXFUSE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PXF_API extern "C" __attribute__((visibility("default")))
#else
#define PXF_API extern __attribute__((visibility("default")))
#endif

#define PXF_VERSION "0.1.0"

typedef enum pxf_status {
    PXF_OK = 0,
    PXF_INVALID,      /* a wrong argument, type or shape */
    PXF_TOO_LARGE,    /* past a stated limit */
    PXF_NO_MEMORY,    /* on the host or on the device */
    PXF_NO_DEVICE,    /* the device, its driver or its compiler is missing or unusable */
    PXF_DEVICE_ERROR, /* the driver or the kernel compiler reported a failure */
    PXF_IO_ERROR,     /* a file could not be opened, read or written */
    PXF_BAD_FILE,     /* a file is cut off, corrupt or of an unsupported kind */
    PXF_INTERRUPTED,  /* the caller asked for it; see interrupt.h */
} pxf_status;

/* The version of the library that is running. */
PXF_API const char *pxf_version(void);

/* Why this thread's last failed call failed. Valid until its next call into the library. */
PXF_API const char *pxf_last_error(void);

/* Sets this thread's message and returns `status`, for libraries built on this one.
 * pxf_last_error() may be among the arguments, to add context to a message. */
PXF_API pxf_status pxf_fail(pxf_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
