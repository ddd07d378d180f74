/* Loads and stores. Whole blocks of gapless samples are used where they lie. Anything else is
 * copied through a register, exactly, so that no loop runs past the end of a row. */
#include "backend/cpu/machine.h"

enum { NARROW = 8 }; /* rows shorter than this are moved a column at a time */

static const pxf_cpu_view *place_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    return &machine->plan->views[step->index];
}

static char *chunk_address(const pxf_cpu_view *place, const pxf_cpu_machine *machine, int channel)
{
    return pxf_cpu_address(place, machine->chunk.x, machine->chunk.y, channel, machine->image);
}

static bool lies_in_blocks(const pxf_cpu_view *place, const pxf_cpu_chunk *chunk, int size)
{
    return place->x_stride == size && chunk->rows == 1 && chunk->count % PXF_BLOCK == 0 &&
           !chunk->overread;
}

INLINE void prefetch_ahead(const pxf_cpu_view *place, const pxf_cpu_machine *machine,
                           const char *at)
{
    const pxf_cpu_chunk *chunk = &machine->chunk;
    if (!machine->code->prefetches || chunk->rows > 1 || place->x_stride > PXF_CACHE_LINE ||
        place->x_stride < -PXF_CACHE_LINE)
        return;
    int64_t bytes = chunk->width * place->x_stride;
    int64_t ahead = chunk->ahead_x * place->x_stride + chunk->ahead_y * place->y_stride;
    pxf_prefetch_later(machine->prefetches,
                       (uintptr_t)at + (uintptr_t)(bytes < 0 ? ahead + bytes : ahead),
                       (uintptr_t)(bytes < 0 ? -bytes : bytes));
}

/* The samples of one channel of a chunk, in a register or in an image. */
typedef struct samples {
    char *at;
    int64_t x_stride, y_stride;
} samples;

static samples in_image(const pxf_cpu_view *place, const pxf_cpu_machine *machine, int channel)
{
    return (samples){chunk_address(place, machine, channel), place->x_stride, place->y_stride};
}

static samples in_value(const pxf_cpu_machine *machine, pxf_ir_value value, int size)
{
    const pxf_cpu_operand *operand = &machine->values[value];
    int64_t stride = machine->code->slots[value].uniform ? 0 : size;
    return (samples){operand->at, stride, stride * machine->chunk.width};
}

static void copy_chunk(const pxf_cpu_machine *machine, samples to, samples from, int size)
{
    const pxf_cpu_chunk *chunk = &machine->chunk;
    pxf_copy *copy = machine->loops->copy[size];
    if (chunk->width < NARROW && chunk->width < chunk->rows) {
        for (int x = 0; x < chunk->width; x++)
            copy(to.at + x * to.x_stride, to.y_stride, from.at + x * from.x_stride, from.y_stride,
                 chunk->rows);
    } else {
        for (int y = 0; y < chunk->rows; y++)
            copy(to.at + y * to.y_stride, to.x_stride, from.at + y * from.y_stride, from.x_stride,
                 chunk->width);
    }
}

/* Stale bytes past the end of a chunk could be denormals, which are slow on some processors. */
static void clear_tail(const pxf_cpu_chunk *chunk, char *at, int size)
{
    if (chunk->count % PXF_BLOCK != 0)
        memset(at + chunk->count * size, 0,
               (size_t)(chunk->blocks * PXF_BLOCK - chunk->count) * size);
}

/* Any byte but 0 is true in memory, and only 1 is in a value. */
static void make_bools(const pxf_cpu_machine *machine, pxf_ir_value value)
{
    if (machine->code->slots[value].type != PXF_BOOL)
        return;
    machine->loops->truth(pxf_cpu_home(machine, value), machine->values, &value,
                          pxf_plain_blocks(machine->chunk.blocks));
    machine->values[value].at = pxf_cpu_home(machine, value);
}

/* ---- Several channels at once ---- */

/* Whether the pixels of a row have no gaps, whichever way it runs. */
static bool shuffles_rows(const pxf_cpu_view *place, const pxf_cpu_chunk *chunk, int channels,
                          int size)
{
    return (place->x_stride == channels * size || place->x_stride == -channels * size) &&
           place->channel_stride == size && chunk->width >= NARROW;
}

/* Moves a row between packed pixels and `planes`: to the pixels if `joins`. */
static void shuffle_row(const pxf_loops *loops, char *pixels, char *const *planes, int channels,
                        int size, int width, bool joins)
{
    if (joins)
        loops->join[size][channels](pixels, planes, width);
    else
        loops->split[size][channels](planes, pixels, width);
}

/* The same for a mirrored row. It is shuffled in the order of memory, and the planes are reversed.
 */
static void shuffle_mirrored_row(const pxf_loops *loops, char *pixels, char *const *planes,
                                 int channels, int size, int width, bool joins)
{
    enum { BYTES = 1024 };
    _Alignas(PXF_CACHE_LINE) char buffers[PXF_MAX_CHANNELS][BYTES];
    char *const reversed[] = {buffers[0], buffers[1], buffers[2], buffers[3]};
    for (int x = 0, count; x < width; x += count) {
        count = (int)pxf_cpu_clamp(BYTES / size, 1, width - x);
        int last = (count - 1) * size;
        for (int c = 0; c < channels && joins; c++)
            loops->copy[size](reversed[c], size, planes[c] + x * size + last, -size, count);
        shuffle_row(loops, pixels - (x * size + last) * channels, reversed, channels, size, count,
                    joins);
        for (int c = 0; c < channels && !joins; c++)
            loops->copy[size](planes[c] + x * size, size, reversed[c] + last, -size, count);
    }
}

/* Returns false, having done nothing, if the layout does not allow it. */
INLINE bool shuffle_chunk(const pxf_cpu_step *step, const pxf_cpu_machine *machine, bool joins)
{
    const pxf_cpu_view *place = place_of(step, machine);
    const pxf_cpu_chunk *chunk = &machine->chunk;
    const pxf_ir_value *values = joins ? step->args : step->outs;
    int channels = joins ? step->arg_count : step->out_count, size = step->size;
    char *pixels = chunk_address(place, machine, 0);
    prefetch_ahead(place, machine, pixels);
    if (!shuffles_rows(place, chunk, channels, size))
        return false;

    for (int y = 0; y < chunk->rows; y++) {
        char *planes[PXF_MAX_CHANNELS] = {0};
        for (int c = 0; c < channels; c++)
            planes[c] = machine->values[values[c]].at + y * chunk->width * size;
        (place->x_stride > 0 ? shuffle_row
                             : shuffle_mirrored_row)(machine->loops, pixels + y * place->y_stride,
                                                     planes, channels, size, chunk->width, joins);
    }
    return true;
}

void pxf_cpu_split(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    bool done = shuffle_chunk(step, machine, false);
    for (int channel = 0; channel < step->out_count; channel++) {
        pxf_ir_value value = step->outs[channel];
        if (value == machine->code->program->count) /* nothing reads it */
            continue;
        if (!done)
            copy_chunk(machine, in_value(machine, value, step->size),
                       in_image(place_of(step, machine), machine, channel), step->size);
        clear_tail(&machine->chunk, machine->values[value].at, step->size);
        make_bools(machine, value);
    }
}

void pxf_cpu_join(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    if (shuffle_chunk(step, machine, true))
        return;
    for (int channel = 0; channel < step->arg_count; channel++)
        copy_chunk(machine, in_image(place_of(step, machine), machine, channel),
                   in_value(machine, step->args[channel], step->size), step->size);
}

/* ---- One channel at a time ---- */

void pxf_cpu_load(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *place = place_of(step, machine);
    pxf_ir_value value = step->outs[0];
    samples from = in_image(place, machine, step->channel);
    prefetch_ahead(place, machine, from.at);

    /* Stores come last, but one of them could change these samples before another reads them. */
    bool at_risk = place->in_place && machine->code->slots[value].stored;
    if (lies_in_blocks(place, &machine->chunk, step->size) && !at_risk) {
        machine->values[value].at = from.at;
    } else {
        machine->values[value].at = pxf_cpu_home(machine, value);
        copy_chunk(machine, in_value(machine, value, step->size), from, step->size);
        clear_tail(&machine->chunk, machine->values[value].at, step->size);
    }
    make_bools(machine, value);
}

void pxf_cpu_lookup(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *table = place_of(step, machine);
    char *out = machine->values[step->outs[0]].at;
    machine->loops->lookup[machine->code->slots[step->args[0]].size][step->size](
        out, machine->values[step->args[0]].at,
        pxf_cpu_address(table, 0, 0, step->channel, machine->image), table->x_stride,
        machine->chunk.count);
    clear_tail(&machine->chunk, out, step->size);
    make_bools(machine, step->outs[0]);
}

void pxf_cpu_gather(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *place = place_of(step, machine);
    char *out = machine->values[step->outs[0]].at;
    machine->loops->gather[step->size](out, (const i32 *)machine->values[step->args[0]].at,
                                       (const i32 *)machine->values[step->args[1]].at,
                                       pxf_cpu_address(place, 0, 0, step->channel, machine->image),
                                       place->x_stride, place->y_stride, machine->chunk.count);
    clear_tail(&machine->chunk, out, step->size);
    make_bools(machine, step->outs[0]);
}

void pxf_cpu_coord(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_chunk chunk = machine->chunk;
    char *out = machine->values[step->outs[0]].at;
    bool is_x = step->index == PXF_COORD_X;
    for (int row = 0; row < chunk.rows; row++)
        machine->loops->ramp((i32 *)out + row * chunk.width, (i32)(is_x ? chunk.x : chunk.y + row),
                             is_x, chunk.width);
    clear_tail(&chunk, out, sizeof(i32));
}

/* Points a value at the pixels that it will be stored in, if writing them early does no harm. */
void pxf_cpu_aim(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *place = place_of(step, machine);
    pxf_ir_value value = step->args[0];
    bool direct = lies_in_blocks(place, &machine->chunk, step->size) && !place->in_place;
    machine->values[value].at =
        direct ? chunk_address(place, machine, step->channel) : pxf_cpu_home(machine, value);
}

void pxf_cpu_store(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *place = place_of(step, machine);
    samples to = in_image(place, machine, step->channel);
    prefetch_ahead(place, machine, to.at);
    if (to.at != machine->values[step->args[0]].at)
        copy_chunk(machine, to, in_value(machine, step->args[0], step->size), step->size);
}
