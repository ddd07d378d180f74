/* The steps that load and store. Where a chunk is whole blocks of adjacent samples, loops work on
 * it where it lies in the image. Otherwise exactly its samples are copied through a register, so
 * that no loop runs past the end of a row. */
#include "backend/cpu/tiles.h"

enum {
    NARROW = 8,        /* rows shorter than this are moved a column at a time */
    SHORT_COPY = 2048, /* bytes, up to which memcpy takes long to start */
};

static const pxf_cpu_view *view_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    return &machine->views[step->index];
}

/* The view that a step reads. One with a map or an operand is made in `room`: it starts at the
 * current taps, and unless it is gathered from, its strides go along the machine's own grid. */
INLINE const pxf_cpu_view *source_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                                     pxf_cpu_view *room)
{
    const pxf_cpu_view *view = view_of(step, machine);
    if (!step->map && step->arg_count == 0)
        return view;
    *room = *view;
    if (view->operand_stride != 0)
        room->base += *(const i32 *)machine->values[step->args[step->arg_count - 1]].at *
                      view->operand_stride;
    if (!step->map)
        return room;
    room->base += pxf_cpu_hopped(machine, step->map, step->index);
    room->base += pxf_cpu_tap_of(machine, step->map, 0) * view->x_stride +
                  pxf_cpu_tap_of(machine, step->map, 1) * view->y_stride;
    if (!pxf_cpu_step_gathers(step)) {
        room->x_stride = pxf_cpu_stride_of(view, step->map, PXF_FOLLOWS_X, PXF_NO_TAP);
        room->y_stride = pxf_cpu_stride_of(view, step->map, PXF_FOLLOWS_Y, PXF_NO_TAP);
    }
    return room;
}

static char *chunk_address(const pxf_cpu_view *view, const pxf_cpu_machine *machine, int channel)
{
    return pxf_cpu_address(view, machine->chunk.x, machine->chunk.y, channel, machine->image);
}

char *pxf_cpu_source_of_chunk(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                              int64_t *y_stride)
{
    pxf_cpu_view room;
    const pxf_cpu_view *view = source_of(step, machine, &room);
    *y_stride = view->y_stride;
    return chunk_address(view, machine, step->channel);
}

static int64_t column_stride(const pxf_cpu_view *view, const pxf_cpu_machine *machine)
{
    return view->x_stride * (1 + machine->chunk.gap);
}

/* Bytes from one sample of a chunk's row to the next. Views that are walked wide are packed. */
static int64_t sample_stride(const pxf_cpu_step *step, const pxf_cpu_view *view,
                             const pxf_cpu_machine *machine)
{
    return machine->code->channels > 1 && view->x_stride != 0 ? step->size
                                                              : column_stride(view, machine);
}

/* Whether other steps can work on the chunk where it lies in this step's view. */
static bool is_direct(const pxf_cpu_step *step, const pxf_cpu_view *view,
                      const pxf_cpu_machine *machine)
{
    const pxf_cpu_chunk *chunk = &machine->chunk;
    return sample_stride(step, view, machine) == step->size && !chunk->overread &&
           (chunk->rows == 1 || view->y_stride == (int64_t)chunk->width * step->size) &&
           (chunk->count % PXF_BLOCK == 0 || machine->code->takes_ragged ||
            (chunk->may_spill && !view->in_place));
}

INLINE void prefetch_ahead(const pxf_cpu_view *view, const pxf_cpu_machine *machine, const char *at)
{
    const pxf_cpu_chunk *chunk = &machine->chunk;
    if (!machine->code->prefetches || chunk->rows > 1 || chunk->gap > 0 ||
        view->x_stride > PXF_CACHE_LINE || view->x_stride < -PXF_CACHE_LINE)
        return;
    if (chunk->ahead_x == 0 && chunk->ahead_y == 0)
        return;
    int64_t bytes = chunk->columns * view->x_stride;
    int64_t ahead = chunk->ahead_x * view->x_stride + chunk->ahead_y * view->y_stride;
    pxf_prefetch_later(machine->prefetches,
                       (uintptr_t)at + (uintptr_t)(bytes < 0 ? ahead + bytes : ahead),
                       (uintptr_t)(bytes < 0 ? -bytes : bytes));
}

/* The samples of one channel of a chunk, in a register or in an image. */
typedef struct samples {
    char *at;
    int64_t x_stride, y_stride;
} samples;

static samples in_image(const pxf_cpu_view *view, const pxf_cpu_machine *machine, int channel)
{
    return (samples){chunk_address(view, machine, channel), column_stride(view, machine),
                     view->y_stride};
}

/* Those that a step loads or stores, one channel or one wide channel at a time. */
static samples walked_by(const pxf_cpu_step *step, const pxf_cpu_view *view,
                         const pxf_cpu_machine *machine)
{
    samples walked = in_image(view, machine, step->channel);
    walked.x_stride = sample_stride(step, view, machine);
    return walked;
}

static samples in_value(const pxf_cpu_machine *machine, pxf_ir_value value, int size)
{
    const pxf_cpu_operand *operand = &machine->values[value];
    int64_t stride = machine->code->slots[value].uniform ? 0 : size;
    return (samples){operand->at, stride, stride * machine->chunk.width};
}

/* Copies `width` samples of each of the chunk's rows. */
static void copy_rows(const pxf_cpu_machine *machine, samples to, samples from, int size, int width)
{
    const pxf_cpu_chunk *chunk = &machine->chunk;
    pxf_copy *copy = machine->loops->copy[size];
    bool adjacent = to.x_stride == size && from.x_stride == size;
    int64_t bytes = (int64_t)width * size;
    if (adjacent && to.y_stride == bytes && from.y_stride == bytes) {
        memcpy(to.at, from.at, (size_t)(bytes * chunk->rows));
    } else if (width < NARROW && width < chunk->rows) {
        for (int x = 0; x < width; x++)
            copy(to.at + x * to.x_stride, to.y_stride, from.at + x * from.x_stride, from.y_stride,
                 chunk->rows);
    } else if (adjacent && bytes <= SHORT_COPY) {
        for (int y = 0; y < chunk->rows; y++)
            machine->loops->copy_bytes(to.at + y * to.y_stride, from.at + y * from.y_stride, bytes);
    } else {
        for (int y = 0; y < chunk->rows; y++)
            copy(to.at + y * to.y_stride, to.x_stride, from.at + y * from.y_stride, from.x_stride,
                 width);
    }
}

static void copy_chunk(const pxf_cpu_machine *machine, samples to, samples from, int size)
{
    copy_rows(machine, to, from, size, machine->chunk.width);
}

void pxf_cpu_repeat_bytes(char *at, int64_t period, int64_t total)
{
    for (int64_t done = period; done < total; done *= 2)
        memcpy(at + done, at, (size_t)(total - done < done ? total - done : done));
}

/* Stale bytes past the end of a chunk could be denormals, which are slow on some processors. */
static void clear_tail(const pxf_cpu_machine *machine, char *at, int size)
{
    const pxf_cpu_chunk *chunk = &machine->chunk;
    if (chunk->count % PXF_BLOCK != 0 && !machine->code->takes_ragged)
        memset(at + chunk->count * size, 0,
               (size_t)(chunk->blocks * PXF_BLOCK - chunk->count) * size);
}

/* Any byte but 0 is true in memory, and only 1 is in a value. */
static void make_bools(const pxf_cpu_machine *machine, pxf_ir_value value, char *to)
{
    if (machine->code->slots[value].type != PXF_BOOL)
        return;
    machine->loops->truth(to, machine->values, &value, pxf_plain_blocks(machine->chunk.blocks));
    machine->values[value].at = to;
}

/* Completes a value whose samples have just been copied from memory. */
static void finish_load(const pxf_cpu_machine *machine, pxf_ir_value value, int size)
{
    clear_tail(machine, machine->values[value].at, size);
    make_bools(machine, value, machine->values[value].at);
}

/* ---- Several channels at once ---- */

/* Whether the pixels of a row have no gaps, whichever way it runs. */
static bool has_packed_rows(const pxf_cpu_view *view, int channels, int size)
{
    return (view->x_stride == channels * size || view->x_stride == -channels * size) &&
           (channels == 1 || view->channel_stride == size);
}

/* Moves a row between packed pixels and `planes`: to the pixels if `joins`. */
static void transpose_row(const pxf_loops *loops, char *pixels, char *const *planes, int channels,
                          int size, int width, bool joins)
{
    if (joins)
        loops->join[size][channels](pixels, planes, width);
    else
        loops->split[size][channels](planes, pixels, width);
}

/* The same for a mirrored row. It is moved in the order of memory, and the planes are reversed. */
static void transpose_mirrored_row(const pxf_loops *loops, char *pixels, char *const *planes,
                                   int channels, int size, int width, bool joins)
{
    enum { BYTES = 1024 };
    _Alignas(PXF_CACHE_LINE) char buffers[PXF_FEW_CHANNELS][BYTES];
    char *const reversed[] = {buffers[0], buffers[1], buffers[2], buffers[3]};
    for (int x = 0, count; x < width; x += count) {
        count = (int)pxf_cpu_clamp(BYTES / size, 1, width - x);
        int last = (count - 1) * size;
        for (int c = 0; c < channels && joins; c++)
            loops->copy[size](reversed[c], size, planes[c] + x * size + last, -size, count);
        transpose_row(loops, pixels - (x * size + last) * channels, reversed, channels, size, count,
                      joins);
        for (int c = 0; c < channels && !joins; c++)
            loops->copy[size](planes[c] + x * size, size, reversed[c] + last, -size, count);
    }
}

/* Returns false, having done nothing, if the layout does not allow it. */
INLINE bool transpose_chunk(const pxf_cpu_step *step, const pxf_cpu_view *view,
                            const pxf_cpu_machine *machine, bool joins)
{
    const pxf_cpu_chunk *chunk = &machine->chunk;
    const pxf_ir_value *values = joins ? step->args : step->outs;
    int channels = joins ? step->arg_count : step->out_count, size = step->size;
    char *pixels = chunk_address(view, machine, 0);
    prefetch_ahead(view, machine, pixels);
    if (!has_packed_rows(view, channels, size) || chunk->columns < NARROW || chunk->gap > 0)
        return false;

    bool dense = view->y_stride == chunk->width * view->x_stride;
    for (int y = 0; y < (dense ? 1 : chunk->rows); y++) {
        char *planes[PXF_FEW_CHANNELS] = {0};
        for (int c = 0; c < channels; c++)
            planes[c] = machine->values[values[c]].at + y * chunk->width * size;
        (view->x_stride > 0 ? transpose_row : transpose_mirrored_row)(
            machine->loops, pixels + y * view->y_stride, planes, channels, size,
            dense ? chunk->count : chunk->width, joins);
    }
    return true;
}

void pxf_cpu_split(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_view room;
    const pxf_cpu_view *view = source_of(step, machine, &room);
    bool done = transpose_chunk(step, view, machine, false);
    for (int channel = 0; channel < step->out_count; channel++) {
        pxf_ir_value value = step->outs[channel];
        if (value == machine->code->program->count) /* nothing reads it */
            continue;
        if (!done)
            copy_chunk(machine, in_value(machine, value, step->size),
                       in_image(view, machine, channel), step->size);
        finish_load(machine, value, step->size);
    }
}

void pxf_cpu_join(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    if (transpose_chunk(step, view_of(step, machine), machine, true))
        return;
    for (int channel = 0; channel < step->arg_count; channel++)
        copy_chunk(machine, in_image(view_of(step, machine), machine, channel),
                   in_value(machine, step->args[channel], step->size), step->size);
}

/* The slow way to a shuffled load, for pixels that have gaps or rows that are very short. */
static void interleave_channels(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                                const pxf_cpu_pack *pack, samples to)
{
    to.x_stride *= machine->code->channels;
    for (int channel = 0; channel < machine->code->channels; channel++, to.at += step->size) {
        const pxf_ir_instr *member = &machine->code->program->code[pack->members[channel]];
        samples from = member->uniform
                           ? (samples){.at = pxf_cpu_samples(machine, pack->members[channel])}
                           : in_image(view_of(step, machine), machine, member->channel);
        copy_rows(machine, to, from, step->size, machine->chunk.columns);
    }
}

static void shuffle_pixels(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                           const pxf_cpu_pack *pack, samples to)
{
    char fill[PXF_SHUFFLE_BYTES] = {0};
    for (int channel = 0; channel < machine->code->channels; channel++)
        if (machine->code->program->code[pack->members[channel]].uniform)
            memcpy(fill + channel * step->size, pxf_cpu_samples(machine, pack->members[channel]),
                   (size_t)step->size);
    samples from = in_image(view_of(step, machine), machine, 0);
    for (int y = 0; y < machine->chunk.rows; y++)
        machine->loops->shuffle(to.at + y * to.y_stride, from.at + y * from.y_stride,
                                from.x_stride < 0 ? &pack->mirrored : &pack->forward, fill,
                                machine->chunk.columns);
}

static void shuffle_chunk(const pxf_cpu_step *step, const pxf_cpu_machine *machine, samples to)
{
    const pxf_cpu_pack *pack = &machine->code->packs[step->outs[0]];
    int channels = machine->plan->stage->views[step->index].channels;
    if (has_packed_rows(view_of(step, machine), channels, step->size) &&
        machine->chunk.columns >= NARROW)
        shuffle_pixels(step, machine, pack, to);
    else
        interleave_channels(step, machine, pack, to);
}

void pxf_cpu_shuffle(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *view = view_of(step, machine);
    prefetch_ahead(view, machine, chunk_address(view, machine, 0));
    shuffle_chunk(step, machine, in_value(machine, step->outs[0], step->size));
    finish_load(machine, step->outs[0], step->size);
}

/* ---- One channel at a time ---- */

void pxf_cpu_load(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_view room;
    const pxf_cpu_view *view = source_of(step, machine, &room);
    pxf_ir_value value = step->outs[0];
    const pxf_cpu_slot *slot = &machine->code->slots[value];
    char *to = slot->aimed ? machine->values[value].at : pxf_cpu_home(machine, value);
    samples from = walked_by(step, view, machine);
    if (machine->values[value].step == 0) { /* it is flat, and one block serves the whole chunk */
        machine->loops->copy[step->size](to, step->size, from.at, 0, PXF_BLOCK);
        return;
    }
    prefetch_ahead(view, machine, from.at);

    /* Stores come last, but one of them could change these samples before another reads them. */
    bool at_risk = view->in_place && slot->stored;
    if (is_direct(step, view, machine) && !at_risk) {
        machine->values[value].at = from.at;
        make_bools(machine, value, to);
    } else {
        machine->values[value].at = to;
        copy_chunk(machine, in_value(machine, value, step->size), from, step->size);
        finish_load(machine, value, step->size);
    }
}

/* Loads whole pixels that are mirrored or have gaps, or whose channels share one sample. */
void pxf_cpu_load_pixels(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_view room;
    const pxf_cpu_view *view = source_of(step, machine, &room);
    const samples from = in_image(view, machine, step->channel);
    const int size = step->size, channels = machine->code->channels,
              columns = machine->chunk.columns;
    const int64_t plane_stride = view->plane_stride;
    char *to = machine->values[step->outs[0]].at;
    for (int y = 0; y < machine->chunk.rows; y++) {
        const char *pixel = from.at + y * from.y_stride;
        for (int x = 0; x < columns; x++, pixel += from.x_stride, to += channels * size) {
            if (plane_stride == size)
                pxf_cpu_copy_pixel(to, pixel, channels * size);
            else
                machine->loops->copy[size](to, size, pixel, plane_stride, channels);
        }
    }
    finish_load(machine, step->outs[0], size);
}

void pxf_cpu_lookup(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_view room;
    const pxf_cpu_view *table = source_of(step, machine, &room);
    char *out = machine->values[step->outs[0]].at;
    machine->loops->lookup[machine->code->slots[step->args[0]].size][step->size](
        out, machine->values[step->args[0]].at,
        pxf_cpu_address(table, 0, 0, step->channel, machine->image), table->x_stride,
        machine->chunk.count);
    finish_load(machine, step->outs[0], step->size);
}

void pxf_cpu_gather(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_view room;
    const pxf_cpu_view *view = source_of(step, machine, &room);
    char *out = machine->values[step->outs[0]].at;
    machine->loops->gather[step->size](out, (const i32 *)machine->values[step->args[0]].at,
                                       (const i32 *)machine->values[step->args[1]].at,
                                       pxf_cpu_address(view, 0, 0, step->channel, machine->image),
                                       view->x_stride, view->y_stride, machine->chunk.count);
    finish_load(machine, step->outs[0], step->size);
}

void pxf_cpu_coord(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_chunk chunk = machine->chunk;
    char *out = machine->values[step->outs[0]].at;
    bool is_x = step->index == PXF_COORD_X;
    if (machine->values[step->outs[0]].step == 0) {
        machine->loops->ramp((i32 *)out, (i32)chunk.y, 0, PXF_BLOCK);
        return;
    }
    for (int row = 0; row < chunk.rows; row++)
        machine->loops->ramp((i32 *)out + row * chunk.width, (i32)(is_x ? chunk.x : chunk.y + row),
                             is_x ? (i32)(1 + chunk.gap) : 0, chunk.width);
    clear_tail(machine, out, sizeof(i32));
}

/* Points a value at the pixels that it will be stored in, if writing them early does no harm. */
void pxf_cpu_aim(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *view = view_of(step, machine);
    pxf_ir_value value = step->args[0];
    bool by_rows = machine->code->slots[value].aimed_by_rows;
    bool direct = !view->in_place && (by_rows ? sample_stride(step, view, machine) == step->size
                                              : is_direct(step, view, machine));
    int64_t pitch = direct ? view->y_stride : (int64_t)machine->chunk.width * step->size;
    for (int row = 0; by_rows && row < machine->chunk.rows; row++)
        machine->row_offsets[row] = row * pitch;
    machine->values[value].at =
        direct ? chunk_address(view, machine, step->channel) : pxf_cpu_home(machine, value);
}

void pxf_cpu_store(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *view = view_of(step, machine);
    samples to = walked_by(step, view, machine);
    prefetch_ahead(view, machine, to.at);
    if (to.at != machine->values[step->args[0]].at)
        copy_chunk(machine, to, in_value(machine, step->args[0], step->size), step->size);
}

/* ---- Straight from one image to another ---- */

static bool is_copy(const pxf_cpu_plan *plan, const pxf_cpu_step *step)
{
    if (step->action == pxf_cpu_store)
        return !plan->code.slots[step->args[0]].periodic &&
               (plan->tile_count == 0 ||
                plan->views[step->index].x_stride == step->size * plan->code.channels);
    if (!pxf_cpu_step_loads(step))
        return step->action == pxf_cpu_aim || step->action == pxf_cpu_read_tile;
    /* Packed channels are split faster than they are copied, and loading a bool may change it. */
    bool splits = step->action == pxf_cpu_split &&
                  has_packed_rows(&plan->views[step->index], step->out_count, step->size);
    return !splits && !step->map && step->action != pxf_cpu_load_pixels &&
           plan->stage->views[step->index].type != PXF_BOOL;
}

bool pxf_cpu_only_copies(const pxf_cpu_plan *plan)
{
    for (int32_t i = 0; i < plan->code.step_count; i++)
        if (!is_copy(plan, &plan->code.steps[i]))
            return false;
    return true;
}

static void copy_value(const pxf_cpu_machine *machine, samples to, pxf_ir_value value, int size)
{
    const pxf_ir_instr *instr = &machine->code->program->code[value];
    const pxf_cpu_step load = {
        .outs = {value}, .size = size, .index = instr->index, .channel = instr->channel};
    if (machine->code->slots[value].uniform)
        copy_chunk(machine, to, in_value(machine, value, size), size);
    else if (instr->op == PXF_IR_TILE)
        pxf_cpu_copy_from_tile(machine, instr, to.at, to.y_stride);
    else if (machine->code->packs && machine->code->packs[value].kind == PXF_PACK_SHUFFLED)
        shuffle_chunk(&load, machine, to);
    else
        copy_chunk(machine, to, walked_by(&load, view_of(&load, machine), machine), size);
}

void pxf_cpu_copy_rectangle(pxf_cpu_machine *machine, int64_t x, int64_t y, int columns, int rows)
{
    const pxf_cpu_code *code = machine->code;
    machine->chunk = (pxf_cpu_chunk){
        .x = x, .y = y, .columns = columns, .rows = rows, .width = columns * code->channels};
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++)
        if (step->action == pxf_cpu_store)
            copy_value(machine, walked_by(step, view_of(step, machine), machine), step->args[0],
                       step->size);
}
