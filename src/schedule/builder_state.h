/* The inside of a stage builder, which its files share:
 *   builder.c    keeps its lists of views, params, loops and instructions
 *   extract.c    copies values from the IR graph, with all that they need
 *   positions.c  moves positions through reads and slices
 *   loads.c      turns positions into loads
 *   tiles.c      puts values in tiles, and works out how large those are
 *   sinks.c      adds stores, results and drawings
 *   finish.c     makes a stage of it all
 * An instruction is numbered across all programs until then. Structs that are looked up have no
 * padding in their keys. */
#ifndef PXF_SCHEDULE_BUILDER_STATE_H
#define PXF_SCHEDULE_BUILDER_STATE_H

#include "schedule/builder.h"

/* A position along one axis, kept symbolic for as long as it is affine:
 *     sign * (what it follows * step + tap) + offset + hop * the tap of `hop_loop`
 * In a load, the sign, the offset and the hop go into the view, so that no kernel depends on
 * them. */
typedef struct pxf_position_term {
    pxf_follow follows;
    pxf_ir_value operand; /* an instruction, if that is what it follows; else PXF_IR_NONE */
    int32_t step;
    pxf_tap tap;
    int32_t loop; /* whose tap that is, or -1 */
    int32_t sign, offset;
    int32_t hop, hop_loop; /* 0 and -1 if there is none */
    int32_t index;         /* the uniform view of the index that it follows, or -1 */
} pxf_position_term;

/* Whether a term is that coordinate of the pixel, but for its sign and its offset. */
static inline bool pxf_term_is_coordinate(const pxf_position_term *term, int axis)
{
    return term->follows == (pxf_follow)axis && term->step == 1 && !term->tap && !term->hop;
}

/* A use site: a value of the IR graph, with the program, position and loop in which a consumer
 * wants it. Inlining makes one value into different instructions at different sites. */
typedef struct pxf_use_site {
    pxf_ir_value value;
    int32_t program; /* a tile, or PXF_ROOT */
    pxf_position_term at[PXF_AXES];
    int32_t loop;   /* that gives a fold's body its taps, or -1 */
    int32_t branch; /* the loop of the branch that it is computed in, or -1 */
} pxf_use_site;

/* The instruction that was made for a site. */
typedef struct pxf_extracted {
    pxf_use_site site;
    pxf_ir_value instr;
} pxf_extracted;

/* These three become a pxf_ir_instr, a pxf_tap_loop and a pxf_tile; see ir/stage.h. */
typedef struct pxf_built_instr {
    pxf_ir_number constant;
    pxf_ir_op op;
    pxf_type type;
    pxf_ir_value args[3];
    int32_t index, channel, map, loop, program;
    const char *origin;  /* from here on, members are not part of the key */
    pxf_ir_value number; /* within its program */
    bool uniform, by_tap_alone, exact;
} pxf_built_instr;

/* Folds share a loop if they have the same taps at the same position, and neither needs the other.
 */
typedef struct pxf_built_loop {
    int32_t program, taps[2], parent;
    pxf_ir_value unless, count;
    pxf_position_term at[PXF_AXES];
    int32_t depth;        /* see pxf_value_note.loop_depth */
    int32_t guessed_bits; /* see pxf_tap_loop */
    pxf_guard guard;      /* of a branch that whole images skip */
    int32_t outer_branch; /* the branch around such a branch, or -1 */
} pxf_built_loop;

typedef struct pxf_built_tile {
    int32_t anchor, size[2];
    pxf_position_term planes[2]; /* where its values are, along the batch and the channels */
    pxf_axis_map map[2];
    pxf_ir_value operand; /* the table that a separable map follows */
    int32_t loop;         /* the loop at whose taps a streamed tile is read */
    int32_t branch;       /* the branch that reads it, so that skipping that skips the tile */
    int32_t depth;        /* it reads only tiles of less depth */
    int32_t is_stencil;   /* its map is a translation, and its readers reach around that */

    int32_t reach[2], extent[2]; /* from here on, members are not part of the key */
    int32_t size_views[2];
    pxf_border border; /* reads that have none can share a tile that has any */
    int32_t instr_count, value_count, pixel_bytes;
    int32_t work; /* of its program, for one pixel */
    bool in_registers;
    int32_t number; /* in the stage */
} pxf_built_tile;

/* One value in a tile. */
typedef struct pxf_tile_slot {
    int32_t tile, channel;
    pxf_ir_value value, fill; /* in the IR graph */
    pxf_tile_value instrs;
} pxf_tile_slot;

/* A program reads a stencil's tile up to `reach` from its own pixel. */
typedef struct pxf_tile_read {
    int32_t reader, tile, reach[2];
} pxf_tile_read;

struct pxf_builder {
    pxf_scheduler *scheduler;
    int32_t level, root_count;
    int32_t row_growth; /* see pxf_stage */
    bool crosses_rows;  /* likewise */
    bool has_tiles;     /* it may use them */
    pxf_code_size size;
    int32_t light_cost; /* of code that is uniform, or that whole images skip; it counts for less */
    PXF_VECTOR(pxf_extracted) extracted;
    PXF_VECTOR(pxf_built_instr) code;
    PXF_VECTOR(pxf_binding) bindings;
    pxf_index extracted_index, code_index, binding_index;
    PXF_VECTOR(pxf_stage_map) maps;
    PXF_VECTOR(pxf_built_loop) loops;
    PXF_VECTOR(pxf_built_tile) tiles;
    PXF_VECTOR(pxf_tile_slot) slots;
    PXF_VECTOR(pxf_tile_read) tile_reads;
    PXF_VECTOR(pxf_param_source) params;
    PXF_VECTOR(pxf_ir_number) numbers; /* one for each param */
    PXF_VECTOR(pxf_ir_value) pending;  /* the stack of extract_uniform */
    PXF_VECTOR(pxf_store) stores;
    PXF_VECTOR(pxf_reduction) reductions;
    PXF_VECTOR(pxf_histogram_pass) histograms;
    PXF_VECTOR(pxf_indexed_write) writes;
    pxf_drawing drawing;
    int32_t rects; /* -1 if there is no drawing */
};

static inline const pxf_ir_node *pxf_site_node(const pxf_builder *builder, const pxf_use_site *site)
{
    return &builder->scheduler->ir->values.items[site->value];
}

/* The index of the item whose first `key_size` bytes are those of `key`, or -1. For short lists. */
#define PXF_SEARCH(vector, key, key_size) \
    pxf_search((vector).items, (vector).count, sizeof(*(vector).items), key, key_size)
int32_t pxf_search(const void *items, int32_t count, size_t size, const void *key, size_t key_size);

/* ---- builder.c ---- */

/* Passes on an index, and notes a failure if it is negative. */
int32_t pxf_builder_checked(pxf_builder *builder, int32_t index);

/* These give the index of a view, and add it if it is new. A `buffer` of -1 gives -1. */
int32_t pxf_builder_bind(pxf_builder *builder, pxf_binding binding);
int32_t pxf_builder_view(pxf_builder *builder, int32_t buffer, pxf_access access);
int32_t pxf_builder_uniform_view(pxf_builder *builder, int32_t buffer);

/* One of the IR graph's params, or with a negative `ir_param`, a number of the scheduler's own. */
int32_t pxf_builder_param(pxf_builder *builder, int32_t ir_param, int64_t number);

/* The index of a map or of a loop. It is added if it is new. */
int32_t pxf_builder_map(pxf_builder *builder, pxf_stage_map map);
int32_t pxf_builder_loop(pxf_builder *builder, pxf_built_loop loop);

/* Of two loops that are one inside the other, the inner, which was made later. Either may be -1. */
static inline int32_t pxf_inner_loop(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* The loop if it is one of the program's, or else -1. A tile with layers depends on a loop of the
 * program that reads it, but has no such loop in its own program. */
static inline int32_t pxf_own_loop(const pxf_builder *builder, int32_t program, int32_t loop)
{
    return loop >= 0 && !builder->scheduler->failed && builder->loops.items[loop].program == program
               ? loop
               : -1;
}

/* Whether whole images skip a branch, which may be -1. */
static inline bool pxf_branch_is_guarded(const pxf_builder *builder, int32_t branch)
{
    return branch >= 0 && !builder->scheduler->failed &&
           builder->loops.items[branch].guard != PXF_UNGUARDED;
}

/* An instruction with those operands, for the caller to complete. */
pxf_built_instr pxf_builder_instr(pxf_ir_op op, pxf_type type, pxf_ir_value a, pxf_ir_value b);

/* Adds an instruction to the site's program, or finds its equal. It goes into the outermost loop
 * that it can: one that has its operands, its taps, the site's branch and `instr.loop`. */
pxf_ir_value pxf_builder_emit(pxf_builder *builder, const pxf_use_site *site,
                              pxf_built_instr instr);

/* ---- extract.c ---- */

pxf_ir_value pxf_extract(pxf_builder *builder, pxf_use_site site);

/* If the node converts to or from bf16, this makes its instruction the call that does so. */
void pxf_convert_bf16_by_call(const pxf_ir_graph *ir, const pxf_ir_node *node,
                              pxf_built_instr *instr);

/* ---- positions.c ---- */

/* A value at each pixel of a program. */
pxf_use_site pxf_site_at_pixel(pxf_ir_value value, int32_t program);

/* The same in the planes that those two terms give. */
pxf_use_site pxf_site_in_planes(pxf_ir_value value, int32_t program,
                                const pxf_position_term planes[2]);

/* Drops the parts of a site that its value does not depend on, so that more sites are equal. */
pxf_use_site pxf_site_reduced(const pxf_ir_node *node, pxf_use_site site);

/* Whether the site is each pixel of its program, moved by a constant, in one plane. */
bool pxf_site_is_translation(const pxf_use_site *site);

/* The innermost loop that anything at the site may depend on. */
int32_t pxf_site_loop(const pxf_builder *builder, const pxf_use_site *site);

/* The site's position along an axis, as an i32. */
pxf_ir_value pxf_site_coordinate(pxf_builder *builder, const pxf_use_site *site, int axis);

/* The part of that which a gather takes as its operand: what the term follows, times its step. */
pxf_ir_value pxf_site_base(pxf_builder *builder, const pxf_use_site *site, int axis);

/* The site of the operand of the read at `site`. It is always inside the source. If the read has a
 * constant border, *outside is a bool that is true where the position had to be clamped. Otherwise
 * *outside is PXF_IR_NONE. */
pxf_use_site pxf_site_through(pxf_builder *builder, const pxf_use_site *site,
                              pxf_ir_value *outside);

/* Where a slice at `site` wants its operand. */
pxf_use_site pxf_site_through_slice(pxf_builder *builder, const pxf_use_site *site);

/* ---- loads.c ---- */

/* A channel of a buffer, at the site's position. */
pxf_ir_value pxf_site_load(pxf_builder *builder, const pxf_use_site *site, int32_t buffer,
                           int32_t channel);

/* The uniform view of a mixed length, for the image that the term gives; -1 if it is not mixed. */
int32_t pxf_length_view(pxf_builder *builder, int32_t length, const pxf_position_term *image);

/* ---- tiles.c ---- */

/* These give PXF_IR_NONE where a tile cannot serve. The first is for a read whose operand the
 * scheduler put in a tile, and the second for such an operand at the reader's own pixel. */
pxf_ir_value pxf_read_from_tile(pxf_builder *builder, const pxf_use_site *site);
pxf_ir_value pxf_centre_from_tile(pxf_builder *builder, const pxf_use_site *site);

/* Sets each tile's `reach` and `extent`, and gives the bytes that they take at the least. */
int64_t pxf_measure_tiles(pxf_builder *builder);

#endif
