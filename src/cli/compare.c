#include "cli/compare.h"

#include <float.h>

#include "cli/source.h"
#include "pixfuse/pixfuse.h"

/* Whether each sample differs, and by how much. */
typedef struct samples {
    pxf_value error; /* NaN where either is a hole */
    pxf_value differs;
    pxf_value mismatch; /* a hole against anything else; not given for integers */
} samples;

static const pxf_stat_params pool_all = {.pool = PXF_POOL_ALL};
static const pxf_stat_params in_each_pixel = {.axis = PXF_AXIS_CHANNELS};

static bool has_brightness(pxf_type type)
{
    return type == PXF_U8 || type == PXF_U16 || pxf_cli_is_float(type);
}

/* The float in which an integer's brightness meets `type`. With it, a file is the same as its own
 * convert(f32) or convert(f64). */
static pxf_type brightness_type(pxf_type type)
{
    return type == PXF_F64 ? PXF_F64 : PXF_F32;
}

/* The brightness of `a` on a scale from 0 to `white`, in f64. */
static pxf_value on_integer_scale(pxf_value a, const pxf_image *image, double white)
{
    pxf_pipeline *p = a.pipeline;
    pxf_value scaled = pxf_mul(pxf_cast(a, PXF_F64), pxf_real(p, white));
    if (!pxf_cli_is_float(image->type))
        return pxf_div(scaled, pxf_real(p, pxf_cli_white(image)));
    /* The float that an integer converts to stands for exactly that integer. */
    pxf_value whole = pxf_round(scaled);
    pxf_value converted =
        pxf_cast(pxf_div(whole, pxf_real(p, white)), brightness_type(image->type));
    scaled = pxf_where(pxf_eq(converted, a), whole, scaled);
    /* A huge f64 must not overflow, or it would pass for a hole. */
    return pxf_where(pxf_isfinite(a),
                     pxf_clamp(scaled, pxf_real(p, -DBL_MAX), pxf_real(p, DBL_MAX)), scaled);
}

/* Two images in one type, and in the units of the second. */
typedef struct operands {
    pxf_value a, b;
    pxf_value rest; /* to add to a - b, if one of them is an i64 that f64 may not hold */
    bool real; /* they are f64, in which no tolerance or difference of f32 rounds to a wrong side */
} operands;

/* The low bits of an i64, where it has too many for f64. What remains converts exactly. */
static pxf_value surplus_bits(pxf_value a)
{
    pxf_pipeline *p = a.pipeline;
    pxf_value is_long = pxf_gt(pxf_abs(a), pxf_int(p, INT64_C(1) << DBL_MANT_DIG));
    pxf_value low_bits = pxf_int(p, (1 << (63 - DBL_MANT_DIG)) - 1);
    return pxf_where(is_long, pxf_bit_and(a, low_bits), pxf_int(p, 0));
}

static operands in_common_units(pxf_pipeline *p, const pxf_image *a, const pxf_image *b,
                                bool by_value)
{
    bool a_real = pxf_cli_is_float(a->type), b_real = pxf_cli_is_float(b->type);
    operands out = {.a = pxf_input(p, a), .b = pxf_input(p, b), .real = a_real || b_real};
    if (a->type == b->type && !out.real)
        return out;
    if (!by_value && has_brightness(a->type) && has_brightness(b->type)) {
        out.real = true;
        if (!b_real)
            out.a = on_integer_scale(out.a, a, pxf_cli_white(b));
        else if (!a_real)
            out.a = pxf_convert(out.a, brightness_type(b->type));
    }
    if (out.real && a->type == PXF_I64) {
        out.rest = surplus_bits(out.a);
        out.a = pxf_sub(out.a, out.rest);
    } else if (out.real && b->type == PXF_I64) {
        out.rest = pxf_neg(surplus_bits(out.b));
        out.b = pxf_add(out.b, out.rest);
    }
    out.a = pxf_cast(out.a, out.real ? PXF_F64 : PXF_I64);
    out.b = pxf_cast(out.b, out.real ? PXF_F64 : PXF_I64);
    return out;
}

static samples compare_samples(operands in, cli_compare_params params)
{
    pxf_value a = in.a, b = in.b;
    pxf_pipeline *p = a.pipeline;
    samples s = {0};
    if (in.real) {
        pxf_value finite = pxf_bit_and(pxf_isfinite(a), pxf_isfinite(b));
        pxf_value equal = pxf_bit_or(pxf_eq(a, b), pxf_bit_and(pxf_isnan(a), pxf_isnan(b)));
        s.mismatch = pxf_bit_not(pxf_bit_or(finite, equal));
        pxf_value gap = pxf_sub(a, b);
        gap = pxf_abs(in.rest.pipeline ? pxf_add(gap, in.rest) : gap);
        s.error = pxf_mask(pxf_minimum(gap, pxf_real(p, DBL_MAX)), finite, PXF_NONE);
    } else {
        s.error = pxf_absdiff(a, b);
    }
    pxf_value limit = pxf_real(p, params.tolerance);
    if (params.relative > 0)
        limit =
            pxf_add(limit, pxf_mul(pxf_abs(pxf_cast(b, PXF_F64)), pxf_real(p, params.relative)));
    s.differs = pxf_gt(s.error, limit);
    if (s.mismatch.pipeline)
        s.differs = pxf_bit_or(s.differs, s.mismatch);
    return s;
}

/* The largest error is found before it is narrowed, which could make a hole of it. */
static pxf_value heat_of(samples s)
{
    pxf_pipeline *p = s.error.pipeline;
    pxf_value largest = pxf_cast(pxf_max(s.error, &in_each_pixel), PXF_F32);
    pxf_value heat = pxf_replace(largest, pxf_real(p, NAN), pxf_int(p, 0));
    if (!s.mismatch.pipeline)
        return heat;
    return pxf_where(pxf_any(s.mismatch, &in_each_pixel), pxf_real(p, NAN), heat);
}

static bool read_count(pxf_value count, int64_t *out, cli_report *report)
{
    return !count.pipeline || pxf_cli_check(report, pxf_read_ints(count, NULL, out, 1));
}

static bool alloc_plane(const pxf_image *like, pxf_type type, pxf_image *out, cli_report *report)
{
    pxf_shape shape = {type, like->width, like->height, 1, like->batch};
    return pxf_cli_check(report, pxf_image_alloc(like->device, shape, NULL, out));
}

bool pxf_cli_compare(const pxf_image *a, const pxf_image *b, cli_compare_params params,
                     cli_comparison *out, cli_report *report)
{
    *out = (cli_comparison){.pixels = (int64_t)a->width * a->height * a->batch,
                            .white = pxf_cli_white(b)};
    if (params.for_heatmap && !(alloc_plane(a, PXF_BOOL, &out->flags, report) &&
                                alloc_plane(a, PXF_F32, &out->heat, report)))
        return false;

    pxf_pipeline *p = pxf_pipeline_create(a->device);
    samples s = compare_samples(in_common_units(p, a, b, params.by_value), params);
    pxf_value stats = pxf_stats(s.error, &pool_all);
    pxf_value mismatches =
        s.mismatch.pipeline ? pxf_count_nonzero(s.mismatch, &pool_all) : PXF_NONE;
    pxf_value flags = pxf_any(s.differs, &in_each_pixel);
    pxf_value differing = pxf_count_nonzero(flags, &pool_all);
    if (params.for_heatmap) {
        pxf_output(flags, &out->flags);
        pxf_output(heat_of(s), &out->heat);
    }
    pxf_value_info info = {0};
    bool done = pxf_cli_run_pipeline(p, report) &&
                pxf_cli_check(report, pxf_describe(stats, &info)) &&
                pxf_cli_check(report, pxf_read_channel_stats(stats, NULL, &out->error, 1, NULL)) &&
                read_count(mismatches, &out->hole_mismatches, report) &&
                read_count(differing, &out->differing, report);
    out->error_type = info.shape.type;
    pxf_pipeline_destroy(&p);
    return done;
}

void pxf_cli_comparison_free(cli_comparison *comparison)
{
    pxf_image_free(&comparison->flags);
    pxf_image_free(&comparison->heat);
}
