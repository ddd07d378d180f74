/* Borders, and the operations that are only one read with a border: `shift`, `pad` and
 * `center_crop`. */
#include "ops/border.h"

#include <math.h>
#include <string.h>

#include "ir/lengths.h"
#include "ops/resample.h"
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

int32_t pxf_centred_at(int32_t inner, int32_t outer)
{
    return outer >= inner ? (outer - inner) / 2 : -(int32_t)rint((inner - outer) / 2.0);
}

/* The source's position for each of `outer` pixels along an axis of `grid`. */
static pxf_ir_value centred_positions(pxf_ir_graph *ir, int32_t starts, pxf_coord axis,
                                      pxf_grid grid)
{
    return ir_binary(ir, PXF_IR_SUB, ir_coord(ir, axis, grid), pxf_emit_length(ir, starts));
}

/* Each image has an offset of its own, so the positions come from tables. */
static void centre_mixed(pxf_lowering *ctx, pxf_grid out, int fill, double fallback)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    pxf_resampling moves[2];
    pxf_ir_value inside = PXF_IR_NONE;
    for (int axis = 0; axis < 2; axis++) {
        int32_t inner = *pxf_shape_side(shape, axis), outer = *pxf_grid_side(&out, axis);
        int32_t count = pxf_length_count(ir, inner), starts = pxf_add_length(ir, count);
        for (int32_t i = 0; i < count; i++)
            pxf_set_length(ir, starts, i, pxf_centred_at(pxf_length_in(ir, inner, i), outer));
        pxf_ir_value first = ir_int(ir, PXF_I32, 0);
        pxf_ir_value last =
            ir_binary(ir, PXF_IR_SUB, pxf_emit_length(ir, inner), ir_int(ir, PXF_I32, 1));
        pxf_ir_value table = centred_positions(ir, starts, PXF_COORD_X, (pxf_grid){outer, 1, 1, 1});
        moves[axis] = pxf_moving(inner, outer, ir_clamp(ir, table, first, last));
        inside = ir_both(
            ir, inside,
            ir_within(ir, centred_positions(ir, starts, (pxf_coord)axis, out), first, last));
        *pxf_shape_side(shape, axis) = outer;
    }
    pxf_ctx_want_scalar(ctx, fill);
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(shape->channels); c++) {
        pxf_ir_value a = pxf_emit_moved(ir, ctx->out->channels[c], moves[0], moves[1]);
        ctx->out->channels[c] =
            pxf_emit_select(ir, inside, a, pxf_ctx_fill(ctx, fill, c, ir_type(ir, a), fallback));
    }
}

void pxf_ctx_centre(pxf_lowering *ctx, int32_t width, int32_t height, int fill, double fallback)
{
    pxf_shape shape = ctx->out->info.shape;
    if (pxf_shape_is_mixed(shape))
        centre_mixed(ctx, (pxf_grid){width, height, 1, 1}, fill, fallback);
    else
        pxf_ctx_place(ctx, pxf_centred_at(shape.width, width), pxf_centred_at(shape.height, height),
                      width, height, PXF_BORDER_CONSTANT, fill, fallback);
}

/* The shortest shift that has the same result. */
static int32_t shift_of(pxf_lowering *ctx, int arg, int32_t size, pxf_border border)
{
    if (pxf_is_mixed(size))
        return pxf_ctx_integer(ctx, arg, -PXF_LONGEST_SIDE, PXF_LONGEST_SIDE);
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
    pxf_ctx_start_from_image(ctx);
    pxf_ctx_place(ctx, shift_of(ctx, DX, shape.width, border),
                  shift_of(ctx, DY, shape.height, border), shape.width, shape.height, border, FILL,
                  NAN);
}

static void lower_pad(pxf_lowering *ctx)
{
    enum { LEFT = 1, TOP, RIGHT, BOTTOM, FILL, BORDER };
    pxf_shape shape = ctx->out->info.shape;
    int32_t x_room = INT32_MAX - pxf_longest(ctx->ir, shape.width);
    int32_t y_room = INT32_MAX - pxf_longest(ctx->ir, shape.height);
    int32_t left = pxf_ctx_integer(ctx, LEFT, 0, x_room),
            top = pxf_ctx_integer(ctx, TOP, 0, y_room);
    int32_t right = pxf_ctx_integer(ctx, RIGHT, 0, x_room - left);
    int32_t bottom = pxf_ctx_integer(ctx, BOTTOM, 0, y_room - top);
    int32_t width = pxf_derive_length(ctx->ir, shape.width, left + right, 1);
    int32_t height = pxf_derive_length(ctx->ir, shape.height, top + bottom, 1);
    pxf_ctx_start_from_image(ctx);
    pxf_ctx_place(ctx, left, top, width, height, pxf_ctx_border(ctx, BORDER, FILL), FILL, 0);
}

static void lower_center_crop(pxf_lowering *ctx)
{
    enum { WIDTH = 1, HEIGHT, FILL };
    int32_t width = pxf_ctx_size(ctx, WIDTH), height = pxf_ctx_size(ctx, HEIGHT);
    pxf_ctx_start_from_image(ctx);
    pxf_ctx_centre(ctx, width, height, FILL, 0);
}

#define GROUP "Geometry"
#define SAME "the type of `a`, which must hold `fill`"

// clang-format off
const pxf_op pxf_border_ops[] = {
    {{"shift", NULL, GROUP,
      "Moves the image right by `dx` and down by `dy`, so that (x, y) gets the sample at (x - `dx`, "
      "y - `dy`). Samples outside the image come from `border`. A constant border has the value "
      "`fill`, which by default is NaN in floats and 0 in integers.",
      SAME, "a.absdiff(a.shift(1, 0))",
      {IMAGE("a"), INTEGER("dx"), INTEGER("dy"), OPTIONAL("fill", PXF_TAKES_OPERAND), BORDER("constant")}},
     .lower = lower_shift, .keeps = PXF_KEEPS_SAMPLES},
    {{"pad", NULL, GROUP,
      "Adds that many pixels on each side. They come from `border`, and by default have the value "
      "`fill`.", SAME,
      "a.pad(2, 1, 2, 1, fill=255)",
      {IMAGE("a"), INTEGER("left"), INTEGER("top"), INTEGER("right"), INTEGER("bottom"),
       DEFAULTED("fill", PXF_TAKES_OPERAND, "0"), BORDER("constant")}},
     .lower = lower_pad, .keeps = PXF_KEEPS_SAMPLES},
    {{"center_crop", NULL, GROUP, "The rectangle of that size at the centre, as in torchvision: its offset is rounded "
      "with ties to even, and an image that is smaller is padded with `fill`.", SAME, "a.center_crop(2, 2)",
      {IMAGE("a"), INTEGER("width"), INTEGER("height"), DEFAULTED("fill", PXF_TAKES_OPERAND, "0")}},
     .lower = lower_center_crop, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
