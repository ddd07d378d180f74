/* Runs a parsed expression, which adds its operations to a pipeline. The table of operations checks
 * the arguments and does the arithmetic on plain numbers; here its errors only gain a caret. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "expr/item.h"
#include "expr/names.h"
#include "run/pipeline.h"

typedef struct machine {
    const char *text;
    pxf_pipeline *pipeline;
    pxf_item *variables;
    pxf_item *top; /* one past the last item on the stack */
    pxf_sequence *sequences;
    uint64_t matrices; /* see pxf_parse_arrays */
} machine;

static pxf_kind kind_of(const pxf_item *item)
{
    pxf_value_info info = {0};
    return item->value.pipeline && pxf_describe(item->value, &info) == PXF_OK ? info.kind : 0;
}

static pxf_status make_sequence(machine *m, const pxf_instruction *step, pxf_item *out)
{
    size_t count = (size_t)step->number;
    pxf_sequence *sequence = malloc(sizeof *sequence + count * sizeof(pxf_item));
    if (!sequence)
        return PXF_OUT_OF_MEMORY();
    *sequence = (pxf_sequence){.older = m->sequences, .size = count, .depth = 1, .count = count};
    out->sequence = m->sequences = sequence;
    m->top -= count;
    for (size_t i = 0; i < count; i++) {
        const pxf_sequence *inner = m->top[i].sequence;
        sequence->items[i] = m->top[i];
        sequence->size += inner ? inner->size : 0;
        if (inner && inner->depth >= sequence->depth)
            sequence->depth = inner->depth + 1;
    }
    /* Steps such as t = (t, t) grow past anything that the text itself could spell. */
    if (sequence->size > PXF_MAX_EXPRESSION || sequence->depth > PXF_MAX_NESTING)
        return PXF_FAIL_AT(PXF_TOO_LARGE, m->text, step->place,
                           "a list or tuple has at most %d items and %d levels of nesting",
                           PXF_MAX_EXPRESSION, PXF_MAX_NESTING);
    return PXF_OK;
}

/* To Python [1] * 3 is [1, 1, 1], and to the engine it is [3]. Neither should win in silence. */
static bool is_list_arithmetic(const pxf_instruction *step, const pxf_item *operands)
{
    bool any_list = false;
    for (int64_t i = 0; i < step->number; i++) {
        if (!operands[i].sequence && kind_of(&operands[i]) != PXF_NUMBERS)
            return false;
        any_list |= operands[i].sequence != NULL;
    }
    return any_list && step->operation->symbol;
}

static pxf_status add_images(machine *m, const pxf_operation *operation, const pxf_item *items,
                             size_t count, pxf_item *out)
{
    if (count == 1 && items->sequence) {
        count = items->sequence->count;
        items = items->sequence->items;
    }
    for (size_t i = 0; i < count; i++)
        if (!items[i].value.pipeline || items[i].keyword)
            return PXF_REFUSE_AT(m->text, items[i].span.start,
                                 "%s takes images by position, or one list of them",
                                 operation->name);
    pxf_argument *arguments = calloc(count + 1, sizeof *arguments);
    if (!arguments)
        return PXF_OUT_OF_MEMORY();
    for (size_t i = 0; i < count; i++) {
        arguments[i].value = items[i].value;
        out->uses |= items[i].uses;
    }
    out->value = pxf_call(m->pipeline, operation->name, arguments, count);
    out->stacked = true;
    free(arguments);
    return PXF_OK;
}

static pxf_status merge_many(machine *m, const pxf_item *items, size_t count, pxf_value *out)
{
    pxf_value *parts = calloc(count, sizeof *parts);
    pxf_status status = parts ? PXF_OK : PXF_OUT_OF_MEMORY();
    for (size_t i = 0; status == PXF_OK && i < count; i++) {
        pxf_sequence *list = items[i].sequence;
        if (items[i].keyword || !(list || items[i].value.pipeline))
            status = PXF_REFUSE_AT(m->text, items[i].span.start,
                                   "more than four operands of merge are images or numbers, and "
                                   "go by position");
        else if (list)
            status = pxf_sequence_to_value(m->text, m->pipeline, list, PXF_LIST_OF_NUMBERS);
        parts[i] = list ? list->value : items[i].value;
    }
    if (status == PXF_OK)
        *out = pxf_merge(parts, count);
    free(parts);
    return status;
}

/* The index is taken as it is now. */
static bool read_index(const pxf_item *item, int *out)
{
    double index = -1;
    if (item->keyword || kind_of(item) != PXF_NUMBERS)
        return false;
    if (pxf_read(item->value, NULL, &index, 1) != PXF_OK || !(fabs(index) <= INT_MAX))
        return false;
    pxf_value_fix(item->value);
    *out = (int)index;
    return *out == index;
}

static pxf_status pick_many(machine *m, const pxf_item *items, size_t count, pxf_value *out)
{
    if (!items->value.pipeline)
        return PXF_REFUSE_AT(m->text, items->span.start, "channels: `a` must be an image");
    int *indices = calloc(count, sizeof *indices);
    pxf_status status = indices ? PXF_OK : PXF_OUT_OF_MEMORY();
    for (size_t i = 1; status == PXF_OK && i < count; i++)
        if (!read_index(&items[i], &indices[i - 1]))
            status =
                PXF_REFUSE_AT(m->text, items[i].span.start,
                              "more than four indices of channels are plain whole numbers, and go "
                              "by position");
    if (status == PXF_OK)
        *out = pxf_channels(items->value, indices, count - 1);
    free(indices);
    return status;
}

/* `merge` or `channels`, with more arguments than pxf_call takes for it. */
static pxf_status add_channels(machine *m, const pxf_operation *operation, const pxf_item *items,
                               size_t count, pxf_item *out)
{
    for (size_t i = 0; i < count; i++) {
        out->stacked |= items[i].stacked;
        out->uses |= items[i].uses;
    }
    bool merges = strcmp(operation->name, "merge") == 0;
    return (merges ? merge_many : pick_many)(m, items, count, &out->value);
}

/* The parameter that the argument at that place in a call is for, or NULL. */
static const pxf_parameter *parameter_of(const pxf_operation *operation, const pxf_item *argument,
                                         int64_t place)
{
    for (int i = 0; i < pxf_parameter_count(operation); i++) {
        const pxf_parameter *parameter = &operation->parameters[i];
        if (argument->keyword ? strcmp(argument->keyword, parameter->name) == 0 : i == place)
            return parameter;
    }
    return NULL;
}

static pxf_list_use use_of(const pxf_parameter *parameter)
{
    if (parameter && parameter->is_table)
        return PXF_LIST_OF_ENTRIES;
    if (parameter && parameter->is_transform)
        return PXF_LIST_OF_MATRICES;
    return parameter && parameter->is_kernel ? PXF_LIST_OF_TAPS : PXF_LIST_OF_NUMBERS;
}

static bool chooses(const pxf_parameter *parameter, const char *text, const char *name,
                    const char *choice)
{
    return parameter && text && strcmp(parameter->name, name) == 0 && strcmp(text, choice) == 0;
}

/* An `axis` stays in the result, where `pool` takes it away. */
static void follow_choice(const pxf_parameter *parameter, const char *text, pxf_item *result)
{
    result->along_channels |= chooses(parameter, text, "axis", "channels");
    if (chooses(parameter, text, "pool", "batch") || chooses(parameter, text, "pool", "all")) {
        result->stacked = result->along_channels = false;
        result->uses = result->channels_from = 0;
    }
}

static bool is_in_group_of(const pxf_operation *operation, const char *name)
{
    return strcmp(operation->group, pxf_operation_find(name)->group) == 0;
}

static bool replaces_channels(const pxf_operation *operation)
{
    return is_in_group_of(operation, "gray");
}

/* Whether the call gave a matrix channels, where NumPy would broadcast along its columns. */
static bool meets_columns(const machine *m, const pxf_instruction *step,
                          const pxf_argument *arguments, const pxf_item *result)
{
    if (!m->matrices || result->uses & ~m->matrices || result->stacked || result->along_channels ||
        replaces_channels(step->operation) || is_in_group_of(step->operation, "outer"))
        return false;
    for (int i = 0; i < pxf_parameter_count(step->operation); i++)
        if (step->operation->parameters[i].kind > PXF_TAKES_IMAGE)
            return false;
    pxf_value_info info;
    for (int64_t i = 0; i < step->number; i++)
        if (arguments[i].value.pipeline && pxf_describe(arguments[i].value, &info) == PXF_OK &&
            info.kind == PXF_IMAGE && info.shape.channels > 1)
            return false;
    return pxf_describe(result->value, &info) == PXF_OK && info.kind == PXF_IMAGE &&
           info.shape.channels > 1 &&
           (info.shape.width == info.shape.channels || info.shape.width == 1);
}

static pxf_status call(machine *m, const pxf_instruction *step, pxf_item *out)
{
    pxf_argument arguments[PXF_MAX_PARAMETERS] = {0};
    char texts[PXF_MAX_PARAMETERS][80]; /* far longer than any type or choice */
    const pxf_item *items = m->top -= step->number;
    if (pxf_takes_images(step->operation))
        return add_images(m, step->operation, items, (size_t)step->number, out);
    if (step->number > pxf_parameter_count(step->operation) &&
        pxf_takes_many_channels(step->operation))
        return add_channels(m, step->operation, items, (size_t)step->number, out);
    if (is_list_arithmetic(step, items))
        return PXF_REFUSE_AT(m->text, step->place,
                             "there is no arithmetic on lists alone: write out each number");

    for (int i = 0; i < pxf_parameter_count(step->operation); i++)
        out->stacked |= step->operation->parameters[i].makes_batch;
    for (int64_t i = 0; i < step->number; i++) {
        out->stacked |= items[i].stacked;
        out->uses |= items[i].uses;
        pxf_list_use use = use_of(parameter_of(step->operation, &items[i], i));
        if (!replaces_channels(step->operation) && use != PXF_LIST_OF_TAPS &&
            use != PXF_LIST_OF_MATRICES) {
            out->channels_from |= items[i].channels_from;
            out->along_channels |= items[i].along_channels;
        }
        arguments[i] = (pxf_argument){.name = items[i].keyword, .value = items[i].value};
        if (items[i].sequence) {
            PXF_TRY(pxf_sequence_to_value(m->text, m->pipeline, items[i].sequence, use));
            arguments[i].value = items[i].sequence->value;
        } else if (items[i].text.start) {
            snprintf(texts[i], sizeof texts[i], "%.*s", PXF_SPAN_ARGUMENTS(items[i].text));
            arguments[i].text = texts[i];
        }
    }
    for (int64_t i = 0; i < step->number; i++)
        follow_choice(parameter_of(step->operation, &items[i], i), arguments[i].text, out);
    out->value = pxf_call(m->pipeline, step->operation->name, arguments, (size_t)step->number);
    if (meets_columns(m, step, arguments, out))
        out->value = pxf_channels_to_columns(out->value);
    return PXF_OK;
}

static pxf_status measure(machine *m, const pxf_instruction *step, pxf_item *out)
{
    const pxf_item *image = --m->top;
    if (kind_of(image) != PXF_IMAGE)
        return PXF_REFUSE_AT(m->text, step->place, "only an image has a width and a height");
    out->value = (step->code == PXF_CODE_WIDTH ? pxf_width : pxf_height)(image->value);
    if (kind_of(out) == PXF_STATISTIC) { /* mixed sizes have a number for each image */
        out->stacked = image->stacked;
        out->uses = image->uses;
    }
    return PXF_OK;
}

/* The numbers of a flat list, such as letterbox_map's, are taken as they are now. */
static pxf_status unpack_numbers(machine *m, const pxf_item *list, size_t count)
{
    pxf_value_fix(list->value);
    double *numbers = calloc(count, sizeof *numbers);
    pxf_status status = numbers ? pxf_read(list->value, NULL, numbers, count) : PXF_OUT_OF_MEMORY();
    while (status == PXF_OK && count > 0)
        *m->top++ = (pxf_item){pxf_real(m->pipeline, numbers[--count]), .span = list->span};
    free(numbers);
    return status;
}

static pxf_status unpack(machine *m, const pxf_instruction *step)
{
    const pxf_item whole = *--m->top;
    pxf_value_info info = {0};
    if (whole.value.pipeline)
        PXF_TRY(pxf_describe(whole.value, &info));
    bool reals = info.kind == PXF_NUMBERS && info.shape.type == PXF_F64;
    size_t count = whole.sequence ? whole.sequence->count : reals ? (size_t)info.shape.channels : 1;
    if (count != (size_t)step->number)
        return PXF_REFUSE_AT(m->text, step->place, "there are %zu names for %zu value%s",
                             (size_t)step->number, count, count == 1 ? "" : "s");
    if (!whole.sequence)
        return unpack_numbers(m, &whole, count);
    while (count > 0)
        *m->top++ = whole.sequence->items[--count];
    return PXF_OK;
}

static pxf_status execute(machine *m, const pxf_instruction *step)
{
    pxf_item item = {0};
    switch (step->code) {
    case PXF_CODE_INTEGER:
        item.value = pxf_int(m->pipeline, step->number);
        break;
    case PXF_CODE_REAL:
        item.value = pxf_real(m->pipeline, step->real);
        break;
    case PXF_CODE_BOOL:
        item.value = pxf_bool(m->pipeline, step->number != 0);
        break;
    case PXF_CODE_TEXT:
        item.text = step->text;
        break;
    case PXF_CODE_NONE:
        break;
    case PXF_CODE_LOAD:
        item = m->variables[step->number];
        break;
    case PXF_CODE_STORE:
        m->variables[step->number] = *--m->top;
        return PXF_OK;
    case PXF_CODE_KEYWORD:
        m->top[-1].keyword = step->keyword;
        return PXF_OK;
    case PXF_CODE_SEQUENCE:
        PXF_TRY(make_sequence(m, step, &item));
        break;
    case PXF_CODE_UNPACK:
        return unpack(m, step);
    case PXF_CODE_CALL:
        PXF_TRY(call(m, step, &item));
        break;
    case PXF_CODE_WIDTH:
    case PXF_CODE_HEIGHT:
        PXF_TRY(measure(m, step, &item));
        break;
    }
    item.span = step->span;
    *m->top++ = item;

    pxf_status status = pxf_pipeline_status(m->pipeline);
    if (status != PXF_OK)
        return PXF_FAIL_AT(status, m->text, step->place, "%s", pxf_pipeline_error(m->pipeline));
    return PXF_OK;
}

/* The items of tuples are taken from `spare`, so that the whole result is one block. */
static pxf_status export(const char *text, const pxf_item *item, pxf_result *out,
                         pxf_result **spare)
{
    *out = (pxf_result){.value = item->value,
                        .start = (size_t)(item->span.start - text),
                        .length = item->span.length,
                        .stacked = item->stacked,
                        .along_channels = item->along_channels,
                        .uses = item->uses,
                        .channels_from = item->channels_from};
    if (item->value.pipeline)
        return PXF_OK;
    if (!item->sequence)
        return PXF_REFUSE_AT(text, item->span.start,
                             "a result is an image, a statistic, a number or a tuple of them");
    out->is_tuple = true;
    out->count = item->sequence->count;
    out->items = *spare;
    *spare += out->count;
    for (size_t i = 0; i < out->count; i++)
        PXF_TRY(export(text, &item->sequence->items[i], &out->items[i], spare));
    return PXF_OK;
}

static pxf_status run(machine *m, const pxf_program *program, const pxf_named_value *names,
                      size_t count, pxf_result **out)
{
    for (size_t i = 0; i < count; i++) {
        if (names[i].value.pipeline != m->pipeline)
            return PXF_REFUSE("the value named '%s' is not from this pipeline", names[i].name);
        m->variables[i] =
            (pxf_item){names[i].value, .uses = PXF_NAME_BIT(i), .channels_from = PXF_NAME_BIT(i)};
    }
    for (size_t i = 0; i < program->count; i++)
        PXF_TRY(execute(m, &program->instructions[i]));

    const pxf_item *result = m->top - 1;
    *out = calloc(1 + (result->sequence ? result->sequence->size : 0), sizeof **out);
    if (!*out)
        return PXF_OUT_OF_MEMORY();
    pxf_result *spare = *out + 1;
    return export(m->text, result, *out, &spare);
}

pxf_status pxf_parse(pxf_pipeline *pipeline, const char *text, const pxf_named_value *names,
                     size_t count, pxf_result **out)
{
    return pxf_parse_arrays(pipeline, text, names, count, 0, out);
}

pxf_status pxf_parse_arrays(pxf_pipeline *pipeline, const char *text, const pxf_named_value *names,
                            size_t count, uint64_t matrices, pxf_result **out)
{
    if (!out)
        return PXF_REFUSE("pxf_parse: out is NULL");
    *out = NULL;
    if (pxf_pipeline_status(pipeline) != PXF_OK)
        return pxf_fail(pxf_pipeline_status(pipeline), "%s", pxf_pipeline_error(pipeline));
    pxf_program program;
    PXF_TRY(pxf_program_parse(text, names, count, &program));

    /* The variables, then the stack. Each item on it has an instruction that made it, or
     * that will store it. */
    pxf_item *items = calloc(program.variables + program.count, sizeof *items);
    machine m = {.text = text, .pipeline = pipeline, .variables = items, .matrices = matrices};
    m.top = items ? items + program.variables : NULL;
    pxf_status status = items ? run(&m, &program, names, count, out) : PXF_OUT_OF_MEMORY();

    while (m.sequences) {
        pxf_sequence *newest = m.sequences;
        m.sequences = newest->older;
        free(newest);
    }
    free(items);
    free(program.instructions);
    if (status != PXF_OK)
        pxf_result_free(out);
    return status;
}

void pxf_result_free(pxf_result **result)
{
    if (result) {
        free(*result);
        *result = NULL;
    }
}
