/* Tiles on the CPU. A stage that has any is walked down strips of columns.
 *
 * A tile is a ring of rows, as wide as the strip needs. A row is computed when it is first read,
 * and stays until the walk has passed it (tiles.c). It is kept in the order in which its readers
 * take it, with the border on both sides, so a read is no more than a pointer. A streamed
 * tile has no rows: it is evaluated in pieces, which are resampled at once (resample.c). */
#ifndef PXF_BACKEND_CPU_TILES_H
#define PXF_BACKEND_CPU_TILES_H

#include "backend/cpu/machine.h"

enum {
    PXF_MOST_COMBINED_TAPS = 4096,
    PXF_MOST_COUNTED_ROWS = 128,        /* in a ring; with more taps, each is taken by itself */
    PXF_MOST_PIECE_TAPS = 512,          /* with more, outputs are resampled one at a time */
    PXF_PIECE_OVERHANG = 2 * PXF_BLOCK, /* how far a piece may be evaluated past its taps */
};

/* One of a tile's values. */
typedef struct pxf_cpu_plane {
    pxf_ir_value value; /* in a streamed tile, it may be the u8 that `resample` converts */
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
    bool reads_tiles;     /* so it can be computed only in the columns that the strip needs */
    bool in_pairs;        /* see pxf_cpu_is_read_in_pairs */
    bool rearranged;      /* its readers take its columns in another order than its own */
    bool in_batches;   /* it only folds columns, which is quicker for PXF_BATCH_ROWS rows at once */
    int32_t ring_rows; /* those in use, and those that batches compute ahead of them */
    int32_t all_rows;  /* in the rings of all its layers */
    int32_t slack;     /* samples that `resample` reads past the taps */
    int64_t columns;   /* the most that it holds, without any slack */
    int64_t phase;     /* in a map with a step, the samples from one phase's start to the next */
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
    /* The rows that the last fold over it found, which serve its other values too. */
    struct {
        const pxf_stage_map *map; /* NULL if there are none */
        int64_t y;                /* of the reader */
        int32_t count;
        char **rows;
    } found;
    char *row;        /* that is being computed */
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

/* After a ring come more rows: one of fill, which stands for all rows outside the grid; one in
 * which a row is computed before it is rearranged; and one for columns that a border takes from
 * afar. */
enum { PXF_FILL_ROW, PXF_SCRATCH_ROW, PXF_FAR_ROW, PXF_EXTRA_ROWS };

/* Whether the tile is read in pairs: it has a step and a width of two, and its reads are the
 * samples of sums that `pair_sum` can do. */
bool pxf_cpu_is_read_in_pairs(const pxf_stage *stage, const pxf_loops *loops, int32_t index);

/* Where the chunk's samples are for each tap of a step's map, or each pair, row by row. Gives
 * the bytes from a row to the one that the next batch has in its place, if they are in an image. */
uintptr_t pxf_cpu_find_taps(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                            char **samples);

/* Whether every tile's rows are those of an image, one for one, in this strip. */
bool pxf_cpu_tiles_are_borrowed(const pxf_cpu_machine *machine);
/* For such a tile, copies what an instruction reads in all the chunk's rows, which are `pitch`
 * apart. */
void pxf_cpu_copy_from_tile(const pxf_cpu_machine *machine, const pxf_ir_instr *read, char *to,
                            int64_t pitch);

#endif
