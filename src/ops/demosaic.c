/* Colour from a Bayer mosaic. Every mean of neighbours is taken at every pixel, and the pixel's
 * place in its 2x2 block then picks among them, so that all pixels run the same code. */
#include "image/geometry.h"
#include "ops/meta.h"
#include "ops/stencil.h"

enum { SOURCE, PATTERN };

static const char *const patterns[] = {"rggb", "bggr", "grbg", "gbrg", NULL};
static const int32_t place_of_red[][2] = {{0, 0}, {1, 1}, {1, 0}, {0, 1}};

/* The sum of the two neighbours along an axis. The border reflects, as that keeps their colours. */
static pxf_ir_value pair_along(pxf_ir_graph *ir, pxf_shape shape, pxf_ir_value a, int axis)
{
    pxf_ir_value sides[2];
    for (int i = 0; i < 2; i++) {
        pxf_stencil tap = pxf_stencil_at(shape, 0, 0, PXF_BORDER_REFLECT);
        tap.first[axis] = 2 * i - 1;
        sides[i] = ir_convert(ir, pxf_stencil_read(ir, &tap, a, PXF_IR_NONE), PXF_I32);
    }
    return ir_binary(ir, PXF_IR_ADD, sides[0], sides[1]);
}

/* A sum over 2^bits, with a half rounded up. */
static pxf_ir_value mean_of(pxf_ir_graph *ir, pxf_ir_value sum, int32_t bits, pxf_type type)
{
    sum = ir_binary(ir, PXF_IR_ADD, sum, ir_int(ir, PXF_I32, 1 << (bits - 1)));
    return ir_convert(ir, ir_binary(ir, PXF_IR_SHR, sum, ir_int(ir, PXF_I32, bits)), type);
}

/* 0 in the even columns, or rows, and 1 in the odd ones. */
static pxf_ir_value parity_along(pxf_ir_graph *ir, pxf_shape shape, pxf_coord axis)
{
    pxf_ir_value at = ir_coord(ir, axis, (pxf_grid){shape.width, shape.height, 1, 1});
    return ir_binary(ir, PXF_IR_AND, ir_convert(ir, at, PXF_U8), ir_int(ir, PXF_U8, 1));
}

static void interpolate(const pxf_lowering *ctx, pxf_shape shape)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value own = pxf_ctx_channel(ctx, SOURCE, 0);
    pxf_ir_value across = pair_along(ir, shape, own, 0), down = pair_along(ir, shape, own, 1);
    pxf_ir_value sides = mean_of(ir, ir_binary(ir, PXF_IR_ADD, across, down), 2, shape.type);
    pxf_ir_value corners = mean_of(ir, pair_along(ir, shape, across, 1), 2, shape.type);

    const int32_t *red = place_of_red[pxf_ctx_fixed(ctx, PATTERN, 0)];
    pxf_ir_value row = parity_along(ir, shape, PXF_COORD_Y);
    pxf_ir_value is_green = ir_binary(ir, red[0] == red[1] ? PXF_IR_NE : PXF_IR_EQ,
                                      parity_along(ir, shape, PXF_COORD_X), row);
    pxf_ir_value has_red = ir_binary(ir, PXF_IR_EQ, row, ir_int(ir, PXF_U8, red[1]));
    /* Of red and blue, the one that this row has samples of, and the one that it lacks. */
    pxf_ir_value near = pxf_emit_select(ir, is_green, mean_of(ir, across, 1, shape.type), own);
    pxf_ir_value far = pxf_emit_select(ir, is_green, mean_of(ir, down, 1, shape.type), corners);
    ctx->out->channels[0] = pxf_emit_select(ir, has_red, near, far);
    ctx->out->channels[1] = pxf_emit_select(ir, is_green, own, sides);
    ctx->out->channels[2] = pxf_emit_select(ir, has_red, far, near);
}

static void lower_demosaic(pxf_lowering *ctx)
{
    pxf_shape shape = pxf_ctx_argument(ctx, SOURCE)->info.shape;
    ctx->out->info.shape.channels = 3;
    if (shape.channels != 1 || (shape.type != PXF_U8 && shape.type != PXF_U16))
        pxf_ctx_refuse(ctx, "`a` is %s, but a mosaic is one channel of u8 or u16",
                       pxf_name_shape(shape).text);
    else if (shape.width == 1 || shape.height == 1)
        pxf_ctx_refuse(ctx, "`a` is %s, but a mosaic must be at least 2x2 to have every colour",
                       pxf_name_shape(shape).text);
    else
        interpolate(ctx, shape);
}

/* A sensor's white level, such as 4,095, holds for the colours too. */
static pxf_meta meta_of_colours(const pxf_lowering *ctx)
{
    return pxf_meta_without_channels(
        pxf_meta_after(pxf_ctx_argument(ctx, SOURCE), ctx->out->info.shape, PXF_KEEPS_SCALE));
}

// clang-format off
const pxf_op pxf_demosaic_ops[] = {
    {{"demosaic", NULL, "Colour spaces",
      "Converts a Bayer mosaic to RGB by bilinear interpolation. The mosaic is one channel of u8 or "
      "u16, and at least 2x2. `pattern` names the colours of its top left 2x2 samples, row by row. "
      "A missing colour is the mean of the nearest two or four samples that have it, with halves "
      "rounded up. At the edges the mosaic is reflected.",
      "the type of `a`", "a.gray().demosaic(\"rggb\")", {IMAGE("a"), CHOICE("pattern", patterns)}},
     .lower = lower_demosaic, .one_size = true, .meta = meta_of_colours, .short_sides = true},
    {.doc.name = NULL},
};
// clang-format on
