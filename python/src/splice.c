/* A deferred value keeps its steps in a trace of its own. They join the trace of each call that
 * uses it, so that they fuse with that call. */
#include "splice.h"

enum { UNUSED = -2, NEEDED = -1 };

/* A bit for each word of the form that is a step. */
static uint32_t operands_of(const py_form *form)
{
    if (form->kind == STEP_ALIAS)
        return 1U << ALIAS_STEP;
    if (form->kind == STEP_PART)
        return 1U << PART_IMAGE_STEP | (form->words[PART_PLACE] > 0 ? 1U << PART_PREVIOUS_STEP : 0);
    uint32_t operands = form->given;
    for (int i = 0; form->given >> i; i++)
        if (form->operation->parameters[i].kind > PXF_TAKES_IMAGES)
            operands &= ~(1U << i);
    return operands;
}

static int32_t find_step(const py_trace *trace, uint64_t identity)
{
    for (int32_t i = trace->count; i-- > 0;)
        if (trace->contents[i].identity == identity)
            return i;
    return NEEDED;
}

/* Gives each step up to `last` its place in `trace`, or else NEEDED or UNUSED. */
static void find_places(const py_trace *trace, const py_trace *from, int32_t last, int32_t *places)
{
    for (int32_t i = 0; i <= last; i++)
        places[i] = i < last ? UNUSED : NEEDED;
    for (int32_t i = last; i >= 0; i--) {
        if (places[i] == UNUSED || (places[i] = find_step(trace, from->contents[i].identity)) >= 0)
            continue;
        uint32_t operands = operands_of(&from->forms[i]);
        for (int w = 0; operands >> w; w++)
            if (operands >> w & 1)
                places[from->forms[i].words[w]] = NEEDED;
    }
}

int32_t pxf_py_splice(py_trace *trace, const py_trace *from, int32_t step)
{
    int32_t *places = calloc((size_t)step + 1, sizeof *places);
    if (!places) {
        PyErr_NoMemory();
        return -1;
    }
    find_places(trace, from, step, places);
    for (int32_t i = 0; i <= step; i++) {
        if (places[i] != NEEDED)
            continue;
        py_form form = from->forms[i];
        uint32_t operands = operands_of(&form);
        for (int w = 0; operands >> w; w++)
            if (operands >> w & 1)
                form.words[w] = places[form.words[w]];
        if ((places[i] = pxf_py_trace_again(trace, &form, from->contents[i])) < 0)
            break;
    }
    trace->has_lists |= from->has_lists;
    trace->has_kernels |= from->has_kernels;
    step = places[step];
    free(places);
    return step;
}
