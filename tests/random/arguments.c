/* Random arguments for each operation. */
#include "random/generator.h"

static int32_t new_size(generator *g, int32_t size)
{
    switch (between(g, 0, 5)) {
    case 0:
        return size;
    case 1:
        return (size + 1) / 2;
    case 2:
        return slip(g) ? 0 : between(g, 1, 4);
    default:
        return between(g, 1, size < 40 ? 2 * size + 3 : size + size / 4);
    }
}

static void choose_resize(generator *g, pxf_program_node *node, const pxf_oracle_value *a)
{
    node->options.width = new_size(g, a->shape.width);
    node->options.height = new_size(g, a->shape.height);
    node->options.method = (pxf_method)between(g, PXF_LINEAR, PXF_AREA);
    node->options.align = (pxf_align)between(g, PXF_ALIGN_DEFAULT, PXF_ALIGN_CORNERS);
    node->options.no_antialias = one_in(g, 3);
    if (one_in(g, 4))
        node->operands[MASK_SLOT] = pxf_pick_image_for(g, a);
}

/* At times, turns a new list into a narrow image, as given or as computed. */
static int maybe_as_image(generator *g, int list)
{
    pxf_program_node *node = &g->program->nodes[list];
    if (node->value.shape.height < 1 || node->value.shape.height > 256 || !one_in(g, 4))
        return list;
    node->value.kind = PXF_IMAGE;
    node->layout = pxf_test_random_layout(&g->random);
    if (one_in(g, 2))
        return list;
    return pxf_program_add(g->program, (pxf_program_node){.op = DO_FLIP_Y, .operands = {list}});
}

static void choose_drawing(generator *g, int *operands, pxf_shape shape)
{
    int32_t count = between(g, 0, 7);
    operands[1] = pxf_pick_list(g, PXF_I32, count, 4 - slip(g));
    const pxf_oracle_value *rects = value_of(g, operands[1]);
    for (int64_t i = 0; i < pxf_oracle_size(rects); i++) {
        int32_t size = i % 2 ? shape.height : shape.width;
        rects->samples[i] = one_in(g, 20) ? pxf_test_wild_sample(&g->random, PXF_I32)
                            : i % 4 < 2   ? between(g, -3, size)
                                          : between(g, -1, size + 4);
    }
    operands[1] = maybe_as_image(g, operands[1]);
    if (one_in(g, 2)) {
        operands[2] =
            maybe_as_image(g, pxf_pick_list(g, shape.type, count + 2 * slip(g), shape.channels));
    } else {
        int32_t length = shape.channels == 1 && count > 0 && one_in(g, 2) ? count : shape.channels;
        bool real = pxf_test_is_float(shape.type);
        operands[2] = pxf_pick_numbers(g, real ? PXF_F64 : PXF_I64, length, length > 1);
        for (int32_t i = 0; i < length; i++)
            value_of(g, operands[2])->samples[i] = pxf_test_wild_sample(&g->random, shape.type);
    }
    if (!one_in(g, 3))
        operands[3] = pxf_pick_number(g, PXF_I64, one_in(g, 3) ? -1 - slip(g) : between(g, 1, 4));
}

static void choose_bins(generator *g, int *operands, const pxf_oracle_value *a)
{
    if (a->shape.type == PXF_U8 ? one_in(g, 2) : one_in(g, 8))
        return;
    long double lo = pxf_pick_number_near(g, a, a->shape.type);
    lo = fabsl(lo) < 1e12L ? lo - between(g, 0, 8) : 0;
    int32_t span = between(g, 1 - slip(g), 300);
    operands[1] =
        pxf_pick_number(g, PXF_I64, one_in(g, 3) ? span : between(g, 1, one_in(g, 8) ? 20000 : 40));
    operands[2] = pxf_pick_number(g, one_in(g, 2) ? PXF_I64 : PXF_F64, lo);
    lo = value_of(g, operands[2])->samples[0];
    operands[3] = pxf_pick_number(g, PXF_F64, lo + (one_in(g, 2) ? span : span / 10.0L));
}

static int new_quantiles(generator *g)
{
    bool listed = one_in(g, 2);
    int id = pxf_pick_numbers(g, PXF_F64, listed ? between(g, 1, 6) : 1, listed);
    for (int64_t i = 0; i < pxf_oracle_size(value_of(g, id)); i++)
        value_of(g, id)->samples[i] =
            slip(g) + (one_in(g, 2) ? between(g, 0, 4) / 4.0 : pxf_test_unit(&g->random));
    return id;
}

static void choose_crop(generator *g, pxf_oracle_options *box, pxf_shape shape)
{
    box->x = between(g, 0, shape.width / 2);
    box->y = between(g, 0, shape.height / 2);
    box->width = between(g, 1, shape.width - box->x) + slip(g) * shape.width;
    box->height = between(g, 1, shape.height - box->y);
}

static void choose_pair(generator *g, int *pair, const pxf_oracle_value *a)
{
    pair[1] = pxf_pick_operand_for(g, a);
    if (one_in(g, 4)) {
        int first = pair[0];
        pair[0] = pair[1];
        pair[1] = first;
    }
}

static void choose_range(generator *g, int *range, const pxf_oracle_value *a)
{
    int one = pxf_pick_operand_for(g, a);
    int other = pxf_pick_scalar_for(g, a);
    bool reversed = value_of(g, one)->samples[0] > value_of(g, other)->samples[0];
    range[0] = reversed ? other : one;
    range[1] = reversed ? one : other;
}

void pxf_pick_arguments(generator *g, pxf_program_node *node)
{
    int *operands = node->operands;
    const pxf_oracle_value *a = value_of(g, operands[0]);
    pxf_oracle_options *options = &node->options;
    if (node->op <= DO_BIT_XOR)
        choose_pair(g, operands, a);
    if (pxf_oracle_is_statistic(node->op))
        pxf_pick_stat_params(g, node);
    switch (node->op) {
    case DO_SHIFT_LEFT:
    case DO_SHIFT_RIGHT:
        operands[1] =
            pxf_pick_number(g, PXF_I64, slip(g) ? -1 : between(g, 0, one_in(g, 3) ? 62 : 9));
        break;
    case DO_CLAMP:
    case DO_KEEP:
    case DO_COUNT_IN_RANGE:
        choose_range(g, operands + 1, a);
        break;
    case DO_WHERE:
        operands[1] = one_in(g, 3) ? pxf_pick_scalar_for(g, a) : operands[0];
        choose_pair(g, operands + 1, a);
        operands[0] = a->kind == PXF_IMAGE && !one_in(g, 8) ? pxf_pick_image_for(g, a)
                                                            : pxf_pick_statistic_for(g, a);
        break;
    case DO_CAST:
    case DO_CONVERT:
    case DO_REINTERPRET:
        options->type = any_type(g);
        break;
    case DO_REPLACE:
        operands[2] = pxf_pick_filling_for(g, a, false);
        operands[1] = pxf_pick_filling_for(g, a, false);
        break;
    case DO_FILL:
        operands[1] = pxf_pick_filling_for(g, a, false);
        break;
    case DO_THRESHOLD:
        operands[1] = pxf_pick_operand_for(g, a);
        operands[2] = pxf_pick_filling_for(g, a, true);
        operands[3] = pxf_pick_filling_for(g, a, operands[2]);
        break;
    case DO_MASK:
        operands[1] = pxf_pick_operand_for(g, a);
        operands[2] = pxf_pick_filling_for(g, a, true);
        break;
    case DO_LUT: {
        pxf_type type = any_type(g);
        int32_t columns = one_in(g, 2) ? 1 : pxf_pick_channels_for(g, a);
        operands[1] =
            pxf_pick_list(g, type, (a->shape.type == PXF_U16 ? 65536 : 256) - slip(g), columns);
        operands[1] = maybe_as_image(g, operands[1]);
        break;
    }
    case DO_RGBA:
        operands[1] = pxf_pick_filling_for(g, a, true);
        break;
    case DO_CHANNELS:
        options->index_count = between(g, 1, 4);
        for (int i = 0; i < options->index_count; i++)
            options->indices[i] = between(g, 0, a->shape.channels - 1) + slip(g);
        break;
    case DO_MERGE:
        for (int i = between(g, 1, 3); i > 0; i--)
            operands[i] = one_in(g, 5) ? pxf_pick_scalar_for(g, a) : pxf_pick_image_for(g, a);
        break;
    case DO_CROP:
        choose_crop(g, options, a->shape);
        break;
    case DO_RESIZE:
        choose_resize(g, node, a);
        break;
    case DO_DRAW_RECTS:
        choose_drawing(g, operands, a->shape);
        break;
    case DO_QUANTILE:
        operands[1] = new_quantiles(g);
        break;
    case DO_HISTOGRAM:
        choose_bins(g, operands, a);
        break;
    default:
        break;
    }
}
