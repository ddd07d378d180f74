/* Placement: for each value, whether it is computed inline wherever it is used, kept in a tile, or
 * materialised in a temporary.
 *
 * The choice is made for the operand of each read, by comparing the work for one of its samples.
 * Inline, that is paid once for each time that the sample is read. A tile or a temporary pays it
 * once, and adds a store and the loads. A value is also materialised before many taps are repeated
 * over a batch, where a stage would grow too large, and before an output that aliases an input. */
#include <math.h>

#include "backend/backend.h"
#include "base/integers.h"
#include "schedule/builder.h"

enum {
    TEMPORARY_WORK = 16, /* for a sample's trip to memory and back, in primitives */
    CHEAP_COST = 8,      /* up to which storing a value saves nothing */
    WIDEST_HALO = 64,
    SPARE_WORDS = 64, /* of arguments, that a value leaves for its users where there are many */
    MOST_INPUTS = 16, /* of a fold's body, among which some may be materialised */
};

#define HALO 1.3 /* what a tile computes, over what its stage uses */

static const pxf_ir_node *node_of(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    return &scheduler->ir->values.items[v];
}

static bool is_in_body(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    return node_of(scheduler, v)->varies & PXF_VARIES_BY_TAP;
}

/* A choice changes what the value's consumers see. */
static void outdate(pxf_scheduler *scheduler, pxf_ir_value v)
{
    scheduler->outdated = v + 1 < scheduler->outdated ? v + 1 : scheduler->outdated;
}

static void materialise(pxf_scheduler *scheduler, pxf_ir_value v)
{
    pxf_value_note *note = &scheduler->values[v];
    if (note->materialised)
        return;
    note->buffer = pxf_scheduler_add_temporary(scheduler, v);
    note->materialised = true;
    outdate(scheduler, v);
    note->shares_tile = false;
    note->stored_at = 0; /* for measuring; the levels say when */
}

/* What a consumer sees of a value. */
static pxf_value_note seen(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    if (v == PXF_IR_NONE)
        return (pxf_value_note){.taps = 1, .result = PXF_IR_NONE};
    if (scheduler->values[v].materialised)
        return (pxf_value_note){.size = {1, PXF_VIEW_WORDS, 0},
                                .work = 1,
                                .taps = 1,
                                .result = PXF_IR_NONE,
                                .mixed = pxf_grid_is_mixed(node_of(scheduler, v)->grid)};
    return scheduler->values[v];
}

/* The best value to materialise so that `v` gets cheap. The result of an operation is narrow, and
 * all that follows is made of it, while the inside of an operation has several values to keep. */
static pxf_ir_value best_to_materialise(const pxf_scheduler *scheduler, pxf_ir_value v)
{
    pxf_ir_value result = scheduler->values[v].result;
    if (result == PXF_IR_NONE || scheduler->values[result].materialised)
        return v;
    bool is_most = 3 * scheduler->values[result].size.cost >= scheduler->values[v].size.cost;
    return is_most && pxf_grid_samples(node_of(scheduler, result)->grid) <=
                          pxf_grid_samples(node_of(scheduler, v)->grid)
               ? result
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
    read_facts read = {.node = node_of(scheduler, v)};
    read.map = &scheduler->ir->maps.items[read.node->index];
    read.kind = pxf_read_kind_of(read.node, read.map);
    read.taps = (double)read.map->axes[0].taps * read.map->axes[1].taps;
    pxf_grid source = node_of(scheduler, read.node->args[0])->grid;
    read.samples = pxf_map_pixels(read.map) * source.batch * source.channels;
    read.reuse = scheduler->values[read.node->args[0]].demand / read.samples;
    read.streams = read.map->separable && read.map->axes[0].follows == PXF_FOLLOWS_OPERAND;
    return read;
}

/* How much larger the smallest tile for this read is than that of its reader. */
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

/* A crop of the reader moves a tile's offset, which is an i32, to any position of the map. */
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

static bool tile_pays(const pxf_scheduler *scheduler, const read_facts *read)
{
    const pxf_device_traits *traits = &scheduler->graph->device->traits;
    pxf_value_note operand = seen(scheduler, read->node->args[0]);
    bool can_hold = read->kind == PXF_READ_STENCIL ||
                    (traits->tiles_any_map &&
                     (read->kind == PXF_READ_RESAMPLE || read->kind == PXF_READ_MIRROR));
    if (!can_hold || !positions_fit(read) ||
        node_of(scheduler, read->node->args[0])->grid.width == 0 ||
        tile_bytes(traits, read) > traits->tile_bytes / 2.0)
        return false;
    if (operand.tile_depth > 0) /* it cannot be computed at just any position */
        return pxf_border_stays_near(read->node, read->map) && !has_wide_halo(read);
    const pxf_axis_map *x = &read->map->axes[0], *y = &read->map->axes[1];
    bool in_rows = !read->map->border && !read->map->separable && x->shift + y->shift == 0 &&
                   (x->step == 1 || read->kind == PXF_READ_MIRROR) &&
                   (read->taps == 1 || !traits->tiles_any_map);
    double reuse = fmax(read->reuse, 1);
    double addressing = in_rows ? 0 : traits->gather_work;
    if (pxf_border_copies(read->map->border))
        addressing += PXF_CALL_COST;
    return reuse * (operand.work + addressing) > HALO * operand.work + traits->tile_work + reuse;
}

static bool recomputing_is_expensive(const read_facts *read, pxf_value_note operand, double reuse)
{
    double margin = read->kind == PXF_READ_RESAMPLE ? 2 : 1; /* its loads share their lines */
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

static bool needs_temporary(const pxf_scheduler *scheduler, const read_facts *read, bool tiled)
{
    pxf_value_note operand = seen(scheduler, read->node->args[0]);
    double growth = pxf_grid_samples(read->node->grid) / read->samples;
    if (read->kind == PXF_READ_CROP)
        return false;
    if (read->node->grid.width == 0) /* a uniform value can have no loops or tiles */
        return operand.passes > 0 || operand.tile_depth > 0;
    if (operand.reduces_axis && read->reuse > HALO)
        return true;
    if (read->kind == PXF_READ_TABLE)
        return operand.work > scheduler->graph->device->traits.table_work;
    /* Long sums that are enlarged, or anything in a wide border, are small enough to store. */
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
        return false;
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
        materialise(scheduler, best_to_materialise(scheduler, source));
        return;
    }
    scheduler->values[v].from_tile = tiled;

    /* What is in a tile anyway need not be computed again at the centre, unless that is cheap. */
    pxf_value_note *note = &scheduler->values[source];
    if (scheduler->values[v].from_tile && read.kind == PXF_READ_STENCIL && !note->materialised &&
        note->work > 2 && !note->shares_tile) {
        note->shares_tile = true;
        outdate(scheduler, source);
    }
}

/* ---- Slices ---- */

/* Whether the slice is at another place for each tap or plane, so that no tile can serve it. */
static bool slice_roams(const pxf_scheduler *scheduler, const pxf_ir_node *node)
{
    const pxf_slice_map *slice = &scheduler->ir->slices.items[node->index];
    return slice->hop || slice->follows == PXF_FOLLOWS_OPERAND;
}

/* A resize with few taps stays inside a loop over planes, where it gathers or has tiles with
 * layers. Its positions and weights are the same for all planes, and its result may be far larger
 * than its source. */
static void place_operand_of_slice(pxf_scheduler *scheduler, const pxf_ir_node *node)
{
    enum { MOST_TAPS = 16, DEEPEST_TILES = 2 };
    pxf_ir_value source = node->args[0];
    pxf_value_note operand = seen(scheduler, source);
    if (node->channel == PXF_COORD_IMAGE &&
        (operand.picked ||
         (operand.mixed && !pxf_grid_is_mixed(node_of(scheduler, source)->grid)))) {
        materialise(scheduler, source); /* a view finds one image, and by one index at the most */
        return;
    }
    if (!slice_roams(scheduler, node))
        return;
    bool can_gather = node->channel >= PXF_COORD_IMAGE && operand.resampled &&
                      operand.taps <= MOST_TAPS && operand.tile_depth <= DEEPEST_TILES;
    double reuse =
        scheduler->values[source].demand / pxf_grid_samples(node_of(scheduler, source)->grid);
    if ((operand.tile_depth > 0 && !can_gather) ||
        (operand.passes > 0 && isfinite(reuse) && reuse > 2))
        materialise(scheduler, best_to_materialise(scheduler, source));
}

/* ---- The size of a stage ---- */

static bool within(pxf_size size, pxf_size limit)
{
    return size.cost <= limit.cost && size.words <= limit.words &&
           size.tile_bytes <= limit.tile_bytes;
}

static pxf_size sum_of(pxf_size a, pxf_size b)
{
    return (pxf_size){a.cost + b.cost, a.words + b.words, a.tile_bytes + b.tile_bytes};
}

/* The sum of the roots' sizes is enough if it is within the limit. Else they are measured, since
 * they may have much in common. */
static pxf_size measure(pxf_scheduler *scheduler, const pxf_ir_value *roots, int count,
                        pxf_size limit)
{
    pxf_size size = {0};
    for (int i = 0; i < count; i++)
        size = sum_of(size, seen(scheduler, roots[i]).size);
    if (within(size, limit))
        return size;
    pxf_builder_start(scheduler->builder, PXF_NEVER, true);
    for (int i = 0; i < count; i++)
        pxf_builder_value(scheduler->builder, roots[i]);
    return pxf_builder_size(scheduler->builder);
}

/* How much a root adds to whichever limit is passed. Under 1 it is not worth a temporary. */
static double blame(pxf_size own, pxf_size size, pxf_size limit)
{
    return size.cost > limit.cost     ? own.cost / 5.0
           : size.words > limit.words ? own.words / (2.0 * PXF_VIEW_WORDS + 1)
                                      : (double)own.tile_bytes;
}

/* Materialises the largest roots until the rest are within the limit, and gives their size. */
static pxf_size fit(pxf_scheduler *scheduler, const pxf_ir_value *roots, int count, pxf_size limit)
{
    for (;;) {
        pxf_size size = measure(scheduler, roots, count, limit);
        pxf_ir_value largest = PXF_IR_NONE;
        double most = 0;
        for (int i = 0; !within(size, limit) && i < count; i++) {
            double share = blame(seen(scheduler, roots[i]).size, size, limit);
            if (share >= 1 && share > most) {
                most = share;
                largest = roots[i];
            }
        }
        if (largest == PXF_IR_NONE || scheduler->failed)
            return size;
        pxf_ir_value best = best_to_materialise(scheduler, largest);
        materialise(scheduler, best);
        if (best != largest) /* the roots' sizes are out of date */
            return size;
    }
}

/* A fold's body has no pixels of its own, so it cannot be materialised. But its inputs can. */
typedef struct inputs {
    pxf_ir_value items[MOST_INPUTS];
    int count;
} inputs;

static void find_inputs(const pxf_scheduler *scheduler, pxf_ir_value v, inputs *out)
{
    for (int i = 0; i < 3 && node_of(scheduler, v)->args[i] != PXF_IR_NONE; i++) {
        pxf_ir_value operand = node_of(scheduler, v)->args[i];
        int known = 0;
        while (known < out->count && out->items[known] != operand)
            known++;
        if (is_in_body(scheduler, operand))
            find_inputs(scheduler, operand, out);
        else if (known == out->count && out->count < MOST_INPUTS)
            out->items[out->count++] = operand;
    }
}

/* What a value adds to a stage apart from its operands, at most. */
static pxf_size own_size(const pxf_scheduler *scheduler, const pxf_ir_node *node)
{
    if (node->op == PXF_IR_READ && scheduler->ir->maps.items[node->index].border)
        return (pxf_size){.cost = 8, .words = 4};
    if (node->op == PXF_IR_FOLD || node->op == PXF_IR_BRANCH)
        return (pxf_size){.cost = 2, .words = 2};
    if (node->op == PXF_IR_LOAD)
        return (pxf_size){.cost = 1, .words = PXF_VIEW_WORDS};
    if (node->op == PXF_IR_SLICE) /* a hop for each load under it, or so */
        return (pxf_size){.words = PXF_VIEW_WORDS};
    if (node->op == PXF_IR_COORD) /* if it is moved */
        return (pxf_size){.cost = 2, .words = 1};
    return (pxf_size){.cost = pxf_instr_cost(node->op, node->index),
                      .words = node->op == PXF_IR_PARAM};
}

/* Keeps a value to part of a stage, so that there is room for what is then done with it. */
static pxf_size fit_value(pxf_scheduler *scheduler, pxf_ir_value v)
{
    const pxf_ir_node *node = node_of(scheduler, v);
    pxf_size own = own_size(scheduler, node), stage = scheduler->limit;
    double growth = 1;
    if (scheduler->values[v].from_tile) {
        read_facts read = facts_of(scheduler, v);
        growth = tile_growth(&scheduler->graph->device->traits, &read);
        own = (pxf_size){2, PXF_TILE_WORDS,
                         (int64_t)tile_bytes(&scheduler->graph->device->traits, &read)};
    }
    pxf_size limit = {stage.cost * 3 / 4 - own.cost,
                      stage.words - pxf_min32(stage.words / 2, SPARE_WORDS) - own.words,
                      (int64_t)((double)(scheduler->tile_budget - own.tile_bytes) / growth)};
    pxf_size operands = {0};
    inputs in = {.count = 0};
    for (int i = 0; i < 3 && node->args[i] != PXF_IR_NONE; i++) {
        if (is_in_body(scheduler, node->args[i]))
            operands = sum_of(operands, seen(scheduler, node->args[i]).size);
        else
            in.items[in.count++] = node->args[i];
    }
    operands = sum_of(operands, fit(scheduler, in.items, in.count, limit));
    operands.tile_bytes = (int64_t)((double)operands.tile_bytes * growth);
    pxf_size size = sum_of(own, operands);
    if (node->op != PXF_IR_FOLD || within(operands, limit))
        return size;

    pxf_builder_start(scheduler->builder, PXF_NEVER, true);
    pxf_builder_value(scheduler->builder, v);
    size = pxf_builder_size(scheduler->builder);
    if (!within(size, limit)) {
        in.count = 0;
        find_inputs(scheduler, v, &in);
        fit(scheduler, in.items, in.count,
            (pxf_size){limit.cost / 2, limit.words / 2, limit.tile_bytes / 2});
    }
    return size;
}

/* ---- The walk ---- */

/* A plane that is broadcast over a batch, or over looped channels, is computed again for each. */
static void place_if_broadcast(pxf_scheduler *scheduler, pxf_ir_value v, pxf_grid over)
{
    pxf_value_note note = seen(scheduler, v);
    pxf_grid own = node_of(scheduler, v)->grid;
    if ((note.taps > PXF_MANY_TAPS || note.reduces_axis) && !is_in_body(scheduler, v) &&
        (own.batch < over.batch || own.channels < over.channels))
        materialise(scheduler, v);
}

/* The weight of a tap is the same for all pixels, so what it takes is paid once for many. */
static void describe_shared_by_pixels(pxf_value_note *note)
{
    note->work = fmin(note->work, 1);
    note->taps = 1;
    note->passes = 0;
}

/* Works out what its consumers need to know of a value, from its operands. */
static void describe(pxf_scheduler *scheduler, pxf_ir_value v, pxf_size size)
{
    const pxf_ir_node *node = node_of(scheduler, v);
    pxf_value_note *note = &scheduler->values[v];
    double work = own_size(scheduler, node).cost;
    note->size = size;
    note->taps = 1;
    note->passes = note->tile_depth = 0;
    note->result = PXF_IR_NONE;
    note->resampled = node->op == PXF_IR_READ && scheduler->ir->maps.items[node->index].separable;
    note->reduces_axis = node->op == PXF_IR_SLICE && scheduler->ir->slices.items[node->index].hop;
    note->mixed = pxf_grid_is_mixed(node->grid);
    note->picked = node->op == PXF_IR_SLICE &&
                   scheduler->ir->slices.items[node->index].follows == PXF_FOLLOWS_INDEX;
    for (int i = 0; i < 3; i++) {
        pxf_value_note operand = seen(scheduler, node->args[i]);
        int32_t depth = operand.tile_depth + (i == 0 && note->from_tile);
        note->tile_depth = depth > note->tile_depth ? depth : note->tile_depth;
        note->passes = operand.passes > note->passes ? operand.passes : note->passes;
        note->taps = fmax(note->taps, operand.taps);
        note->resampled |= operand.resampled;
        note->reduces_axis |= operand.reduces_axis;
        note->mixed |= operand.mixed;
        note->picked |= operand.picked;
        work += operand.work;
        if (seen(scheduler, operand.result).size.cost > seen(scheduler, note->result).size.cost)
            note->result = operand.result;
    }
    if (node->op == PXF_IR_SLICE && slice_roams(scheduler, node))
        note->tile_depth = 0;
    if (note->is_result && node->grid.width != 0 && size.cost > CHEAP_COST)
        note->result = v;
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
    const pxf_ir_node *node = node_of(scheduler, v);
    if (node->op == PXF_IR_READ)
        place_operand_of_read(scheduler, v);
    else if (node->op == PXF_IR_SLICE)
        place_operand_of_slice(scheduler, node);
    for (int i = 0; i < 3 && node->args[i] != PXF_IR_NONE; i++)
        place_if_broadcast(scheduler, node->args[i], node->grid);
    describe(scheduler, v, fit_value(scheduler, v));
}

static void place_values_of_sink(pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    bool by_copy = scheduler->buffers[sink->target].caution == PXF_WRITE_BY_COPY;
    for (int i = 0; i < PXF_SINK_VALUES; i++) {
        if (sink->values[i] == PXF_IR_NONE)
            continue;
        pxf_value_note note = seen(scheduler, sink->values[i]);
        bool has_taps = note.resampled || note.passes > 0 || note.tile_depth > 0;
        if ((by_copy && i < PXF_FEW_CHANNELS) ||
            (has_taps &&
             (pxf_sink_is_walked_again(scheduler, sink) || pxf_sink_is_indexed_write(sink))))
            materialise(scheduler, sink->values[i]);
        place_if_broadcast(scheduler, sink->values[i], sink->grid);
    }
    pxf_size limit = scheduler->limit;
    limit.words -= pxf_min32(limit.words * 3 / 8, SPARE_WORDS); /* for the sink's own */
    bool counts = sink->bins > 0 || sink->kind == PXF_SINK_SELECT;
    limit.tile_bytes = counts && !scheduler->counts_read_tiles ? 0 : scheduler->tile_budget;
    fit(scheduler, sink->values, PXF_SINK_VALUES, limit);
}

void pxf_scheduler_place_values(pxf_scheduler *scheduler)
{
    const pxf_ir_graph *ir = scheduler->ir;
    for (int32_t id = 0; id < scheduler->graph->nodes.count; id++) {
        const pxf_lowered *lowered = &scheduler->graph->nodes.items[id].lowered;
        for (int32_t c = 0; lowered->info.kind == PXF_IMAGE &&
                            c < pxf_unrolled_channels(lowered->info.shape.channels);
             c++)
            scheduler->values[lowered->channels[c]].is_result = true;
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
