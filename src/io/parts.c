/* From what a codec found in a header to what loading gives: the shape, the channels, and what the
 * samples mean. Every format goes through here. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/channel_names.h"
#include "io/layers.h"
#include "io/samples.h"

#define PROFILE_SPACE_OFFSET 16 /* of the four letters that name an ICC profile's colour space */

const char *pxf_usual_name(int32_t channels, int32_t index)
{
    static const char *const grey[] = {"Y", "A"}, *const colour[] = {"R", "G", "B", "A"};
    return channels <= 2 ? grey[index] : colour[index];
}

bool pxf_profile_suits(const pxf_meta *meta, int32_t channels)
{
    if (!meta->profile || meta->profile_size < PROFILE_SPACE_OFFSET + 4)
        return meta->profile && meta->profile_size > 0;
    const char *space = (const char *)meta->profile + PROFILE_SPACE_OFFSET;
    return memcmp(space, "CMYK", 4) != 0 && memcmp(space, channels < 3 ? "RGB " : "GRAY", 4) != 0;
}

pxf_meta pxf_meta_of_picked(const pxf_file *file, size_t part, const size_t *channels, size_t count,
                            const char **names)
{
    const pxf_stored *stored = &file->stored[part];
    pxf_meta meta = stored->meta;
    size_t colours = stored->shape.channels < 3 ? 1 : 3;
    bool few = count <= PXF_FEW_CHANNELS, usual_names = few, has_colours = count >= colours;
    size_t channel = 0;
    for (size_t i = 0; i < count; i++) {
        channel = channels ? channels[i] : i;
        names[i] = file->parts[part].channels[channel].name;
        usual_names = usual_names && !strcmp(names[i], pxf_usual_name((int32_t)count, (int32_t)i));
        has_colours &= i >= colours || channel == i;
    }
    meta.names = meta.names && !usual_names ? names : NULL;

    /* An EXR's channels are known by their names, and its chromaticities hold for every layer. */
    bool by_name = file->info.format == PXF_EXR;
    if (by_name)
        meta.linear = count > 1 || pxf_is_light_name(names[0]);
    if ((count != 2 && count != 4) ||
        !(by_name ? pxf_is_alpha_name(names[count - 1]) : channel == stored->alpha_channel))
        meta.alpha = PXF_ALPHA_NONE;
    meta.last_is_data &= few && count % 2 == 0 && !meta.alpha;
    if (!has_colours && !by_name)
        meta.chromaticities = NULL;
    if (!has_colours || !pxf_profile_suits(&meta, (int32_t)count)) {
        meta.profile = NULL;
        meta.profile_size = 0;
    }

    int orientation = file->parts[part].orientation;
    if (file->raw) {
        meta.min_is_white = file->parts[part].min_is_white;
        meta.orientation = orientation > 1 ? orientation : 0;
    } else if (orientation >= 5 && meta.pixel_aspect != 0) {
        meta.pixel_aspect = 1 / meta.pixel_aspect;
    }
    return meta;
}

static bool has_holes(const pxf_file *file, const pxf_stored *stored)
{
    return (stored->meta.has_nodata && !file->raw) || stored->mask;
}

/* Integers become the float that `valid` would make of them. */
pxf_type pxf_loaded_type(const pxf_file *file, const pxf_stored *stored, pxf_type type)
{
    if (type >= PXF_F32 || !(stored->scales || (has_holes(file, stored) && type != PXF_F16)))
        return type;
    return pxf_type_size(type) < 4 ? PXF_F32 : PXF_F64;
}

/* Past the usual four, a channel's name is its index. The names are in the list's own block. */
static pxf_status name_channels(pxf_file *file, const pxf_stored *stored, pxf_part *part)
{
    enum { DIGITS = sizeof "-2147483648" };
    int32_t count = stored->shape.channels;
    pxf_channel *channels = pxf_file_alloc(file, count * (sizeof *channels + DIGITS));
    if (!channels)
        return PXF_OUT_OF_MEMORY();
    char *digits = (char *)(channels + count);
    for (int32_t c = 0; c < count; c++, digits += DIGITS) {
        snprintf(digits, DIGITS, "%d", c);
        const char *usual = c < PXF_FEW_CHANNELS ? pxf_usual_name(count, c) : digits;
        channels[c] = (pxf_channel){stored->meta.names ? stored->meta.names[c] : usual, part->type};
    }
    part->channels = channels;
    part->channel_count = count;
    return PXF_OK;
}

static pxf_status describe_samples(pxf_file *file, const pxf_stored *stored, pxf_part *part)
{
    pxf_shape shape = pxf_oriented_shape(stored->shape, file->raw ? 1 : part->orientation);
    shape.type = pxf_loaded_type(file, stored, shape.type);
    part->shape = shape;
    part->type = shape.type;
    part->data_window = (pxf_window){0, 0, shape.width - 1, shape.height - 1};
    part->display_window = part->data_window;
    return name_channels(file, stored, part);
}

static pxf_status describe_meta(pxf_file *file, size_t index)
{
    pxf_part *part = &file->parts[index];
    const char **names = pxf_file_alloc(file, part->shape.channels * sizeof *names);
    if (!names)
        return PXF_OUT_OF_MEMORY();
    part->meta = pxf_meta_of_picked(file, index, NULL, part->shape.channels, names);
    if (has_holes(file, &file->stored[index])) {
        part->meta.has_nodata = true;
        part->meta.nodata = NAN;
    }
    if (part->shape.type >= PXF_F16)
        part->meta.white = 0;
    return PXF_OK;
}

static pxf_status make_room(pxf_file *file)
{
    if (file->info.part_count < file->capacity)
        return PXF_OK;
    size_t capacity = 2 * file->capacity + 1;
    pxf_part *parts = reallocarray(file->parts, capacity, sizeof *parts);
    if (!parts)
        return PXF_OUT_OF_MEMORY();
    file->info.parts = file->parts = parts;
    pxf_stored *stored = reallocarray(file->stored, capacity, sizeof *stored);
    if (!stored)
        return PXF_OUT_OF_MEMORY();
    file->stored = stored;
    file->capacity = capacity;
    return PXF_OK;
}

pxf_status pxf_add_part(pxf_file *file, pxf_part part, pxf_stored stored)
{
    part.name = part.name ? part.name : "";
    part.level_count = part.level_count ? part.level_count : 1;
    if (part.orientation < 1 || part.orientation > 8)
        part.orientation = 1;
    if (!isnormal(stored.meta.pixel_aspect) || stored.meta.pixel_aspect < 0 ||
        stored.meta.pixel_aspect == 1)
        stored.meta.pixel_aspect = 0;
    if (!part.channels)
        PXF_TRY(describe_samples(file, &stored, &part));
    if (part.palette)
        file->unwritable = "its palette";
    if (stored.meta.white && stored.meta.white < UINT8_MAX &&
        (file->info.format != PXF_PNM || part.min_is_white))
        file->unwritable = "its depth of under 8 bits";

    PXF_TRY(make_room(file));
    size_t index = file->info.part_count++;
    file->parts[index] = part;
    file->stored[index] = stored;
    return describe_meta(file, index);
}

pxf_status pxf_add_mask(pxf_file *file, pxf_stored mask)
{
    size_t index = file->info.part_count - 1;
    file->parts[index].has_mask = true;
    if (file->raw)
        return PXF_OK;
    pxf_stored *copy = pxf_file_alloc(file, sizeof *copy);
    if (!copy)
        return PXF_OUT_OF_MEMORY();
    *copy = mask;
    file->stored[index].mask = copy;
    PXF_TRY(describe_samples(file, &file->stored[index], &file->parts[index]));
    return describe_meta(file, index);
}
