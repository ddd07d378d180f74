#include "io/tiff/scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/ifd.h"

#define GDAL_METADATA 42112
#define SAMPLE "sample=\""

/* `item` is the text of an opening tag, and `value` what follows it. */
static pxf_status read_item(const char *item, char *value, int32_t channels, pxf_scale *scales)
{
    bool is_factor = strcasestr(item, "role=\"scale\"");
    const char *sample = strstr(item, SAMPLE);
    long channel = sample ? strtol(sample + strlen(SAMPLE), NULL, 10) : -1;
    if (channel < 0 || channel >= channels || (!is_factor && !strcasestr(item, "role=\"offset\"")))
        return PXF_OK;
    double number;
    bool found;
    PXF_TRY(pxf_tiff_parse_number(value, &number, &found));
    if (!found || !isfinite(number))
        return PXF_BAD("corrupt TIFF: a scale or an offset is not a number; load it `raw`");
    *(is_factor ? &scales[channel].factor : &scales[channel].offset) = number;
    return PXF_OK;
}

static pxf_status read_items(char *text, int32_t channels, pxf_scale *scales)
{
    for (int32_t c = 0; c < channels; c++)
        scales[c] = (pxf_scale){.factor = 1};
    while (text) {
        char *value = strsep(&text, "<"), *item = strsep(&value, ">");
        if (value && strncmp(item, "Item ", strlen("Item ")) == 0)
            PXF_TRY(read_item(item, value, channels, scales));
    }
    return PXF_OK;
}

pxf_status pxf_tiff_read_scales(pxf_file *file, TIFF *handle, int32_t channels,
                                const pxf_scale **out)
{
    *out = NULL;
    pxf_ifd ifd;
    pxf_ifd_open(&ifd, &file->source);
    pxf_ifd_seek(&ifd, TIFFCurrentDirOffset(handle));
    pxf_tag tag = pxf_ifd_find(&ifd, GDAL_METADATA);
    if (tag.type != TIFF_ASCII)
        return ifd.status;
    PXF_TRY(pxf_source_require(&file->source, tag.values, tag.count));
    pxf_scale *scales = pxf_file_alloc(file, channels * sizeof *scales);
    char *text = scales ? calloc(tag.count + 1, 1) : NULL;
    if (!text)
        return PXF_OUT_OF_MEMORY();
    pxf_status status = pxf_source_read(&file->source, tag.values, text, tag.count);
    if (status == PXF_OK)
        status = read_items(text, channels, scales);
    free(text);
    for (int32_t c = 0; status == PXF_OK && c < channels; c++)
        if (scales[c].factor != 1 || scales[c].offset != 0)
            *out = scales;
    return status;
}
