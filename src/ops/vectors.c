/* Operations that take the channels of each pixel as a vector. These are arithmetic, so a NaN
 * spreads to all that it touches. */
#include "image/geometry.h"
#include "ops/axis.h"

enum { LONGEST_F32_SUM = 64 }; /* of products; each rounding loses one part in 2^24 */

static int32_t channels_of(const pxf_lowering *ctx, int arg)
{
    return pxf_ctx_argument(ctx, arg)->info.shape.channels;
}

/* An integer statistic of nothing is NaN among floats. */
static pxf_ir_value factor_of(const pxf_lowering *ctx, int arg, int32_t c)
{
    pxf_ir_value value = pxf_ctx_operand(ctx, arg, c).value;
    pxf_type type = ir_type(ctx->ir, value);
    return pxf_type_is_float(type) ? pxf_ctx_channel_as(ctx, arg, c, type) : value;
}

static bool wants_an_image(pxf_lowering *ctx)
{
    if (ctx->out->info.kind != PXF_IMAGE)
        pxf_ctx_refuse(ctx, "neither `a` nor `b` is an image");
    return ctx->status == PXF_OK;
}

/* ---- softmax ---- */

static pxf_ir_value exp_of(pxf_ir_graph *ir, pxf_ir_value a, pxf_ir_value greatest)
{
    pxf_routine routine = ir_type(ir, a) == PXF_F64 ? PXF_ROUTINE_exp_f64 : PXF_ROUTINE_exp_f32;
    return ir_call(ir, routine, ir_binary(ir, PXF_IR_SUB, a, greatest), PXF_IR_NONE, PXF_IR_NONE);
}

static pxf_ir_value sum_of_powers(const pxf_along *along, const pxf_ir_value *logits,
                                  pxf_ir_value greatest, pxf_type type)
{
    pxf_ir_graph *ir = along->ir;
    if (pxf_is_one_loop(along)) {
        pxf_ir_value power = exp_of(ir, pxf_sample_at_tap(along, logits[0]), greatest);
        return pxf_fold_taps(along, ir_convert(ir, power, type), PXF_COMBINE_SUM);
    }
    pxf_ir_value powers[PXF_FEW_CHANNELS] = {0};
    for (int32_t c = 0; c < along->count; c++)
        powers[c] = ir_convert(ir, exp_of(ir, logits[c], greatest), type);
    return pxf_fold_along(along, powers, PXF_COMBINE_SUM);
}

/* The sum is at least 1, unless all samples are -Inf. */
static void lower_softmax(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->out->info.shape;
    pxf_along along = pxf_along_axis(ir, shape, PXF_COORD_CHANNEL);
    pxf_type type = pxf_ctx_real_type(ctx), wide = along.length > LONGEST_F32_SUM ? PXF_F64 : type;
    pxf_type held = pxf_type_holding(pxf_ctx_argument(ctx, 0)->info.shape.type, type);
    pxf_ir_value logits[PXF_FEW_CHANNELS] = {0};
    for (int32_t c = 0; c < along.count; c++)
        logits[c] = pxf_ctx_channel_as(ctx, 0, c, held);
    pxf_ir_value greatest =
        ir_binary(ir, PXF_IR_MAX, pxf_fold_along(&along, logits, PXF_COMBINE_MAX),
                  ir_real(ir, held, -pxf_type_largest(held)));
    pxf_ir_value one = ir_real(ir, held, 1);
    pxf_ir_value sum = ir_convert(ir, sum_of_powers(&along, logits, greatest, wide), held);
    pxf_ir_value scale = ir_binary(ir, PXF_IR_DIV, one, ir_binary(ir, PXF_IR_MAX, sum, one));
    if (along.length > along.count) { /* one stage finds both, for all the planes to load */
        pxf_shape pairs = {held, shape.width, shape.height, 2, shape.batch};
        int32_t buffer = pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = pairs});
        pxf_emit_store(ir, buffer, (pxf_ir_value[]){greatest, scale});
        greatest = pxf_emit_load(ir, buffer, 0, PXF_IR_NONE);
        scale = pxf_emit_load(ir, buffer, 1, PXF_IR_NONE);
    }
    for (int32_t c = 0; c < along.count; c++)
        ctx->out->channels[c] =
            ir_convert(ir, ir_binary(ir, PXF_IR_MUL, exp_of(ir, logits[c], greatest), scale), type);
}

/* ---- Sums of products ---- */

/* The factors of a sum of products. There is a pair for each term, or else one that varies by tap.
 */
typedef struct products {
    pxf_ir_value a[PXF_FEW_CHANNELS], b[PXF_FEW_CHANNELS];
    int32_t terms;
} products;

static pxf_ir_value sum_in(const pxf_lowering *ctx, const products *p, pxf_type work)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = ctx->out->info.shape;
    pxf_ir_value sum = PXF_IR_NONE;
    for (int32_t i = 0; i < pxf_unrolled_channels(p->terms); i++) {
        pxf_ir_value a = pxf_emit_cast(ir, p->a[i], work), b = pxf_emit_cast(ir, p->b[i], work);
        bool fuses = pxf_type_is_float(work);
        if (p->terms > PXF_FEW_CHANNELS)
            return pxf_ir_fold(ir, (pxf_fold){{p->terms, 1}, PXF_COMBINE_SUM, 0}, shape.width,
                               shape.height, fuses ? a : ir_binary(ir, PXF_IR_MUL, a, b),
                               fuses ? b : PXF_IR_NONE);
        if (i == 0)
            sum = ir_binary(ir, PXF_IR_MUL, a, b);
        else
            sum = fuses ? ir_fma(ir, a, b, sum)
                        : ir_binary(ir, PXF_IR_ADD, sum, ir_binary(ir, PXF_IR_MUL, a, b));
    }
    return sum;
}

static bool may_wrap(const pxf_ir_graph *ir, const products *p)
{
    bool fits = true;
    for (int32_t i = 0; i < pxf_unrolled_channels(p->terms); i++) {
        pxf_interval range;
        fits &=
            pxf_interval_of_arithmetic(PXF_IR_MUL, pxf_ir_range(ir, p->a[i]),
                                       pxf_ir_range(ir, p->b[i]), &range) &&
            pxf_interval_of_arithmetic(PXF_IR_MUL, range, pxf_integers(p->terms, p->terms), &range);
    }
    return !fits;
}

static pxf_ir_value sum_of_products(const pxf_lowering *ctx, const products *p)
{
    pxf_ir_graph *ir = ctx->ir;
    if (pxf_type_is_float(ir_type(ir, p->a[0])) || pxf_type_is_float(ir_type(ir, p->b[0]))) {
        pxf_type real = pxf_ctx_real_type(ctx);
        return ir_convert(ir, sum_in(ctx, p, p->terms > LONGEST_F32_SUM ? PXF_F64 : real), real);
    }
    pxf_ir_value sum = sum_in(ctx, p, PXF_I64);
    return may_wrap(ir, p) ? pxf_emit_unwrapped(ir, sum, sum_in(ctx, p, PXF_F64)) : sum;
}

/* An operand as the factors of one side: its unrolled channels, or a looped one for each tap. */
static void take_factors(const pxf_lowering *ctx, int arg, int32_t terms, pxf_ir_value *factors)
{
    for (int32_t c = 0; c < pxf_unrolled_channels(terms); c++)
        factors[c] = factor_of(ctx, arg, c);
    pxf_slice_map by_tap = {PXF_FOLLOWS_NOTHING, 1, 0, .hop = 1, terms, .length = 1};
    if (terms > PXF_FEW_CHANNELS)
        factors[0] = pxf_ir_slice(ctx->ir, factors[0], PXF_COORD_CHANNEL, by_tap, PXF_IR_NONE);
}

static void lower_dot(pxf_lowering *ctx)
{
    products p = {.terms = ctx->out->info.shape.channels};
    if (!wants_an_image(ctx))
        return;
    take_factors(ctx, 0, p.terms, p.a);
    take_factors(ctx, 1, p.terms, p.b);
    ctx->out->info.shape.channels = 1;
    ctx->out->channels[0] = sum_of_products(ctx, &p);
}

/* A column of the matrix as the factors of the other side. Its rows lie along x. */
static void take_column(const pxf_lowering *ctx, int arg, pxf_rows matrix, int32_t column,
                        pxf_ir_value *factors)
{
    if (pxf_ctx_host_count(ctx, arg) > 0 && matrix.count <= PXF_FEW_CHANNELS &&
        matrix.shape.channels <= PXF_FEW_CHANNELS) {
        for (int32_t row = 0; row < matrix.count; row++)
            factors[row] = pxf_ctx_host_param(ctx, arg, row * matrix.shape.channels + column);
        return;
    }
    pxf_ir_value numbers = pxf_emit_load(ctx->ir, matrix.buffer, column, PXF_IR_NONE);
    int32_t taps = pxf_looped_channels(matrix.count);
    pxf_shape size = taps > 1 ? ctx->out->info.shape : (pxf_shape){0};
    for (int32_t row = 0; row < pxf_unrolled_channels(matrix.count); row++) {
        pxf_index_map map = {{pxf_axis_taps(0, row, taps), pxf_axis_following(PXF_FOLLOWS_NOTHING)},
                             .size = {matrix.count, 1}};
        map.axes[0].follows = PXF_FOLLOWS_NOTHING;
        factors[row] =
            pxf_ir_read(ctx->ir, numbers, map, size.width, size.height, PXF_IR_NONE, PXF_IR_NONE);
    }
}

static void lower_matmul(pxf_lowering *ctx)
{
    enum { SOURCE, MATRIX };
    products p = {.terms = channels_of(ctx, SOURCE)};
    pxf_rows matrix = pxf_ctx_matrix(ctx, MATRIX);
    if (matrix.count != p.terms)
        pxf_ctx_refuse(ctx, "`a` is %s but `m` is (%d, %d); it needs a row for each channel",
                       pxf_name_shape(pxf_ctx_argument(ctx, SOURCE)->info.shape).text, matrix.count,
                       matrix.shape.channels);
    if (ctx->status != PXF_OK)
        return;
    take_factors(ctx, SOURCE, p.terms, p.a);
    ctx->out->info.shape.channels = matrix.shape.channels;
    for (int32_t k = 0; k < pxf_unrolled_channels(matrix.shape.channels); k++) {
        take_column(ctx, MATRIX, matrix, k, p.b);
        ctx->out->channels[k] = sum_of_products(ctx, &p);
    }
}

/* ---- cross and outer ---- */

static void lower_cross(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    for (int arg = 0; arg < 2; arg++)
        if (channels_of(ctx, arg) != 3)
            pxf_ctx_refuse(ctx, "`%s` has %d channel%s, but must have three",
                           pxf_ctx_name(ctx, arg), channels_of(ctx, arg),
                           channels_of(ctx, arg) == 1 ? "" : "s");
    for (int32_t c = 0; wants_an_image(ctx) && c < 3; c++) {
        pxf_ir_value halves[2];
        for (int i = 0; i < 2; i++) {
            products p = {
                {factor_of(ctx, 0, (c + 1 + i) % 3)}, {factor_of(ctx, 1, (c + 2 - i) % 3)}, 1};
            halves[i] = sum_of_products(ctx, &p);
        }
        ctx->out->channels[c] =
            ir_type(ir, halves[0]) == PXF_I64
                ? ir_call(ir, PXF_ROUTINE_sub_saturated, halves[0], halves[1], PXF_IR_NONE)
                : ir_binary(ir, PXF_IR_SUB, halves[0], halves[1]);
    }
}

/* The channel of an operand that a uniform i32 names. */
static pxf_operand channel_at(const pxf_lowering *ctx, int arg, pxf_ir_value index)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value chosen = factor_of(ctx, arg, 0);
    for (int32_t c = 1; c < pxf_unrolled_channels(channels_of(ctx, arg)); c++)
        chosen = pxf_emit_select(ir, ir_binary(ir, PXF_IR_EQ, index, ir_int(ir, PXF_I32, c)),
                                 factor_of(ctx, arg, c), chosen);
    pxf_slice_map named = {PXF_FOLLOWS_OPERAND, 1, 0, .taps = 1,
                           .length = ctx->out->info.shape.channels};
    if (channels_of(ctx, arg) > PXF_FEW_CHANNELS)
        chosen = pxf_ir_slice(ir, chosen, PXF_COORD_CHANNEL, named, index);
    return (pxf_operand){chosen, chosen};
}

static void lower_outer(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    int32_t columns = channels_of(ctx, 1), count = channels_of(ctx, 0) * columns;
    if (count > PXF_MAX_CHANNELS)
        pxf_ctx_refuse(ctx, "`a` has %d channels and `b` has %d, but an image has at most %d",
                       channels_of(ctx, 0), columns, PXF_MAX_CHANNELS);
    if (!wants_an_image(ctx))
        return;
    ctx->out->info.shape.channels = count;
    pxf_along along = pxf_along_axis(ir, ctx->out->info.shape, PXF_COORD_CHANNEL);
    for (int32_t c = 0; c < along.count; c++) {
        pxf_ir_value i = ir_int(ir, PXF_I32, c / columns), j = ir_int(ir, PXF_I32, c % columns);
        if (count > PXF_FEW_CHANNELS) {
            pxf_ir_value index = pxf_index_along(&along, 0), width = ir_int(ir, PXF_I32, columns);
            i = ir_binary(ir, PXF_IR_DIV, ir_convert(ir, index, PXF_F32),
                          ir_convert(ir, width, PXF_F32));
            i = ir_convert(ir, ir_unary(ir, PXF_IR_FLOOR, i), PXF_I32);
            j = ir_binary(ir, PXF_IR_SUB, index, ir_binary(ir, PXF_IR_MUL, i, width));
        }
        ctx->out->channels[c] = pxf_lower_arithmetic(
            ctx, (pxf_operand[]){channel_at(ctx, 0, i), channel_at(ctx, 1, j)});
    }
}

#define GROUP "Pixels as vectors"
#define SUMMED "integers: i64; floats: f32, or f64 for f64 input"

// clang-format off
#define BOTH {OPERAND("a"), OPERAND("b")}
const pxf_op pxf_vector_ops[] = {
    {{"softmax", NULL, GROUP,
      "The softmax over each pixel's channels: exp(a), divided by its sum over the channels. -Inf "
      "gives 0. A NaN or +Inf makes the whole pixel NaN.",
      "f32, or f64 for f64 input", "(a / 64).softmax()", {IMAGE("a")}},
     .lower = lower_softmax, .keeps = PXF_KEEPS_NOTHING},
    {{"matmul", "@", GROUP,
      "Multiplies each pixel, as a row vector, by the matrix `m`. The matrix has a row for each "
      "channel of `a`, and the result has a channel for each column. A flat list counts as one "
      "column.", SUMMED,
      "a.rgb() @ [[0.5, 0], [0.5, 0], [0, 1]]", {IMAGE("a"), {.name = "m", .kind = PXF_TAKES_LIST, .is_matrix = true}}},
     .lower = lower_matmul, .keeps = PXF_KEEPS_NOTHING},
    {{"dot", NULL, GROUP,
      "The dot product at each pixel: one channel that holds the sum of `a * b` over the channels. "
      "Unlike `sum`, it does not skip holes.", SUMMED,
      "a.rgb().dot([0.2, 0.7, 0.1])", BOTH},
     .lower = lower_dot, .keeps = PXF_KEEPS_NOTHING},
    {{"cross", NULL, GROUP, "The cross product of two operands of three channels.", SUMMED, "a.rgb().cross([0, 0, 1])", BOTH},
     .lower = lower_cross, .keeps = PXF_KEEPS_NOTHING},
    {{"outer", NULL, GROUP,
      "The outer product at each pixel. If `b` has K channels, channel i * K + j of the result is "
      "channel i of `a` times channel j of `b`.", "the type of `a * b`", "outer(a, a).mean()", BOTH},
     .lower = lower_outer, .variant = PXF_IR_MUL, .own_channels = true, .keeps = PXF_KEEPS_NOTHING},
    {.doc.name = NULL},
};
// clang-format on
