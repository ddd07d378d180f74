/* Random programs. Each step picks an operation, finds or makes operands that are likely to suit
 * it, and keeps it if the oracle accepts it. So the generator knows no type rules of its own. */
#include "random/generator.h"

/* Past these, the oracle is slow. */
enum { MOST_SAMPLES = 500000, MOST_IMAGES = 250 };

/* Operations that change the grid or cut a stage come up more often, as plans turn on them. */
static pxf_oracle_op any_op(generator *g)
{
    static const pxf_oracle_op structural[] = {
        DO_RESIZE,    DO_RESIZE,   DO_RESIZE,   DO_RESIZE,    DO_DRAW_RECTS, DO_CROP,
        DO_CROP,      DO_FLIP_X,   DO_FLIP_Y,   DO_CAST,      DO_MERGE,      DO_WHERE,
        DO_CHANNELS,  DO_STATS,    DO_SHIFT,    DO_PAD,       DO_LETTERBOX,  DO_CROP_RESIZE,
        DO_FROM_NV12, DO_STACK,    DO_DECIMATE, DO_BILATERAL, DO_FILL_HOLES, DO_VALID,
        DO_GAUSSIAN,  DO_GAUSSIAN, DO_BOX,      DO_PYR_DOWN,  DO_ERODE,      DO_MEDIAN_FILTER,
        DO_CORRELATE, DO_SOBEL,    DO_SLICE,    DO_SUM,       DO_ARGMAX,     DO_TRANSPOSE,
        DO_ROT90,     DO_REMAP,    DO_WARP,     DO_ROTATE,    DO_SCATTER};
    if (one_in(g, 3))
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
    if (pxf_oracle_size(&node->value) > MOST_SAMPLES || node->value.shape.batch > MOST_IMAGES ||
        node->value.shape.channels > MOST_CHANNELS)
        return false;
    /* The bits of an inexact step, as other floats, may be NaNs that the oracle cannot foresee. */
    bool may_be_nan =
        pxf_test_is_float(node->value.shape.type) && value_of(g, node->operands[0])->low;
    if (node->op == DO_REINTERPRET && (node->value.low || may_be_nan))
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
            node.operands[0] = pxf_pick_earlier(g, PXF_STATISTIC, NULL);
        if (!node.operands[0])
            node.operands[0] = pxf_pick_earlier(g, PXF_IMAGE, NULL);
        pxf_pick_arguments(g, &node);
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
    pxf_pick_input(&g, pxf_pick_shape(&g));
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

static int add_varied_leaf(generator *g, const pxf_oracle_value *leaf, bool new_numbers)
{
    pxf_oracle_value value = pxf_oracle_copy(leaf);
    int64_t size = pxf_oracle_size(leaf);
    for (int64_t i = 0; i < size; i++) {
        long double x = leaf->samples[i];
        if (leaf->kind != PXF_NUMBERS)
            x = leaf->samples[size - 1 - i];
        else if (new_numbers && leaf->shape.type != PXF_BOOL)
            x = one_in(g, 2) ? x / 2 : x + (fabsl(x) > 1 ? between(g, -1, 1) : 0);
        value.samples[i] = pxf_test_round(leaf->shape.type, x);
    }
    return pxf_program_leaf(g->program, value);
}

/* NULL if the new numbers make a mistake of it. */
static pxf_program *vary(const pxf_program *program, bool new_numbers)
{
    generator g = {.program = pxf_program_create(program->seed), .random = {~program->seed}};
    bool new_layouts = one_in(&g, 2);
    for (int id = 1; id <= program->last; id++) {
        const pxf_program_node *own = &program->nodes[id];
        pxf_program_node *node = &g.program->nodes[id];
        if (!(own->is_leaf ? add_varied_leaf(&g, &own->value, new_numbers)
                           : pxf_program_add(g.program, *own))) {
            pxf_program_destroy(g.program);
            return NULL;
        }
        node->layout = new_layouts ? pxf_test_random_layout(&g.random) : own->layout;
        node->on_device = new_layouts ? one_in(&g, 2) : own->on_device;
        if (!same_shape(node->value.shape, own->value.shape) || one_in(&g, 2))
            node->over = 0;
    }
    return g.program;
}

pxf_program *pxf_program_vary(const pxf_program *program)
{
    pxf_program *variant = vary(program, true);
    return variant ? variant : vary(program, false);
}
