/* Results that are numbers, and reading them from a pipeline. */
#ifndef PIXFUSE_CXX_STATISTIC_HPP
#define PIXFUSE_CXX_STATISTIC_HPP

#include <vector>

#include "pixfuse/cxx/device.hpp"

namespace pxf
{

using Summary = pxf_summary;
using ChannelSummary = pxf_channel_summary;

/* Numbers ordered by image, then channel, then entry. As an operand, it gives each image of a batch
 * its own, which a plain vector cannot. */
template <typename N> class Statistic : public std::vector<N>
{
  public:
    Statistic() = default;

    Statistic(size_t batch, size_t channels, size_t entries)
        : std::vector<N>(batch * channels * entries), batch_(batch), channels_(channels)
    {
    }

    // clang-format off
    size_t batch() const { return batch_; }
    size_t channel_count() const { return channels_; }
    // clang-format on

    /* Its only number. It throws if there are more. */
    operator N() const
    {
        if (this->size() != 1)
            throw Error(PXF_INVALID, "the statistic has " + std::to_string(this->size()) +
                                         " numbers, not one; pick one with [], or pool them with "
                                         "pxf::Pool::all");
        return this->front();
    }

  private:
    size_t batch_ = 1, channels_ = 1;
};

namespace detail
{

inline pxf_status read(pxf_value result, pxf_stream stream, double *out, size_t capacity)
{
    return pxf_read(result, stream, out, capacity);
}

inline pxf_status read(pxf_value result, pxf_stream stream, int64_t *out, size_t capacity)
{
    return pxf_read_ints(result, stream, out, capacity);
}

inline pxf_status read(pxf_value result, pxf_stream stream, Summary *out, size_t capacity)
{
    return pxf_read_stats(result, stream, out, capacity);
}

inline pxf_status read(pxf_value result, pxf_stream stream, ChannelSummary *out, size_t capacity)
{
    return pxf_read_channel_stats(result, stream, out, capacity, nullptr);
}

/* A pxf_result_reader, whose `user` is a Statistic<N>. C calls it, so it does not throw. */
template <typename N> pxf_status read_all(pxf_value result, pxf_stream stream, void *user) noexcept
{
    pxf_value_info info;
    if (pxf_status status = pxf_describe(result, &info); status != PXF_OK)
        return status;
    const bool has_channels = !std::is_same_v<N, Summary> && info.shape.channels > 1;
    Statistic<N> &out = *static_cast<Statistic<N> *>(user);
    try {
        out = {static_cast<size_t>(info.shape.batch),
               has_channels ? static_cast<size_t>(info.shape.channels) : 1,
               std::is_arithmetic_v<N> ? static_cast<size_t>(info.entries) : 1};
    } catch (const std::bad_alloc &) {
        return pxf_fail(PXF_NO_MEMORY, "there is no memory for a statistic");
    }
    return read(result, stream, out.data(), out.size());
}

} // namespace detail
} // namespace pxf

#endif
