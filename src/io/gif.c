/* Reading GIF. giflib gives each frame's indices, and they are composed here as a browser does it:
 * a frame is drawn over what the last one left, and the background is transparent. */
#include <errno.h>
#include <gif_lib.h>
#include <stdlib.h>
#include <string.h>

#include "io/samples.h"

#define LZW_RATIO 4096 /* more pixels than one byte can stand for */
#define PROFILE_EXTENSION "\013ICCRGBG1012"

typedef struct frame {
    uint64_t offset; /* of its descriptor */
    int left, top, width, height;
    int transparent, disposal; /* as in a GraphicsControlBlock */
} frame;

typedef struct reader {
    pxf_cursor cursor;
    pxf_status failure; /* of the cursor's last read */
    GifFileType *gif;
    frame *frames;
    size_t count;
    pxf_meta meta;

    /* For an animation. `under` is the canvas as it was before the last frame was drawn. */
    pxf_image canvas, under;
    size_t played; /* how many frames are on the canvas */
} reader;

static int on_read(GifFileType *gif, GifByteType *out, int size)
{
    reader *r = gif->UserData;
    r->failure = pxf_cursor_read(&r->cursor, out, size);
    return r->failure == PXF_OK ? size : 0;
}

static pxf_status explain(const reader *r, int error)
{
    if (r->failure != PXF_OK)
        return r->failure;
    if (error == D_GIF_ERR_NOT_ENOUGH_MEM)
        return PXF_OUT_OF_MEMORY();
    const char *cause = GifErrorString(error);
    return PXF_BAD("corrupt GIF: %s", cause ? cause : "a block cannot be read");
}

static pxf_status check(const reader *r, int result)
{
    return result == GIF_OK ? PXF_OK : explain(r, r->gif->Error);
}

/* ---- Listing the frames ---- */

/* A block's first byte is its size. With no `out`, the bytes are only counted. */
static pxf_status join_blocks(reader *r, uint8_t *out, size_t *size)
{
    *size = 0;
    for (GifByteType *block;; *size += block[0]) {
        PXF_TRY(check(r, DGifGetExtensionNext(r->gif, &block)));
        if (!block)
            return PXF_OK;
        if (out)
            memcpy(out + *size, block + 1, block[0]);
    }
}

static pxf_status read_extension(pxf_file *file, reader *r, GraphicsControlBlock *control)
{
    int kind;
    GifByteType *block;
    PXF_TRY(check(r, DGifGetExtension(r->gif, &kind, &block)));
    if (!block)
        return PXF_OK;
    if (kind == GRAPHICS_EXT_FUNC_CODE)
        DGifExtensionToGCB(block[0], block + 1, control);
    bool is_profile = kind == APPLICATION_EXT_FUNC_CODE &&
                      memcmp(block, PROFILE_EXTENSION, strlen(PROFILE_EXTENSION)) == 0;
    uint64_t start = pxf_cursor_tell(&r->cursor);
    size_t size;
    PXF_TRY(join_blocks(r, NULL, &size));
    if (!is_profile)
        return PXF_OK;
    uint8_t *profile = pxf_file_alloc(file, size);
    if (!profile)
        return PXF_OUT_OF_MEMORY();
    r->meta.profile = profile;
    pxf_cursor_seek(&r->cursor, start);
    return join_blocks(r, profile, &r->meta.profile_size);
}

static pxf_status list_frame(reader *r, const GraphicsControlBlock *control)
{
    uint64_t offset = pxf_cursor_tell(&r->cursor);
    PXF_TRY(check(r, DGifGetImageHeader(r->gif)));
    const GifImageDesc *place = &r->gif->Image;
    if (!place->Width || !place->Height)
        return PXF_BAD("corrupt GIF: a frame has no pixels");
    if ((r->count & (r->count + 1)) == 0) { /* there is room for 2^n - 1 */
        frame *frames = reallocarray(r->frames, 2 * r->count + 1, sizeof *frames);
        if (!frames)
            return PXF_OUT_OF_MEMORY();
        r->frames = frames;
    }
    r->frames[r->count++] = (frame){offset,
                                    place->Left,
                                    place->Top,
                                    place->Width,
                                    place->Height,
                                    control->TransparentColor,
                                    control->DisposalMode};
    size_t size;
    PXF_TRY(join_blocks(r, NULL, &size));
    if (size < (size_t)place->Width * place->Height / LZW_RATIO)
        return PXF_BAD("corrupt GIF: a frame has too few bytes for its size");
    return PXF_OK;
}

static pxf_status list_frames(pxf_file *file, reader *r)
{
    const GraphicsControlBlock plain = {.TransparentColor = NO_TRANSPARENT_COLOR};
    for (GraphicsControlBlock control = plain;;) {
        GifRecordType record;
        PXF_TRY(check(r, DGifGetRecordType(r->gif, &record)));
        if (record == TERMINATE_RECORD_TYPE)
            return r->count ? PXF_OK : PXF_BAD("corrupt GIF: it has no frames");
        if (record == EXTENSION_RECORD_TYPE) {
            PXF_TRY(read_extension(file, r, &control));
        } else {
            PXF_TRY(list_frame(r, &control));
            control = plain;
        }
    }
}

static bool hides(const frame *f, const frame *area)
{
    return f->transparent == NO_TRANSPARENT_COLOR && f->left <= area->left && f->top <= area->top &&
           f->left + f->width >= area->left + area->width &&
           f->top + f->height >= area->top + area->height;
}

/* A later frame's transparent index mostly means "as before", and then needs no alpha. */
static bool can_show_background(const reader *r, const frame *screen)
{
    bool shows = !hides(r->frames, screen);
    for (const frame *f = r->frames; f + 1 < r->frames + r->count; f++)
        if (f->disposal == DISPOSE_BACKGROUND ||
            (f->disposal == DISPOSE_PREVIOUS && f == r->frames))
            shows |= !hides(f + 1, f) || f[1].disposal == DISPOSE_PREVIOUS;
    return shows;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static pxf_status add_frames(pxf_file *file, const reader *r)
{
    const frame *first = r->frames; /* players enlarge a screen that is too small for it */
    frame screen = {.width = larger(r->gif->SWidth, first->left + first->width),
                    .height = larger(r->gif->SHeight, first->top + first->height)};
    /* Each frame may have its own palette, so an animation has no indices to give. */
    pxf_part part = {.palette = r->count == 1};
    int32_t channels = file->raw && part.palette ? 1 : 3 + can_show_background(r, &screen);
    pxf_stored stored = {.shape = {PXF_U8, screen.width, screen.height, channels, 1},
                         .meta = r->meta,
                         .alpha_channel = 3};
    stored.meta.alpha = channels == 4 ? PXF_ALPHA_STRAIGHT : PXF_ALPHA_NONE;
    stored.meta.pixel_aspect = r->gif->AspectByte ? (r->gif->AspectByte + 15) / 64.0 : 0;
    for (size_t i = 0; i < r->count; i++)
        PXF_TRY(pxf_add_part(file, part, stored));
    return PXF_OK;
}

static pxf_status open_gif(pxf_file *file)
{
    reader *r = file->state = pxf_file_alloc(file, sizeof *r);
    if (!r)
        return PXF_OUT_OF_MEMORY();
    r->cursor.source = &file->source;
    int error = 0;
    errno = 0; /* it blames the screen descriptor if there is no memory for the palette */
    if (!(r->gif = DGifOpen(r, on_read, &error)))
        return errno == ENOMEM ? PXF_OUT_OF_MEMORY() : explain(r, error);
    pxf_status status = list_frames(file, r);
    if (r->count > 0)
        PXF_TRY(add_frames(file, r));
    return status;
}

/* ---- Composing them ---- */

/* What each index puts on the canvas: R, G, B and A, or itself on a canvas of one channel. */
typedef struct palette {
    uint8_t pixels[256][4];
} palette;

static palette palette_of(const GifFileType *gif, const frame *f, int32_t channels)
{
    const ColorMapObject *map = gif->Image.ColorMap ? gif->Image.ColorMap : gif->SColorMap;
    palette result;
    for (int i = 0; i < 256; i++) {
        GifColorType colour = !map || channels == 1 ? (GifColorType){i, i, i}
                              : i < map->ColorCount ? map->Colors[i]
                                                    : (GifColorType){0};
        memcpy(result.pixels[i], &colour, sizeof colour);
        result.pixels[i][3] = i == f->transparent ? 0 : UINT8_MAX;
    }
    return result;
}

/* It is inlined for each count of channels, so that a pixel is one or two stores. */
static inline void paint(uint8_t *to, const uint8_t *indices, int count, const palette *colours,
                         int skipped, size_t channels)
{
    int x = 0;
    /* If no pixel is skipped, each RGB may spill a byte into the next, and be a single store. */
    for (; channels == 3 && skipped == NO_TRANSPARENT_COLOR && x < count - 1; x++, to += channels)
        memcpy(to, colours->pixels[indices[x]], sizeof *colours->pixels);
    for (; x < count; x++, to += channels)
        if (indices[x] != skipped)
            memcpy(to, colours->pixels[indices[x]], channels);
}

/* What is on the canvas of a frame's row `y`, as a count of pixels, which may be 0. */
static int visible_in_row(const frame *f, int y, const pxf_image *canvas)
{
    int beyond = larger(f->left + f->width - canvas->width, 0);
    return f->top + y < canvas->height ? larger(f->width - beyond, 0) : 0;
}

static pxf_status draw_rows(reader *r, const frame *f, uint8_t *indices, const pxf_image *canvas)
{
    /* An interlaced frame comes in the first four passes, and any other in the last. */
    static const struct {
        int first, step;
    } passes[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}, {0, 1}};
    palette colours = palette_of(r->gif, f, canvas->channels);
    /* The first frame hides nothing, and keeps the colour under its alpha of 0, as a PNG does. */
    int skipped = f == r->frames ? NO_TRANSPARENT_COLOR : f->transparent;
    bool interlaced = r->gif->Image.Interlace;
    for (int pass = interlaced ? 0 : 4; pass < (interlaced ? 4 : 5); pass++) {
        for (int y = passes[pass].first; y < f->height; y += passes[pass].step) {
            PXF_TRY(check(r, DGifGetLine(r->gif, indices, f->width)));
            int count = visible_in_row(f, y, canvas);
            if (count == 0)
                continue;
            uint8_t *to = pxf_image_at(canvas, f->left, f->top + y, 0, 0);
            if (canvas->channels == 4)
                paint(to, indices, count, &colours, skipped, 4);
            else if (canvas->channels == 3)
                paint(to, indices, count, &colours, skipped, 3);
            else
                paint(to, indices, count, &colours, skipped, 1);
        }
    }
    return PXF_OK;
}

static pxf_status draw(reader *r, const frame *f, const pxf_image *canvas)
{
    r->cursor.status = PXF_OK; /* a read that was interrupted may be tried again */
    pxf_cursor_seek(&r->cursor, f->offset);
    PXF_TRY(check(r, DGifGetImageHeader(r->gif)));
    if (f == r->frames && (f->width < canvas->width || f->height < canvas->height))
        memset(pxf_row(canvas, 0), 0, canvas->y_stride * canvas->height);
    uint8_t *indices = malloc(f->width);
    pxf_status status = indices ? draw_rows(r, f, indices, canvas) : PXF_OUT_OF_MEMORY();
    free(indices);
    return status;
}

/* Copies the frame's rectangle from another canvas, or clears it if there is none. */
static void replace_area(const frame *f, const pxf_image *from, const pxf_image *to)
{
    for (int y = 0; y < f->height && visible_in_row(f, y, to) > 0; y++) {
        size_t size = (size_t)visible_in_row(f, y, to) * to->channels;
        void *row = pxf_image_at(to, f->left, f->top + y, 0, 0);
        if (from)
            memcpy(row, pxf_image_at(from, f->left, f->top + y, 0, 0), size);
        else
            memset(row, 0, size);
    }
}

static pxf_status play_next(reader *r)
{
    const frame *f = &r->frames[r->played];
    if (r->played > 0 &&
        (f[-1].disposal == DISPOSE_BACKGROUND || f[-1].disposal == DISPOSE_PREVIOUS))
        replace_area(f - 1, f[-1].disposal == DISPOSE_PREVIOUS && r->played > 1 ? &r->under : NULL,
                     &r->canvas);
    if (r->played > 0 && f->disposal == DISPOSE_PREVIOUS) {
        if (!r->under.data)
            PXF_TRY(pxf_image_alloc(NULL, pxf_image_shape(&r->canvas), NULL, &r->under));
        replace_area(f, &r->canvas, &r->under);
    }
    return draw(r, f, &r->canvas);
}

static pxf_status read_gif(pxf_file *file, const pxf_stored *stored, pxf_image *out)
{
    reader *r = file->state;
    PXF_TRY(pxf_image_alloc(NULL, stored->shape, NULL, out));
    size_t index = stored - file->stored;
    if (index == 0)
        return draw(r, r->frames, out);
    if (!r->canvas.data)
        PXF_TRY(pxf_image_alloc(NULL, stored->shape, NULL, &r->canvas));
    if (r->played > index + 1)
        r->played = 0;
    while (r->played <= index) {
        pxf_status status = play_next(r);
        r->played = status == PXF_OK ? r->played + 1 : 0;
        PXF_TRY(status);
    }
    return pxf_image_copy(&r->canvas, out, NULL);
}

static void close_gif(pxf_file *file)
{
    reader *r = file->state;
    if (!r)
        return;
    if (r->gif)
        DGifCloseFile(r->gif, NULL);
    pxf_image_free(&r->canvas);
    pxf_image_free(&r->under);
    free(r->frames);
}

const pxf_codec pxf_gif_codec = {.open = open_gif, .read = read_gif, .close = close_gif};
