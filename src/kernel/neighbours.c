/* Gathers of narrow samples that lie side by side, such as two RGB pixels in a row of a warp's
 * taps. Each would be a load of its own, and the cache serves only so many. So the first of them
 * loads the words that hold them all. */
#include "kernel/printer.h"

enum { FEWEST_SAMPLES = 5, MOST_BYTES = 32 };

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

bool pxf_print_neighbour(const pxf_printer *printer, int32_t program, pxf_ir_value value,
                         pxf_code *sample)
{
    const pxf_stage *stage = printer->stage;
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    const pxf_ir_instr *gather = &instrs->code[value];
    neighbours all = neighbours_of(stage, instrs, gather);
    if (all.count == 0)
        return false;
    const pxf_view *view = &stage->views[gather->index];
    pxf_code words = pxf_value_code(stage, program, all.first);
    if (value == all.first) {
        int bytes = (int)(all.highest - all.lowest + 1) * pxf_pixel_bytes(view);
        pxf_code x = pxf_code_of("(u32)(%s + %d)", pxf_value_code(stage, program, all.x).text,
                                 (int)all.lowest);
        LINE(printer, "u32 %s_words[%d];", words.text, (bytes + 3) / 4);
        LINE(printer, "load_bytes(%s_words, %s, %d);", words.text,
             pxf_address_code(printer, gather->index, x.text,
                              pxf_position_code(stage, program, gather->args[1]).text, "0")
                 .text,
             bytes);
    }
    int64_t offset;
    pxf_split_offset(instrs, gather->args[0], &offset);
    *sample = pxf_get_code(
        gather->type, pxf_code_of("%s_words, %d", words.text,
                                  (int)(offset - all.lowest) * view->channels + gather->channel)
                          .text);
    return true;
}
