/* Reductions. Each thread accumulates chunk after chunk, and leaves a partial result for each task.
 *
 * The loops know no masks and no tails. Samples that are left out are replaced, in a copy of the
 * chunk, by a filler that changes no result, or changes it by a known amount. */
#include "backend/cpu/fuse.h"
#include "backend/cpu/machine.h"
#include "base/types.h"
#include "portable/columns.h"
#include "portable/statistics.h"

/* A part is merged into the total after this many samples. Its sum of squares then starts afresh,
 * about a new pivot. That bounds the error: if the pivot is an outlier, the sum loses precision in
 * proportion to the number of samples in the part. */
enum { SPREAD_PART_SAMPLES = 1 << 12, FLOAT_PART_SAMPLES = 1 << 16, EXACT_PART_SAMPLES = 1 << 24 };
enum { FLOAT_SUMS = ACC_SUM | ACC_L1 | ACC_SQUARES | ACC_SPREAD };
enum { EXTREMA = ACC_MIN | ACC_MAX };
enum { SPARE_MASK, SPARE_FILLED, SPARE_CONVERTED, SPARE_DIFFERENCE, SPARE_COUNT };

/* One thread's state for one reduction. */
typedef struct reduction_state {
    Accumulators total;
    /* The samples since the last merge into `total`. Only the extrema carry on past a merge, even
     * into the thread's next task for the same result, so that few chunks have a new one to search
     * for. */
    Accumulators part;
    int64_t extrema_of; /* 1 + the result that those extrema belong to, or 0 */
    pxf_sums sums;
    u64 exact_squares;
} reduction_state;

/* One chunk of one channel of a reduction's input, or of all its channels if they are packed. */
typedef struct input_chunk {
    const pxf_cpu_machine *machine;
    reduction_state *into;
    int64_t result;
    u32 set;
    pxf_type type;
    int channel, size, blocks;
    const char *samples;
    const u8 *mask; /* NULL if every sample of every block is kept */
    int kept, dropped;
} input_chunk;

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

static reduction_state *state_of(const pxf_cpu_machine *machine, int32_t index)
{
    return (reduction_state *)pxf_cpu_in_frame(machine, machine->plan->reductions_at) + index;
}

static pxf_type type_of(const pxf_stage *stage, const pxf_reduction *reduction)
{
    return stage->program.code[reduction->input.values[0]].type;
}

/* Whether a task keeps one total for all its images. Otherwise it has one for each. */
static bool spans_images(const pxf_cpu_plan *plan, const pxf_reduction *reduction)
{
    return reduction->input.pool != PXF_POOL_NONE && plan->stage->channels == 1;
}

/* Their squares add up exactly, and so need no pivot. */
static bool is_short(pxf_type type)
{
    return type <= PXF_I16;
}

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
    static const int32_t in_order[] = {0, 1, 2};
    u64 fillers[PXF_BLOCK];
    p->machine->loops->copy[size]((char *)fillers, size, filler, 0, PXF_BLOCK);
    const pxf_cpu_operand operands[] = {
        {(char *)p->mask, PXF_BLOCK}, {(char *)samples, size * PXF_BLOCK}, {(char *)fillers, 0}};
    char *out = spare(p->machine, SPARE_FILLED);
    p->machine->loops->select[size](out, operands, in_order, pxf_plain_blocks(p->blocks));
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
    int channels = machine->code->channels;
    i64 pixel = row * grid->width + machine->chunk.x + index / channels;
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
           !(set & ~(u32)(ACC_EXACT_SUM | ACC_EXACT_L1 | EXTREMA | ACC_INTEGERS));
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

/* ---- Parts, tasks and results ---- */

static void merge_part(reduction_state *state, pxf_type type, u32 set)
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

INLINE input_chunk chunk_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine)
{
    const pxf_reduction *reduction = &machine->plan->stage->reductions[step->index];
    return (input_chunk){.machine = machine,
                         .into = state_of(machine, step->index),
                         .result = spans_images(machine->plan, reduction) ? 0 : machine->image,
                         .set = reduction->accumulators,
                         .type = type_of(machine->plan->stage, reduction),
                         .channel = step->channel,
                         .size = step->size,
                         .blocks = machine->chunk.blocks,
                         .samples = machine->values[step->args[0]].at};
}

INLINE void merge_if_long(const input_chunk *p)
{
    i64 longest = is_short(p->type)     ? EXACT_PART_SAMPLES
                  : p->set & ACC_SPREAD ? SPREAD_PART_SAMPLES
                                        : FLOAT_PART_SAMPLES;
    if (p->into->part.count >= longest)
        merge_part(p->into, p->type, p->set);
}

INLINE void accumulate(input_chunk *p, const u8 *mask)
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
    if (machine->code->channels > machine->plan->stage->reductions[step->index].input.count)
        accumulate_interleaved(p);
    else
        accumulate(&p, pxf_cpu_step_mask(step, machine));
}

/* ---- Reductions that take the two operands of their samples ---- */

static pxf_ir_op difference_in(pxf_type type)
{
    return pxf_type_is_float(type) ? PXF_IR_SUB : PXF_IR_ABSDIFF;
}

/* The difference of f32s or of u8s that `value` is the square of, or NULL. */
static const pxf_ir_instr *squared_difference(const pxf_ir_program *program,
                                              const pxf_ir_instr *value)
{
    if (value->op != PXF_IR_MUL || value->args[0] != value->args[1])
        return NULL;
    const pxf_ir_instr *root = &program->code[value->args[0]];
    if (value->type == PXF_F32)
        return root->op == PXF_IR_SUB ? root : NULL;
    if (value->type != PXF_U16 || root->op != PXF_IR_CONVERT)
        return NULL;
    root = &program->code[root->args[0]];
    return root->op == PXF_IR_ABSDIFF && root->type == PXF_U8 ? root : NULL;
}

/* Whether the samples are a < b of f32s, and the mask is that a is finite. */
static bool compares_finite(const pxf_ir_instr *code, const pxf_cpu_step *step)
{
    const pxf_ir_instr *value = &code[step->args[0]], *mask = &code[step->args[1]];
    return value->op == PXF_IR_LT && pxf_cpu_tests_for_holes(code, mask) &&
           mask->args[0] == value->args[0];
}

static void take_operands(pxf_cpu_step *step, const pxf_ir_instr *of, const char *name)
{
    step->action = pxf_cpu_reduce_difference;
    step->name = name;
    step->args[0] = of->args[0];
    step->args[1] = of->args[1];
    step->arg_count = 2;
}

void pxf_cpu_fuse_difference(const pxf_cpu_plan *plan, const pxf_ir_program *program,
                             pxf_cpu_step *step)
{
    const pxf_reduction *reduction = &plan->stage->reductions[step->index];
    const pxf_ir_instr *value = &program->code[step->args[0]];
    u32 set = reduction->accumulators & ~(u32)ACC_INTEGERS;
    if (plan->wide.channels > reduction->input.count) /* it is interleaved */
        return;
    if (step->arg_count > 1) {
        if (set == ACC_EXACT_SUM && compares_finite(program->code, step))
            take_operands(step, value, "reduce the comparison");
    } else if (set == ACC_SQUARES) {
        if (value->op == difference_in(value->type) && plan->loops->squared_distance[value->type])
            take_operands(step, value, "reduce the difference");
    } else if ((set == ACC_SUM || set == ACC_EXACT_SUM) && squared_difference(program, value)) {
        take_operands(step, squared_difference(program, value), "reduce the squared difference");
    }
}

/* Counts the finite a's, and those under b. Only a ragged end is left for the plain loop. */
static void accumulate_below(input_chunk p, const f32 *b)
{
    const f32 *a = (const f32 *)p.samples;
    int count = p.machine->chunk.count, whole = count / PXF_BLOCK;
    pxf_blocks blocks =
        whole == p.blocks ? pxf_cpu_step_blocks(p.machine) : pxf_plain_blocks(whole);
    int below = 0, finite = p.machine->loops->count_below(a, b, blocks, &below);
    for (int i = whole * PXF_BLOCK; i < count; i++) {
        finite += isfinite(a[i]) != 0;
        below += isfinite(a[i]) && a[i] < b[i];
    }
    p.into->part.count += finite;
    p.into->part.exact_sum += (u64)below;
    merge_if_long(&p);
}

/* Adds a whole chunk to the one sum that the reduction has. Tells whether it had no holes. */
static bool sum_squared_differences(const input_chunk *p, pxf_type operands, const void *b)
{
    const pxf_loops *loops = p->machine->loops;
    reduction_state *into = p->into;
    pxf_squared_distance *loop =
        p->set & ACC_SUM ? loops->rounded_squared_distance : loops->squared_distance[operands];
    Number sum = loop(p->samples, b, pxf_cpu_step_blocks(p->machine));
    if (is_short(operands))
        *(p->set & ACC_SQUARES ? &into->exact_squares : &into->part.exact_sum) += (u64)sum.i;
    else if (isfinite(sum.f))
        *(p->set & ACC_SQUARES ? &into->sums.squares : &into->sums.sum) += sum.f;
    else
        return false;
    into->part.count += p->machine->chunk.count;
    merge_if_long(p);
    return true;
}

/* A chunk with a ragged end or with holes has its samples computed first, as usual. */
void pxf_cpu_reduce_difference(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_loops *loops = machine->loops;
    input_chunk p = chunk_of(step, machine);
    const char *b = machine->values[step->args[1]].at;
    if (p.type == PXF_BOOL) {
        accumulate_below(p, (const f32 *)b);
        return;
    }
    bool are_squares = !(p.set & ACC_SQUARES);
    pxf_type operands = are_squares && p.type == PXF_U16 ? PXF_U8 : p.type;
    if (machine->chunk.count % PXF_BLOCK == 0 && !p.into->sums.expects_holes &&
        sum_squared_differences(&p, operands, b))
        return;

    char *samples = spare(machine, SPARE_DIFFERENCE);
    loops->primitives[difference_in(operands)][operands](samples, machine->values, step->args,
                                                         pxf_cpu_step_blocks(machine));
    if (are_squares) {
        static const int32_t twice[] = {0, 0};
        const pxf_cpu_operand differences = {samples, (int)pxf_type_size(operands) * PXF_BLOCK};
        samples = spare(machine, SPARE_CONVERTED);
        (operands == PXF_U8 ? loops->widening : loops->primitives)[PXF_IR_MUL][operands](
            samples, &differences, twice, pxf_plain_blocks(p.blocks));
    }
    p.samples = samples;
    accumulate(&p, NULL);
}

static Accumulators take_total(const pxf_cpu_machine *machine, int32_t index)
{
    const pxf_reduction *reduction = &machine->plan->stage->reductions[index];
    reduction_state *state = state_of(machine, index);
    merge_part(state, type_of(machine->plan->stage, reduction), reduction->accumulators);
    Accumulators total = state->total;
    state->total = (Accumulators){0};
    return total;
}

static void write_results(const pxf_cpu_plan *plan, const pxf_reduction *reduction, int64_t image,
                          const Accumulators *total)
{
    bool exact = pxf_type_sums_exactly(type_of(plan->stage, reduction));
    Number *to = (Number *)pxf_cpu_address(&plan->views[reduction->result], 0, 0, 0, image);
    for (int32_t i = 0; i < reduction->results.count; i++) {
        write_result(to, total, reduction->accumulators, exact, reduction->results.kinds[i]);
        to += result_words(reduction->results.kinds[i]);
    }
}

/* A reduction's partial results are in columns, one for each word. */
static i64 *partial_at(const pxf_cpu_plan *plan, int32_t index, int64_t slot, int64_t *stride)
{
    const pxf_stage *stage = plan->stage;
    i64 *scratch = (i64 *)((char *)stage->scratch.base + stage->scratch.offset);
    *stride = pxf_cpu_most_partials(stage, plan->most_tasks);
    return scratch + pxf_partial_words(stage->reductions, index) * *stride + slot;
}

static Accumulators take_partial(const pxf_cpu_plan *plan, int32_t index, int64_t slot)
{
    int64_t stride;
    i64 *column = partial_at(plan, index, slot, &stride);
    return take_global(column, stride, plan->stage->reductions[index].accumulators);
}

/* Leaves the thread's total in a slot, after what is there if `adds`. */
static void put_partial(const pxf_cpu_machine *machine, int32_t index, int64_t slot, bool adds)
{
    u32 set = machine->plan->stage->reductions[index].accumulators;
    Accumulators total = take_total(machine, index), own = total;
    if (adds) {
        total = take_partial(machine->plan, index, slot);
        accumulators_merge(&total, &own, set);
    }
    int64_t stride;
    i64 *column = partial_at(machine->plan, index, slot, &stride);
    put_global(column, stride, &total, set);
}

void pxf_cpu_reductions_plan(pxf_cpu_plan *plan)
{
    size_t count = (size_t)plan->stage->reduction_count;
    size_t spares = count > 0 ? SPARE_COUNT * spare_bytes(plan) : 0;
    plan->reductions_at = pxf_cpu_reserve(&plan->frame_size, count * sizeof(reduction_state));
    plan->spares_at = pxf_cpu_reserve(&plan->frame_size, spares);
}

void pxf_cpu_reductions_start(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->reduction_count; i++)
        *state_of(machine, i) = (reduction_state){0};
}

void pxf_cpu_reductions_end_image(const pxf_cpu_machine *machine, int32_t part, bool again)
{
    const pxf_cpu_plan *plan = machine->plan;
    for (int32_t i = 0; i < plan->stage->reduction_count; i++) {
        const pxf_reduction *reduction = &plan->stage->reductions[i];
        if (pxf_cpu_finishes_alone(plan, &reduction->input)) {
            Accumulators total = take_total(machine, i);
            write_results(plan, reduction, machine->image, &total);
        } else if (!spans_images(plan, reduction)) {
            put_partial(machine, i,
                        machine->image * pxf_cpu_tasks_per_image(&plan->partition) + part, again);
        }
    }
}

void pxf_cpu_reductions_end_task(const pxf_cpu_machine *machine, int32_t task)
{
    for (int32_t i = 0; i < machine->plan->stage->reduction_count; i++)
        if (spans_images(machine->plan, &machine->plan->stage->reductions[i]))
            put_partial(machine, i, task, false);
}

static void finish_result(const pxf_cpu_plan *plan, int32_t index, int64_t result)
{
    const pxf_stage *stage = plan->stage;
    const pxf_reduction *reduction = &stage->reductions[index];
    pxf_pool pool = reduction->input.pool;
    int32_t parts = pxf_cpu_tasks_per_image(&plan->partition);
    int64_t members =
        spans_images(plan, reduction) ? plan->partition.groups : pxf_pooled_planes(stage, pool);
    Accumulators total = {0};
    for (int64_t n = 0; n < members * parts; n++) {
        int64_t slot = pxf_plane_of_result(stage, pool, result, n / parts) * parts + n % parts;
        Accumulators next = take_partial(plan, index, slot);
        accumulators_merge(&total, &next, reduction->accumulators);
    }
    write_results(plan, reduction, pxf_plane_of_result(stage, pool, result, 0), &total);
}

void pxf_cpu_reductions_finish(const pxf_cpu_plan *plan)
{
    for (int32_t i = 0; i < plan->stage->reduction_count; i++) {
        const pxf_reduction_input *input = &plan->stage->reductions[i].input;
        int64_t count =
            pxf_cpu_finishes_alone(plan, input) ? 0 : pxf_result_count(plan->stage, input->pool);
        for (int64_t result = 0; result < count; result++)
            finish_result(plan, i, result);
    }
}
