/* Moves samples between a thread's registers and tiles or images, and fills in the borders of
 * tiles. */

/* The last cells of a region read samples that nothing writes, for pixels that nothing uses. OpenCL
 * leaves even that undefined, so there the tiles are cleared first. */
INLINE void clear_tiles(LOCAL u64 *words, u32 count)
{
    for (u32 i = THREAD; i < count; i += BLOCK_SIZE)
        words[i] = 0;
}

/* Four samples side by side, which are `size` words and are aligned to that many. */
INLINE void load_group(u32 *words, LOCAL const void *from, int size)
{
    if (size == 1) {
        words[0] = *(LOCAL const u32 *)from;
    } else if (size == 2) {
        const uint2 two = *(LOCAL const uint2 *)from;
        words[0] = two.x, words[1] = two.y;
    }
#pragma unroll
    for (int i = 0; i + 4 <= size; i += 4) {
        const uint4 four = ((LOCAL const uint4 *)from)[i / 4];
        words[i] = four.x, words[i + 1] = four.y, words[i + 2] = four.z, words[i + 3] = four.w;
    }
}

INLINE void store_group(LOCAL void *to, const u32 *words, int size)
{
    if (size == 1) {
        *(LOCAL u32 *)to = words[0];
    } else if (size == 2) {
        const uint2 two = {words[0], words[1]};
        *(LOCAL uint2 *)to = two;
    }
#pragma unroll
    for (int i = 0; i + 4 <= size; i += 4) {
        const uint4 four = {words[i], words[i + 1], words[i + 2], words[i + 3]};
        ((LOCAL uint4 *)to)[i / 4] = four;
    }
}

/* Fills an array of rows of words from a tile, whose rows are `pitch` samples apart. */
#define LOAD_WINDOW(window, corner, pitch)                                                    \
    _Pragma("unroll") for (u32 j = 0; j < sizeof(window) / sizeof((window)[0]); j++)          \
        _Pragma("unroll") for (u32 i = 0; i < sizeof((window)[0]) / sizeof *(corner); i += 4) \
            load_group((window)[j] + i / 4 * sizeof *(corner), (corner) + j * (pitch) + i,    \
                       sizeof *(corner))

/* Stores four samples in a tile. `bits` is code for those of sample `lane`. */
#define KEEP_LANES(to, put, bits)                                                      \
    {                                                                                  \
        u32 words[sizeof *(to)] = {0};                                                 \
        _Pragma("unroll") for (u32 lane = 0; lane < 4; lane++) put(words, lane, bits); \
        store_group(to, words, sizeof *(to));                                          \
    }

/* Loads the `count` words of one row of a cell. The image's row has `before` pixels to the left of
 * the cell, and `bytes` bytes from its start on. At the ends of the row, where whole words would
 * read outside it, this goes byte by byte. */
INLINE void load_cell_words(u32 *words, GLOBAL const char *from, int count, u32 before, u32 bytes,
                            int sample_size, bool aligned)
{
    const u32 overreach = aligned || sample_size >= 4 ? 0 : 4;
    if (rarely(before < overreach || bytes < 4 * count + overreach)) {
#pragma unroll
        for (int i = 0; i < 4 * count; i++)
            words[i / 4] =
                (i % 4 ? words[i / 4] : 0) | (i < bytes ? (u32)(u8)from[i] << 8 * (i % 4) : 0);
    } else if (aligned) {
        load_words(words, from, count);
    } else {
        load_unaligned_words(words, from, count, sample_size);
    }
}

/* ---- Borders. Positions are unsigned, so a negative one counts as past the grid. ---- */

INLINE bool stays_inside(u32 first, u32 count, u32 size)
{
    return first < size && first + count <= size;
}

/* Applies a border to `count` positions from `first` on, to give the samples that stand there. A
 * border that copies nothing gives any position inside. */
INLINE void find_positions(u32 *positions, int count, u32 first, u32 size, i32 border)
{
    const bool copies = border != BORDER_NONE && border != BORDER_CONSTANT;
#pragma unroll
    for (int i = 0; i < count; i++)
        positions[i] = copies ? first + i : min(first + i, size - 1);
    if (copies && !stays_inside(first, count, size)) {
#pragma unroll
        for (int i = 0; i < count; i++)
            positions[i] = border_position(first + i, size, border);
    }
}

/* A tile along one axis: its `extent` from `first` on, its halo, and the size of its grid. */
typedef struct {
    u32 first, extent, reach, size;
} TileAxis;

INLINE bool has_border(TileAxis axis)
{
    return axis.reach > 0 && !stays_inside(axis.first, axis.extent, axis.size);
}

/* The offset in the tile of the `i`th position that is within reach of the grid, but outside it. */
INLINE u32 border_offset(TileAxis axis, u32 i)
{
    return (i < axis.reach ? ~i : axis.size + i - axis.reach) - axis.first;
}

/* The offset of the sample that the border copies to offset `at`. It is past the extent if nothing
 * reads that. */
INLINE u32 border_source(TileAxis axis, u32 at, i32 border)
{
    const u32 position = axis.first + at;
    if (at >= axis.extent || position + axis.reach >= axis.size + 2 * axis.reach)
        return axis.extent;
    return border == BORDER_CONSTANT ? at
                                     : border_position(position, axis.size, border) - axis.first;
}

typedef struct {
    u32 number; /* first come the samples left and right of the grid, and then those above and below
                 */
    i32 to, from;
} BorderCopy;

/* Moves on to this thread's next sample of the border, if there is one. */
INLINE bool next_in_border(BorderCopy *copy, TileAxis across, TileAxis down, u32 pitch, i32 border)
{
    const u32 beside = has_border(across) ? 2 * across.reach * down.extent : 0;
    const u32 all = beside + (has_border(down) ? 2 * down.reach * across.extent : 0);
    for (; copy->number < all; copy->number += BLOCK_SIZE) {
        const bool is_beside = copy->number < beside;
        const u32 n = is_beside ? copy->number : copy->number - beside;
        const u32 column = is_beside ? border_offset(across, n / down.extent) : n % across.extent;
        const u32 row = is_beside ? n % down.extent : border_offset(down, n / across.extent);
        if (is_beside && down.first + row >= down.size)
            continue; /* a corner goes with its row */
        const u32 x = border_source(across, column, border), y = border_source(down, row, border);
        copy->to = row * pitch + column;
        copy->from = y * pitch + x;
        if (x < across.extent && y < down.extent)
            return true;
    }
    return false;
}

/* Once the block has computed a tile, runs its body for each `copy` that the border takes. */
#define FOR_BORDER(across, down, pitch, border)                                          \
    sync_block_if(has_border(across) || has_border(down));                               \
    for (BorderCopy copy = {THREAD}; next_in_border(&copy, across, down, pitch, border); \
         copy.number += BLOCK_SIZE)
