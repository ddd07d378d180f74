#include "cli/compare.h"

#include <float.h>

#include "cli/evaluate.h"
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

static pxf_value is_transparent(pxf_value a, int channels)
{
    return pxf_eq(pxf_channels(a, &(int){channels - 1}, 1), pxf_int(a.pipeline, 0));
}

/* Nobody sees the colour under a straight alpha of 0, and encoders change it as they like. */
static operands operands_of(pxf_pipeline *p, const cli_compare_params *params)
{
    const pxf_image *a = params->a, *b = params->b;
    operands in = in_common_units(p, a, b, params->by_value);
    if (a->meta.alpha != PXF_ALPHA_STRAIGHT || b->meta.alpha != PXF_ALPHA_STRAIGHT)
        return in;
    pxf_value unseen =
        pxf_bit_and(is_transparent(in.a, a->channels), is_transparent(in.b, b->channels));
    in.a = pxf_where(unseen, pxf_int(p, 0), in.a);
    in.b = pxf_where(unseen, pxf_int(p, 0), in.b);
    if (in.rest.pipeline)
        in.rest = pxf_where(unseen, pxf_int(p, 0), in.rest);
    return in;
}

void pxf_cli_compared_values(pxf_pipeline *p, const cli_compare_params *params, pxf_value out[2])
{
    operands in = operands_of(p, params);
    out[0] = in.a;
    out[1] = in.b;
}

static samples compare_samples(pxf_pipeline *p, const cli_compare_params *params)
{
    operands in = operands_of(p, params);
    pxf_value a = in.a, b = in.b;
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
    pxf_value limit = pxf_real(p, params->tolerance);
    if (params->relative > 0)
        limit =
            pxf_add(limit, pxf_mul(pxf_abs(pxf_cast(b, PXF_F64)), pxf_real(p, params->relative)));
    s.differs = pxf_gt(s.error, limit);
    if (s.mismatch.pipeline)
        s.differs = pxf_bit_or(s.differs, s.mismatch);
    return s;
}

void pxf_cli_pixel_errors(pxf_pipeline *p, const cli_compare_params *params, pxf_value *flags,
                          pxf_value *heat)
{
    samples s = compare_samples(p, params);
    *flags = pxf_any(s.differs, &in_each_pixel);
    /* The largest error is found before it is narrowed, which could make a hole of it. */
    pxf_value largest = pxf_cast(pxf_max(s.error, &in_each_pixel), PXF_F32);
    *heat = pxf_replace(largest, pxf_real(p, NAN), pxf_int(p, 0));
    if (s.mismatch.pipeline)
        *heat = pxf_where(pxf_any(s.mismatch, &in_each_pixel), pxf_real(p, NAN), *heat);
}

static bool read_count(pxf_value count, int64_t *out, cli_report *report)
{
    return !count.pipeline || pxf_cli_check(report, pxf_read_ints(count, NULL, out, 1));
}

/* The one pass that equal images take. */
static bool measure(const cli_compare_params *params, cli_comparison *out, cli_report *report)
{
    pxf_pipeline *p = pxf_pipeline_create(params->a->device);
    samples s = compare_samples(p, params);
    pxf_value stats = pxf_stats(s.error, &pool_all);
    pxf_value mismatches =
        s.mismatch.pipeline ? pxf_count_nonzero(s.mismatch, &pool_all) : PXF_NONE;
    pxf_value differing = pxf_count_nonzero(pxf_any(s.differs, &in_each_pixel), &pool_all);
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

static bool find_worst(const cli_compare_params *params, cli_comparison *out, cli_report *report)
{
    out->worst = out->error.argmax;
    /* Only a relative tolerance can allow the largest error, and refuse a smaller one. */
    if (out->hole_mismatches == 0 && (out->differing == 0 || params->relative == 0))
        return true;
    pxf_pipeline *p = pxf_pipeline_create(params->a->device);
    samples s = compare_samples(p, params);
    pxf_value stats = out->hole_mismatches > 0
                          ? pxf_stats(s.mismatch, &pool_all)
                          : pxf_stats(pxf_where(s.differs, s.error, pxf_int(p, 0)), &pool_all);
    pxf_channel_summary found = {0};
    bool done = pxf_cli_check(report, pxf_run(p, NULL)) &&
                pxf_cli_check(report, pxf_read_channel_stats(stats, NULL, &found, 1, NULL));
    out->worst = found.argmax;
    pxf_pipeline_destroy(&p);
    return done;
}

static bool read_sample(const pxf_image *image, pxf_position at, cli_number *out,
                        cli_report *report)
{
    bool real = pxf_cli_is_float(image->type);
    *out = (cli_number){0};
    pxf_shape one = {real ? PXF_F64 : PXF_I64, 1, 1, 1, 1};
    pxf_image host = pxf_image_wrap(NULL, real ? (void *)&out->real : &out->integer, one, NULL);

    pxf_pipeline *p = pxf_pipeline_create(image->device);
    pxf_value pixel = pxf_crop(pxf_input(p, image), at.x, at.y, 1, 1);
    pixel = pxf_slice(pixel, PXF_AXIS_BATCH, (int32_t)at.image, 1, 1);
    pxf_value sample = pxf_cast(pxf_channels(pixel, &(int){at.channel}, 1), one.type);
    pxf_image stored = {0};
    bool done = pxf_cli_store(&sample, &stored, 1, report) &&
                pxf_cli_check(report, pxf_image_copy(&stored, &host, NULL));
    if (!real)
        *out = pxf_cli_integer(out->integer);
    pxf_pipeline_destroy(&p);
    pxf_image_free(&stored);
    return done;
}

static bool score(const cli_compare_params *params, cli_comparison *out, cli_report *report)
{
    pxf_pipeline *p = pxf_pipeline_create(params->a->device);
    operands in = operands_of(p, params);
    pxf_value ssim = pxf_ssim(in.a, in.b, pxf_real(p, out->white), &pool_all);
    bool done = pxf_cli_run_pipeline(p, report) &&
                pxf_cli_check(report, pxf_read(ssim, NULL, &out->ssim, 1));
    pxf_pipeline_destroy(&p);
    return done;
}

bool pxf_cli_compare(const cli_compare_params *params, cli_comparison *out, cli_report *report)
{
    const pxf_image *a = params->a, *b = params->b;
    *out = (cli_comparison){.pixels = (int64_t)a->width * a->height * a->batch,
                            .white = pxf_cli_white(b),
                            .has_ssim = params->with_ssim,
                            .ssim = 1};
    if (!measure(params, out, report))
        return false;
    out->has_worst = out->error.max > 0 || out->hole_mismatches > 0;
    if (!out->has_worst)
        return true;
    return find_worst(params, out, report) && read_sample(a, out->worst, &out->values[0], report) &&
           read_sample(b, out->worst, &out->values[1], report) &&
           (!params->with_ssim || score(params, out, report));
}
