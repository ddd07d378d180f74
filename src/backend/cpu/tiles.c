/* Moving a stage's tiles to an image and a strip; see tiles.h. */
#include "backend/cpu/tiles.h"

#include "base/integers.h"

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
    return pxf_cpu_loads_rows(tile) &&
           (stays_inside || (tile->plan->read_once && !tile->plan->rearranged));
}

static void empty_ring(pxf_cpu_tile *tile)
{
    tile->borrows = can_borrow(tile);
    tile->band = pxf_min32(
        tile->plan->band,
        pxf_cpu_band_of(tile->machine.code, pxf_max64(tile->inside[1] - tile->inside[0], 1)));
    tile->found.map = NULL;
    for (int32_t i = 0; i < tile->plan->all_rows; i++) {
        tile->held[i] = PXF_NO_ROW;
        tile->found.rows[i] =
            pxf_cpu_extra_row(tile, PXF_FILL_ROW); /* for those that a band skips */
    }
    if (tile->borrows && tile->plan->read_once && !tile->plan->rearranged)
        return;
    int64_t count = tile->is->map[0].step > 1
                        ? tile->plan->phase * tile->is->map[0].step
                        : (tile->right - tile->left) << tile->is->map[0].shift;
    for (int32_t i = 0; i < tile->is->value_count; i++)
        pxf_cpu_fill_columns(
            tile, i, pxf_cpu_extra_row(tile, PXF_FILL_ROW) + tile->plan->planes[i].offset, count);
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
        tile->ring_rows =
            (int32_t)pxf_cpu_clamp((int64_t)pxf_cpu_tap_count(anchor, tile->plan->counted_loop, 1) +
                                       tile->plan->spare_rows,
                                   1, tile->ring_rows);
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
        tile->machine.escape = machine->escape;
        tile->machine.may_repeat = true;
        tile->borrows = false;
    }
}
