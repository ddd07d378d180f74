/* A stage that does the same to each channel of packed pixels need not take them apart. It can run
 * one channel's program over rows that are as many times wider.
 *
 * This is superword-level parallelism. Starting from the sinks, the values that fill the channels
 * of a pixel are grouped into a pack, and so are their operands, down to loads and uniform values.
 * If the members of any pack are unlike, the stage keeps its channels apart instead. */
#include "backend/cpu/wide.h"

#include <stdlib.h>

#include "backend/cpu/code.h"
#include "base/error.h"

/* Packs one program. Those of the stage and its tiles are side by side, the stage's first. */
typedef struct packer {
    const pxf_stage *stage;
    const pxf_loops *loops;
    pxf_cpu_wide *wide;
    int32_t tile;            /* or PXF_ROOT */
    pxf_ir_program *program; /* the wide one */
    pxf_cpu_pack *packs;
    int32_t capacity;
    /* Chains the packs that share a first member, starting from that member. 0 ends a chain. */
    pxf_ir_value *next;
} packer;

static const pxf_ir_instr *instr_of(const packer *p, pxf_ir_value value)
{
    return &p->program->code[value];
}

static bool is_packed(const pxf_view *view, int32_t channels)
{
    return view->layout == PXF_VIEW_PACKED && view->channels == channels;
}

/* Gives PXF_IR_NONE if the wide program has grown too long to be worth running. */
static pxf_ir_value append(packer *p, pxf_ir_instr instr, const pxf_cpu_pack *pack)
{
    if (p->program->count == p->capacity)
        return PXF_IR_NONE;
    pxf_ir_value value = p->program->count++;
    p->program->code[value] = instr;
    p->packs[value] = *pack;
    p->next[value] = p->next[pack->members[0]];
    p->next[pack->members[0]] = value;
    return value;
}

/* ---- Loads and uniform values ---- */

static bool is_one_value(const packer *p, const pxf_cpu_pack *pack)
{
    for (int channel = 1; channel < p->wide->channels; channel++)
        if (pack->members[channel] != pack->members[0])
            return false;
    return true;
}

static pxf_ir_value pack_uniforms(packer *p, pxf_cpu_pack *pack)
{
    const pxf_ir_instr *first = instr_of(p, pack->members[0]);
    pxf_ir_instr instr = {.op = PXF_IR_CONST,
                          .type = first->type,
                          .args = {PXF_IR_NONE, PXF_IR_NONE, PXF_IR_NONE},
                          .map = -1,
                          .loop = -1,
                          .origin = first->origin};
    pack->kind = PXF_PACK_PERIODIC;
    return is_one_value(p, pack) ? pack->members[0] : append(p, instr, pack);
}

/* Whether a mapped load takes whole rows, as a slice along y or a broadcast row does. */
static bool only_picks_rows(const packer *p, const pxf_ir_instr *load)
{
    const pxf_stage_map *map = &p->stage->maps[load->map];
    return pxf_cpu_loads_along_rows(p->stage, load) && pxf_axis_is_own(&map->axes[0], 0) &&
           !map->axes[1].tap && !pxf_map_hops(map) && pxf_channel_operand(load) == PXF_IR_NONE;
}

static bool is_shuffled(const packer *p, int32_t view)
{
    for (pxf_ir_value value = 0; value < p->program->count; value++)
        if (p->packs[value].kind == PXF_PACK_SHUFFLED && instr_of(p, value)->index == view)
            return true;
    return false;
}

static pxf_ir_value pack_loads(packer *p, pxf_cpu_pack *pack, const pxf_ir_instr *load)
{
    const pxf_view *view = &p->stage->views[load->index];
    int channels = p->wide->channels, size = (int)pxf_type_size(view->type);
    int sources[PXF_FEW_CHANNELS];
    bool in_order = is_packed(view, channels) ||
                    (pxf_cpu_transposes(p->stage, load->index) && view->channels == channels &&
                     view->column_major == channels * size);
    /* The weight of a row, or of a tap, can serve all channels. */
    if (load->map >= 0 && !only_picks_rows(p, load))
        return pxf_cpu_is_flat_load(p->stage, load) && is_one_value(p, pack) ? pack->members[0]
                                                                             : PXF_IR_NONE;
    for (int channel = 0; channel < channels; channel++) {
        const pxf_ir_instr *member = instr_of(p, pack->members[channel]);
        if (!member->uniform && (member->op != PXF_IR_LOAD || member->index != load->index ||
                                 member->map != load->map || member->loop != load->loop))
            return PXF_IR_NONE;
        sources[channel] = member->uniform ? -1 : member->channel;
        in_order &= sources[channel] == channel;
    }
    if (in_order)
        return append(p, *load, pack);

    if (!p->loops->shuffle || load->map >= 0 || view->layout == PXF_VIEW_PLANAR ||
        view->layout == PXF_VIEW_UNIFORM || view->channels * size > PXF_SHUFFLE_BYTES ||
        channels * size > PXF_SHUFFLE_BYTES)
        return PXF_IR_NONE;
    if (is_shuffled(p, load->index)) /* channels that mix are better taken apart, once */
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
           a->index == b->index && a->channel == b->channel && a->loop == b->loop &&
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
    if (instr.op == PXF_IR_COORD || instr.op == PXF_IR_GATHER || instr.op == PXF_IR_TAP ||
        (instr.op == PXF_IR_FOLD && instr.combiner == PXF_COMBINE_ONLY))
        return PXF_IR_NONE;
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

/* ---- Tiles ---- */

/* The members' values, or their fills, as a pack of the tile that they read. */
static pxf_ir_value pack_in_tile(packer *p, const pxf_cpu_pack *reads, bool fills)
{
    int32_t tile = instr_of(p, reads->members[0])->index;
    pxf_cpu_pack pack = {0};
    for (int channel = 0; channel < p->wide->channels; channel++) {
        pxf_tile_value value =
            p->stage->tiles[tile].values[instr_of(p, reads->members[channel])->channel];
        pack.members[channel] = fills ? value.fill : value.value;
        if (pack.members[channel] == PXF_IR_NONE)
            return PXF_IR_NONE;
    }
    return pack_values(p + (tile - p->tile), &pack);
}

static pxf_ir_value pack_tile_reads(packer *p, const pxf_cpu_pack *pack)
{
    pxf_ir_instr read = *instr_of(p, pack->members[0]);
    for (int channel = 0; channel < p->wide->channels; channel++) {
        const pxf_ir_instr *member = instr_of(p, pack->members[channel]);
        if (member->op != PXF_IR_TILE || member->index != read.index || member->map != read.map ||
            member->loop != read.loop || repeats_work(p, pack, channel))
            return PXF_IR_NONE;
    }
    pxf_tile *tile = &p->wide->stage.tiles[read.index];
    pxf_tile_value value = {pack_in_tile(p, pack, false), pack_in_tile(p, pack, true)};
    bool has_fill = p->stage->tiles[read.index].values[read.channel].fill != PXF_IR_NONE;
    if (!pxf_axis_is_unit(&tile->map[0], 0) || value.value == PXF_IR_NONE ||
        has_fill != (value.fill != PXF_IR_NONE))
        return PXF_IR_NONE;
    for (read.channel = 0; read.channel < tile->value_count; read.channel++)
        if (memcmp(&tile->values[read.channel], &value, sizeof value) == 0)
            return append(p, read, pack);
    if (tile->value_count == p->stage->tiles[read.index].value_count)
        return PXF_IR_NONE;
    tile->values[tile->value_count++] = value;
    return append(p, read, pack);
}

/* Gives the wide value that interleaves the pack's members, or PXF_IR_NONE if there can be none. */
static pxf_ir_value pack_values(packer *p, pxf_cpu_pack *pack)
{
    for (pxf_ir_value known = p->next[pack->members[0]]; known != 0; known = p->next[known])
        if (memcmp(p->packs[known].members, pack->members, sizeof pack->members) == 0)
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
    if (varying->op == PXF_IR_TILE)
        return pack_tile_reads(p, pack);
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
            member->input.pool != own->input.pool ||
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
        if (instr->op == PXF_IR_LOAD && !instr->uniform && instr->map < 0)
            return stage->views[instr->index].channels;
    }
    return 1;
}

/* How many channels to walk as one. Every stored view must have that many, packed. */
static int32_t wide_channels(const pxf_stage *stage)
{
    bool counts_taps = false;
    for (int32_t i = 0; i < stage->loop_count; i++)
        counts_taps |= stage->loops[i].count != PXF_IR_NONE;
    if (stage->histogram_count > 0 || stage->drawing || stage->write_count > 0 || counts_taps)
        return 1;
    int32_t channels = leading_channels(stage);
    for (int32_t i = 0; i < stage->store_count; i++)
        if (!is_packed(&stage->views[stage->stores[i].view], channels))
            return 1;
    return channels <= PXF_FEW_CHANNELS ? channels : 1;
}

/* Copies a program into the wide stage, with room for as many packs. False if memory runs out. */
static bool start_program(packer *p)
{
    const pxf_ir_program *own = pxf_stage_program(p->stage, p->tile);
    pxf_stage *wide = &p->wide->stage;
    size_t capacity = 2 * (size_t)own->count;
    p->program = &wide->program;
    if (p->tile != PXF_ROOT) {
        pxf_tile *tile = &wide->tiles[wide->tile_count++];
        *tile = p->stage->tiles[p->tile];
        tile->values = calloc((size_t)tile->value_count, sizeof *tile->values);
        tile->value_count = 0;
        p->program = &tile->program;
    }
    *p->program = (pxf_ir_program){calloc(capacity, sizeof(pxf_ir_instr)),
                                   calloc(capacity, sizeof(pxf_ir_value)), own->count};
    p->packs = p->wide->packs[p->tile - PXF_ROOT] = calloc(capacity, sizeof *p->packs);
    p->next = calloc(capacity, sizeof *p->next);
    p->capacity = (int32_t)capacity;
    if (p->program->code)
        memcpy(p->program->code, own->code, (size_t)own->count * sizeof *own->code);
    return p->program->code && p->program->order && p->packs && p->next &&
           (p->tile == PXF_ROOT || wide->tiles[p->tile].values);
}

static bool pack_stage(packer *packers, const pxf_stage *stage, const pxf_loops *loops,
                       pxf_cpu_wide *wide)
{
    memcpy(wide->stage.loops, stage->loops, (size_t)stage->loop_count * sizeof *stage->loops);
    packers[0] = (packer){stage, loops, wide, .tile = PXF_ROOT};
    if (!start_program(&packers[0]))
        return false;
    for (int32_t tile = 0; tile < stage->tile_count; tile++) {
        packers[1 + tile] = (packer){stage, loops, wide, .tile = tile};
        if (!start_program(&packers[1 + tile]))
            return false;
    }
    if (!pack_stores(packers) || !pack_reductions(packers))
        wide->channels = 1;
    for (int32_t tile = PXF_ROOT; wide->channels > 1 && tile < stage->tile_count; tile++)
        if (!pxf_order_program(pxf_stage_program(&wide->stage, tile), wide->stage.loops))
            return false;
    return true;
}

pxf_status pxf_cpu_widen(const pxf_stage *stage, const pxf_loops *loops, pxf_cpu_wide *wide)
{
    wide->channels = wide_channels(stage);
    if (wide->channels == 1)
        return PXF_OK;

    size_t programs = (size_t)stage->tile_count + 1;
    wide->stage = *stage;
    wide->stage.program = (pxf_ir_program){0};
    wide->stage.tile_count = 0;
    wide->stage.tiles = calloc(programs, sizeof *stage->tiles);
    wide->stage.loops = calloc((size_t)stage->loop_count + 1, sizeof *stage->loops);
    wide->packs = calloc(programs, sizeof(pxf_cpu_pack *));
    wide->stored = calloc((size_t)stage->view_count, sizeof *wide->stored);
    wide->inputs = calloc((size_t)stage->reduction_count + 1, sizeof *wide->inputs);
    packer *packers = calloc(programs, sizeof *packers);
    bool done = wide->stage.tiles && wide->stage.loops && wide->packs && wide->stored &&
                wide->inputs && packers && pack_stage(packers, stage, loops, wide);
    for (size_t i = 0; packers && i < programs; i++)
        free(packers[i].next);
    free(packers);
    return done ? PXF_OK : PXF_OUT_OF_MEMORY();
}

void pxf_cpu_wide_free(pxf_cpu_wide *wide)
{
    for (int32_t tile = PXF_ROOT; wide->packs && tile < wide->stage.tile_count; tile++) {
        free(pxf_stage_program(&wide->stage, tile)->code);
        free(pxf_stage_program(&wide->stage, tile)->order);
        free(wide->packs[tile - PXF_ROOT]);
        free(tile == PXF_ROOT ? NULL : wide->stage.tiles[tile].values);
    }
    free(wide->stage.tiles);
    free(wide->stage.loops);
    free(wide->packs);
    free(wide->stored);
    free(wide->inputs);
}
