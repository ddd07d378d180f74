#include "io/tiff/page.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/ifd.h"
#include "io/samples.h"
#include "io/tiff/scale.h"

uint16_t pxf_tiff_short(TIFF *handle, uint32_t tag, uint16_t fallback)
{
    TIFFGetField(handle, tag, &fallback);
    return fallback;
}

uint32_t pxf_tiff_long(TIFF *handle, uint32_t tag, uint32_t fallback)
{
    TIFFGetField(handle, tag, &fallback);
    return fallback;
}

/* ---- How the samples are stored ---- */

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

static pxf_status read_layout(TIFF *handle, pxf_tiff_page *out)
{
    uint32_t width = pxf_tiff_long(handle, TIFFTAG_IMAGEWIDTH, 0);
    uint32_t height = pxf_tiff_long(handle, TIFFTAG_IMAGELENGTH, 0);
    uint16_t samples = pxf_tiff_short(handle, TIFFTAG_SAMPLESPERPIXEL, 1);
    bool tiled = TIFFIsTiled(handle);
    uint32_t rows =
        pxf_tiff_long(handle, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height);
    *out = (pxf_tiff_page){
        .stored = {0, (int32_t)width, (int32_t)height, samples, 1},
        .bits = pxf_tiff_short(handle, TIFFTAG_BITSPERSAMPLE, 1),
        .photometric = pxf_tiff_short(handle, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
        .compression = pxf_tiff_short(handle, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .planar =
            samples > 1 && pxf_tiff_short(handle, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE,
        .tiled = tiled,
        .block_width = tiled ? pxf_tiff_long(handle, TIFFTAG_TILEWIDTH, 0) : width,
        .block_height = tiled || rows < height ? rows : height,
        .block_count = tiled ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle),
    };
    if (!width || !height || !samples || !out->block_width || !out->block_height ||
        !out->block_count)
        return PXF_BAD("corrupt TIFF: a size is 0");
    if (width > INT32_MAX || height > INT32_MAX)
        return pxf_fail(PXF_TOO_LARGE, "too large: a side is past the limit of %d", INT32_MAX);
    if (pxf_tiff_long(handle, TIFFTAG_IMAGEDEPTH, 1) > 1)
        return PXF_BAD("unsupported TIFF: a volume");
    uint16_t format = pxf_tiff_short(handle, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    return find_type(format, out->bits, &out->stored.type);
}

/* A value that no sample can have marks nothing. */
static bool can_be_sample(const pxf_tiff_page *p, double value)
{
    if (p->stored.type >= PXF_F16)
        return true;
    bool is_signed = pxf_tiff_sample_format(p->stored.type) == SAMPLEFORMAT_INT;
    double end = ldexp(1, p->bits - is_signed);
    return value >= (is_signed ? -end : 0) && value < end && value == (double)(int64_t)value;
}

pxf_status pxf_tiff_parse_number(char *text, double *out, bool *found)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return PXF_OUT_OF_MEMORY();
    char *comma = strchr(text, ','), *end;
    if (comma)
        *comma = '.';
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    *found = end > text;
    return PXF_OK;
}

static pxf_status read_nodata(pxf_ifd *ifd, pxf_tiff_page *p)
{
    pxf_tag tag = pxf_ifd_find(ifd, PXF_TIFF_NODATA);
    char text[400] = ""; /* the largest double, written out, fits */
    if (tag.type != TIFF_ASCII || tag.count >= sizeof text)
        return PXF_OK;
    PXF_TRY(pxf_source_read(ifd->cursor.source, tag.values, text, tag.count));
    double value;
    PXF_TRY(pxf_tiff_parse_number(text, &value, &p->has_nodata));
    p->has_nodata = p->has_nodata && can_be_sample(p, value);
    p->nodata = p->has_nodata ? value : 0;
    return PXF_OK;
}

static bool undoes_predictor(uint16_t compression)
{
    return compression != COMPRESSION_NONE && compression != COMPRESSION_PACKBITS;
}

/* libtiff fills a list that is too short with zeros, which would pass for sparse blocks. */
static pxf_status check_block_lists(TIFF *handle, pxf_ifd *ifd, const pxf_tiff_page *p)
{
    static const uint16_t lists[] = {TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPBYTECOUNTS,
                                     TIFFTAG_TILEOFFSETS, TIFFTAG_TILEBYTECOUNTS};
    uint32_t last = p->block_count - 1;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        pxf_tag list = pxf_ifd_find(ifd, lists[i]);
        if (list.id && list.count < p->block_count && p->compression != COMPRESSION_OJPEG &&
            (!TIFFGetStrileByteCount(handle, last) || !TIFFGetStrileOffset(handle, last)))
            return PXF_BAD("corrupt TIFF: there are fewer strips or tiles than its size needs");
    }
    return PXF_OK;
}

pxf_status pxf_tiff_read_page(pxf_tiff *tiff, pxf_tiff_page *out)
{
    PXF_TRY(read_layout(tiff->handle, out));
    /* libtiff passes over the rest in silence. */
    pxf_ifd ifd;
    pxf_ifd_open(&ifd, tiff->source);
    pxf_ifd_seek(&ifd, TIFFCurrentDirOffset(tiff->handle));
    if (!undoes_predictor(out->compression) &&
        pxf_ifd_value(&ifd, pxf_ifd_find(&ifd, TIFFTAG_PREDICTOR)) > PREDICTOR_NONE)
        return PXF_BAD("unsupported TIFF: a predictor with a compression that takes none; writers "
                       "differ on whether it applies");
    PXF_TRY(check_block_lists(tiff->handle, &ifd, out));
    out->lists_extra_samples = pxf_ifd_find(&ifd, TIFFTAG_EXTRASAMPLES).id;
    PXF_TRY(read_nodata(&ifd, out));
    return ifd.status;
}

/* ---- What they mean ---- */

pxf_status pxf_tiff_check_photometric(TIFF *handle, const pxf_tiff_page *p, bool raw)
{
    pxf_shape shape = p->stored;
    bool small_unsigned = shape.type == PXF_U8 || shape.type == PXF_U16, known = raw;
    switch (p->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_MASK:
        known = true;
        break;
    case PHOTOMETRIC_PALETTE: /* a second sample is alpha */
        known |= small_unsigned && (shape.channels == 1 || (shape.channels == 2 && p->bits == 8));
        break;
    case PHOTOMETRIC_SEPARATED:
        known |= small_unsigned && (p->bits <= 8 || p->bits == 16) && shape.channels == 4 &&
                 !p->has_nodata &&
                 pxf_tiff_short(handle, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK;
        break;
    case PHOTOMETRIC_YCBCR:
        known = shape.type == PXF_U8 && p->bits == 8 && shape.channels == 3;
        break;
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV:
        known = false;
        break;
    default:
        break;
    }
    return known ? PXF_OK
                 : PXF_BAD("unsupported TIFF: photometric interpretation %d, with %d samples of %s",
                           p->photometric, shape.channels, pxf_type_name(shape.type));
}

static void describe_alpha(TIFF *handle, pxf_stored *out)
{
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(handle, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (int i = 0; i < count && !out->meta.alpha; i++) {
        if (kinds[i] == EXTRASAMPLE_ASSOCALPHA)
            out->meta.alpha = PXF_ALPHA_PREMULTIPLIED;
        else if (kinds[i] == EXTRASAMPLE_UNASSALPHA)
            out->meta.alpha = PXF_ALPHA_STRAIGHT;
        out->alpha_channel = out->shape.channels - count + i;
    }
}

/* Pages often share one profile, which is then held once. */
static pxf_status describe_profile(pxf_file *file, TIFF *handle, pxf_meta *meta)
{
    uint32_t size = 0;
    const void *profile = NULL;
    if (!TIFFGetField(handle, TIFFTAG_ICCPROFILE, &size, &profile) || size == 0)
        return PXF_OK;
    meta->profile_size = size;
    size_t pages = file->info.part_count;
    const pxf_meta *last = pages ? &file->stored[pages - 1].meta : NULL;
    if (last && last->profile_size == size && memcmp(last->profile, profile, size) == 0) {
        meta->profile = last->profile;
        return PXF_OK;
    }
    void *copy = pxf_file_alloc(file, size);
    if (!copy)
        return PXF_OUT_OF_MEMORY();
    meta->profile = memcpy(copy, profile, size);
    return PXF_OK;
}

static pxf_status describe_chromaticities(pxf_file *file, TIFF *handle, pxf_meta *meta)
{
    const float *primaries, *white;
    if (!TIFFGetField(handle, TIFFTAG_PRIMARYCHROMATICITIES, &primaries) ||
        !TIFFGetField(handle, TIFFTAG_WHITEPOINT, &white))
        return PXF_OK;
    float *numbers = pxf_file_alloc(file, 8 * sizeof *numbers);
    if (!numbers)
        return PXF_OUT_OF_MEMORY();
    memcpy(mempcpy(numbers, primaries, 6 * sizeof *numbers), white, 2 * sizeof *numbers);
    meta->chromaticities = numbers;
    return PXF_OK;
}

/* The changes that pxf_tiff_read makes to the samples, which their nodata value undergoes too. */
static void describe_changes(const pxf_tiff_page *p, pxf_stored *out)
{
    pxf_meta *meta = &out->meta;
    if (p->photometric == PHOTOMETRIC_PALETTE) {
        /* Any u8 may be a colour, so the marker needs a wider type. */
        out->shape.type = meta->has_nodata ? PXF_U16 : PXF_U8;
        out->shape.channels += 2;
        meta->white = meta->has_nodata ? UINT8_MAX : 0;
        meta->nodata = meta->has_nodata ? UINT16_MAX : 0;
        return;
    }
    if (p->photometric == PHOTOMETRIC_SEPARATED) {
        out->shape.channels = 3;
        meta->names = NULL;
    }
    if (p->photometric == PHOTOMETRIC_MINISWHITE && p->stored.type < PXF_F16 && meta->has_nodata) {
        bool is_signed = pxf_tiff_sample_format(p->stored.type) == SAMPLEFORMAT_INT;
        meta->nodata = (is_signed ? 0 : (double)(UINT64_C(1) << p->bits)) - 1 - meta->nodata;
    }
    if (p->bits < 8) {
        meta->white = 0;
        meta->nodata = pxf_tiff_widen(p, (uint32_t)meta->nodata);
    }
}

/* A palette gives colours, whatever its indices measure. */
static pxf_status describe_scales(pxf_file *file, TIFF *handle, const pxf_tiff_page *p,
                                  pxf_part *part, pxf_stored *stored)
{
    const pxf_scale *scales;
    pxf_status status = pxf_tiff_read_scales(file, handle, p->stored.channels, &scales);
    part->has_scale = scales && !part->palette;
    if (file->raw || part->palette)
        return status == PXF_BAD_FILE ? PXF_OK : status;
    if (!scales)
        return status;
    if (p->bits < 8 || part->min_is_white || p->photometric == PHOTOMETRIC_SEPARATED)
        return PXF_BAD("unsupported TIFF: a scale for inks, inverted samples or those of under 8 "
                       "bits; load it `raw`");
    stored->scales = scales;
    file->unwritable = "its scale and offset, unless it is loaded and saved `raw`";
    return PXF_OK;
}

pxf_status pxf_tiff_describe(pxf_file *file, TIFF *handle, const pxf_tiff_page *p, pxf_part *part,
                             pxf_stored *stored)
{
    PXF_TRY(pxf_tiff_check_photometric(handle, p, file->raw));
    *part = (pxf_part){.palette = p->photometric == PHOTOMETRIC_PALETTE,
                       .min_is_white = p->photometric == PHOTOMETRIC_MINISWHITE,
                       .orientation = pxf_tiff_short(handle, TIFFTAG_ORIENTATION, 1),
                       .has_nodata = p->has_nodata,
                       .nodata = p->nodata};
    *stored = (pxf_stored){.shape = p->stored,
                           .meta = {.has_nodata = p->has_nodata, .nodata = p->nodata},
                           .offset = TIFFCurrentDirOffset(handle)};
    if (p->bits % 8 != 0 && !part->palette)
        stored->meta.white = (1U << p->bits) - 1;
    if (p->photometric == PHOTOMETRIC_SEPARATED && p->stored.channels == 4)
        stored->meta.names = pxf_ink_names;
    if (p->photometric > PHOTOMETRIC_PALETTE && p->photometric != PHOTOMETRIC_YCBCR)
        file->unwritable =
            p->photometric == PHOTOMETRIC_SEPARATED ? "its CMYK inks" : "its colour space";
    if (!file->raw)
        describe_changes(p, stored);
    PXF_TRY(describe_scales(file, handle, p, part, stored));
    describe_alpha(handle, stored);
    if (p->stored.channels > PXF_FEW_CHANNELS &&
        (p->photometric == PHOTOMETRIC_RGB || stored->meta.alpha))
        file->unwritable = "which of its channels are colours or alpha";
    stored->meta.last_is_data = p->lists_extra_samples;

    float across = 0, down = 0;
    if (TIFFGetField(handle, TIFFTAG_XRESOLUTION, &across) &&
        TIFFGetField(handle, TIFFTAG_YRESOLUTION, &down) && across > 0)
        stored->meta.pixel_aspect = (double)down / across;
    PXF_TRY(describe_chromaticities(file, handle, &stored->meta));
    return describe_profile(file, handle, &stored->meta);
}
