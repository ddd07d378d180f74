/* How the blocks of one image sweep it, in a stage that has tiles.
 *
 * At each step a block takes a rectangle of BLOCK_COLUMNS by BLOCK_ROWS, in which each thread has
 * UNROLL pixels, one below another. A block keeps to its columns and moves down, so a thread meets
 * its pixels in row order. */
#define BLOCK_ROWS (BLOCK_SIZE / BLOCK_COLUMNS * UNROLL)
#define THREAD_COLUMN (THREAD % BLOCK_COLUMNS)

typedef struct {
    u32 left, x;     /* of the block, and of the thread */
    u32 top, stride; /* the block's first row, and the rows from one step to the next */
} Sweep;

/* For block `part` of `parts`, which are `across` to a row of blocks. */
INLINE Sweep sweep_start(u32 across, u32 part, u32 parts)
{
    u32 left = part % across * BLOCK_COLUMNS;
    Sweep sweep = {left, left + THREAD_COLUMN, part / across * BLOCK_ROWS,
                   parts / across * BLOCK_ROWS};
    return sweep;
}

INLINE u32 block_top(const Sweep *sweep, u32 step)
{
    return sweep->top + step * sweep->stride;
}

/* The row of the block that has the thread's pixel u. */
INLINE u32 thread_row(u32 u)
{
    return THREAD / BLOCK_COLUMNS * UNROLL + u;
}

/* A thread numbers its pixels step * UNROLL + u. This gives y * width + x. */
INLINE i64 pixel_numbered(const Sweep *sweep, u32 number, u32 width)
{
    return (i64)(block_top(sweep, number / UNROLL) + thread_row(number % UNROLL)) * width +
           sweep->x;
}
