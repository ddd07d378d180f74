/* Writing TIFF: a page for each image of the batch, in strips, with Deflate, which every reader
 * has. */
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/ifd.h"
#include "io/replace.h"
#include "io/samples.h"
#include "io/threads.h"
#include "io/tiff/page.h"
#include "io/tiff/tags.h"

#define STRIP_BYTES (256 << 10)
#define BIG_BYTES UINT64_C(4000000000) /* Deflate may grow this a little, but not to 2^32 */
#define DIRECTORY_BYTES 1024           /* more than a page's own tags take */

typedef struct writer {
    pxf_tiff tiff;
    const pxf_image *image;
    pxf_file *old;
    int bits;
    int32_t strip_rows;
    bool big_endian;
    int32_t page; /* the one that is being written */
} writer;

static uint16_t photometric_for(const writer *w)
{
    if (w->image->channels >= 3 && w->image->channels <= PXF_FEW_CHANNELS)
        return PHOTOMETRIC_RGB;
    /* Samples that loading did not invert go back as they came. */
    const pxf_part *was = w->old ? w->old->parts : NULL;
    bool inverted = was && was->min_is_white && was->type == w->image->type &&
                    (w->old->raw || w->old->stored->shape.type >= PXF_F16);
    return inverted ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
}

static void set_layout(const writer *w, TIFF *handle, int32_t height)
{
    const pxf_image *image = w->image;
    TIFFSetField(handle, TIFFTAG_IMAGEWIDTH, (uint32_t)image->width);
    TIFFSetField(handle, TIFFTAG_IMAGELENGTH, (uint32_t)height);
    TIFFSetField(handle, TIFFTAG_ROWSPERSTRIP, (uint32_t)w->strip_rows);
    TIFFSetField(handle, TIFFTAG_SAMPLESPERPIXEL, image->channels);
    TIFFSetField(handle, TIFFTAG_BITSPERSAMPLE, w->bits);
    TIFFSetField(handle, TIFFTAG_SAMPLEFORMAT, pxf_tiff_sample_format(image->type));
    TIFFSetField(handle, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(handle, TIFFTAG_PHOTOMETRIC, photometric_for(w));
    TIFFSetField(handle, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(handle, TIFFTAG_ZIPQUALITY, PXF_DEFLATE_LEVEL);
    if (image->type <= PXF_I16 && w->bits % 8 == 0) /* readers are less sure of the others' */
        TIFFSetField(handle, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    if (w->old) /* without this tag, some readers go by the orientation in the old XMP */
        TIFFSetField(handle, TIFFTAG_ORIENTATION, w->old->raw ? w->old->parts->orientation : 1);
}

static pxf_status set_nodata(TIFF *handle, double nodata)
{
    static char name[] = "GDALNoDataValue";
    static const TIFFFieldInfo field = {PXF_TIFF_NODATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII,
                                        FIELD_CUSTOM,    true,          false,         name};
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return PXF_OUT_OF_MEMORY();
    locale_t before = uselocale(plain);
    char text[32] = "nan";
    if (!isnan(nodata))
        snprintf(text, sizeof text, "%.17g", nodata);
    uselocale(before);
    freelocale(plain);
    if (TIFFMergeFieldInfo(handle, &field, 1) != 0)
        return PXF_OUT_OF_MEMORY();
    TIFFSetField(handle, PXF_TIFF_NODATA, text);
    return PXF_OK;
}

static pxf_status set_meta(const writer *w, TIFF *handle, int32_t page)
{
    static const uint16_t extras[] = {[PXF_ALPHA_NONE] = EXTRASAMPLE_UNSPECIFIED,
                                      [PXF_ALPHA_STRAIGHT] = EXTRASAMPLE_UNASSALPHA,
                                      [PXF_ALPHA_PREMULTIPLIED] = EXTRASAMPLE_ASSOCALPHA};
    const pxf_meta *meta = &w->image->meta;
    static const uint16_t unspecified[PXF_MAX_CHANNELS] = {EXTRASAMPLE_UNSPECIFIED};
    if (w->image->channels > PXF_FEW_CHANNELS) /* bands, of which the first passes for grey */
        TIFFSetField(handle, TIFFTAG_EXTRASAMPLES, w->image->channels - 1, unspecified);
    else if (w->image->channels % 2 == 0)
        TIFFSetField(handle, TIFFTAG_EXTRASAMPLES, 1, &extras[meta->alpha]);
    if (meta->profile && meta->profile_size <= UINT32_MAX)
        TIFFSetField(handle, TIFFTAG_ICCPROFILE, (uint32_t)meta->profile_size, meta->profile);
    if (pxf_has_real_primaries(meta)) {
        TIFFSetField(handle, TIFFTAG_PRIMARYCHROMATICITIES, meta->chromaticities);
        TIFFSetField(handle, TIFFTAG_WHITEPOINT, meta->chromaticities + 6);
    }
    uint32_t across, down;
    /* A resolution that is still right is copied from the old page, with its unit. */
    bool has_old_page =
        w->old && (size_t)page < w->old->info.part_count && !w->old->stored[page].shift;
    if (!(has_old_page && pxf_keeps_density(w->old, meta)) &&
        pxf_density_of(meta->pixel_aspect, &across, &down)) {
        TIFFSetField(handle, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
        TIFFSetField(handle, TIFFTAG_XRESOLUTION, (double)across);
        TIFFSetField(handle, TIFFTAG_YRESOLUTION, (double)down);
    }
    return meta->has_nodata ? set_nodata(handle, meta->nodata) : PXF_OK;
}

/* Appends a row to a strip, highest bit first, and returns its end. */
static uint8_t *pack_row(const writer *w, const void *row, uint8_t *to)
{
    if (w->bits % 8 == 0)
        return mempcpy(to, row, w->image->width * w->image->x_stride);
    uint32_t window = 0;
    int held = 0;
    for (int64_t i = 0; i < (int64_t)w->image->width * w->image->channels; i++) {
        window = window << w->bits | ((const uint16_t *)row)[i];
        for (held += w->bits; held >= 8; held -= 8)
            *to++ = (uint8_t)(window >> (held - 8));
    }
    if (held > 0)
        *to++ = (uint8_t)(window << (8 - held));
    return to;
}

/* A handle belongs to one thread. So a strip is encoded as a file of its own, in memory. */
static pxf_status encode_strip(const writer *w, int64_t index, uint8_t *rows, pxf_tiff *own)
{
    if (setjmp(own->escape))
        return own->status;
    PXF_TRY(pxf_tiff_open(own, w->big_endian ? "wb" : "wl"));
    set_layout(w, own->handle, w->strip_rows);
    int64_t top = index * w->strip_rows;
    uint8_t *end = rows;
    for (int64_t y = top; y < top + w->strip_rows && y < w->image->height; y++)
        end = pack_row(w, pxf_image_at(w->image, 0, y, 0, w->page), end);
    return pxf_tiff_check(own, TIFFWriteEncodedStrip(own->handle, 0, rows, end - rows) >= 0);
}

static pxf_status write_strip(writer *w, pxf_tasks *tasks, int64_t index, uint8_t *rows)
{
    pxf_sink memory = {.fd = -1};
    pxf_tiff own = {.sink = &memory, .strict = true};
    pxf_status status = encode_strip(w, index, rows, &own);
    if (status == PXF_OK && pxf_await_turn(tasks, index)) {
        uint8_t *bytes = memory.bytes + TIFFGetStrileOffset(own.handle, 0);
        tmsize_t size = (tmsize_t)TIFFGetStrileByteCount(own.handle, 0);
        status =
            pxf_tiff_check(&w->tiff, TIFFWriteRawStrip(w->tiff.handle, index, bytes, size) >= 0);
        if (status == PXF_OK)
            pxf_end_turn(tasks);
    }
    if (own.handle) /* it needs no directory */
        TIFFSetMode(own.handle, O_RDONLY);
    pxf_tiff_close(&own);
    free(memory.bytes);
    return status;
}

static pxf_status write_strips(pxf_tasks *tasks, int thread, void *user)
{
    (void)thread;
    writer *w = user;
    uint8_t *rows = malloc(w->strip_rows * (w->image->width * w->image->x_stride));
    pxf_status status = rows ? PXF_OK : PXF_OUT_OF_MEMORY();
    for (int64_t index; status == PXF_OK && pxf_take_task(tasks, &index);)
        status = write_strip(w, tasks, index, rows);
    free(rows);
    return status;
}

static pxf_status write_page(writer *w)
{
    TIFF *handle = w->tiff.handle;
    const pxf_image *image = w->image;
    set_layout(w, handle, image->height);
    PXF_TRY(set_meta(w, handle, w->page));
    PXF_TRY(pxf_tiff_check(&w->tiff, true));
    int64_t strips = (image->height - 1) / w->strip_rows + 1;
    int64_t samples = (int64_t)image->width * image->height * image->channels;
    int threads = pxf_threads_for(strips, samples, pxf_device_threads(image->device));
    PXF_TRY(pxf_share_tasks(strips, threads, write_strips, w));
    bool last = w->page == image->batch - 1;
    return pxf_tiff_check(&w->tiff, last ? TIFFFlush(handle) : TIFFWriteDirectory(handle));
}

/* A replaced file's form is kept, so that its tags can be copied as they are. */
static pxf_status encode(writer *w)
{
    pxf_ifd form = {.word = 4};
    if (w->old)
        pxf_ifd_open(&form, &w->old->source);
    uint64_t bytes = pxf_shape_bytes(pxf_image_shape(w->image)) +
                     (DIRECTORY_BYTES + w->image->meta.profile_size) * w->image->batch;
    char mode[] = {'w', form.big_endian ? 'b' : 'l', bytes > BIG_BYTES || form.word == 8 ? '8' : 0,
                   0};
    w->big_endian = form.big_endian;
    PXF_TRY(pxf_tiff_open(&w->tiff, mode));
    for (w->page = 0; w->page < w->image->batch; w->page++)
        PXF_TRY(write_page(w));
    return PXF_OK;
}

static pxf_status try_encode(writer *w)
{
    if (setjmp(w->tiff.escape))
        return w->tiff.status;
    return encode(w);
}

pxf_status pxf_tiff_write(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                          pxf_file *old)
{
    (void)params;
    int64_t row_bytes = image->width * image->x_stride;
    int32_t rows = (int32_t)((STRIP_BYTES + row_bytes - 1) / row_bytes);
    writer w = {.tiff = {.sink = sink, .strict = true},
                .image = image,
                .old = old,
                .bits = pxf_bits_of(image),
                .strip_rows = rows < image->height ? rows : image->height};
    pxf_status status = w.tiff.status = try_encode(&w);
    pxf_tiff_close(&w.tiff);
    return status == PXF_OK && old ? pxf_tiff_copy_tags(sink, image, old) : status;
}
