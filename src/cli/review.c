#include "cli/review.h"

#include <string.h>

#define MAX_PICTURED_BYTES (12 << 20) /* 16 MiB in base64 */

cli_review pxf_cli_review_start(const cli_options *options)
{
    return (cli_review){
        .options = options, .lock = PTHREAD_MUTEX_INITIALIZER, .bar = {.grade = CLI_SAME}};
}

static void free_entry(cli_entry *entry)
{
    free(entry->title);
    free(entry->partner);
    free(entry->reason);
    free(entry->details);
    pxf_cli_previews_free(&entry->previews);
    free(entry);
}

void pxf_cli_review_free(cli_review *review)
{
    for (size_t i = 0; i < review->count; i++)
        free_entry(review->entries[i]);
    free(review->entries);
}

cli_rank pxf_cli_rank(const cli_verdict *verdict, size_t job, size_t part)
{
    const cli_comparison *found = &verdict->comparison;
    return (cli_rank){.grade = verdict->reason ? CLI_DIFFERENT : CLI_SAME,
                      .kind = !verdict->compared           ? CLI_IN_FORM
                              : found->hole_mismatches > 0 ? CLI_IN_HOLES
                                                           : CLI_IN_VALUES,
                      .error = found->error.rms > 0 ? found->error.rms / found->white : 0,
                      .job = job,
                      .part = part};
}

static bool is_worse(cli_rank a, cli_rank b)
{
    if (a.grade != b.grade)
        return a.grade > b.grade;
    if (a.kind != b.kind)
        return a.kind > b.kind;
    if (a.error != b.error)
        return a.error > b.error;
    return a.job != b.job ? a.job < b.job : a.part < b.part;
}

static char *copy(const char *text)
{
    return text ? pxf_cli_need(strdup(text)) : NULL;
}

cli_entry *pxf_cli_verdict_entry(const cli_verdict *verdict, cli_rank rank, const char *partner,
                                 cli_previews *previews)
{
    char *figures = NULL;
    size_t size = 0;
    FILE *out = pxf_cli_need(open_memstream(&figures, &size));
    pxf_cli_print_figures(verdict, "", out);
    pxf_cli_need(fclose(out) == 0 ? figures : NULL);

    cli_entry *entry = pxf_cli_alloc(1, sizeof *entry);
    *entry = (cli_entry){.rank = rank,
                         .title = copy(verdict->title),
                         .partner = copy(partner),
                         .reason = copy(verdict->reason),
                         .details = copy(figures), /* the stream's block is far larger */
                         .previews = previews};
    free(figures);
    return entry;
}

cli_entry *pxf_cli_error_entry(const char *title, const char *messages, size_t job)
{
    cli_entry *entry = pxf_cli_alloc(1, sizeof *entry);
    *entry = (cli_entry){.rank = {.grade = CLI_UNCHECKED, .job = job},
                         .title = copy(title),
                         .reason = copy("it could not be checked"),
                         .details = copy(messages)};
    return entry;
}

bool pxf_cli_wants_previews(cli_review *review, cli_rank rank)
{
    if (!review->options->given[CLI_REPORT] || rank.grade != CLI_DIFFERENT)
        return false;
    pthread_mutex_lock(&review->lock);
    bool wanted = is_worse(rank, review->bar);
    pthread_mutex_unlock(&review->lock);
    return wanted;
}

/* Pictures go to the longest run of the worst entries that fits, whatever order they come in. */
static void keep_previews(cli_review *review, cli_entry *entry)
{
    if (!pxf_cli_wants_previews(review, entry->rank)) {
        pxf_cli_previews_free(&entry->previews);
        return;
    }
    size_t place = review->pictured_count++;
    for (; place > 0 && is_worse(entry->rank, review->pictured[place - 1]->rank); place--)
        review->pictured[place] = review->pictured[place - 1];
    review->pictured[place] = entry;
    review->pictured_size += pxf_cli_previews_size(entry->previews);

    while (review->pictured_count > CLI_MAX_PICTURED ||
           review->pictured_size > MAX_PICTURED_BYTES) {
        cli_entry *least = review->pictured[--review->pictured_count];
        review->pictured_size -= pxf_cli_previews_size(least->previews);
        pxf_cli_previews_free(&least->previews);
        pthread_mutex_lock(&review->lock);
        review->bar = least->rank;
        pthread_mutex_unlock(&review->lock);
    }
}

static void add_entry(cli_review *review, cli_entry *entry)
{
    const char *const *given = review->options->given;
    review->counts[entry->rank.grade]++;
    if (entry->previews)
        keep_previews(review, entry);
    if (given[CLI_REPORT] || given[CLI_JUNIT] || review->count == 0) {
        review->entries = pxf_cli_grow(review->entries, review->count, sizeof(cli_entry *));
        review->entries[review->count++] = entry;
    } else if (is_worse(entry->rank, review->entries[0]->rank)) {
        free_entry(review->entries[0]);
        review->entries[0] = entry;
    } else {
        free_entry(entry);
    }
}

void pxf_cli_review_add(cli_review *review, cli_entry *list)
{
    while (list) {
        cli_entry *entry = list;
        list = entry->next;
        add_entry(review, entry);
    }
}

static int compare_entries(const void *left, const void *right)
{
    const cli_entry *const *a = left, *const *b = right;
    return is_worse((*b)->rank, (*a)->rank) - is_worse((*a)->rank, (*b)->rank);
}

cli_entry **pxf_cli_worst_first(const cli_review *review)
{
    cli_entry **sorted = pxf_cli_alloc(review->count, sizeof(cli_entry *));
    for (size_t i = 0; i < review->count; i++)
        sorted[i] = review->entries[i];
    qsort(sorted, review->count, sizeof(cli_entry *), compare_entries);
    return sorted;
}

void pxf_cli_print_counts(const cli_review *review, FILE *out)
{
    const size_t *counts = review->counts;
    fprintf(out, "%zu same, %zu different", counts[CLI_SAME], counts[CLI_DIFFERENT]);
    if (counts[CLI_UNCHECKED] > 0)
        fprintf(out, ", %zu could not be checked", counts[CLI_UNCHECKED]);
}

void pxf_cli_print_summary(const cli_review *review, FILE *out)
{
    cli_entry **sorted = pxf_cli_worst_first(review);
    pxf_cli_print_counts(review, out);
    if (sorted[0]->reason)
        pxf_cli_print_line(out, "; the worst is %s", sorted[0]->title);
    else
        fputc('\n', out);
    free(sorted);
}
