/* The borders that copy samples from inside an image. */
#ifndef PXF_PORTABLE_BORDER_H
#define PXF_PORTABLE_BORDER_H

/* In the order of pxf_border. */
enum {
    BORDER_NONE,
    BORDER_REFLECT,
    BORDER_SYMMETRIC,
    BORDER_REPLICATE,
    BORDER_WRAP,
    BORDER_CONSTANT
};

/* For a position that is outside. The two mirrors repeat with a period of twice the size, or of two
 * less where the end samples are not doubled. Those that have no sample to copy take the nearest.
 */
ROUTINE i32 position_from_outside(i32 position, i32 size, i32 border)
{
    if (size == 1 ||
        (border != BORDER_REFLECT && border != BORDER_SYMMETRIC && border != BORDER_WRAP))
        return position < 0 ? 0 : size - 1;
    i32 period = border == BORDER_WRAP        ? size
                 : border == BORDER_SYMMETRIC ? 2 * size
                                              : 2 * size - 2;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the size is at least 2
    i32 phase = position < -period || position >= period ? position % period : position;
    phase += phase < 0 ? period : 0;
    return phase < size ? phase : period - phase - (border == BORDER_SYMMETRIC ? 1 : 0);
}

/* Where the sample is that stands at a position along an axis of that size. */
INLINE i32 border_position(i32 position, i32 size, i32 border)
{
    return (u32)position < (u32)size ? position : position_from_outside(position, size, border);
}

#endif
