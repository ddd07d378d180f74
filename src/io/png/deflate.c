#include "io/png/deflate.h"

#include <libdeflate.h>
#include <png.h>
#include <sys/param.h>

#include "io/png/chunks.h"
#include "io/samples.h"

enum { CHUNK_HEAD = 8, CHECKSUM = 4, ZLIB_HEAD = 2, BLOCK_HEAD = 5, BLOCK = 65535 };

/* As an image, it gets huge pages. Faults on small ones would take a tenth of a load's time. */
static pxf_status allocate(size_t size, pxf_buffer *out)
{
    PXF_TRY(pxf_image_alloc(NULL, (pxf_shape){PXF_U8, (int32_t)size, 1, 1, 1}, NULL, &out->memory));
    out->bytes = pxf_row(&out->memory, 0);
    out->size = size;
    return PXF_OK;
}

/* ---- Reading ---- */

/* A file in memory. Its IDAT chunks were from `first` to `end`; their data is now in one piece. */
typedef struct joined {
    uint8_t *bytes;
    size_t file_size, first, end;
    size_t size; /* of the data, which is at `first` */
} joined;

/* False if a checksum is wrong, or if something lies between two IDAT chunks. */
static bool join_pixels(joined *j)
{
    pxf_source memory = pxf_source_from_memory(j->bytes, j->file_size);
    for (pxf_png_chunk chunk = {0}; !pxf_png_chunk_is(&chunk, "IEND");) {
        if (pxf_png_next_chunk(&memory, &chunk) != PXF_OK)
            return false;
        const uint8_t *data = j->bytes + chunk.offset;
        if (libdeflate_crc32(0, data - 4, chunk.size + 4) != png_get_uint_32(data + chunk.size))
            return false;
        if (!pxf_png_chunk_is(&chunk, "IDAT"))
            continue;
        if (!j->first)
            j->first = chunk.offset - CHUNK_HEAD;
        else if (j->end != chunk.offset - CHUNK_HEAD)
            return false;
        memmove(j->bytes + j->first + j->size, data, chunk.size);
        j->size += chunk.size;
        j->end = chunk.offset + chunk.size + CHECKSUM;
    }
    return j->size > 0;
}

/* Moves `rows` down to `to`, as stored blocks, and returns their end. */
static uint8_t *store_blocks(uint8_t *to, const uint8_t *rows, size_t size)
{
    for (size_t done = 0; done < size; done += BLOCK) {
        size_t length = MIN(size - done, BLOCK);
        uint8_t head[BLOCK_HEAD] = {done + length == size, length, length >> 8, ~length,
                                    ~length >> 8};
        to = mempcpy(to, head, sizeof head);
        to = (uint8_t *)memmove(to, rows + done, length) + length;
    }
    return to;
}

static size_t blocks_size(size_t filtered_size)
{
    return filtered_size + (filtered_size + BLOCK - 1) / BLOCK * BLOCK_HEAD;
}

/* Writes the copy at `out->bytes`, and sets its size, unless the stream has a flaw. */
static pxf_status rebuild(const joined *j, size_t filtered_size, pxf_buffer *out)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return PXF_OUT_OF_MEMORY();
    /* The rows end where their blocks will, which leaves room before them for the heads. */
    size_t blocks = blocks_size(filtered_size), used;
    uint8_t *rows = out->bytes + j->first + CHUNK_HEAD + ZLIB_HEAD + blocks - filtered_size;
    const uint8_t *packed = j->bytes + j->first;
    enum libdeflate_result result =
        libdeflate_zlib_decompress_ex(inflater, packed, j->size, rows, filtered_size, &used, NULL);
    libdeflate_free_decompressor(inflater);
    if (result != LIBDEFLATE_SUCCESS)
        return PXF_OK;
    uint8_t *to = mempcpy(out->bytes, j->bytes, j->first);
    png_save_uint_32(to, ZLIB_HEAD + blocks + CHECKSUM);
    to = mempcpy(to + 4, "IDAT", 4);
    to = mempcpy(to, packed, ZLIB_HEAD);
    to = store_blocks(to, rows, filtered_size);
    to = mempcpy(to, packed + used - CHECKSUM, CHECKSUM); /* zlib's, which is of the rows */
    png_save_uint_32(to, 0);                              /* the chunk's, which nobody reads */
    to = mempcpy(to + CHECKSUM, j->bytes + j->end, j->file_size - j->end);
    out->size = to - out->bytes;
    return PXF_OK;
}

pxf_status pxf_png_inflate(pxf_source *source, uint64_t filtered_size, pxf_buffer *out)
{
    *out = (pxf_buffer){0};
    if (filtered_size == 0 || MAX(filtered_size, source->size) > PXF_PNG_MOST_AT_ONCE)
        return PXF_OK;
    /* The file and its copy share a block. Two smaller ones, and the image, would make glibc give
     * its heap back to the system after each load. */
    size_t most = source->size + ZLIB_HEAD + blocks_size(filtered_size) + CHECKSUM;
    PXF_TRY(allocate(source->size + most, out));
    joined j = {.bytes = out->bytes, .file_size = source->size};
    out->bytes += j.file_size;
    out->size = 0;
    PXF_TRY(pxf_source_read(source, 0, j.bytes, j.file_size));
    return join_pixels(&j) ? rebuild(&j, filtered_size, out) : PXF_OK;
}

/* ---- Writing ---- */

pxf_status pxf_png_deflater_start(pxf_png_deflater *deflater, uint64_t filtered_size)
{
    *deflater = (pxf_png_deflater){0};
    PXF_TRY(allocate(filtered_size, &deflater->rows));
    if (inflateInit(&deflater->stored) != Z_OK)
        return PXF_OUT_OF_MEMORY();
    inflateValidate(&deflater->stored, false);
    deflater->stored.next_out = deflater->rows.bytes;
    deflater->stored.avail_out = filtered_size;
    return PXF_OK;
}

pxf_status pxf_png_deflater_take(pxf_png_deflater *deflater, uint8_t *data, size_t size)
{
    deflater->stored.next_in = data;
    deflater->stored.avail_in = size;
    return inflate(&deflater->stored, Z_NO_FLUSH) == Z_MEM_ERROR ? PXF_OUT_OF_MEMORY() : PXF_OK;
}

pxf_status pxf_png_deflater_compress(pxf_png_deflater *deflater)
{
    const pxf_buffer *rows = &deflater->rows;
    if (deflater->stored.total_out != rows->size)
        return PXF_REFUSE("cannot encode PNG: libpng has held back some rows");
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(PXF_DEFLATE_LEVEL);
    if (!compressor)
        return PXF_OUT_OF_MEMORY();
    size_t room = libdeflate_zlib_compress_bound(compressor, rows->size);
    pxf_buffer *packed = &deflater->packed;
    pxf_status status = allocate(room, packed);
    if (status == PXF_OK)
        packed->size =
            libdeflate_zlib_compress(compressor, rows->bytes, rows->size, packed->bytes, room);
    libdeflate_free_compressor(compressor);
    return status;
}

void pxf_png_deflater_free(pxf_png_deflater *deflater)
{
    inflateEnd(&deflater->stored);
    pxf_image_free(&deflater->rows.memory);
    pxf_image_free(&deflater->packed.memory);
}
