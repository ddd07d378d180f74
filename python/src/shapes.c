/* The engine knows images and channels, where Python's users know arrays and axes. This follows
 * each step as an array, so that a result has the shape that NumPy would give it. */
#include "shapes.h"

#include "table.h"

/* A batch that comes from anything but an array of three axes has four. */
static unsigned as_batch(unsigned axes)
{
    return axes & BATCH_AXIS ? axes : axes | BATCH_AXIS | CHANNEL_AXIS;
}

/* The first image that has channels decides where they go. */
void pxf_py_inherit(py_outline *made, const py_outline *operand)
{
    if (operand->is_image) {
        bool placed =
            made->is_image && ((made->axes & CHANNEL_AXIS) || made->channels == MANY_CHANNELS);
        made->axes |= placed ? operand->axes & ~(unsigned)PLANAR : operand->axes;
        made->is_image = true;
    }
    if (operand->channels > made->channels)
        made->channels = operand->channels;
}

/* The choice that was given for the parameter of that name, or "". */
static const char *choice(const py_form *call, const char *name)
{
    for (int i = 1; call->given >> i; i++) {
        const pxf_parameter *parameter = &call->operation->parameters[i];
        if (call->given >> i & 1 && parameter->choices && strcmp(parameter->name, name) == 0)
            return parameter->choices[call->words[i]];
    }
    return "";
}

static py_outline outline_of_statistic(const py_form *call, py_outline source)
{
    const char *pool = choice(call, "pool"), *per = choice(call, "per");
    if (!*pool && !*per)
        return (py_outline){source.axes & BATCH_AXIS, .channels = source.channels};
    bool all = strcmp(pool, "all") == 0;
    bool one = all || strcmp(pool, "channels") == 0 || strcmp(per, "pixel") == 0;
    return (py_outline){all || strcmp(pool, "batch") == 0 ? 0 : source.axes & BATCH_AXIS,
                        .channels = one ? ONE_CHANNEL : source.channels};
}

py_outline pxf_py_outline_of_call(const py_trace *trace, const py_form *call)
{
    unsigned traits = pxf_py_traits(call->operation);
    py_outline made = {0};
    bool batched = traits & MAKES_BATCH;
    for (int i = 0; call->given >> i; i++) {
        pxf_parameter_kind kind = call->operation->parameters[i].kind;
        if (!(call->given >> i & 1) || kind > PXF_TAKES_IMAGES)
            continue;
        const py_outline *operand = &trace->contents[call->words[i]].outline;
        batched |= operand->axes & BATCH_AXIS;
        if (kind != PXF_TAKES_LIST)
            pxf_py_inherit(&made, operand);
    }
    if (batched)
        made.axes = traits & MAKES_BATCH ? made.axes | as_batch(0) : as_batch(made.axes);
    if (!made.is_image)
        made.axes &= BATCH_AXIS;
    const char *axis = traits & TAKES_AXIS ? choice(call, "axis") : "";
    bool along_channels = strcmp(axis, "channels") == 0;
    if ((traits & IS_STATISTIC) && !*axis)
        return outline_of_statistic(call, made);
    if (along_channels)
        made.axes |= CHANNEL_AXIS;
    if ((traits & PICKS_CHANNELS) && !(made.axes & (BATCH_AXIS | PLANAR)))
        made.axes &= ~(unsigned)CHANNEL_AXIS;
    if ((traits & CHANGES_CHANNELS) || along_channels || (*axis && *choice(call, "per")))
        made.channels = UNKNOWN_CHANNELS;
    return made;
}

/* ---- Results ---- */

/* An expression tells which of its names a result has its batch and its channels from. */
unsigned pxf_py_result_axes(const py_trace *trace, const py_result *result)
{
    const pxf_result *parsed = result->parsed;
    if (!parsed)
        return trace->contents[result->step].outline.axes;
    py_outline made = {0};
    bool batched = false;
    size_t name = 0;
    for (int32_t i = 0; i < trace->count; i++) {
        if (trace->forms[i].kind != STEP_RESULT)
            continue;
        py_outline own = trace->contents[trace->forms[i].words[RESULT_STEP]].outline;
        if (!(parsed->channels_from & PXF_NAME_BIT(name)) && !(own.axes & (BATCH_AXIS | PLANAR)))
            own.axes &= ~(unsigned)CHANNEL_AXIS;
        if (parsed->uses & PXF_NAME_BIT(name)) {
            pxf_py_inherit(&made, &own);
            batched |= own.axes & BATCH_AXIS;
        }
        name++;
    }
    unsigned axes = made.is_image ? made.axes : PIXEL_AXES;
    if (parsed->along_channels)
        axes |= CHANNEL_AXIS;
    if (parsed->stacked)
        return axes | as_batch(0);
    return batched ? as_batch(axes) : axes;
}
