/* How the blocks of one plane walk it by rows.
 *
 * A row is a body of whole cells, of LANES pixels each, between two edges. Most blocks take the
 * body. There, threads form groups of `spacing`, and each takes UNROLL cells that are `spacing`
 * cells apart. So every load is coalesced, and one step of the walk serves all of a thread's cells.
 *
 * The last `edge_parts` blocks take the edges, a pixel at a time, so that the main loop has no
 * tail. A thread does one or the other, and so meets its pixels in row order. */
typedef struct {
    Walk walk;
    bool at_edge;
    u32 cells, spacing; /* `spacing` is a power of two */
} Sweep;

INLINE Sweep sweep_start(u32 width, u32 cells, u32 spacing, const Place *place, u32 edge_parts)
{
    u32 part = place->part, body_parts = place->parts - edge_parts;
    bool at_edge = LANES > 1 && part >= body_parts;
    u32 columns = at_edge ? width - cells * LANES : ((cells - 1) / UNROLL | (spacing - 1)) + 1;
    /* With mixed sizes, an image may have no body or no edges. */
    const bool is_empty = MIXED && (at_edge ? columns : cells) == 0;
    Sweep sweep = {walk_start(is_empty ? 1 : columns, place, at_edge ? part - body_parts : part,
                              at_edge ? edge_parts : body_parts),
                   at_edge, cells, spacing};
    sweep.walk.row = place->idle || is_empty ? ~0U : sweep.walk.row;
    return sweep;
}

/* Cell u of those that a column of the walk stands for. The last group may reach past `cells`. */
INLINE u32 body_cell(const Sweep *sweep, u32 column, u32 u)
{
    u32 in_group = column & (sweep->spacing - 1);
    return (column - in_group) * UNROLL + in_group + u * sweep->spacing;
}

/* MARGIN is 1 if unaligned loads read a few bytes past their cells. The first and last cell of each
 * row then belong to the edges. */
INLINE u32 cell_x(u32 cell)
{
    return (MARGIN + cell) * LANES;
}

INLINE u32 edge_x(const Sweep *sweep, u32 column)
{
    return (i32)column < MARGIN * LANES ? column : column + sweep->cells * LANES;
}

/* A thread numbers its pixels (step * UNROLL + u) * LANES + lane. This gives y * width + x. */
INLINE i64 pixel_numbered(const Sweep *sweep, u32 number, u32 width)
{
    const Walk *walk = &sweep->walk;
    u64 item = walk->first + (u64)(number / (UNROLL * LANES)) * walk->threads;
    u32 row = (u32)(item / walk->columns), column = (u32)item - row * walk->columns;
    u32 x = sweep->at_edge
                ? edge_x(sweep, column)
                : cell_x(body_cell(sweep, column, number / LANES % UNROLL)) + number % LANES;
    return (i64)row * width + x;
}
