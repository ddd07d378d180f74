/* A plan as text: a line for each step, with values named by their places in the IR. */
#include <inttypes.h>

#include "backend/cpu/selection.h"
#include "backend/cpu/tabulate.h"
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
    const char *into = action == pxf_cpu_reduce || action == pxf_cpu_reduce_difference ? "reduction"
                       : action == pxf_cpu_count                                       ? "histogram"
                       : action == pxf_cpu_select                                      ? "selection"
                                                                                       : NULL;
    if (into) {
        pxf_text_add(text, " into %s %d", into, step->index);
    } else if (action == pxf_cpu_split || action == pxf_cpu_shuffle || action == pxf_cpu_join ||
               action == pxf_cpu_draw) {
        pxf_text_add(text, " view%d", step->index);
    } else if (action == pxf_cpu_coord) {
        static const char *const coords[] = {"x", "y", "image"};
        pxf_text_add(text, " %s", coords[step->index]);
    } else if (action && action != pxf_cpu_read_table) {
        pxf_text_add(text, " %s%d[%d]", action == pxf_cpu_sample ? "sampler" : "view", step->index,
                     step->channel);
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
    pxf_text_add(text, "\n");
}

static void add_steps(pxf_text *text, const pxf_cpu_code *code, const pxf_cpu_step *steps,
                      int32_t count)
{
    for (int32_t i = 0; i < count && i < MOST_LINES; i++)
        if (steps[i].action != pxf_cpu_aim)
            add_step(text, code, &steps[i]);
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
    for (int32_t i = 0; i < plan->sampler_count; i++) {
        const pxf_sampler *sampler = &plan->stage->samplers[i];
        const pxf_cpu_code *code = &plan->samplers[i].code;
        pxf_text_line(text, "sampler%d: %dx%d taps on %dx%d, in strips of %d columns {", i,
                      sampler->x.count, sampler->y.count, sampler->source_width,
                      sampler->source_height, plan->strip);
        add_code(text, code);
        for (int32_t n = 0; n < sampler->value_count; n++) {
            pxf_text_add(text, "%*ssampler%d[%d] takes ", 4 * text->depth, "", i, n);
            pxf_ir_value value =
                sampler->window ? sampler->values[n] : plan->samplers[i].inputs[n].value;
            add_values(text, code, &code->slots[value].root, 1);
            pxf_text_add(text, "\n");
        }
        pxf_text_line(text, "}");
    }
    pxf_cpu_explain_sampling(plan, text);
    add_code(text, &plan->code);
}
