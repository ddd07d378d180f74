/* Writing EXR: one part, in scan lines, with a compression that loses nothing. */
#include <ImfFrameBuffer.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "io/exr/exr.hpp"

namespace pxf::exr
{
namespace
{

class Output : public Imf::OStream
{
  public:
    explicit Output(pxf_sink *to) : Imf::OStream(""), sink(to)
    {
    }
    void write(const char *data, int size) override
    {
        pxf_sink_write(sink, data, size);
        check(pxf_sink_status(sink));
    }
    uint64_t tellp() override
    {
        return sink->position;
    }
    void seekp(uint64_t offset) override
    {
        sink->position = offset;
    }

  private:
    pxf_sink *sink;
};

Imath::Box2i box_of(const pxf_window *window, const Imath::Box2i &fallback)
{
    return window ? Imath::Box2i({window->x_min, window->y_min}, {window->x_max, window->y_max})
                  : fallback;
}

/* All but those that describe the old pixels, or that the image's meta has taken over. */
void copy_attributes(const Imf::Header &old, Imf::Header &header)
{
    static const char *const own[] = {"channels",   "chromaticities",   "chunkCount", "compression",
                                      "dataWindow", "displayWindow",    "lineOrder",  "preview",
                                      "tiles",      "pixelAspectRatio", "type",       "version"};
    for (auto each = old.begin(); each != old.end(); ++each) {
        auto same = [&](const char *name) { return std::strcmp(name, each.name()) == 0; };
        if (std::none_of(std::begin(own), std::end(own), same))
            header.insert(each.name(), each.attribute());
    }
    if (old.compression() <= Imf::PIZ_COMPRESSION) /* the later ones are lossy */
        header.compression() = old.compression();
}

void add_meta(const pxf_meta &meta, Imf::Header &header)
{
    if (meta.pixel_aspect != 0)
        header.pixelAspectRatio() = static_cast<float>(meta.pixel_aspect);
    if (const float *xy = meta.chromaticities)
        Imf::addChromaticities(header,
                               {{xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}, {xy[6], xy[7]}});
}

Imf::Header header_for(const pxf_image &image, pxf_save_params params, const pxf_file *old)
{
    if (old && !params.data_window && pxf_keeps_size(old, &image)) {
        params.data_window = &old->parts->data_window;
        if (!params.display_window)
            params.display_window = &old->parts->display_window;
    }
    Imath::Box2i data = box_of(params.data_window, {{0, 0}, {image.width - 1, image.height - 1}});
    if (int64_t{data.max.x} - data.min.x + 1 != image.width ||
        int64_t{data.max.y} - data.min.y + 1 != image.height)
        check(
            PXF_REFUSE("data_window is not of the image's size, %dx%d", image.width, image.height));
    Imf::Header header(box_of(params.display_window, data), data);
    if (old)
        copy_attributes(state_of(old).readers[0]->file.header(0), header);
    add_meta(image.meta, header);
    /* OpenEXR writes a chunk of more than 2^31 bytes, or tries to, but never reads one. */
    int64_t row_bytes = image.width * image.x_stride;
    if (row_bytes > INT32_MAX)
        check(pxf_fail(PXF_TOO_LARGE, "EXR cannot hold a row of 2 GiB or more: write TIFF or NPY"));
    if (row_bytes * rows_in_chunk(header.compression()) > INT32_MAX)
        header.compression() = Imf::ZIPS_COMPRESSION;
    return header;
}

const char *name_for(const pxf_image &image, const pxf_save_params &params, int32_t channel,
                     pxf_numbered_name *room)
{
    const char *name = pxf_saved_name(&image, &params, channel, room);
    if (!name || !*name || std::strlen(name) > Imf::Name::MAX_LENGTH)
        check(PXF_REFUSE("names[%d] must have from 1 to %d bytes", channel, Imf::Name::MAX_LENGTH));
    return name;
}

/* An OutputFile belongs to one thread. So each band is encoded as a file of its own, in memory, and
 * its chunks, which know their rows, move behind the header of the real one. */
class Encoder
{
  public:
    Encoder(pxf_sink *to, const Imf::Header &whole, const Imf::FrameBuffer &pixels)
        : sink(to), header(whole), frame(pixels), bands(header, header.dataWindow()),
          chunk_rows(rows_in_chunk(header.compression()))
    {
    }

    void run(int64_t samples, int threads)
    {
        {
            Output output(sink);
            Imf::OutputFile empty(output, header, 0);
        }
        uint64_t table = sink->size - table_size(header.dataWindow());
        bands.share(pxf_threads_for(bands.count, samples, threads), true,
                    [&](pxf_tasks *tasks, int) { work(tasks); });
        sink->position = table;
        pxf_sink_write(sink, offsets.data(), offsets.size() * sizeof(uint64_t));
    }

  private:
    struct Band {
        ~Band()
        {
            std::free(file.bytes);
        }
        pxf_sink file{-1, nullptr, 0, 0, 0, 0};
        uint64_t table = 0, chunks = 0; /* where they begin in it */
    };

    uint64_t table_size(const Imath::Box2i &box) const
    {
        return (box.size().y / chunk_rows + 1) * sizeof(uint64_t);
    }

    std::unique_ptr<Band> encode(const Imath::Box2i &box) const
    {
        Imf::Header own(box, box);
        own.channels() = header.channels();
        own.compression() = header.compression();
        own.zipCompressionLevel() = PXF_DEFLATE_LEVEL;
        auto band = std::make_unique<Band>();
        Output output(&band->file);
        Imf::OutputFile file(output, own, 0);
        band->chunks = band->file.size;
        band->table = band->chunks - table_size(box);
        file.setFrameBuffer(frame);
        for (int left = box.size().y + 1; left > 0; left -= chunk_rows) {
            uint64_t before = band->file.size;
            file.writePixels(std::min(left, chunk_rows));
            /* If the compressor cannot allocate, OpenEXR drops the chunk and says nothing. */
            if (band->file.size == before)
                throw std::bad_alloc();
        }
        return band;
    }

    void work(pxf_tasks *tasks)
    {
        for (int64_t index; pxf_take_task(tasks, &index); pxf_end_turn(tasks)) {
            std::unique_ptr<Band> band = encode(bands.box(index));
            if (pxf_await_turn(tasks, index))
                append(*band);
        }
    }

    void append(const Band &band)
    {
        for (uint64_t at = band.table, offset; at < band.chunks; at += sizeof offset) {
            std::memcpy(&offset, band.file.bytes + at, sizeof offset);
            offsets.push_back(offset - band.chunks + sink->size);
        }
        sink->position = sink->size;
        pxf_sink_write(sink, band.file.bytes + band.chunks, band.file.size - band.chunks);
        check(pxf_sink_status(sink));
    }

    pxf_sink *sink;
    const Imf::Header &header;
    const Imf::FrameBuffer &frame;
    Bands bands;
    int chunk_rows;
    std::vector<uint64_t> offsets;
};

} // namespace

void write(pxf_sink *sink, const pxf_image &image, const pxf_save_params &params,
           const pxf_file *old)
{
    Imf::Header header = header_for(image, params, old);
    Imf::PixelType type = image.type == PXF_F16 ? Imf::HALF : Imf::FLOAT;
    if (image.type == PXF_U32)
        type = Imf::UINT;

    Imf::FrameBuffer frame;
    for (int32_t channel = 0; channel < image.channels; channel++) {
        pxf_numbered_name room;
        const char *name = name_for(image, params, channel, &room);
        if (header.channels().findChannel(name))
            check(PXF_REFUSE("two channels are named '%s'", name));
        header.channels().insert(name, Imf::Channel(type));
        Imf::Slice slice = Imf::Slice::Make(type, pxf_image_at(&image, 0, 0, channel, 0),
                                            header.dataWindow(), image.x_stride, image.y_stride);
        frame.insert(name, slice);
    }
    int64_t samples = int64_t{image.width} * image.height * image.channels;
    Encoder(sink, header, frame).run(samples, pxf_device_threads(image.device));
}

} // namespace pxf::exr
