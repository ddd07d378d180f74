/* Images whose type and channels are known to the compiler, and files. The library decides the type
 * of a result, so methods give an AnyImage, which is checked as it becomes an Image. */
#ifndef PIXFUSE_CXX_IMAGE_HPP
#define PIXFUSE_CXX_IMAGE_HPP

#include "pixfuse/cxx/any_image.hpp"
#include "pixfuse/io.h"

namespace pxf
{

template <typename T, int Channels = 1> class Image : public AnyImage
{
    static_assert(Channels >= 1 && Channels <= PXF_MAX_CHANNELS, "an image has 1 to 4096 channels");

  public:
    Image() = default;

    /* Allocates, without clearing. */
    Image(int32_t width, int32_t height, const Device &device = {}, const pxf_layout &layout = {})
        : AnyImage({sample_type<T>(), width, height, Channels, 1}, device, layout)
    {
    }

    /* Shares the pixels. It never converts them: another type or channel count is an error. */
    Image(const AnyImage &image) : AnyImage(image)
    {
        if (!get()->data)
            throw Error(PXF_INVALID, "the image is empty");
        if (type() != sample_type<T>() || channel_count() != Channels)
            check(pxf_fail(PXF_INVALID,
                           "an image of %d x %s for each pixel is not one of %d x %s; use `cast`, "
                           "`convert` or `channels`",
                           channel_count(), pxf_type_name(type()), Channels,
                           pxf_type_name(sample_type<T>())));
    }

    /* Borrows the caller's memory. */
    static Image wrap(T *data, int32_t width, int32_t height, const Device &device = {},
                      const pxf_layout &layout = {})
    {
        return AnyImage::wrap(data, {sample_type<T>(), width, height, Channels, 1}, device, layout);
    }

    /* These throw unless the image is in host memory. The position is not checked. */
    T &operator()(int64_t x, int64_t y, int channel = 0, int64_t index = 0) &
    {
        return *sample(x, y, channel, index);
    }

    const T &operator()(int64_t x, int64_t y, int channel = 0, int64_t index = 0) const &
    {
        return *sample(x, y, channel, index);
    }

    /* A temporary gives a copy, since a reference would dangle. */
    // NOLINTNEXTLINE(readability-const-return-type): assigning to a copied __half must not compile
    const T operator()(int64_t x, int64_t y, int channel = 0, int64_t index = 0) const &&
    {
        return *sample(x, y, channel, index);
    }

    /* For your own kernels. These throw unless the image is on a CUDA device. */
    operator View<T, Channels>() &
    {
        return view<T>();
    }

    operator View<const T, Channels>() const &
    {
        return view<const T>();
    }

    /* A view of a temporary would dangle: give the image a name. */
    operator View<T, Channels>() const && = delete;
    operator View<const T, Channels>() const && = delete;

  private:
    T *sample(int64_t x, int64_t y, int channel, int64_t index) const
    {
        if (!is_on_host())
            refuse_sample();
        return static_cast<T *>(pxf_image_at(get(), x, y, channel, index));
    }

    [[noreturn]] void refuse_sample() const
    {
        if (!get()->data)
            throw Error(PXF_INVALID, "the image is empty");
        throw Error(PXF_INVALID, std::string("cannot reach a sample of an image on ") +
                                     pxf_device_describe(get()->device)->name +
                                     " from the host; copy it first, with `to(pxf::Device())`");
    }

    template <typename Sample> View<Sample, Channels> view() const
    {
        View<Sample, Channels> out;
        check(make_view(*get(), &out));
        return out;
    }
};

/* A program that calls either of these links with libpixfuse-io. */
inline AnyImage load(const std::string &path, const pxf_load_params &params = {})
{
    pxf_image image;
    check(pxf_load(path.c_str(), &params, &image));
    return AnyImage::own(image).on(params.stream);
}

inline void save(const std::string &path, const AnyImage &image, pxf_save_params params = {})
{
    params.stream = params.stream ? params.stream : image.stream().get();
    check(pxf_save(path.c_str(), image.get(), &params));
}

} // namespace pxf

#endif
