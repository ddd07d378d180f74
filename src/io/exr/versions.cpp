/* From version 3.3, OpenEXR's C++ library reads through its C core, which prints its complaints
 * and reads ahead. Either way it gets no threads, and must not guess at a damaged table of chunks.
 */
#include <ImfVersion.h>
#include <OpenEXRConfig.h>

#include "io/exr/exr.hpp"

namespace pxf::exr
{

#if OPENEXR_VERSION_MAJOR > 3 || OPENEXR_VERSION_MINOR >= 3

namespace
{

int64_t read_at(exr_const_context_t, void *source, void *out, uint64_t size, uint64_t offset,
                exr_stream_error_func_ptr_t)
{
    size_t got;
    pxf_status status =
        pxf_source_read_some(static_cast<pxf_source *>(source), offset, out, size, &got);
    return status == PXF_OK ? static_cast<int64_t>(got) : -1;
}

} // namespace

Reader::Reader(pxf_source *source)
    : file("EXR",
           Imf::ContextInitializer()
               .setCustomInputIO(source, read_at, nullptr, nullptr)
               .setErrorHandler([](exr_const_context_t, exr_result_t, const char *) {})
               .disableChunkReconstruction(true),
           0)
{
}

int rows_in_chunk(Imf::Compression compression)
{
    return Imf::getCompressionNumScanlines(compression);
}

/* The C core checks this itself. */
void check_attribute(pxf_source *, const char *, uint64_t, int)
{
}

#else

namespace
{

class Stream : public Imf::IStream
{
  public:
    explicit Stream(pxf_source *source) : Imf::IStream("")
    {
        cursor.source = source;
    }
    bool read(char *out, int size) override
    {
        check(size < 0 ? PXF_BAD("corrupt EXR: a size is negative")
                       : pxf_cursor_read(&cursor, out, size));
        return true;
    }
    uint64_t tellg() override
    {
        return pxf_cursor_tell(&cursor);
    }
    void seekg(uint64_t offset) override
    {
        pxf_cursor_seek(&cursor, offset);
    }

  private:
    pxf_cursor cursor{};
};

} // namespace

Reader::Reader(pxf_source *source) : stream(new Stream(source)), file(*stream, 0, false)
{
}

int rows_in_chunk(Imf::Compression compression)
{
    if (compression <= Imf::ZIPS_COMPRESSION)
        return 1;
    if (compression == Imf::ZIP_COMPRESSION || compression == Imf::PXR24_COMPRESSION)
        return 16;
    return compression == Imf::DWAB_COMPRESSION ? 256 : 32;
}

/* It reads a value by its type, and goes on from wherever that ends. It would then meet attributes
 * whose sizes nobody has checked. */
void check_attribute(pxf_source *source, const char *type, uint64_t offset, int size)
{
    Imf::staticInitialize();
    if (!Imf::Attribute::knownType(type))
        return;
    Stream stream(source);
    stream.seekg(offset);
    std::unique_ptr<Imf::Attribute> attribute(Imf::Attribute::newAttribute(type));
    attribute->readValueFrom(stream, size, Imf::EXR_VERSION);
    if (stream.tellg() != offset + size)
        check(PXF_BAD("corrupt EXR: an attribute's size does not suit its type"));
}

#endif

} // namespace pxf::exr
