#include "io/png/chunks.h"

#include <png.h>
#include <zlib.h>

#include "io/exif.h"

#define MAX_PROFILE_SIZE (64U << 20)

pxf_status pxf_png_next_chunk(pxf_source *source, pxf_png_chunk *chunk)
{
    uint8_t head[8];
    uint64_t start = chunk->offset ? chunk->offset + chunk->size + 4 : PXF_PNG_SIGNATURE_SIZE;
    PXF_TRY(pxf_source_read(source, start, head, sizeof head));
    *chunk = (pxf_png_chunk){.offset = start + sizeof head, .size = png_get_uint_32(head)};
    memcpy(chunk->name, head + 4, 4);
    if (strspn(chunk->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") < 4)
        return PXF_BAD("corrupt PNG: a chunk's name is not four letters");
    return pxf_source_require(source, chunk->offset, (uint64_t)chunk->size + 4);
}

pxf_status pxf_png_load_chunk(pxf_file *file, const pxf_png_chunk *chunk, uint8_t **out)
{
    *out = NULL;
    size_t size = (size_t)chunk->size + 8; /* with the name before it and the checksum after it */
    uint8_t *bytes = pxf_file_alloc(file, size);
    if (!bytes)
        return PXF_OUT_OF_MEMORY();
    PXF_TRY(pxf_source_read(&file->source, chunk->offset - 4, bytes, size));
    if (crc32_z(0, bytes, size - 4) == png_get_uint_32(bytes + size - 4))
        *out = bytes + 4;
    return PXF_OK;
}

/* The chunk holds a name, a byte for the method of compression, and the profile. */
static pxf_status read_profile(pxf_file *file, const uint8_t *data, size_t size, pxf_meta *meta)
{
    size_t start = strnlen((const char *)data, size) + 2;
    int result = Z_BUF_ERROR;
    for (size_t room = 4096; result == Z_BUF_ERROR && start < size && room <= MAX_PROFILE_SIZE;
         room *= 4) {
        uLongf length = room;
        uint8_t *profile = pxf_file_alloc(file, room);
        result = profile ? uncompress(profile, &length, data + start, size - start) : Z_MEM_ERROR;
        if (result == Z_OK) {
            meta->profile = profile;
            meta->profile_size = length;
        }
    }
    return result == Z_MEM_ERROR ? PXF_OUT_OF_MEMORY() : PXF_OK;
}

/* White is stored before red, green and blue. */
static pxf_status read_chromaticities(pxf_file *file, const uint8_t *data, pxf_meta *meta)
{
    float *numbers = pxf_file_alloc(file, 8 * sizeof *numbers);
    if (!numbers)
        return PXF_OUT_OF_MEMORY();
    for (int i = 0; i < 8; i++)
        numbers[i] = (float)(png_get_uint_32(data + (i + 2) % 8 * 4) / PXF_PNG_FIXED_ONE);
    meta->chromaticities = numbers;
    return PXF_OK;
}

/* Transparency is part of the pixels, so damage to it is an error, even if it is in the name. */
static bool may_be_transparency(const pxf_png_chunk *chunk)
{
    int same = 0;
    for (int i = 0; i < 4; i++)
        same += chunk->name[i] == "tRNS"[i];
    return same >= 3;
}

static pxf_status note_chunk(pxf_file *file, const pxf_png_chunk *chunk, pxf_part *part,
                             pxf_meta *meta)
{
    file->info.has_more_images |= pxf_png_chunk_is(chunk, "fdAT");
    file->has_notes |= strstr("eXIf tEXt zTXt iTXt", chunk->name) != NULL;
    if (!strstr("eXIf iCCP cHRM gAMA pHYs", chunk->name) && !may_be_transparency(chunk))
        return PXF_OK;
    uint8_t *data;
    PXF_TRY(pxf_png_load_chunk(file, chunk, &data));
    if (!data)
        return may_be_transparency(chunk) ? PXF_BAD("corrupt PNG: tRNS: CRC error") : PXF_OK;
    if (pxf_png_chunk_is(chunk, "iCCP") && !meta->profile)
        return read_profile(file, data, chunk->size, meta);
    if (pxf_png_chunk_is(chunk, "cHRM") && chunk->size == 32)
        return read_chromaticities(file, data, meta);
    if (pxf_png_chunk_is(chunk, "gAMA") && chunk->size == 4)
        meta->gamma = (float)(png_get_uint_32(data) / PXF_PNG_FIXED_ONE);
    if (pxf_png_chunk_is(chunk, "pHYs") && chunk->size == 9 && png_get_uint_32(data) > 0)
        meta->pixel_aspect = (double)png_get_uint_32(data + 4) / png_get_uint_32(data);
    if (pxf_png_chunk_is(chunk, "eXIf") && !part->orientation)
        part->orientation = pxf_exif_orientation(data, chunk->size);
    return PXF_OK;
}

pxf_status pxf_png_survey(pxf_file *file, pxf_part *part, pxf_meta *meta)
{
    pxf_png_chunk chunk = {0};
    bool overrules_gamma = false;
    while (!pxf_png_chunk_is(&chunk, "IEND")) {
        PXF_TRY(pxf_png_next_chunk(&file->source, &chunk));
        PXF_TRY(note_chunk(file, &chunk, part, meta));
        overrules_gamma |= strstr("sRGB cICP", chunk.name) != NULL;
    }
    /* Writers give sRGB's as anything from 0.45 to 1 / 2.2. */
    if (overrules_gamma || meta->profile || (meta->gamma > 0.445F && meta->gamma < 0.46F))
        meta->gamma = 0;
    /* A pipe's writer may hold it open after the picture, and a pipe is never written over. */
    if (file->source.seekable && file->source.size > chunk.offset + chunk.size + 4)
        file->unwritable = "the data after its picture";
    return PXF_OK;
}
