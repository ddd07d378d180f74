/* The engine knows images and channels, where Python's users know arrays and axes. This follows
 * each step as an array, so that a result has the shape that NumPy would give it. */
#include "shapes.h"

#include "sketch.h"

static bool is_named(const pxf_parameter *parameter, const char *name)
{
    return parameter->name[0] == name[0] && strcmp(parameter->name, name) == 0;
}

static bool pools_batch(const pxf_parameter *pool, int64_t choice)
{
    return strcmp(pool->choices[choice], "batch") == 0 || strcmp(pool->choices[choice], "all") == 0;
}

/* The operations of `gray`'s group make new channels, and a single one of those has no axis. */
static bool picks_channels(const pxf_operation *row)
{
    static const char *group;
    if (!group)
        group = pxf_operation_find("gray")->group;
    return strcmp(row->group, group) == 0;
}

void pxf_py_finish_outline(const py_form *form, py_outline *outline)
{
    const pxf_parameter *parameters = form->operation->parameters;
    for (int i = 0; i < PXF_MAX_PARAMETERS && parameters[i].name; i++) {
        bool given = form->given >> i & 1;
        if (parameters[i].makes_batch || parameters[i].kind == PXF_TAKES_IMAGES)
            outline->axes |= BATCH_AXIS;
        if (parameters[i].kind == PXF_TAKES_INTEGER && is_named(&parameters[i], "width"))
            outline->may_be_narrow = form->words[i] <= PXF_FEW_CHANNELS;
        if (parameters[i].kind == PXF_TAKES_CHOICE && is_named(&parameters[i], "pool")) {
            bool pooled = given && pools_batch(&parameters[i], form->words[i]);
            *outline = (py_outline){.axes = pooled ? 0 : outline->axes & BATCH_AXIS};
        }
    }
    if ((outline->axes & CHANNEL_AXIS) && picks_channels(form->operation))
        outline->axes &= BATCH_AXIS;
}

/* ---- Numbers for each column ---- */

static bool takes_only_operands(const pxf_operation *row)
{
    for (int i = 0; i < PXF_MAX_PARAMETERS && row->parameters[i].name; i++)
        if (row->parameters[i].kind > PXF_TAKES_IMAGE)
            return false;
    return !picks_channels(row);
}

/* Whether an operand is a flat list or a statistic, which may have a number for each channel. */
static bool may_have_several_numbers(const py_trace *trace, const py_form *call)
{
    for (int i = 0; call->given >> i; i++) {
        if (!(call->given >> i & 1) || trace->contents[call->words[i]].outline.is_image)
            continue;
        const py_form *operand = &trace->forms[call->words[i]];
        if (operand->kind != STEP_NUMBERS || operand->words[NUMBERS_COUNT] > 1)
            return true;
    }
    return false;
}

/* Sets *out to whether the images are all (H, W), and W is 1 or the length of the numbers. */
static bool meets_columns(py_trace *trace, int32_t step, bool *out)
{
    const py_form call = trace->forms[step];
    pxf_value_info info;
    *out = false;
    for (int i = 0; call.given >> i; i++) {
        if (!(call.given >> i & 1) || !trace->contents[call.words[i]].outline.is_image)
            continue;
        if (!pxf_py_trace_describe(trace, (int32_t)call.words[i], &info))
            return false;
        if (info.shape.channels > 1)
            return true;
    }
    if (!pxf_py_trace_describe(trace, step, &info))
        return false;
    pxf_shape shape = info.shape;
    *out = shape.channels > 1 && (shape.width == shape.channels || shape.width == 1);
    return true;
}

int32_t pxf_py_broadcast_columns(py_trace *trace, int32_t step)
{
    const py_contents made = trace->contents[step];
    const py_form *call = &trace->forms[step];
    if (!made.outline.may_be_narrow || made.outline.axes || !takes_only_operands(call->operation) ||
        !may_have_several_numbers(trace, call))
        return step;
    bool by_column;
    if (!meets_columns(trace, step, &by_column))
        return -1;
    py_form form = {STEP_COLUMNS, .words = {[COLUMNS_STEP] = step}};
    return by_column ? pxf_py_trace_add(trace, &form, made) : step;
}

/* ---- Results ---- */

/* An expression tells which of its names a result has its batch and its channels from. */
unsigned pxf_py_result_axes(const py_trace *trace, const py_result *result)
{
    const pxf_result *parsed = result->parsed;
    if (!parsed)
        return trace->contents[result->step].outline.axes;
    unsigned axes = parsed->stacked ? BATCH_AXIS : 0;
    size_t name = 0;
    for (int32_t i = 0; i < trace->count; i++) {
        if (trace->forms[i].kind != STEP_RESULT)
            continue;
        unsigned own = trace->contents[trace->forms[i].words[RESULT_STEP]].outline.axes;
        if (parsed->uses & PXF_NAME_BIT(name))
            axes |= own & (parsed->channels_from & PXF_NAME_BIT(name) ? own : BATCH_AXIS);
        name++;
    }
    return axes;
}
