/* Random arguments for slices, and for the channels of a pixel as a vector. */
#include "random/generator.h"

static void choose_slice(generator *g, pxf_oracle_options *o, pxf_shape shape)
{
    o->axis = (pxf_axis)between(g, PXF_AXIS_X, PXF_AXIS_CHANNELS);
    int32_t length = pxf_oracle_length(shape, o->axis),
            stride = one_in(g, 2) ? 1 : between(g, 1, 4);
    o->step = one_in(g, 3) ? -stride : stride;
    o->start = between(g, 0, length - 1);
    int32_t most = 1 + (o->step < 0 ? o->start : length - 1 - o->start) / stride;
    o->count = one_in(g, 2) ? most + slip(g) : between(g, 1, most);
}

static int new_matrix(generator *g, int32_t rows)
{
    if (!one_in(g, 5))
        return pxf_pick_list_form(g, pxf_pick_list(g, any_type(g), rows, between(g, 1, 7)));
    int id = pxf_pick_numbers(g, one_in(g, 2) ? PXF_F64 : PXF_I64, rows, true);
    for (int32_t i = 0; i < rows; i++)
        value_of(g, id)->samples[i] = pxf_test_tame_sample(&g->random, value_of(g, id)->shape.type);
    return id;
}

static int three_channels_of(generator *g, int image)
{
    pxf_program_node node = {.op = DO_CHANNELS, .operands = {image}, .options.index_count = 3};
    for (int i = 0; i < 3; i++)
        node.options.indices[i] = between(g, 0, value_of(g, image)->shape.channels - 1);
    return value_of(g, image)->shape.channels == 3 ? image : pxf_program_add(g->program, node);
}

void pxf_pick_vector(generator *g, pxf_program_node *node)
{
    int *operands = node->operands;
    if (node->op == DO_CROSS && !slip(g))
        operands[0] = three_channels_of(g, operands[0]);
    pxf_oracle_value like = *value_of(g, operands[0]);
    if (node->op == DO_SLICE) {
        choose_slice(g, &node->options, like.shape);
    } else if (node->op == DO_MATMUL) {
        operands[1] = new_matrix(g, like.shape.channels + slip(g));
    } else if (node->op != DO_SOFTMAX) {
        if (node->op == DO_OUTER && (like.shape.channels > 8 || one_in(g, 2)))
            like.shape.channels = 1; /* so that the other may have any */
        operands[1] = pxf_pick_operand_for(g, &like);
    }
}
