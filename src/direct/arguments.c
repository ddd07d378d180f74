/* The arguments of the one-call forms: the caller's own, and those that are made from its enums. */
#include <string.h>

#include "base/error.h"
#include "direct/call.h"

pxf_arg pxf_arg_image(const pxf_image *image)
{
    return (pxf_arg){.kind = ARG_IMAGE, .as.pointer = image};
}

pxf_arg pxf_arg_int(int64_t number)
{
    return (pxf_arg){.kind = ARG_INT, .as.integer = number};
}

pxf_arg pxf_arg_real(double number)
{
    return (pxf_arg){.kind = ARG_REAL, .as.real = number};
}

pxf_arg pxf_arg_ints(const int64_t *numbers, size_t count)
{
    return (pxf_arg){.kind = ARG_INTS, .count = count, .as.pointer = numbers};
}

pxf_arg pxf_arg_reals(const double *numbers, size_t count)
{
    return (pxf_arg){.kind = ARG_REALS, .count = count, .as.pointer = numbers};
}

pxf_arg pxf_arg_list(const pxf_list *list)
{
    return (pxf_arg){.kind = ARG_LIST, .as.pointer = list};
}

pxf_arg pxf_arg_statistic(const pxf_image *numbers)
{
    return (pxf_arg){.kind = ARG_STATISTIC, .as.pointer = numbers};
}

pxf_arg pxf_arg_text(const char *text)
{
    return (pxf_arg){.kind = text ? ARG_TEXT : ARG_NONE, .as.pointer = text};
}

pxf_arg pxf_arg_batch(const pxf_image *images, size_t count)
{
    return (pxf_arg){.kind = ARG_BATCH, .count = count, .as.pointer = images};
}

pxf_status pxf_arg_choice(const char *operation, int arg_index, unsigned given, unsigned first,
                          const char *type, pxf_arg *out)
{
    const pxf_parameter *parameter = &pxf_operation_find(operation)->parameters[arg_index];
    for (unsigned i = 0; parameter->choices[i]; i++) {
        *out = pxf_arg_text(parameter->choices[i]);
        if (first + i == given)
            return PXF_OK;
    }
    return PXF_REFUSE("%s: `%s` is %d, which is no %s", operation, parameter->name, (int)given,
                      type);
}

pxf_status pxf_arg_axis(const char *operation, pxf_axis axis, pxf_arg *out)
{
    if (axis < PXF_AXIS_X || axis > PXF_AXIS_CHANNELS)
        return PXF_REFUSE("%s: `axis` is %d, which is no axis of an image", operation, (int)axis);
    return pxf_arg_choice("slice", 1, axis, PXF_AXIS_X, "pxf_axis", out);
}

pxf_status pxf_arg_border(const char *operation, pxf_border border, pxf_arg *out)
{
    *out = PXF_NO_ARG;
    if (border == PXF_BORDER_DEFAULT)
        return PXF_OK;
    const pxf_parameter *parameters = pxf_operation_find(operation)->parameters;
    int arg_index = 0;
    while (strcmp(parameters[arg_index].name, "border") != 0)
        arg_index++;
    return pxf_arg_choice(operation, arg_index, border, PXF_BORDER_REFLECT, "pxf_border", out);
}

/* `resize` has every method. A row that lacks one refuses it by name. */
pxf_status pxf_arg_method(const char *operation, pxf_method method, pxf_arg *out)
{
    if ((unsigned)method > PXF_AREA)
        return PXF_REFUSE("%s: `method` is %d, which is no pxf_method", operation, (int)method);
    return pxf_arg_choice("resize", 3, method, PXF_LINEAR, "pxf_method", out);
}
