/* Merges gathers of narrow samples that lie side by side, as a row of taps does in an image warp or
 * a resize. Each would be a load of its own, and the L1 cache serves only so many loads in a cycle.
 * So the first of them loads the words that hold them all. */
#include "kernel/printer.h"

enum { FEWEST_SAMPLES = 5, MOST_BYTES = 64 };

/* Declares the words of a gather's row, from pixel x on. */
static void print_words(const pxf_printer *printer, const pxf_ir_instr *gather, const char *name,
                        const char *x, const char *y, int32_t pixels)
{
    const pxf_view *view = &printer->stage->views[gather->index];
    pxf_code source = pxf_view_name(printer->stage, gather->index), plane = source;
    if (view->layout == PXF_VIEW_PLANAR)
        plane = pxf_code_of("%s + %d * %s_channel", source.text, gather->channel, source.text);
    int bytes = pxf_pixel_bytes(view);
    LINE(printer, "u32 %s_words[%d];", name, (pixels * bytes + 3) / 4);
    LINE(printer, "load_bytes(%s_words, %s, (%s) * (i32)%s_row + (%s) * %d, %d);", name, plane.text,
         y, source.text, x, bytes, pixels * bytes);
}

static pxf_code sample_of_words(const pxf_view *view, const pxf_ir_instr *gather, const char *name,
                                const char *pixel)
{
    bool is_packed = view->layout == PXF_VIEW_PACKED;
    return pxf_get_code(gather->type,
                        pxf_code_of("%s_words, %s * %d + %d", name, pixel,
                                    is_packed ? view->channels : 1, is_packed ? gather->channel : 0)
                            .text);
}

/* ---- Taps that are gathers of their own ---- */

typedef struct neighbours {
    pxf_ir_value first;      /* in the program's order */
    pxf_ir_value x;          /* that they all add a constant to */
    int64_t lowest, highest; /* of those constants */
    int32_t count;
} neighbours;

static bool is_plain_gather(const pxf_ir_instr *instr)
{
    return instr->op == PXF_IR_GATHER && instr->map < 0 && !instr->uniform &&
           instr->args[2] == PXF_IR_NONE;
}

/* A count of 0 means that the gather is best left alone. */
static neighbours neighbours_of(const pxf_stage *stage, const pxf_ir_program *program,
                                const pxf_ir_instr *gather)
{
    neighbours all = {PXF_IR_NONE, .lowest = INT32_MAX, .highest = INT32_MIN};
    if (!is_plain_gather(gather))
        return all;
    const pxf_view *view = &stage->views[gather->index];
    if (!view->in_whole_words || view->layout != PXF_VIEW_PACKED || pxf_type_size(view->type) > 2)
        return all;
    int64_t offset;
    all.x = pxf_split_offset(program, gather->args[0], &offset);
    for (int32_t i = 0; i < program->count; i++) {
        const pxf_ir_instr *other = &program->code[program->order[i]];
        if (!is_plain_gather(other) || other->index != gather->index ||
            other->loop != gather->loop || other->args[1] != gather->args[1] ||
            pxf_split_offset(program, other->args[0], &offset) != all.x)
            continue;
        all.first = all.count++ == 0 ? program->order[i] : all.first;
        all.lowest = pxf_min64(all.lowest, offset);
        all.highest = pxf_max64(all.highest, offset);
    }
    if (all.count < FEWEST_SAMPLES ||
        (all.highest - all.lowest + 1) * pxf_pixel_bytes(view) > MOST_BYTES)
        all.count = 0;
    return all;
}

static bool print_own_tap(const pxf_printer *printer, int32_t program, pxf_ir_value value,
                          pxf_code *sample)
{
    const pxf_stage *stage = printer->stage;
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    const pxf_ir_instr *gather = &instrs->code[value];
    neighbours all = neighbours_of(stage, instrs, gather);
    if (all.count == 0)
        return false;
    pxf_code words = pxf_value_code(stage, program, all.first);
    if (value == all.first)
        print_words(
            printer, gather, words.text,
            pxf_code_of("%s + %d", pxf_value_code(stage, program, all.x).text, (int)all.lowest)
                .text,
            pxf_value_code(stage, program, gather->args[1]).text,
            (int32_t)(all.highest - all.lowest + 1));
    int64_t offset;
    pxf_split_offset(instrs, gather->args[0], &offset);
    *sample = sample_of_words(&stage->views[gather->index], gather, words.text,
                              pxf_code_of("%d", (int)(offset - all.lowest)).text);
    return true;
}

/* ---- Taps of counted loops ---- */

/* Whether it takes the taps of a counted loop along x, in each row of the counted loop around. */
static bool takes_row(const pxf_stage *stage, const pxf_ir_program *program,
                      const pxf_ir_instr *gather)
{
    if (gather->op != PXF_IR_GATHER || gather->map < 0 || gather->loop < 0 ||
        pxf_channel_operand(gather) != PXF_IR_NONE)
        return false;
    const pxf_stage_map *map = &stage->maps[gather->map];
    const pxf_view *view = &stage->views[gather->index];
    int32_t inner = gather->loop, outer = stage->loops[inner].parent;
    bool fits = map->loops[0] == inner && map->loops[1] == outer && outer >= 0 &&
                !pxf_map_hops(map) && view->layout != PXF_VIEW_STRIDED &&
                pxf_type_size(view->type) <= 2;
    for (int axis = 0; fits && axis < 2; axis++) {
        int32_t of_start = program->code[gather->args[axis]].loop;
        fits = stage->loops[map->loops[axis]].count != PXF_IR_NONE && of_start != inner &&
               of_start != outer;
    }
    return fits;
}

/* The first gather that has the same words. */
static pxf_ir_value first_of_row(const pxf_stage *stage, const pxf_ir_program *program,
                                 pxf_ir_value value)
{
    const pxf_ir_instr *own = &program->code[value];
    bool is_packed = stage->views[own->index].layout == PXF_VIEW_PACKED;
    for (pxf_ir_value first = 0; first < value; first++) {
        const pxf_ir_instr *other = &program->code[first];
        if (takes_row(stage, program, other) && other->index == own->index &&
            other->loop == own->loop && other->args[0] == own->args[0] &&
            other->args[1] == own->args[1] && (is_packed || other->channel == own->channel))
            return first;
    }
    return value;
}

static bool has_row_in_words(const pxf_printer *printer, int32_t program, pxf_ir_value value)
{
    const pxf_ir_program *instrs = pxf_stage_program(printer->stage, program);
    const pxf_ir_instr *gather = &instrs->code[value];
    if (printer->known_taps == 0 || !takes_row(printer->stage, instrs, gather))
        return false;
    int32_t bytes = printer->known_taps * pxf_pixel_bytes(&printer->stage->views[gather->index]);
    return bytes <= MOST_BYTES && bytes >= FEWEST_SAMPLES * (int32_t)pxf_type_size(gather->type);
}

bool pxf_has_rows_of_taps(const pxf_stage *stage, int32_t view)
{
    for (int32_t p = PXF_ROOT; p < stage->tile_count; p++) {
        const pxf_ir_program *program = pxf_stage_program(stage, p);
        for (const pxf_ir_instr *read = program->code; read < program->code + program->count;
             read++)
            if (takes_row(stage, program, read) && read->index == view)
                return true;
    }
    return false;
}

void pxf_print_inner_test(const pxf_printer *printer, int32_t program, int32_t along_x)
{
    const pxf_stage *stage = printer->stage;
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    pxf_code rows =
        pxf_value_code(stage, program, stage->loops[stage->loops[along_x].parent].count);
    LINE(printer, "bool are_inner%d = true;", along_x);
    for (const pxf_ir_instr *read = instrs->code; read < instrs->code + instrs->count; read++) {
        if (read->loop != along_x || !takes_row(stage, instrs, read) ||
            &instrs->code[first_of_row(stage, instrs, (pxf_ir_value)(read - instrs->code))] != read)
            continue;
        pxf_code top = pxf_value_code(stage, program, read->args[1]);
        LINE(printer, "are_inner%d &= %s > 0 && %s + %s <= (i32)%s_inner_end;", along_x, top.text,
             top.text, rows.text, pxf_view_name(stage, read->index).text);
    }
}

void pxf_print_rows_of_taps(const pxf_printer *printer, int32_t program, int32_t along_x)
{
    const pxf_stage *stage = printer->stage;
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    for (pxf_ir_value value = 0; value < instrs->count; value++) {
        const pxf_ir_instr *gather = &instrs->code[value];
        if (gather->loop != along_x || !has_row_in_words(printer, program, value) ||
            first_of_row(stage, instrs, value) != value)
            continue;
        pxf_code y =
            pxf_code_of("%s + (i32)%s", pxf_value_code(stage, program, gather->args[1]).text,
                        pxf_tap_code(stage->loops[along_x].parent, PXF_TAP_Y).text);
        pxf_code x =
            pxf_code_of("%s + (i32)%s", pxf_value_code(stage, program, gather->args[0]).text,
                        pxf_tap_code(along_x, PXF_TAP_X).text);
        print_words(printer, gather, pxf_value_code(stage, program, value).text, x.text, y.text,
                    printer->known_taps);
    }
}

bool pxf_print_neighbour(const pxf_printer *printer, int32_t program, pxf_ir_value value,
                         pxf_code *sample)
{
    const pxf_stage *stage = printer->stage;
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    const pxf_ir_instr *gather = &instrs->code[value];
    if (!has_row_in_words(printer, program, value))
        return print_own_tap(printer, program, value, sample);
    *sample = sample_of_words(
        &stage->views[gather->index], gather,
        pxf_value_code(stage, program, first_of_row(stage, instrs, value)).text, "n");
    return true;
}
