#include "ir/ir.h"

const char *pxf_ir_op_name(pxf_ir_op op)
{
    static const char *const names[] = {
        [PXF_IR_CONST] = "const",     [PXF_IR_PARAM] = "param",     [PXF_IR_LOAD] = "load",
        [PXF_IR_LOOKUP] = "lookup",   [PXF_IR_TILE] = "tile",       [PXF_IR_TAP] = "tap",
        [PXF_IR_ADD] = "add",         [PXF_IR_SUB] = "sub",         [PXF_IR_MUL] = "mul",
        [PXF_IR_MIN] = "min",         [PXF_IR_MAX] = "max",         [PXF_IR_DIV] = "div",
        [PXF_IR_NEG] = "neg",         [PXF_IR_ABS] = "abs",         [PXF_IR_SQRT] = "sqrt",
        [PXF_IR_FLOOR] = "floor",     [PXF_IR_CEIL] = "ceil",       [PXF_IR_ROUND] = "round",
        [PXF_IR_FMA] = "fma",         [PXF_IR_AND] = "and",         [PXF_IR_OR] = "or",
        [PXF_IR_XOR] = "xor",         [PXF_IR_SHL] = "shl",         [PXF_IR_SHR] = "shr",
        [PXF_IR_LT] = "lt",           [PXF_IR_LE] = "le",           [PXF_IR_EQ] = "eq",
        [PXF_IR_NE] = "ne",           [PXF_IR_WITHIN] = "within",   [PXF_IR_SELECT] = "select",
        [PXF_IR_CONVERT] = "convert", [PXF_IR_BITCAST] = "bitcast", [PXF_IR_CALL] = "call",
        [PXF_IR_READ] = "read",       [PXF_IR_FOLD] = "fold",       [PXF_IR_GATHER] = "gather",
        [PXF_IR_COORD] = "coord",     [PXF_IR_BRANCH] = "branch",   [PXF_IR_ADD_SAT] = "add_sat",
        [PXF_IR_SUB_SAT] = "sub_sat", [PXF_IR_ABSDIFF] = "absdiff", [PXF_IR_SLICE] = "slice",
    };
    return names[op];
}

bool pxf_ir_op_commutes(pxf_ir_op op)
{
    return op == PXF_IR_ADD || op == PXF_IR_MUL || op == PXF_IR_MIN || op == PXF_IR_MAX ||
           op == PXF_IR_AND || op == PXF_IR_OR || op == PXF_IR_XOR;
}

bool pxf_ir_program_has(const pxf_ir_program *program, pxf_ir_op op)
{
    for (int32_t i = 0; i < program->count; i++)
        if (program->code[i].op == op)
            return true;
    return false;
}

pxf_ir_value pxf_split_offset(const pxf_ir_program *program, pxf_ir_value value, int64_t *offset)
{
    *offset = 0;
    for (;; value = program->code[value].args[0]) {
        const pxf_ir_instr *instr = &program->code[value];
        if (instr->op != PXF_IR_ADD || instr->type != PXF_I32 ||
            program->code[instr->args[1]].op != PXF_IR_CONST)
            return value;
        *offset += program->code[instr->args[1]].constant.i;
    }
}

bool pxf_is_offset_by(const pxf_ir_program *program, pxf_ir_value a, pxf_ir_value b, int64_t by)
{
    int64_t offsets[2];
    return pxf_split_offset(program, a, &offsets[0]) == pxf_split_offset(program, b, &offsets[1]) &&
           offsets[0] - offsets[1] == by;
}
