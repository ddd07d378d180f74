/* Writing TIFF: strips, with Deflate, which every reader has. */
#include <stdlib.h>
#include <string.h>

#include "io/samples.h"
#include "io/tiff/session.h"

#define STRIP_BYTES (256 << 10)
#define BIG_BYTES UINT64_C(4000000000) /* Deflate may grow this a little, but not to 2^32 */

static void set_tags(TIFF *handle, const pxf_image *image, int32_t strip_rows)
{
    int bits = 8 * (int)pxf_type_size(image->type);
    TIFFSetField(handle, TIFFTAG_IMAGEWIDTH, (uint32_t)image->width);
    TIFFSetField(handle, TIFFTAG_IMAGELENGTH, (uint32_t)image->height);
    TIFFSetField(handle, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows);
    TIFFSetField(handle, TIFFTAG_SAMPLESPERPIXEL, image->channels);
    TIFFSetField(handle, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(handle, TIFFTAG_SAMPLEFORMAT, pxf_tiff_sample_format(image->type));
    TIFFSetField(handle, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(handle, TIFFTAG_PHOTOMETRIC,
                 image->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (image->channels % 2 == 0)
        TIFFSetField(handle, TIFFTAG_EXTRASAMPLES, 1, &(uint16_t){EXTRASAMPLE_UNASSALPHA});
    TIFFSetField(handle, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    if (image->type <= PXF_I16) /* readers are less sure of predictors for the other types */
        TIFFSetField(handle, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

static pxf_status encode(pxf_tiff *tiff, const pxf_image *image, int32_t strip_rows, uint8_t *strip)
{
    PXF_TRY(pxf_tiff_open(tiff, pxf_shape_bytes(pxf_image_shape(image)) > BIG_BYTES ? "w8" : "w"));
    set_tags(tiff->handle, image, strip_rows);
    int64_t row_bytes = image->width * image->x_stride;
    for (int64_t top = 0; top < image->height; top += strip_rows) {
        int64_t rows = 0;
        for (; rows < strip_rows && top + rows < image->height; rows++)
            memcpy(strip + rows * row_bytes, pxf_row(image, top + rows), row_bytes);
        tmsize_t done =
            TIFFWriteEncodedStrip(tiff->handle, top / strip_rows, strip, rows * row_bytes);
        PXF_TRY(pxf_tiff_check(tiff, done >= 0));
    }
    return pxf_tiff_check(tiff, TIFFFlush(tiff->handle));
}

static pxf_status try_encode(pxf_tiff *tiff, const pxf_image *image, int32_t rows, uint8_t *strip)
{
    if (setjmp(tiff->escape))
        return tiff->status;
    return encode(tiff, image, rows, strip);
}

pxf_status pxf_tiff_write(pxf_sink *sink, const pxf_image *image, const pxf_save_params *params,
                          pxf_file *old)
{
    (void)params, (void)old;
    int64_t row_bytes = image->width * image->x_stride;
    int32_t strip_rows = (int32_t)((STRIP_BYTES + row_bytes - 1) / row_bytes);
    strip_rows = strip_rows < image->height ? strip_rows : image->height;
    uint8_t *strip = malloc(strip_rows * row_bytes);
    pxf_tiff tiff = {.sink = sink, .strict = true};
    pxf_status status = strip ? try_encode(&tiff, image, strip_rows, strip) : PXF_OUT_OF_MEMORY();
    pxf_tiff_close(&tiff);
    free(strip);
    return status;
}
