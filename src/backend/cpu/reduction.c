/* Accumulating a chunk of samples. partials.c goes on from each thread's totals.
 *
 * The loops know no masks and no tails. Samples that are left out are replaced, in a copy of the
 * chunk, by a filler that changes no result, or changes it by a known amount. */
#include "backend/cpu/reduction.h"

enum { FLOAT_SUMS = ACC_SUM | ACC_L1 | ACC_SQUARES | ACC_SPREAD };
enum { EXTREMA = ACC_MIN | ACC_MAX };

/* ---- Leaving samples out ---- */

static void find_mask(input_chunk *p, const u8 *mask)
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
static const char *copy_masked(const input_chunk *p, const char *samples, int size,
                               const void *filler)
{
    u64 fillers[PXF_BLOCK];
    p->machine->loops->copy[size]((char *)fillers, size, filler, 0, PXF_BLOCK);
    const pxf_cpu_operand operands[] = {
        {(char *)p->mask, PXF_BLOCK}, {(char *)samples, size * PXF_BLOCK}, {(char *)fillers, 0}};
    char *out = spare(p->machine, SPARE_FILLED);
    p->machine->loops->select[size](out, operands, pxf_cpu_in_order, pxf_plain_blocks(p->blocks));
    return out;
}

INLINE const char *apply_mask(const input_chunk *p, const char *samples, int size,
                              const void *filler)
{
    return p->mask ? copy_masked(p, samples, size, filler) : samples;
}

static int first_kept(const input_chunk *p)
{
    return p->mask ? (int)((const u8 *)memchr(p->mask, 1, (size_t)p->blocks * PXF_BLOCK) - p->mask)
                   : 0;
}

/* ---- Extrema ---- */

static i64 position_of(const input_chunk *p, int index)
{
    const pxf_cpu_machine *machine = p->machine;
    const pxf_cpu_partition *grid = &machine->plan->partition;
    int32_t planes = machine->plan->stage->channels;
    i64 row = machine->image / planes * grid->height + machine->chunk.y;
    int channels = machine->code->channels, width = machine->chunk.width;
    i64 pixel = (row + index / width) * grid->width + machine->chunk.x + index % width / channels;
    return pixel * pxf_position_stride(planes) + machine->image % planes + p->channel +
           index % channels;
}

/* Where `wanted` first is. A filler before the first sample that is kept stands for that sample. */
static i64 find(const input_chunk *p, const char *samples, Number wanted)
{
    int index = p->machine->loops->find[p->type](samples, wanted), first = first_kept(p);
    return position_of(p, index > first ? index : first);
}

/* `found` is better than the best so far, or ties with it. Chunks do not always come in the order
 * of their positions, so a tie may win too. */
static void update_extremum(const input_chunk *p, const char *samples, Number found, bool better,
                            Number *best, i64 *best_at)
{
    if (better)
        *best = found;
    if (best_at && (better || position_of(p, 0) < *best_at)) {
        i64 at = find(p, samples, found);
        *best_at = better || at < *best_at ? at : *best_at;
    }
}

static void note_extrema(const input_chunk *p, const char *samples, Number low, Number high)
{
    Accumulators *r = &p->into->part;
    u32 set = p->set;
    bool first = p->into->extrema_of != 1 + p->result;
    p->into->extrema_of = 1 + p->result;
    if (first || !number_below(r->min, low, set))
        update_extremum(p, samples, low, first || number_below(low, r->min, set), &r->min,
                        set & ACC_MIN_AT ? &r->min_at : NULL);
    if (first || !number_below(high, r->max, set))
        update_extremum(p, samples, high, first || number_below(r->max, high, set), &r->max,
                        set & ACC_MAX_AT ? &r->max_at : NULL);
}

/* ---- Floats. NaN is the filler. ---- */

/* Or 0, if there is none. A chunk that starts with a hole may be all holes, which a vector loop
 * tells far sooner than this one would. */
static f64 first_finite(const input_chunk *p, const char *samples)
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
static int measure_floats(const input_chunk *p, const char *samples, Number *low, Number *high)
{
    const pxf_loops *loops = p->machine->loops;
    pxf_sums *sums = &p->into->sums;
    Accumulators *r = &p->into->part;
    if ((p->set & EXTREMA) && !(p->set & FLOAT_SUMS)) {
        bool whole = loops->extrema[p->type](samples, pxf_cpu_step_blocks(p->machine), low, high);
        return whole
                   ? p->kept
                   : loops->measure[p->type](samples, pxf_cpu_step_blocks(p->machine), 0, 0, sums);
    }
    if ((p->set & ACC_SPREAD) && r->count == 0)
        r->pivot.f = first_finite(p, samples);
    int finite =
        loops->measure[p->type](samples, pxf_cpu_step_blocks(p->machine), p->set, r->pivot.f, sums);
    low->f = sums->low;
    high->f = sums->high;
    if ((p->set & EXTREMA) && (low->f == -INFINITY || high->f == INFINITY))
        loops->extrema[p->type](samples, pxf_cpu_step_blocks(p->machine), low, high);
    return finite;
}

static void accumulate_floats(const input_chunk *p)
{
    static const f32 nan32 = NAN;
    static const f64 nan64 = NAN;
    const pxf_loops *loops = p->machine->loops;
    Accumulators *r = &p->into->part;
    const char *samples =
        apply_mask(p, p->samples, p->size, p->type == PXF_F32 ? (const void *)&nan32 : &nan64);

    Number low = {0}, high = {0};
    int finite = measure_floats(p, samples, &low, &high);
    if ((p->set & ACC_HOLES) && finite < p->kept) {
        i64 nans = loops->nans[p->type](samples, pxf_cpu_step_blocks(p->machine)) - p->dropped;
        r->nan += nans;
        r->inf += p->kept - finite - nans;
    }
    if (p->set & ACC_NONZERO)
        r->nonzero +=
            loops->nonzero[p->type](samples, pxf_cpu_step_blocks(p->machine)) - p->dropped;
    if ((p->set & EXTREMA) && finite > 0)
        note_extrema(p, samples, low, high);
    r->count += finite;
}

/* ---- Integers. The filler is 0 for sums, and one of the samples for extrema. ---- */

static void measure_reals(const input_chunk *p, const f64 *reals, u32 set, f64 pivot)
{
    static const f64 filler = NAN;
    const char *samples = apply_mask(p, (const char *)reals, sizeof(f64), &filler);
    p->machine->loops->measure[PXF_F64](samples, pxf_cpu_step_blocks(p->machine), set, pivot,
                                        &p->into->sums);
}

/* The f64 sums of integers of 32 or 64 bits. */
static void measure_long(const input_chunk *p)
{
    static const int32_t only = 0;
    Accumulators *r = &p->into->part;
    f64 *reals = spare(p->machine, SPARE_CONVERTED);
    const pxf_cpu_operand samples = {(char *)p->samples, p->size * PXF_BLOCK};
    p->machine->loops->convert[p->type][PXF_F64](reals, &samples, &only,
                                                 pxf_plain_blocks(p->blocks));

    const i64 *longs = (const i64 *)p->samples;
    if (r->count == 0)
        r->pivot.i = p->type == PXF_I64 ? longs[first_kept(p)] : (i64)reals[first_kept(p)];
    /* An i64 may lose bits as an f64, so its distance from the pivot is taken before rounding. */
    u32 apart = p->type == PXF_I64 ? p->set & ACC_SPREAD : 0;
    measure_reals(p, reals, p->set & FLOAT_SUMS & ~apart, (f64)r->pivot.i);
    if (apart) {
        for (int i = 0; i < p->blocks * PXF_BLOCK; i++)
            reals[i] = integer_distance(longs[i], r->pivot.i);
        pxf_sums plain = p->into->sums;
        measure_reals(p, reals, ACC_SPREAD, 0);
        p->into->sums.sum = plain.sum; /* the loop may add up more than it is asked for */
        p->into->sums.l1 = plain.l1;
        p->into->sums.squares = plain.squares;
    }
}

static void accumulate_exact_sums(const input_chunk *p)
{
    static const u64 zero = 0;
    const pxf_loops *loops = p->machine->loops;
    Accumulators *r = &p->into->part;
    u32 set = p->set;
    bool squares = is_short(p->type) && (set & (ACC_SQUARES | ACC_SPREAD));
    if (!squares && !(set & (ACC_EXACT_SUM | ACC_EXACT_L1 | ACC_NONZERO)))
        return;

    const char *samples = apply_mask(p, p->samples, p->size, &zero);
    bool sums = set & (ACC_EXACT_SUM | (squares ? ACC_SPREAD : 0));
    u64 sum = sums ? (u64)loops->sum[p->type](samples, pxf_cpu_step_blocks(p->machine)) : 0;
    r->exact_sum += sum;
    if (squares)
        p->into->exact_squares +=
            (u64)loops->squares[p->type](samples, pxf_cpu_step_blocks(p->machine));
    if ((set & ACC_EXACT_L1) && sums && pxf_type_lowest(p->type) == 0)
        r->exact_l1 += sum;
    else if (set & ACC_EXACT_L1)
        r->exact_l1 += (u64)loops->l1[p->type](samples, pxf_cpu_step_blocks(p->machine));
    if (set & ACC_NONZERO)
        r->nonzero += loops->nonzero[p->type](samples, pxf_cpu_step_blocks(p->machine));
}

static void accumulate_integers(const input_chunk *p)
{
    accumulate_exact_sums(p);
    if (!is_short(p->type) && (p->set & FLOAT_SUMS))
        measure_long(p);
    if (p->set & EXTREMA) {
        const char *samples =
            apply_mask(p, p->samples, p->size, p->samples + first_kept(p) * p->size);
        Number low, high;
        p->machine->loops->extrema[p->type](samples, pxf_cpu_step_blocks(p->machine), &low, &high);
        note_extrema(p, samples, low, high);
    }
    p->into->part.count += p->kept;
}

/* ---- Packed channels that each have a reduction of their own ---- */

bool pxf_cpu_reduces_interleaved(const pxf_loops *loops, pxf_type type, u32 set)
{
    return loops->interleaved_sums[type] &&
           !(set & ~(u32)(ACC_COUNT | ACC_EXACT_SUM | ACC_EXACT_L1 | EXTREMA | ACC_INTEGERS));
}

/* `p` is for the first channel. The samples are unsigned, and none is masked. */
static void accumulate_interleaved(input_chunk p)
{
    const pxf_cpu_machine *machine = p.machine;
    int count = machine->chunk.count, channels = machine->code->channels;
    i64 sums[PXF_FEW_CHANNELS] = {0};
    Number lows[PXF_FEW_CHANNELS] = {{0}}, highs[PXF_FEW_CHANNELS] = {{0}};
    if (p.set & (ACC_EXACT_SUM | ACC_EXACT_L1))
        machine->loops->interleaved_sums[p.type](p.samples, count, channels,
                                                 pxf_cpu_step_blocks(machine), sums);
    if (p.set & EXTREMA)
        machine->loops->interleaved_extrema[p.type](p.samples, count, channels,
                                                    pxf_cpu_step_blocks(machine), lows, highs);
    for (int c = 0; c < channels; c++, p.into++) {
        p.into->part.count += count / channels;
        p.into->part.exact_sum += (u64)sums[c];
        p.into->part.exact_l1 += (u64)sums[c];
        if (p.set & EXTREMA)
            note_extrema(&p, p.samples, lows[c], highs[c]);
    }
}

/* ---- Chunks and parts ---- */

void pxf_cpu_merge_part(reduction_state *state, pxf_type type, u32 set)
{
    Accumulators *r = &state->part;
    if (is_short(type) && r->count > 0 && (set & (ACC_SQUARES | ACC_SPREAD))) {
        i64 sum = (i64)r->exact_sum, pivot = sum / r->count;
        r->pivot.i = pivot;
        state->sums.squares = (f64)state->exact_squares;
        state->sums.distances = (f64)(sum - pivot * r->count);
        state->sums.spread =
            (f64)((i64)state->exact_squares - pivot * (2 * sum - pivot * r->count));
    }
    r->sum = state->sums.sum;
    r->l1 = state->sums.l1;
    r->squares = state->sums.squares;
    if (set & ACC_SPREAD)
        set_spread(r, state->sums.distances, state->sums.spread);
    accumulators_merge(&state->total, r, set);

    *r = (Accumulators){.min = r->min, .max = r->max, .min_at = r->min_at, .max_at = r->max_at};
    state->sums = (pxf_sums){.expects_holes = state->sums.expects_holes};
    state->exact_squares = 0;
}

void pxf_cpu_accumulate(input_chunk *p, const u8 *mask)
{
    find_mask(p, mask);
    if (p->kept == 0)
        return;
    if (pxf_type_is_float(p->type))
        accumulate_floats(p);
    else
        accumulate_integers(p);
    merge_if_long(p);
}

void pxf_cpu_reduce(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    input_chunk p = chunk_of(step, machine);
    if (machine->plan->takes_whole_pixels)
        pxf_cpu_accumulate_lanes(&p, step->index);
    else if (machine->code->channels > machine->plan->stage->reductions[step->index].input.count)
        accumulate_interleaved(p);
    else
        pxf_cpu_accumulate(&p, pxf_cpu_step_mask(step, machine));
}
