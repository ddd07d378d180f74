/* JPEG, through libjpeg-turbo, with libexif for the orientation.
 *
 * libjpeg only warns of damaged data, and paints the rest grey. Here a warning is an error, unless
 * it is known to leave the picture whole. Errors come by longjmp, as in png.c. */
#include <setjmp.h>
#include <stdio.h> /* for jpeglib.h */
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>
#include <libexif/exif-data.h>

#include "io/samples.h"

#define DEFAULT_QUALITY 95
#define FULL_CHROMA_QUALITY 90 /* from here up, halving the chroma would be the larger loss */
#define MAX_SCANS 1000 /* each costs a pass over the image, for a few bytes; encoders write ten */
#define EXIF_MAGIC "Exif\0"

typedef struct span {
    uint64_t offset, size;
} span;

typedef struct session {
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr input;
    struct jpeg_destination_mgr output;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    pxf_status status;
    pxf_source *source;
    uint64_t offset; /* of the first byte that has not been in the buffer */
    span exif;
    pxf_sink *sink;
    JOCTET buffer[16384];
} session;

_Noreturn static void escape(session *s, pxf_status status)
{
    s->status = status;
    longjmp(s->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        escape(jpeg->client_data, PXF_OUT_OF_MEMORY());
    escape(jpeg->client_data, jpeg->is_decompressor
                                  ? PXF_BAD("corrupt or unsupported JPEG: %s", message)
                                  : PXF_REFUSE("cannot encode JPEG: %s", message));
}

/* Stray bytes among the headers do no harm, and cameras pad a scan with zeros. Anything else that
 * is left over after a scan means that the decoder lost its way in it. */
static bool skipped_only_padding(j_decompress_ptr jpeg)
{
    session *s = jpeg->client_data;
    uint64_t end = s->offset - s->input.bytes_in_buffer, count = s->errors.msg_parm.i[0];
    if (jpeg->input_scan_number == 0)
        return true;
    pxf_cursor cursor = {.source = s->source, .base = end - count};
    while (count > 0 && pxf_cursor_take(&cursor) == 0)
        count--;
    return count == 0;
}

static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    bool harmless = level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
                    (code == JWRN_EXTRANEOUS_DATA && skipped_only_padding((j_decompress_ptr)jpeg));
    if (!harmless)
        on_error(jpeg);
}

static struct jpeg_error_mgr *handle_errors(session *s)
{
    jpeg_std_error(&s->errors);
    s->errors.error_exit = on_error;
    s->errors.emit_message = on_message;
    return &s->errors;
}

/* ---- Reading ---- */

static void ignore(j_decompress_ptr jpeg)
{
    (void)jpeg;
}

static boolean fill_input(j_decompress_ptr jpeg)
{
    session *s = jpeg->client_data;
    size_t got;
    pxf_status status =
        pxf_source_read_some(s->source, s->offset, s->buffer, sizeof s->buffer, &got);
    if (status != PXF_OK || got == 0)
        escape(s, status != PXF_OK ? status : PXF_CUT_OFF());
    s->offset += got;
    s->input.next_input_byte = s->buffer;
    s->input.bytes_in_buffer = got;
    return TRUE;
}

static void skip_input(j_decompress_ptr jpeg, long count)
{
    session *s = jpeg->client_data;
    size_t wanted = count > 0 ? count : 0;
    size_t held = wanted < s->input.bytes_in_buffer ? wanted : s->input.bytes_in_buffer;
    s->input.next_input_byte += held;
    s->input.bytes_in_buffer -= held;
    s->offset += wanted - held;
}

static void count_scans(j_common_ptr jpeg)
{
    if (((j_decompress_ptr)jpeg)->input_scan_number > MAX_SCANS)
        escape(jpeg->client_data, PXF_BAD("unsupported JPEG: more than %d scans", MAX_SCANS));
}

static void on_exif_log(ExifLog *log, ExifLogCode code, const char *domain, const char *format,
                        va_list arguments, void *out_of_memory)
{
    (void)log, (void)domain, (void)format, (void)arguments;
    *(bool *)out_of_memory |= code == EXIF_LOG_CODE_NO_MEMORY;
}

static pxf_status parse_orientation(const uint8_t *bytes, size_t size, int *out)
{
    ExifData *exif = exif_data_new();
    ExifLog *log = exif_log_new();
    bool out_of_memory = !exif || !log;
    if (!out_of_memory) {
        exif_log_set_func(log, on_exif_log, &out_of_memory);
        exif_data_log(exif, log);
        exif_data_unset_option(exif, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
        exif_data_load_data(exif, bytes, size);
        ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
        if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
            *out = exif_get_short(entry->data, exif_data_get_byte_order(exif));
        else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4)
            *out = (int)exif_get_long(entry->data, exif_data_get_byte_order(exif));
    }
    exif_data_unref(exif);
    exif_log_unref(log);
    return out_of_memory ? PXF_OUT_OF_MEMORY() : PXF_OK;
}

static int take_byte(j_decompress_ptr jpeg)
{
    if (jpeg->src->bytes_in_buffer == 0)
        fill_input(jpeg);
    jpeg->src->bytes_in_buffer--;
    return *jpeg->src->next_input_byte++;
}

/* Notes where the first EXIF segment is. Before 3.0.4, jpeg_save_markers takes quadratic time. */
static boolean on_app1(j_decompress_ptr jpeg)
{
    session *s = jpeg->client_data;
    long left = take_byte(jpeg) << 8;
    left += take_byte(jpeg) - 2; /* the length counts itself */
    span segment = {s->offset - s->input.bytes_in_buffer, left};
    bool is_exif = s->exif.size == 0 && left > (long)sizeof EXIF_MAGIC;
    for (size_t i = 0; is_exif && i < sizeof EXIF_MAGIC; i++, left--)
        is_exif = take_byte(jpeg) == EXIF_MAGIC[i];
    if (is_exif)
        s->exif = segment;
    skip_input(jpeg, left);
    return TRUE;
}

static pxf_status read_orientation(const session *s, int *out)
{
    *out = 1;
    if (s->exif.size == 0)
        return PXF_OK;
    uint8_t *bytes = malloc(s->exif.size);
    if (!bytes)
        return PXF_OUT_OF_MEMORY();
    pxf_status status = pxf_source_read(s->source, s->exif.offset, bytes, s->exif.size);
    if (status == PXF_OK)
        status = parse_orientation(bytes, s->exif.size, out);
    free(bytes);
    return status;
}

static pxf_status decode(session *s, j_decompress_ptr jpeg, pxf_shape *shape, pxf_image *out)
{
    jpeg_create_decompress(jpeg);
    s->input = (struct jpeg_source_mgr){.init_source = ignore,
                                        .fill_input_buffer = fill_input,
                                        .skip_input_data = skip_input,
                                        .resync_to_restart = jpeg_resync_to_restart,
                                        .term_source = ignore};
    s->progress.progress_monitor = count_scans;
    jpeg->src = &s->input;
    jpeg->progress = &s->progress;
    jpeg_set_marker_processor(jpeg, JPEG_APP0 + 1, on_app1);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return PXF_BAD("unsupported JPEG: %d components", jpeg->num_components);
    if (jpeg->data_precision > 8) /* from version 3, the header passes and the rows do not */
        return PXF_BAD("unsupported JPEG: data precision %d", jpeg->data_precision);

    int orientation;
    PXF_TRY(read_orientation(s, &orientation));
    pxf_shape stored = {PXF_U8, (int32_t)jpeg->image_width, (int32_t)jpeg->image_height,
                        jpeg->num_components, 1};
    *shape = pxf_oriented_shape(stored, orientation);
    shape->channels = stored.channels == 1 ? 1 : 3;
    if (!out)
        return PXF_OK;

    if (!jpeg->arith_code) /* Huffman codes take at least a bit for each block */
        PXF_TRY(pxf_source_require(s->source, 0,
                                   (uint64_t)stored.width * stored.height / DCTSIZE2 / 8));
    jpeg_start_decompress(jpeg);
    PXF_TRY(pxf_image_alloc(NULL, stored, NULL, out));
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW rows[MAX_SAMP_FACTOR];
        JDIMENSION count = 0;
        for (; count < MAX_SAMP_FACTOR && jpeg->output_scanline + count < jpeg->output_height;
             count++)
            rows[count] = pxf_row(out, jpeg->output_scanline + count);
        jpeg_read_scanlines(jpeg, rows, count);
    }
    jpeg_finish_decompress(jpeg);
    if (stored.channels == 4)
        PXF_TRY(pxf_cmyk_to_rgb(out, jpeg->saw_Adobe_marker));
    return pxf_orient(out, orientation);
}

static pxf_status try_decode(session *s, j_decompress_ptr jpeg, pxf_shape *shape, pxf_image *out)
{
    if (setjmp(s->escape))
        return s->status;
    return decode(s, jpeg, shape, out);
}

/* By the names that Ultra HDR and ISO 21496 put among a picture's first segments. */
static bool is_gain_map(const uint8_t *start, size_t size)
{
    static const char adobe[] = "ns.adobe.com/hdr-gain-map", iso[] = "urn:iso:std:iso:ts:21496";
    return memmem(start, size, adobe, strlen(adobe)) || memmem(start, size, iso, strlen(iso));
}

/* MPO and Motion JPEG put their frames one after another. A picture of another size there is a
 * camera's preview, and what is no picture is a trailer. */
static pxf_status look_for_next_frame(session *s, j_decompress_ptr jpeg, bool *found)
{
    pxf_cursor cursor = {.source = s->source, .base = s->offset - s->input.bytes_in_buffer};
    while (pxf_cursor_peek(&cursor) == 0)
        pxf_cursor_take(&cursor);
    if (pxf_cursor_peek(&cursor) != 0xff)
        return cursor.status;
    if (setjmp(s->escape))
        return s->status == PXF_BAD_FILE ? PXF_OK : s->status;
    s->offset = pxf_cursor_tell(&cursor);
    fill_input(jpeg);
    bool gain_map = is_gain_map(s->buffer, s->input.bytes_in_buffer);
    JDIMENSION width = jpeg->image_width, height = jpeg->image_height;
    jpeg_read_header(jpeg, TRUE);
    *found = !gain_map && jpeg->image_width == width && jpeg->image_height == height;
    return PXF_OK;
}

static pxf_status read_jpeg(pxf_file *file, pxf_shape *shape, pxf_image *out)
{
    session s = {.source = &file->source};
    struct jpeg_decompress_struct jpeg = {.err = handle_errors(&s), .client_data = &s};
    pxf_status status = try_decode(&s, &jpeg, shape, out);
    if (status == PXF_OK && out)
        status = look_for_next_frame(&s, &jpeg, &file->info.has_more_images);
    jpeg_destroy_decompress(&jpeg);
    return status;
}

/* ---- Writing ---- */

static void start_output(j_compress_ptr jpeg)
{
    session *s = jpeg->client_data;
    s->output.next_output_byte = s->buffer;
    s->output.free_in_buffer = sizeof s->buffer;
}

static boolean empty_output(j_compress_ptr jpeg)
{
    session *s = jpeg->client_data;
    if (!pxf_sink_write(s->sink, s->buffer, sizeof s->buffer))
        escape(s, PXF_IO_ERROR);
    start_output(jpeg);
    return TRUE;
}

static void finish_output(j_compress_ptr jpeg)
{
    session *s = jpeg->client_data;
    pxf_sink_write(s->sink, s->buffer, sizeof s->buffer - s->output.free_in_buffer);
}

static void encode(session *s, j_compress_ptr jpeg, const pxf_image *image, int quality)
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
    jpeg_start_compress(jpeg, TRUE);
    for (int32_t y = 0; y < image->height; y++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){pxf_row(image, y)}, 1);
    jpeg_finish_compress(jpeg);
}

static pxf_status try_encode(session *s, j_compress_ptr jpeg, const pxf_image *image, int quality)
{
    if (setjmp(s->escape))
        return s->status;
    encode(s, jpeg, image, quality);
    return PXF_OK;
}

static pxf_status write_jpeg(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params)
{
    session s = {.sink = sink};
    struct jpeg_compress_struct jpeg = {.err = handle_errors(&s), .client_data = &s};
    int quality = params->quality ? params->quality : DEFAULT_QUALITY;
    pxf_status status = try_encode(&s, &jpeg, image, quality);
    jpeg_destroy_compress(&jpeg);
    return status;
}

const pxf_codec pxf_jpeg_codec = {.read = read_jpeg, .write = write_jpeg};
