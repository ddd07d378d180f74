/* Writing JPEG: the pixels, what they mean, and the segments of the file that is replaced. */
#include "io/exif.h"
#include "io/jpeg/segments.h"
#include "io/jpeg/session.h"
#include "io/replace.h"
#include "io/samples.h"

#define DEFAULT_QUALITY 95
#define FULL_CHROMA_QUALITY 90 /* from here up, halving the chroma would be the larger loss */
#define MAX_PROFILE_SIZE (255 * 65519) /* in as many segments as can be numbered */

static void start_output(j_compress_ptr jpeg)
{
    pxf_jpeg *s = jpeg->client_data;
    s->output.next_output_byte = s->buffer;
    s->output.free_in_buffer = sizeof s->buffer;
}

static boolean empty_output(j_compress_ptr jpeg)
{
    pxf_jpeg *s = jpeg->client_data;
    if (!pxf_sink_write(s->sink, s->buffer, sizeof s->buffer))
        pxf_jpeg_escape(s, PXF_IO_ERROR);
    start_output(jpeg);
    return TRUE;
}

static void finish_output(j_compress_ptr jpeg)
{
    pxf_jpeg *s = jpeg->client_data;
    pxf_sink_write(s->sink, s->buffer, sizeof s->buffer - s->output.free_in_buffer);
}

/* The unit and the two densities follow the name and the version of JFIF. */
static pxf_status copy_density(j_compress_ptr jpeg, pxf_file *old)
{
    pxf_cursor cursor = {.source = &old->source};
    pxf_jpeg_segment segment = {0};
    while (segment.content != PXF_JPEG_END && segment.content != PXF_JPEG_JFIF)
        PXF_TRY(pxf_jpeg_next_segment(&cursor, &segment));
    uint8_t data[12];
    if (segment.size < sizeof data)
        return PXF_OK;
    PXF_TRY(pxf_source_read(&old->source, segment.offset, data, sizeof data));
    jpeg->density_unit = data[7];
    jpeg->X_density = data[8] << 8 | data[9];
    jpeg->Y_density = data[10] << 8 | data[11];
    return PXF_OK;
}

static pxf_status copy_segments(j_compress_ptr jpeg, const pxf_image *image, pxf_file *old)
{
    pxf_cursor cursor = {.source = &old->source};
    for (pxf_jpeg_segment segment = {0}; segment.content != PXF_JPEG_END;) {
        PXF_TRY(pxf_jpeg_next_segment(&cursor, &segment));
        if (segment.content != PXF_JPEG_EXIF && segment.content != PXF_JPEG_NOTE)
            continue;
        uint8_t *data;
        PXF_TRY(pxf_jpeg_load_segment(old, &segment, &data));
        if (segment.content == PXF_JPEG_EXIF)
            pxf_exif_update(data, segment.size, image, !old->raw);
        jpeg_write_marker(jpeg, segment.marker, data, segment.size);
    }
    return PXF_OK;
}

static pxf_status write_headers(j_compress_ptr jpeg, const pxf_image *image, pxf_file *old)
{
    const pxf_meta *meta = &image->meta;
    uint32_t across, down;
    if (pxf_keeps_density(old, meta)) {
        PXF_TRY(copy_density(jpeg, old));
    } else if (pxf_density_of(meta->pixel_aspect, &across, &down)) {
        jpeg->X_density = across;
        jpeg->Y_density = down;
    }
    jpeg_start_compress(jpeg, TRUE);
    if (old)
        PXF_TRY(copy_segments(jpeg, image, old));
    if (meta->profile && meta->profile_size <= MAX_PROFILE_SIZE)
        jpeg_write_icc_profile(jpeg, meta->profile, meta->profile_size);
    return PXF_OK;
}

static pxf_status encode(pxf_jpeg *s, j_compress_ptr jpeg, const pxf_image *image, int quality,
                         pxf_file *old)
{
    jpeg_create_compress(jpeg);
    s->output = (struct jpeg_destination_mgr){.init_destination = start_output,
                                              .empty_output_buffer = empty_output,
                                              .term_destination = finish_output};
    jpeg->dest = &s->output;
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = image->channels;
    jpeg->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    if (quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    PXF_TRY(write_headers(jpeg, image, old));
    for (int32_t y = 0; y < image->height; y++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){pxf_row(image, y)}, 1);
    jpeg_finish_compress(jpeg);
    return PXF_OK;
}

static pxf_status try_encode(pxf_jpeg *s, j_compress_ptr jpeg, const pxf_image *image, int quality,
                             pxf_file *old)
{
    if (setjmp(s->escape))
        return s->status;
    return encode(s, jpeg, image, quality, old);
}

pxf_status pxf_jpeg_write(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                          pxf_file *old)
{
    pxf_jpeg s = {.sink = sink};
    struct jpeg_compress_struct jpeg = {.err = pxf_jpeg_errors(&s), .client_data = &s};
    int quality = params->quality ? params->quality : DEFAULT_QUALITY;
    pxf_status status = try_encode(&s, &jpeg, image, quality, old);
    jpeg_destroy_compress(&jpeg);
    return status;
}
