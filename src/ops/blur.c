/* The sums of a blur, and how it leaves out holes.
 *
 * A mean that leaves samples out takes two sums: of the valid samples, and of their weights. But a
 * hole under any tap makes the plain sum a hole too. So where that is finite it is the answer, and
 * the careful way is behind a branch. */
#include "ops/blur.h"

#include "ir/lengths.h"
#include "ops/alpha.h"

pxf_blur pxf_blur_of(pxf_ir_graph *ir, pxf_shape shape, int32_t radius, int32_t step,
                     pxf_border border, pxf_type work)
{
    pxf_blur blur = {ir, .pass_count = 2, .work = work, .weights = PXF_IR_NONE};
    for (int pass = 0; pass < 2; pass++) {
        int axis = 1 - pass;
        pxf_stencil *line = &blur.passes[pass];
        *line = pxf_stencil_line(shape, axis, radius, border);
        line->step[axis] = step;
        line->out[axis] = pxf_derive_length(ir, line->in[axis], step - 1, step);
        shape.height = line->out[1];
    }
    return blur;
}

static pxf_ir_value sum_of_taps(const pxf_blur *blur, const pxf_stencil *pass, pxf_ir_value taps)
{
    return pxf_stencil_sum(blur->ir, pass, taps, pxf_stencil_weight(blur->ir, pass, blur->weights));
}

/* The weights add up to 1, so the fill serves the second pass as it is. A u8 or a u16 is converted
 * after it is read, which keeps its tile small. */
pxf_ir_value pxf_blur_sum(const pxf_blur *blur, pxf_ir_value a, pxf_ir_value fill)
{
    pxf_ir_graph *ir = blur->ir;
    for (const pxf_stencil *pass = blur->passes; pass < blur->passes + blur->pass_count; pass++) {
        pxf_type type = ir_type(ir, a);
        if ((type != PXF_U8 && type != PXF_U16) || blur->work != PXF_F32 || pass->taps[0] > 1)
            type = blur->work;
        fill = fill == PXF_IR_NONE ? fill : pxf_emit_cast(ir, fill, type);
        a = pxf_stencil_read(ir, pass, pxf_emit_cast(ir, a, type), fill);
        a = sum_of_taps(blur, pass, ir_convert(ir, a, blur->work));
    }
    return a;
}

/* What the weights add up to, with just the roundings that a sum of ones has. */
static pxf_ir_value whole_weight(const pxf_blur *blur)
{
    pxf_ir_value sum = ir_real(blur->ir, blur->work, 1);
    for (int i = 0; i < blur->pass_count; i++) {
        pxf_stencil on_one_pixel = blur->passes[i];
        on_one_pixel.out[0] = on_one_pixel.out[1] = 1;
        sum = sum_of_taps(blur, &on_one_pixel, pxf_emit_spread(blur->ir, sum, 1, 1));
    }
    const int32_t *size = blur->passes[blur->pass_count - 1].out;
    return pxf_emit_spread(blur->ir, sum, size[0], size[1]);
}

/* A sample's terms in the two sums. */
typedef struct terms {
    pxf_ir_value sample, share;
} terms;

static terms terms_of(const pxf_blur *blur, pxf_weighed a)
{
    pxf_ir_graph *ir = blur->ir;
    pxf_ir_value share = a.alpha == PXF_IR_NONE ? ir_real(ir, blur->work, 1)
                                                : pxf_emit_opacity(ir, a.alpha, blur->work);
    pxf_ir_value sample = ir_binary(ir, PXF_IR_MUL, pxf_emit_cast(ir, a.value, blur->work), share);
    pxf_ir_value zero = ir_real(ir, blur->work, 0);
    return (terms){pxf_emit_select(ir, a.valid, sample, zero),
                   pxf_emit_select(ir, a.valid, share, zero)};
}

static pxf_ir_value within_type(const pxf_blur *blur, pxf_ir_value a, pxf_type type)
{
    double largest = pxf_type_largest(type);
    return ir_clamp(blur->ir, a, ir_real(blur->ir, blur->work, -largest),
                    ir_real(blur->ir, blur->work, largest));
}

/* Rounding can take a first pass over the largest floats to infinity, which the second would spread
 * to means that are far smaller. */
static terms sums_of(const pxf_blur *blur, const pxf_filter_input *in)
{
    terms inside = terms_of(blur, in->inside), outside = terms_of(blur, in->outside);
    bool may_overflow = ir_type(blur->ir, in->inside.value) == blur->work;
    pxf_ir_value samples = inside.sample;
    for (const pxf_stencil *pass = blur->passes; pass < blur->passes + blur->pass_count; pass++) {
        if (may_overflow && pass > blur->passes)
            samples = within_type(blur, samples, blur->work);
        samples =
            sum_of_taps(blur, pass, pxf_stencil_read(blur->ir, pass, samples, outside.sample));
    }
    return (terms){samples, pxf_blur_sum(blur, inside.share, outside.share)};
}

/* The samples that the results stand for: all of them, or every `step`th. */
static pxf_weighed centres_of(const pxf_blur *blur, pxf_weighed a)
{
    const pxf_stencil *first = blur->passes, *last = &blur->passes[blur->pass_count - 1];
    pxf_stencil centres = {{first->in[0], first->in[1]},
                           {last->out[0], last->out[1]},
                           .taps = {1, 1},
                           .step = {last->step[0], first->step[1]}};
    pxf_weighed read = {pxf_stencil_read(blur->ir, &centres, a.value, PXF_IR_NONE),
                        .alpha = PXF_IR_NONE};
    read.valid = a.valid == pxf_emit_finite(blur->ir, a.value)
                     ? pxf_emit_finite(blur->ir, read.value)
                     : pxf_stencil_read(blur->ir, &centres, a.valid, PXF_IR_NONE);
    return read;
}

/* A mean as a sample of `type`. A blur that halves the size has weights that often give exactly a
 * half, which OpenCV rounds up. */
static pxf_ir_value rounded(const pxf_blur *blur, pxf_ir_value mean, pxf_type type)
{
    pxf_ir_graph *ir = blur->ir;
    if (type == PXF_BOOL) /* rounding must not lift exactly a half above it */
        return ir_binary(ir, PXF_IR_LT, ir_real(ir, PXF_F64, 0.5 + 0x1p-40), mean);
    if (pxf_type_is_float(type)) { /* nor make a new hole */
        mean = within_type(blur, mean, type);
    } else if (blur->passes[0].step[1] > 1) {
        mean = ir_unary(ir, PXF_IR_FLOOR,
                        ir_binary(ir, PXF_IR_ADD, mean, ir_real(ir, blur->work, 0.5)));
    }
    return pxf_emit_cast(ir, mean, type);
}

static pxf_ir_value finished(const pxf_blur *blur, const pxf_filter_input *in, pxf_ir_value mean)
{
    mean = rounded(blur, mean, ir_type(blur->ir, in->inside.value));
    return pxf_emit_keep_holes(blur->ir, centres_of(blur, in->inside), mean);
}

/* For floats whose only invalid samples are their holes. In two passes the careful sums have tiles
 * of their own, which a GPU cannot skip. So they are made to give the plain sum's very bits where
 * nothing is left out, and such a device does without the plain sum. A blur that halves the size
 * has no tiles there, and keeps both. */
static pxf_ir_value mean_of_floats(const pxf_blur *blur, const pxf_filter_input *in)
{
    pxf_ir_graph *ir = blur->ir;
    pxf_type type = ir_type(ir, in->inside.value), held = pxf_type_widened(type);
    pxf_ir_value a = pxf_emit_cast(ir, in->inside.value, blur->work);
    pxf_ir_value fill = pxf_emit_cast(ir, in->outside.value, blur->work);
    pxf_ir_value plain = pxf_blur_sum(blur, a, fill);
    pxf_ir_value largest = ir_real(ir, blur->work, pxf_type_largest(type));
    pxf_ir_value fits = ir_within(ir, plain, ir_unary(ir, PXF_IR_NEG, largest), largest);
    plain =
        pxf_type_is_half(type) && blur->work == PXF_F64 ? pxf_emit_cast(ir, plain, type) : plain;

    bool has_own_tiles = blur->pass_count > 1 && blur->passes[0].step[1] == 1;
    terms sums = sums_of(blur, in);
    pxf_ir_value mean = ir_binary(ir, PXF_IR_DIV, sums.sample, sums.share);
    if (has_own_tiles)
        mean = pxf_emit_select(ir, ir_binary(ir, PXF_IR_EQ, sums.share, whole_weight(blur)),
                               sums.sample, mean);
    plain = ir_convert(ir, plain, held);
    mean = ir_convert(ir, finished(blur, in, mean), held);
    return ir_convert(ir, ir_branch(ir, fits, plain, mean, has_own_tiles), type);
}

pxf_ir_value pxf_blur_mean(const pxf_blur *blur, const pxf_filter_input *in)
{
    pxf_ir_graph *ir = blur->ir;
    bool has_alpha = in->inside.alpha != PXF_IR_NONE;
    /* The second pass takes a constant's fill for the first pass's sum of it, so the plain sum has
     * other bits than the careful way. Floats then go the careful way even if they are known to
     * have no holes, since a chain that is run step by step does not know that. */
    bool has_shortcut = blur->pass_count == 1 || pxf_border_copies(blur->passes[0].border);
    bool of_floats = pxf_type_is_float(ir_type(ir, in->inside.value));
    if (!has_alpha && !pxf_filter_skips_samples(in) && (has_shortcut || !of_floats))
        return finished(blur, in, pxf_blur_sum(blur, in->inside.value, in->outside.value));
    if (!has_alpha && has_shortcut && in->inside.valid == pxf_emit_finite(ir, in->inside.value))
        return mean_of_floats(blur, in);
    terms sums = sums_of(blur, in);
    return finished(blur, in, ir_binary(ir, PXF_IR_DIV, sums.sample, sums.share));
}
