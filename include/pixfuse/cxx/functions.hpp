/* Operators and free functions. Each takes images, or the values of one pipeline, with numbers in
 * any place, and means what the method of that name does. */
#ifndef PIXFUSE_CXX_FUNCTIONS_HPP
#define PIXFUSE_CXX_FUNCTIONS_HPP

#include "pixfuse/cxx/any_image.hpp"
#include "pixfuse/cxx/value.hpp"

namespace pxf
{
namespace detail
{

/* What can be left of +=. A temporary image may be a view, but a temporary value would be lost. */
template <typename A, typename B>
using Writable =
    std::enable_if_t<std::is_same_v<A, Value &> ||
                         std::is_convertible_v<std::remove_reference_t<A> *, AnyImage *>,
                     SourceOf<std::remove_reference_t<A>, B>>;

} // namespace detail

/* The default types are for arguments in braces. */
#define PXF_UNARY(function, name)                                                                \
    template <typename A, typename S = detail::SourceOf<A>> [[nodiscard]] S function(const A &a) \
    {                                                                                            \
        return detail::Call<S>::apply(name, a);                                                  \
    }
#define PXF_BINARY(function, name)                                        \
    template <typename A = detail::Numbers, typename B = detail::Numbers, \
              typename S = detail::SourceOf<A, B>>                        \
    [[nodiscard]] S function(const A &a, const B &b)                      \
    {                                                                     \
        return detail::Call<S>::apply(name, a, b);                        \
    }
#define PXF_TERNARY(function, name)                                                 \
    template <typename A = detail::Numbers, typename B = detail::Numbers,           \
              typename C = detail::Numbers, typename S = detail::SourceOf<A, B, C>> \
    [[nodiscard]] S function(const A &a, const B &b, const C &c)                    \
    {                                                                               \
        return detail::Call<S>::apply(name, a, b, c);                               \
    }
/* On an image these write over the pixels, and arithmetic keeps the type as `cast` would: u8
 * saturates. A value has no pixels, so there `a += b` is `a = a + b`, and the type may widen. */
#define PXF_UPDATE(function, name)                                                           \
    template <typename A, typename B = detail::Numbers, typename S = detail::Writable<A, B>> \
    A function(A &&a, const B &b)                                                            \
    {                                                                                        \
        detail::Call<S>::update(name, a, b);                                                 \
        return a;                                                                            \
    }

// clang-format off
/* Written by `make generate`: */
PXF_BINARY(add, "add") PXF_BINARY(sub, "sub") PXF_BINARY(mul, "mul") PXF_BINARY(div, "div")
PXF_BINARY(floor_div, "floor_div") PXF_BINARY(mod, "mod") PXF_UNARY(neg, "neg")
PXF_UNARY(abs, "abs") PXF_UNARY(sign, "sign") PXF_BINARY(absdiff, "absdiff")
PXF_UNARY(square, "square") PXF_UNARY(floor, "floor") PXF_UNARY(ceil, "ceil")
PXF_UNARY(round, "round") PXF_BINARY(minimum, "minimum") PXF_BINARY(maximum, "maximum")
PXF_TERNARY(clamp, "clamp") PXF_BINARY(shift_left, "shift_left")
PXF_BINARY(shift_right, "shift_right") PXF_BINARY(pow, "pow") PXF_UNARY(sqrt, "sqrt")
PXF_UNARY(exp, "exp") PXF_UNARY(log, "log") PXF_UNARY(sin, "sin") PXF_UNARY(cos, "cos")
PXF_BINARY(atan2, "atan2") PXF_BINARY(hypot, "hypot") PXF_UNARY(tanh, "tanh")
PXF_UNARY(sigmoid, "sigmoid") PXF_BINARY(lt, "lt") PXF_BINARY(le, "le") PXF_BINARY(gt, "gt")
PXF_BINARY(ge, "ge") PXF_BINARY(eq, "eq") PXF_BINARY(ne, "ne") PXF_UNARY(isnan, "isnan")
PXF_UNARY(isfinite, "isfinite") PXF_BINARY(bit_and, "bit_and") PXF_BINARY(bit_or, "bit_or")
PXF_BINARY(bit_xor, "bit_xor") PXF_UNARY(bit_not, "bit_not") PXF_TERNARY(where, "where")
PXF_UNARY(softmax, "softmax") PXF_BINARY(matmul, "matmul") PXF_BINARY(dot, "dot")
PXF_BINARY(cross, "cross") PXF_BINARY(outer, "outer")

PXF_BINARY(operator+, "add") PXF_UPDATE(operator+=, "add") PXF_BINARY(operator-, "sub")
PXF_UPDATE(operator-=, "sub") PXF_BINARY(operator*, "mul") PXF_UPDATE(operator*=, "mul")
PXF_BINARY(operator/, "div") PXF_UPDATE(operator/=, "div") PXF_BINARY(operator%, "mod")
PXF_UPDATE(operator%=, "mod") PXF_UNARY(operator-, "neg") PXF_BINARY(operator<<, "shift_left")
PXF_UPDATE(operator<<=, "shift_left") PXF_BINARY(operator>>, "shift_right")
PXF_UPDATE(operator>>=, "shift_right") PXF_BINARY(operator<, "lt") PXF_BINARY(operator<=, "le")
PXF_BINARY(operator>, "gt") PXF_BINARY(operator>=, "ge") PXF_BINARY(operator==, "eq")
PXF_BINARY(operator!=, "ne") PXF_BINARY(operator&, "bit_and") PXF_UPDATE(operator&=, "bit_and")
PXF_BINARY(operator|, "bit_or") PXF_UPDATE(operator|=, "bit_or") PXF_BINARY(operator^, "bit_xor")
PXF_UPDATE(operator^=, "bit_xor") PXF_UNARY(operator~, "bit_not")
/* End of what it writes. */
// clang-format on

#undef PXF_UNARY
#undef PXF_BINARY
#undef PXF_TERNARY
#undef PXF_UPDATE

    /* merge(x, y, 1) */
    template <typename... A, typename S = detail::SourceOf<A...>>
    [[nodiscard]] S merge(const A &...a)
{
    return detail::Call<S>::merge({a...});
}

template <typename... A, typename S = detail::SourceOf<A...>> [[nodiscard]] S stack(const A &...a)
{
    return detail::Call<S>::stack({a...});
}

/* merge(vector) */
template <typename A, typename S = detail::SourceOf<A>>
[[nodiscard]] S merge(const std::vector<A> &parts)
{
    return detail::Call<S>::merge({parts.begin(), parts.end()});
}

template <typename A, typename S = detail::SourceOf<A>>
[[nodiscard]] S stack(const std::vector<A> &parts)
{
    return detail::Call<S>::stack({parts.begin(), parts.end()});
}

/* merge({x, y, 1}). These are templates only so that a program that calls none compiles faster. */
template <typename S = AnyImage> [[nodiscard]] S merge(std::initializer_list<AnyImage::Arg> parts)
{
    return detail::Call<S>::merge(parts);
}

template <typename S = Value> [[nodiscard]] S merge(std::initializer_list<Value::Arg> parts)
{
    return detail::Call<S>::merge(parts);
}

template <typename S = AnyImage> [[nodiscard]] S stack(std::initializer_list<AnyImage> parts)
{
    return detail::Call<S>::stack(parts);
}

template <typename S = Value> [[nodiscard]] S stack(std::initializer_list<Value> parts)
{
    return detail::Call<S>::stack(parts);
}

} // namespace pxf

#endif
