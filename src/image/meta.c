#include "image/meta.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/channel_names.h"
#include "base/error.h"
#include "base/types.h"

#define CHROMATICITIES_SIZE (8 * sizeof(float))

const char *pxf_alpha_name(pxf_alpha alpha)
{
    static const char *const names[] = {"none", "straight", "premultiplied"};
    return (unsigned)alpha <= PXF_ALPHA_PREMULTIPLIED ? names[alpha] : NULL;
}

pxf_status pxf_meta_check(const pxf_meta *meta, pxf_shape shape)
{
    if (!pxf_alpha_name(meta->alpha))
        return PXF_REFUSE("`meta.alpha` is %d, which is no pxf_alpha", (int)meta->alpha);
    if (meta->alpha && shape.channels != 2 && shape.channels != 4)
        return PXF_REFUSE("it has %s alpha, which needs 2 or 4 channels and not %d",
                          pxf_alpha_name(meta->alpha), shape.channels);
    if (meta->white && !pxf_type_has_white(shape.type, meta->white))
        return PXF_REFUSE("`meta.white` is %u, which needs an unsigned type that holds it, not %s",
                          meta->white, pxf_type_name(shape.type));
    return PXF_OK;
}

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

bool pxf_meta_identical(const pxf_meta *a, const pxf_meta *b)
{
    return a->alpha == b->alpha && a->white == b->white && a->linear == b->linear &&
           same_number(a->gamma, b->gamma) && a->last_is_data == b->last_is_data &&
           a->min_is_white == b->min_is_white && a->orientation == b->orientation &&
           a->has_nodata == b->has_nodata && same_number(a->nodata, b->nodata) &&
           same_number(a->pixel_aspect, b->pixel_aspect) && a->names == b->names &&
           a->chromaticities == b->chromaticities && a->profile == b->profile &&
           a->profile_size == b->profile_size;
}

pxf_meta pxf_meta_of_channels(pxf_meta meta, int32_t channels, int32_t first, int32_t count)
{
    int32_t colours = channels < 3 ? 1 : 3;
    if (count < channels) {
        meta.alpha = PXF_ALPHA_NONE;
        meta.last_is_data = false;
    }
    if (meta.names)
        meta.names += first;
    if (meta.linear && count == 1 && meta.names && meta.names[0])
        meta.linear = pxf_is_light_name(meta.names[0]);
    if (first > 0 || count < colours) {
        meta.chromaticities = NULL;
        meta.profile = NULL;
        meta.profile_size = 0;
    }
    return meta;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a && b && memcmp(a, b, size) == 0;
}

static bool same_names(const char *const *a, const char *const *b, int32_t channels)
{
    bool same = a && b;
    for (int32_t c = 0; same && c < channels; c++)
        same = a[c] && b[c] && strcmp(a[c], b[c]) == 0;
    return same;
}

void pxf_meta_update(pxf_image *image, const pxf_meta *result)
{
    pxf_meta old = image->meta, *meta = &image->meta;
    *meta = *result;
    meta->names = same_names(old.names, result->names, image->channels) ? old.names : NULL;
    bool same = same_bytes(old.chromaticities, result->chromaticities, CHROMATICITIES_SIZE);
    meta->chromaticities = same ? old.chromaticities : NULL;
    same = old.profile_size == result->profile_size &&
           same_bytes(old.profile, result->profile, old.profile_size);
    meta->profile = same ? old.profile : NULL;
    meta->profile_size = same ? old.profile_size : 0;
}

/* Copies bytes to *end, moves that past them, and tells where they went. */
static void *append(char **end, const void *bytes, size_t size)
{
    if (!bytes)
        return NULL;
    *end += size;
    return memcpy(*end - size, bytes, size);
}

pxf_status pxf_image_set_meta(pxf_image *image, const pxf_meta *meta)
{
    if (!image || !meta)
        return PXF_REFUSE("pxf_image_set_meta: `image` or `meta` is NULL");
    PXF_TRY(pxf_meta_check(meta, pxf_image_shape(image)));
    pxf_meta copy = *meta;
    copy.profile_size = meta->profile ? meta->profile_size : 0;
    copy.profile = copy.profile_size ? meta->profile : NULL;
    int32_t name_count = meta->names ? image->channels : 0;
    size_t size = copy.profile_size + (meta->chromaticities ? CHROMATICITIES_SIZE : 0);
    for (int32_t c = 0; c < name_count; c++) {
        if (!meta->names[c])
            return PXF_REFUSE("pxf_image_set_meta: the name of channel %d is NULL", c);
        size += sizeof(char *) + strlen(meta->names[c]) + 1;
    }

    /* One block holds it all, with what needs the most alignment first. */
    char *storage = NULL;
    if (size > 0) {
        if (!(storage = malloc(size)))
            return PXF_OUT_OF_MEMORY();
        const char **names = (const char **)storage;
        char *end = (char *)(names + name_count);
        copy.chromaticities = append(&end, meta->chromaticities, CHROMATICITIES_SIZE);
        copy.profile = append(&end, copy.profile, copy.profile_size);
        for (int32_t c = 0; c < name_count; c++)
            names[c] = append(&end, meta->names[c], strlen(meta->names[c]) + 1);
        copy.names = name_count ? names : NULL;
    }
    free(image->meta_storage);
    image->meta_storage = storage;
    image->meta = copy;
    return PXF_OK;
}
