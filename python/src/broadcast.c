/* The engine pairs rows with rows and channels with channels. NumPy pairs axes from the last. They
 * mostly agree. Where they do not, and NumPy takes the shapes, the operands are rearranged to give
 * NumPy's result. Where NumPy would refuse, images of one size still meet pixel by pixel, and
 * numbers still go to the channels. */
#include "broadcast.h"

#include "sketch.h"
#include "table.h"
#include "views.h"

typedef struct operand {
    int place;
    int32_t step;
    bool is_image, is_computed;
    pxf_shape shape;
    unsigned axes;
    py_axis_list list;
} operand;

typedef struct meeting {
    py_trace *trace;
    py_form *call;
    unsigned traits;
    operand operands[PXF_MAX_PARAMETERS]; /* the images, and whatever has several numbers */
    int count;
} meeting;

/* Of the axis that is `back` from the last. */
static int32_t length_from_end(const operand *o, int back)
{
    return back < o->list.rank ? pxf_py_length(o->shape, o->list.at[o->list.rank - 1 - back]) : 1;
}

static bool lengths_meet(int32_t a, int32_t b)
{
    return a == b || a == 1 || b == 1;
}

static bool refuse(const meeting *m, const operand *a, const operand *b)
{
    const pxf_operation *row = m->call->operation;
    PyObject *first = pxf_py_array_shape(a->shape, a->axes);
    PyObject *second = first ? pxf_py_array_shape(b->shape, b->axes) : NULL;
    if (second)
        PyErr_Format(
            PyExc_ValueError,
            "%s: `%s` is %R but `%s` is %R, which do not broadcast; add an axis with None, "
            "or resize or crop one of them",
            row->name, row->parameters[a->place].name, first, row->parameters[b->place].name,
            second);
    Py_XDECREF(first);
    Py_XDECREF(second);
    return false;
}

/* ---- Images with images ---- */

static bool meet_as_arrays(const operand *a, const operand *b)
{
    for (int back = 0; back < AXIS_COUNT; back++)
        if (!lengths_meet(length_from_end(a, back), length_from_end(b, back)))
            return false;
    return true;
}

/* Such as a setting for each image of a batch. */
static bool is_one_pixel(const operand *o)
{
    return o->shape.width == 1 && o->shape.height == 1 &&
           ((o->axes & PIXEL_AXES) == PIXEL_AXES || o->shape.channels == 1);
}

static bool have_same_size(const operand *a, const operand *b)
{
    return (a->axes & b->axes & PIXEL_AXES) == PIXEL_AXES && a->shape.width == b->shape.width &&
           a->shape.height == b->shape.height;
}

static bool meet_as_pixels(const operand *a, const operand *b)
{
    return (have_same_size(a, b) || is_one_pixel(a) || is_one_pixel(b)) &&
           lengths_meet(a->shape.channels, b->shape.channels) &&
           lengths_meet(a->shape.batch, b->shape.batch);
}

/* NumPy makes a cube of a square (H, W, 1) and an (H, W), which is never what an image wants.
 * Arrays of one rank, as (N, H, W) and (H, W, 1) are, are left to NumPy's rule. */
static bool are_same_grey(const operand *a, const operand *b)
{
    return a->shape.channels == 1 && b->shape.channels == 1 && !((a->axes | b->axes) & PLANAR) &&
           (a->list.rank != b->list.rank || a->axes == b->axes) && have_same_size(a, b) &&
           lengths_meet(a->shape.batch, b->shape.batch);
}

/* The first image that does not meet an earlier one, which goes in *earlier; or NULL. */
static const operand *misfit(const meeting *m, bool (*meet)(const operand *, const operand *),
                             const operand **earlier)
{
    for (const operand *b = m->operands; b < m->operands + m->count; b++)
        for (*earlier = m->operands; b->is_image && *earlier < b; ++*earlier)
            if ((*earlier)->is_image && !meet(*earlier, b))
                return b;
    return NULL;
}

static bool are_declared(const operand *o)
{
    return o->axes != pxf_py_usual_axes(o->list.rank, false);
}

/* The image whose axes the result gets. A computed one is dear to rearrange, and axes that a plain
 * array would not have were asked for. */
static const operand *leader(const meeting *m)
{
    const operand *best = NULL;
    int best_score = -1;
    for (const operand *o = m->operands; o < m->operands + m->count; o++) {
        int long_axes = 0;
        for (int back = 0; back < AXIS_COUNT; back++)
            long_axes += length_from_end(o, back) > 1;
        int score = o->list.rank * 64 + (long_axes > 1) * 32 + are_declared(o) * 16 +
                    o->is_computed * 8 + long_axes;
        if (o->is_image && score > best_score) {
            best = o;
            best_score = score;
        }
    }
    return best;
}

static bool follow(meeting *m, const operand *o, const operand *lead)
{
    py_arrangement arrangement = {lead->axes, {-1, -1, -1, -1}};
    bool is_tail = true;
    for (int i = 0; i < o->list.rank; i++) {
        int axis = lead->list.at[lead->list.rank - o->list.rank + i];
        arrangement.from[axis] = o->list.at[i];
        is_tail &= axis == o->list.at[i];
    }
    return is_tail ||
           (m->call->words[o->place] = pxf_py_trace_arranged(m->trace, o->step, &arrangement)) >= 0;
}

static bool join_images(meeting *m)
{
    const operand *earlier;
    if (!misfit(m, m->traits & IS_ARITHMETIC ? are_same_grey : meet_as_pixels, &earlier))
        return true;
    const operand *later = misfit(m, meet_as_arrays, &earlier), *unused;
    if (later)
        return !(m->traits & IS_ARITHMETIC) || !misfit(m, meet_as_pixels, &unused) ||
               refuse(m, earlier, later);
    const operand *lead = leader(m);
    for (const operand *o = m->operands; o < m->operands + m->count; o++)
        if (o->is_image && !follow(m, o, lead))
            return false;
    return true;
}

/* ---- Numbers with images ---- */

static PyObject *list_numbers(const py_trace *trace, int32_t step)
{
    const py_form *form = &trace->forms[step];
    if (form->kind != STEP_NUMBERS)
        return pxf_py_compute_now(trace, step);
    return Py_BuildValue("(y#s)", (const char *)trace->contents[step].numbers,
                         (Py_ssize_t)(form->words[NUMBERS_COUNT] * (int64_t)sizeof(py_number)),
                         form->words[NUMBERS_TYPE] == PXF_F64 ? "d" : "q");
}

/* The engine's numbers are for channels, so along any other axis they must be an image. */
static bool lay_along(meeting *m, const operand *numbers, int axis)
{
    bool wide = false;
    for (const operand *o = m->operands; o < m->operands + m->count; o++)
        wide |= o->is_image && o->shape.type == PXF_F64;
    PyObject *list = list_numbers(m->trace, numbers->step);
    PyObject *row =
        list ? pxf_py_bridge("row_of", "(NNi)", list, pxf_py_name_axes(1U << axis), wide) : NULL;
    int32_t step = row ? pxf_py_trace_image(m->trace, (py_image *)row, true) : -1;
    Py_XDECREF(row);
    m->call->words[numbers->place] = step;
    return step >= 0;
}

/* A statistic is for the channels if there are any, and so is a list that NumPy would refuse. */
static bool join_numbers(meeting *m, const operand *numbers)
{
    const operand *lead = leader(m), *odd = NULL;
    bool has_channels = false;
    int32_t count = numbers->shape.channels;
    for (const operand *o = m->operands; o < m->operands + m->count; o++) {
        has_channels |= o->is_image && (o->axes & CHANNEL_AXIS);
        if (o->is_image && !lengths_meet(length_from_end(o, 0), count))
            odd = o;
    }
    int last = lead->list.rank ? lead->list.at[lead->list.rank - 1] : CHANNELS;
    if (last == CHANNELS || (numbers->is_computed && (has_channels || numbers->shape.batch > 1)))
        return true;
    if (!odd)
        return lay_along(m, numbers, last);
    return has_channels || (count <= PXF_FEW_CHANNELS && odd->axes == PIXEL_AXES) ||
           refuse(m, odd, numbers);
}

/* ---- Calls ---- */

static const py_outline *outline_of(const meeting *m, const operand *o)
{
    return &m->trace->contents[m->call->words[o->place]].outline;
}

/* Whether the outlines alone show that the engine will do as NumPy does. It is so in most calls. */
static bool plainly_agree(const meeting *m)
{
    unsigned axes = 0;
    bool has_image = false, has_numbers = false;
    for (const operand *o = m->operands; o < m->operands + m->count; o++) {
        const py_outline *outline = outline_of(m, o);
        unsigned own = outline->axes | (outline->channels == MANY_CHANNELS ? CHANNEL_AXIS : 0);
        has_numbers |= !o->is_image;
        if (!o->is_image)
            continue;
        if ((has_image && own != axes) ||
            (outline->channels == UNKNOWN_CHANNELS && !(own & CHANNEL_AXIS)))
            return false;
        has_image = true;
        axes = own;
    }
    return !has_image || !has_numbers || (axes & (CHANNEL_AXIS | PLANAR)) == CHANNEL_AXIS;
}

static bool measure(meeting *m)
{
    for (operand *o = m->operands; o < m->operands + m->count; o++) {
        o->step = (int32_t)m->call->words[o->place];
        const py_form *form = &m->trace->forms[o->step];
        pxf_value_info info = {.shape = {0, 1, 1, (int32_t)form->words[NUMBERS_COUNT], 1}};
        o->is_computed = form->kind != STEP_IMAGE && form->kind != STEP_NUMBERS;
        if (form->kind != STEP_NUMBERS && !pxf_py_trace_describe(m->trace, o->step, &info))
            return false;
        o->shape = info.shape;
        o->axes = pxf_py_shown_axes(info.shape, outline_of(m, o)->axes);
        o->list = pxf_py_list_axes(o->axes);
    }
    return true;
}

bool pxf_py_broadcast(py_trace *trace, py_form *call)
{
    meeting m; /* clearing its operands would slow every call */
    m.trace = trace;
    m.call = call;
    m.traits = pxf_py_traits(call->operation);
    m.count = 0;
    int images = 0;
    for (int i = m.traits & TAKES_POSITIONS ? 1 : 0; call->given >> i; i++) {
        if (!(call->given >> i & 1) || call->operation->parameters[i].kind > PXF_TAKES_IMAGE)
            continue;
        const py_outline *outline = &trace->contents[call->words[i]].outline;
        images += outline->is_image;
        if (outline->is_image || (outline->channels != ONE_CHANNEL && (m.traits & IS_POINTWISE))) {
            m.operands[m.count].place = i;
            m.operands[m.count++].is_image = outline->is_image;
        }
    }
    if (m.count < 2 || (m.traits & PICKS_CHANNELS) || plainly_agree(&m))
        return true;
    if (!measure(&m) || (images > 1 && !join_images(&m)))
        return false;
    if (images == m.count)
        return true;
    if (images > 1 && !measure(&m)) /* they may have been rearranged */
        return false;
    for (const operand *o = m.operands; o < m.operands + m.count; o++)
        if (!o->is_image && o->shape.channels > 1 && !join_numbers(&m, o))
            return false;
    return true;
}
