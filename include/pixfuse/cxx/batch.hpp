/* Images of one type, channels and device, and of any sizes, whose pixels it shares. It is an input
 * for a Pipeline. Its own methods run at once, on the stream of the first image, and give an
 * ordinary batch. */
#ifndef PIXFUSE_CXX_BATCH_HPP
#define PIXFUSE_CXX_BATCH_HPP

#include <iterator>

#include "pixfuse/cxx/any_image.hpp"

namespace pxf
{

class MixedBatch : Methods<MixedBatch, AnyImage>
{
  public:
    explicit MixedBatch(std::vector<AnyImage> images)
        : images_(std::move(images)), descriptions_(AnyImage::descriptions(images_))
    {
        if (images_.empty())
            throw Error(PXF_INVALID, "batch: there are no images");
    }

    /* Moving copies too, so that no batch is left empty. */
    MixedBatch(const MixedBatch &) = default;
    MixedBatch &operator=(const MixedBatch &) = default;

    /* These give all the images one size. */
    using Methods::center_crop;
    using Methods::crop_resize;
    using Methods::letterbox;
    using Methods::resize;
    using Methods::warp;

  private:
    friend class Methods<MixedBatch, AnyImage>;
    friend class Pipeline;

    operator detail::Argument<AnyImage>() const
    {
        return {images_[0], descriptions_};
    }

    std::vector<AnyImage> images_;
    std::vector<pxf_image> descriptions_;
};

/* From a container of AnyImage or of any Image, or from images in braces. */
template <typename Images = std::initializer_list<AnyImage>> MixedBatch batch(const Images &images)
{
    return MixedBatch(std::vector<AnyImage>(std::begin(images), std::end(images)));
}

} // namespace pxf

#endif
