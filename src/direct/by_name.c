/* The one-call form of any operation, whose row says what each argument is. */
#include <string.h>

#include "base/error.h"
#include "direct/call.h"
#include "ops/parameters.h"

/* The cache knows a text by its address, so it needs the library's own copy. A text that has none
 * is a mistake, which building the call reports. */
static const char *lasting_text(const pxf_parameter *parameter, const char *text)
{
    if (parameter->kind == PXF_TAKES_TYPE && pxf_type_from_name(text))
        return pxf_type_name(pxf_type_from_name(text));
    for (const char *const *choice = parameter->choices; choice && *choice; choice++)
        if (strcmp(*choice, text) == 0)
            return *choice;
    return text;
}

static int place_of(const pxf_operation *row, const char *keyword)
{
    int place = 0;
    while (place < PXF_MAX_PARAMETERS && row->parameters[place].name &&
           strcmp(row->parameters[place].name, keyword) != 0)
        place++;
    return place;
}

static pxf_status add_argument(pxf_request *request, const pxf_operation *row, size_t position,
                               const pxf_image_argument *argument)
{
    size_t place = argument->name ? (size_t)place_of(row, argument->name) : position;
    if (place >= PXF_MAX_PARAMETERS || !row->parameters[place].name)
        return argument->name
                   ? PXF_REFUSE("%s: there is no argument `%.80s`", row->name, argument->name)
                   : PXF_REFUSE("%s: there is no argument %zu", row->name, position + 1);
    const pxf_parameter *parameter = &row->parameters[place];
    pxf_arg *arg = &request->args[place];
    if (arg->kind != ARG_NONE)
        return PXF_REFUSE("%s: `%s` is given twice", row->name, parameter->name);

    *arg = argument->value;
    if (arg->kind == ARG_TEXT) {
        arg->as.pointer = lasting_text(parameter, arg->as.pointer);
    } else if (parameter->kind == PXF_TAKES_INTEGER || parameter->kind == PXF_TAKES_FLAG) {
        if (arg->kind != ARG_INT)
            return PXF_REFUSE("%s: `%s` must be an integer", row->name, parameter->name);
        arg->kind = ARG_FIXED;
    } else if (parameter->is_kernel && arg->kind == ARG_LIST && arg->as.pointer) {
        request->size = ((const pxf_list *)arg->as.pointer)->rows;
    }
    return PXF_OK;
}

static pxf_status make_request(const pxf_operation *row, const pxf_image_argument *arguments,
                               size_t count, pxf_request *request)
{
    if (pxf_takes_images(row))
        return PXF_REFUSE("%s: it cannot be called by name; use pxf_image_stack or pxf_arg_batch",
                          row->name);
    request->name = row->name;
    bool has_image = false;
    for (size_t i = 0; arguments && i < count; i++) {
        int kind = arguments[i].value.kind;
        if (kind != ARG_NONE)
            PXF_TRY(add_argument(request, row, i, &arguments[i]));
        has_image |= kind == ARG_IMAGE || kind == ARG_BATCH;
    }
    if (!has_image)
        return PXF_REFUSE("%s: an argument must be an image", row->name);
    if (strcmp(row->name, "gaussian") == 0 && request->args[2].kind == ARG_NONE)
        request->size = pxf_default_radius(request->args[1]);
    return PXF_OK;
}

static pxf_status find_row(const char *name, const pxf_operation **out)
{
    *out = pxf_operation_find(name);
    return *out ? PXF_OK : PXF_REFUSE("there is no operation called '%.80s'", name ? name : "");
}

pxf_status pxf_image_call(const char *name, const pxf_image_argument *arguments, size_t count,
                          pxf_image *out, pxf_stream stream)
{
    const pxf_operation *row;
    pxf_request request = {.stream = stream};
    PXF_TRY(find_row(name, &row));
    PXF_TRY(make_request(row, arguments, count, &request));
    request.casts = out && out->type && strcmp(row->group, pxf_operation_find("add")->group) == 0;
    return pxf_direct_store(&request, out);
}

pxf_status pxf_image_measure(const char *name, const pxf_image_argument *arguments, size_t count,
                             pxf_result_reader *read, void *user, pxf_stream stream)
{
    const pxf_operation *row;
    pxf_request request = {.stream = stream};
    PXF_TRY(find_row(name, &row));
    PXF_TRY(make_request(row, arguments, count, &request));
    if (!read)
        return PXF_REFUSE("%s: `read` is NULL", name);
    return pxf_direct_measure(&request, read, user);
}
