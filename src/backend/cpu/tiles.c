/* The rings of rows; see tiles.h.
 *
 * A tile that only loads may "borrow" its rows: its readers take them straight from the image. */
#include "backend/cpu/tiles.h"

#include "portable/border.h"

#define SAME_NUMBER(border) ((int)(border) == (int)PXF_##border)
_Static_assert(SAME_NUMBER(BORDER_REFLECT) && SAME_NUMBER(BORDER_SYMMETRIC) &&
                   SAME_NUMBER(BORDER_REPLICATE) && SAME_NUMBER(BORDER_WRAP),
               "border_position takes a pxf_border");

static char *numbered_row(const pxf_cpu_tile *tile, int64_t number)
{
    return pxf_cpu_in_frame(&tile->machine,
                            tile->plan->ring_at + (size_t)number * tile->plan->row_bytes);
}

/* Each layer has a ring. This numbers a row of the current one among those of all. */
static int32_t in_layer(const pxf_cpu_tile *tile, int32_t index)
{
    int32_t loop = tile->is->layers;
    return loop < 0 ? index : tile->machine.taps[loop][0] * tile->plan->ring_rows + index;
}

static char *ring_row(const pxf_cpu_tile *tile, int32_t index)
{
    return numbered_row(tile, in_layer(tile, index));
}

static char *extra_row(const pxf_cpu_tile *tile, int which)
{
    return numbered_row(tile, tile->plan->all_rows + which);
}

/* Where the sample is that stands at a position, for a border that copies. */
static int64_t source_of(const pxf_cpu_tile *tile, int axis, int64_t position)
{
    return border_position((i32)position, tile->size[axis], (i32)tile->is->border);
}

static int64_t pixel_bytes(const pxf_cpu_tile *tile, int32_t plane)
{
    return (int64_t)tile->plan->planes[plane].size * tile->machine.code->channels;
}

/* Where column x of a plane is, in a row that is in the tile's own order. */
static char *in_row(const pxf_cpu_tile *tile, char *row, int32_t plane, int64_t x)
{
    return row + tile->plan->planes[plane].offset + (x - tile->left) * pixel_bytes(tile, plane);
}

/* For a tile that only loads. */
static char *in_image(const pxf_cpu_tile *tile, int32_t plane, int64_t x, int64_t y)
{
    const pxf_ir_instr *load = &tile->is->program.code[tile->plan->planes[plane].value];
    return pxf_cpu_address(&tile->machine.views[load->index], x, y, load->channel,
                           tile->machine.image);
}

static int64_t row_pitch(const pxf_cpu_tile *tile, int32_t plane)
{
    const pxf_ir_instr *load = &tile->is->program.code[tile->plan->planes[plane].value];
    return tile->machine.views[load->index].y_stride;
}

/* Writes the border's fill, if the plane has one. Its register holds a whole chunk of it. */
static void fill_columns(const pxf_cpu_tile *tile, int32_t plane, char *to, int64_t count)
{
    pxf_ir_value fill = tile->is->values[plane].fill;
    int64_t most = (int64_t)tile->machine.code->chunk * tile->plan->planes[plane].size;
    for (int64_t bytes = count * pixel_bytes(tile, plane); bytes > 0 && fill != PXF_IR_NONE;
         bytes -= most, to += most)
        memcpy(to, pxf_cpu_samples(&tile->machine, fill), (size_t)(bytes < most ? bytes : most));
}

/* ---- Computing a row ---- */

/* Where the chunk goes in the row that is being computed. */
static char *chunk_in_row(const pxf_cpu_tile *tile, int32_t plane)
{
    return in_row(tile, tile->row, plane, tile->machine.chunk.x + tile->left - tile->row_left);
}

void pxf_cpu_aim_at_tile(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_tile *tile = (const pxf_cpu_tile *)machine;
    machine->values[step->args[0]].at = chunk_in_row(tile, step->channel);
}

void pxf_cpu_keep_in_tile(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_tile *tile = (const pxf_cpu_tile *)machine;
    char *to = chunk_in_row(tile, step->channel);
    if (to != machine->values[step->args[0]].at)
        machine->loops->copy_bytes(to, machine->values[step->args[0]].at,
                                   (int64_t)machine->chunk.count * step->size);
}

/* Columns of a row, of which [first, end) are computed. `left` is the one at its start. */
typedef struct columns {
    char *row;
    int64_t left, first, end;
} columns;

static void evaluate_columns(pxf_cpu_tile *tile, const columns *part, int64_t y)
{
    tile->row = part->row;
    tile->row_left = part->left;
    pxf_cpu_walk_row(&tile->machine, part->first, part->end, y);
}

/* A pixel is a few bytes, for which a call would cost more than the copy. */
static void copy_pixel(char *to, const char *from, int64_t bytes)
{
    for (; bytes >= 4; bytes -= 4, to += 4, from += 4)
        memcpy(to, from, 4);
    if (bytes & 2)
        memcpy(to, from, 2);
    if (bytes & 1)
        to[bytes - 1] = from[bytes - 1];
}

/* Sets columns [first, end) of a row, which are outside the grid, from those that stand there. Most
 * are in the row itself. The others are computed a block at a time, if anything can read them. */
static void copy_border(pxf_cpu_tile *tile, const columns *own, int64_t first, int64_t end,
                        int64_t y)
{
    columns far = {extra_row(tile, PXF_FAR_ROW), .end = 0};
    for (int64_t x = first; x < end; x++) {
        int64_t source = source_of(tile, 0, x);
        const columns *from = source >= own->first && source < own->end ? own : &far;
        if (from == &far && tile->plan->reads_tiles)
            continue;
        if (source < from->first || source >= from->end) {
            far.left = far.first = source - source % PXF_BLOCK;
            far.end = pxf_cpu_clamp(far.first + PXF_BLOCK, 0, tile->size[0]);
            evaluate_columns(tile, &far, y);
        }
        for (int32_t plane = 0; plane < tile->is->value_count; plane++)
            copy_pixel(in_row(tile, own->row, plane, x),
                       in_row(tile, from->row, plane, source + tile->left - from->left),
                       pixel_bytes(tile, plane));
    }
}

static void set_border(pxf_cpu_tile *tile, char *row, int64_t y)
{
    columns own = {row, tile->left, tile->inside[0], tile->inside[1]};
    if (pxf_border_copies(tile->is->border)) {
        copy_border(tile, &own, tile->left, own.first, y);
        copy_border(tile, &own, own.end, tile->right, y);
        return;
    }
    for (int32_t plane = 0; plane < tile->is->value_count; plane++) {
        fill_columns(tile, plane, in_row(tile, row, plane, tile->left),
                     tile->inside[0] - tile->left);
        fill_columns(tile, plane, in_row(tile, row, plane, tile->inside[1]),
                     tile->right - tile->inside[1]);
    }
}

static void evaluate_row(pxf_cpu_tile *tile, char *row, int64_t y)
{
    evaluate_columns(tile, &(columns){row, tile->left, tile->inside[0], tile->inside[1]}, y);
    set_border(tile, row, y);
}

/* Computes the rows from y on, of which the first goes to that place in the ring. */
static void evaluate_batch(pxf_cpu_tile *tile, int32_t index, int64_t y)
{
    char *first = ring_row(tile, index);
    ptrdiff_t offsets[PXF_BATCH_ROWS];
    for (int i = 0; i < PXF_BATCH_ROWS;
         i++, index = index + 1 < tile->plan->ring_rows ? index + 1 : 0) {
        offsets[i] = ring_row(tile, index) - first;
        tile->held[in_layer(tile, index)] = (int32_t)(y + i);
    }
    tile->machine.row_offsets = offsets;
    evaluate_columns(tile, &(columns){first, tile->left, tile->inside[0], tile->inside[1]}, y);
    tile->machine.row_offsets = NULL;
    for (int i = 0; i < PXF_BATCH_ROWS; i++)
        set_border(tile, first + offsets[i], y + i);
}

/* Puts a plane in its readers' order: reversed, with each sample repeated, or as one run for each
 * phase of their step. */
static void rearrange(const pxf_cpu_tile *tile, int size, char *to, char *from)
{
    const pxf_loops *loops = tile->machine.loops;
    const pxf_axis_map *map = &tile->is->map[0];
    int count = (int)(tile->right - tile->left), copies = 1 << map->shift, step = map->step;
    int64_t phase = tile->plan->phase * size;
    if (step < 0) {
        loops->copy[size](to, size, from + (count - 1) * size, -size, count);
    } else if (copies > 1 && copies <= PXF_FEW_CHANNELS) {
        loops->join[size][copies](to, (char *[]){from, from, from, from}, count);
    } else if (copies > 1) {
        for (int i = 0; i < copies; i++)
            loops->copy[size](to + i * size, (int64_t)copies * size, from, size, count);
    } else if (step <= PXF_FEW_CHANNELS) {
        loops->split[size][step]((char *[]){to, to + phase, to + 2 * phase, to + 3 * phase}, from,
                                 count / step);
        for (int i = 0, last = count / step; i < count % step; i++)
            copy_pixel(to + i * phase + last * size, from + (last * step + i) * size, size);
    } else {
        for (int i = 0; i < step && i < map->taps; i++)
            loops->copy[size](to + i * phase, size, from + i * size, (int64_t)step * size,
                              (count - i + step - 1) / step);
    }
}

static void compute_row(pxf_cpu_tile *tile, char *row, int64_t y)
{
    if (!tile->plan->rearranged) {
        evaluate_row(tile, row, y);
        return;
    }
    if (!tile->borrows)
        evaluate_row(tile, extra_row(tile, PXF_SCRATCH_ROW), y);
    for (int32_t i = 0; i < tile->is->value_count; i++)
        rearrange(tile, tile->plan->planes[i].size, row + tile->plan->planes[i].offset,
                  tile->borrows ? in_image(tile, i, tile->left, y)
                                : in_row(tile, extra_row(tile, PXF_SCRATCH_ROW), i, tile->left));
}

/* ---- Reading ---- */

static bool has_row(const pxf_cpu_tile *tile, int64_t y)
{
    return y >= 0 && y < tile->size[1];
}

/* The start of a plane's row, at the tile's `left`. Row `next` is the one to prefetch.
 *
 * A row that a border copies is found under its own number where it is sure to be near, and so not
 * to take the place of another that is in use. Otherwise it is computed again. */
static char *find_row(pxf_cpu_tile *tile, int32_t plane, int64_t y, int64_t next)
{
    if (!has_row(tile, y) && !pxf_border_copies(tile->is->border))
        return extra_row(tile, PXF_FILL_ROW) + tile->plan->planes[plane].offset;
    int64_t source = source_of(tile, 1, y);
    if (tile->borrows && !tile->plan->rearranged)
        return in_image(tile, plane, tile->left, source);
    int32_t name = (int32_t)(tile->plan->reads_tiles ? source : y);
    int32_t index = name % tile->ring_rows;
    index += index < 0 ? tile->ring_rows : 0;
    if (tile->held[in_layer(tile, index)] != name) {
        tile->held[in_layer(tile, index)] = name;
        tile->found.map = NULL;
        tile->machine.row_step = next - y;
        if (tile->plan->in_batches && next > y && has_row(tile, source + PXF_BATCH_ROWS - 1))
            evaluate_batch(tile, index, source);
        else
            compute_row(tile, ring_row(tile, index), source);
    }
    return ring_row(tile, index) + tile->plan->planes[plane].offset;
}

/* How many pixels into a row of the ring a tap of the reader's column x is. */
static int64_t find_column(const pxf_cpu_tile *tile, const pxf_axis_map *map, int64_t x,
                           int32_t tap)
{
    if (map->shift > 0)
        return x + map->offset + (tap - tile->left) * (1 << map->shift);
    int64_t column = x * map->step + map->offset + tap;
    if (map->step <= 1 || tile->plan->in_pairs)
        return map->step < 0 ? tile->right - 1 - column : column - tile->left;
    uint32_t from_left = (uint32_t)(column - tile->left), step = (uint32_t)map->step;
    return from_left % step * tile->plan->phase + from_left / step;
}

/* The first row that the reader's chunk takes, and the first new one that its next row will. */
typedef struct row_pair {
    int64_t first, next;
} row_pair;

static row_pair find_rows(const pxf_cpu_tile *tile, const pxf_cpu_machine *reader,
                          const pxf_axis_map *map, int32_t taps)
{
    int64_t y = reader->chunk.y,
            next_y = pxf_cpu_clamp(y + reader->row_step, 0, reader->height - 1);
    row_pair rows = {pxf_axis_position(map, y), pxf_axis_position(map, next_y)};
    if (map->follows == PXF_FOLLOWS_OPERAND) {
        pxf_cpu_table table = pxf_cpu_table_of(reader, tile->plan->table);
        rows = (row_pair){*(const i32 *)table.at,
                          *(const i32 *)(table.at + (next_y - y) * table.y_stride)};
    }
    if (rows.next >= rows.first && rows.next < rows.first + taps)
        rows.next = rows.first + taps;
    return rows;
}

uintptr_t pxf_cpu_find_taps(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                            char **samples)
{
    pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, step->index);
    const pxf_axis_map *across = &step->map->axes[0], *down = &step->map->axes[1];
    int32_t taps = pxf_cpu_taps_of_map(machine, step->map, 1);
    int32_t height = taps + (machine->row_offsets ? PXF_BATCH_ROWS - 1 : 0);
    int64_t offset = tile->borrows ? 0 : (int64_t)tile->plan->planes[step->channel].offset;
    if (tile->found.map != step->map || tile->found.y != machine->chunk.y ||
        tile->found.count != height) {
        row_pair rows = find_rows(tile, machine, down, taps);
        for (int64_t i = 0, y = rows.first; i < height; i++, y++)
            tile->found.rows[i] = find_row(tile, step->channel, y,
                                           i + 1 == taps && height == taps ? rows.next : y + 1) -
                                  offset;
        /* An image's planes may be anywhere, and the next fold may be in another layer. */
        tile->found.map = tile->borrows || tile->is->layers >= 0 ? NULL : step->map;
        tile->found.y = machine->chunk.y;
        tile->found.count = height;
    }
    int64_t bytes = pixel_bytes(tile, step->channel);
    int32_t width = tile->plan->in_pairs ? 1 : across->taps;
    int64_t first = offset + find_column(tile, across, machine->chunk.x, 0) * bytes;
    for (int32_t tap = 0; tap < width; tap++) {
        int64_t at = tile->plan->rearranged
                         ? offset + find_column(tile, across, machine->chunk.x, tap) * bytes
                         : first + tap * bytes;
        for (int32_t i = 0; i < height; i++)
            samples[i * width + tap] = tile->found.rows[i] + at;
    }
    return tile->borrows ? (uintptr_t)(PXF_BATCH_ROWS * row_pitch(tile, step->channel)) : 0;
}

/* The border at `count` columns from x on, for a borrowed row. */
static void borrow_border(const pxf_cpu_tile *tile, int32_t plane, char *to, int64_t x, int64_t y,
                          int64_t count)
{
    int64_t bytes = pixel_bytes(tile, plane);
    if (!pxf_border_copies(tile->is->border)) {
        fill_columns(tile, plane, to, count);
        return;
    }
    const char *row = in_image(tile, plane, 0, y);
    i32 width = tile->size[0], border = (i32)tile->is->border;
    for (int64_t i = 0; i < count; i++)
        copy_pixel(to + i * bytes, row + border_position((i32)(x + i), width, border) * bytes,
                   bytes);
}

/* Copies columns of a borrowed row from x on, with the border where they are outside the image. */
static void copy_borrowed(const pxf_cpu_tile *tile, int32_t plane, char *to, int64_t x, int64_t y,
                          int64_t count)
{
    y = pxf_border_copies(tile->is->border) ? source_of(tile, 1, y) : y;
    int64_t before = has_row(tile, y) ? pxf_cpu_clamp(-x, 0, count) : count;
    int64_t inside = pxf_cpu_clamp(tile->size[0] - x - before, 0, count - before);
    int64_t bytes = pixel_bytes(tile, plane), after = before + inside;
    if (before > 0)
        borrow_border(tile, plane, to, x, y, before);
    if (inside > 0)
        tile->machine.loops->copy_bytes(to + before * bytes, in_image(tile, plane, x + before, y),
                                        inside * bytes);
    if (after < count)
        borrow_border(tile, plane, to + after * bytes, x + after, y, count - after);
}

/* A borrowed row has no border around it and no room after it, so there it must be copied. */
static void read_borrowed(const pxf_cpu_step *step, pxf_cpu_machine *machine, int64_t x, int64_t y)
{
    const pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, step->index);
    const pxf_cpu_chunk *chunk = &machine->chunk;
    char **out = &machine->values[step->outs[0]].at;
    if (has_row(tile, y) && x >= 0 && x + chunk->columns <= tile->size[0] && !chunk->overread &&
        chunk->count % PXF_BLOCK == 0) {
        *out = in_image(tile, step->channel, x, y);
        return;
    }
    *out = machine->code->slots[step->outs[0]].aimed ? *out : pxf_cpu_home(machine, step->outs[0]);
    copy_borrowed(tile, step->channel, *out, x, y, chunk->columns);
}

bool pxf_cpu_tiles_are_borrowed(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->tile_count; i++) {
        const pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, i);
        if (!tile->borrows || tile->plan->rearranged || !pxf_axis_is_unit(&tile->is->map[1], 1))
            return false;
    }
    return true;
}

void pxf_cpu_copy_from_tile(const pxf_cpu_machine *machine, const pxf_ir_instr *read, char *to,
                            int64_t pitch)
{
    const pxf_axis_map *axes = machine->plan->stage->maps[read->map].axes;
    const pxf_cpu_chunk *chunk = &machine->chunk;
    for (int row = 0; row < chunk->rows; row++)
        copy_borrowed(pxf_cpu_tile_at(machine, read->index), read->channel, to + row * pitch,
                      chunk->x + axes[0].offset, chunk->y + row + axes[1].offset, chunk->columns);
}

void pxf_cpu_read_tile(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, step->index);
    const pxf_axis_map *across = &step->map->axes[0], *down = &step->map->axes[1];
    int32_t taps = pxf_cpu_taps_of_map(machine, step->map, 1);
    row_pair rows = find_rows(tile, machine, down, taps);
    int32_t tap = pxf_cpu_tap_of(machine, step->map, 1);
    int64_t column =
        find_column(tile, across, machine->chunk.x, pxf_cpu_tap_of(machine, step->map, 0));
    int64_t y = rows.first + tap;
    if (tile->borrows && !tile->plan->rearranged)
        read_borrowed(step, machine, tile->left + column, y);
    else
        machine->values[step->outs[0]].at =
            find_row(tile, step->channel, y, tap + 1 < taps ? y + 1 : rows.next) +
            column * pixel_bytes(tile, step->channel);
}

/* ---- Strips ---- */

/* Sets the columns that a tile needs for those of its anchor. */
static void follow_anchor(pxf_cpu_tile *tile, pxf_cpu_machine *anchor, const int64_t strip[2])
{
    const pxf_axis_map *map = &tile->is->map[0];
    int64_t reach = tile->is->reach[0], ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = pxf_axis_position(map, strip[i] - i);
    if (pxf_tile_is_streamed(tile->is)) {
        anchor->chunk.x = anchor->chunk.y = 0;
        const i32 *firsts = (const i32 *)pxf_cpu_table_of(anchor, tile->plan->table).at;
        for (int i = 0; i < 2; i++)
            ends[i] = firsts[strip[i] - i];
        reach = PXF_PIECE_OVERHANG;
    }
    int32_t taps =
        map->counted ? pxf_cpu_tap_count(anchor, tile->plan->counted_loop, 0) : map->taps;
    tile->left = (ends[0] < ends[1] ? ends[0] : ends[1]) - reach;
    tile->right = (ends[0] < ends[1] ? ends[1] : ends[0]) + taps + reach;
    int64_t width = tile->size[0];
    tile->inside[0] = pxf_cpu_clamp(0, tile->left, tile->right);
    tile->inside[1] = pxf_cpu_clamp(width, tile->inside[0], tile->right);
    if (!tile->plan->read_sideways) {
        tile->left = tile->inside[0];
        tile->right = tile->inside[1];
    }
}

static bool can_borrow(const pxf_cpu_tile *tile)
{
    bool stays_inside = tile->left >= 0 && tile->right <= tile->size[0];
    bool can = tile->plan->only_loads &&
               (stays_inside || (tile->plan->read_once && !tile->plan->rearranged));
    for (int32_t i = 0; can && i < tile->is->value_count; i++) {
        const pxf_ir_instr *load = &tile->is->program.code[tile->plan->planes[i].value];
        can = tile->machine.views[load->index].x_stride == pixel_bytes(tile, i);
    }
    return can;
}

static void empty_ring(pxf_cpu_tile *tile)
{
    tile->borrows = can_borrow(tile);
    tile->found.map = NULL;
    for (int32_t i = 0; i < tile->plan->all_rows; i++)
        tile->held[i] = PXF_NO_ROW;
    if (tile->borrows && tile->plan->read_once && !tile->plan->rearranged)
        return;
    int64_t count = tile->is->map[0].step > 1
                        ? tile->plan->phase * tile->is->map[0].step
                        : (tile->right - tile->left) << tile->is->map[0].shift;
    for (int32_t i = 0; i < tile->is->value_count; i++)
        fill_columns(tile, i, extra_row(tile, PXF_FILL_ROW) + tile->plan->planes[i].offset, count);
}

static void measure(pxf_cpu_tile *tile, const pxf_cpu_machine *anchor)
{
    for (int axis = 0; axis < 2; axis++) {
        int32_t view = tile->is->size_views[axis];
        tile->size[axis] = view < 0 ? tile->is->size[axis] : pxf_cpu_uniform_i32(anchor, view);
    }
    tile->machine.height = tile->size[1];
    tile->ring_rows = tile->plan->ring_rows;
    if (tile->is->map[1].counted)
        tile->ring_rows = (int32_t)pxf_cpu_clamp(
            pxf_cpu_tap_count(anchor, tile->plan->counted_loop, 1), 1, tile->ring_rows);
}

/* A tile's anchor is later than it, and so has moved already. */
void pxf_cpu_tiles_strip(pxf_cpu_machine *machine, int64_t left, int64_t right)
{
    const int64_t strip[] = {left, right};
    for (int32_t i = machine->plan->tile_count - 1; i >= 0; i--) {
        pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, i);
        pxf_cpu_tile *anchor =
            tile->is->anchor == PXF_ROOT ? NULL : pxf_cpu_tile_at(machine, tile->is->anchor);
        pxf_cpu_machine_seek(&tile->machine, machine->image);
        measure(tile, anchor ? &anchor->machine : machine);
        if (anchor && anchor->inside[0] == anchor->inside[1]) { /* nothing will read it */
            tile->inside[0] = tile->inside[1] = 0;
            continue;
        }
        follow_anchor(tile, anchor ? &anchor->machine : machine, anchor ? anchor->inside : strip);
        if (!pxf_tile_is_streamed(tile->is))
            empty_ring(tile);
    }
}

void pxf_cpu_tiles_start(const pxf_cpu_machine *machine)
{
    const pxf_cpu_plan *plan = machine->plan;
    for (int32_t i = 0; i < plan->tile_count; i++) {
        pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, i);
        tile->is = &plan->compiled->tiles[i];
        tile->plan = &plan->tiles[i];
        tile->held = pxf_cpu_in_frame(machine, tile->plan->held_at);
        tile->found.rows = pxf_cpu_in_frame(machine, tile->plan->found_at);
        pxf_cpu_machine_start(&tile->machine, plan, &tile->plan->code, machine->frame,
                              machine->prefetches);
        tile->machine.may_repeat = true;
        tile->borrows = false;
    }
}
