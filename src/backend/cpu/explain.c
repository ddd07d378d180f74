/* A plan as text: a line for each step, with values named by their numbers in the program. */
#include <inttypes.h>
#include <stdio.h>

#include "backend/cpu/selection.h"
#include "backend/cpu/tabulate.h"
#include "backend/cpu/tiles.h"
#include "base/types.h"

/* A stage that reads results back may have tens of thousands. */
enum { MOST_LINES = 2000 };

static void add_values(pxf_text *text, const pxf_cpu_code *code, const pxf_ir_value *values,
                       int count)
{
    for (int n = 0; n < count; n++) {
        const char *comma = n > 0 ? ", " : "";
        if (values[n] == code->program->count)
            pxf_text_add(text, "%s_", comma);
        else
            pxf_text_add(text, "%s%c%d", comma, code->slots[values[n]].uniform ? 'u' : 'v',
                         values[n]);
    }
}

static void add_subject(pxf_text *text, const pxf_cpu_code *code, const pxf_cpu_step *step)
{
    pxf_cpu_action *action = step->action;
    const char *into = pxf_cpu_step_reduces(step) ? "reduction"
                       : action == pxf_cpu_count  ? "histogram"
                       : action == pxf_cpu_select ? "selection"
                                                  : NULL;
    if (into) {
        pxf_text_add(text, " into %s %d", into, step->index);
    } else if (action == pxf_cpu_split || action == pxf_cpu_shuffle || action == pxf_cpu_join ||
               action == pxf_cpu_draw || action == pxf_cpu_gather_pixels ||
               action == pxf_cpu_scatter || action == pxf_cpu_fill_table) {
        pxf_text_add(text, " view%d", step->index);
    } else if (action == pxf_cpu_coord) {
        static const char *const coords[] = {"x", "y", "image", "channel"};
        pxf_text_add(text, " %s", coords[step->index]);
    } else if (action == pxf_cpu_read_tile || action == pxf_cpu_fold_tile ||
               action == pxf_cpu_keep_in_tile || (!action && step->map)) {
        pxf_text_add(text, " tile%d[%d]", step->index, step->channel);
    } else if (action == pxf_cpu_resample) {
        pxf_text_add(text, " tile%d", step->index);
    } else if (action == pxf_cpu_loop_over_taps || action == pxf_cpu_branch ||
               action == pxf_cpu_keep_sample || action == pxf_cpu_note_greatest ||
               action == pxf_cpu_tap || action == pxf_cpu_merge || action == pxf_cpu_screen ||
               action == pxf_cpu_sift || action == pxf_cpu_pick ||
               action == pxf_cpu_fold_channels || action == pxf_cpu_combine_operands ||
               action == pxf_cpu_read_table) {
        return;
    } else if (action) {
        pxf_text_add(text, " view%d[%d]", step->index, step->channel);
    } else if (!step->loop && step->arg_count == 0) {
        const pxf_ir_instr *instr = &code->program->code[step->outs[0]];
        if (instr->op == PXF_IR_PARAM)
            pxf_text_add(text, " %d", instr->index);
        else if (pxf_type_is_float(instr->type))
            pxf_text_add(text, " %.17g", instr->constant.f);
        else
            pxf_text_add(text, " %" PRId64, instr->constant.i);
    }
}

static void add_step(pxf_text *text, const pxf_cpu_code *code, const pxf_cpu_step *step)
{
    pxf_text_add(text, "%*s", 4 * text->depth, "");
    if (step->out_count > 0) {
        int shown = 0;
        while (step->outs[shown] == code->program->count)
            shown++;
        pxf_text_add(text, "%s ", pxf_type_name(code->slots[step->outs[shown]].type));
        add_values(text, code, step->outs, step->out_count);
        pxf_text_add(text, " = ");
    }
    pxf_text_add(text, "%s", step->name);
    add_subject(text, code, step);
    pxf_text_add(text, "%s", step->arg_count == 0 ? "" : step->action ? ": " : " ");
    add_values(text, code, step->args, step->arg_count);
    pxf_text_add(text, "%s\n", step->body > 0 ? " {" : "");
    text->depth += step->body > 0;
}

static void add_steps(pxf_text *text, const pxf_cpu_code *code, const pxf_cpu_step *steps,
                      int32_t count)
{
    for (int32_t i = 0; i < count && i < MOST_LINES; i += 1 + steps[i].body) {
        if (steps[i].action != pxf_cpu_aim && steps[i].action != pxf_cpu_aim_at_tile)
            add_step(text, code, &steps[i]);
        if (steps[i].body > 0)
            add_steps(text, code, &steps[i + 1], steps[i].body);
    }
    if (count > MOST_LINES)
        pxf_text_line(text, "and %d more", count - MOST_LINES);
    pxf_text_line(text, "}");
}

static void add_code(pxf_text *text, const pxf_cpu_code *code)
{
    if (code->uniform_count > 0) {
        pxf_text_line(text, "for each image {");
        add_steps(text, code, code->uniform_steps, code->uniform_count);
    }
    if (code->table_count > 0) {
        pxf_text_line(text, "for each of the 256 bytes {");
        add_steps(text, code, code->table_steps, code->table_count);
    }
    pxf_text_line(text, "for each chunk of %d samples (registers: %d) {", code->chunk,
                  code->register_count);
    add_steps(text, code, code->steps, code->step_count);
}

void pxf_cpu_explain(const pxf_cpu_plan *plan, pxf_text *text)
{
    pxf_text_line(text, "%s loops; tasks: up to %d; %zu bytes for each thread", plan->loops->name,
                  plan->most_tasks, plan->frame_size);
    if (plan->wide.channels > 1)
        pxf_text_line(text, "%d packed channels are walked as one", plan->wide.channels);
    for (int32_t i = 0; i < plan->tile_count; i++) {
        const pxf_tile *tile = &plan->compiled->tiles[i];
        char size[24] = "mixed sizes";
        if (tile->size_views[0] < 0 && tile->size_views[1] < 0)
            snprintf(size, sizeof size, "%dx%d", tile->size[0], tile->size[1]);
        if (pxf_tile_is_streamed(tile))
            pxf_text_line(text, "tile%d: pieces of rows of %s {", i, size);
        else
            pxf_text_line(text, "tile%d: %d row%s of %s, for strips of %d columns {", i,
                          plan->tiles[i].ring_rows, plan->tiles[i].ring_rows == 1 ? "" : "s", size,
                          plan->strip);
        add_code(text, &plan->tiles[i].code);
        pxf_text_line(text, "}");
    }
    pxf_cpu_explain_sampling(plan, text);
    add_code(text, &plan->code);
}
