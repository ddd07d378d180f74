/* A Gaussian weight: 2^-(bias + (x * scale)^2), for a bias that is not negative. It is exactly 0
 * from an exponent of -64 down, or of -96 in f64, and for a NaN. The exponent is split into an
 * integer and a rest r with |r| <= 1/2, and a polynomial gives 2^r. In f32 that is within 3e-6. */
#ifndef PXF_PORTABLE_FALLOFF_H
#define PXF_PORTABLE_FALLOFF_H

INLINE f32 falloff_f32(f32 x, f32 scale, f32 bias)
{
    f32 t = fmaf(x * scale, x * scale, bias);
    f32 rounded = 0x1.8p23F - t, r = (0x1.8p23F - rounded) - t;
    f32 p = fmaf(0.00957010191F, r, 0.0559178603F);
    p = fmaf(p, r, 0.240247448F);
    p = fmaf(p, r, 0.693121815F);
    p = fmaf(p, r, 0.999999261F);
    return f32_from_bits((f32_bits(p) + (f32_bits(rounded) << 23)) & (0 - (u32)(t < 64)));
}

INLINE f64 falloff_f64(f64 x, f64 scale, f64 bias)
{
    f64 t = fma(x * scale, x * scale, bias);
    f64 rounded = 0x1.8p52 - t, r = (0x1.8p52 - rounded) - t;
    f64 p = fma(4.4455382718708101e-10, r, 7.0549116208011209e-09);
    p = fma(p, r, 1.0178086009239696e-07);
    p = fma(p, r, 1.3215486790144305e-06);
    p = fma(p, r, 1.5252733804059838e-05);
    p = fma(p, r, 1.5403530393381606e-04);
    p = fma(p, r, 1.3333558146428441e-03);
    p = fma(p, r, 9.6181291076284769e-03);
    p = fma(p, r, 5.5504108664821576e-02);
    p = fma(p, r, 2.4022650695910069e-01);
    p = fma(p, r, 6.9314718055994529e-01);
    p = fma(p, r, 1.0);
    return f64_from_bits((f64_bits(p) + (f64_bits(rounded) << 52)) & (0 - (u64)(t < 96)));
}

#endif
