/* A function, a method and perhaps an operator for each row of the table of operations. Each puts
 * its arguments in their places in a py_call. */
#include "operations.h"

#include "call.h"
#include "run.h"
#include "table.h"

/* ---- Functions and methods ---- */

static PyObject **place_of(py_call *c, PyObject *name)
{
    for (int i = 0; i < PXF_MAX_PARAMETERS && c->operation->parameters[i].name; i++)
        if (c->operation->parameters[i].kind != PXF_TAKES_IMAGES &&
            PyUnicode_CompareWithASCIIString(name, c->operation->parameters[i].name) == 0)
            return &c->arguments[i];
    return pxf_py_option(&c->options, name);
}

static bool read_keywords(py_call *c, PyObject *names, PyObject *const *values)
{
    const char *name = c->operation->name;
    for (Py_ssize_t i = 0; names && i < PyTuple_Size(names); i++) {
        PyObject *keyword = PyTuple_GetItem(names, i), **place = place_of(c, keyword);
        if (!place || *place)
            return PY_RAISE(TypeError, "%s: `%U` is %s; see help(pf.%s)", name, keyword,
                            place ? "given twice" : "not an argument", name);
        *place = values[i];
    }
    return true;
}

/* A list, a tuple or an iterator stands for its items. */
static bool gather(PyObject *images, PyObject *given)
{
    if (PyList_Check(given) || PyTuple_Check(given) || PyIter_Check(given))
        return PyList_SetSlice(images, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, given) == 0;
    return PyList_Append(images, given) == 0;
}

static PyObject *call_with_images(py_call *c, PyObject *const *args, Py_ssize_t count,
                                  PyObject *names)
{
    PyObject *self = c->arguments[0], *images = c->arguments[0] = PyList_New(0);
    bool done = images && (!self || gather(images, self));
    for (Py_ssize_t i = 0; done && i < count; i++)
        done = gather(images, args[i]);
    PyObject *result = done && read_keywords(c, names, args + count) ? pxf_py_apply(c) : NULL;
    Py_XDECREF(images);
    return result;
}

static bool is_numpy_axis(PyObject *object)
{
    return PyTuple_Check(object) || (PyIndex_Check(object) && !PyBool_Check(object) &&
                                     !PyObject_HasAttrString(object, "__len__"));
}

/* Whether a statistic is called as NumPy's are, which have the axis where ours have the mask. */
static bool has_numpy_axes(const pxf_operation *row, bool is_method, PyObject *const *args,
                           Py_ssize_t count, PyObject *names)
{
    for (Py_ssize_t i = 0; i < count && i + is_method < PXF_MAX_PARAMETERS; i++) {
        const char *name = row->parameters[i + is_method].name;
        if (name && strcmp(name, "mask") == 0 && is_numpy_axis(args[i]))
            return true;
    }
    for (Py_ssize_t i = 0; names && i < PyTuple_Size(names); i++) {
        PyObject *name = PyTuple_GetItem(names, i), *value = args[count + i];
        if (pxf_py_is_image(value) || PyUnicode_Check(value)) /* as in mask= and pool= */
            continue;
        if (PyUnicode_CompareWithASCIIString(name, "keepdims") == 0 ||
            (PyUnicode_CompareWithASCIIString(name, "axis") == 0 && value != Py_None))
            return true;
    }
    return false;
}

/* For a call that takes several operations. pixfuse/_compound.py makes it. */
static PyObject *call_compound(const pxf_operation *row, PyObject *self, PyObject *const *args,
                               Py_ssize_t count, PyObject *names)
{
    PyObject *positional = self ? Py_BuildValue("[O]", self) : PyList_New(0);
    PyObject *keywords = positional ? PyDict_New() : NULL, *result = NULL;
    bool done = keywords != NULL;
    for (Py_ssize_t i = 0; done && i < count; i++)
        done = PyList_Append(positional, args[i]) == 0;
    for (Py_ssize_t i = 0; done && names && i < PyTuple_Size(names); i++)
        done = PyDict_SetItem(keywords, PyTuple_GetItem(names, i), args[count + i]) == 0;
    if (done)
        result = pxf_py_bridge("call_compound", "(sOO)", row->name, positional, keywords);
    Py_XDECREF(positional);
    Py_XDECREF(keywords);
    return result;
}

static bool is_compound(const pxf_operation *row, bool is_method, PyObject *const *args,
                        Py_ssize_t count, PyObject *names)
{
    unsigned traits = pxf_py_traits(row);
    if (traits & IS_STATISTIC)
        return has_numpy_axes(row, is_method, args, count, names);
    Py_ssize_t last = count + is_method - 1;
    if (traits & TAKES_FOUR)
        return last >= PXF_MAX_PARAMETERS || (last > 0 && !row->parameters[last].name);
    return row == pxf_py_matmul || (row == pxf_py_transpose && last > 0);
}

enum { MAX_ROWS = 0300 };
static const pxf_operation *table_rows[MAX_ROWS]; /* pxf_operation_at takes a search */

static PyObject *call_row(size_t row, PyObject *self, PyObject *const *args, Py_ssize_t count,
                          PyObject *names)
{
    py_call c = {table_rows[row], .arguments = {self}};
    if (pxf_py_takes_images(c.operation))
        return call_with_images(&c, args, count, names);
    if (is_compound(c.operation, self != NULL, args, count, names))
        return call_compound(c.operation, self, args, count, names);
    for (Py_ssize_t i = 0, place = self != NULL; i < count; i++, place++) {
        if (place == PXF_MAX_PARAMETERS || !c.operation->parameters[place].name)
            return PyErr_Format(PyExc_TypeError, "%s: too many arguments; see help(pf.%s)",
                                c.operation->name, c.operation->name);
        c.arguments[place] = args[i];
    }
    if (!read_keywords(&c, names, args + count))
        return NULL;
    return c.operation == pxf_py_letterbox_map ? pxf_py_map_letterbox(&c) : pxf_py_apply(&c);
}

/* A method is told nothing of its row, so each row has an entry point: 000 to 0277, in octal. */
// clang-format off
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define ROWS(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02)

#define DEFINE_ENTRY(row)                                                                      \
    static PyObject *row_##row(PyObject *self, PyObject *const *args, Py_ssize_t count,        \
                               PyObject *names)                                                \
    {                                                                                          \
        return call_row(row, self, args, count, names);                                        \
    }
#define LIST_ENTRY(row) (PyCFunction)(void (*)(void))row_##row,

ROWS(DEFINE_ENTRY)
static const PyCFunction entries[] = {ROWS(LIST_ENTRY)};
// clang-format on

_Static_assert(sizeof entries / sizeof *entries == MAX_ROWS, "an entry point for each row");

/* The operation itself, which pixfuse/_compound.py builds `@` on. */
PyObject *pxf_py_multiply_channels(PyObject *Py_UNUSED(module), PyObject *args)
{
    py_call c = {.operation = pxf_py_matmul};
    return PyArg_ParseTuple(args, "OO", &c.arguments[0], &c.arguments[1]) ? pxf_py_apply(&c) : NULL;
}

/* ---- Operators ---- */

static PyObject *operate(const pxf_operation **row, const char *name, PyObject *a, PyObject *b)
{
    if (!*row)
        *row = pxf_operation_find(name);
    PyObject *result = pxf_py_apply(&(py_call){*row, {a, b}, .is_operator = true});
    return result || PyErr_Occurred() ? result : Py_NewRef(Py_NotImplemented);
}

#define UNARY(name)                               \
    static PyObject *operator_##name(PyObject *a) \
    {                                             \
        static const pxf_operation *row;          \
        return operate(&row, #name, a, NULL);     \
    }

#define BINARY(name)                                           \
    static PyObject *operator_##name(PyObject *a, PyObject *b) \
    {                                                          \
        static const pxf_operation *row;                       \
        return operate(&row, #name, a, b);                     \
    }

UNARY(neg)
UNARY(abs)
UNARY(bit_not)
BINARY(add)
BINARY(sub)
BINARY(mul)
BINARY(div)
BINARY(floor_div)
BINARY(mod)
BINARY(pow)
BINARY(bit_and)
BINARY(bit_or)
BINARY(bit_xor)
BINARY(shift_left)
BINARY(shift_right)

static PyObject *power(PyObject *a, PyObject *b, PyObject *modulus)
{
    return modulus == Py_None ? operator_pow(a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *operator_matmul(PyObject *a, PyObject *b)
{
    return call_compound(pxf_py_matmul, a, &b, 1, NULL);
}

static PyObject *positive(PyObject *a)
{
    return Py_NewRef(a);
}

static PyObject *compare(PyObject *a, PyObject *b, int relation)
{
    static const char *const names[] = {[Py_LT] = "lt", [Py_LE] = "le", [Py_EQ] = "eq",
                                        [Py_NE] = "ne", [Py_GT] = "gt", [Py_GE] = "ge"};
    static const pxf_operation *rows[sizeof names / sizeof *names];
    return operate(&rows[relation], names[relation], a, b);
}

/* ---- Those that take lists ---- */

static struct {
    const char *name;
    unsigned takes;
} list_takers[MAX_ROWS + 1]; /* the last has no name */

static void find_list_takers(void)
{
    size_t count = 0;
    const pxf_operation *row;
    for (size_t i = 0; (row = pxf_operation_at(i)); i++) {
        unsigned takes = 0;
        for (int place = 0; place < PXF_MAX_PARAMETERS; place++)
            if (row->parameters[place].kind == PXF_TAKES_LIST)
                takes |= row->parameters[place].is_kernel ? TAKES_KERNELS : TAKES_OTHER_LISTS;
        if (takes) {
            list_takers[count].name = row->name;
            list_takers[count++].takes = takes;
        }
    }
}

unsigned pxf_py_lists_taken(const char *expression)
{
    unsigned takes = 0;
    for (size_t i = 0; list_takers[i].name; i++)
        if (strstr(expression, list_takers[i].name))
            takes |= list_takers[i].takes;
    return takes;
}

/* ---- Defining them ---- */

static bool define_row(PyObject *module, size_t index, PyMethodDef *function, PyMethodDef *method)
{
    const pxf_operation *row = table_rows[index] = pxf_operation_at(index);
    *function = *method =
        (PyMethodDef){row->name, entries[index], METH_FASTCALL | METH_KEYWORDS, NULL};
    if (!(function->ml_doc = pxf_py_docstring(row, false)) ||
        !(method->ml_doc = pxf_py_docstring(row, true)))
        return false;
    PyObject *home = PyModule_GetNameObject(module);
    PyObject *object = home ? PyCFunction_NewEx(function, NULL, home) : NULL;
    bool added = PyModule_AddObjectRef(module, row->name, object) == 0;
    Py_XDECREF(object);
    Py_XDECREF(home);
    return added;
}

PyTypeObject *pxf_py_define_operations(PyObject *module)
{
    static PyMethodDef functions[MAX_ROWS], methods[MAX_ROWS + 1];
    pxf_py_letterbox_map = pxf_operation_find("letterbox_map");
    pxf_py_gaussian = pxf_operation_find("gaussian");
    pxf_py_matmul = pxf_operation_find("matmul");
    pxf_py_transpose = pxf_operation_find("transpose");
    if (pxf_operation_at(MAX_ROWS))
        return (PyTypeObject *)PyErr_Format(PyExc_ImportError, "the table has outgrown ROWS");
    find_list_takers();
    for (size_t i = 0, count = 0; pxf_operation_at(i); i++) {
        if (!pxf_py_is_bound(pxf_operation_at(i)))
            continue;
        if (!define_row(module, i, &functions[count], &methods[count]))
            return NULL;
        count++;
    }
    PyType_Slot slots[] = {
        {Py_tp_doc, "What has the operations as methods: an image, a statistic or a traced value."},
        {Py_tp_methods, methods},
        {Py_tp_richcompare, compare},
        {Py_nb_add, operator_add},
        {Py_nb_subtract, operator_sub},
        {Py_nb_multiply, operator_mul},
        {Py_nb_true_divide, operator_div},
        {Py_nb_floor_divide, operator_floor_div},
        {Py_nb_remainder, operator_mod},
        {Py_nb_matrix_multiply, operator_matmul},
        {Py_nb_positive, positive},
        {Py_nb_power, power},
        {Py_nb_negative, operator_neg},
        {Py_nb_absolute, operator_abs},
        {Py_nb_invert, operator_bit_not},
        {Py_nb_and, operator_bit_and},
        {Py_nb_or, operator_bit_or},
        {Py_nb_xor, operator_bit_xor},
        {Py_nb_lshift, operator_shift_left},
        {Py_nb_rshift, operator_shift_right},
        {0},
    };
    return (PyTypeObject *)PyType_FromSpec(&(PyType_Spec){
        "pixfuse.Value", sizeof(PyObject), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots});
}
