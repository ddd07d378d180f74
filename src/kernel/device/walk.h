/* A grid-stride loop in two dimensions. Cells are numbered in row order. Each thread starts at its
 * own number and strides by the number of threads, so a warp's accesses coalesce whatever the
 * width. The row and column are carried along, so only the start needs a division. */
typedef struct {
    u32 column, row;
    u32 columns, column_step, row_step;
    u32 first, threads;
} Walk;

/* For block `part` of the `parts` that share the grid. */
INLINE Walk walk_start(u32 columns, const Place *place, u32 part, u32 parts)
{
    u32 first = part * place->threads + place->thread, threads = parts * place->threads;
    Walk walk = {first % columns,   first / columns, columns, threads % columns,
                 threads / columns, first,           threads};
    return walk;
}

INLINE void walk_step(Walk *walk)
{
    walk->column += walk->column_step;
    walk->row += walk->row_step;
    if (walk->column >= walk->columns) {
        walk->column -= walk->columns;
        walk->row++;
    }
}
