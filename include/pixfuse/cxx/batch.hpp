/* Images of one type, channels and device, and of any sizes, whose pixels it shares. It is an input
 * for a Pipeline. Its own methods run at once, on the stream of the first image, and give an
 * ordinary batch. */
#ifndef PIXFUSE_CXX_BATCH_HPP
#define PIXFUSE_CXX_BATCH_HPP

#include <iterator>

#include "pixfuse/cxx/any_image.hpp"

namespace pxf
{

class MixedBatch
{
  public:
    using Arg = AnyImage::Arg;

    explicit MixedBatch(std::vector<AnyImage> images) : images_(std::move(images))
    {
        if (images_.empty())
            throw Error(PXF_INVALID, "batch: there are no images");
    }

    /* Moving copies too, so that no batch is left empty. */
    MixedBatch(const MixedBatch &) = default;
    MixedBatch &operator=(const MixedBatch &) = default;

    AnyImage resize(int32_t width, int32_t height, const pxf_image_resize_params &params = {}) const
    {
        return make(pxf_image_batch_resize, width, height, &params);
    }

    AnyImage letterbox(int32_t width, int32_t height, const Arg &fill = {}, bool antialias = false,
                       pxf_method method = PXF_LINEAR) const
    {
        const pxf_image_letterbox_params params = {arg(fill), antialias, method};
        return make(pxf_image_batch_letterbox, width, height, &params);
    }

    AnyImage center_crop(int32_t width, int32_t height, const Arg &fill = {}) const
    {
        return make(pxf_image_batch_center_crop, width, height, arg(fill));
    }

    AnyImage crop_resize(const List &boxes, int32_t width, int32_t height,
                         pxf_box_format format = PXF_XYWH, pxf_method method = PXF_LINEAR,
                         bool antialias = false, const Arg &index = {}, bool isolate = false) const
    {
        const pxf_image_crop_resize_params params = {format, method, antialias, arg(index),
                                                     isolate};
        return make(pxf_image_batch_crop_resize, boxes.get(), width, height, &params);
    }

    AnyImage warp(const Arg &matrix, int32_t width, int32_t height, bool inverse = false,
                  pxf_method method = PXF_LINEAR, pxf_border border = PXF_BORDER_DEFAULT,
                  const Arg &fill = {}) const
    {
        const pxf_image_warp_params params = {width, height, inverse, method, border, arg(fill)};
        return make(pxf_image_batch_warp, arg(matrix), &params);
    }

  private:
    friend class Pipeline;

    std::vector<pxf_image> descriptions() const
    {
        return AnyImage::descriptions(images_);
    }

    pxf_arg arg(const Arg &operand) const
    {
        return images_[0].arg(operand);
    }

    template <typename Call, typename... Args> AnyImage make(Call call, Args... args) const
    {
        return images_[0].join(call, descriptions(), args...);
    }

    std::vector<AnyImage> images_;
};

/* From a container of AnyImage or of any Image, or from images in braces. */
template <typename Images = std::initializer_list<AnyImage>> MixedBatch batch(const Images &images)
{
    return MixedBatch(std::vector<AnyImage>(std::begin(images), std::end(images)));
}

} // namespace pxf

#endif
