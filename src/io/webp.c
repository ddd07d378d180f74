/* Reading WebP, through libwebp. Its animation decoder composes the frames, in order. */
#include <errno.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include "io/exif.h"
#include "io/samples.h"

typedef struct reader {
    WebPData bytes;
    bool animated;
    WebPAnimDecoder *player; /* made by the first read of an animation */
    uint8_t *canvas;         /* the player's, as RGBA */
    size_t played;           /* how many frames are on it */
} reader;

/* libwebp often gives no reason, or takes a lack of memory for damage. So errno is cleared before
 * it is called, and asked here. */
static pxf_status explain(void)
{
    return errno == ENOMEM ? PXF_OUT_OF_MEMORY() : PXF_BAD("corrupt WebP");
}

static pxf_status status_of(VP8StatusCode code)
{
    if (code == VP8_STATUS_OUT_OF_MEMORY)
        return PXF_OUT_OF_MEMORY();
    return code == VP8_STATUS_OK ? PXF_OK : explain();
}

/* libwebp wants the whole file in memory. Its length follows the letters RIFF. */
static pxf_status fetch(pxf_file *file, WebPData *out)
{
    uint32_t start[2];
    PXF_TRY(pxf_source_read(&file->source, 0, start, sizeof start));
    out->size = sizeof start + start[1];
    PXF_TRY(pxf_source_require(&file->source, 0, out->size));
    if ((out->bytes = file->source.bytes))
        return PXF_OK;
    uint8_t *copy = pxf_file_alloc(file, out->size);
    out->bytes = copy;
    return copy ? pxf_source_read(&file->source, 0, copy, out->size) : PXF_OUT_OF_MEMORY();
}

/* It is empty if the file has no such chunk, and else points into the file's bytes. */
static WebPData find_chunk(const WebPDemuxer *chunks, const char *name)
{
    WebPChunkIterator found;
    WebPData data = WebPDemuxGetChunk(chunks, name, 1, &found) ? found.chunk : (WebPData){0};
    WebPDemuxReleaseChunkIterator(&found);
    return data;
}

static pxf_status add_frames(pxf_file *file, const WebPBitstreamFeatures *features,
                             const WebPDemuxer *chunks)
{
    WebPData exif = find_chunk(chunks, "EXIF"), profile = find_chunk(chunks, "ICCP");
    pxf_part part = {.orientation = exif.size ? pxf_exif_orientation(exif.bytes, exif.size) : 1};
    pxf_stored stored = {
        .shape = {PXF_U8, features->width, features->height, features->has_alpha ? 4 : 3, 1},
        .meta = {.alpha = features->has_alpha ? PXF_ALPHA_STRAIGHT : PXF_ALPHA_NONE,
                 .profile = profile.bytes,
                 .profile_size = profile.size},
        .alpha_channel = 3};
    file->has_notes = exif.size || find_chunk(chunks, "XMP ").size;
    uint32_t frames = WebPDemuxGetI(chunks, WEBP_FF_FRAME_COUNT);
    for (uint32_t i = 0; i < frames; i++)
        PXF_TRY(pxf_add_part(file, part, stored));
    return frames ? PXF_OK : explain();
}

static pxf_status open_webp(pxf_file *file)
{
    reader *r = file->state = pxf_file_alloc(file, sizeof *r);
    if (!r)
        return PXF_OUT_OF_MEMORY();
    PXF_TRY(fetch(file, &r->bytes));
    errno = 0;
    WebPBitstreamFeatures features;
    PXF_TRY(status_of(WebPGetFeatures(r->bytes.bytes, r->bytes.size, &features)));
    r->animated = features.has_animation;
    WebPDemuxer *chunks = WebPDemux(&r->bytes);
    pxf_status status = chunks ? add_frames(file, &features, chunks) : explain();
    WebPDemuxDelete(chunks);
    return status;
}

static pxf_status decode_still(const reader *r, const pxf_image *out)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return PXF_BAD("libwebp is not of the version that pixfuse was built with");
    config.output.colorspace = out->channels == 4 ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = true;
    config.output.u.RGBA = (WebPRGBABuffer){
        .rgba = pxf_row(out, 0), .stride = (int)out->y_stride, .size = out->y_stride * out->height};
    return status_of(WebPDecode(r->bytes.bytes, r->bytes.size, &config));
}

static pxf_status decode_frame(reader *r, size_t index, const pxf_image *out)
{
    if (!r->player && !(r->player = WebPAnimDecoderNew(&r->bytes, NULL)))
        return explain();
    if (r->played == 0 || r->played > index + 1) {
        WebPAnimDecoderReset(r->player);
        r->played = 0;
    }
    for (int time; r->played <= index; r->played++) {
        if (!WebPAnimDecoderGetNext(r->player, &r->canvas, &time)) {
            r->played = 0;
            return explain();
        }
    }
    pxf_shape rgba = {PXF_U8, out->width, out->height, 4, 1};
    pxf_image canvas = pxf_image_wrap(NULL, r->canvas, rgba, NULL);
    PXF_TRY(pxf_view_channels(&canvas, 0, out->channels, &canvas));
    return pxf_image_copy(&canvas, out, NULL);
}

static pxf_status read_webp(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    reader *r = file->state;
    PXF_TRY(pxf_image_alloc(NULL, stored->shape, NULL, out));
    errno = 0;
    return r->animated ? decode_frame(r, stored - file->stored, out) : decode_still(r, out);
}

static void close_webp(pxf_file *file)
{
    reader *r = file->state;
    if (r)
        WebPAnimDecoderDelete(r->player);
}

const pxf_codec pxf_webp_codec = {.open = open_webp, .read = read_webp, .close = close_webp};
