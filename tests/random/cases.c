#include "random/cases.h"

#include "support/devices.h"

bool pxf_case_tries(const pxf_device *device, int round, bool chosen)
{
    return (chosen || pxf_test_is_thorough(device)) && pxf_test_in_shard((uint64_t)round);
}

/* The distance from a point off the centre, with slopes that differ by direction. */
static long double cone(pxf_shape shape, pxf_oracle_place place)
{
    int64_t dx = place.x - shape.width / 3, dy = place.y - shape.height / 3;
    return (long double)((dx < 0 ? -3 * dx : dx) + (dy < 0 ? -dy : 2 * dy) + place.channel);
}

static long double sample_of(pxf_test_random *random, pxf_shape shape, int64_t index,
                             pxf_case_content content)
{
    if (content == CONTENT_WILD && !pxf_test_one_in(random, 4))
        return pxf_test_wild_sample(random, shape.type);
    if (content == CONTENT_HOLED && pxf_test_one_in(random, 5))
        return pxf_test_is_float(shape.type) && pxf_test_one_in(random, 4) ? -INFINITY : NAN;
    if (content == CONTENT_TIED)
        return pxf_test_between(random, 0, 3);
    if (content == CONTENT_CONES)
        return cone(shape, pxf_oracle_place_of(shape, index));
    return pxf_test_tame_sample(random, shape.type);
}

int pxf_case_input(pxf_program *program, pxf_test_random *random, pxf_shape shape,
                   pxf_case_content content)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(&value); i++)
        value.samples[i] = pxf_test_round(shape.type, sample_of(random, shape, i, content));
    return pxf_program_leaf(program, value);
}

static int add_number(pxf_program *program, pxf_type type, double number)
{
    pxf_oracle_value value = pxf_oracle_create(PXF_NUMBERS, (pxf_shape){type, 1, 1, 1, 1}, 1);
    value.samples[0] = number;
    return pxf_program_leaf(program, value);
}

int pxf_case_number(pxf_program *program, double number)
{
    return add_number(program, PXF_F64, number);
}

int pxf_case_step(pxf_program *program, pxf_program_node node)
{
    int id = pxf_program_add(program, node);
    if (!id)
        FAIL("the oracle refuses this %s", pxf_oracle_name(node.op));
    return id;
}

static int add_kernel(pxf_program *program, pxf_test_random *random, int32_t side)
{
    int id = pxf_case_input(program, random, (pxf_shape){PXF_F32, side, side, 1, 1}, CONTENT_TAME);
    program->nodes[id].value.kind = PXF_LIST;
    return id;
}

int pxf_case_filter(pxf_program *program, pxf_test_random *random, pxf_program_node node)
{
    pxf_oracle_options *options = &node.options;
    int32_t radius = options->reach;
    if ((node.op == DO_GAUSSIAN || node.op == DO_BILATERAL) && !node.operands[1])
        node.operands[1] = pxf_case_number(program, 0.4 + radius / 2.0);
    if (node.op == DO_BILATERAL)
        node.operands[2] = pxf_case_number(program, 60);
    if ((node.op == DO_CORRELATE || node.op == DO_CONVOLVE) && !node.operands[1])
        node.operands[1] = add_kernel(program, random, 2 * radius + 1);
    if (node.op == DO_SOBEL) {
        options->reach = radius < 3 ? 2 * radius + 1 : 7;
        options->x = pxf_test_between(random, 0, 2);
        options->y = pxf_test_between(random, options->x == 0, 2);
    }
    if (!pxf_oracle_is_filter(node.op))
        options->border = PXF_BORDER_DEFAULT;
    if (options->border == PXF_BORDER_CONSTANT && !node.operands[FILL_SLOT] &&
        pxf_test_one_in(random, 2))
        node.operands[FILL_SLOT] = add_number(program, PXF_I64, 1);
    return pxf_case_step(program, node);
}

void pxf_case_judge(pxf_program *program, pxf_device *device)
{
    bool right = pxf_program_judge(program, device, false);
    pxf_program_destroy(program);
    assert_true(right);
}
