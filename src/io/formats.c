#include "io/formats.h"

#include <stdio.h>
#include <string.h>

#define BIT(n) (1U << (n))
#define ANY (~0U)
#define FEW (BIT(1) | BIT(2) | BIT(3) | BIT(4))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The build defines PXF_name_CODEC as NULL for a format that it leaves out. */
#ifndef PXF_PNG_CODEC
#define PXF_PNG_CODEC (&pxf_png_codec)
#endif
#ifndef PXF_EXR_CODEC
#define PXF_EXR_CODEC (&pxf_exr_codec)
#endif
#ifndef PXF_JPEG_CODEC
#define PXF_JPEG_CODEC (&pxf_jpeg_codec)
#endif
#ifndef PXF_TIFF_CODEC
#define PXF_TIFF_CODEC (&pxf_tiff_codec)
#endif
#ifndef PXF_WEBP_CODEC
#define PXF_WEBP_CODEC (&pxf_webp_codec)
#endif
#ifndef PXF_BMP_CODEC
#define PXF_BMP_CODEC (&pxf_bmp_codec)
#endif
#ifndef PXF_GIF_CODEC
#define PXF_GIF_CODEC (&pxf_gif_codec)
#endif
#ifndef PXF_HDR_CODEC
#define PXF_HDR_CODEC (&pxf_hdr_codec)
#endif

static const struct {
    const char *name, *title;
    const pxf_codec *codec;
    unsigned types, channels; /* a bit for each that can be written */
    const char *needs;
} formats[] = {
    [PXF_PNG] = {"png", "PNG", PXF_PNG_CODEC, BIT(PXF_BOOL) | BIT(PXF_U8) | BIT(PXF_U16), FEW,
                 "libpng"},
    [PXF_EXR] = {"exr", "EXR", PXF_EXR_CODEC, BIT(PXF_U32) | BIT(PXF_F16) | BIT(PXF_F32), ANY,
                 "OpenEXR"},
    [PXF_JPEG] = {"jpeg", "JPEG", PXF_JPEG_CODEC, BIT(PXF_BOOL) | BIT(PXF_U8), BIT(1) | BIT(3),
                  "libjpeg-turbo"},
    [PXF_TIFF] = {"tiff", "TIFF", PXF_TIFF_CODEC, ANY, ANY, "libtiff"},
    [PXF_PFM] = {"pfm", "PFM", &pxf_pfm_codec, BIT(PXF_F32), BIT(1) | BIT(3), NULL},
    [PXF_PNM] = {"pnm", "PGM/PPM", &pxf_pnm_codec, BIT(PXF_BOOL) | BIT(PXF_U8) | BIT(PXF_U16),
                 BIT(1) | BIT(3), NULL},
    [PXF_NPY] = {"npy", "NPY", &pxf_npy_codec, ANY, ANY, NULL},
    [PXF_WEBP] = {"webp", "WebP", PXF_WEBP_CODEC, 0, 0, "libwebp"},
    [PXF_BMP] = {"bmp", "BMP", PXF_BMP_CODEC, 0, 0, "stb_image"},
    [PXF_GIF] = {"gif", "GIF", PXF_GIF_CODEC, 0, 0, "giflib"},
    [PXF_HDR] = {"hdr", "Radiance HDR", PXF_HDR_CODEC, 0, 0, "stb_image"},
};

typedef struct extension {
    const char *text;
    pxf_format format;
    int32_t channels; /* the only count that it stands for, or 0 */
} extension;

static const extension extensions[] = {
    {"png", PXF_PNG, 0},  {"exr", PXF_EXR, 0},   {"jpg", PXF_JPEG, 0}, {"jpeg", PXF_JPEG, 0},
    {"tif", PXF_TIFF, 0}, {"tiff", PXF_TIFF, 0}, {"pfm", PXF_PFM, 0},  {"pgm", PXF_PNM, 1},
    {"ppm", PXF_PNM, 3},  {"pnm", PXF_PNM, 0},   {"npy", PXF_NPY, 0},  {"webp", PXF_WEBP, 0},
    {"bmp", PXF_BMP, 0},  {"gif", PXF_GIF, 0},   {"hdr", PXF_HDR, 0},
};

static const struct {
    pxf_signature start;
    pxf_format format;
} signatures[] = {
    {PXF_SIGNATURE("\x89PNG"), PXF_PNG},
    {PXF_SIGNATURE("v/1\x01"), PXF_EXR},
    {PXF_SIGNATURE("\xff\xd8\xff"), PXF_JPEG},
    {PXF_SIGNATURE("II*\0"), PXF_TIFF},
    {PXF_SIGNATURE("MM\0*"), PXF_TIFF},
    {PXF_SIGNATURE("II+\0"), PXF_TIFF},
    {PXF_SIGNATURE("MM\0+"), PXF_TIFF},
    {PXF_SIGNATURE("\x93NUMPY"), PXF_NPY},
    {PXF_SIGNATURE("Pf"), PXF_PFM},
    {PXF_SIGNATURE("PF"), PXF_PFM},
    {PXF_SIGNATURE("P1"), PXF_PNM},
    {PXF_SIGNATURE("P2"), PXF_PNM},
    {PXF_SIGNATURE("P3"), PXF_PNM},
    {PXF_SIGNATURE("P4"), PXF_PNM},
    {PXF_SIGNATURE("P5"), PXF_PNM},
    {PXF_SIGNATURE("P6"), PXF_PNM},
    {PXF_SIGNATURE("RIFF????WEBP"), PXF_WEBP},
    {PXF_SIGNATURE("GIF87a"), PXF_GIF},
    {PXF_SIGNATURE("GIF89a"), PXF_GIF},
    {PXF_SIGNATURE("#?RADIANCE"), PXF_HDR},
    {PXF_SIGNATURE("#?RGBE"), PXF_HDR},
    {PXF_SIGNATURE("BM?????????????\0\0\0"), PXF_BMP},
};

const char *pxf_format_name(pxf_format format)
{
    return format >= PXF_PNG && format < COUNT(formats) ? formats[format].name : NULL;
}

bool pxf_format_available(pxf_format format)
{
    return pxf_format_name(format) && formats[format].codec;
}

/* Not strcasecmp: in a Turkish locale, TIF is not tif. */
bool pxf_has_extension(const char *path, const char *lower)
{
    const char *text = path ? strrchr(path, '.') : NULL;
    if (!text)
        return false;
    for (text++; *lower; text++, lower++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *lower)
            return false;
    return !*text;
}

static const extension *extension_of(const char *path)
{
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (pxf_has_extension(path, extensions[i].text))
            return &extensions[i];
    return NULL;
}

pxf_format pxf_format_from_path(const char *path)
{
    const extension *found = extension_of(path);
    return found ? found->format : 0;
}

bool pxf_agrees_with(pxf_signature signature, const char *start, size_t size)
{
    for (size_t i = 0; i < size && i < signature.size; i++)
        if (signature.bytes[i] != '?' && signature.bytes[i] != start[i])
            return false;
    return true;
}

pxf_status pxf_format_from_content(pxf_source *source, pxf_format *out)
{
    char start[32];
    size_t got;
    PXF_TRY(pxf_source_read_some(source, 0, start, sizeof start, &got));
    if (got == 0)
        return PXF_BAD("the file is empty");
    for (size_t i = 0; i < COUNT(signatures); i++) {
        size_t size = signatures[i].start.size;
        if (pxf_agrees_with(signatures[i].start, start, got)) {
            *out = signatures[i].format;
            return got < size ? PXF_CUT_OFF() : PXF_OK;
        }
    }
    return PXF_BAD("unsupported format: not a PNG, EXR, JPEG, TIFF, PFM, PGM/PPM, NPY, WebP, BMP, "
                   "GIF or Radiance HDR file");
}

pxf_status pxf_format_codec(pxf_format format, const pxf_codec **out)
{
    *out = formats[format].codec;
    if (!*out)
        return PXF_BAD("%s support was left out of this build; build again with %s installed",
                       formats[format].title, formats[format].needs);
    return PXF_OK;
}

pxf_status pxf_format_writer(pxf_format format, const pxf_codec **out)
{
    if (!formats[format].types)
        return PXF_REFUSE("%s is read but not written; use %s", formats[format].title,
                          format == PXF_HDR ? ".exr, .tif or .pfm" : ".png, .jpg or .tif");
    return pxf_format_codec(format, out);
}

static pxf_status refuse_type(pxf_format format, pxf_type type)
{
    char held[64] = "";
    size_t length = 0;
    for (pxf_type each = PXF_U8; each <= PXF_F64; each++)
        if (formats[format].types & BIT(each))
            length += snprintf(held + length, sizeof held - length, "%s%s", length ? " or " : "",
                               pxf_type_name(each));
    bool could_be_light = type >= PXF_F16 && formats[format].types & BIT(PXF_U8);
    return PXF_REFUSE("%s cannot hold %s: use cast (same values) or convert (same brightness) to "
                      "get %s, or write TIFF or NPY%s",
                      formats[format].title, pxf_type_name(type), held,
                      could_be_light ? "; for a preview of linear light, as in an EXR, use "
                                       "a.to_srgb().convert(u8)"
                                     : "");
}

pxf_status pxf_format_check(pxf_format format, const char *path, const pxf_shape *shape)
{
    const char *title = formats[format].title;
    if (shape->batch > 1 && format != PXF_NPY && format != PXF_TIFF)
        return PXF_REFUSE("%s cannot hold a batch of %d images: write NPY or TIFF", title,
                          shape->batch);
    unsigned counts = formats[format].channels;
    if (counts != ANY && shape->channels > PXF_FEW_CHANNELS)
        return PXF_REFUSE("%s cannot hold %d channels: pick some with channels or slice, or write "
                          "NPY, TIFF or EXR",
                          title, shape->channels);
    if (!(formats[format].types & BIT(shape->type == PXF_BF16 ? PXF_F32 : shape->type)))
        return refuse_type(format, shape->type);
    if (counts != ANY && !(counts & BIT(shape->channels)))
        return PXF_REFUSE("%s holds 1 or 3 channels, not %d: use gray, rgb or channels, or write "
                          "another format, such as TIFF",
                          title, shape->channels);
    const extension *named = extension_of(path);
    if (named && named->format == format && named->channels && named->channels != shape->channels)
        return PXF_REFUSE("a .%s file cannot hold %s: use %s", named->text,
                          shape->channels == 1 ? "1 channel" : "3 channels",
                          shape->channels == 1 ? "rgb, or write .pgm" : "gray, or write .ppm");
    return PXF_OK;
}
