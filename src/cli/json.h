/* Strict JSON from names that are any bytes, and from numbers that may not be finite. */
#ifndef PXF_CLI_JSON_H
#define PXF_CLI_JSON_H

#include <jansson.h>
#include <math.h>

#include "cli/escape.h"
#include "cli/memory.h"

/* null for NULL. */
static inline json_t *pxf_cli_json_text(const char *text)
{
    char *escaped = text ? pxf_cli_escape(text, CLI_FOR_JSON) : NULL;
    json_t *json = escaped ? json_string(escaped) : json_null();
    free(escaped);
    return json;
}

static inline json_t *pxf_cli_json_real(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

/* Prints one line, and releases `json`. In ASCII it is safe for terminals too. */
static inline void pxf_cli_json_print(FILE *out, json_t *json)
{
    json_dumpf(json, out, JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    fputc('\n', out);
    json_decref(json);
}

#endif
