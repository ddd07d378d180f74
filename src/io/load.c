/* Reading an open file: pick a part and channels, decode them, and make of them what was asked.
 * With default settings the decoder's image is the result, and nothing is copied. */
#include "io/load.h"

#include <stdlib.h>
#include <string.h>

#include "io/adapt.h"
#include "io/pick.h"
#include "io/samples.h"
#include "io/waiting.h"

static const pxf_load_params defaults;

/* ---- One part ---- */

static pxf_status copy_picked(const pxf_image *whole, const pxf_channel_pick *pick,
                              const pxf_image *out)
{
    for (size_t i = 0; i < pick->count; i++) {
        pxf_image from, to;
        PXF_TRY(pxf_view_channels(whole, (int32_t)pick->channels[i], 1, &from));
        PXF_TRY(pxf_view_channels(out, (int32_t)i, 1, &to));
        PXF_TRY(pxf_image_copy(&from, &to, NULL));
    }
    return PXF_OK;
}

static pxf_status decode_upright(pxf_file *file, const pxf_stored *stored, int orientation,
                                 pxf_image *out)
{
    PXF_TRY(file->codec->read(file, stored, out));
    pxf_shape shape = pxf_image_shape(out);
    if (memcmp(&shape, &stored->shape, sizeof shape) != 0)
        return PXF_BAD("the file changed while it was open");
    return pxf_orient(out, file->raw ? 1 : orientation);
}

static pxf_status decode_whole(pxf_file *file, const pxf_channel_pick *pick, pxf_image *out)
{
    const pxf_stored *stored = &file->stored[pick->part];
    PXF_TRY(decode_upright(file, stored, file->parts[pick->part].orientation, out));
    bool as_stored = pick->count == (size_t)stored->shape.channels;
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

/* Both what the codec makes and what the caller gets must be within the limit. */
static pxf_status check_readable(const pxf_file *file, const pxf_channel_pick *pick,
                                 const pxf_load_params *params, size_t pages)
{
    const pxf_part *part = &file->parts[pick->part];
    pxf_shape shape = pxf_picked_shape(file, pick);
    double pixels = (double)shape.width * shape.height * shape.batch;
    size_t decoded = file->codec->read ? part->channel_count : pick->count;
    PXF_TRY(pxf_check_limit(file, pixels * (double)(decoded * pxf_type_size(pick->type))));
    size_t asked = params->channels ? (size_t)params->channels : pick->count;
    pxf_type type = file->codec->read ? part->type : pick->type;
    size_t size = pxf_type_size(params->type ? params->type : type);
    PXF_TRY(pxf_check_limit(file, pixels * (double)pages * (double)(asked * size)));
    return file->damage ? pxf_fail(file->damage, "%s", file->damage_message) : PXF_OK;
}

static pxf_status set_meta(const pxf_file *file, const pxf_channel_pick *pick, pxf_image *image)
{
    const char **names = calloc(image->channels, sizeof *names);
    if (!names)
        return PXF_OUT_OF_MEMORY();
    pxf_meta meta = pxf_meta_of_picked(file, pick->part, pick->channels, pick->count, names);
    pxf_status status = pxf_image_set_meta(image, &meta);
    free(names);
    return status;
}

/* Turns the decoded samples into their values. */
static pxf_status set_values(const pxf_file *file, const pxf_channel_pick *pick,
                             const pxf_image *mask, const pxf_load_params *params, pxf_image *image)
{
    const pxf_stored *stored = &file->stored[pick->part];
    pxf_unpacking how = {.type = pxf_loaded_type(file, stored, image->type),
                         .nodata = image->meta.has_nodata && !file->raw,
                         .mask = stored->mask ? mask : NULL};
    if (!stored->scales)
        return pxf_adapt_loaded(image, &how, params);

    double *factors = calloc(image->channels, 2 * sizeof *factors);
    if (!factors)
        return PXF_OUT_OF_MEMORY();
    double *offsets = factors + image->channels;
    for (size_t i = 0; i < pick->count; i++) {
        factors[i] = stored->scales[pick->channels[i]].factor;
        offsets[i] = stored->scales[pick->channels[i]].offset;
    }
    how.factors = factors;
    how.offsets = offsets;
    pxf_status status = pxf_adapt_loaded(image, &how, params);
    free(factors);
    return status;
}

/* The caller frees *out after a failure too. It stays empty if the part has no mask. */
static pxf_status decode_mask(pxf_file *file, size_t part, pxf_image *out)
{
    const pxf_stored *mask = file->stored[part].mask;
    return mask ? decode_upright(file, mask, file->parts[part].orientation, out) : PXF_OK;
}

/* Fills an image on the host. The caller frees it after a failure too. */
static pxf_status read_part(pxf_file *file, const pxf_channel_pick *pick,
                            const pxf_load_params *params, pxf_image *out)
{
    PXF_TRY(file->codec->read ? decode_whole(file, pick, out)
                              : file->codec->read_pick(file, pick, out));
    PXF_TRY(set_meta(file, pick, out));
    pxf_image mask = {0};
    pxf_status status = decode_mask(file, pick->part, &mask);
    if (status == PXF_OK)
        status = set_values(file, pick, &mask, params, out);
    pxf_image_free(&mask);
    return status;
}

static pxf_status move_to_device(pxf_image *image, const pxf_load_params *params)
{
    if (pxf_device_describe(params->device)->kind == PXF_CPU)
        return PXF_OK;
    pxf_image host = *image;
    pxf_status status = pxf_image_upload(&host, params->device, params->stream, image);
    pxf_image_free(&host);
    return status;
}

/* ---- Pages as a batch ---- */

/* The first page allocates the batch, and gives it its meta. */
static pxf_status place_page(const pxf_image *page, size_t index, size_t pages, pxf_image *batch)
{
    if (index == 0) {
        pxf_shape shape = pxf_image_shape(page);
        if (pages > (size_t)(INT32_MAX / shape.batch))
            return pxf_fail(PXF_TOO_LARGE, "too large: a batch is past the limit of %d", INT32_MAX);
        shape.batch *= (int32_t)pages;
        PXF_TRY(pxf_image_alloc(NULL, shape, NULL, batch));
        PXF_TRY(pxf_image_set_meta(batch, &page->meta));
    }
    memcpy(pxf_image_at(batch, 0, 0, 0, (int64_t)index * page->batch), pxf_row(page, 0),
           pxf_shape_bytes(pxf_image_shape(page)));
    return PXF_OK;
}

static pxf_status read_pages(pxf_file *file, pxf_channel_pick pick, const pxf_load_params *params,
                             pxf_image *out)
{
    size_t pages = file->info.part_count;
    PXF_TRY(check_readable(file, &pick, params, pages));
    pxf_status status = PXF_OK;
    for (pick.part = 0; pick.part < pages && status == PXF_OK; pick.part++) {
        pxf_image page = {0};
        pick.type = file->stored[pick.part].shape.type;
        status = pxf_unless_interrupted(read_part(file, &pick, params, &page));
        if (status == PXF_OK)
            status = place_page(&page, pick.part, pages, out);
        pxf_image_free(&page);
    }
    return status;
}

/* ---- The calls ---- */

static pxf_status check_params(const pxf_load_params *params, bool every)
{
    if (params->type && !pxf_type_name(params->type))
        return PXF_REFUSE("type is %d, which is no type", (int)params->type);
    if (params->channels < 0 || params->channels > PXF_FEW_CHANNELS)
        return PXF_REFUSE("channels is %d; it must be from 1 to 4, or 0", params->channels);
    if (every && params->channels)
        return PXF_REFUSE("channels must be 0 when reading every channel");
    if (params->name_count && !params->names)
        return PXF_REFUSE("names is NULL");
    return PXF_OK;
}

static pxf_status fill_image(pxf_file *file, const pxf_load_params *params, bool every,
                             pxf_channel_pick *pick, pxf_image *out)
{
    PXF_TRY(check_params(params, every));
    bool all_parts = !every && !params->part && params->part_index == 0;
    if (all_parts)
        PXF_TRY(pxf_check_one_image(file));
    PXF_TRY(pxf_make_pick(file, params, every, pick));
    if (all_parts && file->info.part_count > 1) {
        PXF_TRY(read_pages(file, *pick, params, out));
    } else {
        PXF_TRY(check_readable(file, pick, params, 1));
        PXF_TRY(read_part(file, pick, params, out));
    }
    return move_to_device(out, params);
}

pxf_status pxf_read_picked(pxf_file *file, const pxf_load_params *params, bool every,
                           pxf_channel_pick *pick, pxf_image *out)
{
    *pick = (pxf_channel_pick){0};
    if (!out)
        return PXF_REFUSE("out is NULL");
    *out = (pxf_image){0};
    if (!file)
        return PXF_REFUSE("file is NULL");
    pxf_status status =
        pxf_unless_interrupted(fill_image(file, params ? params : &defaults, every, pick, out));
    if (status != PXF_OK) {
        pxf_fail(status, "%s: %s", file->name, pxf_last_error());
        pxf_image_free(out);
    }
    return status;
}

static pxf_status read_image(pxf_file *file, const pxf_load_params *params, bool every,
                             pxf_image *out)
{
    pxf_channel_pick pick;
    pxf_status status = pxf_read_picked(file, params, every, &pick, out);
    free(pick.channels);
    return status;
}

pxf_status pxf_file_read(pxf_file *file, const pxf_load_params *params, pxf_image *out)
{
    return read_image(file, params, false, out);
}

pxf_status pxf_file_read_part(pxf_file *file, const pxf_load_params *params, pxf_image *out)
{
    return read_image(file, params, true, out);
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
