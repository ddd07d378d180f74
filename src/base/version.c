#include "pixfuse/status.h"

const char *pxf_version(void)
{
    return PXF_VERSION;
}
