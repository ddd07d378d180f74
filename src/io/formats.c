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

static const struct {
    const char *name, *title;
    const pxf_codec *codec;
    unsigned types, channels; /* a bit for each that it holds */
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
};

typedef struct extension {
    const char *text;
    pxf_format format;
    int32_t channels; /* the only count that it stands for, or 0 */
} extension;

static const extension extensions[] = {
    {"png", PXF_PNG, 0},  {"exr", PXF_EXR, 0},   {"jpg", PXF_JPEG, 0}, {"jpeg", PXF_JPEG, 0},
    {"tif", PXF_TIFF, 0}, {"tiff", PXF_TIFF, 0}, {"pfm", PXF_PFM, 0},  {"pgm", PXF_PNM, 1},
    {"ppm", PXF_PNM, 3},  {"pnm", PXF_PNM, 0},   {"npy", PXF_NPY, 0},
};

static const struct {
    const char *bytes;
    size_t size;
    pxf_format format;
} signatures[] = {
    {"\x89PNG", 4, PXF_PNG}, {"v/1\x01", 4, PXF_EXR},   {"\xff\xd8\xff", 3, PXF_JPEG},
    {"II*\0", 4, PXF_TIFF},  {"MM\0*", 4, PXF_TIFF},    {"II+\0", 4, PXF_TIFF},
    {"MM\0+", 4, PXF_TIFF},  {"\x93NUMPY", 6, PXF_NPY}, {"Pf", 2, PXF_PFM},
    {"PF", 2, PXF_PFM},      {"P1", 2, PXF_PNM},        {"P2", 2, PXF_PNM},
    {"P3", 2, PXF_PNM},      {"P4", 2, PXF_PNM},        {"P5", 2, PXF_PNM},
    {"P6", 2, PXF_PNM},
};

const char *pxf_format_name(pxf_format format)
{
    return format >= PXF_PNG && format <= PXF_NPY ? formats[format].name : NULL;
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

pxf_status pxf_format_from_content(pxf_source *source, pxf_format *out)
{
    uint8_t start[8];
    size_t got;
    PXF_TRY(pxf_source_read_some(source, 0, start, sizeof start, &got));
    if (got == 0)
        return PXF_BAD("the file is empty");
    for (size_t i = 0; i < COUNT(signatures); i++) {
        size_t size = signatures[i].size;
        if (memcmp(start, signatures[i].bytes, got < size ? got : size) == 0) {
            *out = signatures[i].format;
            return got < size ? PXF_CUT_OFF() : PXF_OK;
        }
    }
    return PXF_BAD("unsupported format: not a PNG, EXR, JPEG, TIFF, PFM, PGM/PPM or NPY file");
}

pxf_status pxf_format_codec(pxf_format format, const pxf_codec **out)
{
    *out = formats[format].codec;
    if (!*out)
        return PXF_BAD("%s support was left out of this build; build again with %s installed",
                       formats[format].title, formats[format].needs);
    return PXF_OK;
}

static pxf_status refuse_type(pxf_format format, pxf_type type)
{
    char held[64] = "";
    size_t length = 0;
    for (pxf_type each = PXF_U8; each <= PXF_F64; each++)
        if (formats[format].types & BIT(each))
            length += snprintf(held + length, sizeof held - length, "%s%s", length ? " or " : "",
                               pxf_type_name(each));
    return PXF_REFUSE("%s cannot hold %s: use cast (same values) or convert (same brightness) to "
                      "get %s, or write TIFF or NPY",
                      formats[format].title, pxf_type_name(type), held);
}

pxf_status pxf_format_check(pxf_format format, const char *path, const pxf_image *image)
{
    const char *title = formats[format].title;
    if (image->batch > 1 && format != PXF_NPY && format != PXF_TIFF)
        return PXF_REFUSE("%s cannot hold a batch of %d images: write NPY or TIFF", title,
                          image->batch);
    unsigned counts = formats[format].channels;
    if (counts != ANY && image->channels > PXF_FEW_CHANNELS)
        return PXF_REFUSE("%s cannot hold %d channels: pick some with channels or slice, or write "
                          "NPY, TIFF or EXR",
                          title, image->channels);
    if (!(formats[format].types & BIT(image->type == PXF_BF16 ? PXF_F32 : image->type)))
        return refuse_type(format, image->type);
    if (counts != ANY && !(counts & BIT(image->channels)))
        return PXF_REFUSE("%s holds 1 or 3 channels, not %d: use gray, rgb or channels, or write "
                          "another format, such as TIFF",
                          title, image->channels);
    const extension *named = extension_of(path);
    if (named && named->format == format && named->channels && named->channels != image->channels)
        return PXF_REFUSE("a .%s file cannot hold %s: use %s", named->text,
                          image->channels == 1 ? "1 channel" : "3 channels",
                          image->channels == 1 ? "rgb, or write .pgm" : "gray, or write .ppm");
    return PXF_OK;
}
