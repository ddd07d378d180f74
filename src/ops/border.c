/* Shifts and borders. A pixel that is not on the image reads one that is, which needs no branch,
 * and then takes the fill. */
#include "ops/border.h"

#include <math.h>

#define MOST_REWRITTEN 64

typedef struct placing {
    pxf_ir_graph *ir;
    int32_t before[2], after[2]; /* columns and rows that are added, or dropped if negative */
    int budget;
} placing;

/* Added columns are filtered like the rest. Added rows are skipped, but have weights in the tables.
 * Several shifts of one resize would each repeat it. */
static bool border_is_cheap(const placing *p, const pxf_filter *filter)
{
    double taps = pxf_filter_taps(filter);
    double columns = (double)p->before[0] + p->after[0], rows = (double)p->before[1] + p->after[1];
    bool drops = p->before[0] < 0 || p->before[1] < 0 || p->after[0] < 0 || p->after[1] < 0;
    return !drops && (taps <= 4 || (columns <= filter->x.out && rows <= 16.0 * filter->y.out));
}

/* A resize cannot be gathered from without a temporary, but its tables can take the border. This
 * does that where `v` is a short chain on nothing but resizes, and else gives PXF_IR_NONE. */
static pxf_ir_value widen_filters(placing *p, pxf_ir_value v)
{
    pxf_ir_node value = p->ir->values.items[v];
    if (value.grid.width == 0)
        return v;
    if (value.op == PXF_IR_FILTER) {
        pxf_filter filter = p->ir->filters.items[value.index];
        if (filter.window || filter.tables || !border_is_cheap(p, &filter))
            return PXF_IR_NONE;
        pxf_axis *axes[] = {&filter.x, &filter.y};
        for (int i = 0; i < 2; i++) {
            if (axes[i]->before || axes[i]->after)
                return PXF_IR_NONE;
            axes[i]->before = p->before[i];
            axes[i]->after = p->after[i];
            if (!pxf_axis_fits(axes[i]))
                return PXF_IR_NONE;
        }
        return pxf_ir_filter(p->ir, value.args[0], filter);
    }
    if (value.args[0] == PXF_IR_NONE || value.op >= PXF_IR_MOVE || p->budget-- <= 0)
        return PXF_IR_NONE;
    for (int i = 0; i < 3 && value.args[i] != PXF_IR_NONE; i++)
        if ((value.args[i] = widen_filters(p, value.args[i])) == PXF_IR_NONE)
            return PXF_IR_NONE;
    value.grid.width = value.grid.height = 0; /* those of its new operands */
    return pxf_ir_add(p->ir, value);
}

/* Gives a coordinate in an image of `size` that starts at `start`, and narrows *inside. As a u32,
 * one that is before the image is past it too. */
static pxf_ir_value within_image(pxf_ir_graph *ir, pxf_ir_value coord, int32_t start, int32_t size,
                                 pxf_ir_value *inside)
{
    pxf_ir_value moved =
        ir_convert(ir, ir_binary(ir, PXF_IR_SUB, coord, ir_index(ir, start)), PXF_U32);
    pxf_ir_value last = ir_convert(ir, ir_index(ir, size - 1), PXF_U32);
    *inside = ir_both(ir, *inside, ir_binary(ir, PXF_IR_LE, moved, last));
    return ir_convert(ir, ir_binary(ir, PXF_IR_MIN, moved, last), PXF_I32);
}

static pxf_ir_value fill_of(pxf_lowering *ctx, int arg, int32_t c, pxf_type type, double fallback)
{
    pxf_ir_graph *ir = ctx->ir;
    if (pxf_ctx_has(ctx, arg))
        return pxf_ctx_sample_of(ctx, arg, c, type);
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
    pxf_grid grid = {width, height, 1};
    pxf_ir_value inside = PXF_IR_NONE;
    pxf_ir_value x = within_image(ir, ir_coord(ir, PXF_COORD_X, grid), left, shape->width, &inside);
    pxf_ir_value y = within_image(ir, ir_coord(ir, PXF_COORD_Y, grid), top, shape->height, &inside);
    placing p = {ir, {left, top}, {width - shape->width - left, height - shape->height - top}, 0};

    for (int32_t c = 0; ctx->status == PXF_OK && c < shape->channels; c++) {
        pxf_ir_value a = ctx->out->channels[c];
        p.budget = MOST_REWRITTEN;
        pxf_ir_value placed = widen_filters(&p, a);
        placed = placed == PXF_IR_NONE ? pxf_ir_at(ir, a, x, y) : placed;
        pxf_ir_value rest = fill_of(ctx, fill, c, ir_type(ir, a), fallback);
        ctx->out->channels[c] = pxf_emit_select(ir, inside, placed, rest);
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
