/* Samplers. The output is walked down strips of columns. Each source row that a strip needs is
 * evaluated in pieces and filtered along x, once, into a ring of rows (filter.c). A run then blends
 * those along y (sampler.c). Windows have a ring of their own kind (window.c). */
#ifndef PXF_BACKEND_CPU_SAMPLER_H
#define PXF_BACKEND_CPU_SAMPLER_H

#include "backend/cpu/machine.h"

enum {
    RING_TAPS = 32,    /* with more along y, rows are added up as they come, and not kept */
    CACHED_TAPS = 512, /* with more along x, outputs are made one at a time, straight from views */
};

/* One thread's state for one sampler. */
typedef struct pxf_cpu_sampling {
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
} pxf_cpu_sampling;

static inline const char *table_entry(const pxf_cpu_sampling *s, int32_t view, int64_t index,
                                      int64_t tap)
{
    return pxf_cpu_address(&s->source.plan->views[view], index, 0, tap, s->source.image);
}

static inline int32_t first_tap(const pxf_cpu_sampling *s, const pxf_taps *taps, int64_t index)
{
    return *(const i32 *)table_entry(s, taps->first, index, 0);
}

/* ---- filter.c ---- */

/* Compiles the source program, and fills in `own` as far as `column_bytes`. */
pxf_status pxf_cpu_filter_compile(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                                  pxf_cpu_sampler_plan *own);
/* The rest of it, once the strip is chosen. */
void pxf_cpu_filter_reserve(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                            pxf_cpu_sampler_plan *own);

/* Reads the taps of the current strip. */
void pxf_cpu_filter_strip(pxf_cpu_sampling *s);
/* Filters source row `y` into a row of the ring. `next_y` is the one that will follow. */
void pxf_cpu_filter_row(pxf_cpu_sampling *s, char *row, int64_t y, int64_t next_y);

/* ---- window.c, likewise ---- */

pxf_status pxf_cpu_window_compile(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                                  pxf_cpu_sampler_plan *own);
void pxf_cpu_window_reserve(pxf_cpu_plan *plan, const pxf_sampler *sampler,
                            pxf_cpu_sampler_plan *own);
void pxf_cpu_window_strip(pxf_cpu_sampling *s);
/* Leaves output row `y` in rows[0]. */
void pxf_cpu_window_row(pxf_cpu_sampling *s, int64_t y);

#endif
