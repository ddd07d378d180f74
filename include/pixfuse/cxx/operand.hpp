/* Arguments that may be an image, a number, a list of numbers, or left out. */
#ifndef PIXFUSE_CXX_OPERAND_HPP
#define PIXFUSE_CXX_OPERAND_HPP

#include <initializer_list>
#include <variant>

#include "pixfuse/cxx/list.hpp"
#include "pixfuse/cxx/statistic.hpp"

namespace pxf
{
namespace detail
{

template <typename N> using IfNumber = std::enable_if_t<std::is_arithmetic_v<N>>;
template <typename N> using Wide = std::conditional_t<std::is_integral_v<N>, int64_t, double>;

/* One number, a flat list of them, or nothing. */
struct Numbers {
    using Ints = std::vector<int64_t>;
    using Reals = std::vector<double>;

    std::variant<std::monostate, int64_t, double, Ints, Reals> numbers;
    size_t batch = 1; /* Ints or Reals have numbers for this many images */

    Numbers() = default;

    template <typename N, typename = IfNumber<N>> Numbers(N one) : numbers(narrow<Wide<N>>(one))
    {
    }

    template <typename N, typename = IfNumber<N>>
    Numbers(const std::vector<N> &many) : numbers(widen(many))
    {
    }

    template <typename N, size_t Count, typename = IfNumber<N>>
    Numbers(const std::array<N, Count> &many) : numbers(widen(many))
    {
    }

    template <typename N, typename = IfNumber<N>>
    Numbers(std::initializer_list<N> many) : numbers(widen(many))
    {
    }

    /* For a mixed list, such as {1, 0.5}. */
    Numbers(std::initializer_list<double> many) : numbers(Reals(many))
    {
    }

    template <typename N, typename = IfNumber<N>>
    Numbers(const Statistic<N> &many) : numbers(widen(many)), batch(many.batch())
    {
        size_t groups = batch * many.channel_count();
        if (groups > 1 && many.size() != groups)
            throw Error(PXF_INVALID, "a statistic as an operand has one number for each channel "
                                     "and image; pick those from a position or a series");
    }

    /* For a pipeline, whose plain numbers are the same for every image. */
    const auto &flat() const
    {
        if (batch > 1)
            throw Error(PXF_INVALID, "this statistic has numbers for each image of a batch; in a "
                                     "pipeline, compute it from a Value, as in `v - v.mean()`");
        return numbers;
    }

  private:
    template <typename Many>
    static std::vector<Wide<typename Many::value_type>> widen(const Many &many)
    {
        using N = typename Many::value_type;
        std::vector<Wide<N>> wide;
        wide.reserve(many.size());
        for (N number : many)
            wide.push_back(narrow<Wide<N>>(number));
        return wide;
    }
};

/* A choice or a type, as the table spells it. */
struct Word {
    const char *text;
};

} // namespace detail

/* An argument of an operation. Source is AnyImage or Value. */
template <typename Source> struct Operand : detail::Numbers {
    std::variant<std::monostate, Source, List, detail::Word> held; /* what is not numbers */
    const char *keyword = nullptr;          /* the parameter, if its position does not say */
    mutable std::shared_ptr<Source> placed; /* numbers of a batch, on the device of the call */

    using Numbers::Numbers;

    Operand() = default;

    // clang-format off
    Operand(const Numbers &given) : Numbers(given) {}
    Operand(const Source &source) : held(source) {}
    Operand(const List &rows) : held(rows) {}
    Operand(const pxf_list &rows) : held(List(rows)) {}
    Operand(detail::Word word) : held(word) {}
    // clang-format on

    /* A matrix, which is borrowed. */
    template <typename N, size_t Columns, size_t Rows>
    Operand(const std::array<std::array<N, Columns>, Rows> &rows) : Operand(list(rows))
    {
    }
};

} // namespace pxf

#endif
