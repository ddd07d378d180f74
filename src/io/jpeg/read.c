/* Reading JPEG. */
#include "io/jpeg/segments.h"
#include "io/jpeg/session.h"
#include "io/samples.h"
#include "io/waiting.h"

#define MAX_SCANS 1000 /* each costs a pass over the image, for a few bytes; encoders write ten */

static void ignore(j_decompress_ptr jpeg)
{
    (void)jpeg;
}

static boolean fill_input(j_decompress_ptr jpeg)
{
    pxf_jpeg *s = jpeg->client_data;
    size_t got;
    pxf_status status =
        pxf_source_read_some(s->source, s->offset, s->buffer, sizeof s->buffer, &got);
    if (status != PXF_OK)
        pxf_jpeg_escape(s, status);
    s->offset += got;
    if (got == 0) {
        /* Only the end marker may be missing. Huffman decoding complains if pixels are too, but
         * arithmetic decoding cannot tell. */
        if (s->past_end || jpeg->input_scan_number == 0 || jpeg->arith_code)
            pxf_jpeg_escape(s, PXF_CUT_OFF());
        s->past_end = true;
        s->buffer[got++] = 0xff;
        s->buffer[got++] = JPEG_EOI;
    }
    s->input.next_input_byte = s->buffer;
    s->input.bytes_in_buffer = got;
    return TRUE;
}

static void skip_input(j_decompress_ptr jpeg, long count)
{
    pxf_jpeg *s = jpeg->client_data;
    size_t wanted = count > 0 ? count : 0;
    size_t held = wanted < s->input.bytes_in_buffer ? wanted : s->input.bytes_in_buffer;
    s->input.next_input_byte += held;
    s->input.bytes_in_buffer -= held;
    s->offset += wanted - held;
}

static void count_scans(j_common_ptr jpeg)
{
    if (((j_decompress_ptr)jpeg)->input_scan_number > MAX_SCANS)
        pxf_jpeg_escape(jpeg->client_data,
                        PXF_BAD("unsupported JPEG: more than %d scans", MAX_SCANS));
}

/* Sets the smallest size that is large enough. libjpeg-turbo has every eighth, but only 1/2, 1/4
 * and 1/8 are faster than the full size. */
static void choose_size(j_decompress_ptr jpeg, const pxf_file *file, int orientation)
{
    pxf_shape least = {.width = file->at_least[0], .height = file->at_least[1]};
    least = pxf_oriented_shape(least, file->raw ? 1 : orientation);
    jpeg->scale_num = 1;
    for (jpeg->scale_denom = least.width || least.height ? DCTSIZE : 1;; jpeg->scale_denom /= 2) {
        jpeg_calc_output_dimensions(jpeg);
        if (jpeg->scale_denom == 1 || ((int32_t)jpeg->output_width >= least.width &&
                                       (int32_t)jpeg->output_height >= least.height))
            return;
    }
}

static pxf_status read_header(pxf_jpeg *s, j_decompress_ptr jpeg, const pxf_file *file,
                              int orientation, pxf_stored *out)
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
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return PXF_BAD("unsupported JPEG: %d components", jpeg->num_components);
    if (jpeg->data_precision > 8) /* from version 3, the header passes and the rows do not */
        return PXF_BAD("unsupported JPEG: data precision %d", jpeg->data_precision);

    choose_size(jpeg, file, orientation);
    out->shape = (pxf_shape){PXF_U8, (int32_t)jpeg->output_width, (int32_t)jpeg->output_height,
                             jpeg->num_components, 1};
    if (jpeg->num_components == 4 && file->raw)
        out->meta.names = pxf_ink_names;
    else if (jpeg->num_components == 4)
        out->shape.channels = 3;
    if (jpeg->saw_JFIF_marker && jpeg->X_density > 0)
        out->meta.pixel_aspect = (double)jpeg->Y_density / jpeg->X_density;
    return PXF_OK;
}

/* A file can end between two scans, where libjpeg notices nothing. With its end marker, a
 * progressive file may leave out detail on purpose, but never a whole component. */
static pxf_status check_scans(const pxf_jpeg *s, j_decompress_ptr jpeg)
{
    for (int c = 0; c < jpeg->num_components; c++) {
        bool whole = jpeg->comp_info[c].quant_table != NULL; /* its first scan sets that */
        for (int k = 0; jpeg->progressive_mode && s->past_end && k < DCTSIZE2; k++)
            whole &= jpeg->coef_bits[c][k] == 0;
        if (!whole)
            return PXF_CUT_OFF();
    }
    return PXF_OK;
}

static pxf_status read_pixels(pxf_jpeg *s, j_decompress_ptr jpeg, const pxf_file *file,
                              pxf_image *out)
{
    pxf_shape stored = {PXF_U8, (int32_t)jpeg->image_width, (int32_t)jpeg->image_height,
                        jpeg->num_components, 1};
    if (!jpeg->arith_code) /* Huffman codes take at least a bit for each block */
        PXF_TRY(pxf_source_require(s->source, 0,
                                   (uint64_t)stored.width * stored.height / DCTSIZE2 / 8));
    /* At any size, a file of several scans takes memory for all of its coefficients. */
    PXF_TRY(
        pxf_check_limit(file, (double)stored.width * stored.height * file->parts->shape.channels));
    jpeg_start_decompress(jpeg);
    PXF_TRY(check_scans(s, jpeg));
    stored.width = (int32_t)jpeg->output_width;
    stored.height = (int32_t)jpeg->output_height;
    PXF_TRY(pxf_image_alloc(NULL, stored, NULL, out));
    while (jpeg->output_scanline < jpeg->output_height) {
        PXF_TRY(pxf_poll_interrupt()); /* a progressive file has been read to its end by now */
        JSAMPROW rows[MAX_SAMP_FACTOR];
        JDIMENSION count = 0;
        for (; count < MAX_SAMP_FACTOR && jpeg->output_scanline + count < jpeg->output_height;
             count++)
            rows[count] = pxf_row(out, jpeg->output_scanline + count);
        jpeg_read_scanlines(jpeg, rows, count);
    }
    jpeg_finish_decompress(jpeg);
    return stored.channels == 4 && !file->raw ? pxf_cmyk_to_rgb(out, jpeg->saw_Adobe_marker)
                                              : PXF_OK;
}

static pxf_status try_decode(pxf_jpeg *s, j_decompress_ptr jpeg, const pxf_file *file,
                             int orientation, pxf_stored *stored, pxf_image *out)
{
    if (setjmp(s->escape))
        return s->status;
    PXF_TRY(read_header(s, jpeg, file, orientation, stored));
    return out ? read_pixels(s, jpeg, file, out) : PXF_OK;
}

/* Describes the picture at stored->offset and, unless `out` is NULL, decodes it. */
static pxf_status decode(pxf_file *file, int orientation, pxf_stored *stored, pxf_image *out)
{
    pxf_jpeg s = {.source = &file->source, .offset = stored->offset};
    struct jpeg_decompress_struct jpeg = {.err = pxf_jpeg_errors(&s), .client_data = &s};
    pxf_status status = try_decode(&s, &jpeg, file, orientation, stored, out);
    if (jpeg.num_components == 4)
        file->unwritable = "its CMYK inks";
    jpeg_destroy_decompress(&jpeg);
    return status;
}

pxf_status pxf_jpeg_open(pxf_file *file)
{
    pxf_part part = {0};
    pxf_stored stored = {0}, next = {0};
    PXF_TRY(decode(file, 1, &stored, NULL));
    pxf_status status = pxf_jpeg_survey(file, &part, &stored.meta, &next.offset);
    if (part.orientation > 1) /* which side `at_least` takes for the width is known only now */
        PXF_TRY(decode(file, part.orientation, &stored, NULL));
    PXF_TRY(pxf_add_part(file, part, stored));
    if (status != PXF_OK || next.offset == 0)
        return status;
    /* Motion JPEG puts its frames one after another. A picture of another size there is a camera's
     * preview, and what is no picture is a trailer. */
    status = decode(file, part.orientation, &next, NULL);
    file->info.has_more_images =
        next.shape.width == stored.shape.width && next.shape.height == stored.shape.height;
    return status == PXF_BAD_FILE ? PXF_OK : status;
}

pxf_status pxf_jpeg_read(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    return decode(file, file->parts->orientation, &(pxf_stored){.offset = stored->offset}, out);
}
