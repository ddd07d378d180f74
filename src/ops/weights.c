#include "ops/weights.h"

#include <math.h>
#include <string.h>

__extension__ typedef __int128 wide;

typedef struct fraction {
    wide over, under; /* under > 0 */
} fraction;

static int64_t fraction_floor(wide over, wide under)
{
    return (int64_t)(over / under - (over % under < 0));
}

static int64_t clamp(int64_t value, int64_t lowest, int64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

/* Where output x looks, in source pixels. */
static fraction position(const pxf_resize_axis *axis, wide x)
{
    if (axis->align == PXF_ALIGN_ORIGIN)
        return (fraction){x * axis->in, axis->out};
    if (axis->align == PXF_ALIGN_CORNERS)
        return (fraction){x * (axis->in - 1), axis->out > 1 ? axis->out - 1 : 1};
    return (fraction){(2 * x + 1) * axis->in - axis->out, 2 * (wide)axis->out};
}

/* How much wider than its own size the filter is. */
static fraction stretch(const pxf_resize_axis *axis)
{
    bool stretched = axis->antialias && axis->in > axis->out;
    return stretched ? (fraction){axis->in, axis->out} : (fraction){1, 1};
}

static int radius(pxf_method method)
{
    return method == PXF_LANCZOS ? 3 : method == PXF_CUBIC ? 2 : 1;
}

/* Whether every output looks straight at a sample, as when shrinking by 3. Each filter is then 0 at
 * all the others. Positions are evenly spaced, so two of them tell. */
static bool hits_samples(const pxf_resize_axis *axis)
{
    fraction first = position(axis, 0), second = position(axis, 1), scale = stretch(axis);
    return axis->method != PXF_AREA && scale.over == scale.under && first.over % first.under == 0 &&
           second.over % second.under == 0;
}

int32_t pxf_resize_taps(const pxf_resize_axis *axis)
{
    if (pxf_method_is_nearest(axis->method) || axis->in == axis->out || hits_samples(axis))
        return 1;
    int64_t taps;
    if (axis->method == PXF_AREA) {
        taps = axis->in / axis->out + (axis->in % axis->out == 0 ? INT64_C(0) : 2);
    } else {
        fraction scale = stretch(axis);
        taps = -fraction_floor(-scale.over * 2 * radius(axis->method), scale.under);
    }
    return (int32_t)clamp(taps, 1, axis->in);
}

/* The first source pixel that may have a weight, inside the image or not. */
static int64_t first_tap(const pxf_resize_axis *axis, int32_t x, int32_t taps)
{
    if (axis->method == PXF_AREA)
        return (int64_t)x * axis->in / axis->out;
    fraction p = position(axis, x), scale = stretch(axis);
    if (axis->method == PXF_NEAREST)
        return fraction_floor(2 * p.over + p.under, 2 * p.under);
    if (taps == 1) /* "lower", or the position is a sample's own */
        return fraction_floor(p.over, p.under);
    wide reach = scale.over * radius(axis->method) * p.under;
    return fraction_floor(p.over * scale.under - reach, p.under * scale.under) + 1;
}

/* The filter at a distance of `d`, which is not negative. */
static double filter(pxf_method method, fraction d)
{
    if (d.over >= radius(method) * d.under)
        return 0;
    if (d.over % d.under == 0)
        return d.over == 0;

    /* Factored about the zeros, so that small weights are accurate too. */
    double t = (double)d.over / (double)d.under;
    double to_one = (double)(d.under - d.over) / (double)d.under;
    double to_two = (double)(2 * d.under - d.over) / (double)d.under;
    if (method == PXF_LINEAR)
        return to_one;
    if (method == PXF_CUBIC)
        return t < 1 ? to_one * (1 + t - 1.5 * t * t) : 0.5 * to_one * to_two * to_two;
    return 3 * sin(M_PI * t) * sin(M_PI * t / 3) / (M_PI * M_PI * t * t);
}

/* The weight of source pixel i in output x, before the weights are scaled. */
static double weight(const pxf_resize_axis *axis, int64_t x, int64_t i)
{
    if (axis->method == PXF_AREA) { /* in units of 1 / out of a source pixel */
        int64_t begin = clamp(i * axis->out, x * axis->in, (x + 1) * axis->in);
        return (double)(clamp((i + 1) * axis->out, x * axis->in, (x + 1) * axis->in) - begin);
    }
    fraction p = position(axis, x), scale = stretch(axis);
    wide distance = i * p.under - p.over;
    distance = distance < 0 ? -distance : distance;
    return filter(axis->method, (fraction){distance * scale.under, p.under * scale.over});
}

static double rounded(double value, pxf_type type)
{
    return type == PXF_F32 ? (float)value : value;
}

/* At the edges the taps slide inside the image, where those that they gain weigh nothing. */
static int32_t first_tap_inside(const pxf_resize_axis *axis, int32_t x, int32_t taps)
{
    return (int32_t)clamp(first_tap(axis, x, taps), 0, axis->in - taps);
}

/* ---- Tables ---- */

enum { IN, OUT, METHOD, ALIGN, ANTIALIAS, TYPE, FLAT };

static pxf_resize_axis axis_of(const int32_t *recipe)
{
    return (pxf_resize_axis){recipe[IN], recipe[OUT], (pxf_method)recipe[METHOD],
                             (pxf_align)recipe[ALIGN], recipe[ANTIALIAS]};
}

static void fill_first_taps(const int32_t *recipe, void *samples)
{
    pxf_resize_axis axis = axis_of(recipe);
    int32_t taps = pxf_resize_taps(&axis);
    for (int32_t x = 0; x < axis.out; x++)
        ((int32_t *)samples)[x] = first_tap_inside(&axis, x, taps);
}

/* The weights of one output, as they lie in the table. */
typedef struct column {
    char *top;
    size_t pitch;
    pxf_type type;
} column;

static double get(column weights, int32_t tap)
{
    const void *at = weights.top + (size_t)tap * weights.pitch;
    return weights.type == PXF_F32 ? *(const float *)at : *(const double *)at;
}

static void set(column weights, int32_t tap, double number)
{
    void *at = weights.top + (size_t)tap * weights.pitch;
    if (weights.type == PXF_F32)
        *(float *)at = (float)number;
    else
        *(double *)at = number;
}

/* Nudges the largest weight until they add up to exactly 1 in the order of the taps, so that an
 * image of ones stays one. With many taps the nudge would be more of an error than it mends. */
static void make_sum_one(column weights, int32_t taps)
{
    enum { MOST_TAPS = 36, MOST_TRIES = 4 };
    for (int try = 0; taps <= MOST_TAPS && try < MOST_TRIES; try++) {
        double sum = 0;
        int32_t largest = 0;
        for (int32_t tap = 0; tap < taps; tap++) {
            sum = rounded(sum + get(weights, tap), weights.type);
            largest = get(weights, tap) > get(weights, largest) ? tap : largest;
        }
        if (sum == 1)
            return;
        set(weights, largest, get(weights, largest) + (1 - sum) / (1 + try));
    }
}

static void fill_weights(const int32_t *recipe, void *samples)
{
    pxf_resize_axis axis = axis_of(recipe);
    int32_t taps = pxf_resize_taps(&axis);
    size_t size = pxf_type_size((pxf_type)recipe[TYPE]);
    for (int32_t x = 0; x < axis.out; x++) {
        column weights = {(char *)samples + (size_t)x * size, (size_t)axis.out * size,
                          (pxf_type)recipe[TYPE]};
        int32_t first = first_tap_inside(&axis, x, taps);
        double total = 0;
        for (int32_t tap = 0; tap < taps; tap++)
            total += weight(&axis, x, first + tap);
        for (int32_t tap = 0; tap < taps; tap++) {
            double share = weight(&axis, x, first + tap) / total;
            set(weights, tap, recipe[FLAT] ? share != 0 : share);
        }
        if (!recipe[FLAT])
            make_sum_one(weights, taps);
    }
}

static pxf_ir_value emit_table(pxf_ir_graph *ir, pxf_table table, const pxf_resize_axis *axis,
                               pxf_shape shape)
{
    const int32_t recipe[] = {axis->in, axis->out, axis->method, axis->align, axis->antialias};
    memcpy(table.recipe, recipe, sizeof recipe);
    return pxf_emit_load(ir, pxf_ir_add_table(ir, table, shape), 0, PXF_IR_NONE);
}

pxf_ir_value pxf_emit_first_taps(pxf_ir_graph *ir, const pxf_resize_axis *axis)
{
    return emit_table(ir, (pxf_table){.fill = fill_first_taps}, axis,
                      (pxf_shape){PXF_I32, axis->out, 1, 1, 1});
}

pxf_ir_value pxf_emit_weights(pxf_ir_graph *ir, const pxf_resize_axis *axis, pxf_type type,
                              bool flat)
{
    pxf_table table = {fill_weights, .recipe = {[TYPE] = type, [FLAT] = flat}};
    return emit_table(ir, table, axis, (pxf_shape){type, axis->out, pxf_resize_taps(axis), 1, 1});
}
