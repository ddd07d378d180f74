/* Gathers Records. The loops know no masks and no tails: samples that are left out are replaced,
 * in a copy of the run, by something that changes no result, or changes it by a known amount. */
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
    Record part; /* since the last merge, but for its extrema, which carry on */
    pxf_sums sums;
    u64 exact_squares;
} gatherer;

/* One run of one place in a feed. */
typedef struct portion {
    const pxf_cpu_machine *machine;
    gatherer *into;
    u32 fields;
    pxf_type type;
    int place, size, blocks;
    const char *samples;
    const u8 *mask; /* NULL if every sample of every block is kept */
    int kept, dropped;
} portion;

static void *spare(const pxf_cpu_machine *machine, int which)
{
    size_t bytes = (size_t)machine->code->run * sizeof(f64);
    return pxf_cpu_in_frame(machine, machine->plan->spares_at + which * bytes);
}

static gatherer *gatherer_at(const pxf_cpu_machine *machine, int32_t index)
{
    return (gatherer *)pxf_cpu_in_frame(machine, machine->plan->gatherers_at) + index;
}

static pxf_type type_of(const pxf_stage *stage, const pxf_reduction *reduction)
{
    return stage->program.code[reduction->feed.values[0]].type;
}

/* Their squares add up exactly, and so need no pivot. */
static bool is_short(pxf_type type)
{
    return type <= PXF_I16;
}

/* ---- Leaving samples out ---- */

static void find_mask(portion *b, const u8 *mask)
{
    int count = b->machine->run.count, all = b->blocks * PXF_BLOCK;
    if (count < all) {
        u8 *copy = spare(b->machine, SPARE_MASK);
        if (mask)
            memcpy(copy, mask, (size_t)count);
        else
            memset(copy, 1, (size_t)count);
        memset(copy + count, 0, (size_t)(all - count));
        mask = copy;
    }
    b->kept = mask ? (int)b->machine->loops->sum[PXF_BOOL](mask, b->blocks) : all;
    b->dropped = all - b->kept;
    b->mask = b->dropped > 0 ? mask : NULL;
}

/* `samples`, with `filler` in the place of those that are left out. */
static const char *copy_screened(const portion *b, const char *samples, int size,
                                 const void *filler)
{
    static const int32_t in_order[] = {0, 1, 2};
    u64 fillers[PXF_BLOCK];
    b->machine->loops->copy[size]((char *)fillers, size, filler, 0, PXF_BLOCK);
    const pxf_operand operands[] = {
        {(char *)b->mask, PXF_BLOCK}, {(char *)samples, size * PXF_BLOCK}, {(char *)fillers, 0}};
    char *out = spare(b->machine, SPARE_SCREENED);
    b->machine->loops->select[size](out, operands, in_order, b->blocks);
    return out;
}

INLINE const char *screen(const portion *b, const char *samples, int size, const void *filler)
{
    return b->mask ? copy_screened(b, samples, size, filler) : samples;
}

static int first_kept(const portion *b)
{
    return b->mask ? (int)((const u8 *)memchr(b->mask, 1, (size_t)b->blocks * PXF_BLOCK) - b->mask)
                   : 0;
}

/* ---- Extrema ---- */

static i64 position_of(const portion *b, int index)
{
    const pxf_cpu_machine *machine = b->machine;
    const pxf_cpu_tiling *grid = &machine->plan->tiling;
    i64 row = machine->image * grid->height + machine->run.y;
    return (row * grid->width + machine->run.x + index) * 4 + b->place;
}

/* Where `wanted` first is. A filler before the first sample that is kept stands for that sample. */
static i64 find(const portion *b, const char *samples, Number wanted)
{
    int index = b->machine->loops->find[b->type](samples, wanted), first = first_kept(b);
    return position_of(b, index > first ? index : first);
}

/* `found` is better than the best so far, or ties with it. Runs do not always come in the order of
 * their positions, so a tie may win too. */
static void challenge(const portion *b, const char *samples, Number found, bool better,
                      Number *best, i64 *best_at)
{
    if (better)
        *best = found;
    if (best_at && (better || position_of(b, 0) < *best_at)) {
        i64 at = find(b, samples, found);
        *best_at = better || at < *best_at ? at : *best_at;
    }
}

/* Before the run is counted. */
static void note_extrema(const portion *b, const char *samples, Number low, Number high)
{
    Record *r = &b->into->part;
    u32 fields = b->fields;
    bool first = r->count == 0 && b->into->total.count == 0;
    if (first || !number_below(r->min, low, fields))
        challenge(b, samples, low, first || number_below(low, r->min, fields), &r->min,
                  fields & GATHER_MIN_AT ? &r->min_at : NULL);
    if (first || !number_below(high, r->max, fields))
        challenge(b, samples, high, first || number_below(r->max, high, fields), &r->max,
                  fields & GATHER_MAX_AT ? &r->max_at : NULL);
}

/* ---- Floats. NaN is the filler. ---- */

static f64 first_finite(const portion *b, const char *samples)
{
    for (int i = 0;; i++) {
        f64 x = b->type == PXF_F32 ? ((const f32 *)samples)[i] : ((const f64 *)samples)[i];
        if (isfinite(x))
            return x;
    }
}

static void gather_floats(const portion *b)
{
    static const f32 nan32 = NAN;
    static const f64 nan64 = NAN;
    const pxf_loops *loops = b->machine->loops;
    pxf_measure *measure = loops->measure[b->type];
    Record *r = &b->into->part;
    const char *samples =
        screen(b, b->samples, b->size, b->type == PXF_F32 ? (const void *)&nan32 : &nan64);

    Number low = {0}, high = {0};
    bool whole = false;
    if (b->fields & EXTREMA) {
        whole = loops->extrema[b->type](samples, b->blocks, &low, &high);
        b->into->sums.expects_holes = !whole;
    }
    if ((b->fields & GATHER_SPREAD) && r->count == 0 &&
        (whole || measure(samples, b->blocks, 0, 0, &b->into->sums) > 0))
        r->pivot.f = first_finite(b, samples);
    int finite = whole && !(b->fields & FLOAT_SUMS)
                     ? b->kept
                     : measure(samples, b->blocks, b->fields, r->pivot.f, &b->into->sums);
    if ((b->fields & GATHER_HOLES) && finite < b->kept) {
        i64 nans = loops->nans[b->type](samples, b->blocks) - b->dropped;
        r->nan += nans;
        r->inf += b->kept - finite - nans;
    }
    if (b->fields & GATHER_NONZERO)
        r->nonzero += loops->nonzero[b->type](samples, b->blocks) - b->dropped;
    if ((b->fields & EXTREMA) && finite > 0)
        note_extrema(b, samples, low, high);
    r->count += finite;
}

/* ---- Integers. The filler is 0 for sums, and one of the samples for extrema. ---- */

static void measure_reals(const portion *b, const f64 *reals, u32 fields, f64 pivot)
{
    static const f64 filler = NAN;
    const char *samples = screen(b, (const char *)reals, sizeof(f64), &filler);
    b->machine->loops->measure[PXF_F64](samples, b->blocks, fields, pivot, &b->into->sums);
}

/* The f64 sums of integers of 32 or 64 bits. */
static void measure_long(const portion *b)
{
    static const int32_t only = 0;
    Record *r = &b->into->part;
    f64 *reals = spare(b->machine, SPARE_CONVERTED);
    const pxf_operand samples = {(char *)b->samples, b->size * PXF_BLOCK};
    b->machine->loops->convert[b->type][PXF_F64](reals, &samples, &only, b->blocks);

    const i64 *longs = (const i64 *)b->samples;
    if (r->count == 0)
        r->pivot.i = b->type == PXF_I64 ? longs[first_kept(b)] : (i64)reals[first_kept(b)];
    /* An i64 may lose bits as an f64, so its distance from the pivot is taken before rounding. */
    u32 apart = b->type == PXF_I64 ? b->fields & GATHER_SPREAD : 0;
    measure_reals(b, reals, b->fields & ~apart, (f64)r->pivot.i);
    if (apart) {
        for (int i = 0; i < b->blocks * PXF_BLOCK; i++)
            reals[i] = integer_distance(longs[i], r->pivot.i);
        pxf_sums plain = b->into->sums;
        measure_reals(b, reals, GATHER_SPREAD, 0);
        b->into->sums.sum = plain.sum; /* the loop may gather more than it is asked for */
        b->into->sums.l1 = plain.l1;
        b->into->sums.squares = plain.squares;
    }
}

static void gather_exact_sums(const portion *b)
{
    static const u64 zero = 0;
    const pxf_loops *loops = b->machine->loops;
    Record *r = &b->into->part;
    u32 fields = b->fields;
    bool squares = is_short(b->type) && (fields & (GATHER_SQUARES | GATHER_SPREAD));
    if (!squares && !(fields & (GATHER_EXACT_SUM | GATHER_EXACT_L1 | GATHER_NONZERO)))
        return;

    const char *samples = screen(b, b->samples, b->size, &zero);
    if (squares || (fields & GATHER_EXACT_SUM))
        r->exact_sum += (u64)loops->sum[b->type](samples, b->blocks);
    if (squares)
        b->into->exact_squares += (u64)loops->squares[b->type](samples, b->blocks);
    if (fields & GATHER_EXACT_L1)
        r->exact_l1 += (u64)loops->l1[b->type](samples, b->blocks);
    if (fields & GATHER_NONZERO)
        r->nonzero += loops->nonzero[b->type](samples, b->blocks);
}

static void gather_integers(const portion *b)
{
    gather_exact_sums(b);
    if (!is_short(b->type) && (b->fields & FLOAT_SUMS))
        measure_long(b);
    if (b->fields & EXTREMA) {
        const char *samples = screen(b, b->samples, b->size, b->samples + first_kept(b) * b->size);
        Number low, high;
        b->machine->loops->extrema[b->type](samples, b->blocks, &low, &high);
        note_extrema(b, samples, low, high);
    }
    b->into->part.count += b->kept;
}

/* ---- Parts, tiles and results ---- */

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
    portion b = {.machine = machine,
                 .into = gatherer_at(machine, step->index),
                 .fields = reduction->fields,
                 .type = type_of(machine->plan->stage, reduction),
                 .place = step->channel,
                 .size = step->size,
                 .blocks = machine->run.blocks,
                 .samples = machine->values[step->args[0]].at};
    b.into->sums.ahead = pxf_cpu_next_wish(machine->wishes);
    find_mask(&b, step->arg_count > 1 ? (const u8 *)machine->values[step->args[1]].at : NULL);
    if (b.kept == 0)
        return;
    if (pxf_type_is_float(b.type))
        gather_floats(&b);
    else
        gather_integers(&b);
    if (b.into->part.count >= (is_short(b.type) ? EXACT_PART_SAMPLES : PART_SAMPLES))
        merge_part(b.into, b.type, b.fields);
}

static Record take_record(const pxf_cpu_machine *machine, int32_t index)
{
    const pxf_reduction *reduction = &machine->plan->stage->reductions[index];
    gatherer *g = gatherer_at(machine, index);
    merge_part(g, type_of(machine->plan->stage, reduction), reduction->fields);
    Record record = g->total;
    g->total = g->part = (Record){0};
    return record;
}

static void write_figures(const pxf_cpu_plan *plan, const pxf_reduction *reduction, int64_t image,
                          const Record *record)
{
    bool exact = pxf_type_sums_exactly(type_of(plan->stage, reduction));
    Figures figures = record_figures(record, reduction->fields, exact);
    memcpy(pxf_cpu_address(&plan->places[reduction->result], 0, 0, 0, image), &figures,
           sizeof figures);
}

void pxf_cpu_reductions_plan(pxf_cpu_plan *plan)
{
    size_t count = (size_t)plan->stage->reduction_count;
    size_t spares = count > 0 ? SPARE_COUNT * (size_t)plan->code.run * sizeof(f64) : 0;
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
        if (pxf_cpu_finishes_alone(machine->plan, &stage->reductions[i].feed)) {
            Record record = take_record(machine, i);
            write_figures(machine->plan, &stage->reductions[i], machine->image, &record);
        }
    }
}

void pxf_cpu_reductions_end_tile(const pxf_cpu_machine *machine, int32_t tile)
{
    const pxf_stage *stage = machine->plan->stage;
    for (int32_t i = 0; i < stage->reduction_count; i++)
        if (!pxf_cpu_finishes_alone(machine->plan, &stage->reductions[i].feed))
            machine->plan->partials[tile * stage->reduction_count + i] = take_record(machine, i);
}

void pxf_cpu_reductions_finish(const pxf_cpu_plan *plan)
{
    int32_t count = plan->stage->reduction_count;
    int32_t per_image = pxf_cpu_tiles_per_image(&plan->tiling);
    int32_t tiles = plan->tiling.groups * per_image;
    for (int32_t i = 0; i < count; i++) {
        const pxf_reduction *reduction = &plan->stage->reductions[i];
        if (pxf_cpu_finishes_alone(plan, &reduction->feed))
            continue;
        int32_t per_result = reduction->feed.pool_batch ? tiles : per_image;
        for (int32_t first = 0; first < tiles; first += per_result) {
            Record record = {0};
            for (int32_t tile = first; tile < first + per_result; tile++)
                record_merge(&record, &plan->partials[tile * count + i], reduction->fields);
            write_figures(plan, reduction, first / per_result, &record);
        }
    }
}
