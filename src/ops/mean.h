/* The weighted mean that a resize or a warp takes of its taps. It leaves out holes, and weighs
 * colour by straight alpha. */
#ifndef PXF_OPS_MEAN_H
#define PXF_OPS_MEAN_H

#include "ops/filter.h"

/* What a weighted mean needs to know of its taps. A resize and a warp each embed this as the first
 * member of their own struct, and supply `sum`. */
typedef struct pxf_mixer pxf_mixer;
struct pxf_mixer {
    pxf_ir_graph *ir;
    /* The weighted sum of `inside`, whose taps past the edges take the uniform `outside`. With
     * `touches` it uses weights that cannot cancel, so that the sum tells whether any tap was not
     * 0. */
    pxf_ir_value (*sum)(const pxf_mixer *mixer, pxf_ir_value inside, pxf_ir_value outside,
                        bool touches);
    pxf_type work; /* of the weights and sums */
    bool lobes;    /* some weights are negative */
    bool unscaled; /* each weight is 1, so their total is the number of taps */
    pxf_holes holes;
    double taps; /* along x plus along y, at the most */
};

/* The float type in which to sum that many taps of the first argument. */
pxf_type pxf_ctx_sum_type(const pxf_lowering *ctx, int64_t taps, bool lobes);

/* The weight that valid taps must pass for a result not to be a hole. */
static inline double pxf_least_weight(const pxf_mixer *mixer)
{
    return mixer->lobes ? 0.55 : 0;
}

/* The bits of a u8 or a u16 are a subnormal f32: the sample times 2^-149. Where those are fast, a
 * sum in two passes needs no conversion. The weights of each pass take a part of the missing
 * factor, which changes no rounding. */
bool pxf_sums_bits(const pxf_ir_graph *ir, pxf_ir_value samples, pxf_type work);
pxf_ir_value pxf_emit_bits_to_sum(pxf_ir_graph *ir, pxf_ir_value samples);
pxf_ir_value pxf_emit_weight_of_bits(pxf_ir_graph *ir, pxf_ir_value weight, int pass);

/* A mean as a sample of `type`. */
pxf_ir_value pxf_round_mean(const pxf_mixer *mixer, pxf_ir_value mean, pxf_type type);

/* The mean of the valid samples, in their own type. */
pxf_ir_value pxf_weighted_mean(const pxf_mixer *mixer, const pxf_filter_input *in);

/* The mean of floats, with a fast path. `plain` is their mean with no test for holes. A hole under
 * any tap makes it a hole too, and so does an overflow. So where it is finite the answer is
 * `usual`, which the caller made from it. Only elsewhere is pxf_weighted_mean computed. */
pxf_ir_value pxf_mean_of_floats(const pxf_mixer *mixer, const pxf_filter_input *in,
                                pxf_ir_value plain, pxf_ir_value usual);

#endif
