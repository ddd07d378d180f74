/* How a value depends on other samples than its own.
 *
 *   A read   takes a value at the pixel that an index map gives.
 *   A slice  is a read along any one axis, which may be that of the channels or of the batch.
 *   A fold   evaluates its body once for each "tap" of a small rectangle, and combines the results.
 *            The reads and slices in that body add the tap to their position.
 *
 * So a crop is one read, a blur is a fold that sums weighted reads, and a sum along an axis is a
 * fold of a slice. These structs have no padding, as they are hashed. */
#ifndef PXF_IR_READ_H
#define PXF_IR_READ_H

#include <math.h>

#include "base/types.h"
#include "ir/ir.h"

/* The variable that a position is computed from, which it is said to "follow". The first four are
 * in the order of pxf_coord. */
typedef enum pxf_follow {
    PXF_FOLLOWS_X, /* the column of the pixel that reads */
    PXF_FOLLOWS_Y,
    PXF_FOLLOWS_IMAGE, /* these two only in a slice */
    PXF_FOLLOWS_CHANNEL,
    PXF_FOLLOWS_NOTHING,
    PXF_FOLLOWS_OPERAND, /* a value that the read is given */
    PXF_FOLLOWS_INDEX,   /* in a slice of the batch: the load of a buffer with an i32 for each image
                          */
} pxf_follow;

/* Which of a fold's two loop counters is meant. */
typedef enum pxf_tap { PXF_NO_TAP, PXF_TAP_X, PXF_TAP_Y } pxf_tap;

/* A position along one axis: ((what it follows * step + offset) >> shift) + the tap. */
typedef struct pxf_axis_map {
    pxf_follow follows;
    int32_t step, offset, shift;
    pxf_tap tap;
    int32_t taps; /* how many values the tap takes; 1 if there is none */
    /* A flag, only in a separable map: the taps are "counted". Their number then differs from image
     * to image, and is an operand of the fold, a uniform i32 of at least 1. `taps` holds only a
     * guess, which is PXF_TYPICAL_TAPS. */
    int32_t counted;
} pxf_axis_map;

#define PXF_TYPICAL_TAPS 4

/* The border of a map whose positions are all inside its source. With PXF_BORDER_CONSTANT, a read
 * outside gives its uniform fill. The other borders give a sample from inside. */
#define PXF_BORDER_NONE PXF_BORDER_DEFAULT

/* Whether a position outside the source takes a sample from inside it, by mirroring, clamping or
 * wrapping. */
static inline bool pxf_border_copies(pxf_border border)
{
    return border != PXF_BORDER_NONE && border != PXF_BORDER_CONSTANT;
}

/* Where a read finds its sample. There are three classes of map:
 *   Affine     It follows no operand. Only this class can have a border.
 *   Separable  It follows an operand along one axis, and is the identity along the other, as in
 *              one pass of a resize. The operand is a monotonic table over that axis. If the map
 *              has taps, the read feeds a sum whose weights are a table too.
 *   Computed   Any other, which may read anywhere. */
typedef struct pxf_index_map {
    pxf_axis_map axes[2];
    int32_t size[2]; /* of the source */
    pxf_border border;
    int32_t separable;
} pxf_index_map;

/* A position along the axis of a slice: what it follows * step + offset + tap * hop. The hop is the
 * distance from one tap to the next, and the tap is the fold's counter along x.
 *
 * The position is always inside the source. A slice follows its own coordinate or nothing. Along
 * the channels it may also follow its operand b, which is uniform. Along the batch it may follow an
 * index. */
typedef struct pxf_slice_map {
    pxf_follow follows;
    int32_t step, offset;
    int32_t hop, taps; /* 0 and 1 if it has no tap */
    int32_t length;    /* of the result along that axis */
} pxf_slice_map;

#define PXF_MOST_RANKED_TAPS 225 /* so that a byte can count them */

/* The longest row that a device with `folds_long_lines` reduces in one loop. That is only for a
 * fold of a plain load whose order does not matter: a sum of u8s or u16s, or an extremum of any
 * type that an f32 holds. */
#define PXF_LONGEST_LINE 4096

typedef struct pxf_fold {
    int32_t taps[2];
    pxf_combiner combiner;
    int32_t highest_rank; /* the most that the rank operand can be */
} pxf_fold;

/* The value that a fold starts from. For a sum of floats it is -0, since -0 + x is exactly x. */
static inline pxf_ir_number pxf_fold_start(pxf_combiner combiner, pxf_type type)
{
    if (pxf_type_is_float(type))
        return (pxf_ir_number){.f = combiner == PXF_COMBINE_MIN   ? INFINITY
                                    : combiner == PXF_COMBINE_MAX ? -INFINITY
                                                                  : -0.0};
    return (pxf_ir_number){combiner == PXF_COMBINE_MIN      ? pxf_type_highest(type)
                           : combiner == PXF_COMBINE_MAX    ? pxf_type_lowest(type)
                           : combiner == PXF_COMBINE_ARGMAX ? -1
                                                            : 0};
}

/* How many taps of a sum are added up before their sum is added to the total. */
static inline int32_t pxf_taps_in_row(const int32_t taps[2])
{
    return taps[0] > 1 ? taps[0] : taps[1];
}

/* The coordinate of the pixel that reads, along `axis`, plus an offset. */
static inline pxf_axis_map pxf_axis_moved(int axis, int32_t offset)
{
    return (pxf_axis_map){(pxf_follow)axis, .step = 1, .offset = offset, .taps = 1};
}

/* The same plus each of `taps` taps along that axis. */
static inline pxf_axis_map pxf_axis_taps(int axis, int32_t offset, int32_t taps)
{
    pxf_axis_map map = pxf_axis_moved(axis, offset);
    map.tap = taps > 1 ? (pxf_tap)(PXF_TAP_X + axis) : PXF_NO_TAP;
    map.taps = taps;
    return map;
}

static inline pxf_axis_map pxf_axis_following(pxf_follow follows)
{
    return (pxf_axis_map){follows, .step = 1, .taps = 1};
}

/* Whether neighbouring pixels read neighbouring samples, in the same direction. */
static inline bool pxf_axis_is_unit(const pxf_axis_map *map, int axis)
{
    return map->follows == (pxf_follow)axis && map->step == 1 && map->shift == 0;
}

/* Whether each pixel reads just its own coordinate. */
static inline bool pxf_axis_is_own(const pxf_axis_map *map, int axis)
{
    return pxf_axis_is_unit(map, axis) && map->offset == 0 && !map->tap;
}

/* Whether the map is a plain translation that stays inside its source, as a crop is. */
static inline bool pxf_map_only_moves(const pxf_index_map *map)
{
    return !map->border && pxf_axis_is_unit(&map->axes[0], 0) && !map->axes[0].tap &&
           pxf_axis_is_unit(&map->axes[1], 1) && !map->axes[1].tap;
}

static inline int64_t pxf_axis_position(const pxf_axis_map *map, int64_t coordinate)
{
    return (coordinate * map->step + map->offset) >> map->shift;
}

/* The radius of the taps around the pixel that reads, for a map that pxf_axis_is_unit. */
static inline int64_t pxf_axis_reach(const pxf_axis_map *map)
{
    int64_t before = -(int64_t)map->offset, after = (int64_t)map->offset + map->taps - 1;
    return before > after ? before : after;
}

#endif
