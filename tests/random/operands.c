/* Random operands: new leaves, earlier nodes, or statistics of them. */
#include "random/generator.h"

/* ---- Leaves ---- */

pxf_shape pxf_pick_shape(generator *g)
{
    pxf_shape shape = {any_type(g), between(g, 1, 70), between(g, 1, 9), between(g, 1, 4),
                       one_in(g, 4) ? between(g, 2, 3) : 1};
    if (one_in(g, 4))
        shape.channels = between(g, 5, one_in(g, 3) ? 21 : 8);
    if (one_in(g, 4))
        shape.width = 16 * between(g, 1, 4);
    if (one_in(g, 8)) {
        shape.width = between(g, 120, 600);
        shape.height = between(g, 1, 3);
    } else if (one_in(g, 16)) {
        shape.width = between(g, 1, 5);
        shape.height = between(g, 30, 300);
    } else if (one_in(g, 30)) {
        shape.width = between(g, 1, 12);
        shape.height = between(g, 1, 4);
        shape.batch = between(g, 20, 200);
    } else if (one_in(g, 100)) {
        shape.width = between(g, 200, 400);
        shape.height = between(g, 60, 180);
        shape.batch = 1;
        shape.channels = shape.channels > 5 ? 5 : shape.channels;
    } else if (one_in(g, 30)) {
        shape.width = between(g, 1, 9);
        shape.height = between(g, 1, 4);
        shape.channels = between(g, 60, MOST_CHANNELS);
    }
    return shape;
}

static void fill_samples(generator *g, pxf_oracle_value *value)
{
    pxf_type type = value->shape.type;
    int32_t mood = between(g, 0, 5);
    long double offset = mood == 5 ? pxf_test_wild_sample(&g->random, type) : 0;
    for (int64_t i = 0; i < pxf_oracle_size(value); i++) {
        long double x = pxf_test_tame_sample(&g->random, type);
        if (mood == 1 || (mood == 2 && one_in(g, 20)))
            x = pxf_test_wild_sample(&g->random, type);
        else if (mood == 3) /* many ties, and zeros for masks */
            x = between(g, 0, 3);
        else if (mood == 4 && one_in(g, 5))
            x = one_in(g, 4) ? INFINITY : NAN;
        value->samples[i] = pxf_test_round(type, isfinite(offset) && offset != 0 ? x + offset : x);
    }
}

int pxf_pick_input(generator *g, pxf_shape shape)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_IMAGE, shape, 1);
    fill_samples(g, &value);
    value.straight =
        (shape.channels == 2 || shape.channels == 4) && shape.type != PXF_BOOL && one_in(g, 3);
    int id = pxf_program_leaf(g->program, value);
    g->program->nodes[id].layout = pxf_test_random_layout(&g->random);
    return id;
}

int pxf_pick_list(generator *g, pxf_type type, int32_t rows, int32_t columns)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_LIST, (pxf_shape){type, columns, rows, 1, 1}, 1);
    fill_samples(g, &value);
    int id = pxf_program_leaf(g->program, value);
    g->program->nodes[id].on_device = one_in(g, 2);
    return id;
}

int pxf_pick_list_form(generator *g, int list)
{
    pxf_program_node *node = &g->program->nodes[list];
    if (node->value.shape.height < 1 || node->value.shape.height > 256 ||
        (node->value.shape.height == 1 && node->value.shape.width > 4) || !one_in(g, 4))
        return list;
    node->value.kind = PXF_IMAGE;
    node->layout = pxf_test_random_layout(&g->random);
    if (one_in(g, 2))
        return list;
    return pxf_program_add(g->program, (pxf_program_node){.op = DO_FLIP_Y, .operands = {list}});
}

int pxf_pick_numbers(generator *g, pxf_type type, int32_t count, bool flat_list)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_NUMBERS, (pxf_shape){type, 1, 1, count, 1}, 1);
    value.flat_list = flat_list;
    return pxf_program_leaf(g->program, value);
}

int pxf_pick_number(generator *g, pxf_type type, long double number)
{
    int id = pxf_pick_numbers(g, type, 1, false);
    value_of(g, id)->samples[0] = pxf_test_round(type, number);
    return id;
}

long double pxf_pick_number_near(generator *g, const pxf_oracle_value *like, pxf_type type)
{
    if (one_in(g, 3))
        return like->samples[between(g, 0, (int32_t)pxf_oracle_size(like) - 1)];
    if (one_in(g, 6))
        return pxf_test_wild_sample(&g->random, type);
    return one_in(g, 3) ? between(g, -2, 4) : pxf_test_tame_sample(&g->random, type);
}

int32_t pxf_pick_channels_for(generator *g, const pxf_oracle_value *like)
{
    return like->shape.channels == 1 || slip(g) ? between(g, 1, one_in(g, 5) ? 7 : 4)
                                                : like->shape.channels;
}

int pxf_pick_numbers_for(generator *g, const pxf_oracle_value *like, bool to_store)
{
    pxf_type own = like->shape.type;
    bool real = pxf_test_is_float(own) ? !one_in(g, 4) : !to_store && one_in(g, 3);
    bool listed = one_in(g, 4);
    pxf_type type = real ? PXF_F64 : PXF_I64;
    if (!real && !listed && one_in(g, own == PXF_BOOL ? 2 : 20))
        type = PXF_BOOL;
    int id = pxf_pick_numbers(g, type, listed ? pxf_pick_channels_for(g, like) : 1, listed);
    for (int64_t i = 0; i < pxf_oracle_size(value_of(g, id)); i++) {
        pxf_type source = one_in(g, 2) ? own : type;
        long double x = pxf_pick_number_near(g, like, source);
        if (to_store && !pxf_test_is_float(own) && !slip(g))
            x = pxf_test_round(own, x);
        value_of(g, id)->samples[i] = pxf_test_round(type, x);
    }
    return id;
}

/* ---- Operands ---- */

static bool suits(const pxf_oracle_value *value, const pxf_oracle_value *like)
{
    pxf_shape a = value->shape;
    pxf_shape b = like->shape;
    bool both_images = value->kind == PXF_IMAGE && like->kind == PXF_IMAGE;
    return (!both_images ||
            ((a.width == b.width || a.width == 1) && (a.height == b.height || a.height == 1))) &&
           (a.channels == b.channels || a.channels == 1 || b.channels == 1) &&
           (a.batch == b.batch || a.batch == 1 || b.batch == 1);
}

int pxf_pick_earlier(generator *g, pxf_kind kind, const pxf_oracle_value *like)
{
    int found = 0;
    for (int id = g->program->last; id > 0; id--) {
        if (value_of(g, id)->kind != kind || (like && !suits(value_of(g, id), like)))
            continue;
        found = id;
        if (like ? one_in(g, 3) : !one_in(g, 4))
            break;
    }
    return found;
}

int pxf_pick_image_for(generator *g, const pxf_oracle_value *like)
{
    int id = one_in(g, 2) ? pxf_pick_earlier(g, PXF_IMAGE, like) : 0;
    if (id)
        return id;
    pxf_shape shape = like->shape;
    shape.type = one_in(g, 3) ? shape.type : any_type(g);
    shape.width = one_in(g, 10) ? 1 : shape.width + slip(g);
    shape.height = one_in(g, shape.width == 1 ? 2 : 10) ? 1 : shape.height;
    shape.channels = one_in(g, 3) ? 1 : pxf_pick_channels_for(g, like);
    if (one_in(g, shape.batch > 1 ? 3 : 12))
        shape.batch = shape.batch > 1 ? 1 + 3 * slip(g) : 2;
    return pxf_pick_input(g, shape);
}

int pxf_pick_adapted(generator *g, int image, pxf_type type, bool single)
{
    pxf_shape shape = value_of(g, image)->shape;
    if (single && shape.channels > 1 && !slip(g)) {
        pxf_oracle_options one = {.indices = {between(g, 0, shape.channels - 1)}, .index_count = 1};
        image = pxf_program_add(
            g->program, (pxf_program_node){.op = DO_CHANNELS, .operands = {image}, .options = one});
    }
    if (type == shape.type || slip(g))
        return image;
    return pxf_program_add(
        g->program, (pxf_program_node){.op = DO_CAST, .operands = {image}, .options.type = type});
}

void pxf_pick_stat_params(generator *g, pxf_program_node *node)
{
    node->options.pool = one_in(g, 2) ? (pxf_pool)between(g, 0, PXF_POOL_ALL) : PXF_POOL_NONE;
    if (one_in(g, 3))
        node->operands[MASK_SLOT] = pxf_pick_image_for(g, value_of(g, node->operands[0]));
}

int pxf_pick_statistic_for(generator *g, const pxf_oracle_value *like)
{
    static const pxf_oracle_op ops[] = {DO_MEAN, DO_MEAN, DO_MIN,    DO_MAX,  DO_STD,
                                        DO_SUM,  DO_RMS,  DO_MEDIAN, DO_LINF, DO_COUNT};
    int id = pxf_pick_earlier(g, PXF_STATISTIC, like);
    if (id && one_in(g, 2))
        return id;
    pxf_program_node node = {.op = ops[between(g, 0, COUNT_OF(ops) - 1)]};
    node.operands[0] = pxf_pick_earlier(g, PXF_IMAGE, like);
    if (node.operands[0]) {
        pxf_pick_stat_params(g, &node);
        id = pxf_program_add(g->program, node);
    }
    return id ? id : pxf_pick_numbers_for(g, like, false);
}

int pxf_pick_scalar_for(generator *g, const pxf_oracle_value *like)
{
    return one_in(g, 4) ? pxf_pick_statistic_for(g, like) : pxf_pick_numbers_for(g, like, false);
}

int pxf_pick_operand_for(generator *g, const pxf_oracle_value *like)
{
    return like->kind == PXF_IMAGE && one_in(g, 2) ? pxf_pick_image_for(g, like)
                                                   : pxf_pick_scalar_for(g, like);
}

int pxf_pick_setting(generator *g, const pxf_oracle_value *like, pxf_type type,
                     long double (*draw)(generator *))
{
    if (one_in(g, 6))
        return pxf_pick_statistic_for(g, like);
    if (!one_in(g, 3))
        return pxf_pick_number(g, type, draw(g));
    pxf_shape pixels = {any_type(g), 1 + slip(g), 1, 1, one_in(g, 8) ? 2 : like->shape.batch};
    int id = pxf_pick_input(g, pixels);
    for (int64_t i = 0; i < pxf_oracle_size(value_of(g, id)); i++)
        value_of(g, id)->samples[i] = pxf_test_round(pixels.type, draw(g));
    return id;
}

int pxf_pick_filling_for(generator *g, const pxf_oracle_value *like, bool optional)
{
    if (optional && one_in(g, 2))
        return 0;
    if (one_in(g, 4))
        return one_in(g, 2) ? pxf_pick_statistic_for(g, like) : pxf_pick_image_for(g, like);
    return pxf_pick_numbers_for(g, like, true);
}
