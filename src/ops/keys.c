#include "ops/keys.h"

pxf_keys pxf_keys_for(pxf_type samples)
{
    size_t size = pxf_type_size(samples);
    pxf_type type = size == 8 ? PXF_I64 : PXF_I32;
    return (pxf_keys){samples, type, 8 * (int)size, pxf_type_lowest(size < 4 ? samples : type)};
}

/* Flips all but the sign of a negative number, so that a float's bits sort as its value does.
 * It is its own inverse. */
static pxf_ir_value order_bits(pxf_ir_graph *ir, pxf_ir_value bits, pxf_keys keys)
{
    pxf_ir_value sign = ir_binary(ir, PXF_IR_SHR, bits, ir_int(ir, keys.type, keys.bits - 1));
    pxf_ir_value rest = ir_int(ir, keys.type, pxf_type_highest(keys.type));
    return ir_binary(ir, PXF_IR_XOR, bits, ir_binary(ir, PXF_IR_AND, sign, rest));
}

pxf_ir_value pxf_emit_key(pxf_ir_graph *ir, pxf_ir_value sample, pxf_keys keys)
{
    if (pxf_type_is_float(keys.samples))
        return order_bits(ir, ir_bitcast(ir, sample, keys.type), keys);
    pxf_ir_value key = ir_convert(ir, sample, keys.type);
    return keys.samples == PXF_U32 ? ir_binary(ir, PXF_IR_XOR, key, ir_int(ir, PXF_I32, INT32_MIN))
                                   : key;
}

pxf_ir_value pxf_emit_sample_of_key(pxf_ir_graph *ir, pxf_ir_value key, pxf_keys keys)
{
    if (pxf_type_is_float(keys.samples))
        return ir_bitcast(ir, order_bits(ir, key, keys), keys.samples);
    if (keys.samples == PXF_U32)
        key = ir_binary(ir, PXF_IR_XOR, key, ir_int(ir, PXF_I32, INT32_MIN));
    return keys.samples == PXF_BOOL ? pxf_emit_cast(ir, key, PXF_BOOL)
                                    : ir_convert(ir, key, keys.samples);
}

pxf_ir_value pxf_emit_sortable(pxf_ir_graph *ir, pxf_ir_value sample)
{
    sample = ir_widen(ir, sample);
    pxf_type type = ir_type(ir, sample);
    if (pxf_type_is_float(type))
        return pxf_emit_key(ir, sample, pxf_keys_for(type));
    return type == PXF_BOOL ? ir_convert(ir, sample, PXF_U8) : sample;
}

pxf_ir_value pxf_emit_sample_of_sortable(pxf_ir_graph *ir, pxf_ir_value key, pxf_type type)
{
    if (!pxf_type_is_float(type))
        return pxf_emit_cast(ir, key, type);
    pxf_keys keys = pxf_keys_for(pxf_type_widened(type));
    return ir_convert(ir, pxf_emit_sample_of_key(ir, key, keys), type);
}
