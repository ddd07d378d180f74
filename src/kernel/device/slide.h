/* Strips, down which a thread slides a window of the source's rows; see kernel/slide.c. */

/* LANES columns from `left` on, and the rows from `top` to before `end`. */
typedef struct {
    u32 left, top, end;
} Strip;

/* Threads take one strip each, in row order. Those that are left over get an empty one. */
INLINE Strip strip_of(const Place *place, u32 width, u32 height, u32 rows)
{
    const u32 across = (width + LANES - 1) / LANES,
              own = place->part * place->threads + place->thread;
    Strip strip = {own % across * LANES, own / across * rows,
                   min((own / across + 1) * rows, height)};
    return strip;
}

/* The window holds the `rows` source rows before `next`, and must now hold those from `first` on.
 * This gives the first row that it lacks. */
INLINE u32 first_missing(u32 next, u32 first, u32 rows)
{
    return next - first <= rows ? next : first;
}

/* Drops the first of an array, and puts `sample` last. */
#define SLIDE(window, sample)                                                                     \
    _Pragma("unroll") for (u32 at = 0, last = sizeof(window) / sizeof(*(window)) - 1; at <= last; \
                           at++)(window)[at] =                                                    \
        at < last ? (window)[at < last ? at + 1 : at] : (sample)
