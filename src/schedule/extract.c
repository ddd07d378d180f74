/* Copying a value from the IR graph into a stage, with all that it needs, back to loads and tiles.
 * Any value can be computed at any position, so the scheduler's choices decide only the speed. */
#include "ir/network.h"
#include "schedule/builder_state.h"

/* Another value at the same site. */
static pxf_ir_value extract_beside(pxf_builder *builder, pxf_use_site site, pxf_ir_value value)
{
    site.value = value;
    return value == PXF_IR_NONE ? PXF_IR_NONE : pxf_extract(builder, site);
}

static pxf_ir_value emit_select(pxf_builder *builder, const pxf_use_site *site,
                                pxf_ir_value condition, pxf_ir_value a, pxf_ir_value b)
{
    pxf_built_instr select =
        pxf_builder_instr(PXF_IR_SELECT, pxf_site_node(builder, site)->type, condition, a);
    select.args[2] = b;
    return pxf_builder_emit(builder, site, select);
}

static pxf_ir_value emit_fold(pxf_builder *builder, const pxf_use_site *site, int32_t loop,
                              pxf_fold fold, pxf_ir_value sample, pxf_ir_value b)
{
    pxf_built_instr instr =
        pxf_builder_instr(PXF_IR_FOLD, pxf_site_node(builder, site)->type, sample, b);
    instr.index = loop;
    instr.channel = (int32_t)fold.combiner;
    instr.constant.i = fold.highest_rank;
    return pxf_builder_emit(builder, site, instr);
}

/* The value at `inner`, computed only where `unless` is false. Elsewhere it is arbitrary. */
static pxf_ir_value extract_in_branch(pxf_builder *builder, const pxf_use_site *site,
                                      pxf_use_site inner, pxf_ir_value unless, pxf_guard guard)
{
    pxf_built_loop branch = {site->program,
                             {1, 1},
                             pxf_site_loop(builder, site),
                             .unless = unless,
                             .count = PXF_IR_NONE};
    if (guard != PXF_UNGUARDED) {
        branch.depth = builder->scheduler->values[site->value].loop_depth;
        branch.guard = guard;
        branch.outer_branch = site->branch;
    }
    inner.branch = pxf_builder_loop(builder, branch);
    return emit_fold(builder, site, inner.branch, (pxf_fold){.combiner = PXF_COMBINE_ONLY},
                     pxf_extract(builder, inner), PXF_IR_NONE);
}

static pxf_ir_value extract_branch(pxf_builder *builder, const pxf_use_site *site)
{
    const pxf_ir_value *args = pxf_site_node(builder, site)->args;
    if (pxf_drops_shortcut(builder->scheduler, pxf_site_node(builder, site)))
        return extract_beside(builder, *site, args[2]);
    pxf_ir_value condition = extract_beside(builder, *site, args[0]);
    pxf_ir_value usual = extract_beside(builder, *site, args[1]);
    pxf_use_site rare = *site;
    rare.value = args[2];
    return emit_select(builder, site, condition, usual,
                       extract_in_branch(builder, site, rare, condition, PXF_UNGUARDED));
}

static pxf_ir_value emit_not(pxf_builder *builder, const pxf_use_site *site, pxf_ir_value truth)
{
    pxf_built_instr yes = pxf_builder_instr(PXF_IR_CONST, PXF_BOOL, PXF_IR_NONE, PXF_IR_NONE);
    yes.constant.i = true;
    return pxf_builder_emit(
        builder, site,
        pxf_builder_instr(PXF_IR_XOR, PXF_BOOL, truth, pxf_builder_emit(builder, site, yes)));
}

/* A select with one side or both in a branch; see guards.c. Back ends expect the value of a branch
 * to be the last operand of the select after it, so the sides may be swapped. */
static pxf_ir_value extract_skipping(pxf_builder *builder, const pxf_use_site *site)
{
    const pxf_ir_node *node = pxf_site_node(builder, site);
    pxf_ir_value condition = extract_beside(builder, *site, node->args[0]);
    pxf_ir_value unless = condition, sides[2];
    int last = 1;
    for (int side = 0; side < 2; side++) {
        pxf_guard guard = pxf_skipped_side(builder->scheduler, node, side);
        pxf_use_site inner = *site;
        inner.value = node->args[1 + side];
        if (guard == PXF_UNGUARDED) {
            sides[side] = pxf_extract(builder, inner);
            continue;
        }
        unless = side == 0 ? emit_not(builder, site, condition) : condition;
        sides[side] = extract_in_branch(builder, site, inner, unless, guard);
        last = side;
    }
    return emit_select(builder, site, unless, sides[!last], sides[last]);
}

static pxf_ir_value extract_read(pxf_builder *builder, const pxf_use_site *site)
{
    const pxf_value_note *notes = builder->scheduler->values;
    pxf_ir_value tiled =
        notes[site->value].from_tile ? pxf_read_from_tile(builder, site) : PXF_IR_NONE;
    if (tiled != PXF_IR_NONE)
        return tiled;

    pxf_ir_value outside;
    pxf_use_site inner = pxf_site_through(builder, site, &outside);
    if (outside == PXF_IR_NONE)
        return pxf_extract(builder, inner);
    bool costly = notes[inner.value].taps > 1 && notes[inner.value].stored_at >= builder->level;
    pxf_ir_value sample = costly ? extract_in_branch(builder, site, inner, outside, PXF_UNGUARDED)
                                 : pxf_extract(builder, inner);
    return emit_select(builder, site, outside,
                       extract_beside(builder, *site, pxf_site_node(builder, site)->args[1]),
                       sample);
}

static pxf_ir_value extract_fold(pxf_builder *builder, const pxf_use_site *site)
{
    const pxf_ir_node *node = pxf_site_node(builder, site);
    pxf_fold fold = builder->scheduler->ir->folds.items[node->index];
    pxf_built_loop loop = {site->program,
                           {fold.taps[0], fold.taps[1]},
                           pxf_site_loop(builder, site),
                           PXF_IR_NONE,
                           extract_beside(builder, *site, node->args[2]),
                           {site->at[0], site->at[1], site->at[2], site->at[3]},
                           builder->scheduler->values[site->value].loop_depth,
                           .guessed_bits = 0};
    if (fold.combiner == PXF_COMBINE_RANK && !pxf_rank_is_sorted(fold.taps))
        loop.guessed_bits = 8 * (int32_t)pxf_type_size(node->type);
    pxf_use_site body = *site;
    body.loop = pxf_builder_loop(builder, loop);
    pxf_ir_value sample = extract_beside(builder, body, node->args[0]);
    return emit_fold(builder, site, body.loop, fold, sample,
                     extract_beside(builder, body, node->args[1]));
}

void pxf_convert_bf16_by_call(const pxf_ir_graph *ir, const pxf_ir_node *node,
                              pxf_built_instr *instr)
{
    if (node->op != PXF_IR_CONVERT ||
        (node->type != PXF_BF16 && ir->values.items[node->args[0]].type != PXF_BF16))
        return;
    instr->op = PXF_IR_CALL;
    instr->index = node->type == PXF_BF16 ? PXF_ROUTINE_f32_to_bf16 : PXF_ROUTINE_bf16_to_f32;
    instr->exact = false;
}

/* A param that is converted to f32 is rounded on the host. As a kernel argument it then needs no
 * register. Left to itself, a GPU's compiler would convert it again at every pixel, to save one. */
static pxf_ir_value extract_rounded_param(pxf_builder *builder, const pxf_use_site *site,
                                          const pxf_ir_node *param)
{
    pxf_built_instr instr = pxf_builder_instr(PXF_IR_PARAM, PXF_F32, PXF_IR_NONE, PXF_IR_NONE);
    instr.index = pxf_builder_param(builder, param->index, 0);
    if (instr.index >= 0)
        builder->params.items[instr.index].rounded = param->type;
    return pxf_builder_emit(builder, site, instr);
}

static pxf_ir_value extract_anew(pxf_builder *builder, const pxf_use_site *site)
{
    const pxf_ir_node *node = pxf_site_node(builder, site);
    const pxf_value_note *note = &builder->scheduler->values[site->value];
    if (note->stored_at < builder->level)
        return pxf_site_load(builder, site, note->buffer, 0);
    pxf_ir_value tiled = note->shares_tile ? pxf_centre_from_tile(builder, site) : PXF_IR_NONE;
    if (tiled != PXF_IR_NONE)
        return tiled;

    if (node->op == PXF_IR_LOAD)
        return pxf_site_load(builder, site, node->index, node->channel);
    const pxf_ir_node *nodes = builder->scheduler->ir->values.items;
    if (node->op == PXF_IR_CONVERT && node->type == PXF_F32 &&
        nodes[node->args[0]].op == PXF_IR_PARAM)
        return extract_rounded_param(builder, site, &nodes[node->args[0]]);
    if (node->op == PXF_IR_COORD)
        return pxf_site_coordinate(builder, site, node->index);
    if (node->op == PXF_IR_READ)
        return extract_read(builder, site);
    if (node->op == PXF_IR_SLICE)
        return pxf_extract(builder, pxf_site_through_slice(builder, site));
    if (node->op == PXF_IR_FOLD)
        return extract_fold(builder, site);
    if (node->op == PXF_IR_BRANCH)
        return extract_branch(builder, site);
    if (pxf_skipped_side(builder->scheduler, node, 0) ||
        pxf_skipped_side(builder->scheduler, node, 1))
        return extract_skipping(builder, site);

    pxf_built_instr instr = pxf_builder_instr(node->op, node->type, PXF_IR_NONE, PXF_IR_NONE);
    for (int i = 0; i < 3; i++)
        instr.args[i] = extract_beside(builder, *site, node->args[i]);
    instr.index =
        node->op == PXF_IR_PARAM ? pxf_builder_param(builder, node->index, 0) : node->index;
    instr.constant = node->constant;
    instr.exact = pxf_ir_is_exact(builder->scheduler->ir, node);
    pxf_convert_bf16_by_call(builder->scheduler->ir, node, &instr);
    return pxf_builder_emit(builder, site, instr);
}

/* The scheduler stores enough values to keep this recursion to the depth of one stage. */
pxf_ir_value pxf_extract(pxf_builder *builder, pxf_use_site site)
{
    if (builder->scheduler->failed)
        return 0;
    site = pxf_site_reduced(pxf_site_node(builder, &site), site);
    /* What is also wanted outside a guarded branch is computed there, once. */
    while (pxf_branch_is_guarded(builder, site.branch) &&
           builder->loops.items[site.branch].guard != builder->scheduler->values[site.value].guard)
        site.branch = builder->loops.items[site.branch].outer_branch;
    int32_t known = PXF_FIND(&builder->extracted_index, builder->extracted, &site, sizeof site);
    if (known >= 0)
        return builder->extracted.items[known].instr;
    pxf_ir_value instr = extract_anew(builder, &site);
    known =
        pxf_builder_checked(builder, PXF_PUSH(builder->extracted, (pxf_extracted){site, instr}));
    if (known >= 0 && !pxf_index_add(&builder->extracted_index, &site, sizeof site, known))
        builder->scheduler->failed = true;
    return instr;
}

pxf_ir_value pxf_builder_value(pxf_builder *builder, pxf_ir_value value)
{
    if (value == PXF_IR_NONE)
        return PXF_IR_NONE;
    pxf_ir_value instr = pxf_extract(builder, pxf_site_at_pixel(value, PXF_ROOT));
    return builder->scheduler->failed ? 0 : builder->code.items[instr].number;
}

/* Such a node wants its operand at another site than its own. */
static bool moves(const pxf_ir_node *node)
{
    return node->op == PXF_IR_READ || node->op == PXF_IR_SLICE;
}

static pxf_ir_value missing_operand(const pxf_builder *builder, pxf_ir_value v)
{
    const pxf_ir_node *nodes = builder->scheduler->ir->values.items;
    for (int i = 0; i < 3 && nodes[v].args[i] != PXF_IR_NONE && !moves(&nodes[v]); i++) {
        pxf_ir_value operand = nodes[v].args[i];
        pxf_use_site site = pxf_site_reduced(&nodes[operand], pxf_site_at_pixel(operand, PXF_ROOT));
        if (PXF_FIND(&builder->extracted_index, builder->extracted, &site, sizeof site) < 0)
            return operand;
    }
    return PXF_IR_NONE;
}

/* A host stage materialises nothing, so its chains can be too long for recursion. This extracts
 * operands first, with a stack of its own. */
static pxf_ir_value extract_uniform(pxf_builder *builder, pxf_ir_value value)
{
    pxf_ir_value made = 0;
    builder->pending.count = 0;
    pxf_builder_checked(builder, PXF_PUSH(builder->pending, value));
    while (builder->pending.count > 0 && !builder->scheduler->failed) {
        pxf_ir_value operand =
            missing_operand(builder, builder->pending.items[builder->pending.count - 1]);
        if (operand != PXF_IR_NONE)
            pxf_builder_checked(builder, PXF_PUSH(builder->pending, operand));
        else
            made = pxf_builder_value(builder, builder->pending.items[--builder->pending.count]);
    }
    return made;
}

void pxf_builder_add_slot(pxf_builder *builder, pxf_ir_value value)
{
    pxf_store store = {-1, builder->stores.count, extract_uniform(builder, value)};
    pxf_builder_checked(builder, PXF_PUSH(builder->stores, store));
}
