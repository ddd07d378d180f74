/* Boxes, cut out and resized. The boxes may be known only to the device, so it works out the taps.
 * A GPU does that at each pixel and gathers them, in one launch. A device that keeps filtered rows
 * first stores them as the tables of a filter. The arithmetic is the same. */
#include <math.h>

#include "backend/backend.h"
#include "ops/resize.h"

enum { SOURCE, BOXES, WIDTH, HEIGHT, FORMAT };
enum { TAPS = 2 + 2 }; /* along x and along y, as resize.h counts them */

/* Along one axis. */
typedef struct taps {
    pxf_ir_value at[2], weights[2];
} taps;

typedef struct cutter {
    pxf_ir_graph *ir;
    taps axes[2];
    pxf_filter filter; /* for its type alone, unless it has tables */
    bool takes_bits;   /* see blend_unconverted */
} cutter;

/* Whether the samples have no holes, and too few bits to show a weight's rounding. */
static bool is_coarse(const pxf_lowering *ctx)
{
    pxf_type type = pxf_ctx_argument(ctx, SOURCE)->info.shape.type;
    return type != PXF_BOOL && !pxf_type_is_float(type) && pxf_type_size(type) <= 2;
}

/* A third of the steps of a minimum, which must also order zeros. A NaN stays. */
static pxf_ir_value at_most(pxf_ir_graph *ir, pxf_ir_value a, double limit)
{
    pxf_ir_value most = ir_setting(ir, limit);
    return pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, most, a), most, a);
}

/* Positions are in f64, as an f32 has few bits left for the fraction. A NaN makes the first tap 0
 * and both weights NaN. */
static taps taps_at(const pxf_lowering *ctx, pxf_ir_value position, int32_t size, pxf_type work)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value zero = ir_real(ir, PXF_F64, 0), one = ir_real(ir, PXF_F64, 1);
    position = pxf_emit_select(ir, ir_binary(ir, PXF_IR_LT, position, zero), zero, position);
    /* The first tap is never the last sample. For coarse ones, stopping just short sees to it. */
    position = at_most(ir, position, is_coarse(ctx) ? nextafter(size - 1, 0) : size - 1);
    pxf_ir_value whole = ir_unary(ir, PXF_IR_FLOOR, position);
    if (!is_coarse(ctx))
        whole = at_most(ir, whole, size > 1 ? size - 2 : 0);
    taps out = {.at[0] = ir_convert(ir, whole, PXF_I32)};
    out.at[1] = ir_binary(ir, PXF_IR_ADD, out.at[0], ir_int(ir, PXF_I32, size > 1));

    pxf_ir_value past = ir_binary(ir, PXF_IR_SUB, position, whole);
    if (is_coarse(ctx)) {
        out.weights[1] = ir_convert(ir, past, work);
        out.weights[0] = ir_binary(ir, PXF_IR_SUB, ir_real(ir, work, 1), out.weights[1]);
        return out;
    }
    /* The larger weight is 1 less the smaller, so that they add up to exactly 1. */
    pxf_ir_value early = ir_binary(ir, PXF_IR_LT, past, ir_real(ir, PXF_F64, 0.5));
    pxf_ir_value small = pxf_emit_select(ir, early, past, ir_binary(ir, PXF_IR_SUB, one, past));
    small = ir_convert(ir, small, work);
    pxf_ir_value large = ir_binary(ir, PXF_IR_SUB, ir_real(ir, work, 1), small);
    out.weights[0] = pxf_emit_select(ir, early, large, small);
    out.weights[1] = pxf_emit_select(ir, early, small, large);
    return out;
}

/* start + (coord + 1/2) * the box's size / the output's size - 1/2 */
static pxf_ir_value position_of(const pxf_lowering *ctx, pxf_rows boxes, pxf_coord axis,
                                pxf_ir_value coord)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape out = ctx->out->info.shape;
    /* One box may be broadcast over a longer batch. */
    pxf_ir_value row = ir_coord(ir, PXF_COORD_IMAGE, (pxf_grid){0, 0, boxes.count});
    row = ir_binary(ir, PXF_IR_MIN, row, ir_index(ir, boxes.count - 1));
    pxf_ir_value start =
        pxf_emit_cast(ir, pxf_emit_load(ir, boxes.buffer, (int32_t)axis, row), PXF_F64);
    pxf_ir_value size =
        pxf_emit_cast(ir, pxf_emit_load(ir, boxes.buffer, (int32_t)axis + 2, row), PXF_F64);
    if (pxf_ctx_fixed(ctx, FORMAT, PXF_XYWH) == PXF_XYXY)
        size = ir_binary(ir, PXF_IR_SUB, size, start);
    int32_t count = axis == PXF_COORD_X ? out.width : out.height;

    pxf_ir_value half = ir_real(ir, PXF_F64, 0.5), along;
    pxf_ir_value centre = ir_binary(ir, PXF_IR_ADD, ir_convert(ir, coord, PXF_F64), half);
    if (is_coarse(ctx)) {
        along = ir_binary(ir, PXF_IR_DIV, size, ir_setting(ir, count));
        along = ir_binary(ir, PXF_IR_MUL, centre, along);
    } else {
        /* Dividing last costs more, but hits a sample's centre exactly. A neighbour's tiny weight
         * would fill a hole there, or show in a wide integer. The scale prevents an overflow. */
        const double scale = 0x1p-32;
        along = ir_binary(ir, PXF_IR_MUL, centre, ir_real(ir, PXF_F64, scale));
        along = ir_binary(ir, PXF_IR_MUL, along, size);
        along = ir_binary(ir, PXF_IR_DIV, along, ir_setting(ir, count * scale));
    }
    return ir_binary(ir, PXF_IR_ADD, along, ir_binary(ir, PXF_IR_SUB, start, half));
}

static void find_taps(const pxf_lowering *ctx, cutter *cut, pxf_rows boxes, pxf_coord axis)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape out = ctx->out->info.shape;
    const pxf_axis *sizes = axis == PXF_COORD_X ? &cut->filter.x : &cut->filter.y;
    pxf_ir_value coord = cut->filter.tables
                             ? ir_coord(ir, PXF_COORD_X, (pxf_grid){sizes->out, 1, 1})
                             : ir_coord(ir, axis, (pxf_grid){out.width, out.height, 1});
    taps *found = &cut->axes[axis];
    *found = taps_at(ctx, position_of(ctx, boxes, axis, coord), sizes->in, cut->filter.type);
    if (cut->filter.tables && !ir->failed) {
        pxf_emit_store(ir, cut->filter.tables + 2 * (int32_t)axis, found->at);
        pxf_emit_store(ir, cut->filter.tables + 2 * (int32_t)axis + 1, found->weights);
    }
}

static int32_t add_tables(pxf_ir_graph *ir, const pxf_filter *filter, int32_t batch)
{
    int32_t first = ir->buffers.count;
    const pxf_axis *axes[] = {&filter->x, &filter->y};
    for (int i = 0; i < PXF_FILTER_TABLES; i++) {
        const pxf_axis *axis = axes[i / 2];
        pxf_shape shape = {i % 2 ? filter->type : PXF_I32, axis->out, 1, i % 2 ? axis->span : 1,
                           batch};
        pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = shape});
    }
    return ir->failed ? 0 : first;
}

static pxf_ir_value weigh(pxf_ir_graph *ir, const taps *axis, const pxf_ir_value two[2])
{
    pxf_ir_value first = ir_binary(ir, PXF_IR_MUL, axis->weights[0], two[0]);
    return ir_binary(ir, PXF_IR_ADD, first, ir_binary(ir, PXF_IR_MUL, axis->weights[1], two[1]));
}

static pxf_ir_value blend(const cutter *cut, pxf_ir_value a)
{
    pxf_ir_graph *ir = cut->ir;
    if (cut->filter.tables)
        return pxf_ir_filter(ir, a, cut->filter);
    const taps *x = &cut->axes[PXF_COORD_X], *y = &cut->axes[PXF_COORD_Y];
    pxf_ir_value rows[2], row[2];
    for (int j = 0; j < 2; j++) {
        for (int i = 0; i < 2; i++) {
            row[i] = pxf_ir_at(ir, a, x->at[i], y->at[j]);
            if (cut->takes_bits)
                row[i] = ir_bitcast(ir, row[i], PXF_F32);
        }
        rows[j] = weigh(ir, x, row);
    }
    return weigh(ir, y, rows);
}

/* Converting the taps would be an eighth of a GPU's work. But the bits of a small unsigned sample
 * are already an f32, 2^149 times too small, and the weights can make that up exactly. */
static pxf_ir_value blend_unconverted(cutter cut, pxf_ir_value a)
{
    pxf_ir_graph *ir = cut.ir;
    const double scales[] = {[PXF_COORD_X] = 0x1p126, [PXF_COORD_Y] = 0x1p23};
    for (int axis = 0; axis < 2; axis++)
        for (pxf_ir_value *w = cut.axes[axis].weights; w < cut.axes[axis].weights + 2; w++)
            *w = ir_binary(ir, PXF_IR_MUL, *w, ir_real(ir, PXF_F32, scales[axis]));
    cut.takes_bits = true;
    return blend(&cut, ir_convert(ir, a, PXF_U32));
}

static pxf_ir_value cut_out(const pxf_lowering *ctx, const cutter *cut, int32_t c)
{
    pxf_ir_graph *ir = cut->ir;
    pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c), finite = pxf_emit_finite(ir, a);
    pxf_type type = ir_type(ir, a), work = cut->filter.type;
    bool by_alpha = pxf_ctx_has_opacity(ctx, c);
    if (!by_alpha && !cut->filter.tables && work == PXF_F32 && (type == PXF_U8 || type == PXF_U16))
        return pxf_emit_rounded(ir, blend_unconverted(*cut, a), type, TAPS);
    a = pxf_emit_cast(ir, a, work);
    if (!by_alpha && finite == PXF_IR_NONE)
        return pxf_emit_rounded(ir, blend(cut, a), type, TAPS);

    /* Halves, so that no sum can overflow. */
    pxf_ir_value zero = ir_real(ir, work, 0), share = ir_real(ir, work, 0.5);
    if (by_alpha)
        share = ir_binary(ir, PXF_IR_MUL, pxf_ctx_opacity(ctx, work), share);
    a = ir_binary(ir, PXF_IR_MUL, a, share);
    pxf_ir_value sum = blend(cut, pxf_emit_select(ir, finite, a, zero));
    pxf_ir_value shares = blend(cut, pxf_emit_select(ir, finite, share, zero));
    return pxf_emit_hole_unless(ir, pxf_emit_mean(ir, sum, shares, type, TAPS), shares, 0);
}

static void lower_crop_resize(pxf_lowering *ctx)
{
    pxf_shape source = pxf_ctx_argument(ctx, SOURCE)->info.shape, *out = &ctx->out->info.shape;
    pxf_rows boxes = pxf_ctx_boxes(ctx, BOXES);
    if (boxes.count == 0)
        pxf_ctx_refuse(ctx, "`boxes` is empty, but a batch has at least one image");
    else if (boxes.shape.batch != 1)
        pxf_ctx_refuse(ctx, "`boxes` is a batch of %d lists, but must be one", boxes.shape.batch);
    else if (source.batch != 1 && source.batch != boxes.count)
        pxf_ctx_refuse(
            ctx, "`a` is a batch of %d, but `boxes` has %d; give one image, or one for each box",
            source.batch, boxes.count);
    out->width = pxf_ctx_size(ctx, WIDTH);
    out->height = pxf_ctx_size(ctx, HEIGHT);
    out->batch = boxes.count;
    if (ctx->status != PXF_OK)
        return;

    cutter cut = {ctx->ir, .filter.type = pxf_ctx_sum_type(ctx, TAPS)};
    cut.filter.x = (pxf_axis){source.width, out->width, .span = source.width > 1 ? 2 : 1};
    cut.filter.y = (pxf_axis){source.height, out->height, .span = source.height > 1 ? 2 : 1};
    pxf_ctx_check_sides(ctx, &cut.filter); /* so that all devices have one limit */
    if (ctx->traits->keeps_rows)
        cut.filter.tables = add_tables(ctx->ir, &cut.filter, boxes.count);
    find_taps(ctx, &cut, boxes, PXF_COORD_X);
    find_taps(ctx, &cut, boxes, PXF_COORD_Y);
    for (int32_t c = 0; c < out->channels; c++)
        ctx->out->channels[c] = cut_out(ctx, &cut, c);
}

// clang-format off
const pxf_op pxf_crop_resize_ops[] = {
    {{"crop_resize", NULL, "Geometry", "A batch of `boxes`, each cut from `a` and resized with \"linear\" and "
      "no antialiasing. Output x looks at left + (x + 1/2) box width / `width` - 1/2, clamped to the "
      "image. A box is (x, y, width, height), or with format=\"xyxy\" (left, top, right, bottom), and may "
      "have fractions. One that is reversed gives a mirrored image, and one with a NaN gives NaN, or 0 "
      "in integers. Holes are skipped, and colour is weighed by straight alpha. "
      "`a` is one image, or a batch with one for each box.",
      "that of `a`", "a.crop_resize([[0, 0, 2, 2], [0.5, 1, 3, 2]], 224, 224)",
      {IMAGE("a"),
       {.name = "boxes", .kind = PXF_TAKES_LIST, .holds_boxes = true, .makes_batch = true},
       INTEGER("width"), INTEGER("height"), BOX_FORMAT}},
     .lower = lower_crop_resize, .keeps = PXF_KEEPS_SCALE},
    {.doc.name = NULL},
};
// clang-format on
