/* The typed C calls of operations.h and statistics.h, but for those in filters.c. */
#include <stdlib.h>

#include "pixfuse/statistics.h"
#include "run/calls.h"
#include "run/pipeline.h"

#define UNARY(name, first)                \
    pxf_value pxf_##name(pxf_value first) \
    {                                     \
        return CALL(#name, V(first));     \
    }

#define BINARY(name, first, second)                         \
    pxf_value pxf_##name(pxf_value first, pxf_value second) \
    {                                                       \
        return CALL(#name, V(first), V(second));            \
    }

#define TERNARY(name, first, second, third)                                  \
    pxf_value pxf_##name(pxf_value first, pxf_value second, pxf_value third) \
    {                                                                        \
        return CALL(#name, V(first), V(second), V(third));                   \
    }

/* A number that is no type becomes a text that is none, which the call then reports. */
#define TO_TYPE(name)                                                                    \
    pxf_value pxf_##name(pxf_value a, pxf_type type)                                     \
    {                                                                                    \
        return CALL(#name, V(a), TEXT(pxf_type_name(type) ? pxf_type_name(type) : "?")); \
    }

#define STATISTIC(name)                                              \
    pxf_value pxf_##name(pxf_value a, const pxf_stat_params *params) \
    {                                                                \
        return CALL(#name, V(a), SETTINGS(params));                  \
    }

/* Those that every statistic has, and those that it refuses if it does not have them. */
#define SETTINGS(params) V(mask_of(params)), TEXT(pool_of(params)), axis_of(params), per_of(params)

static pxf_value mask_of(const pxf_stat_params *params)
{
    return params ? params->mask : PXF_NONE;
}

static const char *pool_of(const pxf_stat_params *params)
{
    return params && params->pool ? pxf_choice_text("stats", 2, (int64_t)params->pool - 1) : NULL;
}

static pxf_argument axis_of(const pxf_stat_params *params)
{
    const char *text = params ? pxf_choice_text("slice", 1, (int64_t)params->axis - 1) : NULL;
    return (pxf_argument){text ? "axis" : NULL, .text = text};
}

static pxf_argument per_of(const pxf_stat_params *params)
{
    const char *text = params && params->per ? pxf_choice_text("replace", 3, params->per) : NULL;
    return (pxf_argument){text ? "per" : NULL, .text = text};
}

/* Written by `make generate`: */
BINARY(add, a, b)
BINARY(sub, a, b)
BINARY(mul, a, b)
BINARY(div, a, b)
BINARY(floor_div, a, b)
BINARY(mod, a, b)
UNARY(neg, a)
UNARY(abs, a)
UNARY(sign, a)
BINARY(absdiff, a, b)
UNARY(square, a)
UNARY(floor, a)
UNARY(ceil, a)
UNARY(round, a)
BINARY(minimum, a, b)
BINARY(maximum, a, b)
TERNARY(clamp, a, lo, hi)
BINARY(shift_left, a, count)
BINARY(shift_right, a, count)
BINARY(pow, a, b)
UNARY(sqrt, a)
UNARY(exp, a)
UNARY(log, a)
UNARY(sin, a)
UNARY(cos, a)
BINARY(atan2, a, b)
BINARY(hypot, a, b)
UNARY(tanh, a)
UNARY(sigmoid, a)
BINARY(lt, a, b)
BINARY(le, a, b)
BINARY(gt, a, b)
BINARY(ge, a, b)
BINARY(eq, a, b)
BINARY(ne, a, b)
UNARY(isnan, a)
UNARY(isfinite, a)
BINARY(bit_and, a, b)
BINARY(bit_or, a, b)
BINARY(bit_xor, a, b)
UNARY(bit_not, a)
TERNARY(where, cond, x, y)
/* End of what it writes. */

UNARY(to_srgb, a)
UNARY(from_srgb, a)
UNARY(to_hsv, a)
UNARY(from_hsv, a)
UNARY(gray, a)
UNARY(rgb, a)
UNARY(flip_x, a)
UNARY(flip_y, a)
UNARY(coord_x, a)
UNARY(coord_y, a)

BINARY(fill, a, value)
BINARY(valid, a, nodata)
BINARY(lut, a, table)
UNARY(softmax, a)
BINARY(matmul, a, m)
BINARY(dot, a, b)
BINARY(cross, a, b)
BINARY(outer, a, b)
BINARY(rgba, a, alpha)

TERNARY(replace, a, old_value, new_value)
TERNARY(mask, a, m, fill)
TERNARY(keep, a, lo, hi)

TO_TYPE(cast)
TO_TYPE(convert)
TO_TYPE(reinterpret)

STATISTIC(stats)
STATISTIC(any)
STATISTIC(all)
STATISTIC(count)
STATISTIC(count_nan)
STATISTIC(count_inf)
STATISTIC(count_nonzero)
STATISTIC(sum)
STATISTIC(mean)
STATISTIC(std)
STATISTIC(l1)
STATISTIC(l2)
STATISTIC(linf)
STATISTIC(rms)
STATISTIC(min)
STATISTIC(max)
STATISTIC(argmin)
STATISTIC(argmax)
STATISTIC(median)

pxf_value pxf_threshold(pxf_value a, pxf_value t, pxf_value below, pxf_value above)
{
    return CALL("threshold", V(a), V(t), V(below), V(above));
}

pxf_value pxf_replace_pixels(pxf_value a, pxf_value old_value, pxf_value new_value)
{
    return CALL("replace", V(a), V(old_value), V(new_value), TEXT("pixel"));
}

pxf_value pxf_lut_with_fill(pxf_value a, pxf_value table, pxf_value fill)
{
    return CALL("lut", V(a), V(table), V(fill));
}

static pxf_value refuse_count(pxf_pipeline *pipeline, const char *name, size_t count)
{
    pxf_pipeline_stick(pipeline, PXF_REFUSE("%s: `count` is %zu; it must be from 1 to %d", name,
                                            count, PXF_MAX_CHANNELS));
    return (pxf_value){pipeline, -1};
}

/* The operations take four indices or parts at a time. More are merged in a tree, whose branches
 * each take this many. */
static size_t branch_size(size_t count)
{
    size_t size = 1;
    while (size * PXF_FEW_CHANNELS < count)
        size *= PXF_FEW_CHANNELS;
    return size;
}

pxf_value pxf_channels(pxf_value a, const int *indices, size_t count)
{
    if (!indices || count < 1 || count > PXF_MAX_CHANNELS)
        return refuse_count(a.pipeline, "channels", indices ? count : 0);
    pxf_argument arguments[1 + PXF_FEW_CHANNELS] = {V(a)};
    size_t size = branch_size(count), used = 0;
    for (size_t i = 0; i < count; i += size)
        arguments[++used].value =
            size == 1 ? pxf_int(a.pipeline, indices[i])
                      : pxf_channels(a, indices + i, count - i < size ? count - i : size);
    return size == 1 ? pxf_call_beside("channels", arguments, 1 + used)
                     : pxf_call_beside("merge", arguments + 1, used);
}

pxf_value pxf_merge(const pxf_value *parts, size_t count)
{
    if (!parts || count < 1 || count > PXF_MAX_CHANNELS)
        return refuse_count(parts && count > 0 ? parts[0].pipeline : NULL, "merge", count);
    pxf_argument arguments[PXF_FEW_CHANNELS] = {0};
    size_t size = branch_size(count), used = 0;
    for (size_t i = 0; i < count; i += size)
        arguments[used++].value = size == 1 || i + 1 == count
                                      ? parts[i]
                                      : pxf_merge(parts + i, count - i < size ? count - i : size);
    return pxf_call_beside("merge", arguments, used);
}

pxf_value pxf_colormap(pxf_value a, const pxf_colormap_params *params)
{
    pxf_colormap_params given = params ? *params : (pxf_colormap_params){0};
    return CALL("colormap", V(a), V(given.lo), V(given.hi),
                TEXT(pxf_choice_text("colormap", 3, given.name)), V(given.hole));
}

#define MATRIX_AND_RANGE                                                \
    TEXT(pxf_choice_text("from_nv12", 2, (int64_t)matrix - PXF_BT601)), \
        TEXT(pxf_choice_text("from_nv12", 3, (int64_t)range - PXF_RANGE_LIMITED))

pxf_value pxf_from_nv12(pxf_value y, pxf_value uv, pxf_matrix matrix, pxf_range range)
{
    return CALL("from_nv12", V(y), V(uv), MATRIX_AND_RANGE);
}

pxf_value pxf_from_i420(pxf_value y, pxf_value u, pxf_value v, pxf_matrix matrix, pxf_range range)
{
    return CALL("from_i420", V(y), V(u), V(v), MATRIX_AND_RANGE);
}

pxf_value pxf_from_yuyv(pxf_value a, pxf_matrix matrix, pxf_range range)
{
    return CALL("from_yuyv", V(a), MATRIX_AND_RANGE);
}

pxf_value pxf_demosaic(pxf_value a, pxf_bayer pattern)
{
    return CALL("demosaic", V(a),
                TEXT(pxf_choice_text("demosaic", 1, (int64_t)pattern - PXF_RGGB)));
}

pxf_value pxf_stack(const pxf_value *parts, size_t count)
{
    if (!parts || count == 0) {
        (void)PXF_REFUSE("stack: `images` is missing; give one or more");
        return (pxf_value){NULL, -1};
    }
    pxf_argument *arguments = calloc(count, sizeof *arguments);
    if (!arguments) {
        pxf_pipeline_stick(parts[0].pipeline, PXF_OUT_OF_MEMORY());
        return (pxf_value){parts[0].pipeline, -1};
    }
    for (size_t i = 0; i < count; i++)
        arguments[i].value = parts[i];
    pxf_value stacked = pxf_call_beside("stack", arguments, count);
    free(arguments);
    return stacked;
}

pxf_value pxf_draw_rects_with_index(pxf_value a, pxf_value rects, pxf_value color,
                                    pxf_value thickness, pxf_box_format format, pxf_value index)
{
    return CALL("draw_rects", V(a), V(rects), V(color), V(thickness),
                TEXT(pxf_choice_text("draw_rects", 4, format)), V(index));
}

pxf_value pxf_draw_rects(pxf_value a, pxf_value rects, pxf_value color, pxf_value thickness,
                         pxf_box_format format)
{
    return pxf_draw_rects_with_index(a, rects, color, thickness, format, PXF_NONE);
}

pxf_value pxf_noise(pxf_value a, pxf_value seed, pxf_distribution kind)
{
    return CALL("noise", V(a), V(seed), TEXT(pxf_choice_text("noise", 2, kind)));
}

pxf_value pxf_fraction_below(pxf_value a, pxf_value t, const pxf_stat_params *params)
{
    return CALL("fraction_below", V(a), V(t), SETTINGS(params));
}

pxf_value pxf_count_in_range(pxf_value a, pxf_value lo, pxf_value hi, const pxf_stat_params *params)
{
    return CALL("count_in_range", V(a), V(lo), V(hi), SETTINGS(params));
}

pxf_value pxf_quantile(pxf_value a, pxf_value q, const pxf_stat_params *params)
{
    return CALL("quantile", V(a), V(q), SETTINGS(params));
}

pxf_value pxf_histogram(pxf_value a, pxf_value bins, pxf_value lo, pxf_value hi,
                        const pxf_stat_params *params)
{
    return CALL("histogram", V(a), V(bins), V(lo), V(hi), SETTINGS(params));
}

pxf_value pxf_ssim(pxf_value a, pxf_value b, pxf_value data_range, const pxf_stat_params *params)
{
    return CALL("ssim", V(a), V(b), V(data_range), SETTINGS(params));
}

pxf_value pxf_psnr(pxf_value a, pxf_value b, pxf_value data_range, const pxf_stat_params *params)
{
    return CALL("psnr", V(a), V(b), V(data_range), SETTINGS(params));
}
