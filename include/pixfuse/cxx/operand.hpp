/* Arguments that may be an image, a number, a list of numbers, or left out. */
#ifndef PIXFUSE_CXX_OPERAND_HPP
#define PIXFUSE_CXX_OPERAND_HPP

#include <initializer_list>
#include <variant>
#include <vector>

#include "pixfuse/cxx/list.hpp"

namespace pxf
{

template <typename N> using IfNumber = std::enable_if_t<std::is_arithmetic_v<N>>;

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

/* An argument of a method. Source is AnyImage or Value. */
template <typename Source> struct Operand {
    using Ints = std::vector<int64_t>;
    using Reals = std::vector<double>;
    template <typename N> using Wide = std::conditional_t<std::is_integral_v<N>, int64_t, double>;

    std::variant<std::monostate, Source, List, int64_t, double, Ints, Reals> held;
    size_t batch = 1;                       /* Ints or Reals have numbers for this many images */
    mutable std::shared_ptr<Source> placed; /* those of a batch, on the device of the call */

    Operand() = default;

    Operand(const Source &source) : held(source)
    {
    }

    Operand(const List &rows) : held(rows)
    {
    }

    Operand(const pxf_list &rows) : held(List(rows))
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
