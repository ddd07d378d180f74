/* Runs the programs of pixfuse.transforms. */
#include "transforms.h"

#include "draws.h"

typedef struct instruction {
    const py_draw *draw;
    uint64_t key; /* of its seed, the epoch, and its place among the random instructions */
    double arguments[MAX_DRAW_ARGUMENTS];
    float *results; /* those of the first image */
    size_t columns, table_width;
} instruction;

typedef struct job {
    instruction *program;
    size_t length, images;
    uint64_t epoch;
    PyObject *widths, *tables;
    Py_buffer sizes, indices, boxes, box_counts;
} job;

static bool misused(void)
{
    return PY_RAISE(TypeError, "draw is for pixfuse.transforms alone");
}

static bool make_tables(job *j)
{
    j->tables = PyTuple_New(PyList_Size(j->widths));
    for (Py_ssize_t i = 0; j->tables && i < PyList_Size(j->widths); i++) {
        Py_ssize_t width = PyLong_AsSsize_t(PyList_GetItem(j->widths, i));
        if (width < 0 || width > INT16_MAX)
            return misused();
        PyObject *table =
            PyBytes_FromStringAndSize(NULL, width * (Py_ssize_t)(j->images * sizeof(float)));
        if (!table || PyTuple_SetItem(j->tables, i, table) != 0)
            return false;
    }
    return j->tables != NULL;
}

static bool read_instruction(const job *j, PyObject *tuple, uint64_t *place, instruction *out)
{
    const char *name;
    unsigned long long seed;
    PyObject *arguments, *table;
    Py_ssize_t index, column, columns;
    if (!PyArg_ParseTuple(tuple, "sKO!nnn", &name, &seed, &PyTuple_Type, &arguments, &index,
                          &column, &columns) ||
        !(table = PyTuple_GetItem(j->tables, index)))
        return false;
    Py_ssize_t width = PyLong_AsSsize_t(PyList_GetItem(j->widths, index));
    if (!(out->draw = pxf_py_find_draw(name)) || PyTuple_Size(arguments) > MAX_DRAW_ARGUMENTS ||
        column < 0 || columns < 0 || columns > MAX_DRAW_RESULTS || column > width - columns)
        return misused();
    for (Py_ssize_t i = 0; i < PyTuple_Size(arguments); i++)
        out->arguments[i] = PyFloat_AsDouble(PyTuple_GetItem(arguments, i));
    if (out->draw->prepare)
        out->draw->prepare(out->arguments);
    *place += out->draw->is_random;
    out->key = pxf_py_mix(pxf_py_mix(seed, j->epoch), *place);
    out->results = (float *)(void *)PyBytes_AsString(table) + column;
    out->columns = (size_t)columns;
    out->table_width = (size_t)width;
    return !PyErr_Occurred();
}

static bool read_program(job *j, PyObject *list)
{
    j->length = (size_t)PyList_Size(list);
    if (!(j->program = calloc(j->length + 1, sizeof *j->program)))
        return PyErr_NoMemory();
    uint64_t place = 0;
    for (size_t i = 0; i < j->length; i++)
        if (!read_instruction(j, PyList_GetItem(list, (Py_ssize_t)i), &place, &j->program[i]))
            return false;
    return true;
}

static bool run_sample(const job *j, size_t image, py_sample *sample)
{
    const uint64_t *indices = j->indices.buf;
    uint64_t index = j->indices.len == sizeof index ? indices[0] + image : indices[image];
    pxf_py_clip_boxes(sample);
    for (const instruction *at = j->program; at < j->program + j->length; at++) {
        if (at->draw->is_random)
            sample->random = pxf_py_mix(at->key, index);
        at->draw->run(sample, at->arguments);
        if (sample->too_small)
            return PY_RAISE(ValueError,
                            "images[%zu] is %lld wide and %lld high where it is cropped, which is "
                            "smaller than the crop of %lld by %lld",
                            image, (long long)sample->size[0], (long long)sample->size[1],
                            (long long)at->arguments[0], (long long)at->arguments[1]);
        sample->skipped -= sample->skipped > 0;
        for (size_t i = 0; i < at->columns; i++)
            at->results[image * at->table_width + i] = sample->out[i];
    }
    return true;
}

static bool run_samples(const job *j)
{
    const int32_t *sizes = j->sizes.buf;
    const uint64_t *box_counts = j->box_counts.len ? j->box_counts.buf : NULL;
    size_t boxes_done = 0, boxes = (size_t)j->boxes.len / (4 * sizeof(double));
    Py_ssize_t one = sizeof(uint64_t), all = (Py_ssize_t)j->images * one;
    if ((j->indices.len != one && j->indices.len != all) ||
        (box_counts && j->box_counts.len != all))
        return misused();
    float results[MAX_DRAW_RESULTS] = {0};
    for (size_t i = 0; i < j->images; i++) {
        py_sample sample = {.out = results,
                            .size = {sizes[2 * i], sizes[2 * i + 1]},
                            .box_count = box_counts ? box_counts[i] : 0};
        if (sample.box_count > boxes - boxes_done)
            return misused();
        if (sample.box_count)
            sample.boxes = (double *)j->boxes.buf + 4 * boxes_done;
        boxes_done += sample.box_count;
        if (!run_sample(j, i, &sample))
            return false;
    }
    return true;
}

PyObject *pxf_py_draw(PyObject *Py_UNUSED(module), PyObject *args)
{
    job j = {0};
    PyObject *program;
    unsigned long long epoch;
    if (!PyArg_ParseTuple(args, "O!O!y*y*Kw*y*", &PyList_Type, &program, &PyList_Type, &j.widths,
                          &j.sizes, &j.indices, &epoch, &j.boxes, &j.box_counts))
        return NULL;
    j.epoch = epoch;
    j.images = (size_t)j.sizes.len / (2 * sizeof(int32_t));
    if (!(make_tables(&j) && read_program(&j, program) && run_samples(&j)))
        Py_CLEAR(j.tables);
    free(j.program);
    PyBuffer_Release(&j.sizes);
    PyBuffer_Release(&j.indices);
    PyBuffer_Release(&j.boxes);
    PyBuffer_Release(&j.box_counts);
    return j.tables;
}
