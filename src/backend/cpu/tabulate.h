/* Tabulation. A value that depends on nothing but one byte of each pixel, and on uniform values,
 * has only 256 outcomes. If it is expensive, as a gamma curve is, each thread computes those once
 * and then looks them up. The same loops fill the table, so the results have the same bits. */
#ifndef PXF_BACKEND_CPU_TABULATE_H
#define PXF_BACKEND_CPU_TABULATE_H

#include "backend/cpu/code.h"

/* Sets the slot's `byte`, `work` and `table_per_image`, from the value's operands. */
void pxf_cpu_trace_byte(const pxf_cpu_code *code, pxf_ir_value value);

bool pxf_cpu_is_worth_a_table(const pxf_cpu_slot *slot, const pxf_stage *stage);

/* Reserves a table in the frame for the result of each of the code's table steps. */
void pxf_cpu_place_tables(pxf_cpu_code *code, size_t *frame_size);

/* Runs the table steps, once the uniform values are known. After the `first` time it runs only
 * those that differ from image to image. */
void pxf_cpu_fill_tables(const pxf_cpu_machine *machine, bool first);

pxf_cpu_action pxf_cpu_read_table;

#endif
