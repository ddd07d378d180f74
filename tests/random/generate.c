/* Random programs. Each step picks an operation, finds or makes operands that are likely to suit
 * it, and keeps it if the oracle accepts it. So the generator knows no type rules of its own. */
#include <math.h>

#include "random/program.h"

typedef struct generator {
    pxf_program *program;
    pxf_test_random random;
    bool careless; /* it now and then makes arguments that are wrong */
} generator;

static int32_t between(generator *g, int32_t lowest, int32_t highest)
{
    return pxf_test_between(&g->random, lowest, highest);
}

static bool one_in(generator *g, int32_t n)
{
    return pxf_test_one_in(&g->random, n);
}

/* 1 to go just past a limit. */
static int32_t slip(generator *g)
{
    return g->careless && one_in(g, 4);
}

static const pxf_oracle_value *value_of(const generator *g, int id)
{
    return &g->program->nodes[id].value;
}

static pxf_type any_type(generator *g)
{
    static const pxf_type common[] = {PXF_U8, PXF_F32, PXF_U16};
    return one_in(g, 4) ? common[between(g, 0, 2)] : (pxf_type)between(g, PXF_BOOL, PXF_F64);
}

/* ---- Leaves ---- */

/* Mostly small, with widths on both sides of every vector and run length. A few span many tiles. */
static pxf_shape any_shape(generator *g)
{
    pxf_shape shape = {any_type(g), between(g, 1, 70), between(g, 1, 9), between(g, 1, 4),
                       one_in(g, 4) ? between(g, 2, 3) : 1};
    if (one_in(g, 4))
        shape.width = 16 * between(g, 1, 4);
    if (one_in(g, 8)) {
        shape.width = between(g, 120, 600);
        shape.height = between(g, 1, 3);
    } else if (one_in(g, 16)) {
        shape.width = between(g, 1, 5);
        shape.height = between(g, 30, 300);
    } else if (one_in(g, 100)) {
        shape.width = between(g, 200, 400);
        shape.height = between(g, 60, 180);
        shape.batch = 1;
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

static int new_input(generator *g, pxf_shape shape)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_IMAGE, shape, 1);
    fill_samples(g, &value);
    int id = pxf_program_leaf(g->program, value);
    g->program->nodes[id].layout = pxf_test_random_layout(&g->random);
    return id;
}

static int new_list(generator *g, pxf_type type, int32_t rows, int32_t columns)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_LIST, (pxf_shape){type, columns, rows, 1, 1}, 1);
    fill_samples(g, &value);
    int id = pxf_program_leaf(g->program, value);
    g->program->nodes[id].on_device = one_in(g, 2);
    return id;
}

static int new_numbers(generator *g, pxf_type type, int32_t count, bool flat_list)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_NUMBERS, (pxf_shape){type, 1, 1, count, 1}, 1);
    value.flat_list = flat_list;
    return pxf_program_leaf(g->program, value);
}

static int new_number(generator *g, pxf_type type, long double number)
{
    int id = new_numbers(g, type, 1, false);
    value_of(g, id)->samples[0] = pxf_test_round(type, number);
    return id;
}

/* One of its own samples at times, so that equality and thresholds have something to find. */
static long double number_near(generator *g, const pxf_oracle_value *like, pxf_type type)
{
    if (one_in(g, 3))
        return like->samples[between(g, 0, (int32_t)pxf_oracle_size(like) - 1)];
    if (one_in(g, 6))
        return pxf_test_wild_sample(&g->random, type);
    return one_in(g, 3) ? between(g, -2, 4) : pxf_test_tame_sample(&g->random, type);
}

static int32_t channels_for(generator *g, const pxf_oracle_value *like)
{
    return like->shape.channels == 1 || slip(g) ? between(g, 1, 4) : like->shape.channels;
}

/* A scalar, or a number for each channel. If `to_store`, they are meant to fit the image's type. */
static int numbers_for(generator *g, const pxf_oracle_value *like, bool to_store)
{
    pxf_type own = like->shape.type;
    bool real = pxf_test_is_float(own) ? !one_in(g, 4) : !to_store && one_in(g, 3);
    bool listed = one_in(g, 4);
    pxf_type type = real ? PXF_F64 : PXF_I64;
    if (!real && !listed && one_in(g, own == PXF_BOOL ? 2 : 20))
        type = PXF_BOOL;
    int id = new_numbers(g, type, listed ? channels_for(g, like) : 1, listed);
    for (int64_t i = 0; i < pxf_oracle_size(value_of(g, id)); i++) {
        pxf_type source = one_in(g, 2) ? own : type;
        long double x = number_near(g, like, source);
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
    return (!both_images || (a.width == b.width && a.height == b.height)) &&
           (a.channels == b.channels || a.channels == 1 || b.channels == 1) &&
           (a.batch == b.batch || a.batch == 1 || b.batch == 1);
}

/* An earlier node, more likely a recent one; or 0. */
static int find(generator *g, pxf_kind kind, const pxf_oracle_value *like)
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

static int image_for(generator *g, const pxf_oracle_value *like)
{
    int id = one_in(g, 2) ? find(g, PXF_IMAGE, like) : 0;
    if (id)
        return id;
    pxf_shape shape = like->shape;
    shape.type = one_in(g, 3) ? shape.type : any_type(g);
    shape.width += slip(g);
    shape.channels = one_in(g, 3) ? 1 : channels_for(g, like);
    if (one_in(g, shape.batch > 1 ? 3 : 12))
        shape.batch = shape.batch > 1 ? 1 + 3 * slip(g) : 2;
    return new_input(g, shape);
}

static void choose_stat_params(generator *g, pxf_program_node *node)
{
    node->options.pool = one_in(g, 2) ? (pxf_pool)between(g, 0, PXF_POOL_ALL) : PXF_POOL_NONE;
    if (one_in(g, 3))
        node->operands[MASK_SLOT] = image_for(g, value_of(g, node->operands[0]));
}

static int statistic_for(generator *g, const pxf_oracle_value *like)
{
    static const pxf_oracle_op ops[] = {DO_MEAN, DO_MEAN, DO_MIN,    DO_MAX,  DO_STD,
                                        DO_SUM,  DO_RMS,  DO_MEDIAN, DO_LINF, DO_COUNT};
    int id = find(g, PXF_STATISTIC, like);
    if (id && one_in(g, 2))
        return id;
    pxf_program_node node = {.op = ops[between(g, 0, COUNT_OF(ops) - 1)]};
    node.operands[0] = find(g, PXF_IMAGE, like);
    if (node.operands[0]) {
        choose_stat_params(g, &node);
        id = pxf_program_add(g->program, node);
    }
    return id ? id : numbers_for(g, like, false);
}

static int scalar_for(generator *g, const pxf_oracle_value *like)
{
    return one_in(g, 4) ? statistic_for(g, like) : numbers_for(g, like, false);
}

static int operand_for(generator *g, const pxf_oracle_value *like)
{
    return like->kind == PXF_IMAGE && one_in(g, 2) ? image_for(g, like) : scalar_for(g, like);
}

/* What fill, replace, threshold and mask write. */
static int filling_for(generator *g, const pxf_oracle_value *like, bool optional)
{
    if (optional && one_in(g, 2))
        return 0;
    if (pxf_test_is_float(like->shape.type) && one_in(g, 5))
        return statistic_for(g, like);
    return numbers_for(g, like, true);
}

/* ---- The arguments of each operation ---- */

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
        node->operands[MASK_SLOT] = image_for(g, a);
}

static void choose_drawing(generator *g, int *operands, pxf_shape shape)
{
    int32_t count = between(g, 0, 7);
    operands[1] = new_list(g, PXF_I32, count, 4 - slip(g));
    const pxf_oracle_value *rects = value_of(g, operands[1]);
    for (int64_t i = 0; i < pxf_oracle_size(rects); i++) {
        int32_t size = i % 2 ? shape.height : shape.width;
        rects->samples[i] = one_in(g, 20) ? pxf_test_wild_sample(&g->random, PXF_I32)
                            : i % 4 < 2   ? between(g, -3, size)
                                          : between(g, -1, size + 4);
    }
    if (one_in(g, 2)) {
        operands[2] = new_list(g, shape.type, count + 2 * slip(g), shape.channels);
    } else {
        int32_t length = shape.channels == 1 && count > 0 && one_in(g, 2) ? count : shape.channels;
        bool real = pxf_test_is_float(shape.type);
        operands[2] = new_numbers(g, real ? PXF_F64 : PXF_I64, length, length > 1);
        for (int32_t i = 0; i < length; i++)
            value_of(g, operands[2])->samples[i] = pxf_test_wild_sample(&g->random, shape.type);
    }
    if (!one_in(g, 3))
        operands[3] = new_number(g, PXF_I64, one_in(g, 3) ? -1 - slip(g) : between(g, 1, 4));
}

static void choose_bins(generator *g, int *operands, const pxf_oracle_value *a)
{
    if (a->shape.type == PXF_U8 ? one_in(g, 2) : one_in(g, 8))
        return;
    long double lo = number_near(g, a, a->shape.type);
    lo = fabsl(lo) < 1e12L ? lo - between(g, 0, 8) : 0;
    int32_t span = between(g, 1 - slip(g), 300);
    operands[1] =
        new_number(g, PXF_I64, one_in(g, 3) ? span : between(g, 1, one_in(g, 8) ? 20000 : 40));
    operands[2] = new_number(g, one_in(g, 2) ? PXF_I64 : PXF_F64, lo);
    lo = value_of(g, operands[2])->samples[0];
    operands[3] = new_number(g, PXF_F64, lo + (one_in(g, 2) ? span : span / 10.0L));
}

static int new_quantiles(generator *g)
{
    bool listed = one_in(g, 2);
    int id = new_numbers(g, PXF_F64, listed ? between(g, 1, 6) : 1, listed);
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
    pair[1] = operand_for(g, a);
    if (one_in(g, 4)) {
        int first = pair[0];
        pair[0] = pair[1];
        pair[1] = first;
    }
}

static void choose_range(generator *g, int *range, const pxf_oracle_value *a, bool images_too)
{
    int one = images_too ? operand_for(g, a) : scalar_for(g, a);
    int other = scalar_for(g, a);
    bool reversed = value_of(g, one)->samples[0] > value_of(g, other)->samples[0];
    range[0] = reversed ? other : one;
    range[1] = reversed ? one : other;
}

static void choose_arguments(generator *g, pxf_program_node *node)
{
    int *operands = node->operands;
    const pxf_oracle_value *a = value_of(g, operands[0]);
    pxf_oracle_options *options = &node->options;
    if (node->op <= DO_BIT_XOR)
        choose_pair(g, operands, a);
    if (pxf_oracle_is_statistic(node->op))
        choose_stat_params(g, node);
    switch (node->op) {
    case DO_SHIFT_LEFT:
    case DO_SHIFT_RIGHT:
        operands[1] = new_number(g, PXF_I64, slip(g) ? -1 : between(g, 0, one_in(g, 3) ? 62 : 9));
        break;
    case DO_CLAMP:
    case DO_KEEP:
    case DO_COUNT_IN_RANGE:
        choose_range(g, operands + 1, a, node->op == DO_CLAMP);
        break;
    case DO_WHERE:
        operands[1] = one_in(g, 3) ? scalar_for(g, a) : operands[0];
        choose_pair(g, operands + 1, a);
        operands[0] = a->kind == PXF_IMAGE && !one_in(g, 8) ? image_for(g, a) : statistic_for(g, a);
        break;
    case DO_CAST:
    case DO_CONVERT:
    case DO_REINTERPRET:
        options->type = any_type(g);
        break;
    case DO_REPLACE:
        operands[2] = filling_for(g, a, false);
        operands[1] = numbers_for(g, a, true);
        break;
    case DO_FILL:
        operands[1] = filling_for(g, a, false);
        break;
    case DO_THRESHOLD:
        operands[1] = scalar_for(g, a);
        operands[2] = filling_for(g, a, true);
        operands[3] = filling_for(g, a, operands[2]);
        break;
    case DO_MASK:
        operands[1] = image_for(g, a);
        operands[2] = filling_for(g, a, true);
        break;
    case DO_LUT: {
        pxf_type type = any_type(g);
        int32_t columns = one_in(g, 2) ? 1 : channels_for(g, a);
        operands[1] =
            new_list(g, type, (a->shape.type == PXF_U16 ? 65536 : 256) - slip(g), columns);
        break;
    }
    case DO_RGBA:
        operands[1] = filling_for(g, a, true);
        break;
    case DO_CHANNELS:
        options->index_count = between(g, 1, 4);
        for (int i = 0; i < options->index_count; i++)
            options->indices[i] = between(g, 0, a->shape.channels - 1) + slip(g);
        break;
    case DO_MERGE:
        for (int i = between(g, 1, 3); i > 0; i--)
            operands[i] = one_in(g, 5) ? scalar_for(g, a) : image_for(g, a);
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

/* ---- Whole programs ---- */

/* Operations that change the grid or cut a stage come up more often, as plans turn on them. */
static pxf_oracle_op any_op(generator *g)
{
    static const pxf_oracle_op structural[] = {DO_RESIZE,     DO_RESIZE, DO_RESIZE,   DO_RESIZE,
                                               DO_DRAW_RECTS, DO_CROP,   DO_FLIP_X,   DO_CAST,
                                               DO_MERGE,      DO_WHERE,  DO_CHANNELS, DO_STATS};
    if (one_in(g, 4))
        return structural[between(g, 0, COUNT_OF(structural) - 1)];
    return (pxf_oracle_op)between(g, 0, DO_END - 1);
}

static bool is_constant(const pxf_oracle_value *value)
{
    for (int64_t i = value->shape.channels; i < pxf_oracle_size(value); i++)
        if (!pxf_test_same(value->samples[i], value->samples[i - value->shape.channels]))
            return false;
    return value->kind == PXF_IMAGE;
}

/* A constant image would hide mistakes after it, and the bits of a NaN are free. */
static bool is_worth_keeping(generator *g, const pxf_program_node *node)
{
    if (node->op == DO_REINTERPRET && node->value.low)
        return false;
    return !is_constant(&node->value) || one_in(g, 5);
}

static void add_step(generator *g)
{
    pxf_program *program = g->program;
    pxf_oracle_op op = any_op(g);
    for (int attempt = 0, last = program->last; attempt < 5; attempt++) {
        pxf_program_node node = {.op = op};
        if (op <= DO_CAST && one_in(g, 5))
            node.operands[0] = find(g, PXF_STATISTIC, NULL);
        if (!node.operands[0])
            node.operands[0] = find(g, PXF_IMAGE, NULL);
        choose_arguments(g, &node);
        int id = pxf_program_add(program, node);
        if (!id && g->careless) {
            program->nodes[++program->last] = node;
            program->faulty = true;
            return;
        }
        if (id && is_worth_keeping(g, &program->nodes[id]))
            return;
        pxf_program_truncate(program, last);
    }
}

static bool same_shape(pxf_shape a, pxf_shape b)
{
    return a.type == b.type && a.width == b.width && a.height == b.height &&
           a.channels == b.channels && a.batch == b.batch;
}

/* Stores nearly every image that nothing else reads, and some others. */
static void choose_outputs(generator *g)
{
    pxf_program_node *nodes = g->program->nodes;
    bool read[PROGRAM_CAPACITY] = {0};
    bool taken[PROGRAM_CAPACITY] = {0};
    for (int id = g->program->last; id > 0; id--) {
        pxf_program_node *node = &nodes[id];
        bool is_image = node->value.kind == PXF_IMAGE;
        for (int slot = 0; slot < OPERAND_SLOTS; slot++)
            read[node->operands[slot]] = true;
        if (node->is_leaf || !(is_image || node->value.kind == PXF_STATISTIC))
            continue;
        node->stored =
            is_image && !read[id] ? id == g->program->last || !one_in(g, 20) : one_in(g, 8);
        node->layout = pxf_test_random_layout(&g->random);
        for (int input = 1; input <= g->program->last && node->stored && !node->over; input++) {
            if (nodes[input].is_leaf && nodes[input].value.kind == PXF_IMAGE && !taken[input] &&
                is_image && same_shape(nodes[input].value.shape, node->value.shape) &&
                one_in(g, 3)) {
                node->over = input;
                taken[input] = true;
            }
        }
    }
}

pxf_program *pxf_program_generate(uint64_t seed, bool faulty)
{
    enum { ROOM_FOR_A_STEP = 20 };
    generator g = {.program = pxf_program_create(seed), .random = {seed}};
    new_input(&g, any_shape(&g));
    int32_t steps = between(&g, 1, one_in(&g, 10) ? 30 : 8);
    for (int32_t i = 0; i < steps || g.program->last == 1; i++)
        if (g.program->last < PROGRAM_CAPACITY - 2 * ROOM_FOR_A_STEP)
            add_step(&g);
    choose_outputs(&g);
    g.careless = faulty;
    for (int last = g.program->last; faulty && !g.program->faulty;) {
        pxf_program_truncate(g.program, last);
        add_step(&g);
    }
    return g.program;
}
