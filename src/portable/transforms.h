/* The matrices of warps. Each filler gives nine f64s, row by row, which take a pixel of the result
 * to its position in the source. The host calls them too, for numbers that it can see. */
#ifndef PXF_PORTABLE_TRANSFORMS_H
#define PXF_PORTABLE_TRANSFORMS_H

enum { MATRIX_ENTRIES = 9, MATRIX_IS_INVERSE = MATRIX_ENTRIES, MATRIX_OPERANDS };

INLINE f64 cofactor(const f64 *m, i32 row, i32 column)
{
    const i32 r1 = (row + 1) % 3 * 3, r2 = (row + 2) % 3 * 3;
    const i32 c1 = (column + 1) % 3, c2 = (column + 2) % 3;
    return m[r1 + c1] * m[r2 + c2] - m[r1 + c2] * m[r2 + c1];
}

/* Any multiple of a matrix is the same warp, but an f32 holds only some. So it is divided by this
 * power of two, which is 1 if it is affine. */
INLINE f64 scale_of_matrix(const f64 *m)
{
    const f64 size = fabs(m[6]) + fabs(m[7]) + fabs(m[8]);
    return f64_from_bits(f64_bits(size) >> 52 << 52);
}

/* From the caller's matrix, and whether that is the inverse already. One that is singular or not
 * finite gives NaNs, and so positions that are nowhere. */
INLINE void fill_warp(const f64 *operands, GLOBAL char *table, i64 pitch, i32 part, i32 parts)
{
    (void)pitch;
    f64 m[MATRIX_ENTRIES];
    for (i32 i = 0; i < MATRIX_ENTRIES; i++)
        m[i] = operands[i] / scale_of_matrix(operands);
    const f64 det = m[0] * cofactor(m, 0, 0) + m[1] * cofactor(m, 0, 1) + m[2] * cofactor(m, 0, 2);
    const f64 one_or_nan = det / det;
    for (i32 i = 0; i < MATRIX_ENTRIES; i++)
        if (i % parts == part)
            ((GLOBAL f64 *)table)[i] =
                one_or_nan *
                (operands[MATRIX_IS_INVERSE] != 0 ? m[i] : cofactor(m, i % 3, i / 3) / det);
}

enum { TURN_DEGREES, TURN_WIDTH, TURN_HEIGHT, TURN_NEW_WIDTH, TURN_NEW_HEIGHT, TURN_OPERANDS };

/* Whole quarter turns are taken out first, so that they are exact. */
INLINE void sincos_degrees(f64 degrees, f64 *sine, f64 *cosine)
{
    degrees = mod_f64(degrees, 360.0);
    const f64 quarters = rint(degrees / 90);
    const f64 angle = (degrees - 90 * quarters) * 0x1.1df46a2529d39p-6; /* pi / 180 */
    const f64 s = sin_f64(angle), c = cos_f64(angle);
    *sine = quarters == 1 ? c : quarters == 2 ? -s : quarters == 3 ? -c : s;
    *cosine = quarters == 1 ? -s : quarters == 2 ? -c : quarters == 3 ? s : c;
}

/* Anticlockwise, with the centre of the source at that of the result. */
INLINE void fill_rotation(const f64 *turn, GLOBAL char *table, i64 pitch, i32 part, i32 parts)
{
    (void)pitch;
    f64 s, c;
    sincos_degrees(turn[TURN_DEGREES], &s, &c);
    const f64 x = (turn[TURN_NEW_WIDTH] - 1) / 2, y = (turn[TURN_NEW_HEIGHT] - 1) / 2;
    const f64 m[MATRIX_ENTRIES] = {c, -s, (turn[TURN_WIDTH] - 1) / 2 - (c * x - s * y),
                                   s, c,  (turn[TURN_HEIGHT] - 1) / 2 - (s * x + c * y),
                                   0, 0,  1};
    for (i32 i = 0; i < MATRIX_ENTRIES; i++)
        if (i % parts == part)
            ((GLOBAL f64 *)table)[i] = m[i];
}

#endif
