/* Programs as C: one named constant for each instruction. */
#include <inttypes.h>
#include <math.h>

#include "ir/routines.h"
#include "kernel/printer.h"
#include "portable/prelude.h"

#define MOST_TABLED_TAPS 32 /* weights that stay in registers for a whole kernel */

/* A float is printed as its bits unless it is a whole number. That is exact, and does not depend on
 * the locale. */
pxf_code pxf_literal_code(pxf_type type, pxf_ir_number number)
{
    if (type == PXF_BOOL)
        return pxf_code_of("%s", number.i ? "true" : "false");
    if (pxf_type_size(type) <= 2)
        return pxf_code_of("%d", (int)number.i);
    if (!pxf_type_is_float(type))
        return number.i == INT64_MIN ? pxf_code_of("I64_LOWEST")
                                     : pxf_code_of("(%s)%" PRId64, pxf_type_name(type), number.i);
    if (number.f == floor(number.f) && number.f < 1e9 && !signbit(number.f))
        return pxf_code_of("%d.0%s", (int)number.f, type == PXF_F32 ? "f" : "");
    return type == PXF_F32 ? pxf_code_of("f32_from_bits(0x%" PRIx32 "U)", f32_bits((f32)number.f))
                           : pxf_code_of("f64_from_bits(0x%" PRIx64 "UL)", f64_bits(number.f));
}

pxf_code pxf_value_code(const pxf_stage *stage, int32_t program, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &pxf_stage_program(stage, program)->code[value];
    if (instr->op == PXF_IR_CONST)
        return pxf_literal_code(instr->type, instr->constant);
    if (instr->op == PXF_IR_PARAM)
        return pxf_code_of(instr->type == PXF_F32 ? "f32_from_bits((u32)scalar%d)" : "scalar%d",
                           instr->index);
    if (instr->op == PXF_IR_TAP)
        return pxf_code_of("(i32)%s", pxf_tap_code(instr->index, (pxf_tap)instr->channel).text);
    if (program == PXF_ROOT)
        return pxf_code_of("%s_%d", pxf_ir_op_name(instr->op), value);
    return pxf_code_of("t%d_%s_%d", program, pxf_ir_op_name(instr->op), value);
}

/* Between a sample and the unsigned integer of its bits. */
static pxf_code from_bits(pxf_type type, const char *bits)
{
    if (type == PXF_F32 || type == PXF_F64)
        return pxf_code_of("%s_from_bits(%s)", pxf_type_name(type), bits);
    return pxf_code_of("(%s)%s", pxf_type_name(type), bits);
}

pxf_code pxf_bits_code(pxf_type type, const char *sample)
{
    if (type == PXF_F32 || type == PXF_F64)
        return pxf_code_of("%s_bits(%s)", pxf_type_name(type), sample);
    return pxf_code_of("%s", sample);
}

static pxf_code conversion(const pxf_ir_instr *instr, pxf_type from, const char *a)
{
    pxf_type to = instr->type;
    const char *name = pxf_type_name(to), *source = pxf_type_name(from);
    if (to == PXF_F16 || from == PXF_F16)
        return pxf_code_of("%s_to_%s(%s)", source, name, a);
    if (to == PXF_F32 && pxf_type_size(from) <= 2)
        return pxf_code_of("small_to_f32(%s)", a);
    if (instr->exact && pxf_type_size(to) <= 2 && from != PXF_I64)
        return pxf_code_of("%s", a);
    if (pxf_type_is_float(to) || !pxf_type_is_float(from))
        return pxf_code_of("(%s)%s", name, a);
    if (to == PXF_U8 && from == PXF_F32)
        return pxf_code_of("f32_to_u8(%s)", a);
    if (to == PXF_I64)
        return pxf_code_of("f64_to_i64((f64)%s)", a);
    if (pxf_type_size(to) == 4)
        return pxf_code_of("%s_to_%s(%s)", source, name, a);
    return pxf_code_of("clamp_i32(%s_to_i32(%s), %d, %d)", source, a, (int)pxf_type_lowest(to),
                       (int)pxf_type_highest(to));
}

/* Integers wrap, which C defines only for unsigned types as wide as an int. Narrow types are held
 * in 32-bit registers, so wrapping one takes a mask, which an exact instruction does without. */
pxf_code pxf_arithmetic_code(const pxf_ir_instr *instr, const char *a, const char *symbol,
                             const char *b)
{
    pxf_type type = instr->type;
    const char *wide = type == PXF_I64 ? "u64" : "u32";
    if (pxf_type_is_float(type) || (instr->exact && pxf_type_size(type) <= 2))
        return pxf_code_of("%s %s %s", a, symbol, b);
    return pxf_code_of("(%s)((%s)%s %s (%s)%s)", pxf_type_name(type), wide, a, symbol, wide, b);
}

static pxf_code saturating(pxf_type type, const char *a, char symbol, const char *b)
{
    int lowest = (int)pxf_type_lowest(type), highest = (int)pxf_type_highest(type);
    if (lowest < 0)
        return pxf_code_of("clamp_i32(%s %c %s, %d, %d)", a, symbol, b, lowest, highest);
    return symbol == '+' ? pxf_code_of("min(%s + %s, %d)", a, b, highest)
                         : pxf_code_of("max(%s - %s, 0)", a, b);
}

static pxf_code absolute_difference(pxf_type type, const char *a, const char *b)
{
    const char *wide = type == PXF_I64 ? "u64" : "u32";
    if (pxf_type_size(type) <= 2)
        return pxf_code_of("abs(%s - %s)", a, b);
    return pxf_code_of("(%s)max(%s, %s) - (%s)min(%s, %s)", wide, a, b, wide, a, b);
}

static bool is_gathered_at(const pxf_ir_program *program, pxf_ir_value value)
{
    for (const pxf_ir_instr *instr = program->code; instr < program->code + program->count; instr++)
        if (instr->op == PXF_IR_GATHER && (instr->args[0] == value || instr->args[1] == value))
            return true;
    return false;
}

/* A gather's x or y. It is made unsigned, which is cheaper to widen to 64 bits. If it is another
 * gather's position plus a constant, that is added in 64 bits, where it cannot wrap. The compiler
 * can then find one address from the other. */
static pxf_code position_code(const pxf_stage *stage, int32_t program, pxf_ir_value value)
{
    const pxf_ir_program *instrs = pxf_stage_program(stage, program);
    const pxf_ir_instr *instr = &instrs->code[value];
    if (instr->op == PXF_IR_ADD && instrs->code[instr->args[1]].op == PXF_IR_CONST &&
        is_gathered_at(instrs, instr->args[0]))
        return pxf_code_of("((u32)%s + %" PRId64 "L)",
                           pxf_value_code(stage, program, instr->args[0]).text,
                           instrs->code[instr->args[1]].constant.i);
    return pxf_code_of("(u32)%s", pxf_value_code(stage, program, value).text);
}

static pxf_code mapped_position(const pxf_stage *stage, const pxf_ir_instr *load, int axis)
{
    static const char *const follows[] = {"x", "y", [PXF_FOLLOWS_NOTHING] = "0"};
    const pxf_axis_map *map = &stage->maps[load->map].axes[axis];
    return map->step == 1 ? pxf_code_of("%s", follows[map->follows])
                          : pxf_code_of("%s * %d", follows[map->follows], map->step);
}

static bool ends_branch(const pxf_stage *stage, int32_t program, const pxf_ir_instr *select)
{
    const pxf_ir_instr *rare = &pxf_stage_program(stage, program)->code[select->args[2]];
    return rare->op == PXF_IR_FOLD && stage->loops[rare->index].is_rare;
}

/* Whether a PXF_IR_WITHIN on floats has the bounds -c and c, as a test for holes does. */
static bool is_symmetric(const pxf_ir_instr *code, const pxf_ir_instr *within)
{
    const pxf_ir_instr *low = &code[within->args[1]], *high = &code[within->args[2]];
    return pxf_type_is_float(low->type) && low->op == PXF_IR_CONST && high->op == PXF_IR_CONST &&
           low->constant.f == -high->constant.f;
}

static pxf_code operation(const pxf_printer *printer, int32_t program, const pxf_ir_instr *instr)
{
    const pxf_stage *stage = printer->stage;
    static const char *const symbols[PXF_IR_TAP + 1] = {
        [PXF_IR_ADD] = "+",      [PXF_IR_SUB] = "-",       [PXF_IR_MUL] = "*",
        [PXF_IR_DIV] = "/",      [PXF_IR_SHL] = "<<",      [PXF_IR_SHR] = ">>",
        [PXF_IR_AND] = "&",      [PXF_IR_OR] = "|",        [PXF_IR_XOR] = "^",
        [PXF_IR_LT] = "<",       [PXF_IR_LE] = "<=",       [PXF_IR_EQ] = "==",
        [PXF_IR_NE] = "!=",      [PXF_IR_NEG] = "-",       [PXF_IR_ABS] = "fabs",
        [PXF_IR_SQRT] = "sqrt",  [PXF_IR_FLOOR] = "floor", [PXF_IR_CEIL] = "ceil",
        [PXF_IR_ROUND] = "rint",
    };
    pxf_code args[3] = {{""}, {""}, {""}};
    for (int i = 0; i < 3 && instr->args[i] != PXF_IR_NONE; i++)
        args[i] = pxf_value_code(stage, program, instr->args[i]);
    const char *a = args[0].text, *b = args[1].text, *c = args[2].text;
    pxf_type type = instr->type,
             from = pxf_stage_program(stage, program)->code[instr->args[0]].type;

    switch (instr->op) {
    case PXF_IR_LOOKUP:
        return pxf_loaded_code(printer, program, instr, a, NULL);
    case PXF_IR_GATHER:
        return pxf_loaded_code(printer, program, instr,
                               position_code(stage, program, instr->args[0]).text,
                               position_code(stage, program, instr->args[1]).text);
    case PXF_IR_ADD:
    case PXF_IR_SUB:
    case PXF_IR_MUL:
    case PXF_IR_DIV:
    case PXF_IR_SHL:
        return pxf_arithmetic_code(instr, a, symbols[instr->op], b);
    case PXF_IR_ADD_SAT:
    case PXF_IR_SUB_SAT:
        return saturating(type, a, instr->op == PXF_IR_ADD_SAT ? '+' : '-', b);
    case PXF_IR_ABSDIFF:
        return absolute_difference(type, a, b);
    case PXF_IR_MIN:
    case PXF_IR_MAX:
        if (pxf_type_is_float(type))
            return pxf_code_of("%s_%s(%s, %s)", pxf_ir_op_name(instr->op), pxf_type_name(type), a,
                               b);
        return pxf_code_of("%s %c %s ? %s : %s", a, instr->op == PXF_IR_MIN ? '<' : '>', b, a, b);
    case PXF_IR_FMA:
        return pxf_code_of("fma(%s, %s, %s)", a, b, c);
    case PXF_IR_WITHIN:
        if (is_symmetric(pxf_stage_program(stage, program)->code, instr))
            return pxf_code_of("fabs(%s) <= %s", a, c);
        return pxf_code_of("%s <= %s && %s <= %s", b, a, a, c);
    case PXF_IR_SELECT:
        if (printer->assumes_usual && ends_branch(stage, program, instr))
            return args[1];
        return pxf_code_of("%s ? %s : %s", a, b, c);
    case PXF_IR_CONVERT:
        return conversion(instr, from, a);
    case PXF_IR_BITCAST:
        return from_bits(type, pxf_bits_code(from, a).text);
    case PXF_IR_CALL:
        if (pxf_routine_has_ordinary_form((pxf_routine)instr->index) &&
            printer->target->dialect == PXF_DIALECT_CUDA && !instr->uniform &&
            stage->loop_count == 0)
            return pxf_code_of("ordinarily(%s, %s%s%s)", pxf_routines[instr->index].name, a,
                               *b ? ", " : "", b);
        return pxf_code_of("%s(%s%s%s%s%s)", pxf_routines[instr->index].name, a, *b ? ", " : "", b,
                           *c ? ", " : "", c);
    default:
        return *b ? pxf_code_of("%s %s %s", a, symbols[instr->op], b)
                  : pxf_code_of("%s(%s)", symbols[instr->op], a);
    }
}

/* The array that holds a channel of a cell's words, and the sample's index in it. */
static pxf_code in_words(const pxf_stage *stage, int32_t v, int32_t channel, const char *cell)
{
    const pxf_view *view = &stage->views[v];
    pxf_code name = pxf_view_name(stage, v);
    if (view->layout == PXF_VIEW_PLANAR)
        return pxf_code_of("%s_words%s[%d], lane", name.text, cell, channel);
    const char *lane = view->mirrored ? "(LANES - 1 - lane)" : "lane";
    if (view->channels == 1)
        return pxf_code_of("%s_words%s[0], %s", name.text, cell, lane);
    return pxf_code_of("%s_words%s[0], %d * %s + %d", name.text, cell, view->channels, lane,
                       channel);
}

pxf_code pxf_get_code(pxf_type type, const char *where)
{
    pxf_code bits = pxf_code_of("get_%zu(%s)", 8 * pxf_type_size(type), where);
    return type == PXF_U8 || type == PXF_U16 ? bits : from_bits(type, bits.text);
}

void pxf_print_put(const pxf_printer *printer, const pxf_store *store, const char *value)
{
    pxf_type type = printer->stage->views[store->view].type;
    LINE(printer, "put_%zu(%s, %s);", 8 * pxf_type_size(type),
         in_words(printer->stage, store->view, store->channel, "").text,
         pxf_bits_code(type, value).text);
}

pxf_code pxf_mapped_load_code(const pxf_printer *printer, int32_t program, const pxf_ir_instr *load)
{
    return pxf_loaded_code(printer, program, load, mapped_position(printer->stage, load, 0).text,
                           mapped_position(printer->stage, load, 1).text);
}

static bool is_sliced(const pxf_stage *stage, const pxf_ir_instr *load)
{
    return pxf_channel_operand(load) != PXF_IR_NONE || pxf_map_hops(&stage->maps[load->map]);
}

/* The loop of a load that gives each of a few unrolled taps its weight; else -1. */
static int32_t tap_table_loop(const pxf_printer *printer, const pxf_ir_instr *instr)
{
    if (!printer->tiling || instr->op != PXF_IR_LOAD || instr->map < 0 || !instr->by_tap_alone ||
        is_sliced(printer->stage, instr))
        return -1;
    const int32_t *loops = printer->stage->maps[instr->map].loops;
    int32_t loop = pxf_max32(loops[0], loops[1]);
    if (loop < 0 || (pxf_min32(loops[0], loops[1]) >= 0 && loops[0] != loops[1]))
        return -1;
    const int32_t *taps = printer->stage->loops[loop].taps;
    return taps[0] * taps[1] <= MOST_TABLED_TAPS && pxf_taps_are_fixed(printer->stage, loop, 0) &&
                   pxf_taps_are_fixed(printer->stage, loop, 1)
               ? loop
               : -1;
}

static pxf_code tap_table_entry(const pxf_printer *printer, int32_t program, pxf_ir_value value,
                                int32_t loop)
{
    return pxf_code_of("%s_taps[%s]", pxf_value_code(printer->stage, program, value).text,
                       pxf_tap_number_code(printer->stage, loop, false).text);
}

void pxf_print_tap_tables(const pxf_printer *printer)
{
    const pxf_stage *stage = printer->stage;
    for (int32_t program = PXF_ROOT; program < stage->tile_count; program++) {
        for (pxf_ir_value v = 0; v < pxf_stage_program(stage, program)->count; v++) {
            const pxf_ir_instr *instr = &pxf_stage_program(stage, program)->code[v];
            int32_t loop = tap_table_loop(printer, instr);
            if (loop < 0)
                continue;
            LINE(printer, "%s %s_taps[%d];", pxf_register_type(instr->type),
                 pxf_value_code(stage, program, v).text,
                 stage->loops[loop].taps[0] * stage->loops[loop].taps[1]);
            pxf_print_for_taps(printer, loop, tap_table_entry(printer, program, v, loop).text,
                               pxf_mapped_load_code(printer, program, instr).text);
        }
    }
}

static pxf_code load(const pxf_printer *printer, int32_t program, pxf_ir_value value,
                     pxf_pixel_mode mode)
{
    const pxf_stage *stage = printer->stage;
    const pxf_ir_instr *instr = &pxf_stage_program(stage, program)->code[value];
    int32_t loop = tap_table_loop(printer, instr);
    if (mode == PXF_IN_RUNS && value == pxf_row_table(stage))
        return pxf_code_of("table[first]");
    if (instr->map >= 0)
        return loop >= 0 ? tap_table_entry(printer, program, value, loop)
                         : pxf_mapped_load_code(printer, program, instr);
    if (mode == PXF_IN_COLUMNS && !instr->uniform)
        return pxf_column_sample_code(printer, instr->index, instr->type, instr->channel);
    if (mode == PXF_IN_MEMORY || mode == PXF_IN_RUNS || instr->uniform)
        return pxf_loaded_code(printer, program, instr, "x", stage->drawing ? NULL : "y");
    if (mode == PXF_IN_ARRAYS)
        return pxf_code_of("loaded_%d[u]", value);
    return pxf_get_code(instr->type, in_words(stage, instr->index, instr->channel, "[u]").text);
}

static pxf_code coord(const pxf_printer *printer, const pxf_ir_instr *instr, pxf_pixel_mode mode)
{
    if (instr->index >= PXF_COORD_IMAGE)
        return pxf_code_of("(i32)place.%s", instr->index == PXF_COORD_IMAGE ? "image" : "channel");
    bool is_x = instr->index == PXF_COORD_X;
    /* A cell starts at a multiple of its lanes. With `|`, the compiler sees that too. */
    if (is_x && mode == PXF_IN_WORDS && !printer->tiling)
        return pxf_code_of("(i32)(x | lane)");
    return pxf_code_of("(i32)%c", is_x ? 'x' : 'y');
}

static void print_instr(const pxf_printer *printer, int32_t program, pxf_ir_value value,
                        pxf_pixel_mode mode)
{
    const pxf_ir_instr *instr = &pxf_stage_program(printer->stage, program)->code[value];
    if (instr->op == PXF_IR_CONST || instr->op == PXF_IR_PARAM || instr->op == PXF_IR_TAP)
        return;
    const pxf_part *part = instr->uniform ? NULL : printer->part;
    if (part && !pxf_set_has(&part->wanted, value))
        return;
    pxf_code code;
    if (part && pxf_set_has(&part->given, value))
        code = part->code_of(printer, value);
    else if (!pxf_print_neighbour(printer, program, value, &code))
        code = instr->op == PXF_IR_LOAD    ? load(printer, program, value, mode)
               : instr->op == PXF_IR_COORD ? coord(printer, instr, mode)
               : instr->op == PXF_IR_TILE  ? pxf_tile_sample_code(printer, program, instr)
                                           : operation(printer, program, instr);
    LINE(printer, "const %s %s = %s; /* %s */", pxf_register_type(instr->type),
         pxf_value_code(printer->stage, program, value).text, code.text, instr->origin);
}

void pxf_print_uniforms(const pxf_printer *printer)
{
    for (int32_t program = PXF_ROOT; program < printer->stage->tile_count; program++)
        for (pxf_ir_value v = 0; v < pxf_stage_program(printer->stage, program)->count; v++)
            if (pxf_stage_program(printer->stage, program)->code[v].uniform)
                print_instr(printer, program, v, PXF_IN_MEMORY);
}

/* A part of the program leaves out a loop whose folds it is given, or has no use for. */
static void print_loop_or_folds(const pxf_printer *printer, int32_t program, int32_t index,
                                pxf_pixel_mode mode)
{
    const pxf_tap_loop *loop = &printer->stage->loops[index];
    const pxf_ir_value *order = pxf_stage_program(printer->stage, program)->order;
    const pxf_part *part = printer->part;
    bool is_computed = !part;
    for (int32_t i = loop->body_end; part && i < loop->end; i++)
        is_computed |= pxf_set_has(&part->wanted, order[i]) && !pxf_set_has(&part->given, order[i]);
    if (is_computed)
        pxf_print_loop(printer, program, index, mode);
    for (int32_t i = loop->body_end; !is_computed && i < loop->end; i++)
        print_instr(printer, program, order[i], mode);
}

void pxf_print_scope(const pxf_printer *printer, int32_t program, int32_t loop, int32_t first,
                     int32_t end, pxf_pixel_mode mode)
{
    const pxf_ir_program *instrs = pxf_stage_program(printer->stage, program);
    for (int32_t i = first; i < end;) {
        const pxf_ir_instr *instr = &instrs->code[instrs->order[i]];
        int32_t inner = pxf_loop_inside(printer->stage->loops, instr, loop);
        if (inner >= 0)
            print_loop_or_folds(printer, program, inner, mode);
        else if (!instr->uniform)
            print_instr(printer, program, instrs->order[i], mode);
        i = inner >= 0 ? printer->stage->loops[inner].end : i + 1;
    }
}

void pxf_print_pixel(const pxf_printer *printer, pxf_pixel_mode mode)
{
    const pxf_stage *stage = printer->stage;
    pxf_print_scope(printer, PXF_ROOT, -1, 0, stage->program.count, mode);
    pxf_print_indexed_writes(printer);

    for (int32_t i = 0; i < stage->store_count; i++) {
        const pxf_store *store = &stage->stores[i];
        pxf_type type = stage->views[store->view].type;
        pxf_code value = pxf_value_code(stage, PXF_ROOT, store->value);
        if (mode == PXF_IN_WORDS)
            pxf_print_put(printer, store, value.text);
        else if (mode == PXF_IN_ARRAYS)
            LINE(printer, "stored_%d[u] = %s;", i, value.text);
        else
            LINE(printer, "%s = %s;",
                 pxf_sample_code(printer, store->view, type, "x", "y",
                                 pxf_code_of("%d", store->channel).text)
                     .text,
                 value.text);
    }
}
