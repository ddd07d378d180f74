/* Resizing to a given size. */
#include <math.h>

#include "base/integers.h"
#include "ops/meta.h"
#include "ops/resample.h"

enum { SOURCE, WIDTH, HEIGHT, METHOD, ALIGN, ANTIALIAS, MASK, HOLES, SHORTER };

static pxf_resize_axis make_axis(const pxf_lowering *ctx, int32_t in, int32_t out)
{
    pxf_method method = (pxf_method)pxf_ctx_fixed(ctx, METHOD, PXF_LINEAR);
    pxf_align align = pxf_default_align(method);
    if (pxf_ctx_has(ctx, ALIGN))
        align = (pxf_align)(PXF_ALIGN_CENTER + pxf_ctx_fixed(ctx, ALIGN, 0));
    return (pxf_resize_axis){in, out, method, align, pxf_ctx_fixed(ctx, ANTIALIAS, true)};
}

static void with_width(const int32_t in[2], const void *width, int64_t out[2])
{
    out[0] = *(const int64_t *)width;
    out[1] = pxf_scaled_length(in[1], out[0], in[0]);
}

static void with_height(const int32_t in[2], const void *height, int64_t out[2])
{
    out[1] = *(const int64_t *)height;
    out[0] = pxf_scaled_length(in[0], out[1], in[1]);
}

static void with_shorter(const int32_t in[2], const void *side, int64_t out[2])
{
    for (int axis = 0; axis < 2; axis++)
        out[axis] = *(const int64_t *)side * in[axis] / pxf_min32(in[0], in[1]);
}

static void choose_size(pxf_lowering *ctx)
{
    bool has_width = pxf_ctx_has(ctx, WIDTH), has_height = pxf_ctx_has(ctx, HEIGHT);
    if ((has_width || has_height) == pxf_ctx_has(ctx, SHORTER)) {
        pxf_ctx_refuse(ctx, "it takes `width`, `height` or both, or else `shorter`");
    } else if (has_width && has_height) {
        ctx->out->info.shape.width = pxf_ctx_size(ctx, WIDTH);
        ctx->out->info.shape.height = pxf_ctx_size(ctx, HEIGHT);
    } else {
        int64_t side = pxf_ctx_size(ctx, has_width ? WIDTH : has_height ? HEIGHT : SHORTER);
        pxf_ctx_set_size(ctx,
                         has_width    ? with_width
                         : has_height ? with_height
                                      : with_shorter,
                         &side);
    }
}

static void lower_resize(pxf_lowering *ctx)
{
    pxf_shape *shape = &ctx->out->info.shape, in = *shape;
    choose_size(ctx);
    pxf_resize_axis x = make_axis(ctx, in.width, shape->width);
    pxf_resize_axis y = make_axis(ctx, in.height, shape->height);
    pxf_resampler resampler =
        pxf_ctx_resizer(ctx, x, y, (pxf_holes)pxf_ctx_fixed(ctx, HOLES, PXF_HOLES_SKIP));
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        ctx->out->channels[c] =
            pxf_ctx_resample(ctx, &resampler, c, pxf_ctx_condition(ctx, MASK, c));
}

/* Whether a stretch is slight enough to come of rounding the sides to whole pixels. */
static bool is_rounding(double factor, pxf_shape shape)
{
    return fabs(factor - 1) < fmin(0.05, 1 / fmin(shape.width, shape.height));
}

/* Pixels that are not square take the aspect that shows the picture in the same shape. Square ones
 * stay square, since there the caller means to stretch it. */
static pxf_meta resize_meta(const pxf_lowering *ctx)
{
    const pxf_lowered *source = pxf_ctx_argument(ctx, SOURCE);
    pxf_shape in = source->info.shape, out = ctx->out->info.shape;
    pxf_meta meta = pxf_meta_after(source, out, PXF_KEEPS_SCALE);
    if (pxf_shape_is_mixed(in)) {
        meta.pixel_aspect = pxf_shape_is_mixed(out) ? meta.pixel_aspect : 0;
        return meta;
    }
    double squeeze = (double)in.width * out.height / ((double)in.height * out.width);
    if (meta.pixel_aspect == 0 || meta.pixel_aspect == 1 || is_rounding(squeeze, out))
        return meta;
    meta.pixel_aspect *= squeeze;
    meta.pixel_aspect = is_rounding(meta.pixel_aspect, out) ? 0 : meta.pixel_aspect;
    return meta;
}

/* In the order of pxf_align and pxf_holes. */
static const char *const alignments[] = {"center", "origin", "corners", NULL};
static const char *const hole_rules[] = {"skip", "propagate", NULL};

// clang-format off
const pxf_op pxf_resize_ops[] = {
    {{"resize", NULL, "Geometry",
      "Resizes the image. Given only `width` or `height`, it keeps the aspect ratio and rounds the "
      "other side to the nearest pixel. `shorter` sets the shorter side and rounds the other down, "
      "as torchvision does.\n"
      "`align` decides the input position p of output pixel x. With s = input size / output size, p "
      "is (x + 1/2) s - 1/2 for \"center\", x s for \"origin\", and x (in - 1) / (out - 1) for "
      "\"corners\". The default is \"origin\" for the method \"lower\", and \"center\" for the "
      "others.\n"
      "\"nearest\" copies the sample at floor(p + 1/2), and \"lower\" copies the one at floor(p). "
      "\"area\" is the mean over [x s, (x + 1) s). \"linear\", \"cubic\" (Catmull-Rom) and "
      "\"lanczos\" (3 lobes) widen their filter by s when shrinking, unless `antialias` is False.\n"
      "Taps that fall outside the image, on a hole or where `mask` is zero are dropped, and the "
      "other weights are rescaled to sum to 1. If no weight is left (for \"cubic\" and \"lanczos\", "
      "no more than 0.55), the result is NaN, or 0 in integers. With holes=\"propagate\", that "
      "also happens wherever a hole or a masked sample would have had a weight.\n"
      "Integers are rounded once and saturate, and a bool is true above 1/2. Colour is weighted by "
      "straight alpha.",
      "the type of `a`", "a.resize(320, 240, method=\"area\", mask=a > 0)",
      {IMAGE("a"), OPTIONAL("width", PXF_TAKES_INTEGER), OPTIONAL("height", PXF_TAKES_INTEGER),
       OPTIONAL_CHOICE("method", pxf_method_names, "\"linear\""),
       OPTIONAL_CHOICE("align", alignments, NULL),
       DEFAULTED("antialias", PXF_TAKES_FLAG, "True"),
       OPTIONAL("mask", PXF_TAKES_OPERAND),
       OPTIONAL_CHOICE("holes", hole_rules, "\"skip\""), OPTIONAL("shorter", PXF_TAKES_INTEGER)}},
     .lower = lower_resize, .short_sides = true, .meta = resize_meta, .conditions = 1 << MASK},
    {.doc.name = NULL},
};
// clang-format on
