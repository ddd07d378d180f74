/* The intermediate representation (IR): a few dozen typed primitives on single samples. A sample is
 * one channel of one pixel.
 *
 * Operations lower to these, and back ends know nothing else. Each primitive has exactly one right
 * answer, which is why images are bit-identical everywhere. Floats follow IEEE 754 with ties to
 * even, and keep their denormals. They are never contracted: a lowering that wants a fused
 * multiply-add asks for it. The sign and payload of a NaN are unspecified.
 *
 * A bool is 0 or 1. An f16 or a bf16 is only loaded, read, selected, stored, bit-cast and converted
 * to and from f32.
 *
 * Below, a, b and c are an instruction's operands, which have the type of the result unless a line
 * says otherwise. Words in backquotes are other members of pxf_ir_instr. `views`, `params`, `tiles`
 * and `loops` are arrays of its stage; see ir/stage.h. */
#ifndef PXF_IR_IR_H
#define PXF_IR_IR_H

#include "pixfuse/image.h"

typedef enum pxf_ir_op {
    /* Sources. */
    PXF_IR_CONST, /* `constant` */
    PXF_IR_PARAM, /* params[index]: an i64, an f64, or in a stage the bits of an f32 */
    PXF_IR_LOAD,  /* `channel` of views[index]: at this pixel, or where an affine `map` says */
    PXF_IR_COORD, /* the pxf_coord `index` of this sample, as an i32 */

    /* Integers, which wrap, and floats. */
    PXF_IR_ADD,
    PXF_IR_SUB,
    PXF_IR_MUL,
    PXF_IR_MIN, /* a NaN operand gives NaN, and -0 is below +0 */
    PXF_IR_MAX,

    /* Floats only. */
    PXF_IR_DIV,
    PXF_IR_NEG,
    PXF_IR_ABS,
    PXF_IR_SQRT,
    PXF_IR_FLOOR,
    PXF_IR_CEIL,
    PXF_IR_ROUND, /* ties to even */
    PXF_IR_FMA,   /* a * b + c, rounded once */

    /* Integers only; the first three take bools too. */
    PXF_IR_AND,
    PXF_IR_OR,
    PXF_IR_XOR,
    PXF_IR_SHL,     /* b is uniform, and from 0 to one less than the type's bits */
    PXF_IR_SHR,     /* likewise; keeps the sign of a signed type */
    PXF_IR_ADD_SAT, /* of 8 or 16 bits; it saturates instead of wrapping */
    PXF_IR_SUB_SAT, /* likewise */
    PXF_IR_ABSDIFF, /* |a - b|, in the unsigned type of their size; for i64 it wraps */

    /* These give a bool, from integers or floats of one type. */
    PXF_IR_LT,
    PXF_IR_LE,
    PXF_IR_EQ,
    PXF_IR_NE,
    PXF_IR_WITHIN, /* b <= a && a <= c */

    PXF_IR_SELECT, /* a ? b : c, where a is a bool; b and c may be bools too */

    /* From any other type; never to bool. Integer to integer wraps. Float to integer rounds ties to
     * even and saturates, and NaN gives 0. To a float it rounds once. */
    PXF_IR_CONVERT,
    PXF_IR_BITCAST, /* between a float and an integer of its size */
    PXF_IR_CALL,    /* routine `index` of ir/routines.h */

    /* These three depend on other pixels; see ir/read.h. */
    /* a at the position that an index map gives. b is the fill of a constant border, or else b and
     * c are the positions that the map follows. */
    PXF_IR_READ,
    /* a at another position along one axis, the pxf_coord `channel`; see pxf_slice_map. */
    PXF_IR_SLICE,
    /* a, combined over the taps of a loop. b is the weight of a sum, or a rank. c is the number of
     * taps, if that differs from image to image. */
    PXF_IR_FOLD,
    /* a ? b : c, where a is usually true, so that a device may skip the work for c. If `index` is
     * PXF_BRANCH_SHORTCUT, b is only a quicker way to the same bits, and a device may compute c
     * alone. */
    PXF_IR_BRANCH,

    /* In a stage, the scheduler has turned each read into a load or into one of these. */
    PXF_IR_LOOKUP, /* `channel` of views[index], at x = a, a u8 or u16; y is 0 */
    PXF_IR_GATHER, /* likewise at (a, b), two i32s, plus the taps of `map` if there is one */
    PXF_IR_TILE,   /* value `channel` of tiles[index], where `map` says; it may follow a */
    PXF_IR_TAP,    /* the pxf_tap `channel` of loops[index], as an i32 */
} pxf_ir_op;

enum { PXF_BRANCH_SHORTCUT = 1 };

/* The axes. One channel of one image is a plane, so the last two say which plane a sample is in. */
typedef enum pxf_coord { PXF_COORD_X, PXF_COORD_Y, PXF_COORD_IMAGE, PXF_COORD_CHANNEL } pxf_coord;
enum { PXF_AXES = 4 };

/* Up to PXF_FEW_CHANNELS channels are "unrolled": each is a value of its own. More are "looped":
 * they are one value, which has the channel as a coordinate. So one of these two functions gives
 * `channels`, and the other gives 1. */
static inline int32_t pxf_unrolled_channels(int32_t channels)
{
    return channels > PXF_FEW_CHANNELS ? 1 : channels;
}

static inline int32_t pxf_looped_channels(int32_t channels)
{
    return channels > PXF_FEW_CHANNELS ? channels : 1;
}

/* Integers and bools are held in `i`; floats of any width, exactly, in `f`. */
typedef union pxf_ir_number {
    int64_t i;
    double f;
} pxf_ir_number;

/* Whether a width or a height differs from image to image; see ir/lengths.h. */
static inline bool pxf_is_mixed(int32_t length)
{
    return length < 0;
}

/* A width or height to estimate costs with. A plan must not depend on mixed sizes, so those count
 * as a fixed guess. */
static inline double pxf_typical(int32_t length)
{
    return pxf_is_mixed(length) ? 512 : length;
}

/* The domain of a value. A uniform value, which is the same at every pixel of a plane, has a width
 * and height of 0. */
typedef struct pxf_grid {
    int32_t width, height, batch;
    int32_t channels; /* the number of looped channels, or 1 */
} pxf_grid;

static inline pxf_grid pxf_grid_of(pxf_shape shape)
{
    return (pxf_grid){shape.width, shape.height, shape.batch, pxf_looped_channels(shape.channels)};
}

static inline bool pxf_grid_is_mixed(pxf_grid grid)
{
    return pxf_is_mixed(grid.width) || pxf_is_mixed(grid.height);
}

static inline bool pxf_shape_is_mixed(pxf_shape shape)
{
    return pxf_grid_is_mixed(pxf_grid_of(shape));
}

static inline int32_t *pxf_shape_side(pxf_shape *shape, int axis)
{
    int32_t *const sides[] = {&shape->width, &shape->height, &shape->batch, &shape->channels};
    return sides[axis];
}

static inline int32_t *pxf_grid_side(pxf_grid *grid, int axis)
{
    int32_t *const sides[] = {&grid->width, &grid->height, &grid->batch, &grid->channels};
    return sides[axis];
}

/* A value is the index of the instruction or node that computes it, as in SSA form. */
typedef int32_t pxf_ir_value;
#define PXF_IR_NONE (-1)

/* How a fold combines its taps. */
typedef enum pxf_combiner {
    /* Each row of taps is summed from the left, starting at -0, and the rows' sums are added from
     * the top. A single column is summed as one row would be. A sample that has a weight is added
     * by a fused multiply-add. */
    PXF_COMBINE_SUM,
    PXF_COMBINE_MIN,    /* as PXF_IR_MIN has it */
    PXF_COMBINE_MAX,    /* likewise */
    PXF_COMBINE_RANK,   /* the integer at a rank, counted from 0 at the least */
    PXF_COMBINE_ARGMAX, /* as an i32, the first tap along x of the greatest finite f32; or -1 */
    PXF_COMBINE_ONLY,   /* in a stage: the value that leaves an `if`; see pxf_tap_loop */
} pxf_combiner;

/* One primitive in the program of a stage. */
typedef struct pxf_ir_instr {
    pxf_ir_op op;
    pxf_type type;
    pxf_ir_value args[3]; /* a, b and c: earlier instructions, then PXF_IR_NONE */
    int32_t index;        /* of a param, view, tile, loop or routine, as the primitive says */
    union {
        int32_t channel;
        pxf_combiner combiner; /* of a fold */
    };
    int32_t map;       /* in the stage's maps, or -1 */
    int32_t loop;      /* the innermost of the stage's loops that it is in, or -1 */
    bool uniform;      /* the same at every pixel of a plane, though not from plane to plane */
    bool by_tap_alone; /* the same at every pixel, though it may vary by tap, like a weight */
    bool exact; /* it is known never to wrap, so a register wider than its type needs no mask */
    pxf_ir_number constant;
    const char *origin; /* the operation that it comes from, for people who read the result */
} pxf_ir_instr;

/* Straight-line code with no dead instructions. Any of them may be uniform, and so may all. */
typedef struct pxf_ir_program {
    pxf_ir_instr *code;
    pxf_ir_value *order; /* the order of evaluation, in which each loop is one range */
    int32_t count;
} pxf_ir_program;

/* "add", "within" and so on. */
const char *pxf_ir_op_name(pxf_ir_op op);

/* Whether its two operands can change places. */
bool pxf_ir_op_commutes(pxf_ir_op op);

/* Splits an i32 of the form base + constant: gives the base, and sets *offset to the constant. */
pxf_ir_value pxf_split_offset(const pxf_ir_program *program, pxf_ir_value value, int64_t *offset);

/* Whether a is b plus that constant. */
bool pxf_is_offset_by(const pxf_ir_program *program, pxf_ir_value a, pxf_ir_value b, int64_t by);

bool pxf_ir_program_has(const pxf_ir_program *program, pxf_ir_op op);

#endif
