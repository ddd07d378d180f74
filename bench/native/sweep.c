/* The loop that the sweep times as "from C": it rebinds each pipeline and runs it.
 * It is handed the library's functions and pointers to its images, so it works with any build,
 * whatever the size of a pxf_image there. sweep/from_c.py is the only caller. */
#include "pixfuse/pipeline.h"

typedef struct step {
    pxf_pipeline *pipeline;
    const pxf_value *values;        /* the inputs and the output: `count` of them */
    const pxf_image *const *images; /* `count` for each slot */
    int count;
} step;

typedef struct loop {
    void (*bind)(pxf_value value, const pxf_image *image);
    pxf_status (*run)(pxf_pipeline *pipeline, pxf_stream stream);
    pxf_stream stream;
    const step *steps; /* one if the chain is fused */
    int step_count, slots, next_slot;
} loop;

PXF_API size_t pxf_bench_image_size(void)
{
    return sizeof(pxf_image);
}

PXF_API pxf_status pxf_bench_sweep_run(loop *l, int calls)
{
    for (int call = 0; call < calls; call++) {
        for (const step *s = l->steps; s < l->steps + l->step_count; s++) {
            for (int i = 0; i < s->count; i++)
                l->bind(s->values[i], s->images[l->next_slot * s->count + i]);
            pxf_status status = l->run(s->pipeline, l->stream);
            if (status != PXF_OK)
                return status;
        }
        l->next_slot = (l->next_slot + 1) % l->slots;
    }
    return PXF_OK;
}
