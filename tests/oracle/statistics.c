/* Statistics: gather the finite samples of each result into a list, then count, add or sort it. */
#include <stdlib.h>

#include "oracle/rules.h"

typedef struct group {
    long double *samples; /* the finite ones, in order */
    int64_t count, nan, inf, nonzero, in_range;
    long double min, max;
    pxf_oracle_place argmin, argmax;
} group;

static void add_sample(group *g, const pxf_oracle_call *call, pxf_oracle_place place)
{
    const pxf_oracle_value *const *in = call->operands;
    long double x = pxf_oracle_at(in[0], place);
    g->nan += isnan(x) != 0;
    g->inf += isinf(x) != 0;
    g->nonzero += x != 0;
    if (!isfinite(x))
        return;
    if (g->count == 0 || x < g->min) {
        g->min = x + 0; /* which turns -0 into +0 */
        g->argmin = place;
    }
    if (g->count == 0 || x > g->max) {
        g->max = x + 0;
        g->argmax = place;
    }
    if (call->op == DO_COUNT_IN_RANGE)
        g->in_range += x >= pxf_oracle_compared(in[1], in[0], place) &&
                       x <= pxf_oracle_compared(in[2], in[0], place);
    if (call->op == DO_FRACTION_BELOW)
        g->in_range += x < pxf_oracle_compared(in[1], in[0], place);
    g->samples[g->count++] = x;
}

/* The samples of `grid` that count toward one place of `result`. */
static group gather(const pxf_oracle_call *call, const pxf_oracle_value *grid, pxf_shape result,
                    pxf_oracle_place wanted)
{
    const pxf_oracle_value *mask = call->operands[MASK_SLOT];
    pxf_oracle_place nowhere = {-1, -1, -1, -1};
    group g = {
        .samples = grid->samples, .min = NAN, .max = NAN, .argmin = nowhere, .argmax = nowhere};
    int64_t count = pxf_oracle_size(grid) / result.batch;
    for (int64_t i = wanted.channel; i < count; i += result.channels) {
        pxf_oracle_place place = pxf_oracle_place_of(grid->shape, wanted.image * count + i);
        if (!mask || pxf_oracle_at(mask, place) != 0)
            add_sample(&g, call, place);
    }
    return g;
}

static bool sums_exactly(pxf_type type)
{
    return !pxf_test_is_float(type) && type != PXF_I64;
}

/* The standard deviation, in two passes over distances from the first sample. */
static long double deviation(const group *g)
{
    long double offset = 0;
    long double squares = 0;
    for (int64_t i = 0; i < g->count; i++)
        offset += g->samples[i] - g->samples[0];
    offset /= g->count;
    for (int64_t i = 0; i < g->count; i++) {
        long double d = g->samples[i] - g->samples[0] - offset;
        squares += d * d;
    }
    return sqrtl(squares / g->count);
}

static void write_place(pxf_oracle_place place, bool pooled_batch, long double *out)
{
    out[0] = place.x;
    out[1] = place.y;
    out[2] = place.channel;
    out[3] = pooled_batch || place.image < 0 ? place.image : 0;
}

typedef struct summary {
    long double figures[SUMMARY_ENTRIES];
    long double slack[SUMMARY_ENTRIES]; /* 0 where a figure is exact */
    long double l1, squares;
} summary;

static summary summarise(const group *g, pxf_type type, bool pooled_batch)
{
    long double sum = 0;
    summary s = {0};
    for (int64_t i = 0; i < g->count; i++) {
        sum += g->samples[i];
        s.l1 += fabsl(g->samples[i]);
        s.squares += g->samples[i] * g->samples[i];
    }
    long double *f = s.figures;
    f[AT_COUNT] = g->count;
    f[AT_NAN] = g->nan;
    f[AT_INF] = g->inf;
    f[AT_NONZERO] = g->nonzero;
    f[AT_SUM] = sum;
    f[AT_MEAN] = sum / g->count;
    f[AT_STD] = deviation(g);
    f[AT_MIN] = g->min;
    f[AT_MAX] = g->max;
    f[AT_L1] = s.l1;
    f[AT_L2] = sqrtl(s.squares);
    f[AT_LINF] = fmaxl(fabsl(g->min), fabsl(g->max));
    f[AT_RMS] = sqrtl(s.squares / g->count);
    write_place(g->argmin, pooled_batch, f + AT_ARGMIN);
    write_place(g->argmax, pooled_batch, f + AT_ARGMAX);
    if (g->count == 0)
        return s;

    const long double lost = 0x1p-1074L; /* a denormal result has few bits */
    s.slack[AT_SUM] = s.slack[AT_L1] = sums_exactly(type) ? 0 : 1e-12L * s.l1;
    s.slack[AT_MEAN] = 1e-12L * s.l1 / g->count + lost;
    s.slack[AT_STD] = f[AT_STD] == 0 ? 0 : 1e-9L * f[AT_STD] + lost;
    s.slack[AT_L2] = 1e-12L * f[AT_L2] + lost;
    s.slack[AT_RMS] = 1e-12L * f[AT_RMS] + lost;
    return s;
}

/* Where each statistic is in a summary. */
static const int first_entry[DO_END] = {
    [DO_COUNT] = AT_COUNT,   [DO_COUNT_NAN] = AT_NAN,
    [DO_COUNT_INF] = AT_INF, [DO_COUNT_NONZERO] = AT_NONZERO,
    [DO_MIN] = AT_MIN,       [DO_MAX] = AT_MAX,
    [DO_LINF] = AT_LINF,     [DO_ARGMIN] = AT_ARGMIN,
    [DO_ARGMAX] = AT_ARGMAX, [DO_SUM] = AT_SUM,
    [DO_MEAN] = AT_MEAN,     [DO_STD] = AT_STD,
    [DO_L1] = AT_L1,         [DO_L2] = AT_L2,
    [DO_RMS] = AT_RMS,
};

static void write_summary(const pxf_oracle_call *call, const group *g, pxf_oracle_value *out,
                          int64_t at)
{
    pxf_oracle_op op = call->op;
    pxf_type type = call->operands[0]->shape.type;
    summary s = summarise(g, type, call->options.pool >= PXF_POOL_BATCH);
    bool squared = op == DO_STD || op == DO_L2 || op == DO_RMS || op == DO_STATS;
    out->may_overflow |= (squared ? 4 * s.squares * g->count : s.l1) > DBL_MAX;
    for (int64_t i = 0; i < out->entries; i++) {
        int64_t entry = first_entry[op] + i;
        bool whole = out->shape.type != PXF_F64 && op != DO_STATS;
        bool extreme = op == DO_STATS && (entry == AT_MIN || entry == AT_MAX);
        out->samples[at + i] = whole || extreme ? s.figures[entry] : (double)s.figures[entry];
        if (s.slack[entry] > 0)
            pxf_oracle_allow(out, at + i, s.figures[entry], s.slack[entry]);
    }
}

static int by_value(const void *a, const void *b)
{
    long double x = *(const long double *)a;
    long double y = *(const long double *)b;
    return (x > y) - (x < y);
}

/* The rank is computed in f64, as NumPy does. Only the interpolation is rounded. */
static void write_quantiles(const pxf_oracle_value *q, group *g, pxf_oracle_value *out, int64_t at)
{
    qsort(g->samples, (size_t)g->count, sizeof(long double), by_value);
    for (int64_t i = 0; i < out->entries; i++) {
        if (g->count == 0) {
            out->samples[at + i] = NAN;
            continue;
        }
        double rank = (q ? (double)q->samples[i] : 0.5) * (double)(g->count - 1);
        long double below = g->samples[(int64_t)floor(rank)];
        long double above = g->samples[(int64_t)ceil(rank)];
        long double truth = below + (above - below) * (rank - floor(rank));
        out->samples[at + i] = (double)truth + 0.0;
        if (below != above)
            pxf_oracle_allow(out, at + i, truth,
                             2 * pxf_test_ulp(PXF_F64, fmaxl(fabsl(below), fabsl(above))));
    }
}

typedef struct bins {
    int64_t count;
    double lo, hi;
} bins;

static bins bins_of(const pxf_oracle_call *call)
{
    const pxf_oracle_value *const *in = call->operands;
    pxf_type type = in[0]->shape.type;
    if (type != PXF_U8 && type != PXF_U16 && !(in[1] && in[2] && in[3]))
        return (bins){0};
    long double values = pxf_test_highest(type) + 1;
    return (bins){(int64_t)(in[1] ? in[1]->samples[0] : values),
                  in[2] ? (double)in[2]->samples[0] : 0,
                  (double)(in[3] ? in[3]->samples[0] : values)};
}

static void write_histogram(bins b, pxf_type type, const group *g, long double *counts)
{
    type = pxf_test_is_float(type) ? type : PXF_F64; /* that of the edges */
    double step = (b.hi - b.lo) / (double)b.count;
    for (int64_t i = 0; i < g->count; i++) {
        long double x = g->samples[i];
        if (x < pxf_test_round(type, b.lo) || x > pxf_test_round(type, b.hi))
            continue;
        int64_t first = 0; /* the bin is the last whose edge is not above x */
        for (int64_t past = b.count; past - first > 1;) {
            int64_t middle = (first + past) / 2;
            if (pxf_test_round(type, (double)middle * step + b.lo) <= x)
                first = middle;
            else
                past = middle;
        }
        counts[first]++;
    }
}

static pxf_type result_type(pxf_oracle_op op, pxf_type type)
{
    switch (op) {
    case DO_STATS:
        return type;
    case DO_ARGMIN:
    case DO_ARGMAX:
        return PXF_I32;
    case DO_MIN:
    case DO_MAX:
        return pxf_test_is_float(type) ? PXF_F64 : type;
    case DO_SUM:
    case DO_L1:
    case DO_LINF:
        return sums_exactly(type) ? PXF_I64 : PXF_F64;
    case DO_MEAN:
    case DO_STD:
    case DO_L2:
    case DO_RMS:
    case DO_MEDIAN:
    case DO_QUANTILE:
    case DO_FRACTION_BELOW:
        return PXF_F64;
    default:
        return PXF_I64;
    }
}

pxf_shape pxf_oracle_pooled(pxf_shape grid, pxf_pool pool)
{
    return (pxf_shape){grid.type, 1, 1,
                       pool == PXF_POOL_CHANNELS || pool == PXF_POOL_ALL ? 1 : grid.channels,
                       pool == PXF_POOL_BATCH || pool == PXF_POOL_ALL ? 1 : grid.batch};
}

static bool create_result(const pxf_oracle_call *call, pxf_shape grid, pxf_oracle_value *out)
{
    pxf_shape shape = pxf_oracle_pooled(grid, call->options.pool);
    shape.type = result_type(call->op, grid.type);
    if (call->op == DO_HISTOGRAM) {
        bins b = bins_of(call);
        if (b.count < 1 || !(b.lo < b.hi) || !isfinite(b.lo) || !isfinite(b.hi))
            return false;
        *out = pxf_oracle_create(PXF_SERIES, shape, b.count);
    } else if (call->op == DO_QUANTILE) {
        const pxf_oracle_value *q = call->operands[1];
        for (int64_t i = 0; i < pxf_oracle_size(q); i++)
            if (!(q->samples[i] >= 0 && q->samples[i] <= 1))
                return false;
        *out =
            pxf_oracle_create(q->flat_list ? PXF_SERIES : PXF_STATISTIC, shape, pxf_oracle_size(q));
    } else if (call->op == DO_ARGMIN || call->op == DO_ARGMAX) {
        *out = pxf_oracle_create(PXF_POSITION, shape, 2);
    } else if (call->op == DO_STATS) {
        *out = pxf_oracle_create(PXF_SUMMARY, shape, SUMMARY_ENTRIES);
    } else {
        *out = pxf_oracle_create(PXF_STATISTIC, shape, 1);
    }
    return true;
}

bool pxf_oracle_statistic(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *const *in = call->operands;
    bool ranged = call->op == DO_COUNT_IN_RANGE || call->op == DO_FRACTION_BELOW;
    const pxf_oracle_value *pointwise[] = {in[0], in[MASK_SLOT], in[1], in[2]};
    pxf_oracle_value grid; /* its samples are room for one group */
    if (!pxf_oracle_broadcast(pointwise, ranged ? 4 : 2, in[0]->shape.type, &grid))
        return false;
    bool valid = create_result(call, grid.shape, out);
    for (int64_t at = 0; at < pxf_oracle_size(out); at += out->entries) {
        group g =
            gather(call, &grid, out->shape, pxf_oracle_place_of(out->shape, at / out->entries));
        if (call->op == DO_FRACTION_BELOW)
            out->samples[at] = (double)g.in_range / (double)g.count;
        else if (ranged)
            out->samples[at] = g.in_range;
        else if (call->op == DO_HISTOGRAM)
            write_histogram(bins_of(call), in[0]->shape.type, &g, out->samples + at);
        else if (call->op == DO_MEDIAN || call->op == DO_QUANTILE)
            write_quantiles(in[1], &g, out, at);
        else
            write_summary(call, &g, out, at);
    }
    pxf_oracle_free(&grid);
    return valid;
}
