/* The outcome of `run`, as JSON and as text. */
#include <string.h>

#include "cli/outcome.h"
#include "cli/table.h"

static bool has_entries(const cli_leaf *leaf)
{
    return leaf->info.kind == PXF_POSITION || leaf->info.kind == PXF_SERIES;
}

/* The only item of a list in its place, or else the list. */
static json_t *unwrap(json_t *list)
{
    if (json_array_size(list) != 1)
        return list;
    json_t *only = json_incref(json_array_get(list, 0));
    json_decref(list);
    return only;
}

static json_t *channels_json(const cli_leaf *leaf, const cli_number **next)
{
    json_t *channels = json_array();
    for (int channel = 0; channel < leaf->info.shape.channels; channel++) {
        json_t *entries = json_array();
        for (int64_t i = 0; i < leaf->info.entries; i++)
            json_array_append_new(entries, pxf_cli_number_json(*(*next)++));
        json_array_append_new(channels, has_entries(leaf) ? entries : unwrap(entries));
    }
    return leaf->info.kind == PXF_NUMBERS ? unwrap(channels) : channels;
}

static json_t *leaf_json(const cli_outcome *outcome, const cli_leaf *leaf)
{
    if (leaf->saved_as)
        return pxf_cli_json_text(leaf->saved_as);
    if (leaf->info.kind == PXF_IMAGE)
        return pxf_cli_summary_json(leaf->summaries,
                                    json_pack("{so}", "file", pxf_cli_json_text(outcome->file)));
    json_t *images = json_array();
    const cli_number *next = leaf->numbers;
    for (int i = 0; i < leaf->info.shape.batch; i++)
        json_array_append_new(images, leaf->summaries
                                          ? pxf_cli_summary_json(&leaf->summaries[i], json_object())
                                          : channels_json(leaf, &next));
    return leaf->batched ? images : unwrap(images);
}

static json_t *result_json(const cli_outcome *outcome, const pxf_result *result, size_t *next_leaf)
{
    if (!result->is_tuple)
        return leaf_json(outcome, &outcome->leaves[(*next_leaf)++]);
    json_t *items = json_array();
    for (size_t i = 0; i < result->count; i++)
        json_array_append_new(items, result_json(outcome, &result->items[i], next_leaf));
    return items;
}

json_t *pxf_cli_outcome_json(const cli_outcome *outcome)
{
    size_t next_leaf = 0;
    return result_json(outcome, outcome->result, &next_leaf);
}

/* The numbers of one image of a batch, each after its channel's name if `named`. Plain grey needs
 * no name. You free the text. */
static char *numbers_text(const cli_leaf *leaf, int image, bool named)
{
    size_t entries = (size_t)leaf->info.entries, count = entries * leaf->info.shape.channels;
    const char *brackets = leaf->info.kind == PXF_POSITION ? "()" : "[]";
    named = named && leaf->names && (count > entries || strcmp(leaf->names[0], "Y") != 0);
    char *text = NULL;
    size_t size = 0;
    FILE *out = pxf_cli_need(open_memstream(&text, &size));
    for (size_t i = 0; i < count; i++) {
        bool first = i % entries == 0, last = (i + 1) % entries == 0;
        if (i > 0)
            fputs(first ? "  " : ", ", out);
        if (first && named)
            fprintf(out, "%s ", leaf->names[i / entries]);
        if (first && has_entries(leaf))
            fputc(brackets[0], out);
        fputs(pxf_cli_digits(leaf->numbers[count * (size_t)image + i]).text, out);
        if (last && has_entries(leaf))
            fputc(brackets[1], out);
    }
    return pxf_cli_need(fclose(out) == 0 ? text : NULL);
}

/* The leaf's own text, on one line. You free it. */
static char *label_of(const cli_outcome *outcome, const cli_leaf *leaf, int image)
{
    char *label = pxf_cli_format("%.*s", (int)leaf->result->length,
                                 outcome->expression + leaf->result->start);
    for (char *space = label; (space = strpbrk(space, "\t\r\n"));)
        *space = ' ';
    if (!leaf->batched || leaf->info.kind == PXF_IMAGE)
        return label;
    char *numbered = pxf_cli_format("%s, image %d", label, image);
    free(label);
    return numbered;
}

static void print_labelled(const cli_outcome *outcome, const cli_leaf *leaf, cli_table *table,
                           const char *indent, FILE *out)
{
    int images = leaf->info.kind == PXF_IMAGE ? 1 : leaf->info.shape.batch;
    for (int i = 0; i < images; i++) {
        char *label = label_of(outcome, leaf, i);
        if (leaf->summaries) {
            pxf_cli_table_print(table, out, indent);
            pxf_cli_summary_print(&leaf->summaries[i], label, indent, out);
        } else {
            char *numbers = leaf->numbers ? numbers_text(leaf, i, true) : NULL;
            pxf_cli_cell(table, "%s", label);
            pxf_cli_cell(table, "%s", numbers ? numbers : leaf->saved_as);
            free(numbers);
        }
        free(label);
    }
}

void pxf_cli_outcome_print(const cli_outcome *outcome, const char *title, bool for_person,
                           FILE *out)
{
    /* One line of numbers needs no label, which suits $(pixfuse run ...). */
    const cli_leaf *first = outcome->leaves;
    if (!outcome->result->is_tuple && first->numbers && !first->batched) {
        char *numbers = numbers_text(first, 0, for_person);
        pxf_cli_print_line(out, "%s%s%s", title ? title : "", title ? ": " : "", numbers);
        free(numbers);
        return;
    }
    if (title)
        pxf_cli_print_line(out, "%s:", title);
    const char *indent = title ? "  " : "";
    cli_table table = {.align = "ll"};
    for (size_t i = 0; i < outcome->count; i++)
        print_labelled(outcome, &outcome->leaves[i], &table, indent, out);
    pxf_cli_table_print(&table, out, indent);
}
