#include "io/pick.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/layers.h"

#define NAMES_SHOWN 12 /* in a message */

static void list_name(const char *name, size_t index)
{
    if (index <= NAMES_SHOWN)
        pxf_fail(PXF_INVALID, "%s%s%s", pxf_last_error(), index ? ", " : "",
                 index < NAMES_SHOWN ? name : "...");
}

/* Adds them to the message, and returns `status`. */
static pxf_status list_parts(const pxf_file_info *info, pxf_status status)
{
    for (size_t i = 0; i < info->part_count; i++)
        list_name(info->parts[i].name, i);
    return status;
}

/* Whether the text is a number in decimal that is below `count`. */
static bool is_index(const char *text, size_t count, size_t *out)
{
    *out = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && *out < count;
}

static pxf_status find_part(const pxf_file_info *info, const char *text, size_t *out)
{
    bool named = *info->parts[0].name; /* pages are not, and there may be very many */
    for (*out = 0; named && *out < info->part_count; ++*out)
        if (strcmp(info->parts[*out].name, text) == 0)
            return PXF_OK;
    if (is_index(text, info->part_count, out))
        return PXF_OK;
    if (!named && info->part_count == 1)
        return PXF_REFUSE("there is no part '%s'; the file has only part 0", text);
    if (!named)
        return PXF_REFUSE("there is no part '%s'; the last is %zu", text, info->part_count - 1);
    pxf_fail(PXF_INVALID, "there is no part '%s'; parts 0 to %zu are ", text, info->part_count - 1);
    return list_parts(info, PXF_INVALID);
}

static bool has_name(const pxf_part *part, const char *name, size_t *out)
{
    for (*out = 0; *out < part->channel_count; ++*out)
        if (strcmp(part->channels[*out].name, name) == 0)
            return true;
    return false;
}

static pxf_status find_channel(const pxf_part *part, const char *name, size_t *out)
{
    if (!name)
        return PXF_REFUSE("a channel's name is NULL");
    if (has_name(part, name, out) || is_index(name, part->channel_count, out))
        return PXF_OK;
    pxf_fail(PXF_INVALID, "there is no channel '%s'; the channels are ", name);
    for (size_t i = 0; i < part->channel_count; i++)
        list_name(part->channels[i].name, i);
    return PXF_INVALID;
}

static size_t list_first(size_t count, size_t *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = i;
    return count;
}

/* A channel's name comes before a layer's, and that before an index. Without `every`, a layer that
 * has colours gives those and its alpha. */
static size_t list_named(const pxf_part *part, const char *name, bool every, size_t *out)
{
    if (has_name(part, name, out))
        return 1;
    if (strcmp(name, "*") == 0)
        return list_first(part->channel_count, out);
    size_t colours;
    size_t count =
        pxf_list_layer(part->channels, part->channel_count, name, strlen(name), out, &colours);
    if (count == 0)
        return is_index(name, part->channel_count, out) ? 1 : 0;
    return !every && colours ? colours : count;
}

size_t pxf_part_find_channels(const pxf_part *part, const char *name, size_t *out)
{
    return part && name && out ? list_named(part, name, true, out) : 0;
}

static pxf_status pick_part(const pxf_file_info *info, const pxf_load_params *params, size_t *out)
{
    *out = params->part_index;
    if (params->part)
        PXF_TRY(find_part(info, params->part, out));
    else if (*out >= info->part_count)
        return PXF_REFUSE("there is no part %zu; the last is %zu", *out, info->part_count - 1);
    else if (*out == 0 && info->has_more_images)
        return PXF_BAD("the file has more frames than can be decoded; set `part` to 0 to read "
                       "only the first");
    if (info->parts[*out].deep)
        return PXF_BAD("deep EXR is not supported (part %zu); flatten it first", *out);
    if (info->parts[*out].shape.height == 0)
        return PXF_BAD("the array is empty");
    return PXF_OK;
}

pxf_status pxf_file_find_part(const pxf_file *file, const char *part, size_t *out)
{
    if (!file || !part || !out)
        return PXF_REFUSE("file, part or out is NULL");
    pxf_status status = find_part(&file->info, part, out);
    return status == PXF_OK ? status : pxf_fail(status, "%s: %s", file->name, pxf_last_error());
}

/* Where colours are asked for, the samples of a TIFF that follow its colours and alpha stay out. */
static size_t usual_count(const pxf_file *file, const pxf_part *part, const pxf_load_params *params)
{
    bool as_picture = params->channels && file->info.format == PXF_TIFF;
    return as_picture && part->shape.channels > PXF_FEW_CHANNELS ? PXF_FEW_CHANNELS
                                                                 : (size_t)part->shape.channels;
}

static pxf_status pick_channels(const pxf_file *file, const pxf_load_params *params, bool every,
                                pxf_channel_pick *pick)
{
    const pxf_part *part = &file->parts[pick->part];
    if (params->name_count == 0)
        pick->count = list_first(every ? part->channel_count : usual_count(file, part, params),
                                 pick->channels);
    else if (params->name_count == 1 && params->names[0])
        pick->count = list_named(part, params->names[0], every, pick->channels);
    for (; pick->count < params->name_count; pick->count++) {
        const char *name = params->names[pick->count];
        size_t channel;
        PXF_TRY(find_channel(part, name, &channel));
        for (size_t i = 0; i < pick->count; i++)
            if (pick->channels[i] == channel)
                return PXF_REFUSE("channel '%s' is named twice", name);
        pick->channels[pick->count] = channel;
    }
    return PXF_OK;
}

pxf_status pxf_make_pick(const pxf_file *file, const pxf_load_params *params, bool every,
                         pxf_channel_pick *pick)
{
    *pick = (pxf_channel_pick){.level = params->level};
    PXF_TRY(pick_part(&file->info, params, &pick->part));
    const pxf_part *part = &file->parts[pick->part];
    if (pick->level >= part->level_count)
        return PXF_REFUSE("there is no level %zu; the last is %zu", pick->level,
                          part->level_count - 1);
    if (!(pick->channels = calloc(part->channel_count, sizeof *pick->channels)))
        return PXF_OUT_OF_MEMORY();
    PXF_TRY(pick_channels(file, params, every, pick));
    size_t decoded = file->codec->read ? part->channel_count : pick->count;
    if (decoded > PXF_MAX_CHANNELS)
        return pxf_fail(PXF_TOO_LARGE, "too large: %zu channels are past the limit of %d", decoded,
                        PXF_MAX_CHANNELS);
    if (file->codec->read)
        pick->type = file->stored[pick->part].shape.type;
    else
        for (size_t i = 0; i < pick->count; i++)
            pick->type = pxf_mixed_type(pick->type, part->channels[pick->channels[i]].type);
    return PXF_OK;
}

pxf_shape pxf_picked_shape(const pxf_file *file, const pxf_channel_pick *pick)
{
    pxf_shape shape = file->parts[pick->part].shape;
    shape.type = pick->type;
    shape.channels = (int32_t)pick->count;
    if (pick->level > 0) {
        const pxf_window *level = &file->stored[pick->part].levels[pick->level];
        shape.width = level->x_max - level->x_min + 1;
        shape.height = level->y_max - level->y_min + 1;
    }
    return shape;
}

pxf_status pxf_alloc_picked(const pxf_file *file, const pxf_channel_pick *pick, pxf_image *out)
{
    return pxf_image_alloc(NULL, pxf_picked_shape(file, pick), NULL, out);
}

/* A writer may give a profile or a nodata value on the first page alone. */
static bool mean_the_same(const pxf_meta *first, const pxf_meta *page)
{
    if (page->profile && (page->profile_size != first->profile_size ||
                          memcmp(page->profile, first->profile, page->profile_size) != 0))
        return false;
    if (page->has_nodata && !isnan(page->nodata) &&
        (!first->has_nodata || page->nodata != first->nodata))
        return false;
    return page->alpha == first->alpha && page->white == first->white;
}

pxf_status pxf_check_one_image(const pxf_file *file)
{
    size_t count = file->info.part_count;
    if (count == 1 || file->damage || pxf_pages_match(file))
        return PXF_OK;
    if (file->info.format != PXF_EXR)
        return PXF_BAD("its %zu pages differ in shape, type or meaning, so they are no batch; "
                       "choose one with `part`",
                       count);
    pxf_fail(PXF_BAD_FILE, "it has %zu parts; choose one with `part`: ", count);
    return list_parts(&file->info, PXF_BAD_FILE);
}

bool pxf_pages_match(const pxf_file *file)
{
    const pxf_part *first = file->parts;
    for (const pxf_part *page = first + 1; page < first + file->info.part_count; page++)
        if (memcmp(&page->shape, &first->shape, sizeof page->shape) != 0 ||
            page->channel_count != first->channel_count ||
            !mean_the_same(&first->meta, &page->meta))
            return false;
    return file->info.format != PXF_EXR;
}
