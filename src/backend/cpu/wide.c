/* A stage that does the same to each channel of packed pixels need not take them apart. It can run
 * one channel's program over rows that are as many times wider.
 *
 * This is superword-level parallelism. Starting from the sinks, the values that fill the channels
 * of a pixel are grouped into a pack, and so are their operands, down to loads and uniform values.
 * If the members of any pack are unlike, the stage keeps its channels apart instead. */
#include "backend/cpu/wide.h"

#include <stdlib.h>

#include "base/error.h"

typedef struct packer {
    const pxf_stage *stage;
    const pxf_loops *loops;
    pxf_cpu_wide *wide;
    int32_t capacity;
    /* Chains the packs that share a first member, starting from that member. 0 ends a chain. */
    pxf_ir_value *next;
} packer;

static const pxf_ir_instr *instr_of(const packer *p, pxf_ir_value value)
{
    return &p->stage->program.code[value];
}

static bool is_packed(const pxf_view *view, int32_t channels)
{
    return view->layout == PXF_VIEW_PACKED && view->channels == channels;
}

/* Gives PXF_IR_NONE if the wide program has grown too long to be worth running. */
static pxf_ir_value append(packer *p, pxf_ir_instr instr, const pxf_cpu_pack *pack)
{
    pxf_cpu_wide *wide = p->wide;
    if (wide->program.count == p->capacity)
        return PXF_IR_NONE;
    pxf_ir_value value = wide->program.count++;
    wide->program.code[value] = instr;
    wide->packs[value] = *pack;
    p->next[value] = p->next[pack->members[0]];
    p->next[pack->members[0]] = value;
    return value;
}

/* ---- Loads and uniform values ---- */

static pxf_ir_value pack_uniforms(packer *p, pxf_cpu_pack *pack)
{
    const pxf_ir_instr *first = instr_of(p, pack->members[0]);
    pxf_ir_instr instr = {
        .op = PXF_IR_CONST, .type = first->type, .args = {PXF_IR_NONE}, .origin = first->origin};
    pack->kind = PXF_PACK_PERIODIC;
    for (int channel = 1; channel < p->wide->channels; channel++)
        if (pack->members[channel] != pack->members[0])
            return append(p, instr, pack);
    return pack->members[0];
}

static pxf_ir_value pack_loads(packer *p, pxf_cpu_pack *pack, const pxf_ir_instr *load)
{
    const pxf_view *view = &p->stage->views[load->index];
    int channels = p->wide->channels, size = (int)pxf_type_size(view->type);
    int sources[PXF_MAX_CHANNELS];
    bool in_order = is_packed(view, channels);
    for (int channel = 0; channel < channels; channel++) {
        const pxf_ir_instr *member = instr_of(p, pack->members[channel]);
        if (!member->uniform && (member->op != PXF_IR_LOAD || member->index != load->index))
            return PXF_IR_NONE;
        sources[channel] = member->uniform ? -1 : member->channel;
        in_order &= sources[channel] == channel;
    }
    if (in_order)
        return append(p, *load, pack);

    if (!p->loops->shuffle || view->layout == PXF_VIEW_PLANAR || view->layout == PXF_VIEW_UNIFORM ||
        view->channels * size > PXF_SHUFFLE_BYTES || channels * size > PXF_SHUFFLE_BYTES)
        return PXF_IR_NONE;
    pack->kind = PXF_PACK_SHUFFLED;
    pack->forward = pxf_shuffle_of(sources, channels, size, view->channels * size);
    pack->mirrored = pxf_shuffle_of(sources, channels, size, -view->channels * size);
    return append(p, *load, pack);
}

/* ---- Arithmetic ---- */

static bool are_alike(const pxf_ir_instr *a, const pxf_ir_instr *b)
{
    bool shifts = a->op == PXF_IR_SHL || a->op == PXF_IR_SHR; /* by a count that must be uniform */
    return a->op == b->op && a->uniform == b->uniform && a->exact == b->exact &&
           a->index == b->index && a->channel == b->channel &&
           (!shifts || a->args[1] == b->args[1]);
}

/* A value that fills two channels would be computed twice, which is worth it only for
 * the conversion or comparison that turns a one-channel image into a weight or a mask. */
static bool repeats_work(const packer *p, const pxf_cpu_pack *pack, int channel)
{
    pxf_ir_op op = instr_of(p, pack->members[channel])->op;
    if (op == PXF_IR_CONVERT || (op >= PXF_IR_LT && op <= PXF_IR_WITHIN))
        return false;
    for (int earlier = 0; earlier < channel; earlier++)
        if (pack->members[earlier] == pack->members[channel])
            return true;
    return false;
}

static pxf_ir_value pack_values(packer *p, pxf_cpu_pack *pack);

static pxf_ir_value pack_arithmetic(packer *p, const pxf_cpu_pack *pack)
{
    pxf_ir_instr instr = *instr_of(p, pack->members[0]);
    for (int channel = 1; channel < p->wide->channels; channel++)
        if (!are_alike(&instr, instr_of(p, pack->members[channel])) ||
            repeats_work(p, pack, channel))
            return PXF_IR_NONE;
    for (int n = 0; n < 3 && instr.args[n] != PXF_IR_NONE; n++) {
        pxf_cpu_pack operand = {0};
        for (int channel = 0; channel < p->wide->channels; channel++)
            operand.members[channel] = instr_of(p, pack->members[channel])->args[n];
        instr.args[n] = pack_values(p, &operand);
        if (instr.args[n] == PXF_IR_NONE)
            return PXF_IR_NONE;
    }
    return append(p, instr, pack);
}

/* Gives the wide value that interleaves the pack's members, or PXF_IR_NONE if there can be none. */
static pxf_ir_value pack_values(packer *p, pxf_cpu_pack *pack)
{
    for (pxf_ir_value known = p->next[pack->members[0]]; known != 0; known = p->next[known])
        if (memcmp(p->wide->packs[known].members, pack->members, sizeof pack->members) == 0)
            return known;

    const pxf_ir_instr *varying = NULL;
    for (int channel = 0; channel < p->wide->channels; channel++) {
        const pxf_ir_instr *member = instr_of(p, pack->members[channel]);
        if (member->type != instr_of(p, pack->members[0])->type)
            return PXF_IR_NONE;
        varying = varying || member->uniform ? varying : member;
    }
    if (!varying)
        return pack_uniforms(p, pack);
    return varying->op == PXF_IR_LOAD ? pack_loads(p, pack, varying) : pack_arithmetic(p, pack);
}

/* ---- Stores ---- */

static bool pack_stores(packer *p)
{
    const pxf_store *stores = p->stage->stores, *end = stores + p->stage->store_count;
    for (const pxf_store *first = stores; first < end; first++) {
        if (first->channel != 0)
            continue;
        pxf_cpu_pack pack = {0};
        for (const pxf_store *store = stores; store < end; store++)
            if (store->view == first->view)
                pack.members[store->channel] = store->value;
        p->wide->stored[first->view] = pack_values(p, &pack);
        if (p->wide->stored[first->view] == PXF_IR_NONE)
            return false;
    }
    return true;
}

/* ---- Reductions ---- */

/* Packs the channels that reduction `first` pools, or else the inputs of as many reductions from
 * there on, one for each channel. Gives how many reductions that covers, or 0 if it cannot be done.
 */
static int32_t pack_reduction(packer *p, int32_t first)
{
    const pxf_reduction *own = &p->stage->reductions[first];
    int32_t channels = p->wide->channels, covered = own->input.count == 1 ? channels : 1;
    bool masked = own->input.masks[0] != PXF_IR_NONE;
    pxf_type type = instr_of(p, own->input.values[0])->type;
    if (own->input.count * covered != channels || first + covered > p->stage->reduction_count ||
        (covered > 1 &&
         (masked || !pxf_cpu_reduces_interleaved(p->loops, type, own->accumulators))))
        return 0;

    pxf_cpu_pack values = {0}, masks = {0};
    for (int32_t channel = 0; channel < channels; channel++) {
        const pxf_reduction *member = own + channel % covered;
        values.members[channel] = member->input.values[channel / covered];
        masks.members[channel] = member->input.masks[channel / covered];
        if (member->input.count != own->input.count || member->accumulators != own->accumulators ||
            member->input.pool_batch != own->input.pool_batch ||
            (masks.members[channel] != PXF_IR_NONE) != masked)
            return 0;
    }
    pxf_reduction_input *input = &p->wide->inputs[first];
    input->count = 1;
    input->values[0] = pack_values(p, &values);
    input->masks[0] = masked ? pack_values(p, &masks) : PXF_IR_NONE;
    return input->values[0] == PXF_IR_NONE || (masked && input->masks[0] == PXF_IR_NONE) ? 0
                                                                                         : covered;
}

static bool pack_reductions(packer *p)
{
    for (int32_t first = 0, covered; first < p->stage->reduction_count; first += covered)
        if ((covered = pack_reduction(p, first)) == 0)
            return false;
    return true;
}

/* ---- The stage ---- */

/* The channels of the first view that is stored or, if there is none, loaded; otherwise 1. */
static int32_t leading_channels(const pxf_stage *stage)
{
    if (stage->store_count > 0)
        return stage->views[stage->stores[0].view].channels;
    for (int32_t i = 0; i < stage->program.count; i++) {
        const pxf_ir_instr *instr = &stage->program.code[i];
        if (instr->op == PXF_IR_LOAD && !instr->uniform)
            return stage->views[instr->index].channels;
    }
    return 1;
}

/* How many channels to walk as one. Every stored view must have that many, packed. */
static int32_t wide_channels(const pxf_stage *stage)
{
    if (stage->positional || stage->histogram_count > 0 || stage->drawing)
        return 1;
    int32_t channels = leading_channels(stage);
    for (int32_t i = 0; i < stage->store_count; i++)
        if (!is_packed(&stage->views[stage->stores[i].view], channels))
            return 1;
    return channels <= PXF_MAX_CHANNELS ? channels : 1;
}

pxf_status pxf_cpu_widen(const pxf_stage *stage, const pxf_loops *loops, pxf_cpu_wide *wide)
{
    wide->channels = wide_channels(stage);
    if (wide->channels == 1)
        return PXF_OK;

    size_t count = (size_t)stage->program.count, capacity = 2 * count;
    packer p = {stage, loops, wide, (int32_t)capacity, calloc(capacity, sizeof *p.next)};
    wide->program = (pxf_ir_program){calloc(capacity, sizeof(pxf_ir_instr)), (int32_t)count};
    wide->packs = calloc(capacity, sizeof *wide->packs);
    wide->stored = calloc((size_t)stage->view_count, sizeof *wide->stored);
    wide->inputs = calloc((size_t)stage->reduction_count + 1, sizeof *wide->inputs);
    bool allocated = wide->inputs && p.next && wide->program.code && wide->packs && wide->stored;
    if (allocated) {
        memcpy(wide->program.code, stage->program.code, count * sizeof(pxf_ir_instr));
        if (!pack_stores(&p) || !pack_reductions(&p))
            wide->channels = 1;
    }
    free(p.next);
    return allocated ? PXF_OK : PXF_OUT_OF_MEMORY();
}

void pxf_cpu_wide_free(pxf_cpu_wide *wide)
{
    free(wide->program.code);
    free(wide->packs);
    free(wide->stored);
    free(wide->inputs);
}
