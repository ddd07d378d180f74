/* Filters with any weights: `correlate`, `convolve`, and the derivatives `sobel` and `laplacian`.
 * They are linear, so holes spread. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "ops/alpha.h"
#include "ops/border.h"
#include "ops/stencil.h"

enum {
    WIDEST_SOBEL = 7,
};

/* ---- correlate and convolve ---- */

/* The kernel's numbers as `work`, turned by half a circle if `flipped`. */
static pxf_ir_value kernel_weights(pxf_ir_graph *ir, pxf_number_grid kernel, pxf_type work,
                                   bool flipped)
{
    pxf_ir_value weights = pxf_emit_cast(ir, kernel.numbers, work);
    pxf_index_map map = {.size = {kernel.columns, kernel.rows}};
    for (int axis = 0; axis < 2; axis++) {
        map.axes[axis] = pxf_axis_moved(axis, flipped ? map.size[axis] - 1 : 0);
        map.axes[axis].step = flipped && map.size[axis] > 1 ? -1 : 1;
    }
    return pxf_ir_read(ir, weights, map, kernel.columns, kernel.rows, PXF_IR_NONE, PXF_IR_NONE);
}

enum { CORRELATED, KERNEL, KERNEL_BORDER, KERNEL_FILL };

/* A channel as `work`, and its fill. */
typedef struct filled {
    pxf_ir_value inside, outside;
} filled;

static filled filled_channel(pxf_lowering *ctx, int32_t c, pxf_type work)
{
    pxf_type type = pxf_ctx_argument(ctx, CORRELATED)->info.shape.type;
    return (filled){pxf_ctx_channel_as(ctx, CORRELATED, c, work),
                    pxf_emit_cast(ctx->ir, pxf_ctx_fill(ctx, KERNEL_FILL, c, type, NAN), work)};
}

static pxf_ir_value correlated(pxf_ir_graph *ir, const pxf_stencil *window, filled a,
                               pxf_ir_value weights)
{
    return pxf_stencil_sum(ir, window, pxf_stencil_read(ir, window, a.inside, a.outside),
                           pxf_stencil_weight(ir, window, weights));
}

static pxf_ir_value sum_of_weights(pxf_ir_graph *ir, const pxf_stencil *window,
                                   pxf_ir_value weights)
{
    pxf_shape kernel = {.width = window->taps[0], .height = window->taps[1]};
    pxf_stencil all = pxf_stencil_blocks(kernel, kernel.width, kernel.height);
    pxf_ir_value sum =
        pxf_stencil_sum(ir, &all, pxf_stencil_read(ir, &all, weights, PXF_IR_NONE), PXF_IR_NONE);
    return pxf_emit_spread(ir, sum, window->out[0], window->out[1]);
}

/* No less than the least normal number, so that a kernel of zeros gives 0 and not 0 / 0. */
static pxf_ir_value as_divisor(pxf_ir_graph *ir, pxf_ir_value a)
{
    pxf_type type = ir_type(ir, a);
    return ir_binary(ir, PXF_IR_MAX, a, ir_real(ir, type, type == PXF_F64 ? DBL_MIN : FLT_MIN));
}

/* The alpha channel is not correlated. It is the window's mean, weighted by the absolute values of
 * the kernel, so that it is still an opacity for whatever uses it next. It takes f64s, so that
 * opaque stays exactly opaque in an f32. */
static pxf_ir_value correlated_alpha(pxf_ir_graph *ir, const pxf_stencil *window, filled alpha,
                                     pxf_ir_value weights)
{
    pxf_ir_value magnitudes = ir_unary(ir, PXF_IR_ABS, weights);
    pxf_stencil on_kernel = {.out = {window->taps[0], window->taps[1]},
                             .taps = {window->taps[0], window->taps[1]}};
    pxf_ir_value size = as_divisor(ir, sum_of_weights(ir, &on_kernel, magnitudes));
    return correlated(ir, window, alpha, ir_binary(ir, PXF_IR_DIV, magnitudes, size));
}

/* A colour with straight alpha. A blur would divide by the sum of weight times opacity, but here
 * the weights may cancel. So this first finds the window's mean colour and mean opacity, both
 * weighted by the absolute values of the kernel. Each tap then counts as
 *     mean colour + (its colour - mean colour) * its opacity / mean opacity
 * One opacity throughout gives the plain sum, and positive weights give what a blur does. */
static pxf_ir_value correlated_colour(pxf_ir_graph *ir, const pxf_stencil *window, filled colour,
                                      filled alpha, pxf_ir_value weights)
{
    pxf_type work = ir_type(ir, weights);
    filled opacity = {pxf_emit_opacity(ir, alpha.inside, work),
                      pxf_emit_opacity(ir, alpha.outside, work)};
    filled seen = {ir_binary(ir, PXF_IR_MUL, colour.inside, opacity.inside),
                   ir_binary(ir, PXF_IR_MUL, colour.outside, opacity.outside)};
    pxf_ir_value magnitudes = ir_unary(ir, PXF_IR_ABS, weights);
    pxf_ir_value size = as_divisor(ir, sum_of_weights(ir, window, magnitudes));
    pxf_ir_value cover = as_divisor(ir, correlated(ir, window, opacity, magnitudes));
    pxf_ir_value mean_opacity = ir_binary(ir, PXF_IR_DIV, cover, size);
    pxf_ir_value mean = ir_binary(ir, PXF_IR_DIV, correlated(ir, window, seen, magnitudes), cover);
    pxf_ir_value own =
        ir_binary(ir, PXF_IR_DIV, correlated(ir, window, seen, weights), mean_opacity);
    pxf_ir_value own_weight =
        ir_binary(ir, PXF_IR_DIV, correlated(ir, window, opacity, weights), mean_opacity);
    return ir_fma(ir, mean,
                  ir_binary(ir, PXF_IR_SUB, sum_of_weights(ir, window, weights), own_weight), own);
}

/* The variant says whether the kernel is flipped. */
static void lower_correlate(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_number_grid kernel = pxf_ctx_number_grid(ctx, KERNEL);
    pxf_border border = pxf_ctx_border(ctx, KERNEL_BORDER, KERNEL_FILL);
    if (kernel.columns < 1 || kernel.rows < 1)
        pxf_ctx_refuse(ctx, "`kernel` is empty");
    else if (kernel.columns % 2 == 0 || kernel.rows % 2 == 0 ||
             kernel.columns > PXF_MAX_KERNEL_SIDE || kernel.rows > PXF_MAX_KERNEL_SIDE)
        pxf_ctx_refuse(ctx, "`kernel` is %d wide and %d high; both must be odd, and at most %d",
                       kernel.columns, kernel.rows, PXF_MAX_KERNEL_SIDE);
    if (ctx->status != PXF_OK)
        return;

    pxf_shape shape = ctx->out->info.shape;
    pxf_type type = pxf_ctx_argument(ctx, CORRELATED)->info.shape.type;
    pxf_type result = type == PXF_F64 ? PXF_F64 : PXF_F32;
    pxf_stencil window = pxf_stencil_around(shape, kernel.columns / 2, kernel.rows / 2, border);
    pxf_ir_value weights = kernel_weights(ir, kernel, result, ctx->variant);
    if (!pxf_ctx_has_opacity(ctx, 0)) {
        for (int32_t c = 0; c < pxf_unrolled_channels(shape.channels); c++)
            ctx->out->channels[c] =
                correlated(ir, &window, filled_channel(ctx, c, result), weights);
        return;
    }
    /* It holds the product of a colour, an alpha and a weight. */
    pxf_type work = type == PXF_U8 || type == PXF_U16 ? PXF_F32 : PXF_F64;
    int32_t last = shape.channels - 1;
    for (int32_t c = 0; c < last; c++)
        ctx->out->channels[c] = ir_convert(
            ir,
            correlated_colour(ir, &window, filled_channel(ctx, c, work),
                              filled_channel(ctx, last, work), ir_convert(ir, weights, work)),
            result);
    ctx->out->channels[last] =
        ir_convert(ir,
                   correlated_alpha(ir, &window, filled_channel(ctx, last, PXF_F64),
                                    ir_convert(ir, weights, PXF_F64)),
                   result);
}

/* ---- Derivatives ---- */

/* Small whole weights, row by row. */
typedef struct whole_kernel {
    int32_t size[2];
    int32_t weights[WIDEST_SOBEL * WIDEST_SOBEL];
} whole_kernel;

/* Adds `weight` times `a` to a sum, which may be PXF_IR_NONE. Integers are i64s, which saturate as
 * they do in `+`, and which the simplifier narrows. */
static pxf_ir_value add_term(pxf_ir_graph *ir, pxf_ir_value sum, pxf_ir_value a, int32_t weight)
{
    pxf_type type = ir_type(ir, a);
    if (pxf_type_is_float(type))
        return sum == PXF_IR_NONE ? ir_binary(ir, PXF_IR_MUL, a, ir_real(ir, type, weight))
                                  : ir_fma(ir, a, ir_real(ir, type, weight), sum);
    bool subtracts = weight < 0 && sum != PXF_IR_NONE;
    a = ir_call(ir, PXF_ROUTINE_mul_saturated, a, ir_int(ir, type, subtracts ? -weight : weight),
                PXF_IR_NONE);
    if (sum == PXF_IR_NONE)
        return a;
    return ir_call(ir, pxf_saturating_routine(subtracts ? PXF_IR_SUB : PXF_IR_ADD), sum, a,
                   PXF_IR_NONE);
}

static pxf_ir_value read_tap(pxf_ir_graph *ir, pxf_shape shape, const whole_kernel *kernel,
                             int32_t tap, pxf_border border, pxf_ir_value a, pxf_ir_value fill)
{
    int32_t columns = kernel->size[0];
    pxf_stencil one = pxf_stencil_at(shape, tap % columns - columns / 2,
                                     tap / columns - kernel->size[1] / 2, border);
    return pxf_stencil_read(ir, &one, a, fill);
}

/* Taps with no weight are not read, so a hole there does no harm. The others are taken in opposite
 * pairs, so that an odd derivative of a constant is exactly 0. Where a product would round, that
 * takes subtracting the pair first. For integers that saves a multiplication. */
static pxf_ir_value weighted_taps(pxf_ir_graph *ir, pxf_shape shape, const whole_kernel *kernel,
                                  pxf_border border, pxf_ir_value a, pxf_ir_value fill)
{
    pxf_ir_value sum = PXF_IR_NONE;
    for (int32_t first = 0, last = kernel->size[0] * kernel->size[1] - 1; first <= last;
         first++, last--) {
        int32_t weight = kernel->weights[last];
        if (weight == 0) /* every kernel here is symmetric or antisymmetric */
            continue;
        pxf_ir_value later = read_tap(ir, shape, kernel, last, border, a, fill);
        pxf_ir_value earlier = read_tap(ir, shape, kernel, first, border, a, fill);
        bool is_float = pxf_type_is_float(ir_type(ir, a));
        bool rounds = (abs(weight) & (abs(weight) - 1)) != 0;
        if ((rounds || !is_float) && kernel->weights[first] == -weight) {
            pxf_ir_value rise =
                weight > 0 ? add_term(ir, later, earlier, -1) : add_term(ir, earlier, later, -1);
            sum = add_term(ir, sum, rise, abs(weight));
            continue;
        }
        sum = add_term(ir, sum, later, weight);
        if (first < last)
            sum = add_term(ir, sum, earlier, kernel->weights[first]);
    }
    return sum;
}

static whole_kernel outer_product(const whole_kernel *column, const whole_kernel *row)
{
    whole_kernel both = {.size = {row->size[0], column->size[1]}};
    for (int32_t i = 0; i < both.size[0] * both.size[1]; i++)
        both.weights[i] = column->weights[i / both.size[0]] * row->weights[i % both.size[0]];
    return both;
}

/* The smallest signed type for any sum of samples of that integer type. */
static pxf_type derivative_type(const whole_kernel *kernel, pxf_type type)
{
    int64_t lowest = 0, highest = 0;
    if (type == PXF_I64)
        return type;
    for (int32_t i = 0; i < kernel->size[0] * kernel->size[1]; i++) {
        int64_t weight = kernel->weights[i];
        lowest += weight * (weight < 0 ? pxf_type_highest(type) : pxf_type_lowest(type));
        highest += weight * (weight < 0 ? pxf_type_lowest(type) : pxf_type_highest(type));
    }
    return pxf_type_for_range(lowest, highest);
}

/* `whole` is the kernel, and `passes` are the one or two that it is applied as. The argument `fill`
 * follows `border`. */
static void differentiate(pxf_lowering *ctx, const whole_kernel *whole, const whole_kernel *passes,
                          int pass_count, int border_arg)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->out->info.shape;
    pxf_type type = pxf_ctx_argument(ctx, 0)->info.shape.type;
    pxf_type work = pxf_type_is_float(type) ? pxf_type_holding(type, PXF_F32) : PXF_I64;
    pxf_border border = pxf_ctx_border(ctx, border_arg, border_arg + 1);
    for (int32_t c = 0; ctx->status == PXF_OK && c < pxf_unrolled_channels(shape.channels); c++) {
        pxf_ir_value a = pxf_ctx_channel_as(ctx, 0, c, work);
        pxf_ir_value fill =
            pxf_emit_cast(ir, pxf_ctx_fill(ctx, border_arg + 1, c, type, NAN), work);
        for (const whole_kernel *pass = passes; pass < passes + pass_count; pass++) {
            a = weighted_taps(ir, shape, pass, border, a, fill);
            fill = weighted_taps(ir, shape, pass, PXF_BORDER_REPLICATE, fill, PXF_IR_NONE);
        }
        ctx->out->channels[c] =
            work == PXF_I64 ? ir_convert(ir, a, derivative_type(whole, type)) : a;
    }
}

/* Along one axis: 1 1 convolved with itself, of which `order` factors are -1 1. As in OpenCV, a
 * size of 1 means no smoothing. */
static whole_kernel sobel_line(int axis, int32_t order, int32_t size)
{
    size = size == 1 && order > 0 ? 3 : size;
    whole_kernel line = {{axis == 0 ? size : 1, axis == 1 ? size : 1}, {1}};
    for (int32_t factor = 1; factor < size; factor++)
        for (int32_t i = factor; i >= 0; i--)
            line.weights[i] = (i > 0 ? line.weights[i - 1] : 0) +
                              (factor <= order ? -line.weights[i] : line.weights[i]);
    return line;
}

static void lower_sobel(pxf_lowering *ctx)
{
    enum { SOURCE, DX, DY, SIZE, BORDER };
    int64_t size = pxf_ctx_fixed(ctx, SIZE, 3);
    if (size < 1 || size > WIDEST_SOBEL || size % 2 == 0) {
        pxf_ctx_refuse(ctx, "`size` is %" PRId64 "; it must be 1, 3, 5 or 7", size);
        return;
    }
    int32_t highest_order = size == 1 ? 2 : (int32_t)size - 1;
    int32_t dx = pxf_ctx_integer(ctx, DX, 0, highest_order);
    int32_t dy = pxf_ctx_integer(ctx, DY, 0, highest_order);
    if (dx + dy == 0)
        pxf_ctx_refuse(ctx, "`dx` and `dy` are both 0, which is no derivative");
    const whole_kernel lines[] = {sobel_line(1, dy, (int32_t)size),
                                  sobel_line(0, dx, (int32_t)size)};
    whole_kernel whole = outer_product(&lines[0], &lines[1]);
    differentiate(ctx, &whole, size > 3 ? lines : &whole, size > 3 ? 2 : 1, BORDER);
}

static void lower_laplacian(pxf_lowering *ctx)
{
    enum { SOURCE, BORDER };
    static const whole_kernel cross = {{3, 3}, {0, 1, 0, 1, -4, 1, 0, 1, 0}};
    differentiate(ctx, &cross, &cross, 1, BORDER);
}

#define GROUP "Filters"
#define REAL "f32, or f64 for f64 input"
#define SIGNED "for integers, the smallest signed type that holds every result; else " REAL

// clang-format off
#define BORDER_AND_FILL BORDER("reflect"), OPTIONAL("fill", PXF_TAKES_OPERAND)
#define KERNEL_LIST {.name = "kernel", .kind = PXF_TAKES_LIST, .is_kernel = true}

const pxf_op pxf_correlation_ops[] = {
    {{"correlate", NULL, GROUP,
      "The sum of the samples around each pixel, weighted by `kernel`. The kernel is a list of rows "
      "or an image, and its sides are odd and at most 63. A flat list is one row. A hole anywhere "
      "in the window gives a hole.",
      REAL, "a.correlate([1, 0, -1])", {IMAGE("a"), KERNEL_LIST, BORDER_AND_FILL}},
     .lower = lower_correlate, .short_sides = true},
    {{"convolve", NULL, GROUP, "As `correlate`, with the kernel flipped both ways.", REAL,
      "a.convolve([0.25, 0.5, 0.25])", {IMAGE("a"), KERNEL_LIST, BORDER_AND_FILL}},
     .lower = lower_correlate, .variant = true, .short_sides = true},
    {{"sobel", NULL, GROUP, "The derivative of order `dx` along x and `dy` along y, unscaled, as in OpenCV. "
      "`size` is 1, 3, 5 or 7. A hole under a weight that is not 0 gives a hole.", SIGNED, "a.sobel(1, 0)",
      {IMAGE("a"), INTEGER("dx"), INTEGER("dy"), DEFAULTED("size", PXF_TAKES_INTEGER, "3"), BORDER_AND_FILL}},
     .lower = lower_sobel, .short_sides = true, .keeps = PXF_KEEPS_NOTHING},
    {{"laplacian", NULL, GROUP,
      "The sum of a sample's four neighbours, minus four times the sample. A hole among those five "
      "gives a hole.", SIGNED, "a.laplacian()", {IMAGE("a"), BORDER_AND_FILL}},
     .lower = lower_laplacian, .short_sides = true, .keeps = PXF_KEEPS_NOTHING},
    {.doc.name = NULL},
};
// clang-format on
