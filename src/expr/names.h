/* Looks up the names in an expression. A name that is not there is an error that suggests one. */
#ifndef PXF_EXPR_NAMES_H
#define PXF_EXPR_NAMES_H

#include "expr/program.h"

typedef struct pxf_scope {
    const char *text;
    pxf_span *variables; /* with room for every name in the text */
    size_t count;
} pxf_scope;

/* Fills in the instruction that pushes a variable, a constant or a type. */
pxf_status pxf_scope_resolve(const pxf_scope *scope, pxf_span name, pxf_instruction *out);

/* The number of the variable, which is added if it is new. */
pxf_status pxf_scope_assign(pxf_scope *scope, pxf_span name, int64_t *out);

pxf_status pxf_find_operation(const char *text, pxf_span name, const pxf_operation **out);
pxf_status pxf_find_parameter(const char *text, const pxf_operation *operation, pxf_span name,
                              const pxf_parameter **out);

/* The row of an operator that takes this many operands, or NULL. */
const pxf_operation *pxf_find_operator(pxf_span symbol, int operands);

/* For a word or symbol that other languages have, what to write instead; otherwise NULL. */
const char *pxf_advice_for(pxf_span token);

/* Whether it is `merge` or `channels`, which take more arguments than their rows have. */
bool pxf_takes_many_channels(const pxf_operation *operation);

#endif
