/* Histogram equalisation, by the steps that Pillow takes. */
#include "oracle/rules.h"

enum { VALUES = 256 };

/* `count` samples, `stride` apart. */
static void equalize(long double *samples, int64_t count, int64_t stride)
{
    int64_t counts[VALUES] = {0}, table[VALUES];
    for (int64_t i = 0; i < count; i++)
        counts[(int)samples[i * stride]]++;
    int greatest = VALUES - 1;
    while (greatest > 0 && counts[greatest] == 0)
        greatest--;
    int64_t step = (count - counts[greatest]) / (VALUES - 1);
    if (step == 0)
        return;
    for (int64_t value = 0, so_far = step / 2; value < VALUES; so_far += counts[value++])
        table[value] = so_far / step;
    for (int64_t i = 0; i < count; i++)
        samples[i * stride] = fminl(table[(int)samples[i * stride]], VALUES - 1);
}

bool pxf_oracle_equalize(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_shape shape = a->shape;
    if (shape.type != PXF_U8)
        return false;
    *out = pxf_oracle_copy(a);
    int64_t pixels = (int64_t)shape.width * shape.height;
    for (int64_t image = 0; image < shape.batch; image++)
        for (int64_t channel = 0; channel < shape.channels - a->straight; channel++)
            equalize(out->samples + image * pixels * shape.channels + channel, pixels,
                     shape.channels);
    return true;
}
