/* How the help and the documents spell an option, an operation and its parameters. */
#include <string.h>

#include "cli/help.h"
#include "cli/memory.h"

/* Frees `text`, and returns it with more added. */
static char *append(char *text, const char *first, const char *second)
{
    char *longer = pxf_cli_format("%s%s%s", text ? text : "", first, second);
    free(text);
    return longer;
}

const pxf_parameter *pxf_cli_parameters_end(const pxf_operation *operation)
{
    const pxf_parameter *end = operation->parameters;
    while (end < operation->parameters + PXF_MAX_PARAMETERS && end->name)
        end++;
    return end;
}

char *pxf_cli_signature(const pxf_operation *operation)
{
    char *text = append(NULL, operation->name, "(");
    for (const pxf_parameter *p = operation->parameters; p < pxf_cli_parameters_end(operation);
         p++) {
        const char *before = p == operation->parameters ? "" : ", ";
        text = append(text, p->kind == PXF_TAKES_IMAGES ? "*" : before, p->name);
        if (p->optional)
            text = append(text, "=", p->fallback ? p->fallback : "None");
    }
    return append(text, ")", "");
}

char *pxf_cli_choices(const pxf_parameter *parameter)
{
    char *text = NULL;
    for (const char *const *choice = parameter->choices; choice && *choice; choice++) {
        if (text)
            text = append(text, choice[1] ? ", " : " or ", "");
        text = append(append(text, "\"", *choice), "\"", "");
    }
    return text;
}

char *pxf_cli_option_heading(cli_option option)
{
    const cli_option_row *row = &pxf_cli_option_rows[option];
    char *text = append(row->letter ? append(NULL, row->letter, ", ") : NULL, row->name, "");
    return row->value ? append(text, " ", row->value) : text;
}

bool pxf_cli_starts_group(size_t index)
{
    return index == 0 ||
           strcmp(pxf_operation_at(index)->group, pxf_operation_at(index - 1)->group) != 0;
}
