#include "io/replace.h"

#include <string.h>

#include "io/formats.h"
#include "io/pick.h"
#include "io/samples.h"

/* A picture that does not open may be whole, and hold anything. But one that is cut off is what a
 * crash leaves, and running the job again must replace it. */
static pxf_status check_unreadable(const char *cause)
{
    if (strstr(cause, PXF_CUT_OFF_TEXT))
        return PXF_OK;
    return PXF_REFUSE("cannot tell what writing over it would lose (%s); write to another file, or "
                      "use `strip`",
                      cause);
}

/* The file is open raw exactly if the new samples stand for its stored ones, or it opens no other
 * way, as with some colour spaces. */
static pxf_status open_as_loaded(const char *path, const pxf_meta *meta, bool raw, pxf_file **out)
{
    static const pxf_load_params as_stored = {.raw = true};
    if (raw || meta->orientation || meta->min_is_white) {
        PXF_TRY(pxf_file_open(path, &as_stored, out));
        const pxf_meta *was = &(*out)->parts->meta;
        if (raw ||
            (was->orientation == meta->orientation && was->min_is_white == meta->min_is_white))
            return PXF_OK;
        pxf_file_close(out);
    }
    pxf_status status = pxf_file_open(path, NULL, out);
    return status == PXF_BAD_FILE ? pxf_file_open(path, &as_stored, out) : status;
}

pxf_status pxf_open_replaced(const char *path, const pxf_image *image,
                             const pxf_save_params *params, pxf_file **out)
{
    *out = NULL;
    if (params->strip || !pxf_holds_picture(path))
        return PXF_OK;
    pxf_status status = open_as_loaded(path, &image->meta, params->raw, out);
    if (status == PXF_NO_MEMORY)
        return PXF_OUT_OF_MEMORY();
    if (status != PXF_OK) {
        const char *message = pxf_last_error();
        size_t named = strlen(path) + strlen(": ");
        return check_unreadable(strlen(message) > named ? message + named : message);
    }
    if ((*out)->damage) {
        status = check_unreadable((*out)->damage_message);
        pxf_file_close(out);
    }
    return status;
}

static bool writes_channel(const pxf_image *image, const pxf_save_params *params, const char *name)
{
    for (int32_t c = 0; params->format == PXF_EXR && c < image->channels; c++) {
        pxf_numbered_name room;
        const char *own = pxf_saved_name(image, params, c, &room);
        if (own && strcmp(own, name) == 0)
            return true;
    }
    return false;
}

pxf_status pxf_check_replaceable(const pxf_file *old, const pxf_image *image,
                                 const pxf_save_params *params)
{
    const pxf_part *part = old->parts;
    if (old->info.has_more_images)
        return PXF_WOULD_LOSE("its other frames");
    /* A batch takes the place of pages that load as a batch. */
    if (old->info.part_count > 1 && (image->batch == 1 || !pxf_pages_match(old)))
        return PXF_WOULD_LOSE(old->info.format == PXF_EXR ? "its other parts" : "its other pages");
    if (part->deep || part->level_count > 1)
        return PXF_WOULD_LOSE(part->deep ? "its deep samples" : "its mip levels");
    if (old->unwritable)
        return PXF_WOULD_LOSE(old->unwritable);
    if (old->has_notes && old->info.format != params->format)
        return PXF_WOULD_LOSE("its metadata, as it is in another format");
    /* Whoever asked a TIFF of many bands for colours has seen only the first. */
    if (old->info.format == PXF_TIFF && part->shape.channels > PXF_FEW_CHANNELS &&
        image->channels < part->shape.channels)
        return PXF_WOULD_LOSE("its other channels");
    /* Whoever loaded it in the usual way has not seen the channels past these. */
    for (size_t c = part->shape.channels; c < part->channel_count; c++)
        if (!writes_channel(image, params, part->channels[c].name))
            return PXF_WOULD_LOSE("its other channels");
    return PXF_OK;
}

bool pxf_keeps_size(const pxf_file *old, const pxf_image *image)
{
    return image->width == old->parts->shape.width && image->height == old->parts->shape.height;
}

/* Alpha is never inherited, and nodata only by stored samples: they would hide what the caller
 * meant as data. */
void pxf_inherit_meta(const pxf_file *old, pxf_image *image)
{
    const pxf_meta *was = &old->parts->meta;
    pxf_shape shape = old->parts->shape;
    pxf_meta *meta = &image->meta;
    bool same_colours = (shape.channels < 3) == (image->channels < 3);
    bool says_no_colours = !meta->profile && !meta->chromaticities && meta->gamma == 0;
    if (says_no_colours)
        meta->gamma = was->gamma;
    if (says_no_colours && same_colours) {
        meta->profile = was->profile;
        meta->profile_size = was->profile_size;
        meta->chromaticities = was->chromaticities;
    }
    if (meta->pixel_aspect == 0 &&
        (int64_t)image->width * shape.height == (int64_t)image->height * shape.width)
        meta->pixel_aspect = was->pixel_aspect;
    if (!meta->white && same_colours && image->type == shape.type && pxf_keeps_size(old, image))
        meta->white = was->white;
    if (old->raw && !meta->has_nodata && image->type == shape.type) {
        meta->has_nodata = was->has_nodata;
        meta->nodata = was->nodata;
    }
}

bool pxf_keeps_density(const pxf_file *old, const pxf_meta *meta)
{
    return old &&
           old->stored->meta.pixel_aspect == (meta->pixel_aspect == 1 ? 0 : meta->pixel_aspect);
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

bool pxf_keeps_colours(const pxf_file *old, const pxf_meta *meta)
{
    const pxf_meta *was = old ? &old->parts->meta : NULL;
    return was && was->gamma == meta->gamma && was->profile_size == meta->profile_size &&
           same_bytes(was->profile, meta->profile, was->profile_size) &&
           same_bytes(was->chromaticities, meta->chromaticities, 8 * sizeof(float));
}
