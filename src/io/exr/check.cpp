/* Three things that OpenEXR takes on trust: the sizes of attributes, for which it allocates; that
 * the chunks which it is not asked for are there; and that a chunk holds as many pixels as the
 * header says, without which it hands over whatever was in its buffer. */
#include <ImfPartType.h>
#include <ImfTileDescription.h>
#include <ImfVersion.h>
#include <zlib.h>

#include <algorithm>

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

pxf_cursor cursor_at(pxf_source *source, uint64_t offset)
{
    pxf_cursor cursor{};
    cursor.source = source;
    cursor.base = offset;
    return cursor;
}

/* Returns false for an empty name, which ends a list. */
bool skip_name(pxf_cursor &cursor)
{
    bool any = false;
    while (take<char>(cursor))
        any = true;
    return any;
}

/* Returns false for a header with no attributes, which ends the list of parts. */
bool skip_header(pxf_cursor &cursor)
{
    bool any = false;
    for (; skip_name(cursor); any = true) {
        skip_name(cursor); /* of the type */
        auto size = take<uint32_t>(cursor);
        check(pxf_source_require(cursor.source, pxf_cursor_tell(&cursor), size));
        pxf_cursor_seek(&cursor, pxf_cursor_tell(&cursor) + size);
    }
    return any;
}

bool is_tiled(const Imf::Header &header)
{
    return header.type() == Imf::TILEDIMAGE || header.type() == Imf::DEEPTILE;
}

/* The offset at which a part's table of chunks begins; past the last part, where they all end. */
uint64_t table_of(const State &state, int part)
{
    const Reader &reader = *state.readers[0];
    if (part == reader.file.parts())
        return reader.tables_end;
    uint64_t offset = state.headers_end;
    for (int i = 0; i < part; i++)
        offset += sizeof(uint64_t) * reader.file.header(i).chunkCount();
    return offset;
}

struct Span {
    uint64_t offset, size;
};

/* The data of the chunk at `offset`. Throws unless the file holds it. */
Span chunk_at(pxf_file *file, int part, uint64_t offset)
{
    const Imf::MultiPartInputFile &input = state_of(file).readers[0]->file;
    check(pxf_source_require(&file->source, offset, 1));
    offset += Imf::isMultiPart(input.version()) ? 4 : 0; /* the part's number */
    offset += is_tiled(input.header(part)) ? 16 : 4;     /* the tile, or the first row */
    pxf_cursor cursor = cursor_at(&file->source, offset);
    uint64_t size;
    if (file->info.parts[part].deep) {
        size = take<uint64_t>(cursor); /* counts of samples */
        size += take<uint64_t>(cursor);
        take<uint64_t>(cursor); /* the size once unpacked */
    } else {
        size = take<uint32_t>(cursor);
    }
    check(pxf_source_require(&file->source, pxf_cursor_tell(&cursor), size));
    return {pxf_cursor_tell(&cursor), size};
}

/* The bytes that the header gives the pixels in a box. */
uint64_t bytes_in(const Imf::Header &header, const Imath::Box2i &box)
{
    uint64_t bytes = 0;
    for (auto each = header.channels().begin(); each != header.channels().end(); ++each) {
        const Imf::Channel &channel = each.channel();
        uint64_t rows = 0;
        for (int y = box.min.y; y <= box.max.y; y++)
            rows += y % channel.ySampling == 0;
        uint64_t columns = (box.size().x + 1) / channel.xSampling;
        bytes += rows * columns * (channel.type == Imf::HALF ? 2 : 4);
    }
    return bytes;
}

uint64_t inflated_size(std::vector<Bytef> &packed)
{
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK)
        throw std::bad_alloc();
    stream.next_in = packed.data();
    stream.avail_in = packed.size();
    int result = Z_OK;
    for (Bytef discard[16384]; result == Z_OK; result = inflate(&stream, Z_NO_FLUSH)) {
        stream.next_out = discard;
        stream.avail_out = sizeof discard;
    }
    inflateEnd(&stream);
    if (result == Z_MEM_ERROR)
        throw std::bad_alloc();
    return stream.total_out;
}

uint64_t run_length_size(const std::vector<Bytef> &packed)
{
    uint64_t size = 0;
    for (size_t i = 0; i < packed.size();) {
        int literals = packed[i] < 128 ? 0 : 256 - packed[i];
        size += literals ? literals : packed[i] + 1;
        i += literals ? 1 + literals : 2;
    }
    return size;
}

uint64_t unpacked_size(pxf_source *source, Span chunk, Imf::Compression compression)
{
    std::vector<Bytef> packed(chunk.size);
    check(pxf_source_read(source, chunk.offset, packed.data(), packed.size()));
    return compression == Imf::RLE_COMPRESSION ? run_length_size(packed) : inflated_size(packed);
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
    if (state.whole)
        return;
    uint64_t size;
    check(pxf_source_size(&file->source, &size));
    pxf_cursor cursor = cursor_at(&file->source, state.headers_end);
    for (int part = 0; part < state.readers[0]->file.parts(); part++) {
        uint64_t last = 0;
        for (uint64_t end = table_of(state, part + 1); pxf_cursor_tell(&cursor) < end;) {
            auto offset = take<uint64_t>(cursor);
            if (offset < state.readers[0]->tables_end) /* a writer fills in the tables last */
                check(PXF_BAD("the file is cut off or still being written: a chunk is missing"));
            last = std::max(last, offset);
        }
        chunk_at(file, part, last);
    }
    state.whole = true;
}

/* A wrong window or channel list shows in the bottom right chunk. The other compressions work from
 * the header's sizes, and fail by themselves; only PIZ lets a window that is too wide pass. */
void check_part(pxf_file *file, int part)
{
    const State &state = state_of(file);
    const Imf::Header &header = state.readers[0]->file.header(part);
    Imf::Compression compression = header.compression();
    if (compression > Imf::ZIP_COMPRESSION)
        return;
    Imath::Box2i corner = header.dataWindow();
    int64_t width = corner.size().x + 1,
            height = compression == Imf::ZIP_COMPRESSION ? zip_rows : 1;
    if (is_tiled(header)) {
        width = header.tileDescription().xSize;
        height = header.tileDescription().ySize;
    }
    int64_t column = corner.size().x / width, row = corner.size().y / height;
    corner.min.x += column * width;
    corner.min.y += row * height;

    uint64_t offset, index = (row + 1) * (column + 1) - 1;
    check(pxf_source_read(&file->source, table_of(state, part) + index * sizeof offset, &offset,
                          sizeof offset));
    Span chunk = chunk_at(file, part, offset);
    uint64_t expected = bytes_in(header, corner);
    if (chunk.size != expected && (compression == Imf::NO_COMPRESSION ||
                                   unpacked_size(&file->source, chunk, compression) != expected))
        check(PXF_BAD("corrupt EXR: a chunk does not hold the pixels that the header gives"));
}

} // namespace pxf::exr
