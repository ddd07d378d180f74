/* Windows. The source rows under a strip are evaluated once, into a ring of rows whose ends hold
 * missing samples wherever they reach past the source. So the loops never test for an edge. */
#include "backend/cpu/sampler.h"

#include "portable/window.h"

/* The ring comes after these rows. */
enum { MISSING_ROW, RESULT_ROW, MIRRORED_ROW, RING };

static int step_of(const pxf_sampler *sampler)
{
    return sampler->window == PXF_WINDOW_MEDIAN ? sampler->x.count : 1;
}

static char *row_at(const pxf_cpu_sampling *s, int index)
{
    return (char *)pxf_cpu_in_frame(&s->source, s->plan->ring_at) + index * s->plan->pitch;
}

static bool is_mirrored(const pxf_cpu_sampling *s)
{
    const pxf_taps *x = &s->sampler->x;
    return first_tap(s, x, s->left) > first_tap(s, x, s->left + s->width - 1);
}

void pxf_cpu_window_strip(pxf_cpu_sampling *s)
{
    const union {
        i32 key;
        i64 wide_key;
        f32 real;
        f64 wide_real;
    } missing[2][2] = {{{.key = MISSING_i32}, {.wide_key = MISSING_i64}},
                       {{.real = MISSING_f32}, {.wide_real = MISSING_f64}}};
    int size = s->plan->size, rows = RING + s->plan->ring_rows;
    const void *sample = &missing[s->sampler->window == PXF_WINDOW_BILATERAL][size == sizeof(i64)];
    s->source.loops->copy[size](row_at(s, 0), size, sample, 0, (int)(rows * s->plan->pitch / size));
}

static void evaluate_row(pxf_cpu_sampling *s, char *row, int64_t y)
{
    const pxf_sampler *sampler = s->sampler;
    int64_t first = first_tap(s, &sampler->x, is_mirrored(s) ? s->left + s->width - 1 : s->left);
    int64_t end = first + (int64_t)(s->width - 1) * step_of(sampler) + sampler->x.count;
    end = end < sampler->source_width ? end : sampler->source_width;
    s->source.chunk.ahead_y = 1;
    for (int64_t x = first > 0 ? first : 0, count; x < end; x += count) {
        count = pxf_cpu_clamp(end - x, 1, s->plan->code.chunk);
        pxf_cpu_machine_run(&s->source, x, y, (int)count, 1);
        memcpy(row + (x - first) * s->plan->size, pxf_cpu_samples(&s->source, sampler->values[0]),
               (size_t)(count * s->plan->size));
    }
}

static char *source_row(pxf_cpu_sampling *s, int64_t y)
{
    if (y < 0 || y >= s->sampler->source_height)
        return row_at(s, MISSING_ROW);
    int place = (int)(y % s->plan->ring_rows);
    if (s->held[place] != y)
        evaluate_row(s, row_at(s, RING + place), y);
    s->held[place] = y;
    return row_at(s, RING + place);
}

void pxf_cpu_window_row(pxf_cpu_sampling *s, int64_t y)
{
    const pxf_sampler *sampler = s->sampler;
    char *rows[RING_TAPS];
    for (int tap = 0; tap < sampler->y.count; tap++)
        rows[tap] = source_row(s, (int64_t)first_tap(s, &sampler->y, y) + tap);
    pxf_window_rows in = {rows, sampler->x.count, sampler->y.count, NULL, NULL};
    if (sampler->window == PXF_WINDOW_BILATERAL) {
        in.space = pxf_cpu_samples(&s->source, sampler->values[1]);
        in.range = pxf_cpu_samples(&s->source, sampler->values[2]);
    }

    int size = s->plan->size;
    char *result = s->rows[0] = row_at(s, RESULT_ROW);
    s->source.loops->window[sampler->window][size](result, &in, pxf_blocks_for(s->width));
    if (is_mirrored(s)) {
        s->rows[0] = row_at(s, MIRRORED_ROW);
        s->source.loops->copy[size](s->rows[0], size, result + (s->width - 1) * size, -size,
                                    s->width);
    }
}

/* ---- Planning ---- */

pxf_status pxf_cpu_window_compile(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                                  pxf_cpu_sampler_plan *own)
{
    pxf_cpu_step ends[3];
    for (int32_t n = 0; n < sampler->value_count; n++)
        ends[n] = (pxf_cpu_step){.args = {sampler->values[n]}, .arg_count = 1};
    own->size = (int32_t)pxf_type_size(sampler->program.code[sampler->values[0]].type);
    own->ring_rows = sampler->y.count;
    own->column_bytes = (RING + own->ring_rows) * step_of(sampler) * own->size;
    pxf_cpu_goal goal = {.stage = plan->stage,
                         .loops = plan->loops,
                         .ends = ends,
                         .end_count = sampler->value_count,
                         .longest = sampler->source_width};
    return pxf_cpu_compile(&sampler->program, &goal, &plan->frame_size, &own->code);
}

void pxf_cpu_window_reserve(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                            pxf_cpu_sampler_plan *own)
{
    own->pitch = (plan->strip * step_of(sampler) + PXF_BLOCK) * own->size;
    own->ring_at = pxf_cpu_reserve(&plan->frame_size, own->pitch * (RING + own->ring_rows));
}
