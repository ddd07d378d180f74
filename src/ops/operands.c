/* The types that scalars count as. An image has its own type; a number or a statistic adapts to the
 * images beside it, so that `a * 0.5` and `a - a.mean()` do not widen an f32 image. */
#include <math.h>

#include "ir/unroll.h"
#include "ops/lowering.h"

long double pxf_ctx_number(const pxf_lowering *ctx, int arg, int32_t i)
{
    pxf_lowered *numbers = pxf_ctx_argument(ctx, arg);
    numbers->inspected = true;
    i = numbers->info.shape.channels == 1 ? 0 : i;
    pxf_ir_number number = ctx->ir->params.items[numbers->first_param + i];
    return numbers->info.shape.type == PXF_F64 ? (long double)number.f : (long double)number.i;
}

/* A number for each looped channel is too many for params, so they are a list of one row. */
static pxf_ir_value looped_numbers(pxf_ir_graph *ir, pxf_lowered *numbers, pxf_type type)
{
    if (numbers->buffer == 0) {
        pxf_buffer list = {PXF_BUFFER_LIST,
                           {type, 1, 1, numbers->info.shape.channels, 1},
                           numbers->node,
                           .first_param = numbers->first_param};
        numbers->buffer = pxf_ir_add_buffer(ir, list);
        numbers->inspected = true; /* a run reads a copy, which a change must renew */
    }
    return pxf_emit_broadcast(ir, pxf_emit_load(ir, numbers->buffer, 0, PXF_IR_NONE), 1, 1);
}

pxf_ir_value pxf_ctx_channel(const pxf_lowering *ctx, int arg, int32_t c)
{
    pxf_lowered *operand = pxf_ctx_argument(ctx, arg);
    c %= pxf_unrolled_channels(operand->info.shape.channels);
    if (operand->info.kind != PXF_NUMBERS)
        return operand->channels[c];
    pxf_type type = operand->info.shape.type == PXF_F64 ? PXF_F64 : PXF_I64;
    if (operand->info.shape.channels > PXF_FEW_CHANNELS)
        return looped_numbers(ctx->ir, operand, type);
    return ir_param(ctx->ir, type, operand->first_param + c);
}

pxf_ir_value pxf_ctx_present(const pxf_lowering *ctx, int arg, int32_t c)
{
    if (!pxf_ctx_has_operand(ctx, arg))
        return PXF_IR_NONE;
    const pxf_lowered *operand = pxf_ctx_argument(ctx, arg);
    return operand->present[0]
               ? operand->present[c % pxf_unrolled_channels(operand->info.shape.channels)]
               : PXF_IR_NONE;
}

static pxf_ir_value nan_unless(pxf_ir_graph *ir, pxf_ir_value present, pxf_ir_value value)
{
    pxf_type type = ir_type(ir, value);
    if (present == PXF_IR_NONE || !pxf_type_is_float(type))
        return value;
    return pxf_emit_select(ir, present, value, pxf_emit_hole(ir, type));
}

pxf_ir_value pxf_ctx_channel_as(const pxf_lowering *ctx, int arg, int32_t c, pxf_type type)
{
    pxf_ir_value value = pxf_emit_cast(ctx->ir, pxf_ctx_channel(ctx, arg, c), type);
    pxf_ir_value present = pxf_ctx_present(ctx, arg, c);
    if (type == PXF_BOOL) /* a NaN is not zero */
        return pxf_emit_select(ctx->ir, present, value, ir_int(ctx->ir, PXF_BOOL, true));
    return nan_unless(ctx->ir, present, value);
}

void pxf_ctx_set_channel(pxf_lowering *ctx, int32_t c, pxf_ir_value value, pxf_ir_value present)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_lowered *out = ctx->out;
    out->channels[c] = nan_unless(ir, present, value);
    if (present == PXF_IR_NONE || out->info.kind != PXF_STATISTIC ||
        pxf_type_is_float(ir_type(ir, value)))
        return;
    for (int32_t other = 0; other < pxf_unrolled_channels(out->info.shape.channels); other++)
        out->present[other] =
            out->present[other] ? out->present[other] : ir_int(ir, PXF_BOOL, true);
    out->present[c] = present;
    out->channels[c] = pxf_emit_select(ir, present, value, pxf_emit_hole(ir, ir_type(ir, value)));
}

void pxf_ctx_start_from_image(pxf_lowering *ctx)
{
    for (int32_t c = 0; c < pxf_unrolled_channels(ctx->out->info.shape.channels); c++)
        ctx->out->channels[c] = pxf_ctx_channel(ctx, 0, c);
}

void pxf_ctx_take_channel(pxf_lowering *ctx, int32_t index, int32_t c)
{
    pxf_ir_value present = pxf_ctx_present(ctx, 0, index);
    pxf_ir_value all = pxf_ctx_operand(ctx, 0, index).value;
    ctx->out->channels[c] = pxf_ir_channels_share_work(ctx->ir, all)
                                ? pxf_ir_unrolled_channel(ctx->ir, all, index)
                                : ir_plane(ctx->ir, all, PXF_COORD_CHANNEL, index);
    ctx->out->present[c] =
        present == PXF_IR_NONE ? 0 : ir_plane(ctx->ir, present, PXF_COORD_CHANNEL, index);
}

pxf_ir_value pxf_ctx_condition(const pxf_lowering *ctx, int arg, int32_t c)
{
    if (!pxf_ctx_has(ctx, arg))
        return PXF_IR_NONE;
    return pxf_emit_cast(ctx->ir, pxf_ctx_channel(ctx, arg, c), PXF_BOOL);
}

bool pxf_type_takes(pxf_type type, long double number)
{
    if (type == PXF_F16) /* these limits are half a step past the largest finite number */
        return !isfinite(number) || fabsl(number) < 65520;
    if (type == PXF_BF16)
        return !isfinite(number) || fabsl(number) < 0x1.ffp127L;
    if (type == PXF_F32)
        return !isfinite(number) || fabsl(number) < 0x1.ffffffp127L;
    return type == PXF_F64 || (number == floorl(number) && number >= pxf_type_lowest(type) &&
                               number <= pxf_type_highest(type));
}

pxf_type pxf_ctx_numbers_type(const pxf_lowering *ctx, int arg)
{
    pxf_shape shape = pxf_ctx_argument(ctx, arg)->info.shape;
    if (shape.type != PXF_I64)
        return shape.type == PXF_F64 ? PXF_F32 : PXF_BOOL;
    int64_t lowest = 0, highest = 0;
    for (int32_t i = 0; i < shape.channels; i++) {
        int64_t number = (int64_t)pxf_ctx_number(ctx, arg, i);
        lowest = number < lowest ? number : lowest;
        highest = number > highest ? number : highest;
    }
    return pxf_type_for_range(lowest, highest);
}

static bool takes_part(const pxf_lowering *ctx, int arg)
{
    return pxf_ctx_has_operand(ctx, arg) && !(ctx->op->conditions & 1U << arg);
}

/* The type that holds the operands of one kind; 0 if there are none. */
static pxf_type type_of_kind(const pxf_lowering *ctx, pxf_kind kind)
{
    pxf_type type = 0;
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++) {
        if (!takes_part(ctx, arg) || pxf_ctx_argument(ctx, arg)->info.kind != kind)
            continue;
        pxf_type own = pxf_ctx_argument(ctx, arg)->info.shape.type;
        type = type ? pxf_type_holding(type, own) : own;
    }
    return type;
}

pxf_type pxf_ctx_real_type(const pxf_lowering *ctx)
{
    bool wide = ctx->out->info.kind != PXF_IMAGE, wide_integers = false, float_statistic = false;
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++) {
        if (!takes_part(ctx, arg))
            continue;
        const pxf_value_info *info = &pxf_ctx_argument(ctx, arg)->info;
        bool is_float = pxf_type_is_float(info->shape.type);
        if (info->kind == PXF_IMAGE && pxf_type_holding(info->shape.type, PXF_F32) == PXF_F64)
            *(is_float ? &wide : &wide_integers) = true;
        float_statistic |= info->kind == PXF_STATISTIC && is_float;
    }
    return wide || (wide_integers && float_statistic) ? PXF_F64 : PXF_F32;
}

static pxf_type counts_as(const pxf_lowering *ctx, int arg)
{
    const pxf_value_info *info = &pxf_ctx_argument(ctx, arg)->info;
    if (info->kind == PXF_IMAGE)
        return info->shape.type;
    pxf_type beside = type_of_kind(ctx, PXF_IMAGE);
    if (pxf_type_is_float(info->shape.type) || pxf_type_is_float(beside))
        return pxf_ctx_real_type(ctx);
    if (info->kind == PXF_STATISTIC || info->shape.type == PXF_BOOL)
        return info->shape.type;

    beside = beside ? beside : type_of_kind(ctx, PXF_STATISTIC);
    bool fits = beside && beside != PXF_BOOL && !pxf_type_is_float(beside);
    for (int32_t i = 0; fits && i < info->shape.channels; i++)
        fits = pxf_type_takes(beside, pxf_ctx_number(ctx, arg, i));
    return fits ? beside : pxf_ctx_numbers_type(ctx, arg);
}

/* Whether the operation has integer images, and all are known to span less than their types. */
static bool images_have_room(const pxf_lowering *ctx)
{
    bool room = false;
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++) {
        if (!takes_part(ctx, arg) || pxf_ctx_argument(ctx, arg)->info.kind != PXF_IMAGE)
            continue;
        pxf_ir_value image = pxf_ctx_channel(ctx, arg, 0);
        pxf_type type = ir_type(ctx->ir, image);
        room = !pxf_type_is_float(type) &&
               pxf_ir_range(ctx->ir, image).highest.i < pxf_type_highest(type);
        if (!room)
            break;
    }
    return room;
}

/* Plain integers as `type`, which holds them. Beside an image whose range is known to be narrow,
 * such as a sum, they first go through their own smallest type, so that their range does not widen
 * what follows. Elsewhere that would gain little, and would take a new kernel whenever a number
 * outgrew that type. */
static pxf_ir_value integer_as(const pxf_lowering *ctx, int arg, int32_t c, pxf_type type)
{
    pxf_ir_value number = pxf_ctx_channel(ctx, arg, c);
    if (images_have_room(ctx))
        number = ir_convert(ctx->ir, number, pxf_ctx_numbers_type(ctx, arg));
    return ir_convert(ctx->ir, number, type);
}

static bool stays_integer(const pxf_lowering *ctx, int arg, pxf_type type)
{
    const pxf_value_info *info = &pxf_ctx_argument(ctx, arg)->info;
    return info->kind == PXF_NUMBERS && info->shape.type == PXF_I64 && type != PXF_BOOL &&
           !pxf_type_is_float(type);
}

pxf_operand pxf_ctx_operand(const pxf_lowering *ctx, int arg, int32_t c)
{
    if (ctx->op->conditions & 1U << arg) {
        pxf_ir_value condition = pxf_ctx_condition(ctx, arg, c);
        return (pxf_operand){condition, condition};
    }
    if (!takes_part(ctx, arg))
        return (pxf_operand){PXF_IR_NONE, PXF_IR_NONE};
    pxf_ir_value raw = pxf_ctx_channel(ctx, arg, c);
    pxf_type type = counts_as(ctx, arg);
    if (stays_integer(ctx, arg, type))
        return (pxf_operand){integer_as(ctx, arg, c, type), raw};
    return (pxf_operand){pxf_emit_cast(ctx->ir, raw, type), raw};
}

void pxf_ctx_operands(const pxf_lowering *ctx, int32_t c, pxf_operand in[PXF_MAX_PARAMETERS])
{
    for (int arg = 0; arg < PXF_MAX_PARAMETERS; arg++)
        in[arg] = pxf_ctx_operand(ctx, arg, c);
}

pxf_ir_value pxf_ctx_comparand(const pxf_lowering *ctx, pxf_operand operand, pxf_operand other)
{
    bool rounded = pxf_type_is_float(ir_type(ctx->ir, operand.value));
    return rounded && !pxf_type_is_float(ir_type(ctx->ir, other.value)) ? operand.raw
                                                                        : operand.value;
}

pxf_ir_value pxf_ctx_sample_of(pxf_lowering *ctx, int arg, int32_t c, pxf_type type)
{
    const pxf_value_info *info = &pxf_ctx_argument(ctx, arg)->info;
    const char *name = pxf_ctx_name(ctx, arg);
    if (info->kind == PXF_IMAGE && pxf_type_holding(type, info->shape.type) != type)
        return pxf_ctx_refuse(ctx, "`%s` is %s, which %s cannot hold; `cast` one of them", name,
                              pxf_type_name(info->shape.type), pxf_type_name(type));
    for (int32_t i = 0; info->kind == PXF_NUMBERS && i < info->shape.channels; i++) {
        long double number = pxf_ctx_number(ctx, arg, i);
        if (!pxf_type_takes(type, number))
            return pxf_ctx_refuse(ctx, "`%s` is %.15Lg, which %s cannot hold; `cast` the image",
                                  name, number, pxf_type_name(type));
    }
    return stays_integer(ctx, arg, type) ? integer_as(ctx, arg, c, type)
                                         : pxf_ctx_channel_as(ctx, arg, c, type);
}

pxf_ir_value pxf_ctx_white(const pxf_lowering *ctx, int arg, pxf_type work)
{
    const pxf_lowered *operand = pxf_ctx_argument(ctx, arg);
    if (!operand->meta.white)
        return ir_int(ctx->ir, work, pxf_type_highest(operand->info.shape.type));
    return ir_convert(ctx->ir, ir_setting(ctx->ir, operand->meta.white), work);
}
