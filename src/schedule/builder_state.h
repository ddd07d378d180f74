/* The inside of a draft, which extract.c fills and draft.c makes a stage of. */
#ifndef PXF_SCHEDULE_BUILDER_STATE_H
#define PXF_SCHEDULE_BUILDER_STATE_H

#include "schedule/builder.h"

#define MAIN (-1) /* the stage's own program, as opposed to a sampler's */

/* A value as seen from one program: at its pixel or else at (x, y), which are two of its values,
 * and then moved. */
typedef struct place {
    pxf_ir_value value;
    int32_t program;
    pxf_ir_value x, y;
    pxf_move move;
} place;

typedef struct copy {
    place from;
    pxf_ir_value value;
} copy;

typedef struct builder_instr {
    int32_t program;
    pxf_ir_instr instr;
} builder_instr;

typedef struct builder_sampler {
    int32_t filter;
    pxf_move move;
    pxf_sampler sampler; /* with counts, but no arrays yet */
} builder_sampler;

/* A value of a sampler's program that the sampler filters. */
typedef struct builder_tap {
    int32_t sampler, channel;
    pxf_ir_value value;
} builder_tap;

struct pxf_builder {
    pxf_scheduler *scheduler;
    int32_t level, main_count;
    pxf_size size;
    PXF_VECTOR(copy) copies;
    PXF_VECTOR(pxf_binding) bindings;
    pxf_index copy_index, binding_index;
    PXF_VECTOR(builder_instr) code;
    PXF_VECTOR(builder_sampler) samplers;
    PXF_VECTOR(builder_tap) taps;
    PXF_VECTOR(int32_t) params;
    PXF_VECTOR(pxf_ir_number) numbers; /* one for each param */
    PXF_VECTOR(pxf_ir_value) pending;  /* the stack of extract_uniform */
    PXF_VECTOR(pxf_store) stores;
    PXF_VECTOR(pxf_reduction) reductions;
    PXF_VECTOR(pxf_histogram_pass) histograms;
    pxf_drawing drawing;
    int32_t rects; /* -1 if there is no drawing */
};

/* Passes on an index, and notes a failure if it is negative. */
int32_t pxf_builder_checked(pxf_builder *builder, int32_t index);

/* These give the index of a view, and add it if it is new. A `buffer` of -1 gives -1. */
int32_t pxf_builder_bind(pxf_builder *builder, pxf_binding binding);
int32_t pxf_builder_view(pxf_builder *builder, int32_t buffer, pxf_move move, pxf_access access);
int32_t pxf_builder_uniform_view(pxf_builder *builder, int32_t buffer);

int32_t pxf_builder_param(pxf_builder *builder, int32_t ir_param, int64_t number);

#endif
