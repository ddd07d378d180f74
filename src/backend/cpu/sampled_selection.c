/* Sampled selection, after Floyd and Rivest. A sample of the keys gives a bracket that all but
 * surely holds the wanted rank. One walk over the image then counts the keys under the bracket and
 * keeps the few inside it, the candidates, and the answer is found among those. The answer is
 * exact; if the bracket missed, the counts show it. Keys on the very ends of the bracket are
 * counted and not kept, so ties take no room.
 *
 * A sample that is too large to keep is itself filtered by the bracket of a smaller one. So there
 * are rounds, each with a smaller step between its pixels, and the last takes every pixel. */
#include <inttypes.h>

#include "backend/cpu/selection.h"
#include "base/error.h"
#include "base/float_mode.h"

enum {
    FEWEST_PIXELS = 1 << 14, /* in an image that is worth sampling */
    FEWEST_SAMPLED = 256,    /* pixels of each image */
    LEAST_STEP = 16,         /* from one sampled pixel to the next */
    MOST_KEPT = 255 << 10,   /* candidates of one selection: under a MiB of i32s */
    KEPT_WHOLE = 64 << 10,   /* a sample of up to this many keys needs no bracket */
    BUFFERED_KEYS = 1024,    /* that a thread collects before it adds them to the others' */
};

/* The candidates of one result, in the scratch memory. Their order varies from run to run. */
typedef struct candidates {
    pxf_key_range bracket;
    bool found;
    _Atomic i64 kept, all, under, on_first, on_last;
    i64 keys[]; /* or i32s; those that have no room are counted in `kept`, and lost */
} candidates;

/* Those that one thread has found and not yet added, in its frame. */
typedef struct buffer {
    candidates *of; /* NULL if it is empty */
    i64 kept;
    pxf_bracket_counts counts;
    i64 keys[]; /* or i32s */
} buffer;

/* ---- How much to sample ---- */

static size_t key_size(const pxf_histogram_pass *pass)
{
    return pass->selection.key_bits == 64 ? sizeof(i64) : sizeof(i32);
}

static int64_t result_count(const pxf_stage *stage, const pxf_histogram_pass *pass)
{
    return pxf_result_count(stage, pass->input.pool);
}

/* The keys of one result, with that many pixels from each image. */
static double keys_in(const pxf_stage *stage, const pxf_histogram_pass *pass, double pixels)
{
    return pixels * pass->input.count * pxf_pooled_planes(stage, pass->input.pool);
}

/* How many ranks a sample's bracket reaches to either side: three standard deviations, and more for
 * a batch, in which one miss costs as much as all. The channels of a pixel may be alike, so only
 * pixels count as independent. */
static double margin(const pxf_stage *stage, const pxf_histogram_pass *pass, double keys,
                     double quantile)
{
    double deviations = sqrt(9 + 2 * log((double)result_count(stage, pass)));
    int32_t channels = pass->input.count;
    return deviations * (sqrt(quantile * (1 - quantile) * keys * channels) + channels);
}

/* Room for the keys of `pixels` that fall in the bracket of a sample, at any quantile. */
static double room_for(const pxf_stage *stage, const pxf_histogram_pass *pass, double pixels,
                       double sampled)
{
    double ranks = 2 * margin(stage, pass, keys_in(stage, pass, sampled), 0.5) + 2;
    return pixels / sampled * (ranks + 5 * sqrt(ranks * pass->input.count));
}

/* How many of an image's `pixels` to sample. A larger sample leaves fewer candidates. Each image of
 * a batch takes room for its own, so a large batch may keep only an eighth of its keys. */
static double sample_size(const pxf_stage *stage, const pxf_histogram_pass *pass, double pixels)
{
    double keys = keys_in(stage, pass, pixels);
    double most = fmin(MOST_KEPT, fmax(MOST_KEPT / (double)result_count(stage, pass), keys / 8));
    double size = ceil(fmax(pixels / cbrt(keys) / 2, FEWEST_SAMPLED));
    while (room_for(stage, pass, pixels, size) > most && size <= pixels)
        size = ceil(1.05 * size);
    return size;
}

static bool is_single(const pxf_histogram_pass *pass)
{
    return pass->selection.count == 1 && pass->selection.key_bits > 8;
}

/* The largest prime up to `most` that does not divide the width, or 1. Such a step visits every
 * column, and does not alias with a periodic pattern in the image. */
static int64_t prime_step(double most, int32_t width)
{
    for (int64_t step = (int64_t)most; step > 2; step--) {
        int64_t factor = 2;
        while (factor * factor <= step && step % factor != 0)
            factor++;
        if (factor * factor > step && width % step != 0)
            return step;
    }
    return 1;
}

/* The rounds of a stage. Its selections share their walks, so they share their steps. */
static pxf_cpu_sampling_rounds choose_rounds(const pxf_stage *stage)
{
    const pxf_cpu_sampling_rounds none = {0};
    const pxf_histogram_pass *pass, *end = stage->histograms + stage->histogram_count;
    double all = (double)stage->width * stage->height, pixels = all;
    if (!pxf_cpu_walks_again(stage) || pxf_stage_is_mixed(stage) || all < FEWEST_PIXELS)
        return none;

    pxf_cpu_sampling_rounds rounds = {.count = 1, .steps = {1}};
    for (double keys = INFINITY; keys > KEPT_WHOLE; rounds.count++) {
        double size = 0;
        for (pass = stage->histograms; pass < end; pass++)
            size = is_single(pass) ? fmax(size, sample_size(stage, pass, pixels)) : size;
        if (size == 0 || size > pixels / LEAST_STEP || rounds.count == PXF_MOST_SAMPLING_ROUNDS)
            return none;
        rounds.steps[rounds.count] = prime_step(all / size, stage->width);
        pixels = ceil(all / (double)rounds.steps[rounds.count]);
        for (keys = 0, pass = stage->histograms; pass < end; pass++)
            keys = is_single(pass) ? fmax(keys, keys_in(stage, pass, pixels)) : keys;
    }
    return rounds;
}

/* How many candidates one result has room for, in the round that needs the most. */
static int64_t room_of(const pxf_stage *stage, const pxf_histogram_pass *pass,
                       const pxf_cpu_sampling_rounds *rounds)
{
    if (rounds->count == 0 || !is_single(pass))
        return 0;
    double all = (double)stage->width * stage->height;
    double room = keys_in(stage, pass, ceil(all / (double)rounds->steps[rounds->count - 1]));
    for (int32_t i = 0; i + 1 < rounds->count; i++)
        room = fmax(room, room_for(stage, pass, all / (double)rounds->steps[i],
                                   all / (double)rounds->steps[i + 1]));
    return (int64_t)room;
}

/* ---- Memory ---- */

static size_t candidates_bytes(const pxf_histogram_pass *pass, int64_t room)
{
    size_t bytes = 0;
    pxf_cpu_reserve(&bytes, room > 0 ? sizeof(candidates) + (size_t)room * key_size(pass) : 0);
    return bytes;
}

size_t pxf_cpu_candidates_size(const pxf_stage *stage)
{
    pxf_cpu_sampling_rounds rounds = choose_rounds(stage);
    size_t bytes = 0;
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        const pxf_histogram_pass *pass = &stage->histograms[i];
        bytes += (size_t)result_count(stage, pass) *
                 candidates_bytes(pass, room_of(stage, pass, &rounds));
    }
    return bytes;
}

void pxf_cpu_sampled_selections_plan(pxf_cpu_plan *plan)
{
    const pxf_stage *stage = plan->stage;
    size_t offset = 0, keys = BUFFERED_KEYS + (size_t)plan->code.chunk;
    plan->rounds = choose_rounds(stage);
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        const pxf_histogram_pass *pass = &stage->histograms[i];
        pxf_cpu_histogram_plan *own = &plan->histograms[i];
        own->room = room_of(stage, pass, &plan->rounds);
        own->candidates_offset = offset;
        offset += (size_t)result_count(stage, pass) * candidates_bytes(pass, own->room);
        if (own->room > 0)
            own->buffer_at =
                pxf_cpu_reserve(&plan->frame_size, sizeof(buffer) + keys * key_size(pass));
    }
}

static candidates *candidates_of(const pxf_cpu_plan *plan, int32_t index, int64_t nth)
{
    const pxf_stage *stage = plan->stage;
    const pxf_cpu_histogram_plan *own = &plan->histograms[index];
    char *first = (char *)stage->scratch.base + stage->scratch.offset + own->candidates_offset;
    return (candidates *)(first +
                          (size_t)nth * candidates_bytes(&stage->histograms[index], own->room));
}

static buffer *buffer_of(const pxf_cpu_machine *machine, int32_t index)
{
    return pxf_cpu_in_frame(machine, machine->plan->histograms[index].buffer_at);
}

/* ---- A walk ---- */

static void flush(const pxf_cpu_machine *machine, int32_t index)
{
    buffer *own = buffer_of(machine, index);
    candidates *all = own->of;
    if (!all)
        return;
    size_t size = key_size(&machine->plan->stage->histograms[index]);
    i64 first = atomic_fetch_add(&all->kept, own->kept);
    if (first + own->kept <= machine->plan->histograms[index].room)
        memcpy((char *)all->keys + (size_t)first * size, own->keys, (size_t)own->kept * size);
    all->all += own->counts.all;
    all->under += own->counts.under;
    all->on_first += own->counts.on_first;
    all->on_last += own->counts.on_last;
    own->of = NULL;
}

void pxf_cpu_keep_candidates(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_histogram_pass *pass = &machine->plan->stage->histograms[step->index];
    candidates *all =
        candidates_of(machine->plan, step->index,
                      pxf_result_of_plane(machine->plan->stage, pass->input.pool, machine->image));
    buffer *own = buffer_of(machine, step->index);
    if (own->of != all || own->kept >= BUFFERED_KEYS) {
        flush(machine, step->index);
        *own = (buffer){.of = all,
                        .counts = {pxf_cpu_finite_keys(&pass->selection), .bracket = all->bracket}};
    }
    own->kept += machine->loops->keep_bracketed[step->size](
        (char *)own->keys + own->kept * step->size, machine->values[step->args[0]].at,
        pxf_cpu_step_mask(step, machine), machine->chunk.count, pxf_cpu_step_blocks(machine),
        &own->counts);
}

void pxf_cpu_candidates_start(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->histogram_count; i++)
        if (machine->plan->histograms[i].walk == PXF_WALK_KEEPS_CANDIDATES)
            buffer_of(machine, i)->of = NULL;
}

void pxf_cpu_candidates_stop(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->histogram_count; i++)
        if (machine->plan->histograms[i].walk == PXF_WALK_KEEPS_CANDIDATES)
            flush(machine, i);
}

/* ---- After a walk ---- */

/* The key at `index` among the candidates. An index outside them gives that end of the bracket. */
static i64 key_at(const candidates *all, size_t size, i64 index)
{
    if (index < 0 || index >= all->kept)
        return index < 0 ? all->bracket.first : all->bracket.last;
    return size == sizeof(i32) ? ((const i32 *)all->keys)[index] : all->keys[index];
}

static void start_round(candidates *all, pxf_key_range bracket, bool found)
{
    memset(all, 0, sizeof *all);
    all->bracket = bracket;
    all->found = found;
}

/* Narrows the bracket to the two keys around the quantile, or after a sample, to a margin around
 * them. In sorted order, keys are under the bracket, on its first end, kept, or on its last end. */
static void narrow_bracket(const pxf_cpu_plan *plan, int32_t index, int64_t nth, bool is_sample)
{
    const pxf_histogram_pass *pass = &plan->stage->histograms[index];
    candidates *all = candidates_of(plan, index, nth);
    f64 quantile = pxf_cpu_quantile(plan, &pass->selection, 0);
    Selection result = selection_start(all->all, quantile, (u32)pass->selection.key_bits);
    i64 reach = is_sample ? (i64)margin(plan->stage, pass, (f64)all->all, quantile) : 0;
    i64 before = all->under + all->on_first;
    i64 first = result.lower.rank - reach - before, last = result.upper.rank + reach - before;

    pxf_key_range bracket = all->bracket;
    bool found = all->all == 0;
    if (all->all > 0 && all->kept <= plan->histograms[index].room) {
        size_t size = key_size(pass);
        plan->loops->place_ranks[size](all->keys, all->kept, first, last);
        found = first >= -all->on_first && last < all->kept + all->on_last;
        bracket = (pxf_key_range){key_at(all, size, first), key_at(all, size, last)};
    }
    result.lower.key = bracket.first;
    result.upper.key = bracket.last;
    *pxf_cpu_selections(plan, pass, nth) = result;
    start_round(all, bracket, found);
}

typedef struct narrowing {
    const pxf_cpu_plan *plan;
    bool is_sample;
    _Atomic int64_t next; /* counts through the images, and in each through the selections */
} narrowing;

static void narrow_brackets(void *context, char *frame) // NOLINT(readability-non-const-parameter)
{
    (void)frame;
    narrowing *job = context;
    const pxf_stage *stage = job->plan->stage;
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    for (int64_t n; (n = job->next++) < (int64_t)stage->histogram_count * stage->batch;) {
        int32_t index = (int32_t)(n % stage->histogram_count);
        int64_t nth = n / stage->histogram_count;
        if (job->plan->histograms[index].room > 0 &&
            nth < result_count(stage, &stage->histograms[index]))
            narrow_bracket(job->plan, index, nth, job->is_sample);
    }
    pxf_float_mode_leave(&mode);
}

pxf_status pxf_cpu_try_sampled_selections(pxf_cpu_plan *plan, pxf_threads *pool)
{
    const pxf_stage *stage = plan->stage;
    int64_t results = 0;
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        const pxf_histogram_pass *pass = &stage->histograms[i];
        bool takes_part = plan->histograms[i].room > 0;
        plan->histograms[i].walk = takes_part ? PXF_WALK_KEEPS_CANDIDATES : PXF_WALK_SKIPS;
        for (int64_t nth = 0; takes_part && nth < result_count(stage, pass); nth++, results++)
            start_round(candidates_of(plan, i, nth), pxf_cpu_finite_keys(&pass->selection), false);
    }
    int helpers = (int)pxf_cpu_clamp(results - 1, 0, pxf_cpu_helpers_for(plan, plan->most_tasks));
    for (int32_t round = plan->rounds.count - 1; round >= 0; round--) {
        PXF_TRY(pxf_cpu_walk(plan, pool, plan->rounds.steps[round]));
        narrowing job = {.plan = plan, .is_sample = round > 0};
        pxf_threads_run(pool, helpers, narrow_brackets, &job, plan->frame, NULL);
    }
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        bool found = plan->histograms[i].room > 0;
        for (int64_t nth = 0; found && nth < result_count(stage, &stage->histograms[i]); nth++)
            found = candidates_of(plan, i, nth)->found;
        plan->histograms[i].walk = found ? PXF_WALK_SKIPS : PXF_WALK_COUNTS;
    }
    return PXF_OK;
}

void pxf_cpu_explain_sampling(const pxf_cpu_plan *plan, pxf_text *text)
{
    for (int32_t round = plan->rounds.count - 1; round > 0; round--)
        pxf_text_line(text, "one pixel in %" PRId64 " is sampled, to bracket each quantile",
                      plan->rounds.steps[round]);
}
