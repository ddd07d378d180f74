/* Reading a TIFF's first page, in two steps. Blocks (strips or tiles, of all samples or of one
 * plane) become an image of the stored samples; then the photometric tag says what those mean.
 * The usual file needs no second step, and its strips are decoded in place. */
#include <stdlib.h>
#include <string.h>

#include "io/samples.h"
#include "io/tiff/session.h"

typedef struct page {
    pxf_shape stored;
    uint16_t bits, photometric, compression, orientation;
    bool planar, tiled;
    int64_t block_width, block_height;
} page;

static uint16_t short_tag(TIFF *handle, uint32_t tag, uint16_t fallback)
{
    TIFFGetField(handle, tag, &fallback);
    return fallback;
}

static uint32_t long_tag(TIFF *handle, uint32_t tag, uint32_t fallback)
{
    TIFFGetField(handle, tag, &fallback);
    return fallback;
}

/* ---- The header ---- */

static pxf_status find_type(uint16_t format, uint16_t bits, pxf_type *out)
{
    format = format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format;
    *out = bits <= 8 ? PXF_U8 : PXF_U16;
    if (format == SAMPLEFORMAT_UINT && bits >= 1 && bits <= 16)
        return PXF_OK;
    for (*out = PXF_U8; *out <= PXF_F64; ++*out)
        if (pxf_tiff_sample_format(*out) == format && 8 * pxf_type_size(*out) == bits)
            return PXF_OK;
    static const char *const kinds[] = {"complex", "unsigned", "signed", "float"};
    return PXF_BAD("unsupported TIFF: %s samples of %d bits", kinds[format <= 3 ? format : 0],
                   bits);
}

static pxf_status read_page(TIFF *handle, page *out)
{
    uint32_t width = long_tag(handle, TIFFTAG_IMAGEWIDTH, 0);
    uint32_t height = long_tag(handle, TIFFTAG_IMAGELENGTH, 0);
    uint16_t samples = short_tag(handle, TIFFTAG_SAMPLESPERPIXEL, 1);
    bool tiled = TIFFIsTiled(handle);
    uint32_t rows = long_tag(handle, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height);
    *out = (page){
        .stored = {0, (int32_t)width, (int32_t)height, samples, 1},
        .bits = short_tag(handle, TIFFTAG_BITSPERSAMPLE, 1),
        .photometric = short_tag(handle, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
        .compression = short_tag(handle, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .orientation = short_tag(handle, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
        .planar =
            samples > 1 && short_tag(handle, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE,
        .tiled = tiled,
        .block_width = tiled ? long_tag(handle, TIFFTAG_TILEWIDTH, 0) : width,
        .block_height = tiled || rows < height ? rows : height,
    };
    if (!width || !height || !samples || !out->block_width || !out->block_height)
        return PXF_BAD("corrupt TIFF: a size is 0");
    if (width > INT32_MAX || height > INT32_MAX)
        return pxf_fail(PXF_TOO_LARGE, "too large: a side is past the limit of %d", INT32_MAX);
    if (long_tag(handle, TIFFTAG_IMAGEDEPTH, 1) > 1)
        return PXF_BAD("unsupported TIFF: a volume");
    uint16_t format = short_tag(handle, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    return find_type(format, out->bits, &out->stored.type);
}

/* The shape that the photometric tag makes of the stored samples. */
static pxf_status final_shape(TIFF *handle, const page *p, pxf_shape *out)
{
    *out = pxf_oriented_shape(p->stored, p->orientation);
    bool small_unsigned = out->type == PXF_U8 || out->type == PXF_U16, known;
    switch (p->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
        known = true;
        break;
    case PHOTOMETRIC_MINISWHITE:
        known = out->type < PXF_F16; /* floats have no agreed white to count down from */
        break;
    case PHOTOMETRIC_PALETTE: /* a second sample is alpha */
        known = small_unsigned && (out->channels == 1 || (out->channels == 2 && p->bits == 8));
        out->type = PXF_U8;
        out->channels += 2;
        break;
    case PHOTOMETRIC_SEPARATED:
        known = small_unsigned && (p->bits <= 8 || p->bits == 16) && out->channels == 4 &&
                short_tag(handle, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK;
        out->channels = 3;
        break;
    case PHOTOMETRIC_YCBCR:
        known = out->type == PXF_U8 && p->bits == 8 && out->channels == 3;
        break;
    default:
        known = false;
    }
    return known ? PXF_OK
                 : PXF_BAD("unsupported TIFF: photometric interpretation %d, with %d samples of %s",
                           p->photometric, p->stored.channels, pxf_type_name(p->stored.type));
}

/* Refuses a file that is too short for its pixels at the best ratio that its compression has. */
static pxf_status check_length(pxf_source *source, const page *p)
{
    double ratio;
    switch (p->compression) {
    case COMPRESSION_NONE:
        ratio = 1;
        break;
    case COMPRESSION_PACKBITS:
        ratio = 64;
        break;
    case COMPRESSION_LZW:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        ratio = 4096;
        break;
    default:
        return PXF_OK;
    }
    int samples = p->photometric == PHOTOMETRIC_YCBCR ? 1 : p->stored.channels;
    double bytes = (double)p->stored.width * p->stored.height * samples * p->bits / 8;
    return pxf_source_require(source, 0, (uint64_t)(bytes / ratio));
}

/* ---- Blocks to stored samples ---- */

/* Unpacks `count` samples that are not whole bytes, highest bit first, `step` bytes apart. */
static void unpack_bits(const page *p, const uint8_t *from, uint8_t *to, int64_t count,
                        int64_t step)
{
    uint32_t highest = (1U << p->bits) - 1, window = 0;
    float scale = p->photometric == PHOTOMETRIC_PALETTE ? 1 : UINT8_MAX / (float)highest;
    for (int held = 0; count--; to += step) {
        for (; held < p->bits; held += 8)
            window = window << 8 | *from++;
        held -= p->bits;
        uint32_t sample = window >> held & highest;
        if (p->bits < 8)
            *to = (uint8_t)((float)sample * scale + 0.5F);
        else
            *(uint16_t *)to = sample;
    }
}

static void unpack_row(const page *p, const uint8_t *from, uint8_t *to, int64_t pixels)
{
    size_t size = pxf_type_size(p->stored.type), pixel = size * p->stored.channels;
    if (p->bits % 8 != 0)
        unpack_bits(p, from, to, p->planar ? pixels : pixels * p->stored.channels,
                    (int64_t)(p->planar ? pixel : size));
    else if (!p->planar)
        memcpy(to, from, pixels * pixel);
    else
        for (int64_t x = 0; x < pixels; x++)
            memcpy(to + x * pixel, from + x * size, size);
}

static int64_t block_row_bytes(const page *p)
{
    return (p->block_width * (p->planar ? 1 : p->stored.channels) * p->bits + 7) / 8;
}

/* With no `scratch`, the block is rows of the image as they are. */
static pxf_status read_block(pxf_tiff *tiff, const page *p, uint32_t index, uint8_t *scratch,
                             const pxf_image *corner)
{
    int64_t rows = p->block_height < corner->height ? p->block_height : corner->height;
    int64_t pixels = p->block_width < corner->width ? p->block_width : corner->width;
    int64_t row_bytes = block_row_bytes(p), bytes = row_bytes * (p->tiled ? p->block_height : rows);
    void *to = scratch ? scratch : pxf_row(corner, 0);
    tmsize_t got = p->tiled ? TIFFReadEncodedTile(tiff->handle, index, to, bytes)
                            : TIFFReadEncodedStrip(tiff->handle, index, to, bytes);
    PXF_TRY(pxf_tiff_check(tiff, got == bytes));
    for (int64_t y = 0; scratch && y < rows; y++)
        unpack_row(p, scratch + y * row_bytes, pxf_row(corner, y), pixels);
    return PXF_OK;
}

static pxf_status read_blocks(pxf_tiff *tiff, const page *p, uint8_t *scratch, const pxf_image *out)
{
    uint32_t index = 0;
    for (int32_t plane = 0; plane < (p->planar ? out->channels : 1); plane++)
        for (int64_t y = 0; y < out->height; y += p->block_height)
            for (int64_t x = 0; x < out->width; x += p->block_width) {
                pxf_image corner = *out;
                corner.data = pxf_image_at(out, x, y, plane, 0);
                corner.offset = 0;
                corner.width -= x;
                corner.height -= y;
                PXF_TRY(read_block(tiff, p, index++, scratch, &corner));
            }
    return PXF_OK;
}

static pxf_status read_stored(pxf_tiff *tiff, const page *p, pxf_image *out)
{
    PXF_TRY(pxf_alloc_stored(p->stored, out));
    if (!p->tiled && !p->planar && p->bits % 8 == 0)
        return read_blocks(tiff, p, NULL, out);
    uint8_t *scratch = malloc(block_row_bytes(p) * p->block_height);
    pxf_status status = scratch ? read_blocks(tiff, p, scratch, out) : PXF_OUT_OF_MEMORY();
    free(scratch);
    return status;
}

/* Subsampled YCbCr outside JPEG has a layout of its own, which libtiff's RGBA reader knows. */
static pxf_status read_ycbcr(pxf_tiff *tiff, const page *p, pxf_image *out)
{
    pxf_shape rgba = p->stored;
    rgba.channels = 4;
    PXF_TRY(pxf_image_alloc(NULL, rgba, NULL, out));
    PXF_TRY(pxf_tiff_check(tiff, TIFFReadRGBAImageOriented(tiff->handle, rgba.width, rgba.height,
                                                           pxf_row(out, 0), p->orientation, 1)));
    pxf_image rgb;
    PXF_TRY(pxf_view_channels(out, 0, 3, &rgb));
    return pxf_repack(out, rgb);
}

/* ---- Stored samples to what they mean ---- */

static void invert_grey(const page *p, const pxf_image *image)
{
    size_t size = pxf_type_size(image->type);
    uint64_t white = p->bits > 8 && p->bits < 16 ? (1U << p->bits) - 1 : UINT64_MAX;
    uint8_t *pixel = pxf_row(image, 0);
    for (int64_t left = (int64_t)image->width * image->height; left--; pixel += image->x_stride)
        for (size_t i = 0; i < size; i++)
            pixel[i] ^= (uint8_t)(white >> 8 * i);
}

static pxf_status expand_palette(TIFF *handle, pxf_image *image)
{
    uint16_t *map[3];
    if (!TIFFGetField(handle, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return PXF_BAD("corrupt TIFF: the palette is missing");
    pxf_image colours;
    pxf_shape shape = {PXF_U8, image->width, image->height, image->channels + 2, 1};
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, &colours));
    const uint8_t *from = pxf_row(image, 0);
    uint8_t *to = pxf_row(&colours, 0);
    for (int64_t left = (int64_t)shape.width * shape.height; left--; from += image->x_stride) {
        size_t index = image->type == PXF_U8 ? *from : *(const uint16_t *)from;
        for (int c = 0; c < 3; c++)
            *to++ = map[c][index] >> 8;
        if (shape.channels == 4)
            *to++ = from[1];
    }
    pxf_image_free(image);
    *image = colours;
    return PXF_OK;
}

static pxf_status decode(pxf_file *file, pxf_tiff *tiff, pxf_shape *shape, pxf_image *out)
{
    page p;
    PXF_TRY(pxf_tiff_open(tiff, "rm"));
    PXF_TRY(read_page(tiff->handle, &p));
    PXF_TRY(final_shape(tiff->handle, &p, shape));
    if (!out)
        return PXF_OK;
    PXF_TRY(pxf_check_limit(file, (double)block_row_bytes(&p) * p.block_height));
    PXF_TRY(check_length(&file->source, &p));

    bool ycbcr = p.photometric == PHOTOMETRIC_YCBCR;
    tiff->strict = true;
    if (ycbcr && p.compression == COMPRESSION_JPEG && !p.planar) {
        TIFFSetField(tiff->handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        ycbcr = false;
    }
    PXF_TRY(ycbcr ? read_ycbcr(tiff, &p, out) : read_stored(tiff, &p, out));
    if (p.photometric == PHOTOMETRIC_MINISWHITE)
        invert_grey(&p, out);
    else if (p.photometric == PHOTOMETRIC_PALETTE)
        PXF_TRY(expand_palette(tiff->handle, out));
    else if (p.photometric == PHOTOMETRIC_SEPARATED)
        PXF_TRY(pxf_cmyk_to_rgb(out, false));
    PXF_TRY(pxf_tiff_survey_rest(tiff, &file->info.has_more_images));
    return pxf_orient(out, p.orientation);
}

static pxf_status try_decode(pxf_file *file, pxf_tiff *tiff, pxf_shape *shape, pxf_image *out)
{
    if (setjmp(tiff->escape))
        return tiff->status;
    return decode(file, tiff, shape, out);
}

pxf_status pxf_tiff_read(pxf_file *file, pxf_shape *shape, pxf_image *out)
{
    pxf_tiff tiff = {.source = &file->source};
    pxf_status status = try_decode(file, &tiff, shape, out);
    pxf_tiff_close(&tiff);
    return status;
}
