/* Reading an open file: pick a part and channels, decode them, and make of them what was asked.
 * With default settings the decoder's image is the result, and nothing is copied. */
#include <stdlib.h>
#include <string.h>

#include "io/codec.h"
#include "pixfuse/operations.h"

#define NAMES_SHOWN 12 /* in a message */

static const pxf_load_params defaults;

static size_t images_for(size_t channels)
{
    return (channels + PXF_MAX_CHANNELS - 1) / PXF_MAX_CHANNELS;
}

/* ---- Picking ---- */

static void list_name(const char *name, size_t index)
{
    if (index <= NAMES_SHOWN)
        pxf_fail(PXF_INVALID, "%s%s%s", pxf_last_error(), index ? ", " : "",
                 index < NAMES_SHOWN ? name : "...");
}

static pxf_status find_part(const pxf_file_info *info, const char *text, size_t *out)
{
    for (*out = 0; *out < info->part_count; ++*out)
        if (strcmp(info->parts[*out].name, text) == 0)
            return PXF_OK;
    if (*text && !text[strspn(text, "0123456789")]) {
        *out = strtoull(text, NULL, 10);
        if (*out < info->part_count)
            return PXF_OK;
    }
    if (!*info->parts[0].name)
        return PXF_REFUSE("there is no part '%s'; the file has only part 0", text);
    pxf_fail(PXF_INVALID, "there is no part '%s'; parts 0 to %zu are ", text, info->part_count - 1);
    for (size_t i = 0; i < info->part_count; i++)
        list_name(info->parts[i].name, i);
    return PXF_INVALID;
}

static pxf_status find_channel(const pxf_part *part, const char *name, size_t *out)
{
    if (!name)
        return PXF_REFUSE("a channel's name is NULL");
    for (*out = 0; *out < part->channel_count; ++*out)
        if (strcmp(part->channels[*out].name, name) == 0)
            return PXF_OK;
    pxf_fail(PXF_INVALID, "there is no channel '%s'; the channels are ", name);
    for (size_t i = 0; i < part->channel_count; i++)
        list_name(part->channels[i].name, i);
    return PXF_INVALID;
}

static pxf_status pick_part(const pxf_file_info *info, const pxf_load_params *params, size_t *out)
{
    *out = params->part_index;
    if (params->part)
        PXF_TRY(find_part(info, params->part, out));
    else if (*out >= info->part_count)
        return PXF_REFUSE("there is no part %zu; the last is %zu", *out, info->part_count - 1);
    if (info->parts[*out].deep)
        return PXF_BAD("deep EXR is not supported (part %zu); flatten it first", *out);
    if (info->parts[*out].shape.height == 0)
        return PXF_BAD("the array is empty");
    return PXF_OK;
}

/* The caller frees pick->channels, after a failure too. */
static pxf_status make_pick(const pxf_file *file, const pxf_load_params *params, bool every,
                            pxf_channel_pick *pick)
{
    PXF_TRY(pick_part(&file->info, params, &pick->part));
    const pxf_part *part = &file->info.parts[pick->part];
    pick->count = every ? part->channel_count : (size_t)part->shape.channels;
    if (params->name_count)
        pick->count = params->name_count;
    if (!(pick->channels = calloc(pick->count, sizeof *pick->channels)))
        return PXF_OUT_OF_MEMORY();
    for (size_t i = 0; i < pick->count; i++) {
        pick->channels[i] = i;
        if (params->name_count)
            PXF_TRY(find_channel(part, params->names[i], &pick->channels[i]));
        for (size_t j = 0; params->name_count && j < i; j++)
            if (pick->channels[j] == pick->channels[i])
                return PXF_REFUSE("channel '%s' is named twice", params->names[i]);
        pick->type = pxf_mixed_type(pick->type, part->channels[pick->channels[i]].type);
    }
    return PXF_OK;
}

/* ---- Decoding ---- */

pxf_status pxf_alloc_picked(const pxf_file *file, const pxf_channel_pick *pick, pxf_image *images)
{
    pxf_shape shape = file->info.parts[pick->part].shape;
    shape.type = pick->type;
    for (size_t first = 0; first < pick->count; first += PXF_MAX_CHANNELS) {
        size_t left = pick->count - first;
        shape.channels = left < PXF_MAX_CHANNELS ? (int32_t)left : PXF_MAX_CHANNELS;
        PXF_TRY(pxf_image_alloc(NULL, shape, NULL, images++));
    }
    return PXF_OK;
}

static pxf_status copy_picked(const pxf_image *whole, const pxf_channel_pick *pick,
                              const pxf_image *out)
{
    for (size_t i = 0; i < pick->count; i++) {
        pxf_image from = *whole, to; /* `whole` may have too many channels for a view */
        from.offset += (int64_t)pick->channels[i] * from.channel_stride;
        from.channels = 1;
        PXF_TRY(pxf_view_channels(&out[i / PXF_MAX_CHANNELS], i % PXF_MAX_CHANNELS, 1, &to));
        PXF_TRY(pxf_image_copy(&from, &to, NULL));
    }
    return PXF_OK;
}

static pxf_status decode_only_part(pxf_file *file, const pxf_channel_pick *pick, pxf_image *out)
{
    pxf_shape shape, described = file->only_part.shape;
    described.channels = (int32_t)file->only_part.channel_count;
    PXF_TRY(file->codec->read(file, &shape, out));
    if (memcmp(&shape, &described, sizeof shape) != 0)
        return PXF_BAD("the file changed while it was open");
    bool as_stored = pick->count == (size_t)shape.channels && shape.channels <= PXF_MAX_CHANNELS;
    for (size_t i = 0; i < pick->count; i++)
        as_stored &= pick->channels[i] == i;
    if (as_stored)
        return PXF_OK;

    pxf_image whole = *out;
    pxf_status status = pxf_alloc_picked(file, pick, out);
    if (status == PXF_OK)
        status = copy_picked(&whole, pick, out);
    pxf_image_free(&whole);
    return status;
}

/* Both what the codec makes and what the caller asks for must be within the limit. */
static pxf_status check_sizes(const pxf_file *file, const pxf_channel_pick *pick,
                              const pxf_load_params *params)
{
    pxf_shape shape = file->info.parts[pick->part].shape;
    double pixels = (double)shape.width * shape.height * shape.batch;
    size_t decoded = file->codec->read ? file->only_part.channel_count : pick->count;
    size_t asked = params->channels ? (size_t)params->channels : pick->count;
    PXF_TRY(pxf_check_limit(file, pixels * (double)(decoded * pxf_type_size(pick->type))));
    size_t size = pxf_type_size(params->type ? params->type : pick->type);
    return pxf_check_limit(file, pixels * (double)(asked * size));
}

/* ---- Making of it what was asked ---- */

static pxf_value with_channels(pxf_value a, int32_t channels)
{
    if (channels == 2) {
        pxf_value alpha = pxf_channels(pxf_rgba(a, PXF_NONE), &(int){3}, 1);
        return pxf_merge((pxf_value[]){pxf_gray(a), alpha}, 2);
    }
    if (channels == 1)
        return pxf_gray(a);
    return channels == 3 ? pxf_rgb(a) : pxf_rgba(a, PXF_NONE);
}

static pxf_status convert(const pxf_image *from, pxf_shape shape, bool cast, pxf_image *out)
{
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, out));
    pxf_pipeline *pipeline = pxf_pipeline_create(NULL);
    pxf_value a = pxf_input(pipeline, from);
    if (shape.channels != from->channels)
        a = with_channels(a, shape.channels);
    pxf_output(cast ? pxf_cast(a, shape.type) : pxf_convert(a, shape.type), out);
    pxf_status status = pxf_run(pipeline, NULL);
    pxf_pipeline_destroy(&pipeline);
    return status;
}

static pxf_status adapt(pxf_image *image, const pxf_load_params *params)
{
    pxf_shape shape = pxf_image_shape(image);
    shape.type = params->type ? params->type : shape.type;
    shape.channels = params->channels ? params->channels : shape.channels;
    pxf_status status = PXF_OK;
    if (shape.type != image->type || shape.channels != image->channels) {
        pxf_image stored = *image;
        status = convert(&stored, shape, params->cast, image);
        pxf_image_free(&stored);
    }
    if (status == PXF_OK && pxf_device_describe(params->device)->kind != PXF_CPU) {
        pxf_image host = *image;
        status = pxf_image_upload(&host, params->device, params->stream, image);
        pxf_image_free(&host);
    }
    return status;
}

/* ---- The calls ---- */

static pxf_status check_params(const pxf_load_params *params, bool layers)
{
    if (params->type && !pxf_type_name(params->type))
        return PXF_REFUSE("type is %d, which is no type", (int)params->type);
    if (params->channels < 0 || params->channels > PXF_MAX_CHANNELS)
        return PXF_REFUSE("channels is %d; it must be from 1 to 4, or 0", params->channels);
    if (layers && params->channels)
        return PXF_REFUSE("channels must be 0 when reading layers");
    if (params->name_count && !params->names)
        return PXF_REFUSE("names is NULL");
    if (!layers && params->name_count > PXF_MAX_CHANNELS)
        return PXF_REFUSE("%zu channels are named, but an image has at most 4", params->name_count);
    return PXF_OK;
}

static pxf_status name_layers(const pxf_part *part, const pxf_channel_pick *pick, pxf_layers *out)
{
    out->images = calloc(images_for(pick->count), sizeof *out->images);
    out->names = calloc(pick->count, sizeof *out->names);
    if (!out->images || !out->names)
        return PXF_OUT_OF_MEMORY();
    out->image_count = images_for(pick->count);
    out->channel_count = pick->count;
    for (size_t i = 0; i < pick->count; i++)
        if (!(out->names[i] = strdup(part->channels[pick->channels[i]].name)))
            return PXF_OUT_OF_MEMORY();
    return PXF_OK;
}

static pxf_status fill_layers(pxf_file *file, const pxf_load_params *params, bool every,
                              pxf_channel_pick *pick, pxf_layers *out)
{
    PXF_TRY(check_params(params, every));
    PXF_TRY(make_pick(file, params, every, pick));
    PXF_TRY(check_sizes(file, pick, params));
    PXF_TRY(name_layers(&file->info.parts[pick->part], pick, out));
    PXF_TRY(file->codec->read ? decode_only_part(file, pick, out->images)
                              : file->codec->read_pick(file, pick, out->images));
    for (size_t i = 0; i < out->image_count; i++)
        PXF_TRY(adapt(&out->images[i], params));
    return PXF_OK;
}

static pxf_status read_layers(pxf_file *file, const pxf_load_params *params, bool every,
                              pxf_layers *out)
{
    *out = (pxf_layers){0};
    if (!file)
        return PXF_REFUSE("file is NULL");
    pxf_channel_pick pick = {0};
    pxf_status status = fill_layers(file, params ? params : &defaults, every, &pick, out);
    free(pick.channels);
    if (status != PXF_OK) {
        pxf_fail(status, "%s: %s", file->name, pxf_last_error());
        pxf_layers_free(out);
    }
    return status;
}

pxf_status pxf_file_read_layers(pxf_file *file, const pxf_load_params *params, pxf_layers *out)
{
    return out ? read_layers(file, params, true, out) : PXF_REFUSE("out is NULL");
}

void pxf_layers_free(pxf_layers *layers)
{
    if (!layers)
        return;
    for (size_t i = 0; i < layers->image_count; i++)
        pxf_image_free(&layers->images[i]);
    for (size_t i = 0; i < layers->channel_count; i++)
        free(layers->names[i]);
    free(layers->images);
    free(layers->names);
    *layers = (pxf_layers){0};
}

pxf_status pxf_file_read(pxf_file *file, const pxf_load_params *params, pxf_image *out)
{
    if (!out)
        return PXF_REFUSE("out is NULL");
    *out = (pxf_image){0};
    pxf_layers layers;
    PXF_TRY(read_layers(file, params, false, &layers));
    *out = layers.images[0];
    layers.image_count = 0;
    pxf_layers_free(&layers);
    return PXF_OK;
}

pxf_status pxf_file_find_part(const pxf_file *file, const char *part, size_t *out)
{
    if (!file || !part || !out)
        return PXF_REFUSE("file, part or out is NULL");
    pxf_status status = find_part(&file->info, part, out);
    return status == PXF_OK ? status : pxf_fail(status, "%s: %s", file->name, pxf_last_error());
}

static pxf_status read_and_close(pxf_status opened, pxf_file **file, const pxf_load_params *params,
                                 pxf_image *out)
{
    if (out)
        *out = (pxf_image){0};
    pxf_status status = opened == PXF_OK ? pxf_file_read(*file, params, out) : opened;
    pxf_file_close(file);
    return status;
}

pxf_status pxf_load(const char *path, const pxf_load_params *params, pxf_image *out)
{
    pxf_file *file;
    return read_and_close(pxf_file_open(path, params, &file), &file, params, out);
}

pxf_status pxf_load_memory(const void *data, size_t size, const pxf_load_params *params,
                           pxf_image *out)
{
    pxf_file *file;
    return read_and_close(pxf_file_open_memory(data, size, NULL, params, &file), &file, params,
                          out);
}
