/* Scattering. Samples become integer keys, of which the least wins at each pixel, so the result
 * does not depend on the order in which they arrive. */
#include "ops/interpolate.h"
#include "ops/keys.h"
#include "ops/meta.h"

enum { SOURCE, X, Y, WIDTH, HEIGHT, COMBINE };
enum { LEAST, GREATEST };

typedef struct scatter {
    pxf_ir_graph *ir;
    pxf_grid from, to;
    pxf_ir_value x, y, lands;
} scatter;

/* The least key that each pixel gets, or else the highest of the type. */
static pxf_ir_value least_keys(const scatter *s, pxf_ir_value key, pxf_ir_value valid)
{
    pxf_ir_graph *ir = s->ir;
    pxf_type type = ir_type(ir, key);
    pxf_ir_sink sink = pxf_ir_blank_sink(PXF_SINK_SCATTER, s->from);
    sink.values[PXF_SINK_KEY] = key;
    sink.values[PXF_SINK_TO] =
        pxf_emit_select(ir, ir_both(ir, s->lands, valid), s->x, ir_int(ir, PXF_I32, -1));
    sink.values[PXF_SINK_TO + 1] = s->y;
    sink.target = ir_temporary(ir, type, s->to);
    pxf_emit_store(ir, sink.target, (pxf_ir_value[]){ir_int(ir, type, pxf_type_highest(type))});
    pxf_ir_add_sink(ir, sink);
    return pxf_emit_load(ir, sink.target, 0, PXF_IR_NONE);
}

static pxf_ir_value is_key(pxf_ir_graph *ir, pxf_ir_value key)
{
    pxf_type type = ir_type(ir, key);
    return ir_binary(ir, PXF_IR_NE, key, ir_int(ir, type, pxf_type_highest(type)));
}

static pxf_ir_value scattered(const scatter *s, pxf_ir_value a, bool greatest)
{
    pxf_ir_graph *ir = s->ir;
    pxf_type type = ir_type(ir, a);
    pxf_ir_value sortable = pxf_emit_sortable(ir, a);
    /* The highest key means that no sample came. No finite float has it, and integers are widened
     * to leave it free. Only i64 cannot be, so it takes a second scatter. */
    pxf_type keys = pxf_type_size(type) <= 2 || type == PXF_F32 ? PXF_I32 : PXF_I64;
    pxf_ir_value flip = ir_int(ir, keys, greatest ? -1 : 0);
    pxf_ir_value key = ir_binary(ir, PXF_IR_XOR, ir_convert(ir, sortable, keys), flip);
    key = least_keys(s, key, pxf_emit_finite(ir, a));
    pxf_ir_value any =
        is_key(ir, type == PXF_I64 ? least_keys(s, ir_int(ir, PXF_I32, 0), PXF_IR_NONE) : key);
    key = pxf_emit_cast(ir, ir_binary(ir, PXF_IR_XOR, key, flip), ir_type(ir, sortable));
    return pxf_emit_select(ir, any, pxf_emit_sample_of_sortable(ir, key, type),
                           pxf_emit_hole(ir, type));
}

static void lower_scatter(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    scatter s = {ir, .from = pxf_grid_of(*shape)};
    pxf_ctx_want_one_channel(ctx, X);
    pxf_ctx_want_one_channel(ctx, Y);
    shape->width = pxf_ctx_size(ctx, WIDTH);
    shape->height = pxf_ctx_size(ctx, HEIGHT);
    if (ctx->status != PXF_OK)
        return;

    s.to = pxf_grid_of(*shape);
    bool is_wide = pxf_ctx_argument(ctx, X)->info.shape.type == PXF_F64 ||
                   pxf_ctx_argument(ctx, Y)->info.shape.type == PXF_F64;
    pxf_type type = is_wide ? PXF_F64 : PXF_F32;
    s.x = pxf_emit_nearest(ir, pxf_ctx_channel_as(ctx, X, 0, type), shape->width);
    s.y = pxf_emit_nearest(ir, pxf_ctx_channel_as(ctx, Y, 0, type), shape->height);
    s.lands = pxf_emit_is_inside(ir, s.x, shape->width);
    s.lands = ir_both(ir, s.lands, pxf_emit_is_inside(ir, s.y, shape->height));
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++)
        ctx->out->channels[c] = scattered(&s, pxf_ctx_channel(ctx, SOURCE, c),
                                          pxf_ctx_fixed(ctx, COMBINE, LEAST) == GREATEST);
}

static const char *const combiners[] = {"min", "max", NULL};

// clang-format off
const pxf_op pxf_scatter_ops[] = {
    {{"scatter", NULL, "Geometry",
      "Moves each finite sample of `a` to the position (`x`, `y`) in a new image of `width` by "
      "`height`. A position p is rounded as floor(p + 1/2). Where several samples land on one "
      "pixel, each channel keeps the smallest, or the largest with combine=\"max\". A pixel that "
      "gets no sample is NaN, or 0 in integers. Use it to register a depth frame to another camera.",
      "the type of `a`",
      "a.scatter(a.coord_x() / 2, a.coord_y() / 2, 160, 120)",
      {IMAGE("a"), IMAGE("x"), IMAGE("y"), INTEGER("width"), INTEGER("height"),
       OPTIONAL_CHOICE("combine", combiners, "\"min\"")}},
     .lower = lower_scatter, .short_sides = true, .meta = pxf_meta_of_source},
    {.doc.name = NULL},
};
// clang-format on
