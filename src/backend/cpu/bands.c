/* Bands whose rows are apart. A register has its rows with no gaps, but a ring or a crop has not.
 * Where the steps can go row by row, that saves copying the rows together. */
#include "backend/cpu/machine.h"

static bool is_aim(const pxf_cpu_step *step)
{
    return step->action == pxf_cpu_aim || step->action == pxf_cpu_aim_at_tile;
}

/* Folds and resampling make a band row by row. Other steps could not read it with gaps. */
static bool is_made_by_rows(const pxf_cpu_code *code, pxf_ir_value value)
{
    bool by_rows = false;
    int uses = 0;
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        if (step->out_count == 1 && step->outs[0] == value)
            by_rows = step->action == pxf_cpu_fold_tile || (!step->action && !step->loop);
        for (int n = 0; n < step->arg_count && !is_aim(step); n++)
            if (step->args[n] == value && (uses++ > 0 || (step->action != pxf_cpu_keep_in_tile &&
                                                          step->action != pxf_cpu_store)))
                return false;
    }
    return by_rows;
}

static bool takes(const pxf_cpu_step *step, pxf_ir_value value)
{
    bool any = false;
    for (int n = 0; n < step->arg_count; n++)
        any |= step->args[n] == value;
    return any;
}

/* A band of a tile's read can stay in the ring if all its readers can go row by row. They do some
 * samples twice, so none may accumulate. */
static void leave_in_ring(pxf_cpu_code *code, pxf_cpu_step *read, size_t *frame_size)
{
    pxf_cpu_step *end = code->steps + code->step_count;
    pxf_ir_value value = read->outs[0];
    bool can = !code->slots[value].aimed;
    for (const pxf_cpu_step *step = read + 1; step < end; step++)
        if (takes(step, value))
            can &= (step->loop && !takes(step, step->outs[0])) ||
                   step->action == pxf_cpu_combine_operands;
    if (!can)
        return;
    code->slots[value].rows_at = pxf_cpu_reserve(frame_size, PXF_TALLEST_BAND * sizeof(char *));
    for (pxf_cpu_step *step = read + 1; step < end; step++)
        step->takes_listed |= takes(step, value);
}

void pxf_cpu_plan_bands(pxf_cpu_code *code, size_t *frame_size)
{
    for (pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        if (is_aim(step)) /* the machine has the offsets of one view's rows */
            code->slots[step->args[0]].aimed_by_rows =
                step->index == code->steps->index && is_made_by_rows(code, step->args[0]);
        if (step->action == pxf_cpu_read_tile)
            leave_in_ring(code, step, frame_size);
    }
}

void pxf_cpu_run_by_rows(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_chunk *chunk = &machine->chunk;
    const int size = machine->code->slots[step->outs[0]].size;
    /* A row's last block runs into the next row. That of the last row moves back instead. */
    const bool is_ragged = step->loop && chunk->width % PXF_BLOCK != 0;
    for (int part = 0; part < chunk->rows + is_ragged; part++) {
        const int row = part < chunk->rows ? part : chunk->rows - 1;
        const int first = part < chunk->rows ? 0 : chunk->width - PXF_BLOCK;
        const int end =
            part == chunk->rows - 1 ? chunk->width / PXF_BLOCK * PXF_BLOCK : chunk->width;
        pxf_cpu_operand operands[PXF_STEP_ARGS];
        char *samples[PXF_STEP_ARGS];
        for (int n = 0; n < step->arg_count; n++) {
            const pxf_cpu_operand *value = &machine->values[step->args[n]];
            const ptrdiff_t bytes = value->step / PXF_BLOCK;
            char *const *rows = pxf_cpu_listed_rows(machine, step->args[n]);
            samples[n] =
                rows ? rows[row] + first * bytes : value->at + (row * chunk->width + first) * bytes;
            operands[n] = (pxf_cpu_operand){samples[n], value->step};
        }
        char *out = machine->values[step->outs[0]].at + (row * chunk->width + first) * size;
        if (step->loop)
            step->loop(out, operands, pxf_cpu_in_order,
                       pxf_plain_blocks(pxf_blocks_for(end - first)));
        else
            pxf_cpu_combine_runs(step, out, samples, chunk->width);
    }
}
