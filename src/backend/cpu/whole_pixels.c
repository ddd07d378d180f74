/* Many packed channels, walked as one wide channel. They are looped, so the program is the same for
 * all of them, and it can run as it is over rows that are as many times wider. A uniform value that
 * differs by channel is then periodic. wide.c does the like for a few channels. */
#include "backend/cpu/reduction.h"

enum {
    MOST_CHANNELS = PXF_LONGEST_CHUNK / PXF_BLOCK,
    MOST_TAPS = PXF_BLOCK / 2, /* of a resize along x, whose pieces may be as short as a block */
};

typedef struct census {
    bool loads_pixels;  /* whose channels lie side by side */
    bool has_periodic;  /* values */
    bool needs_uniform; /* operands, which such a value might be */
} census;

static bool suits_load(const pxf_stage *stage, const pxf_ir_instr *load, census *all)
{
    const pxf_view *view = &stage->views[load->index];
    bool is_shared = view->planes == PXF_PLANES_SHARED;
    bool is_uniform = load->uniform || view->layout == PXF_VIEW_UNIFORM;
    if (pxf_channel_operand(load) != PXF_IR_NONE)
        return false;
    if (is_uniform && load->map < 0) {
        all->has_periodic |= !is_shared;
        return true;
    }
    if (is_uniform || pxf_cpu_is_flat_load(stage, load))
        return is_shared;
    if (is_shared) /* a hop through it would be repeated for each channel */
        return load->map < 0 || !pxf_map_hops(&stage->maps[load->map]);
    all->loads_pixels = true;
    return view->planes != PXF_PLANES_APART;
}

static bool suits_program(const pxf_stage *stage, const pxf_ir_program *program, census *all)
{
    const pxf_ir_instr *code = program->code;
    for (const pxf_ir_instr *instr = code; instr < code + program->count; instr++) {
        if (instr->op == PXF_IR_COORD ||
            (instr->op == PXF_IR_GATHER && (!instr->uniform || !suits_load(stage, instr, all))) ||
            (instr->op == PXF_IR_LOAD && !suits_load(stage, instr, all)) ||
            (instr->op == PXF_IR_LOOKUP &&
             (stage->views[instr->index].planes != PXF_PLANES_SHARED ||
              pxf_channel_operand(instr) != PXF_IR_NONE)))
            return false;
        bool is_fold = instr->op == PXF_IR_FOLD;
        if ((is_fold || instr->op == PXF_IR_SHL || instr->op == PXF_IR_SHR) &&
            instr->args[1] != PXF_IR_NONE)
            all->needs_uniform |=
                code[instr->args[1]].uniform && code[instr->args[1]].op != PXF_IR_CONST;
        if (is_fold && stage->loops[instr->index].unless != PXF_IR_NONE)
            all->needs_uniform |= code[stage->loops[instr->index].unless].uniform;
        if (is_fold && stage->loops[instr->index].count != PXF_IR_NONE)
            return false;
    }
    return true;
}

static bool suits_tile(const pxf_tile *tile)
{
    return tile->layers < 0 && (pxf_tile_is_streamed(tile) ? tile->map[0].taps <= MOST_TAPS
                                                           : pxf_axis_is_unit(&tile->map[0], 0));
}

bool pxf_cpu_can_take_whole_pixels(const pxf_stage *stage)
{
    census all = {0};
    bool can = stage->channels > 1 && stage->channels <= MOST_CHANNELS && !stage->drawing &&
               stage->histogram_count + stage->write_count == 0 && !pxf_stage_is_indirect(stage) &&
               (stage->interleaved || stage->tile_count > 0);
    for (int32_t i = 0; can && i < stage->store_count; i++)
        can = stage->views[stage->stores[i].view].planes == PXF_PLANES_PACKED;
    for (int32_t i = 0; can && i < stage->reduction_count; i++)
        can = stage->interleaved && pxf_cpu_reduces_in_lanes(stage, &stage->reductions[i]);
    for (int32_t i = PXF_ROOT; can && i < stage->tile_count; i++)
        can = (i == PXF_ROOT || suits_tile(&stage->tiles[i])) &&
              suits_program(stage, pxf_stage_program(stage, i), &all);
    return can && all.loads_pixels && !(all.has_periodic && all.needs_uniform);
}
