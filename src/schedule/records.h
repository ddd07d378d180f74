/* Where a binding finds the samples of one image. A run does this for each image of a batch of
 * mixed sizes, so it is inline. */
#ifndef PXF_SCHEDULE_RECORDS_H
#define PXF_SCHEDULE_RECORDS_H

#include <math.h>
#include <stdlib.h>

#include "schedule/scheduler.h"

/* Whether an i32 holds the offset of any pixel in a plane. */
static inline bool pxf_has_short_offsets(const pxf_image *image)
{
    return fabs((double)image->y_stride) * image->height +
               fabs((double)image->x_stride) * image->width <
           INT32_MAX - 64;
}

/* A row has others on both sides in memory, unless it is the image's first or last. */
static inline int64_t pxf_inner_end(const pxf_image *image, pxf_move move)
{
    if (move.transposed || move.y0 < 0 || move.y0 >= image->height || llabs(image->y_stride) < 4 ||
        !pxf_has_short_offsets(image))
        return 0;
    return move.y_step > 0 ? image->height - 1 - move.y0 : move.y0;
}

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
        .inner_end = pxf_inner_end(image, move),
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
