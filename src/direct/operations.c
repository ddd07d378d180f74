/* The one-call operations that give images. */
#include "base/error.h"
#include "direct/call.h"

/* The arguments go by position. CALCULATE also casts the result to the output's type. */
#define APPLY(operation, ...)                                                                      \
    pxf_direct_store(&(pxf_request){.name = (operation), .stream = stream, .args = {__VA_ARGS__}}, \
                     out)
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

UNARY(pxf_image_neg, CALCULATE, "neg")
UNARY(pxf_image_abs, CALCULATE, "abs")
UNARY(pxf_image_square, CALCULATE, "square")
UNARY(pxf_image_sqrt, CALCULATE, "sqrt")
UNARY(pxf_image_exp, CALCULATE, "exp")
UNARY(pxf_image_log, CALCULATE, "log")
UNARY(pxf_image_floor, CALCULATE, "floor")
UNARY(pxf_image_ceil, CALCULATE, "ceil")
UNARY(pxf_image_round, CALCULATE, "round")
UNARY(pxf_image_isnan, APPLY, "isnan")
UNARY(pxf_image_isfinite, APPLY, "isfinite")
UNARY(pxf_image_bit_not, APPLY, "bit_not")
UNARY(pxf_image_gray, APPLY, "gray")
UNARY(pxf_image_rgb, APPLY, "rgb")
UNARY(pxf_image_flip_x, APPLY, "flip_x")
UNARY(pxf_image_flip_y, APPLY, "flip_y")

BINARY(pxf_image_add, CALCULATE, "add")
BINARY(pxf_image_sub, CALCULATE, "sub")
BINARY(pxf_image_mul, CALCULATE, "mul")
BINARY(pxf_image_div, CALCULATE, "div")
BINARY(pxf_image_pow, CALCULATE, "pow")
BINARY(pxf_image_absdiff, CALCULATE, "absdiff")
BINARY(pxf_image_minimum, CALCULATE, "minimum")
BINARY(pxf_image_maximum, CALCULATE, "maximum")
BINARY(pxf_image_shift_left, CALCULATE, "shift_left")
BINARY(pxf_image_shift_right, CALCULATE, "shift_right")
BINARY(pxf_image_lt, APPLY, "lt")
BINARY(pxf_image_le, APPLY, "le")
BINARY(pxf_image_gt, APPLY, "gt")
BINARY(pxf_image_ge, APPLY, "ge")
BINARY(pxf_image_eq, APPLY, "eq")
BINARY(pxf_image_ne, APPLY, "ne")
BINARY(pxf_image_bit_and, APPLY, "bit_and")
BINARY(pxf_image_bit_or, APPLY, "bit_or")
BINARY(pxf_image_bit_xor, APPLY, "bit_xor")
BINARY(pxf_image_fill, APPLY, "fill")
BINARY(pxf_image_lut, APPLY, "lut")
BINARY(pxf_image_rgba, APPLY, "rgba")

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

pxf_status pxf_image_clamp(const pxf_image *a, pxf_arg lo, pxf_arg hi, pxf_image *out,
                           pxf_stream stream)
{
    return CALCULATE("clamp", pxf_arg_image(a), lo, hi);
}

pxf_status pxf_image_where(const pxf_image *cond, pxf_arg x, pxf_arg y, pxf_image *out,
                           pxf_stream stream)
{
    return APPLY("where", pxf_arg_image(cond), x, y);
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

pxf_status pxf_image_replace(const pxf_image *a, pxf_arg old_value, pxf_arg new_value,
                             pxf_image *out, pxf_stream stream)
{
    return APPLY("replace", pxf_arg_image(a), old_value, new_value);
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

pxf_status pxf_image_keep(const pxf_image *a, pxf_arg lo, pxf_arg hi, pxf_image *out,
                          pxf_stream stream)
{
    return APPLY("keep", pxf_arg_image(a), lo, hi);
}

pxf_status pxf_image_channels(const pxf_image *a, const int *indices, size_t count, pxf_image *out,
                              pxf_stream stream)
{
    if (!indices || count < 1 || count > PXF_MAX_CHANNELS)
        return PXF_REFUSE("channels: `indices` must hold 1 to %d numbers", PXF_MAX_CHANNELS);
    pxf_request request = {.name = "channels", .stream = stream, .args = {pxf_arg_image(a)}};
    for (size_t i = 0; i < count; i++)
        request.args[1 + i] = pxf_arg_fixed(indices[i]);
    return pxf_direct_store(&request, out);
}

pxf_status pxf_image_merge(const pxf_image *parts, size_t count, pxf_image *out, pxf_stream stream)
{
    if (!parts || count < 1 || count > PXF_MAX_CHANNELS)
        return PXF_REFUSE("merge: `parts` must hold 1 to %d images", PXF_MAX_CHANNELS);
    pxf_request request = {.name = "merge", .stream = stream};
    for (size_t i = 0; i < count; i++)
        request.args[i] = pxf_arg_image(&parts[i]);
    return pxf_direct_store(&request, out);
}

pxf_status pxf_image_crop(const pxf_image *a, int32_t x, int32_t y, int32_t width, int32_t height,
                          pxf_image *out, pxf_stream stream)
{
    return APPLY("crop", pxf_arg_image(a), pxf_arg_fixed(x), pxf_arg_fixed(y), pxf_arg_fixed(width),
                 pxf_arg_fixed(height));
}

pxf_status pxf_image_resize(const pxf_image *a, int32_t width, int32_t height,
                            const pxf_image_resize_params *params, pxf_image *out,
                            pxf_stream stream)
{
    static const char *const methods[] = {
        [PXF_LINEAR] = "linear", [PXF_NEAREST] = "nearest", [PXF_LOWER] = "lower",
        [PXF_CUBIC] = "cubic",   [PXF_LANCZOS] = "lanczos", [PXF_AREA] = "area"};
    static const char *const aligns[] = {[PXF_ALIGN_CENTER] = "center",
                                         [PXF_ALIGN_ORIGIN] = "origin",
                                         [PXF_ALIGN_CORNERS] = "corners"};
    static const char *const holes[] = {
        [PXF_HOLES_SKIP] = "skip", [PXF_HOLES_PROPAGATE] = "propagate"};
    const pxf_image_resize_params given = params ? *params : (pxf_image_resize_params){0};
    if ((unsigned)given.method > PXF_AREA)
        return PXF_REFUSE("resize: `method` is %d, which is no pxf_method", (int)given.method);
    if ((unsigned)given.align > PXF_ALIGN_CORNERS)
        return PXF_REFUSE("resize: `align` is %d, which is no pxf_align", (int)given.align);
    if ((unsigned)given.holes > PXF_HOLES_PROPAGATE)
        return PXF_REFUSE("resize: `holes` is %d, which is no pxf_holes", (int)given.holes);
    return APPLY("resize", pxf_arg_image(a), pxf_arg_fixed(width), pxf_arg_fixed(height),
                 pxf_arg_text(methods[given.method]),
                 given.align ? pxf_arg_text(aligns[given.align]) : PXF_NO_ARG,
                 pxf_arg_flag(!given.no_antialias), pxf_arg_optional(given.mask),
                 pxf_arg_text(holes[given.holes]));
}

pxf_status pxf_image_draw_rects(const pxf_image *a, const pxf_list *rects, pxf_arg color,
                                int32_t thickness, pxf_image *out, pxf_stream stream)
{
    return APPLY("draw_rects", pxf_arg_image(a), pxf_arg_list(rects), color,
                 pxf_arg_int(thickness));
}
