/* Reading a page of a TIFF, in two steps. Its blocks become an image of the stored samples; then,
 * unless it is loaded raw, the photometric tag says what to make of those. */
#include "io/samples.h"
#include "io/tiff/page.h"

static void invert_grey(const pxf_tiff_page *p, const pxf_image *image)
{
    size_t size = pxf_type_size(image->type);
    uint64_t white = p->bits < 16 ? (1U << p->bits) - 1 : UINT64_MAX;
    uint8_t *pixel = pxf_row(image, 0);
    for (int64_t left = (int64_t)image->width * image->height; left--; pixel += image->x_stride)
        for (size_t i = 0; i < size; i++)
            pixel[i] ^= (uint8_t)(white >> 8 * i);
}

static void widen_to_bytes(const pxf_tiff_page *p, const pxf_image *image)
{
    uint8_t wide[1 << 7], *sample = pxf_row(image, 0);
    for (uint32_t i = 0; i < sizeof wide; i++)
        wide[i] = pxf_tiff_widen(p, i);
    for (uint8_t *end = sample + pxf_shape_bytes(p->stored); sample < end; sample++)
        *sample = wide[*sample];
}

/* A palette's entries have 16 bits, but some writers fill only the low 8. */
static int palette_shift(const pxf_tiff_page *p, uint16_t *const map[3])
{
    for (int c = 0; c < 3; c++)
        for (uint32_t i = 0; i < 1U << p->bits; i++)
            if (map[c][i] > UINT8_MAX)
                return 8;
    return 0;
}

static pxf_status expand_palette(TIFF *handle, const pxf_tiff_page *p, pxf_image *image)
{
    uint16_t *map[3];
    if (!TIFFGetField(handle, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return PXF_BAD("corrupt TIFF: the palette is missing");
    int shift = palette_shift(p, map);
    pxf_image colours;
    pxf_shape shape = {p->has_nodata ? PXF_U16 : PXF_U8, image->width, image->height,
                       image->channels + 2, 1};
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, &colours));
    const uint8_t *from = pxf_row(image, 0);
    void *to = pxf_row(&colours, 0);
    int64_t count = (int64_t)shape.width * shape.height * shape.channels;
    for (int64_t i = 0; i < count; from += image->x_stride) {
        uint16_t index = image->type == PXF_U8 ? *from : *(const uint16_t *)from;
        for (int c = 0; c < shape.channels; c++, i++) {
            uint8_t sample = c < 3 ? map[c][index] >> shift : from[1];
            if (p->has_nodata)
                ((uint16_t *)to)[i] = index == p->nodata ? UINT16_MAX : sample;
            else
                ((uint8_t *)to)[i] = sample;
        }
    }
    pxf_image_free(image);
    *image = colours;
    return PXF_OK;
}

static pxf_status decode(pxf_file *file, pxf_tiff *tiff, const pxf_stored *stored, pxf_image *out)
{
    pxf_tiff_page p;
    PXF_TRY(pxf_tiff_open_at(tiff, stored->offset));
    PXF_TRY(pxf_tiff_read_page(tiff, &p));
    PXF_TRY(pxf_tiff_check_photometric(tiff->handle, &p, file->raw));
    PXF_TRY(pxf_check_limit(file, (double)pxf_tiff_block_row_bytes(&p) * p.block_height));
    tiff->shift = stored->shift;
    PXF_TRY(pxf_tiff_read_blocks(tiff, &p, file->threads, out));
    if (file->raw)
        return PXF_OK;
    if (p.photometric == PHOTOMETRIC_PALETTE)
        return expand_palette(tiff->handle, &p, out);
    /* Floats have no agreed white to count down from. */
    if (p.photometric == PHOTOMETRIC_MINISWHITE && out->type < PXF_F16)
        invert_grey(&p, out);
    if (p.bits < 8)
        widen_to_bytes(&p, out);
    return p.photometric == PHOTOMETRIC_SEPARATED ? pxf_cmyk_to_rgb(out, false) : PXF_OK;
}

static pxf_status try_decode(pxf_file *file, pxf_tiff *tiff, const pxf_stored *stored,
                             pxf_image *out)
{
    if (setjmp(tiff->escape))
        return tiff->status;
    return decode(file, tiff, stored, out);
}

pxf_status pxf_tiff_read(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    pxf_tiff tiff = {.source = &file->source};
    pxf_status status = try_decode(file, &tiff, stored, out);
    pxf_tiff_close(&tiff);
    return status;
}
