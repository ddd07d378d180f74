/* Shifts and borders: one read, with a fill for what lies outside the image. */
#include "ops/border.h"

#include <math.h>

#include "ops/stencil.h"

static const pxf_ir_node *param_behind(const pxf_ir_graph *ir, pxf_ir_value value)
{
    const pxf_ir_node *node = &ir->values.items[value];
    return node->args[0] == PXF_IR_NONE ? node : param_behind(ir, node->args[0]);
}

/* An earlier fill that was made of the same number, or else this one. Shifts with equal fills can
 * then share a tile. Both numbers were inspected, so the graph is lowered again if either changes.
 */
static pxf_ir_value shared_fill(pxf_ir_graph *ir, pxf_ir_value fill)
{
    enum { MOST_FILLS = 16 };
    const pxf_ir_node *own = param_behind(ir, fill);
    if (ir->failed || own->op != PXF_IR_PARAM)
        return fill;
    for (int32_t i = 0; i < ir->fills.count; i++) {
        const pxf_ir_node *other = param_behind(ir, ir->fills.items[i]);
        if (ir_type(ir, ir->fills.items[i]) == ir_type(ir, fill) && other->type == own->type &&
            ir->params.items[other->index].i == ir->params.items[own->index].i)
            return ir->fills.items[i];
    }
    ir->failed |= ir->fills.count < MOST_FILLS && PXF_PUSH(ir->fills, fill) < 0;
    return fill;
}

static pxf_ir_value fill_of(pxf_lowering *ctx, int arg, int32_t c, pxf_type type, double fallback)
{
    pxf_ir_graph *ir = ctx->ir;
    if (pxf_ctx_has(ctx, arg)) {
        pxf_ir_value fill = pxf_ctx_sample_of(ctx, arg, c, type);
        return pxf_ctx_argument(ctx, arg)->info.kind == PXF_NUMBERS ? shared_fill(ir, fill) : fill;
    }
    if (isnan(fallback))
        return pxf_emit_hole(ir, type);
    if (!pxf_type_takes(type, fallback))
        return pxf_ctx_refuse(ctx, "`fill` is %g by default, which %s cannot hold; give another",
                              fallback, pxf_type_name(type));
    return pxf_emit_cast(ir, ir_real(ir, PXF_F32, fallback), type);
}

void pxf_ctx_place(pxf_lowering *ctx, int32_t left, int32_t top, int32_t width, int32_t height,
                   int fill, double fallback)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    pxf_ctx_want_scalar(ctx, fill);
    pxf_stencil placed = pxf_stencil_placed(*shape, left, top, width, height);
    for (int32_t c = 0; ctx->status == PXF_OK && c < shape->channels; c++) {
        pxf_ir_value a = ctx->out->channels[c];
        pxf_ir_value outside = fill_of(ctx, fill, c, ir_type(ir, a), fallback);
        ctx->out->channels[c] = pxf_stencil_read(ir, &placed, a, outside);
    }
    shape->width = width;
    shape->height = height;
}

static void start_from_image(pxf_lowering *ctx)
{
    for (int32_t c = 0; c < ctx->out->info.shape.channels; c++)
        ctx->out->channels[c] = pxf_ctx_channel(ctx, 0, c);
}

/* Any further, and there is still nothing but the fill. */
static int32_t shift_of(const pxf_lowering *ctx, int arg, int32_t size)
{
    int64_t by = pxf_ctx_fixed(ctx, arg, 0);
    return by < -size ? -size : by > size ? size : (int32_t)by;
}

static void lower_shift(pxf_lowering *ctx)
{
    enum { SOURCE, DX, DY, FILL };
    pxf_shape shape = ctx->out->info.shape;
    start_from_image(ctx);
    pxf_ctx_place(ctx, shift_of(ctx, DX, shape.width), shift_of(ctx, DY, shape.height), shape.width,
                  shape.height, FILL, NAN);
}

static void lower_pad(pxf_lowering *ctx)
{
    enum { LEFT = 1, TOP, RIGHT, BOTTOM, FILL };
    pxf_shape shape = ctx->out->info.shape;
    int32_t left = pxf_ctx_integer(ctx, LEFT, 0, INT32_MAX - shape.width);
    int32_t top = pxf_ctx_integer(ctx, TOP, 0, INT32_MAX - shape.height);
    int32_t right = pxf_ctx_integer(ctx, RIGHT, 0, INT32_MAX - shape.width - left);
    int32_t bottom = pxf_ctx_integer(ctx, BOTTOM, 0, INT32_MAX - shape.height - top);
    start_from_image(ctx);
    pxf_ctx_place(ctx, left, top, left + shape.width + right, top + shape.height + bottom, FILL, 0);
}

#define GROUP "Geometry"
#define SAME "that of `a`, which must hold `fill`"

// clang-format off
const pxf_op pxf_border_ops[] = {
    {{"shift", NULL, GROUP, "The sample at (x - `dx`, y - `dy`). Outside the image it is `fill`, which "
      "is NaN in floats and 0 in integers unless it is given.", SAME, "a.absdiff(a.shift(1, 0))",
      {IMAGE("a"), INTEGER("dx"), INTEGER("dy"), OPTIONAL("fill", PXF_TAKES_OPERAND)}},
     .lower = lower_shift, .keeps = PXF_KEEPS_SAMPLES},
    {{"pad", NULL, GROUP, "The image with a border of `fill`.", SAME, "a.pad(2, 1, 2, 1, fill=255)",
      {IMAGE("a"), INTEGER("left"), INTEGER("top"), INTEGER("right"), INTEGER("bottom"),
       DEFAULTED("fill", PXF_TAKES_OPERAND, "0")}},
     .lower = lower_pad, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
