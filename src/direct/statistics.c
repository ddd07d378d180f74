/* The one-call statistics. */
#include "base/error.h"
#include "direct/call.h"

/* The request has the statistic's own arguments; this adds those that all of them take. */
static pxf_status measure(pxf_request *request, const pxf_image_stat_params *params,
                          pxf_read_as reading, void *out, size_t capacity)
{
    enum { MASK = PXF_MAX_PARAMETERS - 2, POOL };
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
    return pxf_direct_read(request, reading, out, capacity);
}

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
STATISTIC(pxf_image_stats, "stats", pxf_summary, READ_SUMMARIES)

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
