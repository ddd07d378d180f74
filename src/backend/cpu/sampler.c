/* Samplers. The output is walked down strips of columns. Each source row that a strip needs is
 * evaluated in pieces and filtered along x, once, into a ring of rows; a run then blends those. */
#include <stdlib.h>

#include "backend/cpu/machine.h"
#include "base/error.h"

enum {
    RING_TAPS = 32,    /* with more along y, rows are added up as they come, and not kept */
    CACHED_TAPS = 512, /* with more along x, outputs are made one at a time, straight from views */
    STRIP_BYTES = 128 << 10,
    WIDEST_STRIP = 4096,
    SHORTEST_PIECE = 512,
    GROUP = 16,       /* outputs that the filters like to have together */
    WIDEST_GAP = 256, /* source samples between taps that are worth evaluating to save a run */
    VALUE_GROUP = 8,
};

/* Outputs up to `end`, whose taps lie in one run of the source. */
typedef struct piece {
    int32_t end, source_x, length;
    bool overread; /* the filter's slack is not within `length` */
} piece;

typedef struct sampler_state {
    pxf_cpu_machine source;
    const pxf_sampler *sampler;
    const pxf_cpu_sampler_plan *plan;
    int64_t left;
    int width, piece_count;
    int64_t held[RING_TAPS]; /* the source row in each row of the ring, or -1 */

    /* For the current output row. With `blends` false, rows[0] is that row. */
    bool blends;
    char *rows[RING_TAPS];
    union {
        f32 f32[RING_TAPS];
        f64 f64[RING_TAPS];
    } weights;
} sampler_state;

static sampler_state *state_of(const pxf_cpu_machine *machine, int32_t index)
{
    return pxf_cpu_in_frame(machine, machine->plan->samplers[index].state_at);
}

static bool picks(const pxf_sampler *sampler)
{
    return sampler->x.weights < 0;
}

/* Value n, as the loops take it. */
static pxf_ir_value source_value(const pxf_sampler *sampler, bool of_bytes, int32_t n)
{
    return of_bytes ? sampler->program.code[sampler->values[n]].args[0] : sampler->values[n];
}

static int slack_of(const pxf_cpu_sampler_plan *plan)
{
    return plan->of_bytes ? PXF_BYTE_SLACK : 0;
}

static const char *table_entry(const sampler_state *s, int32_t view, int64_t index, int64_t tap)
{
    return pxf_cpu_address(&s->source.plan->places[view], index, 0, tap, s->source.image);
}

static int32_t first_tap(const sampler_state *s, const pxf_taps *taps, int64_t index)
{
    return *(const i32 *)table_entry(s, taps->first, index, 0);
}

static char *ring_row(const sampler_state *s, int64_t index)
{
    char *ring = pxf_cpu_in_frame(&s->source, s->plan->ring_at);
    return ring + index * s->sampler->value_count * s->plan->pitch;
}

/* ---- Along x ---- */

/* How many of `count` outputs go into a piece. */
static int piece_outputs(const sampler_state *s, const i32 *firsts, int count)
{
    int taps = s->sampler->x.count, reach = s->plan->code.run - taps - slack_of(s->plan), taken = 1;
    while (taken < count && abs(firsts[taken] - firsts[0]) <= reach &&
           abs(firsts[taken] - firsts[taken - 1]) <= taps + WIDEST_GAP)
        taken++;
    return taken < count && taken > GROUP ? taken / GROUP * GROUP : taken;
}

/* Leaves `offsets` relative to the start of their pieces. */
static void cut_pieces(sampler_state *s)
{
    i32 *offsets = pxf_cpu_in_frame(&s->source, s->plan->offsets_at);
    piece *pieces = pxf_cpu_in_frame(&s->source, s->plan->pieces_at);
    for (int i = 0; i < s->width; i++)
        offsets[i] = first_tap(s, &s->sampler->x, s->left + i);

    s->piece_count = 0;
    for (int start = 0, end; start < s->width; start = end) {
        end = start + piece_outputs(s, offsets + start, s->width - start);
        int x = offsets[start] < offsets[end - 1] ? offsets[start] : offsets[end - 1];
        int length = abs(offsets[end - 1] - offsets[start]) + s->sampler->x.count;
        int64_t read_to = (int64_t)x + length + slack_of(s->plan);
        /* Whole blocks are read in place, so it pays to take a few more samples. */
        int blocks = pxf_blocks_for(length + slack_of(s->plan)) * PXF_BLOCK;
        if (blocks <= s->sampler->source_width && blocks <= s->plan->code.run) {
            length = blocks;
            x = (int)pxf_cpu_clamp(x, 0, s->sampler->source_width - length);
        }
        for (int i = start; i < end; i++)
            offsets[i] -= x;
        pieces[s->piece_count++] = (piece){end, x, length, read_to > x + length};
    }
}

static void cache_weights(const sampler_state *s)
{
    const pxf_taps *taps = &s->sampler->x;
    int size = s->plan->size;
    char *to = pxf_cpu_in_frame(&s->source, s->plan->weights_at);
    for (int tap = 0; tap < taps->count; tap++, to += s->plan->pitch)
        s->source.loops->copy[size](to, size, table_entry(s, taps->weights, s->left, tap),
                                    s->source.plan->places[taps->weights].x_stride, s->width);
}

/* Values of one size go through a loop together, and share its work on the offsets. */
static void resample_values(const sampler_state *s, char *row, int start, const pxf_span *span)
{
    const pxf_sampler *sampler = s->sampler;
    const pxf_cpu_slot *slots = s->plan->code.slots;
    const pxf_loops *loops = s->source.loops;
    for (int first = 0, count; first < sampler->value_count; first += count) {
        const pxf_ir_value *values = sampler->values + first;
        int size = slots[values[0]].size;
        char *from[VALUE_GROUP];
        for (count = 0; count < VALUE_GROUP && first + count < sampler->value_count &&
                        slots[values[count]].size == size;
             count++)
            from[count] = pxf_cpu_samples(&s->source,
                                          source_value(sampler, s->plan->of_bytes, first + count));
        pxf_resample *resample = picks(sampler)      ? loops->pick[size]
                                 : s->plan->of_bytes ? loops->filter_bytes
                                                     : loops->filter[size];
        resample(row + first * s->plan->pitch + start * size, s->plan->pitch, from, count, span);
    }
}

static void filter_pieces(sampler_state *s, char *row, int64_t y)
{
    const i32 *offsets = pxf_cpu_in_frame(&s->source, s->plan->offsets_at);
    const char *weights = pxf_cpu_in_frame(&s->source, s->plan->weights_at);
    const piece *pieces = pxf_cpu_in_frame(&s->source, s->plan->pieces_at);
    pxf_span span = {.weight_pitch = s->plan->pitch / s->plan->size, .taps = s->sampler->x.count};
    for (int i = 0, start = 0; i < s->piece_count; start = pieces[i++].end) {
        s->source.run.overread = pieces[i].overread;
        pxf_cpu_machine_run(&s->source, pieces[i].source_x, y, pieces[i].length, 1);
        span.offsets = offsets + start;
        span.weights = picks(s->sampler) ? NULL : weights + start * s->plan->size;
        span.count = pieces[i].end - start;
        span.length = pieces[i].length;
        resample_values(s, row, start, &span);
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
/* Carries a sum on through `count` more taps. It starts from -0, which adds nothing, even to -0. */
#define ADD_TAPS(T)                                                                           \
    static void add_taps_##T(void *sum, bool first, const void *samples, const char *weights, \
                             int64_t stride, int count)                                       \
    {                                                                                         \
        T total = first ? (T)-0.0 : *(T *)sum;                                                \
        for (int tap = 0; tap < count; tap++)                                                 \
            total += *(const T *)(weights + tap * stride) * ((const T *)samples)[tap];        \
        *(T *)sum = total;                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)
ADD_TAPS(f32)
ADD_TAPS(f64)

static void filter_long(sampler_state *s, char *row, int64_t y)
{
    const pxf_taps *taps = &s->sampler->x;
    int64_t stride = s->source.plan->places[taps->weights].channel_stride;
    for (int i = 0; i < s->width; i++) {
        for (int tap = 0, count; tap < taps->count; tap += count) {
            count = (int)pxf_cpu_clamp(taps->count - tap, 1, s->plan->code.run);
            pxf_cpu_machine_run(&s->source, first_tap(s, taps, s->left + i) + tap, y, count, 1);
            for (int value = 0; value < s->sampler->value_count; value++)
                (s->plan->size == sizeof(f32) ? add_taps_f32 : add_taps_f64)(
                    row + value * s->plan->pitch + i * s->plan->size, tap == 0,
                    pxf_cpu_samples(&s->source, s->sampler->values[value]),
                    table_entry(s, taps->weights, s->left + i, tap), stride, count);
        }
    }
}

static void filter_row(sampler_state *s, char *row, int64_t y, int64_t next_y)
{
    s->source.run.ahead_y = next_y - y;
    if (s->sampler->x.count > CACHED_TAPS)
        filter_long(s, row, y);
    else
        filter_pieces(s, row, y);
}

/* ---- Along y ---- */

static void set_weight(sampler_state *s, int place, int64_t y, int tap)
{
    const char *weight = table_entry(s, s->sampler->y.weights, y, tap);
    if (s->plan->size == sizeof(f32))
        s->weights.f32[place] = *(const f32 *)weight;
    else
        s->weights.f64[place] = *(const f64 *)weight;
}

/* The first source row that output row `y` needs and the one before it did not. */
static int64_t next_new_row(const sampler_state *s, int64_t y, int64_t first)
{
    if (y >= s->source.plan->stage->height)
        return first;
    int64_t next = first_tap(s, &s->sampler->y, y), end = first + s->sampler->y.count;
    return next >= first && next < end ? end : next;
}

static void fill_ring(sampler_state *s, int64_t y)
{
    int taps = s->sampler->y.count, first = first_tap(s, &s->sampler->y, y);
    for (int tap = 0, place = first % taps; tap < taps; tap++) {
        s->rows[tap] = ring_row(s, place);
        if (s->held[place] != first + tap)
            filter_row(s, s->rows[tap], first + tap,
                       tap + 1 < taps ? first + tap + 1 : next_new_row(s, y + 1, first));
        s->held[place] = first + tap;
        if (s->blends)
            set_weight(s, tap, y, tap);
        place = place + 1 < taps ? place + 1 : 0;
    }
}

/* The sum so far is blended with each new row, at a weight of exactly 1. */
static void accumulate_rows(sampler_state *s, int64_t y)
{
    int first = first_tap(s, &s->sampler->y, y);
    char *sum = s->rows[0] = ring_row(s, 0);
    s->rows[1] = ring_row(s, 1);
    for (int tap = 0; tap < s->sampler->y.count; tap++) {
        int place = tap > 0;
        if (s->plan->size == sizeof(f32))
            s->weights.f32[0] = 1;
        else
            s->weights.f64[0] = 1;
        set_weight(s, place, y, tap);
        filter_row(s, s->rows[place], first + tap, first + tap + 1);
        for (ptrdiff_t at = 0; at < s->sampler->value_count * s->plan->pitch; at += s->plan->pitch)
            s->source.loops->blend[s->plan->size](sum + at, s->rows, at, &s->weights, place + 1,
                                                  pxf_blocks_for(s->width));
    }
}

/* ---- What the walk calls ---- */

void pxf_cpu_sample(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const sampler_state *s = state_of(machine, step->index);
    ptrdiff_t offset = step->channel * s->plan->pitch + (machine->run.x - s->left) * step->size;
    pxf_operand *out = &machine->values[step->outs[0]];
    if (s->blends)
        machine->loops->blend[step->size](out->at, s->rows, offset, &s->weights,
                                          s->sampler->y.count, machine->run.blocks);
    else
        out->at = s->rows[0] + offset;
}

void pxf_cpu_samplers_row(const pxf_cpu_machine *machine, int64_t y)
{
    for (int32_t i = 0; i < machine->plan->sampler_count; i++) {
        sampler_state *s = state_of(machine, i);
        if (s->sampler->y.count > RING_TAPS)
            accumulate_rows(s, y);
        else
            fill_ring(s, y);
    }
}

void pxf_cpu_samplers_strip(const pxf_cpu_machine *machine, int64_t left, int width)
{
    for (int32_t i = 0; i < machine->plan->sampler_count; i++) {
        sampler_state *s = state_of(machine, i);
        const pxf_taps *taps = &s->sampler->x;
        const pxf_cpu_place *places = machine->plan->places;
        bool same_taps = s->left == left && s->width == width &&
                         places[taps->first].image_stride == 0 &&
                         (picks(s->sampler) || places[taps->weights].image_stride == 0);
        pxf_cpu_machine_seek(&s->source, machine->image);
        s->left = left;
        s->width = width;
        for (int row = 0; row < s->plan->ring_rows; row++)
            s->held[row] = -1;
        if (same_taps || taps->count > CACHED_TAPS)
            continue;
        cut_pieces(s);
        if (!picks(s->sampler))
            cache_weights(s);
    }
}

void pxf_cpu_samplers_start(const pxf_cpu_machine *machine)
{
    const pxf_cpu_plan *plan = machine->plan;
    for (int32_t i = 0; i < plan->sampler_count; i++) {
        sampler_state *s = state_of(machine, i);
        s->sampler = &plan->stage->samplers[i];
        s->plan = &plan->samplers[i];
        s->left = s->width = 0;
        s->blends = !picks(s->sampler) && s->sampler->y.count <= RING_TAPS;
        pxf_cpu_machine_start(&s->source, plan, &s->plan->code, machine->frame, machine->wishes);
    }
}

/* ---- Planning ---- */

static bool filters_bytes(const pxf_cpu_plan *plan, const pxf_sampler *sampler)
{
    if (!plan->loops->filter_bytes || picks(sampler) || sampler->x.count > CACHED_TAPS ||
        sampler->source_width > PXF_BYTE_STEP * (int64_t)plan->stage->width)
        return false;
    const pxf_ir_instr *code = sampler->program.code;
    for (int32_t n = 0; n < sampler->value_count; n++) {
        const pxf_ir_instr *instr = &code[sampler->values[n]];
        if (instr->op != PXF_IR_CONVERT || instr->type != PXF_F32 ||
            code[instr->args[0]].type > PXF_U8)
            return false;
    }
    return true;
}

static pxf_status compile_source(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                                 pxf_cpu_sampler_plan *own)
{
    own->of_bytes = filters_bytes(plan, sampler);
    pxf_cpu_step *ends = calloc((size_t)sampler->value_count, sizeof *ends);
    if (!ends)
        return PXF_OUT_OF_MEMORY();
    for (int32_t i = 0; i < sampler->value_count; i++)
        ends[i] = (pxf_cpu_step){.args = {source_value(sampler, own->of_bytes, i)}, .arg_count = 1};

    int64_t step = sampler->source_width / plan->stage->width + 1, taps = sampler->x.count;
    int64_t group = taps + GROUP * pxf_cpu_clamp(step, 1, taps + WIDEST_GAP);
    pxf_cpu_goal goal = {.stage = plan->stage,
                         .loops = plan->loops,
                         .ends = ends,
                         .end_count = sampler->value_count,
                         .shortest =
                             taps > CACHED_TAPS || group < SHORTEST_PIECE ? SHORTEST_PIECE : group,
                         .longest = sampler->source_width};
    pxf_status status = pxf_cpu_compile(&sampler->program, &goal, &plan->frame_size, &own->code);
    free(ends);
    return status;
}

/* Rows of the strip's width that hold weights. */
static int64_t weight_rows(const pxf_sampler *sampler)
{
    return picks(sampler) || sampler->x.count > CACHED_TAPS ? 0 : sampler->x.count;
}

pxf_status pxf_cpu_samplers_plan(pxf_cpu_plan *plan)
{
    int64_t column_bytes = sizeof(i32);
    for (int32_t i = 0; i < plan->sampler_count; i++) {
        const pxf_sampler *sampler = &plan->stage->samplers[i];
        pxf_cpu_sampler_plan *own = &plan->samplers[i];
        PXF_TRY(compile_source(plan, sampler, own));
        for (int32_t n = 0; n < sampler->value_count; n++)
            if (own->code.slots[sampler->values[n]].size > own->size)
                own->size = own->code.slots[sampler->values[n]].size;
        own->ring_rows = sampler->y.count > RING_TAPS ? 2 : sampler->y.count;
        column_bytes += (own->ring_rows * sampler->value_count + weight_rows(sampler)) * own->size;
    }
    int64_t strip = pxf_cpu_clamp(STRIP_BYTES / column_bytes, 1, WIDEST_STRIP);
    plan->strip = pxf_blocks_for((int)pxf_cpu_clamp(strip, 1, plan->stage->width)) * PXF_BLOCK;

    size_t *frame = &plan->frame_size;
    for (int32_t i = 0; i < plan->sampler_count; i++) {
        const pxf_sampler *sampler = &plan->stage->samplers[i];
        pxf_cpu_sampler_plan *own = &plan->samplers[i];
        own->pitch = plan->strip * own->size + 64; /* rows 4 KiB apart would share cache sets */
        size_t pitch = (size_t)own->pitch;
        own->state_at = pxf_cpu_reserve(frame, sizeof(sampler_state));
        own->ring_at = pxf_cpu_reserve(frame, pitch * own->ring_rows * sampler->value_count);
        own->weights_at = pxf_cpu_reserve(frame, pitch * weight_rows(sampler));
        own->offsets_at = pxf_cpu_reserve(frame, plan->strip * sizeof(i32));
        own->pieces_at = pxf_cpu_reserve(frame, plan->strip * sizeof(piece));
    }
    return PXF_OK;
}
