#ifndef PXF_PYTHON_TRANSFORMS_H
#define PXF_PYTHON_TRANSFORMS_H

#include "extension.h"

/* Runs a program of draws.h for each image. It takes:
 *
 *     a list of instructions, each (name, seed, arguments, table, column, columns)
 *     the width of each table
 *     the images' sizes, as pairs of i32
 *     the samples' indices, as u64, or the first of consecutive ones; and the epoch
 *     all the boxes, as rows of four f64 that it changes, and how many each image has, as u64
 *
 * It gives the tables, as bytes that hold a row of f32 for each image. An instruction's first
 * results go to the columns that it names. */
PyObject *pxf_py_draw(PyObject *module, PyObject *args);

#endif
