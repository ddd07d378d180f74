/* The types of the methods' parameters. An optional argument is given in its place, where {} leaves
 * it out; or in any optional place, if it is a choice or has a keyword:
 *
 *     a.box(2, {}, pxf::Border::wrap)    a.box(2, pxf::Border::wrap)    a.box(2, pxf::arg::mask =
 * m)
 */
#ifndef PIXFUSE_CXX_PARAMETERS_HPP
#define PIXFUSE_CXX_PARAMETERS_HPP

#include "pixfuse/cxx/choices.hpp"
#include "pixfuse/cxx/operand.hpp"

namespace pxf
{
namespace detail
{

template <typename T> struct Named {
    const char *keyword;
    T value;
};

/* Assigning to one names an argument. Braces are Numbers. */
struct Keyword {
    const char *name;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    template <typename T = Numbers> [[nodiscard]] Named<T> operator=(T value) const
    {
        return {name, std::move(value)};
    }

    /* There is no copy assignment, which braces would pick. */
    void operator=(const volatile Keyword &) volatile = delete;
};

/* Takes only a T: an integer, a flag or a Source. */
template <typename Source, typename T> struct Only : Operand<Source> {
    Only(const T &given) : Operand<Source>(given)
    {
    }

  protected:
    Only() = default;
};

/* Takes a member of the enum class E, or of its C enum. */
template <typename Source, typename E> struct Choice : Operand<Source> {
    template <typename Given, typename = std::enable_if_t<spells<Given, E>>>
    Choice(Given choice) : Operand<Source>(Word{word<E>(choice)})
    {
    }

  protected:
    Choice() = default;
};

template <typename Given, typename... Choices>
constexpr bool spells_any = (spells<Given, Choices> || ...);

/* Takes what Own does, nothing, a named argument, or one of the operation's other Choices. */
template <typename Own, typename... Choices> struct Optional : Own {
    using Own::Own;

    Optional() = default;

    Optional(const Own &given) : Own(given)
    {
    }

    template <typename T> Optional(const Named<T> &named)
    {
        become(*this, named.keyword, named.value);
    }

    template <typename Given, std::enable_if_t<spells_any<Given, Choices...>, int> = 0>
    Optional(const Given &choice) /* by value, it would hide the constructor of a Choice */
    {
        (choose<Choices>(choice), ...);
    }

  private:
    template <typename Source, typename T>
    static void become(Operand<Source> &operand, const char *name, const T &value)
    {
        operand = Operand<Source>(value);
        operand.keyword = name;
    }

    template <typename E, typename Given> void choose([[maybe_unused]] Given choice)
    {
        if constexpr (spells<Given, E>)
            become(*this, Spelling<E>::keyword, Word{word<E>(choice)});
    }
};

} // namespace detail

/* The keywords of optional arguments. */
namespace arg
{

// clang-format off
/* Written by `make generate`: */
inline constexpr detail::Keyword above{"above"}, alpha{"alpha"}, antialias{"antialias"},
    below{"below"}, bins{"bins"}, data_range{"data_range"}, expand{"expand"}, fill{"fill"},
    height{"height"}, hi{"hi"}, hole{"hole"}, index{"index"}, inverse{"inverse"},
    isolate{"isolate"}, k{"k"}, lo{"lo"}, mask{"mask"}, nodata{"nodata"}, radius{"radius"},
    shorter{"shorter"}, size{"size"}, step{"step"}, thickness{"thickness"}, width{"width"};
/* End of what it writes. */
// clang-format on

} // namespace arg
} // namespace pxf

#endif
