/* The one-call operations that give images, but for those in filters.c and geometry.c. */
#include "base/error.h"
#include "direct/call.h"

/* As APPLY, but it also casts the result to the output's type. */
#define CALCULATE(operation, ...)                                                         \
    pxf_direct_store(                                                                     \
        &(pxf_request){                                                                   \
            .name = (operation), .stream = stream, .args = {__VA_ARGS__}, .casts = true}, \
        out)

#define UNARY(function, how, operation)                                        \
    pxf_status function(const pxf_image *a, pxf_image *out, pxf_stream stream) \
    {                                                                          \
        return how(operation, pxf_arg_image(a));                               \
    }

#define BINARY(function, how, operation)                                                  \
    pxf_status function(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream) \
    {                                                                                     \
        return how(operation, pxf_arg_image(a), b);                                       \
    }

#define TERNARY(function, how, operation)                                         \
    pxf_status function(const pxf_image *a, pxf_arg b, pxf_arg c, pxf_image *out, \
                        pxf_stream stream)                                        \
    {                                                                             \
        return how(operation, pxf_arg_image(a), b, c);                            \
    }

/* Written by `make generate`: */
BINARY(pxf_image_add, CALCULATE, "add")
BINARY(pxf_image_sub, CALCULATE, "sub")
BINARY(pxf_image_mul, CALCULATE, "mul")
BINARY(pxf_image_div, CALCULATE, "div")
BINARY(pxf_image_floor_div, CALCULATE, "floor_div")
BINARY(pxf_image_mod, CALCULATE, "mod")
UNARY(pxf_image_neg, CALCULATE, "neg")
UNARY(pxf_image_abs, CALCULATE, "abs")
UNARY(pxf_image_sign, CALCULATE, "sign")
BINARY(pxf_image_absdiff, CALCULATE, "absdiff")
UNARY(pxf_image_square, CALCULATE, "square")
UNARY(pxf_image_floor, CALCULATE, "floor")
UNARY(pxf_image_ceil, CALCULATE, "ceil")
UNARY(pxf_image_round, CALCULATE, "round")
BINARY(pxf_image_minimum, CALCULATE, "minimum")
BINARY(pxf_image_maximum, CALCULATE, "maximum")
TERNARY(pxf_image_clamp, CALCULATE, "clamp")
BINARY(pxf_image_shift_left, CALCULATE, "shift_left")
BINARY(pxf_image_shift_right, CALCULATE, "shift_right")
BINARY(pxf_image_pow, CALCULATE, "pow")
UNARY(pxf_image_sqrt, CALCULATE, "sqrt")
UNARY(pxf_image_exp, CALCULATE, "exp")
UNARY(pxf_image_log, CALCULATE, "log")
UNARY(pxf_image_sin, CALCULATE, "sin")
UNARY(pxf_image_cos, CALCULATE, "cos")
BINARY(pxf_image_atan2, CALCULATE, "atan2")
BINARY(pxf_image_hypot, CALCULATE, "hypot")
UNARY(pxf_image_tanh, CALCULATE, "tanh")
UNARY(pxf_image_sigmoid, CALCULATE, "sigmoid")
BINARY(pxf_image_lt, APPLY, "lt")
BINARY(pxf_image_le, APPLY, "le")
BINARY(pxf_image_gt, APPLY, "gt")
BINARY(pxf_image_ge, APPLY, "ge")
BINARY(pxf_image_eq, APPLY, "eq")
BINARY(pxf_image_ne, APPLY, "ne")
UNARY(pxf_image_isnan, APPLY, "isnan")
UNARY(pxf_image_isfinite, APPLY, "isfinite")
BINARY(pxf_image_bit_and, APPLY, "bit_and")
BINARY(pxf_image_bit_or, APPLY, "bit_or")
BINARY(pxf_image_bit_xor, APPLY, "bit_xor")
UNARY(pxf_image_bit_not, APPLY, "bit_not")
TERNARY(pxf_image_where, APPLY, "where")
/* End of what it writes. */

UNARY(pxf_image_to_srgb, APPLY, "to_srgb")
UNARY(pxf_image_from_srgb, APPLY, "from_srgb")
UNARY(pxf_image_to_hsv, APPLY, "to_hsv")
UNARY(pxf_image_from_hsv, APPLY, "from_hsv")
UNARY(pxf_image_gray, APPLY, "gray")
UNARY(pxf_image_rgb, APPLY, "rgb")
UNARY(pxf_image_flip_x, APPLY, "flip_x")
UNARY(pxf_image_flip_y, APPLY, "flip_y")
UNARY(pxf_image_transpose, APPLY, "transpose")
UNARY(pxf_image_coord_x, APPLY, "coord_x")
UNARY(pxf_image_coord_y, APPLY, "coord_y")
UNARY(pxf_image_softmax, APPLY, "softmax")

BINARY(pxf_image_fill, APPLY, "fill")
BINARY(pxf_image_valid, APPLY, "valid")
BINARY(pxf_image_lut, APPLY, "lut")
BINARY(pxf_image_rgba, APPLY, "rgba")
BINARY(pxf_image_matmul, APPLY, "matmul")
BINARY(pxf_image_dot, APPLY, "dot")
BINARY(pxf_image_cross, APPLY, "cross")
BINARY(pxf_image_outer, APPLY, "outer")

TERNARY(pxf_image_replace, APPLY, "replace")
TERNARY(pxf_image_keep, APPLY, "keep")
TERNARY(pxf_image_lut_with_fill, APPLY, "lut")

pxf_status pxf_image_rsub(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream)
{
    return CALCULATE("sub", b, pxf_arg_image(a));
}

pxf_status pxf_image_rdiv(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream)
{
    return CALCULATE("div", b, pxf_arg_image(a));
}

pxf_status pxf_image_rpow(const pxf_image *a, pxf_arg b, pxf_image *out, pxf_stream stream)
{
    return CALCULATE("pow", b, pxf_arg_image(a));
}

static pxf_status change_type(const char *name, const pxf_image *a, pxf_type type, pxf_image *out,
                              pxf_stream stream)
{
    if (!pxf_type_name(type))
        return PXF_REFUSE("%s: `type` is %d, which is no pxf_type", name, (int)type);
    return APPLY(name, pxf_arg_image(a), pxf_arg_text(pxf_type_name(type)));
}

pxf_status pxf_image_cast(const pxf_image *a, pxf_type type, pxf_image *out, pxf_stream stream)
{
    return change_type("cast", a, type, out, stream);
}

pxf_status pxf_image_convert(const pxf_image *a, pxf_type type, pxf_image *out, pxf_stream stream)
{
    return change_type("convert", a, type, out, stream);
}

pxf_status pxf_image_reinterpret(const pxf_image *a, pxf_type type, pxf_image *out,
                                 pxf_stream stream)
{
    return change_type("reinterpret", a, type, out, stream);
}

pxf_status pxf_image_replace_pixels(const pxf_image *a, pxf_arg old_value, pxf_arg new_value,
                                    pxf_image *out, pxf_stream stream)
{
    return APPLY("replace", pxf_arg_image(a), old_value, new_value, pxf_arg_text("pixel"));
}

pxf_status pxf_image_threshold(const pxf_image *a, pxf_arg t, pxf_arg below, pxf_arg above,
                               pxf_image *out, pxf_stream stream)
{
    return APPLY("threshold", pxf_arg_image(a), t, below, above);
}

pxf_status pxf_image_mask(const pxf_image *a, const pxf_image *m, pxf_arg fill, pxf_image *out,
                          pxf_stream stream)
{
    return APPLY("mask", pxf_arg_image(a), pxf_arg_image(m), fill);
}

pxf_status pxf_image_channels(const pxf_image *a, const int *indices, size_t count, pxf_image *out,
                              pxf_stream stream)
{
    if (!indices || count < 1 || count > PXF_MAX_CHANNELS)
        return PXF_REFUSE("channels: `indices` must hold 1 to %d numbers", PXF_MAX_CHANNELS);
    return APPLY("channels", pxf_arg_image(a),
                 {.kind = ARG_INDICES, .count = count, .as.pointer = indices});
}

pxf_status pxf_image_merge(const pxf_image *parts, size_t count, pxf_image *out, pxf_stream stream)
{
    if (!parts || count < 1 || count > PXF_MAX_CHANNELS)
        return PXF_REFUSE("merge: `parts` must hold 1 to %d images", PXF_MAX_CHANNELS);
    return APPLY("merge", {.kind = ARG_IMAGES, .count = count, .as.pointer = parts});
}

/* The `matrix` and the `range` follow the operation's `planes` images. */
static pxf_status from_yuv(pxf_request *request, int planes, pxf_matrix matrix, pxf_range range,
                           pxf_image *out)
{
    pxf_arg *chosen = &request->args[planes];
    PXF_TRY(pxf_arg_choice(request->name, planes, matrix, PXF_BT601, "pxf_matrix", &chosen[0]));
    PXF_TRY(pxf_arg_choice(request->name, planes + 1, range, PXF_RANGE_LIMITED, "pxf_range",
                           &chosen[1]));
    return pxf_direct_store(request, out);
}

pxf_status pxf_image_from_nv12(const pxf_image *y, const pxf_image *uv, pxf_matrix matrix,
                               pxf_range range, pxf_image *out, pxf_stream stream)
{
    pxf_request request = {"from_nv12", stream, .args = {pxf_arg_image(y), pxf_arg_image(uv)}};
    return from_yuv(&request, 2, matrix, range, out);
}

pxf_status pxf_image_from_i420(const pxf_image *y, const pxf_image *u, const pxf_image *v,
                               pxf_matrix matrix, pxf_range range, pxf_image *out,
                               pxf_stream stream)
{
    pxf_request request = {"from_i420", stream,
                           .args = {pxf_arg_image(y), pxf_arg_image(u), pxf_arg_image(v)}};
    return from_yuv(&request, 3, matrix, range, out);
}

pxf_status pxf_image_from_yuyv(const pxf_image *a, pxf_matrix matrix, pxf_range range,
                               pxf_image *out, pxf_stream stream)
{
    pxf_request request = {"from_yuyv", stream, .args = {pxf_arg_image(a)}};
    return from_yuv(&request, 1, matrix, range, out);
}

pxf_status pxf_image_demosaic(const pxf_image *a, pxf_bayer pattern, pxf_image *out,
                              pxf_stream stream)
{
    pxf_arg chosen;
    PXF_TRY(pxf_arg_choice("demosaic", 1, pattern, PXF_RGGB, "pxf_bayer", &chosen));
    return APPLY("demosaic", pxf_arg_image(a), chosen);
}

pxf_status pxf_image_colormap(const pxf_image *a, const pxf_image_colormap_params *params,
                              pxf_image *out, pxf_stream stream)
{
    const pxf_image_colormap_params given = params ? *params : (pxf_image_colormap_params){0};
    pxf_arg name;
    PXF_TRY(pxf_arg_choice("colormap", 3, given.name, PXF_PALETTE_TURBO, "pxf_palette", &name));
    return APPLY("colormap", pxf_arg_image(a), given.lo, given.hi, name, given.hole);
}

pxf_status pxf_image_stack(const pxf_image *parts, size_t count, pxf_image *out, pxf_stream stream)
{
    if (!parts || count < 1 || count > PXF_MAX_NODES)
        return PXF_REFUSE("stack: `parts` must hold an image or more, and fewer than %d",
                          PXF_MAX_NODES);
    return APPLY("stack", {.kind = ARG_IMAGES, .count = count, .as.pointer = parts});
}

pxf_status pxf_image_draw_rects_with_index(const pxf_image *a, const pxf_list *rects, pxf_arg color,
                                           int32_t thickness, pxf_box_format format, pxf_arg index,
                                           pxf_image *out, pxf_stream stream)
{
    pxf_arg chosen;
    PXF_TRY(pxf_arg_choice("draw_rects", 4, format, PXF_XYWH, "pxf_box_format", &chosen));
    return APPLY("draw_rects", pxf_arg_image(a), pxf_arg_list(rects), color, pxf_arg_int(thickness),
                 chosen, index);
}

pxf_status pxf_image_draw_rects(const pxf_image *a, const pxf_list *rects, pxf_arg color,
                                int32_t thickness, pxf_box_format format, pxf_image *out,
                                pxf_stream stream)
{
    return pxf_image_draw_rects_with_index(a, rects, color, thickness, format, PXF_NO_ARG, out,
                                           stream);
}

pxf_status pxf_image_noise(const pxf_image *a, pxf_arg seed, pxf_distribution kind, pxf_image *out,
                           pxf_stream stream)
{
    pxf_arg chosen;
    PXF_TRY(pxf_arg_choice("noise", 2, kind, PXF_UNIFORM, "pxf_distribution", &chosen));
    return APPLY("noise", pxf_arg_image(a), seed, chosen);
}
