/* Random arguments for the filters, and for the scores that compare two images. */
#include <stdlib.h>

#include "random/generator.h"

enum { WIDEST_RADIUS = 1023, WIDEST_KERNEL = 63, SSIM_WINDOW = 11 };

int32_t pxf_pick_radius(generator *g, const pxf_oracle_value *a, int32_t largest)
{
    if (slip(g))
        return one_in(g, 2) || largest == INT32_MAX ? -1 : largest + 1;
    if (pxf_oracle_size(a) > 500 || !one_in(g, 3))
        return between(g, 0, pxf_oracle_size(a) > 10000 ? 1 : 3);
    return one_in(g, 4) ? largest : between(g, 4, largest < 40 ? largest : one_in(g, 3) ? 40 : 15);
}

int pxf_pick_border(generator *g, pxf_program_node *node)
{
    pxf_oracle_call call = {node->op, .options = node->options};
    call.options.border = node->options.border =
        one_in(g, 4) ? PXF_BORDER_DEFAULT
                     : (pxf_border)between(g, PXF_BORDER_REFLECT, PXF_BORDER_CONSTANT);
    if (pxf_oracle_border_of(&call) != PXF_BORDER_CONSTANT && !slip(g))
        return 0;
    return pxf_pick_filling_for(g, value_of(g, node->operands[0]), true);
}

/* A statistic of one channel, often with a value for each image, and of about the usual size. */
static int new_measured_scale(generator *g, const pxf_oracle_value *a, long double usual)
{
    if (one_in(g, 2))
        return pxf_pick_statistic_for(g, a);
    int32_t batch = one_in(g, 8) ? 2 : a->shape.batch;
    int pixels = pxf_pick_input(g, (pxf_shape){PXF_F32, 1, 1, 1, batch});
    for (int32_t i = 0; i < batch; i++)
        value_of(g, pixels)->samples[i] =
            pxf_test_round(PXF_F32, usual * (0.5 + pxf_test_unit(&g->random)));
    return pxf_program_add(g->program, (pxf_program_node){.op = DO_MAX, .operands = {pixels}});
}

/* A sigma or a range. */
static int new_scale(generator *g, const pxf_oracle_value *a, long double usual)
{
    if (one_in(g, 4))
        return new_measured_scale(g, a, usual);
    if (one_in(g, 8))
        usual = fabsl(pxf_test_wild_sample(&g->random, a->shape.type));
    /* Apart from the draw below: compilers evaluate a call's arguments in different orders. */
    usual = slip(g) ? 0 : usual;
    return pxf_pick_number(g, one_in(g, 5) ? PXF_I64 : PXF_F64, usual);
}

static void choose_gaussian(generator *g, pxf_program_node *node, const pxf_oracle_value *a)
{
    pxf_oracle_options *options = &node->options;
    options->reach = pxf_pick_radius(g, a, WIDEST_RADIUS);
    node->operands[1] = new_scale(g, a, 0.1 + abs(options->reach) * pxf_test_unit(&g->random));
    const pxf_oracle_value *sigma = value_of(g, node->operands[1]);
    options->default_reach =
        sigma->kind == PXF_NUMBERS ? sigma->samples[0] < 0.5L + options->reach / 3.0L : slip(g);
}

static void choose_bilateral(generator *g, pxf_program_node *node, const pxf_oracle_value *a)
{
    node->options.reach = pxf_pick_radius(g, a, 15);
    node->operands[1] = new_scale(g, a, 0.3 + 5 * pxf_test_unit(&g->random));
    node->operands[2] = new_scale(g, a, fabsl(pxf_pick_number_near(g, a, a->shape.type)) + 0.1L);
}

static int32_t new_side(generator *g, const pxf_oracle_value *a)
{
    return one_in(g, 4) ? 1 : abs(2 * pxf_pick_radius(g, a, WIDEST_KERNEL / 2) + 1) + slip(g);
}

/* Plain numbers, a list, an image, or an image for each of a batch. */
static int new_kernel(generator *g, const pxf_oracle_value *a)
{
    int32_t columns = new_side(g, a);
    if (columns <= 15 && one_in(g, 4)) {
        pxf_type type = one_in(g, 2) ? PXF_F64 : PXF_I64;
        int id = pxf_pick_numbers(g, type, columns, true);
        for (int32_t i = 0; i < columns; i++)
            value_of(g, id)->samples[i] = pxf_test_tame_sample(&g->random, type);
        return id;
    }
    int32_t rows = new_side(g, a);
    pxf_type type = one_in(g, 2) ? PXF_F32 : any_type(g);
    if (columns <= WIDEST_KERNEL && !one_in(g, 5)) /* a wider list is refused as an input */
        return pxf_pick_list_form(g, pxf_pick_list(g, type, rows, columns));
    int32_t batch = one_in(g, 4) ? 2 : a->shape.batch;
    return pxf_pick_input(g, (pxf_shape){type, columns, rows, 1 + slip(g), batch});
}

static void choose_sobel(generator *g, pxf_oracle_options *options)
{
    options->default_reach = one_in(g, 3);
    options->reach = options->default_reach ? 3 : 2 * between(g, 0, 3) + 1 + slip(g);
    int32_t highest = (options->reach < 3 || one_in(g, 2) ? 2 : options->reach - 1) + slip(g);
    options->x = between(g, 0, highest);
    options->y = between(g, options->x > 0 || slip(g) ? 0 : 1, highest);
}

void pxf_pick_filter(generator *g, pxf_program_node *node)
{
    const pxf_oracle_value *a = value_of(g, node->operands[0]);
    pxf_oracle_options *options = &node->options;
    if (pxf_oracle_is_filter(node->op))
        node->operands[FILL_SLOT] = pxf_pick_border(g, node);
    if (node->op >= DO_GAUSSIAN && node->op <= DO_MEDIAN_FILTER && one_in(g, 4))
        node->operands[MASK_SLOT] = pxf_pick_image_for(g, a);
    switch (node->op) {
    case DO_GAUSSIAN:
        choose_gaussian(g, node, a);
        break;
    case DO_BOX:
        options->reach = pxf_pick_radius(g, a, WIDEST_RADIUS);
        break;
    case DO_ERODE:
    case DO_DILATE:
        options->reach = pxf_pick_radius(g, a, WIDEST_RADIUS);
        options->footprint = (pxf_oracle_footprint)between(g, FOOTPRINT_DEFAULT, FOOTPRINT_DISC);
        break;
    case DO_MEDIAN_FILTER:
        options->reach = pxf_pick_radius(g, a, 7);
        break;
    case DO_CORRELATE:
    case DO_CONVOLVE:
        node->operands[1] = new_kernel(g, a);
        break;
    case DO_SOBEL:
        choose_sobel(g, options);
        break;
    case DO_BILATERAL:
        choose_bilateral(g, node, a);
        break;
    case DO_EQUALIZE:
        node->operands[0] = pxf_pick_adapted(g, node->operands[0], PXF_U8, false);
        break;
    default:
        break;
    }
}

/* Most images are lower than a window of ssim. */
static int padded_to_a_window(generator *g, int image)
{
    pxf_shape shape = value_of(g, image)->shape;
    if ((shape.width >= SSIM_WINDOW && shape.height >= SSIM_WINDOW) || slip(g))
        return image;
    pxf_program_node pad = {.op = DO_PAD, .operands = {image}};
    pad.options.border = (pxf_border)between(g, PXF_BORDER_REFLECT, PXF_BORDER_WRAP);
    pad.options.x = shape.width < SSIM_WINDOW ? SSIM_WINDOW + 1 - shape.width : 0;
    pad.options.bottom = shape.height < SSIM_WINDOW ? SSIM_WINDOW - shape.height : 0;
    pad.options.y = between(g, 0, 3);
    return pxf_program_add(g->program, pad);
}

void pxf_pick_score(generator *g, pxf_program_node *node)
{
    int *operands = node->operands;
    if (node->op == DO_SSIM)
        operands[0] = padded_to_a_window(g, operands[0]);
    const pxf_oracle_value *a = value_of(g, operands[0]);
    pxf_pick_stat_params(g, node);
    pxf_program_node blur = {.op = DO_BOX, .operands = {operands[0]}, .options.reach = 1};
    operands[1] = one_in(g, 3) ? pxf_program_add(g->program, blur) : pxf_pick_image_for(g, a);
    if (one_in(g, 2) || (value_of(g, operands[1])->shape.type != a->shape.type && !slip(g)))
        operands[2] = new_scale(g, a, one_in(g, 2) ? 255 : 1000);
}
