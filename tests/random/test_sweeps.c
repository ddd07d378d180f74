/* What random programs only sample, these cover in full: arithmetic, conversions, plain statistics
 * and geometry on each type, or pair of types, with extreme values. Where compiles are dear, a few
 * types stand for all. */
#include "random/program.h"
#include "support/devices.h"

static int add_input(pxf_program *program, pxf_test_random *random, pxf_shape shape, bool wild)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(&value); i++)
        value.samples[i] = wild && !pxf_test_one_in(random, 4)
                               ? pxf_test_wild_sample(random, shape.type)
                               : pxf_test_tame_sample(random, shape.type);
    return pxf_program_leaf(program, value);
}

/* Where compiles are dear only the `chosen` rounds run, unless the test is thorough. */
static bool tries(const pxf_device *device, int round, bool chosen)
{
    return (chosen || pxf_test_is_thorough(device)) && pxf_test_in_shard((uint64_t)round);
}

/* For a step that the oracle has to accept. One that it refused would go untested. */
static int add_step(pxf_program *program, pxf_program_node node)
{
    int id = pxf_program_add(program, node);
    if (!id)
        FAIL("the oracle refuses this %s", pxf_oracle_name(node.op));
    return id;
}

static void judge(pxf_program *program, pxf_device *device)
{
    bool right = pxf_program_judge(program, device, false);
    pxf_program_destroy(program);
    assert_true(right);
}

static void binary_operations(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (pxf_type a = PXF_BOOL; a <= PXF_F64; a++) {
        for (pxf_type b = PXF_BOOL; b <= PXF_F64; b++) {
            bool chosen =
                a == PXF_I64 ? b == PXF_I64 || b == PXF_F64 : a == PXF_F16 && b == PXF_I16;
            if (!tries(*state, (int)(a + b), chosen))
                continue;
            pxf_program *program = pxf_program_create(0);
            int x = add_input(program, &random, (pxf_shape){a, 401, 3, 1, 1}, true);
            int y = add_input(program, &random, (pxf_shape){b, 401, 3, 1, 1}, true);
            for (pxf_oracle_op op = 0; op <= DO_BIT_XOR; op++)
                if (op < DO_BIT_AND || !(pxf_test_is_float(a) || pxf_test_is_float(b)))
                    add_step(program,
                             (pxf_program_node){.op = op, .operands = {x, y}, .stored = true});
            judge(program, *state);
        }
    }
}

static void unary_operations_and_conversions(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (pxf_type type = PXF_BOOL; type <= PXF_F64; type++) {
        if (!tries(*state, (int)type, type == PXF_F32))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.stored = true};
        node.operands[0] = add_input(program, &random, (pxf_shape){type, 1001, 3, 1, 1}, true);
        for (node.op = DO_BIT_XOR + 1; node.op <= DO_BIT_NOT; node.op++)
            if (node.op != DO_BIT_NOT || !pxf_test_is_float(type))
                add_step(program, node);
        for (node.op = DO_CAST; node.op <= DO_CONVERT; node.op++)
            for (node.options.type = PXF_BOOL; node.options.type <= PXF_F64; node.options.type++)
                add_step(program, node);
        judge(program, *state);
    }
}

static void statistics(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 8 * PXF_F64; round++) {
        pxf_shape shape = {PXF_BOOL + round / 8, 131, 7, 1 + (round + round / 8) % 4, 2};
        if (!tries(*state, round, round == 8 * (PXF_I16 - 1) + 5))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.options.pool = (pxf_pool)(round % 4)};
        node.operands[0] = add_input(program, &random, shape, round % 3 != 0);
        if (round % 8 >= 4)
            node.operands[MASK_SLOT] =
                add_input(program, &random, (pxf_shape){PXF_BOOL, 131, 7, 1, 1}, false);
        for (node.op = DO_COUNT; node.op <= DO_STATS; node.op++)
            if (node.op < DO_QUANTILE || node.op > DO_COUNT_IN_RANGE)
                add_step(program, node);
        judge(program, *state);
    }
}

static void resizes(void **state)
{
    static const int32_t sizes[][2] = {{11, 4}, {50, 19}, {23, 9}};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 4 * PXF_F64; round++) {
        pxf_shape shape = {PXF_BOOL + round / 4, 23, 9, 1 + (round + round / 4) % 4, 1};
        if (!tries(*state, round, round == 4 * (PXF_F16 - 1) + 1))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.op = DO_RESIZE, .stored = true};
        pxf_oracle_options *options = &node.options;
        node.operands[0] = add_input(program, &random, shape, round % 2);
        if (round % 4 >= 2)
            node.operands[MASK_SLOT] =
                add_input(program, &random, (pxf_shape){PXF_BOOL, 23, 9, 1, 1}, false);
        for (options->method = PXF_LINEAR; options->method <= PXF_AREA; options->method++) {
            for (size_t i = 0; i < (pxf_test_is_thorough(*state) ? COUNT_OF(sizes) : 1); i++) {
                options->width = sizes[i][0];
                options->height = sizes[i][1];
                options->align = (pxf_align)pxf_test_between(&random, 0, PXF_ALIGN_CORNERS);
                options->no_antialias = pxf_test_one_in(&random, 2);
                add_step(program, node);
            }
        }
        judge(program, *state);
    }
}

static void windows_and_borders(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 2 * PXF_F64; round++) {
        pxf_shape shape = {PXF_BOOL + round / 2, 37, 11, 1 + round % 2 * (round / 2 % 3 + 1), 1};
        if (!tries(*state, round, round == 2 * (PXF_F16 - 1)))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.op = DO_DECIMATE, .stored = true};
        pxf_oracle_options *options = &node.options;
        node.operands[0] = add_input(program, &random, shape, true);
        for (options->reach = 2; options->reach <= 8; options->reach++)
            if (options->reach == 3 || pxf_test_is_thorough(*state))
                add_step(program, node);
        *options = (pxf_oracle_options){.x = 3, .y = 1, .bottom = 2, .reach = 1};
        for (node.op = DO_SHIFT; node.op <= DO_PAD; node.op++)
            add_step(program, node);
        node.op = DO_FILL_HOLES;
        for (options->pick = PXF_PICK_MAX; options->pick <= PXF_PICK_MIN; options->pick++)
            if (pxf_test_is_float(shape.type))
                add_step(program, node);
        judge(program, *state);
    }
}

/* So few samples are finite that each one decides some result. */
static int add_sparse_input(pxf_program *program, pxf_test_random *random, pxf_shape shape,
                            int32_t radius)
{
    int id = add_input(program, random, shape, false);
    pxf_oracle_value *value = &program->nodes[id].value;
    for (int64_t i = 0; i < pxf_oracle_size(value); i++)
        if (!pxf_test_one_in(random, 2 * radius))
            value->samples[i] = NAN;
    return id;
}

/* Rows that end with a block of the CPU's loops or span its strips, and radii that take steps. */
static void holes_in_long_rows_and_columns(void **state)
{
    static const int32_t sizes[][2] = {{128, 3}, {3, 130}, {63, 5}, {4200, 2}};
    static const int32_t radii[] = {1, 3, 15, 16, 31, 47};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < (int)(COUNT_OF(sizes) * COUNT_OF(radii)); round++) {
        const int32_t *size = sizes[round % COUNT_OF(sizes)];
        pxf_program_node node = {.op = DO_FILL_HOLES, .stored = true};
        node.options.reach = radii[round / COUNT_OF(sizes)];
        if (!tries(*state, round, node.options.reach == 47 && size[0] == 128))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_shape shape = {round % 3 ? PXF_F32 : PXF_F64, size[0], size[1], 1,
                           size[0] < 999 ? 8 : 1};
        node.operands[0] = add_sparse_input(program, &random, shape, node.options.reach);
        add_step(program, node);
        judge(program, *state);
    }
}

static int add_list(pxf_program *program, pxf_kind kind, int32_t columns, int32_t rows,
                    const double *numbers)
{
    pxf_shape shape = {PXF_F64, columns, rows, 1, 1};
    pxf_oracle_value value = pxf_oracle_create(kind, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(&value); i++)
        value.samples[i] = numbers[i];
    return pxf_program_leaf(program, value);
}

/* Random images are narrower than the CPU's strips. Each result is also taken mirrored. */
static void geometry_of_long_rows(void **state)
{
    enum { WIDTH = 8400, HEIGHT = 3 };
    static const pxf_type types[] = {PXF_U8, PXF_F32, PXF_I64};
    static const double boxes[][4] = {{0, 0, WIDTH, HEIGHT},
                                      {WIDTH, HEIGHT, -WIDTH, -HEIGHT},
                                      {4000.5, 1, 7, 1},
                                      {-1e6, 0, 2e6, 2}};
    static const pxf_program_node steps[] = {
        {.op = DO_DECIMATE, .options.reach = 2},
        {.op = DO_DECIMATE, .options.reach = 7},
        {.op = DO_BILATERAL, .options.reach = 2},
        {.op = DO_SHIFT, .options = {.x = -4100, .y = 1}},
        {.op = DO_LETTERBOX, .options = {.width = 9000, .height = 2}},
        {.op = DO_RESIZE, .options = {.width = 5000, .height = 2, .method = PXF_CUBIC}},
        {.op = DO_CROP_RESIZE, .options = {.width = 4300, .height = 2}},
        {.op = DO_CROP_RESIZE, .options = {.width = 50, .height = 2}},
    };
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < (int)(COUNT_OF(types) * COUNT_OF(steps)); round++) {
        pxf_program_node node = steps[round / COUNT_OF(types)];
        pxf_shape shape = {types[round % COUNT_OF(types)], WIDTH, HEIGHT, 1, 1};
        if (!tries(*state, round, round == 0) || (node.op == DO_BILATERAL && shape.type != PXF_F32))
            continue;
        pxf_program *program = pxf_program_create(0);
        node.operands[0] = add_input(program, &random, shape, false);
        if (node.op == DO_CROP_RESIZE)
            node.operands[1] = add_list(program, PXF_LIST, 4, COUNT_OF(boxes), boxes[0]);
        if (node.op == DO_BILATERAL)
            node.operands[1] = node.operands[2] =
                add_list(program, PXF_NUMBERS, 1, 1, &(double){3});
        if (node.op == DO_LETTERBOX && shape.type == PXF_F32)
            node.operands[1] = add_list(program, PXF_NUMBERS, 1, 1, &(double){114});
        node.stored = true;
        int id = add_step(program, node);
        add_step(program, (pxf_program_node){.op = DO_FLIP_X, .operands = {id}, .stored = true});
        judge(program, *state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_operations),
        cmocka_unit_test(unary_operations_and_conversions),
        cmocka_unit_test(statistics),
        cmocka_unit_test(resizes),
        cmocka_unit_test(windows_and_borders),
        cmocka_unit_test(holes_in_long_rows_and_columns),
        cmocka_unit_test(geometry_of_long_rows),
    };
    return RUN_ON_DEVICES(tests);
}
