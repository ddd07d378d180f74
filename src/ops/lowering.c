/* How a lowering refuses its arguments, and what it leaves for the host to read. */
#include "ops/lowering.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

const char *pxf_kind_name(pxf_kind kind)
{
    static const char *const names[] = {
        [PXF_IMAGE] = "an image",
        [PXF_NUMBERS] = "a plain number",
        [PXF_LIST] = "a list of rows",
        [PXF_STATISTIC] = "a statistic",
        [PXF_POSITION] = "a position",
        [PXF_SERIES] = "a histogram or a list of quantiles",
        [PXF_SUMMARY] = "the result of `stats`",
    };
    return names[kind];
}

int pxf_ctx_find(const pxf_lowering *ctx, const char *name)
{
    int arg = 0;
    while (arg < PXF_MAX_PARAMETERS &&
           !(pxf_ctx_name(ctx, arg) && strcmp(pxf_ctx_name(ctx, arg), name) == 0))
        arg++;
    return arg;
}

pxf_ir_value pxf_ctx_refuse(pxf_lowering *ctx, const char *format, ...)
{
    if (ctx->status == PXF_OK) {
        char message[512];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
        ctx->status = PXF_REFUSE("%s: %s", ctx->op->doc.name, message);
    }
    return 0;
}

void pxf_ctx_refuse_over(pxf_lowering *ctx, int arg, double count, int32_t most)
{
    if (ctx->status == PXF_OK)
        ctx->status =
            pxf_fail(PXF_TOO_LARGE, "%s: `%s` asks for %.15g results, and the limit is %d",
                     ctx->op->doc.name, pxf_ctx_name(ctx, arg), count, most);
}

int32_t pxf_ctx_integer(pxf_lowering *ctx, int arg, int32_t lowest, int32_t highest)
{
    int64_t number = pxf_ctx_fixed(ctx, arg, 0);
    if (number >= lowest && number <= highest)
        return (int32_t)number;
    char most[16] = "2^31 - 1";
    if (highest < INT32_MAX)
        snprintf(most, sizeof most, "%d", highest);
    pxf_ctx_refuse(ctx, "`%s` is %" PRId64 "; it must be from %d to %s", pxf_ctx_name(ctx, arg),
                   number, lowest, most);
    return lowest;
}

/* An image of one pixel counts as a number for each image. Broadcasting has made it uniform
 * already, unless the result has one pixel too, so that is done here. */
void pxf_ctx_want_scalar(pxf_lowering *ctx, int arg)
{
    pxf_lowered *operand = pxf_ctx_argument(ctx, arg);
    if (!pxf_ctx_has(ctx, arg) || operand->info.kind != PXF_IMAGE)
        return;
    if (!(ctx->single_pixels & 1U << arg))
        pxf_ctx_refuse(
            ctx, "`%s` is an image, but must be a number, a statistic or one pixel for each image",
            pxf_ctx_name(ctx, arg));
    for (int32_t c = 0;
         ctx->status == PXF_OK && c < pxf_unrolled_channels(operand->info.shape.channels); c++)
        operand->channels[c] = pxf_emit_broadcast(ctx->ir, operand->channels[c], 1, 1);
}

void pxf_ctx_want_one_channel(pxf_lowering *ctx, int arg)
{
    if (!pxf_ctx_has(ctx, arg))
        return;
    const pxf_value_info *info = &pxf_ctx_argument(ctx, arg)->info;
    if (info->shape.channels != 1)
        pxf_ctx_refuse(ctx, "`%s` has %d channels, but must have one%s", pxf_ctx_name(ctx, arg),
                       info->shape.channels,
                       info->kind == PXF_IMAGE ? "; take `gray` or `channels` of it" : "");
}

pxf_ir_value pxf_ctx_positive(pxf_lowering *ctx, int arg)
{
    pxf_ctx_want_scalar(ctx, arg);
    pxf_ctx_want_one_channel(ctx, arg);
    if (pxf_ctx_argument(ctx, arg)->info.kind == PXF_NUMBERS && !(pxf_ctx_number(ctx, arg, 0) > 0))
        pxf_ctx_refuse(ctx, "`%s` is %Lg; it must be above 0", pxf_ctx_name(ctx, arg),
                       pxf_ctx_number(ctx, arg, 0));
    return ir_unary(ctx->ir, PXF_IR_ABS, pxf_ctx_channel_as(ctx, arg, 0, PXF_F64));
}

void pxf_ctx_add_entry(pxf_lowering *ctx, pxf_ir_value value)
{
    pxf_ir_graph *ir = ctx->ir;
    value = pxf_type_is_float(ir_type(ir, value))
                ? ir_bitcast(ir, pxf_emit_cast(ir, value, PXF_F64), PXF_I64)
                : ir_convert(ir, value, PXF_I64);
    if (ctx->out->entry_count++ == 0)
        ctx->out->first_entry = ir->entries.count;
    ir->failed |= PXF_PUSH(ir->entries, value) < 0;
}
