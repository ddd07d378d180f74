/* The table of operations: the rows from the files of this folder, in the order of the manual. */
#include <stdatomic.h>
#include <string.h>

#include "base/index.h"
#include "ops/row.h"

static const pxf_op *const sections[] = {
    pxf_arithmetic_ops, pxf_elementary_ops, pxf_logic_ops,       pxf_type_ops,
    pxf_replace_ops,    pxf_lut_ops,        pxf_channel_ops,     pxf_colour_ops,
    pxf_colormap_ops,   pxf_yuv_ops,        pxf_demosaic_ops,    pxf_vector_ops,
    pxf_geometry_ops,   pxf_slice_ops,      pxf_border_ops,      pxf_stack_ops,
    pxf_batch_ops,      pxf_resize_ops,     pxf_letterbox_ops,   pxf_crop_resize_ops,
    pxf_warp_ops,       pxf_scatter_ops,    pxf_smoothing_ops,   pxf_bilateral_ops,
    pxf_morphology_ops, pxf_median_ops,     pxf_correlation_ops, pxf_equalize_ops,
    pxf_draw_ops,       pxf_noise_ops,      pxf_reduce_ops,      pxf_truth_ops,
    pxf_quantile_ops,   pxf_histogram_ops,  pxf_similarity_ops,
};

#define SECTION_COUNT (sizeof sections / sizeof(const pxf_op *))

const pxf_operation *pxf_operation_at(size_t index)
{
    for (size_t section = 0; section < SECTION_COUNT; section++)
        for (const pxf_op *op = sections[section]; op->doc.name; op++)
            if (index-- == 0)
                return &op->doc;
    return NULL;
}

static const pxf_operation *search(const char *name)
{
    for (size_t section = 0; section < SECTION_COUNT; section++)
        for (const pxf_op *op = sections[section]; op->doc.name; op++)
            if (op->doc.name[0] == name[0] && strcmp(op->doc.name, name) == 0)
                return &op->doc;
    return NULL;
}

/* A call by name asks each time, so the last answer for each hash of a name is kept. */
const pxf_operation *pxf_operation_find(const char *name)
{
    enum { SLOTS = 1021 };
    static _Atomic(const pxf_operation *) found[SLOTS];
    if (!name)
        return NULL;
    uint32_t words[4] = {0}; /* the hash reads whole words, which a name need not fill */
    memcpy(words, name, strnlen(name, sizeof words));
    size_t slot = pxf_hash(words, sizeof words) % SLOTS;
    const pxf_operation *row = atomic_load_explicit(&found[slot], memory_order_relaxed);
    if (!row || strcmp(row->name, name) != 0) {
        row = search(name);
        atomic_store_explicit(&found[slot], row, memory_order_relaxed);
    }
    return row;
}
