/* A plan in words: each stage, the bytes that it moves, and what the back end makes of it. */
#include <inttypes.h>

#include "backend/backend.h"
#include "base/integers.h"
#include "schedule/scheduler.h"

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* Of the stage's own pixels if the view is `walked`, and else of all the image's. */
static int64_t view_bytes(const pxf_planned_stage *planned, int32_t v, const pxf_image *image,
                          bool walked)
{
    pxf_grid grid = planned->grid;
    const pxf_view *view = &planned->stage.views[v];
    int64_t pixels =
        walked ? (int64_t)grid.width * grid.height : (int64_t)image->width * image->height;
    const pxf_binding *binding = &planned->bindings[v];
    bool takes_all[] = {binding->hops[PXF_COORD_IMAGE],
                        binding->hops[PXF_COORD_CHANNEL] || binding->operand_step};
    int32_t batch = takes_all[0] ? image->batch : pxf_min32(grid.batch, image->batch);
    int32_t planes = pxf_looped_channels(image->channels);
    planes = takes_all[1] ? planes : pxf_min32(grid.channels, planes);
    return pixels * batch * planes * view->channels * (int64_t)pxf_type_size(view->type);
}

/* How much of the image is left for view v to read, after the stage's earlier views of it. */
static int64_t unread_bytes(const pxf_plan *plan, const pxf_planned_stage *planned, int32_t v,
                            const pxf_image *image)
{
    const pxf_binding *own = &planned->bindings[v];
    int64_t left = view_bytes(planned, v, image, false);
    for (int32_t i = 0; i < v; i++) {
        const pxf_binding *other = &planned->bindings[i];
        if ((other->access == PXF_ACCESS_READ || other->access == PXF_ACCESS_SOURCE) &&
            pxf_buffer_root(plan, other->buffer) == pxf_buffer_root(plan, own->buffer) &&
            other->images.first == own->images.first &&
            other->channels.first == own->channels.first)
            left -= view_bytes(planned, i, image, pxf_binding_is_walked(other));
    }
    return left > 0 ? left : 0;
}

/* Adds the bytes to moved[0] if they are read, or to moved[1]. */
static void explain_view(const pxf_plan *plan, const pxf_graph *graph,
                         const pxf_planned_stage *planned, int32_t v, int64_t moved[2],
                         pxf_text *text)
{
    static const char *const layouts[] = {"packed", "planar", "strided"};
    const pxf_binding *binding = &planned->bindings[v];
    const pxf_planned_buffer *buffer = &plan->buffers.items[pxf_buffer_home(plan, binding->buffer)];
    if (binding->access == PXF_ACCESS_UNIFORM || buffer->is.kind > PXF_BUFFER_TEMPORARY)
        return;
    const char *what = "a temporary";
    pxf_node_name name;
    if (buffer->is.kind != PXF_BUFFER_TEMPORARY) {
        name = pxf_graph_name(graph, &graph->nodes.items[buffer->is.owner]);
        what = buffer->is.kind == PXF_BUFFER_LIST ? "a list" : name.text;
    }
    const pxf_view *view = &planned->stage.views[v];
    pxf_shape_name shape =
        pxf_name_shape(view->mixed ? buffer->is.shape : pxf_image_shape(&buffer->image));
    if (binding->access == PXF_ACCESS_CANVAS || view->mixed) {
        pxf_text_line(text, "  %s %s: %s",
                      planned->stage.drawing ? "draws on"
                      : binding->access == PXF_ACCESS_CANVAS || binding->access == PXF_ACCESS_WRITE
                          ? "writes"
                          : "reads",
                      what, shape.text);
        return;
    }
    pxf_view_layout layout = view->layout;
    if (buffer->image.channels > PXF_FEW_CHANNELS) /* the view has only one of them */
        layout = buffer->image.channel_stride == (int64_t)pxf_type_size(view->type)
                     ? PXF_VIEW_PACKED
                 : layout == PXF_VIEW_PACKED ? PXF_VIEW_PLANAR
                                             : layout;
    bool writes = binding->access == PXF_ACCESS_WRITE;
    int64_t bytes = view_bytes(planned, v, &buffer->image, pxf_binding_is_walked(binding));
    int64_t unread = writes ? bytes : unread_bytes(plan, planned, v, &buffer->image);
    moved[writes] += bytes < unread ? bytes : unread;
    pxf_text_line(text, "  %s %s: %s, %s, %" PRId64 " bytes", writes ? "writes" : "reads", what,
                  shape.text, layouts[layout], bytes);
}

static void explain_sinks(int32_t count, const char *kind, pxf_text *text)
{
    if (count > 0)
        pxf_text_line(text, "  ends in %d %s%s", count, kind, plural(count));
}

void pxf_plan_explain(const pxf_plan *plan, const pxf_graph *graph, pxf_text *text)
{
    const pxf_device *device = graph->device;
    pxf_text_line(text, "%d stage%s on %s, with %" PRId64 " bytes of workspace", plan->stages.count,
                  plural(plan->stages.count), device->info.name, plan->workspace_size);
    for (int32_t s = 0; s < plan->stages.count; s++) {
        const pxf_planned_stage *planned = &plan->stages.items[s];
        const pxf_stage *stage = &planned->stage;
        pxf_text_add(text, "\nstage %d: ", s + 1);
        if (stage->drawing)
            pxf_text_add(text, "%d rectangle%s", stage->width, plural(stage->width));
        else if (pxf_stage_is_mixed(stage))
            pxf_text_add(text, "up to %dx%d", stage->width, stage->height);
        else
            pxf_text_add(text, "%dx%d", planned->grid.width, planned->grid.height);
        if (planned->grid.channels > 1)
            pxf_text_add(text, ", %d channels", planned->grid.channels);
        pxf_text_line(text, ", %d image%s", planned->grid.batch, plural(planned->grid.batch));

        int64_t moved[2] = {0, 0};
        for (int32_t v = 0; v < stage->view_count; v++)
            explain_view(plan, graph, planned, v, moved, text);
        explain_sinks(stage->reduction_count, "reduction", text);
        int32_t selections = 0;
        for (int32_t i = 0; i < stage->histogram_count; i++)
            selections += stage->histograms[i].selection.count > 0;
        explain_sinks(stage->histogram_count - selections, "histogram", text);
        explain_sinks(selections, "selection", text);
        explain_sinks(stage->write_count, "indexed write", text);
        pxf_text_line(text, "  in all, %" PRId64 " bytes read and %" PRId64 " written%s\n",
                      moved[0], moved[1], plan->mixed_count > 0 ? ", besides mixed sizes" : "");
        device->backend->explain(device, stage, text);
    }
}
