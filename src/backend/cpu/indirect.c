/* Views whose images are found by an index, or each have a record. A thread keeps its own copy of
 * the views, and points those at each image that it comes to. */
#include "backend/cpu/machine.h"

int32_t pxf_cpu_uniform_i32(const pxf_cpu_machine *machine, int32_t view)
{
    return *(const i32 *)pxf_cpu_address(&machine->views[view], 0, 0, 0, machine->image);
}

void pxf_cpu_find_image(pxf_cpu_machine *machine, int64_t plane)
{
    const pxf_stage *stage = machine->plan->stage;
    pxf_cpu_view *own = pxf_cpu_in_frame(machine, machine->plan->own_views_at);
    for (int32_t v = 0; v < stage->view_count; v++) {
        const pxf_view *view = &stage->views[v];
        own[v] = machine->plan->views[v];
        if (!pxf_view_is_indirect(view))
            continue;
        int64_t image = view->index < 0
                            ? plane / stage->channels
                            : *(const i32 *)pxf_cpu_address(&own[view->index], 0, 0, 0, plane);
        own[v].image_stride = 0;
        if (!view->mixed) {
            own[v].base += image * view->batch_stride;
            continue;
        }
        const pxf_view_record *record =
            (const pxf_view_record *)((const char *)view->records.base + view->records.offset +
                                      image * view->record_stride);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the images are separate allocations */
        own[v].base = (char *)((uintptr_t)view->at.base + (uintptr_t)record->offset);
        own[v].x_stride = record->x_stride;
        own[v].y_stride = record->y_stride;
        own[v].channel_stride = record->channel_stride;
        own[v].plane_stride = record->plane_stride;
        own[v].hop_strides[PXF_COORD_CHANNEL] = record->channel_hop_stride;
        own[v].operand_stride = record->operand_stride;
        /* One column may have any stride, but loops that take the layout on trust do not. */
        if (view->layout != PXF_VIEW_STRIDED)
            own[v].x_stride = (int64_t)pxf_type_size(view->type) *
                              (view->layout == PXF_VIEW_PACKED ? view->channels : 1);
    }
}
