/* What the printer's files share. kernel.h has the overview and the terms.
 *
 * A function named pxf_print_ adds lines to the source, and one that ends in _code gives an
 * expression. A `program` is the index of a tile, or PXF_ROOT for the stage's own. */
#ifndef PXF_KERNEL_PRINTER_H
#define PXF_KERNEL_PRINTER_H

#include "base/integers.h"
#include "base/types.h"
#include "kernel/kernel.h"
#include "kernel/parts.h"
#include "kernel/tiling.h"

/* A short piece of source, passed by value. */
typedef struct pxf_code {
    char text[320];
} pxf_code;

pxf_code pxf_code_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Where a pixel's loads come from and its stores go. */
typedef enum pxf_pixel_mode {
    PXF_IN_MEMORY,  /* straight from and to memory, at (x, y) */
    PXF_IN_COLUMNS, /* likewise, for a thread whose pixels are in a few tall columns */
    PXF_IN_RUNS,    /* likewise, for pixel `u` of a run; see runs.c */
    PXF_IN_WORDS,   /* in arrays of words, at pixel `lane` of cell `u` */
    PXF_IN_ARRAYS,  /* at index `u` of the arrays loaded_N and stored_N */
} pxf_pixel_mode;

typedef struct pxf_printer pxf_printer;

/* A part of the stage's own program to print; see parts.h. Only `wanted` values are printed, and
 * those that are `given` come from `code_of` and not from their operands. */
typedef struct pxf_part {
    pxf_value_set wanted, given;
    pxf_code (*code_of)(const pxf_printer *printer, pxf_ir_value given);
} pxf_part;

enum { PXF_MOST_TABLES = 8 };

/* values[i] is looked up in a table by bytes[i], and `rest` is the part of the program that each
 * pixel still computes; see tables.c. */
typedef struct pxf_tables {
    int32_t count;
    pxf_ir_value values[PXF_MOST_TABLES], bytes[PXF_MOST_TABLES];
    pxf_part rest;
} pxf_tables;

struct pxf_printer {
    const pxf_stage *stage;
    const pxf_kernel_target *target;
    pxf_kernel_shape shape;
    const pxf_tiling *tiling; /* NULL unless pxf_walks_rectangles */
    const pxf_tables *tables;
    const pxf_part *part; /* NULL for all of it */
    pxf_text *text;
    /* It prints a speculative version of the code, with no rare branches. That clears `all_usual`
     * if one was needed, and the caller then runs the full version. */
    bool assumes_usual;
    bool in_counted_rows; /* it is inside the loop over rows of a resize with counted taps */
    int32_t known_taps;   /* how many taps of such a row are being unrolled, or 0 */
};

#define LINE(printer, ...) pxf_text_line((printer)->text, __VA_ARGS__)

/* ---- arguments.c ---- */

/* One of a view's strides. If the view is mixed, it is at `in_record` and not an argument. */
typedef struct pxf_stride {
    char suffix[12];
    const int64_t *source;
    size_t in_record;
} pxf_stride;

/* Lists the strides that a kernel needs for a view, and gives their number. */
enum { PXF_MOST_STRIDES = 6 + PXF_AXES };
int pxf_strides_of(const pxf_stage *stage, int32_t view, pxf_stride strides[PXF_MOST_STRIDES]);

/* ---- views.c ---- */

/* The order matters: the first two are walked with the grid, and the first four have rows. */
typedef enum pxf_view_role {
    PXF_ROLE_IN,
    PXF_ROLE_OUT,
    PXF_ROLE_SOURCE, /* of a tile, a map or a gather */
    PXF_ROLE_TARGET, /* of an indexed write */
    PXF_ROLE_TABLE,
    PXF_ROLE_RESULT,
} pxf_view_role;

static inline bool pxf_is_walked_load(const pxf_ir_instr *instr)
{
    return instr->op == PXF_IR_LOAD && instr->map < 0 && !instr->uniform;
}

pxf_view_role pxf_view_role_of(const pxf_stage *stage, int32_t view);
pxf_code pxf_view_name(const pxf_stage *stage, int32_t view);

/* Any instruction that reads the view, or NULL. All that do have the same kinds of hops. */
const pxf_ir_instr *pxf_load_from(const pxf_stage *stage, int32_t view);

/* Declares each view's pointer to the plane of `place`. For mixed sizes, it also loads that image's
 * strides and size. */
void pxf_print_pointers(const pxf_printer *printer);

/* How a view's pixels lie in memory: in how many arrays, which is one unless it is planar, and with
 * how many bytes in each. */
static inline int32_t pxf_planes_of(const pxf_view *view)
{
    return view->layout == PXF_VIEW_PLANAR ? view->channels : 1;
}

static inline int32_t pxf_pixel_bytes(const pxf_view *view)
{
    return (int32_t)pxf_type_size(view->type) * view->channels / pxf_planes_of(view);
}

static inline bool pxf_has_channel_argument(const pxf_view *view)
{
    return view->layout == PXF_VIEW_PLANAR ||
           (view->layout == PXF_VIEW_STRIDED && view->channels > 1);
}

/* The address of a sample, and the sample as an lvalue. `y` may be NULL. */
pxf_code pxf_address_code(const pxf_printer *printer, int32_t view, const char *x, const char *y,
                          const char *channel);
pxf_code pxf_sample_code(const pxf_printer *printer, int32_t view, pxf_type type, const char *x,
                         const char *y, const char *channel);

/* The sample at (x, y), which is in cell `u` of a sweep. A stride that is an argument is multiplied
 * once for all the cells. */
pxf_code pxf_cell_sample_code(const pxf_printer *printer, int32_t view, pxf_type type,
                              int32_t channel);

/* The sample of a load, a look-up or a gather at that pixel, with what its taps and slices add. */
pxf_code pxf_loaded_code(const pxf_printer *printer, int32_t program, const pxf_ir_instr *load,
                         const char *x, const char *y);

/* The sample at (x, y), as an offset from the top of column x, which the pixels of a column
 * share. */
pxf_code pxf_column_sample_code(const pxf_printer *printer, int32_t view, pxf_type type,
                                int32_t channel);

/* ---- program.c ---- */

/* A bool is a byte in memory, as OpenCL gives its own bool no size. */
static inline pxf_type pxf_memory_type(pxf_type type)
{
    return type == PXF_BOOL ? PXF_U8 : type;
}

/* Narrow integers are held as i32s, in their own range, as registers are no narrower anyway. */
static inline const char *pxf_register_type(pxf_type type)
{
    return pxf_type_name(type >= PXF_U8 && type <= PXF_I16 ? PXF_I32 : type);
}

pxf_code pxf_literal_code(pxf_type type, pxf_ir_number number);

/* A value's name, or its literal. */
pxf_code pxf_value_code(const pxf_stage *stage, int32_t program, pxf_ir_value value);

/* The unsigned integer of a sample's bits. */
pxf_code pxf_bits_code(pxf_type type, const char *sample);
/* A sample of an array of words. `where` is the array and the sample's index in it. */
pxf_code pxf_get_code(pxf_type type, const char *where);
/* Puts `value` in the words of a store's view, for pixel `lane`. */
void pxf_print_put(const pxf_printer *printer, const pxf_store *store, const char *value);

/* `a` and `b`, with that symbol between them, as the instruction's type. */
pxf_code pxf_arithmetic_code(const pxf_ir_instr *instr, const char *a, const char *symbol,
                             const char *b);

/* The sample of a load that has a map, at (x, y). */
pxf_code pxf_mapped_load_code(const pxf_printer *printer, int32_t program,
                              const pxf_ir_instr *load);

/* The instructions of all programs that are the same for a whole image. */
void pxf_print_uniforms(const pxf_printer *printer);

/* Loads the weights of short stencils into registers, once for all the cells of a thread. */
void pxf_print_tap_tables(const pxf_printer *printer);

/* The instructions at [first, end) of a program's order, which are inside that loop, except for the
 * uniform ones. */
void pxf_print_scope(const pxf_printer *printer, int32_t program, int32_t loop, int32_t first,
                     int32_t end, pxf_pixel_mode mode);

/* The same for all of the stage's program, and then its stores. */
void pxf_print_pixel(const pxf_printer *printer, pxf_pixel_mode mode);

/* ---- neighbours.c ---- */

/* If the value is a gather that shares words with others, this gives its sample, and prints the
 * load of those words before the first. */
bool pxf_print_neighbour(const pxf_printer *printer, int32_t program, pxf_ir_value value,
                         pxf_code *sample);

/* Whether the view has such gathers in a counted loop along x, in a loop over rows. */
bool pxf_has_rows_of_taps(const pxf_stage *stage, int32_t view);

/* Declares the bool are_innerN for loop N: whether all the rows that it reads can be loaded as
 * words; see pxf_view.inner_end. */
void pxf_print_inner_test(const pxf_printer *printer, int32_t program, int32_t along_x);

/* Loads the words of that loop's next `known_taps`, which a variable `n` then counts. */
void pxf_print_rows_of_taps(const pxf_printer *printer, int32_t program, int32_t along_x);

/* ---- loops.c ---- */

#define PXF_MOST_UNROLLED_TAPS 64 /* with more, the rows are a loop */

/* Whether the number of a loop's taps along an axis is in the source. Else it is an argument. */
bool pxf_taps_are_fixed(const pxf_stage *stage, int32_t loop, int axis);
/* Whether a loop goes along an axis, for more taps than are unrolled. */
bool pxf_is_long_axis_loop(const pxf_stage *stage, int32_t loop);
/* The counter of a loop's taps. */
pxf_code pxf_tap_code(int32_t loop, pxf_tap tap);
/* The number of the current tap, row by row or else column by column. */
pxf_code pxf_tap_number_code(const pxf_stage *stage, int32_t loop, bool by_column);
/* A loop over the same taps, whose whole body is `to = from`. */
void pxf_print_for_taps(const pxf_printer *printer, int32_t loop, const char *to, const char *from);
/* A loop that the `length` rows from `first` on take together, without its branches; see runs.c. */
void pxf_print_loop_for_run(const pxf_printer *printer, int32_t index);
/* A loop with its body and its folds. */
void pxf_print_loop(const pxf_printer *printer, int32_t program, int32_t index,
                    pxf_pixel_mode mode);

/* ---- cells.c. A cell's corner is (column, row), and a pixel in it is (lane, u). ---- */

const char *pxf_border_code(pxf_border border);
/* Declares an array of that name and size for each of a tile's values. */
void pxf_declare_tile_channels(const pxf_printer *printer, int32_t index, const char *name,
                               const int32_t size[2]);
/* Declares and computes such arrays for a "leaf", which is a tile that reads no other. They start
 * at `first` past the cell's corner. */
void pxf_print_leaf(const pxf_printer *printer, int32_t index, const char *name,
                    const int32_t first[2], const int32_t size[2]);
/* Fills the windows of a cell of that program, and has `print` compute each of its pixels. */
typedef void pxf_pixel_printer(const pxf_printer *printer, int32_t program);
void pxf_print_cell(const pxf_printer *printer, int32_t program, pxf_pixel_printer *print);
/* The sample that an instruction of `program` reads, for a pixel of the cell. */
pxf_code pxf_tile_sample_code(const pxf_printer *printer, int32_t program,
                              const pxf_ir_instr *read);

/* ---- folds.c ---- */

/* The places in a loop at which its folds have code, in the order that they come. */
typedef enum pxf_fold_part {
    PXF_FOLD_DECLARE,
    PXF_FOLD_DECLARE_FOR_RUN,
    PXF_FOLD_RESTART,
    PXF_FOLD_OPEN_GUESS, /* of a rank that is found a bit at a time */
    PXF_FOLD_START_ROW,
    PXF_FOLD_ACCUMULATE,
    PXF_FOLD_END_ROW,
    PXF_FOLD_CHECK_USUAL,
    PXF_FOLD_CLOSE_GUESS,
    PXF_FOLD_TAKE_RANK,
    PXF_FOLD_TAKE_FROM_RUN,
} pxf_fold_part;

/* That part of each fold of loop `index`. */
void pxf_print_folds(const pxf_printer *printer, int32_t program, int32_t index,
                     pxf_pixel_mode mode, pxf_fold_part part);

/* ---- runs.c ---- */

/* How many rows a thread takes through the stage's long loops together. */
int32_t pxf_run_of(const pxf_stage *stage);
bool pxf_runs_take_together(const pxf_stage *stage, int32_t loop);
/* The load that gives a resize its first source row for each y, or PXF_IR_NONE. */
pxf_ir_value pxf_row_table(const pxf_stage *stage);
void pxf_declare_row_table(const pxf_printer *printer); /* as `table` */
void pxf_print_runs(const pxf_printer *printer);

/* ---- slide.c ---- */

/* The loop over a resize's rows whose samples a thread keeps as it goes down; or -1. */
int32_t pxf_sliding_loop(const pxf_stage *stage);
int32_t pxf_sliding_lanes(const pxf_stage *stage, int32_t index);
void pxf_print_sliding_walk(const pxf_printer *printer);

/* ---- stores.c ---- */

void pxf_declare_stored(const pxf_printer *printer, const char *rows);
/* Puts the values to be stored for pixel (lane, u) in the arrays of pxf_declare_stored. */
void pxf_print_stored(const pxf_printer *printer);
/* Stores row u, which starts at (x, y). */
void pxf_print_row_stores(const pxf_printer *printer);

/* ---- tables.c ---- */

pxf_tables pxf_tables_of(const pxf_stage *stage);
/* Declares the tables in shared memory, and fills them. */
void pxf_print_tables(const pxf_printer *printer);

/* ---- shape.c ---- */

pxf_kernel_shape pxf_shape_of_tiling(const pxf_stage *stage, const pxf_tiling *tiling);

/* Roughly the machine's instructions for one of the IR's. */
int32_t pxf_instr_work(const pxf_ir_instr *instr);
/* Roughly how many primitives a program is for one pixel, once its loops are unrolled. */
int32_t pxf_program_cost(const pxf_stage *stage, int32_t program);
#define PXF_MOST_UNROLLED 640 /* primitives; compile time grows faster than the code */

/* ---- results.c ---- */

/* Bytes of shared memory that histograms hold during the walk. The tiles follow them. */
int32_t pxf_bins_bytes(const pxf_stage *stage);
/* 8-byte words of shared memory in all. */
int32_t pxf_shared_words(const pxf_printer *printer);
void pxf_print_accumulator_sets(const pxf_printer *printer);
void pxf_print_results_start(const pxf_printer *printer);
/* `number` is code for which of this step's pixels it is; see device/sweep.h. */
void pxf_print_accumulation(const pxf_printer *printer, const char *number);
void pxf_print_results_flush(const pxf_printer *printer);

/* ---- selection.c: the parts of the above for histogram `index`, if it is a selection ---- */

void pxf_print_selection_start(const pxf_printer *printer, int32_t index);
/* `wanted`, `key` and `bins` are code. */
void pxf_print_selection_key(const pxf_printer *printer, int32_t index, const char *wanted,
                             const char *key);
void pxf_print_selection_flush(const pxf_printer *printer, int32_t index);
void pxf_print_selection_result(const pxf_printer *printer, int32_t index, const char *bins);

/* ---- writes.c ---- */

void pxf_print_indexed_writes(const pxf_printer *printer);

/* ---- walk.c, tiles.c, finish.c and drawing.c ---- */

void pxf_print_finish(const pxf_printer *printer);
/* How many sums the kernel merges all at once, or 0; see device/sums.h. */
int32_t pxf_transposed_sums(const pxf_stage *stage, const pxf_kernel_target *target);
void pxf_print_walk(const pxf_printer *printer);
void pxf_print_tiled_walk(const pxf_printer *printer);
void pxf_print_drawing(const pxf_printer *printer);

#endif
