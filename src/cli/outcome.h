/* What `run` prints: the values of an expression, read back from its pipeline. */
#ifndef PXF_CLI_OUTCOME_H
#define PXF_CLI_OUTCOME_H

#include "cli/report.h"
#include "cli/summary.h"
#include "pixfuse/expression.h"

/* A value that is no tuple. */
typedef struct cli_leaf {
    const pxf_result *result;
    pxf_value_info info;
    bool batched;       /* it has a batch axis, which may hold one image */
    pxf_value readable; /* the value itself, or the statistics of an image */

    /* One of these three says what is printed. */
    cli_number *numbers; /* by image, then channel, then entry */
    cli_summary *summaries;
    const char *saved_as;
    size_t count; /* of numbers or summaries */
    char **names; /* of the channels of `numbers`, or NULL if they have none */
} cli_leaf;

typedef struct cli_outcome {
    const char *expression;
    const char *file; /* the first input, or NULL */
    uint64_t batches; /* a PXF_NAME_BIT for each input that has a batch axis, even of one image */
    pxf_result *result;
    cli_leaf *leaves; /* in the order of the text */
    size_t count;
} cli_outcome;

/* Finds the leaves of outcome->result. */
bool pxf_cli_outcome_describe(cli_outcome *outcome, cli_report *report);

/* Before the run: asks for the statistics of each image that is not saved. */
void pxf_cli_outcome_request(cli_outcome *outcome);

/* After the run: reads the numbers and the summaries. */
bool pxf_cli_outcome_read(cli_outcome *outcome, cli_report *report);

json_t *pxf_cli_outcome_json(const cli_outcome *outcome);

/* `title` may be NULL. A result that is one line of numbers names its channels only for a person.
 */
void pxf_cli_outcome_print(const cli_outcome *outcome, const char *title, bool for_person,
                           FILE *out);

/* Frees the struct too. Accepts NULL. */
void pxf_cli_outcome_free(cli_outcome *outcome);

#endif
