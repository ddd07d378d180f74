/* A method for each operation of docs/reference.md, written once for images and for values. Self is
 * the class that has them, and Source is what they take and give: AnyImage or Value. */
#ifndef PIXFUSE_CXX_METHODS_HPP
#define PIXFUSE_CXX_METHODS_HPP

#include "pixfuse/cxx/call.hpp"

namespace pxf
{

/* The point (x, y) of a letterbox is ((x - left) / scale, (y - top) / scale) in its source. */
using Placement = pxf_placement;

template <typename Self, typename Source = Self> class Methods
{
    static constexpr bool is_fused = std::is_same_v<Source, Value>;
    using Call = detail::Call<Source>;
    using Numbers = detail::Numbers;
    using Int = detail::Only<Source, int32_t>;
    using Flag = detail::Only<Source, bool>;
    using Mask = detail::Only<Source, Source>;
    template <typename E> using Choice = detail::Choice<Source, E>;
    template <typename Own, typename... Choices> using Optional = detail::Optional<Own, Choices...>;
    template <typename N> using Measured = std::conditional_t<is_fused, Source, Statistic<N>>;

  public:
    using Arg = Operand<Source>;

    /* Where C has a struct of options, a method takes that too. So that braces mean the struct,
     * its other overload is a template. */
    using StatParams = std::conditional_t<is_fused, pxf_stat_params, pxf_image_stat_params>;
    using ResizeParams = std::conditional_t<is_fused, pxf_resize_params, pxf_image_resize_params>;

    // clang-format off
    /* Written by `make generate`: */

    /* ---- Arithmetic ---- */

    [[nodiscard]] Source add(const Arg &b) const { return apply("add", b); }
    [[nodiscard]] Source sub(const Arg &b) const { return apply("sub", b); }
    [[nodiscard]] Source mul(const Arg &b) const { return apply("mul", b); }
    [[nodiscard]] Source div(const Arg &b) const { return apply("div", b); }
    [[nodiscard]] Source floor_div(const Arg &b) const { return apply("floor_div", b); }
    [[nodiscard]] Source mod(const Arg &b) const { return apply("mod", b); }
    [[nodiscard]] Source neg() const { return apply("neg"); }
    [[nodiscard]] Source abs() const { return apply("abs"); }
    [[nodiscard]] Source sign() const { return apply("sign"); }
    [[nodiscard]] Source absdiff(const Arg &b) const { return apply("absdiff", b); }
    [[nodiscard]] Source square() const { return apply("square"); }
    [[nodiscard]] Source floor() const { return apply("floor"); }
    [[nodiscard]] Source ceil() const { return apply("ceil"); }
    [[nodiscard]] Source round() const { return apply("round"); }
    [[nodiscard]] Source minimum(const Arg &b) const { return apply("minimum", b); }
    [[nodiscard]] Source maximum(const Arg &b) const { return apply("maximum", b); }
    [[nodiscard]] Source clamp(const Optional<Arg> &lo = {}, const Optional<Arg> &hi = {}) const
    { return apply("clamp", lo, hi); }
    [[nodiscard]] Source shift_left(const Arg &count) const { return apply("shift_left", count); }
    [[nodiscard]] Source shift_right(const Arg &count) const { return apply("shift_right", count); }
    [[nodiscard]] Source pow(const Arg &b) const { return apply("pow", b); }
    [[nodiscard]] Source sqrt() const { return apply("sqrt"); }
    [[nodiscard]] Source exp() const { return apply("exp"); }
    [[nodiscard]] Source log() const { return apply("log"); }
    [[nodiscard]] Source sin() const { return apply("sin"); }
    [[nodiscard]] Source cos() const { return apply("cos"); }
    [[nodiscard]] Source atan2(const Arg &b) const { return apply("atan2", b); }
    [[nodiscard]] Source hypot(const Arg &b) const { return apply("hypot", b); }
    [[nodiscard]] Source tanh() const { return apply("tanh"); }
    [[nodiscard]] Source sigmoid() const { return apply("sigmoid"); }

    /* ---- Comparisons and logic ---- */

    [[nodiscard]] Source lt(const Arg &b) const { return apply("lt", b); }
    [[nodiscard]] Source le(const Arg &b) const { return apply("le", b); }
    [[nodiscard]] Source gt(const Arg &b) const { return apply("gt", b); }
    [[nodiscard]] Source ge(const Arg &b) const { return apply("ge", b); }
    [[nodiscard]] Source eq(const Arg &b) const { return apply("eq", b); }
    [[nodiscard]] Source ne(const Arg &b) const { return apply("ne", b); }
    [[nodiscard]] Source isnan() const { return apply("isnan"); }
    [[nodiscard]] Source isfinite() const { return apply("isfinite"); }
    [[nodiscard]] Source bit_and(const Arg &b) const { return apply("bit_and", b); }
    [[nodiscard]] Source bit_or(const Arg &b) const { return apply("bit_or", b); }
    [[nodiscard]] Source bit_xor(const Arg &b) const { return apply("bit_xor", b); }
    [[nodiscard]] Source bit_not() const { return apply("bit_not"); }
    [[nodiscard]] Source where(const Arg &x, const Arg &y) const { return apply("where", x, y); }

    /* ---- Types ---- */

    [[nodiscard]] Source cast(const Choice<Type> &type) const { return apply("cast", type); }
    template <typename T>
    [[nodiscard]] Source cast() const { return cast(sample_type<T>()); }
    [[nodiscard]] Source convert(const Choice<Type> &type) const { return apply("convert", type); }
    template <typename T>
    [[nodiscard]] Source convert() const { return convert(sample_type<T>()); }
    [[nodiscard]] Source reinterpret(const Choice<Type> &type) const
    { return apply("reinterpret", type); }
    template <typename T>
    [[nodiscard]] Source reinterpret() const { return reinterpret(sample_type<T>()); }

    /* ---- Replacing samples ---- */

    [[nodiscard]] Source fill(const Arg &value) const { return apply("fill", value); }
    [[nodiscard]] Source replace(const Arg &old_value, const Arg &new_value,
        const Optional<Choice<Per>> &per = {}) const
    { return apply("replace", old_value, new_value, per); }
    [[nodiscard]] Source threshold(const Arg &t, const Optional<Arg> &below = {},
        const Optional<Arg> &above = {}) const
    { return apply("threshold", t, below, above); }
    [[nodiscard]] Source mask(const Arg &m, const Optional<Arg> &fill = {}) const
    { return apply("mask", m, fill); }
    [[nodiscard]] Source keep(const Arg &lo, const Arg &hi) const { return apply("keep", lo, hi); }
    [[nodiscard]] Source valid(const Optional<Arg> &nodata = {}) const
    { return apply("valid", nodata); }
    [[nodiscard]] Source lut(const Arg &table, const Optional<Arg> &fill = {}) const
    { return apply("lut", table, fill); }

    /* ---- Colour and channels ---- */

    [[nodiscard]] Source gray() const { return apply("gray"); }
    [[nodiscard]] Source rgb() const { return apply("rgb"); }
    [[nodiscard]] Source rgba(const Optional<Arg> &alpha = {}) const
    { return apply("rgba", alpha); }

    /* ---- Colour spaces ---- */

    [[nodiscard]] Source to_srgb() const { return apply("to_srgb"); }
    [[nodiscard]] Source from_srgb() const { return apply("from_srgb"); }
    [[nodiscard]] Source to_hsv() const { return apply("to_hsv"); }
    [[nodiscard]] Source from_hsv() const { return apply("from_hsv"); }
    [[nodiscard]] Source colormap(const Optional<Arg, Palette> &lo = {},
        const Optional<Arg, Palette> &hi = {}, const Optional<Choice<Palette>> &name = {},
        const Optional<Arg, Palette> &hole = {}) const
    { return apply("colormap", lo, hi, name, hole); }
    [[nodiscard]] Source from_nv12(const Source &uv, const Choice<ColorMatrix> &matrix,
        const Choice<ColorRange> &range) const
    { return apply("from_nv12", uv, matrix, range); }
    [[nodiscard]] Source from_i420(const Source &u, const Source &v,
        const Choice<ColorMatrix> &matrix, const Choice<ColorRange> &range) const
    { return apply("from_i420", u, v, matrix, range); }
    [[nodiscard]] Source from_yuyv(const Choice<ColorMatrix> &matrix,
        const Choice<ColorRange> &range) const
    { return apply("from_yuyv", matrix, range); }
    [[nodiscard]] Source demosaic(const Choice<Bayer> &pattern) const
    { return apply("demosaic", pattern); }

    /* ---- Pixels as vectors ---- */

    [[nodiscard]] Source softmax() const { return apply("softmax"); }
    [[nodiscard]] Source matmul(const Arg &m) const { return apply("matmul", m); }
    [[nodiscard]] Source dot(const Arg &b) const { return apply("dot", b); }
    [[nodiscard]] Source cross(const Arg &b) const { return apply("cross", b); }
    [[nodiscard]] Source outer(const Arg &b) const { return apply("outer", b); }

    /* ---- Geometry ---- */

    [[nodiscard]] Source crop(int32_t x, int32_t y, int32_t width, int32_t height) const
    { return apply("crop", x, y, width, height); }
    [[nodiscard]] Source flip_x() const { return apply("flip_x"); }
    [[nodiscard]] Source flip_y() const { return apply("flip_y"); }
    [[nodiscard]] Source transpose() const { return apply("transpose"); }
    [[nodiscard]] Source rot90(const Optional<Int> &k = {}) const { return apply("rot90", k); }
    [[nodiscard]] Source coord_x() const { return apply("coord_x"); }
    [[nodiscard]] Source coord_y() const { return apply("coord_y"); }
    [[nodiscard]] Source slice(const Choice<Axis> &axis, int32_t start, int32_t count,
        const Optional<Int> &step = {}) const
    { return apply("slice", axis, start, count, step); }
    [[nodiscard]] Source shift(int32_t dx, int32_t dy, const Optional<Arg, Border> &fill = {},
        const Optional<Choice<Border>> &border = {}) const
    { return apply("shift", dx, dy, fill, border); }
    [[nodiscard]] Source pad(int32_t left, int32_t top, int32_t right, int32_t bottom,
        const Optional<Arg, Border> &fill = {}, const Optional<Choice<Border>> &border = {}) const
    { return apply("pad", left, top, right, bottom, fill, border); }
    [[nodiscard]] Source center_crop(int32_t width, int32_t height,
        const Optional<Arg> &fill = {}) const
    { return apply("center_crop", width, height, fill); }
    [[nodiscard]] Source resize(const Optional<Int, Method, Align, Holes> &width = {},
        const Optional<Int, Method, Align, Holes> &height = {},
        const Optional<Choice<Method>, Align, Holes> &method = {},
        const Optional<Choice<Align>, Method, Holes> &align = {},
        const Optional<Flag, Method, Align, Holes> &antialias = {},
        const Optional<Mask, Method, Align, Holes> &mask = {},
        const Optional<Choice<Holes>, Method, Align> &holes = {},
        const Optional<Int, Method, Align, Holes> &shorter = {}) const
    { return apply("resize", width, height, method, align, antialias, mask, holes, shorter); }
    [[nodiscard]] Source letterbox(int32_t width, int32_t height,
        const Optional<Arg, Method> &fill = {}, const Optional<Flag, Method> &antialias = {},
        const Optional<Choice<Method>> &method = {}) const
    { return apply("letterbox", width, height, fill, antialias, method); }
    [[nodiscard]] Source crop_resize(const Arg &boxes, int32_t width, int32_t height,
        const Optional<Choice<BoxFormat>, Method> &format = {},
        const Optional<Choice<Method>, BoxFormat> &method = {},
        const Optional<Flag, BoxFormat, Method> &antialias = {},
        const Optional<Arg, BoxFormat, Method> &index = {},
        const Optional<Flag, BoxFormat, Method> &isolate = {}) const
    { return apply("crop_resize", boxes, width, height, format, method, antialias, index,
        isolate); }
    [[nodiscard]] Source remap(const Source &x, const Source &y,
        const Optional<Choice<Method>, Border> &method = {},
        const Optional<Choice<Border>, Method> &border = {},
        const Optional<Arg, Method, Border> &fill = {}) const
    { return apply("remap", x, y, method, border, fill); }
    [[nodiscard]] Source warp(const Arg &matrix, const Optional<Int, Method, Border> &width = {},
        const Optional<Int, Method, Border> &height = {},
        const Optional<Flag, Method, Border> &inverse = {},
        const Optional<Choice<Method>, Border> &method = {},
        const Optional<Choice<Border>, Method> &border = {},
        const Optional<Arg, Method, Border> &fill = {}) const
    { return apply("warp", matrix, width, height, inverse, method, border, fill); }
    [[nodiscard]] Source rotate(const Arg &degrees,
        const Optional<Flag, Method, Border> &expand = {},
        const Optional<Choice<Method>, Border> &method = {},
        const Optional<Choice<Border>, Method> &border = {},
        const Optional<Arg, Method, Border> &fill = {}) const
    { return apply("rotate", degrees, expand, method, border, fill); }
    [[nodiscard]] Source scatter(const Source &x, const Source &y, int32_t width, int32_t height,
        const Optional<Choice<Pick>> &combine = {}) const
    { return apply("scatter", x, y, width, height, combine); }

    /* ---- Filters ---- */

    [[nodiscard]] Source gaussian(const Arg &sigma, const Optional<Int, Border> &radius = {},
        const Optional<Mask, Border> &mask = {}, const Optional<Choice<Border>> &border = {},
        const Optional<Arg, Border> &fill = {}) const
    { return apply("gaussian", sigma, radius, mask, border, fill); }
    [[nodiscard]] Source box(int32_t radius, const Optional<Mask, Border> &mask = {},
        const Optional<Choice<Border>> &border = {}, const Optional<Arg, Border> &fill = {}) const
    { return apply("box", radius, mask, border, fill); }
    [[nodiscard]] Source pyr_down(const Optional<Mask, Border> &mask = {},
        const Optional<Choice<Border>> &border = {}, const Optional<Arg, Border> &fill = {}) const
    { return apply("pyr_down", mask, border, fill); }
    [[nodiscard]] Source bilateral(int32_t radius, const Arg &sigma_space,
        const Arg &sigma_range) const
    { return apply("bilateral", radius, sigma_space, sigma_range); }
    [[nodiscard]] Source erode(int32_t radius,
        const Optional<Choice<Footprint>, Border> &shape = {},
        const Optional<Mask, Footprint, Border> &mask = {},
        const Optional<Choice<Border>, Footprint> &border = {},
        const Optional<Arg, Footprint, Border> &fill = {}) const
    { return apply("erode", radius, shape, mask, border, fill); }
    [[nodiscard]] Source dilate(int32_t radius,
        const Optional<Choice<Footprint>, Border> &shape = {},
        const Optional<Mask, Footprint, Border> &mask = {},
        const Optional<Choice<Border>, Footprint> &border = {},
        const Optional<Arg, Footprint, Border> &fill = {}) const
    { return apply("dilate", radius, shape, mask, border, fill); }
    [[nodiscard]] Source fill_holes(int32_t radius, const Optional<Choice<Pick>> &pick = {}) const
    { return apply("fill_holes", radius, pick); }
    [[nodiscard]] Source median_filter(int32_t radius, const Optional<Mask, Border> &mask = {},
        const Optional<Choice<Border>> &border = {}, const Optional<Arg, Border> &fill = {}) const
    { return apply("median_filter", radius, mask, border, fill); }
    [[nodiscard]] Source decimate(int32_t n, const Optional<Mask> &mask = {}) const
    { return apply("decimate", n, mask); }
    [[nodiscard]] Source correlate(const Arg &kernel, const Optional<Choice<Border>> &border = {},
        const Optional<Arg, Border> &fill = {}) const
    { return apply("correlate", kernel, border, fill); }
    [[nodiscard]] Source convolve(const Arg &kernel, const Optional<Choice<Border>> &border = {},
        const Optional<Arg, Border> &fill = {}) const
    { return apply("convolve", kernel, border, fill); }
    [[nodiscard]] Source sobel(int32_t dx, int32_t dy, const Optional<Int, Border> &size = {},
        const Optional<Choice<Border>> &border = {}, const Optional<Arg, Border> &fill = {}) const
    { return apply("sobel", dx, dy, size, border, fill); }
    [[nodiscard]] Source laplacian(const Optional<Choice<Border>> &border = {},
        const Optional<Arg, Border> &fill = {}) const
    { return apply("laplacian", border, fill); }
    [[nodiscard]] Source equalize() const { return apply("equalize"); }

    /* ---- Drawing ---- */

    [[nodiscard]] Source draw_rects(const Arg &rects, const Arg &color,
        const Optional<Arg, BoxFormat> &thickness = {},
        const Optional<Choice<BoxFormat>> &format = {},
        const Optional<Arg, BoxFormat> &index = {}) const
    { return apply("draw_rects", rects, color, thickness, format, index); }
    [[nodiscard]] Source noise(const Arg &seed,
        const Optional<Choice<Distribution>> &kind = {}) const
    { return apply("noise", seed, kind); }

    /* ---- Statistics ---- */

    template <int = 0>
    [[nodiscard]] Measured<Summary> stats(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<Summary>("stats", mask, pool); }
    [[nodiscard]] Measured<Summary> stats(const StatParams &params) const
    { return measure_with<Summary>("stats", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> count(const Optional<Mask, Pool, Per> &mask = {},
        const Optional<Choice<Pool>, Per> &pool = {},
        const Optional<Choice<Per>, Pool> &per = {}) const
    { return measure<int64_t>("count", mask, pool, Arg(), per); }
    [[nodiscard]] Source count(const Choice<Axis> &axis, const Optional<Mask, Pool, Per> &mask = {},
        const Optional<Choice<Pool>, Per> &pool = {},
        const Optional<Choice<Per>, Pool> &per = {}) const
    { return apply("count", mask, pool, axis, per); }
    [[nodiscard]] Measured<int64_t> count(const StatParams &params) const
    { return measure_with<int64_t>("count", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> count_nan(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<int64_t>("count_nan", mask, pool); }
    [[nodiscard]] Measured<int64_t> count_nan(const StatParams &params) const
    { return measure_with<int64_t>("count_nan", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> count_inf(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<int64_t>("count_inf", mask, pool); }
    [[nodiscard]] Measured<int64_t> count_inf(const StatParams &params) const
    { return measure_with<int64_t>("count_inf", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> count_nonzero(const Optional<Mask, Pool, Per> &mask = {},
        const Optional<Choice<Pool>, Per> &pool = {},
        const Optional<Choice<Per>, Pool> &per = {}) const
    { return measure<int64_t>("count_nonzero", mask, pool, per); }
    [[nodiscard]] Measured<int64_t> count_nonzero(const StatParams &params) const
    { return measure_with<int64_t>("count_nonzero", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> count_in_range(const Arg &lo, const Arg &hi,
        const Optional<Mask, Pool> &mask = {}, const Optional<Choice<Pool>> &pool = {}) const
    { return measure<int64_t>("count_in_range", lo, hi, mask, pool); }
    [[nodiscard]] Measured<int64_t> count_in_range(const Arg &lo, const Arg &hi,
        const StatParams &params) const
    { return measure_with<int64_t>("count_in_range", params, lo, hi); }
    template <int = 0>
    [[nodiscard]] Measured<double> fraction_below(const Arg &t,
        const Optional<Mask, Pool> &mask = {}, const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("fraction_below", t, mask, pool); }
    [[nodiscard]] Measured<double> fraction_below(const Arg &t, const StatParams &params) const
    { return measure_with<double>("fraction_below", params, t); }
    template <int = 0>
    [[nodiscard]] Measured<double> sum(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("sum", mask, pool); }
    [[nodiscard]] Source sum(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("sum", mask, pool, axis); }
    [[nodiscard]] Measured<double> sum(const StatParams &params) const
    { return measure_with<double>("sum", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> mean(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("mean", mask, pool); }
    [[nodiscard]] Source mean(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("mean", mask, pool, axis); }
    [[nodiscard]] Measured<double> mean(const StatParams &params) const
    { return measure_with<double>("mean", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> std(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("std", mask, pool); }
    [[nodiscard]] Source std(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("std", mask, pool, axis); }
    [[nodiscard]] Measured<double> std(const StatParams &params) const
    { return measure_with<double>("std", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> l1(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("l1", mask, pool); }
    [[nodiscard]] Source l1(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("l1", mask, pool, axis); }
    [[nodiscard]] Measured<double> l1(const StatParams &params) const
    { return measure_with<double>("l1", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> l2(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("l2", mask, pool); }
    [[nodiscard]] Source l2(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("l2", mask, pool, axis); }
    [[nodiscard]] Measured<double> l2(const StatParams &params) const
    { return measure_with<double>("l2", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> linf(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("linf", mask, pool); }
    [[nodiscard]] Measured<double> linf(const StatParams &params) const
    { return measure_with<double>("linf", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> rms(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("rms", mask, pool); }
    [[nodiscard]] Measured<double> rms(const StatParams &params) const
    { return measure_with<double>("rms", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> min(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("min", mask, pool); }
    [[nodiscard]] Source min(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("min", mask, pool, axis); }
    [[nodiscard]] Measured<double> min(const StatParams &params) const
    { return measure_with<double>("min", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> max(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("max", mask, pool); }
    [[nodiscard]] Source max(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("max", mask, pool, axis); }
    [[nodiscard]] Measured<double> max(const StatParams &params) const
    { return measure_with<double>("max", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> argmin(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<int64_t>("argmin", mask, pool); }
    [[nodiscard]] Source argmin(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("argmin", mask, pool, axis); }
    [[nodiscard]] Measured<int64_t> argmin(const StatParams &params) const
    { return measure_with<int64_t>("argmin", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> argmax(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<int64_t>("argmax", mask, pool); }
    [[nodiscard]] Source argmax(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("argmax", mask, pool, axis); }
    [[nodiscard]] Measured<int64_t> argmax(const StatParams &params) const
    { return measure_with<int64_t>("argmax", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> any(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<int64_t>("any", mask, pool); }
    [[nodiscard]] Source any(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("any", mask, pool, axis); }
    [[nodiscard]] Measured<int64_t> any(const StatParams &params) const
    { return measure_with<int64_t>("any", params); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> all(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<int64_t>("all", mask, pool); }
    [[nodiscard]] Source all(const Choice<Axis> &axis, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return apply("all", mask, pool, axis); }
    [[nodiscard]] Measured<int64_t> all(const StatParams &params) const
    { return measure_with<int64_t>("all", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> median(const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("median", mask, pool); }
    [[nodiscard]] Measured<double> median(const StatParams &params) const
    { return measure_with<double>("median", params); }
    template <int = 0>
    [[nodiscard]] Measured<double> quantile(const Arg &q, const Optional<Mask, Pool> &mask = {},
        const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("quantile", q, mask, pool); }
    [[nodiscard]] Measured<double> quantile(const Arg &q, const StatParams &params) const
    { return measure_with<double>("quantile", params, q); }
    template <int = 0>
    [[nodiscard]] Measured<int64_t> histogram(const Optional<Arg, Pool> &bins = {},
        const Optional<Arg, Pool> &lo = {}, const Optional<Arg, Pool> &hi = {},
        const Optional<Mask, Pool> &mask = {}, const Optional<Choice<Pool>> &pool = {}) const
    { return measure<int64_t>("histogram", bins, lo, hi, mask, pool); }
    [[nodiscard]] Measured<int64_t> histogram(const StatParams &params) const
    { return measure_with<int64_t>("histogram", params); }
    [[nodiscard]] Measured<int64_t> histogram(const Arg &bins, const Arg &lo, const Arg &hi,
        const StatParams &params) const
    { return measure_with<int64_t>("histogram", params, bins, lo, hi); }
    template <int = 0>
    [[nodiscard]] Measured<double> ssim(const Source &b, const Optional<Arg, Pool> &data_range = {},
        const Optional<Mask, Pool> &mask = {}, const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("ssim", b, data_range, mask, pool); }
    [[nodiscard]] Measured<double> ssim(const Source &b, const StatParams &params) const
    { return measure_with<double>("ssim", params, b); }
    [[nodiscard]] Measured<double> ssim(const Source &b, const Arg &data_range,
        const StatParams &params) const
    { return measure_with<double>("ssim", params, b, data_range); }
    template <int = 0>
    [[nodiscard]] Measured<double> psnr(const Source &b, const Optional<Arg, Pool> &data_range = {},
        const Optional<Mask, Pool> &mask = {}, const Optional<Choice<Pool>> &pool = {}) const
    { return measure<double>("psnr", b, data_range, mask, pool); }
    [[nodiscard]] Measured<double> psnr(const Source &b, const StatParams &params) const
    { return measure_with<double>("psnr", params, b); }
    [[nodiscard]] Measured<double> psnr(const Source &b, const Arg &data_range,
        const StatParams &params) const
    { return measure_with<double>("psnr", params, b, data_range); }
    /* End of what it writes. */

    /* ---- What the rows do not say ---- */

    /* b - a, b / a, and b to the power a, for use in a chain. */
    [[nodiscard]] Source rsub(const Arg &b) const { return Call::apply("sub", b, self()); }
    [[nodiscard]] Source rdiv(const Arg &b) const { return Call::apply("div", b, self()); }
    [[nodiscard]] Source rpow(const Arg &b) const { return Call::apply("pow", b, self()); }
    // clang-format on

    template <typename... Others> [[nodiscard]] Source merge(const Others &...others) const
    {
        return Call::merge({self(), others...});
    }

    template <typename... Others> [[nodiscard]] Source stack(const Others &...others) const
    {
        return Call::stack({self(), others...});
    }

    [[nodiscard]] Measured<double> quantiles(const std::vector<double> &q,
                                             const StatParams &params) const
    {
        return quantile(q, params);
    }

    template <int = 0>
    [[nodiscard]] Measured<double> quantiles(const std::vector<double> &q,
                                             const Optional<Mask, Pool> &mask = {},
                                             const Optional<Choice<Pool>> &pool = {}) const
    {
        return quantile(q, mask, pool);
    }

    [[nodiscard]] Source resize(int32_t width, int32_t height, const ResizeParams &params) const
    {
        return resize(width, height, params.method, params.align, !params.no_antialias,
                      Call::mask(params.mask), params.holes);
    }

    /* For the size that it has now. This computes no pixels, and adds nothing to a pipeline. */
    [[nodiscard]] Placement letterbox_map(int32_t width, int32_t height) const
    {
        const pxf_shape shape = self().shape();
        Placement out;
        check(pxf_image_letterbox_map(shape.width, shape.height, width, height, &out));
        return out;
    }

  private:
    const Self &self() const
    {
        return static_cast<const Self &>(*this);
    }

    template <typename... A> Source apply(const char *name, const A &...a) const
    {
        return Call::apply(name, detail::Argument<Source>(self()), a...);
    }

    template <typename N, typename... A> Measured<N> measure(const char *name, const A &...a) const
    {
        return Call::template measure<N>(name, self(), a...);
    }

    template <typename N, typename... A>
    Measured<N> measure_with(const char *name, const StatParams &params, const A &...a) const
    {
        const Optional<Arg> mask = Call::mask(params.mask);
        const Optional<Arg, Pool> pool = params.pool;
        if constexpr (is_fused) {
            using Extra = Optional<Arg, Axis, Per>; /* only some statistics have these */
            return measure<N>(name, a..., mask, pool, params.axis ? Extra(params.axis) : Extra(),
                              params.per ? Extra(params.per) : Extra());
        } else {
            const Source image = params.stream ? self().on(params.stream) : self();
            return Call::template measure<N>(name, image, a..., mask, pool);
        }
    }
};

} // namespace pxf

#endif
