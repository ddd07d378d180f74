/* Linear filters: each sample is the sum of its neighbours times the numbers of a kernel. */
#include <stdlib.h>

#include "oracle/taps.h"

enum { WIDEST_KERNEL = 63 };

typedef struct terms {
    long double gains, losses; /* the sums of the positive products, and of the negative ones */
    __int128 exact;            /* of all of them, in integers */
    long double doubt;         /* what weighing by alpha adds to the error */
    bool hole;
} terms;

static bool is_derivative(pxf_oracle_op op)
{
    return op == DO_SOBEL || op == DO_LAPLACIAN;
}

/* The tap under one cell of `kernel`, which is an image of one channel. */
static pxf_oracle_tap tap_under(const pxf_oracle_call *call, const pxf_oracle_value *kernel,
                                pxf_oracle_place place, int32_t index)
{
    pxf_shape in = call->operands[0]->shape, k = kernel->shape;
    pxf_border border = pxf_oracle_border_of(call);
    int64_t direction = call->op == DO_CONVOLVE ? -1 : 1;
    pxf_oracle_place at = place, cell = place;
    cell.x = index % k.width;
    cell.y = index / k.width;
    at.x = pxf_oracle_source_of(border, place.x + direction * (cell.x - k.width / 2), in.width);
    at.y = pxf_oracle_source_of(border, place.y + direction * (cell.y - k.height / 2), in.height);
    pxf_oracle_tap tap = pxf_oracle_tap_at(call, at);
    tap.weight = pxf_oracle_at(kernel, cell);
    return tap;
}

/* The mean colour and opacity of a window, by the sizes of the weights. An opacity of 0 means that
 * the taps count alike. */
typedef struct window {
    long double colour, opacity, magnitude;
    long double divisor; /* of the weights' sizes, for alpha itself; else 0 */
    bool extreme;        /* an opacity or a weight is past the range in which the engine weighs */
} window;

static window window_at(const pxf_oracle_call *call, const pxf_oracle_value *kernel,
                        pxf_oracle_place place)
{
    window w = {0};
    long double size = 0, largest = 0, products = 0;
    const pxf_oracle_value *a = call->operands[0];
    if (is_derivative(call->op) || !a->straight)
        return w;
    bool is_alpha = place.channel == a->shape.channels - 1;
    for (int32_t i = 0; i < kernel->shape.width * kernel->shape.height; i++) {
        pxf_oracle_tap tap = tap_under(call, kernel, place, i);
        size += fabsl(tap.weight);
        w.opacity += fabsl(tap.weight) * tap.opacity;
        w.colour += fabsl(tap.weight) * tap.opacity * tap.sample;
        w.extreme |= tap.opacity > 0x1p128L || (tap.opacity > 0 && tap.opacity < 0x1p-150L);
        largest = fmaxl(largest, fabsl(tap.sample));
        products += fabsl(tap.weight) * fmaxl(tap.opacity, 1) * fmaxl(fabsl(tap.sample), 1);
    }
    bool in_f32 = a->shape.type == PXF_U8 || a->shape.type == PXF_U16;
    w.extreme |= in_f32 ? products > FLT_MAX / 2 : size > DBL_MAX / 2;
    if (is_alpha)
        return (window){.divisor = size,
                        .extreme = w.extreme,
                        .magnitude = size > 0 ? largest + 0x1p-700L / size : 0};
    w.magnitude = size * fmaxl(largest, 0x1p-700L); /* products underflow, as in a blur */
    if (w.opacity > 0) {
        w.colour /= w.opacity;
        w.opacity /= size;
    }
    return w;
}

static terms terms_at(const pxf_oracle_call *call, const pxf_oracle_value *kernel, bool whole,
                      pxf_oracle_place place)
{
    window w = window_at(call, kernel, place);
    /* As in a blur, what is transparent may count for 2^-56 of an opacity of 1. */
    long double faint = w.opacity > 0 ? fminl(0x1p-56L / w.opacity, 2) : 0;
    terms t = {.doubt = w.extreme ? INFINITY : (1e-5L + faint) * w.magnitude};
    for (int32_t i = 0; i < kernel->shape.width * kernel->shape.height; i++) {
        pxf_oracle_tap tap = tap_under(call, kernel, place, i);
        if (tap.weight == 0 && is_derivative(call->op))
            continue;
        if (w.divisor > 0)
            tap.weight = fabsl(tap.weight) / w.divisor;
        if (w.opacity > 0)
            tap.sample = w.colour + (tap.sample - w.colour) * tap.opacity / w.opacity;
        long double product = tap.weight * tap.sample;
        t.hole |= !isfinite(product);
        *(product > 0 ? &t.gains : &t.losses) += product;
        t.exact += whole ? (__int128)(int64_t)tap.weight * (int64_t)tap.sample : 0;
    }
    return t;
}

/* A hole may be NaN or either infinity. Where the terms can overflow, so can the sum. */
static void store_real(terms t, pxf_oracle_value *out, int64_t index)
{
    pxf_type type = out->shape.type;
    long double sum = t.gains + t.losses, magnitude = t.gains - t.losses;
    long double slack = 1e-5L * magnitude + t.doubt + (type == PXF_F64 ? DBL_MIN : FLT_MIN);
    out->samples[index] = t.hole ? NAN : pxf_test_round(type, sum);
    if (t.hole)
        pxf_oracle_allow_between(out, index, INFINITY, INFINITY);
    else if (fmaxl(t.gains, -t.losses) + slack > pxf_test_highest(type))
        pxf_oracle_allow(out, index, 0, INFINITY);
    else
        pxf_oracle_allow(out, index, sum, slack);
}

/* Only i64 can saturate. It may do so at any term, and so lose what is past either end. */
static void store_whole(terms t, pxf_oracle_value *out, int64_t index)
{
    long double sum = (long double)t.exact, limit = pxf_test_highest(PXF_I64);
    out->samples[index] = pxf_test_round(out->shape.type, sum);
    if (t.gains <= limit && -t.losses <= limit)
        return;
    long double rounding = 0x1p-58L * (t.gains - t.losses);
    pxf_oracle_allow_between(out, index, fminl(sum - fmaxl(t.gains - limit, 0), limit) - rounding,
                             fmaxl(sum + fmaxl(-t.losses - limit, 0), -limit) + rounding);
}

static pxf_type result_type(pxf_oracle_op op, const pxf_oracle_value *kernel, pxf_type type)
{
    if (!is_derivative(op) || pxf_test_is_float(type))
        return type == PXF_F64 ? PXF_F64 : PXF_F32;
    long double gain = 0; /* the weights add up to 0, so the negative ones lose as much */
    for (int64_t i = 0; i < pxf_oracle_size(kernel); i++)
        gain += fmaxl(kernel->samples[i], 0);
    long double most = gain * (pxf_test_highest(type) - pxf_test_lowest(type));
    return pxf_oracle_type_for(-most, most);
}

/* It frees the kernel. */
static bool apply(const pxf_oracle_call *call, pxf_oracle_value *kernel, pxf_oracle_value *out)
{
    pxf_shape shape;
    int32_t kernels = kernel->shape.batch;
    bool valid = pxf_oracle_filter_shape(call, &shape) &&
                 (kernels == 1 || shape.batch == 1 || kernels == shape.batch);
    if (valid) {
        shape.type = result_type(call->op, kernel, shape.type);
        shape.batch = kernels > 1 ? kernels : shape.batch;
        *out = pxf_oracle_create(PXF_IMAGE, shape, 1);
    }
    bool whole = !pxf_test_is_float(shape.type);
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        terms t = terms_at(call, kernel, whole, pxf_oracle_place_of(shape, i));
        (whole ? store_whole : store_real)(t, out, i);
    }
    pxf_oracle_free(kernel);
    return valid;
}

static bool is_side(int32_t side)
{
    return side % 2 == 1 && side <= WIDEST_KERNEL;
}

/* correlate and convolve. A kernel is rounded to the type of the result, as a scalar would be. */
bool pxf_oracle_correlate(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_value *given = call->operands[1];
    pxf_shape shape = given->shape;
    if (given->kind == PXF_NUMBERS)
        shape = (pxf_shape){shape.type, shape.channels, 1, 1, 1};
    if (given->kind == PXF_STATISTIC || shape.channels != 1 || !is_side(shape.width) ||
        !is_side(shape.height))
        return false;
    shape.type = call->operands[0]->shape.type == PXF_F64 ? PXF_F64 : PXF_F32;
    pxf_oracle_value kernel = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(&kernel); i++)
        kernel.samples[i] = pxf_test_round(shape.type, given->samples[i]);
    return apply(call, &kernel, out);
}

/* OpenCV's weights, by half the size and by order. */
static const int sobel_weights[4][7][7] = {
    {{1}},
    {{1, 2, 1}, {-1, 0, 1}, {1, -2, 1}},
    {{1, 4, 6, 4, 1}, {-1, -2, 0, 2, 1}, {1, 0, -2, 0, 1}, {-1, 2, 0, -2, 1}, {1, -4, 6, -4, 1}},
    {{1, 6, 15, 20, 15, 6, 1},
     {-1, -4, -5, 0, 5, 4, 1},
     {1, 2, -1, -4, -1, 2, 1},
     {-1, 0, 3, 0, -3, 0, 1},
     {1, -2, -1, 4, -1, -2, 1},
     {-1, 4, -5, 0, 5, -4, 1},
     {1, -6, 15, -20, 15, -6, 1}},
};

bool pxf_oracle_sobel(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    const pxf_oracle_options *o = &call->options;
    int32_t size = o->default_reach ? 3 : o->reach;
    int32_t width = size == 1 && o->x > 0 ? 3 : size;
    int32_t height = size == 1 && o->y > 0 ? 3 : size;
    if (size % 2 != 1 || size > 7 || o->x < 0 || o->y < 0 || o->x >= width || o->y >= height ||
        o->x + o->y == 0)
        return false;
    pxf_oracle_value kernel =
        pxf_oracle_create(PXF_IMAGE, (pxf_shape){PXF_I32, width, height, 1, 1}, 1);
    const int *across = sobel_weights[width / 2][o->x], *down = sobel_weights[height / 2][o->y];
    for (int32_t y = 0; y < height; y++)
        for (int32_t x = 0; x < width; x++)
            kernel.samples[y * width + x] = across[x] * down[y];
    return apply(call, &kernel, out);
}

bool pxf_oracle_laplacian(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    pxf_oracle_value kernel = pxf_oracle_create(PXF_IMAGE, (pxf_shape){PXF_I32, 3, 3, 1, 1}, 1);
    for (int i = 1; i < 9; i += 2)
        kernel.samples[i] = 1;
    kernel.samples[4] = -4;
    return apply(call, &kernel, out);
}
