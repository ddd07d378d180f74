/* Computing the rows of a tile's ring, and their borders; see tiles.h. */
#include "backend/cpu/tiles.h"
#include "base/integers.h"

#define SAME_NUMBER(border) ((int)(border) == (int)PXF_##border)
_Static_assert(SAME_NUMBER(BORDER_REFLECT) && SAME_NUMBER(BORDER_SYMMETRIC) &&
                   SAME_NUMBER(BORDER_REPLICATE) && SAME_NUMBER(BORDER_WRAP),
               "border_position takes a pxf_border");

/* Where column x of a plane is, in a row that is in the tile's own order. */
static char *in_row(const pxf_cpu_tile *tile, char *row, int32_t plane, int64_t x)
{
    return row + tile->plan->planes[plane].offset +
           (x - tile->left) * pxf_cpu_pixel_bytes(tile, plane);
}

/* The fill's register holds a whole chunk of it. */
void pxf_cpu_fill_columns(const pxf_cpu_tile *tile, int32_t plane, char *to, int64_t count)
{
    pxf_ir_value fill = tile->is->values[plane].fill;
    int64_t most = (int64_t)tile->machine.code->chunk * tile->plan->planes[plane].size;
    for (int64_t bytes = count * pxf_cpu_pixel_bytes(tile, plane); bytes > 0 && fill != PXF_IR_NONE;
         bytes -= most, to += most)
        memcpy(to, pxf_cpu_samples(&tile->machine, fill), (size_t)(bytes < most ? bytes : most));
}

/* ---- Evaluating ---- */

/* Where the chunk goes in the first row that is being computed. */
static char *chunk_in_row(const pxf_cpu_tile *tile, int32_t plane)
{
    return in_row(tile, tile->row, plane, tile->machine.chunk.x + tile->left - tile->row_left);
}

static bool lands_in_ring(const pxf_cpu_machine *machine, pxf_ir_value value)
{
    return machine->chunk.rows == 1 || machine->code->slots[value].aimed_by_rows;
}

void pxf_cpu_aim_at_tile(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    machine->values[step->args[0]].at = lands_in_ring(machine, step->args[0])
                                            ? chunk_in_row((pxf_cpu_tile *)machine, step->channel)
                                            : pxf_cpu_home(machine, step->args[0]);
}

void pxf_cpu_keep_in_tile(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    char *to = chunk_in_row((pxf_cpu_tile *)machine, step->channel);
    const char *from = machine->values[step->args[0]].at;
    int64_t bytes = (int64_t)machine->chunk.width * step->size;
    for (int row = 0; to != from && row < machine->chunk.rows; row++)
        machine->loops->copy_bytes(to + machine->row_offsets[row], from + row * bytes, bytes);
}

/* Rows from y on, of which the columns [first, end) are computed. `left` is the one at the start of
 * each, and `offsets` has the bytes from `row` to there. */
typedef struct band {
    char *row;
    const ptrdiff_t *offsets;
    int rows;
    int64_t y, left, first, end;
} band;

static void evaluate_columns(pxf_cpu_tile *tile, const band *part)
{
    tile->row = part->row;
    tile->row_left = part->left;
    for (int row = 0; row < part->rows; row++)
        tile->machine.row_offsets[row] = part->offsets[row];
    tile->machine.chunk.may_spill = part->rows > 1 && part->y + part->rows < tile->size[1] &&
                                    part->end - part->first >= PXF_BLOCK;
    pxf_cpu_walk_band(&tile->machine, part->first, part->end, part->y, part->rows);
}

/* ---- Borders ---- */

/* Copies a column to another in each row. */
static void copy_column(const pxf_cpu_tile *tile, const band *own, int64_t x, int64_t source)
{
    const ptrdiff_t *offsets = own->offsets, *end = offsets + own->rows;
    for (int32_t plane = 0; plane < tile->is->value_count; plane++) {
        char *to = in_row(tile, own->row, plane, x), *from = in_row(tile, own->row, plane, source);
        int64_t bytes = pxf_cpu_pixel_bytes(tile, plane);
        for (const ptrdiff_t *row = offsets; row < end; row++)
            pxf_cpu_copy_pixel(to + *row, from + *row, bytes);
    }
}

static bool is_near(const band *own, int64_t x)
{
    return x >= own->first && x < own->end;
}

/* The same for one row, and for sources that it lacks. They are computed a block at a time. */
static void copy_from_afar(pxf_cpu_tile *tile, const band *own, int row, int64_t first, int64_t end)
{
    band far = {pxf_cpu_extra_row(tile, PXF_FAR_ROW), own->offsets, .rows = 1, own->y + row};
    for (int64_t x = first; x < end; x++) {
        int64_t source = pxf_cpu_border_source(tile, 0, x);
        if (is_near(own, source))
            continue;
        if (!is_near(&far, source)) {
            far.left = far.first = source - source % PXF_BLOCK;
            far.end = pxf_min64(far.first + PXF_BLOCK, tile->size[0]);
            evaluate_columns(tile, &far);
        }
        for (int32_t plane = 0; plane < tile->is->value_count; plane++)
            pxf_cpu_copy_pixel(in_row(tile, own->row + own->offsets[row], plane, x),
                               in_row(tile, far.row, plane, source + tile->left - far.left),
                               pxf_cpu_pixel_bytes(tile, plane));
    }
}

/* Sets columns [first, end), which are outside the grid. In a tile that reads others, nothing can
 * read those whose sources are not near. */
static void set_border(pxf_cpu_tile *tile, const band *own, int64_t first, int64_t end)
{
    if (!pxf_border_copies(tile->is->border)) {
        for (int32_t plane = 0; first < end && plane < tile->is->value_count; plane++)
            for (int row = 0; row < own->rows; row++)
                pxf_cpu_fill_columns(tile, plane,
                                     in_row(tile, own->row + own->offsets[row], plane, first),
                                     end - first);
        return;
    }
    bool all_near = true;
    for (int64_t x = first; x < end; x++) {
        int64_t source = pxf_cpu_border_source(tile, 0, x);
        if (is_near(own, source))
            copy_column(tile, own, x, source);
        all_near &= is_near(own, source);
    }
    for (int row = 0; !all_near && !tile->plan->reads_tiles && row < own->rows; row++)
        copy_from_afar(tile, own, row, first, end);
}

static void evaluate_rows(pxf_cpu_tile *tile, char *const *rows, int count, int64_t y)
{
    ptrdiff_t offsets[PXF_TALLEST_BAND];
    for (int i = 0; i < count; i++)
        offsets[i] = rows[i] - rows[0];
    const band own = {rows[0], offsets, count, y, tile->left, tile->inside[0], tile->inside[1]};
    evaluate_columns(tile, &own);
    set_border(tile, &own, tile->left, own.first);
    set_border(tile, &own, own.end, tile->right);
}

/* ---- The ring ---- */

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
            pxf_cpu_copy_pixel(to + i * phase + last * size, from + (last * step + i) * size, size);
    } else {
        for (int i = 0; i < step && i < map->taps; i++)
            loops->copy[size](to + i * phase, size, from + i * size, (int64_t)step * size,
                              (count - i + step - 1) / step);
    }
}

static void compute_rows(pxf_cpu_tile *tile, char *const *rows, int count, int64_t y)
{
    if (!tile->plan->rearranged) {
        evaluate_rows(tile, rows, count, y);
        return;
    }
    char *scratch[PXF_TALLEST_BAND];
    for (int row = 0; row < count; row++)
        scratch[row] = pxf_cpu_extra_row(tile, PXF_SCRATCH_ROWS + row);
    if (!tile->borrows)
        evaluate_rows(tile, scratch, count, y);
    for (int32_t i = 0; i < tile->is->value_count; i++)
        for (int row = 0; row < count; row++)
            rearrange(tile, tile->plan->planes[i].size, rows[row] + tile->plan->planes[i].offset,
                      tile->borrows ? pxf_cpu_loaded_at(tile, i, tile->left, y + row)
                                    : in_row(tile, scratch[row], i, tile->left));
}

/* The place in the ring for a row of that name. */
static int32_t place_of(const pxf_cpu_tile *tile, int32_t name)
{
    int32_t place = name % tile->ring_rows;
    return place < 0 ? place + tile->ring_rows : place;
}

static int32_t next_place(const pxf_cpu_tile *tile, int32_t place)
{
    return place + 1 < tile->ring_rows ? place + 1 : 0;
}

/* How many rows to compute from y on, if those before `end` are wanted, and then `next`. */
static int band_at(pxf_cpu_tile *tile, int64_t y, int64_t end, int64_t next)
{
    int64_t rows = end - y;
    if (tile->plan->in_batches && next > y)
        rows = (rows + PXF_BATCH_ROWS - 1) / PXF_BATCH_ROWS * PXF_BATCH_ROWS;
    rows = pxf_min64(rows, tile->band);
    rows = pxf_cpu_has_row(tile, y) ? pxf_min64(rows, tile->size[1] - y) : 1;
    return rows > 1 && tile->plan->reads_tiles
               ? pxf_cpu_band_for_tiles(&tile->machine,
                                        (int32_t)(tile->plan - tile->machine.plan->tiles), y,
                                        (int)rows)
               : (int)rows;
}

/* A row that a border copies is named by its source where that is sure to be near, and so not to
 * take the place of another that is in use. Otherwise it is computed again. */
void pxf_cpu_hold_rows(pxf_cpu_tile *tile, int64_t first, int64_t end, int64_t next, char **rows)
{
    const int32_t layer = tile->is->layers < 0 ? 0 : tile->machine.taps[tile->is->layers][0];
    const int64_t ring = (int64_t)layer * tile->plan->ring_rows; /* each layer has one */
    int32_t *const held = tile->held + ring, own_place = place_of(tile, (int32_t)first);
    for (int64_t y = first; y < end; y++, own_place = next_place(tile, own_place)) {
        int32_t name = (int32_t)y, place = own_place;
        if (!pxf_cpu_has_row(tile, y) && !pxf_border_copies(tile->is->border)) {
            *rows++ = pxf_cpu_extra_row(tile, PXF_FILL_ROW);
            continue;
        }
        if (!pxf_cpu_has_row(tile, y) && tile->plan->reads_tiles) {
            name = (int32_t)pxf_cpu_border_source(tile, 1, y);
            place = place_of(tile, name);
        }
        *rows++ = pxf_cpu_numbered_row(tile, ring + place);
        if (held[place] == name)
            continue;
        char *missing[PXF_TALLEST_BAND];
        int count = 0, most = band_at(tile, y, end, next);
        do {
            held[place] = name++;
            missing[count++] = pxf_cpu_numbered_row(tile, ring + place);
            place = next_place(tile, place);
        } while (count < most && held[place] != name);
        tile->found.map = NULL;
        tile->machine.row_step = y + count < end ? 1 : next - (y + count - 1);
        compute_rows(tile, missing, count, pxf_cpu_border_source(tile, 1, y));
    }
}
