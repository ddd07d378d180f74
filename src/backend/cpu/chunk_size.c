/* The pace of some code: how long a chunk is, and which steps prefetch how much of what follows. */
#include "backend/cpu/machine.h"

/* Longer chunks spread the cost of a step. Shorter ones fit the L1 cache, and keep loads flowing.
 */
enum {
    REGISTER_BYTES = 8 << 10,
    ALL_REGISTER_BYTES = 20 << 10,
    PIXEL_BYTES = 3072, /* of a packed view, in one chunk */
    BURST_BYTES = 2048, /* prefetched at once, by a step that takes no lap */
    LEAD_BYTES = 1024,  /* enough to cover the latency of memory */
    SHORTEST_CHUNK = 2 * PXF_BLOCK,
};

/* Of each pixel, between registers and an image. */
static int32_t bytes_moved(const pxf_cpu_step *step)
{
    if (pxf_cpu_step_loads(step))
        return step->size * step->out_count;
    if (pxf_cpu_step_stores(step))
        return step->size * step->arg_count;
    return 0;
}

/* Other steps mostly move a pointer, which gives a prefetch no time. */
static bool takes_time(const pxf_cpu_step *step)
{
    return step->action != pxf_cpu_load && step->action != pxf_cpu_store &&
           step->action != pxf_cpu_aim && step->action != pxf_cpu_sample;
}

static bool prefetches_as_it_goes(const pxf_cpu_step *step)
{
    return step->loop || step->action == pxf_cpu_reduce || step->action == pxf_cpu_count ||
           step->action == pxf_cpu_sift;
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Roughly, for each sample of a step's lap. */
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

/* Laps ask for memory in proportion to their time. Where much of the time is spent outside them,
 * all steps ask `evenly`, which keeps the bursts small. */
static void share_prefetches(pxf_cpu_code *code, int64_t moved, bool evenly)
{
    pxf_cpu_step *end = code->steps + code->step_count;
    int64_t all = 0;
    for (pxf_cpu_step *step = code->steps; step < end; step++)
        all += step->fetch = evenly ? 1 : (int32_t)time_taken(code, step);
    for (pxf_cpu_step *step = code->steps; step < end && all > 0; step++)
        step->fetch = (int32_t)((PXF_BLOCK * moved * step->fetch + all - 1) / all);
    code->prefetches = true;
}

static bool only_moves(const pxf_cpu_code *code, const pxf_cpu_goal *goal)
{
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        bool moves = pxf_cpu_step_loads(step) || pxf_cpu_step_stores(step) ||
                     step->action == pxf_cpu_aim || step->action == pxf_cpu_coord;
        if (!moves)
            return false;
        for (int n = 0; n < step->out_count; n++)
            if (code->slots[step->outs[n]].type == PXF_BOOL) /* a loop turns bytes into bools */
                return false;
    }
    return goal->end_count > 0 && pxf_cpu_step_stores(&goal->ends[0]);
}

size_t pxf_cpu_choose_chunk(pxf_cpu_code *code, const pxf_cpu_goal *goal)
{
    int64_t widest = 1, widest_pixel = 0, moved = 0, views = 0, slow_steps = 0, laps = 0;
    for (const pxf_cpu_step *step = code->steps; step < code->steps + code->step_count; step++) {
        widest = step->size > widest ? step->size : widest;
        int64_t bytes = bytes_moved(step);
        widest_pixel = bytes > step->size && bytes > widest_pixel ? bytes : widest_pixel;
        moved += bytes;
        views += bytes > 0;
        slow_steps += takes_time(step);
        laps += prefetches_as_it_goes(step);
    }
    bool samples = goal->stage->sampler_count > 0;
    code->only_moves = only_moves(code, goal);
    bool streams = code->only_moves || (slow_steps == 1 && laps == 1 && !samples);
    /* A lap follows one view, so it takes more laps than views to do without bursts. */
    bool bursts = !streams && (laps < slow_steps || laps <= views);
    int64_t most = PXF_LONGEST_CHUNK / widest;
    if (!streams) {
        int64_t registers = code->register_count > 0 ? code->register_count : 1;
        most = least(REGISTER_BYTES, ALL_REGISTER_BYTES / registers) / widest;
        if (widest_pixel > 0)
            most = least(most, PIXEL_BYTES / widest_pixel);
        if (moved > 0 && bursts)
            most = least(most, BURST_BYTES * (slow_steps > 0 ? slow_steps : 1) / moved);
    }
    int64_t chunk = SHORTEST_CHUNK;
    while (2 * chunk <= most)
        chunk *= 2;
    chunk = least(chunk > goal->shortest ? chunk : goal->shortest,
                  pxf_cpu_clamp(goal->longest, 1, PXF_LONGEST_CHUNK));
    int blocks = pxf_blocks_for((int)chunk);
    if (blocks > code->channels)
        blocks -= blocks % code->channels;
    code->chunk = (blocks > code->channels ? blocks : code->channels) * PXF_BLOCK;
    /* One loop over several views does best left to the hardware. */
    if (streams ? views == 1 && laps == 1 : moved > 0)
        share_prefetches(code, moved, bursts || samples);
    /* One loop reads its chunk as it goes. The first of several wants it all at once. */
    code->lead = streams ? goal->loops->stream_lead / (int32_t)widest : code->chunk + LEAD_BYTES;
    code->lead /= code->channels;
    return (size_t)(code->chunk * widest);
}
