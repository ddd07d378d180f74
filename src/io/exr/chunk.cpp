/* How much a chunk holds, found without keeping its pixels. OpenEXR pads a chunk that is too short
 * for its header, or drops the rest of one that is too long, and says nothing. */
#include <endian.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "io/exr/exr.hpp"

namespace pxf::exr
{
namespace
{

/* The columns and rows that a channel has in a box. */
Imath::V2i64 samples_in(const Imf::Channel &channel, const Imath::Box2i &box)
{
    int64_t rows = 0;
    for (int y = box.min.y; y <= box.max.y; y++)
        rows += y % channel.ySampling == 0;
    return {(box.size().x + 1) / channel.xSampling, rows};
}

bool inflates_to(const std::vector<uint8_t> &packed, uint64_t size)
{
    constexpr uint64_t best_ratio = 1032;
    if (size / best_ratio > packed.size())
        return false;
    std::unique_ptr<uint8_t[]> room(new uint8_t[size]);
    libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        throw std::bad_alloc();
    auto result = libdeflate_zlib_decompress(inflater, packed.data(), packed.size(), room.get(),
                                             size, nullptr);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS;
}

uint64_t run_length_size(const std::vector<uint8_t> &packed)
{
    uint64_t size = 0;
    for (size_t i = 0; i < packed.size();) {
        int literals = packed[i] < 128 ? 0 : 256 - packed[i];
        size += literals ? literals : packed[i] + 1;
        i += literals ? 1 + literals : 2;
    }
    return size;
}

/* Bits, highest first. Past the end they are 0. */
class Bits
{
  public:
    explicit Bits(std::vector<uint8_t> bytes) : end(8 * bytes.size()), padded(std::move(bytes))
    {
        padded.resize(padded.size() + sizeof(uint64_t));
    }

    /* The next 57 bits or more, at the top. */
    uint64_t peek() const
    {
        uint64_t word;
        std::memcpy(&word, &padded[std::min(position, end) / 8], sizeof word);
        return be64toh(word) << position % 8;
    }

    uint32_t take(int count)
    {
        uint64_t bits = peek() >> (64 - count);
        position += count;
        return bits;
    }

    uint32_t take_little_endian(int count)
    {
        return be32toh(take(count) << (32 - count));
    }

    uint64_t position = 0;
    const uint64_t end;

  private:
    std::vector<uint8_t> padded;
};

/* PIZ's canonical Huffman code, as far as it takes to step over symbols. Longer codes are lower
 * numbers, and codes of one length are in the order of their symbols. */
class Huffman
{
  public:
    /* Reads the lengths of the codes. The last symbol stands for a run. */
    Huffman(Bits &bits, int64_t symbols)
    {
        std::array<uint64_t, longest + 1> counts{};
        while (symbols > 0 && bits.position < bits.end) {
            uint32_t length = bits.take(6);
            if (length > longest) { /* symbols with no code */
                symbols -= length == 63 ? bits.take(8) + 6 : length - 57;
            } else {
                counts[run_length = length]++;
                symbols--;
            }
        }
        uint64_t code = 0;
        for (int length = longest; length > 0; length--) {
            lowest[length] = counts[length] ? code << (64 - length) : UINT64_MAX;
            run_code = length == run_length ? code + counts[length] - 1 : run_code;
            code = (code + counts[length]) / 2;
        }
        for (uint64_t prefix = 0; prefix < shortest.size(); prefix++)
            shortest[prefix] = length_of(((prefix + 1) << (64 - prefix_bits)) - 2, 1);
    }

    /* Steps over a code, and returns the number of symbols that it stands for. */
    uint32_t step(Bits &bits) const
    {
        uint64_t window = bits.peek() & ~uint64_t{1}; /* below the mark of an unused length */
        int length = length_of(window, shortest[window >> (64 - prefix_bits)]);
        bits.position += length;
        return length == run_length && window >> (64 - length) == run_code ? bits.take(8) : 1;
    }

  private:
    int length_of(uint64_t window, int length) const
    {
        while (length < longest && window < lowest[length])
            length++;
        return length;
    }

    static constexpr int longest = 58, prefix_bits = 10;
    std::array<uint64_t, longest + 1> lowest{}; /* the first code of each length, at the top */
    std::array<uint8_t, 1 << prefix_bits> shortest{}; /* the least length, given the first bits */
    int run_length = 0;
    uint64_t run_code = 0;
};

/* A bitmap of the values in use, then Huffman codes, each symbol of which is two bytes. */
uint64_t piz_size(Bits bits)
{
    uint64_t bitmap_first = bits.take_little_endian(16), bitmap_last = bits.take_little_endian(16);
    bits.position += bitmap_first <= bitmap_last ? 8 * (bitmap_last - bitmap_first + 1) : 0;
    std::array<uint32_t, 6> words;
    for (uint32_t &word : words)
        word = bits.take_little_endian(32);
    [[maybe_unused]] auto [size, first_symbol, last_symbol, table_size, code_bits, spare] = words;

    Huffman code(bits, int64_t{last_symbol} - first_symbol + 1);
    bits.position = (bits.position + 7) / 8 * 8;
    uint64_t symbols = 0;
    for (uint64_t end = std::min(bits.position + code_bits, bits.end); bits.position < end;)
        symbols += code.step(bits);
    return 2 * symbols;
}

/* B44 keeps each 4x4 block of halves in 14 bytes, or in 3 if it is flat, and other types whole. */
bool b44_holds(const std::vector<uint8_t> &packed, const Imf::Header &header,
               const Imath::Box2i &box)
{
    constexpr int flat = 13 << 2; /* and up, in a block's third byte */
    uint64_t at = 0;
    for (auto each = header.channels().begin(); each != header.channels().end(); ++each) {
        Imath::V2i64 samples = samples_in(each.channel(), box);
        if (each.channel().type != Imf::HALF) {
            at += samples.x * samples.y * 4;
            continue;
        }
        for (int64_t blocks = (samples.x + 3) / 4 * ((samples.y + 3) / 4); blocks > 0; blocks--) {
            if (at + 3 > packed.size())
                return false;
            at += packed[at + 2] >= flat ? 3 : 14;
        }
    }
    return at == packed.size();
}

/* DWA says how many bytes it keeps whole, and has a mean for each 8x8 block of the other channels,
 * whose samples are of 2 or 4 bytes. */
bool dwa_holds(const std::vector<uint8_t> &packed, const Imf::Header &header,
               const Imath::Box2i &box)
{
    for (auto each = header.channels().begin(); each != header.channels().end(); ++each)
        if (each.channel().xSampling > 1 || each.channel().ySampling > 1)
            return true; /* it takes the chunk's own rules to tell which channels have blocks */
    enum { deflated_bytes = 1, run_bytes = 7, means = 9, count };
    std::array<uint64_t, count> sizes{};
    std::copy_n(packed.begin(), std::min(packed.size(), sizeof sizes),
                reinterpret_cast<uint8_t *>(sizes.data()));
    uint64_t pixels = (box.size().x + uint64_t{1}) * (box.size().y + 1);
    uint64_t blocks = (box.size().x / 8 + uint64_t{1}) * (box.size().y / 8 + 1);
    uint64_t rest = bytes_in(header, box) - sizes[deflated_bytes] - sizes[run_bytes];
    uint64_t lossy = sizes[means] / blocks;
    return sizes[means] % blocks == 0 && rest % pixels == 0 && rest / pixels >= 2 * lossy &&
           rest / pixels <= 4 * lossy;
}

} // namespace

uint64_t bytes_in(const Imf::Header &header, const Imath::Box2i &box, int float_bytes)
{
    uint64_t bytes = 0;
    for (auto each = header.channels().begin(); each != header.channels().end(); ++each) {
        Imath::V2i64 samples = samples_in(each.channel(), box);
        int size = each.channel().type == Imf::HALF ? 2 : 4;
        bytes += samples.x * samples.y * (each.channel().type == Imf::FLOAT ? float_bytes : size);
    }
    return bytes;
}

bool holds_pixels(pxf_source *source, Span data, const Imf::Header &header, const Imath::Box2i &box)
{
    uint64_t bytes = bytes_in(header, box);
    if (data.size >= bytes || header.compression() == Imf::NO_COMPRESSION)
        return data.size == bytes; /* a chunk that would not shrink is stored as it is */
    std::vector<uint8_t> packed(data.size);
    check(pxf_source_read(source, data.offset, packed.data(), packed.size()));
    switch (header.compression()) {
    case Imf::RLE_COMPRESSION:
        return run_length_size(packed) == bytes;
    case Imf::ZIPS_COMPRESSION:
    case Imf::ZIP_COMPRESSION:
        return inflates_to(packed, bytes);
    case Imf::PIZ_COMPRESSION:
        return piz_size(Bits(std::move(packed))) == bytes;
    case Imf::PXR24_COMPRESSION:
        return inflates_to(packed, bytes_in(header, box, 3));
    case Imf::B44_COMPRESSION:
    case Imf::B44A_COMPRESSION:
        return b44_holds(packed, header, box);
    case Imf::DWAA_COMPRESSION:
    case Imf::DWAB_COMPRESSION:
        return dwa_holds(packed, header, box);
    default: /* a later one, which states its size to its own decoder */
        return true;
    }
}

} // namespace pxf::exr
