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
        return hold(pxf_input(get(), image.get()), {image});
    }

    Value input(const MixedBatch &batch)
    {
        const std::vector<pxf_image> images = batch.descriptions();
        return hold(pxf_input_batch(get(), images.data(), images.size()), batch.images_);
    }

    /* Stores `value` in `image` at each run. The result is a handle for `bind`. */
    Value output(const Value &value, const AnyImage &image)
    {
        return hold(pxf_output(mine(value), image.get()), {image});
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
        hold(input_or_output.get(), {image});
    }

    /* Other sizes, and another number of images, keep the plan. */
    void bind(const Value &input, const MixedBatch &batch)
    {
        const std::vector<pxf_image> images = batch.descriptions();
        pxf_bind_batch(mine(input), images.data(), images.size());
        hold(input.get(), batch.images_);
    }

    /* Numbers or a list that `set` can change between runs. */
    Value parameter(const Value::Arg &first)
    {
        return root_.with(root_.arg(first));
    }

    void set(const Value &parameter, const Value::Arg &next)
    {
        const auto *held = &next.flat();
        pxf_value value = mine(parameter);
        if (const auto *rows = std::get_if<List>(held))
            pxf_bind_list(value, rows->get());
        else if (const auto *integer = std::get_if<int64_t>(held))
            pxf_set_int(value, *integer);
        else if (const auto *real = std::get_if<double>(held))
            pxf_set_real(value, *real);
        else if (const auto *integers = std::get_if<Value::Arg::Ints>(held))
            pxf_set_ints(value, integers->data(), integers->size());
        else if (const auto *reals = std::get_if<Value::Arg::Reals>(held))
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

    Value hold(pxf_value handle, std::vector<AnyImage> images)
    {
        Value value = root_.with(handle);
        bound_->insert_or_assign(handle.id, std::move(images));
        return value;
    }

    std::shared_ptr<Bound> bound_;
    Value root_; /* no value itself: it holds the pipeline, and hands it to those that are made */
};

} // namespace pxf

#endif
