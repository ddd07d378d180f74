/* Images whose type and channels are known to the compiler, and files. The library decides the type
 * of a result, so methods give an AnyImage, which is checked as it becomes an Image. */
#ifndef PIXFUSE_CXX_IMAGE_HPP
#define PIXFUSE_CXX_IMAGE_HPP

#include "pixfuse/cxx/any_image.hpp"

namespace pxf
{

/* As the file has it. A program links with libpixfuse-io only if it loads or saves. */
[[nodiscard]] inline AnyImage load(const std::string &path, const pxf_load_params &params = {})
{
    pxf_image image;
    check(pxf_load(path.c_str(), &params, &image));
    return AnyImage::own(image).on(params.stream);
}

inline void save(const std::string &path, const AnyImage &image, const pxf_save_params &params = {})
{
    image.save(path, params);
}

/* Asks for a file at the same brightness, as by `convert`: white in a u8 is 1 in a float. */
enum class Keep { brightness };
inline constexpr Keep brightness = Keep::brightness;

/* A file, which is read when it becomes an Image, since only that knows the type. */
struct FileToConvert {
    std::string path;
};

[[nodiscard]] inline FileToConvert load(std::string path, Keep /*brightness*/)
{
    return {std::move(path)};
}

/* T is a sample, as in Image<float, 3>, or a whole pixel, as in Image<float3>. */
template <typename T, int Channels = detail::Pixel<T>::channels> class Image : public AnyImage
{
  public:
    using Sample = typename View<T, Channels>::Sample;

    Image() = default;

    /* Allocates, without clearing. */
    Image(int32_t width, int32_t height, const Device &device = {}, const Layout &layout = {})
        : Image(AnyImage({sample_type<Sample>(), width, height, Channels, 1}, device, layout))
    {
    }

    /* Shares the pixels. It never converts them: another type or channel count is an error. */
    Image(const AnyImage &image) : AnyImage(image)
    {
        if (!get()->data)
            throw Error(PXF_INVALID, "the image is empty");
        check(detail::check_pixels<T>(*get(), Channels));
    }

    /* Reads a file, and keeps its values. It throws if an integer type cannot hold them. */
    explicit Image(const std::string &path, const Device &device = {})
        : Image(placed(with_its_values(path), device))
    {
    }

    /* Reads a file, and converts it to this type and these channels. */
    Image(const std::string &path, Keep /*brightness*/, const Device &device = {})
        : Image(placed(converted(path), device))
    {
    }

    Image(const FileToConvert &file) : Image(file.path, brightness)
    {
    }

    Image(const Image &) = default;
    Image &operator=(const Image &) & = default;

    /* Borrows the caller's memory. */
    [[nodiscard]] static Image wrap(T *data, int32_t width, int32_t height,
                                    const Device &device = {}, const Layout &layout = {})
    {
        const pxf_shape shape = {sample_type<Sample>(), width, height, Channels, 1};
        return AnyImage::wrap(data, shape, device, layout);
    }

    /* These throw unless the image is in host memory. The position is not checked. A temporary
     * gives a copy, since a reference would dangle; it is const so that it cannot be assigned to.
     */
    // clang-format off
    // NOLINTBEGIN(readability-const-return-type)
    T &operator()(int64_t x, int64_t y) & { return at<T>(x, y); }
    const T &operator()(int64_t x, int64_t y) const & { return at<T>(x, y); }
    const T operator()(int64_t x, int64_t y) const && { return at<T>(x, y); }

    Sample &operator()(int64_t x, int64_t y, int channel, int64_t index = 0) &
    { return at<Sample>(x, y, channel, index); }
    const Sample &operator()(int64_t x, int64_t y, int channel, int64_t index = 0) const &
    { return at<Sample>(x, y, channel, index); }
    const Sample operator()(int64_t x, int64_t y, int channel, int64_t index = 0) const &&
    { return at<Sample>(x, y, channel, index); }
    // NOLINTEND(readability-const-return-type)
    // clang-format on

    /* For your own kernels: a View of pixels or of samples. These throw unless the image is on a
     * CUDA device. */
    template <typename U>
    using IfSamples = std::enable_if_t<std::is_same_v<typename detail::Pixel<U>::Sample, Sample>>;

    template <typename U, typename = IfSamples<U>> operator View<U, Channels>() &
    {
        return view<U>();
    }

    template <typename U, typename = IfSamples<U>> operator View<const U, Channels>() const &
    {
        return view<const U>();
    }

    /* A view of a temporary would dangle: give the image a name. */
    template <typename U> operator View<U, Channels>() const && = delete;
    template <typename U> operator View<const U, Channels>() const && = delete;

  private:
    /* Grey becomes colour, and alpha comes or goes, since the colours keep their values. */
    static AnyImage with_its_values(const std::string &path)
    {
        AnyImage file = load(path);
        if (file.channel_count() != Channels && Channels > 2 && Channels <= PXF_FEW_CHANNELS)
            file = Channels == 3 ? file.rgb() : file.rgba();
        if (file.channel_count() != Channels)
            refuse_file(path, "it has " + std::to_string(file.channel_count()) + " channels, not " +
                                  std::to_string(Channels));
        if (file.type() == sample_type<Sample>())
            return file;
        AnyImage image = file.cast<Sample>();
        if (std::is_integral_v<Sample> && image.ne(file).any(Pool::all))
            refuse_file(path, std::string("it has values that ") + pxf_type_name(image.type()) +
                                  " cannot hold");
        return image;
    }

    [[noreturn]] static void refuse_file(const std::string &path, const std::string &why)
    {
        throw Error(PXF_INVALID, path + ": " + why +
                                     "; pass pxf::brightness to convert it, or read it as it is "
                                     "with pxf::load");
    }

    static AnyImage converted(const std::string &path)
    {
        pxf_load_params params = {};
        params.type = sample_type<Sample>();
        params.channels = Channels <= PXF_FEW_CHANNELS ? Channels : 0;
        return load(path, params);
    }

    static AnyImage placed(const AnyImage &image, const Device &device)
    {
        return device.get() ? image.to(device) : image;
    }

    template <typename U> U &at(int64_t x, int64_t y, int channel = 0, int64_t index = 0) const
    {
        if (!is_on_host())
            refuse_sample();
        return *static_cast<U *>(pxf_image_at(get(), x, y, channel, index));
    }

    [[noreturn]] void refuse_sample() const
    {
        if (!get()->data)
            throw Error(PXF_INVALID, "the image is empty");
        throw Error(PXF_INVALID, std::string("cannot reach a sample of an image on ") +
                                     pxf_device_describe(get()->device)->name +
                                     " from the host; copy it first, with `to(pxf::Device())`");
    }

    template <typename U> View<U, Channels> view() const
    {
        View<U, Channels> out;
        check(make_view(*get(), &out));
        return out;
    }
};

/* load<float>(path), or load<float, 3>(path, pxf::brightness): Image's constructors, for `auto`. */
template <typename T, int Channels = detail::Pixel<T>::channels, typename... Options>
[[nodiscard]] Image<T, Channels> load(const std::string &path, const Options &...options)
{
    return Image<T, Channels>(path, options...);
}

#ifdef __CUDACC__
/* The grid of a launch that has a thread for each pixel. */
inline dim3 blocks_for(const AnyImage &image, dim3 threads)
{
    return blocks_for(image.width(), image.height(), threads);
}
#endif

} // namespace pxf

#endif
