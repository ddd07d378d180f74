/* The passes of a selection, as calls into device/select.h. The digit of a single quantile is
 * printed as constants. That of a list comes in arguments, so that its passes share a kernel. */
#include "kernel/printer.h"

static bool is_list(const pxf_histogram_pass *pass)
{
    return pass->selection.count > 1;
}

/* Whether each thread keeps a Prefix. */
static bool has_prefix(const pxf_histogram_pass *pass)
{
    return pass->selection.count == 1 && pass->previous >= 0;
}

/* Which half of the upper cursor's key this pass finds by an atomic minimum: 0 for the low half, 32
 * for the top half, or -1 for neither; see device/select.h. */
static int32_t nearest_shift(const pxf_histogram_pass *pass)
{
    const pxf_selection *selection = &pass->selection;
    if (!has_prefix(pass))
        return -1;
    if (selection->low == 0)
        return 0;
    bool before_last = selection->low <= selection->high - selection->low;
    return selection->key_bits == 64 && before_last ? 32 : -1;
}

static const char *key_type(const pxf_histogram_pass *pass)
{
    return pass->selection.key_bits == 64 ? "i64" : "i32";
}

/* The two arguments `low` and `high`. */
static pxf_code digit_bits(const pxf_histogram_pass *pass, int32_t index)
{
    if (is_list(pass) && pass->previous >= 0)
        return pxf_code_of("(u32)digit_low%d, (u32)digit_high%d", index, index);
    return pxf_code_of("%d, %d", pass->selection.low, pass->selection.high);
}

/* A pointer to the pass's first Selection in a view, or 0 if there is no such view. */
static pxf_code selections_in(const pxf_stage *stage, const pxf_histogram_pass *pass, int32_t view)
{
    if (view < 0)
        return (pxf_code){"0"};
    return pxf_code_of("(GLOBAL Selection *)%s + %d", pxf_view_name(stage, view).text,
                       pass->selection.first);
}

void pxf_print_selection_start(const pxf_printer *printer, int32_t index)
{
    const pxf_histogram_pass *pass = &printer->stage->histograms[index];
    if (has_prefix(pass))
        LINE(printer, "Prefix_%s prefix%d = prefix_start_%s(%s, %d, %s);", key_type(pass), index,
             key_type(pass), selections_in(printer->stage, pass, pass->previous).text,
             pass->selection.high, pass->selection.has_holes ? "true" : "false");
}

void pxf_print_selection_key(const pxf_printer *printer, int32_t index, const char *wanted,
                             const char *key)
{
    const pxf_histogram_pass *pass = &printer->stage->histograms[index];
    const pxf_selection *selection = &pass->selection;
    if (has_prefix(pass)) {
        LINE(printer, "count_digit_%s(&prefix%d, bins%d, %s, %s, %s);", key_type(pass), index,
             index, wanted, key, digit_bits(pass, index).text);
        return;
    }
    if (selection->has_holes)
        LINE(printer, "if (%s & is_finite_key(%s, %d, %s))", wanted, key_type(pass),
             selection->key_bits, key);
    else
        LINE(printer, "if (%s)", wanted);
    if (pass->previous >= 0)
        LINE(printer, "    count_listed_digit(%s, (i32)quantile_count%d, bins%d, %s, %s);",
             selections_in(printer->stage, pass, pass->previous).text, index, index, key,
             digit_bits(pass, index).text);
    else /* the first digit of a signed key has the sign */
        LINE(printer, "    shared_increment(&bins%d[(i32)(%s >> %d) + %d]);", index, key,
             selection->low, selection->key_bits >= 32 ? pass->bins / 2 : 0);
}

void pxf_print_selection_flush(const pxf_printer *printer, int32_t index)
{
    const pxf_stage *stage = printer->stage;
    const pxf_histogram_pass *pass = &stage->histograms[index];
    if (nearest_shift(pass) >= 0)
        LINE(printer, "flush_nearest(%s, (u32)bin_count%d, %s, prefix%d.nearest >> %d);",
             pxf_view_name(stage, pass->counters).text, index,
             selections_in(stage, pass, pass->previous).text, index, nearest_shift(pass));
}

void pxf_print_selection_result(const pxf_printer *printer, int32_t index, const char *bins)
{
    const pxf_stage *stage = printer->stage;
    const pxf_histogram_pass *pass = &stage->histograms[index];
    pxf_code common = pxf_code_of("%s, %s, %s, %s", selections_in(stage, pass, pass->result).text,
                                  pxf_view_name(stage, pass->counters).text, bins,
                                  selections_in(stage, pass, pass->previous).text);
    if (is_list(pass))
        LINE(printer, "advance_list(%s, (GLOBAL f64 *)%s, (i32)quantile_count%d, %s, shared);",
             common.text, pxf_view_name(stage, pass->selection.list).text, index,
             digit_bits(pass, index).text);
    else
        LINE(printer, "advance_quantile(%s, scalar%d, %d, %s, %d, shared);", common.text,
             pass->selection.param, pass->selection.key_bits, digit_bits(pass, index).text,
             nearest_shift(pass));
}
