/* Chooses the length of a chunk, and which steps prefetch how much of the chunks that follow.
 *
 * Longer chunks spread the fixed cost of a step. Shorter ones keep their registers in the L1 cache,
 * and leave shorter pauses between loads, during which memory would be idle. */
#include "backend/cpu/machine.h"
#include "backend/cpu/tabulate.h"
#include "base/integers.h"

enum {
    REGISTER_BYTES = 8 << 10,
    ALL_REGISTER_BYTES = 20 << 10,
    STREAM_REGISTER_BYTES = 4 << 10,
    WHOLE_ROW_REGISTER_BYTES = 512 << 10,
    PIXEL_BYTES = 3072,   /* of a view whose channels are split or joined, in one chunk */
    FEW_STEPS = 8,        /* with more, their fixed costs outweigh that limit */
    BURST_BYTES = 2048,   /* prefetched at once, after a step that cannot prefetch as it goes */
    LEAD_BYTES = 1024,    /* enough to cover the latency of memory */
    GUARDED_CHUNK = 1024, /* at least, as a branch that is skipped costs the same for any chunk */
    SIFTED_CHUNK = 2048,  /* likewise, as few of its samples may be left */
    HOPPING_CHUNK = 2048, /* likewise, as the processor starts to prefetch anew for each tap */
    SHORTEST_CHUNK = 2 * PXF_BLOCK,
    MANY_STREAMS = 4,       /* which keep enough misses in flight with no prefetching */
    CACHED_BYTES = 8 << 20, /* of a stage; prefetching so few costs more than it saves */
    BAND_ROW_BYTES =
        4096, /* at most, in the rows of a band; half that if they are copied from tiles */
    LOADS_FOR_A_COPY = 2, /* that rows must share, to make up for one */
    LOADS_OF_TABLES = 3,
};

/* ---- What the steps do ---- */

/* For each sample, between registers and an image. */
static int32_t bytes_moved(const pxf_cpu_step *step)
{
    if (pxf_cpu_step_loads(step) && (!step->map || step->map->axes[0].follows == PXF_FOLLOWS_X))
        return step->size * step->out_count;
    return pxf_cpu_step_stores(step) ? step->size * step->arg_count : 0;
}

/* The other steps mostly just set a pointer, which gives a prefetch no time to finish. */
static bool takes_time(const pxf_cpu_step *step)
{
    return step->action != pxf_cpu_load && step->action != pxf_cpu_store &&
           step->action != pxf_cpu_aim && step->action != pxf_cpu_read_tile &&
           step->action != pxf_cpu_aim_at_tile && step->action != pxf_cpu_keep_in_tile &&
           step->action != pxf_cpu_sift && step->action != pxf_cpu_pick &&
           (step->action || step->loop);
}

static bool prefetches_as_it_goes(const pxf_cpu_step *step)
{
    return step->loop || pxf_cpu_step_reduces(step) || step->action == pxf_cpu_count ||
           step->action == pxf_cpu_select;
}

/* Such code has no loop in which to prefetch, and no pause in which memory would be idle. */
static bool only_moves(const pxf_cpu_code *code, const pxf_cpu_goal *goal)
{
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++)
        if (!pxf_cpu_step_loads(step) && !pxf_cpu_step_stores(step) &&
            step->action != pxf_cpu_aim && step->action != pxf_cpu_coord &&
            step->action != pxf_cpu_read_tile && step->action != pxf_cpu_aim_at_tile &&
            step->action != pxf_cpu_keep_in_tile)
            return false;
    return goal->sink_count > 0 && (pxf_cpu_step_stores(&goal->sinks[0]) || goal->sinks[0].aim);
}

/* Whether some step works on the result of another, rather than straight from or to an image.
 * A mask for wider samples does not count, since the step that makes it is short beside theirs. */
static bool chains_steps(const pxf_cpu_code *code)
{
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        bool loops = step->loop || pxf_cpu_step_reduces(step) || step->action == pxf_cpu_read_table;
        if (takes_time(step) && !loops && step->action != pxf_cpu_shuffle)
            return true;
        for (int n = 0; loops && n < step->arg_count; n++) {
            const pxf_cpu_slot *operand = &code->slots[step->args[n]];
            bool is_mask = operand->type == PXF_BOOL && step->size > 1;
            if (!pxf_cpu_is_invariant(operand) && !is_mask &&
                code->program->code[step->args[n]].op != PXF_IR_LOAD)
                return true;
        }
    }
    return false;
}

/* Whether streaming code keeps samples in registers too, which must then fit the L1 cache. */
static bool fills_registers(const pxf_cpu_code *code, const pxf_cpu_goal *goal)
{
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        for (int n = 0; step->loop && n < step->arg_count; n++) {
            pxf_ir_value value = step->args[n];
            if (code->slots[value].periodic ||
                (goal->packs && goal->packs[value].kind == PXF_PACK_SHUFFLED))
                return true;
        }
        if (step->action == pxf_cpu_split && !code->slots[step->outs[0]].aimed)
            return true;
    }
    return false;
}

/* Whether a stage with tiles can take a chunk that ends inside a block as it lies in the images.
 * Most loops work on whole blocks, and would pass the end of the row. So either every step must
 * touch exactly the chunk's samples, as folds and resampling do, or none may load or store. */
static bool takes_ragged(const pxf_cpu_code *code, const pxf_cpu_goal *goal)
{
    bool exact = true, in_images = false;
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        exact &= !takes_time(step) || step->combine.row || step->action == pxf_cpu_resample;
        exact &= step->out_count == 0 || code->slots[step->outs[0]].type != PXF_BOOL;
        in_images |= bytes_moved(step) > 0;
    }
    bool reads_tiles = pxf_ir_program_has(code->program, PXF_IR_TILE);
    return reads_tiles ? exact || !in_images
                       : exact && goal->stage->tile_count > 0 && !goal->is_resampled;
}

typedef struct census {
    int64_t widest_sample, widest_pixel; /* bytes; a pixel counts only if it is split or joined */
    int64_t moved;                       /* bytes for each sample, in all */
    int64_t streams;                     /* steps that load or store */
    int64_t working, prefetching; /* steps that take time, and those that prefetch as they go */
    int64_t idle_registers;       /* at most: those of values in tiles, and of branches */
    int64_t guards;               /* branches that whole images take or skip */
    bool hops;                    /* a load in a loop along an axis */
    bool sifts;
} census;

static census take_census(const pxf_cpu_code *code)
{
    census all = {.widest_sample = 1};
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        int64_t bytes = bytes_moved(step);
        all.widest_sample = pxf_max64(all.widest_sample, step->size);
        all.widest_pixel = pxf_max64(all.widest_pixel, bytes > step->size ? bytes : 0);
        all.idle_registers +=
            step->action == pxf_cpu_read_tile || step->action == pxf_cpu_aim_at_tile;
        all.idle_registers += step->action == pxf_cpu_branch ? step->body : 0;
        all.guards += step->action == pxf_cpu_branch && step->arg_count > 0 &&
                      code->slots[step->args[0]].uniform;
        all.sifts |= step->action == pxf_cpu_sift;
        all.moved += bytes;
        bool hops = (bytes > 0 || step->action == pxf_cpu_fold_axis) && step->map &&
                    pxf_map_hops(step->map);
        all.hops |= hops;
        all.streams += hops ? MANY_STREAMS : bytes > 0;
        all.working += takes_time(step);
        all.prefetching += prefetches_as_it_goes(step);
    }
    return all;
}

/* ---- Prefetching ---- */

/* Roughly, for each sample; or 0 for a step that cannot prefetch as it goes. */
static int64_t time_taken(const pxf_cpu_code *code, const pxf_cpu_step *step)
{
    if (!prefetches_as_it_goes(step))
        return 0;
    if (step->action)
        return step->action == pxf_cpu_count ? 16 : 3 * step->size;
    pxf_ir_op op = code->program->code[step->outs[0]].op;
    int32_t operand = code->slots[step->args[0]].size;
    int64_t per_byte = op == PXF_IR_CALL ? 6 : op == PXF_IR_DIV ? 2 : 1;
    return per_byte * (operand > step->size ? operand : step->size);
}

/* Steps prefetch in proportion to their time. Where much of the time is spent in steps that can
 * only prefetch in a burst, all steps share `evenly`, which keeps the bursts small. */
static void share_prefetches(pxf_cpu_code *code, int64_t moved, bool evenly)
{
    pxf_cpu_step *end = code->steps + code->step_count;
    int64_t all = 0;
    for (pxf_cpu_step *step = code->steps; step < end; step += 1 + step->body)
        all += step->fetch = evenly ? 1 : (int32_t)time_taken(code, step);
    for (pxf_cpu_step *step = code->steps; step < end && all > 0; step++)
        step->fetch = (int32_t)((PXF_BLOCK * moved * step->fetch + all - 1) / all);
    code->prefetches = true;
}

/* ---- The chunk ---- */

/* The longest power of two up to `most` samples that the goal allows, in whole blocks of pixels. */
static int32_t round_chunk(const pxf_cpu_code *code, const pxf_cpu_goal *goal, int64_t most)
{
    int64_t chunk = SHORTEST_CHUNK;
    while (2 * chunk <= most)
        chunk *= 2;
    chunk = pxf_min64(pxf_max64(chunk, goal->shortest),
                      pxf_cpu_clamp(goal->longest, 1, PXF_LONGEST_CHUNK));
    int blocks = pxf_blocks_for((int)chunk);
    bool takes_all =
        chunk >= goal->longest && chunk + code->channels * PXF_BLOCK <= PXF_LONGEST_CHUNK;
    blocks = (int)pxf_max64((blocks + (takes_all ? code->channels - 1 : 0)) / code->channels, 1);
    return blocks * code->channels * PXF_BLOCK;
}

/* Whether each sample is read once, by one loop, where it lies in an image. The cache then need not
 * hold a chunk. */
static bool only_measures(const pxf_cpu_code *code, const pxf_stage *stage)
{
    const u32 of_one_loop = ACC_COUNT | ACC_INTEGERS | ACC_SUM | ACC_L1 | ACC_SQUARES |
                            ACC_EXACT_SUM | ACC_EXACT_L1 | ACC_MIN | ACC_MAX;
    bool only = code->channels == 1 && !stage->interleaved;
    for (const pxf_cpu_step *step = code->steps; only && step < code->steps + code->step_count;
         step++) {
        if (step->action == pxf_cpu_load) {
            const pxf_view *view = &stage->views[step->index];
            only = !step->map && (view->layout == PXF_VIEW_PLANAR ||
                                  (view->layout == PXF_VIEW_PACKED && view->channels == 1));
        } else {
            only = step->action == pxf_cpu_reduce && step->arg_count == 1 &&
                   (step->size == 2 || code->slots[step->args[0]].type == PXF_F32) &&
                   !(stage->reductions[step->index].accumulators & ~of_one_loop);
        }
    }
    return only;
}

/* Each step streams from memory to memory, so chunks may be long. The processor's own prefetcher
 * follows such code best, unless each step reads a single stream, which leaves it too few misses in
 * flight. */
static void choose_for_streaming(pxf_cpu_code *code, const pxf_cpu_goal *goal, const census *all)
{
    int64_t bytes = fills_registers(code, goal) ? STREAM_REGISTER_BYTES : PXF_LONGEST_CHUNK;
    bytes *= only_measures(code, goal->stage) ? all->widest_sample : 1;
    code->chunk = round_chunk(code, goal, bytes / all->widest_sample);
    code->lead = goal->loops->stream_lead / (int32_t)all->widest_sample;
    if (all->streams == all->prefetching && goal->stage->store_count == 0 &&
        goal->longest > CACHED_BYTES / pxf_max64(all->moved, 1))
        share_prefetches(code, all->moved, false);
}

/* For each sample, the bytes of the registers that values fill. A home is still a number here. */
static int64_t filled_bytes(const pxf_cpu_code *code, const census *all)
{
    int64_t bytes = 0;
    for (size_t home = 1; home <= (size_t)code->register_count; home++) {
        int64_t widest = 0;
        for (const pxf_cpu_slot *slot = code->slots; slot < code->slots + code->program->count;
             slot++)
            widest = slot->home == home ? pxf_max64(widest, slot->size) : widest;
        bytes += widest > 0 ? widest : all->widest_sample; /* a fold's spare has no value */
    }
    return bytes;
}

/* The first step wants a whole chunk at once, and memory is idle during the others unless they
 * prefetch. A loop follows one stream, so with too few loops the rest is fetched in bursts. */
static void choose_for_chain(pxf_cpu_code *code, const pxf_cpu_goal *goal, const census *all)
{
    bool bursts = all->prefetching < all->working || all->prefetching <= all->streams;
    int64_t most = pxf_min64(REGISTER_BYTES / all->widest_sample,
                             ALL_REGISTER_BYTES / pxf_max64(filled_bytes(code, all), 1));
    if (all->widest_pixel > 0 && all->working <= FEW_STEPS)
        most = pxf_min64(most, PIXEL_BYTES / all->widest_pixel);
    if (all->streams >= MANY_STREAMS && all->working <= all->streams &&
        goal->stage->tile_count == 0) {
        code->chunk = round_chunk(code, goal, pxf_max64(most, GUARDED_CHUNK));
        return;
    }
    if (all->moved > 0 && bursts)
        most = pxf_min64(most, BURST_BYTES * pxf_max64(all->working, 1) / all->moved);
    if (all->hops)
        most = pxf_max64(most, HOPPING_CHUNK);
    if (all->guards > 0 || all->sifts)
        most = pxf_max64(most, all->sifts ? SIFTED_CHUNK : GUARDED_CHUNK);
    code->chunk = round_chunk(code, goal, most);
    code->lead = code->chunk + LEAD_BYTES;
    code->prefetches = all->moved > 0;
    if (all->moved > 0 && !goal->is_resampled)
        share_prefetches(code, all->moved, bursts || goal->stage->tile_count > 0);
}

/* Reads of tiles are pointers into rings, so they need no room in the cache, and finding them costs
 * the same for any chunk. The processor's own prefetcher keeps up with one stream of stores. */
static void choose_for_tile_reader(pxf_cpu_code *code, const pxf_cpu_goal *goal, const census *all)
{
    int64_t registers = code->register_count - all->idle_registers;
    int64_t bytes = registers > 0 ? pxf_min64(REGISTER_BYTES, ALL_REGISTER_BYTES / registers)
                                  : PXF_LONGEST_CHUNK;
    code->chunk = round_chunk(code, goal, bytes / all->widest_sample);
    code->lead = code->chunk + LEAD_BYTES;
    if (all->moved > 0 && goal->stage->store_count > code->channels)
        share_prefetches(code, all->moved, true);
}

static bool copies_read(const pxf_cpu_code *code, const pxf_cpu_step *step)
{
    return step->action == pxf_cpu_read_tile && code->slots[step->outs[0]].rows_at == 0;
}

/* The rows of a band may have to be copied together, which pays only while they are short. */
static int32_t widest_band(const pxf_cpu_code *code, const pxf_cpu_goal *goal, const census *all)
{
    int64_t bytes = BAND_ROW_BYTES;
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        if (step->out_count > 0 && code->slots[step->outs[0]].flat &&
            pxf_cpu_follows_y(goal->stage, &code->program->code[step->outs[0]]))
            return 0;
        bytes = copies_read(code, step) ? BAND_ROW_BYTES / 2 : bytes;
    }
    return (int32_t)pxf_min64(code->chunk / 2, bytes / all->widest_sample) / code->channels;
}

/* About how many loads the rows of a batch have in common. Those of a resize share its tables. */
static int64_t shared_loads(const pxf_cpu_step *step)
{
    if (step->action == pxf_cpu_fold_tile && step->combine.down)
        return (int64_t)step->map->axes[0].taps * (step->map->axes[1].taps - 1);
    bool resizes =
        step->action == pxf_cpu_resample ||
        (step->action == pxf_cpu_fold_tile && step->map->axes[1].follows == PXF_FOLLOWS_OPERAND);
    return resizes ? LOADS_OF_TABLES : 0;
}

/* Whether those outweigh the copies that bring a piece of each row together. */
static bool gains_from_batches(const pxf_cpu_code *code)
{
    int64_t shared = 0, copies = 0;
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count;
         step += 1 + (step->action == pxf_cpu_branch ? step->body : 0)) {
        bool keeps = step->action == pxf_cpu_store || step->action == pxf_cpu_keep_in_tile;
        shared += shared_loads(step);
        copies += copies_read(code, step) || step->action == pxf_cpu_merge ||
                  (keeps && !code->slots[step->args[0]].aimed_by_rows);
        copies += step->action == pxf_cpu_load ? 2 : 0; /* it also loses its prefetching */
    }
    return shared > LOADS_FOR_A_COPY * copies &&
           code->chunk >= PXF_BATCH_ROWS * PXF_BLOCK * code->channels;
}

/* Whole rows are used where they lie in an image, while the pieces of a batch's rows are copied
 * together. That costs more than registers that pass the L1 cache do. A single row gains less: its
 * steps find their places in the tiles only once. */
static void lengthen_to_whole_rows(pxf_cpu_code *code, const pxf_cpu_goal *goal, const census *all)
{
    int64_t block = (int64_t)PXF_BLOCK * code->channels;
    int64_t whole =
        (goal->width + block - 1) / block * block * (code->in_batches ? PXF_BATCH_ROWS : 1);
    bool gains = code->in_batches ? !code->takes_ragged : whole <= 2 * (int64_t)code->chunk;
    if (gains && whole > code->chunk && whole <= PXF_LONGEST_CHUNK &&
        whole * all->widest_sample * code->register_count <= WHOLE_ROW_REGISTER_BYTES) {
        code->chunk = (int32_t)whole;
        code->lead = code->chunk + LEAD_BYTES;
    }
}

size_t pxf_cpu_choose_chunk(pxf_cpu_code *code, const pxf_cpu_goal *goal)
{
    census all = take_census(code);
    bool one_loop = all.working == 1 && all.prefetching == 1;
    if (only_moves(code, goal) ||
        (goal->stage->tile_count == 0 && (one_loop || !chains_steps(code))))
        choose_for_streaming(code, goal, &all);
    else if (pxf_ir_program_has(code->program, PXF_IR_TILE))
        choose_for_tile_reader(code, goal, &all);
    else
        choose_for_chain(code, goal, &all);
    code->takes_ragged = takes_ragged(code, goal);
    code->widest_band = widest_band(code, goal, &all);
    code->in_batches = code->widest_band > 0 && gains_from_batches(code);
    if (pxf_ir_program_has(code->program, PXF_IR_TILE) && !goal->is_resampled)
        lengthen_to_whole_rows(code, goal, &all);
    code->lead /= code->channels;
    return (size_t)(code->chunk * all.widest_sample);
}
