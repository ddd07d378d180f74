/* The one-call statistics. */
#include "base/error.h"
#include "direct/call.h"

/* The places in a request of the arguments that go by keyword. */
enum { AXIS = PXF_MAX_PARAMETERS - 4, PER, MASK, POOL };

/* The request has the statistic's own arguments; this adds those of `params`. */
static pxf_status add_params(pxf_request *request, const pxf_image_stat_params *params)
{
    static const char *const pools[] = {
        [PXF_POOL_CHANNELS] = "channels", [PXF_POOL_BATCH] = "batch", [PXF_POOL_ALL] = "all"};
    const pxf_image_stat_params given = params ? *params : (pxf_image_stat_params){0};
    if ((unsigned)given.pool > PXF_POOL_ALL)
        return PXF_REFUSE("%s: `pool` is %d, which is no pxf_pool", request->name, (int)given.pool);

    request->stream = given.stream;
    request->keywords[MASK] = "mask";
    request->args[MASK] = pxf_arg_optional(given.mask);
    request->keywords[POOL] = "pool";
    request->args[POOL] = given.pool ? pxf_arg_text(pools[given.pool]) : PXF_NO_ARG;
    return PXF_OK;
}

static pxf_status measure(pxf_request *request, const pxf_image_stat_params *params,
                          pxf_read_as reading, void *out, size_t capacity)
{
    PXF_TRY(add_params(request, params));
    return pxf_direct_read(request, reading, out, capacity);
}

static pxf_status reduce_along(const char *name, const pxf_image *a, pxf_axis axis,
                               const pxf_image_stat_params *params, pxf_image *out)
{
    pxf_request request = {.name = name, .args = {pxf_arg_image(a)}, .keywords[AXIS] = "axis"};
    PXF_TRY(pxf_arg_axis(name, axis, &request.args[AXIS]));
    PXF_TRY(add_params(&request, params));
    return pxf_direct_store(&request, out);
}

#define ALONG(function, operation)                                                              \
    pxf_status function(const pxf_image *a, pxf_axis axis, const pxf_image_stat_params *params, \
                        pxf_image *out)                                                         \
    {                                                                                           \
        return reduce_along(operation, a, axis, params, out);                                   \
    }

ALONG(pxf_image_count_along, "count")
ALONG(pxf_image_sum_along, "sum")
ALONG(pxf_image_mean_along, "mean")
ALONG(pxf_image_std_along, "std")
ALONG(pxf_image_l1_along, "l1")
ALONG(pxf_image_l2_along, "l2")
ALONG(pxf_image_min_along, "min")
ALONG(pxf_image_max_along, "max")
ALONG(pxf_image_argmin_along, "argmin")
ALONG(pxf_image_argmax_along, "argmax")
ALONG(pxf_image_any_along, "any")
ALONG(pxf_image_all_along, "all")

/* NOLINTBEGIN(bugprone-macro-parentheses): `result` is a type. */
#define STATISTIC(function, operation, result, reading)                                       \
    pxf_status function(const pxf_image *a, const pxf_image_stat_params *params, result *out, \
                        size_t capacity)                                                      \
    {                                                                                         \
        pxf_request request = {.name = operation, .args = {pxf_arg_image(a)}};                \
        return measure(&request, params, reading, out, capacity);                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

STATISTIC(pxf_image_count, "count", int64_t, READ_INTS)
STATISTIC(pxf_image_count_nan, "count_nan", int64_t, READ_INTS)
STATISTIC(pxf_image_count_inf, "count_inf", int64_t, READ_INTS)
STATISTIC(pxf_image_count_nonzero, "count_nonzero", int64_t, READ_INTS)
STATISTIC(pxf_image_argmin, "argmin", int64_t, READ_INTS)
STATISTIC(pxf_image_argmax, "argmax", int64_t, READ_INTS)
STATISTIC(pxf_image_any, "any", int64_t, READ_INTS)
STATISTIC(pxf_image_all, "all", int64_t, READ_INTS)
STATISTIC(pxf_image_sum, "sum", double, READ_REALS)
STATISTIC(pxf_image_mean, "mean", double, READ_REALS)
STATISTIC(pxf_image_std, "std", double, READ_REALS)
STATISTIC(pxf_image_l1, "l1", double, READ_REALS)
STATISTIC(pxf_image_l2, "l2", double, READ_REALS)
STATISTIC(pxf_image_linf, "linf", double, READ_REALS)
STATISTIC(pxf_image_rms, "rms", double, READ_REALS)
STATISTIC(pxf_image_min, "min", double, READ_REALS)
STATISTIC(pxf_image_max, "max", double, READ_REALS)
STATISTIC(pxf_image_median, "median", double, READ_REALS)
STATISTIC(pxf_image_channel_stats, "stats", pxf_channel_summary, READ_CHANNEL_SUMMARIES)

pxf_status pxf_image_stats(const pxf_image *a, const pxf_image_stat_params *params,
                           pxf_summary *out, size_t capacity)
{
    bool pooled = params && (params->pool == PXF_POOL_CHANNELS || params->pool == PXF_POOL_ALL);
    if (a && a->channels > PXF_FEW_CHANNELS && !pooled)
        return PXF_REFUSE("stats: `a` has %d channels, but a pxf_summary holds four; use "
                          "pxf_image_channel_stats, or channel_stats in C++",
                          a->channels);
    pxf_request request = {.name = "stats", .args = {pxf_arg_image(a)}};
    return measure(&request, params, READ_SUMMARIES, out, capacity);
}

static pxf_status count_pixels(const char *name, const pxf_image *a,
                               const pxf_image_stat_params *params, int64_t *out, size_t capacity)
{
    pxf_request request = {.name = name,
                           .args = {pxf_arg_image(a), [PER] = pxf_arg_text("pixel")},
                           .keywords[PER] = "per"};
    return measure(&request, params, READ_INTS, out, capacity);
}

pxf_status pxf_image_count_pixels(const pxf_image *a, const pxf_image_stat_params *params,
                                  int64_t *out, size_t capacity)
{
    return count_pixels("count", a, params, out, capacity);
}

pxf_status pxf_image_count_nonzero_pixels(const pxf_image *a, const pxf_image_stat_params *params,
                                          int64_t *out, size_t capacity)
{
    return count_pixels("count_nonzero", a, params, out, capacity);
}

pxf_status pxf_image_count_in_range(const pxf_image *a, pxf_arg lo, pxf_arg hi,
                                    const pxf_image_stat_params *params, int64_t *out,
                                    size_t capacity)
{
    pxf_request request = {.name = "count_in_range", .args = {pxf_arg_image(a), lo, hi}};
    return measure(&request, params, READ_INTS, out, capacity);
}

pxf_status pxf_image_fraction_below(const pxf_image *a, pxf_arg t,
                                    const pxf_image_stat_params *params, double *out,
                                    size_t capacity)
{
    pxf_request request = {.name = "fraction_below", .args = {pxf_arg_image(a), t}};
    return measure(&request, params, READ_REALS, out, capacity);
}

pxf_status pxf_image_quantile(const pxf_image *a, pxf_arg q, const pxf_image_stat_params *params,
                              double *out, size_t capacity)
{
    pxf_request request = {.name = "quantile", .args = {pxf_arg_image(a), q}};
    return measure(&request, params, READ_REALS, out, capacity);
}

pxf_status pxf_image_histogram(const pxf_image *a, pxf_arg bins, pxf_arg lo, pxf_arg hi,
                               const pxf_image_stat_params *params, int64_t *out, size_t capacity)
{
    pxf_request request = {.name = "histogram", .args = {pxf_arg_image(a), bins, lo, hi}};
    return measure(&request, params, READ_INTS, out, capacity);
}

pxf_status pxf_image_ssim(const pxf_image *a, const pxf_image *b, pxf_arg data_range,
                          const pxf_image_stat_params *params, double *out, size_t capacity)
{
    pxf_request request = {.name = "ssim",
                           .args = {pxf_arg_image(a), pxf_arg_image(b), data_range}};
    return measure(&request, params, READ_REALS, out, capacity);
}

pxf_status pxf_image_psnr(const pxf_image *a, const pxf_image *b, pxf_arg data_range,
                          const pxf_image_stat_params *params, double *out, size_t capacity)
{
    pxf_request request = {.name = "psnr",
                           .args = {pxf_arg_image(a), pxf_arg_image(b), data_range}};
    return measure(&request, params, READ_REALS, out, capacity);
}
