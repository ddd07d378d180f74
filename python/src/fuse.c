/* Calls of fused functions and of expressions: many operations, one trace. */
#include "fuse.h"

#include "foreign.h"
#include "image.h"
#include "operands.h"
#include "operations.h"
#include "run.h"
#include "snapshots.h"
#include "trace.h"
#include "traced.h"

typedef struct walk {
    py_trace *trace;
    PyObject *(*visit)(struct walk *walk, PyObject *leaf);
    PyObject *results;
    Py_ssize_t next;
    bool nested; /* an argument is traced already */
} walk;

static PyObject *map(walk *w, PyObject *tree);

/* The usual container, which needs no list on the way. */
static PyObject *map_tuple(walk *w, PyObject *tuple)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    PyObject *items = PyTuple_New(count);
    bool changed = false;
    for (Py_ssize_t i = 0; items && i < count; i++) {
        PyObject *item = PyTuple_GetItem(tuple, i), *mapped = map(w, item);
        changed |= mapped != item;
        if (!mapped || PyTuple_SetItem(items, i, mapped) != 0)
            Py_CLEAR(items);
    }
    if (!items || changed)
        return items;
    Py_DECREF(items);
    return Py_NewRef(tuple);
}

/* Gives `tree` itself if no item changes, so that a function can still fill its caller's list. */
static PyObject *map_items(walk *w, PyObject *tree)
{
    PyObject *items = PyDict_Check(tree) ? PyDict_Values(tree) : PySequence_List(tree);
    bool changed = false;
    for (Py_ssize_t i = 0; items && i < PyList_Size(items); i++) {
        PyObject *item = PyList_GetItem(items, i), *mapped = map(w, item);
        changed |= mapped != item;
        if (!mapped || PyList_SetItem(items, i, mapped) != 0)
            Py_CLEAR(items);
    }
    if (!items || (changed && PyList_CheckExact(tree)))
        return items;
    PyObject *result = changed ? pxf_py_bridge("refill", "(OO)", tree, items) : Py_NewRef(tree);
    Py_DECREF(items);
    return result;
}

/* Visits the leaves of tuples, lists and dicts. */
static PyObject *map(walk *w, PyObject *tree)
{
    const unsigned long containers =
        Py_TPFLAGS_TUPLE_SUBCLASS | Py_TPFLAGS_LIST_SUBCLASS | Py_TPFLAGS_DICT_SUBCLASS;
    if (!(PyType_GetFlags(Py_TYPE(tree)) & containers))
        return w->visit(w, tree);
    if (Py_EnterRecursiveCall(" in the arguments or results of a fused function"))
        return NULL;
    PyObject *result = PyTuple_CheckExact(tree) ? map_tuple(w, tree) : map_items(w, tree);
    Py_LeaveRecursiveCall();
    return result;
}

static bool is_plain(PyObject *leaf)
{
    return leaf == Py_None || PyFloat_CheckExact(leaf) || PyLong_Check(leaf) ||
           PyUnicode_Check(leaf) || Py_TYPE(leaf) == Py_TYPE(pxf_py_dtype(PXF_U8));
}

/* 1 or 0, or -1 for an error. */
static int holds_pixels(PyObject *leaf)
{
    if (pxf_py_is_image(leaf) || pxf_py_is_batch(leaf))
        return true;
    if (is_plain(leaf) || pxf_py_is_traced(leaf))
        return false;
    int rank = pxf_py_foreign_rank(leaf);
    if (rank >= 0)
        return rank >= 2;
    PyObject *answer = pxf_py_bridge("holds_pixels", "(O)", leaf);
    Py_XDECREF(answer);
    return answer ? answer == Py_True : -1;
}

static PyObject *trace_argument(walk *w, PyObject *leaf)
{
    w->nested |= pxf_py_is_traced(leaf);
    int is_image = holds_pixels(leaf);
    if (is_image < 0)
        return NULL;
    return is_image ? pxf_py_traced_argument(w->trace, leaf) : Py_NewRef(leaf);
}

static PyObject *note_result(walk *w, PyObject *leaf)
{
    if (pxf_py_is_traced(leaf))
        return pxf_py_trace_result(w->trace, pxf_py_trace_value(w->trace, leaf)) ? Py_NewRef(leaf)
                                                                                 : NULL;
    return is_plain(leaf) ? Py_NewRef(leaf) : pxf_py_bridge("plain_result", "(O)", leaf);
}

static PyObject *place_result(walk *w, PyObject *leaf)
{
    return Py_XNewRef(pxf_py_is_traced(leaf) ? PyTuple_GetItem(w->results, w->next++) : leaf);
}

static PyObject *finish(py_trace *trace, PyObject *returned, const py_options *options,
                        bool may_defer)
{
    walk w = {trace, .visit = note_result};
    PyObject *noted = map(&w, returned);
    const py_hooks hooks = {pxf_py_image_will_write, may_defer ? pxf_py_defer : NULL};
    w.results = noted ? pxf_py_run(trace, options, hooks) : NULL;
    w.visit = place_result;
    PyObject *result = w.results ? map(&w, noted) : NULL;
    Py_XDECREF(w.results);
    Py_XDECREF(noted);
    return result;
}

/* Takes the function, its tuple of arguments, its dict of keywords, out, layout and stream; and
 * whether it stands for one operation, whose result may be deferred. */
PyObject *pxf_py_call_fused(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    if (count != 7 || !PyTuple_CheckExact(args[1]) || !PyDict_CheckExact(args[2]))
        return PyErr_Format(PyExc_TypeError, "call_fused is for pixfuse.fuse alone");
    py_options options = {args[3], args[4], args[5]};
    walk w = {pxf_py_trace_new(), .visit = trace_argument};
    if (!w.trace)
        return NULL;
    PyObject *positional = map(&w, args[1]), *keywords = NULL, *result = NULL;
    if (positional)
        keywords = PyDict_Size(args[2]) ? map(&w, args[2]) : Py_NewRef(args[2]);
    if (keywords && w.nested && pxf_py_has_options(&options)) {
        PyErr_Format(PyExc_TypeError,
                     "give `out`, `layout` and `stream` to the outer fused function");
    } else if (keywords && w.nested) {
        result = PyObject_Call(args[0], args[1], args[2]);
    } else if (keywords) {
        pxf_py_open_trace(w.trace);
        PyObject *returned = PyObject_Call(args[0], positional, keywords);
        pxf_py_close_trace(w.trace);
        result = returned ? finish(w.trace, returned, &options, args[6] == Py_True) : NULL;
        Py_XDECREF(returned);
    }
    Py_XDECREF(positional);
    Py_XDECREF(keywords);
    pxf_py_trace_clear(w.trace);
    Py_DECREF(w.trace);
    return result;
}

/* An expression does not say what a name is for, so what cannot be an image is a list. */
static int32_t add_named(py_trace *trace, const char *name, PyObject *value)
{
    static const pxf_parameter rows = {.name = "value", .kind = PXF_TAKES_LIST};
    static const pxf_parameter kernel = {
        .name = "kernel", .kind = PXF_TAKES_LIST, .is_kernel = true};
    if (pxf_py_is_image(value) || is_plain(value))
        return pxf_py_trace_value(trace, value);
    PyObject *answer =
        pxf_py_bridge("named_kind", "(Osii)", value, name, trace->has_kernels, trace->has_lists);
    if (!answer)
        return -1;
    enum { AS_VALUE, AS_ROWS, AS_KERNEL };
    long kind = PyLong_AsLong(answer);
    Py_DECREF(answer);
    if (kind == AS_VALUE)
        return pxf_py_trace_value(trace, value);
    return pxf_py_trace_operand(trace, value, kind == AS_KERNEL ? &kernel : &rows);
}

/* Takes the text and names as py_trace has them, a tuple of values, out, layout and stream. */
PyObject *pxf_py_evaluate(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *expression, *values;
    py_options options;
    if (!PyArg_ParseTuple(args, "SO!OOO", &expression, &PyTuple_Type, &values, &options.out,
                          &options.layout, &options.stream))
        return NULL;
    py_trace *trace = pxf_py_trace_new();
    if (!trace)
        return NULL;
    trace->expression = Py_NewRef(expression);
    const char *text = PyBytes_AsString(expression), *name = text;
    unsigned takes = pxf_py_lists_taken(text);
    trace->has_lists = takes & TAKES_OTHER_LISTS;
    trace->has_kernels = takes & TAKES_KERNELS;
    bool done = true;
    for (Py_ssize_t i = 0; done && i < PyTuple_Size(values); i++) {
        name += strlen(name) + 1;
        done = pxf_py_trace_result(trace, add_named(trace, name, PyTuple_GetItem(values, i)));
    }
    PyObject *result =
        done ? pxf_py_run(trace, &options, (py_hooks){.will_write = pxf_py_image_will_write})
             : NULL;
    Py_DECREF(trace);
    return result;
}
