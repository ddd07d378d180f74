/* Lowering one operation. What all of them share is done here, around the row's own lowering: the
 * kinds of their arguments, broadcasting, and the loop over channels. */
#include <stdio.h>

#include "base/error.h"
#include "base/integers.h"
#include "image/geometry.h"
#include "ir/lengths.h"
#include "ops/meta.h"

static void check_kind(pxf_lowering *ctx, int arg)
{
    static const struct {
        unsigned kinds;
        const char *name;
    } takes[] = {
        [PXF_TAKES_OPERAND] = {1 << PXF_IMAGE | 1 << PXF_NUMBERS | 1 << PXF_STATISTIC,
                               "an image, a statistic or a number"},
        [PXF_TAKES_IMAGE] = {1 << PXF_IMAGE, "an image"},
        [PXF_TAKES_NUMBERS] = {1 << PXF_NUMBERS, "a plain number"},
        [PXF_TAKES_LIST] = {1 << PXF_IMAGE | 1 << PXF_NUMBERS | 1 << PXF_LIST | 1 << PXF_STATISTIC,
                            "a list"},
    };
    pxf_parameter_kind parameter = ctx->op->doc.parameters[arg].kind;
    pxf_kind kind = pxf_ctx_argument(ctx, arg)->info.kind;
    if (!(takes[parameter].kinds & 1U << kind))
        pxf_ctx_refuse(ctx, "`%s` is %s, but must be %s", pxf_ctx_name(ctx, arg),
                       pxf_kind_name(kind), takes[parameter].name);
    if (ctx->op->one_size || parameter == PXF_TAKES_LIST)
        pxf_ctx_want_one_size(ctx, pxf_ctx_argument(ctx, arg), pxf_ctx_name(ctx, arg));
}

static bool broadcasts(int32_t a, int32_t b)
{
    return a == b || a == 1 || b == 1;
}

static void refuse_shapes(pxf_lowering *ctx, int first, int second, const char *fix)
{
    char names[2][96];
    for (int i = 0; i < 2; i++) {
        const pxf_value_info *info = &pxf_ctx_argument(ctx, i ? second : first)->info;
        if (info->kind == PXF_NUMBERS)
            snprintf(names[i], sizeof names[i], "a list of %d", info->shape.channels);
        else
            snprintf(names[i], sizeof names[i], "%s", pxf_name_shape(info->shape).text);
    }
    pxf_ctx_refuse(ctx, "`%s` is %s but `%s` is %s; %s", pxf_ctx_name(ctx, first), names[0],
                   pxf_ctx_name(ctx, second), names[1], fix);
}

static void check_pair(pxf_lowering *ctx, int first, int second)
{
    const pxf_value_info *a = &pxf_ctx_argument(ctx, first)->info;
    const pxf_value_info *b = &pxf_ctx_argument(ctx, second)->info;
    if (a->kind == PXF_IMAGE && b->kind == PXF_IMAGE && !ctx->op->own_sizes)
        pxf_ctx_common_size(ctx, first, second);
    if (!ctx->op->own_channels && !broadcasts(a->shape.channels, b->shape.channels))
        refuse_shapes(ctx, first, second, "they need the same channels, or one a single channel");
    else if (!broadcasts(a->shape.batch, b->shape.batch))
        refuse_shapes(ctx, first, second, "they need the same batch, or one a single image");
}

static void broadcast(pxf_lowering *ctx)
{
    pxf_value_info *out = &ctx->out->info;
    *out = (pxf_value_info){PXF_NUMBERS, {0, 1, 1, 1, 1}, 1};
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++) {
        if (!pxf_ctx_has_operand(ctx, arg))
            continue;
        const pxf_value_info *in = &pxf_ctx_argument(ctx, arg)->info;
        if (in->shape.channels < 1 || in->shape.channels > PXF_MAX_CHANNELS)
            pxf_ctx_refuse(ctx, "`%s` is a list of %d, but an image has 1 to 4,096 channels",
                           pxf_ctx_name(ctx, arg), in->shape.channels);
        for (int earlier = 0; earlier < arg; earlier++)
            if (pxf_ctx_has_operand(ctx, earlier))
                check_pair(ctx, earlier, arg);

        if (in->kind != PXF_NUMBERS && out->kind != PXF_IMAGE)
            out->kind = in->kind;
        pxf_shape own = in->shape;
        for (int axis = 0; axis < PXF_AXES; axis++)
            *pxf_shape_side(&out->shape, axis) =
                pxf_common_length(*pxf_shape_side(&out->shape, axis), *pxf_shape_side(&own, axis));
    }
    if (ctx->op->few_channels && pxf_ctx_argument(ctx, 0)->info.shape.channels > PXF_FEW_CHANNELS)
        pxf_ctx_refuse(ctx,
                       "`a` has %d channels, but may have at most four; pick some with `channels`",
                       pxf_ctx_argument(ctx, 0)->info.shape.channels);
}

/* Planes are broadcast as they are, but rows and columns take a read. An operand that needs one, or
 * may, is replaced by a copy in `room`. */
static void broadcast_pixels(pxf_lowering *ctx, pxf_lowered room[PXF_MAX_PARAMETERS])
{
    pxf_shape size = ctx->out->info.shape;
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++) {
        if (!pxf_ctx_has_operand(ctx, arg) || pxf_ctx_argument(ctx, arg)->info.kind != PXF_IMAGE)
            continue;
        pxf_shape own = pxf_ctx_argument(ctx, arg)->info.shape;
        bool is_single = own.width == 1 && own.height == 1,
             fits = own.width == size.width && own.height == size.height;
        ctx->single_pixels |= (uint32_t)is_single << arg;
        if (ctx->op->own_sizes || (fits && !is_single))
            continue;
        pxf_lowered *copy = &room[arg];
        *copy = *pxf_ctx_argument(ctx, arg);
        copy->info.shape.width = size.width;
        copy->info.shape.height = size.height;
        for (int32_t c = 0; !fits && c < pxf_unrolled_channels(own.channels); c++)
            copy->channels[c] =
                pxf_emit_broadcast(ctx->ir, copy->channels[c], size.width, size.height);
        ctx->arguments[arg] = copy;
    }
}

static void add_statistic_entries(pxf_lowering *ctx)
{
    const pxf_lowered *out = ctx->out;
    for (int32_t c = 0; c < pxf_unrolled_channels(out->info.shape.channels); c++)
        pxf_ctx_add_entry(ctx, out->channels[c]);
    for (int32_t c = 0; out->present[0] && c < pxf_unrolled_channels(out->info.shape.channels); c++)
        pxf_ctx_add_entry(ctx, out->present[c]);
}

/* Whether every operand that reaches channel c is present; see pxf_lowered.present. With a
 * condition, as in `where`, only the selected operand counts. */
static pxf_ir_value all_present(const pxf_lowering *ctx, const pxf_operand *in, int32_t c)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value all = PXF_IR_NONE;
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++)
        all = ir_both(ir, all, pxf_ctx_present(ctx, arg, c));
    if (all == PXF_IR_NONE || !ctx->op->conditions)
        return all;
    pxf_ir_value yes = ir_int(ir, PXF_BOOL, true);
    return pxf_emit_select(ir, in[0].value, ir_both(ir, yes, pxf_ctx_present(ctx, 1, c)),
                           ir_both(ir, yes, pxf_ctx_present(ctx, 2, c)));
}

static void lower_samples(pxf_lowering *ctx)
{
    const pxf_op *op = ctx->op;
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++) {
        pxf_operand in[PXF_MAX_PARAMETERS];
        pxf_ctx_operands(ctx, c, in);
        pxf_ir_value result = op->sample(ctx, in), present = all_present(ctx, in, c);
        if (op->test && present != PXF_IR_NONE) {
            pxf_ir_value of_nan = ir_int(ctx->ir, PXF_BOOL, op->test == PXF_TRUE_OF_NAN);
            ctx->out->channels[c] = pxf_emit_select(ctx->ir, present, result, of_nan);
        } else {
            pxf_ctx_set_channel(ctx, c, result, present);
        }
    }
}

static pxf_status check_sides(const pxf_lowering *ctx)
{
    pxf_shape result = ctx->out->info.shape;
    if (pxf_shape_is_mixed(result) && ctx->out->info.kind == PXF_IMAGE &&
        pxf_max32(pxf_longest(ctx->ir, result.width), pxf_longest(ctx->ir, result.height)) >
            PXF_MAX_MIXED_SIDE)
        return pxf_fail(PXF_TOO_LARGE,
                        "%s: with mixed sizes, its limit is a width and height of %d",
                        ctx->op->doc.name, PXF_MAX_MIXED_SIDE);
    if (!ctx->op->short_sides)
        return PXF_OK;
    pxf_shape in = pxf_ctx_argument(ctx, 0)->info.shape, out = ctx->out->info.shape;
    if (in.width <= PXF_LONGEST_SIDE && in.height <= PXF_LONGEST_SIDE &&
        out.width <= PXF_LONGEST_SIDE && out.height <= PXF_LONGEST_SIDE)
        return PXF_OK;
    return pxf_fail(PXF_TOO_LARGE, "%s: its limit is a width and height of %d, in and out",
                    ctx->op->doc.name, PXF_LONGEST_SIDE);
}

/* One node, such as a stack, can be thousands of passes, so the limit on nodes does not bound a
 * plan. */
static pxf_status check_passes(const pxf_lowering *ctx)
{
    if (ctx->ir->sinks.count + ctx->ir->extra_quantiles <= PXF_MAX_PASSES)
        return PXF_OK;
    return pxf_fail(PXF_TOO_LARGE,
                    "%s: a pipeline has at most 250,000 passes, of which each quantile and "
                    "each part of a stack is one; split it",
                    ctx->op->doc.name);
}

pxf_status pxf_lower_operation(pxf_lowering *ctx)
{
    const pxf_op *op = ctx->op;
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++)
        if (pxf_ctx_has(ctx, arg) && op->doc.parameters[arg].kind < PXF_TAKES_INTEGER)
            check_kind(ctx, arg);
    for (size_t i = 0; op->one_size && i < ctx->part_count; i++)
        pxf_ctx_want_one_size(ctx, ctx->parts[i], op->doc.parameters->name);
    PXF_TRY(ctx->status);
    broadcast(ctx);
    PXF_TRY(ctx->status);

    pxf_value_info *info = &ctx->out->info;
    if (info->kind == PXF_NUMBERS && op->on_numbers) {
        pxf_ctx_evaluate_numbers(ctx);
        return ctx->status;
    }
    info->kind = info->kind == PXF_NUMBERS ? PXF_STATISTIC : info->kind;
    pxf_lowered broadcast_operands[PXF_MAX_PARAMETERS];
    broadcast_pixels(ctx, broadcast_operands);
    (op->sample ? lower_samples : op->lower)(ctx);
    PXF_TRY(ctx->status);
    PXF_TRY(check_sides(ctx));
    PXF_TRY(check_passes(ctx));

    if (info->kind == PXF_IMAGE || info->kind == PXF_STATISTIC)
        info->shape.type = ir_type(ctx->ir, ctx->out->channels[0]);
    if (info->kind == PXF_IMAGE || info->kind == PXF_SUMMARY) /* a summary names its channels */
        pxf_ctx_inherit_meta(ctx);
    else if (info->kind != PXF_NUMBERS)
        pxf_ctx_inherit_names(ctx);
    if (info->kind == PXF_STATISTIC)
        add_statistic_entries(ctx);
    pxf_status status = pxf_shape_is_mixed(info->shape) ? PXF_OK : pxf_shape_check(info->shape);
    return status == PXF_OK ? PXF_OK : pxf_fail(status, "%s: %s", op->doc.name, pxf_last_error());
}
