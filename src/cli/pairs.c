/* Pairs the files of two folders, by merging their sorted lists. */
#include "cli/pairs.h"

#include <string.h>

#include "cli/memory.h"

static int compare_stems(const cli_file *a, const cli_file *b)
{
    size_t a_length = pxf_cli_stem_length(a->name), b_length = pxf_cli_stem_length(b->name);
    int order = memcmp(a->name, b->name, a_length < b_length ? a_length : b_length);
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

static int compare_stems_then_names(const void *left, const void *right)
{
    const cli_file *a = left, *b = right;
    int order = compare_stems(a, b);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_pairs(const void *left, const void *right)
{
    const cli_pair *p = left, *q = right;
    return strcmp((p->a ? p->a : p->b)->name, (q->a ? q->a : q->b)->name);
}

static bool stem_is_unique(const cli_files *files, size_t i)
{
    const cli_file *file = &files->items[i];
    return (i == 0 || compare_stems(file - 1, file) != 0) &&
           (i + 1 == files->count || compare_stems(file, file + 1) != 0);
}

/* Below 0 if a's next file has no partner, above 0 if b's has none, and 0 if they are a pair. */
static int compare_next(const cli_files *a, size_t i, const cli_files *b, size_t j)
{
    if (i == a->count || j == b->count)
        return i == a->count ? 1 : -1;
    if (stem_is_unique(a, i) && stem_is_unique(b, j))
        return compare_stems(&a->items[i], &b->items[j]);
    return compare_stems_then_names(&a->items[i], &b->items[j]);
}

bool pxf_cli_list_pairs(const cli_options *options, const char *a, const char *b, cli_pairs *out,
                        cli_report *report)
{
    *out = (cli_pairs){0};
    cli_files *left = &out->sides[0], *right = &out->sides[1];
    bool folders = pxf_cli_is_folder(a);
    if (folders != pxf_cli_is_folder(b))
        return pxf_cli_fail(report, "%s is a folder and %s is not; give two folders or two files",
                            folders ? a : b, folders ? b : a);
    /* What cannot be listed is reported, and the rest is still paired. */
    pxf_cli_add_path(options, a, left, report);
    pxf_cli_add_path(options, b, right, report);
    if (left->count == 0 || right->count == 0)
        return false;

    qsort(left->items, left->count, sizeof *left->items, compare_stems_then_names);
    qsort(right->items, right->count, sizeof *right->items, compare_stems_then_names);
    out->items = pxf_cli_alloc(left->count + right->count, sizeof *out->items);
    for (size_t i = 0, j = 0; i < left->count || j < right->count;) {
        int order = folders ? compare_next(left, i, right, j) : 0;
        bool unique = order <= 0 ? stem_is_unique(left, i) : stem_is_unique(right, j);
        out->items[out->count++] = (cli_pair){
            order <= 0 ? &left->items[i++] : NULL, order >= 0 ? &right->items[j++] : NULL,
            unique ? "" : "; its own folder has several of that name, so extensions must match"};
    }
    qsort(out->items, out->count, sizeof *out->items, compare_pairs);
    return true;
}

void pxf_cli_pairs_free(cli_pairs *pairs)
{
    pxf_cli_files_free(&pairs->sides[0]);
    pxf_cli_files_free(&pairs->sides[1]);
    free(pairs->items);
    *pairs = (cli_pairs){0};
}
