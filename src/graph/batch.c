/* Batches of mixed sizes, as inputs of the graph. Lowering one notes the size of each image in two
 * mixed lengths; see ir/lengths.h. */
#include "base/error.h"
#include "graph/graph.h"
#include "image/geometry.h"
#include "image/meta.h"
#include "ir/lengths.h"
#include "ops/meta.h"

#define MOST_MEMBERS (1 << 24)

pxf_status pxf_graph_blame_member(const pxf_graph *graph, const pxf_node *node, int32_t index,
                                  pxf_status status)
{
    return pxf_fail(status, "%s: images[%d]: %s", pxf_graph_name(graph, node).text, index,
                    pxf_last_error());
}

/* An image that is itself a batch gives each of its images. */
static pxf_status add_members(pxf_node *node, const pxf_image *image)
{
    if (image->batch > MOST_MEMBERS - node->members.count)
        return pxf_fail(PXF_TOO_LARGE, "a batch of mixed sizes has at most 2^24 images");
    if (image->batch > 1 && pxf_image_check_layout(image) != PXF_OK)
        return PXF_REFUSE("batch: images[%d]: %s", node->members.count, pxf_last_error());
    for (int32_t n = 0; n == 0 || n < image->batch; n++) {
        int32_t at = PXF_PUSH(node->members, *image);
        if (at < 0)
            return PXF_OUT_OF_MEMORY();
        node->members.items[at].offset += n * image->batch_stride;
        node->members.items[at].batch = image->batch > 1 ? 1 : image->batch;
    }
    return PXF_OK;
}

pxf_status pxf_node_set_members(pxf_node *node, const pxf_image *images, size_t count)
{
    if (count == 0 || !images)
        return PXF_REFUSE("batch: `images` is %s, but a batch has at least one image",
                          count == 0 ? "empty" : "NULL");
    node->members.count = 0;
    for (size_t i = 0; i < count; i++)
        PXF_TRY(add_members(node, &images[i]));
    return PXF_OK;
}

/* For the operation `batch`, whose arguments are other inputs. */
static pxf_status collect_members(pxf_graph *graph, pxf_node *node)
{
    node->members.count = 0;
    for (size_t i = 0; i < node->copy.capacity / sizeof(int64_t); i++) {
        pxf_node *part = &graph->nodes.items[((const int64_t *)node->copy.data)[i]];
        if (part->role != PXF_NODE_INPUT && part->role != PXF_NODE_BATCH)
            return PXF_REFUSE("batch: images[%zu] is not an input; make the batch first, and then "
                              "compute on it",
                              i);
        part->is_member = true;
        if (part->role == PXF_NODE_INPUT)
            PXF_TRY(add_members(node, &part->image));
        for (int32_t n = 0; n < part->members.count; n++)
            PXF_TRY(add_members(node, &part->members.items[n]));
    }
    return PXF_OK;
}

static pxf_status check_member(const pxf_graph *graph, const pxf_image *image,
                               const pxf_image *first)
{
    PXF_TRY(pxf_image_check_layout(image));
    if (image == first || image->device != first->device)
        PXF_TRY(pxf_graph_check_device(graph, image->device));
    if (image->type != first->type || image->channels != first->channels)
        return PXF_REFUSE("it is %s, but images[0] is %s; they need one type and the same channels",
                          pxf_name_shape(pxf_image_shape(image)).text,
                          pxf_name_shape(pxf_image_shape(first)).text);
    if (image->meta.alpha != first->meta.alpha || image->meta.white != first->meta.white)
        return PXF_REFUSE("its alpha or its white level is not that of images[0]");
    if (image->width > PXF_MAX_MIXED_SIDE || image->height > PXF_MAX_MIXED_SIDE)
        return pxf_fail(PXF_TOO_LARGE, "it is %dx%d, and the limit is %d each way", image->width,
                        image->height, PXF_MAX_MIXED_SIDE);
    return PXF_OK;
}

pxf_status pxf_graph_lower_batch(pxf_graph *graph, pxf_node *node, int32_t id)
{
    pxf_ir_graph *ir = &graph->ir;
    if (node->copy.data)
        PXF_TRY(collect_members(graph, node));
    const pxf_image *first = node->members.items;
    int32_t count = node->members.count, width = pxf_add_length(ir, count);
    pxf_shape shape = {first->type, width, pxf_add_length(ir, count), first->channels, count};
    pxf_lowered *out = &node->lowered;
    out->meta = first->meta;
    for (int32_t i = 0; i < count; i++) {
        pxf_status status = check_member(graph, first + i, first);
        if (status != PXF_OK)
            return pxf_graph_blame_member(graph, node, i, status);
        pxf_set_length(ir, shape.width, i, first[i].width);
        pxf_set_length(ir, shape.height, i, first[i].height);
        if (!pxf_meta_identical(&out->meta, &first[i].meta))
            out->meta = pxf_meta_of_both(out->meta, &first[i].meta);
    }
    if ((int64_t)count * pxf_looped_channels(shape.channels) > INT32_MAX)
        return pxf_fail(PXF_TOO_LARGE, "batch: it is past the limit of 2^31 - 1 channels");

    ir->mixed_count = ir->mixed_count ? ir->mixed_count : count;
    out->info = (pxf_value_info){PXF_IMAGE, shape, 1};
    out->buffer = pxf_ir_add_buffer(ir, (pxf_buffer){PXF_BUFFER_BATCH, shape, .owner = id});
    for (int32_t c = 0; c < pxf_unrolled_channels(shape.channels); c++)
        out->channels[c] = pxf_emit_load(ir, out->buffer, c, PXF_IR_NONE);
    return PXF_OK;
}
