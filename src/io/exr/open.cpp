/* An EXR's headers, as parts and channels. */
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cstring>

#include "io/exr/exr.hpp"

namespace pxf::exr
{

namespace
{

pxf_type type_of(const Imf::Channel &channel)
{
    if (channel.type == Imf::UINT)
        return PXF_U32;
    return channel.type == Imf::HALF ? PXF_F16 : PXF_F32;
}

pxf_window window_of(const Imath::Box2i &box)
{
    return {box.min.x, box.min.y, box.max.x, box.max.y};
}

/* The names of the colours and the alpha of the layer that stands for the picture, if any. */
std::vector<const char *> main_layer(const Imf::ChannelList &stored)
{
    std::vector<pxf_channel> all;
    for (auto each = stored.begin(); each != stored.end(); ++each)
        all.push_back({each.name(), type_of(each.channel())});
    std::vector<size_t> indices(all.size());
    indices.resize(pxf_list_main_layer(all.data(), all.size(), indices.data()));
    std::vector<const char *> names(indices.size());
    std::transform(indices.begin(), indices.end(), names.begin(),
                   [&](size_t index) { return all[index].name; });
    return names;
}

/* Lists the channels in our order, and returns how many of them load by default. */
size_t list_channels(const Imf::ChannelList &stored, Part &part)
{
    std::vector<const char *> listed;
    auto has = [&](const char *name) { return stored.findChannel(name) != nullptr; };
    auto list = [&](const char *name) {
        auto same = [&](const char *other) { return std::strcmp(name, other) == 0; };
        if (has(name) && std::none_of(listed.begin(), listed.end(), same))
            part.channels.push_back({name, type_of(stored[name])});
    };
    auto list_first = [&](const char *name) {
        list(name);
        listed.push_back(name);
    };

    bool colour = has("R") || has("G") || has("B");
    part.luminance_chroma = !colour && has("Y") && has("RY") && has("BY");
    if (part.luminance_chroma) {
        listed = {"Y", "RY", "BY"};
        bool halves = std::all_of(listed.begin(), listed.end(),
                                  [&](const char *name) { return stored[name].type == Imf::HALF; });
        for (const char *name : {"R", "G", "B"})
            part.channels.push_back({name, halves ? PXF_F16 : PXF_F32});
    }
    bool grey = !colour && !part.luminance_chroma && has("Y") && !has("X"); /* XYZ is no grey */
    std::vector<const char *> layer;
    if (!colour && !part.luminance_chroma)
        layer = main_layer(stored);
    if (grey && (has("A") || !layer.empty()))
        list_first("Y");
    else
        std::for_each(layer.begin(), layer.end(), list_first);
    size_t of_layer = grey ? 0 : layer.size();
    for (const char *name : {"R", "G", "B", "A"})
        list_first(name);
    size_t first = of_layer ? of_layer : part.channels.size();
    for (auto each = stored.begin(); each != stored.end(); ++each)
        list(each.name());
    if (colour || part.luminance_chroma || !layer.empty())
        return first;
    auto is_numbered = [](const pxf_channel &each) { return pxf_is_numbered_name(each.name); };
    if (std::all_of(part.channels.begin(), part.channels.end(), is_numbered))
        return part.channels.size();
    return std::min<size_t>(part.channels.size(), PXF_FEW_CHANNELS);
}

pxf_part describe(const Imf::Header &header, Part &part)
{
    /* OpenEXR checks nothing else in the header of such a part. */
    if (header.hasType() && !Imf::isSupportedType(header.type()))
        check(PXF_BAD("corrupt or unsupported EXR: a part is of an unknown type"));
    size_t usual = list_channels(header.channels(), part);
    if (usual == 0)
        check(PXF_BAD("corrupt EXR: a part has no channels"));
    pxf_part out{};
    out.name = header.hasName() ? header.name().c_str() : "";
    out.channels = part.channels.data();
    out.channel_count = part.channels.size();
    for (size_t i = 0; i < out.channel_count; i++) {
        out.type = pxf_mixed_type(out.type, out.channels[i].type);
        if (i < usual)
            out.shape.type = out.type;
    }
    out.data_window = window_of(header.dataWindow());
    out.display_window = window_of(header.displayWindow());
    out.shape.width = header.dataWindow().size().x + 1; /* OpenEXR keeps corners within 2^30 */
    out.shape.height = header.dataWindow().size().y + 1;
    out.shape.channels = static_cast<int32_t>(usual);
    out.shape.batch = 1;
    out.deep = header.hasType() && Imf::isDeepData(header.type());
    part.levels = levels_of(header);
    out.level_count = part.levels.size();
    return out;
}

pxf_stored describe_stored(const Imf::Header &header, Part &part, pxf_shape shape)
{
    for (const pxf_channel &channel : part.channels)
        part.names.push_back(channel.name);
    for (const Level &level : part.levels)
        part.windows.push_back(window_of(level.window));
    pxf_stored out{};
    out.shape = shape;
    out.shape.channels = static_cast<int32_t>(part.channels.size());
    out.levels = part.windows.data();
    out.meta.alpha = PXF_ALPHA_PREMULTIPLIED;
    out.meta.names = part.names.data();
    out.meta.pixel_aspect = header.pixelAspectRatio();
    if (Imf::hasChromaticities(header)) {
        const Imf::Chromaticities &xy = Imf::chromaticities(header);
        part.chromaticities = {xy.red.x,  xy.red.y,  xy.green.x, xy.green.y,
                               xy.blue.x, xy.blue.y, xy.white.x, xy.white.y};
        out.meta.chromaticities = part.chromaticities.data();
    }
    return out;
}

} // namespace

void open(pxf_file *file)
{
    file->state = new State();
    State &state = state_of(file);
    state.headers_end = check_headers(&file->source);
    state.readers.push_back(std::make_unique<Reader>(&file->source));
    const Imf::MultiPartInputFile &input = state.readers[0]->file;
    state.parts.resize(input.parts());
    for (int i = 0; i < input.parts(); i++) {
        pxf_part part = describe(input.header(i), state.parts[i]);
        check(
            pxf_add_part(file, part, describe_stored(input.header(i), state.parts[i], part.shape)));
    }
}

} // namespace pxf::exr
