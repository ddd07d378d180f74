/* Three things that OpenEXR takes on trust: the sizes of attributes, for which it allocates; that
 * the chunks which it is not asked for are there; and that a chunk holds as many pixels as the
 * header says, without which it hands over whatever was in its buffer. */
#include <ImfVersion.h>

#include <algorithm>
#include <string>

#include "io/exr/exr.hpp"

namespace pxf::exr
{
namespace
{

template <typename Number> Number take(pxf_cursor &cursor)
{
    Number number;
    check(pxf_cursor_read(&cursor, &number, sizeof number));
    return number;
}

template <typename Number> Number read_at(pxf_file *file, uint64_t offset)
{
    Number number;
    check(pxf_source_read(&file->source, offset, &number, sizeof number));
    return number;
}

pxf_cursor cursor_at(pxf_source *source, uint64_t offset)
{
    pxf_cursor cursor{};
    cursor.source = source;
    cursor.base = offset;
    return cursor;
}

/* An empty name ends a list. OpenEXR refuses one that is too long, so its end is left out. */
std::string take_name(pxf_cursor &cursor)
{
    std::string name;
    while (char letter = take<char>(cursor))
        if (name.size() < Imf::Name::SIZE)
            name += letter;
    return name;
}

/* Returns false for a header with no attributes, which ends the list of parts. */
bool skip_header(pxf_cursor &cursor)
{
    bool any = false;
    for (; !take_name(cursor).empty(); any = true) {
        std::string type = take_name(cursor);
        auto size = take<uint32_t>(cursor);
        check(pxf_source_require(cursor.source, pxf_cursor_tell(&cursor), size));
        if (size <= INT32_MAX) /* OpenEXR refuses the others */
            check_attribute(cursor.source, type.c_str(), pxf_cursor_tell(&cursor),
                            static_cast<int>(size));
        pxf_cursor_seek(&cursor, pxf_cursor_tell(&cursor) + size);
    }
    return any;
}

/* The chunks of a level, row by row. */
struct Grid {
    Grid(const Imf::Header &header, const Level &level)
        : window(level.window), width(chunk_size(header).x), height(chunk_size(header).y),
          columns(window.size().x / width + 1), first(static_cast<int64_t>(level.first_chunk)),
          count(static_cast<int64_t>(level.chunk_count))
    {
    }

    Imath::Box2i box(int64_t index) const
    {
        int64_t x = window.min.x + index % columns * width;
        int64_t y = window.min.y + index / columns * height;
        return {Imath::V2i(x, y), Imath::V2i(std::min<int64_t>(x + width - 1, window.max.x),
                                             std::min<int64_t>(y + height - 1, window.max.y))};
    }

    Imath::Box2i window;
    int64_t width, height, columns, first, count;
};

/* Where each part's table of chunks begins, and then where they all end. */
std::vector<uint64_t> find_tables(pxf_file *file)
{
    const Imf::MultiPartInputFile &input = state_of(file).readers[0]->file;
    std::vector<uint64_t> tables{state_of(file).headers_end};
    for (int part = 0; part < input.parts(); part++) {
        const Level &last = state_of(file).parts[part].levels.back();
        uint64_t count = last.first_chunk + last.chunk_count;
        if (count > INT32_MAX ||
            (input.parts() > 1 && static_cast<int>(count) != input.header(part).chunkCount()))
            check(PXF_BAD("corrupt EXR: the number of chunks does not suit the data window"));
        tables.push_back(tables.back() + count * sizeof(uint64_t));
    }
    return tables;
}

/* The data of the chunk at `offset`. Throws unless the file holds it. */
Span chunk_at(pxf_file *file, int part, uint64_t offset)
{
    const Imf::MultiPartInputFile &input = state_of(file).readers[0]->file;
    check(pxf_source_require(&file->source, offset, 1));
    offset += Imf::isMultiPart(input.version()) ? 4 : 0; /* the part's number */
    offset += is_tiled(input.header(part)) ? 16 : 4;     /* the tile, or the first row */
    Span data{offset + 4, read_at<uint32_t>(file, offset)};
    if (file->info.parts[part].deep) /* the sizes of the counts, of the samples, and unpacked */
        data = {offset + 24, read_at<uint64_t>(file, offset) + read_at<uint64_t>(file, offset + 8)};
    check(pxf_source_require(&file->source, data.offset, data.size));
    return data;
}

uint64_t offset_of(pxf_file *file, int part, int64_t index)
{
    return read_at<uint64_t>(file, state_of(file).tables[part] + index * sizeof(uint64_t));
}

Span check_chunk(pxf_file *file, int part, const Grid &grid, int64_t index)
{
    const Imf::MultiPartInputFile &input = state_of(file).readers[0]->file;
    const Imf::Header &header = input.header(part);
    Span data = chunk_at(file, part, offset_of(file, part, grid.first + index));
    if (!holds_pixels(&file->source, data, header, grid.box(index)))
        check(PXF_BAD("corrupt EXR: a chunk does not hold the pixels that the header gives"));
    /* From one chunk of rows to the next, OpenEXR reads on without a look at the table. */
    int64_t next = index + (header.lineOrder() == Imf::INCREASING_Y ? 1 : -1);
    if (!Imf::isMultiPart(input.version()) && !is_tiled(header) && next >= 0 && next < grid.count &&
        offset_of(file, part, next) != data.offset + data.size)
        check(PXF_BAD("corrupt EXR: a chunk does not end where the next begins"));
    return data;
}

} // namespace

uint64_t check_headers(pxf_source *source)
{
    pxf_cursor cursor = cursor_at(source, 4);
    bool several = Imf::isMultiPart(take<int32_t>(cursor));
    bool more = true;
    while (more)
        more = skip_header(cursor) && several;
    return pxf_cursor_tell(&cursor);
}

void check_whole(pxf_file *file)
{
    State &state = state_of(file);
    if (!state.tables.empty())
        return;
    std::vector<uint64_t> tables = find_tables(file);
    uint64_t size;
    check(pxf_source_size(&file->source, &size));
    pxf_cursor cursor = cursor_at(&file->source, state.headers_end);
    uint64_t first = size;
    for (int part = 0; part < state.readers[0]->file.parts(); part++) {
        uint64_t last = 0;
        while (pxf_cursor_tell(&cursor) < tables[part + 1]) {
            auto offset = take<uint64_t>(cursor);
            if (offset < tables.back()) /* a writer fills in the tables last */
                check(PXF_BAD("the file is cut off or still being written: a chunk is missing"));
            first = std::min(first, offset);
            last = std::max(last, offset);
        }
        chunk_at(file, part, last);
    }
    /* A gap before the chunks may be padding, but not more of a table. */
    if (auto next = take<uint64_t>(cursor);
        first > tables.back() && next > tables.back() && next < size)
        check(PXF_BAD("corrupt EXR: there are more chunks than the header gives"));
    state.tables = std::move(tables);
}

/* A wrong window or channel list shows in the bottom right chunk. */
void check_level(pxf_file *file, int part, const Level &level)
{
    Grid grid(state_of(file).readers[0]->file.header(part), level);
    check_chunk(file, part, grid, grid.count - 1);
}

/* The compressions after ZIP always fill OpenEXR's buffer. ZIP has checksums against accidents, and
 * measuring it doubles the work. So that stops once a chunk of full size has gone through the
 * buffer: after that, a short one can show only this image's own pixels. */
bool check_rows(pxf_file *file, int part, const Level &level, int64_t first, int64_t count)
{
    const Imf::Header &header = state_of(file).readers[0]->file.header(part);
    if (header.compression() > Imf::ZIP_COMPRESSION)
        return false;
    Grid grid(header, level);
    uint64_t full = bytes_in(header, grid.box(0));
    int64_t end = std::min(grid.count, (first + count) / grid.height * grid.columns);
    bool filled = false;
    for (int64_t index = first / grid.height * grid.columns; index < end; index++)
        filled |= check_chunk(file, part, grid, index).size < full &&
                  bytes_in(header, grid.box(index)) == full;
    return !filled || header.compression() <= Imf::RLE_COMPRESSION;
}

} // namespace pxf::exr
