#include "io/handmade.h"

#include <stdlib.h>

/* ---- Putting bytes together ---- */

typedef struct draft {
    uint8_t bytes[4096];
    size_t size;
    bool big_endian;
    int spare_bits; /* in the last byte, after put_bits */
} draft;

static void put(draft *d, const void *data, size_t size)
{
    assert_true(size <= sizeof d->bytes - d->size);
    memcpy(d->bytes + d->size, data, size);
    d->size += size;
}

#define PUT_TEXT(d, literal) put(d, literal, sizeof(literal) - 1)

static void put_string(draft *d, const char *text)
{
    put(d, text, strlen(text) + 1);
}

static void store(uint8_t *to, uint64_t number, int size, bool big_endian)
{
    for (int i = 0; i < size; i++, number >>= 8)
        to[big_endian ? size - 1 - i : i] = (uint8_t)number;
}

static void put_number(draft *d, uint64_t number, int size)
{
    uint8_t bytes[8];
    store(bytes, number, size, d->big_endian);
    put(d, bytes, size);
}

static void put_numbers(draft *d, int size, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_number(d, numbers[i], size);
}

#define PUT(d, size, ...) \
    put_numbers(d, size, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

/* The lowest bit first. */
static void put_bits(draft *d, uint32_t number, int count)
{
    for (int i = 0; i < count; i++, d->spare_bits--) {
        if (d->spare_bits == 0) {
            put_number(d, 0, 1);
            d->spare_bits = 8;
        }
        d->bytes[d->size - 1] |= (number >> i & 1) << (8 - d->spare_bits);
    }
}

static void put_samples(draft *d, size_t size)
{
    for (size_t i = 0; i < size; i++)
        put_number(d, i * 7 % 4, 1);
}

/* One of our own files, with as much meta as its format holds. */
static encoded ours(pxf_format format)
{
    pxf_image image = noise_for(format, 5, 3), view = image;
    view.meta = (pxf_meta){.pixel_aspect = 2,
                           .gamma = 0.5F,
                           .chromaticities = (float[]){.7F, .3F, .2F, .7F, .1F, .1F, .3F, .3F},
                           .profile = "a profile",
                           .profile_size = sizeof "a profile",
                           .has_nodata = true};
    encoded file;
    assert_ok(pxf_save_memory(&view, &(pxf_save_params){.format = format}, &file.data, &file.size));
    pxf_image_free(&image);
    return file;
}

/* ---- TIFF and EXIF ---- */

enum { ASCII = 2, SHORT = 3, LONG = 4 };

/* A list of tags ends with an id of 0. */
typedef struct tag {
    uint16_t id, type, count;
    uint32_t numbers[12];
    const char *text;
} tag;

#define NUMBER(number, value)                                           \
    {                                                                   \
        .id = (number), .type = LONG, .count = 1, .numbers = {(value) } \
    }
#define SHORTS(number, size, ...)                                                  \
    {                                                                              \
        .id = (number), .type = SHORT, .count = (size), .numbers = { __VA_ARGS__ } \
    }
#define TEXT(number, value)                                                    \
    {                                                                          \
        .id = (number), .type = ASCII, .count = sizeof(value), .text = (value) \
    }

static void put_tag_values(draft *d, const tag *t)
{
    if (t->text)
        put(d, t->text, t->count);
    for (int i = 0; !t->text && i < t->count; i++)
        put_number(d, t->numbers[i], t->type == SHORT ? 2 : 4);
}

/* An offset has `word` bytes: 4, or 8 in a BigTIFF. */
static void start_tiff(draft *d, int word, bool big_endian)
{
    d->big_endian = big_endian;
    put(d, big_endian ? "MM" : "II", 2);
    if (word == 8)
        PUT(d, 2, 43, 8, 0);
    else
        PUT(d, 2, 42);
    put_number(d, 0, word);
}

/* Returns its offset. The file begins with whichever directory is put last. */
static uint32_t put_directory(draft *d, int word, const tag *tags, uint32_t next)
{
    size_t count = 0, start = d->size;
    while (tags[count].id)
        count++;
    store(d->bytes + word, start, word, d->big_endian);
    put_number(d, count, word == 8 ? 8 : 2);
    size_t end = d->size + count * (4 + 2 * word) + word;
    draft after = {.big_endian = d->big_endian};
    for (const tag *t = tags; t->id; t++) {
        draft values = {.big_endian = d->big_endian};
        put_tag_values(&values, t);
        PUT(d, 2, t->id, t->type);
        put_number(d, t->count, word);
        if (values.size <= (size_t)word) {
            put(d, values.bytes, word);
        } else {
            put_number(d, end + after.size, word);
            put(&after, values.bytes, values.size + values.size % 2);
        }
    }
    put_number(d, next, word);
    put(d, after.bytes, after.size);
    return start;
}

/* It has an orientation, the picture's size, and a thumbnail. */
static draft exif(bool big_endian)
{
    enum { THUMBNAIL = 300, THUMBNAIL_SIZE = 8 };
    draft d = {0};
    start_tiff(&d, 4, big_endian);
    uint32_t sizes = put_directory(&d, 4, (tag[]){NUMBER(40962, 5), SHORTS(40963, 1, 3), {0}}, 0);
    uint32_t second =
        put_directory(&d, 4, (tag[]){NUMBER(513, THUMBNAIL), NUMBER(514, THUMBNAIL_SIZE), {0}}, 0);
    put_directory(&d, 4, (tag[]){SHORTS(274, 1, 6), NUMBER(34665, sizes), {0}}, second);
    put_samples(&d, THUMBNAIL + THUMBNAIL_SIZE - d.size);
    return d;
}

enum { SAMPLES = 16, TILE_BYTES = 256 }; /* where the samples are, for every page */

/* The tags from the width to the size of the one strip, for 4x2 pixels. */
#define STRIP(bits, photometric, channels, offset)                                  \
    NUMBER(256, 4), NUMBER(257, 2), SHORTS(258, 1, bits), SHORTS(259, 1, 1),        \
        SHORTS(262, 1, photometric), NUMBER(273, offset), SHORTS(277, 1, channels), \
        NUMBER(279, ((bits)*4 * (channels) + 7) / 8 * 2)

enum { MIN_IS_WHITE, GREY, RGB, PALETTE, MASK, CMYK };

static void tiff_of(draft *d, int word, bool big_endian, const tag *tags)
{
    start_tiff(d, word, big_endian);
    put_samples(d, SAMPLES + TILE_BYTES - d->size);
    put_directory(d, word, tags, 0);
}

static void tiff_with_scale_and_mask(draft *d)
{
    tiff_of(d, 4, false, (tag[]){NUMBER(254, 4), STRIP(1, MASK, 1, SAMPLES), {0}});
    put_directory(d, 4,
                  (tag[]){STRIP(16, GREY, 2, SAMPLES),
                          TEXT(42112, "<GDALMetadata><Item sample=\"0\" role=\"scale\">0.5</Item>"
                                      "<Item sample=\"1\" role=\"offset\">-3</Item>"),
                          TEXT(42113, "0"),
                          {0}},
                  SAMPLES + TILE_BYTES);
}

static void tiff_with_notes(draft *d)
{
    tiff_of(d, 8, true, (tag[]){TEXT(36867, "2001:02:03 04:05:06"), {0}});
    put_directory(d, 8,
                  (tag[]){STRIP(8, RGB, 4, SAMPLES),
                          TEXT(270, "{\"shape\": [2, 4, 4]}"),
                          SHORTS(274, 1, 3),
                          TEXT(315, "an artist"),
                          SHORTS(338, 1, 2),
                          NUMBER(34665, SAMPLES + TILE_BYTES),
                          {0}},
                  0);
}

static void tiff_with_palette(draft *d)
{
    tiff_of(d, 4, true,
            (tag[]){STRIP(2, PALETTE, 1, SAMPLES), SHORTS(320, 12, 1, 999), TEXT(42113, "1"), {0}});
}

static void tiff_of_inks(draft *d)
{
    tiff_of(d, 8, false, (tag[]){STRIP(8, CMYK, 4, SAMPLES), {0}});
}

static void tiff_with_a_child(draft *d)
{
    tiff_of(d, 4, false, (tag[]){STRIP(12, MIN_IS_WHITE, 1, SAMPLES), {0}});
    put_directory(
        d, 4, (tag[]){STRIP(12, MIN_IS_WHITE, 1, SAMPLES), NUMBER(330, SAMPLES + TILE_BYTES), {0}},
        0);
}

/* Of its five planes, one has no bytes. */
static void tiff_of_tiles(draft *d)
{
    tiff_of(d, 4, false,
            (tag[]){NUMBER(256, 4),
                    NUMBER(257, 2),
                    SHORTS(258, 1, 8),
                    SHORTS(262, 1, GREY),
                    SHORTS(277, 1, 5),
                    SHORTS(284, 1, 2),
                    NUMBER(322, 16),
                    NUMBER(323, 16),
                    SHORTS(324, 5, SAMPLES, SAMPLES, 0, SAMPLES, SAMPLES),
                    SHORTS(325, 5, TILE_BYTES, TILE_BYTES, 0, TILE_BYTES, TILE_BYTES),
                    TEXT(42113, "3"),
                    {0}});
}

static void tiff_stack(draft *d)
{
    enum { FIRST_PAGE = 200 };
    start_tiff(d, 4, false);
    put_directory(
        d, 4, (tag[]){STRIP(8, GREY, 1, FIRST_PAGE), TEXT(270, "ImageJ=1\nimages=3\n"), {0}}, 0);
    put_samples(d, FIRST_PAGE + 3 * 8 - d->size);
}

/* ---- PNG, JPEG and WebP ---- */

enum { PNG_SIGNATURE = 8, PNG_HEADER_END = 33, PNG_CHUNK_FRAME = 12 };

void pxf_test_mend_png(uint8_t *bytes, size_t size)
{
    for (size_t at = PNG_SIGNATURE, length; at + PNG_CHUNK_FRAME <= size;
         at += length + PNG_CHUNK_FRAME) {
        length = (size_t)bytes[at] << 24 | bytes[at + 1] << 16 | bytes[at + 2] << 8 | bytes[at + 3];
        if (length > size - at - PNG_CHUNK_FRAME)
            return;
        uint32_t crc = UINT32_MAX;
        for (size_t i = 4; i < 8 + length; i++) {
            crc ^= bytes[at + i];
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        }
        store(bytes + at + 8 + length, ~crc, 4, true);
    }
}

static void put_png_chunk(draft *d, const char *name, const void *data, size_t size)
{
    put_number(d, size, 4);
    put(d, name, 4);
    put(d, data, size);
    put_number(d, 0, 4);
}

static void png_with_notes(draft *d)
{
    encoded file = ours(PXF_PNG);
    draft notes = exif(true);
    d->big_endian = true;
    put(d, file.data, PNG_HEADER_END);
    put_png_chunk(d, "eXIf", notes.bytes, notes.size);
    put_png_chunk(d, "tEXt", "Title\0noise", 11);
    put_png_chunk(d, "tRNS", "\0\1\0\2\0\3", 6);
    put(d, (char *)file.data + PNG_HEADER_END, file.size - PNG_HEADER_END);
    pxf_test_mend_png(d->bytes, d->size);
    free(file.data);
}

static void jpeg_with_notes(draft *d)
{
    encoded file = ours(PXF_JPEG);
    draft notes = exif(false);
    d->big_endian = true;
    PUT(d, 2, 0xffd8, 0xffe1, 8 + (int64_t)notes.size);
    PUT_TEXT(d, "Exif\0\0");
    put(d, notes.bytes, notes.size);
    PUT_TEXT(d, "\xff\xfe\0\7noise");
    put(d, (char *)file.data + 2, file.size - 2);
    free(file.data);
}

static void jpeg_of_two_frames(draft *d)
{
    encoded file = file_of(PXF_JPEG, 2, 2);
    put(d, file.data, file.size);
    put(d, file.data, file.size);
    free(file.data);
}

static void put_riff_chunk(draft *d, const char *name, const draft *data)
{
    put(d, name, 4);
    put_number(d, data->size, 4);
    put(d, data->bytes, data->size + data->size % 2);
}

/* 5x3 pixels of one colour: each of the five codes has one symbol, so a pixel takes no bits. */
static void put_lossless_pixels(draft *d)
{
    draft pixels = {0};
    put_bits(&pixels, 0x2f, 8);
    put_bits(&pixels, 4 | 2 << 14 | 1 << 28, 32);
    put_bits(&pixels, 0, 3);
    for (uint32_t code = 0; code < 5; code++)
        put_bits(&pixels, 5 | (code < 4 ? 50 + code : 0) << 3, 11);
    put_riff_chunk(d, "VP8L", &pixels);
}

static void webp_of(draft *d, int frames)
{
    enum { PROFILE = 32, ALPHA = 16, EXIF = 8, ANIMATED = 2 };
    draft all = {0}, header = {0}, notes = exif(false);
    PUT_TEXT(&all, "WEBP");
    PUT(&header, 4, PROFILE | ALPHA | EXIF | (frames ? ANIMATED : 0));
    PUT(&header, 3, 4, 2);
    put_riff_chunk(&all, "VP8X", &header);
    put_riff_chunk(&all, "ICCP", &(draft){.bytes = "a profile", .size = 9});
    if (frames)
        put_riff_chunk(&all, "ANIM", &(draft){.size = 6});
    else
        put_lossless_pixels(&all);
    for (int i = 0; i < frames; i++) {
        draft frame = {0};
        PUT(&frame, 3, 0, 0, 4, 2, 100);
        PUT(&frame, 1, i);
        put_lossless_pixels(&frame);
        put_riff_chunk(&all, "ANMF", &frame);
    }
    put_riff_chunk(&all, "EXIF", &notes);
    put_riff_chunk(d, "RIFF", &all);
}

static void webp_still(draft *d)
{
    webp_of(d, 0);
}

static void webp_animated(draft *d)
{
    webp_of(d, 2);
}

/* ---- GIF, BMP and HDR ---- */

/* With 7 bits to an index, each code of LZW is a byte. */
static void put_gif_frame(draft *d, int corner, int disposal, bool interlaced)
{
    enum { WIDTH = 4, HEIGHT = 3, CLEAR = 128, END = 129 };
    PUT(d, 1, '!', 0xf9, 4, disposal << 2 | 1, 0, 0, 3, 0, ',');
    PUT(d, 2, corner, corner, WIDTH, HEIGHT);
    PUT(d, 1, interlaced ? 0x40 : 0, 7, WIDTH * HEIGHT + 2, CLEAR);
    put_samples(d, (size_t)WIDTH * HEIGHT);
    PUT(d, 1, END, 0);
}

static void gif_of(draft *d, int frames)
{
    PUT_TEXT(d, "GIF89a");
    PUT(d, 2, 5, 4);
    PUT(d, 1, 0x81, 0, 17);
    put_samples(d, 12);
    PUT_TEXT(d, "!\xff\013ICCRGBG1012\011a profile\0");
    for (int i = 0; i < frames; i++)
        put_gif_frame(d, i, (i + 2) % 4, i % 2);
    PUT_TEXT(d, ";");
}

static void gif_still(draft *d)
{
    gif_of(d, 1);
}

static void gif_animated(draft *d)
{
    gif_of(d, 3);
}

static void bmp_of(draft *d, int header_size, int bits)
{
    enum { INFO = 14, PIXELS = 160, PIXELS_SIZE = 64, MASKS = 3, EMBEDDED = 0x4d424544 };
    PUT_TEXT(d, "BM");
    PUT(d, 4, 0, 0, PIXELS, header_size);
    PUT(d, header_size == 12 ? 2 : 4, 5, bits == 32 ? -3 : 3);
    PUT(d, 2, 1, bits);
    if (header_size >= 40)
        PUT(d, 4, bits == 32 ? MASKS : 0, 0, 100, 200, 0, 0);
    if (header_size == 124) {
        PUT(d, 4, 0xff, 0xff00, 0xff0000, 0xff000000, EMBEDDED);
        put_samples(d, 52);
        PUT(d, 4, PIXELS + PIXELS_SIZE - INFO, 9, 0);
    }
    put_samples(d, PIXELS + PIXELS_SIZE - d->size);
    PUT_TEXT(d, "a profile");
}

static void bmp_with_palette(draft *d)
{
    bmp_of(d, 12, 4);
}

static void bmp_of_bytes(draft *d)
{
    bmp_of(d, 40, 24);
}

static void bmp_with_masks(draft *d)
{
    bmp_of(d, 124, 32);
}

static void hdr_of_runs(draft *d)
{
    PUT_TEXT(d, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\nPIXASPECT=2\n"
                "PRIMARIES=.7 .3 .2 .7 .1 .1 .3 .3\n\n+X 2 -Y 8\n");
    for (int y = 0; y < 2; y++) {
        PUT(d, 1, 2, 2, 0, 8);
        for (int c = 0; c < 4; c++)
            PUT(d, 1, 128 + 6, 120 + c, 2, 130, 131);
    }
}

/* ---- EXR ---- */

static void put_attribute(draft *d, const char *name, const char *type, const void *data,
                          size_t size)
{
    put_string(d, name);
    put_string(d, type);
    put_number(d, size, 4);
    put(d, data, size);
}

/* 4x2 pixels of halves. The channels are a list of names that ends with an empty one. */
static void put_exr_header(draft *d, const char *names, uint8_t compression)
{
    draft channels = {0};
    for (; *names; names += strlen(names) + 1) {
        int sampling = strlen(names) == 2 ? 2 : 1; /* RY and BY */
        put_string(&channels, names);
        PUT(&channels, 4, 1, 0, sampling, sampling);
    }
    put_attribute(d, "channels", "chlist", channels.bytes, channels.size + 1);
    put_attribute(d, "compression", "compression", &compression, 1);
    put_attribute(d, "dataWindow", "box2i", (int32_t[]){0, 0, 3, 1}, 16);
    put_attribute(d, "displayWindow", "box2i", (int32_t[]){0, 0, 3, 1}, 16);
    put_attribute(d, "lineOrder", "lineOrder", "", 1);
    put_attribute(d, "pixelAspectRatio", "float", &(float){1}, 4);
    put_attribute(d, "screenWindowCenter", "v2f", (float[]){0, 0}, 8);
    put_attribute(d, "screenWindowWidth", "float", &(float){1}, 4);
}

/* Ends the headers, and leaves room for the table of chunks, whose offset it returns. */
static size_t start_exr_chunks(draft *d, size_t count)
{
    put_number(d, 0, 1);
    put_samples(d, 8 * count);
    return d->size - 8 * count;
}

static void start_exr_chunk(draft *d, size_t *table)
{
    store(d->bytes + *table, d->size, 8, false);
    *table += 8;
}

enum { RLE = 1, PIZ = 4, B44 = 6 };

/* Its one chunk would not shrink, and so is stored as it is. */
static void exr_of_chroma(draft *d)
{
    PUT(d, 4, 20000630, 2);
    put_exr_header(d, "BY\0RY\0Y\0", PIZ);
    put_attribute(d, "comments", "string", "noise", 5);
    size_t table = start_exr_chunks(d, 1);
    start_exr_chunk(d, &table);
    PUT(d, 4, 0, 24);
    put_samples(d, 24);
}

/* Each level is one flat block. */
static void exr_of_levels(draft *d)
{
    PUT(d, 4, 20000630, 2 | 0x200);
    put_exr_header(d, "A\0Y\0", B44);
    put_attribute(d, "tiles", "tiledesc", "\4\0\0\0\4\0\0\0\1", 9);
    size_t table = start_exr_chunks(d, 3);
    for (int level = 0; level < 3; level++) {
        int size = level < 2 ? 6 : 4;
        start_exr_chunk(d, &table);
        PUT(d, 4, 0, 0, level, level, size);
        put(d, "\xbc\0\xfc\xbc\0\xfc", size);
    }
}

static void exr_of_parts(draft *d)
{
    PUT(d, 4, 20000630, 2 | 0x1000);
    for (int part = 0; part < 2; part++) {
        put_exr_header(d, part ? "left.B\0left.G\0left.R\0" : "B\0G\0Z\0", RLE);
        put_attribute(d, "name", "string", part ? "b" : "a", 1);
        put_attribute(d, "type", "string", "scanlineimage", 13);
        put_attribute(d, "chunkCount", "int", &(int32_t){2}, 4);
        put_number(d, 0, 1);
    }
    size_t table = start_exr_chunks(d, 4);
    for (int chunk = 0; chunk < 4; chunk++) {
        start_exr_chunk(d, &table);
        PUT(d, 4, chunk / 2, chunk % 2, 4);
        PUT(d, 1, 0, 60, 22, 128); /* a run of 1, and one of 23 */
    }
}

void pxf_test_each_handmade(void (*visit)(pxf_format format, encoded file))
{
    static const struct {
        pxf_format format;
        void (*make)(draft *d);
    } files[] = {
        {PXF_TIFF, tiff_with_scale_and_mask},
        {PXF_TIFF, tiff_with_notes},
        {PXF_TIFF, tiff_with_palette},
        {PXF_TIFF, tiff_of_inks},
        {PXF_TIFF, tiff_with_a_child},
        {PXF_TIFF, tiff_of_tiles},
        {PXF_TIFF, tiff_stack},
        {PXF_PNG, png_with_notes},
        {PXF_JPEG, jpeg_with_notes},
        {PXF_JPEG, jpeg_of_two_frames},
        {PXF_WEBP, webp_still},
        {PXF_WEBP, webp_animated},
        {PXF_GIF, gif_still},
        {PXF_GIF, gif_animated},
        {PXF_BMP, bmp_with_palette},
        {PXF_BMP, bmp_of_bytes},
        {PXF_BMP, bmp_with_masks},
        {PXF_HDR, hdr_of_runs},
        {PXF_EXR, exr_of_chroma},
        {PXF_EXR, exr_of_levels},
        {PXF_EXR, exr_of_parts},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!pxf_format_available(files[i].format))
            continue;
        draft d = {0};
        files[i].make(&d);
        pxf_test_context("handmade file %zu, a %s", i, pxf_format_name(files[i].format));
        visit(files[i].format, (encoded){d.bytes, d.size});
    }
    for (pxf_format format = 0; (format = next_format(format)) && format <= PXF_TIFF;) {
        encoded file = ours(format);
        pxf_test_context("our own %s", pxf_format_name(format));
        visit(format, file);
        free(file.data);
    }
}
