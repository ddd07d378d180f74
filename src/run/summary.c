#include "run/summary.h"

#include <assert.h>
#include <stddef.h>

#include "base/error.h"
#include "base/float_mode.h"
#include "ops/statistic.h"

/* Programs store summaries, as Python's pickles do, so the words of `state` are a format: these
 * fields of the plain Record and then of the magnified one, in this order. If a Record changes,
 * write_state and read_state must convert to and from it. */
#define AT(field) offsetof(Record, field)
static const size_t stored_fields[] = {
    AT(count), AT(nan), AT(inf),     AT(nonzero), AT(exact_sum), AT(exact_l1),
    AT(sum),   AT(l1),  AT(squares), AT(pivot),   AT(offset),    AT(spread),
    AT(min),   AT(max), AT(min_at),  AT(max_at),
};
enum { STORED_FIELDS = sizeof stored_fields / sizeof *stored_fields };
static_assert(sizeof(uint64_t[2][STORED_FIELDS]) == sizeof((pxf_channel_summary){0}.state),
              "state holds two Records");

static void write_state(const pxf_records *records, uint64_t *state)
{
    for (int i = 0; i < STORED_FIELDS; i++) {
        memcpy(&state[i], (const char *)&records->plain + stored_fields[i], sizeof *state);
        memcpy(&state[STORED_FIELDS + i], (const char *)&records->magnified + stored_fields[i],
               sizeof *state);
    }
}

static pxf_records read_state(const uint64_t *state)
{
    pxf_records records = {0};
    for (int i = 0; i < STORED_FIELDS; i++) {
        memcpy((char *)&records.plain + stored_fields[i], &state[i], sizeof *state);
        memcpy((char *)&records.magnified + stored_fields[i], &state[STORED_FIELDS + i],
               sizeof *state);
    }
    return records;
}

pxf_position pxf_record_position(const Record *record, bool of_max, pxf_grid source,
                                 int32_t channel)
{
    if (record->count == 0)
        return (pxf_position){-1, -1, -1, -1};
    int64_t at = of_max ? record->max_at : record->min_at;
    int64_t pixel = at / PXF_MAX_CHANNELS, row = pixel / source.width;
    return (pxf_position){(int32_t)(pixel % source.width), (int32_t)(row % source.height),
                          channel + (int32_t)(at % PXF_MAX_CHANNELS), row / source.height};
}

static double better_root(double root, double magnified)
{
    double fine = magnified / PXF_MAGNIFIED;
    return root < PXF_TINY && fine < PXF_TINY ? fine : root;
}

void pxf_summarise(const pxf_records *records, pxf_type type, pxf_channel_summary *out)
{
    const Record *record = &records->plain;
    bool exact = pxf_type_sums_exactly(type), integers = !pxf_type_is_float(type);
    Figures figures = record_figures(record, pxf_summary_fields(type), exact);
    *out = (pxf_channel_summary){
        .count = record->count,
        .nan = record->nan,
        .inf = record->inf,
        .nonzero = record->nonzero,
        .sum = figures.sum.f,
        .mean = figures.mean,
        .std = figures.std,
        .min = figures.min.f,
        .max = figures.max.f,
        .l1 = figures.l1.f,
        .l2 = figures.l2,
        .linf = figures.linf.f,
        .rms = figures.rms,
        .argmin = out->argmin,
        .argmax = out->argmax,
    };
    write_state(records, out->state);
    if (type == PXF_F64) {
        Figures magnified = record_figures(&records->magnified, pxf_summary_fields(type), false);
        out->std = better_root(out->std, magnified.std);
        out->l2 = better_root(out->l2, magnified.l2);
        out->rms = better_root(out->rms, magnified.rms);
    }
    if (integers) {
        out->exact.min = figures.min.i;
        out->exact.max = figures.max.i;
        out->min = record->count > 0 ? (double)figures.min.i : NAN;
        out->max = record->count > 0 ? (double)figures.max.i : NAN;
    }
    if (exact) {
        out->exact.sum = figures.sum.i;
        out->exact.l1 = figures.l1.i;
        out->sum = figures.sum.i == (i64)record->exact_sum ? (double)figures.sum.i : record->sum;
        out->l1 = figures.l1.i == (i64)record->exact_l1 ? (double)figures.l1.i : record->l1;
        out->linf = record->count > 0 ? (double)figures.linf.i : NAN;
    }
}

static void merge_channel(pxf_channel_summary *total, const pxf_channel_summary *next,
                          pxf_type type, int64_t images_before)
{
    pxf_records sum = read_state(total->state), more = read_state(next->state);
    const Record a = sum.plain, b = more.plain;
    uint32_t fields = pxf_summary_fields(type);
    if (b.count > 0 && (a.count == 0 || number_below(b.min, a.min, fields))) {
        total->argmin = next->argmin;
        total->argmin.image += images_before;
    }
    if (b.count > 0 && (a.count == 0 || number_below(a.max, b.max, fields))) {
        total->argmax = next->argmax;
        total->argmax.image += images_before;
    }
    record_merge(&sum.plain, &more.plain, fields & ~(uint32_t)(GATHER_MIN_AT | GATHER_MAX_AT));
    record_merge(&sum.magnified, &more.magnified, GATHER_SPREAD);
    pxf_summarise(&sum, type, total);
}

static bool is_summary(const pxf_summary *summary)
{
    return pxf_type_size(summary->type) && summary->channels >= 1 &&
           summary->channels <= PXF_MAX_CHANNELS;
}

pxf_status pxf_summary_merge(pxf_summary *total, const pxf_summary *next)
{
    if (!total || !next)
        return PXF_REFUSE("pxf_summary_merge: `%s` is NULL", total ? "next" : "total");
    if (next->images == 0)
        return PXF_OK;
    if (!is_summary(next) || (total->images != 0 && !is_summary(total)))
        return PXF_REFUSE("pxf_summary_merge: it takes what pxf_read_stats gives, or all zeros");
    if (total->images == 0) {
        *total = *next;
        return PXF_OK;
    }
    if (total->type != next->type || total->channels != next->channels)
        return PXF_REFUSE("cannot merge the statistics of %d-channel %s with those of %d-channel "
                          "%s; `convert` the images to one type, with the same channels",
                          total->channels, pxf_type_name(total->type), next->channels,
                          pxf_type_name(next->type));
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    for (int32_t c = 0; c < total->channels; c++)
        merge_channel(&total->channel[c], &next->channel[c], total->type, total->images);
    pxf_float_mode_leave(&mode);
    total->images += next->images;
    return PXF_OK;
}
