/* The message of each thread's last failure. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

static _Thread_local char last_error[PXF_MESSAGE_SIZE];

const char *pxf_last_error(void)
{
    return last_error;
}

pxf_status pxf_fail(pxf_status status, const char *format, ...)
{
    char message[PXF_MESSAGE_SIZE]; /* an argument may be last_error itself */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
    return status;
}
