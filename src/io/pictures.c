/* Telling pictures from other files, including pictures in formats that are not read here. */
#include <string.h>
#include <sys/stat.h>

#include "io/formats.h"

static const char *const extensions[] = {
    "apng", "arw", "avif", "avifs", "btf", "cin",  "cr2",  "cr3", "dcm",  "dds", "dib",
    "dng",  "dpx", "fit",  "fits",  "flo", "heic", "heif", "hif", "ico",  "j2c", "j2k",
    "jfif", "jls", "jp2",  "jpc",   "jpe", "jpf",  "jph",  "jpx", "jxl",  "jxr", "ktx",
    "ktx2", "mpo", "nef",  "nii",   "npz", "nrrd", "orf",  "pam", "pbm",  "pcx", "pef",
    "phm",  "psb", "psd",  "qoi",   "raf", "ras",  "rgba", "rgb", "rgbe", "rla", "rw2",
    "sgi",  "svg", "svs",  "sxr",   "tga", "tx",   "xbm",  "xcf", "xpm",
};

/* Each is long enough that a note does not begin with it. */
static const pxf_signature signatures[] = {
    PXF_SIGNATURE("SDPX\0"),           PXF_SIGNATURE("XPDS???\0"),
    PXF_SIGNATURE("\x80\x2a\x5f\xd7"), PXF_SIGNATURE("????ftypavi"),
    PXF_SIGNATURE("????ftyphei"),      PXF_SIGNATURE("????ftyphev"),
    PXF_SIGNATURE("????ftypmif1"),     PXF_SIGNATURE("????ftypmsf1"),
    PXF_SIGNATURE("\xff\x0a"),         PXF_SIGNATURE("\0\0\0\x0cJXL "),
    PXF_SIGNATURE("\0\0\0\x0cjP  "),   PXF_SIGNATURE("\xff\x4f\xff\x51"),
    PXF_SIGNATURE("8BPS\0"),           PXF_SIGNATURE("DDS \x7c\0"),
    PXF_SIGNATURE("qoif\0"),           PXF_SIGNATURE("\xabKTX "),
    PXF_SIGNATURE("SIMPLE  =    "),    PXF_SIGNATURE("P7\nWIDTH"),
    PXF_SIGNATURE("II\xbc\x01"),
};

static bool has_signature(const char *start, size_t size)
{
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        if (size >= signatures[i].size && pxf_agrees_with(signatures[i], start, size))
            return true;
    return false;
}

/* Netpbm's signatures are two letters, with which a note may begin too. */
static bool looks_like_netpbm(const char *start)
{
    const char *after = start + 2 + strspn(start + 2, " \t\r\n");
    return after > start + 2 && (*after == '#' || (*after >= '1' && *after <= '9'));
}

static bool begins_as_picture(pxf_source *source)
{
    char start[32] = "";
    size_t size;
    pxf_format format;
    if (pxf_source_read_some(source, 0, start, sizeof start - 1, &size) != PXF_OK)
        return false;
    if (pxf_format_from_content(source, &format) != PXF_OK)
        return has_signature(start, size);
    return (format != PXF_PNM && format != PXF_PFM) || looks_like_netpbm(start);
}

bool pxf_holds_picture(const char *path)
{
    struct stat facts; /* a look into a pipe would wait, and take its bytes */
    if (!path || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    pxf_source source;
    bool found = pxf_source_open(path, 0, &source) == PXF_OK && begins_as_picture(&source);
    pxf_source_close(&source);
    return found;
}

bool pxf_path_is_picture(const char *path)
{
    if (pxf_format_from_path(path))
        return true;
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (pxf_has_extension(path, extensions[i]))
            return true;
    return pxf_holds_picture(path);
}
