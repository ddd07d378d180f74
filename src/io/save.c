/* Saving: check that nothing would be lost, bring the rows to the host, and encode them. */
#include <stdlib.h>

#include "io/adapt.h"
#include "io/formats.h"
#include "io/layers.h"
#include "io/output.h"
#include "io/replace.h"
#include "io/samples.h"
#include "io/waiting.h"

/* Whether a file said that the channel in alpha's place is something else. An array does not. */
static bool ends_with_data(const pxf_image *image)
{
    const pxf_meta *meta = &image->meta;
    return image->channels % 2 == 0 && !meta->alpha &&
           (meta->names ? !pxf_is_alpha_name(meta->names[image->channels - 1])
                        : meta->last_is_data);
}

static bool gives_names(const pxf_save_params *params)
{
    for (int c = 0; c < PXF_FEW_CHANNELS; c++)
        if (params->names[c])
            return true;
    return false;
}

const char *pxf_saved_name(const pxf_image *image, const pxf_save_params *params, int32_t channel,
                           pxf_numbered_name *room)
{
    if (gives_names(params))
        return params->names[channel];
    if (image->meta.names)
        return image->meta.names[channel];
    if (image->channels > PXF_FEW_CHANNELS)
        return pxf_number_channel(channel, room);
    bool is_data = channel == image->channels - 1 && ends_with_data(image);
    return is_data ? "data" : pxf_usual_name(image->channels, channel);
}

bool pxf_has_real_primaries(const pxf_meta *meta)
{
    bool real = meta->chromaticities != NULL;
    for (int i = 0; real && i < 8; i++)
        real = meta->chromaticities[i] >= 0 && meta->chromaticities[i] <= 1;
    return real;
}

typedef struct job {
    pxf_save_params params;
    const pxf_codec *codec;
    const pxf_image *image;
    pxf_file *old; /* the picture that is replaced, or NULL */
} job;

/* Fills in the format too, if the path gives it. `path` and `shape` may be NULL. */
static pxf_status choose_codec(const char *path, const pxf_shape *shape, job *out)
{
    if (out->params.quality < 0 || out->params.quality > 100)
        return PXF_REFUSE("quality is %d; it must be from 1 to 100, or 0", out->params.quality);
    if (!out->params.format && path && !(out->params.format = pxf_format_from_path(path)))
        return PXF_REFUSE("the extension names no format; use .png, .exr, .jpg, .tif, .pfm, .pgm, "
                          ".ppm or .npy");
    if (!pxf_format_name(out->params.format))
        return PXF_REFUSE("format is %d, which is no format", (int)out->params.format);
    PXF_TRY(pxf_format_writer(out->params.format, &out->codec));
    return shape ? pxf_format_check(out->params.format, path, shape) : PXF_OK;
}

static pxf_status plan(const char *path, const pxf_image *image, const pxf_save_params *params,
                       job *out)
{
    *out = (job){.params = params ? *params : (pxf_save_params){0}, .image = image};
    if (!image)
        return PXF_REFUSE("image is NULL");
    PXF_TRY(pxf_image_check(image));
    pxf_shape shape = pxf_image_shape(image);
    PXF_TRY(choose_codec(path, &shape, out));
    if (out->params.format == PXF_PNG && ends_with_data(image))
        return PXF_REFUSE("PNG would take the last channel for alpha, which it is not: use rgba to "
                          "make it so, drop it with rgb or gray, or write TIFF");
    if (out->params.format == PXF_EXR && image->channels > PXF_FEW_CHANNELS &&
        gives_names(&out->params))
        return PXF_REFUSE("names has room for 4 channels, not %d: name them in the image's meta",
                          image->channels);
    return PXF_OK;
}

/* Not for a row that repeats: OpenEXR reads a stride of 0 as "packed". */
static bool has_host_rows(const pxf_image *image)
{
    int64_t size = (int64_t)pxf_type_size(image->type);
    return pxf_device_describe(image->device)->kind == PXF_CPU &&
           image->x_stride == size * image->channels && image->y_stride != 0 &&
           (image->channels == 1 || image->channel_stride == size);
}

/* Any byte but 0 is true in memory. NPY has a bool of its own; elsewhere, true is white. */
static void spell_bools(pxf_image *packed, pxf_format format)
{
    uint8_t truth = format == PXF_NPY ? 1 : UINT8_MAX;
    uint8_t *samples = pxf_image_at(packed, 0, 0, 0, 0);
    int64_t count = (int64_t)packed->width * packed->height * packed->channels * packed->batch;
    for (int64_t i = 0; i < count; i++)
        samples[i] = samples[i] ? truth : 0;
    packed->type = format == PXF_NPY ? PXF_BOOL : PXF_U8;
}

/* PNG has only straight alpha, and EXR only premultiplied. */
static bool needs_other_alpha(const pxf_image *image, const pxf_save_params *params)
{
    if (params->format == PXF_PNG)
        return image->meta.alpha == PXF_ALPHA_PREMULTIPLIED;
    if (params->format != PXF_EXR || image->meta.alpha != PXF_ALPHA_STRAIGHT)
        return false;
    pxf_numbered_name room;
    const char *last = pxf_saved_name(image, params, image->channels - 1, &room);
    return last && pxf_is_alpha_name(last);
}

/* Leaves out what would make the file invalid. */
static void drop_unfit_meta(pxf_image *image)
{
    pxf_meta *meta = &image->meta;
    if (image->channels > PXF_FEW_CHANNELS || !pxf_profile_suits(meta, image->channels)) {
        meta->profile = NULL;
        meta->profile_size = 0;
    }
    if (meta->white && (image->type > PXF_U16 || pxf_largest_sample(image) > meta->white))
        meta->white = 0;
}

/* Other programs would show the samples too dark, and scaling them would spoil depths or labels.
 * An NPY has only values. */
static pxf_status check_white(const pxf_image *image, pxf_format format)
{
    uint32_t white = image->meta.white, highest = image->type == PXF_U8 ? UINT8_MAX : UINT16_MAX;
    if (!white || white == highest || format == PXF_PNM || format == PXF_NPY ||
        (format == PXF_TIFF && pxf_bits_of(image) % 8 != 0))
        return PXF_OK;
    const char *type = pxf_type_name(image->type);
    return PXF_REFUSE("the format cannot hold a white level of %u: use convert(%s) "
                      "(same brightness) or cast(f32).cast(%s) (same values), or write PGM or PPM",
                      white, type, type);
}

enum { ON_HOST, WIDENED, OTHER_ALPHA, COPIES };

/* Makes *out an image that the codec can write. It may be a view of one of the `copies`. */
static pxf_status prepare(const job *work, pxf_image copies[COPIES], pxf_image *out)
{
    *out = *work->image;
    if (!has_host_rows(out) || out->type == PXF_BOOL) {
        PXF_TRY(pxf_image_download(out, work->params.stream, &copies[ON_HOST]));
        if (out->type == PXF_BOOL)
            spell_bools(&copies[ON_HOST], work->params.format);
        *out = copies[ON_HOST];
    }
    if (out->type == PXF_BF16) { /* no format has it, and f32 holds each of its values */
        PXF_TRY(pxf_widen_to_f32(out, &copies[WIDENED]));
        *out = copies[WIDENED];
    }
    if (needs_other_alpha(out, &work->params)) {
        PXF_TRY(pxf_switch_alpha(out, &copies[OTHER_ALPHA]));
        *out = copies[OTHER_ALPHA];
    }
    if (work->old)
        pxf_inherit_meta(work->old, out);
    drop_unfit_meta(out);
    return work->image->meta.white ? check_white(out, work->params.format) : PXF_OK;
}

static pxf_status encode(pxf_sink *sink, const void *user)
{
    const job *work = user;
    pxf_file *old = work->old && work->old->info.format == work->params.format ? work->old : NULL;
    pxf_image copies[COPIES] = {0}, image;
    pxf_status status = prepare(work, copies, &image);
    if (status == PXF_OK)
        status = work->codec->write(sink, &image, &work->params, old);
    for (int i = 0; i < COPIES; i++)
        pxf_image_free(&copies[i]);
    return pxf_unless_interrupted(sink->error ? pxf_sink_status(sink) : status);
}

/* Once the file is in its place, it is too late for an interrupt. */
static pxf_status finish_saving(pxf_status status, const char *path)
{
    if (status == PXF_OK)
        return status;
    status = pxf_unless_interrupted(status);
    return pxf_fail(status, "%s: %s", path, pxf_last_error());
}

pxf_status pxf_save(const char *path, const pxf_image *image, const pxf_save_params *params)
{
    if (!path)
        return PXF_REFUSE("path is NULL");
    job work;
    pxf_status status = plan(path, image, params, &work);
    if (status == PXF_OK)
        status = pxf_open_replaced(path, image, &work.params, &work.old);
    if (status == PXF_OK && work.old)
        status = pxf_check_replaceable(work.old, image, &work.params);
    if (status == PXF_OK)
        status = pxf_output_file(path, encode, &work);
    pxf_file_close(&work.old);
    return finish_saving(status, path);
}

pxf_status pxf_save_check(const char *path, const pxf_shape *shape, const pxf_save_params *params)
{
    if (shape && (!pxf_type_name(shape->type) || shape->channels < 1))
        return PXF_REFUSE("the shape has no type, or no channels");
    job work = {.params = params ? *params : (pxf_save_params){0}};
    pxf_status status = choose_codec(path, shape, &work);
    return status == PXF_OK || !path ? status : pxf_fail(status, "%s: %s", path, pxf_last_error());
}

pxf_status pxf_save_memory(const pxf_image *image, const pxf_save_params *params, void **data,
                           size_t *size)
{
    if (!data || !size)
        return PXF_REFUSE("data or size is NULL");
    *data = NULL;
    *size = 0;
    job work;
    PXF_TRY(plan(NULL, image, params, &work));
    pxf_sink sink = {.fd = -1};
    pxf_status status = encode(&sink, &work);
    if (status == PXF_OK) {
        *data = sink.bytes;
        *size = sink.size;
    } else {
        free(sink.bytes);
    }
    return status;
}

typedef struct bytes {
    const void *data;
    size_t size;
} bytes;

static pxf_status write_bytes(pxf_sink *sink, const void *user)
{
    const bytes *content = user;
    pxf_sink_write(sink, content->data, content->size);
    return pxf_sink_status(sink);
}

pxf_status pxf_save_bytes(const char *path, const void *data, size_t size)
{
    if (!path || (!data && size))
        return PXF_REFUSE("path or data is NULL");
    return finish_saving(pxf_output_file(path, write_bytes, &(bytes){data, size}), path);
}
