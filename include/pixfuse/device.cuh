/* Images in your own CUDA kernels. Make a View on the host, and pass it by value:
 *
 *     __global__ void lift(pxf::View<float3> points)
 *     {
 *         auto [x, y] = pxf::position();
 *         if (points.contains(x, y))
 *             points(x, y).z += 1;
 *     }
 *
 * A view borrows its image's memory, and works for every layout: planar, cropped or flipped. */
#ifndef PIXFUSE_DEVICE_CUH
#define PIXFUSE_DEVICE_CUH

#include <type_traits>

#include "pixfuse/image.h"

/* float3 and its kin, where CUDA's headers are at hand. Define PXF_NO_CUDA_TYPES if you have your
 * own. */
#if !defined(PXF_NO_CUDA_TYPES) && \
    __has_include(<vector_types.h>) && __has_include(<crt/host_defines.h>)
#include <vector_types.h>
#endif

#ifdef __CUDACC__
#define PXF_HOST_DEVICE __host__ __device__
#else
#define PXF_HOST_DEVICE /* so that plain C++ can make views, and hand them to CUDA code */
#endif

struct __half;        /* from cuda_fp16.h */
struct __nv_bfloat16; /* from cuda_bf16.h */

namespace pxf
{

/* The pxf_type of samples that are T in C++. */
template <typename T> constexpr pxf_type sample_type()
{
    using Sample = std::remove_cv_t<T>;
    if constexpr (std::is_same_v<Sample, bool>) {
        return PXF_BOOL;
    } else if constexpr (std::is_same_v<Sample, __half>) {
        return PXF_F16;
    } else if constexpr (std::is_same_v<Sample, __nv_bfloat16>) {
        return PXF_BF16;
    } else if constexpr (std::is_same_v<Sample, float> || std::is_same_v<Sample, double>) {
        return sizeof(Sample) == 4 ? PXF_F32 : PXF_F64;
    } else {
        constexpr bool is_signed = std::is_signed_v<Sample>;
        static_assert(std::is_integral_v<Sample> && sizeof(Sample) <= (is_signed ? 8 : 4),
                      "no image has samples of this type");
        switch (sizeof(Sample)) {
        case 1:
            return is_signed ? PXF_I8 : PXF_U8;
        case 2:
            return is_signed ? PXF_I16 : PXF_U16;
        case 4:
            return is_signed ? PXF_I32 : PXF_U32;
        default:
            return PXF_I64;
        }
    }
}

namespace detail
{

/* A T is one sample; or a whole pixel, if like CUDA's float3 it has x, and then y, z and w. */
template <typename T, typename = void> struct Pixel {
    using Sample = T;
    static constexpr int channels = 1;
    static constexpr bool is_whole = false;
};

template <typename T> struct Pixel<T, std::void_t<decltype(T::x)>> {
    using Sample = std::conditional_t<std::is_const_v<T>, const decltype(T::x), decltype(T::x)>;
    static constexpr int channels = sizeof(T) / sizeof(Sample);
    static constexpr bool is_whole = true;
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) == channels * sizeof(Sample),
                  "a pixel is a plain struct of samples of one type");
};

/* Whether the image's pixels are T's, with that many channels. */
template <typename T> pxf_status check_pixels(const pxf_image &image, int channels)
{
    using Sample = typename Pixel<T>::Sample;
    if (image.type != sample_type<Sample>() || image.channels != channels)
        return pxf_fail(PXF_INVALID,
                        "an image of %d x %s for each pixel is not one of %d x %s; use `cast`, "
                        "`convert` or `channels`",
                        image.channels, pxf_type_name(image.type), channels,
                        pxf_type_name(sample_type<Sample>()));
    if constexpr (Pixel<T>::channels > 1) {
        const bool has_address = pxf_device_describe(image.device)->kind != PXF_OPENCL;
        const int64_t start =
            image.offset + (has_address ? reinterpret_cast<intptr_t>(image.data) : 0);
        const int64_t bits = start | image.x_stride | image.y_stride | image.batch_stride;
        if (image.channel_stride != sizeof(Sample) || bits % static_cast<int64_t>(alignof(T)) != 0)
            return pxf_fail(PXF_INVALID,
                            "a pixel type such as float3 needs packed channels, aligned to %zu "
                            "bytes; copy the image, or use a type such as <float, 3>",
                            alignof(T));
    }
    return PXF_OK;
}

} // namespace detail

/* T is a sample, as in View<float, 3>, or a whole pixel, as in View<float3>. A const T makes the
 * view read-only. A new view is empty, and contains no pixel. */
template <typename T, int Channels = detail::Pixel<T>::channels> struct View {
    static_assert(Channels >= 1 && Channels <= PXF_MAX_CHANNELS, "an image has 1 to 4096 channels");
    static_assert(!detail::Pixel<T>::is_whole || Channels == detail::Pixel<T>::channels,
                  "a pixel type such as float3 says how many channels there are");
    static constexpr int channels = Channels;
    using Sample = typename detail::Pixel<T>::Sample;

    Sample *origin = nullptr; /* channel 0 of pixel (0, 0) of image 0 */
    int32_t width = 0, height = 0, batch = 0;
    int64_t x_step = 0, y_step = 0, channel_step = 0, batch_step = 0; /* in samples */

    PXF_HOST_DEVICE bool contains(int64_t x, int64_t y) const
    {
        return x >= 0 && x < width && y >= 0 && y < height;
    }

    /* For kernels, as the samples are in the device's memory. Nothing is checked. */
    PXF_HOST_DEVICE T &operator()(int64_t x, int64_t y) const
    {
        return reinterpret_cast<T &>((*this)(x, y, 0));
    }

    PXF_HOST_DEVICE Sample &operator()(int64_t x, int64_t y, int channel) const
    {
        return origin[x * x_step + y * y_step + (Channels > 1 ? channel * channel_step : 0)];
    }

    /* One image of the batch. */
    PXF_HOST_DEVICE View operator[](int64_t index) const
    {
        View one = *this;
        one.origin += index * batch_step;
        one.batch = 1;
        return one;
    }

    /* A kernel that only reads accepts a view that could write. */
    template <typename Const, typename = std::enable_if_t<std::is_same_v<Const, const T>>>
    PXF_HOST_DEVICE operator View<Const, Channels>() const
    {
        return {origin, width, height, batch, x_step, y_step, channel_step, batch_step};
    }
};

/* Checks that `image` is on a CUDA device, and has the view's type and channels. On failure *out is
 * empty, and pxf_last_error() says why. */
template <typename T, int Channels>
[[nodiscard]] pxf_status make_view(const pxf_image &image, View<T, Channels> *out)
{
    *out = {};
    if (pxf_status status = pxf_image_check(&image); status != PXF_OK)
        return pxf_fail(status, "cannot view the image: %s", pxf_last_error());
    if (const pxf_device_info *place = pxf_device_describe(image.device); place->kind != PXF_CUDA)
        return pxf_fail(PXF_INVALID,
                        "cannot view the image: it is on %s; upload it to a CUDA device first",
                        place->name);
    if (pxf_status status = detail::check_pixels<T>(image, Channels); status != PXF_OK)
        return pxf_fail(status, "cannot view the image: %s", pxf_last_error());

    const auto size = static_cast<int64_t>(pxf_type_size(image.type));
    *out = {static_cast<typename View<T, Channels>::Sample *>(pxf_image_at(&image, 0, 0, 0, 0)),
            image.width,
            image.height,
            image.batch,
            image.x_stride / size,
            image.y_stride / size,
            image.channel_stride / size,
            image.batch_stride / size};
    return PXF_OK;
}

#ifdef __CUDACC__
struct Position {
    int x, y;
};

/* The calling thread's pixel, in a launch that has a thread for each. It may be past the edge. */
__device__ inline Position position()
{
    return {static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
            static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y)};
}

/* The grid of such a launch. */
inline dim3 blocks_for(int32_t width, int32_t height, dim3 threads)
{
    return {(static_cast<unsigned>(width) + threads.x - 1) / threads.x,
            (static_cast<unsigned>(height) + threads.y - 1) / threads.y};
}
#endif

} // namespace pxf

#endif
