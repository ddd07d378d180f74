/* Choosing how much a thread takes at once: enough to keep memory busy, and no more, since the code
 * is unrolled that many times. */
#include "kernel/printer.h"

#include "portable/prelude.h"

#include "portable/accumulators.h"

#define BYTES_IN_FLIGHT 64      /* for each thread */
#define INTERLEAVED_THREADS 256 /* each leaves its accumulators in shared memory */
#define STRIP_THREADS 128
#define QUICK_WORK 32    /* instructions, which take a thread no longer than it waits for a load */
#define PLAIN_COST 4     /* of a program that does little more than load */
#define SHORT_PROGRAM 96 /* instructions, that do well with the fewest registers */
#define MANY_REDUCTIONS 16      /* more leave no registers for a second cell's loads */
#define RARE_SHARE 0.25         /* code that is mostly skipped costs compile time, and no more */
#define COMPARISONS_FOR_A_TAP 8 /* in a sorting network, roughly */

/* The fewest pixels whose bytes are a multiple of `unit`. */
static int32_t pixels_to_fill(int32_t unit, int32_t bytes)
{
    int32_t pixels = 1;
    while (pixels * bytes % unit != 0)
        pixels *= 2;
    return pixels;
}

/* Whether a loop is a branch that cells mostly skip. */
static bool is_rare(const pxf_stage *stage, int32_t loop)
{
    return pxf_walks_rectangles(stage) && loop >= 0 && stage->loops[loop].is_rare;
}

int32_t pxf_instr_work(const pxf_ir_instr *instr)
{
    if (instr->op == PXF_IR_CALL)
        return pxf_routine_is_short((pxf_routine)instr->index) ? 4 : 20;
    return instr->op == PXF_IR_DIV || instr->op == PXF_IR_SQRT ? 8 : 1;
}

int32_t pxf_program_cost(const pxf_stage *stage, int32_t program)
{
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    double cost = 0;
    for (const pxf_ir_instr *instr = instrs->code; instr < instrs->code + instrs->count; instr++) {
        double copies = instr->by_tap_alone ? 0 : instr->op == PXF_IR_CALL ? 4 : 1;
        if (instr->op == PXF_IR_FOLD && instr->combiner == PXF_COMBINE_RANK &&
            stage->tile_count > 0)
            copies *= COMPARISONS_FOR_A_TAP;
        for (int32_t loop = pxf_computing_loop(instr); loop >= 0;
             loop = stage->loops[loop].parent) {
            int32_t unknown = is_rare(stage, stage->loops[loop].parent) ? 1 : PXF_MOST_UNROLLED;
            for (int axis = 0; axis < 2; axis++)
                copies *=
                    pxf_taps_are_fixed(stage, loop, axis) ? stage->loops[loop].taps[axis] : unknown;
            if (is_rare(stage, loop))
                copies *= RARE_SHARE;
        }
        cost += copies;
    }
    return cost < INT16_MAX ? (int32_t)cost : INT16_MAX;
}

/* Of one sample. A selection also works out its digit, and a list searches for its slot. */
static int32_t counting_cost(const pxf_histogram_pass *pass)
{
    if (pass->selection.count == 0 || pass->selection.key_bits == 8)
        return 2;
    return pass->selection.count > 1 && pass->previous >= 0 ? 40 : 5;
}

/* Of one sample. Small integers share their work among the accumulators. */
static int32_t accumulating_cost(const pxf_stage *stage, const pxf_reduction *reduction)
{
    int32_t cost = 2 * __builtin_popcount(reduction->accumulators & ~(uint32_t)ACC_COUNT);
    bool is_small = pxf_type_size(stage->program.code[reduction->input.values[0]].type) <= 2;
    return is_small ? pxf_min32(cost, 8) : cost;
}

static int32_t pixel_cost(const pxf_stage *stage)
{
    int32_t cost = 1 + stage->store_count + pxf_program_cost(stage, PXF_ROOT);
    for (int32_t i = 0; i < stage->reduction_count; i++)
        cost += stage->reductions[i].input.count * accumulating_cost(stage, &stage->reductions[i]);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        cost += stage->histograms[i].input.count * counting_cost(&stage->histograms[i]);
    return cost;
}

/* The most pixels that a thread should take at once. A small image leaves much of the device idle,
 * so its time is that of one thread. */
static int32_t most_pixels_at_once(const pxf_stage *stage)
{
    if (stage->pixels_each == 0 || pxf_stage_has_results(stage))
        return INT32_MAX;
    int32_t work = stage->store_count;
    for (const pxf_ir_instr *instr = stage->program.code;
         instr < stage->program.code + stage->program.count; instr++)
        work += instr->uniform ? 0 : pxf_instr_work(instr);
    return pxf_max32(stage->pixels_each, QUICK_WORK / pxf_max32(work, 1));
}

/* Of pixels, as opposed to the uniform rows of a list. */
static int32_t gather_count(const pxf_ir_program *program)
{
    int32_t count = 0;
    for (const pxf_ir_instr *instr = program->code; instr < program->code + program->count; instr++)
        if (instr->op == PXF_IR_GATHER && !instr->uniform)
            count += instr->map < 0 ? 1 : 4; /* a guess at its taps */
    return count;
}

/* Such as those of a resize, from its tables or its blocks. */
static bool has_mapped_loads(const pxf_ir_program *program)
{
    for (int32_t i = 0; i < program->count; i++)
        if (program->code[i].op == PXF_IR_LOAD && program->code[i].map >= 0)
            return true;
    return false;
}

/* Words need samples side by side. Loads can be shifted into place, but stores cannot. Taps and
 * gathers coalesce only if neighbouring threads have neighbouring pixels. */
static bool moves_in_words(const pxf_stage *stage)
{
    for (int32_t v = 0; v < stage->view_count; v++) {
        pxf_view_role role = pxf_view_role_of(stage, v);
        bool reverses = stage->views[v].mirrored && pxf_type_size(stage->views[v].type) < 4;
        if (role <= PXF_ROLE_OUT && ((stage->views[v].layout == PXF_VIEW_STRIDED && !reverses) ||
                                     (role == PXF_ROLE_OUT && !stage->views[v].aligned)))
            return false;
    }
    return stage->map_count == 0 && stage->write_count == 0 && stage->loop_count == 0 &&
           gather_count(&stage->program) == 0;
}

/* The second argument of __launch_bounds__, or 0. Left to itself, the compiler gives up loads in
 * flight, to save registers for a higher occupancy. That is a poor trade where each block has a
 * result to merge, or loops along an axis. But a plain reduction of many planes does best with two
 * blocks, so that one computes while the other merges. */
static int32_t resident_blocks(const pxf_stage *stage, pxf_kernel_shape shape)
{
    if (shape.has_counted_taps) /* each row of taps waits for memory, so threads are worth more */
        return stage->program.count <= SHORT_PROGRAM && !pxf_stage_has_results(stage) ? 4 : 2;
    bool is_plain = stage->reduction_count == 1 && stage->histogram_count == 0 &&
                    stage->tile_count == 0 && pxf_program_cost(stage, PXF_ROOT) <= PLAIN_COST;
    if (is_plain && stage->channels > 1 && !stage->interleaved)
        return 2;
    return stage->reduction_count > 0 || shape.has_axis_loop;
}

pxf_kernel_shape pxf_shape_of_tiling(const pxf_stage *stage, const pxf_tiling *tiling)
{
    const pxf_region *block = pxf_region_of(tiling, PXF_ROOT);
    return (pxf_kernel_shape){.lanes = block->cell[0],
                              .unroll = pxf_rounds_of(tiling, PXF_ROOT) * block->cell[1],
                              .sliding = -1,
                              .run = 1,
                              .threads = tiling->threads,
                              .resident = resident_blocks(stage, (pxf_kernel_shape){0}),
                              .block = {block->needed[0], block->needed[1]}};
}

/* What the images that are walked with the grid ask of a cell. */
typedef struct cell_needs {
    int32_t fewest_lanes; /* that are whole words in every image */
    int32_t widest_pixel; /* in bytes */
    int32_t loaded_bytes; /* for each pixel */
    bool overreads;       /* some narrow samples are loaded from the aligned words around them */
} cell_needs;

static cell_needs needs_of(const pxf_stage *stage)
{
    enum { MOST_GATHERS = 6 }; /* more would be taps, which share cache lines */
    cell_needs needs = {1, 1, 4 * pxf_min32(gather_count(&stage->program), MOST_GATHERS), false};
    if (has_mapped_loads(&stage->program))
        needs.loaded_bytes = stage->loop_count > 0 ? 32 : 16; /* as measured, not as counted */
    for (int32_t v = 0; v < stage->view_count; v++) {
        const pxf_view *view = &stage->views[v];
        pxf_view_role role = pxf_view_role_of(stage, v);
        if (role > PXF_ROLE_OUT)
            continue;
        int32_t bytes = pxf_pixel_bytes(view);
        needs.fewest_lanes = pxf_max32(needs.fewest_lanes, pixels_to_fill(4, bytes));
        needs.widest_pixel = pxf_max32(needs.widest_pixel, bytes);
        needs.loaded_bytes += role == PXF_ROLE_IN ? bytes * pxf_planes_of(view) : 0;
        needs.overreads |= !view->aligned && pxf_type_size(view->type) < 4;
    }
    if (needs.overreads) /* a row of single pixels has no edge to take its ends */
        needs.fewest_lanes = pxf_max32(needs.fewest_lanes, 2);
    return needs;
}

/* Of a cell that moves as words: enough for accesses of 16 bytes, if the code stays short. */
static int32_t choose_lanes(const pxf_stage *stage, cell_needs needs)
{
    int32_t most_lanes =
        pxf_min32(most_pixels_at_once(stage), PXF_MOST_UNROLLED / pixel_cost(stage));
    int32_t lanes = pixels_to_fill(16, needs.widest_pixel);
    while (lanes > most_lanes)
        lanes /= 2;
    return pxf_max32(lanes, needs.fewest_lanes);
}

/* The cells that a thread loads before it uses any. Interleaved samples are loaded singly, by the
 * few threads that their accumulators leave room for, so each of those takes more. */
static int32_t choose_unroll(const pxf_stage *stage, pxf_kernel_shape shape, cell_needs needs)
{
    int32_t most_cells = stage->interleaved                         ? 32
                         : stage->reduction_count > MANY_REDUCTIONS ? 1
                         : shape.moves_words                        ? 4
                                                                    : 8;
    if (most_pixels_at_once(stage) < INT32_MAX)
        most_cells = pxf_min32(most_cells, stage->pixels_each / 2 / shape.lanes);
    int32_t share = stage->interleaved && stage->reduction_count > 0 ? 2 : 1;
    int32_t cell_bytes = shape.lanes * needs.loaded_bytes;
    int32_t cell_cost = shape.lanes * pixel_cost(stage), unroll = 1;
    while (unroll < most_cells && unroll * cell_bytes < share * BYTES_IN_FLIGHT &&
           2 * unroll * cell_cost <= share * PXF_MOST_UNROLLED)
        unroll *= 2;
    return unroll;
}

pxf_kernel_shape pxf_kernel_shape_of(const pxf_stage *stage, const pxf_kernel_target *target)
{
    if (pxf_walks_rectangles(stage)) {
        pxf_tiling tiling;
        pxf_tiling_of(stage, target, &tiling);
        return pxf_shape_of_tiling(stage, &tiling);
    }
    pxf_kernel_shape shape = {.lanes = 1,
                              .unroll = 1,
                              .sliding = pxf_sliding_loop(stage),
                              .run = pxf_run_of(stage),
                              .threads = target->block_size};
    for (int32_t i = 0; i < stage->loop_count; i++)
        shape.has_axis_loop |= pxf_is_long_axis_loop(stage, i);
    for (int32_t v = 0; v < stage->view_count; v++)
        shape.has_counted_taps |= pxf_has_rows_of_taps(stage, v);
    shape.resident = resident_blocks(stage, shape);
    if (shape.sliding >= 0) {
        shape.lanes = pxf_sliding_lanes(stage, shape.sliding);
        shape.threads = target->dialect == PXF_DIALECT_CUDA ? STRIP_THREADS : shape.threads;
        shape.gathers = true;
        return shape;
    }
    if (stage->drawing || shape.run > 1 || (stage->write_count > 0 && !stage->writes->scatters))
        return shape;

    cell_needs needs = needs_of(stage);
    if (stage->interleaved)
        shape.threads = pxf_min32(shape.threads, INTERLEAVED_THREADS);
    shape.tabulates = pxf_tables_of(stage).count > 0;
    shape.gathers = gather_count(&stage->program) > 0 && !has_mapped_loads(&stage->program);
    shape.moves_words = !stage->interleaved && moves_in_words(stage) &&
                        needs.fewest_lanes <= most_pixels_at_once(stage);
    shape.margin = shape.moves_words && needs.overreads;
    shape.lanes = shape.moves_words ? choose_lanes(stage, needs) : 1;
    shape.unroll = choose_unroll(stage, shape, needs);
    return shape;
}
