/* Random arguments for each operation. */
#include "random/generator.h"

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

static void choose_colormap(generator *g, pxf_program_node *node, const pxf_oracle_value *a)
{
    int *operands = node->operands;
    operands[0] = pxf_pick_adapted(g, operands[0], a->shape.type, true);
    a = value_of(g, operands[0]);
    for (int slot = 1; slot <= 2; slot++)
        operands[slot] = one_in(g, 3) ? 0 : pxf_pick_operand_for(g, a);
    node->options.palette = (pxf_palette)between(g, PXF_PALETTE_TURBO, PXF_PALETTE_GRAY);
    if (one_in(g, 2))
        return;
    int32_t count = (one_in(g, 3) ? 1 : 3) + slip(g);
    operands[3] = pxf_pick_numbers(g, PXF_I64, count, count > 1);
    for (int32_t i = 0; i < count; i++)
        value_of(g, operands[3])->samples[i] = between(g, 0, 255) + 256 * slip(g);
}

static void choose_statistic(generator *g, pxf_program_node *node)
{
    pxf_oracle_options *options = &node->options;
    pxf_pick_stat_params(g, node);
    if (pxf_oracle_takes_axis(node->op) && one_in(g, 2)) {
        options->axis = (pxf_axis)between(g, PXF_AXIS_X, PXF_AXIS_CHANNELS);
        options->pool = slip(g) ? options->pool : PXF_POOL_NONE;
    }
    if ((node->op == DO_COUNT || node->op == DO_COUNT_NONZERO) && one_in(g, 2))
        options->per = PXF_PER_PIXEL;
}

static void choose_table(generator *g, int *operands, const pxf_oracle_value *a)
{
    pxf_type type = any_type(g);
    int32_t columns = one_in(g, 2) ? 1 : pxf_pick_channels_for(g, a);
    int32_t whole = a->shape.type == PXF_U16 && columns <= 4 ? 65536 : 256;
    operands[1] =
        pxf_pick_list(g, type, one_in(g, 2) ? whole : between(g, 1 - slip(g), 300), columns);
    pxf_oracle_value like = *a; /* but of the table's type */
    like.shape.type = type;
    operands[1] = pxf_pick_list_form(g, operands[1]);
    operands[2] = pxf_pick_filling_for(g, &like, true);
}

void pxf_pick_arguments(generator *g, pxf_program_node *node)
{
    int *operands = node->operands;
    const pxf_oracle_value *a = value_of(g, operands[0]);
    pxf_oracle_options *options = &node->options;
    if (node->op <= DO_BIT_XOR)
        choose_pair(g, operands, a);
    if (node->op == DO_SSIM || node->op == DO_PSNR)
        pxf_pick_score(g, node);
    else if (pxf_oracle_is_statistic(node->op))
        choose_statistic(g, node);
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
        options->per = one_in(g, 3) ? PXF_PER_PIXEL : PXF_PER_SAMPLE;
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
    case DO_LUT:
        choose_table(g, operands, a);
        break;
    case DO_RGBA:
        operands[1] = pxf_pick_filling_for(g, a, true);
        break;
    case DO_CHANNELS:
        options->index_count = between(g, 1, one_in(g, 4) ? 7 : 4);
        for (int i = 0; i < options->index_count; i++)
            options->indices[i] = between(g, 0, a->shape.channels - 1) + slip(g);
        break;
    case DO_MERGE:
        for (int i = between(g, 1, 3); i > 0; i--)
            operands[i] = one_in(g, 5) ? pxf_pick_scalar_for(g, a) : pxf_pick_image_for(g, a);
        break;
    case DO_COLORMAP:
        choose_colormap(g, node, a);
        break;
    case DO_VALID:
        operands[1] = one_in(g, 3) ? 0 : pxf_pick_operand_for(g, a);
        break;
    case DO_FRACTION_BELOW:
        operands[1] = pxf_pick_operand_for(g, a);
        break;
    case DO_QUANTILE:
        operands[1] = new_quantiles(g);
        break;
    case DO_HISTOGRAM:
        choose_bins(g, operands, a);
        break;
    default:
        (node->op >= DO_SLICE && node->op <= DO_OUTER ? pxf_pick_vector : pxf_pick_geometry)(g,
                                                                                             node);
    }
}
