/* Letterboxes: a resize that keeps the shape, inside a border. */
#include "ops/border.h"
#include "ops/resample.h"

enum { SOURCE, WIDTH, HEIGHT, FILL, ANTIALIAS };

typedef struct fit {
    int32_t outer[2], inner[2], margin[2]; /* along x and y */
    double scale;
} fit;

/* With ties to even, and at least 1. */
static int32_t scaled(int64_t size, int64_t over, int64_t under)
{
    int64_t whole = size * over / under, twice_rest = 2 * (size * over % under);
    whole += twice_rest > under || (twice_rest == under && whole % 2 == 1);
    return whole < 1 ? 1 : (int32_t)whole;
}

static fit fit_of(pxf_lowering *ctx)
{
    pxf_shape shape = pxf_ctx_argument(ctx, SOURCE)->info.shape;
    const int64_t size[] = {shape.width, shape.height};
    fit out = {.outer[0] = pxf_ctx_size(ctx, WIDTH)};
    out.outer[1] = pxf_ctx_size(ctx, HEIGHT);
    int tight = out.outer[1] * size[0] < out.outer[0] * size[1]; /* the axis that is filled */
    out.scale = out.outer[tight] / (double)size[tight];
    for (int i = 0; i < 2; i++) {
        out.inner[i] = scaled(size[i], out.outer[tight], size[tight]);
        out.margin[i] = (out.outer[i] - out.inner[i]) / 2;
    }
    return out;
}

/* 114 is a grey out of 255, which an image with a white level of its own has at another value. */
static double default_fill(const pxf_lowered *source)
{
    int64_t white = source->meta.white;
    if (white == 0 || white == pxf_type_highest(source->info.shape.type))
        return 114;
    int64_t grey = (114 * white + 127) / 255;
    return (double)grey;
}

static void lower_letterbox(pxf_lowering *ctx)
{
    pxf_shape *shape = &ctx->out->info.shape;
    if (pxf_type_is_float(pxf_ctx_argument(ctx, SOURCE)->info.shape.type) &&
        !pxf_ctx_has(ctx, FILL))
        pxf_ctx_refuse(ctx, "`fill` is missing; floats have no default, so give a grey such as "
                            "114 / 255, or nan for holes");
    fit box = fit_of(ctx);
    bool antialias = pxf_ctx_fixed(ctx, ANTIALIAS, false);
    pxf_resize_axis x = {shape->width, box.inner[0], PXF_LINEAR, PXF_ALIGN_CENTER, antialias};
    pxf_resize_axis y = {shape->height, box.inner[1], PXF_LINEAR, PXF_ALIGN_CENTER, antialias};
    pxf_resampler resampler = pxf_ctx_resizer(ctx, x, y, PXF_HOLES_SKIP);
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        ctx->out->channels[c] = pxf_ctx_resample(ctx, &resampler, c, PXF_IR_NONE);
    shape->width = x.out;
    shape->height = y.out;
    pxf_ctx_place(ctx, box.margin[0], box.margin[1], box.outer[0], box.outer[1],
                  PXF_BORDER_CONSTANT, FILL, default_fill(pxf_ctx_argument(ctx, SOURCE)));
}

static void lower_letterbox_map(pxf_lowering *ctx)
{
    fit box = fit_of(ctx);
    const double numbers[] = {box.scale, box.margin[0], box.margin[1]};
    ctx->out->info = (pxf_value_info){PXF_NUMBERS, {PXF_F64, 1, 1, 3, 1}, 1};
    ctx->out->flat_list = true;
    ctx->out->first_param = ctx->ir->params.count;
    for (int i = 0; i < 3; i++)
        pxf_ir_add_param(ctx->ir, (pxf_ir_number){.f = numbers[i]});
}

// clang-format off
const pxf_op pxf_letterbox_ops[] = {
    {{"letterbox", NULL, "Geometry", "The image, as large as fits in that size, centred on `fill`. With r "
      "the smaller of the two ratios, it is a linear resize to (round(w r), round(h r)), and at least "
      "one pixel. The extra pixel of an odd margin goes right or below. For floats, `fill` must be given. "
      "Where the image has a white level of its own, the default `fill` is 114 / 255 of that.",
      "that of `a`, which must hold `fill`", "a.letterbox(640, 640)",
      {IMAGE("a"), INTEGER("width"), INTEGER("height"),
       DEFAULTED("fill", PXF_TAKES_OPERAND, "114"),
       DEFAULTED("antialias", PXF_TAKES_FLAG, "False")}},
     .lower = lower_letterbox, .short_sides = true, .keeps = PXF_KEEPS_SCALE},
    {{"letterbox_map", NULL, "Geometry", "[scale, left, top] of that `letterbox`, to map boxes back: its "
      "point (x, y) is ((x - left) / scale, (y - top) / scale) in `a`. It reads no pixels.",
      "plain numbers", "a.letterbox_map(640, 640)", {IMAGE("a"), INTEGER("width"), INTEGER("height")}},
     .lower = lower_letterbox_map},
    {.doc.name = NULL},
};
// clang-format on
