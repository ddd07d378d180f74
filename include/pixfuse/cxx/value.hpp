/* Something that a pipeline computes. Each of its Methods adds an operation, and nothing is
 * computed until the pipeline runs. */
#ifndef PIXFUSE_CXX_VALUE_HPP
#define PIXFUSE_CXX_VALUE_HPP

#include "pixfuse/cxx/methods.hpp"

namespace pxf
{

class Value : public Methods<Value>
{
  public:
    /* Empty: any operation on it throws. */
    Value() = default;

    /* Moving copies too, so that no value is left pointing at a pipeline that it does not hold.
     * Only a value with a name can be assigned to: `v[2] = z` would change nothing. */
    Value(const Value &) = default;
    Value &operator=(const Value &) & = default;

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

    pxf_shape shape() const
    {
        return info().shape;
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
    [[nodiscard]] Value width() const { return with(pxf_width(value_)); }
    [[nodiscard]] Value height() const { return with(pxf_height(value_)); }
    // clang-format on

    [[nodiscard]] Value channels(const std::vector<int> &indices) const
    {
        return with(pxf_channels(value_, indices.data(), indices.size()));
    }

    [[nodiscard]] Value operator[](int channel) const
    {
        return with(pxf_channels(value_, &channel, 1));
    }

    /* ---- Results of the last run, ordered by image, then channel, then entry ---- */

    // clang-format off
    [[nodiscard]] Statistic<double> read(const Stream &stream = {}) const
    { return fetch<double>(stream); }
    [[nodiscard]] Statistic<int64_t> read_ints(const Stream &stream = {}) const
    { return fetch<int64_t>(stream); }
    [[nodiscard]] Statistic<Summary> read_stats(const Stream &stream = {}) const
    { return fetch<Summary>(stream); }
    /* For any number of channels, where a Summary has room for four. */
    [[nodiscard]] Statistic<ChannelSummary> read_channel_stats(const Stream &stream = {}) const
    { return fetch<ChannelSummary>(stream); }
    // clang-format on

    /* Into your own doubles, int64_ts or summaries. These allocate nothing. */
    template <typename N> void read(N *out, size_t capacity, const Stream &stream = {}) const
    {
        check(detail::read(value_, stream.get(), out, capacity));
    }

    template <typename N, size_t Capacity>
    void read(std::array<N, Capacity> &out, const Stream &stream = {}) const
    {
        read(out.data(), Capacity, stream);
    }

  private:
    friend class Pipeline;
    friend struct detail::Call<Value>;
    using Arguments = detail::Arguments<Value>;

    static Value apply(const char *name, Arguments arguments)
    {
        const Value &leader = detail::leader(arguments);
        std::array<pxf_argument, PXF_MAX_PARAMETERS> given = {};
        pxf_argument *next = given.data();
        for (const auto &each : arguments) {
            if (each.source && each.source->value_.id == 0)
                refuse_empty();
            const auto *word =
                each.source ? nullptr : std::get_if<detail::Word>(&each.operand->held);
            const pxf_value value = each.source ? each.source->value_ : leader.arg(*each.operand);
            *next++ = {each.keyword(), value, word ? word->text : nullptr};
        }
        return leader.with(pxf_call(leader.pipeline_.get(), name, given.data(), arguments.size()));
    }

    template <typename N> static Value measure(const char *name, Arguments arguments)
    {
        return apply(name, arguments);
    }

    void update(const char *name, Arguments arguments)
    {
        *this = apply(name, arguments);
    }

    static Value join(decltype(&pxf_stack) call, const std::vector<Value> &values)
    {
        std::vector<pxf_value> parts;
        parts.reserve(values.size());
        for (const Value &value : values)
            parts.push_back(value.value_);
        return values[0].with(call(parts.data(), parts.size()));
    }

    // clang-format off
    static Value merge_all(const std::vector<Value> &values) { return join(pxf_merge, values); }
    static Value stack_all(const std::vector<Value> &values) { return join(pxf_stack, values); }
    // clang-format on

    static Arg borrow(pxf_value handle)
    {
        Value value;
        value.value_ = handle;
        return handle.id ? Arg(value) : Arg();
    }

    [[noreturn]] static void refuse_empty()
    {
        throw Error(PXF_INVALID, "the value is empty; get one from Pipeline::input");
    }

    /* A value of the same pipeline, unless making it was a mistake. */
    Value with(pxf_value value) const
    {
        if (!pipeline_)
            refuse_empty();
        if (pxf_status status = pxf_pipeline_status(pipeline_.get()); status != PXF_OK)
            throw Error(status, pxf_pipeline_error(pipeline_.get()));
        Value result = *this;
        result.value_ = value;
        return result;
    }

    pxf_value arg(const Arg &operand) const
    {
        const auto *numbers = &operand.flat();
        if (const auto *value = std::get_if<Value>(&operand.held))
            return value->value_;
        if (const auto *rows = std::get_if<List>(&operand.held))
            return pxf_input_list(pipeline_.get(), rows->get());
        if (const auto *one = std::get_if<int64_t>(numbers))
            return pxf_int(pipeline_.get(), *one);
        if (const auto *one = std::get_if<double>(numbers))
            return pxf_real(pipeline_.get(), *one);
        if (const auto *many = std::get_if<Arg::Ints>(numbers))
            return pxf_ints(pipeline_.get(), many->data(), many->size());
        if (const auto *many = std::get_if<Arg::Reals>(numbers))
            return pxf_reals(pipeline_.get(), many->data(), many->size());
        return PXF_NONE;
    }

    template <typename N> Statistic<N> fetch(const Stream &stream) const
    {
        Statistic<N> out;
        check(detail::read_all<N>(value_, stream.get(), &out));
        return out;
    }

    std::shared_ptr<pxf_pipeline> pipeline_;
    pxf_value value_ = {};
};

} // namespace pxf

#endif
