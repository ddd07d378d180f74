/* The oracle's own list of operations. A test checks it against the engine's table. */
#include "oracle/rules.h"

#define ROW_OF(constant, name, ...) [constant] = {name, pxf_oracle_formula},

// clang-format off
static const struct {
    const char *name;
    pxf_oracle_evaluator *evaluate;
} rows[DO_END] = {
    FORMULAS(ROW_OF)
    [DO_MINIMUM] = {"minimum", pxf_oracle_choice},
    [DO_MAXIMUM] = {"maximum", pxf_oracle_choice},
    [DO_LT] = {"lt", pxf_oracle_comparison},
    [DO_LE] = {"le", pxf_oracle_comparison},
    [DO_GT] = {"gt", pxf_oracle_comparison},
    [DO_GE] = {"ge", pxf_oracle_comparison},
    [DO_EQ] = {"eq", pxf_oracle_comparison},
    [DO_NE] = {"ne", pxf_oracle_comparison},
    [DO_BIT_AND] = {"bit_and", pxf_oracle_bitwise},
    [DO_BIT_OR] = {"bit_or", pxf_oracle_bitwise},
    [DO_BIT_XOR] = {"bit_xor", pxf_oracle_bitwise},
    [DO_BIT_NOT] = {"bit_not", pxf_oracle_bitwise},
    [DO_SHIFT_LEFT] = {"shift_left", pxf_oracle_shift},
    [DO_SHIFT_RIGHT] = {"shift_right", pxf_oracle_shift},
    [DO_CLAMP] = {"clamp", pxf_oracle_clamp},
    [DO_WHERE] = {"where", pxf_oracle_choice},
    [DO_CAST] = {"cast", pxf_oracle_cast},
    [DO_CONVERT] = {"convert", pxf_oracle_cast},
    [DO_REINTERPRET] = {"reinterpret", pxf_oracle_reinterpret},
    [DO_FILL] = {"fill", pxf_oracle_replacement},
    [DO_REPLACE] = {"replace", pxf_oracle_replacement},
    [DO_THRESHOLD] = {"threshold", pxf_oracle_replacement},
    [DO_MASK] = {"mask", pxf_oracle_replacement},
    [DO_VALID] = {"valid", pxf_oracle_keep},
    [DO_KEEP] = {"keep", pxf_oracle_keep},
    [DO_LUT] = {"lut", pxf_oracle_lut},
    [DO_TO_SRGB] = {"to_srgb", pxf_oracle_colour_space},
    [DO_FROM_SRGB] = {"from_srgb", pxf_oracle_colour_space},
    [DO_TO_HSV] = {"to_hsv", pxf_oracle_colour_space},
    [DO_FROM_HSV] = {"from_hsv", pxf_oracle_colour_space},
    [DO_GRAY] = {"gray", pxf_oracle_gray},
    [DO_RGB] = {"rgb", pxf_oracle_colour},
    [DO_RGBA] = {"rgba", pxf_oracle_colour},
    [DO_CHANNELS] = {"channels", pxf_oracle_channels},
    [DO_MERGE] = {"merge", pxf_oracle_merge},
    [DO_CROP] = {"crop", pxf_oracle_move},
    [DO_FLIP_X] = {"flip_x", pxf_oracle_move},
    [DO_FLIP_Y] = {"flip_y", pxf_oracle_move},
    [DO_TRANSPOSE] = {"transpose", pxf_oracle_turn},
    [DO_ROT90] = {"rot90", pxf_oracle_turn},
    [DO_CENTER_CROP] = {"center_crop", pxf_oracle_center_crop},
    [DO_COLORMAP] = {"colormap", pxf_oracle_colormap},
    [DO_FROM_NV12] = {"from_nv12", pxf_oracle_from_yuv},
    [DO_FROM_I420] = {"from_i420", pxf_oracle_from_yuv},
    [DO_FROM_YUYV] = {"from_yuyv", pxf_oracle_from_yuv},
    [DO_DEMOSAIC] = {"demosaic", pxf_oracle_demosaic},
    [DO_NOISE] = {"noise", pxf_oracle_noise},
    [DO_COORD_X] = {"coord_x", pxf_oracle_coordinate},
    [DO_COORD_Y] = {"coord_y", pxf_oracle_coordinate},
    [DO_STACK] = {"stack", pxf_oracle_stack},
    [DO_SHIFT] = {"shift", pxf_oracle_border},
    [DO_PAD] = {"pad", pxf_oracle_border},
    [DO_RESIZE] = {"resize", pxf_oracle_resize},
    [DO_LETTERBOX] = {"letterbox", pxf_oracle_letterbox},
    [DO_LETTERBOX_MAP] = {"letterbox_map", pxf_oracle_letterbox},
    [DO_CROP_RESIZE] = {"crop_resize", pxf_oracle_crop_resize},
    [DO_REMAP] = {"remap", pxf_oracle_remap},
    [DO_WARP] = {"warp", pxf_oracle_warp},
    [DO_ROTATE] = {"rotate", pxf_oracle_rotate},
    [DO_SCATTER] = {"scatter", pxf_oracle_scatter},
    [DO_DECIMATE] = {"decimate", pxf_oracle_decimate},
    [DO_BILATERAL] = {"bilateral", pxf_oracle_bilateral},
    [DO_FILL_HOLES] = {"fill_holes", pxf_oracle_fill_holes},
    [DO_GAUSSIAN] = {"gaussian", pxf_oracle_filter},
    [DO_BOX] = {"box", pxf_oracle_filter},
    [DO_PYR_DOWN] = {"pyr_down", pxf_oracle_filter},
    [DO_ERODE] = {"erode", pxf_oracle_filter},
    [DO_DILATE] = {"dilate", pxf_oracle_filter},
    [DO_MEDIAN_FILTER] = {"median_filter", pxf_oracle_filter},
    [DO_CORRELATE] = {"correlate", pxf_oracle_correlate},
    [DO_CONVOLVE] = {"convolve", pxf_oracle_correlate},
    [DO_SOBEL] = {"sobel", pxf_oracle_sobel},
    [DO_LAPLACIAN] = {"laplacian", pxf_oracle_laplacian},
    [DO_EQUALIZE] = {"equalize", pxf_oracle_equalize},
    [DO_DRAW_RECTS] = {"draw_rects", pxf_oracle_draw},
    [DO_SLICE] = {"slice", pxf_oracle_slice},
    [DO_SOFTMAX] = {"softmax", pxf_oracle_softmax},
    [DO_MATMUL] = {"matmul", pxf_oracle_matmul},
    [DO_DOT] = {"dot", pxf_oracle_dot},
    [DO_CROSS] = {"cross", pxf_oracle_cross},
    [DO_OUTER] = {"outer", pxf_oracle_outer},
    [DO_ANY] = {"any", pxf_oracle_any_statistic},
    [DO_ALL] = {"all", pxf_oracle_any_statistic},
    [DO_COUNT] = {"count", pxf_oracle_any_statistic},
    [DO_COUNT_NAN] = {"count_nan", pxf_oracle_any_statistic},
    [DO_FRACTION_BELOW] = {"fraction_below", pxf_oracle_any_statistic},
    [DO_COUNT_INF] = {"count_inf", pxf_oracle_any_statistic},
    [DO_COUNT_NONZERO] = {"count_nonzero", pxf_oracle_any_statistic},
    [DO_MIN] = {"min", pxf_oracle_any_statistic},
    [DO_MAX] = {"max", pxf_oracle_any_statistic},
    [DO_LINF] = {"linf", pxf_oracle_any_statistic},
    [DO_ARGMIN] = {"argmin", pxf_oracle_any_statistic},
    [DO_ARGMAX] = {"argmax", pxf_oracle_any_statistic},
    [DO_MEDIAN] = {"median", pxf_oracle_any_statistic},
    [DO_QUANTILE] = {"quantile", pxf_oracle_any_statistic},
    [DO_HISTOGRAM] = {"histogram", pxf_oracle_any_statistic},
    [DO_COUNT_IN_RANGE] = {"count_in_range", pxf_oracle_any_statistic},
    [DO_SUM] = {"sum", pxf_oracle_any_statistic},
    [DO_MEAN] = {"mean", pxf_oracle_any_statistic},
    [DO_STD] = {"std", pxf_oracle_any_statistic},
    [DO_L1] = {"l1", pxf_oracle_any_statistic},
    [DO_L2] = {"l2", pxf_oracle_any_statistic},
    [DO_RMS] = {"rms", pxf_oracle_any_statistic},
    [DO_STATS] = {"stats", pxf_oracle_any_statistic},
    [DO_SSIM] = {"ssim", pxf_oracle_similarity},
    [DO_PSNR] = {"psnr", pxf_oracle_similarity},
};
// clang-format on

const char *pxf_oracle_name(pxf_oracle_op op)
{
    return rows[op].name;
}

/* An integer statistic of nothing spreads like a NaN, to any result that can show it. */
static void spread_missing(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    bool tests = call->op == DO_ISNAN || call->op == DO_ISFINITE;
    bool compares = call->op >= DO_LT && call->op <= DO_NE;
    if (call->op > DO_CONVERT || compares || !call->operands[0] ||
        (out->kind == PXF_IMAGE && !pxf_test_is_float(out->shape.type)))
        return;
    for (int64_t i = 0; i < pxf_oracle_size(out); i++) {
        pxf_oracle_place place = pxf_oracle_place_of(out->shape, i);
        for (int slot = 0; slot < 3; slot++) {
            const pxf_oracle_value *in = call->operands[slot];
            if (!in || pxf_test_is_float(in->shape.type) || !isnan(pxf_oracle_reading(in, place)))
                continue;
            if (call->op == DO_WHERE && slot != (pxf_oracle_at(call->operands[0], place) ? 1 : 2))
                continue;
            out->samples[i] = tests ? call->op == DO_ISNAN : NAN;
            if (out->low)
                pxf_oracle_allow_between(out, i, 1, 0); /* nothing else */
        }
    }
}

/* Alpha follows an image through the operations that keep its channels. */
static bool has_straight_alpha(const pxf_oracle_call *call, const pxf_oracle_value *out)
{
    const pxf_oracle_value *a = call->operands[0];
    int32_t channels = out->shape.channels;
    if (out->kind == PXF_SUMMARY) /* it describes the channels of its image, unless it pools them */
        return a->straight && channels == a->shape.channels;
    if (out->kind != PXF_IMAGE || out->shape.type == PXF_BOOL || channels % 2 == 1 ||
        call->op == DO_REINTERPRET || call->op == DO_NOISE || call->op == DO_SOBEL ||
        call->op == DO_LAPLACIAN)
        return false;
    if (call->op == DO_SLICE) /* it keeps its place only among all the channels, in order */
        return a->straight && (call->options.axis != PXF_AXIS_CHANNELS ||
                               (channels == a->shape.channels && call->options.step == 1));
    if (call->op > DO_SLICE)
        return a->straight && channels == a->shape.channels &&
               (call->op == DO_MEAN || call->op == DO_MIN || call->op == DO_MAX);
    if (channels > 4)
        return false;
    if (call->op == DO_RGBA)
        return true;
    if (call->op == DO_CHANNELS)
        return a->straight && call->options.indices[channels - 1] == a->shape.channels - 1;
    bool any = false;
    for (int slot = 0; slot < MASK_SLOT; slot++) {
        const pxf_oracle_value *in = call->operands[slot];
        bool condition = (call->op == DO_WHERE && slot == 0) || (call->op == DO_MASK && slot == 1);
        bool list = slot > 0 &&
                    (call->op == DO_LUT || call->op == DO_DRAW_RECTS || call->op == DO_CROP_RESIZE);
        any |= in && !condition && !list && in->straight && in->shape.channels == channels;
    }
    return any;
}

bool pxf_oracle_evaluate(const pxf_oracle_call *call, pxf_oracle_value *out)
{
    *out = (pxf_oracle_value){0};
    bool is_for_few = (call->op >= DO_TO_HSV && call->op <= DO_RGBA) || call->op == DO_BILATERAL;
    if ((is_for_few && call->operands[0]->shape.channels > 4) ||
        !rows[call->op].evaluate(call, out)) {
        pxf_oracle_free(out);
        return false;
    }
    spread_missing(call, out);
    out->straight = has_straight_alpha(call, out);
    return true;
}
