/* What kind of read an index map makes, and how large a tile it needs. */
#include <stdlib.h>

#include "schedule/scheduler.h"

#define FARTHEST_STENCIL 31

pxf_read_kind pxf_read_kind_of(const pxf_ir_node *read, const pxf_index_map *map)
{
    const pxf_axis_map *x = &map->axes[0], *y = &map->axes[1];
    if (x->follows == PXF_FOLLOWS_OPERAND || y->follows == PXF_FOLLOWS_OPERAND)
        return map->separable ? PXF_READ_RESAMPLE : PXF_READ_COMPUTED;
    if (x->follows == PXF_FOLLOWS_NOTHING || y->follows == PXF_FOLLOWS_NOTHING)
        return PXF_READ_TABLE;
    if (x->follows != PXF_FOLLOWS_X || y->follows != PXF_FOLLOWS_Y || x->step < -1 ||
        (x->shift > 0 && x->step != 1))
        return PXF_READ_COMPUTED;

    bool translates = pxf_axis_is_unit(x, 0) && pxf_axis_is_unit(y, 1);
    if (!map->border && !x->tap && !y->tap && x->shift + y->shift == 0 && abs(x->step) == 1 &&
        abs(y->step) == 1)
        return translates ? PXF_READ_CROP : PXF_READ_MIRROR;
    bool same_size = map->size[0] == read->grid.width && map->size[1] == read->grid.height;
    bool near = pxf_axis_reach(x) <= FARTHEST_STENCIL && pxf_axis_reach(y) <= FARTHEST_STENCIL;
    return translates && same_size && near ? PXF_READ_STENCIL : PXF_READ_RESAMPLE;
}

/* A mirror image, or the nearest sample, is at least as near as the position that it stands at. */
bool pxf_border_stays_near(const pxf_ir_node *read, const pxf_index_map *map)
{
    if (map->border == PXF_BORDER_WRAP)
        return false;
    if (!pxf_border_copies(map->border) || pxf_read_kind_of(read, map) == PXF_READ_STENCIL)
        return true;
    const int32_t lengths[] = {read->grid.width, read->grid.height};
    for (int axis = 0; axis < 2; axis++) {
        const pxf_axis_map *along = &map->axes[axis];
        bool is_centred = along->taps == 1 - 2 * (int64_t)along->offset && along->shift == 0;
        /* With a step, a mixed length is that of pyr_down. */
        bool ends_inside = pxf_is_mixed(map->size[axis])
                               ? lengths[axis] == map->size[axis] || along->step > 1
                               : (lengths[axis] - 1) * (int64_t)along->step < map->size[axis];
        if (!is_centred || !ends_inside)
            return false;
    }
    return true;
}

int64_t pxf_tile_extent(const pxf_axis_map *map, int axis, int64_t extent, int32_t size)
{
    if (map->follows == PXF_FOLLOWS_OPERAND) /* rows are kept one by one, wherever they are */
        return axis == 0 ? (int64_t)pxf_typical(size) : map->taps;
    if (axis == 1)
        extent = map->step == 1 || map->step == -1 ? extent : 1;
    return ((extent - 1) * abs(map->step) >> map->shift) + map->taps + (map->shift > 0);
}
