/* A sampler along x. A source row is evaluated a piece at a time, and each piece is filtered while
 * it is in the cache. */
#include <stdlib.h>

#include "backend/cpu/sampler.h"
#include "base/error.h"

enum {
    SHORTEST_PIECE = 512,
    GROUP = 16,       /* outputs that the loops like to have together */
    WIDEST_GAP = 256, /* source samples between taps that are worth evaluating to save a chunk */
    VALUE_GROUP = 8,
};

/* Outputs up to `end`, whose taps lie in one chunk of the source. */
typedef struct piece {
    int32_t end, source_x, length;
    bool overread; /* the filter's slack is not within `length` */
} piece;

/* ---- A strip ---- */

/* How many of `count` outputs go into a piece. */
static int piece_outputs(const pxf_cpu_sampling *s, const i32 *firsts, int count)
{
    int taps = s->sampler->x.count, reach = s->plan->code.chunk - taps - s->plan->slack, taken = 1;
    while (taken < count && abs(firsts[taken] - firsts[0]) <= reach &&
           abs(firsts[taken] - firsts[taken - 1]) <= taps + WIDEST_GAP)
        taken++;
    return taken < count && taken > GROUP ? taken / GROUP * GROUP : taken;
}

/* Leaves `offsets` relative to the start of their pieces. */
static void cut_pieces(pxf_cpu_sampling *s)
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
        int64_t read_to = (int64_t)x + length + s->plan->slack;
        /* Whole blocks are read in place, so it pays to take a few more samples. */
        int blocks = pxf_blocks_for(length + s->plan->slack) * PXF_BLOCK;
        if (blocks <= s->sampler->source_width && blocks <= s->plan->code.chunk) {
            length = blocks;
            x = (int)pxf_cpu_clamp(x, 0, s->sampler->source_width - length);
        }
        for (int i = start; i < end; i++)
            offsets[i] -= x;
        pieces[s->piece_count++] = (piece){end, x, length, read_to > x + length};
    }
}

static void cache_weights(const pxf_cpu_sampling *s)
{
    const pxf_taps *taps = &s->sampler->x;
    int size = s->plan->size;
    char *to = pxf_cpu_in_frame(&s->source, s->plan->weights_at);
    for (int tap = 0; tap < taps->count; tap++, to += s->plan->pitch)
        s->source.loops->copy[size](to, size, table_entry(s, taps->weights, s->left, tap),
                                    s->source.plan->views[taps->weights].x_stride, s->width);
}

void pxf_cpu_filter_strip(pxf_cpu_sampling *s)
{
    if (s->sampler->x.count > CACHED_TAPS)
        return;
    cut_pieces(s);
    if (!pxf_sampler_picks(s->sampler))
        cache_weights(s);
}

/* ---- A row ---- */

/* Values that take the same loop go through it together, and share its work on the offsets. */
static void resample_values(const pxf_cpu_sampling *s, char *row, int start,
                            const pxf_cpu_span *span)
{
    const pxf_cpu_input *inputs = s->plan->inputs;
    for (int first = 0, end = 0, count = s->sampler->value_count; first < count; first = end) {
        char *from[VALUE_GROUP];
        for (; end < count && end - first < VALUE_GROUP && inputs[end].loop == inputs[first].loop;
             end++)
            from[end - first] = pxf_cpu_samples(&s->source, inputs[end].value);
        inputs[first].loop(row + first * s->plan->pitch + start * inputs[first].size,
                           s->plan->pitch, from, end - first, span);
    }
}

static void filter_pieces(pxf_cpu_sampling *s, char *row, int64_t y)
{
    const i32 *offsets = pxf_cpu_in_frame(&s->source, s->plan->offsets_at);
    const char *weights = pxf_cpu_in_frame(&s->source, s->plan->weights_at);
    const piece *pieces = pxf_cpu_in_frame(&s->source, s->plan->pieces_at);
    pxf_cpu_span span = {.weight_pitch = s->plan->pitch / s->plan->size,
                         .taps = s->sampler->x.count};
    for (int i = 0, start = 0; i < s->piece_count; start = pieces[i++].end) {
        s->source.chunk.overread = pieces[i].overread;
        pxf_cpu_machine_run(&s->source, pieces[i].source_x, y, pieces[i].length, 1);
        span.offsets = offsets + start;
        span.weights = pxf_sampler_picks(s->sampler) ? NULL : weights + start * s->plan->size;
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

static void filter_long(pxf_cpu_sampling *s, char *row, int64_t y)
{
    const pxf_taps *taps = &s->sampler->x;
    int64_t stride = s->source.plan->views[taps->weights].channel_stride;
    for (int i = 0; i < s->width; i++) {
        for (int tap = 0, count; tap < taps->count; tap += count) {
            count = (int)pxf_cpu_clamp(taps->count - tap, 1, s->plan->code.chunk);
            pxf_cpu_machine_run(&s->source, first_tap(s, taps, s->left + i) + tap, y, count, 1);
            for (int value = 0; value < s->sampler->value_count; value++)
                (s->plan->size == sizeof(f32) ? add_taps_f32 : add_taps_f64)(
                    row + value * s->plan->pitch + i * s->plan->size, tap == 0,
                    pxf_cpu_samples(&s->source, s->sampler->values[value]),
                    table_entry(s, taps->weights, s->left + i, tap), stride, count);
        }
    }
}

void pxf_cpu_filter_row(pxf_cpu_sampling *s, char *row, int64_t y, int64_t next_y)
{
    s->source.chunk.ahead_y = next_y - y;
    if (s->sampler->x.count > CACHED_TAPS)
        filter_long(s, row, y);
    else
        filter_pieces(s, row, y);
}

/* ---- Planning ---- */

static pxf_cpu_input input_for(const pxf_cpu_plan *plan, const pxf_sampler *sampler, int32_t n)
{
    const pxf_ir_instr *code = sampler->program.code, *instr = &code[sampler->values[n]];
    int32_t size = (int32_t)pxf_type_size(instr->type);
    if (pxf_sampler_picks(sampler))
        return (pxf_cpu_input){plan->loops->pick[size], sampler->values[n], size};
    bool of_byte = instr->op == PXF_IR_CONVERT && instr->type == PXF_F32 &&
                   code[instr->args[0]].type <= PXF_U8;
    if (of_byte && plan->loops->filter_bytes && sampler->x.count > 1 &&
        sampler->x.count <= CACHED_TAPS &&
        sampler->source_width <= PXF_BYTE_STEP * (int64_t)plan->stage->width)
        return (pxf_cpu_input){plan->loops->filter_bytes, instr->args[0], size};
    return (pxf_cpu_input){plan->loops->filter[size], sampler->values[n], size};
}

/* Rows of the strip's width that hold weights. */
static int64_t weight_rows(const pxf_sampler *sampler)
{
    return pxf_sampler_picks(sampler) || sampler->x.count > CACHED_TAPS ? 0 : sampler->x.count;
}

pxf_status pxf_cpu_filter_compile(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                                  pxf_cpu_sampler_plan *own)
{
    own->inputs = calloc((size_t)sampler->value_count, sizeof *own->inputs);
    pxf_cpu_step *ends = own->inputs ? calloc((size_t)sampler->value_count, sizeof *ends) : NULL;
    if (!ends)
        return PXF_OUT_OF_MEMORY();
    for (int32_t n = 0; n < sampler->value_count; n++) {
        pxf_cpu_input input = own->inputs[n] = input_for(plan, sampler, n);
        own->size = input.size > own->size ? input.size : own->size;
        own->slack = input.loop == plan->loops->filter_bytes ? PXF_BYTE_SLACK : own->slack;
        ends[n] = (pxf_cpu_step){.args = {input.value}, .arg_count = 1};
    }
    own->ring_rows = sampler->y.count > RING_TAPS ? 2 : sampler->y.count;
    own->column_bytes = (own->ring_rows * sampler->value_count + weight_rows(sampler)) * own->size +
                        (int64_t)sizeof(i32);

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

void pxf_cpu_filter_reserve(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                            pxf_cpu_sampler_plan *own)
{
    own->pitch = plan->strip * own->size + 64; /* rows 4 KiB apart would share cache sets */
    own->ring_at =
        pxf_cpu_reserve(&plan->frame_size, own->pitch * own->ring_rows * sampler->value_count);
    own->weights_at = pxf_cpu_reserve(&plan->frame_size, own->pitch * weight_rows(sampler));
    own->offsets_at = pxf_cpu_reserve(&plan->frame_size, plan->strip * sizeof(i32));
    own->pieces_at = pxf_cpu_reserve(&plan->frame_size, plan->strip * sizeof(piece));
}
