/* How a method or a function reaches the library: it names an operation, and lends its arguments to
 * their Source. An AnyImage then runs it at once, and a Value adds it to its pipeline. */
#ifndef PIXFUSE_CXX_CALL_HPP
#define PIXFUSE_CXX_CALL_HPP

#include "pixfuse/cxx/parameters.hpp"

namespace pxf
{

class AnyImage;
class Value;

namespace detail
{

/* An argument, borrowed for one call, so that no image is copied. */
template <typename Source> struct Argument {
    const Source *source = nullptr;
    const Operand<Source> *operand = nullptr;
    const std::vector<pxf_image> *mixed = nullptr; /* a batch, of which `source` is the first */

    // clang-format off
    Argument(const Source &one) : source(&one) {}
    Argument(const Operand<Source> &any) : source(std::get_if<Source>(&any.held)), operand(&any) {}
    Argument(const Source &first, const std::vector<pxf_image> &all) : source(&first), mixed(&all) {}

    const char *keyword() const { return operand ? operand->keyword : nullptr; }
    // clang-format on
};

template <typename Source> using Arguments = std::initializer_list<Argument<Source>>;

/* What a T is lent as: itself where it can be, or else a new Operand. */
template <typename Source, typename T>
using Lent =
    std::conditional_t<std::is_base_of_v<Source, T> || std::is_base_of_v<Operand<Source>, T> ||
                           std::is_same_v<T, Argument<Source>>,
                       const T &, Operand<Source>>;

/* The first image or value, whose stream or pipeline the call uses. There is always one. */
template <typename Source> const Source &leader(Arguments<Source> arguments)
{
    const Argument<Source> *argument = arguments.begin();
    while (!argument->source)
        argument++;
    return *argument->source;
}

/* The friend of both Sources, whose private functions do the work. */
template <typename Source> struct Call {
    template <typename... A> static Source apply(const char *name, const A &...a)
    {
        return Source::apply(name, {static_cast<Lent<Source, A>>(a)...});
    }

    template <typename N, typename... A> static auto measure(const char *name, const A &...a)
    {
        return Source::template measure<N>(name, {static_cast<Lent<Source, A>>(a)...});
    }

    /* `a = name(a, b)`, as that Source means it. */
    template <typename B> static void update(const char *name, Source &a, const B &b)
    {
        a.update(name, {a, static_cast<Lent<Source, B>>(b)});
    }

    /* The mask of one of C's params structs. */
    template <typename Handle> static Named<Operand<Source>> mask(Handle handle)
    {
        return {"mask", Source::borrow(handle)};
    }

    /* The row of `merge` takes four parts. Any more that are not all Sources go four at a time. */
    static Source merge(std::vector<Operand<Source>> parts)
    {
        for (;;) {
            std::vector<Source> sources;
            size_t first = parts.size();
            for (size_t i = 0; i < parts.size(); i++) {
                if (const Source *source = std::get_if<Source>(&parts[i].held)) {
                    first = sources.empty() ? i : first;
                    sources.push_back(*source);
                }
            }
            if (sources.empty())
                throw Error(PXF_INVALID, "merge: there are no images");
            if (sources.size() == parts.size())
                return Source::merge_all(sources);
            parts.resize(parts.size() < 4 ? 4 : parts.size());
            const size_t start = first + 4 < parts.size() ? first : parts.size() - 4;
            const auto four = parts.begin() + static_cast<std::ptrdiff_t>(start);
            four[0] = apply("merge", four[0], four[1], four[2], four[3]);
            parts.erase(four + 1, four + 4);
            if (parts.size() == 1)
                return std::get<Source>(parts[0].held);
        }
    }

    static Source stack(const std::vector<Source> &parts)
    {
        if (parts.empty())
            throw Error(PXF_INVALID, "stack: there are no images");
        return Source::stack_all(parts);
    }
};

/* The Source of a call with arguments of types A. It does not exist unless one of them is an image
 * or a value, and all are its operands, which keeps our functions out of other calls. */
template <typename Source, typename... A>
using IfOperands = std::enable_if_t<(std::is_base_of_v<Source, A> || ...) &&
                                        (std::is_convertible_v<const A &, Operand<Source>> && ...),
                                    Source>;

template <typename... A>
using SourceOf =
    IfOperands<std::conditional_t<(std::is_same_v<A, Value> || ...), Value, AnyImage>, A...>;

} // namespace detail
} // namespace pxf

#endif
