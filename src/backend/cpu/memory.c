/* Loads and stores. Whole blocks of gapless samples are used where they lie. Anything else is
 * copied through a register, exactly, so that no loop runs past the end of a row. */
#include "backend/cpu/machine.h"

enum { NARROW = 8 }; /* rows shorter than this are moved a column at a time */

static const pxf_cpu_place *place_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    return &machine->plan->places[step->index];
}

static char *run_address(const pxf_cpu_place *place, const pxf_cpu_machine *machine, int channel)
{
    return pxf_cpu_address(place, machine->run.x, machine->run.y, channel, machine->image);
}

static bool lies_in_blocks(const pxf_cpu_place *place, const pxf_cpu_run *run, int size)
{
    return place->x_stride == size && run->rows == 1 && run->count % PXF_BLOCK == 0 &&
           !run->overread;
}

INLINE void wish_ahead(const pxf_cpu_place *place, const pxf_cpu_machine *machine, const char *at)
{
    const pxf_cpu_run *run = &machine->run;
    if (run->rows > 1 || place->x_stride > PXF_CACHE_LINE || place->x_stride < -PXF_CACHE_LINE)
        return;
    int64_t bytes = run->width * place->x_stride;
    int64_t ahead = run->ahead_x * place->x_stride + run->ahead_y * place->y_stride;
    pxf_cpu_wish(machine->wishes, (uintptr_t)at + (uintptr_t)(bytes < 0 ? ahead + bytes : ahead),
                 (uintptr_t)(bytes < 0 ? -bytes : bytes));
}

/* The samples of one channel of a run, in a register or in an image. */
typedef struct samples {
    char *at;
    int64_t x_stride, y_stride;
} samples;

static samples in_image(const pxf_cpu_place *place, const pxf_cpu_machine *machine, int channel)
{
    return (samples){run_address(place, machine, channel), place->x_stride, place->y_stride};
}

static samples in_value(const pxf_cpu_machine *machine, pxf_ir_value value, int size)
{
    const pxf_operand *operand = &machine->values[value];
    int64_t stride = machine->code->slots[value].uniform ? 0 : size;
    return (samples){operand->at, stride, stride * machine->run.width};
}

static void copy_run(const pxf_cpu_machine *machine, samples to, samples from, int size)
{
    const pxf_cpu_run *run = &machine->run;
    pxf_copy *copy = machine->loops->copy[size];
    if (run->width < NARROW && run->width < run->rows) {
        for (int x = 0; x < run->width; x++)
            copy(to.at + x * to.x_stride, to.y_stride, from.at + x * from.x_stride, from.y_stride,
                 run->rows);
    } else {
        for (int y = 0; y < run->rows; y++)
            copy(to.at + y * to.y_stride, to.x_stride, from.at + y * from.y_stride, from.x_stride,
                 run->width);
    }
}

/* Stale bytes past the end of a run could be denormals, which are slow on some processors. */
static void clear_tail(const pxf_cpu_run *run, char *at, int size)
{
    if (run->count % PXF_BLOCK != 0)
        memset(at + run->count * size, 0, (size_t)(run->blocks * PXF_BLOCK - run->count) * size);
}

/* Any byte but 0 is true in memory, and only 1 is in a value. */
static void make_bools(const pxf_cpu_machine *machine, pxf_ir_value value)
{
    if (machine->code->slots[value].type != PXF_BOOL)
        return;
    machine->loops->truth(pxf_cpu_home(machine, value), machine->values, &value,
                          machine->run.blocks);
    machine->values[value].at = pxf_cpu_home(machine, value);
}

void pxf_cpu_load(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_place *place = place_of(step, machine);
    pxf_ir_value value = step->outs[0];
    samples from = in_image(place, machine, step->channel);
    wish_ahead(place, machine, from.at);

    /* Stores come last, but one of them could change these samples before another reads them. */
    bool at_risk = place->in_place && machine->code->slots[value].stored;
    if (lies_in_blocks(place, &machine->run, step->size) && !at_risk) {
        machine->values[value].at = from.at;
    } else {
        machine->values[value].at = pxf_cpu_home(machine, value);
        copy_run(machine, in_value(machine, value, step->size), from, step->size);
        clear_tail(&machine->run, machine->values[value].at, step->size);
    }
    make_bools(machine, value);
}

/* A grid one pixel wide is walked as a row, whose pixels then have gaps between them. */
static bool shuffles_rows(const pxf_cpu_place *place, const pxf_cpu_run *run, int pixel_size)
{
    return place->x_stride == pixel_size && run->width >= NARROW;
}

static void find_planes(const pxf_cpu_machine *machine, const pxf_ir_value *values, int channels,
                        int offset, char **planes)
{
    for (int channel = 0; channel < channels; channel++)
        planes[channel] = machine->values[values[channel]].at + offset;
}

void pxf_cpu_split(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_place *place = place_of(step, machine);
    const pxf_cpu_run *run = &machine->run;
    int channels = step->out_count, size = step->size;
    const char *pixels = run_address(place, machine, 0);
    wish_ahead(place, machine, pixels);

    bool shuffles = shuffles_rows(place, run, channels * size);
    for (int y = 0; shuffles && y < run->rows; y++) {
        char *planes[PXF_MAX_CHANNELS];
        find_planes(machine, step->outs, channels, y * run->width * size, planes);
        machine->loops->split[size][channels](planes, pixels + y * place->y_stride, run->width);
    }
    for (int channel = 0; channel < channels; channel++) {
        pxf_ir_value value = step->outs[channel];
        if (!shuffles)
            copy_run(machine, in_value(machine, value, size), in_image(place, machine, channel),
                     size);
        clear_tail(run, machine->values[value].at, size);
        make_bools(machine, value);
    }
}

void pxf_cpu_lookup(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_place *table = place_of(step, machine);
    char *out = machine->values[step->outs[0]].at;
    machine->loops->lookup[machine->code->slots[step->args[0]].size][step->size](
        out, machine->values[step->args[0]].at,
        pxf_cpu_address(table, 0, 0, step->channel, machine->image), table->x_stride,
        machine->run.count);
    clear_tail(&machine->run, out, step->size);
    make_bools(machine, step->outs[0]);
}

/* Points a value at the pixels that it will be stored in, if writing them early does no harm. */
void pxf_cpu_aim(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_place *place = place_of(step, machine);
    pxf_ir_value value = step->args[0];
    bool direct = lies_in_blocks(place, &machine->run, step->size) && !place->in_place;
    machine->values[value].at =
        direct ? run_address(place, machine, step->channel) : pxf_cpu_home(machine, value);
}

void pxf_cpu_store(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_place *place = place_of(step, machine);
    samples to = in_image(place, machine, step->channel);
    wish_ahead(place, machine, to.at);
    if (to.at != machine->values[step->args[0]].at)
        copy_run(machine, to, in_value(machine, step->args[0], step->size), step->size);
}

void pxf_cpu_join(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_place *place = place_of(step, machine);
    const pxf_cpu_run *run = &machine->run;
    int channels = step->arg_count, size = step->size;
    char *pixels = run_address(place, machine, 0);
    wish_ahead(place, machine, pixels);

    if (!shuffles_rows(place, run, channels * size)) {
        for (int channel = 0; channel < channels; channel++)
            copy_run(machine, in_image(place, machine, channel),
                     in_value(machine, step->args[channel], size), size);
        return;
    }
    for (int y = 0; y < run->rows; y++) {
        char *planes[PXF_MAX_CHANNELS];
        find_planes(machine, step->args, channels, y * run->width * size, planes);
        machine->loops->join[size][channels](pixels + y * place->y_stride, planes, run->width);
    }
}
