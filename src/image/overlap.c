/* Whether images share bytes. The exact question is hard, so these prove the answer for layouts
 * that occur, such as crops side by side or channels of one buffer, and say "maybe" for the rest.
 */
#include <stdlib.h>

#include "image/geometry.h"

enum { AXES = 4 };

typedef struct axis {
    int64_t stride, count;
} axis;

static void get_axes(const pxf_image *image, axis axes[AXES])
{
    axes[0] = (axis){image->channel_stride, image->channels};
    axes[1] = (axis){image->x_stride, image->width};
    axes[2] = (axis){image->y_stride, image->height};
    axes[3] = (axis){image->batch_stride, image->batch};
}

/* The span that is left when strides that are multiples of `period` are ignored; 0 ignores none. */
static pxf_byte_span span_within(const pxf_image *image, int64_t period)
{
    axis axes[AXES];
    get_axes(image, axes);
    pxf_byte_span span = {image->offset, image->offset + (int64_t)pxf_type_size(image->type)};
    for (int i = 0; i < AXES; i++) {
        if (period != 0 && axes[i].stride % period == 0)
            continue;
        int64_t reach = axes[i].stride * (axes[i].count - 1);
        span.begin += reach < 0 ? reach : 0;
        span.end += reach < 0 ? 0 : reach;
    }
    return span;
}

pxf_byte_span pxf_image_span(const pxf_image *image)
{
    return span_within(image, 0);
}

/* True if, in every stretch of `period` bytes, each image keeps to a part of its own. */
static bool interleaved(const pxf_image *a, const pxf_image *b, int64_t period)
{
    pxf_byte_span first = span_within(a, period), second = span_within(b, period);
    int64_t gap = ((second.begin - first.begin) % period + period) % period;
    return gap >= first.end - first.begin && gap + (second.end - second.begin) <= period;
}

/* True if each axis steps past all that the finer ones cover, starting from `cell` bytes. */
static bool axes_nest(axis *axes, int count, int64_t cell)
{
    for (int done = 0; done < count; done++) {
        for (int i = done + 1; i < count; i++) {
            if (llabs(axes[i].stride) < llabs(axes[done].stride)) {
                axis finer = axes[i];
                axes[i] = axes[done];
                axes[done] = finer;
            }
        }
        if (axes[done].count > 1 && llabs(axes[done].stride) < cell)
            return false;
        cell += llabs(axes[done].stride) * (axes[done].count - 1);
    }
    return true;
}

bool pxf_image_is_writable(const pxf_image *image)
{
    axis axes[AXES];
    get_axes(image, axes);
    return axes_nest(axes, AXES, (int64_t)pxf_type_size(image->type));
}

static bool same_pixels(const pxf_image *a, const pxf_image *b)
{
    axis first[AXES], second[AXES];
    get_axes(a, first);
    get_axes(b, second);
    for (int i = 1; i < AXES; i++)
        if (first[i].count != second[i].count ||
            (first[i].count > 1 && first[i].stride != second[i].stride))
            return false;

    /* Either one image has the first channels of the other... */
    const pxf_image *wider = a->channels > b->channels ? a : b;
    if (a->offset == b->offset && pxf_type_size(a->type) == pxf_type_size(b->type) &&
        (a->channels == 1 || b->channels == 1 || a->channel_stride == b->channel_stride))
        return pxf_image_is_writable(wider);

    /* ...or the channels of both lie in a cell that no other pixel touches. */
    pxf_image pixels[2] = {*a, *b};
    for (int i = 0; i < 2; i++)
        pixels[i].width = pixels[i].height = pixels[i].batch = 1;
    pxf_byte_span one = pxf_image_span(&pixels[0]), other = pxf_image_span(&pixels[1]);
    int64_t begin = one.begin < other.begin ? one.begin : other.begin;
    int64_t end = one.end > other.end ? one.end : other.end;
    return axes_nest(first + 1, AXES - 1, end - begin);
}

pxf_overlap pxf_images_overlap(const pxf_image *a, const pxf_image *b)
{
    if (a->data != b->data)
        return PXF_APART;
    pxf_byte_span first = pxf_image_span(a), second = pxf_image_span(b);
    if (first.end <= second.begin || second.end <= first.begin)
        return PXF_APART;

    axis axes[2 * AXES];
    get_axes(a, axes);
    get_axes(b, axes + AXES);
    for (int i = 0; i < 2 * AXES; i++)
        if (axes[i].count > 1 && axes[i].stride != 0 && interleaved(a, b, llabs(axes[i].stride)))
            return PXF_APART;
    return same_pixels(a, b) ? PXF_SAME_PIXELS : PXF_MAY_OVERLAP;
}
