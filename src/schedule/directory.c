/* The directory: where each image of mixed size is, and how large. See pxf_directory. */
#include <string.h>

#include "backend/backend.h"
#include "base/integers.h"
#include "ir/lengths.h"
#include "schedule/records.h"

static pxf_image blank_temporary(pxf_shape shape)
{
    return pxf_image_wrap(NULL, NULL, (pxf_shape){shape.type, 1, 1, shape.channels, 1},
                          &(pxf_layout){.planar = true});
}

/* Gives `image` the size of image i of a temporary, and returns its bytes. Rows start on multiples
 * of 16 bytes, so that a GPU can store whole words. */
static int64_t size_temporary(pxf_image *image, const pxf_ir_graph *ir, pxf_shape shape, int32_t i)
{
    image->width = pxf_length_in(ir, shape.width, i);
    image->height = pxf_length_in(ir, shape.height, i);
    image->y_stride = pxf_round_up(image->width * image->x_stride, 16);
    image->channel_stride = image->y_stride * image->height;
    return image->channel_stride * image->channels;
}

int64_t pxf_mixed_temporary_bytes(const pxf_ir_graph *ir, pxf_shape shape)
{
    pxf_image image = blank_temporary(shape);
    int64_t bytes = 0;
    for (int32_t i = 0; i < shape.batch; i++)
        bytes += size_temporary(&image, ir, shape, i);
    return bytes;
}

int64_t pxf_copied_bytes(const pxf_image *member)
{
    pxf_byte_span span = pxf_image_span(member);
    return pxf_round_up(span.end - span.begin, 16);
}

static int64_t record_bytes(const pxf_plan *plan, const pxf_binding *binding)
{
    pxf_shape shape = plan->buffers.items[pxf_buffer_home(plan, binding->buffer)].is.shape;
    return pxf_shape_is_mixed(shape) ? shape.batch * (int64_t)sizeof(pxf_view_record) : 0;
}

bool pxf_lay_out_directory(pxf_plan *plan)
{
    int64_t size = 0;
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        pxf_planned_buffer *buffer = &plan->buffers.items[b];
        if (buffer->is.kind != PXF_BUFFER_LENGTHS || buffer->first_stage < 0)
            continue;
        buffer->image = pxf_image_wrap(NULL, NULL, buffer->is.shape, NULL);
        buffer->offset = size;
        size += pxf_round_up(buffer->is.shape.batch * (int64_t)sizeof(int32_t), 8);
    }
    for (int32_t s = 0; s < plan->stages.count; s++) {
        pxf_planned_stage *planned = &plan->stages.items[s];
        for (int32_t v = 0; v < planned->stage.view_count; v++) {
            planned->records[v] = size;
            size += record_bytes(plan, &planned->bindings[v]);
        }
    }
    if (size > INT32_MAX || !PXF_RESERVE(plan->directory.bytes, (int32_t)size))
        return false;
    plan->directory.bytes.count = (int32_t)size;
    if (size > 0)
        memset(plan->directory.bytes.items, 0, (size_t)size);
    return true;
}

void pxf_bind_lengths(pxf_plan *plan, const pxf_ir_graph *ir, pxf_planned_buffer *buffer)
{
    if (buffer->first_stage < 0)
        return;
    memcpy(plan->directory.bytes.items + buffer->offset,
           &ir->lengths.items[buffer->is.first_length],
           (size_t)buffer->is.shape.batch * sizeof(int32_t));
    buffer->image.data = plan->directory.mirror.data;
    buffer->image.offset = buffer->offset;
}

/* An iterator over the images of a buffer of mixed sizes, which finds each from one base
 * address. */
typedef struct member_walk {
    const pxf_graph *graph;
    const pxf_buffer *is;
    void *base;
    int64_t end; /* of the images so far, where they lie one after another */
    pxf_image temporary;
} member_walk;

static member_walk start_walk(const pxf_graph *graph, const pxf_planned_buffer *buffer)
{
    if (buffer->is.kind == PXF_BUFFER_TEMPORARY)
        return (member_walk){graph, &buffer->is, buffer->image.data, buffer->image.offset,
                             blank_temporary(buffer->is.shape)};
    const pxf_image *first = graph->nodes.items[buffer->is.owner].members.items;
    return (member_walk){graph, &buffer->is,
                         .base = graph->device->backend->copy ? buffer->mirror.data : first->data};
}

/* *start is where the image's `data` is, from the base. */
static const pxf_image *next_member(member_walk *walk, int32_t i, int64_t *start)
{
    *start = walk->end;
    if (walk->is->kind == PXF_BUFFER_TEMPORARY) {
        walk->end += size_temporary(&walk->temporary, &walk->graph->ir, walk->is->shape, i);
        return &walk->temporary;
    }
    const pxf_image *image = &walk->graph->nodes.items[walk->is->owner].members.items[i];
    if (walk->graph->device->backend->copy) {
        *start -= pxf_image_span(image).begin;
        walk->end += pxf_copied_bytes(image);
    } else {
        *start = (int64_t)((uintptr_t)image->data - (uintptr_t)walk->base);
    }
    return image;
}

/* The layouts that an image can be walked in, as bits. One column has no stride to go by. */
static unsigned layouts_of(const pxf_view_record *record, const pxf_image *image, bool transposed)
{
    if ((transposed ? image->height : image->width) > 1)
        return 1U << pxf_layout_of(record, image);
    bool is_packed = record->channel_stride == (int64_t)pxf_type_size(image->type);
    return (is_packed ? 1U << PXF_VIEW_PACKED : 0) | 1U << PXF_VIEW_PLANAR;
}

pxf_view pxf_bind_mixed_view(pxf_plan *plan, const pxf_graph *graph,
                             const pxf_planned_stage *planned, int32_t v)
{
    const pxf_binding *binding = &planned->bindings[v];
    const pxf_planned_buffer *buffer = &plan->buffers.items[pxf_buffer_home(plan, binding->buffer)];
    pxf_view_record *records =
        (pxf_view_record *)(plan->directory.bytes.items + planned->records[v]);
    member_walk walk = start_walk(graph, buffer);
    pxf_view view = {0};
    unsigned layouts = ~0U;
    uint64_t address_bits = 0;
    for (int32_t i = 0; i < buffer->is.shape.batch; i++) {
        int64_t start;
        const pxf_image *image = next_member(&walk, i, &start);
        if (i == 0)
            pxf_view_of_image(image, binding, &view);
        records[i] = pxf_record_of(image, binding);
        records[i].offset += start;
        layouts &= layouts_of(&records[i], image, binding->move.transposed);
        address_bits |= (uint64_t)records[i].offset;
    }
    view.layout = layouts & 1U << PXF_VIEW_PACKED   ? PXF_VIEW_PACKED
                  : layouts & 1U << PXF_VIEW_PLANAR ? PXF_VIEW_PLANAR
                                                    : PXF_VIEW_STRIDED;
    /* Whether the caller's rows are aligned would change with their sizes, and so the kernel. */
    view.aligned = buffer->is.kind == PXF_BUFFER_TEMPORARY && pxf_binding_is_walked(binding) &&
                   !binding->move.transposed && address_bits % 16 == 0;
    view.mixed = true;
    view.at = (pxf_address){walk.base, 0};
    int64_t stride = buffer->is.shape.batch > 1 ? (int64_t)sizeof *records : 0;
    view.records = (pxf_address){plan->directory.mirror.data,
                                 planned->records[v] + binding->images.first * stride};
    view.record_stride = binding->images.step * stride;
    return view;
}
