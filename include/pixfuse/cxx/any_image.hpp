/* An image whose type and channels are known at run time. Each method is the one-call form of
 * direct.h with that name: it runs at once, on the image's device and stream, and gives a new
 * image. Copies and views share pixels, which live for as long as any of them does; `to` makes a
 * copy. */
#ifndef PIXFUSE_CXX_ANY_IMAGE_HPP
#define PIXFUSE_CXX_ANY_IMAGE_HPP

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "pixfuse/cxx/operand.hpp"

namespace pxf
{

class AnyImage
{
  public:
    using Arg = Operand<AnyImage>;
    using Mask = std::optional<AnyImage>;
    using StatParams = pxf_image_stat_params;

    /* Empty: any operation on it throws. */
    AnyImage() = default;

    /* Allocates, without clearing. */
    explicit AnyImage(pxf_shape shape, const Device &device = {}, const pxf_layout &layout = {})
    {
        pxf_image image;
        check(pxf_image_alloc(device.get(), shape, &layout, &image));
        *this = own(image);
    }

    /* Takes over an image that the C library allocated. */
    static AnyImage own(pxf_image image)
    {
        auto release = [image](void * /*data*/) mutable { pxf_image_free(&image); };
        return {image, std::shared_ptr<void>(image.data, release)};
    }

    /* Borrows the caller's memory. */
    static AnyImage wrap(void *data, pxf_shape shape, const Device &device = {},
                         const pxf_layout &layout = {})
    {
        pxf_image image = pxf_image_wrap(device.get(), data, shape, &layout);
        check(pxf_image_check(&image));
        return {image, device.handle_};
    }

    /* Moving copies too, so that no image is left pointing at pixels that it does not hold. */
    AnyImage(const AnyImage &) = default;
    AnyImage &operator=(const AnyImage &) = default;

    // clang-format off
    const pxf_image *get() const & { return &image_; }
    const pxf_meta &meta() const & { return image_.meta; }
    void get() const && = delete;  /* the pointer would dangle: give the image a name */
    void meta() const && = delete; /* and so would those in its meta */

    const Stream &stream() const & { return stream_; }
    Stream stream() const && { return stream_; }
    bool is_on_host() const { return is_on_host_; }
    pxf_alpha alpha() const { return image_.meta.alpha; }
    pxf_shape shape() const { return pxf_image_shape(get()); }
    pxf_type type() const { return image_.type; }
    int32_t width() const { return image_.width; }
    int32_t height() const { return image_.height; }
    int32_t channel_count() const { return image_.channels; }
    int32_t batch() const { return image_.batch; }
    // clang-format on

    /* ---- Streams, copies and views ---- */

    /* The same pixels. Work on them, and on all that is made from them, goes to `stream`. */
    AnyImage on(const Stream &stream) const
    {
        AnyImage image = *this;
        image.stream_ = stream;
        return image;
    }

    /* The same pixels, unchanged, with this said about their last channel. */
    AnyImage with_alpha(pxf_alpha kind) const
    {
        AnyImage image = *this;
        image.image_.meta.alpha = kind;
        check(pxf_image_check(image.get()));
        return image;
    }

    void wait() const
    {
        check(pxf_stream_wait(image_.device, stream_.get()));
    }

    void copy_to(const AnyImage &out) const
    {
        /* A stream belongs to a device, so a copy from the host goes on the target's. */
        check(pxf_image_copy(get(), out.get(), (is_on_host_ ? out : *this).stream_.get()));
    }

    /* A packed copy on `device`, with the same meta, whose work goes to `stream`. */
    AnyImage to(const Device &device, const Stream &stream = {}) const
    {
        pxf_image copy;
        check(pxf_image_upload(get(), device.get(), (is_on_host_ ? stream : stream_).get(), &copy));
        AnyImage out = own(copy).on(stream);
        if (!out.is_on_host_ && stream.get() != stream_.get())
            wait(); /* the two streams are not ordered */
        return out;
    }

    AnyImage view_crop(int32_t x, int32_t y, int32_t width, int32_t height) const
    {
        return share(pxf_view_crop, x, y, width, height);
    }

    AnyImage view_channels(int32_t first, int32_t count = 1) const
    {
        return share(pxf_view_channels, first, count);
    }

    AnyImage view_batch(int32_t first, int32_t count = 1) const
    {
        return share(pxf_view_batch, first, count);
    }

    /* ---- Operations ---- */

#define PXF_UNARY(name)                \
    AnyImage name() const              \
    {                                  \
        return make(pxf_image_##name); \
    }
#define PXF_BINARY(name)                       \
    AnyImage name(const Arg &b) const          \
    {                                          \
        return make(pxf_image_##name, arg(b)); \
    }
#define PXF_TERNARY(name)                              \
    AnyImage name(const Arg &b, const Arg &c) const    \
    {                                                  \
        return make(pxf_image_##name, arg(b), arg(c)); \
    }
#define PXF_ALONG(name)                                                       \
    AnyImage name##_along(pxf_axis axis, const StatParams &params = {}) const \
    {                                                                         \
        return reduce(pxf_image_##name##_along, axis, params);                \
    }
#define PXF_TO_TYPE(name)                    \
    AnyImage name(pxf_type type) const       \
    {                                        \
        return make(pxf_image_##name, type); \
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

    PXF_BINARY(rsub) PXF_BINARY(rdiv) PXF_BINARY(rpow)
    PXF_UNARY(to_srgb) PXF_UNARY(from_srgb) PXF_UNARY(to_hsv) PXF_UNARY(from_hsv)
    PXF_UNARY(gray) PXF_UNARY(rgb) PXF_UNARY(flip_x) PXF_UNARY(flip_y) PXF_UNARY(coord_x)
    PXF_UNARY(coord_y) PXF_BINARY(fill) PXF_TERNARY(keep) PXF_TERNARY(replace)
    PXF_TERNARY(replace_pixels) PXF_UNARY(transpose)
    PXF_UNARY(softmax) PXF_BINARY(matmul) PXF_BINARY(dot) PXF_BINARY(cross) PXF_BINARY(outer)
    PXF_UNARY(equalize) PXF_TO_TYPE(cast) PXF_TO_TYPE(convert) PXF_TO_TYPE(reinterpret)
    PXF_ALONG(count) PXF_ALONG(sum) PXF_ALONG(mean) PXF_ALONG(std) PXF_ALONG(l1)
    PXF_ALONG(l2) PXF_ALONG(min) PXF_ALONG(max) PXF_ALONG(argmin) PXF_ALONG(argmax)
    PXF_ALONG(any) PXF_ALONG(all)

    AnyImage threshold(const Arg &t, const Arg &below = {}, const Arg &above = {}) const
    // clang-format on
    {
        return make(pxf_image_threshold, arg(t), arg(below), arg(above));
    }

    AnyImage mask(const AnyImage &m, const Arg &fill = {}) const
    {
        return make(pxf_image_mask, m.get(), arg(fill));
    }

    AnyImage lut(const Arg &table, const Arg &fill = {}) const
    {
        return make(pxf_image_lut_with_fill, arg(table), arg(fill));
    }

    AnyImage valid(const Arg &nodata = {}) const
    {
        return make(pxf_image_valid, arg(nodata));
    }

    AnyImage colormap(const Arg &lo = {}, const Arg &hi = {}, pxf_palette name = PXF_PALETTE_TURBO,
                      const Arg &hole = {}) const
    {
        const pxf_image_colormap_params params = {arg(lo), arg(hi), name, arg(hole)};
        return make(pxf_image_colormap, &params);
    }

    /* This image is the luma. */
    AnyImage from_nv12(const AnyImage &uv, pxf_matrix matrix, pxf_range range) const
    {
        return make(pxf_image_from_nv12, uv.get(), matrix, range);
    }

    /* Likewise. */
    AnyImage from_i420(const AnyImage &u, const AnyImage &v, pxf_matrix matrix,
                       pxf_range range) const
    {
        return make(pxf_image_from_i420, u.get(), v.get(), matrix, range);
    }

    AnyImage from_yuyv(pxf_matrix matrix, pxf_range range) const
    {
        return make(pxf_image_from_yuyv, matrix, range);
    }

    AnyImage demosaic(pxf_bayer pattern) const
    {
        return make(pxf_image_demosaic, pattern);
    }

    AnyImage rgba(const Arg &alpha = {}) const
    {
        return make(pxf_image_rgba, arg(alpha));
    }

    AnyImage channels(const std::vector<int> &indices) const
    {
        return make(pxf_image_channels, indices.data(), indices.size());
    }

    /* pxf::merge takes a vector. */
    template <typename... Images> AnyImage merge(const Images &...others) const
    {
        return join(pxf_image_merge, {image_, *others.get()...});
    }

    /* pxf::stack takes a vector. */
    template <typename... Images> AnyImage stack(const Images &...others) const
    {
        return join(pxf_image_stack, {image_, *others.get()...});
    }

    AnyImage crop(int32_t x, int32_t y, int32_t width, int32_t height) const
    {
        return make(pxf_image_crop, x, y, width, height);
    }

    AnyImage center_crop(int32_t width, int32_t height, const Arg &fill = {}) const
    {
        return make(pxf_image_center_crop, width, height, arg(fill));
    }

    AnyImage rot90(int32_t k = 1) const
    {
        return make(pxf_image_rot90, k);
    }

    AnyImage slice(pxf_axis axis, int32_t start, int32_t count, int32_t step = 1) const
    {
        return make(pxf_image_slice, axis, start, count, step);
    }

    AnyImage shift(int32_t dx, int32_t dy, const Arg &fill = {},
                   pxf_border border = PXF_BORDER_DEFAULT) const
    {
        const pxf_image_border_params params = {border, arg(fill)};
        return make(pxf_image_shift_with_border, dx, dy, &params);
    }

    AnyImage pad(int32_t left, int32_t top, int32_t right, int32_t bottom, const Arg &fill = {},
                 pxf_border border = PXF_BORDER_DEFAULT) const
    {
        const pxf_image_border_params params = {border, arg(fill)};
        return make(pxf_image_pad_with_border, left, top, right, bottom, &params);
    }

    AnyImage resize(int32_t width, int32_t height, const pxf_image_resize_params &params = {}) const
    {
        return make(pxf_image_resize, width, height, &params);
    }

    AnyImage resize_side(pxf_side side, int32_t length,
                         const pxf_image_resize_params &params = {}) const
    {
        return make(pxf_image_resize_side, side, length, &params);
    }

    AnyImage letterbox(int32_t width, int32_t height, const Arg &fill = {}, bool antialias = false,
                       pxf_method method = PXF_LINEAR) const
    {
        const pxf_image_letterbox_params params = {arg(fill), antialias, method};
        return make(pxf_image_letterbox, width, height, &params);
    }

    pxf_placement letterbox_map(int32_t width, int32_t height) const
    {
        pxf_placement out;
        check(pxf_image_letterbox_map(image_.width, image_.height, width, height, &out));
        return out;
    }

    AnyImage crop_resize(const List &boxes, int32_t width, int32_t height,
                         pxf_box_format format = PXF_XYWH, pxf_method method = PXF_LINEAR,
                         bool antialias = false, const Arg &index = {}, bool isolate = false) const
    {
        const pxf_image_crop_resize_params params = {format, method, antialias, arg(index),
                                                     isolate};
        return make(pxf_image_crop_resize_with_params, boxes.get(), width, height, &params);
    }

    AnyImage remap(const AnyImage &x, const AnyImage &y, pxf_method method = PXF_LINEAR,
                   pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_image_remap_params params = {method, border, arg(fill)};
        return make(pxf_image_remap, x.get(), y.get(), &params);
    }

    /* `matrix` is 6 or 9 numbers, a pxf::list of rows, or an image. A side of 0 stays as it is. */
    AnyImage warp(const Arg &matrix, int32_t width = 0, int32_t height = 0, bool inverse = false,
                  pxf_method method = PXF_LINEAR, pxf_border border = PXF_BORDER_DEFAULT,
                  const Arg &fill = {}) const
    {
        const pxf_image_warp_params params = {width, height, inverse, method, border, arg(fill)};
        return make(pxf_image_warp, arg(matrix), &params);
    }

    AnyImage rotate(const Arg &degrees, bool expand = false, pxf_method method = PXF_LINEAR,
                    pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_image_rotate_params params = {expand, method, border, arg(fill)};
        return make(pxf_image_rotate, arg(degrees), &params);
    }

    AnyImage scatter(const AnyImage &x, const AnyImage &y, int32_t width, int32_t height,
                     pxf_pick combine = PXF_PICK_MIN) const
    {
        return make(pxf_image_scatter, x.get(), y.get(), width, height, combine);
    }

    AnyImage decimate(int32_t n) const
    {
        return make(pxf_image_decimate, n, nullptr);
    }

    AnyImage decimate(int32_t n, const AnyImage &mask) const
    {
        return make(pxf_image_decimate, n, mask.get());
    }

    AnyImage bilateral(int32_t radius, double sigma_space, double sigma_range) const
    {
        return make(pxf_image_bilateral, radius, sigma_space, sigma_range);
    }

    /* A `radius` of 0 is the default: 3 sigma, rounded up. */
    AnyImage gaussian(const Arg &sigma, int32_t radius = 0, const Mask &mask = {},
                      pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_image_gaussian_params params = {radius, image_of(mask), border, arg(fill)};
        return make(pxf_image_gaussian, arg(sigma), &params);
    }

    AnyImage box(int32_t radius, const Mask &mask = {}, pxf_border border = PXF_BORDER_DEFAULT,
                 const Arg &fill = {}) const
    {
        const pxf_image_filter_params params = {image_of(mask), border, arg(fill)};
        return make(pxf_image_box, radius, &params);
    }

    AnyImage pyr_down(const Mask &mask = {}, pxf_border border = PXF_BORDER_DEFAULT,
                      const Arg &fill = {}) const
    {
        const pxf_image_filter_params params = {image_of(mask), border, arg(fill)};
        return make(pxf_image_pyr_down, &params);
    }

    AnyImage erode(int32_t radius, pxf_footprint shape = PXF_FOOTPRINT_SQUARE,
                   const Mask &mask = {}, pxf_border border = PXF_BORDER_DEFAULT,
                   const Arg &fill = {}) const
    {
        const pxf_image_morphology_params params = {shape, image_of(mask), border, arg(fill)};
        return make(pxf_image_erode, radius, &params);
    }

    AnyImage dilate(int32_t radius, pxf_footprint shape = PXF_FOOTPRINT_SQUARE,
                    const Mask &mask = {}, pxf_border border = PXF_BORDER_DEFAULT,
                    const Arg &fill = {}) const
    {
        const pxf_image_morphology_params params = {shape, image_of(mask), border, arg(fill)};
        return make(pxf_image_dilate, radius, &params);
    }

    AnyImage median_filter(int32_t radius, const Mask &mask = {},
                           pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_image_filter_params params = {image_of(mask), border, arg(fill)};
        return make(pxf_image_median_filter, radius, &params);
    }

    /* `kernel` is a pxf::list of rows, an image, or numbers, which are one row. */
    AnyImage correlate(const Arg &kernel, pxf_border border = PXF_BORDER_DEFAULT,
                       const Arg &fill = {}) const
    {
        const pxf_image_border_params params = {border, arg(fill)};
        return make(pxf_image_correlate, arg(kernel), &params);
    }

    AnyImage convolve(const Arg &kernel, pxf_border border = PXF_BORDER_DEFAULT,
                      const Arg &fill = {}) const
    {
        const pxf_image_border_params params = {border, arg(fill)};
        return make(pxf_image_convolve, arg(kernel), &params);
    }

    AnyImage sobel(int32_t dx, int32_t dy, int32_t size = 3, pxf_border border = PXF_BORDER_DEFAULT,
                   const Arg &fill = {}) const
    {
        const pxf_image_sobel_params params = {size, border, arg(fill)};
        return make(pxf_image_sobel, dx, dy, &params);
    }

    AnyImage laplacian(pxf_border border = PXF_BORDER_DEFAULT, const Arg &fill = {}) const
    {
        const pxf_image_border_params params = {border, arg(fill)};
        return make(pxf_image_laplacian, &params);
    }

    AnyImage fill_holes(int32_t radius, pxf_pick pick = PXF_PICK_MAX) const
    {
        return make(pxf_image_fill_holes, radius, pick);
    }

    AnyImage draw_rects(const List &rects, const Arg &color, int32_t thickness = 1,
                        pxf_box_format format = PXF_XYWH, const Arg &index = {}) const
    {
        return make(pxf_image_draw_rects_with_index, rects.get(), arg(color), thickness, format,
                    arg(index));
    }

    AnyImage noise(const Arg &seed, pxf_distribution kind = PXF_UNIFORM) const
    {
        return make(pxf_image_noise, arg(seed), kind);
    }

    // clang-format off
    AnyImage operator+(const Arg &b) const { return add(b); }
    AnyImage operator-(const Arg &b) const { return sub(b); }
    AnyImage operator*(const Arg &b) const { return mul(b); }
    AnyImage operator/(const Arg &b) const { return div(b); }
    AnyImage operator%(const Arg &b) const { return mod(b); }
    AnyImage operator<(const Arg &b) const { return lt(b); }
    AnyImage operator<=(const Arg &b) const { return le(b); }
    AnyImage operator>(const Arg &b) const { return gt(b); }
    AnyImage operator>=(const Arg &b) const { return ge(b); }
    AnyImage operator&(const Arg &b) const { return bit_and(b); }
    AnyImage operator|(const Arg &b) const { return bit_or(b); }
    AnyImage operator^(const Arg &b) const { return bit_xor(b); }
    AnyImage operator-() const { return neg(); }
    AnyImage operator~() const { return bit_not(); }

    /* These write over the pixels, and keep the type as `cast` would: u8 saturates. */
    AnyImage &operator+=(const Arg &b) { return update(pxf_image_add, b); }
    AnyImage &operator-=(const Arg &b) { return update(pxf_image_sub, b); }
    AnyImage &operator*=(const Arg &b) { return update(pxf_image_mul, b); }
    AnyImage &operator/=(const Arg &b) { return update(pxf_image_div, b); }
    // clang-format on

    /* ---- Statistics, ordered by image, then channel, then entry. They wait for the stream. ----
     */

#define PXF_STATISTIC(name, Number, entries)                       \
    Statistic<Number> name(const StatParams &params = {}) const    \
    {                                                              \
        return measure<Number>(params, entries, pxf_image_##name); \
    }

    // clang-format off
    PXF_STATISTIC(count, int64_t, 1) PXF_STATISTIC(count_nan, int64_t, 1)
    PXF_STATISTIC(count_inf, int64_t, 1) PXF_STATISTIC(count_nonzero, int64_t, 1)
    PXF_STATISTIC(sum, double, 1) PXF_STATISTIC(mean, double, 1) PXF_STATISTIC(std, double, 1)
    PXF_STATISTIC(l1, double, 1) PXF_STATISTIC(l2, double, 1) PXF_STATISTIC(linf, double, 1)
    PXF_STATISTIC(rms, double, 1) PXF_STATISTIC(min, double, 1) PXF_STATISTIC(max, double, 1)
    PXF_STATISTIC(median, double, 1) PXF_STATISTIC(any, int64_t, 1) PXF_STATISTIC(all, int64_t, 1)
    PXF_STATISTIC(argmin, int64_t, 2) PXF_STATISTIC(argmax, int64_t, 2)

    std::vector<pxf_summary> stats(const StatParams &params = {}) const
    // clang-format on
    {
        std::vector<pxf_summary> out(images(params.pool));
        StatParams given = on_stream(params);
        check(pxf_image_stats(get(), &given, out.data(), out.size()));
        return out;
    }

    /* For any number of channels, where a pxf_summary has room for four. */
    std::vector<pxf_channel_summary> channel_stats(const StatParams &params = {}) const
    {
        std::vector<pxf_channel_summary> out(images(params.pool) * result_channels(params.pool));
        StatParams given = on_stream(params);
        check(pxf_image_channel_stats(get(), &given, out.data(), out.size()));
        return out;
    }

    Statistic<int64_t> count_pixels(const StatParams &params = {}) const
    {
        return measure_pixels(pxf_image_count_pixels, params);
    }

    Statistic<int64_t> count_nonzero_pixels(const StatParams &params = {}) const
    {
        return measure_pixels(pxf_image_count_nonzero_pixels, params);
    }

    Statistic<int64_t> count_in_range(const Arg &lo, const Arg &hi,
                                      const StatParams &params = {}) const
    {
        return measure<int64_t>(params, 1, pxf_image_count_in_range, arg(lo), arg(hi));
    }

    Statistic<double> fraction_below(const Arg &t, const StatParams &params = {}) const
    {
        return measure<double>(params, 1, pxf_image_fraction_below, arg(t));
    }

    Statistic<double> ssim(const AnyImage &b, const Arg &data_range = {},
                           const StatParams &params = {}) const
    {
        return score(pxf_image_ssim, b, data_range, params);
    }

    Statistic<double> psnr(const AnyImage &b, const Arg &data_range = {},
                           const StatParams &params = {}) const
    {
        return score(pxf_image_psnr, b, data_range, params);
    }

    Statistic<double> quantile(double q, const StatParams &params = {}) const
    {
        return measure<double>(params, 1, pxf_image_quantile, pxf_arg_real(q));
    }

    Statistic<double> quantiles(const std::vector<double> &q, const StatParams &params = {}) const
    {
        return measure<double>(params, q.size(), pxf_image_quantile,
                               pxf_arg_reals(q.data(), q.size()));
    }

    Statistic<int64_t> histogram(int32_t bins, double lo, double hi,
                                 const StatParams &params = {}) const
    {
        return measure<int64_t>(params, static_cast<size_t>(std::clamp(bins, 1, PXF_MAX_BINS)),
                                pxf_image_histogram, pxf_arg_int(bins), pxf_arg_real(lo),
                                pxf_arg_real(hi));
    }

    /* A bin for each value of a u8 or a u16. */
    Statistic<int64_t> histogram(const StatParams &params = {}) const
    {
        return measure<int64_t>(params, type() == PXF_U16 ? 65536 : 256, pxf_image_histogram,
                                PXF_NO_ARG, PXF_NO_ARG, PXF_NO_ARG);
    }

#undef PXF_UNARY
#undef PXF_BINARY
#undef PXF_TERNARY
#undef PXF_TO_TYPE
#undef PXF_ALONG
#undef PXF_STATISTIC

  private:
    friend class MixedBatch;
    friend AnyImage stack(const std::vector<AnyImage> &images);
    friend AnyImage merge(const std::vector<AnyImage> &images);

    AnyImage(const pxf_image &image, std::shared_ptr<void> owner)
        : image_(image), owner_(std::move(owner)),
          is_on_host_(pxf_device_describe(image.device)->kind == PXF_CPU)
    {
    }

    /* The numbers of a batch go to this image's device, and stay for as long as the operand. */
    template <typename N> pxf_arg place(std::vector<N> numbers, const Arg &operand) const
    {
        if (std::any_of(numbers.begin(), numbers.end(), [](N n) { return std::isinf(n); }))
            throw Error(PXF_INVALID, "a statistic of a batch is infinite; use it in a Pipeline");
        pxf_shape shape = {sample_type<N>(), 1, 1, narrow<int32_t>(numbers.size() / operand.batch),
                           narrow<int32_t>(operand.batch)};
        pxf_image image;
        check(pxf_image_alloc(image_.device, shape, nullptr, &image));
        operand.placed = std::make_shared<AnyImage>(own(image).on(stream_));
        wrap(numbers.data(), shape).copy_to(*operand.placed);
        return pxf_arg_statistic(operand.placed->get());
    }

    pxf_arg arg(const Arg &operand) const
    {
        const auto *held = &operand.held;
        if (const auto *image = std::get_if<AnyImage>(held))
            return pxf_arg_image(image->get());
        if (const auto *rows = std::get_if<List>(held))
            return pxf_arg_list(rows->get());
        if (const auto *number = std::get_if<int64_t>(held))
            return pxf_arg_int(*number);
        if (const auto *number = std::get_if<double>(held))
            return pxf_arg_real(*number);
        if (const auto *numbers = std::get_if<Arg::Ints>(held))
            return operand.batch > 1 ? place(*numbers, operand)
                                     : pxf_arg_ints(numbers->data(), numbers->size());
        if (const auto *numbers = std::get_if<Arg::Reals>(held))
            return operand.batch > 1 ? place(*numbers, operand)
                                     : pxf_arg_reals(numbers->data(), numbers->size());
        return PXF_NO_ARG;
    }

    static const pxf_image *image_of(const Mask &mask)
    {
        return mask ? mask->get() : nullptr;
    }

    template <typename Call, typename... Args> AnyImage make(Call call, Args... args) const
    {
        pxf_image out = {};
        check(call(get(), args..., &out, stream_.get()));
        return own(out).on(stream_);
    }

    template <typename Call, typename... Args>
    AnyImage join(Call call, const std::vector<pxf_image> &parts, Args... args) const
    {
        pxf_image out = {};
        check(call(parts.data(), parts.size(), args..., &out, stream_.get()));
        return own(out).on(stream_);
    }

    static std::vector<pxf_image> descriptions(const std::vector<AnyImage> &images)
    {
        std::vector<pxf_image> parts;
        parts.reserve(images.size());
        for (const AnyImage &image : images)
            parts.push_back(image.image_);
        return parts;
    }

    static AnyImage join_all(decltype(&pxf_image_stack) call, const std::vector<AnyImage> &images)
    {
        return (images.empty() ? AnyImage() : images[0]).join(call, descriptions(images));
    }

    AnyImage reduce(decltype(&pxf_image_sum_along) call, pxf_axis axis,
                    const StatParams &params) const
    {
        pxf_image out = {};
        StatParams given = on_stream(params);
        check(call(get(), axis, &given, &out));
        return own(out).on(params.stream ? Stream(params.stream) : stream_);
    }

    template <typename Call, typename... Args> AnyImage share(Call call, Args... args) const
    {
        AnyImage view = *this;
        check(call(get(), args..., &view.image_));
        return view;
    }

    AnyImage &update(decltype(&pxf_image_add) call, const Arg &b)
    {
        check(call(get(), arg(b), &image_, stream_.get()));
        return *this;
    }

    StatParams on_stream(StatParams params) const
    {
        params.stream = params.stream ? params.stream : stream_.get();
        return params;
    }

    /* Never 0, here or below, so that it is the library that says what is wrong. */
    size_t images(pxf_pool pool) const
    {
        bool pooled = pool == PXF_POOL_BATCH || pool == PXF_POOL_ALL;
        return pooled ? 1 : static_cast<size_t>(std::max(batch(), 1));
    }

    size_t result_channels(pxf_pool pool) const
    {
        bool pooled = pool == PXF_POOL_CHANNELS || pool == PXF_POOL_ALL;
        return pooled ? 1 : static_cast<size_t>(std::max(channel_count(), 1));
    }

    template <typename Number, typename Call, typename... Args>
    Statistic<Number> measure(const StatParams &params, size_t entries, Call call,
                              Args... args) const
    {
        Statistic<Number> out(images(params.pool), result_channels(params.pool),
                              std::max<size_t>(entries, 1));
        StatParams given = on_stream(params);
        check(call(get(), args..., &given, out.data(), out.size()));
        return out;
    }

    Statistic<int64_t> measure_pixels(decltype(&pxf_image_count) call,
                                      const StatParams &params) const
    {
        Statistic<int64_t> out(images(params.pool), 1, 1);
        StatParams given = on_stream(params);
        check(call(get(), &given, out.data(), out.size()));
        return out;
    }

    /* One channel broadcasts to those of `b`, and so does a batch of one. */
    Statistic<double> score(decltype(&pxf_image_ssim) call, const AnyImage &b,
                            const Arg &data_range, const StatParams &params) const
    {
        Statistic<double> out(
            std::max(images(params.pool), b.images(params.pool)),
            std::max(result_channels(params.pool), b.result_channels(params.pool)), 1);
        StatParams given = on_stream(params);
        check(call(get(), b.get(), arg(data_range), &given, out.data(), out.size()));
        return out;
    }

    pxf_image image_ = {};
    std::shared_ptr<void> owner_;
    bool is_on_host_ = false; /* kept here, since each access to a sample asks */
    Stream stream_;
};

/* These two run on the stream of the first image. */
inline AnyImage stack(const std::vector<AnyImage> &images)
{
    return AnyImage::join_all(pxf_image_stack, images);
}

inline AnyImage merge(const std::vector<AnyImage> &images)
{
    return AnyImage::join_all(pxf_image_merge, images);
}

/* With the number on the left. */
// clang-format off
template <typename N, typename = IfNumber<N>>
AnyImage operator+(N a, const AnyImage &b) { return b.add(a); }
template <typename N, typename = IfNumber<N>>
AnyImage operator-(N a, const AnyImage &b) { return b.rsub(a); }
template <typename N, typename = IfNumber<N>>
AnyImage operator*(N a, const AnyImage &b) { return b.mul(a); }
template <typename N, typename = IfNumber<N>>
AnyImage operator/(N a, const AnyImage &b) { return b.rdiv(a); }
// clang-format on

} // namespace pxf

#endif
