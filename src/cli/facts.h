/* What a part's header says that its samples mean, for `info`. */
#ifndef PXF_CLI_FACTS_H
#define PXF_CLI_FACTS_H

#include "cli/json.h"
#include "pixfuse/io.h"

/* Adds every fact to `object`. */
void pxf_cli_facts_json(const pxf_part *part, json_t *object);

/* Prints those that are not the default, each after a semicolon. */
void pxf_cli_facts_print(const pxf_part *part, FILE *out);

#endif
