/* Noise has a range, but no one right answer. The judge takes its bits from the CPU, and holds
 * every other run to them; engine/test_geometry.c tests their distribution. */
#include "oracle/rules.h"

bool pxf_oracle_noise(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *seed = call->operands[1];
    pxf_shape shape;
    if (seed->shape.channels != 1 || pxf_oracle_has_pixels(seed) ||
        !pxf_oracle_joint_shape(call->operands[0], seed, &shape))
        return false;
    shape.type = PXF_F32;
    *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    pxf_test_random random = {1};
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        out->samples[i] = pxf_test_between(&random, 0, 255) / 256.0L; /* for later steps to go on */
        if (call->options.normal)
            pxf_oracle_allow(out, i, 0, 6.5L); /* 32 bits reach no further into the tails */
        else
            pxf_oracle_allow_between(out, i, 0, 1 - 0x1p-24L);
    }
    return true;
}
