/* Letterboxes: a resize that keeps the shape, inside a border. */
#include "ops/border.h"
#include "ops/resample.h"

enum { SOURCE, WIDTH, HEIGHT, FILL, ANTIALIAS, METHOD };

/* The axis that the image fills. */
static int tight_axis(const int32_t in[2], const int32_t outer[2])
{
    return (int64_t)outer[1] * in[0] < (int64_t)outer[0] * in[1];
}

static void fitted(const int32_t in[2], const void *size, int64_t out[2])
{
    const int32_t *outer = size;
    int tight = tight_axis(in, outer);
    for (int axis = 0; axis < 2; axis++)
        out[axis] = pxf_scaled_length(in[axis], outer[tight], in[tight]);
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
    pxf_shape in = *shape;
    int32_t outer[] = {pxf_ctx_size(ctx, WIDTH), 0};
    outer[1] = pxf_ctx_size(ctx, HEIGHT);
    pxf_ctx_set_size(ctx, fitted, outer);
    pxf_method method = (pxf_method)pxf_ctx_fixed(ctx, METHOD, PXF_LINEAR);
    bool antialias = pxf_ctx_fixed(ctx, ANTIALIAS, false);
    pxf_resize_axis x = {in.width, shape->width, method, pxf_default_align(method), antialias};
    pxf_resize_axis y = {in.height, shape->height, method, pxf_default_align(method), antialias};
    pxf_resampler resampler = pxf_ctx_resizer(ctx, x, y, PXF_HOLES_SKIP);
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        ctx->out->channels[c] = pxf_ctx_resample(ctx, &resampler, c, PXF_IR_NONE);
    pxf_ctx_centre(ctx, outer[0], outer[1], FILL, default_fill(pxf_ctx_argument(ctx, SOURCE)));
}

static void lower_letterbox_map(pxf_lowering *ctx)
{
    const int32_t in[] = {ctx->out->info.shape.width, ctx->out->info.shape.height};
    int32_t outer[] = {pxf_ctx_size(ctx, WIDTH), 0};
    outer[1] = pxf_ctx_size(ctx, HEIGHT);
    int64_t inner[2];
    fitted(in, outer, inner);
    int tight = tight_axis(in, outer);
    const double numbers[] = {outer[tight] / (double)in[tight],
                              pxf_centred_at((int32_t)inner[0], outer[0]),
                              pxf_centred_at((int32_t)inner[1], outer[1])};
    ctx->out->info = (pxf_value_info){PXF_NUMBERS, {PXF_F64, 1, 1, 3, 1}, 1};
    ctx->out->flat_list = true;
    ctx->out->first_param = ctx->ir->params.count;
    for (int i = 0; i < 3; i++)
        pxf_ir_add_param(ctx->ir, (pxf_ir_number){.f = numbers[i]});
}

// clang-format off
const pxf_op pxf_letterbox_ops[] = {
    {{"letterbox", NULL, "Geometry",
      "Resizes the image to fit in `width` by `height` with its aspect ratio kept, and centres it "
      "on a background of `fill`. If r is the smaller of the two ratios, a w by h image is resized "
      "to (round(w r), round(h r)), and to at least one pixel. The extra pixel of an odd margin "
      "goes to the right or below. For floats, `fill` must be given. For an image with a white "
      "level of its own, the default `fill` is 114 / 255 of that level.",
      "the type of `a`, which must hold `fill`", "a.letterbox(640, 640)",
      {IMAGE("a"), INTEGER("width"), INTEGER("height"),
       DEFAULTED("fill", PXF_TAKES_OPERAND, "114"),
       DEFAULTED("antialias", PXF_TAKES_FLAG, "False"), OPTIONAL_CHOICE("method", pxf_method_names, "\"linear\"")}},
     .lower = lower_letterbox, .short_sides = true, .keeps = PXF_KEEPS_SCALE},
    {{"letterbox_map", NULL, "Geometry",
      "Gives [scale, left, top] for the `letterbox` of that size, so that boxes can be mapped back. "
      "The point (x, y) of the letterboxed image is ((x - left) / scale, (y - top) / scale) in "
      "`a`. It reads no pixels.",
      "plain numbers", "a.letterbox_map(640, 640)", {IMAGE("a"), INTEGER("width"), INTEGER("height")}},
     .lower = lower_letterbox_map, .one_size = true},
    {.doc.name = NULL},
};
// clang-format on
