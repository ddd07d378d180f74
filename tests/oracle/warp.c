/* remap, warp, rotate and scatter. A position that is an operand is known exactly. One that comes
 * from a matrix is known to within a bound on its rounding, which is worked out beside it. */
#include "oracle/blend.h"

/* ---- The image at a position ---- */

static long double fill_at(const pxf_oracle_call *call, pxf_oracle_place place)
{
    place.x = OUTSIDE;
    return pxf_oracle_tap_at(call, place).sample;
}

/* The column or row of a tap, however far away it is. */
static int64_t source_of(pxf_border border, long double whole, int offset, int64_t size)
{
    if (fabsl(whole) > size + 4) {
        int64_t period = border == PXF_BORDER_REFLECT && size > 1 ? 2 * size - 2 : 2 * size;
        whole = fmodl(whole, period) + copysignl(4 * period, whole);
    }
    return pxf_oracle_source_of(border, (int64_t)whole + offset, size);
}

static pxf_oracle_blend sample_image(const pxf_oracle_call *call, long double x, long double y,
                                     pxf_oracle_place place)
{
    pxf_method method = call->options.method;
    pxf_border border = pxf_oracle_border_of(call);
    pxf_shape in = call->operands[0]->shape;
    pxf_oracle_blend b = {.copies = method == PXF_NEAREST};
    long double left = floorl(x), top = floorl(y);
    int side = method == PXF_CUBIC ? 4 : b.copies ? 1 : 2;
    for (int i = 0; i < side * side; i++) {
        int dx = b.copies ? x - left >= 0.5L : i % side - (side - 1) / 2;
        int dy = b.copies ? y - top >= 0.5L : i / side - (side - 1) / 2;
        place.x = source_of(border, left, dx, in.width);
        place.y = source_of(border, top, dy, in.height);
        pxf_oracle_tap tap = pxf_oracle_tap_at(call, place);
        if (!b.copies)
            tap.weight = pxf_oracle_filter_at(method, fabsl(x - left - dx)) *
                         pxf_oracle_filter_at(method, fabsl(y - top - dy));
        pxf_oracle_add_tap(&b, tap, true);
    }
    return b;
}

static void store_at(const pxf_oracle_call *call, const pxf_oracle_spot spot[2],
                     pxf_oracle_value *out, int64_t index)
{
    pxf_shape in = call->operands[0]->shape;
    long double fill = fill_at(call, pxf_oracle_place_of(out->shape, index));
    bool is_far = spot[0].high < -2 || spot[0].low > in.width + 1 || spot[1].high < -2 ||
                  spot[1].low > in.height + 1;
    if (!isfinite(spot[0].at) || !isfinite(spot[1].at)) {
        out->samples[index] = fill;
    } else if (is_far && pxf_oracle_border_of(call) == PXF_BORDER_CONSTANT) {
        static const pxf_oracle_spot outside[] = {{-3, -3, -3}, {-3, -3, -3}};
        pxf_oracle_store_around(call, sample_image, outside, out, index);
    } else {
        pxf_oracle_store_around(call, sample_image, spot, out, index);
    }
    /* An infinite fill is a hole too, and is how the means then write theirs. */
    if (isinf(fill) && isnan(out->samples[index]) && call->options.method != PXF_NEAREST)
        out->samples[index] = fill;
}

/* Creates the result, whose batch is broadcast with that of the positions. */
static bool create_warped(const pxf_oracle_call *call, int32_t batch, int64_t width, int64_t height,
                          pxf_oracle_value *out)
{
    pxf_method method = call->options.method;
    pxf_shape shape;
    if ((method != PXF_LINEAR && method != PXF_NEAREST && method != PXF_CUBIC) ||
        !pxf_oracle_filter_shape(call, &shape) ||
        (batch != 1 && shape.batch != 1 && batch != shape.batch))
        return false;
    shape.batch = shape.batch == 1 ? batch : shape.batch;
    return pxf_oracle_create_sized(shape, width, height, out);
}

/* ---- Positions that are operands ---- */

static pxf_type position_type(const pxf_oracle_call *call)
{
    int count = call->op == DO_REMAP || call->op == DO_SCATTER ? 3 : 1;
    for (int slot = 0; slot < count; slot++)
        if (call->operands[slot]->shape.type == PXF_F64)
            return PXF_F64;
    return PXF_F32;
}

static long double position_at(const pxf_oracle_call *call, int axis, pxf_oracle_place place)
{
    return pxf_test_round(position_type(call), pxf_oracle_at(call->operands[1 + axis], place));
}

/* The shape that x and y broadcast to. */
static bool shape_of_positions(const pxf_oracle_call *call, pxf_shape *out)
{
    return pxf_oracle_joint_shape(call->operands[1], call->operands[2], out) && out->channels == 1;
}

bool pxf_oracle_remap(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_shape grid;
    if (!shape_of_positions(call, &grid) ||
        !create_warped(call, grid.batch, grid.width, grid.height, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_spot spot[2];
        for (int axis = 0; axis < 2; axis++) {
            long double at = position_at(call, axis, pxf_oracle_place_of(out->shape, i));
            /* Between -1 and 1 a position has more digits than its distance from a tap can keep. */
            bool is_fine = fabsl(at) < 1 && at != 0 && call->options.method != PXF_NEAREST;
            long double drift = is_fine ? pxf_test_ulp(position_type(call), 1) / 2 : 0;
            spot[axis] = (pxf_oracle_spot){at, at - drift, at + drift};
        }
        store_at(call, spot, out, i);
    }
    return true;
}

/* Of two zeros, -0 is the lesser. */
static bool is_less(long double a, long double b)
{
    return a < b || (a == b && signbit(a) && !signbit(b));
}

bool pxf_oracle_scatter(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    pxf_oracle_value grid = {.kind = PXF_IMAGE};
    pxf_shape in;
    if (!shape_of_positions(call, &grid.shape) || !pxf_oracle_joint_shape(a, &grid, &in) ||
        !pxf_oracle_create_sized(in, call->options.width, call->options.height, out))
        return false;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++)
        out->samples[i] = NAN;
    for (int64_t i = 0; i < (int64_t)in.width * in.height * in.channels * in.batch; i++) {
        pxf_oracle_place place = pxf_oracle_place_of(in, i);
        long double sample = pxf_oracle_at(a, place), to[2];
        for (int axis = 0; axis < 2; axis++) {
            long double at = position_at(call, axis, place);
            to[axis] = floorl(at) + (at - floorl(at) >= 0.5L);
        }
        if (!(isfinite(sample) && to[0] >= 0 && to[0] < out->shape.width && to[1] >= 0 &&
              to[1] < out->shape.height))
            continue;
        place.x = (int64_t)to[0];
        place.y = (int64_t)to[1];
        long double *best = &out->samples[pxf_oracle_index_of(out->shape, place)];
        if (isnan(*best) ||
            (call->options.greatest ? is_less(*best, sample) : is_less(sample, *best)))
            *best = sample;
    }
    for (int64_t i = 0; i < pxf_oracle_size(out); i++)
        out->samples[i] = isnan(out->samples[i]) ? pxf_oracle_hole(in.type) : out->samples[i];
    return true;
}

/* ---- Positions from a matrix ---- */

#define F64_ROUNDING 0x1p-53L

/* A number, and how far from it the engine's may be. */
typedef struct inexact {
    long double value, error;
} inexact;

/* From a pixel of the result to its position. NaNs put it nowhere, and an infinite error anywhere.
 */
typedef struct transform {
    inexact m[3][3];
} transform;

static transform all_of(inexact entry)
{
    transform t;
    for (int i = 0; i < 9; i++)
        t.m[i / 3][i % 3] = entry;
    return t;
}

/* The error of a quotient, before it is rounded. */
static inexact ratio(inexact over, inexact under)
{
    if (!(fabsl(under.value) > 2 * under.error))
        return (inexact){0, INFINITY};
    long double value = over.value / under.value;
    return (inexact){value, (over.error + fabsl(value) * under.error) /
                                (fabsl(under.value) - under.error)};
}

/* A term is rounded at most four times: as a coefficient, as a product, and in two sums. */
static inexact row_at(const inexact row[3], pxf_oracle_place place, long double rounding)
{
    const long double pixel[] = {place.x, place.y, 1};
    inexact sum = {0, 0};
    for (int i = 0; i < 3; i++) {
        sum.value += row[i].value * pixel[i];
        sum.error += (4 * rounding * fabsl(row[i].value) + row[i].error) * pixel[i];
    }
    return sum;
}

static void store_transformed(const pxf_oracle_call *call, const transform *t, int64_t image,
                              pxf_oracle_value *out)
{
    long double rounding = pxf_test_ulp(position_type(call), 1) / 2;
    int64_t size = pxf_oracle_size(out) / out->shape.batch;
    for (int64_t i = image * size; i < (image + 1) * size; i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        pxf_oracle_spot spot[2];
        for (int axis = 0; axis < 2; axis++) {
            inexact p =
                ratio(row_at(t->m[axis], place, rounding), row_at(t->m[2], place, rounding));
            /* The division may be a reciprocal and a product, and a tap's distance is rounded. */
            p.error += rounding * (2 * fabsl(p.value) + 1);
            p.value = isnan(t->m[0][0].value) ? NAN : p.value;
            spot[axis] = (pxf_oracle_spot){p.value, p.value - p.error, p.value + p.error};
        }
        store_at(call, spot, out, i);
    }
}

static inexact cofactor(long double m[3][3], int row, int column)
{
    long double first = m[(row + 1) % 3][(column + 1) % 3] * m[(row + 2) % 3][(column + 2) % 3];
    long double second = m[(row + 1) % 3][(column + 2) % 3] * m[(row + 2) % 3][(column + 1) % 3];
    return (inexact){first - second, 6 * F64_ROUNDING * (fabsl(first) + fabsl(second))};
}

/* From the 6 or 9 numbers of a warp. */
static transform transform_of(const long double *numbers, int64_t count, bool is_inverse)
{
    long double m[3][3] = {[2][2] = 1};
    bool is_short = true, is_moderate = true; /* f64 does not round, and f32 has the range */
    for (int i = 0; i < count; i++) {
        long double x = m[i / 3][i % 3] = (double)numbers[i];
        if (!isfinite(x))
            return all_of((inexact){NAN, 0});
        is_short &= fabsl(x) < 0x1p10L && 64 * x == rintl(64 * x);
        is_moderate &= x == 0 || (fabsl(x) > 0x1p-24L && fabsl(x) < 0x1p24L);
    }
    inexact det = {0, 0};
    for (int i = 0; i < 3; i++) {
        det.value += m[0][i] * cofactor(m, 0, i).value;
        det.error += fabsl(m[0][i]) * cofactor(m, 0, i).error;
    }
    if (det.value == 0 && (is_short || det.error == 0))
        return all_of((inexact){NAN, 0});
    if (!is_moderate || fabsl(det.value) <= 2 * det.error)
        return all_of((inexact){0, INFINITY});
    transform t;
    for (int i = 0; i < 9; i++)
        t.m[i / 3][i % 3] =
            is_inverse ? (inexact){m[i / 3][i % 3], 0} : ratio(cofactor(m, i % 3, i / 3), det);
    return t;
}

/* How many numbers each of its matrices has; 0 if it holds none. */
static int64_t matrix_entries(const pxf_oracle_value *matrix)
{
    pxf_shape s = matrix->shape;
    if (matrix->kind == PXF_NUMBERS)
        return s.channels == 6 || s.channels == 9 ? s.channels : 0;
    if (matrix->kind == PXF_LIST && (s.width == 6 || s.width == 9))
        return s.height > 0 ? s.width : 0;
    return s.channels == 1 && s.width == 3 && (s.height == 2 || s.height == 3) ? 3 * s.height : 0;
}

bool pxf_oracle_warp(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_options *o = &call->options;
    const pxf_oracle_value *matrix = call->operands[1];
    pxf_shape in = call->operands[0]->shape;
    int64_t entries = matrix_entries(matrix),
            count = entries ? pxf_oracle_size(matrix) / entries : 0;
    bool is_sized = o->sides == SIDES_BOTH;
    if (count == 0 || (!is_sized && o->sides != SIDES_NEITHER) ||
        !create_warped(call, (int32_t)count, is_sized ? o->width : in.width,
                       is_sized ? o->height : in.height, out))
        return false;
    for (int64_t image = 0; image < out->shape.batch; image++) {
        transform t = transform_of(matrix->samples + image % count * entries, entries, o->inverse);
        store_transformed(call, &t, image, out);
    }
    return true;
}

/* Exact at the quarter turns. */
static long double cosine_of(long double degrees)
{
    degrees = fabsl(fmodl(degrees, 360));
    return degrees == 90 || degrees == 270 ? 0 : cosl(degrees * M_PIl / 180);
}

static long double sine_of(long double degrees)
{
    return cosine_of(fmodl(degrees, 360) - 90);
}

/* As in Pillow: the whole pixels that the turned image touches, with its centre where it was. */
static int64_t expanded(long double degrees, long double along, long double across)
{
    long double extent = fabsl(cosine_of(degrees)) * along + fabsl(sine_of(degrees)) * across;
    if (cosine_of(degrees) == 0)
        return (int64_t)across;
    return (int64_t)(ceill((along + extent) / 2) - floorl((along - extent) / 2));
}

bool pxf_oracle_rotate(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *degrees = call->operands[1];
    pxf_shape in = call->operands[0]->shape;
    long double first = (double)degrees->samples[0];
    bool expands = call->options.expand;
    if (degrees->shape.channels != 1 || pxf_oracle_has_pixels(degrees) ||
        (expands && (degrees->kind != PXF_NUMBERS || !isfinite(first))) ||
        !create_warped(call, degrees->shape.batch,
                       expands ? expanded(first, in.width, in.height) : in.width,
                       expands ? expanded(first, in.height, in.width) : in.height, out))
        return false;
    long double x = (out->shape.width - 1) / 2.0L, y = (out->shape.height - 1) / 2.0L;
    long double error = 8 * F64_ROUNDING, moved = error * (x + y + in.width + in.height);
    for (int64_t image = 0; image < out->shape.batch; image++) {
        long double angle = (double)pxf_oracle_reading(degrees, (pxf_oracle_place){.image = image});
        long double c = cosine_of(angle), s = sine_of(angle);
        transform t = {{{{c, error}, {-s, error}, {(in.width - 1) / 2.0L - c * x + s * y, moved}},
                        {{s, error}, {c, error}, {(in.height - 1) / 2.0L - s * x - c * y, moved}},
                        {{0, 0}, {0, 0}, {1, 0}}}};
        store_transformed(call, &t, image, out);
    }
    return true;
}
