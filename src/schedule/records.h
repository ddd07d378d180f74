/* Where a binding finds the samples of one image. A run does this for each image of a batch of
 * mixed sizes, so it is inline. */
#ifndef PXF_SCHEDULE_RECORDS_H
#define PXF_SCHEDULE_RECORDS_H

#include "schedule/scheduler.h"

static inline pxf_view_record pxf_record_of(const pxf_image *image, const pxf_binding *binding)
{
    pxf_move move = binding->move;
    bool looped = image->channels > PXF_FEW_CHANNELS;
    int64_t row = image->height > 1 ? image->y_stride : 0;
    int64_t plane = looped ? image->channel_stride : 0;
    int64_t across = image->x_stride * move.x_step, down = row * move.y_step;
    return (pxf_view_record){
        .offset = image->offset + move.x0 * image->x_stride + move.y0 * row +
                  binding->channels.first * plane,
        .x_stride = move.transposed ? down : across,
        .y_stride = move.transposed ? across : down,
        .channel_stride = image->channels > 1 && !looped ? image->channel_stride
                                                         : (int64_t)pxf_type_size(image->type),
        .plane_stride = plane * binding->channels.step,
        .channel_hop_stride = plane * binding->hops[PXF_COORD_CHANNEL],
        .operand_stride = plane * binding->operand_step,
    };
}

static inline pxf_view_layout pxf_layout_of(const pxf_view_record *record, const pxf_image *image)
{
    int64_t size = (int64_t)pxf_type_size(image->type);
    if (record->x_stride == size * pxf_unrolled_channels(image->channels) &&
        record->channel_stride == size)
        return PXF_VIEW_PACKED;
    return record->x_stride == size ? PXF_VIEW_PLANAR : PXF_VIEW_STRIDED;
}

#endif
