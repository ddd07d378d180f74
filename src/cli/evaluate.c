#include "cli/evaluate.h"

#include "cli/memory.h"

bool pxf_cli_store(const pxf_value *values, pxf_image *out, size_t count, cli_report *report)
{
    for (size_t i = 0; i < count; i++) {
        if (!pxf_cli_check(report, pxf_image_alloc_for(values[i], NULL, &out[i])))
            return false;
        pxf_output(values[i], &out[i]);
    }
    return pxf_cli_check(report, pxf_run(values[0].pipeline, NULL));
}

pxf_value pxf_cli_expression(pxf_value a, pxf_value b, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = pxf_cli_vformat(format, arguments);
    va_end(arguments);

    pxf_named_value names[] = {{"a", a}, {"b", b}};
    pxf_result *result = NULL;
    pxf_value value = {.pipeline = a.pipeline}; /* as from a call that failed */
    if (pxf_parse(a.pipeline, text, names, b.pipeline ? 2 : 1, &result) == PXF_OK)
        value = result->value;
    pxf_result_free(&result);
    free(text);
    return value;
}
