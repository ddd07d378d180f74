/* The pixels of a rectangle's outline: a box, clipped to the image, less a hole. */
typedef struct {
    i32 left, top, right, bottom; /* right and bottom are outside */
} Box;

typedef struct {
    Box box, hole;
} Outline;

INLINE i32 clip(i64 x, i32 lowest, i32 highest)
{
    return x < lowest ? lowest : x > highest ? highest : (i32)x;
}

INLINE Box box_inside(Box bounds, i64 left, i64 top, i64 right, i64 bottom)
{
    Box box = {clip(left, bounds.left, bounds.right), clip(top, bounds.top, bounds.bottom)};
    box.right = clip(right, box.left, bounds.right);
    box.bottom = clip(bottom, box.top, bounds.bottom);
    return box;
}

INLINE Outline outline_of(i64 x, i64 y, i64 width, i64 height, i64 thickness, Box image)
{
    Outline outline;
    outline.box = box_inside(image, x, y, x + width, y + height);
    outline.hole = box_inside(outline.box, x + thickness, y + thickness, x + width - thickness,
                              y + height - thickness);
    return outline;
}

INLINE bool box_has(Box box, i32 x, i32 y)
{
    return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

INLINE bool boxes_meet(Box a, Box b)
{
    return max(a.left, b.left) < min(a.right, b.right) &&
           max(a.top, b.top) < min(a.bottom, b.bottom);
}

/* Sides 0 to 3 are above, below, left of and right of the hole, and do not overlap. */
INLINE Box side_of(Outline outline, u32 side)
{
    Box box = outline.box, hole = outline.hole;
    Box part = {side == 3 ? hole.right : box.left,
                side == 0   ? box.top
                : side == 1 ? hole.bottom
                            : hole.top,
                side == 2 ? hole.left : box.right,
                side == 0   ? hole.top
                : side == 1 ? box.bottom
                            : hole.bottom};
    return part;
}
