/* Draws rectangles in the order of their list. Edges are 64-bit, so that no sum overflows. */
#include "backend/cpu/machine.h"

enum { MOST_PREFETCHED_ROWS = 512 };

typedef struct pen {
    const pxf_cpu_view *target;
    int64_t image, width, height;
    int channels, size;
    bool packed;
    _Alignas(u64) char color[PXF_FEW_CHANNELS * sizeof(u64)]; /* one packed pixel */
} pen;

/* With a constant size, each copy is a move or two. */
INLINE void repeat_sized(char *to, int64_t stride, int64_t count, const char *from, size_t size)
{
    char bytes[sizeof(u64)];
    memcpy(bytes, from, size);
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * stride, bytes, size);
}

static void repeat(char *to, int64_t stride, int64_t count, const char *from, int size)
{
    switch (size) {
    case 1:
        repeat_sized(to, stride, count, from, 1);
        break;
    case 2:
        repeat_sized(to, stride, count, from, 2);
        break;
    case 3:
        repeat_sized(to, stride, count, from, 3);
        break;
    case 4:
        repeat_sized(to, stride, count, from, 4);
        break;
    case 6:
        repeat_sized(to, stride, count, from, 6);
        break;
    default:
        repeat_sized(to, stride, count, from, 8);
    }
}

static void draw_line(const pen *p, char *at, int64_t stride, int64_t count)
{
    int pixel = p->channels * p->size;
    if (p->packed && pixel <= (int)sizeof(u64))
        repeat(at, stride, count, p->color, pixel);
    else
        for (int channel = 0; channel < p->channels; channel++)
            repeat(at + channel * p->target->channel_stride, stride, count,
                   p->color + channel * p->size, p->size);
}

/* Of packed pixels only the first few are drawn, and the rest of the row is copied from them. */
static void draw_row(const pen *p, char *at, int64_t count)
{
    enum { SEED = 16 };
    int64_t stride = p->target->x_stride, drawn = p->packed && count > SEED ? SEED : count;
    draw_line(p, at, stride, drawn);
    if (drawn < count)
        pxf_cpu_repeat_bytes(at, drawn * stride, count * stride);
}

static void fill_box(const pen *p, int64_t left, int64_t top, int64_t right, int64_t bottom)
{
    left = left > 0 ? left : 0;
    top = top > 0 ? top : 0;
    int64_t width = (right < p->width ? right : p->width) - left;
    int64_t height = (bottom < p->height ? bottom : p->height) - top;
    if (width <= 0 || height <= 0)
        return;
    char *corner = pxf_cpu_address(p->target, left, top, 0, p->image);
    /* Stores leave the core in order, so without this the cache misses of the rows would queue. */
    for (int64_t y = 0; y < height && y < MOST_PREFETCHED_ROWS; y++)
        __builtin_prefetch(corner + y * p->target->y_stride, 1);
    if (width == 1)
        draw_line(p, corner, p->target->y_stride, height);
    else
        for (int64_t y = 0; y < height; y++)
            draw_row(p, corner + y * p->target->y_stride, width);
}

static void draw_rectangle(const pen *p, int64_t left, int64_t top, int64_t width, int64_t height,
                           int64_t thickness)
{
    int64_t right = left + width, bottom = top + height;
    if (2 * thickness >= width || 2 * thickness >= height) {
        fill_box(p, left, top, right, bottom);
        return;
    }
    fill_box(p, left, top, right, top + thickness);
    fill_box(p, left, top + thickness, left + thickness, bottom - thickness);
    fill_box(p, right - thickness, top + thickness, right, bottom - thickness);
    fill_box(p, left, bottom - thickness, right, bottom);
}

void pxf_cpu_draw(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_drawing *drawing = machine->plan->stage->drawing;
    const pxf_view *view = &machine->plan->stage->views[step->index];
    pen p = {.target = &machine->plan->views[step->index],
             .image = machine->image,
             .width = drawing->target_width,
             .height = drawing->target_height,
             .channels = view->channels,
             .size = (int)pxf_type_size(view->type)};
    p.packed = view->x_stride == p.channels * p.size &&
               (p.channels == 1 || view->channel_stride == p.size);

    const i64 *x = (const i64 *)pxf_cpu_samples(machine, drawing->x);
    const i64 *y = (const i64 *)pxf_cpu_samples(machine, drawing->y);
    const i64 *width = (const i64 *)pxf_cpu_samples(machine, drawing->width);
    const i64 *height = (const i64 *)pxf_cpu_samples(machine, drawing->height);
    const i64 *thickness = (const i64 *)pxf_cpu_samples(machine, drawing->thickness);
    for (int i = 0; i < machine->chunk.count; i++) {
        for (int channel = 0; channel < p.channels; channel++)
            memcpy(p.color + channel * p.size,
                   pxf_cpu_samples(machine, drawing->color[channel]) + i * p.size, (size_t)p.size);
        if (i % PXF_CHUNKS_PER_POLL == PXF_CHUNKS_PER_POLL - 1) /* one may fill the image */
            pxf_cpu_poll(machine);
        draw_rectangle(&p, x[i], y[i], width[i], height[i], thickness[i]);
    }
}
