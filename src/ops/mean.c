#include "ops/mean.h"

#include <math.h>

#include "ops/alpha.h"

/* f32 loses about one part in 2^24 at each tap, so the more exact the type, the fewer it may sum.
 * Lobes multiply that loss by about four, where holes take away nearly half of the weight. */
pxf_type pxf_ctx_sum_type(const pxf_lowering *ctx, int64_t taps, bool lobes)
{
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    if (pxf_type_is_float(type) && pxf_ctx_has_opacity(ctx, 0))
        return PXF_F64; /* for the range of a colour times its alpha */
    if (type == PXF_BOOL)
        return PXF_F64; /* to tell a half from what is just above it */
    int64_t most = pxf_type_is_float(type)    ? (type == PXF_F64 ? 0
                                                 : lobes         ? 12
                                                                 : 64)
                   : pxf_type_size(type) == 1 ? 4096
                   : pxf_type_size(type) == 2 ? 32
                                              : 0;
    return taps <= most ? PXF_F32 : PXF_F64;
}

bool pxf_sums_bits(const pxf_ir_graph *ir, pxf_ir_value samples, pxf_type work)
{
    pxf_type type = ir_type(ir, samples);
    return ir->has_fast_subnormals && work == PXF_F32 && (type == PXF_U8 || type == PXF_U16);
}

pxf_ir_value pxf_emit_bits_to_sum(pxf_ir_graph *ir, pxf_ir_value samples)
{
    return ir_bitcast(ir, ir_convert(ir, samples, PXF_I32), PXF_F32);
}

pxf_ir_value pxf_emit_weight_of_bits(pxf_ir_graph *ir, pxf_ir_value weight, int pass)
{
    return ir_binary(ir, PXF_IR_MUL, weight, ir_real(ir, PXF_F32, pass == 0 ? 0x1p120 : 0x1p29));
}

pxf_ir_value pxf_round_mean(const pxf_mixer *mixer, pxf_ir_value mean, pxf_type type)
{
    pxf_ir_graph *ir = mixer->ir;
    if (type != PXF_BOOL)
        return pxf_emit_cast(ir, mean, type);
    /* An edge of a mask often gives exactly a half, which rounding must not lift above it. */
    return ir_binary(ir, PXF_IR_LT, ir_real(ir, PXF_F64, 0.5 + (8 + mixer->taps) * 0x1p-51), mean);
}

/* What one sample adds to each sum. One that is not valid adds only to `lost`. */
typedef struct terms {
    pxf_ir_value sample, share, weight, lost;
} terms;

static terms terms_of(const pxf_mixer *mixer, pxf_weighed a, pxf_ir_value even)
{
    pxf_ir_graph *ir = mixer->ir;
    pxf_ir_value zero = ir_real(ir, mixer->work, 0);
    pxf_ir_value share = a.alpha == PXF_IR_NONE ? even : pxf_emit_opacity(ir, a.alpha, mixer->work);
    pxf_ir_value sample = ir_binary(ir, PXF_IR_MUL, pxf_emit_cast(ir, a.value, mixer->work), share);
    return (terms){
        pxf_emit_select(ir, a.valid, sample, zero), pxf_emit_select(ir, a.valid, share, zero),
        pxf_emit_select(ir, a.valid, even, zero), pxf_emit_select(ir, a.valid, zero, even)};
}

/* Sums two things, and divides once: the samples times their shares, and the shares. */
pxf_ir_value pxf_weighted_mean(const pxf_mixer *mixer, const pxf_filter_input *in)
{
    pxf_ir_graph *ir = mixer->ir;
    pxf_type type = ir_type(ir, in->inside.value), work = mixer->work;
    double whole = mixer->unscaled ? 0x1p-7 : 0.25; /* so that no sum can overflow */
    pxf_ir_value zero = ir_real(ir, work, 0), even = ir_real(ir, work, whole);
    terms inside = terms_of(mixer, in->inside, even), outside = terms_of(mixer, in->outside, even);

    pxf_ir_value sum = mixer->sum(mixer, inside.sample, outside.sample, false);
    pxf_ir_value shares = mixer->sum(mixer, inside.share, outside.share, false);
    if (in->inside.alpha != PXF_IR_NONE && mixer->lobes) /* negative weights can cancel the rest */
        shares = pxf_emit_select(ir, ir_binary(ir, PXF_IR_EQ, shares, zero), even, shares);
    pxf_ir_value mean = ir_binary(ir, PXF_IR_DIV, sum, shares);
    if (pxf_type_is_float(type)) { /* rounding or an overshoot must not make a new hole */
        double largest = pxf_type_largest(type);
        mean = ir_clamp(ir, mean, ir_real(ir, work, -largest), ir_real(ir, work, largest));
    }
    mean = pxf_round_mean(mixer, mean, type);
    if (!pxf_filter_skips_samples(in))
        return mean;

    pxf_ir_value weight = mixer->sum(mixer, inside.weight, outside.weight, false);
    pxf_ir_value least = ir_real(ir, work, pxf_least_weight(mixer) * whole);
    pxf_ir_value enough = ir_binary(ir, PXF_IR_LT, least, weight);
    if (mixer->holes == PXF_HOLES_PROPAGATE) {
        pxf_ir_value lost = mixer->sum(mixer, inside.lost, outside.lost, true);
        enough = ir_both(ir, enough, ir_binary(ir, PXF_IR_EQ, lost, zero));
    }
    return pxf_emit_select(ir, enough, mean, pxf_emit_hole(ir, type));
}

/* Whether no sum of a few dozen of its samples can overflow. */
static bool is_small(const pxf_ir_graph *ir, pxf_ir_value a)
{
    pxf_interval range = pxf_ir_range(ir, a);
    return fmax(-range.lowest.f, range.highest.f) < pxf_type_largest(ir_type(ir, a)) / 72;
}

pxf_ir_value pxf_mean_of_floats(const pxf_mixer *mixer, const pxf_filter_input *in,
                                pxf_ir_value plain, pxf_ir_value usual)
{
    pxf_ir_graph *ir = mixer->ir;
    pxf_type type = ir_type(ir, in->inside.value), held = pxf_type_widened(type);
    pxf_ir_value largest = ir_real(ir, mixer->work, pxf_type_largest(type));
    pxf_ir_value fits = ir_within(ir, plain, ir_unary(ir, PXF_IR_NEG, largest), largest);
    if (pxf_type_is_half(type) && mixer->work == PXF_F64)
        usual = pxf_emit_cast(ir, usual, type);
    usual = ir_convert(ir, usual, held);
    if (is_small(ir, in->inside.value) &&
        is_small(ir, in->outside.value)) /* as floats that were cast from integers are */
        return ir_convert(ir, usual, type);
    pxf_ir_value careful = ir_convert(ir, pxf_weighted_mean(mixer, in), held);
    return ir_convert(ir, ir_branch(ir, fits, usual, careful, false), type);
}
