/* The steps that read a tile; see tiles.h. */
#include <stdlib.h>

#include "backend/cpu/tiles.h"
#include "base/integers.h"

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

/* The rows that a map takes for those of its reader. */
typedef struct row_map {
    const pxf_axis_map *map;
    pxf_cpu_table table; /* if it follows one */
    int64_t y;           /* of the reader's chunk */
} row_map;

static row_map row_map_of(const pxf_cpu_tile *tile, const pxf_cpu_machine *reader,
                          const pxf_axis_map *map)
{
    return (row_map){map,
                     map->follows == PXF_FOLLOWS_OPERAND
                         ? pxf_cpu_table_of(reader, tile->plan->table)
                         : (pxf_cpu_table){.at = NULL},
                     reader->chunk.y};
}

static int64_t first_row(const row_map *rows, int64_t row)
{
    return rows->table.at ? *(const i32 *)(rows->table.at + row * rows->table.y_stride)
                          : pxf_axis_position(rows->map, rows->y + row);
}

/* The first new row that will be taken after those of that row of the chunk. */
static int64_t next_row(const row_map *rows, const pxf_cpu_machine *reader, int row, int32_t taps)
{
    int64_t y = pxf_cpu_clamp(rows->y + row + reader->row_step, 0, reader->height - 1);
    int64_t first = first_row(rows, row), next = first_row(rows, y - rows->y);
    return next >= first && next < first + taps ? first + taps : next;
}

int pxf_cpu_band_for_tiles(pxf_cpu_machine *machine, int32_t anchor, int64_t y, int rows)
{
    machine->chunk.x = 0;
    machine->chunk.y = y;
    for (int32_t i = 0; i < machine->plan->tile_count; i++) {
        const pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, i);
        const pxf_axis_map *map = &tile->is->map[1];
        if (tile->is->anchor != anchor || map->follows != PXF_FOLLOWS_OPERAND ||
            tile->plan->table == PXF_IR_NONE)
            continue;
        if (map->counted &&
            pxf_cpu_tap_count(machine, tile->plan->counted_loop, 1) > PXF_MOST_COUNTED_ROWS)
            return 1;
        const row_map taken = row_map_of(tile, machine, map);
        while (llabs(first_row(&taken, rows - 1) - first_row(&taken, 0)) > tile->plan->band_rows)
            rows--;
    }
    return rows;
}

/* ---- Folds ---- */

static bool lies_in_image(const pxf_cpu_tile *tile)
{
    return tile->borrows && !tile->plan->rearranged;
}

/* As pxf_cpu_hold_rows. In an image, the rows are those of one plane. */
static void find_run(pxf_cpu_tile *tile, int32_t plane, int64_t first, int64_t end, int64_t next,
                     char **rows)
{
    if (!lies_in_image(tile)) {
        pxf_cpu_hold_rows(tile, first, end, next, rows);
        return;
    }
    char *top = pxf_cpu_loaded_at(tile, plane, tile->left, 0);
    int64_t pitch = pxf_cpu_loaded_view(tile, plane)->y_stride;
    for (int64_t y = first; y < end; y++)
        rows[y - first] =
            pxf_cpu_has_row(tile, y) || pxf_border_copies(tile->is->border)
                ? top + pxf_cpu_border_source(tile, 1, y) * pitch
                : pxf_cpu_extra_row(tile, PXF_FILL_ROW) + tile->plan->planes[plane].offset;
}

/* Whether two maps of one tile take the same rows, as the reads of a row of a stencil do. */
static bool take_same_rows(const pxf_stage_map *a, const pxf_stage_map *b)
{
    const pxf_axis_map *own = &a->axes[1], *other = &b->axes[1];
    return a == b || (pxf_axis_is_unit(own, 1) && pxf_axis_is_unit(other, 1) &&
                      own->offset == other->offset && !own->tap && !other->tap);
}

/* Sets tile->found, and gives the bytes from those rows to the step's plane. Rows of the chunk that
 * share or touch rows of the tile make one run, and rows between runs are not computed. */
static int64_t find_rows(pxf_cpu_tile *tile, const pxf_cpu_step *step,
                         const pxf_cpu_machine *reader)
{
    const int band = reader->chunk.rows;
    int64_t offset = lies_in_image(tile) ? 0 : (int64_t)tile->plan->planes[step->channel].offset;
    if (tile->found.map && take_same_rows(tile->found.map, step->map) &&
        tile->found.y == reader->chunk.y && tile->found.band == band)
        return offset;
    const row_map taken = row_map_of(tile, reader, &step->map->axes[1]);
    const int32_t taps = pxf_cpu_taps_of_map(reader, step->map, 1);
    const int64_t top = pxf_min64(first_row(&taken, 0), first_row(&taken, band - 1));
    int32_t *firsts = tile->found.firsts;
    for (int row = 0; row < band; row++)
        firsts[row] = (int32_t)(first_row(&taken, row) - top);
    for (int row = 0, last; row < band; row = last + 1) {
        for (last = row; last + 1 < band && abs(firsts[last + 1] - firsts[last]) <= taps;)
            last++;
        int32_t first = pxf_min32(firsts[row], firsts[last]);
        find_run(tile, step->channel, top + first,
                 top + pxf_max32(firsts[row], firsts[last]) + taps,
                 next_row(&taken, reader, last, taps), tile->found.rows + first);
    }
    /* An image's planes may be anywhere, and the next fold may be in another layer. */
    tile->found.map = lies_in_image(tile) || tile->is->layers >= 0 ? NULL : step->map;
    tile->found.y = reader->chunk.y;
    tile->found.band = band;
    tile->found.count = pxf_max32(firsts[0], firsts[band - 1]) + taps;
    return offset;
}

pxf_cpu_taps pxf_cpu_find_taps(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                               char **samples)
{
    pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, step->index);
    const pxf_axis_map *across = &step->map->axes[0];
    int64_t offset = find_rows(tile, step, machine),
            bytes = pxf_cpu_pixel_bytes(tile, step->channel);
    int32_t width = tile->plan->in_pairs ? 1 : across->taps, height = tile->found.count;
    char *const *rows = tile->found.rows;
    int64_t first = offset + find_column(tile, across, machine->chunk.x, 0) * bytes;
    for (int32_t tap = 0; tap < width; tap++) {
        int64_t at = tile->plan->rearranged
                         ? offset + find_column(tile, across, machine->chunk.x, tap) * bytes
                         : first + tap * bytes;
        for (int32_t i = 0; i < height; i++)
            samples[i * width + tap] = rows[i] + at;
    }
    int64_t pitch = tile->borrows ? pxf_cpu_loaded_view(tile, step->channel)->y_stride : 0;
    return (pxf_cpu_taps){width, tile->found.firsts, (uintptr_t)(PXF_BATCH_ROWS * pitch)};
}

/* ---- Borrowed rows, which have no border around them and no room after them ---- */

/* Rows of a copy, and those of the image that they take. */
typedef struct borrowed_rows {
    char *to;
    const char *from; /* at column 0; NULL if the rows are all fill */
    int64_t to_pitch, from_pitch;
    int count;
} borrowed_rows;

/* Sets the columns [first, end) of the copy, whose column 0 is the tile's x, from the border. */
static void borrow_border(const pxf_cpu_tile *tile, int32_t plane, borrowed_rows rows, int64_t x,
                          int64_t first, int64_t end)
{
    int64_t bytes = pxf_cpu_pixel_bytes(tile, plane);
    if (!pxf_border_copies(tile->is->border)) {
        for (int row = 0; first < end && row < rows.count; row++)
            pxf_cpu_fill_columns(tile, plane, rows.to + row * rows.to_pitch + first * bytes,
                                 end - first);
        return;
    }
    for (int64_t i = first; i < end; i++) {
        char *to = rows.to + i * bytes;
        const char *from = rows.from + pxf_cpu_border_source(tile, 0, x + i) * bytes;
        for (int row = 0; row < rows.count; row++)
            pxf_cpu_copy_pixel(to + row * rows.to_pitch, from + row * rows.from_pitch, bytes);
    }
}

/* Copies a rectangle at (x, y), with the border where it is outside the image. It goes a few rows
 * at a time, so that their borders find them in the cache. */
static void copy_borrowed(const pxf_cpu_tile *tile, int32_t plane, char *to, int64_t pitch,
                          int64_t x, int64_t y, int64_t columns, int64_t height)
{
    enum { MOST_BYTES = 16 << 10 };
    const int64_t bytes = pxf_cpu_pixel_bytes(tile, plane),
                  most = MOST_BYTES / (columns * bytes) + 1;
    borrowed_rows rows = {.to_pitch = pitch,
                          .from_pitch = pxf_cpu_loaded_view(tile, plane)->y_stride};
    rows.to = to;
    for (const int64_t end = y + height; y < end; y += rows.count, rows.to += rows.count * pitch) {
        rows.count =
            pxf_cpu_has_row(tile, y) ? (int)pxf_min64(most, pxf_min64(end, tile->size[1]) - y) : 1;
        bool is_fill = !pxf_cpu_has_row(tile, y) && !pxf_border_copies(tile->is->border);
        rows.from =
            is_fill ? NULL : pxf_cpu_loaded_at(tile, plane, 0, pxf_cpu_border_source(tile, 1, y));
        int64_t before = is_fill ? columns : pxf_cpu_clamp(-x, 0, columns);
        int64_t inside = pxf_cpu_clamp(tile->size[0] - x - before, 0, columns - before);
        for (int row = 0; inside > 0 && row < rows.count; row++)
            tile->machine.loops->copy_bytes(
                rows.to + row * pitch + before * bytes,
                rows.from + row * rows.from_pitch + (x + before) * bytes, inside * bytes);
        borrow_border(tile, plane, rows, x, 0, before);
        borrow_border(tile, plane, rows, x, before + inside, columns);
    }
}

bool pxf_cpu_tiles_are_borrowed(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->tile_count; i++) {
        const pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, i);
        if (!lies_in_image(tile) || !pxf_axis_is_unit(&tile->is->map[1], 1))
            return false;
    }
    return true;
}

void pxf_cpu_copy_from_tile(const pxf_cpu_machine *machine, const pxf_ir_instr *read, char *to,
                            int64_t pitch)
{
    const pxf_axis_map *axes = machine->plan->stage->maps[read->map].axes;
    const pxf_cpu_chunk *chunk = &machine->chunk;
    copy_borrowed(pxf_cpu_tile_at(machine, read->index), read->channel, to, pitch,
                  chunk->x + axes[0].offset, chunk->y + axes[1].offset, chunk->columns,
                  chunk->rows);
}

/* ---- One tap ---- */

/* Points a read at a place for a copy, and gives that. */
static char *room_for_copy(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_ir_value value = step->outs[0];
    if (!machine->code->slots[value].aimed)
        machine->values[value].at = pxf_cpu_home(machine, value);
    return machine->values[value].at;
}

static void read_borrowed(const pxf_cpu_step *step, pxf_cpu_machine *machine, const row_map *taken,
                          int64_t x, int32_t tap)
{
    const pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, step->index);
    const pxf_cpu_chunk *chunk = &machine->chunk;
    int64_t y = first_row(taken, 0) + tap, bytes = (int64_t)chunk->width * step->size;
    if (chunk->rows == 1 && pxf_cpu_has_row(tile, y) && x >= 0 &&
        x + chunk->columns <= tile->size[0] && !chunk->overread && chunk->count % PXF_BLOCK == 0) {
        machine->values[step->outs[0]].at = pxf_cpu_loaded_at(tile, step->channel, x, y);
        return;
    }
    char *to = room_for_copy(step, machine);
    int together = pxf_axis_is_unit(taken->map, 1) ? chunk->rows : 1;
    for (int row = 0; row < chunk->rows; row += together)
        copy_borrowed(tile, step->channel, to + row * bytes, bytes, x, first_row(taken, row) + tap,
                      chunk->columns, together);
    char **listed = pxf_cpu_listed_rows(machine, step->outs[0]);
    for (int row = 0; listed && row < chunk->rows; row++)
        listed[row] = to + row * bytes;
}

/* One row is read where it lies in the ring. Those of a band are listed, or else copied together.
 */
void pxf_cpu_read_tile(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_tile *tile = pxf_cpu_tile_at(machine, step->index);
    const row_map taken = row_map_of(tile, machine, &step->map->axes[1]);
    int32_t tap = pxf_cpu_tap_of(machine, step->map, 1);
    int64_t column = find_column(tile, &step->map->axes[0], machine->chunk.x,
                                 pxf_cpu_tap_of(machine, step->map, 0));
    int64_t at = (int64_t)tile->plan->planes[step->channel].offset +
                 column * pxf_cpu_pixel_bytes(tile, step->channel);
    if (lies_in_image(tile)) {
        read_borrowed(step, machine, &taken, tile->left + column, tap);
    } else if (machine->chunk.rows == 1) {
        int32_t taps = pxf_cpu_taps_of_map(machine, step->map, 1);
        int64_t y = first_row(&taken, 0) + tap;
        char *row;
        pxf_cpu_hold_rows(tile, y, y + 1,
                          tap + 1 < taps ? y + 1 : next_row(&taken, machine, 0, taps), &row);
        machine->values[step->outs[0]].at = row + at;
    } else {
        find_rows(tile, step, machine);
        char *to = room_for_copy(step, machine),
             **listed = pxf_cpu_listed_rows(machine, step->outs[0]);
        int64_t bytes = (int64_t)machine->chunk.width * step->size;
        for (int row = 0; row < machine->chunk.rows; row++) {
            char *from = tile->found.rows[tile->found.firsts[row] + tap] + at;
            if (listed)
                listed[row] = from;
            else
                machine->loops->copy_bytes(to + row * bytes, from, bytes);
        }
    }
}
