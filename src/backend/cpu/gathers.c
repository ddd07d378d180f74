/* Gathers that one step does together: all the channels of a packed pixel, and the square of taps
 * that a warp sums. Both then work out a pixel's address once. */
#include "backend/cpu/compiler.h"
#include "base/integers.h"

/* ---- Packed pixels ---- */

INLINE void copy_pixels(char *to, const i32 *x, const i32 *y, const char *image, int64_t pitch,
                        int bytes, int count)
{
    for (int i = 0; i < count; i++)
        memcpy(to + i * bytes, image + (y[i] * pitch + (int64_t)x[i] * bytes), (size_t)bytes);
}

/* A constant size makes each copy a move or two. */
#define COPY_OF_SIZE(constant)                                \
    case constant:                                            \
        copy_pixels(to, x, y, image, pitch, constant, count); \
        break

static void collect_pixels(char *to, const i32 *x, const i32 *y, const char *image, int64_t pitch,
                           int bytes, int count)
{
    switch (bytes) {
        COPY_OF_SIZE(2);
        COPY_OF_SIZE(3);
        COPY_OF_SIZE(4);
        COPY_OF_SIZE(6);
        COPY_OF_SIZE(8);
        COPY_OF_SIZE(12);
        COPY_OF_SIZE(16);
    default:
        copy_pixels(to, x, y, image, pitch, bytes, count);
    }
}

static const i32 *position_of(const pxf_cpu_step *step, const pxf_cpu_machine *machine, int axis)
{
    return (const i32 *)machine->values[step->args[axis]].at;
}

void pxf_cpu_gather_pixels(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    enum { PIECE = 2 * PXF_BLOCK };
    _Alignas(PXF_CACHE_LINE) char pixels[PIECE * PXF_FEW_CHANNELS * sizeof(f64)];
    const pxf_cpu_view *view = &machine->views[step->index];
    const char *image = pxf_cpu_address(view, 0, 0, 0, machine->image);
    int bytes = step->size * step->out_count;
    for (int at = 0; at < machine->chunk.count; at += PIECE) {
        int count = pxf_min32(PIECE, machine->chunk.count - at);
        char *planes[PXF_FEW_CHANNELS] = {0};
        for (int c = 0; c < step->out_count; c++)
            planes[c] = machine->values[step->outs[c]].at + at * step->size;
        collect_pixels(pixels, position_of(step, machine, 0) + at,
                       position_of(step, machine, 1) + at, image, view->y_stride, bytes, count);
        machine->loops->split[step->size][step->out_count](planes, pixels, count);
    }
}

/* ---- Squares of taps; see ops/interpolate.c ---- */

void pxf_cpu_interpolate(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_view *view = &machine->views[step->index];
    pxf_cpu_square square = {pxf_cpu_address(view, 0, 0, step->channel, machine->image),
                             view->x_stride,
                             view->y_stride,
                             position_of(step, machine, 0),
                             position_of(step, machine, 1),
                             .side = step->arg_count / 2 - 1,
                             .channels = step->out_count};
    for (int n = 0; n < 2 * square.side; n++)
        square.weights[n / square.side][n % square.side] =
            (const f32 *)machine->values[step->args[2 + n]].at;
    for (int c = 0; c < step->out_count; c++)
        square.outs[c] = (f32 *)machine->values[step->outs[c]].at;
    machine->loops->interpolate[machine->plan->stage->views[step->index].type](
        &square, machine->chunk.count);
}

/* A sum of products of f32s, as a product and then fused multiply-adds. */
typedef struct products {
    int count;
    pxf_ir_value terms[PXF_WIDEST_SQUARE], weights[PXF_WIDEST_SQUARE];
} products;

static const pxf_ir_instr *gather_of(const pxf_cpu_compiler *c, pxf_ir_value value)
{
    const pxf_ir_instr *instr = &c->code[value];
    instr = instr->op == PXF_IR_CONVERT ? &c->code[instr->args[0]] : instr;
    bool is_plain = instr->op == PXF_IR_GATHER && instr->map < 0 && instr->args[2] == PXF_IR_NONE;
    return is_plain && !instr->uniform ? instr : NULL;
}

/* Of gathers, or at `depth` 1 of such sums. */
static bool find_products(const pxf_cpu_compiler *c, pxf_ir_value value, int depth, int room,
                          products *out)
{
    const pxf_ir_instr *instr = &c->code[value];
    if (instr->type != PXF_F32 || room == 0 || (instr->op != PXF_IR_MUL && instr->op != PXF_IR_FMA))
        return false;
    out->count = 0;
    if (instr->op == PXF_IR_FMA && !find_products(c, instr->args[2], depth, room - 1, out))
        return false;
    for (int n = 0; n < 2; n++) {
        products row;
        if (depth == 0 ? gather_of(c, instr->args[n]) != NULL
                       : find_products(c, instr->args[n], 0, PXF_WIDEST_SQUARE, &row)) {
            out->terms[out->count] = instr->args[n];
            out->weights[out->count++] = instr->args[!n];
            return true;
        }
    }
    return false;
}

static bool is_tap(const pxf_cpu_compiler *c, const pxf_ir_instr *gather,
                   const pxf_ir_instr *corner, int i, int j)
{
    return gather->index == corner->index && gather->channel == corner->channel &&
           pxf_is_offset_by(c->out->program, gather->args[0], corner->args[0], i) &&
           pxf_is_offset_by(c->out->program, gather->args[1], corner->args[1], j);
}

bool pxf_cpu_step_for_square(const pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    products rows, first, row;
    if (!find_products(c, step->outs[0], 1, PXF_WIDEST_SQUARE, &rows) || rows.count % 2 != 0)
        return false;
    find_products(c, rows.terms[0], 0, PXF_WIDEST_SQUARE, &first);
    const pxf_ir_instr *corner = gather_of(c, first.terms[0]);
    for (int j = 0; j < rows.count; j++) {
        find_products(c, rows.terms[j], 0, PXF_WIDEST_SQUARE, &row);
        for (int i = 0; i < rows.count; i++)
            if (row.count != rows.count || row.weights[i] != first.weights[i] ||
                !is_tap(c, gather_of(c, row.terms[i]), corner, i, j))
                return false;
    }
    if (!c->goal->loops->interpolate[corner->type] ||
        corner->type != c->goal->stage->views[corner->index].type)
        return false;
    step->action = pxf_cpu_interpolate;
    step->name = "interpolate";
    step->index = corner->index;
    step->channel = corner->channel;
    for (int axis = 0; axis < 2; axis++)
        step->args[step->arg_count++] = c->slots[corner->args[axis]].root;
    for (int n = 0; n < 2 * rows.count; n++)
        step->args[step->arg_count++] =
            c->slots[(n < rows.count ? first : rows).weights[n % rows.count]].root;
    return true;
}

/* ---- The other channels ---- */

void pxf_cpu_widen_gather(pxf_cpu_compiler *c, pxf_cpu_step *step)
{
    const pxf_view *view = &c->goal->stage->views[step->index];
    const pxf_ir_instr *own = &c->code[step->outs[0]];
    bool squares = step->action == pxf_cpu_interpolate;
    if (view->layout != PXF_VIEW_PACKED || view->channels == 1 || own->type == PXF_BOOL ||
        (!squares && !gather_of(c, step->outs[0])))
        return;
    pxf_ir_value none = c->out->program->count, outs[] = {none, none, none, none};
    int wanted = 0;
    for (pxf_ir_value value = 0; value < none; value++) {
        if (!c->live[value] || c->code[value].op != own->op || c->code[value].loop != own->loop)
            continue;
        pxf_cpu_step other = pxf_cpu_step_for(c, value);
        if (other.action == step->action && other.index == step->index && !other.map &&
            memcmp(other.args, step->args, sizeof step->args) == 0 && outs[other.channel] == none) {
            outs[other.channel] = value;
            wanted++;
        }
    }
    if (wanted < (squares ? 1 : 2) || outs[step->channel] != step->outs[0])
        return;
    step->action = squares ? pxf_cpu_interpolate : pxf_cpu_gather_pixels;
    step->channel = 0;
    pxf_cpu_take_channels(c, step, outs, view->channels);
}
