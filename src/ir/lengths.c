#include "ir/lengths.h"

#include "base/integers.h"
#include "ir/emit.h"

static const pxf_buffer *buffer_of(const pxf_ir_graph *ir, int32_t length)
{
    return &ir->buffers.items[-length];
}

static int32_t *numbers_of(const pxf_ir_graph *ir, int32_t length)
{
    return &ir->lengths.items[buffer_of(ir, length)->first_length];
}

/* Adds the buffer, and gives the mixed length that names it: its index, negated. */
static int32_t name_of(pxf_ir_graph *ir, pxf_buffer lengths)
{
    int32_t buffer = pxf_ir_add_buffer(ir, lengths);
    return ir->failed ? 1 : -buffer;
}

int32_t pxf_add_length(pxf_ir_graph *ir, int32_t count)
{
    pxf_buffer lengths = {
        PXF_BUFFER_LENGTHS, {PXF_I32, 1, 1, 1, count}, .first_length = ir->lengths.count};
    ir->failed |= count > INT32_MAX - ir->lengths.count ||
                  !PXF_RESERVE(ir->lengths, ir->lengths.count + count);
    ir->lengths.count += ir->failed ? 0 : count;
    return name_of(ir, lengths);
}

void pxf_set_length(pxf_ir_graph *ir, int32_t length, int32_t image, int64_t pixels)
{
    if (pxf_is_mixed(length))
        numbers_of(ir, length)[image] = (int32_t)pxf_min64(pixels, INT32_MAX);
}

int32_t pxf_derive_length(pxf_ir_graph *ir, int32_t length, int32_t more, int32_t divisor)
{
    if (more == 0 && divisor == 1)
        return length;
    if (!pxf_is_mixed(length))
        return (int32_t)(((int64_t)length + more) / divisor);
    int32_t count = pxf_length_count(ir, length), derived = pxf_add_length(ir, count);
    for (int32_t i = 0; i < count; i++)
        pxf_set_length(ir, derived, i, ((int64_t)pxf_length_in(ir, length, i) + more) / divisor);
    return derived;
}

int32_t pxf_picked_length(pxf_ir_graph *ir, int32_t length, int32_t index)
{
    if (pxf_length_count(ir, length) == 1)
        return length;
    pxf_shape each = {PXF_I32, 1, 1, 1, ir->buffers.items[index].shape.batch};
    return name_of(ir,
                   (pxf_buffer){PXF_BUFFER_PICKED_LENGTHS, each, .owner = -length, .picks = index});
}

int32_t pxf_length_count(const pxf_ir_graph *ir, int32_t length)
{
    return pxf_is_mixed(length) ? buffer_of(ir, length)->shape.batch : 1;
}

int32_t pxf_length_in(const pxf_ir_graph *ir, int32_t length, int32_t image)
{
    if (!pxf_is_mixed(length) || buffer_of(ir, length)->kind == PXF_BUFFER_PICKED_LENGTHS)
        return pxf_longest(ir, length);
    return numbers_of(ir, length)[pxf_length_count(ir, length) > 1 ? image : 0];
}

int32_t pxf_longest(const pxf_ir_graph *ir, int32_t length)
{
    if (!pxf_is_mixed(length))
        return length;
    if (buffer_of(ir, length)->kind == PXF_BUFFER_PICKED_LENGTHS)
        return pxf_longest(ir, -buffer_of(ir, length)->owner);
    int32_t longest = 0;
    for (int32_t i = 0; i < pxf_length_count(ir, length); i++)
        longest = pxf_max32(longest, numbers_of(ir, length)[i]);
    return longest;
}

int32_t pxf_first_difference(const pxf_ir_graph *ir, int32_t a, int32_t b)
{
    int32_t count = pxf_max32(pxf_length_count(ir, a), pxf_length_count(ir, b));
    for (int32_t i = 0; a != b && i < count; i++)
        if (pxf_length_in(ir, a, i) != pxf_length_in(ir, b, i))
            return i;
    return -1;
}

pxf_ir_value pxf_emit_length(pxf_ir_graph *ir, int32_t length)
{
    if (!pxf_is_mixed(length))
        return ir_index(ir, length);
    pxf_buffer lengths = *buffer_of(ir, length);
    if (lengths.kind == PXF_BUFFER_PICKED_LENGTHS)
        return pxf_ir_pick(ir, pxf_emit_length(ir, -lengths.owner), lengths.picks, 0, 0);
    return ir_field(ir, -length, 0, PXF_I32);
}
