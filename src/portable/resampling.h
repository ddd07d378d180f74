/* The one definition of the taps and weights of a resize. The host fills its tables with these, and
 * so does a device where sizes or boxes differ from image to image.
 *
 * Positions are fractions, whose numerators and denominator are whole numbers that an f64 holds
 * exactly. So no rounding decides an index, and a tap on a zero of the filter weighs exactly 0. */
#ifndef PXF_PORTABLE_RESAMPLING_H
#define PXF_PORTABLE_RESAMPLING_H

/* In the order of pxf_method. */
enum { METHOD_LINEAR, METHOD_NEAREST, METHOD_LOWER, METHOD_CUBIC, METHOD_LANCZOS, METHOD_AREA };

enum { ALIGN_CENTER = 1, ALIGN_ORIGIN, ALIGN_CORNERS }; /* and of pxf_align */

/* The operands of the fillers below. The OUTPUTS cover the source from START on, for an EXTENT that
 * is negative in a mirror image. The filter is stretched by SPAN / OUTPUTS. Each output has TAPS
 * taps, among the samples from BEGIN to before END. With FLAT, each weight that is not 0 is 1. */
enum {
    AXIS_METHOD,
    AXIS_ALIGN,
    AXIS_START,
    AXIS_EXTENT,
    AXIS_SPAN,
    AXIS_BEGIN,
    AXIS_END,
    AXIS_OUTPUTS,
    AXIS_TAPS,
    AXIS_FLAT,
    AXIS_OPERANDS
};

/* Output x looks at (x * step + origin) / unit, with a filter that is stretched by scale / unit. */
typedef struct {
    f64 step, origin, unit, scale, begin, end;
    f64 last; /* position, in samples */
    i32 method, outputs, taps;
} Axis;

INLINE Axis axis_of(const f64 *operands)
{
    const f64 extent = operands[AXIS_EXTENT], span = operands[AXIS_SPAN],
              out = operands[AXIS_OUTPUTS];
    Axis axis = {2 * extent,
                 extent - out,
                 2 * out,
                 2 * span,
                 operands[AXIS_BEGIN],
                 operands[AXIS_END],
                 operands[AXIS_END] - 0.5,
                 (i32)operands[AXIS_METHOD],
                 (i32)out,
                 (i32)operands[AXIS_TAPS]};
    if (axis.method != METHOD_AREA && operands[AXIS_ALIGN] == ALIGN_ORIGIN) {
        axis.origin = extent < 0 ? axis.step : 0;
        axis.last = axis.end;
    } else if (axis.method != METHOD_AREA && operands[AXIS_ALIGN] == ALIGN_CORNERS) {
        const f64 gaps = out > 1 ? out - 1 : 1, factor = span == out ? 1 : out;
        axis.step = (extent - 1) * factor;
        axis.origin = 0;
        axis.unit = gaps * factor;
        axis.scale = span == out ? gaps : gaps * span;
    }
    axis.origin += operands[AXIS_START] * axis.unit;
    return axis;
}

/* How far the filter reaches on each side, before it is stretched. */
INLINE f64 filter_radius(i32 method)
{
    return method == METHOD_LANCZOS ? 3.0
           : method == METHOD_CUBIC ? 2.0
           : method == METHOD_AREA  ? 0.5
                                    : 1.0;
}

INLINE f64 between(f64 x, f64 lowest, f64 highest)
{
    x = x < highest ? x : highest;
    return x > lowest ? x : lowest;
}

/* In units. It stops at the outer edge of the first and the last sample. */
INLINE f64 output_position(const Axis *axis, i32 x)
{
    return between(x * axis->step + axis->origin, (axis->begin - 0.5) * axis->unit,
                   axis->last * axis->unit);
}

/* At the edges the taps slide inside the source, where those that they gain weigh nothing. */
INLINE i32 first_tap(const Axis *axis, f64 position)
{
    const i32 method = axis->method;
    const f64 unit = axis->unit, reach = filter_radius(method) * axis->scale;
    const f64 first = method == METHOD_AREA      ? floor((position + unit / 2 - reach) / unit)
                      : method == METHOD_NEAREST ? floor((position + unit / 2) / unit)
                      : axis->taps == 1          ? floor(position / unit)
                                                 : floor((position - reach) / unit) + 1;
    return (i32)between(first, axis->begin, axis->end - axis->taps);
}

/* The weight of a sample, before the weights are scaled to add up to 1. */
INLINE f64 tap_weight(const Axis *axis, f64 position, i32 sample)
{
    const i32 method = axis->method;
    const f64 unit = axis->unit, scale = axis->scale;
    const f64 distance = fabs(sample * unit - position);
    if (method == METHOD_AREA) /* how much of the sample the output covers */
        return between((unit + scale) / 2 - distance, 0.0, unit < scale ? unit : scale);
    if (distance >= filter_radius(method) * scale)
        return 0;

    /* Factored about the zeros, so that small weights are accurate too. */
    const f64 to_one = (scale - distance) / scale;
    if (method == METHOD_LINEAR)
        return to_one;
    const f64 t = distance / scale, to_two = (2 * scale - distance) / scale;
    if (method == METHOD_CUBIC)
        return t < 1 ? to_one * (1 + t - 1.5 * t * t) : 0.5 * to_one * to_two * to_two;
    if (t == floor(t))
        return t == 0 ? 1.0 : 0.0;
    const f64 angle = 0x1.921fb54442d18p1 * t;
    return angle < 0x1p-30 ? 1.0 : 3 * sin_f64(angle) * sin_f64(angle / 3) / (angle * angle);
}

INLINE void fill_tap_count(const f64 *operands, GLOBAL char *table, i64 pitch, i32 part, i32 parts)
{
    (void)pitch, (void)parts;
    if (part == 0)
        *(GLOBAL i32 *)table = (i32)operands[AXIS_TAPS];
}

/* One row, with the first tap of each output. */
INLINE void fill_first_taps(const f64 *operands, GLOBAL char *table, i64 pitch, i32 part, i32 parts)
{
    (void)pitch;
    const Axis axis = axis_of(operands);
    for (i32 x = part; x < axis.outputs; x += parts)
        ((GLOBAL i32 *)table)[x] = first_tap(&axis, output_position(&axis, x));
}

/* A row for each tap. Then the largest weight of an output is nudged until they add up to exactly 1
 * in the order of the taps, so that an image of ones stays one. With many taps the nudge would be
 * more of an error than it mends. */
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define WEIGHT(T, tap) ((GLOBAL T *)(table + (tap)*pitch))[x]
#define FILL_WEIGHTS(T)                                                                          \
    INLINE void fill_weights_##T(const f64 *operands, GLOBAL char *table, i64 pitch, i32 part,   \
                                 i32 parts)                                                      \
    {                                                                                            \
        const Axis axis = axis_of(operands);                                                     \
        const i32 taps = axis.taps, tries = taps <= 36 && operands[AXIS_FLAT] == 0 ? 4 : 0;      \
        for (i32 x = part; x < axis.outputs; x += parts) {                                       \
            const f64 position = output_position(&axis, x);                                      \
            const i32 first = first_tap(&axis, position);                                        \
            f64 total = 0;                                                                       \
            for (i32 tap = 0; tap < taps; tap++)                                                 \
                total += tap_weight(&axis, position, first + tap);                               \
            for (i32 tap = 0; tap < taps; tap++) {                                               \
                const f64 share = tap_weight(&axis, position, first + tap) / total;              \
                WEIGHT(T, tap) = (T)(operands[AXIS_FLAT] == 0 ? share : share != 0 ? 1.0 : 0.0); \
            }                                                                                    \
            for (i32 tried = 0; tried < tries; tried++) {                                        \
                T sum = 0;                                                                       \
                for (i32 tap = 0; tap < taps; tap++)                                             \
                    sum += WEIGHT(T, tap);                                                       \
                if (sum == 1)                                                                    \
                    break;                                                                       \
                i32 largest = 0;                                                                 \
                for (i32 tap = 1; tap < taps; tap++)                                             \
                    largest = WEIGHT(T, tap) > WEIGHT(T, largest) ? tap : largest;               \
                WEIGHT(T, largest) = (T)(WEIGHT(T, largest) + (1 - (f64)sum) / (1 + tried));     \
            }                                                                                    \
        }                                                                                        \
    }
FILL_WEIGHTS(f32)
FILL_WEIGHTS(f64)
// NOLINTEND(bugprone-macro-parentheses)

#endif
