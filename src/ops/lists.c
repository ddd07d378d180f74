/* Arguments that are lists, however they were given. */
#include "image/geometry.h"
#include "ops/site.h"

static pxf_rows rows_of_numbers(pxf_site *site, int place, int32_t columns, bool wide)
{
    pxf_lowered *numbers = pxf_site_argument(site, place);
    int32_t count = numbers->info.shape.channels;
    if (count % columns != 0)
        pxf_site_refuse(site, "`%s` has %d numbers, which are not rows of %d",
                        pxf_site_name(site, place), count, columns);
    numbers->inspected = true; /* a run reads a copy, which a change must renew */
    pxf_type type = wide ? numbers->info.shape.type : pxf_site_numbers_type(site, place);
    pxf_shape shape = {type, 1, 1, columns, 1};
    pxf_buffer buffer = {PXF_BUFFER_LIST, shape, .owner = (int32_t)site->node->args[place]};
    return (pxf_rows){pxf_flow_add_buffer(site->flow, buffer), count / columns, shape};
}

/* One narrow channel has a row of the list in each of its rows, as an array of (N, C) loads.
 * Otherwise an image of one row has a row of the list in each pixel. */
static pxf_rows rows_of_image(pxf_site *site, int place)
{
    pxf_flow *f = site->flow;
    const pxf_lowered *image = pxf_site_argument(site, place);
    pxf_shape shape = image->info.shape;
    bool narrow = shape.channels == 1 && shape.width <= PXF_MAX_CHANNELS;
    if (!narrow && shape.height != 1)
        pxf_site_refuse(site,
                        "`%s` is %s, but an image that holds a list is at most 4 wide, or "
                        "has one row",
                        pxf_site_name(site, place), pxf_name_shape(shape).text);

    int32_t buffer = pxf_flow_buffer_of(f, image->lanes, shape.channels);
    pxf_shape stored = f->buffers.items[buffer < 0 ? 0 : buffer].shape;
    if (buffer < 0 || !pxf_shapes_equal(stored, shape)) {
        buffer = pxf_flow_add_buffer(f, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = shape});
        pxf_emit_store(f, buffer, image->lanes);
    }
    pxf_shape rows = {shape.type, narrow ? shape.height : shape.width, 1,
                      narrow ? shape.width : shape.channels, shape.batch};
    buffer = pxf_flow_add_buffer(f, (pxf_buffer){PXF_BUFFER_ROWS, rows, .owner = buffer});
    return (pxf_rows){buffer, rows.width, rows};
}

pxf_rows pxf_site_rows(pxf_site *site, int place, int32_t columns, bool wide)
{
    const pxf_lowered *list = pxf_site_argument(site, place);
    if (list->info.kind == PXF_NUMBERS)
        return rows_of_numbers(site, place, columns, wide);
    if (list->info.kind == PXF_LIST)
        return (pxf_rows){list->buffer, list->info.shape.height,
                          site->flow->buffers.items[list->buffer].shape};
    if (list->info.kind != PXF_IMAGE)
        pxf_site_refuse(site, "`%s` is a statistic, but must be a list",
                        pxf_site_name(site, place));

    int32_t *batch = &site->out->info.shape.batch, own = list->info.shape.batch;
    if (own != 1 && *batch != 1 && own != *batch)
        pxf_site_refuse(site, "`%s` is a batch of %d, but `a` is one of %d",
                        pxf_site_name(site, place), own, *batch);
    *batch = own > *batch ? own : *batch;
    return rows_of_image(site, place);
}

const char *const pxf_box_formats[] = {"xywh", "xyxy", NULL};

pxf_rows pxf_site_boxes(pxf_site *site, int place)
{
    /* One box less four numbers is 4x1 with four channels, and must not pass for four boxes. */
    const pxf_value_info *given = &pxf_site_argument(site, place)->info;
    if (given->kind == PXF_IMAGE && given->shape.channels > 1)
        pxf_site_refuse(site,
                        "`%s` is %s, but an image of boxes has one channel, and a box in each row",
                        pxf_site_name(site, place), pxf_name_shape(given->shape).text);
    pxf_rows boxes = pxf_site_rows(site, place, 4, true);
    if (boxes.count > 0 && boxes.shape.channels != 4)
        pxf_site_refuse(site, "`%s` has %d columns, but a box is four numbers",
                        pxf_site_name(site, place), boxes.shape.channels);
    return boxes;
}
