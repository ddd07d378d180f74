/* The least or the greatest sample around each pixel: `erode`, `dilate` and `fill_holes`. */
#include <math.h>

#include "base/integers.h"
#include "ops/filter.h"
#include "ops/keys.h"

enum { LONGEST_FOLD = 15 }; /* radius */

typedef enum footprint { SQUARE, CROSS, DISC } footprint;

/* One search for an extreme, among integer keys. */
typedef struct search {
    pxf_ir_graph *ir;
    pxf_shape shape;
    bool greatest;
    pxf_border border;
    pxf_ir_value fill; /* the key of a constant border */
} search;

static pxf_ir_value better(const search *s, pxf_ir_value a, pxf_ir_value b)
{
    return ir_binary(s->ir, s->greatest ? PXF_IR_MAX : PXF_IR_MIN, a, b);
}

/* The key of samples that are left out, which loses to any other. */
static pxf_ir_value worst(const search *s, pxf_type type)
{
    return ir_int(s->ir, type, s->greatest ? pxf_type_lowest(type) : pxf_type_highest(type));
}

/* The best key within `radius` along one axis. Past LONGEST_FOLD, the result so far is shifted both
 * ways by up to its own reach, so that time grows only with the logarithm of the radius. */
static pxf_ir_value best_along(const search *s, pxf_ir_value key, int axis, int32_t radius)
{
    int32_t reach = pxf_min32(radius, LONGEST_FOLD);
    pxf_stencil line = pxf_stencil_line(s->shape, axis, reach, s->border);
    key = pxf_stencil_extreme(s->ir, &line, pxf_stencil_read(s->ir, &line, key, s->fill),
                              s->greatest);

    radius = pxf_min32(radius, pxf_at_most(axis == 0 ? s->shape.width : s->shape.height));
    for (int32_t more; reach < radius; reach += more) {
        more = pxf_min32(reach, radius - reach);
        pxf_ir_value so_far = key;
        for (int32_t by = -more; by <= more; by += 2 * more) {
            pxf_stencil moved =
                pxf_stencil_at(s->shape, axis == 0 ? by : 0, axis == 1 ? by : 0, s->border);
            key = better(s, key, pxf_stencil_read(s->ir, &moved, so_far, s->fill));
        }
    }
    return key;
}

/* How far a footprint reaches up and down, `dx` columns from its centre. */
static int32_t half_height(footprint form, int32_t radius, int32_t dx)
{
    if (form == DISC)
        return (int32_t)sqrt((double)radius * radius - (double)dx * dx);
    return form == SQUARE || dx == 0 ? radius : 0;
}

/* A footprint is a union of centred rectangles, which are taken from the widest to the tallest. The
 * columns grow from one rectangle to the next, and what has been found so far spreads along the
 * row by the difference of their widths. So a disc takes time in proportion to its radius.
 *
 * Past the size of the image, a larger rectangle finds nothing new. */
static pxf_ir_value best_within(const search *s, pxf_ir_value key, footprint form, int32_t radius)
{
    if (form == SQUARE && radius == 1) {
        pxf_stencil square = pxf_stencil_around(s->shape, 1, 1, s->border);
        return pxf_stencil_extreme(s->ir, &square, pxf_stencil_read(s->ir, &square, key, s->fill),
                                   s->greatest);
    }
    int32_t width = pxf_min32(radius, pxf_at_most(s->shape.width));
    int32_t height = pxf_min32(half_height(form, radius, width), pxf_at_most(s->shape.height));
    pxf_ir_value columns = best_along(s, key, 1, height), found = columns;
    for (int32_t dx = width - 1; dx >= 0; dx--) {
        int32_t taller = pxf_min32(half_height(form, radius, dx), pxf_at_most(s->shape.height));
        if (taller == height)
            continue;
        columns = best_along(s, columns, 1, taller - height);
        found = better(s, best_along(s, found, 0, width - dx), columns);
        width = dx;
        height = taller;
    }
    return best_along(s, found, 0, width);
}

static pxf_ir_value best_of_valid(search s, const pxf_filter_input *in, footprint form,
                                  int32_t radius)
{
    s.fill = pxf_emit_valid_keys(s.ir, in->outside, s.greatest);
    pxf_ir_value key =
        best_within(&s, pxf_emit_valid_keys(s.ir, in->inside, s.greatest), form, radius);
    return pxf_emit_sample_of_sortable(s.ir, key, ir_type(s.ir, in->inside.value));
}

/* The best of the valid colours that are not transparent, or of all the valid ones if each is
 * transparent. */
static pxf_ir_value best_of(search s, const pxf_filter_input *in, footprint form, int32_t radius)
{
    pxf_ir_value of_all = best_of_valid(s, in, form, radius);
    if (in->inside.alpha == PXF_IR_NONE)
        return of_all;
    pxf_filter_input visible = pxf_filter_visible(s.ir, *in);
    search for_any = {s.ir, s.shape, true, s.border, pxf_emit_validity(s.ir, visible.outside)};
    pxf_ir_value any = best_within(&for_any, pxf_emit_validity(s.ir, visible.inside), form, radius);
    return pxf_emit_select(s.ir, pxf_emit_cast(s.ir, any, PXF_BOOL),
                           best_of_valid(s, &visible, form, radius), of_all);
}

/* The variant says whether it is the greatest. */
static void lower_extreme(pxf_lowering *ctx)
{
    enum { SOURCE, RADIUS, SHAPE, MASK };
    int32_t radius = pxf_ctx_integer(ctx, RADIUS, 0, PXF_WIDEST_RADIUS);
    footprint form = (footprint)pxf_ctx_fixed(ctx, SHAPE, SQUARE);
    search s = {ctx->ir, ctx->out->info.shape, ctx->variant, pxf_ctx_filter_border(ctx, MASK),
                PXF_IR_NONE};
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(s.shape.channels); c++) {
        pxf_filter_input in = pxf_ctx_filter_input(ctx, MASK, s.border, c);
        if (ctx->status == PXF_OK)
            ctx->out->channels[c] =
                pxf_emit_keep_holes(ctx->ir, in.inside, best_of(s, &in, form, radius));
    }
}

static void lower_fill_holes(pxf_lowering *ctx)
{
    enum { SOURCE, RADIUS, PICK };
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
    if (!pxf_type_is_float(type))
        pxf_ctx_refuse(ctx, "`a` is %s, but must be floats; `valid` makes them, with holes for 0",
                       pxf_type_name(type));
    int32_t radius = pxf_min32(pxf_ctx_integer(ctx, RADIUS, 0, INT32_MAX), PXF_LONGEST_SIDE);
    search s = {ir, ctx->out->info.shape, pxf_ctx_fixed(ctx, PICK, PXF_PICK_MAX) == PXF_PICK_MAX,
                PXF_BORDER_CONSTANT, PXF_IR_NONE};
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(s.shape.channels); c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c), finite = pxf_emit_finite(ir, a);
        pxf_ir_value key =
            pxf_emit_valid_keys(s.ir, (pxf_weighed){a, finite, PXF_IR_NONE}, s.greatest);
        s.fill = worst(&s, ir_type(ir, key));
        key = best_along(&s, best_along(&s, key, 1, radius), 0, radius);
        pxf_ir_value any = ir_binary(ir, PXF_IR_NE, key, s.fill);
        pxf_ir_value picked =
            pxf_emit_select(ir, any, pxf_emit_sample_of_sortable(ir, key, type), a);
        ctx->out->channels[c] = pxf_emit_select(ir, finite, a, picked);
    }
}

static const char *const footprints[] = {"square", "cross", "disc", NULL};
static const char *const picks[] = {"max", "min", NULL}; /* in the order of pxf_pick */

#define GROUP "Filters"

// clang-format off
#define EXTREME(name, greatest, help) \
    {{name, NULL, GROUP, help, "the type of `a`", "a." name "(2, shape=\"disc\")", \
      {IMAGE("a"), INTEGER("radius"), OPTIONAL_CHOICE("shape", footprints, "\"square\""), \
       MASK_AND_BORDER("replicate")}}, \
     .lower = lower_extreme, .variant = (greatest), .short_sides = true, .keeps = PXF_KEEPS_SAMPLES, \
     .conditions = 1 << 3}

const pxf_op pxf_morphology_ops[] = {
    EXTREME("erode", false,
      "The minimum over a window of that `shape` and `radius`, which is at most 1,023. A disc is "
      "where dx * dx + dy * dy <= radius * radius. With straight alpha, the colours of fully "
      "transparent pixels are left out, unless the window has no others."),
    EXTREME("dilate", true,
      "The maximum over a window of that `shape` and `radius`. Everything else is as in `erode`."),
    {{"fill_holes", NULL, GROUP,
      "Fills each hole with the largest finite sample in the square window of that `radius`, or the "
      "smallest with pick=\"min\". A hole with no finite sample in its window stays a hole. The "
      "largest suits a depth frame, since what a sensor's shadows hide is the background.",
      "the type of `a`, which must be a float type", "a.valid().fill_holes(2)",
      {IMAGE("a"), INTEGER("radius"), OPTIONAL_CHOICE("pick", picks, "\"max\"")}},
     .lower = lower_fill_holes, .short_sides = true, .keeps = PXF_KEEPS_SAMPLES},
    {.doc.name = NULL},
};
// clang-format on
