/* Putting programs together, and printing them. */
#include "random/program.h"

#include <inttypes.h>
#include <stdlib.h>

pxf_program *pxf_program_create(uint64_t seed)
{
    pxf_program *program = pxf_test_alloc(1, sizeof *program);
    program->seed = seed;
    return program;
}

void pxf_program_truncate(pxf_program *program, int last)
{
    for (; program->last > last; program->last--)
        pxf_oracle_free(&program->nodes[program->last].value);
}

void pxf_program_destroy(pxf_program *program)
{
    pxf_program_truncate(program, 0);
    free(program);
}

static int append(pxf_program *program, pxf_program_node node)
{
    assert_true(program->last + 1 < PROGRAM_CAPACITY);
    program->nodes[++program->last] = node;
    return program->last;
}

int pxf_program_leaf(pxf_program *program, pxf_oracle_value value)
{
    return append(program, (pxf_program_node){.is_leaf = true, .value = value});
}

pxf_oracle_call pxf_program_call(const pxf_program *program, const pxf_program_node *node,
                                 const pxf_oracle_value *values)
{
    pxf_oracle_call call = {.op = node->op, .options = node->options};
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        int id = node->operands[slot];
        if (id)
            call.operands[slot] = values ? &values[id] : &program->nodes[id].value;
    }
    return call;
}

int pxf_program_add(pxf_program *program, pxf_program_node node)
{
    pxf_oracle_call call = pxf_program_call(program, &node, NULL);
    return pxf_oracle_evaluate(&call, &node.value) ? append(program, node) : 0;
}

static void print_layout(const pxf_test_layout *l)
{
    print_error("%s%s%s", l->planar ? "planar" : "packed", l->flip_x ? ", flipped in x" : "",
                l->flip_y ? ", flipped in y" : "");
    if (l->left || l->right || l->top || l->bottom)
        print_error(", margins %d %d %d %d", l->left, l->top, l->right, l->bottom);
    if (l->channels_before || l->channels_after)
        print_error(", channels around %d %d", l->channels_before, l->channels_after);
    if (l->row_gap || l->lead)
        print_error(", row gap %d, lead %d", l->row_gap, l->lead);
}

static void print_samples(const pxf_oracle_value *value, int64_t most)
{
    int64_t size = pxf_oracle_size(value);
    bool listed = value->kind != PXF_NUMBERS || value->flat_list;
    print_error("%s", listed ? "[" : "");
    for (int64_t i = 0; i < size && i < most; i++)
        print_error("%s%.*Lg", i ? ", " : "", pxf_test_is_float(value->shape.type) ? 17 : 19,
                    value->samples[i]);
    print_error("%s%s", size > most ? ", ..." : "", listed ? "]" : "");
}

static void print_geometry(pxf_oracle_op op, const pxf_oracle_options *o)
{
    static const char *const methods[] = {"linear", "nearest", "lower", "cubic", "lanczos", "area"};
    static const char *const aligns[] = {"default", "center", "origin", "corners"};
    if (op == DO_CROP)
        print_error(", %d, %d", o->x, o->y);
    if (op == DO_CROP || (op >= DO_RESIZE && op <= DO_CROP_RESIZE))
        print_error(", %d, %d", o->width, o->height);
    if (op >= DO_DECIMATE && op <= DO_FILL_HOLES)
        print_error(", %d", o->reach);
    if (op == DO_RESIZE)
        print_error(", \"%s\", align=\"%s\"", methods[o->method], aligns[o->align]);
    if (op == DO_RESIZE || op == DO_LETTERBOX)
        print_error(", antialias=%s", o->no_antialias ? "False" : "True");
    print_error("%s%s%s", o->holes ? ", holes=\"propagate\"" : "", o->pick ? ", pick=\"min\"" : "",
                o->format ? ", format=\"xyxy\"" : "");
}

static void print_options(const pxf_program_node *node)
{
    static const char *const palettes[] = {"turbo", "viridis", "gray"};
    static const char *const matrices[] = {"", "bt601", "bt709", "bt2020"};
    static const char *const ranges[] = {"", "limited", "full"};
    static const char *const pools[] = {"none", "channels", "batch", "all"};
    const pxf_oracle_options *o = &node->options;
    if (o->type)
        print_error(", %s", pxf_type_name(o->type));
    for (int i = 0; i < o->index_count; i++)
        print_error(", %d", o->indices[i]);
    if (node->op == DO_COLORMAP)
        print_error(", name=\"%s\"", palettes[o->palette]);
    if (node->op == DO_FROM_NV12)
        print_error(", \"%s\", \"%s\"", matrices[o->matrix], ranges[o->range]);
    print_geometry(node->op, o);
    if (o->axis)
        print_error(", axis=\"%s\"", (const char *[]){"", "x", "y", "batch", "channels"}[o->axis]);
    if (node->op == DO_SLICE)
        print_error(", start=%d, count=%d, step=%d", o->start, o->count, o->step);
    if (o->per)
        print_error(", per=\"pixel\"");
    if (o->pool)
        print_error(", pool=\"%s\"", pools[o->pool]);
}

static void print_keywords(const pxf_program_node *node)
{
    const pxf_parameter *parameters = pxf_operation_find(pxf_oracle_name(node->op))->parameters;
    for (int i = 1; i < PXF_MAX_PARAMETERS && parameters[i].name; i++) {
        pxf_program_argument given = pxf_program_argument_of(node, parameters[i].name);
        if (given.kind == AS_TEXT)
            print_error(", %s=\"%s\"", parameters[i].name, given.text);
        else if (given.kind == AS_FLAG)
            print_error(", %s=%s", parameters[i].name, given.number ? "True" : "False");
        else if (given.kind)
            print_error(given.kind == AS_OPERAND ? ", %s=v%d" : ", %s=%d", parameters[i].name,
                        given.number);
    }
}

static void print_positions(const pxf_program_node *node)
{
    int given = MASK_SLOT;
    while (!node->operands[given - 1])
        given--;
    for (int slot = 1; slot < given; slot++)
        print_error(node->operands[slot] ? ", v%d" : ", None", node->operands[slot]);
    print_options(node);
    if (node->operands[MASK_SLOT])
        print_error(", mask=v%d", node->operands[MASK_SLOT]);
}

static void print_call(const pxf_program_node *node)
{
    print_error("%s(v%d", pxf_oracle_name(node->op), node->operands[0]);
    (pxf_program_is_by_name(node) ? print_keywords : print_positions)(node);
    print_error(")");
}

static void print_remarks(const pxf_program_node *node)
{
    pxf_shape s = node->value.shape;
    if (!s.type) {
        print_error("a mistake");
        return;
    }
    print_error("%s%s", pxf_type_name(s.type), node->value.straight ? " with alpha" : "");
    if (node->value.kind == PXF_LIST)
        print_error(", %d rows of %d on the %s", s.height, s.width,
                    node->on_device ? "device" : "host");
    else if (node->value.kind != PXF_NUMBERS)
        print_error(" %dx%d, %d channels, batch %d", s.width, s.height, s.channels, s.batch);
    if (node->over) {
        print_error("; output over v%d", node->over);
    } else if (node->stored || (node->is_leaf && node->value.kind == PXF_IMAGE)) {
        print_error("; %s, ", node->stored ? "output" : "input");
        print_layout(&node->layout);
    }
}

void pxf_program_print(const pxf_program *program)
{
    for (int id = 1; id <= program->last; id++) {
        const pxf_program_node *node = &program->nodes[id];
        print_error("    v%d = ", id);
        if (node->is_leaf)
            print_samples(&node->value, node->value.kind == PXF_IMAGE ? 3 : 12);
        else
            print_call(node);
        print_error("  # ");
        print_remarks(node);
        print_error("\n");
    }
}
