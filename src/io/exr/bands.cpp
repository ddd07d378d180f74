/* An image in bands of rows, which threads take in turn. */
#include <algorithm>

#include "io/exr/exr.hpp"

namespace pxf::exr
{
namespace
{

constexpr int min_band_rows = 32;

int band_rows(const Imf::Header &header)
{
    if (header.hasType() && is_tiled(header))
        return static_cast<int>(header.tileDescription().ySize);
    return std::max(rows_in_chunk(header.compression()), min_band_rows);
}

} // namespace

Bands::Bands(const Imf::Header &header, const Imath::Box2i &window)
    : rows(band_rows(header)), count(window.size().y / rows + 1), whole(window)
{
}

Imath::Box2i Bands::box(int64_t band) const
{
    int top = whole.min.y + static_cast<int>(band) * rows;
    return {{whole.min.x, top}, {whole.max.x, std::min(top + rows - 1, whole.max.y)}};
}

} // namespace pxf::exr
