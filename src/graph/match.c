/* Matching a call's arguments with an operation's parameters, as Python would. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "graph/graph.h"
#include "ops/parameters.h"
#include "ops/row.h"

static pxf_status match_choice(const pxf_parameter *parameter, const char *text, int64_t *out)
{
    char choices[128] = "";
    for (int i = 0; parameter->choices[i]; i++) {
        *out = i;
        if (text && strcmp(text, parameter->choices[i]) == 0)
            return PXF_OK;
        size_t used = strlen(choices);
        const char *separator = i == 0 ? "" : parameter->choices[i + 1] ? ", " : " or ";
        snprintf(choices + used, sizeof choices - used, "%s\"%s\"", separator,
                 parameter->choices[i]);
    }
    if (!text)
        return PXF_REFUSE("`%s` must be %s", parameter->name, choices);
    return PXF_REFUSE("unknown `%s` \"%.80s\"; use %s", parameter->name, text, choices);
}

static pxf_status match_type(const pxf_parameter *parameter, const char *text, int64_t *out)
{
    *out = pxf_type_from_name(text);
    if (*out)
        return PXF_OK;
    return PXF_REFUSE("`%s` must be bool, u8, i8, u16, i16, u32, i32, i64, f16, bf16, f32 or f64",
                      parameter->name);
}

static bool is_whole(double number)
{
    return number == floor(number) && fabs(number) <= 0x1p53;
}

/* An integer or a flag is the number that its node holds now. */
static pxf_status match_number(pxf_graph *graph, const pxf_parameter *parameter, pxf_node *node,
                               int64_t *out)
{
    const pxf_lowered *value = &node->lowered;
    bool flag = parameter->kind == PXF_TAKES_FLAG;
    bool is_number = value->info.kind == PXF_NUMBERS && !value->flat_list;
    bool is_float = value->info.shape.type == PXF_F64;
    pxf_ir_number number = graph->ir.params.items[is_number ? value->first_param : 0];
    if (!is_number || (is_float && (flag || !is_whole(number.f))))
        return PXF_REFUSE("`%s` must be %s", parameter->name,
                          flag ? "True or False"
                               : "a plain whole number, such as 320 or round(a.width / 2)");
    *out = is_float ? (int64_t)number.f : number.i;
    pxf_graph_fix(graph, node);
    if (flag && *out != 0 && *out != 1)
        return PXF_REFUSE("`%s` is %" PRId64 "; it must be True or False", parameter->name, *out);
    return PXF_OK;
}

static pxf_status match_argument(pxf_graph *graph, const pxf_parameter *parameter,
                                 const pxf_argument *argument, int64_t *out)
{
    if (parameter->kind == PXF_TAKES_CHOICE)
        return match_choice(parameter, argument->text, out);
    if (parameter->kind == PXF_TAKES_TYPE)
        return match_type(parameter, argument->text, out);
    if (argument->text)
        return PXF_REFUSE("`%s` cannot be text or a type", parameter->name);
    *out = argument->value.id - 1;
    if (parameter->kind == PXF_TAKES_INTEGER || parameter->kind == PXF_TAKES_FLAG)
        return match_number(graph, parameter, &graph->nodes.items[*out], out);
    return PXF_OK;
}

static pxf_status find_parameter(const pxf_operation *operation, const char *name, int *out)
{
    char names[128] = "";
    for (*out = 0; *out < pxf_parameter_count(operation); ++*out) {
        if (strcmp(name, operation->parameters[*out].name) == 0)
            return PXF_OK;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                 operation->parameters[*out].name);
    }
    return PXF_REFUSE("there is no argument `%.80s`; it takes %s", name, names);
}

static pxf_status match_arguments(pxf_graph *graph, const pxf_argument *arguments, size_t count,
                                  pxf_node *node)
{
    const pxf_operation *operation = &node->op->doc;
    int parameters = pxf_parameter_count(operation);
    for (size_t i = 0; i < count; i++) {
        int arg_index = (int)i;
        bool is_empty = !arguments[i].text && arguments[i].value.id == 0;
        if (arguments[i].name)
            PXF_TRY(find_parameter(operation, arguments[i].name, &arg_index));
        else if (i >= (size_t)parameters && !is_empty)
            return PXF_REFUSE("it takes at most %d argument%s, not %zu", parameters,
                              parameters == 1 ? "" : "s", count);
        if (is_empty)
            continue;
        const pxf_parameter *parameter = &operation->parameters[arg_index];
        if (node->given & 1U << arg_index)
            return PXF_REFUSE("`%s` is given twice", parameter->name);
        PXF_TRY(match_argument(graph, parameter, &arguments[i], &node->args[arg_index]));
        node->given |= 1U << arg_index;
    }
    for (int arg_index = 0; arg_index < parameters; arg_index++)
        if (!(node->given & 1U << arg_index) && !operation->parameters[arg_index].optional)
            return PXF_REFUSE("`%s` is missing", operation->parameters[arg_index].name);
    return PXF_OK;
}

static pxf_status match_images(pxf_graph *graph, const pxf_argument *arguments, size_t count,
                               pxf_node *node)
{
    const pxf_parameter *parameter = node->op->doc.parameters;
    if (count == 0)
        return PXF_REFUSE("`%s` is missing; give one or more", parameter->name);
    if (count > PXF_MAX_NODES)
        return pxf_fail(PXF_TOO_LARGE, "`%s` are %zu, and the limit is 10,000", parameter->name,
                        count);
    int64_t *nodes = malloc(count * sizeof *nodes);
    if (!nodes)
        return PXF_OUT_OF_MEMORY();
    node->copy = (pxf_bytes){nodes, count * sizeof *nodes};
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].name)
            return PXF_REFUSE("it takes `%s` by position, not as `%.80s`", parameter->name,
                              arguments[i].name);
        if (!arguments[i].text && arguments[i].value.id == 0)
            return PXF_REFUSE("number %zu of `%s` is missing", i + 1, parameter->name);
        PXF_TRY(match_argument(graph, parameter, &arguments[i], &nodes[i]));
    }
    return PXF_OK;
}

pxf_status pxf_graph_match(pxf_graph *graph, const char *name, const pxf_argument *arguments,
                           size_t count, pxf_node *out)
{
    const pxf_op *op = (const pxf_op *)pxf_operation_find(name);
    for (int axis = 0; name && axis < 2; axis++)
        op = strcmp(name, pxf_size_ops[axis].doc.name) == 0 ? &pxf_size_ops[axis] : op;
    if (!op)
        return PXF_REFUSE("there is no operation called '%.80s'", name ? name : "");
    PXF_TRY(pxf_graph_lower(graph));
    *out = (pxf_node){.role = op == pxf_batch_ops ? PXF_NODE_BATCH : PXF_NODE_OPERATION, .op = op};
    bool many = pxf_takes_images(&op->doc);
    pxf_status status = (many ? match_images : match_arguments)(graph, arguments, count, out);
    return status == PXF_OK ? PXF_OK : pxf_fail(status, "%s: %s", name, pxf_last_error());
}
