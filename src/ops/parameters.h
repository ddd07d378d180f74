/* Questions about an operation's parameters, for those who match arguments with them. */
#ifndef PXF_OPS_PARAMETERS_H
#define PXF_OPS_PARAMETERS_H

#include "pixfuse/table.h"

static inline int pxf_parameter_count(const pxf_operation *operation)
{
    int count = 0;
    while (count < PXF_MAX_PARAMETERS && operation->parameters[count].name)
        count++;
    return count;
}

static inline bool pxf_takes_images(const pxf_operation *operation)
{
    return operation->parameters[0].kind == PXF_TAKES_IMAGES;
}

#endif
