/* Rows of numbers that keep their type: a table, boxes, colours or a filter's kernel. */
#ifndef PIXFUSE_CXX_LIST_HPP
#define PIXFUSE_CXX_LIST_HPP

#include <array>
#include <limits>
#include <vector>

#include "pixfuse/cxx/device.hpp"
#include "pixfuse/device.cuh"

namespace pxf
{

/* `number` as a To, which must hold it. */
template <typename To, typename N> To narrow(N number)
{
    if constexpr (std::is_unsigned_v<N> && std::is_integral_v<To> && sizeof(N) >= sizeof(To))
        if (number > static_cast<N>(std::numeric_limits<To>::max()))
            throw Error(PXF_TOO_LARGE, "the number " + std::to_string(number) + " is too large");
    return static_cast<To>(number);
}

/* The list borrows the rows. */
template <typename T, size_t Columns> pxf_list list(const std::vector<std::array<T, Columns>> &rows)
{
    return {rows.data(), 0, nullptr, sample_type<T>(), narrow<int32_t>(rows.size()), Columns};
}

template <typename T, size_t Columns, size_t Rows>
pxf_list list(const std::array<std::array<T, Columns>, Rows> &rows)
{
    return {rows.data(), 0, nullptr, sample_type<T>(), Rows, Columns};
}

template <typename T> pxf_list list(const std::vector<T> &rows)
{
    return {rows.data(), 0, nullptr, sample_type<T>(), narrow<int32_t>(rows.size()), 1};
}

/* A pxf_list that may own its rows. */
class List
{
  public:
    List(const pxf_list &borrowed) : list_(borrowed)
    {
    }

    template <typename Row> explicit List(std::vector<Row> rows)
    {
        auto owned = std::make_shared<const std::vector<Row>>(std::move(rows));
        list_ = list(*owned);
        owner_ = owned;
    }

    /* Moving copies too, so that no list is left pointing at rows that it does not hold. */
    List(const List &) = default;
    List &operator=(const List &) = default;

    const pxf_list *get() const &
    {
        return &list_;
    }

    void get() const && = delete; /* the pointer would dangle: give the list a name */

  private:
    pxf_list list_ = {};
    std::shared_ptr<const void> owner_;
};

/* A temporary vector cannot be borrowed, so the list keeps a copy of it. */
template <typename Row> List list(const std::vector<Row> &&rows)
{
    return List(rows);
}

template <typename T, size_t Columns, size_t Rows>
List list(const std::array<std::array<T, Columns>, Rows> &&rows)
{
    return List(std::vector<std::array<T, Columns>>(rows.begin(), rows.end()));
}

} // namespace pxf

#endif
