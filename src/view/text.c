#include "view/text.h"

#include <string.h>

#include "base/error.h"

#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_easy_font.h>

/* In the font's dots, each of which is a square of `zoom` pixels a side. */
#define LINE_HEIGHT 12
#define MARGIN 4
#define SECOND_COLUMN 48
#define ITEM_GAP 12

#define MOST_STROKES 32 /* in one letter */

static const uint8_t panel_color[4] = {14, 15, 20, 224}, plain_color[4] = {225, 228, 235, 255},
                     accent_color[4] = {255, 200, 70, 255}, rule_color[4] = {95, 100, 115, 255};

/* It goes over the text once to measure it, with no `panel`, and once to draw it. */
typedef struct pen {
    const pxf_image *panel;
    int zoom, limit; /* lines wrap at `limit` dots */
    int x, y, widest;
    bool accent;
} pen;

/* Any other character than ASCII is a question mark, which its first byte stands for. */
static char letter_for(char byte)
{
    if (byte == *PXF_ACCENT || (byte & 0xC0) == 0x80)
        return '\0';
    return (char)(byte >= ' ' && byte <= '~' ? byte : '?');
}

static int width_of(const char *text, size_t length)
{
    int width = 0;
    for (size_t i = 0; i < length; i++)
        width += stb_easy_font_width((char[]){letter_for(text[i]), '\0'});
    return width;
}

static void fill(const pxf_image *panel, int left, int top, int right, int bottom,
                 const uint8_t color[4])
{
    for (int y = top; y < bottom && y < panel->height; y++)
        for (int x = left; x < right && x < panel->width; x++)
            memcpy(pxf_image_at(panel, x, y, 0, 0), color, 4);
}

/* The font gives each stroke as the four corners of a rectangle. */
static void draw_letter(const pen *p, char letter)
{
    struct {
        float x, y, z;
        uint8_t color[4];
    } strokes[MOST_STROKES][4];
    int count = stb_easy_font_print((float)(MARGIN + p->x), (float)(MARGIN + p->y),
                                    (char[]){letter, '\0'}, NULL, strokes, sizeof strokes);
    for (int i = 0; i < count; i++)
        fill(p->panel, (int)strokes[i][0].x * p->zoom, (int)strokes[i][0].y * p->zoom,
             (int)strokes[i][2].x * p->zoom, (int)strokes[i][2].y * p->zoom,
             p->accent ? accent_color : plain_color);
}

static void break_line(pen *p)
{
    p->x = 0;
    p->y += LINE_HEIGHT;
}

/* A rule goes between two items on a line, as the font's own bar looks like a letter. */
static void begin_item(pen *p, const char *item)
{
    const char *next = strstr(item, PXF_ITEM_BREAK), *end = strchrnul(item, '\n');
    if (p->x + ITEM_GAP + width_of(item, (next && next < end ? next : end) - item) > p->limit) {
        break_line(p);
        return;
    }
    int x = (MARGIN + p->x + ITEM_GAP / 2) * p->zoom, y = (MARGIN + p->y - 1) * p->zoom;
    if (p->panel)
        fill(p->panel, x - 1, y, x, y + (LINE_HEIGHT - 2) * p->zoom, rule_color);
    p->x += ITEM_GAP;
}

static void write_text(pen *p, const char *text)
{
    for (; *text; text++) {
        if (strncmp(text, PXF_ITEM_BREAK, strlen(PXF_ITEM_BREAK)) == 0) {
            text += strlen(PXF_ITEM_BREAK) - 1;
            begin_item(p, text + 1);
        } else if (*text == '\n' ||
                   (*text == ' ' &&
                    p->x + width_of(text, 1 + strcspn(text + 1, " \t\n")) > p->limit)) {
            break_line(p);
        } else if (*text == '\t') {
            p->x = p->x > SECOND_COLUMN ? p->x : SECOND_COLUMN;
        } else {
            p->accent ^= *text == *PXF_ACCENT;
            if (p->panel)
                draw_letter(p, letter_for(*text));
            p->x += width_of(text, 1);
        }
        p->widest = p->x > p->widest ? p->x : p->widest;
    }
}

static pen start(pxf_canvas room, int zoom)
{
    return (pen){.zoom = zoom, .limit = room.width / zoom - 2 * MARGIN};
}

static pxf_canvas measure(const char *text, pen p)
{
    write_text(&p, text);
    return (pxf_canvas){(p.widest + 2 * MARGIN) * p.zoom, (p.y + LINE_HEIGHT + MARGIN) * p.zoom};
}

pxf_status pxf_text_panel(const char *text, pxf_canvas room, bool bar, pxf_image *out)
{
    /* Letters are large, if there is room. */
    int zoom = measure(text, start(room, 2)).height <= room.height ? 2 : 1;
    pen p = start(room, zoom);
    pxf_canvas size = measure(text, p);
    pxf_shape shape = {PXF_U8, bar || size.width > room.width ? room.width : size.width,
                       size.height < room.height ? size.height : room.height, 4, 1};
    PXF_TRY(pxf_image_alloc(NULL, shape, NULL, out));
    fill(out, 0, 0, out->width, out->height, panel_color);
    p.panel = out;
    write_text(&p, text);
    return PXF_OK;
}
