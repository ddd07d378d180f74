/* Warps: an image at positions that are given, or that come from a matrix. */
#include <math.h>

#include "ir/lengths.h"
#include "ops/interpolate.h"
#include "ops/meta.h"

#include "portable/prelude.h"

#include "portable/division.h"
#include "portable/trigonometry.h"

#include "portable/transforms.h"

enum { SOURCE };

static bool is_f64(const pxf_lowering *ctx, int arg)
{
    return pxf_ctx_argument(ctx, arg)->info.shape.type == PXF_F64;
}

static void lower_remap(pxf_lowering *ctx)
{
    enum { X = 1, Y, METHOD };
    pxf_type type = is_f64(ctx, SOURCE) || is_f64(ctx, X) || is_f64(ctx, Y) ? PXF_F64 : PXF_F32;
    pxf_ir_value position[2];
    pxf_shape size = pxf_ctx_common_size(ctx, X, Y);
    ctx->out->info.shape.width = size.width;
    ctx->out->info.shape.height = size.height;
    for (int axis = 0; axis < 2; axis++) {
        pxf_ctx_want_one_channel(ctx, X + axis);
        position[axis] = pxf_emit_broadcast(ctx->ir, pxf_ctx_channel_as(ctx, X + axis, 0, type),
                                            size.width, size.height);
    }
    if (ctx->status == PXF_OK)
        pxf_ctx_interpolate(ctx, METHOD, position);
}

/* ---- Matrices ---- */

/* From the result's pixels to the source's positions, as uniform f64s. */
typedef struct matrix {
    pxf_ir_value entries[MATRIX_ENTRIES];
    bool has_perspective;
} matrix;

static void fill_on_host(pxf_ir_graph *ir, pxf_filler filler, const double *operands, matrix *out)
{
    double entries[MATRIX_ENTRIES];
    pxf_fillers[filler].fill(operands, (char *)entries, 0, 0, 1);
    for (int i = 0; i < MATRIX_ENTRIES; i++)
        out->entries[i] = ir_setting(ir, entries[i]);
}

/* A small stage of its own does this once, and not again in every thread of the warp. */
static void fill_on_device(pxf_lowering *ctx, pxf_filler filler, const pxf_ir_value *operands,
                           int32_t count, matrix *out)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_grid each = {MATRIX_ENTRIES, 1, ctx->out->info.shape.batch, 1};
    int32_t buffer = ir_temporary(ir, PXF_F64, each);
    pxf_emit_fill(ir, buffer, filler, operands, count);
    for (int i = 0; i < MATRIX_ENTRIES; i++)
        out->entries[i] = ir_field(ir, buffer, (size_t)i * sizeof(double), PXF_F64);
}

static void apply(pxf_lowering *ctx, const matrix *m, int method)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_type type = is_f64(ctx, SOURCE) ? PXF_F64 : PXF_F32;
    pxf_grid grid = {ctx->out->info.shape.width, ctx->out->info.shape.height, 1, 1};
    pxf_ir_value x = ir_convert(ir, ir_coord(ir, PXF_COORD_X, grid), type);
    pxf_ir_value y = ir_convert(ir, ir_coord(ir, PXF_COORD_Y, grid), type), position[3];
    for (int row = 0; row < 2 + m->has_perspective; row++) {
        pxf_ir_value factors[3];
        for (int i = 0; i < 3; i++)
            factors[i] = ir_convert(ir, m->entries[3 * row + i], type);
        position[row] = ir_fma(ir, x, factors[0], ir_fma(ir, y, factors[1], factors[2]));
    }
    for (int axis = 0; m->has_perspective && axis < 2; axis++)
        position[axis] = ir_binary(ir, PXF_IR_DIV, position[axis], position[2]);
    pxf_ctx_interpolate(ctx, method, position);
}

/* ---- warp ---- */

enum { MATRIX = 1, WIDTH, HEIGHT, INVERSE, WARP_METHOD };

/* The rows of the list are those of one matrix, or else each is a whole one. */
static bool is_one_in_each_row(pxf_rows rows)
{
    return rows.shape.channels == 6 || rows.shape.channels == MATRIX_ENTRIES;
}

static int32_t entries_of(pxf_rows rows)
{
    return rows.shape.channels * (is_one_in_each_row(rows) ? 1 : rows.count);
}

static pxf_rows rows_of_matrix(pxf_lowering *ctx)
{
    pxf_rows rows = pxf_ctx_rows(ctx, MATRIX, 1, true);
    int32_t *batch = &ctx->out->info.shape.batch, columns = rows.shape.channels;
    bool fits = is_one_in_each_row(rows) ? rows.count > 0
                : columns == 3           ? rows.count == 2 || rows.count == 3
                                         : columns == 1 && (rows.count == 6 || rows.count == 9);
    if (!fits)
        pxf_ctx_refuse(ctx, "`matrix` has %d rows of %d, but must be 2x3 or 3x3", rows.count,
                       columns);
    else if (is_one_in_each_row(rows) && rows.count > 1 && *batch > 1 && rows.count != *batch)
        pxf_ctx_refuse(ctx, "`matrix` has %d matrices, but `a` is a batch of %d", rows.count,
                       *batch);
    else if (is_one_in_each_row(rows) && rows.count > 1)
        *batch = rows.count;
    return rows;
}

static pxf_ir_value entry_of(pxf_lowering *ctx, pxf_rows rows, int32_t i)
{
    pxf_ir_graph *ir = ctx->ir;
    int32_t column = i % rows.shape.channels;
    if (!is_one_in_each_row(rows))
        return pxf_emit_load(ir, rows.buffer, column, ir_int(ir, PXF_I32, i / rows.shape.channels));
    pxf_ir_value row = pxf_emit_load(ir, rows.buffer, 0, pxf_emit_own_row(ir, rows));
    return ir_plane(ir, row, PXF_COORD_CHANNEL, column);
}

static void lower_warp(pxf_lowering *ctx)
{
    pxf_shape *shape = &ctx->out->info.shape;
    if (pxf_ctx_has(ctx, WIDTH) != pxf_ctx_has(ctx, HEIGHT))
        pxf_ctx_refuse(ctx, "it takes both `width` and `height`, or neither");
    if (pxf_ctx_has(ctx, WIDTH)) {
        shape->width = pxf_ctx_size(ctx, WIDTH);
        shape->height = pxf_ctx_size(ctx, HEIGHT);
    }
    pxf_rows rows = rows_of_matrix(ctx);
    if (ctx->status != PXF_OK)
        return;

    int32_t given = entries_of(rows);
    double numbers[MATRIX_OPERANDS] = {[MATRIX_ENTRIES - 1] = 1};
    numbers[MATRIX_IS_INVERSE] = (double)pxf_ctx_fixed(ctx, INVERSE, false);
    matrix m = {.has_perspective = given == MATRIX_ENTRIES};
    if (pxf_ctx_host_count(ctx, MATRIX) == (size_t)given) {
        for (int32_t i = 0; i < given; i++)
            numbers[i] = (double)pxf_ctx_host_number(ctx, MATRIX, (size_t)i);
        fill_on_host(ctx->ir, PXF_FILLER_fill_warp, numbers, &m);
    } else {
        pxf_ir_value operands[MATRIX_OPERANDS];
        for (int32_t i = 0; i < MATRIX_OPERANDS; i++)
            operands[i] =
                i < given ? entry_of(ctx, rows, i) : ir_real(ctx->ir, PXF_F64, numbers[i]);
        fill_on_device(ctx, PXF_FILLER_fill_warp, operands, MATRIX_OPERANDS, &m);
    }
    apply(ctx, &m, WARP_METHOD);
}

/* ---- rotate ---- */

enum { DEGREES = 1, EXPAND, ROTATE_METHOD };

/* The bounding box is rounded outward on the source's own grid of pixels, as Pillow does it. */
static void expanded(const int32_t in[2], const void *degrees, int64_t out[2])
{
    double sine, cosine;
    sincos_degrees(*(const double *)degrees, &sine, &cosine);
    for (int axis = 0; axis < 2; axis++) {
        double extent = fabs(in[axis] * cosine) + fabs(in[!axis] * sine);
        double rounded = ceil((in[axis] + extent) / 2) - floor((in[axis] - extent) / 2);
        out[axis] = (int64_t)(sine == 0 || cosine == 0 ? extent : rounded);
    }
}

static void expand(pxf_lowering *ctx)
{
    if (pxf_ctx_argument(ctx, DEGREES)->info.kind != PXF_NUMBERS ||
        !isfinite(pxf_ctx_number(ctx, DEGREES, 0))) {
        pxf_ctx_refuse(ctx, "with `expand`, `degrees` must be a plain and finite number");
        return;
    }
    pxf_ctx_set_size(ctx, expanded, &(double){(double)pxf_ctx_number(ctx, DEGREES, 0)});
}

static void lower_rotate(pxf_lowering *ctx)
{
    pxf_ir_graph *ir = ctx->ir;
    pxf_ctx_want_scalar(ctx, DEGREES);
    pxf_ctx_want_one_channel(ctx, DEGREES);
    if (ctx->status == PXF_OK && pxf_ctx_fixed(ctx, EXPAND, false))
        expand(ctx);
    if (ctx->status != PXF_OK)
        return;

    pxf_shape in = pxf_ctx_argument(ctx, SOURCE)->info.shape, out = ctx->out->info.shape;
    const int32_t sides[TURN_OPERANDS] = {0, in.width, in.height, out.width, out.height};
    matrix m = {.has_perspective = false};
    if (pxf_ctx_argument(ctx, DEGREES)->info.kind == PXF_NUMBERS && !pxf_shape_is_mixed(in)) {
        double numbers[TURN_OPERANDS] = {(double)pxf_ctx_number(ctx, DEGREES, 0)};
        for (int i = TURN_WIDTH; i < TURN_OPERANDS; i++)
            numbers[i] = sides[i];
        fill_on_host(ir, PXF_FILLER_fill_rotation, numbers, &m);
    } else {
        pxf_ir_value operands[TURN_OPERANDS] = {pxf_ctx_channel_as(ctx, DEGREES, 0, PXF_F64)};
        for (int i = TURN_WIDTH; i < TURN_OPERANDS; i++)
            operands[i] = pxf_emit_length(ir, sides[i]);
        fill_on_device(ctx, PXF_FILLER_fill_rotation, operands, TURN_OPERANDS, &m);
    }
    apply(ctx, &m, ROTATE_METHOD);
}

#define GROUP "Geometry"
#define SAME "the type of `a`, which must hold `fill`"

// clang-format off
const pxf_op pxf_warp_ops[] = {
    {{"remap", NULL, GROUP,
      "Samples the image at the positions in `x` and `y`, which are two images of one channel and "
      "give the result its size. The top left pixel's centre is (0, 0). \"nearest\" copies the "
      "sample at floor(p + 1/2), and \"cubic\" is Catmull-Rom. Positions are f32, or f64 if any of "
      "the three images is f64.\n"
      "Samples outside the image come from `border`. A constant border has the value `fill`, which "
      "by default is NaN in floats and 0 in integers. A position that is not finite gives `fill`, "
      "or that default if the border is not constant. Holes are left out and colour is weighted by "
      "straight alpha, as in `resize`.",
      SAME, "a.remap(a.coord_x() + 0.5, a.coord_y() * 0.9)",
      {IMAGE("a"), IMAGE("x"), IMAGE("y"), METHOD_AND_BORDER}},
     .lower = lower_remap, .short_sides = true, .own_sizes = true, .meta = pxf_meta_of_source},
    {{"warp", NULL, GROUP,
      "Transforms the image by a 2x3 affine or a 3x3 perspective `matrix`. The result's size "
      "defaults to that of `a`. The matrix maps positions in `a` to positions in the result, as in "
      "OpenCV, or the other way with `inverse`. Give a batch of matrices to use one for each image. "
      "A matrix that is singular or not finite gives `fill`. Sampling and borders are as in "
      "`remap`.", SAME, "a.warp([[1, 0.2, 0], [0, 1, 0.5]], 320, 240)",
      {IMAGE("a"), {.name = "matrix", .kind = PXF_TAKES_LIST, .is_transform = true},
       OPTIONAL("width", PXF_TAKES_INTEGER), OPTIONAL("height", PXF_TAKES_INTEGER),
       DEFAULTED("inverse", PXF_TAKES_FLAG, "False"), METHOD_AND_BORDER}},
     .lower = lower_warp, .short_sides = true, .meta = pxf_meta_of_source},
    {{"rotate", NULL, GROUP,
      "Rotates the image anticlockwise about its centre. `degrees` may have a value for each image. "
      "With `expand`, the result is large enough for the whole image, as in Pillow, and `degrees` "
      "must be a plain number. Sampling and borders are as in `remap`.", SAME, "a.rotate(30)",
      {IMAGE("a"), OPERAND("degrees"), DEFAULTED("expand", PXF_TAKES_FLAG, "False"), METHOD_AND_BORDER}},
     .lower = lower_rotate, .short_sides = true, .meta = pxf_meta_of_source},
    {.doc.name = NULL},
};
// clang-format on
