/* Opening a file: its format, and what its header says. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/formats.h"

/* What a pipe may hold beyond the limit on its decoded size, for headers and the like. */
#define PIPE_ALLOWANCE (UINT64_C(64) << 20)

const char *pxf_usual_name(int32_t channels, int32_t index)
{
    static const char *const grey[] = {"Y", "A"}, *const colour[] = {"R", "G", "B", "A"};
    return channels <= 2 ? grey[index] : colour[index];
}

pxf_status pxf_check_limit(const pxf_file *file, double bytes)
{
    if (bytes <= (double)file->max_bytes)
        return PXF_OK;
    const uint64_t gib = UINT64_C(1) << 30;
    bool whole = file->max_bytes % gib == 0;
    return pxf_fail(PXF_TOO_LARGE,
                    "too large: it decodes to %.0f bytes, past the limit of %" PRIu64 " %s", bytes,
                    whole ? file->max_bytes / gib : file->max_bytes, whole ? "GiB" : "bytes");
}

/* Past the usual four, a channel's name is its index. The names are in the list's own block. */
static pxf_status name_channels(pxf_shape shape, pxf_channel **out)
{
    enum { DIGITS = sizeof "-2147483648" };
    pxf_channel *channels = *out = calloc(shape.channels, sizeof *channels + DIGITS);
    if (!channels)
        return PXF_OUT_OF_MEMORY();
    char *digits = (char *)(channels + shape.channels);
    for (int32_t c = 0; c < shape.channels; c++, digits += DIGITS) {
        snprintf(digits, DIGITS, "%d", c);
        channels[c].name = c < PXF_MAX_CHANNELS ? pxf_usual_name(shape.channels, c) : digits;
        channels[c].type = shape.type;
    }
    return PXF_OK;
}

static pxf_status describe_only_part(pxf_file *file)
{
    pxf_shape shape;
    PXF_TRY(file->codec->read(file, &shape, NULL));
    int32_t count = shape.channels;
    PXF_TRY(name_channels(shape, &file->only_channels));
    shape.channels = count < PXF_MAX_CHANNELS ? count : PXF_MAX_CHANNELS;
    pxf_window whole = {0, 0, shape.width - 1, shape.height - 1};
    file->only_part = (pxf_part){.name = "",
                                 .shape = shape,
                                 .channels = file->only_channels,
                                 .channel_count = count,
                                 .type = shape.type,
                                 .data_window = whole,
                                 .display_window = whole};
    file->info.parts = &file->only_part;
    file->info.part_count = 1;
    return PXF_OK;
}

static pxf_status describe(pxf_file *file)
{
    PXF_TRY(pxf_format_from_content(&file->source, &file->info.format));
    PXF_TRY(pxf_format_codec(file->info.format, &file->codec));
    return file->codec->open ? file->codec->open(file) : describe_only_part(file);
}

static pxf_status create(const char *name, const pxf_load_params *params, pxf_file **out)
{
    pxf_load_params given = params ? *params : (pxf_load_params){0};
    if (given.threads < 0)
        return PXF_REFUSE("threads is %d; it must be 0 or more", given.threads);
    pxf_file *file = *out = malloc(sizeof *file);
    if (!file)
        return PXF_OUT_OF_MEMORY();
    *file = (pxf_file){.source = pxf_source_from_memory(NULL, 0),
                       .nhw = given.nhw,
                       .max_bytes = given.max_bytes ? given.max_bytes : PXF_DEFAULT_MAX_BYTES,
                       .threads = given.threads,
                       .name = strdup(name)};
    return file->name ? PXF_OK : PXF_OUT_OF_MEMORY();
}

static pxf_status finish_opening(pxf_status status, const char *name, pxf_file **file)
{
    if (status == PXF_OK)
        status = describe(*file);
    if (status != PXF_OK) {
        pxf_file_close(file);
        pxf_fail(status, "%s: %s", name, pxf_last_error());
    }
    return status;
}

pxf_status pxf_file_open(const char *path, const pxf_load_params *params, pxf_file **out)
{
    if (!out)
        return PXF_REFUSE("out is NULL");
    *out = NULL;
    if (!path)
        return PXF_REFUSE("path is NULL");
    pxf_status status = create(path, params, out);
    if (status == PXF_OK) {
        uint64_t limit = (*out)->max_bytes;
        uint64_t max_held = limit > UINT64_MAX - PIPE_ALLOWANCE ? limit : limit + PIPE_ALLOWANCE;
        status = pxf_source_open(path, max_held, &(*out)->source);
    }
    return finish_opening(status, path, out);
}

pxf_status pxf_file_open_memory(const void *data, size_t size, const char *name,
                                const pxf_load_params *params, pxf_file **out)
{
    if (!out)
        return PXF_REFUSE("out is NULL");
    *out = NULL;
    if (!data && size > 0)
        return PXF_REFUSE("data is NULL");
    name = name ? name : "(memory)";
    pxf_status status = create(name, params, out);
    if (status == PXF_OK)
        (*out)->source = pxf_source_from_memory(data, size);
    return finish_opening(status, name, out);
}

void pxf_file_close(pxf_file **file)
{
    if (!file || !*file)
        return;
    if ((*file)->codec && (*file)->codec->close)
        (*file)->codec->close(*file);
    pxf_source_close(&(*file)->source);
    free((*file)->only_channels);
    free((*file)->name);
    free(*file);
    *file = NULL;
}

const pxf_file_info *pxf_file_describe(const pxf_file *file)
{
    return file ? &file->info : NULL;
}
