/* Opening a file: its format, and what its header says. */
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "io/formats.h"
#include "io/waiting.h"

/* What a pipe may hold beyond the limit on its decoded size, for headers and the like. */
#define PIPE_ALLOWANCE (UINT64_C(64) << 20)

typedef struct pxf_block {
    struct pxf_block *next;
    max_align_t bytes[];
} pxf_block;

void *pxf_file_alloc(pxf_file *file, size_t size)
{
    pxf_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->next = file->blocks;
    file->blocks = block;
    return block->bytes;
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

pxf_status pxf_require_samples(pxf_file *file, uint64_t offset, uint64_t bytes)
{
    if (!file->source.seekable && file->source.fd >= 0)
        PXF_TRY(pxf_check_limit(file, (double)bytes));
    return pxf_source_require(&file->source, offset, bytes);
}

static pxf_status describe(pxf_file *file)
{
    PXF_TRY(pxf_format_from_content(&file->source, &file->info.format));
    PXF_TRY(pxf_format_codec(file->info.format, &file->codec));
    pxf_status status = file->codec->open(file);
    if (file->info.part_count == 0 || (status != PXF_BAD_FILE && status != PXF_TOO_LARGE))
        return status;
    /* The header of a damaged file is still worth showing. */
    size_t size = strlen(pxf_last_error()) + 1;
    char *message = pxf_file_alloc(file, size);
    if (!message)
        return PXF_OUT_OF_MEMORY();
    file->info.has_more_images = false;
    file->damage = status;
    file->damage_message = memcpy(message, pxf_last_error(), size);
    return PXF_OK;
}

static pxf_status create(const char *name, const pxf_load_params *params, pxf_file **out)
{
    pxf_load_params given = params ? *params : (pxf_load_params){0};
    if (given.threads < 0)
        return PXF_REFUSE("threads is %d; it must be 0 or more", given.threads);
    if (given.at_least[0] < 0 || given.at_least[1] < 0)
        return PXF_REFUSE("at_least is %dx%d; neither may be negative", given.at_least[0],
                          given.at_least[1]);
    pxf_file *file = *out = malloc(sizeof *file);
    if (!file)
        return PXF_OUT_OF_MEMORY();
    *file = (pxf_file){.source = pxf_source_from_memory(NULL, 0),
                       .raw = given.raw,
                       .nhw = given.nhw,
                       .max_bytes = given.max_bytes ? given.max_bytes : PXF_DEFAULT_MAX_BYTES,
                       .threads = given.threads,
                       .at_least = {given.at_least[0], given.at_least[1]},
                       .name = strdup(name)};
    return file->name ? PXF_OK : PXF_OUT_OF_MEMORY();
}

static pxf_status finish_opening(pxf_status status, const char *name, pxf_file **file)
{
    if (status == PXF_OK)
        status = pxf_unless_interrupted(describe(*file));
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
    for (pxf_block *block = (*file)->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free((*file)->parts);
    free((*file)->stored);
    free((*file)->name);
    free(*file);
    *file = NULL;
}

const pxf_file_info *pxf_file_describe(const pxf_file *file)
{
    return file ? &file->info : NULL;
}
