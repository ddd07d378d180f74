/* Decoding channels of an EXR part, straight into their image. Each thread has its own reader. */
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaYca.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledInputPart.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "io/exr/exr.hpp"

namespace pxf::exr
{
namespace
{

/* A stored channel, and the image of one channel that takes it. */
struct Plane {
    const char *name;
    Imf::Channel stored;
    pxf_image image;
};

Plane plane_of(const Imf::Header &header, const char *name, const pxf_image &image, size_t channel)
{
    Plane plane{name, header.channels()[name], {}};
    check(pxf_view_channels(&image, static_cast<int32_t>(channel), 1, &plane.image));
    return plane;
}

/* OpenEXR has no f64, so those samples arrive in the first half of their place. */
Imf::PixelType arriving_type(const Plane &plane)
{
    if (plane.stored.type == Imf::UINT && plane.image.type != PXF_F32)
        return Imf::UINT;
    return plane.image.type == PXF_F16 ? Imf::HALF : Imf::FLOAT;
}

template <typename Sample> void widen(const pxf_image &image)
{
    for (int32_t y = 0; y < image.height; y++)
        for (int32_t x = 0; x < image.width; x++) {
            Sample narrow;
            std::memcpy(&narrow, pxf_image_at(&image, x, y, 0, 0), sizeof narrow);
            double wide = narrow;
            std::memcpy(pxf_image_at(&image, x, y, 0, 0), &wide, sizeof wide);
        }
}

/* A subsampled channel arrives in the top left pixel of each block. */
void fill_blocks(const pxf_image &image, int across, int down)
{
    size_t size = pxf_type_size(image.type);
    for (int32_t y = 0; y < image.height; y++)
        for (int32_t x = 0; x < image.width; x++)
            std::memmove(pxf_image_at(&image, x, y, 0, 0),
                         pxf_image_at(&image, x - x % across, y - y % down, 0, 0), size);
}

void finish(const Plane &plane)
{
    if (plane.stored.xSampling > 1 || plane.stored.ySampling > 1)
        fill_blocks(plane.image, plane.stored.xSampling, plane.stored.ySampling);
    if (plane.image.type == PXF_F64)
        (arriving_type(plane) == Imf::UINT ? widen<uint32_t> : widen<float>)(plane.image);
}

class Decoder
{
  public:
    Decoder(pxf_file *from, int index, const Level &picked, const std::vector<Plane> &planes)
        : file(from), part(index), level(picked),
          header(state_of(from).readers[0]->file.header(index)), bands(header, level.window)
    {
        for (const Plane &plane : planes) {
            const pxf_image &image = plane.image;
            int across = plane.stored.xSampling, down = plane.stored.ySampling;
            frame.insert(plane.name,
                         Imf::Slice::Make(arriving_type(plane), pxf_image_at(&image, 0, 0, 0, 0),
                                          level.window, image.x_stride * across,
                                          image.y_stride * down, across, down));
            samples += int64_t{image.width} * image.height;
        }
    }

    void run()
    {
        int count = pxf_threads_for(bands.count, samples, file->threads);
        auto &readers = state_of(file).readers;
        readers.resize(std::max<size_t>(readers.size(), count));
        bands.share(count, false,
                    [&](pxf_tasks *tasks, int thread) { work(tasks, readers[thread]); });
    }

  private:
    void work(pxf_tasks *tasks, std::unique_ptr<Reader> &reader)
    {
        if (!reader)
            reader = std::make_unique<Reader>(&file->source);
        if (reader->file.header(part).dataWindow() != header.dataWindow())
            check(PXF_BAD("the file changed while it was open"));
        /* Otherwise each part that was read, or that failed, would keep its buffers. */
        auto flush = [](Imf::MultiPartInputFile *input) { input->flushPartCache(); };
        std::unique_ptr<Imf::MultiPartInputFile, decltype(flush)> input(&reader->file, flush);
        read_bands(tasks, *input);
    }

    bool take_band(pxf_tasks *tasks, int &band, bool &wary)
    {
        int64_t task;
        if (!pxf_take_task(tasks, &task))
            return false;
        band = static_cast<int>(task);
        wary = wary && check_rows(file, part, level, task * bands.rows, bands.rows);
        return true;
    }

    void read_bands(pxf_tasks *tasks, Imf::MultiPartInputFile &input)
    {
        bool wary = true;
        if (header.type() == Imf::TILEDIMAGE) {
            Imf::TiledInputPart tiles(input, part);
            tiles.setFrameBuffer(frame);
            for (int band; take_band(tasks, band, wary);)
                tiles.readTiles(0, tiles.numXTiles(level.x) - 1, band, band, level.x, level.y);
        } else {
            Imf::InputPart lines(input, part);
            lines.setFrameBuffer(frame);
            for (int band; take_band(tasks, band, wary);)
                lines.readPixels(bands.box(band).min.y, bands.box(band).max.y);
        }
    }

    pxf_file *file;
    int part;
    const Level &level;
    const Imf::Header &header;
    Bands bands;
    int64_t samples = 0;
    Imf::FrameBuffer frame;
};

/* Y, RY and BY, on their way to R, G and B. */
class LuminanceChroma
{
  public:
    LuminanceChroma(const Imf::Header &header, pxf_shape shape, std::vector<Plane> &planes)
        : weights(Imf::RgbaYca::computeYw(Imf::hasChromaticities(header)
                                              ? Imf::chromaticities(header)
                                              : Imf::Chromaticities())),
          samples(new float[size_t{3} * shape.width * shape.height])
    {
        shape.type = PXF_F32;
        shape.channels = 3;
        pxf_image image = pxf_image_wrap(nullptr, samples.get(), shape, nullptr);
        size_t channel = 0;
        for (const char *name : {"Y", "RY", "BY"})
            planes.push_back(plane_of(header, name, image, channel++));
    }

    /* Stores R, G or B, for a `colour` of 0, 1 or 2, in a channel of the image. */
    void store(size_t colour, const pxf_image &image, size_t channel) const
    {
        const float *from = samples.get();
        for (int32_t y = 0; y < image.height; y++)
            for (int32_t x = 0; x < image.width; x++, from += 3) {
                float red = (from[1] + 1) * from[0], blue = (from[2] + 1) * from[0];
                float green = (from[0] - red * weights.x - blue * weights.z) / weights.y;
                float value = Imath::V3f(red, green, blue)[static_cast<int>(colour)];
                void *to = pxf_image_at(&image, x, y, static_cast<int64_t>(channel), 0);
                if (image.type == PXF_F16)
                    *static_cast<half *>(to) = value;
                else if (image.type == PXF_F32)
                    *static_cast<float *>(to) = value;
                else
                    *static_cast<double *>(to) = value;
            }
    }

  private:
    Imath::V3f weights;
    std::unique_ptr<float[]> samples;
};

} // namespace

void read_pick(pxf_file *file, const pxf_channel_pick &pick, pxf_image *out)
{
    const Part &part = state_of(file).parts[pick.part];
    int index = static_cast<int>(pick.part);
    const Imf::Header &header = state_of(file).readers[0]->file.header(index);
    check_whole(file);
    check_level(file, index, part.levels[pick.level]);
    check(pxf_alloc_picked(file, &pick, out));

    auto is_derived = [&](size_t i) { return part.luminance_chroma && pick.channels[i] < 3; };
    std::vector<Plane> planes;
    std::optional<LuminanceChroma> derived;
    for (size_t i = 0; i < pick.count; i++) {
        if (!is_derived(i))
            planes.push_back(plane_of(header, part.channels[pick.channels[i]].name, *out, i));
        else if (!derived)
            derived.emplace(header, pxf_image_shape(out), planes);
    }
    Decoder(file, index, part.levels[pick.level], planes).run();
    std::for_each(planes.begin(), planes.end(), finish);
    for (size_t i = 0; i < pick.count; i++)
        if (is_derived(i))
            derived->store(pick.channels[i], *out, i);
}

} // namespace pxf::exr
