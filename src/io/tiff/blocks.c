/* From a page's blocks, which are strips or tiles of all samples or of one plane, to an image of
 * the stored samples. The strips of the usual file are decoded in place. */
#include <stdlib.h>
#include <string.h>

#include "io/adapt.h"
#include "io/samples.h"
#include "io/threads.h"
#include "io/tiff/page.h"

/* Writers such as GDAL leave out a block that would hold only nodata, or only zeros.
 * Old-style JPEG has other tags to find its data by. */
static bool is_sparse(TIFF *handle, const pxf_tiff_page *p, uint32_t block)
{
    return p->compression != COMPRESSION_OJPEG &&
           (TIFFGetStrileOffset(handle, block) == 0 || TIFFGetStrileByteCount(handle, block) == 0);
}

static bool has_sparse_blocks(TIFF *handle, const pxf_tiff_page *p)
{
    for (uint32_t block = 0; block < p->block_count; block++)
        if (is_sparse(handle, p, block))
            return true;
    return false;
}

/* Refuses a file that is too short for its pixels at the best ratio that its compression has. */
static pxf_status check_length(pxf_source *source, const pxf_tiff_page *p)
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

/* Unpacks `count` samples that are not whole bytes, highest bit first, `step` bytes apart. */
static void unpack_bits(const pxf_tiff_page *p, const uint8_t *from, uint8_t *to, int64_t count,
                        int64_t step)
{
    uint32_t highest = (1U << p->bits) - 1, window = 0;
    for (int held = 0; count--; to += step) {
        for (; held < p->bits; held += 8)
            window = window << 8 | *from++;
        held -= p->bits;
        uint32_t sample = window >> held & highest;
        if (p->bits < 8)
            *to = sample;
        else
            *(uint16_t *)to = sample;
    }
}

static void unpack_row(const pxf_tiff_page *p, const uint8_t *from, uint8_t *to, int64_t pixels)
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

int64_t pxf_tiff_block_row_bytes(const pxf_tiff_page *p)
{
    return (p->block_width * (p->planar ? 1 : p->stored.channels) * p->bits + 7) / 8;
}

/* With no `scratch`, the block is rows of the image as they are. */
static pxf_status read_block(pxf_tiff *tiff, const pxf_tiff_page *p, uint32_t index,
                             uint8_t *scratch, const pxf_image *corner)
{
    if (is_sparse(tiff->handle, p, index))
        return PXF_OK;
    int64_t rows = p->block_height < corner->height ? p->block_height : corner->height;
    int64_t pixels = p->block_width < corner->width ? p->block_width : corner->width;
    int64_t row_bytes = pxf_tiff_block_row_bytes(p),
            bytes = row_bytes * (p->tiled ? p->block_height : rows);
    void *to = scratch ? scratch : pxf_row(corner, 0);
    tmsize_t got = p->tiled ? TIFFReadEncodedTile(tiff->handle, index, to, bytes)
                            : TIFFReadEncodedStrip(tiff->handle, index, to, bytes);
    PXF_TRY(pxf_tiff_check(tiff, got == bytes));
    for (int64_t y = 0; scratch && y < rows; y++)
        unpack_row(p, scratch + y * row_bytes, pxf_row(corner, y), pixels);
    return PXF_OK;
}

typedef struct job {
    pxf_tiff *tiff; /* the first thread's */
    uint64_t directory, shift;
    const pxf_tiff_page *page;
    const pxf_image *out;
    int64_t across, down; /* blocks in a plane */
} job;

/* The part of the image that begins where the block does. */
static pxf_image corner_of(const job *j, int64_t index)
{
    int64_t x = index % j->across * j->page->block_width;
    int64_t y = index / j->across % j->down * j->page->block_height;
    pxf_image corner = *j->out;
    corner.data = pxf_image_at(j->out, x, y, index / j->across / j->down, 0);
    corner.offset = 0;
    corner.width -= x;
    corner.height -= y;
    return corner;
}

/* Opens the session, if it has no handle yet. */
static pxf_status take_blocks(const job *j, pxf_tasks *tasks, pxf_tiff *tiff, uint8_t *scratch)
{
    if (setjmp(tiff->escape))
        return tiff->status;
    if (!tiff->handle)
        PXF_TRY(pxf_tiff_open_at(tiff, j->directory));
    tiff->shift = j->shift;
    tiff->strict = true;
    if (j->page->photometric == PHOTOMETRIC_YCBCR)
        TIFFSetField(tiff->handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    for (int64_t index; pxf_take_task(tasks, &index);) {
        pxf_image corner = corner_of(j, index);
        PXF_TRY(read_block(tiff, j->page, index, scratch, &corner));
    }
    return PXF_OK;
}

/* A handle belongs to one thread, so each of the others opens its own. */
static pxf_status read_blocks(pxf_tasks *tasks, int thread, void *user)
{
    const job *j = user;
    const pxf_tiff_page *p = j->page;
    bool in_place = !p->tiled && !p->planar && p->bits % 8 == 0;
    uint8_t *scratch = in_place ? NULL : malloc(pxf_tiff_block_row_bytes(p) * p->block_height);
    if (!in_place && !scratch)
        return PXF_OUT_OF_MEMORY();
    pxf_tiff own = {.source = j->tiff->source};
    pxf_status status = take_blocks(j, tasks, thread == 0 ? j->tiff : &own, scratch);
    pxf_tiff_close(&own);
    free(scratch);
    return status;
}

static void fill(const pxf_image *image, const void *sample)
{
    size_t size = pxf_type_size(image->type);
    uint8_t *to = pxf_row(image, 0);
    for (uint8_t *end = to + pxf_shape_bytes(pxf_image_shape(image)); to < end; to += size)
        memcpy(to, sample, size);
}

static pxf_status read_stored(pxf_tiff *tiff, const pxf_tiff_page *p, int threads,
                              const pxf_image *out)
{
    job j = {.tiff = tiff,
             .directory = TIFFCurrentDirOffset(tiff->handle),
             .shift = tiff->shift,
             .page = p,
             .out = out,
             .across = (out->width - 1) / p->block_width + 1,
             .down = (out->height - 1) / p->block_height + 1};
    int64_t count = j.across * j.down * (p->planar ? out->channels : 1);
    int64_t samples = (int64_t)out->width * out->height * out->channels;
    /* Old-style JPEG is one stream, and a pipe that is still open can have only one reader. */
    bool alone =
        p->compression == COMPRESSION_OJPEG || (!tiff->source->seekable && tiff->source->fd >= 0);
    return pxf_share_tasks(count, alone ? 1 : pxf_threads_for(count, samples, threads), read_blocks,
                           &j);
}

/* Subsampled YCbCr outside JPEG has a layout of its own, which libtiff's RGBA reader knows. */
static pxf_status read_ycbcr(pxf_tiff *tiff, const pxf_tiff_page *p, pxf_image *out)
{
    pxf_shape rgba = p->stored;
    rgba.channels = 4;
    int orientation =
        pxf_tiff_short(tiff->handle, TIFFTAG_ORIENTATION, 1); /* so it turns nothing */
    PXF_TRY(pxf_image_alloc(NULL, rgba, NULL, out));
    PXF_TRY(pxf_tiff_check(tiff, TIFFReadRGBAImageOriented(tiff->handle, rgba.width, rgba.height,
                                                           pxf_row(out, 0), orientation, 1)));
    pxf_image rgb;
    PXF_TRY(pxf_view_channels(out, 0, 3, &rgb));
    return pxf_repack(out, rgb);
}

pxf_status pxf_tiff_read_blocks(pxf_tiff *tiff, const pxf_tiff_page *p, int threads, pxf_image *out)
{
    bool sparse = has_sparse_blocks(tiff->handle, p);
    uint64_t blank = 0;
    if (!sparse)
        PXF_TRY(check_length(tiff->source, p));
    else if (p->has_nodata)
        PXF_TRY(pxf_store_sample(p->nodata, p->stored.type, &blank));
    tiff->strict = true;
    if (p->photometric == PHOTOMETRIC_YCBCR && (p->compression != COMPRESSION_JPEG || p->planar))
        return sparse ? PXF_BAD("unsupported TIFF: sparse YCbCr") : read_ycbcr(tiff, p, out);
    PXF_TRY(pxf_image_alloc(NULL, p->stored, NULL, out));
    if (sparse)
        fill(out, &blank);
    return read_stored(tiff, p, threads, out);
}
