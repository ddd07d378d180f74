/* Tiles on the CPU. A stage that has any is walked down strips of columns.
 *
 * A tile is a ring of rows, as wide as the strip needs. A row is computed when it is first read,
 * and stays until the walk has passed it (tile_rows.c). It is kept in the order in which its
 * readers take it, with the border on both sides, so a read is no more than a pointer
 * (tile_reads.c). A tile that only loads may "borrow" its rows: its readers take them straight from
 * the image. A streamed tile has no rows: it is evaluated in pieces, which are resampled at once
 * (resample.c). */
#ifndef PXF_BACKEND_CPU_TILES_H
#define PXF_BACKEND_CPU_TILES_H

#include "backend/cpu/machine.h"
#include "portable/border.h"

enum {
    PXF_MOST_COMBINED_TAPS = 4096,
    PXF_MOST_COUNTED_ROWS = 128,        /* in a ring; with more taps, each is taken by itself */
    PXF_MOST_PIECE_TAPS = 512,          /* with more, outputs are resampled one at a time */
    PXF_PIECE_OVERHANG = 2 * PXF_BLOCK, /* how far a piece may be evaluated past its taps */
};

/* One of a tile's values. */
typedef struct pxf_cpu_plane {
    pxf_ir_value value; /* in a streamed tile, it may be an integer that `resample` converts */
    int32_t size;       /* of a sample */
    size_t offset;      /* in a row of the ring */
    pxf_resample *resample;
} pxf_cpu_plane;

struct pxf_cpu_tile_plan {
    pxf_cpu_code code;
    pxf_cpu_plane *planes;
    pxf_ir_value table;   /* the load of the anchor's that a separable map follows */
    int32_t counted_loop; /* of the anchor, if the taps of that map are counted */
    bool only_loads;      /* so its rows may be read where they lie in the image */
    bool read_once;       /* by one map with no taps */
    bool read_sideways;   /* by a map that may leave the grid along x */
    bool is_usual;        /* it is read outside rare branches */
    bool reads_tiles;     /* so it can be computed only in the columns that the strip needs */
    bool in_pairs;        /* see pxf_cpu_is_read_in_pairs */
    bool rearranged;      /* its readers take its columns in another order than its own */
    bool in_batches;      /* it computes whole batches of rows, ahead of its readers */
    int32_t band;         /* the most rows that it computes at once */
    int32_t band_rows;    /* that a band of its anchor takes, beyond those that one row does */
    int32_t spare_rows;   /* those, and the ones that batches compute ahead */
    int32_t ring_rows;
    int32_t all_rows; /* in the rings of all its layers */
    int32_t slack;    /* samples that `resample` reads past the taps */
    int64_t columns;  /* the most that it holds, without any slack */
    int64_t phase;    /* in a map with a step, the samples from one phase's start to the next */
    size_t row_bytes, state_at, held_at, found_at, ring_at;
};

/* One thread's state for one tile. */
typedef struct pxf_cpu_tile {
    pxf_cpu_machine machine; /* first, so that its steps can find the rest */
    const pxf_tile *is;
    const pxf_cpu_tile_plan *plan;
    int32_t size[2];     /* in this image */
    int32_t ring_rows;   /* likewise: as many as its taps, if those are counted */
    int32_t *held;       /* the y of each row of the ring, or PXF_NO_ROW */
    int64_t left, right; /* the columns that the strip needs, which may pass the grid */
    int64_t inside[2];   /* those of them that do not */
    bool borrows;        /* in this strip, it reads its rows from the image */
    int32_t band;        /* and it computes up to this many at once */
    /* The rows that the last fold over it found, which serve its other values too. */
    struct {
        const pxf_stage_map *map; /* NULL if there are none */
        int64_t y;                /* of the reader's chunk */
        int32_t band, count;
        int32_t firsts[PXF_TALLEST_BAND]; /* for each row of that chunk, the index of its first */
        char **rows;
    } found;
    char *row;        /* the first that is being computed */
    int64_t row_left; /* the column at its start */
} pxf_cpu_tile;

static inline pxf_cpu_tile *pxf_cpu_tile_at(const pxf_cpu_machine *machine, int32_t index)
{
    return pxf_cpu_in_frame(machine, machine->plan->tiles[index].state_at);
}

/* How many rows the reads for one row of the stage take. */
static inline int32_t pxf_cpu_rows_in_use(const pxf_tile *tile)
{
    return (tile->map[1].counted ? PXF_MOST_COUNTED_ROWS : tile->map[1].taps) + 2 * tile->reach[1];
}

#define PXF_NO_ROW INT32_MIN

/* After a ring come more rows: one of fill, which stands for all rows outside the grid; one for
 * columns that a border takes from afar; and a band that is computed before it is rearranged. */
enum { PXF_FILL_ROW, PXF_FAR_ROW, PXF_SCRATCH_ROWS };

static inline char *pxf_cpu_numbered_row(const pxf_cpu_tile *tile, int64_t number)
{
    return pxf_cpu_in_frame(&tile->machine,
                            tile->plan->ring_at + (size_t)number * tile->plan->row_bytes);
}

static inline char *pxf_cpu_extra_row(const pxf_cpu_tile *tile, int which)
{
    return pxf_cpu_numbered_row(tile, tile->plan->all_rows + which);
}

static inline bool pxf_cpu_has_row(const pxf_cpu_tile *tile, int64_t y)
{
    return y >= 0 && y < tile->size[1];
}

/* Where the sample is that stands at a position, for a border that copies. */
static inline int64_t pxf_cpu_border_source(const pxf_cpu_tile *tile, int axis, int64_t position)
{
    return border_position((i32)position, tile->size[axis], (i32)tile->is->border);
}

static inline int64_t pxf_cpu_pixel_bytes(const pxf_cpu_tile *tile, int32_t plane)
{
    return (int64_t)tile->plan->planes[plane].size * tile->machine.code->channels;
}

/* These two are for a tile that only loads. */
static inline const pxf_cpu_view *pxf_cpu_loaded_view(const pxf_cpu_tile *tile, int32_t plane)
{
    return &tile->machine.views[tile->is->program.code[tile->plan->planes[plane].value].index];
}

static inline char *pxf_cpu_loaded_at(const pxf_cpu_tile *tile, int32_t plane, int64_t x, int64_t y)
{
    return pxf_cpu_address(pxf_cpu_loaded_view(tile, plane), x, y,
                           tile->is->program.code[tile->plan->planes[plane].value].channel,
                           tile->machine.image);
}

/* Whether it only loads, from images whose pixels lie as they would in its own rows. */
static inline bool pxf_cpu_loads_rows(const pxf_cpu_tile *tile)
{
    bool loads = tile->plan->only_loads;
    for (int32_t i = 0; loads && i < tile->is->value_count; i++)
        loads = pxf_cpu_loaded_view(tile, i)->x_stride == pxf_cpu_pixel_bytes(tile, i);
    return loads;
}

/* ---- tile_plan.c ---- */

/* Whether the tile is read in pairs: it has a step and a width of two, and its reads are the
 * samples of sums that `pair_sum` can do. */
bool pxf_cpu_is_read_in_pairs(const pxf_stage *stage, const pxf_loops *loops, int32_t index);

/* ---- tile_rows.c ---- */

/* Writes the border's fill, if the plane has one. */
void pxf_cpu_fill_columns(const pxf_cpu_tile *tile, int32_t plane, char *to, int64_t count);
/* Gives the rows [first, end) of the ring, and computes those that it lacks. Row `next` is the one
 * to prefetch after them. */
void pxf_cpu_hold_rows(pxf_cpu_tile *tile, int64_t first, int64_t end, int64_t next, char **rows);

/* ---- tile_reads.c ---- */

typedef struct pxf_cpu_taps {
    int32_t in_row;        /* taps or pairs, in a row of the tile */
    const int32_t *firsts; /* for each row of the chunk, the first of those rows that it takes */
    uintptr_t ahead;       /* see pxf_cpu_terms */
} pxf_cpu_taps;

/* Where the chunk's samples are for each tap of a step's map, in all the rows that it reads. */
pxf_cpu_taps pxf_cpu_find_taps(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                               char **samples);

/* Whether every tile's rows are those of an image, one for one, in this strip. */
bool pxf_cpu_tiles_are_borrowed(const pxf_cpu_machine *machine);
/* For such a tile, copies what an instruction reads in all the chunk's rows, which are `pitch`
 * apart. */
void pxf_cpu_copy_from_tile(const pxf_cpu_machine *machine, const pxf_ir_instr *read, char *to,
                            int64_t pitch);

#endif
