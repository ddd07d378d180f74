/* A node's operands and options, under the names that its row has for them. */
#include <string.h>

#include "random/program.h"

bool pxf_program_is_by_name(const pxf_program_node *node)
{
    const pxf_oracle_options *o = &node->options;
    pxf_oracle_op op = node->op;
    if (op == DO_RESIZE)
        return o->sides != SIDES_BOTH;
    if (op == DO_LETTERBOX)
        return o->method != PXF_LINEAR;
    if (op == DO_CROP_RESIZE || op == DO_DRAW_RECTS)
        return node->operands[INDEX_SLOT] || o->method != PXF_LINEAR || o->isolate ||
               (op == DO_CROP_RESIZE && !o->no_antialias);
    return pxf_oracle_has_taps(op) || (op >= DO_TRANSPOSE && op <= DO_CENTER_CROP) ||
           (op >= DO_FROM_I420 && op <= DO_NOISE) || op == DO_SHIFT || op == DO_PAD ||
           op == DO_SCATTER || op == DO_EQUALIZE || op == DO_SSIM || op == DO_PSNR;
}

static pxf_program_argument operand(int id)
{
    return (pxf_program_argument){id ? AS_OPERAND : 0, .number = id};
}

static pxf_program_argument integer(int32_t number, bool is_given)
{
    return (pxf_program_argument){is_given ? AS_INTEGER : 0, .number = number};
}

static pxf_program_argument flag(bool truth)
{
    return (pxf_program_argument){AS_FLAG, .number = truth};
}

static pxf_program_argument text(const char *choice)
{
    return (pxf_program_argument){choice ? AS_TEXT : 0, .text = choice};
}

/* Whether `name` is one of the words. */
static bool is_among(const char *name, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (strlen(name) == length && strncmp(name, words, length) == 0)
            return true;
    }
    return false;
}

pxf_program_argument pxf_program_argument_of(const pxf_program_node *node, const char *name)
{
    static const char *const borders[] = {NULL,        "reflect", "symmetric",
                                          "replicate", "wrap",    "constant"};
    static const char *const methods[] = {NULL, "nearest", "lower", "cubic", "lanczos", "area"};
    static const char *const aligns[] = {NULL, "center", "origin", "corners"};
    static const char *const footprints[] = {NULL, "square", "cross", "disc"};
    static const char *const matrices[] = {NULL, "bt601", "bt709", "bt2020"};
    static const char *const ranges[] = {NULL, "limited", "full"};
    static const char *const pools[] = {NULL, "channels", "batch", "all"};
    const pxf_oracle_options *o = &node->options;
    const int *in = node->operands;
    const struct {
        const char *names;
        pxf_program_argument argument;
    } all[] = {
        {"a", operand(in[0])},
        {"b u x sigma kernel seed degrees boxes rects", operand(in[1])},
        {"v color data_range", operand(in[2])},
        {"y", operand(in[node->op == DO_FROM_I420 ? 0 : 2])},
        {"thickness", operand(in[3])},
        {"fill", operand(in[pxf_oracle_has_taps(node->op) ? FILL_SLOT : 1])},
        {"mask", operand(in[MASK_SLOT])},
        {"index", operand(in[INDEX_SLOT])},
        {"matrix", node->op == DO_WARP ? operand(in[1]) : text(matrices[o->matrix])},
        {"dx left", integer(o->x, true)},
        {"dy top", integer(o->y, true)},
        {"right", integer(o->right, true)},
        {"bottom", integer(o->bottom, true)},
        {"radius size k", integer(o->reach, !o->default_reach)},
        {"width", integer(o->width, o->sides == SIDES_BOTH || o->sides == SIDES_WIDTH)},
        {"height", integer(o->height, o->sides == SIDES_BOTH || o->sides == SIDES_HEIGHT)},
        {"shorter", integer(o->width, o->sides == SIDES_SHORTER)},
        {"antialias", flag(!o->no_antialias)},
        {"inverse", flag(o->inverse)},
        {"expand", flag(o->expand)},
        {"isolate", flag(o->isolate)},
        {"border", text(borders[o->border])},
        {"method", text(methods[o->method])},
        {"align", text(aligns[o->align])},
        {"shape", text(footprints[o->footprint])},
        {"range", text(ranges[o->range])},
        {"pool", text(pools[o->pool])},
        {"pattern", text(o->pattern)},
        {"holes", text(o->holes ? "propagate" : NULL)},
        {"format", text(o->format ? "xyxy" : NULL)},
        {"combine", text(o->greatest ? "max" : NULL)},
        {"kind", text(o->normal ? "normal" : NULL)},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (is_among(name, all[i].names))
            return all[i].argument;
    FAIL("no argument is known for `%s`", name);
}
