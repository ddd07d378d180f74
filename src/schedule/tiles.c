/* Putting values in tiles; see pxf_tile. Values that follow the same pixels and do not need one
 * another share a tile, and with it their loads. */
#include <string.h>

#include "backend/backend.h"
#include "schedule/builder_state.h"

#define TILE_KEY offsetof(pxf_built_tile, reach)
#define MOST_LAYERS 256
#define LARGEST (1 << 30) /* extents and bytes stop here, far past any limit, so none overflows */

static const pxf_built_tile *tile_of(const pxf_builder *builder, int32_t program)
{
    return program == PXF_ROOT ? NULL : &builder->tiles.items[program];
}

/* Stencils of stencils have one anchor, so that they can share the tiles that they read. */
static pxf_built_tile stencil_tile(const pxf_builder *builder, const pxf_use_site *site,
                                   const int32_t size[2])
{
    const pxf_built_tile *reader = tile_of(builder, site->program);
    pxf_built_tile tile = {
        .anchor = site->program,
        .size = {size[0], size[1]},
        .planes = {site->at[PXF_COORD_IMAGE], site->at[PXF_COORD_CHANNEL]},
        .map = {pxf_axis_moved(0, site->at[0].offset), pxf_axis_moved(1, site->at[1].offset)},
        .operand = PXF_IR_NONE,
        .loop = -1,
        .branch = site->branch,
        .is_stencil = true};
    if (reader && reader->is_stencil && site->at[0].offset == 0 && site->at[1].offset == 0 &&
        reader->size[0] == size[0] && reader->size[1] == size[1]) {
        tile.anchor = reader->anchor;
        tile.map[0] = reader->map[0];
        tile.map[1] = reader->map[1];
        tile.branch = site->branch < 0 ? reader->branch : site->branch;
    }
    return tile;
}

static pxf_ir_value extract_in_tile(pxf_builder *builder, pxf_ir_value value, int32_t tile)
{
    return pxf_extract(builder, pxf_site_in_planes(value, tile, builder->tiles.items[tile].planes));
}

/* The channel of a tile that holds `value`. A slot with no fill can still be given one. */
static int32_t channel_for(pxf_builder *builder, int32_t tile, pxf_ir_value value,
                           pxf_ir_value fill)
{
    pxf_ir_value fill_instr = fill == PXF_IR_NONE ? fill : extract_in_tile(builder, fill, tile);
    for (int32_t i = 0; i < builder->slots.count; i++) {
        pxf_tile_slot *slot = &builder->slots.items[i];
        if (slot->tile != tile || slot->value != value)
            continue;
        if (slot->fill == PXF_IR_NONE) {
            slot->fill = fill;
            slot->instrs.fill = fill_instr;
        }
        if (fill == PXF_IR_NONE || slot->fill == fill)
            return slot->channel;
    }
    pxf_tile_value instrs = {extract_in_tile(builder, value, tile), fill_instr};
    pxf_built_tile *built = &builder->tiles.items[tile];
    built->pixel_bytes += (int32_t)pxf_type_size(builder->scheduler->ir->values.items[value].type);
    pxf_tile_slot slot = {tile, built->value_count++, value, fill, instrs};
    pxf_builder_checked(builder, PXF_PUSH(builder->slots, slot));
    builder->size.cost++;
    return slot.channel;
}

static int32_t depth_for(const pxf_builder *builder, pxf_ir_value value)
{
    const pxf_value_note *note = &builder->scheduler->values[value];
    return note->stored_at < builder->level ? 0 : note->tile_depth;
}

static bool holds(const pxf_builder *builder, int32_t tile, pxf_ir_value value)
{
    for (int32_t i = 0; i < builder->slots.count; i++)
        if (builder->slots.items[i].tile == tile && builder->slots.items[i].value == value)
            return true;
    return false;
}

/* The tile that `value` goes in, or -1 if it takes a new one. A branch has tiles of its own, unless
 * the value is in one outside it anyway. */
static int32_t find_tile(const pxf_builder *builder, const pxf_built_tile *wanted,
                         pxf_ir_value value)
{
    pxf_built_tile outside_branch = *wanted;
    outside_branch.branch = -1;
    int32_t found = -1;
    for (int32_t i = 0; i < builder->tiles.count; i++) {
        const pxf_built_tile *tile = &builder->tiles.items[i];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with a count has items */
        if (tile->border && wanted->border && tile->border != wanted->border)
            continue;
        bool is_same = memcmp(tile, wanted, TILE_KEY) == 0;
        if ((is_same || memcmp(tile, &outside_branch, TILE_KEY) == 0) && holds(builder, i, value))
            return i;
        found = is_same && found < 0 ? i : found;
    }
    return found;
}

/* `map` goes from the site's own position. */
static pxf_ir_value emit_read(pxf_builder *builder, const pxf_use_site *site, pxf_built_tile tile,
                              const pxf_axis_map map[2], pxf_ir_value value, pxf_ir_value fill)
{
    tile.depth = depth_for(builder, value);
    int32_t index = find_tile(builder, &tile, value);
    if (index < 0) {
        builder->size.words += PXF_TILE_WORDS;
        for (int axis = 0; axis < 2; axis++)
            tile.size_views[axis] = pxf_length_view(builder, tile.size[axis], &tile.planes[0]);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with room has items */
        if ((index = pxf_builder_checked(builder, PXF_PUSH(builder->tiles, tile))) < 0)
            return 0;
    }
    if (tile.border)
        builder->tiles.items[index].border = tile.border;
    pxf_stage_map moved = {{map[0], map[1]}, .loops = {-1, -1}, PXF_NO_HOPS};
    for (int axis = PXF_COORD_IMAGE; axis < PXF_AXES; axis++)
        moved.hops[axis] = site->at[axis].hop_loop;
    pxf_tile_read noted = {.reader = site->program, .tile = index};
    for (int axis = 0; axis < 2; axis++) {
        moved.loops[axis] = map[axis].tap ? site->loop : -1;
        if (map[axis].follows != PXF_FOLLOWS_OPERAND)
            moved.axes[axis].offset += site->at[axis].offset * map[axis].step;
        noted.reach[axis] = (int32_t)pxf_axis_reach(&map[axis]);
    }
    if (tile.is_stencil && PXF_SEARCH(builder->tile_reads, &noted, sizeof noted) < 0)
        pxf_builder_checked(builder, PXF_PUSH(builder->tile_reads, noted));

    pxf_type type = builder->scheduler->ir->values.items[value].type;
    pxf_built_instr read = pxf_builder_instr(PXF_IR_TILE, type, tile.operand, PXF_IR_NONE);
    read.index = index;
    read.channel = channel_for(builder, index, value, fill);
    read.map = pxf_builder_map(builder, moved);
    return pxf_builder_emit(builder, site, read);
}

/* A tile serves only a site that is a translation. On a CPU that may also step through planes in
 * one loop, since a ring of rows can have a layer for each. */
static bool can_tile(const pxf_builder *builder, const pxf_use_site *site)
{
    pxf_use_site still = *site;
    for (int axis = PXF_COORD_IMAGE; axis < PXF_AXES && !builder->scheduler->failed; axis++) {
        if (site->at[axis].hop && builder->scheduler->graph->device->traits.tiles_any_map &&
            builder->loops.items[site->at[axis].hop_loop].taps[0] <= MOST_LAYERS) {
            still.at[axis].hop = 0;
            break;
        }
    }
    return builder->has_tiles && pxf_site_is_translation(&still);
}

/* ---- Reads that a branch may skip ----
 *
 * A GPU computes all its tiles, even those that only a rare branch reads, so such reads avoid new
 * tiles. If the value is a few primitives away from one that is in a tile anyway, the read takes
 * that one, and applies the primitives at each tap. That is right only under a border that copies.
 * A read of many taps with no border gathers them instead. */

static bool is_in_tile(const pxf_builder *builder, pxf_built_tile tile, pxf_ir_value value)
{
    tile.depth = depth_for(builder, value);
    int32_t index = find_tile(builder, &tile, value);
    return index >= 0 && holds(builder, index, value);
}

static bool follows_from_tiles(const pxf_builder *builder, const pxf_built_tile *tile,
                               pxf_ir_value value, int steps)
{
    const pxf_ir_node *node = &builder->scheduler->ir->values.items[value];
    if (node->grid.width == 0 || is_in_tile(builder, *tile, value))
        return true;
    bool follows = steps > 0 && node->op >= PXF_IR_ADD && node->op <= PXF_IR_BITCAST;
    for (int i = 0; follows && i < 3 && node->args[i] != PXF_IR_NONE; i++)
        follows = follows_from_tiles(builder, tile, node->args[i], steps - 1);
    return follows;
}

static pxf_ir_value compute_at_taps(pxf_builder *builder, const pxf_use_site *site,
                                    const pxf_built_tile *tile, const pxf_index_map *map,
                                    pxf_ir_value value)
{
    const pxf_ir_node *node = &builder->scheduler->ir->values.items[value];
    if (node->grid.width == 0)
        return pxf_extract(builder, pxf_site_in_planes(value, site->program, tile->planes));
    if (is_in_tile(builder, *tile, value))
        return emit_read(builder, site, *tile, map->axes, value, PXF_IR_NONE);
    pxf_built_instr instr = pxf_builder_instr(node->op, node->type, PXF_IR_NONE, PXF_IR_NONE);
    for (int i = 0; i < 3 && node->args[i] != PXF_IR_NONE; i++)
        instr.args[i] = compute_at_taps(builder, site, tile, map, node->args[i]);
    pxf_convert_bf16_by_call(&builder->scheduler->graph->ir, node, &instr);
    return pxf_builder_emit(builder, site, instr);
}

static pxf_ir_value read_stencil(pxf_builder *builder, const pxf_use_site *site,
                                 const pxf_index_map *map, pxf_ir_value value, pxf_ir_value fill)
{
    enum { MOST_STEPS = 3 };
    pxf_built_tile tile = stencil_tile(builder, site, map->size);
    tile.border = map->border;
    if (site->branch >= 0 && !pxf_branch_is_guarded(builder, site->branch) &&
        !builder->scheduler->graph->device->traits.skips_tiles) {
        if (pxf_border_copies(map->border) && follows_from_tiles(builder, &tile, value, MOST_STEPS))
            return compute_at_taps(builder, site, &tile, map, value);
        if (!map->border && (int64_t)map->axes[0].taps * map->axes[1].taps > PXF_MANY_TAPS &&
            builder->scheduler->values[value].tile_depth == 0)
            return PXF_IR_NONE;
    }
    return emit_read(builder, site, tile, map->axes, value, fill);
}

/* ---- Any read ---- */

/* The operand that a tile's map follows must be a table in memory, and the same for all its
 * layers. */
static bool is_one_table(const pxf_builder *builder, pxf_ir_value operand)
{
    const pxf_built_instr *load = &builder->code.items[operand];
    return load->op == PXF_IR_LOAD &&
           (load->map < 0 || !pxf_map_hops(&builder->maps.items[load->map]));
}

pxf_ir_value pxf_read_from_tile(pxf_builder *builder, const pxf_use_site *site)
{
    const pxf_ir_graph *ir = builder->scheduler->ir;
    const pxf_ir_node *read = &ir->values.items[site->value];
    const pxf_index_map *map = &ir->maps.items[read->index];
    pxf_ir_value fill = map->border == PXF_BORDER_CONSTANT ? read->args[1] : PXF_IR_NONE;
    if (!can_tile(builder, site))
        return PXF_IR_NONE;
    if (pxf_read_kind_of(read, map) == PXF_READ_STENCIL)
        return read_stencil(builder, site, map, read->args[0], fill);

    pxf_built_tile tile = {site->program,
                           {map->size[0], map->size[1]},
                           {site->at[PXF_COORD_IMAGE], site->at[PXF_COORD_CHANNEL]},
                           {map->axes[0], map->axes[1]},
                           PXF_IR_NONE,
                           .loop = -1,
                           .branch = site->branch,
                           .border = map->border};
    for (int axis = 0; axis < 2; axis++) {
        if (map->axes[axis].follows != PXF_FOLLOWS_OPERAND) {
            tile.map[axis].offset += site->at[axis].offset * map->axes[axis].step;
            continue;
        }
        pxf_use_site table = *site;
        table.value = read->args[1];
        tile.operand = pxf_extract(builder, table);
        if (builder->scheduler->failed || !is_one_table(builder, tile.operand))
            return PXF_IR_NONE;
        tile.loop = axis == 0 ? site->loop : -1;
    }
    return emit_read(builder, site, tile, map->axes, read->args[0], fill);
}

pxf_ir_value pxf_centre_from_tile(pxf_builder *builder, const pxf_use_site *site)
{
    const pxf_built_tile *reader = tile_of(builder, site->program);
    if (!can_tile(builder, site) ||
        (reader && reader->depth <= builder->scheduler->values[site->value].tile_depth))
        return PXF_IR_NONE;
    pxf_grid grid = builder->scheduler->ir->values.items[site->value].grid;
    const pxf_axis_map same[] = {pxf_axis_moved(0, 0), pxf_axis_moved(1, 0)};
    pxf_built_tile tile = stencil_tile(builder, site, (int32_t[]){grid.width, grid.height});
    return emit_read(builder, site, tile, same, site->value, PXF_IR_NONE);
}

/* ---- Sizes ---- */

static void measure_tile(pxf_builder *builder, int32_t index)
{
    pxf_built_tile *tile = &builder->tiles.items[index];
    const pxf_built_tile *anchor = tile_of(builder, tile->anchor);
    const int32_t *least = builder->scheduler->graph->device->traits.least_tile;
    for (int axis = 0; axis < 2; axis++) {
        tile->reach[axis] = 0;
        for (int32_t i = 0; i < builder->tile_reads.count; i++) {
            const pxf_tile_read *read = &builder->tile_reads.items[i];
            if (read->tile != index)
                continue;
            int32_t reach = read->reach[axis];
            reach += read->reader == tile->anchor ? 0 : tile_of(builder, read->reader)->reach[axis];
            tile->reach[axis] = reach > tile->reach[axis] ? reach : tile->reach[axis];
        }
        int64_t extent =
            pxf_tile_extent(&tile->map[axis], axis, anchor ? anchor->extent[axis] : least[axis],
                            tile->size[axis]) +
            2 * (int64_t)tile->reach[axis];
        tile->extent[axis] = extent < LARGEST ? (int32_t)extent : LARGEST;
    }
}

/* Whether a GPU should keep the tile in registers. Neighbouring threads would then each compute the
 * columns that they share, so those must be few and cheap. */
static bool suits_registers(const pxf_builder *builder, int32_t index)
{
    enum { WORK_FOR_A_VALUE = 6, TALLEST_WINDOW = 10 };
    const pxf_built_tile *tile = &builder->tiles.items[index];
    bool suits = builder->scheduler->graph->device->traits.has_register_tiles && tile->depth == 0 &&
                 tile->work <= WORK_FOR_A_VALUE * (tile->value_count + 1);
    for (int32_t i = 0; suits && i < builder->tile_reads.count; i++) {
        const pxf_tile_read *read = &builder->tile_reads.items[i];
        suits = read->tile != index || read->reach[0] == 0 ||
                (read->reach[0] == 1 && read->reach[1] <= TALLEST_WINDOW);
    }
    return suits;
}

/* A tile's readers are deeper than it is, so they are measured first. */
int64_t pxf_measure_tiles(pxf_builder *builder)
{
    int32_t deepest = -1;
    for (int32_t i = 0; i < builder->tiles.count; i++)
        deepest = builder->tiles.items[i].depth > deepest ? builder->tiles.items[i].depth : deepest;
    double bytes = 0;
    int32_t number = builder->tiles.count;
    for (int32_t depth = deepest; depth >= 0; depth--) {
        for (int32_t i = 0; i < builder->tiles.count; i++) {
            pxf_built_tile *tile = &builder->tiles.items[i];
            if (tile->depth != depth)
                continue;
            measure_tile(builder, i);
            tile->number = --number;
            tile->in_registers = suits_registers(builder, i);
            if (tile->map[0].follows != PXF_FOLLOWS_OPERAND && !tile->in_registers)
                bytes += (double)tile->extent[0] * tile->extent[1] * tile->pixel_bytes;
        }
    }
    return bytes < LARGEST ? (int64_t)bytes : LARGEST;
}
