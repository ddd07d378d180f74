/* The passes of a radix selection; see portable/selection.h. A pass turns each chunk of keys into
 * bin numbers, which histogram.c counts. */
#include "backend/cpu/selection.h"
#include "base/error.h"

Selection *pxf_cpu_selections(const pxf_cpu_plan *plan, const pxf_histogram_pass *pass, int64_t nth)
{
    return (Selection *)pxf_cpu_result_at(plan, pass, pass->result, nth) + pass->selection.first;
}

f64 pxf_cpu_quantile(const pxf_cpu_plan *plan, const pxf_selection *selection, int32_t index)
{
    if (selection->list < 0)
        return plan->stage->params[selection->param + index].f;
    return ((const f64 *)plan->views[selection->list].base)[selection->first + index];
}

pxf_key_range pxf_cpu_finite_keys(const pxf_selection *selection)
{
    if (selection->key_bits == 8)
        return (pxf_key_range){0, UINT8_MAX};
    i64 last = selection->has_holes        ? last_finite_key((u32)selection->key_bits)
               : selection->key_bits == 64 ? INT64_MAX
                                           : INT32_MAX;
    return (pxf_key_range){~last, last};
}

/* ---- Counting ---- */

/* In a later pass, only the keys from the first cursor's prefix to the last one's can count. With
 * one quantile, those have one of the two prefixes, since no key lies between its two samples. */
static pxf_digit digit_to_count(const pxf_selection *selection, const pxf_cpu_histogram_plan *own,
                                const Selection *cursors)
{
    pxf_key_range finite = pxf_cpu_finite_keys(selection);
    pxf_digit digit = {finite, finite.last, 0, own->low, own->high - own->low};
    if (own->high == selection->key_bits) {
        digit.origin = lowest_key((u32)selection->key_bits);
        return digit;
    }
    i64 rest = low_bits((u32)own->high);
    digit.keys.first = pxf_cpu_clamp(cursors->lower.key, finite.first, finite.last);
    digit.keys.last =
        pxf_cpu_clamp(cursors[selection->count - 1].upper.key | rest, finite.first, finite.last);
    if (selection->count == 1)
        digit.last_in_first_slot = cursors->lower.key | rest;
    return digit;
}

/* In a later pass of a list, each thread keeps the slots of the cursors' prefixes in a table, by
 * their hashes. Only a key whose hash several prefixes share takes a search. */
enum { HASH_BITS = 14, NO_SLOT = 0, MANY_SLOTS = UINT16_MAX };

typedef struct prefix_filter {
    const Selection *cursors;    /* that it was filled for in this walk, or NULL */
    u16 entries[1 << HASH_BITS]; /* a slot plus 1, or one of the two above */
} prefix_filter;

static u64 hash_prefix(i64 key, u32 high)
{
    return ((u64)key >> high) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HASH_BITS);
}

/* A slot has the number of the first cursor that uses it. */
static i64 key_of_cursor(const Selection *cursors, int32_t n)
{
    const Selection *pair = &cursors[n / 2];
    return (n % 2 ? &pair->upper : &pair->lower)->key;
}

static void fill_filter(prefix_filter *filter, const Selection *cursors, int32_t count, u32 high)
{
    *filter = (prefix_filter){.cursors = cursors};
    for (int32_t n = 0; n < 2 * count; n++) {
        i64 key = key_of_cursor(cursors, n);
        u16 own = (u16)(slot_of_key(cursors, count, key, high) + 1);
        u16 *entry = &filter->entries[hash_prefix(key, high)];
        *entry = *entry == NO_SLOT || *entry == own ? own : MANY_SLOTS;
    }
}

INLINE i64 key_at(const char *keys, int size, u32 i)
{
    return size == sizeof(u8)    ? ((const u8 *)keys)[i]
           : size == sizeof(i32) ? ((const i32 *)keys)[i]
                                 : ((const i64 *)keys)[i];
}

/* Fills `bins` with the bin numbers of those counted keys that have a slot, and gives how many they
 * are. On the way it holds their indices. */
static int find_slots(const pxf_cpu_step *step, const pxf_cpu_machine *machine,
                      const Selection *cursors, const u8 *counted, u32 *bins)
{
    const pxf_cpu_histogram_plan *own = &machine->plan->histograms[step->index];
    int32_t quantiles = machine->plan->stage->histograms[step->index].selection.count;
    u32 low = (u32)own->low, high = (u32)own->high, count = (u32)machine->chunk.count;
    const char *keys = machine->values[step->args[0]].at;
    prefix_filter *filter = pxf_cpu_in_frame(machine, own->filter_at);
    if (filter->cursors != cursors)
        fill_filter(filter, cursors, quantiles, high);

    int size = step->size, passed = 0, kept = 0;
    for (u32 i = 0; i < count; i++) {
        bins[passed] = i;
        passed +=
            counted[i] & (filter->entries[hash_prefix(key_at(keys, size, i), high)] != NO_SLOT);
    }
    for (int n = 0; n < passed; n++) {
        i64 key = key_at(keys, size, bins[n]);
        u16 entry = filter->entries[hash_prefix(key, high)];
        i32 slot = entry == MANY_SLOTS ? slot_of_key(cursors, quantiles, key, high) : entry - 1;
        bins[kept] = listed_bin(slot, key, low, high);
        kept += slot >= 0 && (u64)(key ^ key_of_cursor(cursors, slot)) >> high == 0;
    }
    return kept;
}

static void count_digits(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    const pxf_cpu_plan *plan = machine->plan;
    const pxf_histogram_pass *pass = &plan->stage->histograms[step->index];
    const pxf_cpu_histogram_plan *own = &plan->histograms[step->index];
    const Selection *cursors = pxf_cpu_selections(
        plan, pass, pxf_result_of_plane(machine->plan->stage, pass->input.pool, machine->image));
    const char *keys = machine->values[step->args[0]].at;
    u32 *bins = pxf_cpu_in_frame(machine, plan->digits_at);
    u8 *counted = (u8 *)(bins + plan->code.chunk);
    int count = machine->chunk.count;

    pxf_digit digit = digit_to_count(&pass->selection, own, cursors);
    machine->loops->digits[step->size](bins, counted, keys, pxf_cpu_step_mask(step, machine),
                                       pxf_cpu_step_blocks(machine), &digit);
    if (pass->selection.count > 1 && own->high < pass->selection.key_bits) {
        count = find_slots(step, machine, cursors, counted, bins);
        counted = NULL;
    }
    pxf_cpu_count_values(machine, step->index, bins, sizeof *bins, counted, count);
}

void pxf_cpu_select(const pxf_cpu_step *step, pxf_cpu_machine *machine)
{
    pxf_cpu_walk_kind walk = machine->plan->histograms[step->index].walk;
    if (walk == PXF_WALK_KEEPS_CANDIDATES)
        pxf_cpu_keep_candidates(step, machine);
    else if (walk == PXF_WALK_COUNTS)
        count_digits(step, machine);
}

/* ---- Advancing the cursors ---- */

/* Turns the counts of a slot into their running totals. */
static void add_up(i64 *counts, int32_t digits)
{
    i64 total = 0;
    for (int32_t digit = 0; digit < digits; digit++)
        counts[digit] = total += counts[digit];
}

/* `sums` are the running totals of the bins of the cursor's slot. */
static Cursor advance(Cursor cursor, const i64 *sums, const pxf_cpu_histogram_plan *own)
{
    u32 digit = 0;
    for (u32 half = 1U << (own->high - own->low) >> 1; half > 0; half /= 2)
        digit += sums[digit + half - 1] <= cursor.rank ? half : 0;
    return cursor_advanced(cursor, digit, (u32)own->low, digit > 0 ? sums[digit - 1] : 0);
}

void pxf_cpu_advance_cursors(const pxf_cpu_plan *plan, int32_t index, i64 *counts, int64_t nth)
{
    const pxf_histogram_pass *pass = &plan->stage->histograms[index];
    const pxf_cpu_histogram_plan *own = &plan->histograms[index];
    Selection *all = pxf_cpu_selections(plan, pass, nth);
    int32_t quantiles = pass->selection.count, digits = 1 << (own->high - own->low);
    bool first_pass = own->high == pass->selection.key_bits;
    if (first_pass) {
        add_up(counts, digits);
        for (int32_t q = 0; q < quantiles; q++)
            all[q] = selection_start(counts[digits - 1],
                                     pxf_cpu_quantile(plan, &pass->selection, q), (u32)own->high);
    }
    /* A new digit leaves the prefix above it as it was, so slots are found as they were before. */
    for (int32_t n = 0; n < 2 * quantiles; n++) {
        Cursor *cursor = n % 2 ? &all[n / 2].upper : &all[n / 2].lower;
        i32 slot = first_pass ? 0 : slot_of_key(all, quantiles, cursor->key, (u32)own->high);
        if (!first_pass && slot == n)
            add_up(counts + slot * digits, digits);
        *cursor = advance(*cursor, counts + slot * digits, own);
    }
}

/* ---- A launch ---- */

void pxf_cpu_selections_plan(pxf_cpu_plan *plan)
{
    if (!pxf_cpu_walks_again(plan->stage))
        return;
    plan->digits_at =
        pxf_cpu_reserve(&plan->frame_size, (size_t)plan->code.chunk * (sizeof(u32) + sizeof(u8)));
    for (int32_t i = 0; i < plan->stage->histogram_count; i++)
        if (plan->stage->histograms[i].selection.count > 1)
            plan->histograms[i].filter_at =
                pxf_cpu_reserve(&plan->frame_size, sizeof(prefix_filter));
    pxf_cpu_sampled_selections_plan(plan);
}

void pxf_cpu_selections_start(const pxf_cpu_machine *machine)
{
    for (int32_t i = 0; i < machine->plan->stage->histogram_count; i++) {
        size_t filter_at = machine->plan->histograms[i].filter_at;
        if (filter_at != 0)
            ((prefix_filter *)pxf_cpu_in_frame(machine, filter_at))->cursors = NULL;
    }
    pxf_cpu_candidates_start(machine);
}

static bool any_counts(const pxf_cpu_plan *plan)
{
    for (int32_t i = 0; i < plan->stage->histogram_count; i++)
        if (plan->histograms[i].walk == PXF_WALK_COUNTS)
            return true;
    return false;
}

pxf_status pxf_cpu_walk_until_selected(pxf_cpu_plan *plan, pxf_threads *pool)
{
    const pxf_stage *stage = plan->stage;
    for (int32_t i = 0; i < stage->histogram_count; i++) {
        plan->histograms[i].walk = PXF_WALK_COUNTS;
        plan->histograms[i].low = stage->histograms[i].selection.low;
        plan->histograms[i].high = stage->histograms[i].selection.high;
    }
    if (!pxf_cpu_walks_again(stage))
        return pxf_cpu_walk(plan, pool, 1);
    PXF_TRY(pxf_cpu_try_sampled_selections(plan, pool));
    while (any_counts(plan)) {
        PXF_TRY(pxf_cpu_walk(plan, pool, 1));
        for (int32_t i = 0; i < stage->histogram_count; i++) {
            pxf_cpu_histogram_plan *own = &plan->histograms[i];
            own->walk = own->low == 0 ? PXF_WALK_SKIPS : own->walk;
            own->high = own->low;
            own->low -=
                (int32_t)pxf_cpu_clamp(stage->histograms[i].selection.later_bits, 0, own->low);
        }
    }
    return PXF_OK;
}
