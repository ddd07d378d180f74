/* Stacking. Each part is stored in its own images of a temporary, which the planner puts in the
 * output if that is where the stack goes. */
#include "image/geometry.h"
#include "ops/meta.h"

static size_t part_count(const pxf_site *site)
{
    return site->node->copy.capacity / sizeof(int64_t);
}

static const pxf_lowered *part_at(const pxf_site *site, size_t i)
{
    return &site->graph->nodes.items[((const int64_t *)site->node->copy.data)[i]].lowered;
}

static void add_to_shape(pxf_site *site, size_t i, pxf_shape *all)
{
    const pxf_value_info *part = &part_at(site, i)->info;
    pxf_shape own = part->shape, before = *all;
    if (part->kind != PXF_IMAGE) {
        pxf_site_refuse(site, "number %zu of `images` is %s, but must be an image", i + 1,
                        pxf_kind_name(part->kind));
    } else if (own.width != all->width || own.height != all->height ||
               (own.channels != all->channels && own.channels != 1 && all->channels != 1)) {
        before.batch = 1;
        pxf_site_refuse(site,
                        "number %zu of `images` is %s, but those before it are %s; they need one "
                        "size and the same channels",
                        i + 1, pxf_name_shape(own).text, pxf_name_shape(before).text);
    } else if (own.batch > INT32_MAX - all->batch) {
        pxf_site_refuse(site, "`images` make a batch of over 2^31 - 1");
    } else {
        all->type = own.type > all->type ? own.type : all->type;
        all->channels = own.channels > all->channels ? own.channels : all->channels;
        all->batch += own.batch;
    }
}

static void lower_stack(pxf_site *site)
{
    pxf_flow *f = site->flow;
    pxf_shape shape = part_at(site, 0)->info.shape;
    shape.batch = 0;
    for (size_t i = 0; site->status == PXF_OK && i < part_count(site); i++)
        add_to_shape(site, i, &shape);
    if (site->status != PXF_OK)
        return;
    for (size_t i = 0; i < part_count(site); i++) /* from a float, if there is one, as in merge */
        shape.type = pxf_type_holding(shape.type, part_at(site, i)->info.shape.type);
    site->out->info = (pxf_value_info){PXF_IMAGE, shape, 1};

    int32_t buffer = pxf_flow_add_buffer(f, (pxf_buffer){PXF_BUFFER_TEMPORARY, .shape = shape});
    int32_t first = 0;
    for (size_t i = 0; i < part_count(site); i++) {
        const pxf_lowered *part = part_at(site, i);
        pxf_ir_value lanes[PXF_MAX_CHANNELS];
        for (int32_t c = 0; c < shape.channels; c++)
            lanes[c] = pxf_emit_cast(f, part->lanes[c % part->info.shape.channels], shape.type);
        pxf_emit_store_images(f, buffer, first, part->info.shape.batch, lanes);
        first += part->info.shape.batch;
    }
    for (int32_t c = 0; c < shape.channels; c++)
        site->out->lanes[c] = pxf_emit_load(f, buffer, c, PXF_IR_NONE);
}

static pxf_meta stack_meta(const pxf_site *site)
{
    pxf_shape shape = site->out->info.shape;
    pxf_meta meta = {0};
    bool first = true;
    for (size_t i = 0; i < part_count(site); i++) {
        if (part_at(site, i)->info.shape.channels != shape.channels)
            continue;
        pxf_meta own = pxf_meta_after(part_at(site, i), shape, PXF_KEEPS_SAMPLES);
        meta = first ? own : pxf_meta_of_both(meta, &own);
        first = false;
    }
    return meta;
}

// clang-format off
const pxf_op pxf_stack_ops[] = {
    {{"stack", NULL, "Geometry", "Images or batches of one size, one after another, as a batch. Each "
      "is computed straight into its place if the stack is an output, so stack last.",
      "the smallest type that holds the images", "stack(a, a.flip_x())",
      {{.name = "images", .kind = PXF_TAKES_IMAGES}}},
     .lower = lower_stack, .meta = stack_meta},
    {.doc.name = NULL},
};
// clang-format on
