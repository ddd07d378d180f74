/* Random arguments for remap, warp, rotate and scatter. Most positions fall in or near the image.
 */
#include "random/generator.h"

/* A pixel's centre, its edge, anywhere between, or now and then any value at all. */
static long double new_position(generator *g, pxf_type type, int32_t size)
{
    if (one_in(g, 25))
        return pxf_test_wild_sample(&g->random, type);
    long double x =
        one_in(g, 8) ? between(g, -3 * size - 3, 3 * size + 3) : between(g, -1, size - 1);
    if (!one_in(g, 4))
        x += one_in(g, 4) ? 0.5 : pxf_test_unit(&g->random);
    return pxf_test_round(type, x);
}

/* An input on that grid, which at times is computed on in the same pass. */
static int new_positions(generator *g, pxf_shape grid, int32_t size)
{
    grid.type = one_in(g, 3) ? any_type(g) : PXF_F32;
    grid.channels = 1 + slip(g);
    if (one_in(g, grid.batch > 1 ? 3 : 12))
        grid.batch = grid.batch > 1 ? 1 : 2;
    int id = pxf_pick_input(g, grid);
    const pxf_oracle_value *positions = value_of(g, id);
    for (int64_t i = 0; i < pxf_oracle_size(positions); i++)
        positions->samples[i] = new_position(g, grid.type, size);
    if (!one_in(g, 3))
        return id;
    int offset = pxf_pick_number(g, PXF_F64, 0.25);
    return pxf_program_add(g->program, (pxf_program_node){.op = DO_SUB, .operands = {id, offset}});
}

static void choose_positions(generator *g, int *operands, pxf_shape grid, int32_t width,
                             int32_t height)
{
    operands[1] = new_positions(g, grid, width);
    grid.width += slip(g);
    operands[2] = new_positions(g, grid, height);
}

/* Mostly a turn, a scale and a shear that keep some of the image in view. */
static void fill_matrix(generator *g, pxf_type type, pxf_shape shape, long double *m, int32_t count)
{
    double angle = 7 * pxf_test_unit(&g->random), scale = 0.4 + 1.6 * pxf_test_unit(&g->random);
    angle *= one_in(g, 2) ? 1 : 0.02;
    double c = scale * cos(angle), s = scale * sin(angle), x = shape.width / 2.0,
           y = shape.height / 2.0;
    const double usual[] = {c, -s, x - c * x + s * y, s, c, y - s * x - c * y, 0, 0, 1};
    bool is_whole = one_in(g, 4); /* it hits centres and edges, and may be singular */
    for (int32_t i = 0; i < count; i++) {
        long double entry = usual[i % 9] + (pxf_test_unit(&g->random) - 0.5) * (i < 6 ? 0.2 : 0.02);
        entry = is_whole ? rintl(2 * entry) / 2 : entry;
        m[i] =
            one_in(g, 100) ? pxf_test_wild_sample(&g->random, type) : pxf_test_round(type, entry);
    }
}

/* Plain numbers, a list of its rows, a list with one in each row, or an image for each of a batch.
 */
static int new_matrix(generator *g, pxf_shape shape)
{
    int32_t rows = between(g, 2, 3) + 2 * slip(g), batch = one_in(g, 8) ? 2 : shape.batch;
    pxf_type type = one_in(g, 5) ? any_type(g) : one_in(g, 2) ? PXF_F32 : PXF_F64;
    int32_t form = between(g, 0, 3);
    int id = form == 0   ? pxf_pick_numbers(g, PXF_F64, 3 * rows, true)
             : form == 1 ? pxf_pick_list(g, type, rows, 3)
             : form == 2 ? pxf_pick_list(g, type, batch, 3 * rows)
                         : pxf_pick_input(g, (pxf_shape){type, 3, rows, 1, batch});
    const pxf_oracle_value *matrices = value_of(g, id);
    for (int64_t i = 0; i < pxf_oracle_size(matrices); i += 3 * rows)
        fill_matrix(g, matrices->shape.type, shape, matrices->samples + i, 3 * rows);
    return id;
}

static long double new_angle(generator *g)
{
    if (one_in(g, 20))
        return pxf_test_wild_sample(&g->random, PXF_F32);
    return one_in(g, 4) ? 90 * between(g, -5, 5) : 800 * (pxf_test_unit(&g->random) - 0.5);
}

static void choose_rotation(generator *g, pxf_program_node *node, const pxf_oracle_value *a)
{
    int *degrees = &node->operands[1];
    *degrees = pxf_pick_setting(g, a, one_in(g, 4) ? PXF_I64 : PXF_F64, new_angle);
    node->options.expand = value_of(g, *degrees)->kind == PXF_NUMBERS
                               ? a->shape.width + a->shape.height < 100 && one_in(g, 2)
                               : slip(g);
}

void pxf_pick_warp(generator *g, pxf_program_node *node)
{
    static const pxf_method methods[] = {PXF_LINEAR, PXF_NEAREST, PXF_CUBIC, PXF_AREA};
    const pxf_oracle_value *a = value_of(g, node->operands[0]);
    pxf_oracle_options *options = &node->options;
    pxf_shape grid = a->shape;
    options->width = pxf_pick_size(g, grid.width);
    options->height = pxf_pick_size(g, grid.height);
    if (node->op == DO_SCATTER) {
        options->greatest = one_in(g, 2);
        choose_positions(g, node->operands, grid, options->width, options->height);
        return;
    }
    options->method = methods[between(g, 0, 2 + slip(g))];
    node->operands[FILL_SLOT] = pxf_pick_border(g, node);
    if (node->op == DO_REMAP) {
        grid.width = options->width + !options->width;
        grid.height = options->height + !options->height;
        choose_positions(g, node->operands, grid, a->shape.width, a->shape.height);
    } else if (node->op == DO_WARP) {
        node->operands[1] = new_matrix(g, grid);
        options->inverse = one_in(g, 2);
        options->sides = slip(g) ? SIDES_WIDTH : one_in(g, 2) ? SIDES_BOTH : SIDES_NEITHER;
    } else {
        choose_rotation(g, node, a);
    }
}
