#include "run/summary.h"

#include <assert.h>
#include <stddef.h>

#include "base/error.h"
#include "base/float_mode.h"
#include "ops/statistic.h"

#include "portable/exact.h"
#include "portable/statistics.h"

/* Programs store summaries, as Python's pickles do, so the words of `state` are a format. If the
 * table of accumulators changes, `state` must be converted to and from this order. */
#define IS_WORD(member, index) (offsetof(Accumulators, member) == (index) * sizeof(uint64_t))
static_assert(IS_WORD(count, 0) && IS_WORD(nan, 1) && IS_WORD(inf, 2) && IS_WORD(nonzero, 3) &&
                  IS_WORD(exact_sum, 4) && IS_WORD(exact_l1, 5) && IS_WORD(sum, 6) &&
                  IS_WORD(l1, 7) && IS_WORD(squares, 8) && IS_WORD(pivot, 9) &&
                  IS_WORD(offset, 10) && IS_WORD(spread, 11) && IS_WORD(min, 12) &&
                  IS_WORD(max, 13) && IS_WORD(min_at, 14) && IS_WORD(max_at, 15) &&
                  sizeof(pxf_summary_state) == sizeof((pxf_channel_summary){0}.state),
              "stored summaries must still open");

pxf_position pxf_position_at(int64_t at, pxf_grid source, int32_t channel)
{
    if (at < 0)
        return (pxf_position){-1, -1, -1, -1};
    int32_t stride = pxf_position_stride(source.channels);
    int64_t pixel = at / stride, row = pixel / source.width;
    return (pxf_position){(int32_t)(pixel % source.width), (int32_t)(row % source.height),
                          channel + (int32_t)(at % stride), row / source.height};
}

static Number result(const Accumulators *all, pxf_type type, uint32_t kind)
{
    return result_of(all, pxf_summary_accumulators(type), pxf_type_sums_exactly(type), kind);
}

static double root(const pxf_summary_state *state, pxf_type type, uint32_t kind)
{
    double plain = result(&state->plain, type, kind).f;
    return type == PXF_F64 ? better_root(plain, result(&state->magnified, type, kind).f) : plain;
}

/* An extremum or the largest magnitude as a double, which is NaN if there were no samples. */
static double as_real(Number number, bool is_integer, int64_t count)
{
    return count == 0 ? NAN : is_integer ? (double)number.i : number.f;
}

void pxf_summarise(const pxf_summary_state *state, pxf_type type, pxf_channel_summary *out)
{
    const Accumulators *all = &state->plain;
    bool exact = pxf_type_sums_exactly(type), integers = !pxf_type_is_float(type);
    bool has_rounded = pxf_summary_accumulators(type) & ACC_SUM;
    Number min = result(all, type, RESULT_MIN), max = result(all, type, RESULT_MAX);
    *out = (pxf_channel_summary){
        .count = all->count,
        .nan = all->nan,
        .inf = all->inf,
        .nonzero = all->nonzero,
        .sum = real_sum_of(all->exact_sum, all->sum, has_rounded, exact),
        .mean = result(all, type, RESULT_MEAN).f,
        .std = root(state, type, RESULT_STD),
        .min = as_real(min, integers, all->count),
        .max = as_real(max, integers, all->count),
        .l1 = real_sum_of(all->exact_l1, all->l1, has_rounded, exact),
        .l2 = root(state, type, RESULT_L2),
        .linf = as_real(result(all, type, RESULT_LINF), exact, all->count),
        .rms = root(state, type, RESULT_RMS),
        .argmin = out->argmin,
        .argmax = out->argmax,
        .exact = {.sum = exact ? result(all, type, RESULT_SUM).i : 0,
                  .l1 = exact ? result(all, type, RESULT_L1).i : 0,
                  .min = integers ? min.i : 0,
                  .max = integers ? max.i : 0},
    };
    memcpy(out->state, state, sizeof *state);
}

static void merge_channel(pxf_channel_summary *total, const pxf_channel_summary *next,
                          pxf_type type, int64_t images_before)
{
    pxf_summary_state sum, more;
    memcpy(&sum, total->state, sizeof sum);
    memcpy(&more, next->state, sizeof more);
    const Accumulators a = sum.plain, b = more.plain;
    uint32_t set = pxf_summary_accumulators(type);
    if (b.count > 0 && (a.count == 0 || number_below(b.min, a.min, set))) {
        total->argmin = next->argmin;
        total->argmin.image += images_before;
    }
    if (b.count > 0 && (a.count == 0 || number_below(a.max, b.max, set))) {
        total->argmax = next->argmax;
        total->argmax.image += images_before;
    }
    accumulators_merge(&sum.plain, &more.plain, set & ~(uint32_t)(ACC_MIN_AT | ACC_MAX_AT));
    accumulators_merge(&sum.magnified, &more.magnified, ACC_SPREAD);
    pxf_summarise(&sum, type, total);
}

static bool is_summary(const pxf_summary *summary)
{
    return pxf_type_size(summary->type) && summary->channels >= 1 &&
           summary->channels <= PXF_FEW_CHANNELS;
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

pxf_status pxf_channel_summary_merge(pxf_channel_summary *total, const pxf_channel_summary *next,
                                     pxf_type type, int64_t images_before)
{
    if (!total || !next)
        return PXF_REFUSE("pxf_channel_summary_merge: `%s` is NULL", total ? "next" : "total");
    if (pxf_type_size(type) == 0 || images_before < 0)
        return PXF_REFUSE("pxf_channel_summary_merge: it takes the type of the images, and how "
                          "many `total` covers");
    if (images_before == 0) {
        *total = *next;
        return PXF_OK;
    }
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    merge_channel(total, next, type, images_before);
    pxf_float_mode_leave(&mode);
    return PXF_OK;
}
