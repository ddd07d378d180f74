/* Filters fused with what comes before and after them. The oracle judges each step, and the fused
 * run must have the bits that the steps give one at a time on the CPU. */
#include "engine/scene.h"
#include "random/cases.h"

enum { BORDERS = PXF_BORDER_CONSTANT - PXF_BORDER_REFLECT + 1 };
enum { FILTERS = DO_LAPLACIAN - DO_GAUSSIAN + 1 };

typedef struct chain {
    pxf_program *program;
    pxf_test_random *random;
    int input;
} chain;

static chain chain_of(pxf_test_random *random, pxf_shape shape, pxf_case_content content)
{
    chain c = {pxf_program_create(0), random, 0};
    c.input = pxf_case_input(c.program, random, shape, content);
    return c;
}

static int filtered(const chain *c, int image, pxf_oracle_op op, int32_t radius, pxf_border border)
{
    pxf_program_node node = {
        .op = op, .operands = {image}, .options = {.reach = radius, .border = border}};
    return pxf_case_filter(c->program, c->random, node);
}

/* With any border, and a small radius. */
static int filtered_somehow(const chain *c, int image, pxf_oracle_op op)
{
    int32_t radius = pxf_test_between(c->random, 1, 2);
    return filtered(
        c, image, op, radius,
        (pxf_border)pxf_test_between(c->random, PXF_BORDER_REFLECT, PXF_BORDER_CONSTANT));
}

static int step(const chain *c, pxf_oracle_op op, int a, int b)
{
    return pxf_case_step(c->program, (pxf_program_node){.op = op, .operands = {a, b}});
}

static int step_with(const chain *c, pxf_oracle_op op, int a, pxf_oracle_options options)
{
    return pxf_case_step(c->program,
                         (pxf_program_node){.op = op, .operands = {a}, .options = options});
}

/* Only the last step is stored, so all the others are free to fuse. */
static void judge(const chain *c, pxf_device *device)
{
    pxf_program_node *last = &c->program->nodes[c->program->last];
    last->stored = last->value.kind == PXF_IMAGE;
    pxf_case_judge(c->program, device);
}

/* The outer border shows the inner filter's results, which is not the inner filter of a wider
 * border. */
static void each_border_inside_each_other(void **state)
{
    static const int32_t sizes[][2] = {{70, 19}, {3, 2}};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 4 * BORDERS * BORDERS; round++) {
        if (!pxf_case_tries(*state, round, round < BORDERS * BORDERS && round % 6 == 1))
            continue;
        const int32_t *size = sizes[round / (2 * BORDERS * BORDERS)];
        chain c = chain_of(&random, SHAPE(round % 2 ? PXF_U8 : PXF_F32, size[0], size[1], 1),
                           CONTENT_TAME);
        int image = c.input;
        for (int i = 0, borders = round; i < 2; i++, borders /= BORDERS) {
            pxf_oracle_op op = (pxf_oracle_op)pxf_test_between(&random, DO_GAUSSIAN, DO_LAPLACIAN);
            image = filtered(&c, image, op, pxf_test_between(&random, 1, 2),
                             (pxf_border)(PXF_BORDER_REFLECT + borders % BORDERS));
        }
        judge(&c, *state);
    }
}

static void each_filter_of_each_other(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < FILTERS * FILTERS; round++) {
        if (!pxf_case_tries(*state, round, round == 5))
            continue;
        chain c = chain_of(&random, SHAPE(round % 3 ? PXF_F32 : PXF_U8, 33, 7, 1 + round % 7 / 3),
                           round % 3 == 1 ? CONTENT_HOLED : CONTENT_TAME);
        int inner = filtered_somehow(&c, c.input, DO_GAUSSIAN + round / FILTERS);
        filtered_somehow(&c, step(&c, DO_ABS, inner, 0), DO_GAUSSIAN + round % FILTERS);
        judge(&c, *state);
    }
}

/* ---- Everyday jobs, on images that take more than one block of a GPU each way ---- */

static void corners_by_harris(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    chain c = chain_of(&random, SHAPE(PXF_F32, 261, 35, 1), CONTENT_TAME);
    int gx = step_with(&c, DO_SOBEL, c.input, (pxf_oracle_options){.x = 1, .reach = 3});
    int gy = step_with(&c, DO_SOBEL, c.input, (pxf_oracle_options){.y = 1, .reach = 3});
    int xx = filtered(&c, step(&c, DO_MUL, gx, gx), DO_BOX, 1, PXF_BORDER_DEFAULT);
    int yy = filtered(&c, step(&c, DO_MUL, gy, gy), DO_BOX, 1, PXF_BORDER_DEFAULT);
    int xy = filtered(&c, step(&c, DO_MUL, gx, gy), DO_BOX, 1, PXF_BORDER_DEFAULT);
    int product = step(&c, DO_MUL, xx, yy);
    int determinant = step(&c, DO_SUB, product, step(&c, DO_MUL, xy, xy));
    int trace = step(&c, DO_SQUARE, step(&c, DO_ADD, xx, yy), 0);
    step(&c, DO_SUB, determinant, step(&c, DO_MUL, trace, pxf_case_number(c.program, 0.04)));
    judge(&c, *state);
}

static void an_unsharp_mask(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    chain c = chain_of(&random, SHAPE(PXF_U8, 261, 35, 3), CONTENT_TAME);
    int detail =
        step(&c, DO_SUB, c.input, filtered(&c, c.input, DO_GAUSSIAN, 3, PXF_BORDER_DEFAULT));
    step_with(&c, DO_CAST, step(&c, DO_ADD, c.input, detail), (pxf_oracle_options){.type = PXF_U8});
    judge(&c, *state);
}

static void an_opening(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    chain c = chain_of(&random, SHAPE(PXF_U8, 261, 35, 1), CONTENT_TAME);
    filtered(&c, filtered(&c, c.input, DO_ERODE, 2, PXF_BORDER_DEFAULT), DO_DILATE, 2,
             PXF_BORDER_DEFAULT);
    judge(&c, *state);
}

static void the_similarity_of_a_blurred_copy(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    chain c = chain_of(&random, SHAPE(PXF_U8, 141, 29, 3), CONTENT_TAME);
    step(&c, DO_SSIM, filtered(&c, c.input, DO_BOX, 1, PXF_BORDER_WRAP), c.input);
    judge(&c, *state);
}

/* ---- What a filter ends in ---- */

/* So few values make ties all over the image, and what a tile holds past its edge must not count.
 */
static void statistics_of_a_filter(void **state)
{
    static const pxf_oracle_op ends[] = {DO_ARGMIN,    DO_ARGMAX, DO_STATS,
                                         DO_HISTOGRAM, DO_MEDIAN, DO_EQUALIZE};
    static const pxf_oracle_op ops[] = {DO_ERODE, DO_GAUSSIAN, DO_MEDIAN_FILTER, DO_PYR_DOWN,
                                        DO_BOX};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < (int)(COUNT_OF(ends) * COUNT_OF(ops)); round++) {
        if (!pxf_case_tries(*state, round, round == 0 || round == 3 || round == 26))
            continue;
        pxf_shape shape = {PXF_U8, round % 4 ? 67 : 261, round % 4 ? 11 : 35,
                           round % 4 == 1 ? 3 : 1, 2};
        chain c = chain_of(&random, shape, CONTENT_TIED);
        step(&c, ends[round % COUNT_OF(ends)],
             filtered_somehow(&c, c.input, ops[round % COUNT_OF(ops)]), 0);
        judge(&c, *state);
    }
}

/* A crop of a filter has the pixels around it to go by, and a filter of a crop has only its border.
 */
static void crops_and_flips_on_either_side(void **state)
{
    static const pxf_oracle_options boxes[] = {{.x = 0, .y = 0, .width = 9, .height = 4},
                                               {.x = 1, .y = 1, .width = 33, .height = 7},
                                               {.x = 17, .y = 4, .width = 1, .height = 1},
                                               {.x = 30, .y = 6, .width = 5, .height = 3}};
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 8 * FILTERS; round++) {
        if (!pxf_case_tries(*state, round, round == 1 || round == 8 * 8 + 7))
            continue;
        chain c = chain_of(&random, SHAPE(round % 3 ? PXF_U8 : PXF_F32, 70, 18, 1), CONTENT_TAME);
        int image = c.input;
        if (round % 8 >= 4)
            image = step_with(&c, DO_CROP, step(&c, DO_FLIP_X, image, 0),
                              (pxf_oracle_options){.x = 1, .y = 1, .width = 69, .height = 17});
        pxf_oracle_op op = DO_GAUSSIAN + round / 8;
        pxf_oracle_options box = boxes[round % 4];
        image = filtered_somehow(&c, image, op);
        if (box.x == 30) { /* the far corner */
            box.x = c.program->nodes[image].value.shape.width - box.width;
            box.y = c.program->nodes[image].value.shape.height - box.height;
        }
        image = step_with(&c, DO_CROP, image, box);
        if (round % 5 == 0)
            step(&c, DO_FLIP_Y, image, 0);
        judge(&c, *state);
    }
}

static void a_filter_over_its_own_input(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (pxf_oracle_op op = DO_GAUSSIAN; op <= DO_EQUALIZE; op++) {
        if (op == DO_PYR_DOWN || !pxf_case_tries(*state, (int)op, op == DO_GAUSSIAN))
            continue;
        bool keeps_type = op < DO_CORRELATE || op == DO_EQUALIZE;
        chain c = chain_of(&random, SHAPE(keeps_type ? PXF_U8 : PXF_F32, 261, 35, 1), CONTENT_TAME);
        c.program->nodes[filtered_somehow(&c, c.input, op)].over = c.input;
        judge(&c, *state);
    }
}

/* ---- Settings ---- */

static void free_results(pxf_oracle_value results[PROGRAM_CAPACITY])
{
    for (int id = 0; id < PROGRAM_CAPACITY; id++)
        pxf_oracle_free(&results[id]);
}

typedef enum setting { SIGMA, MEASURED_SIGMA, KERNEL, FILL, SETTINGS } setting;

/* A filter of one image of samples, with the setting in proportion to `scale`. */
static pxf_program *program_with(setting which, double scale)
{
    pxf_test_random random = {1};
    chain c = chain_of(&random, (pxf_shape){PXF_F32, 37, 9, 1, 2}, CONTENT_TAME);
    pxf_program_node node = {.op = which == KERNEL ? DO_CORRELATE : DO_GAUSSIAN,
                             .operands = {c.input},
                             .options.reach = 4,
                             .stored = true};
    if (which == MEASURED_SIGMA || which == KERNEL) {
        pxf_shape shape =
            which == KERNEL ? SHAPE(PXF_F32, 3, 3, 1) : (pxf_shape){PXF_F32, 1, 1, 1, 2};
        int numbers = pxf_case_input(c.program, &random, shape, CONTENT_TIED);
        pxf_oracle_value *value = &c.program->nodes[numbers].value;
        for (int64_t i = 0; i < pxf_oracle_size(value); i++)
            value->samples[i] = (float)(scale * (double)(i + 1));
        value->kind = which == KERNEL ? PXF_LIST : PXF_IMAGE;
        node.operands[1] = which == KERNEL ? numbers : step(&c, DO_MAX, numbers, 0);
    } else {
        node.operands[1] = pxf_case_number(c.program, which == SIGMA ? scale : 2);
    }
    if (which == FILL) {
        node.options.border = PXF_BORDER_CONSTANT;
        node.operands[FILL_SLOT] = pxf_case_number(c.program, scale);
    }
    pxf_case_step(c.program, node);
    return c.program;
}

static void a_new_setting_compiles_nothing(void **state)
{
    static const double scales[] = {1.5, 0.7, 1, 0.01, 40, 1.5};
    for (setting which = SIGMA; which < SETTINGS; which++) {
        if (!pxf_case_tries(*state, (int)which, which != FILL))
            continue;
        pxf_program *program = program_with(which, scales[0]);
        pxf_program_instance *instance = pxf_program_instantiate(program, *state);
        assert_ok(pxf_prepare(instance->pipeline));
        uint64_t made = pxf_test_kernels_made(*state);
        for (size_t i = 1; i < COUNT_OF(scales); i++) {
            pxf_test_context("setting %d at %g", which, scales[i]);
            pxf_program *next = program_with(which, scales[i]);
            pxf_program_rebind(instance, next, *state);
            pxf_program_destroy(program);
            program = next;
            pxf_oracle_value results[PROGRAM_CAPACITY] = {0};
            assert_ok(pxf_program_run(instance, results));
            int last = program->last;
            assert_near(pxf_oracle_mismatch(&program->nodes[last].value, &results[last]), -1, 0);
            assert_near(pxf_test_kernels_made(*state), made, 0);
            free_results(results);
        }
        pxf_program_release(instance);
        pxf_program_destroy(program);
    }
}

static void a_range_for_each_image_cannot_be_pooled(void **state)
{
    pxf_value (*const scores[])(pxf_value, pxf_value, pxf_value,
                                const pxf_stat_params *) = {pxf_ssim, pxf_psnr};
    for (size_t i = 0; i < COUNT_OF(scores); i++) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_U8, 11, 11, 1, 2}, NUMBERS(1, 2));
        scores[i](a, a, pxf_max(a, NULL), &(pxf_stat_params){.pool = PXF_POOL_BATCH});
        assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "`data_range`", "`pool`");
        pxf_scene_close(&s);
    }
}

/* Fused, the blur can tell that floats made from bytes have no holes. Alone, it cannot. */
static void a_blur_with_a_fill_of_floats_that_have_no_holes(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (int round = 0; round < 24; round++) {
        if (!pxf_case_tries(*state, round, round < 2))
            continue;
        chain c = chain_of(&random, SHAPE(PXF_U8, 21, 13, 1), CONTENT_TAME);
        int floats = step_with(&c, DO_CAST, c.input,
                               (pxf_oracle_options){.type = round % 2 ? PXF_F32 : PXF_F64});
        pxf_program_node blur = {
            .op = round % 4 < 2 ? DO_GAUSSIAN : DO_BOX,
            .operands = {floats},
            .options = {.reach = 3 + round / 4, .border = PXF_BORDER_CONSTANT}};
        pxf_case_filter(c.program, &random, blur);
        judge(&c, *state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_border_inside_each_other),
        cmocka_unit_test(each_filter_of_each_other),
        cmocka_unit_test(a_blur_with_a_fill_of_floats_that_have_no_holes),
        cmocka_unit_test(corners_by_harris),
        cmocka_unit_test(an_unsharp_mask),
        cmocka_unit_test(an_opening),
        cmocka_unit_test(the_similarity_of_a_blurred_copy),
        cmocka_unit_test(statistics_of_a_filter),
        cmocka_unit_test(crops_and_flips_on_either_side),
        cmocka_unit_test(a_filter_over_its_own_input),
        cmocka_unit_test(a_new_setting_compiles_nothing),
        cmocka_unit_test(a_range_for_each_image_cannot_be_pooled),
    };
    return RUN_ON_DEVICES(tests);
}
