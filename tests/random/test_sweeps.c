/* What random programs only sample, these cover in full: arithmetic, conversions, plain statistics,
 * geometry and filters on each type, or pair of types, with extreme values. Where compiles are
 * dear, a few types stand for all. */
#include "random/cases.h"
#include "support/devices.h"

static void binary_operations(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (pxf_type a = PXF_BOOL; a <= PXF_LAST_TYPE; a++) {
        for (pxf_type b = PXF_BOOL; b <= PXF_LAST_TYPE; b++) {
            bool chosen =
                a == PXF_I64 ? b == PXF_I64 || b == PXF_F64 : a == PXF_F16 && b == PXF_I16;
            if (!pxf_case_tries(*state, (int)(a + b), chosen))
                continue;
            pxf_program *program = pxf_program_create(0);
            int x = pxf_case_input(program, &random, (pxf_shape){a, 401, 3, 1, 1}, CONTENT_WILD);
            int y = pxf_case_input(program, &random, (pxf_shape){b, 401, 3, 1, 1}, CONTENT_WILD);
            for (pxf_oracle_op op = 0; op <= DO_BIT_XOR; op++)
                if (op < DO_BIT_AND || !(pxf_test_is_float(a) || pxf_test_is_float(b)))
                    pxf_case_step(program,
                                  (pxf_program_node){.op = op, .operands = {x, y}, .stored = true});
            pxf_case_judge(program, *state);
        }
    }
}

static void unary_operations_and_conversions(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (pxf_type type = PXF_BOOL; type <= PXF_LAST_TYPE; type++) {
        if (!pxf_case_tries(*state, (int)type, type == PXF_F32))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.stored = true};
        node.operands[0] =
            pxf_case_input(program, &random, (pxf_shape){type, 1001, 3, 1, 1}, CONTENT_WILD);
        for (node.op = DO_BIT_XOR + 1; node.op <= DO_BIT_NOT; node.op++)
            if (node.op != DO_BIT_NOT || !pxf_test_is_float(type))
                pxf_case_step(program, node);
        for (node.op = DO_CAST; node.op <= DO_CONVERT; node.op++)
            for (node.options.type = PXF_BOOL; node.options.type <= PXF_LAST_TYPE;
                 node.options.type++)
                pxf_case_step(program, node);
        pxf_case_judge(program, *state);
    }
}

static void colour_spaces(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 6; round++) {
        if (!pxf_case_tries(*state, round, round == 3))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.stored = true};
        pxf_shape shape = {PXF_F16 + round / 2, 1001, 3, 3 + round % 2, 1};
        node.operands[0] =
            pxf_case_input(program, &random, shape, round % 2 ? CONTENT_WILD : CONTENT_TAME);
        for (node.op = DO_TO_SRGB; node.op <= DO_FROM_HSV; node.op++)
            pxf_case_step(program, node);
        pxf_case_judge(program, *state);
    }
}

static void statistics(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 8 * PXF_F64; round++) {
        pxf_shape shape = {PXF_BOOL + round / 8, 131, 7, 1 + (round + round / 8) % 4, 2};
        if (!pxf_case_tries(*state, round, round == 8 * (PXF_I16 - 1) + 5))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.options.pool = (pxf_pool)(round % 4)};
        node.operands[0] =
            pxf_case_input(program, &random, shape, round % 3 ? CONTENT_WILD : CONTENT_TAME);
        if (round % 8 >= 4)
            node.operands[MASK_SLOT] =
                pxf_case_input(program, &random, (pxf_shape){PXF_BOOL, 131, 7, 1, 1}, CONTENT_TAME);
        for (node.op = DO_COUNT; node.op <= DO_STATS; node.op++)
            if (node.op < DO_QUANTILE || node.op > DO_COUNT_IN_RANGE)
                pxf_case_step(program, node);
        pxf_case_judge(program, *state);
    }
}

static void resizes(void **state)
{
    static const int32_t sizes[][2] = {{11, 4}, {50, 19}, {23, 9}};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 4 * PXF_F64; round++) {
        pxf_shape shape = {PXF_BOOL + round / 4, 23, 9, 1 + (round + round / 4) % 4, 1};
        if (!pxf_case_tries(*state, round, round == 4 * (PXF_F16 - 1) + 1))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.op = DO_RESIZE, .stored = true};
        pxf_oracle_options *options = &node.options;
        node.operands[0] =
            pxf_case_input(program, &random, shape, round % 2 ? CONTENT_WILD : CONTENT_TAME);
        if (round % 4 >= 2)
            node.operands[MASK_SLOT] =
                pxf_case_input(program, &random, (pxf_shape){PXF_BOOL, 23, 9, 1, 1}, CONTENT_TAME);
        for (options->method = PXF_LINEAR; options->method <= PXF_AREA; options->method++) {
            for (size_t i = 0; i < (pxf_test_is_thorough(*state) ? COUNT_OF(sizes) : 1); i++) {
                options->width = sizes[i][0];
                options->height = sizes[i][1];
                options->align = (pxf_align)pxf_test_between(&random, 0, PXF_ALIGN_CORNERS);
                options->no_antialias = pxf_test_one_in(&random, 2);
                pxf_case_step(program, node);
            }
        }
        pxf_case_judge(program, *state);
    }
}

static void windows_and_borders(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 2 * PXF_F64; round++) {
        pxf_shape shape = {PXF_BOOL + round / 2, 37, 11, 1 + round % 2 * (round / 2 % 3 + 1), 1};
        if (!pxf_case_tries(*state, round, round == 2 * (PXF_F16 - 1)))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.op = DO_DECIMATE, .stored = true};
        pxf_oracle_options *options = &node.options;
        node.operands[0] = pxf_case_input(program, &random, shape, CONTENT_WILD);
        for (options->reach = 2; options->reach <= 8; options->reach++)
            if (options->reach == 3 || pxf_test_is_thorough(*state))
                pxf_case_step(program, node);
        *options = (pxf_oracle_options){.x = 3, .y = 1, .bottom = 2, .reach = 1};
        for (node.op = DO_SHIFT; node.op <= DO_PAD; node.op++)
            pxf_case_step(program, node);
        node.op = DO_FILL_HOLES;
        for (options->pick = PXF_PICK_MAX; options->pick <= PXF_PICK_MIN; options->pick++)
            if (pxf_test_is_float(shape.type))
                pxf_case_step(program, node);
        pxf_case_judge(program, *state);
    }
}

/* Each in a layout of its own, with 1 to 4 channels, of which the last may be alpha. */
static void filters(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 4 * PXF_F64; round++) {
        pxf_shape shape = {PXF_BOOL + round / 4, 21, 6, 1 + (round + round / 4) % 4, 1};
        if (!pxf_case_tries(*state, round, shape.type == PXF_F16 && shape.channels == 1))
            continue;
        pxf_program *program = pxf_program_create(0);
        int a = pxf_case_input(program, &random, shape, round % 2 ? CONTENT_WILD : CONTENT_TAME);
        program->nodes[a].layout = pxf_test_random_layout(&random);
        program->nodes[a].value.straight =
            shape.type != PXF_BOOL && shape.channels % 2 == 0 && round % 4 >= 2;
        for (pxf_oracle_op op = DO_BILATERAL; op <= DO_EQUALIZE; op++) {
            pxf_program_node node = {.op = op, .operands = {a}, .stored = true};
            node.options.reach = pxf_test_between(&random, 1, 2);
            node.options.border = (pxf_border)pxf_test_between(&random, 0, PXF_BORDER_CONSTANT);
            node.layout = pxf_test_random_layout(&random);
            if (op != DO_FILL_HOLES && (op != DO_EQUALIZE || shape.type == PXF_U8))
                pxf_case_filter(program, &random, node);
        }
        pxf_case_judge(program, *state);
    }
}

/* Every order at every size, whose type is the smallest that holds what extreme samples give. */
static void derivatives(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 4 * PXF_F64; round++) {
        pxf_program_node node = {
            .op = DO_SOBEL, .options.reach = 2 * (round % 4) + 1, .stored = true};
        pxf_shape shape = {PXF_BOOL + round / 4, 11, 8, 1, 1};
        if (!pxf_case_tries(*state, round, shape.type == PXF_I16 && node.options.reach == 3))
            continue;
        pxf_program *program = pxf_program_create(0);
        node.operands[0] = pxf_case_input(program, &random, shape, CONTENT_WILD);
        node.options.border = (pxf_border)(PXF_BORDER_REFLECT + round % 5);
        int32_t orders = node.options.reach < 3 ? 3 : node.options.reach;
        for (int32_t i = 1; i < orders * orders; i++) {
            node.options.x = i % orders;
            node.options.y = i / orders;
            pxf_case_step(program, node);
        }
        pxf_case_judge(program, *state);
    }
}

/* The reference has holes and there is a mask in turn, and last `a` has holes of its own. */
static void scores(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 4 * PXF_F64; round++) {
        pxf_shape shape = {PXF_BOOL + round / 4, 17, 12, 1 + (round + round / 4) % 4, 2};
        if (!pxf_case_tries(*state, round, shape.type == PXF_F32 && shape.channels == 1))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.options.pool = (pxf_pool)(round / 3 % 4)};
        for (int slot = 0; slot < 2; slot++)
            node.operands[slot] = pxf_case_input(
                program, &random, shape, round % 4 >= 3 - 2 * slot ? CONTENT_HOLED : CONTENT_TAME);
        if (round % 3 != 0)
            node.operands[2] = pxf_case_number(program, 300);
        if (round % 4 == 2)
            node.operands[MASK_SLOT] =
                pxf_case_input(program, &random, (pxf_shape){PXF_BOOL, 17, 12, 1, 1}, CONTENT_TAME);
        for (node.op = DO_SSIM; node.op <= DO_PSNR; node.op++)
            pxf_case_step(program, node);
        pxf_case_judge(program, *state);
    }
}

/* So few samples are finite that each one decides some result. */
static int add_sparse_input(pxf_program *program, pxf_test_random *random, pxf_shape shape,
                            int32_t radius)
{
    int id = pxf_case_input(program, random, shape, CONTENT_TAME);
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
        if (!pxf_case_tries(*state, round, node.options.reach == 47 && size[0] == 128))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_shape shape = {round % 3 ? PXF_F32 : PXF_F64, size[0], size[1], 1,
                           size[0] < 999 ? 8 : 1};
        node.operands[0] = add_sparse_input(program, &random, shape, node.options.reach);
        pxf_case_step(program, node);
        pxf_case_judge(program, *state);
    }
}

static int add_list(pxf_program *program, int32_t columns, int32_t rows, const double *numbers)
{
    pxf_shape shape = {PXF_F64, columns, rows, 1, 1};
    pxf_oracle_value value = pxf_oracle_create(PXF_LIST, shape, 1);
    for (int32_t i = 0; i < columns * rows; i++)
        value.samples[i] = numbers[i];
    return pxf_program_leaf(program, value);
}

/* Each in a layout of its own. */
static void add_stored(pxf_program *program, pxf_test_random *random, pxf_program_node node)
{
    node.stored = true;
    node.layout = pxf_test_random_layout(random);
    pxf_case_step(program, node);
}

/* The input has each type four times: with 1 to 4 channels, of which the last may be alpha. */
static int add_swept_input(pxf_program *program, pxf_test_random *random, int round)
{
    pxf_shape shape = {PXF_BOOL + round / 4, 13, 6, 1 + (round + round / 4) % 4, 2};
    int a = pxf_case_input(program, random, shape, (pxf_case_content)(round % 3));
    program->nodes[a].layout = pxf_test_random_layout(random);
    program->nodes[a].value.straight =
        shape.type != PXF_BOOL && shape.channels % 2 == 0 && round % 4 >= 2;
    return a;
}

/* Quarters of a pixel, up to a few past the edges. */
static int add_positions(pxf_program *program, pxf_test_random *random, pxf_shape grid,
                         int32_t size)
{
    grid = (pxf_shape){PXF_F32, grid.width, grid.height, 1, 1};
    int id = pxf_case_input(program, random, grid, CONTENT_WILD);
    pxf_oracle_value *value = &program->nodes[id].value;
    for (int64_t i = 0; i < pxf_oracle_size(value); i++)
        if (!pxf_test_one_in(random, 8))
            value->samples[i] = pxf_test_between(random, -12, 4 * size + 8) / 4.0L;
    return id;
}

/* Each method under each border; where compiles are dear, under one. */
static void warps(void **state)
{
    static const pxf_method methods[] = {PXF_LINEAR, PXF_NEAREST, PXF_CUBIC};
    static const double matrices[] = {0.9, 0.3, -1, -0.2, 1.1, 2.5, 0.01, -0.02, 1};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 4 * PXF_LAST_TYPE; round++) {
        if (!pxf_case_tries(*state, round, round == 4 * (PXF_F16 - 1) + 2))
            continue;
        pxf_program *program = pxf_program_create(0);
        int a = add_swept_input(program, &random, round);
        pxf_shape shape = program->nodes[a].value.shape;
        int x = add_positions(program, &random, shape, shape.width);
        int y = add_positions(program, &random, shape, shape.height);
        const int firsts[] = {x, add_list(program, 3, round % 2 ? 3 : 2, matrices),
                              pxf_case_number(program, 17 * round)};
        for (int i = 0; i < (pxf_test_is_thorough(*state) ? 15 : 3); i++) {
            int which = (i + i / 3 + round) % 3;
            pxf_program_node node = {.op = DO_REMAP + which,
                                     .operands = {a, firsts[which], which ? 0 : y}};
            node.options = (pxf_oracle_options){.width = 15,
                                                .height = 5,
                                                .method = methods[i % 3],
                                                .border = (pxf_border)(PXF_BORDER_CONSTANT - i / 3),
                                                .inverse = round / 2 % 2,
                                                .expand = round % 2};
            add_stored(program, &random, node);
        }
        add_stored(program, &random,
                   (pxf_program_node){.op = DO_SCATTER,
                                      .operands = {a, x, y},
                                      .options = {.width = 9, .height = 5, .greatest = round % 2}});
        pxf_case_judge(program, *state);
    }
}

static void turns_and_boxes(void **state)
{
    static const double boxes[][4] = {{2, 1, 9, 4}, {12.5, 5.25, -11, -4.5}, {-3, -2, 20, 9}};
    static const double index[] = {1, 0, 1};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 4 * PXF_LAST_TYPE; round++) {
        if (!pxf_case_tries(*state, round, round == 4 * (PXF_U16 - 1)))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_program_node node = {.operands = {add_swept_input(program, &random, round)}};
        pxf_oracle_options *options = &node.options;
        *options = (pxf_oracle_options){
            .width = 4 + round % 4 * 5, .height = 3 + round % 5, .reach = round};
        for (node.op = DO_TRANSPOSE; node.op <= DO_CENTER_CROP; node.op++)
            add_stored(program, &random, node);
        node.op = DO_CROP_RESIZE;
        node.operands[1] = add_list(program, 4, COUNT_OF(boxes), boxes[0]);
        node.operands[INDEX_SLOT] = add_list(program, 1, COUNT_OF(index), index);
        for (options->method = PXF_LINEAR; options->method <= PXF_AREA; options->method++) {
            options->no_antialias = pxf_test_one_in(&random, 2);
            options->isolate = pxf_test_one_in(&random, 2);
            if (options->method == PXF_CUBIC || pxf_test_is_thorough(*state))
                add_stored(program, &random, node);
        }
        pxf_case_judge(program, *state);
    }
}

/* Each pattern, with sides that are odd, even and as short as may be. */
static void mosaics(void **state)
{
    static const char *const patterns[] = {"rggb", "bggr", "grbg", "gbrg"};
    static const int32_t sizes[][2] = {{2, 2}, {3, 2}, {131, 5}, {4200, 3}};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 32; round++) {
        const int32_t *size = sizes[round / 4 % 4];
        if (!pxf_case_tries(*state, round, round == 11))
            continue;
        pxf_program *program = pxf_program_create(0);
        pxf_shape shape = {round < 16 ? PXF_U8 : PXF_U16, size[0], size[1], 1, 1};
        int a = pxf_case_input(program, &random, shape, CONTENT_WILD);
        add_stored(program, &random,
                   (pxf_program_node){
                       .op = DO_DEMOSAIC, .operands = {a}, .options.pattern = patterns[round % 4]});
        pxf_case_judge(program, *state);
    }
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
        {.op = DO_SHIFT, .options = {.x = -4100, .y = 1, .border = PXF_BORDER_WRAP}},
        {.op = DO_PAD, .options = {.x = 9000, .right = 70, .border = PXF_BORDER_REFLECT}},
        {.op = DO_BOX, .options = {.reach = 2, .border = PXF_BORDER_WRAP}},
        {.op = DO_LETTERBOX, .options = {.width = 9000, .height = 2}},
        {.op = DO_RESIZE, .options = {.width = 5000, .height = 2, .method = PXF_CUBIC}},
        {.op = DO_CROP_RESIZE, .options = {.width = 4300, .height = 2, .no_antialias = true}},
        {.op = DO_CROP_RESIZE, .options = {.width = 50, .height = 2, .no_antialias = true}},
        {.op = DO_CROP_RESIZE, .options = {.width = 50, .height = 2, .isolate = true}},
        {.op = DO_TRANSPOSE},
        {.op = DO_ROTATE, .options.border = PXF_BORDER_REFLECT},
        {.op = DO_NOISE},
    };
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < (int)(COUNT_OF(types) * COUNT_OF(steps)); round++) {
        pxf_program_node node = steps[round / COUNT_OF(types)];
        pxf_shape shape = {types[round % COUNT_OF(types)], WIDTH, HEIGHT, 1, 1};
        if (!pxf_case_tries(*state, round, round == 0))
            continue;
        pxf_program *program = pxf_program_create(0);
        node.operands[0] = pxf_case_input(program, &random, shape, CONTENT_TAME);
        if (node.op == DO_CROP_RESIZE)
            node.operands[1] = add_list(program, 4, COUNT_OF(boxes), boxes[0]);
        if (node.op == DO_BILATERAL)
            node.operands[1] = node.operands[2] = pxf_case_number(program, 3);
        if (node.op == DO_ROTATE || node.op == DO_NOISE)
            node.operands[1] = pxf_case_number(program, 0.03);
        if (node.op == DO_LETTERBOX && shape.type == PXF_F32)
            node.operands[1] = pxf_case_number(program, 114);
        node.stored = true;
        int id = pxf_case_step(program, node);
        pxf_case_step(program,
                      (pxf_program_node){.op = DO_FLIP_X, .operands = {id}, .stored = true});
        pxf_case_judge(program, *state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_operations),
        cmocka_unit_test(unary_operations_and_conversions),
        cmocka_unit_test(colour_spaces),
        cmocka_unit_test(statistics),
        cmocka_unit_test(resizes),
        cmocka_unit_test(windows_and_borders),
        cmocka_unit_test(filters),
        cmocka_unit_test(derivatives),
        cmocka_unit_test(scores),
        cmocka_unit_test(holes_in_long_rows_and_columns),
        cmocka_unit_test(warps),
        cmocka_unit_test(turns_and_boxes),
        cmocka_unit_test(mosaics),
        cmocka_unit_test(geometry_of_long_rows),
    };
    return RUN_ON_DEVICES(tests);
}
