/* Sums and extrema of many packed channels, which need not be taken apart; see whole_pixels.c.
 *
 * A chunk is cut into rows of a few whole pixels, which are folded onto one another as the lines
 * along an axis are. Each lane of that row then has the same channel every time. */
#include "backend/cpu/reduction.h"
#include "portable/statistics.h"

enum { FEWEST_LANES = 256, MOST_LANES = 2 * FEWEST_LANES };

/* One thread's accumulators for one reduction. The extrema have the type of the samples. */
typedef struct lanes {
    _Alignas(PXF_CACHE_LINE) char extrema[2][MOST_LANES * sizeof(f32)];
    Number sums[MOST_LANES];
    i64 counts[MOST_LANES]; /* of the rows that are ragged, or have holes */
    i64 whole_rows;
    bool needs_count; /* or else only whether that is 0, which an extremum shows */
} lanes;

/* A bool is 0 or 1, and so is a u8 too. */
static pxf_type sample_type(const pxf_stage *stage, const pxf_reduction *reduction)
{
    return type_of(stage, reduction) == PXF_BOOL ? PXF_U8 : type_of(stage, reduction);
}

bool pxf_cpu_reduces_in_lanes(const pxf_stage *stage, const pxf_reduction *reduction)
{
    const u32 known = ACC_COUNT | ACC_SUM | ACC_EXACT_SUM | ACC_MIN | ACC_MAX | ACC_INTEGERS;
    pxf_type type = sample_type(stage, reduction);
    return (type == PXF_U8 || type == PXF_U16 || type == PXF_F32) &&
           !(reduction->accumulators & ~known) && reduction->input.masks[0] == PXF_IR_NONE;
}

size_t pxf_cpu_lanes_size(const pxf_stage *stage)
{
    return (size_t)stage->reduction_count * sizeof(lanes);
}

static lanes *lanes_of(const pxf_cpu_machine *machine, int32_t index)
{
    return (lanes *)pxf_cpu_in_frame(machine, machine->plan->lanes_at) + index;
}

static int lane_count(const pxf_cpu_machine *machine)
{
    int count = machine->code->channels;
    while (count < FEWEST_LANES)
        count *= 2;
    return count;
}

static bool gives_only_extrema(const pxf_reduction *reduction)
{
    bool only = true;
    for (int32_t i = 0; i < reduction->results.count; i++) {
        u32 kind = reduction->results.kinds[i];
        only &= kind == RESULT_MIN || kind == RESULT_MAX || kind == RESULT_LINF;
    }
    return only;
}

void pxf_cpu_lanes_start(const pxf_cpu_machine *machine)
{
    const pxf_stage *stage = machine->plan->stage;
    int count = lane_count(machine);
    for (int32_t i = 0; i < stage->reduction_count; i++) {
        lanes *own = lanes_of(machine, i);
        pxf_type type = sample_type(stage, &stage->reductions[i]);
        for (int n = 0; n < 2; n++)
            pxf_cpu_fill(machine, own->extrema[n], type,
                         pxf_fold_start((pxf_combiner)(PXF_COMBINE_MIN + n), type), count);
        memset(own->sums, 0, (size_t)count * sizeof *own->sums);
        memset(own->counts, 0, (size_t)count * sizeof *own->counts);
        own->whole_rows = 0;
        own->needs_count = type != PXF_F32 || !gives_only_extrema(&stage->reductions[i]);
    }
}

/* Adds the sums of those rows, and tells whether they may have holes. */
static bool add_sums(const pxf_loops *loops, pxf_type type, lanes *own, pxf_cpu_terms terms,
                     int count)
{
    bool holes = false;
    if (type == PXF_F32) {
        f64 sums[MOST_LANES];
        terms.may_have_holes = &holes;
        loops->combine_finite[PXF_COMBINE_SUM](sums, &terms, count);
        for (int i = 0; i < count; i++)
            own->sums[i].f += sums[i];
    } else {
        u32 sums[MOST_LANES];
        (type == PXF_U8 ? loops->long_sum_of_bytes : loops->widening_sum[PXF_U16].row)(sums, &terms,
                                                                                       count);
        for (int i = 0; i < count; i++)
            own->sums[i].i += sums[i];
    }
    return holes;
}

/* Takes in `count` samples of each of the rows. rows[-1] is room for one more. */
static void add_rows(const input_chunk *p, lanes *own, char **rows, int row_count, int count)
{
    const pxf_loops *loops = p->machine->loops;
    pxf_type type = p->type == PXF_BOOL ? PXF_U8 : p->type;
    pxf_cpu_terms terms = {rows, row_count, row_count,
                           .ahead = (uintptr_t)p->machine->chunk.count * (uintptr_t)p->size};
    bool holes = p->set & (ACC_SUM | ACC_EXACT_SUM) ? add_sums(loops, type, own, terms, count)
                                                    : type == PXF_F32 && own->needs_count;
    if (holes) {
        i32 counts[MOST_LANES];
        loops->count_finite(counts, &terms, count);
        for (int i = 0; i < count; i++)
            own->counts[i] += counts[i];
    } else if (count == lane_count(p->machine)) {
        own->whole_rows += row_count;
    } else {
        for (int i = 0; i < count; i++)
            own->counts[i] += row_count;
    }
    for (pxf_combiner by = PXF_COMBINE_MIN; by <= PXF_COMBINE_MAX; by++) {
        if (!(p->set & (by == PXF_COMBINE_MIN ? ACC_MIN : ACC_MAX)))
            continue;
        rows[-1] = own->extrema[by - PXF_COMBINE_MIN];
        (type == PXF_F32 ? loops->combine_finite[by] : loops->combine[by][type].row)(
            rows[-1],
            &(pxf_cpu_terms){rows - 1, row_count + 1, row_count + 1, .ahead = terms.ahead}, count);
    }
}

void pxf_cpu_accumulate_lanes(const input_chunk *p, int32_t index)
{
    char *room[2 + PXF_LONGEST_CHUNK / FEWEST_LANES], **rows = room + 1;
    int count = lane_count(p->machine), whole = p->machine->chunk.count / count;
    for (int row = 0; row <= whole; row++)
        rows[row] = (char *)p->samples + (ptrdiff_t)row * count * p->size;
    if (whole > 0)
        add_rows(p, lanes_of(p->machine, index), rows, whole, count);
    if (p->machine->chunk.count > whole * count)
        add_rows(p, lanes_of(p->machine, index), rows + whole, 1,
                 p->machine->chunk.count - whole * count);
    p->machine->prefetches->head = p->machine->prefetches->tail; /* those loops do their own */
}

static f64 sample_at(const char *samples, pxf_type type, int index)
{
    return type == PXF_U8    ? (f64)((const u8 *)samples)[index]
           : type == PXF_U16 ? (f64)((const u16 *)samples)[index]
                             : (f64)((const f32 *)samples)[index];
}

static Accumulators total_of(const lanes *own, pxf_type type, int channel, int channels, int count)
{
    Accumulators total = {0};
    f64 low = INFINITY, high = -INFINITY;
    for (int i = channel; i < count; i += channels) {
        f64 least = sample_at(own->extrema[0], type, i),
            greatest = sample_at(own->extrema[1], type, i);
        low = least < low ? least : low;
        high = greatest > high ? greatest : high;
        total.count += own->whole_rows + own->counts[i];
        if (type == PXF_F32)
            total.sum += own->sums[i].f;
        else
            total.exact_sum += (u64)own->sums[i].i;
    }
    if (!own->needs_count)
        total.count = isfinite(low) || isfinite(high);
    total.min = type == PXF_F32 ? number_of_f64(low) : number_of_i64((i64)low);
    total.max = type == PXF_F32 ? number_of_f64(high) : number_of_i64((i64)high);
    return total;
}

void pxf_cpu_lanes_end(pxf_cpu_machine *machine, int32_t part)
{
    const pxf_stage *stage = machine->plan->stage;
    int64_t first = machine->image;
    for (int channel = 0; stage->reduction_count > 0 && channel < stage->channels; channel++) {
        for (int32_t i = 0; i < stage->reduction_count; i++)
            state_of(machine, i)->total =
                total_of(lanes_of(machine, i), sample_type(stage, &stage->reductions[i]), channel,
                         stage->channels, lane_count(machine));
        machine->image = first + channel;
        pxf_cpu_reductions_end_image(machine, part, false);
    }
    machine->image = first;
}
