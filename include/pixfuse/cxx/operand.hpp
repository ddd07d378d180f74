/* Arguments that may be an image, a number, a list of numbers, or left out. */
#ifndef PIXFUSE_CXX_OPERAND_HPP
#define PIXFUSE_CXX_OPERAND_HPP

#include <array>
#include <initializer_list>
#include <limits>
#include <variant>
#include <vector>

#include "pixfuse/cxx/device.hpp"
#include "pixfuse/device.cuh"

namespace pxf
{

template <typename N> using IfNumber = std::enable_if_t<std::is_arithmetic_v<N>>;

/* `number` as a To, which must hold it. */
template <typename To, typename N> To narrow(N number)
{
    if constexpr (std::is_unsigned_v<N> && std::is_integral_v<To> && sizeof(N) >= sizeof(To))
        if (number > static_cast<N>(std::numeric_limits<To>::max()))
            throw Error(PXF_TOO_LARGE, "the number " + std::to_string(number) + " is too large");
    return static_cast<To>(number);
}

/* A table, boxes or colours, which keep their type. The list borrows the vector. */
template <typename T, size_t Columns> pxf_list list(const std::vector<std::array<T, Columns>> &rows)
{
    return {rows.data(), 0, nullptr, sample_type<T>(), narrow<int32_t>(rows.size()), Columns};
}

template <typename T> pxf_list list(const std::vector<T> &rows)
{
    return {rows.data(), 0, nullptr, sample_type<T>(), narrow<int32_t>(rows.size()), 1};
}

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

  private:
    size_t batch_ = 1, channels_ = 1;
};

/* Only for passing to a call: it borrows a Source, which is an AnyImage or a Value. */
template <typename Source> struct Operand {
    using Ints = std::vector<int64_t>;
    using Reals = std::vector<double>;
    template <typename N> using Wide = std::conditional_t<std::is_integral_v<N>, int64_t, double>;

    std::variant<std::monostate, const Source *, pxf_list, int64_t, double, Ints, Reals> held;
    size_t batch = 1;                       /* Ints or Reals have numbers for this many images */
    mutable std::shared_ptr<Source> placed; /* those of a batch, on the device of the call */

    Operand() = default;

    Operand(const Source &source) : held(&source)
    {
    }

    Operand(const pxf_list &rows) : held(rows)
    {
    }

    template <typename N, typename = IfNumber<N>> Operand(N number) : held(narrow<Wide<N>>(number))
    {
    }

    template <typename N, typename = IfNumber<N>>
    Operand(const std::vector<N> &numbers) : held(widen(numbers))
    {
    }

    template <typename N>
    Operand(const Statistic<N> &numbers) : held(widen(numbers)), batch(numbers.batch())
    {
        size_t groups = batch * numbers.channel_count();
        if (groups > 1 && numbers.size() != groups)
            throw Error(PXF_INVALID, "a statistic as an operand has one number for each channel "
                                     "and image; pick those from a position or a series");
    }

    template <typename N, typename = IfNumber<N>>
    Operand(std::initializer_list<N> numbers) : held(widen(numbers))
    {
    }

    /* For a mixed list, such as {1, 0.5}. */
    Operand(std::initializer_list<double> numbers) : held(Reals(numbers))
    {
    }

    /* For a pipeline, whose plain numbers are the same for every image. */
    const auto &flat() const
    {
        if (batch > 1)
            throw Error(PXF_INVALID, "this statistic has numbers for each image of a batch; in a "
                                     "pipeline, compute it from a Value, as in `v - v.mean()`");
        return held;
    }

  private:
    template <typename Numbers> static auto widen(const Numbers &numbers)
    {
        using N = typename Numbers::value_type;
        std::vector<Wide<N>> wide;
        wide.reserve(numbers.size());
        for (N number : numbers)
            wide.push_back(narrow<Wide<N>>(number));
        return wide;
    }
};

} // namespace pxf

#endif
