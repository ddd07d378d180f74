/* The pipeline of a plan: built from the steps of one trace, then bound to those of others. */
#include "pipeline.h"

#include "plans.h"

static pxf_list list_of(const pxf_image *rows)
{
    return (pxf_list){rows->data, rows->offset, rows->device,
                      rows->type, rows->height, rows->width};
}

static pxf_status describe_results(py_plan *plan)
{
    pxf_status status = pxf_pipeline_status(plan->entry.pipeline);
    if (status != PXF_OK)
        return pxf_fail(status, "%s", pxf_pipeline_error(plan->entry.pipeline));
    for (int32_t i = 0; status == PXF_OK && i < plan->result_count; i++)
        status = pxf_describe(plan->results[i].value, &plan->results[i].info);
    return status;
}

/* ---- Building ---- */

static pxf_value add_numbers(pxf_pipeline *pipeline, const py_form *form,
                             const py_contents *contents)
{
    bool real = form->words[NUMBERS_TYPE] == PXF_F64;
    size_t count = (size_t)form->words[NUMBERS_COUNT];
    if (contents->numbers)
        return real ? pxf_reals(pipeline, &contents->numbers->real, count)
                    : pxf_ints(pipeline, &contents->numbers->integer, count);
    if (form->words[NUMBERS_TYPE] == PXF_BOOL)
        return pxf_bool(pipeline, contents->number.integer);
    return real ? pxf_real(pipeline, contents->number.real)
                : pxf_int(pipeline, contents->number.integer);
}

static pxf_value add_call_of_parts(const py_plan *plan, const py_form *form)
{
    const py_form *part = &plan->forms[form->words[0]]; /* the last, of its one parameter */
    size_t count = (size_t)part->words[PART_PLACE] + 1;
    for (size_t i = count; i-- > 0; part = &plan->forms[part->words[PART_PREVIOUS_STEP]])
        plan->parts[i] = (pxf_argument){.value = plan->values[part->words[PART_IMAGE_STEP]]};
    return pxf_call(plan->entry.pipeline, form->operation->name, plan->parts, count);
}

static pxf_value add_call(const py_plan *plan, const py_form *form)
{
    if (form->operation->parameters[0].kind == PXF_TAKES_IMAGES)
        return add_call_of_parts(plan, form);
    pxf_argument arguments[PXF_MAX_PARAMETERS] = {0};
    size_t count = 0;
    for (; form->given >> count; count++) {
        const pxf_parameter *parameter = &form->operation->parameters[count];
        int64_t word = form->words[count];
        if (!(form->given >> count & 1))
            continue;
        if (parameter->kind == PXF_TAKES_CHOICE)
            arguments[count].text = parameter->choices[word];
        else if (parameter->kind == PXF_TAKES_TYPE)
            arguments[count].text = pxf_type_name((pxf_type)word);
        else if (parameter->kind >= PXF_TAKES_INTEGER)
            arguments[count].value = pxf_int(plan->entry.pipeline, word);
        else
            arguments[count].value = plan->values[word];
    }
    return pxf_call(plan->entry.pipeline, form->operation->name, arguments, count);
}

pxf_value pxf_py_add_step(py_plan *plan, const py_form *form, const py_contents *contents)
{
    pxf_list list;
    switch (form->kind) {
    case STEP_IMAGE:
        return pxf_input(plan->entry.pipeline, &contents->image->pixels);
    case STEP_BATCH:
        return pxf_input_batch(plan->entry.pipeline, contents->batch->pixels,
                               (size_t)contents->batch->shape.batch);
    case STEP_LIST:
        list = list_of(&contents->image->pixels);
        return pxf_input_list(plan->entry.pipeline, &list);
    case STEP_NUMBERS:
        return add_numbers(plan->entry.pipeline, form, contents);
    case STEP_CALL:
        return add_call(plan, form);
    case STEP_ALIAS:
        return plan->values[form->words[ALIAS_STEP]];
    case STEP_PART:
        return PXF_NONE;
    default:
        plan->results[plan->result_count++] = (py_result){
            plan->values[form->words[RESULT_STEP]], .step = (int32_t)form->words[RESULT_STEP]};
        return PXF_NONE;
    }
}

/* Counts the values in a result, and lists them too unless `out` is NULL. */
static int32_t flatten(const pxf_result *result, py_result *out)
{
    if (!result->is_tuple && out)
        *out = (py_result){result->value, .parsed = result};
    int32_t count = !result->is_tuple;
    for (size_t i = 0; result->is_tuple && i < result->count; i++)
        count += flatten(&result->items[i], out ? out + count : NULL);
    return count;
}

/* A bit for each name of an expression that is a matrix. Names that share a bit must all be. */
static uint64_t matrices_of(const py_plan *plan)
{
    uint64_t others = 0;
    size_t name = 0;
    for (int32_t i = 0; i < plan->count; i++) {
        if (plan->forms[i].kind == STEP_RESULT) {
            others |= plan->forms[i].words[RESULT_IS_MATRIX] ? 0 : PXF_NAME_BIT(name);
            name++;
        }
    }
    return ~others;
}

/* With a second text, the first sees only its own image, and gives the image of the second. */
static pxf_status parse(py_plan *plan, const char *text, const char *second, pxf_named_value *names)
{
    size_t count = (size_t)plan->result_count;
    pxf_status status = pxf_parse_arrays(plan->entry.pipeline, text, names, second ? 1 : count,
                                         matrices_of(plan), &plan->parsed);
    if (status != PXF_OK || !second)
        return status;
    pxf_value_info info = {0};
    names[0].value = plan->parsed->value;
    if (!plan->parsed->is_tuple)
        status = pxf_describe(names[0].value, &info);
    pxf_result_free(&plan->parsed);
    if (status == PXF_OK && info.kind != PXF_IMAGE)
        return pxf_fail(PXF_INVALID, "`expr` must give one image, which is then measured");
    return status == PXF_OK ? pxf_parse(plan->entry.pipeline, second, names, count, &plan->parsed)
                            : status;
}

/* The results so far are the values that the expression names. Its own replace them. */
static pxf_status add_expression(py_plan *plan)
{
    pxf_named_value *names = calloc((size_t)plan->result_count + 1, sizeof *names);
    if (!names)
        return pxf_fail(PXF_NO_MEMORY, "out of memory");
    const char *text = PyBytes_AsString(plan->expression), *name = text;
    for (int32_t i = 0; i < plan->result_count; i++) {
        name += strlen(name) + 1;
        names[i] = (pxf_named_value){name, plan->results[i].value};
    }
    const char *second = name + strlen(name) + 1, *end = text + PyBytes_Size(plan->expression);
    pxf_status status = parse(plan, text, second < end ? second : NULL, names);
    free(names);
    if (status != PXF_OK)
        return status;
    free(plan->results);
    plan->results = calloc((size_t)flatten(plan->parsed, NULL) + 1, sizeof *plan->results);
    if (!plan->results)
        return pxf_fail(PXF_NO_MEMORY, "out of memory");
    plan->result_count = flatten(plan->parsed, plan->results);
    return PXF_OK;
}

bool pxf_py_reserve_steps(py_plan *plan, size_t count)
{
    py_form *forms = realloc(plan->forms, count * sizeof *forms);
    plan->forms = forms ? forms : plan->forms;
    pxf_value *values = realloc(plan->values, count * sizeof *values);
    plan->values = values ? values : plan->values;
    pxf_argument *parts = realloc(plan->parts, count * sizeof *parts);
    plan->parts = parts ? parts : plan->parts;
    py_result *results = realloc(plan->results, count * sizeof *results);
    plan->results = results ? results : plan->results;
    return forms && values && parts && results;
}

static pxf_status build_plan(py_plan *plan, const py_trace *trace)
{
    plan->count = trace->count;
    plan->expression = Py_XNewRef(trace->expression);
    if (!pxf_py_reserve_steps(plan, (size_t)trace->count + 1))
        return pxf_fail(PXF_NO_MEMORY, "out of memory");
    for (int32_t i = 0; i < trace->count; i++) {
        plan->forms[i] = trace->forms[i];
        plan->values[i] = pxf_py_add_step(plan, &trace->forms[i], &trace->contents[i]);
    }
    pxf_status status = plan->expression ? add_expression(plan) : PXF_OK;
    return status == PXF_OK ? describe_results(plan) : status;
}

/* ---- Binding again ---- */

void pxf_py_set_numbers(pxf_value value, const py_form *form, const py_contents *contents)
{
    bool real = form->words[NUMBERS_TYPE] == PXF_F64;
    if (contents->numbers && real)
        pxf_set_reals(value, &contents->numbers->real, (size_t)form->words[NUMBERS_COUNT]);
    else if (contents->numbers)
        pxf_set_ints(value, &contents->numbers->integer, (size_t)form->words[NUMBERS_COUNT]);
    else if (real)
        pxf_set_real(value, contents->number.real);
    else if (form->words[NUMBERS_TYPE] == PXF_I64)
        pxf_set_int(value, contents->number.integer);
}

static pxf_status bind_plan(py_plan *plan, const py_trace *trace)
{
    for (int32_t i = 0; i < plan->count; i++) {
        const py_contents *contents = &trace->contents[i];
        if (plan->forms[i].kind == STEP_IMAGE) {
            pxf_bind(plan->values[i], &contents->image->pixels);
        } else if (plan->forms[i].kind == STEP_BATCH) {
            pxf_bind_batch(plan->values[i], contents->batch->pixels,
                           (size_t)contents->batch->shape.batch);
        } else if (plan->forms[i].kind == STEP_NUMBERS) {
            pxf_py_set_numbers(plan->values[i], &plan->forms[i], contents);
        } else if (plan->forms[i].kind == STEP_LIST) {
            pxf_list list = list_of(&contents->image->pixels);
            pxf_bind_list(plan->values[i], &list);
        }
    }
    return describe_results(plan);
}

/* ---- Finding it in the cache ---- */

typedef struct plan_key {
    uint64_t hash;
    const py_trace *trace;
} plan_key;

static uint64_t hash_of(const py_trace *trace)
{
    uint64_t hash = 0;
    for (int32_t i = 0; i < trace->count; i++) {
        const py_form *form = &trace->forms[i];
        uint64_t sum = (uintptr_t)form->operation + form->given;
        for (int w = 0; w < PXF_MAX_PARAMETERS; w++)
            sum += (uint64_t)form->words[w] << (5 * w);
        hash = (hash ^ sum) * HASH_FACTOR;
    }
    return hash;
}

/* They are bytes. This runs under the cache's lock, where no Python code may. */
static bool same_expression(PyObject *a, PyObject *b)
{
    if (!a || !b)
        return a == b;
    Py_ssize_t size = PyBytes_Size(a);
    return size == PyBytes_Size(b) &&
           memcmp(PyBytes_AsString(a), PyBytes_AsString(b), (size_t)size) == 0;
}

static bool has_key(const pxf_cache_entry *entry, const void *wanted)
{
    const py_plan *plan = (const py_plan *)entry;
    const plan_key *key = wanted;
    return plan->hash == key->hash && !plan->marks && plan->count == key->trace->count &&
           memcmp(plan->forms, key->trace->forms, (size_t)plan->count * sizeof(py_form)) == 0 &&
           same_expression(plan->expression, key->trace->expression);
}

py_plan *pxf_py_take_plan(const py_trace *trace)
{
    const plan_key key = {hash_of(trace), trace};
    py_plan *plan = pxf_py_find_plan(trace->device, trace->stream.handle, has_key, &key);
    if (plan) {
        if (bind_plan(plan, trace) == PXF_OK)
            return plan;
        /* A number is wrong, or is fixed in the plan, or has changed the type of an output. */
        pxf_py_destroy_plan(plan);
    }
    if (!(plan = pxf_py_new_plan(trace->device, trace->stream)))
        return NULL;
    plan->hash = key.hash;
    if (pxf_py_check(build_plan(plan, trace)))
        return plan;
    pxf_py_destroy_plan(plan);
    return NULL;
}
