/* Reading BMP. The rows are read a band at a time, which stays in the cache. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "io/samples.h"
#include "io/stb/decode.h"
#include "pixfuse/operations.h"

#define BAND_PIXELS (1 << 16)
#define EMBEDDED_PROFILE 0x4d424544 /* "MBED" */

/* The sizes of the header's versions. Each from INFO on only adds members to the last. */
enum { CORE = 12, INFO = 40, V5 = 124 };
enum { PLAIN = 0, RLE8 = 1, RLE4 = 2, MASKS = 3, MASKS_AND_ALPHA = 6 };

/* The start of a file that has the longest header, and the longest palette. */
typedef struct __attribute__((packed)) header {
    char magic[2];
    uint32_t file_size, reserved, pixels_offset;
    uint32_t size; /* from here to the palette */
    int32_t width, height;
    uint16_t planes, bits;
    uint32_t compression, pixels_size;
    int32_t density_across, density_down;
    uint32_t colours, important_colours;
    uint32_t masks[4];
    uint32_t colour_space, calibration[12], intent, profile_offset, profile_size, unused;
    uint8_t palette[256][4]; /* B, G, R and nothing */
} header;

#define INFO_OFFSET offsetof(header, size)
_Static_assert(offsetof(header, palette) == INFO_OFFSET + V5, "the header is that of version 5");

static uint64_t row_size(const header *h)
{
    return ((uint64_t)h->width * h->bits + 31) / 32 * 4;
}

/* OS/2's header has sizes of 16 bits, and nothing after the count of bits. */
static pxf_status read_core(pxf_source *source, header *h)
{
    uint16_t core[4];
    PXF_TRY(pxf_source_read(source, offsetof(header, width), core, sizeof core));
    h->width = core[0];
    h->height = core[1];
    h->bits = core[3];
    return PXF_OK;
}

/* What the file's version lacks stays 0. */
static pxf_status read_header(pxf_source *source, header *h)
{
    PXF_TRY(pxf_source_read(source, 0, h, offsetof(header, width)));
    if (h->size == CORE)
        return read_core(source, h);
    if (h->size < INFO || h->size > V5)
        return PXF_BAD("a BMP with a header of %u bytes is not supported", h->size);
    PXF_TRY(pxf_source_read(source, 0, h, INFO_OFFSET + h->size));
    /* The masks are in their place even if the header ends before it. */
    size_t masks = h->compression == MASKS ? 3 : h->compression == MASKS_AND_ALPHA ? 4 : 0;
    PXF_TRY(pxf_source_read(source, offsetof(header, masks), (char *)h + offsetof(header, masks),
                            masks * sizeof *h->masks));
    return PXF_OK;
}

static pxf_status check_header(const header *h)
{
    bool masked = h->compression == MASKS || h->compression == MASKS_AND_ALPHA;
    if (h->compression != PLAIN && !masked)
        return PXF_BAD("a BMP that is compressed (with %s) is not supported",
                       h->compression == RLE8 || h->compression == RLE4 ? "RLE" : "JPEG or PNG");
    if (h->bits != 16 && h->bits != 32 &&
        (masked || (h->bits != 1 && h->bits != 4 && h->bits != 8 && h->bits != 24)))
        return PXF_BAD("a BMP of %d bits to a pixel is not supported", h->bits);
    if (h->width <= 0 || h->height == 0 || h->height == INT32_MIN)
        return PXF_BAD("corrupt BMP: its size is %d x %d", h->width, h->height);
    if (h->pixels_offset < INFO_OFFSET + h->size)
        return PXF_BAD("corrupt BMP: its pixels begin inside its header");
    for (int c = 0; masked && c < 4; c++)
        if (__builtin_popcount(h->masks[c]) > 8)
            return PXF_BAD("a BMP of more than 8 bits to a sample is not supported");
    return PXF_OK;
}

/* Gives masks to a file that has none. Its spare bits are no alpha, whatever they hold. */
static void settle_masks(header *h)
{
    static const uint32_t short_masks[4] = {0x7c00, 0x3e0, 0x1f},
                          masks[4] = {0xff0000, 0xff00, 0xff};
    if (h->compression == PLAIN)
        memcpy((char *)h + offsetof(header, masks), h->bits == 16 ? short_masks : masks,
               sizeof masks);
    h->compression = h->bits == 16 || h->bits == 32 ? MASKS : PLAIN;
}

/* Entries that the file lacks are black. */
static pxf_status read_palette(pxf_source *source, header *h, size_t *count)
{
    size_t start = INFO_OFFSET + h->size, step = h->size == CORE ? 3 : 4;
    size_t room = (h->pixels_offset - start) / step;
    *count = h->colours && h->colours < 1U << h->bits ? h->colours : 1U << h->bits;
    *count = *count < room ? *count : room;
    uint8_t entries[sizeof h->palette];
    PXF_TRY(pxf_source_read(source, start, entries, *count * step));
    for (size_t i = 0; i < *count; i++)
        memcpy(h->palette[i], entries + i * step, 3);
    return *count ? PXF_OK : PXF_BAD("corrupt BMP: it has no palette");
}

/* A palette of greys is how a BMP holds a grey picture. Raw, each index stands for itself. */
static pxf_status describe_palette(pxf_file *file, header *h, pxf_part *part, pxf_shape *shape)
{
    size_t count;
    PXF_TRY(read_palette(&file->source, h, &count));
    bool grey = true;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = h->palette[i];
        grey &= entry[0] == entry[1] && entry[1] == entry[2];
        part->palette |= !grey || entry[0] != i;
    }
    for (int i = 0; file->raw && i < 256; i++)
        memset(h->palette[i], i, 3);
    shape->channels = grey || file->raw ? 1 : 3;
    return PXF_OK;
}

static pxf_status read_profile(pxf_file *file, const header *h, pxf_meta *meta)
{
    if (h->colour_space != EMBEDDED_PROFILE || h->profile_size == 0)
        return PXF_OK;
    uint64_t offset = INFO_OFFSET + h->profile_offset;
    PXF_TRY(pxf_source_require(&file->source, offset, h->profile_size));
    void *profile = pxf_file_alloc(file, h->profile_size);
    if (!profile)
        return PXF_OUT_OF_MEMORY();
    meta->profile = profile;
    meta->profile_size = h->profile_size;
    return pxf_source_read(&file->source, offset, profile, h->profile_size);
}

static pxf_status open_bmp(pxf_file *file)
{
    header *h = file->state = pxf_file_alloc(file, sizeof *h);
    if (!h)
        return PXF_OUT_OF_MEMORY();
    PXF_TRY(read_header(&file->source, h));
    PXF_TRY(check_header(h));
    settle_masks(h);
    pxf_part part = {0};
    pxf_stored stored = {.shape = {PXF_U8, h->width, abs(h->height), h->masks[3] ? 4 : 3, 1},
                         .meta.alpha = h->masks[3] ? PXF_ALPHA_STRAIGHT : PXF_ALPHA_NONE,
                         .alpha_channel = 3};
    if (h->density_across > 0)
        stored.meta.pixel_aspect = (double)h->density_down / h->density_across;
    if (h->bits <= 8)
        PXF_TRY(describe_palette(file, h, &part, &stored.shape));
    PXF_TRY(read_profile(file, h, &stored.meta));
    return pxf_add_part(file, part, stored);
}

static pxf_status decode_band(pxf_file *file, uint64_t offset, const pxf_image *band)
{
    header plain = *(const header *)file->state;
    plain.size = V5;
    plain.planes = 1;
    plain.height = -band->height;
    plain.pixels_offset = plain.bits <= 8 ? sizeof plain : offsetof(header, palette);
    return pxf_stb_decode(file, &plain, plain.pixels_offset, offset, band);
}

/* Bytes of grey, or of B, G and R, are the samples themselves, as in a PPM. stb_image would take
 * them one at a time, which is five times as slow. */
static pxf_status copy_band(pxf_file *file, uint64_t offset, uint8_t *room, const pxf_image *band)
{
    size_t pitch = row_size(file->state);
    PXF_TRY(pxf_source_read(&file->source, offset, room, pitch * band->height));
    pxf_image from =
        pxf_image_wrap(NULL, room, pxf_image_shape(band), &(pxf_layout){.pitch = (int64_t)pitch});
    if (band->channels == 1)
        return pxf_image_copy(&from, band, NULL);
    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_output(pxf_channels(pxf_input(p, &from), (const int[]){2, 1, 0}, 3), band);
    pxf_status status = pxf_run(p, NULL);
    pxf_pipeline_destroy(&p);
    return status;
}

static pxf_status read_bmp(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    const header *h = file->state;
    int32_t height = stored->shape.height;
    if (h->width > PXF_STB_MAX_BYTES / 4)
        return pxf_fail(PXF_TOO_LARGE, "too large: a row of a BMP must be under 2 GiB");
    PXF_TRY(pxf_require_samples(file, h->pixels_offset, row_size(h) * height));
    PXF_TRY(pxf_image_alloc(NULL, stored->shape, NULL, out));
    /* The file has the lowest row first, unless its height is negative. */
    pxf_image rows = *out;
    if (h->height > 0)
        PXF_TRY(pxf_view_flip_y(out, &rows));
    int32_t most = BAND_PIXELS / h->width + 1;
    bool as_stored = h->bits == 24 || (h->bits == 8 && !file->parts->palette);
    uint8_t *room = as_stored ? malloc(row_size(h) * (most < height ? most : height)) : NULL;
    pxf_status status = room || !as_stored ? PXF_OK : PXF_OUT_OF_MEMORY();
    for (int32_t y = 0, count; y < height && status == PXF_OK; y += count) {
        count = height - y < most ? height - y : most;
        uint64_t offset = h->pixels_offset + y * row_size(h);
        pxf_image band;
        if ((status = pxf_view_crop(&rows, 0, y, h->width, count, &band)) == PXF_OK)
            status =
                as_stored ? copy_band(file, offset, room, &band) : decode_band(file, offset, &band);
    }
    free(room);
    return status;
}

const pxf_codec pxf_bmp_codec = {.open = open_bmp, .read = read_bmp};
