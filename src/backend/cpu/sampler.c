/* A sampler along y: the ring of filtered rows, and the step that blends them. */
#include "backend/cpu/sampler.h"

#include "base/error.h"

enum { STRIP_BYTES = 128 << 10, WIDEST_STRIP = 4096 };

static pxf_cpu_sampling *state_of(const pxf_cpu_machine *machine, int32_t index)
{
    return pxf_cpu_in_frame(machine, machine->plan->samplers[index].state_at);
}

static char *ring_row(const pxf_cpu_sampling *s, int64_t index)
{
    char *ring = pxf_cpu_in_frame(&s->source, s->plan->ring_at);
    return ring + index * s->sampler->value_count * s->plan->pitch;
}

static void set_weight(pxf_cpu_sampling *s, int place, int64_t y, int tap)
{
    const char *weight = table_entry(s, s->sampler->y.weights, y, tap);
    if (s->plan->size == sizeof(f32))
        s->weights.f32[place] = *(const f32 *)weight;
    else
        s->weights.f64[place] = *(const f64 *)weight;
}

/* The first source row that output row `y` needs and the one before it did not. */
static int64_t next_new_row(const pxf_cpu_sampling *s, int64_t y, int64_t first)
{
    if (y >= s->source.plan->stage->height)
        return first;
    int64_t next = first_tap(s, &s->sampler->y, y), end = first + s->sampler->y.count;
    return next >= first && next < end ? end : next;
}

static void fill_ring(pxf_cpu_sampling *s, int64_t y)
{
    int taps = s->sampler->y.count, first = first_tap(s, &s->sampler->y, y);
    for (int tap = 0, place = first % taps; tap < taps; tap++) {
        s->rows[tap] = ring_row(s, place);
        if (s->held[place] != first + tap)
            pxf_cpu_filter_row(s, s->rows[tap], first + tap,
                               tap + 1 < taps ? first + tap + 1 : next_new_row(s, y + 1, first));
        s->held[place] = first + tap;
        if (s->blends)
            set_weight(s, tap, y, tap);
        place = place + 1 < taps ? place + 1 : 0;
    }
}

/* The sum so far is blended with each new row, at a weight of exactly 1. */
static void accumulate_rows(pxf_cpu_sampling *s, int64_t y)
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
        pxf_cpu_filter_row(s, s->rows[place], first + tap, first + tap + 1);
        for (ptrdiff_t at = 0; at < s->sampler->value_count * s->plan->pitch; at += s->plan->pitch)
            s->source.loops->blend[s->plan->size](sum + at, s->rows, at, &s->weights, place + 1,
                                                  pxf_blocks_for(s->width));
    }
}

/* ---- What the walk calls ---- */

void pxf_cpu_sample(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_sampling *s = state_of(machine, step->index);
    ptrdiff_t offset = step->channel * s->plan->pitch + (machine->chunk.x - s->left) * step->size;
    pxf_cpu_operand *out = &machine->values[step->outs[0]];
    if (s->blends)
        machine->loops->blend[step->size](out->at, s->rows, offset, &s->weights,
                                          s->sampler->y.count, machine->chunk.blocks);
    else
        out->at = s->rows[0] + offset;
}

void pxf_cpu_samplers_row(const pxf_cpu_machine *machine, int64_t y)
{
    for (int32_t i = 0; i < machine->plan->sampler_count; i++) {
        pxf_cpu_sampling *s = state_of(machine, i);
        if (s->sampler->window)
            pxf_cpu_window_row(s, y);
        else if (s->sampler->y.count > RING_TAPS)
            accumulate_rows(s, y);
        else
            fill_ring(s, y);
    }
}

void pxf_cpu_samplers_strip(const pxf_cpu_machine *machine, int64_t left, int width)
{
    for (int32_t i = 0; i < machine->plan->sampler_count; i++) {
        pxf_cpu_sampling *s = state_of(machine, i);
        const pxf_taps *taps = &s->sampler->x;
        const pxf_cpu_view *views = machine->plan->views;
        bool same_taps = s->left == left && s->width == width &&
                         views[taps->first].image_stride == 0 &&
                         (taps->weights < 0 || views[taps->weights].image_stride == 0);
        pxf_cpu_machine_seek(&s->source, machine->image);
        s->left = left;
        s->width = width;
        for (int row = 0; row < s->plan->ring_rows; row++)
            s->held[row] = -1;
        if (!same_taps)
            (s->sampler->window ? pxf_cpu_window_strip : pxf_cpu_filter_strip)(s);
    }
}

void pxf_cpu_samplers_start(const pxf_cpu_machine *machine)
{
    const pxf_cpu_plan *plan = machine->plan;
    for (int32_t i = 0; i < plan->sampler_count; i++) {
        pxf_cpu_sampling *s = state_of(machine, i);
        s->sampler = &plan->stage->samplers[i];
        s->plan = &plan->samplers[i];
        s->left = s->width = 0;
        s->blends = s->sampler->y.weights >= 0 && s->sampler->y.count <= RING_TAPS;
        pxf_cpu_machine_start(&s->source, plan, &s->plan->code, machine->frame,
                              machine->prefetches);
    }
}

/* ---- Planning ---- */

pxf_status pxf_cpu_samplers_plan(pxf_cpu_plan *plan)
{
    int64_t column_bytes = 0;
    for (int32_t i = 0; i < plan->sampler_count; i++) {
        const pxf_sampler *sampler = &plan->stage->samplers[i];
        pxf_cpu_sampler_plan *own = &plan->samplers[i];
        PXF_TRY((sampler->window ? pxf_cpu_window_compile : pxf_cpu_filter_compile)(plan, sampler,
                                                                                    own));
        column_bytes += own->column_bytes;
    }
    int64_t strip = pxf_cpu_clamp(STRIP_BYTES / (column_bytes + 1), 1, WIDEST_STRIP);
    plan->strip = pxf_blocks_for((int)pxf_cpu_clamp(strip, 1, plan->stage->width)) * PXF_BLOCK;

    for (int32_t i = 0; i < plan->sampler_count; i++) {
        const pxf_sampler *sampler = &plan->stage->samplers[i];
        pxf_cpu_sampler_plan *own = &plan->samplers[i];
        own->state_at = pxf_cpu_reserve(&plan->frame_size, sizeof(pxf_cpu_sampling));
        (sampler->window ? pxf_cpu_window_reserve : pxf_cpu_filter_reserve)(plan, sampler, own);
    }
    return PXF_OK;
}
