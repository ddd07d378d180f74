/* How the blocks of one image sweep it, in a stage that has tiles.
 *
 * At each step a block takes a rectangle of BLOCK_COLUMNS by BLOCK_ROWS, in cells of LANES by
 * CELL_ROWS. Threads take the cells in row order, UNROLL rows of pixels each at the most. A block
 * keeps to its columns and moves down, so a thread meets its pixels in row order. */
typedef struct {
    u32 left;
    u32 top, stride; /* the block's first row, and the rows from one step to the next */
} Sweep;

/* For block `part`, where `across` make a row of blocks. A thread has too few pixels to spare the
 * time for a division, so `reciprocal` is 2^63 / across, rounded up. */
INLINE Sweep sweep_start(u32 part, u32 across, u64 reciprocal, u32 stride)
{
    const u32 down = (u32)mul_high(2 * (u64)part, reciprocal);
    Sweep sweep = {(part - down * across) * BLOCK_COLUMNS, down * BLOCK_ROWS, stride};
    return sweep;
}

INLINE u32 block_top(const Sweep *sweep, u32 step)
{
    return sweep->top + step * sweep->stride;
}

INLINE u32 number_in_step(u32 cell, u32 u, u32 lane)
{
    return (cell / BLOCK_SIZE * CELL_ROWS + u) * LANES + lane;
}

/* A thread numbers its pixels step * UNROLL * LANES + number_in_step. This gives y * width + x. */
INLINE i64 pixel_numbered(const Sweep *sweep, u32 number, u32 width)
{
    const u32 across = BLOCK_COLUMNS / LANES, own_row = number / LANES % UNROLL;
    const u32 cell = own_row / CELL_ROWS * BLOCK_SIZE + THREAD;
    const u32 y = block_top(sweep, number / (UNROLL * LANES)) + cell / across * CELL_ROWS +
                  own_row % CELL_ROWS;
    return (i64)y * width + sweep->left + cell % across * LANES + number % LANES;
}
