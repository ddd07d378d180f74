/* The levels of a part, and which chunks hold each. It is worked out from the header alone, as
 * OpenEXR would trust the header and allocate for every tile. */
#include <ImfPartType.h>
#include <ImfTileDescription.h>

#include <algorithm>

#include "io/exr/exr.hpp"

namespace pxf::exr
{
namespace
{

/* The length of one side at each level. */
std::vector<int> halvings(int side, bool round_up)
{
    std::vector<int> sides{side};
    while (side > 1)
        sides.push_back(side = side / 2 + (round_up ? side % 2 : 0));
    return sides;
}

} // namespace

bool is_tiled(const Imf::Header &header)
{
    return header.type() == Imf::TILEDIMAGE || header.type() == Imf::DEEPTILE;
}

Imath::V2i64 chunk_size(const Imf::Header &header)
{
    if (is_tiled(header))
        return {header.tileDescription().xSize, header.tileDescription().ySize};
    return {header.dataWindow().size().x + 1, rows_in_chunk(header.compression())};
}

std::vector<Level> levels_of(const Imf::Header &header)
{
    Imf::TileDescription tiles =
        is_tiled(header) ? header.tileDescription() : Imf::TileDescription();
    const Imath::Box2i &whole = header.dataWindow();
    auto widths = halvings(whole.size().x + 1, tiles.roundingMode == Imf::ROUND_UP);
    auto heights = halvings(whole.size().y + 1, tiles.roundingMode == Imf::ROUND_UP);
    if (tiles.mode != Imf::RIPMAP_LEVELS) {
        size_t count = tiles.mode == Imf::ONE_LEVEL ? 1 : std::max(widths.size(), heights.size());
        widths.resize(count, 1);
        heights.resize(count, 1);
    }

    std::vector<Level> levels;
    Imath::V2i64 chunk = chunk_size(header);
    uint64_t first_chunk = 0;
    for (int y = 0; y < static_cast<int>(heights.size()); y++)
        for (int x = 0; x < static_cast<int>(widths.size()); x++) {
            if (x != y && tiles.mode != Imf::RIPMAP_LEVELS)
                continue;
            Imath::V2i last(widths[x] - 1, heights[y] - 1);
            uint64_t count = (last.x / chunk.x + 1) * (last.y / chunk.y + 1);
            levels.push_back({x, y, {whole.min, whole.min + last}, first_chunk, count});
            first_chunk += count;
        }
    return levels;
}

} // namespace pxf::exr
