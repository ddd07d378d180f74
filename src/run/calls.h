/* For writing the typed C calls, each of which only spells out a pxf_call. */
#ifndef PXF_RUN_CALLS_H
#define PXF_RUN_CALLS_H

#include "pixfuse/operations.h"
#include "pixfuse/table.h"

/* As pxf_call, in the pipeline of the first argument that has one. */
static inline pxf_value pxf_call_beside(const char *name, const pxf_argument *arguments,
                                        size_t count)
{
    pxf_pipeline *pipeline = NULL;
    for (size_t i = 0; !pipeline && i < count; i++)
        pipeline = arguments[i].value.pipeline;
    return pxf_call(pipeline, name, arguments, count);
}

#define CALL(name, ...)                                        \
    pxf_call_beside(name, (const pxf_argument[]){__VA_ARGS__}, \
                    sizeof((const pxf_argument[]){__VA_ARGS__}) / sizeof(pxf_argument))

// clang-format off
#define V(given) {.value = (given)}
#define TEXT(given) {.text = (given)}
// clang-format on

/* Choice `index` of an operation's parameter; -1 leaves it out. A number that is no choice becomes
 * a text that is none, which the call then reports. */
static inline const char *pxf_choice_text(const char *name, int arg_index, int64_t index)
{
    const char *const *choices = pxf_operation_find(name)->parameters[arg_index].choices;
    for (int64_t i = 0; choices[i]; i++)
        if (i == index)
            return choices[i];
    return index == -1 ? NULL : "?";
}

/* All rows list the borders alike. */
static inline const char *pxf_border_text(pxf_border border)
{
    return pxf_choice_text("laplacian", 1, (int64_t)border - PXF_BORDER_REFLECT);
}

#define BORDER_AND_FILL(given) TEXT(pxf_border_text((given).border)), V((given).fill)

/* An integer of a params struct, where 0 leaves the argument out. */
static inline pxf_value pxf_optional_int(pxf_pipeline *pipeline, int32_t number)
{
    return number ? pxf_int(pipeline, number) : PXF_NONE;
}

#endif
