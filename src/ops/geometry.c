/* Crops, flips and coordinates. The first two end up as offsets and strides of the inputs. */
#include <inttypes.h>

#include "ops/site.h"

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
    enum { SOURCE, X, Y, WIDTH, HEIGHT };
    int32_t width = pxf_site_size(site, WIDTH), height = pxf_site_size(site, HEIGHT);
    int32_t x = crop_origin(site, X, width, site->out->info.shape.width);
    int32_t y = crop_origin(site, Y, height, site->out->info.shape.height);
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

/* The variant is a pxf_coord. */
static void lower_coord(pxf_site *site)
{
    pxf_shape *shape = &site->out->info.shape;
    shape->channels = 1;
    site->out->lanes[0] =
        ir_coord(site->flow, (pxf_coord)site->variant, (pxf_grid){shape->width, shape->height, 1});
}

/* The variant is a pxf_coord. */
static void lower_size(pxf_site *site)
{
    pxf_shape shape = site->out->info.shape;
    pxf_ir_number size = {.i = site->variant == PXF_COORD_X ? shape.width : shape.height};
    site->out->info = (pxf_value_info){PXF_NUMBERS, {PXF_I64, 1, 1, 1, 1}, 1};
    site->out->first_param = pxf_flow_add_param(site->flow, size);
}

#define GROUP "Geometry"
#define SAME "that of `a`"

// clang-format off
const pxf_op pxf_geometry_ops[] = {
    {{"crop", NULL, GROUP, "The rectangle whose top left is (`x`, `y`). It must be inside the image.",
      SAME, "a.crop(1, 1, 2, 2)",
      {IMAGE("a"), INTEGER("x"), INTEGER("y"), INTEGER("width"), INTEGER("height")}},
     .lower = lower_crop, .keeps = PXF_KEEPS_SAMPLES},
    {{"flip_x", NULL, GROUP, "Left and right swapped.", SAME, "a.flip_x()", {IMAGE("a")}},
     .lower = lower_flip_x, .keeps = PXF_KEEPS_SAMPLES},
    {{"flip_y", NULL, GROUP, "Top and bottom swapped.", SAME, "a.flip_y()", {IMAGE("a")}},
     .lower = lower_flip_y, .keeps = PXF_KEEPS_SAMPLES},
    {{"coord_x", NULL, GROUP, "One channel that holds each pixel's column. It reads no memory.", "i32",
      "(a.coord_x() - a.width / 2) * a", {IMAGE("a")}},
     .lower = lower_coord, .variant = PXF_COORD_X, .keeps = PXF_KEEPS_NOTHING},
    {{"coord_y", NULL, GROUP, "One channel that holds each pixel's row.", "i32",
      "a.mask(a.coord_y() < 2)", {IMAGE("a")}},
     .lower = lower_coord, .variant = PXF_COORD_Y, .keeps = PXF_KEEPS_NOTHING},
    {.doc.name = NULL},
};

const pxf_op pxf_size_ops[] = {
    {{"width", .parameters = {IMAGE("a")}}, .lower = lower_size, .variant = PXF_COORD_X},
    {{"height", .parameters = {IMAGE("a")}}, .lower = lower_size, .variant = PXF_COORD_Y},
};
// clang-format on
