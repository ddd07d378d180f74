/* A program as the CPU runs it: a list of steps, each one loop over a chunk of samples. A chunk is
 * short enough that all its values stay in the L1 cache, so only loads and stores reach memory. It
 * is a whole number of blocks, of PXF_BLOCK samples each. A register here is a buffer that holds
 * one value for one chunk.
 *
 * Code is shared by threads and never changes. All that does change is in a frame: a piece of each
 * thread's own memory, in which compiling reserves room. Names that end in _at are offsets in
 * it.
 *
 * Other words that this folder uses:
 *     band     several short rows that make one chunk, which is "ragged" if it ends inside a block
 *     batch    of rows: PXF_BATCH_ROWS of them, which a fold computes at once to share its loads
 *     home     where a value is in the frame
 *     aim      to point a value at the place where it will be stored, before it is computed
 *     screen   the test of a whole chunk that decides a branch, which a "merge" then ends
 *     sift     to pack the few pixels that count into a shorter chunk; see sparse.c
 *     turn     to transpose packed channels for a loop along them; see axis_folds.c
 *     wide     a few packed channels that are walked as one, as "packs" of values; see wide.c.
 *              "Whole pixels" are the same for many channels. To "widen" a step is only to make it
 *              give all the channels of a pixel. */
#ifndef PXF_BACKEND_CPU_CODE_H
#define PXF_BACKEND_CPU_CODE_H

#include "backend/cpu/wide.h"
#include "ir/stage.h"

typedef struct pxf_cpu_machine pxf_cpu_machine;
typedef struct pxf_cpu_step pxf_cpu_step;

/* A step is either a plain loop from registers to a register, or else an action. An action knows
 * where the chunk is, as a load or a store must. */
typedef void pxf_cpu_action(const pxf_cpu_step *step, pxf_cpu_machine *machine);

enum { PXF_STEP_ARGS = 12 };

/* A step costs the same to start for any chunk. So where rows are short, a chunk is a band of
 * several, which follow one another in a register with no gaps. */
enum { PXF_TALLEST_BAND = 32 };

struct pxf_cpu_step {
    pxf_loop *loop; /* one of these two */
    pxf_cpu_action *action;
    pxf_ir_value outs[PXF_FEW_CHANNELS], args[PXF_STEP_ARGS];
    int32_t out_count, arg_count;
    int32_t size;             /* of the samples that an action moves */
    int32_t index, channel;   /* the view, tile, loop, reduction or histogram, and its channel */
    const pxf_stage_map *map; /* of a load, a gather or a tile's read, if it has one */
    int32_t body;             /* how many of the steps that follow are its own to run */
    int32_t folds;            /* of a loop over taps: the last of those, which accumulate */
    int32_t spares;           /* registers that a fold needs beside its result's */
    size_t spares_at;
    pxf_fold_loops combine;     /* of a fold over a tile, or of a sum that is written out */
    f32 weights[PXF_STEP_ARGS]; /* of a sum that is written out */
    pxf_ir_value fold;          /* the fold along an axis that it does on the way to its value */
    pxf_fold_line *fold_line;   /* of a fold along x that takes a whole row */
    pxf_cpu_action *aim;        /* of a sink: lets its operand be computed where it will be kept */
    bool takes_listed;          /* an operand has its rows listed; see `rows_at` */
    int32_t fetch; /* bytes to prefetch for each block: its share of what a chunk moves */
    const char *name;
};

/* What compiling found out about a value. */
typedef struct pxf_cpu_slot {
    /* Itself, or the earlier value whose bits it shares. Steps name only roots. */
    pxf_ir_value root;
    pxf_type type;
    int32_t size;
    bool uniform;
    bool periodic;  /* uniform values, one for each channel: loops see it as varying, but it is made
                       once */
    bool per_image; /* uniform, and read from memory, or made from something that is */
    bool flat;      /* the same along a row, as a tap or the weight of a row is */
    bool read_whole; /* an action reads it, so even a flat value must fill its register */
    bool stored;
    bool aimed;         /* it may be computed straight into its destination; see pxf_cpu_aim */
    bool aimed_by_rows; /* it is made row by row, so a band may have gaps in that place */
    size_t rows_at;     /* if it is not 0, a list of where the rows of a band are; see bands.c */
    int32_t copies;     /* of a uniform value, at `home`: as many as its readers need, if any */
    size_t home;        /* its register in the frame, or 0 if it has none */

    /* For tabulate.h. */
    pxf_ir_value byte;    /* the one varying byte that it is a function of, or PXF_IR_NONE */
    int32_t work;         /* of computing it from that byte */
    bool table_per_image; /* that function differs from image to image */
    size_t table_at;      /* its 256 outcomes, or 0 if no table step makes them */
} pxf_cpu_slot;

/* Such a value is evaluated for each image, and not for each chunk. */
static inline bool pxf_cpu_is_invariant(const pxf_cpu_slot *slot)
{
    return slot->uniform || slot->periodic;
}

typedef struct pxf_cpu_code {
    const pxf_ir_program *program;
    const pxf_cpu_pack *packs; /* for each instruction, if channels are walked as one */
    pxf_cpu_slot *slots; /* for each instruction, and one more for channels that nothing reads */
    pxf_cpu_step *steps, *uniform_steps, *table_steps;
    int32_t step_count, uniform_count, table_count;
    int32_t channels;    /* that are walked as one wide channel, or 1 */
    int32_t chunk;       /* samples: whole blocks of pixels */
    int32_t widest_band; /* pixels in the longest rows that share a chunk, unless `in_batches` */
    bool in_batches;     /* its folds gain from PXF_BATCH_ROWS rows at once, even in pieces */
    int32_t register_count;
    size_t register_bytes;
    bool takes_ragged; /* no step of it would run past a chunk's end in an image */
    bool prefetches;
    int32_t lead; /* pixels by which prefetching is ahead of the work */
    size_t operands_at, scalars_at, ramp_at;
} pxf_cpu_code;

/* What a program is compiled for. */
typedef struct pxf_cpu_goal {
    const pxf_stage *stage;
    const pxf_loops *loops;
    /* The sinks: steps that take the results. One with no action only keeps its operands alive. */
    const pxf_cpu_step *sinks;
    int32_t sink_count;
    const pxf_cpu_pack *packs; /* NULL unless packed channels are walked as one */
    int32_t channels;
    int64_t width;             /* of its grid, in samples; 0 if that is mixed */
    bool is_resampled;         /* its values go to a loop that can do its prefetching */
    int64_t shortest, longest; /* bounds on the chunk, in samples */
} pxf_cpu_goal;

/* How many rows of that many pixels a chunk takes. */
static inline int pxf_cpu_band_of(const pxf_cpu_code *code, int64_t columns)
{
    bool is_short = columns > 0 && columns <= code->widest_band;
    int rows = is_short ? code->chunk / (code->channels * (int)columns) : 1;
    return rows >= PXF_BATCH_ROWS ? rows - rows % PXF_BATCH_ROWS
           : code->in_batches     ? PXF_BATCH_ROWS
                                  : rows;
}

/* Whether its channels move in one step. Mirrored pixels are packed too, as their strides show. */
static inline bool pxf_cpu_may_be_packed(const pxf_view *view)
{
    return (view->layout == PXF_VIEW_PACKED || view->layout == PXF_VIEW_STRIDED) &&
           view->channels > 1 && view->channels <= PXF_FEW_CHANNELS;
}

/* Whether the steps find the view in the frame, a block at a time; see transposed.c. */
bool pxf_cpu_transposes(const pxf_stage *stage, int32_t view);

/* Whether it is a load that gives the same sample all along a row. */
static inline bool pxf_cpu_is_flat_load(const pxf_stage *stage, const pxf_ir_instr *instr)
{
    return instr->op == PXF_IR_LOAD && instr->map >= 0 &&
           stage->maps[instr->map].axes[0].follows != PXF_FOLLOWS_X &&
           stage->maps[instr->map].axes[1].follows != PXF_FOLLOWS_X;
}

static inline bool pxf_cpu_has_whole_pixels(const pxf_cpu_goal *goal)
{
    return goal->channels > 1 && !goal->packs;
}

/* Whether a load takes each row of its reader from a row of the view, in order. */
static inline bool pxf_cpu_loads_along_rows(const pxf_stage *stage, const pxf_ir_instr *load)
{
    const pxf_axis_map *axes = load->map < 0 ? NULL : stage->maps[load->map].axes;
    return !axes || (pxf_axis_is_unit(&axes[0], 0) && axes[1].follows != PXF_FOLLOWS_X);
}

/* Whether a load for whole pixels finds a row of them with no gaps. */
static inline bool pxf_cpu_loads_packed_planes(const pxf_stage *stage, const pxf_ir_instr *load)
{
    return stage->views[load->index].planes == PXF_PLANES_PACKED &&
           pxf_cpu_loads_along_rows(stage, load);
}

/* Whether it may differ from row to row, by itself and not through its operands. */
static inline bool pxf_cpu_follows_y(const pxf_stage *stage, const pxf_ir_instr *instr)
{
    if (instr->op == PXF_IR_LOAD && instr->map >= 0)
        return stage->maps[instr->map].axes[0].follows == PXF_FOLLOWS_Y ||
               stage->maps[instr->map].axes[1].follows == PXF_FOLLOWS_Y;
    return instr->op == PXF_IR_COORD && instr->index == PXF_COORD_Y;
}

/* Reserves `bytes` at the end of a frame, on a cache line of their own, and gives their offset. */
static inline size_t pxf_cpu_reserve(size_t *frame_size, size_t bytes)
{
    size_t at = *frame_size;
    *frame_size += (bytes + 63) / 64 * 64;
    return at;
}

/* `code` is zeroed. Free it whether or not this fails. */
pxf_status pxf_cpu_compile(const pxf_ir_program *program, const pxf_cpu_goal *goal,
                           size_t *frame_size, pxf_cpu_code *code);
/* Finds the values whose rows may be apart in a band. */
void pxf_cpu_plan_bands(pxf_cpu_code *code, size_t *frame_size);
/* Once registers are counted: sets `chunk` and the prefetching, and gives the bytes in a register.
 */
size_t pxf_cpu_choose_chunk(pxf_cpu_code *code, const pxf_cpu_goal *goal);
/* The last part of compiling: chooses the chunk, and gives each value its home. */
pxf_status pxf_cpu_allocate_registers(const pxf_cpu_goal *goal, size_t *frame_size,
                                      pxf_cpu_code *code);
void pxf_cpu_code_free(pxf_cpu_code *code);

#endif
