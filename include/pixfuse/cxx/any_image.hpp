/* An image whose type and channels are known at run time. Each of its Methods runs at once, on the
 * image's device and stream, and gives a new image or a Statistic. Copies and views share pixels,
 * which live for as long as any of them does; `to` makes a copy. */
#ifndef PIXFUSE_CXX_ANY_IMAGE_HPP
#define PIXFUSE_CXX_ANY_IMAGE_HPP

#include <cmath>
#include <utility>

#include "pixfuse/cxx/methods.hpp"
#include "pixfuse/cxx/show.hpp"
#include "pixfuse/io.h"

namespace pxf
{

using Layout = pxf_layout; /* {planar, pitch} */

class AnyImage : public Methods<AnyImage>
{
  public:
    /* Empty: any operation on it throws. */
    AnyImage() = default;

    /* Allocates, without clearing. */
    explicit AnyImage(pxf_shape shape, const Device &device = {}, const Layout &layout = {})
    {
        pxf_image image;
        check(pxf_image_alloc(device.get(), shape, &layout, &image));
        *this = own(image);
    }

    AnyImage(Type type, int32_t width, int32_t height, int32_t channels = 1,
             const Device &device = {}, const Layout &layout = {})
        : AnyImage({static_cast<pxf_type>(type), width, height, channels, 1}, device, layout)
    {
    }

    /* Takes over an image that the C library allocated. */
    static AnyImage own(pxf_image image)
    {
        auto release = [image](void * /*data*/) mutable { pxf_image_free(&image); };
        return {image, std::shared_ptr<void>(image.data, release)};
    }

    /* Borrows the caller's memory. */
    static AnyImage wrap(void *data, pxf_shape shape, const Device &device = {},
                         const Layout &layout = {})
    {
        pxf_image image = pxf_image_wrap(device.get(), data, shape, &layout);
        check(pxf_image_check(&image));
        return {image, device.handle_};
    }

    /* Moving copies too, so that no image is left pointing at pixels that it does not hold.
     * Only an image with a name can be assigned to. To write the pixels of a view, use `assign`. */
    AnyImage(const AnyImage &) = default;
    AnyImage &operator=(const AnyImage &) & = default;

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
    [[nodiscard]] AnyImage on(const Stream &stream) const
    {
        AnyImage image = *this;
        image.stream_ = stream;
        return image;
    }

    /* The same pixels, unchanged, with this said about their last channel. */
    [[nodiscard]] AnyImage with_alpha(pxf_alpha kind) const
    {
        AnyImage image = *this;
        image.image_.meta.alpha = kind;
        check(pxf_image_check(image.get()));
        return image;
    }

    [[nodiscard]] AnyImage with_alpha(Alpha kind) const
    {
        return with_alpha(static_cast<pxf_alpha>(kind));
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

    /* Writes over the pixels, and keeps the type. `from` is numbers, as for `fill`, or an image of
     * this shape, whose samples arrive as by `cast`. */
    void assign(const Arg &from)
    {
        const auto *image = std::get_if<AnyImage>(&from.held);
        if (!image) {
            update("fill", {*this, from});
            return;
        }
        const AnyImage source = is_on_host_ || image->is_on_host_ ? *image : image->on(stream_);
        (source.type() == type() ? source : source.cast(type())).copy_to(*this);
    }

    /* A packed copy on `device`, with the same meta, whose work goes to `stream`. */
    [[nodiscard]] AnyImage to(const Device &device, const Stream &stream = {}) const
    {
        pxf_image copy;
        check(pxf_image_upload(get(), device.get(), (is_on_host_ ? stream : stream_).get(), &copy));
        AnyImage out = own(copy).on(stream);
        if (!out.is_on_host_ && stream.get() != stream_.get())
            wait(); /* the two streams are not ordered */
        return out;
    }

    [[nodiscard]] AnyImage view_crop(int32_t x, int32_t y, int32_t width, int32_t height) const
    {
        return share(pxf_view_crop, x, y, width, height);
    }

    [[nodiscard]] AnyImage view_channels(int32_t first, int32_t count = 1) const
    {
        return share(pxf_view_channels, first, count);
    }

    [[nodiscard]] AnyImage view_batch(int32_t first, int32_t count = 1) const
    {
        return share(pxf_view_batch, first, count);
    }

    /* A view of one channel. */
    [[nodiscard]] AnyImage operator[](int channel) const
    {
        return view_channels(channel);
    }

    [[nodiscard]] AnyImage channels(const std::vector<int> &indices) const
    {
        pxf_image out = {};
        check(pxf_image_channels(get(), indices.data(), indices.size(), &out, stream_.get()));
        return result(out);
    }

    /* `stats` for any number of channels, where a Summary has room for four. */
    template <typename... Options>
    [[nodiscard]] Statistic<ChannelSummary> channel_stats(const Options &...options) const
    {
        using Option = detail::Optional<detail::Only<AnyImage, AnyImage>, Pool>;
        return detail::Call<AnyImage>::measure<ChannelSummary>("stats", *this, Option(options)...);
    }

    /* ---- A program links with libpixfuse-io only if it saves or loads ---- */

    void save(const std::string &path, pxf_save_params params = {}) const
    {
        params.stream = params.stream ? params.stream : stream_.get();
        check(pxf_save(path.c_str(), get(), &params));
    }

    /* `quality` is from 1 to 100. This is a template so that {} means the other. */
    template <typename N, typename = std::enable_if_t<std::is_integral_v<N>>>
    void save(const std::string &path, N quality) const
    {
        pxf_save_params params = {};
        params.quality = narrow<int>(quality);
        save(path, params);
    }

    /* ---- And with libpixfuse-view only if it shows ---- */

    /* Opens the named window or updates it. It responds during pxf::wait. */
    void show(const std::string &name, const ShowOptions &options = {}) const
    {
        const pxf_show_params params = options.params(stream_.get());
        check(pxf_show_with(name.c_str(), get(), &params));
    }

    /* For debugging: a window that stays alive while the program goes on, or is stopped. */
    void visualize(const ShowOptions &options = {}) const
    {
        const pxf_show_params params = options.params(stream_.get());
        check(pxf_visualize(get(), &params));
    }

  private:
    friend class MixedBatch;
    friend struct detail::Call<AnyImage>;
    using Arguments = detail::Arguments<AnyImage>;
    using InC = std::array<pxf_image_argument, PXF_MAX_PARAMETERS>;

    AnyImage(const pxf_image &image, std::shared_ptr<void> owner)
        : image_(image), owner_(std::move(owner)),
          is_on_host_(pxf_device_describe(image.device)->kind == PXF_CPU)
    {
    }

    static AnyImage apply(const char *name, Arguments arguments)
    {
        const AnyImage &leader = detail::leader(arguments);
        pxf_image out = {};
        leader.run(name, arguments, &out);
        return leader.result(out);
    }

    void update(const char *name, Arguments arguments)
    {
        run(name, arguments, &image_);
    }

    void run(const char *name, Arguments arguments, pxf_image *out) const
    {
        check(pxf_image_call(name, in_c(arguments).data(), arguments.size(), out, stream_.get()));
    }

    template <typename N> static Statistic<N> measure(const char *name, Arguments arguments)
    {
        const AnyImage &leader = detail::leader(arguments);
        Statistic<N> out;
        check(pxf_image_measure(name, leader.in_c(arguments).data(), arguments.size(),
                                detail::read_all<N>, &out, leader.stream_.get()));
        return out;
    }

    static std::vector<pxf_image> descriptions(const std::vector<AnyImage> &images)
    {
        std::vector<pxf_image> parts;
        parts.reserve(images.size());
        for (const AnyImage &image : images)
            parts.push_back(image.image_);
        return parts;
    }

    static AnyImage join(decltype(&pxf_image_stack) call, const std::vector<AnyImage> &images)
    {
        pxf_image out = {};
        check(call(descriptions(images).data(), images.size(), &out, images[0].stream_.get()));
        return images[0].result(out);
    }

    // clang-format off
    static AnyImage merge_all(const std::vector<AnyImage> &all) { return join(pxf_image_merge, all); }
    static AnyImage stack_all(const std::vector<AnyImage> &all) { return join(pxf_image_stack, all); }
    // clang-format on

    static Arg borrow(const pxf_image *image)
    {
        return image ? Arg(AnyImage(*image, nullptr)) : Arg();
    }

    /* Takes over what a call on this image made. */
    AnyImage result(const pxf_image &made) const
    {
        AnyImage out = own(made);
        out.stream_ = stream_;
        return out;
    }

    InC in_c(Arguments arguments) const
    {
        InC out;
        pxf_image_argument *next = out.data();
        for (const auto &each : arguments) {
            next->name = each.keyword();
            next++->value = each.mixed    ? pxf_arg_batch(each.mixed->data(), each.mixed->size())
                            : each.source ? pxf_arg_image(each.source->get())
                                          : arg(*each.operand);
        }
        return out;
    }

    pxf_arg arg(const Arg &operand) const
    {
        const auto *numbers = &operand.numbers;
        if (const auto *word = std::get_if<detail::Word>(&operand.held))
            return pxf_arg_text(word->text);
        if (const auto *rows = std::get_if<List>(&operand.held))
            return pxf_arg_list(rows->get());
        if (const auto *one = std::get_if<int64_t>(numbers))
            return pxf_arg_int(*one);
        if (const auto *one = std::get_if<double>(numbers))
            return pxf_arg_real(*one);
        if (const auto *many = std::get_if<Arg::Ints>(numbers))
            return operand.batch > 1 ? place(*many, operand)
                                     : pxf_arg_ints(many->data(), many->size());
        if (const auto *many = std::get_if<Arg::Reals>(numbers))
            return operand.batch > 1 ? place(*many, operand)
                                     : pxf_arg_reals(many->data(), many->size());
        return PXF_NO_ARG;
    }

    /* The numbers of a batch go to this image's device, and stay for as long as the operand. */
    template <typename N> pxf_arg place(std::vector<N> numbers, const Arg &operand) const
    {
        for (N number : numbers)
            if (std::isinf(number))
                throw Error(PXF_INVALID,
                            "a statistic of a batch is infinite; use it in a Pipeline");
        pxf_shape shape = {sample_type<N>(), 1, 1, narrow<int32_t>(numbers.size() / operand.batch),
                           narrow<int32_t>(operand.batch)};
        pxf_image image;
        check(pxf_image_alloc(image_.device, shape, nullptr, &image));
        operand.placed = std::make_shared<AnyImage>(result(image));
        wrap(numbers.data(), shape).copy_to(*operand.placed);
        return pxf_arg_statistic(operand.placed->get());
    }

    template <typename Function, typename... Args> AnyImage share(Function call, Args... args) const
    {
        AnyImage view = *this;
        check(call(get(), args..., &view.image_));
        return view;
    }

    pxf_image image_ = {};
    std::shared_ptr<void> owner_;
    bool is_on_host_ = false; /* kept here, since each access to a sample asks */
    Stream stream_;
};

} // namespace pxf

#endif
