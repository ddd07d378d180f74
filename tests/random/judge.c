/* Judges a run of a program, so that tolerances never add up.
 *
 * It walks the nodes in order, with the exact bits that each must have had. Most come from the
 * oracle. Where an operation has a tolerance, such as exp or resize, they come from running that
 * one step on the CPU, once the oracle has accepted them. Where it is a float sum, they are what
 * the run itself reported, once accepted. Every device, fused or not, is held to those bits, and so
 * they all agree with each other. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random/program.h"

static void free_all(pxf_oracle_value values[PROGRAM_CAPACITY])
{
    for (int id = 0; id < PROGRAM_CAPACITY; id++)
        pxf_oracle_free(&values[id]);
}

static bool has_run(const pxf_program_instance *instance, pxf_oracle_value *results)
{
    pxf_status status = pxf_program_run(instance, results);
    if (status != PXF_OK)
        print_error("the run gave status %d: %s\n", status, pxf_last_error());
    return status == PXF_OK;
}

static void print_operands(const pxf_oracle_call *call, const pxf_oracle_value *result,
                           pxf_oracle_place place)
{
    bool is_remap = call && call->op == DO_REMAP; /* its positions are at that place, but not `a` */
    for (int slot = is_remap; call && (call->op <= DO_KEEP || is_remap) && slot < OPERAND_SLOTS;
         slot++) {
        const pxf_oracle_value *operand = call->operands[slot];
        if (operand &&
            (operand->shape.channels == 1 || operand->shape.channels == result->shape.channels))
            print_error("  operand %d is %.20Lg\n", slot, pxf_oracle_at(operand, place));
    }
}

static bool agrees(const char *what, int id, const pxf_oracle_call *call,
                   const pxf_oracle_value *expected, const pxf_oracle_value *actual)
{
    int64_t i = pxf_oracle_mismatch(expected, actual);
    if (i < 0)
        return true;
    pxf_oracle_place place = pxf_oracle_place_of(expected->shape, i / expected->entries);
    print_error("v%d %s: at (%" PRId64 ", %" PRId64 "), channel %" PRId64 ", image %" PRId64
                ", entry %" PRId64 " it is %.20Lg, not %.20Lg\n",
                id, what, place.x, place.y, place.channel, place.image, i % expected->entries,
                actual->samples[i], expected->samples[i]);
    if (expected->low && expected->low[i] <= expected->high[i])
        print_error("  from %.20Lg to %.20Lg would do\n", expected->low[i], expected->high[i]);
    print_operands(call, expected, place);
    return false;
}

static bool is_described_right(const pxf_program_instance *instance, int id)
{
    const pxf_oracle_value *value = &instance->program->nodes[id].value;
    pxf_value_info info;
    if (pxf_describe(instance->values[id], &info) != PXF_OK) {
        print_error("the engine refuses it: %s\n", pxf_last_error());
        return false;
    }
    pxf_meta meta;
    assert_int_equal(pxf_describe_meta(instance->values[id], &meta), PXF_OK);
    if ((meta.alpha == PXF_ALPHA_STRAIGHT) != value->straight) {
        print_error("v%d is described with alpha %s\n", id, pxf_alpha_name(meta.alpha));
        return false;
    }
    if (info.kind == value->kind && memcmp(&info.shape, &value->shape, sizeof info.shape) == 0 &&
        (info.kind == PXF_SUMMARY || info.entries == value->entries))
        return true;
    print_error("v%d is described as kind %d, %s %dx%d, %d channels, batch %d, %" PRId64
                " entries\n",
                id, info.kind, pxf_type_name(info.shape.type), info.shape.width, info.shape.height,
                info.shape.channels, info.shape.batch, info.entries);
    return false;
}

static int add_maximum(pxf_program *step, pxf_oracle_value pixels)
{
    int input = pxf_program_leaf(step, pixels);
    return pxf_program_add(step, (pxf_program_node){.op = DO_MAX, .operands = {input}});
}

/* A statistic with exactly these bits, which a sum on another device might not give: the maximum of
 * one pixel. For floats it is a ratio of two, since a maximum is never infinite, nor -0. */
static int add_frozen(pxf_program *step, const pxf_oracle_value *statistic)
{
    pxf_shape shape = statistic->shape;
    bool real = pxf_test_is_float(shape.type);
    pxf_oracle_value over = pxf_oracle_create(PXF_IMAGE, shape, 1);
    for (int64_t i = 0; i < pxf_oracle_size(&over); i++)
        over.samples[i] = pxf_oracle_at(statistic, pxf_oracle_place_of(shape, i));
    if (!real) {
        pxf_oracle_value counted = pxf_oracle_copy(&over);
        for (int64_t i = 0; i < pxf_oracle_size(&over); i++)
            counted.samples[i] = !isnan(statistic->samples[i]);
        pxf_program_node node = {.op = DO_MAX, .operands = {pxf_program_leaf(step, over)}};
        node.operands[MASK_SLOT] = pxf_program_leaf(step, counted);
        return pxf_program_add(step, node);
    }
    pxf_oracle_value under = pxf_oracle_copy(&over);
    for (int64_t i = 0; i < pxf_oracle_size(&over); i++) {
        long double x = over.samples[i];
        over.samples[i] = isinf(x) ? copysignl(1, x) : fabsl(x);
        under.samples[i] = isinf(x) ? 0 : copysignl(1, x);
    }
    pxf_program_node node = {.op = DO_DIV, .operands = {add_maximum(step, over)}};
    node.operands[1] = add_maximum(step, under);
    int ratio = pxf_program_add(step, node);
    return pxf_program_add(
        step, (pxf_program_node){.op = DO_CAST, .operands = {ratio}, .options.type = shape.type});
}

/* Copies a node into a step. Images become inputs. A statistic cannot, so it is computed again. */
static int copy_node(pxf_program *step, const pxf_program *program, int id, bool is_root,
                     const pxf_oracle_value *known, int *copies)
{
    pxf_program_node node = program->nodes[id];
    if (copies[id])
        return copies[id];
    node.stored = is_root && node.value.kind == PXF_IMAGE;
    node.over = 0;
    node.is_leaf |= !is_root && node.value.kind == PXF_IMAGE;
    node.value = pxf_oracle_copy(is_root ? &node.value : &known[id]);
    for (int slot = 0; slot < OPERAND_SLOTS; slot++)
        if (node.operands[slot])
            node.operands[slot] =
                node.is_leaf ? 0
                             : copy_node(step, program, node.operands[slot], false, known, copies);
    step->nodes[++step->last] = node;
    return copies[id] = step->last;
}

/* A program that does one operation on known operands, as its last node. */
static pxf_program *step_of(const pxf_program *program, int id, const pxf_oracle_value *known,
                            bool frozen)
{
    int copies[PROGRAM_CAPACITY] = {0};
    pxf_program *step = pxf_program_create(program->seed);
    for (int slot = 0; frozen && slot < OPERAND_SLOTS; slot++) {
        int operand = program->nodes[id].operands[slot];
        if (known[operand].kind == PXF_STATISTIC)
            copies[operand] = add_frozen(step, &known[operand]);
    }
    copy_node(step, program, id, true, known, copies);
    return step;
}

/* Narrows `expected` down to the bits that the CPU gives for this one step. */
static bool pin(const pxf_program *program, int id, const pxf_oracle_value *known,
                pxf_oracle_value *expected)
{
    pxf_oracle_call call = pxf_program_call(program, &program->nodes[id], known);
    pxf_program *step = step_of(program, id, known, true);
    pxf_program_instance *instance = pxf_program_instantiate(step, NULL);
    pxf_oracle_value results[PROGRAM_CAPACITY] = {0};
    bool right = has_run(instance, results) && agrees("is wrong as one step on the CPU", id, &call,
                                                      expected, &results[step->last]);
    if (right) {
        pxf_oracle_free(expected);
        *expected = pxf_oracle_copy(&results[step->last]);
        expected->straight = program->nodes[id].value.straight;
    }
    free_all(results);
    pxf_program_release(instance);
    pxf_program_destroy(step);
    return right;
}

static bool judge_node(const pxf_program *program, int id, const pxf_oracle_value *result,
                       pxf_oracle_value *known)
{
    const pxf_program_node *node = &program->nodes[id];
    if (node->is_leaf) {
        known[id] = pxf_oracle_copy(&node->value);
        return true;
    }
    pxf_oracle_call call = pxf_program_call(program, node, known);
    assert_true(pxf_oracle_evaluate(&call, &known[id]));
    if (known[id].low && (!pxf_oracle_is_sum(node->op) || node->options.axis) &&
        !pin(program, id, known, &known[id]))
        return false;
    if (!result->samples)
        return true;
    bool right = agrees("is wrong", id, &call, &known[id], result);
    pxf_oracle_free(&known[id]);
    known[id] = pxf_oracle_copy(result);
    known[id].straight = node->value.straight;
    return right;
}

/* It releases the instance. */
static bool judge_instance(pxf_program_instance *instance, pxf_oracle_value *known)
{
    const pxf_program *program = instance->program;
    pxf_oracle_value first[PROGRAM_CAPACITY] = {0};
    pxf_oracle_value second[PROGRAM_CAPACITY] = {0};
    bool right = has_run(instance, first) && has_run(instance, second);
    for (int id = 1; id <= program->last && right; id++)
        right = is_described_right(instance, id);
    for (int id = 1; id <= program->last && right; id++)
        right = judge_node(program, id, &first[id], known) &&
                agrees("changes in a second run", id, NULL, &first[id], &second[id]);
    if (!right)
        pxf_program_print(program);
    free_all(first);
    free_all(second);
    pxf_program_release(instance);
    return right;
}

static bool judge_step(const pxf_program *program, int id, const pxf_oracle_value *known,
                       pxf_device *device)
{
    pxf_program *step = step_of(program, id, known, false);
    pxf_oracle_value step_known[PROGRAM_CAPACITY] = {0};
    bool right = judge_instance(pxf_program_instantiate(step, device), step_known);
    if (!right)
        print_error("  That is v%d alone; the fused program was right.\n", id);
    free_all(step_known);
    pxf_program_destroy(step);
    return right;
}

/* Nothing that a pipeline worked out for its first run may go stale. */
static bool judge_rebound(const pxf_program *program, pxf_device *device)
{
    pxf_program *variant = pxf_program_vary(program);
    pxf_program_instance *instance = pxf_program_instantiate(variant, device);
    pxf_oracle_value values[PROGRAM_CAPACITY] = {0};
    bool right = has_run(instance, values);
    free_all(values);
    pxf_program_rebind(instance, program, device);
    right &= judge_instance(instance, values);
    if (!right) {
        print_error("  A new pipeline was right. This one was first run as:\n");
        pxf_program_print(variant);
    }
    free_all(values);
    pxf_program_destroy(variant);
    return right;
}

/* The engine refuses the program, names the operation, and writes nothing. */
static bool judge_refusal(const pxf_program *program, pxf_device *device)
{
    pxf_program_instance *instance = pxf_program_instantiate(program, device);
    pxf_status status = pxf_run(instance->pipeline, NULL);
    const char *message = pxf_pipeline_error(instance->pipeline);
    bool right =
        status == PXF_INVALID && strstr(message, pxf_oracle_name(program->nodes[program->last].op));
    for (int id = 1; id <= program->last && right; id++)
        if (instance->images[id].host.data && program->nodes[id].value.kind != PXF_LIST)
            right = pxf_test_image_untouched(&instance->images[id]);
    if (!right) {
        print_error("a mistake is not refused as it should be: status %d, \"%s\"\n", status,
                    message);
        pxf_program_print(program);
    }
    pxf_program_release(instance);
    return right;
}

bool pxf_program_judge(const pxf_program *program, pxf_device *device, bool thoroughly)
{
    pxf_oracle_value known[PROGRAM_CAPACITY] = {0};
    bool right = program->faulty ? judge_refusal(program, device)
                                 : judge_instance(pxf_program_instantiate(program, device), known);
    if (thoroughly && !program->faulty) {
        for (int id = 1; id <= program->last && right; id++)
            right = program->nodes[id].is_leaf || judge_step(program, id, known, device);
        right = right && judge_rebound(program, device);
    }
    if (!right)
        print_error("  That was seed %" PRIu64 ", on %s.\n\n", program->seed,
                    pxf_device_describe(device)->name);
    free_all(known);
    return right;
}
