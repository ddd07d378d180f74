/* Something that a pipeline computes. Each method adds the operation of operations.h or
 * statistics.h with that name, and nothing is computed until the pipeline runs. */
#ifndef PIXFUSE_CXX_VALUE_HPP
#define PIXFUSE_CXX_VALUE_HPP

#include <algorithm>
#include <array>

#include "pixfuse/cxx/operand.hpp"

namespace pxf
{

class Value
{
  public:
    using Arg = Operand<Value>;

    /* Empty: any operation on it throws. */
    Value() = default;

    /* Moving copies too, so that no value is left pointing at a pipeline that it does not hold. */
    Value(const Value &) = default;
    Value &operator=(const Value &) = default;

    /* The handle is good for as long as the pipeline, or any of its values, is alive. */
    pxf_value get() const
    {
        return value_;
    }

    pxf_value_info info() const
    {
        pxf_value_info out;
        check(pxf_describe(value_, &out));
        return out;
    }

    pxf_alpha alpha() const
    {
        pxf_meta meta;
        check(pxf_describe_meta(value_, &meta));
        return meta.alpha;
    }

    /* Numbers that follow the image through Pipeline::bind. With mixed sizes they are statistics.
     */
    // clang-format off
    Value width() const { return with(pxf_width(value_)); }
    Value height() const { return with(pxf_height(value_)); }
    // clang-format on

    /* ---- Results of the last run, ordered by image, then channel, then entry ---- */

    Statistic<double> read(const Stream &stream = {}) const
    {
        return fetch<double>(pxf_read, stream);
    }

    Statistic<int64_t> read_ints(const Stream &stream = {}) const
    {
        return fetch<int64_t>(pxf_read_ints, stream);
    }

    std::vector<pxf_summary> read_stats(const Stream &stream = {}) const
    {
        std::vector<pxf_summary> out(static_cast<size_t>(info().shape.batch));
        check(pxf_read_stats(value_, stream.get(), out.data(), out.size()));
        return out;
    }

    /* For any number of channels, where a pxf_summary has room for four. */
    std::vector<pxf_channel_summary> read_channel_stats(const Stream &stream = {}) const
    {
        const pxf_shape shape = info().shape;
        std::vector<pxf_channel_summary> out(static_cast<size_t>(shape.batch) *
                                             static_cast<size_t>(shape.channels));
        check(pxf_read_channel_stats(value_, stream.get(), out.data(), out.size(), nullptr));
        return out;
    }

    /* ---- Operations ---- */

#define PXF_UNARY(name)                  \
    Value name() const                   \
    {                                    \
        return with(pxf_##name(value_)); \
    }
#define PXF_BINARY(name)                         \
    Value name(const Arg &b) const               \
    {                                            \
        return with(pxf_##name(value_, arg(b))); \
    }
#define PXF_TERNARY(name)                                \
    Value name(const Arg &b, const Arg &c) const         \
    {                                                    \
        return with(pxf_##name(value_, arg(b), arg(c))); \
    }
#define PXF_TO_TYPE(name)                      \
    Value name(pxf_type type) const            \
    {                                          \
        return with(pxf_##name(value_, type)); \
    }
#define PXF_ALONG(name)                                                  \
    Value name##_along(pxf_axis axis, pxf_stat_params params = {}) const \
    {                                                                    \
        params.axis = axis;                                              \
        return name(params);                                             \
    }
#define PXF_STATISTIC(name)                              \
    Value name(const pxf_stat_params &params = {}) const \
    {                                                    \
        return with(pxf_##name(value_, &params));        \
    }

    // clang-format off
    /* Written by `make generate`: */
    PXF_BINARY(add) PXF_BINARY(sub) PXF_BINARY(mul) PXF_BINARY(div) PXF_BINARY(floor_div)
    PXF_BINARY(mod) PXF_UNARY(neg) PXF_UNARY(abs) PXF_UNARY(sign) PXF_BINARY(absdiff)
    PXF_UNARY(square) PXF_UNARY(floor) PXF_UNARY(ceil) PXF_UNARY(round) PXF_BINARY(minimum)
    PXF_BINARY(maximum) PXF_TERNARY(clamp) PXF_BINARY(shift_left) PXF_BINARY(shift_right)
    PXF_BINARY(pow) PXF_UNARY(sqrt) PXF_UNARY(exp) PXF_UNARY(log) PXF_UNARY(sin) PXF_UNARY(cos)
    PXF_BINARY(atan2) PXF_BINARY(hypot) PXF_UNARY(tanh) PXF_UNARY(sigmoid) PXF_BINARY(lt)
    PXF_BINARY(le) PXF_BINARY(gt) PXF_BINARY(ge) PXF_BINARY(eq) PXF_BINARY(ne) PXF_UNARY(isnan)
    PXF_UNARY(isfinite) PXF_BINARY(bit_and) PXF_BINARY(bit_or) PXF_BINARY(bit_xor)
    PXF_UNARY(bit_not) PXF_TERNARY(where)
    /* End of what it writes. */

    PXF_UNARY(to_srgb) PXF_UNARY(from_srgb) PXF_UNARY(to_hsv) PXF_UNARY(from_hsv)
    PXF_UNARY(gray) PXF_UNARY(rgb) PXF_UNARY(flip_x) PXF_UNARY(flip_y) PXF_UNARY(coord_x)
    PXF_UNARY(coord_y) PXF_BINARY(fill) PXF_TERNARY(keep) PXF_TERNARY(replace)
    PXF_TERNARY(replace_pixels) PXF_UNARY(transpose)
    PXF_UNARY(softmax) PXF_BINARY(matmul) PXF_BINARY(dot) PXF_BINARY(cross) PXF_BINARY(outer)
    PXF_UNARY(equalize) PXF_TO_TYPE(cast) PXF_TO_TYPE(convert) PXF_TO_TYPE(reinterpret)
    PXF_ALONG(count) PXF_ALONG(sum) PXF_ALONG(mean) PXF_ALONG(std) PXF_ALONG(l1)
    PXF_ALONG(l2) PXF_ALONG(min) PXF_ALONG(max) PXF_ALONG(argmin) PXF_ALONG(argmax)
    PXF_ALONG(any) PXF_ALONG(all)
    PXF_STATISTIC(count) PXF_STATISTIC(count_nan) PXF_STATISTIC(count_inf)
    PXF_STATISTIC(count_nonzero) PXF_STATISTIC(sum) PXF_STATISTIC(mean) PXF_STATISTIC(std)
    PXF_STATISTIC(l1) PXF_STATISTIC(l2) PXF_STATISTIC(linf) PXF_STATISTIC(rms)
    PXF_STATISTIC(min) PXF_STATISTIC(max) PXF_STATISTIC(median) PXF_STATISTIC(argmin)
    PXF_STATISTIC(argmax) PXF_STATISTIC(any) PXF_STATISTIC(all) PXF_STATISTIC(stats)

    Value rsub(const Arg &b) const { return with(pxf_sub(arg(b), value_)); }
    Value rdiv(const Arg &b) const { return with(pxf_div(arg(b), value_)); }
    Value rpow(const Arg &b) const { return with(pxf_pow(arg(b), value_)); }
    // clang-format on

#undef PXF_UNARY
#undef PXF_BINARY
#undef PXF_TERNARY
#undef PXF_TO_TYPE
#undef PXF_ALONG
#undef PXF_STATISTIC

    Value threshold(const Arg &t, const Arg &below = {}, const Arg &above = {}) const
    {
        return with(pxf_threshold(value_, arg(t), arg(below), arg(above)));
    }

    Value mask(const Value &m, const Arg &fill = {}) const
    {
        return with(pxf_mask(value_, m.value_, arg(fill)));
    }

    Value lut(const Arg &table, const Arg &fill = {}) const
    {
        return with(pxf_lut_with_fill(value_, arg(table), arg(fill)));
    }

    Value valid(const Arg &nodata = {}) const
    {
        return with(pxf_valid(value_, arg(nodata)));
    }

    Value colormap(const Arg &lo = {}, const Arg &hi = {}, pxf_palette name = PXF_PALETTE_TURBO,
                   const Arg &hole = {}) const
    {
        const pxf_colormap_params params = {arg(lo), arg(hi), name, arg(hole)};
        return with(pxf_colormap(value_, &params));
    }

    /* This value is the luma. */
    Value from_nv12(const Value &uv, pxf_matrix matrix, pxf_range range) const
    {
        return with(pxf_from_nv12(value_, uv.value_, matrix, range));
    }

    /* Likewise. */
    Value from_i420(const Value &u, const Value &v, pxf_matrix matrix, pxf_range range) const
    {
        return with(pxf_from_i420(value_, u.value_, v.value_, matrix, range));
    }

    Value from_yuyv(pxf_matrix matrix, pxf_range range) const
    {
        return with(pxf_from_yuyv(value_, matrix, range));
    }

    Value demosaic(pxf_bayer pattern) const
    {
        return with(pxf_demosaic(value_, pattern));
    }

    Value rgba(const Arg &alpha = {}) const
    {
        return with(pxf_rgba(value_, arg(alpha)));
    }

    Value channels(const std::vector<int> &indices) const
    {
        return with(pxf_channels(value_, indices.data(), indices.size()));
    }

    /* pxf::merge takes a vector. */
    template <typename... Values> Value merge(const Values &...others) const
    {
        const std::array<pxf_value, 1 + sizeof...(others)> parts = {value_, others.get()...};
        return with(pxf_merge(parts.data(), parts.size()));
    }

    /* pxf::stack takes a vector. */
    template <typename... Values> Value stack(const Values &...others) const
    {
        const std::array<pxf_value, 1 + sizeof...(others)> parts = {value_, others.get()...};
        return with(pxf_stack(parts.data(), parts.size()));
    }

    Value crop(int32_t x, int32_t y, int32_t width, int32_t height) const
    {
        return with(pxf_crop(value_, x, y, width, height));
    }

    Value center_crop(int32_t width, int32_t height, const Arg &fill = {}) const
    {
        return with(pxf_center_crop(value_, width, height, arg(fill)));
    }

    Value rot90(int32_t k = 1) const
    {
        return with(pxf_rot90(value_, k));
    }

    Value slice(pxf_axis axis, int32_t start, int32_t count, int32_t step = 1) const
    {
        return with(pxf_slice(value_, axis, start, count, step));
    }

    Value shift(int32_t dx, int32_t dy, const Arg &fill = {},
                pxf_border border = PXF_BORDER_DEFAULT) const
    {
        const pxf_border_params params = {border, arg(fill)};
        return with(pxf_shift_with_border(value_, dx, dy, &params));
    }

    Value pad(int32_t left, int32_t top, int32_t right, int32_t bottom, const Arg &fill = {},
              pxf_border border = PXF_BORDER_DEFAULT) const
    {
        const pxf_border_params params = {border, arg(fill)};
        return with(pxf_pad_with_border(value_, left, top, right, bottom, &params));
    }

    Value resize(int32_t width, int32_t height, const pxf_resize_params &params = {}) const
    {
        return with(pxf_resize(value_, width, height, &params));
    }

    Value resize_side(pxf_side side, int32_t length, const pxf_resize_params &params = {}) const
    {
        return with(pxf_resize_side(value_, side, length, &params));
    }

    Value letterbox(int32_t width, int32_t height, const Arg &fill = {}, bool antialias = false,
                    pxf_method method = PXF_LINEAR) const
    {
        const pxf_letterbox_params params = {arg(fill), antialias, method};
        return with(pxf_letterbox(value_, width, height, &params));
    }

    /* For the size that it has now. This adds nothing to the pipeline. */
    pxf_placement letterbox_map(int32_t width, int32_t height) const
    {
        const pxf_shape shape = info().shape;
        pxf_placement out;
        check(pxf_image_letterbox_map(shape.width, shape.height, width, height, &out));
        return out;
    }

    Value crop_resize(const Arg &boxes, int32_t width, int32_t height,
                      pxf_box_format format = PXF_XYWH, pxf_method method = PXF_LINEAR,
                      bool antialias = false, const Arg &index = {}, bool isolate = false) const
    {
        const pxf_crop_resize_params params = {format, method, antialias, arg(index), isolate};
        return with(pxf_crop_resize_with_params(value_, arg(boxes), width, height, &params));
    }

    Value remap(const Value &x, const Value &y, pxf_method method = PXF_LINEAR,
                pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_remap_params params = {method, border, arg(fill)};
        return with(pxf_remap(value_, x.value_, y.value_, &params));
    }

    /* `matrix` is 6 or 9 numbers, a pxf::list of rows, or an image. A side of 0 stays as it is. */
    Value warp(const Arg &matrix, int32_t width = 0, int32_t height = 0, bool inverse = false,
               pxf_method method = PXF_LINEAR, pxf_border border = PXF_BORDER_DEFAULT,
               const Arg &fill = {}) const
    {
        const pxf_warp_params params = {width, height, inverse, method, border, arg(fill)};
        return with(pxf_warp(value_, arg(matrix), &params));
    }

    Value rotate(const Arg &degrees, bool expand = false, pxf_method method = PXF_LINEAR,
                 pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_rotate_params params = {expand, method, border, arg(fill)};
        return with(pxf_rotate(value_, arg(degrees), &params));
    }

    Value scatter(const Value &x, const Value &y, int32_t width, int32_t height,
                  pxf_pick combine = PXF_PICK_MIN) const
    {
        return with(pxf_scatter(value_, x.value_, y.value_, width, height, combine));
    }

    Value decimate(int32_t n, const Arg &mask = {}) const
    {
        return with(pxf_decimate(value_, n, arg(mask)));
    }

    Value bilateral(int32_t radius, const Arg &sigma_space, const Arg &sigma_range) const
    {
        return with(pxf_bilateral(value_, radius, arg(sigma_space), arg(sigma_range)));
    }

    /* A `radius` of 0 is the default: 3 sigma, rounded up. */
    Value gaussian(const Arg &sigma, int32_t radius = 0, const Arg &mask = {},
                   pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_gaussian_params params = {radius, arg(mask), border, arg(fill)};
        return with(pxf_gaussian(value_, arg(sigma), &params));
    }

    Value box(int32_t radius, const Arg &mask = {}, pxf_border border = PXF_BORDER_DEFAULT,
              const Arg &fill = {}) const
    {
        const pxf_filter_params params = {arg(mask), border, arg(fill)};
        return with(pxf_box(value_, radius, &params));
    }

    Value pyr_down(const Arg &mask = {}, pxf_border border = PXF_BORDER_DEFAULT,
                   const Arg &fill = {}) const
    {
        const pxf_filter_params params = {arg(mask), border, arg(fill)};
        return with(pxf_pyr_down(value_, &params));
    }

    Value erode(int32_t radius, pxf_footprint shape = PXF_FOOTPRINT_SQUARE, const Arg &mask = {},
                pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_morphology_params params = {shape, arg(mask), border, arg(fill)};
        return with(pxf_erode(value_, radius, &params));
    }

    Value dilate(int32_t radius, pxf_footprint shape = PXF_FOOTPRINT_SQUARE, const Arg &mask = {},
                 pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_morphology_params params = {shape, arg(mask), border, arg(fill)};
        return with(pxf_dilate(value_, radius, &params));
    }

    Value median_filter(int32_t radius, const Arg &mask = {},
                        pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_filter_params params = {arg(mask), border, arg(fill)};
        return with(pxf_median_filter(value_, radius, &params));
    }

    /* `kernel` is a pxf::list of rows, an image, or numbers, which are one row. */
    Value correlate(const Arg &kernel, pxf_border border = PXF_BORDER_DEFAULT,
                    const Arg &fill = {}) const
    {
        const pxf_border_params params = {border, arg(fill)};
        return with(pxf_correlate(value_, arg(kernel), &params));
    }

    Value convolve(const Arg &kernel, pxf_border border = PXF_BORDER_DEFAULT,
                   const Arg &fill = {}) const
    {
        const pxf_border_params params = {border, arg(fill)};
        return with(pxf_convolve(value_, arg(kernel), &params));
    }

    Value sobel(int32_t dx, int32_t dy, int32_t size = 3, pxf_border border = PXF_BORDER_DEFAULT,
                const Arg &fill = {}) const
    {
        const pxf_sobel_params params = {size, border, arg(fill)};
        return with(pxf_sobel(value_, dx, dy, &params));
    }

    Value laplacian(pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_border_params params = {border, arg(fill)};
        return with(pxf_laplacian(value_, &params));
    }

    Value fill_holes(int32_t radius, pxf_pick pick = PXF_PICK_MAX) const
    {
        return with(pxf_fill_holes(value_, radius, pick));
    }

    Value draw_rects(const Arg &rects, const Arg &color, const Arg &thickness = {},
                     pxf_box_format format = PXF_XYWH, const Arg &index = {}) const
    {
        return with(pxf_draw_rects_with_index(value_, arg(rects), arg(color), arg(thickness),
                                              format, arg(index)));
    }

    Value noise(const Arg &seed, pxf_distribution kind = PXF_UNIFORM) const
    {
        return with(pxf_noise(value_, arg(seed), kind));
    }

    Value count_pixels(pxf_stat_params params = {}) const
    {
        params.per = PXF_PER_PIXEL;
        return count(params);
    }

    Value count_nonzero_pixels(pxf_stat_params params = {}) const
    {
        params.per = PXF_PER_PIXEL;
        return count_nonzero(params);
    }

    Value count_in_range(const Arg &lo, const Arg &hi, const pxf_stat_params &params = {}) const
    {
        return with(pxf_count_in_range(value_, arg(lo), arg(hi), &params));
    }

    Value fraction_below(const Arg &t, const pxf_stat_params &params = {}) const
    {
        return with(pxf_fraction_below(value_, arg(t), &params));
    }

    Value ssim(const Value &b, const Arg &data_range = {}, const pxf_stat_params &params = {}) const
    {
        return with(pxf_ssim(value_, b.value_, arg(data_range), &params));
    }

    Value psnr(const Value &b, const Arg &data_range = {}, const pxf_stat_params &params = {}) const
    {
        return with(pxf_psnr(value_, b.value_, arg(data_range), &params));
    }

    Value quantile(const Arg &q, const pxf_stat_params &params = {}) const
    {
        return with(pxf_quantile(value_, arg(q), &params));
    }

    Value histogram(const Arg &bins = {}, const Arg &lo = {}, const Arg &hi = {},
                    const pxf_stat_params &params = {}) const
    {
        return with(pxf_histogram(value_, arg(bins), arg(lo), arg(hi), &params));
    }

    // clang-format off
    Value operator+(const Arg &b) const { return add(b); }
    Value operator-(const Arg &b) const { return sub(b); }
    Value operator*(const Arg &b) const { return mul(b); }
    Value operator/(const Arg &b) const { return div(b); }
    Value operator%(const Arg &b) const { return mod(b); }
    Value operator<(const Arg &b) const { return lt(b); }
    Value operator<=(const Arg &b) const { return le(b); }
    Value operator>(const Arg &b) const { return gt(b); }
    Value operator>=(const Arg &b) const { return ge(b); }
    Value operator&(const Arg &b) const { return bit_and(b); }
    Value operator|(const Arg &b) const { return bit_or(b); }
    Value operator^(const Arg &b) const { return bit_xor(b); }
    Value operator-() const { return neg(); }
    Value operator~() const { return bit_not(); }

    /* `a += b` is `a = a + b`: a value has no pixels to write over, so its type may widen. */
    Value &operator+=(const Arg &b) { return *this = add(b); }
    Value &operator-=(const Arg &b) { return *this = sub(b); }
    Value &operator*=(const Arg &b) { return *this = mul(b); }
    Value &operator/=(const Arg &b) { return *this = div(b); }
    // clang-format on

  private:
    friend class Pipeline;
    friend Value stack(const std::vector<Value> &values);
    friend Value merge(const std::vector<Value> &values);

    static Value join(const std::string &name, decltype(&pxf_stack) call,
                      const std::vector<Value> &values)
    {
        if (values.empty())
            throw Error(PXF_INVALID, name + ": there are no images");
        std::vector<pxf_value> parts;
        parts.reserve(values.size());
        for (const Value &value : values)
            parts.push_back(value.value_);
        return values[0].with(call(parts.data(), parts.size()));
    }

    /* A value of the same pipeline, unless making it was a mistake. */
    Value with(pxf_value value) const
    {
        if (!pipeline_)
            throw Error(PXF_INVALID, "the value is empty; get one from Pipeline::input");
        if (pxf_status status = pxf_pipeline_status(pipeline_.get()); status != PXF_OK)
            throw Error(status, pxf_pipeline_error(pipeline_.get()));
        Value result = *this;
        result.value_ = value;
        return result;
    }

    pxf_value arg(const Arg &operand) const
    {
        const auto *held = &operand.flat();
        if (const auto *value = std::get_if<Value>(held))
            return value->value_;
        if (const auto *rows = std::get_if<List>(held))
            return pxf_input_list(pipeline_.get(), rows->get());
        if (const auto *number = std::get_if<int64_t>(held))
            return pxf_int(pipeline_.get(), *number);
        if (const auto *number = std::get_if<double>(held))
            return pxf_real(pipeline_.get(), *number);
        if (const auto *numbers = std::get_if<Arg::Ints>(held))
            return pxf_ints(pipeline_.get(), numbers->data(), numbers->size());
        if (const auto *numbers = std::get_if<Arg::Reals>(held))
            return pxf_reals(pipeline_.get(), numbers->data(), numbers->size());
        return PXF_NONE;
    }

    template <typename Number, typename Call>
    Statistic<Number> fetch(Call call, const Stream &stream) const
    {
        const pxf_value_info about = info();
        Statistic<Number> out(static_cast<size_t>(about.shape.batch),
                              static_cast<size_t>(std::max(about.shape.channels, 1)),
                              static_cast<size_t>(about.entries));
        check(call(value_, stream.get(), out.data(), out.size()));
        return out;
    }

    std::shared_ptr<pxf_pipeline> pipeline_;
    pxf_value value_ = {};
};

inline Value stack(const std::vector<Value> &values)
{
    return Value::join("stack", pxf_stack, values);
}

inline Value merge(const std::vector<Value> &values)
{
    return Value::join("merge", pxf_merge, values);
}

/* With the number on the left. */
// clang-format off
template <typename N, typename = IfNumber<N>>
Value operator+(N a, const Value &b) { return b.add(a); }
template <typename N, typename = IfNumber<N>>
Value operator-(N a, const Value &b) { return b.rsub(a); }
template <typename N, typename = IfNumber<N>>
Value operator*(N a, const Value &b) { return b.mul(a); }
template <typename N, typename = IfNumber<N>>
Value operator/(N a, const Value &b) { return b.rdiv(a); }
// clang-format on

} // namespace pxf

#endif
