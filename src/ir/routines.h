/* Routines: functions of one to three samples that are too long to spell as primitives.
 *
 * Each is written once, in portable/, in the C that the host compiler, NVRTC and OpenCL all
 * accept, so all three give the same bits. A back end expands these lists, and needs no change for
 * a new row. A row is: name, file, result type, argument types. */
#ifndef PXF_IR_ROUTINES_H
#define PXF_IR_ROUTINES_H

#include "ir/ir.h"

#define PXF_ROUTINES_1(X)                       \
    X(exp_f32, transcendental, f32, f32)        \
    X(exp_f64, transcendental, f64, f64)        \
    X(log_f32, transcendental, f32, f32)        \
    X(log_f64, transcendental, f64, f64)        \
    X(tanh_f32, transcendental, f32, f32)       \
    X(tanh_f64, transcendental, f64, f64)       \
    X(sin_f32, trigonometry, f32, f32)          \
    X(sin_f64, trigonometry, f64, f64)          \
    X(cos_f32, trigonometry, f32, f32)          \
    X(cos_f64, trigonometry, f64, f64)          \
    X(bf16_to_f32, bf16, f32, u16)              \
    X(f32_to_bf16, bf16, u16, f32)              \
    X(normal_of_bits, transcendental, f32, i32) \
    X(inverse_u16, division, u16, u16)          \
    X(round_to_odd, exact, f32, f64)

#define PXF_ROUTINES_2(X)                             \
    X(pow_f32, transcendental, f32, f32, f32)         \
    X(pow_f64, transcendental, f64, f64, f64)         \
    X(atan2_f32, trigonometry, f32, f32, f32)         \
    X(atan2_f64, trigonometry, f64, f64, f64)         \
    X(hypot_f32, trigonometry, f32, f32, f32)         \
    X(hypot_f64, trigonometry, f64, f64, f64)         \
    X(floor_div_f32, division, f32, f32, f32)         \
    X(floor_div_f64, division, f64, f64, f64)         \
    X(floor_div_i64, division, i64, i64, i64)         \
    X(mod_f32, division, f32, f32, f32)               \
    X(mod_f64, division, f64, f64, f64)               \
    X(mod_i64, division, i64, i64, i64)               \
    X(quotient_u8, division, u8, u8, u16)             \
    X(left_weight_f32, interpolation, f32, f32, i32)  \
    X(left_weight_f64, interpolation, f64, f64, i32)  \
    X(right_weight_f32, interpolation, f32, f32, i32) \
    X(right_weight_f64, interpolation, f64, f64, i32) \
    X(cubic_weight_f32, interpolation, f32, f32, i32) \
    X(cubic_weight_f64, interpolation, f64, f64, i32) \
    X(better_root, exact, f64, f64, f64)              \
    X(add_saturated, exact, i64, i64, i64)            \
    X(sub_saturated, exact, i64, i64, i64)            \
    X(mul_saturated, exact, i64, i64, i64)            \
    X(brightness_to_integer, exact, i64, f64, i32)

#define PXF_ROUTINES_3(X)                                    \
    X(brightness_to_real, exact, f64, i64, i32, i32)         \
    X(brightness_rescale, exact, i64, i64, i32, i32)         \
    X(quotient_u16, division, u16, u16, u16, u16)            \
    X(border_position, border, i32, i32, i32, i32)           \
    X(floor_within_f32, interpolation, i32, f32, i32, i32)   \
    X(floor_within_f64, interpolation, i32, f64, i32, i32)   \
    X(nearest_within_f32, interpolation, i32, f32, i32, i32) \
    X(nearest_within_f64, interpolation, i32, f64, i32, i32) \
    X(replicated_f32, interpolation, f32, f32, f32, f32)     \
    X(replicated_f64, interpolation, f64, f64, f64, f64)     \
    X(mirrored_f32, interpolation, f32, f32, f32, f32)       \
    X(mirrored_f64, interpolation, f64, f64, f64, f64)       \
    X(falloff_f32, falloff, f32, f32, f32, f32)              \
    X(falloff_f64, falloff, f64, f64, f64, f64)              \
    X(threefry, random, i32, i32, i32, i32)                  \
    X(luma_u8, exact, u8, u8, u8, u8)                        \
    X(luma_u16, exact, u16, u16, u16, u16)                   \
    X(luma_i64, exact, i64, i64, i64, i64)

#define PXF_ROUTINES(X) PXF_ROUTINES_1(X) PXF_ROUTINES_2(X) PXF_ROUTINES_3(X)

/* These also have a quicker form for "ordinary" arguments, which need no special cases; see
 * portable/transcendental.h. */
#define PXF_ORDINARY_ROUTINES(X) X(exp_f32) X(log_f32) X(pow_f32) X(floor_div_f32) X(mod_f32)

#define PXF_ROUTINE_ID(name, ...) PXF_ROUTINE_##name,
typedef enum pxf_routine { PXF_ROUTINES(PXF_ROUTINE_ID) PXF_ROUTINE_COUNT } pxf_routine;

typedef struct pxf_routine_info {
    const char *name;
    const char *file; /* in portable/, less the ".h" */
    pxf_type result;
} pxf_routine_info;

extern const pxf_routine_info pxf_routines[PXF_ROUTINE_COUNT];

/* Whether it takes only a few instructions. */
bool pxf_routine_is_short(pxf_routine routine);

bool pxf_routine_has_ordinary_form(pxf_routine routine);

/* Fillers: functions that write a small table from uniform f64s, such as the weights of a resize.
 * They are written once as well. A call does one `part` of the work, and the table's rows are
 * `pitch` bytes apart. A row here is: name, file. */
#define PXF_FILLERS(X)              \
    X(fill_tap_count, resampling)   \
    X(fill_first_taps, resampling)  \
    X(fill_weights_f32, resampling) \
    X(fill_weights_f64, resampling) \
    X(fill_warp, transforms)        \
    X(fill_rotation, transforms)

#define PXF_FILLER_ID(name, ...) PXF_FILLER_##name,
typedef enum pxf_filler { PXF_FILLERS(PXF_FILLER_ID) PXF_FILLER_COUNT } pxf_filler;

typedef struct pxf_filler_info {
    const char *name, *file;
    void (*fill)(const double *operands, char *table, int64_t pitch, int32_t part, int32_t parts);
} pxf_filler_info;

extern const pxf_filler_info pxf_fillers[PXF_FILLER_COUNT];

/* The routine that does PXF_IR_ADD, SUB or MUL on i64, and saturates. */
static inline pxf_routine pxf_saturating_routine(pxf_ir_op op)
{
    return op == PXF_IR_ADD   ? PXF_ROUTINE_add_saturated
           : op == PXF_IR_SUB ? PXF_ROUTINE_sub_saturated
                              : PXF_ROUTINE_mul_saturated;
}

#endif
