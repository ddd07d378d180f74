/* Placement: for each value, whether it is computed inline wherever it is used, kept in a tile, or
 * materialised in a temporary.
 *
 * The choice is made for the operand of each read, from the work for one of its samples. Inline,
 * that work is paid each time the sample is read. A tile or a temporary pays it once, and adds a
 * store and the loads.
 *
 * A value is also materialised if its many taps would be repeated for each image of a batch, or if
 * it goes to an output that overlaps an input. limits.c adds those that make a stage too large. */
#include "schedule/placement.h"

#include <math.h>

#include "backend/backend.h"

enum {
    TEMPORARY_WORK = 16, /* for a sample's trip to memory and back, in primitives */
    CHEAP_COST = 8,      /* storing a value that costs no more than this saves nothing */
    WIDEST_HALO = 64,    /* taps along x */
};

#define HALO_FACTOR 1.3 /* the pixels that a tile computes, over those that its stage uses */

/* A choice changes what the value's consumers see, so the walk must go back to them. */
static void revisit_consumers(pxf_scheduler *scheduler, pxf_ir_value v)
{
    scheduler->outdated = v + 1 < scheduler->outdated ? v + 1 : scheduler->outdated;
}

void pxf_materialise(pxf_scheduler *scheduler, pxf_ir_value v)
{
    pxf_value_note *note = &scheduler->values[v];
    if (note->materialised)
        return;
    note->buffer = pxf_scheduler_add_temporary(scheduler, v);
    note->materialised = true;
    revisit_consumers(scheduler, v);
    note->shares_tile = false;
    note->stored_at = 0; /* so that the builder loads it; levels.c sets the true level */
}

/* An operation's output is a better place to cut than its inside. The output is narrow, and all
 * that follows is made of it, while the inside has several values to keep. */
pxf_ir_value pxf_best_to_materialise(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    pxf_ir_value output = scheduler->values[v].largest_output;
    if (output == PXF_IR_NONE || scheduler->values[output].materialised)
        return v;
    bool is_most = 3 * scheduler->values[output].size.cost >= scheduler->values[v].size.cost;
    return is_most && pxf_grid_samples(pxf_node_of(scheduler, output)->grid) <=
                          pxf_grid_samples(pxf_node_of(scheduler, v)->grid)
               ? output
               : v;
}

/* ---- Reads ---- */

typedef struct read_facts {
    const pxf_ir_node *node;
    const pxf_index_map *map;
    pxf_read_kind kind;
    double taps;
    double samples; /* of the operand */
    double reuse;   /* how often each of those is read, by all reads */
    bool streams;   /* it is separable along x */
} read_facts;

static read_facts facts_of(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    read_facts read = {.node = pxf_node_of(scheduler, v)};
    read.map = &scheduler->ir->maps.items[read.node->index];
    read.kind = pxf_read_kind_of(read.node, read.map);
    read.taps = (double)read.map->axes[0].taps * read.map->axes[1].taps;
    pxf_grid source = pxf_node_of(scheduler, read.node->args[0])->grid;
    read.samples = pxf_map_pixels(read.map) * source.batch * source.channels;
    read.reuse = scheduler->values[read.node->args[0]].demand / read.samples;
    read.streams = read.map->separable && read.map->axes[0].follows == PXF_FOLLOWS_OPERAND;
    return read;
}

/* The area of the smallest tile for this read, over that of the region which reads it. */
static double tile_growth(const pxf_device_traits *traits, const read_facts *read)
{
    double growth = 1;
    for (int axis = 0; axis < 2; axis++) {
        const pxf_axis_map *along = &read->map->axes[axis];
        int32_t least = traits->least_tile[axis];
        int64_t extent = read->kind == PXF_READ_STENCIL
                             ? least + 2 * pxf_axis_reach(along)
                             : pxf_tile_extent(along, axis, least, read->map->size[axis]);
        growth *= fmax(1, (double)extent / least);
    }
    return growth;
}

static double tile_bytes(const pxf_device_traits *traits, const read_facts *read)
{
    double least = (double)traits->least_tile[0] * traits->least_tile[1];
    return read->streams
               ? 0
               : tile_growth(traits, read) * least * (double)pxf_type_size(read->node->type);
}

pxf_tile_need pxf_tile_need_of(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    const pxf_device_traits *traits = &scheduler->graph->device->traits;
    read_facts read = facts_of(scheduler, v);
    return (pxf_tile_need){(int64_t)tile_bytes(traits, &read), tile_growth(traits, &read)};
}

/* Whether every position of the map fits an i32. A crop of the result can move the tile's offset to
 * any of them. */
static bool positions_fit(const read_facts *read)
{
    const int32_t lengths[] = {read->node->grid.width, read->node->grid.height};
    for (int axis = 0; axis < 2; axis++) {
        const pxf_axis_map *along = &read->map->axes[axis];
        if ((int64_t)(lengths[axis] - 1) * along->step + along->offset > INT32_MAX)
            return false;
    }
    return true;
}

/* Such a read would have its operand computed again and again, at the sides of each strip. */
static bool has_wide_halo(const read_facts *read)
{
    const pxf_axis_map *x = &read->map->axes[0];
    return read->kind == PXF_READ_RESAMPLE && x->follows == PXF_FOLLOWS_X && x->taps > WIDEST_HALO;
}

/* Whether a tile can hold the operand, and is less work than computing that at each read. */
static bool tile_pays(const pxf_scheduler *scheduler, const read_facts *read)
{
    const pxf_device_traits *traits = &scheduler->graph->device->traits;
    pxf_value_note operand = pxf_note_as_operand(scheduler, read->node->args[0]);
    bool can_hold = read->kind == PXF_READ_STENCIL ||
                    (traits->tiles_any_map &&
                     (read->kind == PXF_READ_RESAMPLE || read->kind == PXF_READ_MIRROR));
    if (!can_hold || !positions_fit(read) ||
        pxf_node_of(scheduler, read->node->args[0])->grid.width == 0 ||
        tile_bytes(traits, read) > traits->tile_bytes / 2.0)
        return false;
    if (operand.tile_depth > 0) /* it reads tiles, so cannot be gathered at any position */
        return pxf_border_stays_near(read->node, read->map) && !has_wide_halo(read);
    const pxf_axis_map *x = &read->map->axes[0], *y = &read->map->axes[1];
    bool in_rows = !read->map->border && !read->map->separable && x->shift + y->shift == 0 &&
                   (x->step == 1 || read->kind == PXF_READ_MIRROR) &&
                   (read->taps == 1 || !traits->tiles_any_map);
    double reuse = fmax(read->reuse, 1);
    double addressing = in_rows ? 0 : traits->gather_work;
    if (pxf_border_copies(read->map->border))
        addressing += PXF_CALL_COST;
    return reuse * (operand.work + addressing) >
           HALO_FACTOR * operand.work + traits->tile_work + reuse;
}

static bool recomputing_is_expensive(const read_facts *read, pxf_value_note operand, double reuse)
{
    double margin = read->kind == PXF_READ_RESAMPLE ? 2 : 1; /* its loads share cache lines */
    return operand.work >= TEMPORARY_WORK &&
           operand.work * reuse > margin * (operand.work + TEMPORARY_WORK + 2 * reuse);
}

/* Whether an operand with folds can be computed inside the read: as the first of the two passes of
 * a separable filter, or once for each pixel inside a border. */
static bool folds_can_nest(const read_facts *read, pxf_value_note operand)
{
    if (read->map->border && (read->taps == 1 || !pxf_border_copies(read->map->border)))
        return read->taps == 1 && read->reuse <= 1;
    return read->kind == PXF_READ_RESAMPLE && operand.passes == 1 &&
           (read->taps == 1 || operand.taps * read->taps <= PXF_MANY_TAPS);
}

/* Reads with a step, as in pyr_down, do not share their tiles. Each would compute the operand. */
static bool is_one_of_several_strided_reads(const read_facts *read)
{
    const pxf_axis_map *axes = read->map->axes;
    double own_reuse = read->taps * pxf_grid_samples(read->node->grid) / read->samples;
    return read->kind == PXF_READ_RESAMPLE && !read->map->separable && read->taps > 1 &&
           (axes[0].step > 1 || axes[1].step > 1) && read->reuse > own_reuse;
}

static bool needs_temporary(const pxf_scheduler *scheduler, const read_facts *read, bool tiled)
{
    pxf_value_note operand = pxf_note_as_operand(scheduler, read->node->args[0]);
    double growth = pxf_grid_samples(read->node->grid) / read->samples;
    if (read->kind == PXF_READ_CROP)
        return false;
    if (read->node->grid.width == 0) /* a uniform value can have no loops or tiles */
        return operand.passes > 0 || operand.tile_depth > 0;
    if (operand.reduces_axis && read->reuse > HALO_FACTOR)
        return true;
    if (read->kind == PXF_READ_TABLE)
        return operand.work > scheduler->graph->device->traits.table_work;
    /* A long sum that is then enlarged, or a fold inside a wide border, is small beside the result,
     * and so is cheap to store. */
    if ((operand.taps > PXF_MANY_TAPS && growth > 1) ||
        (operand.taps > 1 && read->map->border && growth > 4))
        return true;
    if (tiled && read->streams) { /* it computes whole rows, and does so again for each box */
        double shrink = pxf_typical(read->map->size[0]) / pxf_typical(read->node->grid.width);
        /* The tiles under it would be as wide as the source, which is not known if that is mixed.
         */
        return operand.resampled || (operand.tile_depth > 0 && pxf_is_mixed(read->map->size[0])) ||
               recomputing_is_expensive(read, operand,
                                        shrink * fmin(growth, read->reuse / read->taps));
    }
    if (tiled)
        return operand.passes > 0 && is_one_of_several_strided_reads(read);
    if (operand.tile_depth > 0)
        return true;
    if (read->kind == PXF_READ_MIRROR)
        return false;
    return operand.passes > 0 ? !folds_can_nest(read, operand)
                              : recomputing_is_expensive(read, operand, read->reuse);
}

static void place_operand_of_read(pxf_scheduler *scheduler, pxf_ir_value v)
{
    read_facts read = facts_of(scheduler, v);
    pxf_ir_value source = read.node->args[0];
    bool tiled = tile_pays(scheduler, &read);
    if (!scheduler->values[source].materialised && needs_temporary(scheduler, &read, tiled)) {
        pxf_materialise(scheduler, pxf_best_to_materialise(scheduler, source));
        return;
    }
    scheduler->values[v].from_tile = tiled;

    /* Other consumers of the operand can take it from the tile too, unless it is cheap to compute
     * again. */
    pxf_value_note *note = &scheduler->values[source];
    if (scheduler->values[v].from_tile && read.kind == PXF_READ_STENCIL && !note->materialised &&
        note->work > 2 && !note->shares_tile) {
        note->shares_tile = true;
        revisit_consumers(scheduler, source);
    }
}

/* ---- Slices ---- */

/* Whether the slice moves from tap to tap, or with an operand. Only a tile with layers could serve
 * it then. */
static bool slice_moves_in_loop(const pxf_scheduler *scheduler, const pxf_ir_node *node)
{
    const pxf_slice_map *slice = &scheduler->ir->slices.items[node->index];
    return slice->hop || slice->follows == PXF_FOLLOWS_OPERAND;
}

/* The operand of a moving slice is materialised if it has tiles, or is a fold that is read many
 * times. But a resize with few taps stays inside a loop over planes, where it gathers or has tiles
 * with layers. Its positions and weights are the same for all planes, and its result may be far
 * larger than its source. */
static void place_operand_of_slice(pxf_scheduler *scheduler, const pxf_ir_node *node)
{
    enum { MOST_TAPS = 16, DEEPEST_TILES = 2 };
    pxf_ir_value source = node->args[0];
    pxf_value_note operand = pxf_note_as_operand(scheduler, source);
    if (node->channel == PXF_COORD_IMAGE &&
        (operand.picked ||
         (operand.mixed && !pxf_grid_is_mixed(pxf_node_of(scheduler, source)->grid)))) {
        pxf_materialise(scheduler, source); /* a view cannot follow two indices, or mixed sources */
        return;
    }
    if (!slice_moves_in_loop(scheduler, node))
        return;
    bool can_gather = node->channel >= PXF_COORD_IMAGE && operand.resampled &&
                      operand.taps <= MOST_TAPS && operand.tile_depth <= DEEPEST_TILES;
    double reuse =
        scheduler->values[source].demand / pxf_grid_samples(pxf_node_of(scheduler, source)->grid);
    if ((operand.tile_depth > 0 && !can_gather) ||
        (operand.passes > 0 && isfinite(reuse) && reuse > 2))
        pxf_materialise(scheduler, pxf_best_to_materialise(scheduler, source));
}

/* ---- The walk ---- */

/* A plane that is broadcast over a batch, or over looped channels, would be computed again for
 * each. So a costly one is materialised. */
static void place_if_broadcast(pxf_scheduler *scheduler, pxf_ir_value v, pxf_grid over)
{
    pxf_value_note note = pxf_note_as_operand(scheduler, v);
    pxf_grid own = pxf_node_of(scheduler, v)->grid;
    if ((note.taps > PXF_MANY_TAPS || note.reduces_axis) && !pxf_is_in_fold(scheduler, v) &&
        (own.batch < over.batch || own.channels < over.channels))
        pxf_materialise(scheduler, v);
}

/* The weight of a tap is the same for all pixels, so what it takes is paid once for many. */
static void describe_shared_by_pixels(pxf_value_note *note)
{
    note->work = fmin(note->work, 1);
    note->taps = 1;
    note->passes = 0;
}

/* Works out what its consumers need to know of a value, from its operands. */
static void describe(pxf_scheduler *scheduler, pxf_ir_value v, pxf_code_size size)
{
    const pxf_ir_node *node = pxf_node_of(scheduler, v);
    pxf_value_note *note = &scheduler->values[v];
    double work = pxf_own_size(scheduler, node).cost;
    note->size = size;
    note->taps = 1;
    note->passes = note->tile_depth = 0;
    note->largest_output = PXF_IR_NONE;
    note->resampled = node->op == PXF_IR_READ && scheduler->ir->maps.items[node->index].separable;
    note->reduces_axis = node->op == PXF_IR_SLICE && scheduler->ir->slices.items[node->index].hop;
    note->mixed = pxf_grid_is_mixed(node->grid);
    note->picked = node->op == PXF_IR_SLICE &&
                   scheduler->ir->slices.items[node->index].follows == PXF_FOLLOWS_INDEX;
    for (int i = 0; i < 3; i++) {
        pxf_value_note operand = pxf_note_as_operand(scheduler, node->args[i]);
        int32_t depth = operand.tile_depth + (i == 0 && note->from_tile);
        note->tile_depth = depth > note->tile_depth ? depth : note->tile_depth;
        note->passes = operand.passes > note->passes ? operand.passes : note->passes;
        note->taps = fmax(note->taps, operand.taps);
        note->resampled |= operand.resampled;
        note->reduces_axis |= operand.reduces_axis;
        note->mixed |= operand.mixed;
        note->picked |= operand.picked;
        work += operand.work;
        if (pxf_note_as_operand(scheduler, operand.largest_output).size.cost >
            pxf_note_as_operand(scheduler, note->largest_output).size.cost)
            note->largest_output = operand.largest_output;
    }
    if (node->op == PXF_IR_SLICE && slice_moves_in_loop(scheduler, node))
        note->tile_depth = 0;
    if (note->is_op_output && node->grid.width != 0 && size.cost > CHEAP_COST)
        note->largest_output = v;
    if (node->op == PXF_IR_FOLD) {
        const int32_t *taps = scheduler->ir->folds.items[node->index].taps;
        note->taps *= (double)taps[0] * taps[1];
        note->passes += taps[0] > 1 && taps[1] > 1 ? 2 : 1;
    }
    if (node->op == PXF_IR_READ &&
        pxf_read_kind_of(node, &scheduler->ir->maps.items[node->index]) == PXF_READ_CROP)
        work--; /* it ends up in a view */
    note->work = node->grid.width == 0
                     ? 0
                     : fmin(work, size.cost) * (node->op == PXF_IR_FOLD ? note->taps : 1);
    if (node->op == PXF_IR_READ && !(node->varies & (PXF_VARIES_BY_X | PXF_VARIES_BY_Y)))
        describe_shared_by_pixels(note);
}

static void place_operands(pxf_scheduler *scheduler, pxf_ir_value v)
{
    const pxf_ir_node *node = pxf_node_of(scheduler, v);
    if (node->op == PXF_IR_READ)
        place_operand_of_read(scheduler, v);
    else if (node->op == PXF_IR_SLICE)
        place_operand_of_slice(scheduler, node);
    for (int i = 0; i < 3 && node->args[i] != PXF_IR_NONE; i++)
        place_if_broadcast(scheduler, node->args[i], node->grid);
    describe(scheduler, v, pxf_fit_value(scheduler, v));
}

static void place_values_of_sink(pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    bool by_copy = scheduler->buffers[sink->target].caution == PXF_WRITE_BY_COPY;
    for (int i = 0; i < PXF_SINK_VALUES; i++) {
        if (sink->values[i] == PXF_IR_NONE)
            continue;
        pxf_value_note note = pxf_note_as_operand(scheduler, sink->values[i]);
        bool has_taps = note.resampled || note.passes > 0 || note.tile_depth > 0;
        if ((by_copy && i < PXF_FEW_CHANNELS) ||
            (has_taps &&
             (pxf_sink_is_walked_again(scheduler, sink) || pxf_sink_is_indexed_write(sink))))
            pxf_materialise(scheduler, sink->values[i]);
        place_if_broadcast(scheduler, sink->values[i], sink->grid);
    }
    pxf_fit_sink(scheduler, sink);
}

void pxf_scheduler_place_values(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    for (int32_t id = 0; id < scheduler->graph->nodes.count; id++) {
        const pxf_lowered *lowered = &scheduler->graph->nodes.items[id].lowered;
        for (int32_t c = 0; lowered->info.kind == PXF_IMAGE &&
                            c < pxf_unrolled_channels(lowered->info.shape.channels);
             c++)
            scheduler->values[lowered->channels[c]].is_op_output = true;
    }
    /* After each choice, the walk goes back to the first value that may depend on it. */
    for (pxf_ir_value v = 0; v <= ir->values.count && !scheduler->failed; v = scheduler->outdated) {
        scheduler->outdated = v + 1;
        if (v < ir->values.count && scheduler->values[v].live)
            place_operands(scheduler, v);
        for (int32_t i = 0; v == ir->values.count && i < ir->sinks.count; i++)
            if (pxf_sink_is_live(scheduler, &ir->sinks.items[i]))
                place_values_of_sink(scheduler, &ir->sinks.items[i]);
    }
}
