/* Writing EXR: one part, in scan lines, with a compression that loses nothing. */
#include <ImfFrameBuffer.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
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
        if (!pxf_sink_write(sink, data, size))
            throw Failure(PXF_IO_ERROR);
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
    Output output(sink);
    Imf::OutputFile file(output, header, 0);
    file.setFrameBuffer(frame);
    int rows = rows_in_chunk(header.compression());
    for (int32_t left = image.height; left > 0; left -= rows) {
        uint64_t before = sink->size;
        file.writePixels(std::min(left, rows));
        /* If the compressor cannot allocate, OpenEXR drops the chunk and says nothing. */
        if (sink->size == before)
            throw std::bad_alloc();
    }
}

} // namespace pxf::exr
