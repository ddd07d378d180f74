/* Binding: from the images of this run to the addresses, strides and layout classes of the views.
 * It runs whenever an image changes, so it allocates nothing and asks no driver. */
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/float_mode.h"
#include "schedule/records.h"

static pxf_image image_of_list(const pxf_planned_buffer *buffer, const pxf_node *node)
{
    pxf_image image = pxf_image_wrap(NULL, buffer->mirror.data, buffer->is.shape, NULL);
    image.width = node->role == PXF_NODE_LIST
                      ? node->list.rows
                      : node->lowered.info.shape.channels / buffer->is.shape.channels;
    if (node->role == PXF_NODE_LIST && node->list.device) {
        image.data = node->by_parent ? node->located.data : (void *)node->list.data;
        image.offset = node->by_parent ? node->located.offset : node->list.offset;
    }
    return image;
}

/* See pxf_ctx_rows. */
static pxf_image image_as_rows(pxf_image image, pxf_shape rows)
{
    if (image.channels == 1 && image.width == rows.channels && image.height == rows.width) {
        image.channel_stride = image.x_stride;
        image.x_stride = image.y_stride;
    }
    image.width = rows.width;
    image.height = 1;
    image.channels = rows.channels;
    return image;
}

static void locate_buffers(pxf_plan *plan, const pxf_graph *graph, pxf_address workspace,
                           void *block)
{
    for (int32_t b = 0; b < plan->buffers.count; b++) {
        pxf_planned_buffer *buffer = &plan->buffers.items[b];
        pxf_buffer_kind kind = buffer->is.kind;
        if (kind == PXF_BUFFER_INPUT || kind == PXF_BUFFER_OUTPUT) {
            const pxf_node *node = &graph->nodes.items[buffer->is.owner];
            buffer->image = node->by_parent ? node->located : node->image;
        } else if (kind == PXF_BUFFER_LIST) {
            buffer->image = image_of_list(buffer, &graph->nodes.items[buffer->is.owner]);
        } else if (kind == PXF_BUFFER_LENGTHS) {
            pxf_bind_lengths(plan, &graph->ir, buffer);
        } else {
            bool temporary = kind == PXF_BUFFER_TEMPORARY;
            buffer->image.data = temporary ? workspace.base : block;
            buffer->image.offset =
                (temporary ? workspace.offset : 0) + (buffer->offset < 0 ? 0 : buffer->offset);
        }
    }
}

static pxf_image image_of(const pxf_plan *plan, int32_t buffer)
{
    const pxf_planned_buffer *buffers = plan->buffers.items;
    int32_t root = pxf_buffer_root(plan, buffer);
    const pxf_image *image = &buffers[buffers[root].home].image;
    return root == buffer ? *image : image_as_rows(*image, buffers[buffer].is.shape);
}

void pxf_view_of_image(const pxf_image *image, const pxf_binding *binding, pxf_view *restrict view)
{
    pxf_view_record record = pxf_record_of(image, binding);
    int64_t batch_stride = image->batch > 1 ? image->batch_stride : 0;
    *view = (pxf_view){
        .type = pxf_type_in_stage(image->type),
        .channels = pxf_unrolled_channels(image->channels),
        .index = binding->index,
        .at = {image->data, record.offset + binding->images.first * batch_stride},
        .x_stride = record.x_stride,
        .y_stride = record.y_stride,
        .channel_stride = record.channel_stride,
        .batch_stride = batch_stride * binding->images.step,
        .plane_stride = record.plane_stride,
        .operand_stride = record.operand_stride,
        .inner_end = record.inner_end,
        .hop_strides = {image->x_stride * binding->hops[0],
                        image->height > 1 ? image->y_stride * binding->hops[1] : 0,
                        batch_stride * binding->hops[PXF_COORD_IMAGE], record.channel_hop_stride},
    };
    view->layout = pxf_layout_of(&record, image);
    if (binding->access == PXF_ACCESS_UNIFORM) {
        view->layout = PXF_VIEW_UNIFORM;
        view->x_stride = view->y_stride = 0;
    }
}

static bool is_aligned(const pxf_view *view, const pxf_stage *stage, const pxf_device *device)
{
    uint64_t bits =
        pxf_address_bits(device, view->at) | (uint64_t)(view->batch_stride | view->plane_stride);
    bits |= stage->dense ? 0 : (uint64_t)view->y_stride;
    bits |= view->layout == PXF_VIEW_PLANAR ? (uint64_t)view->channel_stride : 0;
    return (bits & (uint64_t)(device->traits.vector_bytes - 1)) == 0;
}

static bool is_mixed(const pxf_plan *plan, const pxf_binding *binding)
{
    return pxf_shape_is_mixed(plan->buffers.items[pxf_buffer_home(plan, binding->buffer)].is.shape);
}

static bool is_column_major(const pxf_view *view)
{
    int64_t size = (int64_t)pxf_type_size(view->type), down = llabs(view->y_stride);
    return view->layout == PXF_VIEW_STRIDED && llabs(view->x_stride) > down &&
           ((down == size * view->channels && view->channel_stride == size) || down == size);
}

static bool has_same_class(const pxf_view *a, const pxf_view *b)
{
    return a->layout == b->layout && a->planes == b->planes && a->column_major == b->column_major &&
           a->mirrored == b->mirrored && a->in_whole_words == b->in_whole_words;
}

static bool is_in_whole_words(const pxf_image *image, pxf_device *device)
{
    pxf_byte_span span = pxf_image_span(image);
    int64_t before =
        (int64_t)(pxf_address_bits(device, (pxf_address){image->data, span.begin}) % 4);
    int64_t after = -(before + span.end - span.begin) & 3;
    pxf_address start;
    return pxf_has_short_offsets(image) &&
           (before + after == 0 ||
            (image->data && device->backend->locate &&
             device->backend->locate(device, image->data, span.begin - before, span.end + after,
                                     PXF_USE_READ, &start) == PXF_OK));
}

/* It fills *view in place, since copying a view costs a small run as much as making it. */
static void find_view(const pxf_plan *plan, const pxf_planned_stage *planned, int32_t v,
                      pxf_device *device, pxf_view *view)
{
    const pxf_binding *binding = &planned->bindings[v];
    pxf_image image = image_of(plan, binding->buffer);
    pxf_view_of_image(&image, binding, view);
    if (planned->stage.drawing && binding->access == PXF_ACCESS_INDEXED) {
        view->layout = PXF_VIEW_STRIDED; /* whatever its length: one colour serves all rectangles */
        view->x_stride = image.width == 1 ? 0 : view->x_stride;
    }
    view->column_major = binding->access == PXF_ACCESS_READ && is_column_major(view)
                             ? (int32_t)llabs(view->y_stride)
                             : 0;
    int64_t size = (int64_t)pxf_type_size(view->type);
    view->planes = view->plane_stride == 0                           ? PXF_PLANES_SHARED
                   : view->plane_stride != size                      ? PXF_PLANES_APART
                   : view->x_stride == size * planned->grid.channels ? PXF_PLANES_PACKED
                                                                     : PXF_PLANES_ADJACENT;
    view->mirrored = binding->access == PXF_ACCESS_READ &&
                     view->x_stride == -size * view->channels && view->channel_stride == size;
    view->in_whole_words = planned->stage.crosses_rows && binding->access == PXF_ACCESS_SOURCE &&
                           device->traits.vector_bytes > 1 && is_in_whole_words(&image, device);
}

/* ---- Looped channels ---- */

/* The ways to walk them: plane by plane; side by side; or as part of the rows. The last needs a
 * stage that does the same to every sample of packed images. */
typedef enum channel_walk { BY_PLANES, INTERLEAVED, IN_ROWS } channel_walk;

static channel_walk choose_channel_walk(const pxf_plan *plan, const pxf_planned_stage *planned,
                                        pxf_device *device)
{
    const pxf_stage *stage = &planned->stage;
    pxf_grid grid = planned->grid;
    if (grid.channels == 1 || stage->tile_count > 0 || stage->histogram_count > 0 ||
        stage->drawing || stage->write_count > 0 || pxf_stage_is_mixed(stage))
        return BY_PLANES;
    bool all_alike = !stage->positional && stage->reduction_count == 0 &&
                     (int64_t)grid.width * grid.channels <= INT32_MAX;
    int64_t votes = 0; /* bytes of a pixel that are packed, less those that are planar */
    for (int32_t v = 0; v < stage->view_count; v++) {
        if (planned->bindings[v].index >= 0 || is_mixed(plan, &planned->bindings[v]))
            return BY_PLANES;
        pxf_view view;
        find_view(plan, planned, v, device, &view);
        int64_t size = (int64_t)pxf_type_size(view.type);
        pxf_access access = planned->bindings[v].access;
        if (pxf_binding_is_walked(&planned->bindings[v]))
            all_alike &= view.plane_stride == size &&
                         (grid.width == 1 || view.x_stride == size * grid.channels);
        else
            all_alike &= view.plane_stride == 0;
        if (view.plane_stride != 0 && access <= PXF_ACCESS_SOURCE)
            votes += llabs(view.plane_stride) <= llabs(view.x_stride) ? size : -size;
    }
    return all_alike ? IN_ROWS : votes > 0 ? INTERLEAVED : BY_PLANES;
}

/* Sets the stage's grid for that walk. False if the walk is another than before. */
static bool set_walk(pxf_planned_stage *planned, channel_walk walk)
{
    pxf_stage *stage = &planned->stage;
    int32_t channels = walk == IN_ROWS ? 1 : planned->grid.channels;
    bool same = stage->channels == channels && stage->interleaved == (walk == INTERLEAVED);
    if (!pxf_stage_is_mixed(stage))
        stage->width = planned->grid.width * (planned->grid.channels / channels);
    stage->batch = planned->grid.batch * channels;
    stage->channels = channels;
    stage->interleaved = walk == INTERLEAVED;
    return same;
}

/* ---- A stage ---- */

static bool bind_stage(pxf_plan *plan, pxf_planned_stage *planned, const pxf_graph *graph,
                       bool first_time)
{
    pxf_device *device = graph->device;
    pxf_stage *stage = &planned->stage;
    channel_walk walk = choose_channel_walk(plan, planned, device);
    if (!set_walk(planned, walk) && !first_time)
        return false;
    if (stage->drawing)
        stage->width = image_of(plan, planned->rects).width;
    stage->dense = !stage->positional && !stage->crosses_rows &&
                   (int64_t)stage->width * stage->height <= INT32_MAX;
    for (int32_t v = 0; v < stage->view_count; v++) {
        pxf_view *view = &stage->views[v];
        const pxf_view before = *view;
        if (is_mixed(plan, &planned->bindings[v]))
            *view = pxf_bind_mixed_view(plan, graph, planned, v);
        else
            find_view(plan, planned, v, device, view);
        bool walked = pxf_binding_is_walked(&planned->bindings[v]);
        if (walked && walk == IN_ROWS) {
            view->x_stride = view->plane_stride;
            view->plane_stride = 0;
            view->layout = PXF_VIEW_PACKED;
        }
        if (!first_time && !has_same_class(view, &before))
            return false;
        view->aligned = view->mixed ? view->aligned : before.aligned;
        stage->dense &= view->column_major == 0;
        if (walked && stage->height > 1)
            stage->dense &= view->y_stride == view->x_stride * stage->width;
    }
    for (int32_t v = 0; v < stage->view_count; v++) {
        pxf_view *view = &stage->views[v];
        bool aligned = view->mixed ? view->aligned
                                   : pxf_binding_is_walked(&planned->bindings[v]) &&
                                         !view->mirrored && is_aligned(view, stage, device);
        if (!first_time && aligned != view->aligned)
            return false;
        view->aligned = aligned;
    }
    return true;
}

bool pxf_plan_bind(pxf_plan *plan, const pxf_graph *graph, pxf_address workspace, void *block,
                   bool first_time)
{
    locate_buffers(plan, graph, workspace, block);
    for (int32_t s = 0; s < plan->stages.count; s++) {
        pxf_planned_stage *planned = &plan->stages.items[s];
        planned->stage.scratch = workspace;
        planned->stage.tickets = (pxf_address){block, plan->block.preset};
        if (!bind_stage(plan, planned, graph, first_time))
            return false;
    }
    return true;
}

void pxf_plan_bind_host_stage(const pxf_plan *plan, pxf_host_stage *host_stage, void *results)
{
    pxf_stage *stage = &host_stage->planned.stage;
    for (int32_t v = 0; v < stage->view_count - 1; v++) {
        const pxf_binding *binding = &host_stage->planned.bindings[v];
        const pxf_planned_buffer *buffer = &plan->buffers.items[binding->buffer];
        pxf_view_of_image(&buffer->image, binding, &stage->views[v]);
        stage->views[v].at.base = buffer->is.kind == PXF_BUFFER_LIST ? buffer->staging.data
                                  : buffer->is.kind == PXF_BUFFER_LENGTHS
                                      ? plan->directory.bytes.items
                                      : results;
    }
    int64_t row = stage->store_count * (int64_t)sizeof(int64_t);
    stage->views[stage->view_count - 1] = (pxf_view){
        .type = PXF_I64,
        .channels = stage->store_count,
        .layout = PXF_VIEW_STRIDED,
        .aligned = true,
        .index = -1,
        .at = {host_stage->slots, 0},
        .x_stride = row,
        .y_stride = row,
        .channel_stride = sizeof(int64_t),
        .batch_stride = row * stage->channels,
        .plane_stride = row,
    };
    stage->dense = true;
}

static pxf_ir_number bits_of_f32(pxf_ir_number number, pxf_type type)
{
    float rounded = type == PXF_F64 ? (float)number.f : (float)number.i;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return (pxf_ir_number){.i = bits};
}

static void copy_params(pxf_planned_stage *planned, const pxf_ir_graph *ir)
{
    for (int32_t i = 0; i < planned->stage.param_count; i++) {
        pxf_param_source source = planned->ir_params[i];
        if (source.index < 0)
            continue;
        pxf_ir_number number = ir->params.items[source.index];
        planned->stage.params[i] = source.rounded ? bits_of_f32(number, source.rounded) : number;
    }
}

void pxf_plan_copy_params(pxf_plan *plan, const pxf_ir_graph *ir)
{
    pxf_float_mode mode;
    pxf_float_mode_enter(&mode);
    for (int32_t s = 0; s < plan->stages.count; s++)
        copy_params(&plan->stages.items[s], ir);
    for (int32_t r = 0; r < plan->host_stages.count; r++)
        copy_params(&plan->host_stages.items[r].planned, ir);
    pxf_float_mode_leave(&mode);
}
