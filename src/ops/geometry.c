/* Crops and flips. They change coordinates, which end up as offsets and strides of the inputs. */
#include <inttypes.h>

#include "ops/site.h"

int32_t pxf_site_size(pxf_site *site, int place)
{
    int64_t size = pxf_site_fixed(site, place, 0);
    if (size >= 1 && size <= INT32_MAX)
        return (int32_t)size;
    pxf_site_refuse(site, "`%s` is %" PRId64 "; it must be from 1 to 2^31 - 1",
                    pxf_site_name(site, place), size);
    return 1;
}

static void move(pxf_site *site, pxf_move by, int32_t width, int32_t height)
{
    site->out->info.shape.width = width;
    site->out->info.shape.height = height;
    for (int32_t c = 0; c < site->out->info.shape.channels; c++)
        site->out->lanes[c] =
            pxf_flow_move(site->flow, pxf_site_lane(site, 0, c), by, width, height);
}

static int32_t crop_origin(pxf_site *site, int place, int32_t size, int32_t room)
{
    int64_t origin = pxf_site_fixed(site, place, 0);
    if (origin >= 0 && origin <= room - size)
        return (int32_t)origin;
    pxf_shape shape = site->out->info.shape;
    return pxf_site_refuse(site, "`%s` %" PRId64 " with `%s` %d is outside the %dx%d image",
                           pxf_site_name(site, place), origin, pxf_site_name(site, place + 2), size,
                           shape.width, shape.height);
}

static void lower_crop(pxf_site *site)
{
    int32_t width = pxf_site_size(site, 3), height = pxf_site_size(site, 4);
    int32_t x = crop_origin(site, 1, width, site->out->info.shape.width);
    int32_t y = crop_origin(site, 2, height, site->out->info.shape.height);
    move(site, (pxf_move){x, y, 1, 1}, width, height);
}

static void lower_flip_x(pxf_site *site)
{
    pxf_shape shape = site->out->info.shape;
    move(site, (pxf_move){shape.width - 1, 0, -1, 1}, shape.width, shape.height);
}

static void lower_flip_y(pxf_site *site)
{
    pxf_shape shape = site->out->info.shape;
    move(site, (pxf_move){0, shape.height - 1, 1, -1}, shape.width, shape.height);
}

#define GROUP "Geometry"
#define SAME "that of `a`"

// clang-format off
const pxf_op pxf_geometry_ops[] = {
    {{"crop", NULL, GROUP, "The rectangle whose top left is (`x`, `y`). It must be inside the image.",
      SAME, "a.crop(1, 1, 2, 2)",
      {IMAGE("a"), INTEGER("x"), INTEGER("y"), INTEGER("width"), INTEGER("height")}},
     .lower = lower_crop},
    {{"flip_x", NULL, GROUP, "Left and right swapped.", SAME, "a.flip_x()", {IMAGE("a")}},
     .lower = lower_flip_x},
    {{"flip_y", NULL, GROUP, "Top and bottom swapped.", SAME, "a.flip_y()", {IMAGE("a")}},
     .lower = lower_flip_y},
    {.doc.name = NULL},
};
// clang-format on
