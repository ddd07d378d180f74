/* All that a `diff` finds, gathered for its summary, its report and its JUnit file. Only the worst
 * differences keep their pictures, which bounds both the memory and the size of the page. */
#ifndef PXF_CLI_REVIEW_H
#define PXF_CLI_REVIEW_H

#include <pthread.h>

#include "cli/options.h"
#include "cli/previews.h"
#include "cli/verdict.h"

#define CLI_MAX_PICTURED 100

typedef enum cli_grade { CLI_SAME, CLI_DIFFERENT, CLI_UNCHECKED, CLI_GRADES } cli_grade;

/* How bad an entry is. Each member counts only if those before it are equal. */
typedef struct cli_rank {
    cli_grade grade;
    enum { CLI_IN_VALUES, CLI_IN_HOLES, CLI_IN_FORM } kind;
    double error;     /* the rmse, as a share of white */
    size_t job, part; /* the earlier comes first */
} cli_rank;

/* A verdict or an error. It owns all that it points to. */
typedef struct cli_entry {
    struct cli_entry *next;
    cli_rank rank;
    char *title;
    char *partner; /* B's path; NULL if there is none */
    char *reason;  /* NULL if the two are the same */
    char *details; /* lines, which may be none */
    cli_previews *previews;
} cli_entry;

/* Starts as pxf_cli_review_start gives it. */
typedef struct cli_review {
    const cli_options *options;
    size_t counts[CLI_GRADES];
    cli_entry **entries; /* in the order of the files; without a file to write, only the worst */
    size_t count;

    cli_entry *pictured[CLI_MAX_PICTURED + 1]; /* worst first */
    size_t pictured_count, pictured_size;
    pthread_mutex_t lock; /* over `bar`, which jobs read */
    cli_rank bar;         /* an entry must be worse than this to have pictures */
} cli_review;

cli_review pxf_cli_review_start(const cli_options *options);
void pxf_cli_review_free(cli_review *review);

/* Jobs may call these three at any time. An entry takes `previews`, which may be NULL. */
cli_rank pxf_cli_rank(const cli_verdict *verdict, size_t job, size_t part);
cli_entry *pxf_cli_verdict_entry(const cli_verdict *verdict, cli_rank rank, const char *partner,
                                 cli_previews *previews);
bool pxf_cli_wants_previews(cli_review *review, cli_rank rank);

/* `messages` are the lines that went to standard error. */
cli_entry *pxf_cli_error_entry(const char *title, const char *messages, size_t job);

/* Takes a list of entries. */
void pxf_cli_review_add(cli_review *review, cli_entry *list);

/* The entries, worst first. You free the array. */
cli_entry **pxf_cli_worst_first(const cli_review *review);

/* Such as "2 different, 9 same". */
void pxf_cli_print_counts(const cli_review *review, FILE *out);
void pxf_cli_print_summary(const cli_review *review, FILE *out);

/* In page.c and junit.c. */
void pxf_cli_print_page(const cli_review *review, FILE *out);
void pxf_cli_print_junit(const cli_review *review, FILE *out);

#endif
