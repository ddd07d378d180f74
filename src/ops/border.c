/* Borders, and the two operations that are only one read with a border: `shift` and `pad`. */
#include "ops/border.h"

#include <math.h>
#include <string.h>

#include "ops/stencil.h"

/* In the order of pxf_border. */
const char *const pxf_border_names[] = {"reflect", "symmetric", "replicate",
                                        "wrap",    "constant",  NULL};

/* The index of the choice that a parameter's default spells, in quotes. */
static int64_t default_choice(const pxf_parameter *parameter)
{
    int64_t index = 0;
    while (strncmp(parameter->fallback + 1, parameter->choices[index],
                   strlen(parameter->choices[index])) != 0)
        index++;
    return index;
}

pxf_border pxf_ctx_border(pxf_lowering *ctx, int arg, int fill)
{
    int64_t choice = pxf_ctx_fixed(ctx, arg, default_choice(&ctx->op->doc.parameters[arg]));
    pxf_border border = (pxf_border)(PXF_BORDER_REFLECT + choice);
    pxf_shape shape = ctx->out->info.shape;
    pxf_ctx_want_scalar(ctx, fill);
    if (pxf_border_copies(border) && pxf_ctx_has(ctx, fill))
        pxf_ctx_refuse(ctx, "`fill` is for border=\"constant\", but `border` is \"%s\"",
                       pxf_border_names[choice]);
    if (pxf_border_copies(border) && !ctx->op->short_sides &&
        (shape.width > PXF_LONGEST_SIDE || shape.height > PXF_LONGEST_SIDE))
        pxf_ctx_refuse(ctx, "`border` is \"%s\", whose limit is a width and height of %d",
                       pxf_border_names[choice], PXF_LONGEST_SIDE);
    return border;
}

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

pxf_ir_value pxf_ctx_fill(pxf_lowering *ctx, int arg, int32_t c, pxf_type type, double fallback)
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
                   pxf_border border, int fill, double fallback)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    pxf_ctx_want_scalar(ctx, fill);
    pxf_stencil placed = pxf_stencil_at(*shape, -left, -top, border);
    placed.out[0] = width;
    placed.out[1] = height;
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(shape->channels); c++) {
        pxf_ir_value a = ctx->out->channels[c];
        pxf_ir_value outside = pxf_ctx_fill(ctx, fill, c, ir_type(ir, a), fallback);
        ctx->out->channels[c] = pxf_stencil_read(ir, &placed, a, outside);
    }
    shape->width = width;
    shape->height = height;
}

static void start_from_image(pxf_lowering *ctx)
{
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++)
        ctx->out->channels[c] = pxf_ctx_channel(ctx, 0, c);
}

/* The shortest shift that has the same result. */
static int32_t shift_of(const pxf_lowering *ctx, int arg, int32_t size, pxf_border border)
{
    int64_t by = pxf_ctx_fixed(ctx, arg, 0);
    if (border == PXF_BORDER_CONSTANT || border == PXF_BORDER_REPLICATE || size == 1)
        return by < -size ? -size : by > size ? size : (int32_t)by;
    int32_t period = border == PXF_BORDER_WRAP ? size : 2 * (size - (border == PXF_BORDER_REFLECT));
    return (int32_t)(by % period);
}

static void lower_shift(pxf_lowering *ctx)
{
    enum { SOURCE, DX, DY, FILL, BORDER };
    pxf_shape shape = ctx->out->info.shape;
    pxf_border border = pxf_ctx_border(ctx, BORDER, FILL);
    if (ctx->status != PXF_OK)
        return;
    start_from_image(ctx);
    pxf_ctx_place(ctx, shift_of(ctx, DX, shape.width, border),
                  shift_of(ctx, DY, shape.height, border), shape.width, shape.height, border, FILL,
                  NAN);
}

static void lower_pad(pxf_lowering *ctx)
{
    enum { LEFT = 1, TOP, RIGHT, BOTTOM, FILL, BORDER };
    pxf_shape shape = ctx->out->info.shape;
    int32_t left = pxf_ctx_integer(ctx, LEFT, 0, INT32_MAX - shape.width);
    int32_t top = pxf_ctx_integer(ctx, TOP, 0, INT32_MAX - shape.height);
    int32_t right = pxf_ctx_integer(ctx, RIGHT, 0, INT32_MAX - shape.width - left);
    int32_t bottom = pxf_ctx_integer(ctx, BOTTOM, 0, INT32_MAX - shape.height - top);
    start_from_image(ctx);
    pxf_ctx_place(ctx, left, top, left + shape.width + right, top + shape.height + bottom,
                  pxf_ctx_border(ctx, BORDER, FILL), FILL, 0);
}

#define GROUP "Geometry"
#define SAME "that of `a`, which must hold `fill`"

// clang-format off
const pxf_op pxf_border_ops[] = {
    {{"shift", NULL, GROUP, "The sample at (x - `dx`, y - `dy`). Outside the image it comes from `border`, whose "
      "constant `fill` is NaN in floats and 0 in integers unless it is given.", SAME, "a.absdiff(a.shift(1, 0))",
      {IMAGE("a"), INTEGER("dx"), INTEGER("dy"), OPTIONAL("fill", PXF_TAKES_OPERAND), BORDER("constant")}},
     .lower = lower_shift, .keeps = PXF_KEEPS_SAMPLES},
    {{"pad", NULL, GROUP, "The image with a border around it, which by default is `fill`.", SAME,
      "a.pad(2, 1, 2, 1, fill=255)",
      {IMAGE("a"), INTEGER("left"), INTEGER("top"), INTEGER("right"), INTEGER("bottom"),
       DEFAULTED("fill", PXF_TAKES_OPERAND, "0"), BORDER("constant")}},
     .lower = lower_pad, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
