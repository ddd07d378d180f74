/* Gathers Records. The loops know no masks and no tails: samples that are left out are replaced,
 * in a copy of the chunk, by something that changes no result, or changes it by a known amount. */
#include "backend/cpu/machine.h"
#include "base/types.h"

/* Float sums start afresh after this many samples, about a new pivot. An outlier as the pivot costs
 * the spread a factor of this count in precision. */
enum { PART_SAMPLES = 4096, EXACT_PART_SAMPLES = 1 << 24 };
enum { FLOAT_SUMS = GATHER_SUM | GATHER_L1 | GATHER_SQUARES | GATHER_SPREAD };
enum { EXTREMA = GATHER_MIN | GATHER_MAX };
enum { SPARE_MASK, SPARE_SCREENED, SPARE_CONVERTED, SPARE_COUNT };

typedef struct gatherer {
    Record total;
    /* Since the last merge, but for its extrema. Those carry on, even into the thread's next task
     * of the same result, so that few chunks have a new one to search for. */
    Record part;
    int64_t ranked; /* 1 + the result that they are of, or 0 */
    pxf_sums sums;
    u64 exact_squares;
} gatherer;

/* One chunk of one place in a feed. */
typedef struct portion {
    const pxf_cpu_machine *machine;
    gatherer *into;
    int64_t result;
    u32 fields;
    pxf_type type;
    int place, size, blocks;
    const char *samples;
    const u8 *mask; /* NULL if every sample of every block is kept */
    int kept, dropped;
} portion;

/* For a chunk of any samples, or of 32-bit ones as f64s. A chunk has at most PXF_LONGEST_CHUNK
 * bytes. */
static size_t spare_bytes(const pxf_cpu_plan *plan)
{
    return (size_t)pxf_cpu_clamp(plan->code.chunk * (int64_t)sizeof(f64), 0, 2 * PXF_LONGEST_CHUNK);
}

static void *spare(const pxf_cpu_machine *machine, int which)
{
    return pxf_cpu_in_frame(machine, machine->plan->spares_at + which * spare_bytes(machine->plan));
}

static gatherer *gatherer_at(const pxf_cpu_machine *machine, int32_t index)
{
    return (gatherer *)pxf_cpu_in_frame(machine, machine->plan->gatherers_at) + index;
}

static pxf_type type_of(const pxf_stage *stage, const pxf_reduction *reduction)
{
    return stage->program.code[reduction->input.values[0]].type;
}

/* Their squares add up exactly, and so need no pivot. */
static bool is_short(pxf_type type)
{
    return type <= PXF_I16;
}

/* ---- Leaving samples out ---- */

static void find_mask(portion *p, const u8 *mask)
{
    int count = p->machine->chunk.count, all = p->blocks * PXF_BLOCK;
    if (count < all) {
        u8 *copy = spare(p->machine, SPARE_MASK);
        if (mask)
            memcpy(copy, mask, (size_t)count);
        else
            memset(copy, 1, (size_t)count);
        memset(copy + count, 0, (size_t)(all - count));
        mask = copy;
    }
    p->kept = mask ? (int)p->machine->loops->sum[PXF_BOOL](mask, pxf_plain_blocks(p->blocks)) : all;
    p->dropped = all - p->kept;
    p->mask = p->dropped > 0 ? mask : NULL;
}

/* `samples`, with `filler` in the place of those that are left out. */
static const char *copy_screened(const portion *p, const char *samples, int size,
                                 const void *filler)
{
    static const int32_t in_order[] = {0, 1, 2};
    u64 fillers[PXF_BLOCK];
    p->machine->loops->copy[size]((char *)fillers, size, filler, 0, PXF_BLOCK);
    const pxf_cpu_operand operands[] = {
        {(char *)p->mask, PXF_BLOCK}, {(char *)samples, size * PXF_BLOCK}, {(char *)fillers, 0}};
    char *out = spare(p->machine, SPARE_SCREENED);
    p->machine->loops->select[size](out, operands, in_order, pxf_plain_blocks(p->blocks));
    return out;
}

INLINE const char *screen(const portion *p, const char *samples, int size, const void *filler)
{
    return p->mask ? copy_screened(p, samples, size, filler) : samples;
}

static int first_kept(const portion *p)
{
    return p->mask ? (int)((const u8 *)memchr(p->mask, 1, (size_t)p->blocks * PXF_BLOCK) - p->mask)
                   : 0;
}

/* ---- Extrema ---- */

static i64 position_of(const portion *p, int index)
{
    const pxf_cpu_machine *machine = p->machine;
    const pxf_cpu_partition *grid = &machine->plan->partition;
    i64 row = machine->image * grid->height + machine->chunk.y;
    return (row * grid->width + machine->chunk.x + index) * PXF_MAX_CHANNELS + p->place;
}

/* Where `wanted` first is. A filler before the first sample that is kept stands for that sample. */
static i64 find(const portion *p, const char *samples, Number wanted)
{
    int index = p->machine->loops->find[p->type](samples, wanted), first = first_kept(p);
    return position_of(p, index > first ? index : first);
}

/* `found` is better than the best so far, or ties with it. Runs do not always come in the order of
 * their positions, so a tie may win too. */
static void challenge(const portion *p, const char *samples, Number found, bool better,
                      Number *best, i64 *best_at)
{
    if (better)
        *best = found;
    if (best_at && (better || position_of(p, 0) < *best_at)) {
        i64 at = find(p, samples, found);
        *best_at = better || at < *best_at ? at : *best_at;
    }
}

static void note_extrema(const portion *p, const char *samples, Number low, Number high)
{
    Record *r = &p->into->part;
    u32 fields = p->fields;
    bool first = p->into->ranked != 1 + p->result;
    p->into->ranked = 1 + p->result;
    if (first || !number_below(r->min, low, fields))
        challenge(p, samples, low, first || number_below(low, r->min, fields), &r->min,
                  fields & GATHER_MIN_AT ? &r->min_at : NULL);
    if (first || !number_below(high, r->max, fields))
        challenge(p, samples, high, first || number_below(r->max, high, fields), &r->max,
                  fields & GATHER_MAX_AT ? &r->max_at : NULL);
}

/* ---- Floats. NaN is the filler. ---- */

/* Or 0, if there is none. A chunk that starts with a hole may be all holes, which a vector loop
 * tells far sooner than this one would. */
static f64 first_finite(const portion *p, const char *samples)
{
    pxf_measure *count = p->machine->loops->measure[p->type];
    for (int i = 0;; i++) {
        f64 x = p->type == PXF_F32 ? ((const f32 *)samples)[i] : ((const f64 *)samples)[i];
        if (isfinite(x))
            return x;
        if (i == 0 && count(samples, pxf_plain_blocks(p->blocks), 0, 0, &p->into->sums) == 0)
            return 0;
    }
}

/* Gives how many samples are finite. Extrema come with the sums, unless infinities spoil them. */
static int measure_floats(const portion *p, const char *samples, Number *low, Number *high)
{
    const pxf_loops *loops = p->machine->loops;
    pxf_sums *sums = &p->into->sums;
    Record *r = &p->into->part;
    if ((p->fields & EXTREMA) && !(p->fields & FLOAT_SUMS)) {
        bool whole = loops->extrema[p->type](samples, pxf_cpu_step_blocks(p->machine), low, high);
        return whole
                   ? p->kept
                   : loops->measure[p->type](samples, pxf_cpu_step_blocks(p->machine), 0, 0, sums);
    }
    if ((p->fields & GATHER_SPREAD) && r->count == 0)
        r->pivot.f = first_finite(p, samples);
    int finite = loops->measure[p->type](samples, pxf_cpu_step_blocks(p->machine), p->fields,
                                         r->pivot.f, sums);
    low->f = sums->low;
    high->f = sums->high;
    if ((p->fields & EXTREMA) && (low->f == -INFINITY || high->f == INFINITY))
        loops->extrema[p->type](samples, pxf_cpu_step_blocks(p->machine), low, high);
    return finite;
}

static void gather_floats(const portion *p)
{
    static const f32 nan32 = NAN;
    static const f64 nan64 = NAN;
    const pxf_loops *loops = p->machine->loops;
    Record *r = &p->into->part;
    const char *samples =
        screen(p, p->samples, p->size, p->type == PXF_F32 ? (const void *)&nan32 : &nan64);

    Number low = {0}, high = {0};
    int finite = measure_floats(p, samples, &low, &high);
    if ((p->fields & GATHER_HOLES) && finite < p->kept) {
        i64 nans = loops->nans[p->type](samples, pxf_cpu_step_blocks(p->machine)) - p->dropped;
        r->nan += nans;
        r->inf += p->kept - finite - nans;
    }
    if (p->fields & GATHER_NONZERO)
        r->nonzero +=
            loops->nonzero[p->type](samples, pxf_cpu_step_blocks(p->machine)) - p->dropped;
    if ((p->fields & EXTREMA) && finite > 0)
        note_extrema(p, samples, low, high);
    r->count += finite;
}

/* ---- Integers. The filler is 0 for sums, and one of the samples for extrema. ---- */

static void measure_reals(const portion *p, const f64 *reals, u32 fields, f64 pivot)
{
    static const f64 filler = NAN;
    const char *samples = screen(p, (const char *)reals, sizeof(f64), &filler);
    p->machine->loops->measure[PXF_F64](samples, pxf_cpu_step_blocks(p->machine), fields, pivot,
                                        &p->into->sums);
}

/* The f64 sums of integers of 32 or 64 bits. */
static void measure_long(const portion *p)
{
    static const int32_t only = 0;
    Record *r = &p->into->part;
    f64 *reals = spare(p->machine, SPARE_CONVERTED);
    const pxf_cpu_operand samples = {(char *)p->samples, p->size * PXF_BLOCK};
    p->machine->loops->convert[p->type][PXF_F64](reals, &samples, &only,
                                                 pxf_plain_blocks(p->blocks));

    const i64 *longs = (const i64 *)p->samples;
    if (r->count == 0)
        r->pivot.i = p->type == PXF_I64 ? longs[first_kept(p)] : (i64)reals[first_kept(p)];
    /* An i64 may lose bits as an f64, so its distance from the pivot is taken before rounding. */
    u32 apart = p->type == PXF_I64 ? p->fields & GATHER_SPREAD : 0;
    measure_reals(p, reals, p->fields & FLOAT_SUMS & ~apart, (f64)r->pivot.i);
    if (apart) {
        for (int i = 0; i < p->blocks * PXF_BLOCK; i++)
            reals[i] = integer_distance(longs[i], r->pivot.i);
        pxf_sums plain = p->into->sums;
        measure_reals(p, reals, GATHER_SPREAD, 0);
        p->into->sums.sum = plain.sum; /* the loop may gather more than it is asked for */
        p->into->sums.l1 = plain.l1;
        p->into->sums.squares = plain.squares;
    }
}

static void gather_exact_sums(const portion *p)
{
    static const u64 zero = 0;
    const pxf_loops *loops = p->machine->loops;
    Record *r = &p->into->part;
    u32 fields = p->fields;
    bool squares = is_short(p->type) && (fields & (GATHER_SQUARES | GATHER_SPREAD));
    if (!squares && !(fields & (GATHER_EXACT_SUM | GATHER_EXACT_L1 | GATHER_NONZERO)))
        return;

    const char *samples = screen(p, p->samples, p->size, &zero);
    if (squares || (fields & GATHER_EXACT_SUM))
        r->exact_sum += (u64)loops->sum[p->type](samples, pxf_cpu_step_blocks(p->machine));
    if (squares)
        p->into->exact_squares +=
            (u64)loops->squares[p->type](samples, pxf_cpu_step_blocks(p->machine));
    if (fields & GATHER_EXACT_L1)
        r->exact_l1 += (u64)loops->l1[p->type](samples, pxf_cpu_step_blocks(p->machine));
    if (fields & GATHER_NONZERO)
        r->nonzero += loops->nonzero[p->type](samples, pxf_cpu_step_blocks(p->machine));
}

static void gather_integers(const portion *p)
{
    gather_exact_sums(p);
    if (!is_short(p->type) && (p->fields & FLOAT_SUMS))
        measure_long(p);
    if (p->fields & EXTREMA) {
        const char *samples = screen(p, p->samples, p->size, p->samples + first_kept(p) * p->size);
        Number low, high;
        p->machine->loops->extrema[p->type](samples, pxf_cpu_step_blocks(p->machine), &low, &high);
        note_extrema(p, samples, low, high);
    }
    p->into->part.count += p->kept;
}

/* ---- Parts, tasks and results ---- */

static void merge_part(gatherer *g, pxf_type type, u32 fields)
{
    Record *r = &g->part;
    if (is_short(type) && r->count > 0 && (fields & (GATHER_SQUARES | GATHER_SPREAD))) {
        i64 sum = (i64)r->exact_sum, pivot = sum / r->count;
        r->pivot.i = pivot;
        g->sums.squares = (f64)g->exact_squares;
        g->sums.distances = (f64)(sum - pivot * r->count);
        g->sums.spread = (f64)((i64)g->exact_squares - pivot * (2 * sum - pivot * r->count));
    }
    r->sum = g->sums.sum;
    r->l1 = g->sums.l1;
    r->squares = g->sums.squares;
    if (fields & GATHER_SPREAD)
        record_set_spread(r, g->sums.distances, g->sums.spread);
    record_merge(&g->total, r, fields);

    *r = (Record){.min = r->min, .max = r->max, .min_at = r->min_at, .max_at = r->max_at};
    g->sums = (pxf_sums){.expects_holes = g->sums.expects_holes};
    g->exact_squares = 0;
}

void pxf_cpu_reduce(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_reduction *reduction = &machine->plan->stage->reductions[step->index];
    portion p = {.machine = machine,
                 .into = gatherer_at(machine, step->index),
                 .result = reduction->input.pool_batch ? 0 : machine->image,
                 .fields = reduction->fields,
                 .type = type_of(machine->plan->stage, reduction),
                 .place = step->channel,
                 .size = step->size,
                 .blocks = machine->chunk.blocks,
                 .samples = machine->values[step->args[0]].at};
    find_mask(&p, pxf_cpu_step_mask(step, machine));
    if (p.kept == 0)
        return;
    if (pxf_type_is_float(p.type))
        gather_floats(&p);
    else
        gather_integers(&p);
    if (p.into->part.count >= (is_short(p.type) ? EXACT_PART_SAMPLES : PART_SAMPLES))
        merge_part(p.into, p.type, p.fields);
}

static Record take_record(const pxf_cpu_machine *machine, int32_t index)
{
    const pxf_reduction *reduction = &machine->plan->stage->reductions[index];
    gatherer *g = gatherer_at(machine, index);
    merge_part(g, type_of(machine->plan->stage, reduction), reduction->fields);
    Record record = g->total;
    g->total = (Record){0};
    return record;
}

static void write_figures(const pxf_cpu_plan *plan, const pxf_reduction *reduction, int64_t image,
                          const Record *record)
{
    bool exact = pxf_type_sums_exactly(type_of(plan->stage, reduction));
    Figures figures = record_figures(record, reduction->fields, exact);
    memcpy(pxf_cpu_address(&plan->views[reduction->result], 0, 0, 0, image), &figures,
           sizeof figures);
}

void pxf_cpu_reductions_plan(pxf_cpu_plan *plan)
{
    size_t count = (size_t)plan->stage->reduction_count;
    size_t spares = count > 0 ? SPARE_COUNT * spare_bytes(plan) : 0;
    plan->gatherers_at = pxf_cpu_reserve(&plan->frame_size, count * sizeof(gatherer));
    plan->spares_at = pxf_cpu_reserve(&plan->frame_size, spares);
}

void pxf_cpu_reductions_start(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->reduction_count; i++)
        *gatherer_at(machine, i) = (gatherer){0};
}

void pxf_cpu_reductions_end_image(const pxf_cpu_machine *machine)
{
    const pxf_stage *stage = machine->plan->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        if (pxf_cpu_finishes_alone(machine->plan, &stage->reductions[i].input)) {
            Record record = take_record(machine, i);
            write_figures(machine->plan, &stage->reductions[i], machine->image, &record);
        }
    }
}

void pxf_cpu_reductions_end_task(const pxf_cpu_machine *machine, int32_t task)
{
    const pxf_stage *stage = machine->plan->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        if (!pxf_cpu_finishes_alone(machine->plan, &stage->reductions[i].input))
            machine->plan->partials[task * stage->reduction_count + i] = take_record(machine, i);
}

void pxf_cpu_reductions_finish(const pxf_cpu_plan *plan)
{
    int32_t count = plan->stage->reduction_count;
    int32_t per_image = pxf_cpu_tasks_per_image(&plan->partition);
    int32_t tasks = plan->partition.groups * per_image;
    for (int32_t i = 0; i < count; i++) {
        const pxf_reduction *reduction = &plan->stage->reductions[i];
        if (pxf_cpu_finishes_alone(plan, &reduction->input))
            continue;
        int32_t per_result = reduction->input.pool_batch ? tasks : per_image;
        for (int32_t first = 0; first < tasks; first += per_result) {
            Record record = {0};
            for (int32_t task = first; task < first + per_result; task++)
                record_merge(&record, &plan->partials[task * count + i], reduction->fields);
            write_figures(plan, reduction, first / per_result, &record);
        }
    }
}
