/* Lower medians: of the square around each pixel, and of blocks side by side. */
#include "ir/lengths.h"
#include "ops/alpha.h"
#include "ops/filter.h"
#include "ops/keys.h"

enum { WIDEST_RADIUS = 7, WIDEST_BLOCK = 8 };

/* How many taps of each block are inside the image, as an i32. */
static pxf_ir_value taps_inside(pxf_ir_graph *ir, const pxf_stencil *blocks)
{
    pxf_ir_value count = ir_int(ir, PXF_I32, 1);
    for (int axis = 0; axis < 2; axis++) {
        pxf_ir_value inside = ir_int(ir, PXF_I32, blocks->taps[axis]);
        if (pxf_is_mixed(blocks->in[axis]) || blocks->in[axis] % blocks->taps[axis] != 0) {
            pxf_grid grid = {blocks->out[0], blocks->out[1], 1, 1};
            pxf_ir_value start =
                ir_binary(ir, PXF_IR_MUL, ir_coord(ir, (pxf_coord)axis, grid), inside);
            pxf_ir_value left =
                ir_binary(ir, PXF_IR_SUB, pxf_emit_length(ir, blocks->in[axis]), start);
            inside = ir_binary(ir, PXF_IR_MIN, inside, left);
        }
        count = ir_binary(ir, PXF_IR_MUL, count, inside);
    }
    return count;
}

/* How many of each pixel's taps are valid, as a u8. */
static pxf_ir_value count_valid(pxf_ir_graph *ir, const pxf_stencil *stencil,
                                const pxf_filter_input *in)
{
    if (!pxf_filter_skips_samples(in))
        return ir_int(ir, PXF_U8, stencil->taps[0] * stencil->taps[1]);
    if (in->inside.valid == PXF_IR_NONE && stencil->step[0] > 1)
        return ir_convert(ir, taps_inside(ir, stencil), PXF_U8);
    pxf_ir_value each = pxf_stencil_read(ir, stencil, pxf_emit_validity(ir, in->inside),
                                         pxf_emit_validity(ir, in->outside));
    return pxf_stencil_sum(ir, stencil, each, PXF_IR_NONE);
}

/* Samples that are left out sort last, where no rank reaches them. The result is arbitrary where
 * no tap is valid. */
static pxf_ir_value median_of_valid(pxf_ir_graph *ir, const pxf_stencil *stencil,
                                    const pxf_filter_input *in)
{
    pxf_ir_value one = ir_int(ir, PXF_U8, 1);
    pxf_ir_value rank = ir_binary(ir, PXF_IR_MAX, count_valid(ir, stencil, in), one);
    rank = ir_binary(ir, PXF_IR_SHR, ir_binary(ir, PXF_IR_SUB, rank, one), one);
    pxf_ir_value inside = pxf_emit_valid_keys(ir, in->inside, false);
    pxf_ir_value key =
        pxf_stencil_read(ir, stencil, inside, pxf_emit_valid_keys(ir, in->outside, false));
    if (stencil->taps[0] > 1)
        key = pxf_stencil_rank(ir, stencil, key, ir_convert(ir, rank, ir_type(ir, key)),
                               (stencil->taps[0] * stencil->taps[1] - 1) / 2);
    return pxf_emit_sample_of_sortable(ir, key, ir_type(ir, in->inside.value));
}

/* The median of the valid colours that are not transparent, or of all the valid ones if each is
 * transparent. */
static pxf_ir_value median_of(pxf_ir_graph *ir, const pxf_stencil *stencil,
                              const pxf_filter_input *in)
{
    pxf_ir_value of_all = median_of_valid(ir, stencil, in);
    if (in->inside.alpha == PXF_IR_NONE)
        return of_all;
    pxf_filter_input visible = pxf_filter_visible(ir, *in);
    pxf_ir_value any = pxf_emit_cast(ir, count_valid(ir, stencil, &visible), PXF_BOOL);
    return pxf_emit_select(ir, any, median_of_valid(ir, stencil, &visible), of_all);
}

static void lower_median_filter(pxf_lowering *ctx)
{
    enum { SOURCE, RADIUS, MASK };
    pxf_shape shape = ctx->out->info.shape;
    int32_t radius = pxf_ctx_integer(ctx, RADIUS, 0, WIDEST_RADIUS);
    pxf_stencil square =
        pxf_stencil_around(shape, radius, radius, pxf_ctx_filter_border(ctx, MASK));
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(shape.channels); c++) {
        pxf_filter_input in = pxf_ctx_filter_input(ctx, MASK, square.border, c);
        if (ctx->status == PXF_OK)
            ctx->out->channels[c] =
                pxf_emit_keep_holes(ctx->ir, in.inside, median_of(ctx->ir, &square, &in));
    }
}

static void lower_decimate(pxf_lowering *ctx)
{
    enum { SOURCE, SIDE, MASK };
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape *shape = &ctx->out->info.shape;
    int32_t n = pxf_ctx_integer(ctx, SIDE, 2, WIDEST_BLOCK);
    pxf_stencil blocks = pxf_stencil_blocks(*shape, n, n);
    shape->width = blocks.out[0] = pxf_derive_length(ir, shape->width, n - 1, n);
    shape->height = blocks.out[1] = pxf_derive_length(ir, shape->height, n - 1, n);
    for (int32_t c = 0; c < pxf_unrolled_channels(shape->channels); c++) {
        pxf_ir_value a = pxf_ctx_channel(ctx, SOURCE, c), valid = pxf_ctx_condition(ctx, MASK, c);
        pxf_ir_value hole = pxf_emit_hole(ir, ir_type(ir, a));
        valid = ir_both(ir, valid, pxf_emit_finite(ir, a));
        pxf_filter_input in = {{a, valid, pxf_ctx_alpha(ctx, c)},
                               {hole, ir_int(ir, PXF_BOOL, false), hole}};
        pxf_ir_value any = valid == PXF_IR_NONE
                               ? valid
                               : pxf_emit_cast(ir, count_valid(ir, &blocks, &in), PXF_BOOL);
        ctx->out->channels[c] = pxf_emit_select(ir, any, median_of(ir, &blocks, &in), hole);
    }
}

#define GROUP "Filters"

// clang-format off
const pxf_op pxf_median_ops[] = {
    {{"median_filter", NULL, GROUP,
      "The median over the square window of that `radius`, which is at most 7. If an even number of "
      "samples count, it is the lower of the middle two. With straight alpha, the colours of fully "
      "transparent pixels are left out, unless the window has no others.", "the type of `a`",
      "a.median_filter(1)", {IMAGE("a"), INTEGER("radius"), MASK_AND_BORDER("replicate")}},
     .lower = lower_median_filter, .short_sides = true, .keeps = PXF_KEEPS_SAMPLES, .conditions = 1 << 2},
    {{"decimate", NULL, GROUP,
      "Shrinks the image by `n`, from 2 to 8, by taking the median of each `n` by `n` block. The "
      "size is rounded up. Holes and samples where `mask` is zero are left out, and a block with "
      "nothing left is NaN, or 0 in integers. If an even number of samples count, it takes the "
      "lower of the middle two, so it never invents a depth between an object and the wall behind "
      "it. With straight alpha, the colours of fully transparent pixels are left out, unless the "
      "block has no others.", "the type of `a`",
      "a.decimate(2, mask=a > 0)", {IMAGE("a"), INTEGER("n"), OPTIONAL("mask", PXF_TAKES_OPERAND)}},
     .lower = lower_decimate, .short_sides = true, .keeps = PXF_KEEPS_SAMPLES, .conditions = 1 << 2},
    {.doc.name = NULL},
};
// clang-format on
