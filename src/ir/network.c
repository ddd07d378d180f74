#include "ir/network.h"

#include <string.h>

/* Keys that are in order. */
typedef struct run {
    uint8_t keys[PXF_MOST_SORTED_TAPS];
    int count;
} run;

/* Every `step`th key from `first` on. */
static run part_of(const run *whole, int first, int step)
{
    run part = {.count = 0};
    for (int i = first; i < whole->count; i += step)
        part.keys[part.count++] = whole->keys[i];
    return part;
}

/* Merges the keys at even places, and those at odd places. Then only neighbours are out of order.
 */
static run merge(pxf_network *network, run a, run b)
{
    if (a.count == 0 || b.count == 0)
        return a.count > 0 ? a : b;
    if (a.count + b.count == 2) {
        network->comparators[network->count++] = (pxf_comparator){a.keys[0], b.keys[0]};
        return (run){{a.keys[0], b.keys[0]}, 2};
    }
    run even = merge(network, part_of(&a, 0, 2), part_of(&b, 0, 2));
    run odd = merge(network, part_of(&a, 1, 2), part_of(&b, 1, 2));
    run all = {{even.keys[0]}, 1};
    for (int i = 0; i < odd.count || i + 1 < even.count; i++) {
        if (i < odd.count)
            all.keys[all.count++] = odd.keys[i];
        if (i + 1 < even.count)
            all.keys[all.count++] = even.keys[i + 1];
        if (i < odd.count && i + 1 < even.count)
            network->comparators[network->count++] =
                (pxf_comparator){odd.keys[i], even.keys[i + 1]};
    }
    return all;
}

/* The largest power of two below a count. */
static int first_half(int count)
{
    int half = 1;
    while (2 * half < count)
        half *= 2;
    return half;
}

/* Sorts a rectangle of taps from `first` on, in a window that is `pitch` wide. */
static run sort(pxf_network *network, int first, int columns, int rows, int pitch)
{
    if (columns * rows <= 1)
        return (run){{(uint8_t)first}, columns * rows};
    if (columns == 1) {
        run upper = sort(network, first, 1, rows / 2, pitch);
        return merge(network, upper,
                     sort(network, first + rows / 2 * pitch, 1, rows - rows / 2, pitch));
    }
    int half = first_half(columns);
    run left = sort(network, first, half, rows, pitch);
    return merge(network, left, sort(network, first + half, columns - half, rows, pitch));
}

/* Drops the comparators whose two results are both unused. */
static void prune(pxf_network *network, int lowest, int highest)
{
    bool used[PXF_MOST_SORTED_TAPS] = {false};
    for (int rank = lowest; rank <= highest; rank++)
        used[network->key_of_rank[rank]] = true;
    int first_kept = network->count;
    for (int i = network->count - 1; i >= 0; i--) {
        pxf_comparator pair = network->comparators[i];
        if (used[pair.low] || used[pair.high]) {
            used[pair.low] = used[pair.high] = true;
            network->comparators[--first_kept] = pair;
        }
    }
    network->count -= first_kept;
    memmove(network->comparators, network->comparators + first_kept,
            (size_t)network->count * sizeof(pxf_comparator));
}

void pxf_network_for(const int32_t taps[2], int lowest, int highest, pxf_network *out)
{
    out->count = 0;
    int half = first_half(taps[0]);
    run left = sort(out, 0, half, taps[1], taps[0]);
    run right = sort(out, half, taps[0] - half, taps[1], taps[0]);

    /* Some keys on the left are below the lowest rank, whatever those on the right are. */
    int below = lowest > right.count ? lowest - right.count : 0;
    left.count = left.count > highest ? highest + 1 : left.count;
    run all = merge(out, part_of(&left, below, 1), right);
    memset(out->key_of_rank, 0, sizeof out->key_of_rank);
    memcpy(out->key_of_rank + below, all.keys, (size_t)all.count);
    prune(out, lowest, highest);
}
