/* Expands a selection into the passes of a radix selection; see portable/selection.h.
 *
 * Each pass is a task one level after the last, so it can share a stage with other work. A device
 * may instead run all the passes in one launch, and is then free to find the keys another way. */
#include "backend/backend.h"
#include "base/integers.h"
#include "schedule/scheduler.h"

enum {
    SINGLE_BITS = 11, /* the widest digit of one quantile: 32 bits then take three passes */
    LIST_BITS = 8,    /* of a list on a GPU, where one thread scans the bins of a cursor */
    HOST_LIST_BITS = 16,
    HOST_LEAST_BITS = 4, /* of a later digit, unless the images are small and many */
    HOST_FEW_QUANTILES = 8,
};

static bool in_one_launch(const pxf_scheduler *scheduler)
{
    return scheduler->graph->device->traits.selects_in_one_launch;
}

/* The base-2 logarithm of the most bins that a pass should have. More bins take fewer passes. But
 * every image has its own bins, and for a small image they would cost more than its pixels. */
static int32_t most_bin_bits(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    pxf_shape results = scheduler->ir->buffers.items[sink->target].shape;
    double pixels = pxf_grid_samples(sink->grid) / results.batch / results.channels;
    bool is_list = sink->selection.count > 1;
    if (is_list && in_one_launch(scheduler) && pixels >= 4 << HOST_LIST_BITS)
        return HOST_LIST_BITS;
    if (sink->grid.batch * sink->grid.channels > 1 && pixels < 16384)
        return pixels >= 1024 ? 8 : 4;
    if (!is_list)
        return SINGLE_BITS;
    int32_t bits = __builtin_ctz(PXF_STAGE_LOCAL_BINS / 2);
    while (in_one_launch(scheduler) && 2 * sink->selection.count << HOST_LEAST_BITS > 1 << bits)
        bits++;
    return bits;
}

/* After its first pass, a list must look up the slot of every key, while one quantile needs only a
 * range test. So a short list is quicker as single quantiles, which still share their stages. */
static bool is_split(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    if (!in_one_launch(scheduler))
        return sink->selection.count <= PXF_FEW_QUANTILES;
    /* Counting 2^16 bins takes about as long as finding a few quantiles by sampling. */
    bool one_pass = sink->selection.key_bits <= most_bin_bits(scheduler, sink) &&
                    (sink->selection.key_bits == 8 || sink->selection.count > PXF_FEW_QUANTILES);
    return sink->selection.count <= HOST_FEW_QUANTILES && !one_pass;
}

typedef struct digit_widths {
    int32_t first, later;
} digit_widths;

static digit_widths choose_digits(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    int32_t bits = sink->selection.key_bits, most = most_bin_bits(scheduler, sink);
    if (sink->selection.count == 1) {
        int32_t passes = (bits + most - 1) / most, even = (bits + passes - 1) / passes;
        return (digit_widths){even, even};
    }
    int32_t widest = in_one_launch(scheduler) ? HOST_LIST_BITS : LIST_BITS, later = 1;
    while (later < widest && 2 * sink->selection.count << (later + 1) <= 1 << most)
        later++;
    return (digit_widths){pxf_min32(pxf_min32(most, widest), bits), later};
}

static void add_launch(pxf_scheduler *scheduler, pxf_ir_sink sink, int32_t level)
{
    digit_widths digits = choose_digits(scheduler, &sink);
    pxf_selection *selection = &sink.selection;
    selection->high = selection->key_bits;
    selection->low = selection->key_bits - digits.first;
    selection->later_bits = pxf_min32(digits.later, selection->low);
    int32_t later_bins = selection->low > 0 ? 2 * selection->count << selection->later_bits : 0;
    sink.bins = later_bins > 1 << digits.first ? later_bins : 1 << digits.first;
    pxf_scheduler_add_task(scheduler, sink, level);
}

/* The passes write `spare` and the sink's own buffer alternately, and end with the latter. Gives
 * how many there are. */
static int32_t add_passes(pxf_scheduler *scheduler, pxf_ir_sink sink, int32_t spare, int32_t level)
{
    digit_widths digits = choose_digits(scheduler, &sink);
    pxf_selection *selection = &sink.selection;
    const int32_t targets[2] = {sink.target, spare};
    int32_t passes = 1 + (selection->key_bits - digits.first + digits.later - 1) / digits.later;
    selection->low = selection->key_bits;
    for (int32_t pass = 0; pass < passes; pass++) {
        selection->high = selection->low;
        selection->low -= pass == 0 ? digits.first : pxf_min32(digits.later, selection->high);
        int32_t slots = pass > 0 && selection->count > 1 ? 2 * selection->count : 1;
        sink.bins = slots << (selection->high - selection->low);
        sink.target = targets[(passes - 1 - pass) % 2];
        pxf_scheduler_add_task(scheduler, sink, level + pass);
        sink.source = sink.target;
    }
    return passes;
}

int32_t pxf_scheduler_add_selection(pxf_scheduler *scheduler, const pxf_ir_sink *sink,
                                    int32_t level)
{
    pxf_ir_sink part = *sink;
    if (is_split(scheduler, sink))
        part.selection.count = 1;
    int32_t spare = pxf_scheduler_add_buffer(scheduler, scheduler->ir->buffers.items[sink->target]);
    int32_t levels = 1;
    for (int32_t first = 0; first < sink->selection.count; first += part.selection.count) {
        part.selection.first = first;
        if (in_one_launch(scheduler))
            add_launch(scheduler, part, level);
        else
            levels = add_passes(scheduler, part, spare, level);
    }
    return levels;
}

bool pxf_sink_is_walked_again(const pxf_scheduler *scheduler, const pxf_ir_sink *sink)
{
    return sink->selection.key_bits > 8 && in_one_launch(scheduler);
}
