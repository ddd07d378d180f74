/* Choosing how much a thread takes at once: enough to keep memory busy, and no more, since the code
 * is unrolled that many times. */
#include "kernel/printer.h"

#define BYTES_IN_FLIGHT 64 /* for each thread */
#define MOST_UNROLLED 640  /* primitives; compile time grows faster than the code */

/* The fewest pixels whose bytes are a multiple of `unit`. */
static int32_t pixels_to_fill(int32_t unit, int32_t bytes)
{
    int32_t pixels = 1;
    while (pixels * bytes % unit != 0)
        pixels *= 2;
    return pixels;
}

static int32_t program_cost(const pxf_ir_program *program)
{
    int32_t cost = 0;
    for (int32_t i = 0; i < program->count; i++)
        cost += program->code[i].uniform ? 0 : program->code[i].op == PXF_IR_CALL ? 4 : 1;
    return cost;
}

/* Of one sample. A selection also works out its digit, and a list searches for its slot. */
static int32_t counting_cost(const pxf_histogram_pass *pass)
{
    if (pass->selection.count == 0 || pass->selection.key_bits == 8)
        return 2;
    return pass->selection.count > 1 && pass->previous >= 0 ? 40 : 5;
}

static int32_t pixel_cost(const pxf_stage *stage)
{
    int32_t cost = 1 + stage->store_count + program_cost(&stage->program);
    for (int32_t i = 0; i < stage->sampler_count; i++) {
        const pxf_sampler *sampler = &stage->samplers[i];
        if (sampler->window == PXF_WINDOW_BILATERAL || sampler->x.count > PXF_MOST_UNROLLED_TAPS ||
            sampler->y.count > PXF_MOST_UNROLLED_TAPS)
            return MOST_UNROLLED;
        cost += sampler->x.count * sampler->y.count *
                (program_cost(&sampler->program) + 2 * sampler->value_count);
    }
    for (int32_t i = 0; i < stage->reduction_count; i++)
        cost += stage->reductions[i].input.count * 2 *
                __builtin_popcount(stage->reductions[i].accumulators);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        cost += stage->histograms[i].input.count * counting_cost(&stage->histograms[i]);
    return cost;
}

/* Of pixels, as opposed to the uniform rows of a list. */
static int32_t gather_count(const pxf_ir_program *program)
{
    int32_t count = 0;
    for (int32_t i = 0; i < program->count; i++)
        count += program->code[i].op == PXF_IR_GATHER && !program->code[i].uniform;
    return count;
}

/* Words need samples side by side. Loads can be shifted into place, but stores cannot. Taps and
 * gathers coalesce only if neighbouring threads have neighbouring pixels. */
static bool moves_in_words(const pxf_stage *stage)
{
    for (int32_t v = 0; v < stage->view_count; v++) {
        pxf_view_role role = pxf_view_role_of(stage, v);
        if (role <= PXF_ROLE_OUT && (stage->views[v].layout == PXF_VIEW_STRIDED ||
                                     (role == PXF_ROLE_OUT && !stage->views[v].aligned)))
            return false;
    }
    return stage->sampler_count == 0 && gather_count(&stage->program) == 0;
}

pxf_kernel_shape pxf_kernel_shape_of(const pxf_stage *stage)
{
    if (stage->drawing)
        return (pxf_kernel_shape){.lanes = 1, .unroll = 1};

    pxf_kernel_shape shape = {.words = moves_in_words(stage), .lanes = 1, .unroll = 1};
    int32_t fewest = 1, widest = 1, cost = pixel_cost(stage);
    int32_t gathers = gather_count(&stage->program);
    shape.gathers = gathers > 0 && stage->sampler_count == 0;
    int32_t loaded = 4 * (gathers < 6 ? gathers : 6); /* more are taps, which share their lines */
    for (int32_t i = 0; i < stage->sampler_count; i++)
        loaded +=
            pxf_sampler_picks(&stage->samplers[i]) ? 16 : 32; /* as measured, not as counted */
    for (int32_t v = 0; v < stage->view_count; v++) {
        const pxf_view *view = &stage->views[v];
        pxf_view_role role = pxf_view_role_of(stage, v);
        if (role > PXF_ROLE_OUT)
            continue;
        int32_t bytes = pxf_pixel_bytes(view), needs = pixels_to_fill(4, bytes);
        fewest = needs > fewest ? needs : fewest;
        widest = bytes > widest ? bytes : widest;
        loaded += role == PXF_ROLE_IN ? bytes * pxf_planes_of(view) : 0;
        shape.margin |= shape.words && !view->aligned && pxf_type_size(view->type) < 4;
    }
    if (shape.words) {
        shape.lanes = pixels_to_fill(16, widest);
        while (shape.lanes > fewest && shape.lanes * cost > MOST_UNROLLED)
            shape.lanes /= 2;
        shape.lanes = fewest > shape.lanes ? fewest : shape.lanes;
        shape.lanes *=
            shape.lanes == 1 && shape.margin ? 2 : 1; /* with one lane there is no edge */
    }
    while (shape.unroll < (shape.words ? 4 : 8) &&
           shape.unroll * shape.lanes * loaded < BYTES_IN_FLIGHT &&
           2 * shape.unroll * shape.lanes * cost <= MOST_UNROLLED)
        shape.unroll *= 2;
    return shape;
}
