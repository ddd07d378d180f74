/* A pipeline, which keeps alive the images that are bound to it. A mistake in building throws at
 * once and, as in C, sticks; a failed run does not. */
#ifndef PIXFUSE_CXX_PIPELINE_HPP
#define PIXFUSE_CXX_PIPELINE_HPP

#include <map>

#include "pixfuse/cxx/batch.hpp"
#include "pixfuse/cxx/value.hpp"

namespace pxf
{

class Pipeline
{
  public:
    explicit Pipeline(const Device &device = {}) : bound_(std::make_shared<Bound>())
    {
        pxf_pipeline *pipeline = pxf_pipeline_create(device.get());
        if (!pipeline)
            throw Error(PXF_NO_MEMORY, "there is no memory for a pipeline");
        /* A value may outlive this object, so the images go only with the last handle. */
        root_.pipeline_.reset(
            pipeline, [bound = bound_](pxf_pipeline *last) { pxf_pipeline_destroy(&last); });
    }

    /* One that was moved from is empty, and throws when it is used. */
    Pipeline(Pipeline &&other) noexcept
    {
        *this = std::move(other);
    }

    Pipeline &operator=(Pipeline &&other) noexcept
    {
        root_ = std::exchange(other.root_, {});
        bound_ = std::exchange(other.bound_, {});
        return *this;
    }

    pxf_pipeline *get() const &
    {
        return root_.pipeline_.get();
    }

    void get() const && = delete; /* the handle would dangle: give the pipeline a name */

    Value input(const AnyImage &image)
    {
        return hold(pxf_input(get(), image.get()), &image, 1);
    }

    Value input(const MixedBatch &batch)
    {
        const std::vector<pxf_image> &images = batch.descriptions_;
        return hold(pxf_input_batch(get(), images.data(), images.size()), batch.images_.data(),
                    images.size());
    }

    /* Stores `value` in `image` at each run. The result is a handle for `bind`. */
    Value output(const Value &value, const AnyImage &image)
    {
        return hold(pxf_output(mine(value), image.get()), &image, 1);
    }

    /* Likewise, in a new image, which has the value's meta as it is now. */
    AnyImage output(const Value &value)
    {
        pxf_image allocated;
        check(pxf_image_alloc_for(mine(value), nullptr, &allocated));
        AnyImage image = AnyImage::own(allocated);
        output(value, image);
        return image;
    }

    /* Points an input or an output at another image, for the runs that follow. */
    void bind(const Value &input_or_output, const AnyImage &image)
    {
        pxf_bind(mine(input_or_output), image.get());
        hold(input_or_output.get(), &image, 1);
    }

    /* Other sizes, and another number of images, keep the plan. */
    void bind(const Value &input, const MixedBatch &batch)
    {
        const std::vector<pxf_image> &images = batch.descriptions_;
        pxf_bind_batch(mine(input), images.data(), images.size());
        hold(input.get(), batch.images_.data(), images.size());
    }

    /* Numbers or a list that `set` can change between runs. */
    Value parameter(const Value::Arg &first)
    {
        return root_.with(root_.arg(first));
    }

    /* One number, a std::array, and a list of borrowed rows need no allocation. */
    template <typename N, size_t Count, typename = detail::IfNumber<N>>
    void set(const Value &parameter, const std::array<N, Count> &next)
    {
        std::array<detail::Wide<N>, Count> wide;
        for (size_t i = 0; i < Count; i++)
            wide[i] = narrow<detail::Wide<N>>(next[i]);
        if constexpr (std::is_integral_v<N>)
            pxf_set_ints(mine(parameter), wide.data(), Count);
        else
            pxf_set_reals(mine(parameter), wide.data(), Count);
        root_.with(parameter.get());
    }

    void set(const Value &parameter, const Value::Arg &next)
    {
        const auto *numbers = &next.flat();
        pxf_value value = mine(parameter);
        if (const auto *rows = std::get_if<List>(&next.held))
            pxf_bind_list(value, rows->get());
        else if (const auto *integer = std::get_if<int64_t>(numbers))
            pxf_set_int(value, *integer);
        else if (const auto *real = std::get_if<double>(numbers))
            pxf_set_real(value, *real);
        else if (const auto *integers = std::get_if<Value::Arg::Ints>(numbers))
            pxf_set_ints(value, integers->data(), integers->size());
        else if (const auto *reals = std::get_if<Value::Arg::Reals>(numbers))
            pxf_set_reals(value, reals->data(), reals->size());
        else
            throw Error(PXF_INVALID, "a parameter is set to numbers or to a list");
        root_.with(value);
    }

    void prepare() const
    {
        check(pxf_prepare(get()));
    }

    void run(const Stream &stream = {}) const
    {
        check(pxf_run(get(), stream.get()));
    }

    std::string explain() const
    {
        const char *text = nullptr;
        check(pxf_explain(get(), &text));
        return text;
    }

  private:
    using Bound = std::map<int32_t, std::vector<AnyImage>>;

    pxf_value mine(const Value &value) const
    {
        if (value.get().pipeline != get())
            throw Error(PXF_INVALID, "the value does not belong to this pipeline");
        return value.get();
    }

    Value hold(pxf_value handle, const AnyImage *images, size_t count)
    {
        Value value = root_.with(handle);
        (*bound_)[handle.id].assign(images, images + count); /* which reuses its room */
        return value;
    }

    std::shared_ptr<Bound> bound_;
    Value root_; /* no value itself: it holds the pipeline, and hands it to those that are made */
};

} // namespace pxf

#endif
