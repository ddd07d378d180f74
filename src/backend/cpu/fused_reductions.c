/* Reductions that take the two operands of their samples, which then never go through a register.
 */
#include "backend/cpu/fuse.h"
#include "backend/cpu/reduction.h"

static pxf_ir_op difference_in(pxf_type type)
{
    return pxf_type_is_float(type) ? PXF_IR_SUB : PXF_IR_ABSDIFF;
}

/* The difference of f32s or of u8s that `value` is the square of, or NULL. */
static const pxf_ir_instr *squared_difference(const pxf_ir_program *program,
                                              const pxf_ir_instr *value)
{
    if (value->op != PXF_IR_MUL || value->args[0] != value->args[1])
        return NULL;
    const pxf_ir_instr *root = &program->code[value->args[0]];
    if (value->type == PXF_F32)
        return root->op == PXF_IR_SUB ? root : NULL;
    if (value->type != PXF_U16 || root->op != PXF_IR_CONVERT)
        return NULL;
    root = &program->code[root->args[0]];
    return root->op == PXF_IR_ABSDIFF && root->type == PXF_U8 ? root : NULL;
}

/* Whether the samples are a < b of f32s, and the mask is that a is finite. */
static bool compares_finite(const pxf_ir_instr *code, const pxf_cpu_step *step)
{
    const pxf_ir_instr *value = &code[step->args[0]], *mask = &code[step->args[1]];
    return value->op == PXF_IR_LT && pxf_cpu_tests_for_holes(code, mask) &&
           mask->args[0] == value->args[0];
}

/* Whether the samples are a - b of f32s, and the mask is that one of those is finite. It then drops
 * only samples that are holes. */
static bool masks_holes(const pxf_ir_instr *code, const pxf_cpu_step *step)
{
    const pxf_ir_instr *value = &code[step->args[0]], *mask = &code[step->args[1]];
    return value->op == PXF_IR_SUB && pxf_cpu_tests_for_holes(code, mask) &&
           (mask->args[0] == value->args[0] || mask->args[0] == value->args[1]);
}

static void take_operands(pxf_cpu_step *step, const pxf_ir_instr *of, const char *name)
{
    step->action = pxf_cpu_reduce_difference;
    step->name = name;
    step->args[0] = of->args[0];
    step->args[1] = of->args[1];
    step->arg_count = 2;
}

/* The test's operands follow those of the difference. */
static void take_operands_and_test(pxf_cpu_step *step, const pxf_ir_instr *code)
{
    const pxf_ir_instr *test = &code[step->args[1]];
    take_operands(step, &code[step->args[0]], "reduce the difference");
    for (int n = 0; n < 3; n++)
        step->args[step->arg_count++] = test->args[n];
}

static void take_factors(pxf_cpu_step *step, const pxf_ir_instr *product)
{
    step->action = pxf_cpu_reduce_product;
    step->name = "reduce the product";
    step->args[2] = step->args[1];
    step->args[0] = product->args[0];
    step->args[1] = product->args[1];
    step->arg_count++;
}

void pxf_cpu_fuse_reduction(const pxf_cpu_plan *plan, const pxf_ir_program *program,
                            pxf_cpu_step *step)
{
    const pxf_reduction *reduction = &plan->stage->reductions[step->index];
    const pxf_ir_instr *value = &program->code[step->args[0]];
    u32 set = reduction->accumulators & ~(u32)(ACC_COUNT | ACC_INTEGERS);
    bool is_masked = step->arg_count > 1;
    if (plan->wide.channels > reduction->input.count) /* it is interleaved */
        return;
    if (is_masked && set == ACC_EXACT_SUM && compares_finite(program->code, step))
        take_operands(step, value, "reduce the comparison");
    else if (is_masked && (set & ~(u32)ACC_HOLES) == ACC_SQUARES &&
             masks_holes(program->code, step))
        take_operands_and_test(step, program->code);
    else if (!is_masked && set == ACC_SQUARES && value->op == difference_in(value->type) &&
             plan->loops->squared_distance[value->type])
        take_operands(step, value, "reduce the difference");
    else if (!is_masked && (set == ACC_SUM || set == ACC_EXACT_SUM) &&
             squared_difference(program, value))
        take_operands(step, squared_difference(program, value), "reduce the squared difference");
    else if (set == ACC_SUM && value->op == PXF_IR_MUL && value->type == PXF_F32)
        take_factors(step, value);
}

/* Counts the finite a's, and those under b. Only a ragged end is left for the plain loop. */
static void accumulate_below(input_chunk p, const f32 *b)
{
    const f32 *a = (const f32 *)p.samples;
    int count = p.machine->chunk.count, whole = count / PXF_BLOCK;
    pxf_blocks blocks =
        whole == p.blocks ? pxf_cpu_step_blocks(p.machine) : pxf_plain_blocks(whole);
    int below = 0, finite = p.machine->loops->count_below(a, b, blocks, &below);
    for (int i = whole * PXF_BLOCK; i < count; i++) {
        finite += isfinite(a[i]) != 0;
        below += isfinite(a[i]) && a[i] < b[i];
    }
    p.into->part.count += finite;
    p.into->part.exact_sum += (u64)below;
    merge_if_long(&p);
}

/* Adds a whole chunk to the one sum that the reduction has. Tells whether it had no holes. */
static bool sum_squared_differences(const input_chunk *p, pxf_type operands, const void *b)
{
    const pxf_loops *loops = p->machine->loops;
    reduction_state *into = p->into;
    pxf_squared_distance *loop =
        p->set & ACC_SUM ? loops->rounded_squared_distance : loops->squared_distance[operands];
    Number sum = loop(p->samples, b, pxf_cpu_step_blocks(p->machine));
    if (is_short(operands))
        *(p->set & ACC_SQUARES ? &into->exact_squares : &into->part.exact_sum) += (u64)sum.i;
    else if (isfinite(sum.f))
        *(p->set & ACC_SQUARES ? &into->sums.squares : &into->sums.sum) += sum.f;
    else
        return false;
    into->part.count += p->machine->chunk.count;
    merge_if_long(p);
    return true;
}

/* A chunk with a ragged end or with holes has its samples computed first, as usual. */
void pxf_cpu_reduce_difference(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_loops *loops = machine->loops;
    input_chunk p = chunk_of(step, machine);
    const char *b = machine->values[step->args[1]].at;
    if (p.type == PXF_BOOL) {
        accumulate_below(p, (const f32 *)b);
        return;
    }
    bool are_squares = !(p.set & ACC_SQUARES);
    pxf_type operands = are_squares && p.type == PXF_U16 ? PXF_U8 : p.type;
    if (machine->chunk.count % PXF_BLOCK == 0 && !p.into->sums.expects_holes &&
        sum_squared_differences(&p, operands, b))
        return;

    char *samples = spare(machine, SPARE_DIFFERENCE);
    loops->primitives[difference_in(operands)][operands](samples, machine->values, step->args,
                                                         pxf_cpu_step_blocks(machine));
    if (are_squares) {
        static const int32_t twice[] = {0, 0};
        const pxf_cpu_operand differences = {samples, (int)pxf_type_size(operands) * PXF_BLOCK};
        samples = spare(machine, SPARE_CONVERTED);
        (operands == PXF_U8 ? loops->widening : loops->primitives)[PXF_IR_MUL][operands](
            samples, &differences, twice, pxf_plain_blocks(p.blocks));
    }
    u8 *mask = step->arg_count > 2 ? spare(machine, SPARE_CONVERTED) : NULL;
    if (mask)
        loops->primitives[PXF_IR_WITHIN][PXF_F32](mask, machine->values, step->args + 2,
                                                  pxf_plain_blocks(p.blocks));
    p.samples = samples;
    pxf_cpu_accumulate(&p, mask);
}

/* The loop takes a mask as it is. Only a ragged end is left for the plain one. */
void pxf_cpu_reduce_product(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    reduction_state *into = state_of(machine, step->index);
    const f32 *a = (const f32 *)machine->values[step->args[0]].at;
    const f32 *b = (const f32 *)machine->values[step->args[1]].at;
    const u8 *mask = step->arg_count > 2 ? (const u8 *)machine->values[step->args[2]].at : NULL;
    int count = machine->chunk.count, whole = count / PXF_BLOCK;
    pxf_blocks blocks =
        whole == machine->chunk.blocks ? pxf_cpu_step_blocks(machine) : pxf_plain_blocks(whole);
    into->part.count += machine->loops->sum_products(a, b, mask, blocks, &into->sums.sum);
    for (int i = whole * PXF_BLOCK; i < count; i++) {
        bool counts = isfinite(a[i] * b[i]) && (!mask || mask[i]);
        into->sums.sum += counts ? a[i] * b[i] : 0;
        into->part.count += counts;
    }
    if (into->part.count >= FLOAT_PART_SAMPLES)
        pxf_cpu_merge_part(into, PXF_F32,
                           machine->plan->stage->reductions[step->index].accumulators);
}
