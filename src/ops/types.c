/* To another type, keeping the value, the brightness or the bits. */
#include "ops/lowering.h"
#include "ops/meta.h"

static pxf_type wanted_type(const pxf_lowering *ctx)
{
    return (pxf_type)pxf_ctx_fixed(ctx, 1, 0);
}

static pxf_ir_value lower_cast(pxf_lowering *ctx, const pxf_operand *in)
{
    return pxf_emit_cast(ctx->ir, in[0].value, wanted_type(ctx));
}

/* White, in an integer type, is 2^bits - 1. */
static int value_bits(pxf_type type)
{
    return 64 - __builtin_clzll((uint64_t)pxf_type_highest(type));
}

static pxf_ir_value white(pxf_ir_graph *ir, pxf_type work, pxf_type type)
{
    return ir_int(ir, work, pxf_type_highest(type));
}

/* The next three functions must round as the true ratio of the two white levels does. They use
 * float arithmetic where that is exact enough, and a routine on integers where it is not. */
static pxf_ir_value integer_to_float(pxf_ir_graph *ir, pxf_ir_value a, pxf_type to)
{
    pxf_type from = ir_type(ir, a);
    if (value_bits(from) <= 16) {
        pxf_type work =
            to == PXF_F64 || value_bits(from) > 8 + 8 * (to == PXF_F32) ? PXF_F64 : PXF_F32;
        a = ir_convert(ir, a, work);
        return ir_binary(ir, PXF_IR_DIV, a, white(ir, work, from));
    }
    pxf_ir_value bits = ir_int(ir, PXF_I32, value_bits(from));
    pxf_ir_value to_odd = ir_int(ir, PXF_I32, to != PXF_F64);
    return ir_call(ir, PXF_ROUTINE_brightness_to_real, ir_convert(ir, a, PXF_I64), bits, to_odd);
}

static pxf_ir_value float_to_integer(pxf_ir_graph *ir, pxf_ir_value a, pxf_type to)
{
    if (ir_type(ir, a) != PXF_F64 && value_bits(to) <= 16) {
        /* Around 1.5 * 2^23 the f32s are the integers, so this rounds the exact product to one. */
        pxf_ir_value rounder = ir_real(ir, PXF_F32, 0x1.8p23);
        a = ir_widen(ir, a);
        return ir_binary(ir, PXF_IR_SUB, ir_fma(ir, a, white(ir, PXF_F32, to), rounder), rounder);
    }
    a = pxf_emit_cast(ir, a, PXF_F64);
    pxf_ir_value bits = ir_int(ir, PXF_I32, value_bits(to));
    return ir_call(ir, PXF_ROUTINE_brightness_to_integer, a, bits, PXF_IR_NONE);
}

static pxf_ir_value integer_to_integer(pxf_ir_graph *ir, pxf_ir_value a, pxf_type to)
{
    pxf_type from = ir_type(ir, a);
    if (pxf_type_lowest(from) == 0 && pxf_type_highest(to) % pxf_type_highest(from) == 0) {
        a = ir_convert(ir, a, to);
        return ir_binary(ir, PXF_IR_MUL, a,
                         ir_int(ir, to, pxf_type_highest(to) / pxf_type_highest(from)));
    }
    if (from == PXF_U16 && to == PXF_U8) { /* no quotient is within 1/514 of a tie */
        a = ir_convert(ir, a, PXF_F32);
        return ir_binary(ir, PXF_IR_MUL, a, ir_real(ir, PXF_F32, 1.0 / 257));
    }
    if (value_bits(from) + value_bits(to) <= 50) {
        a = ir_convert(ir, a, PXF_F64);
        a = ir_binary(ir, PXF_IR_MUL, a, white(ir, PXF_F64, to));
        return ir_binary(ir, PXF_IR_DIV, a, white(ir, PXF_F64, from));
    }
    pxf_ir_value from_bits = ir_int(ir, PXF_I32, value_bits(from));
    pxf_ir_value to_bits = ir_int(ir, PXF_I32, value_bits(to));
    return ir_call(ir, PXF_ROUTINE_brightness_rescale, ir_convert(ir, a, PXF_I64), from_bits,
                   to_bits);
}

/* For an image with a white level of its own. Up to 16 bits, f64 rounds as the true ratio does. */
static pxf_ir_value from_own_white(const pxf_lowering *ctx, pxf_ir_value a, pxf_type to)
{
    pxf_ir_graph *ir = ctx->ir;
    a = ir_convert(ir, a, PXF_F64);
    if (!pxf_type_is_float(to))
        a = ir_binary(ir, PXF_IR_MUL, a, white(ir, PXF_F64, to));
    return ir_binary(ir, PXF_IR_DIV, a, pxf_ctx_white(ctx, 0, PXF_F64));
}

static pxf_ir_value lower_convert(pxf_lowering *ctx, const pxf_operand *in)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ir_value a = in[0].value;
    pxf_type from = ir_type(ir, a), to = wanted_type(ctx);
    if (pxf_ctx_argument(ctx, 0)->meta.white && to != PXF_BOOL) {
        a = from_own_white(ctx, a, to);
    } else if (from != to && to != PXF_BOOL) {
        if (!pxf_type_is_float(from))
            a = pxf_type_is_float(to) ? integer_to_float(ir, a, to) : integer_to_integer(ir, a, to);
        else if (!pxf_type_is_float(to))
            a = float_to_integer(ir, a, to);
    }
    return pxf_emit_cast(ir, a, to);
}

/* The result's white is its type's own, even if the type is the same. */
static pxf_meta convert_meta(const pxf_lowering *ctx)
{
    const pxf_lowered *source = pxf_ctx_argument(ctx, 0);
    return pxf_meta_after(source, ctx->out->info.shape,
                          source->meta.white ? PXF_KEEPS_CHANNELS : PXF_KEEPS_SAMPLES);
}

static pxf_type bits_type(size_t size)
{
    return size == 1 ? PXF_U8 : size == 2 ? PXF_U16 : size == 4 ? PXF_U32 : PXF_I64;
}

/* Between types of one size. */
static pxf_ir_value same_bits(pxf_ir_graph *ir, pxf_ir_value a, pxf_type to)
{
    return pxf_type_is_float(ir_type(ir, a)) == pxf_type_is_float(to) ? ir_convert(ir, a, to)
                                                                      : ir_bitcast(ir, a, to);
}

/* Earlier channels are the lower bits, as in little-endian memory. */
static void lower_reinterpret(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_shape shape = pxf_ctx_argument(ctx, 0)->info.shape;
    pxf_type to = wanted_type(ctx);
    int32_t from_size = (int32_t)pxf_type_size(shape.type), size = (int32_t)pxf_type_size(to);
    int32_t bytes = from_size * shape.channels;
    if (to == PXF_BOOL)
        pxf_ctx_refuse(ctx, "`type` cannot be bool; use `cast`, or `!= 0`");
    else if (size != from_size && shape.channels > PXF_FEW_CHANNELS)
        pxf_ctx_refuse(
            ctx, "`a` has %d channels, and with more than four, `type` must have the size of %s",
            shape.channels, pxf_type_name(shape.type));
    else if (size != from_size && (bytes % size != 0 || bytes / size > PXF_FEW_CHANNELS))
        pxf_ctx_refuse(ctx, "a pixel of %d bytes is not 1 to 4 channels of `type` %s", bytes,
                       pxf_type_name(to));
    if (ctx->status != PXF_OK)
        return;

    pxf_type work = bits_type((size_t)(size > from_size ? size : from_size));
    ctx->out->info.shape.channels = bytes / size;
    for (int32_t c = 0; c < pxf_unrolled_channels(bytes / size); c++) {
        pxf_ir_value bits = PXF_IR_NONE;
        for (int32_t byte = c * size; byte < (c + 1) * size; byte += from_size) {
            pxf_ir_value part = pxf_ctx_channel(ctx, 0, byte / from_size);
            part = ir_convert(ir, same_bits(ir, part, bits_type((size_t)from_size)), work);
            int32_t down = byte % from_size, up = byte - c * size;
            if (down + up > 0)
                part = ir_binary(ir, down ? PXF_IR_SHR : PXF_IR_SHL, part,
                                 ir_int(ir, work, 8 * (down + up)));
            bits = bits == PXF_IR_NONE ? part : ir_binary(ir, PXF_IR_OR, bits, part);
        }
        ctx->out->channels[c] = same_bits(ir, ir_convert(ir, bits, bits_type((size_t)size)), to);
    }
}

#define GROUP "Types"

// clang-format off
#define TYPE {.name = "type", .kind = PXF_TAKES_TYPE}

const pxf_op pxf_type_ops[] = {
    {{"cast", NULL, GROUP,
      "Changes the type and keeps the values. A cast to an integer type rounds ties to even, "
      "saturates, and turns NaN into 0. A cast to a float type rounds once. A cast to bool is true "
      "wherever the sample is not zero.",
      "`type`", "(a * 1.5).cast(u8)", {OPERAND("a"), TYPE}},
     .sample = lower_cast, .keeps = PXF_KEEPS_SAMPLES},
    {{"convert", NULL, GROUP,
      "Changes the type and keeps the brightness. White is 1.0 in floats and the type's maximum in "
      "integers, so u8 255 becomes f32 1.0. An image with a white level of its own is scaled from "
      "that level, even if the type does not change. The exact ratio is rounded as by `cast`.",
      "`type`", "a.convert(f32)", {OPERAND("a"), TYPE}},
     .sample = lower_convert, .meta = convert_meta},
    {{"reinterpret", NULL, GROUP,
      "Reads the same bits as another type, which cannot be bool. A pixel keeps its size in bytes, "
      "so four u8 channels become one u32, with the first channel in the lowest byte. With more "
      "than four channels, the two types must have the same size.",
      "`type`", "a.rgba().reinterpret(u32)", {IMAGE("a"), TYPE}},
     .lower = lower_reinterpret, .keeps = PXF_KEEPS_NOTHING},
    {.doc.name = NULL},
};
// clang-format on
