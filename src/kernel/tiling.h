/* How a block divides the work of a stage that has tiles.
 *
 * The stage's program and each tile in shared memory are computed for a region, which threads take
 * a cell at a time. Neighbouring pixels have most of their taps in common, so a cell is long in the
 * direction of the taps. The samples that it reads of a tile are its window, which is in registers.
 */
#ifndef PXF_KERNEL_TILING_H
#define PXF_KERNEL_TILING_H

#include "ir/stage.h"
#include "kernel/target.h"

enum {
    PXF_MOST_TILES = 128, /* more would not have room for their arguments */
    PXF_CELL_LANES = 4,   /* of a cell that is more than one pixel wide */
};

/* Sizes are in pixels, along x and then y. */
typedef struct pxf_region {
    int32_t cell[2];
    int32_t cells[2];
    int32_t needed[2]; /* the anchor's region plus the halo; cells may cover a little more */
    int32_t held[2];   /* in shared memory, which is all that any cell writes or reads */
} pxf_region;

typedef struct pxf_tiling {
    int32_t threads;
    int32_t bytes;                          /* of shared memory */
    pxf_region regions[1 + PXF_MOST_TILES]; /* the stage's own comes first */
} pxf_tiling;

void pxf_tiling_of(const pxf_stage *stage, const pxf_kernel_target *target, pxf_tiling *out);

static inline const pxf_region *pxf_region_of(const pxf_tiling *tiling, int32_t program)
{
    return &tiling->regions[program - PXF_ROOT];
}

/* How many cells each thread takes of a region, at most. */
static inline int32_t pxf_rounds_of(const pxf_tiling *tiling, int32_t program)
{
    const pxf_region *region = pxf_region_of(tiling, program);
    return (region->cells[0] * region->cells[1] - 1) / tiling->threads + 1;
}

/* The type of one of a tile's values in shared memory, and the bytes that its array takes there. */
pxf_type pxf_tile_channel_type(const pxf_tile *tile, int32_t channel);
int32_t pxf_tile_channel_bytes(const pxf_tile *tile, int32_t channel, const pxf_region *region);

/* From a pixel of the reader's region to the first tap of a read, in the region of its tile. */
int32_t pxf_read_offset(const pxf_stage *stage, int32_t reader, const pxf_ir_instr *read, int axis);

/* Whether a read's taps are unrolled, so that it can index registers. */
bool pxf_read_is_unrolled(const pxf_stage *stage, const pxf_ir_instr *read);

/* The offsets [first, end) that the unrolled reads of one pixel take in a tile; all 0 if none. */
typedef struct pxf_footprint {
    int32_t first[2], end[2];
} pxf_footprint;

pxf_footprint pxf_footprint_of(const pxf_stage *stage, int32_t reader, int32_t tile);

#endif
