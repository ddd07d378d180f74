#include "view/holes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define SLACK 1e-6 /* in pixels, so that rounding does not make two that touch overlap */

typedef struct range {
    int32_t start, end;
} range;

/* The image's pixels under a screen pixel, along one axis. The picture's edges are rounded to whole
 * screen pixels, so the outermost ones also stand for up to half of a pixel beyond them. */
static range under(double origin, double scale, int32_t image_size, int32_t screen_pixel)
{
    double from = origin + screen_pixel / scale, to = from + 1 / scale;
    double margin = 0.5 / scale + SLACK;
    from = from <= margin ? 0 : floor(from + SLACK);
    to = image_size - to <= margin ? image_size : ceil(to - SLACK);
    return (range){(int32_t)fmin(from, image_size), (int32_t)fmax(to, 0)};
}

static int32_t next_hole(const bool *row, int32_t from, int32_t end)
{
    const bool *hole = from < end ? memchr(row + from, true, (size_t)(end - from)) : NULL;
    return hole ? (int32_t)(hole - row) : end;
}

/* Marks the screen pixels over the holes of one row. A row with no holes costs one search. */
static bool mark_row(const bool *row, const range *columns, int32_t count, bool *marks)
{
    int32_t end = columns[count - 1].end, hole = next_hole(row, columns[0].start, end);
    bool any = hole < end;
    for (int32_t x = 0; x < count && hole < end; x++) {
        if (hole < columns[x].start)
            hole = next_hole(row, columns[x].start, end);
        marks[x] |= hole < columns[x].end;
    }
    return any;
}

static bool mark_area(const pxf_shot *shot, pxf_area area, range *columns, const pxf_image *marks)
{
    const pxf_image *holes = &shot->frame->holes;
    pxf_mapping mapping = shot->mapping;
    for (int32_t x = 0; x < area.width; x++)
        columns[x] = under(mapping.origin.x, mapping.scale, holes->width, area.x + x);
    bool any = false;
    for (int32_t y = 0; y < area.height; y++) {
        bool *marks_row = memset(pxf_image_at(marks, 0, y, 0, 0), false, (size_t)area.width);
        range rows = under(mapping.origin.y, mapping.scale, holes->height, area.y + y);
        for (int32_t row = rows.start; row < rows.end; row++)
            any |= mark_row(pxf_image_at(holes, 0, row, 0, 0), columns, area.width, marks_row);
    }
    return any;
}

pxf_status pxf_find_covered_holes(const pxf_shot *shot, pxf_area area, pxf_image *out)
{
    *out = (pxf_image){0};
    if (!shot->frame->holes.data)
        return PXF_OK;
    range *columns = calloc((size_t)area.width, sizeof *columns);
    if (!columns)
        return PXF_OUT_OF_MEMORY();
    pxf_status status =
        pxf_image_alloc(NULL, (pxf_shape){PXF_BOOL, area.width, area.height, 1, 1}, NULL, out);
    if (status == PXF_OK && !mark_area(shot, area, columns, out))
        pxf_image_free(out);
    free(columns);
    return status;
}
