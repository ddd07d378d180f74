/* From a trace to its plan. */
#ifndef PXF_PYTHON_PIPELINE_H
#define PXF_PYTHON_PIPELINE_H

#include "trace.h"

/* A plan bound to the trace's contents, with its results described. Return it or destroy it. */
py_plan *pxf_py_take_plan(const py_trace *trace);

/* Building and binding a step at a time, for sketches. These raise nothing. */
bool pxf_py_reserve_steps(py_plan *plan, size_t count);
pxf_value pxf_py_add_step(py_plan *plan, const py_form *form, const py_contents *contents);
void pxf_py_set_numbers(pxf_value value, const py_form *form, const py_contents *contents);

#endif
