/* Splits an expression into Python's tokens. */
#ifndef PXF_EXPR_LEXER_H
#define PXF_EXPR_LEXER_H

#include "expr/source.h"

typedef enum pxf_token_kind {
    PXF_TOKEN_END,
    PXF_TOKEN_BREAK, /* a semicolon, or the end of a line outside brackets */
    PXF_TOKEN_NAME,
    PXF_TOKEN_INTEGER,
    PXF_TOKEN_REAL,
    PXF_TOKEN_STRING,
    PXF_TOKEN_SYMBOL,
} pxf_token_kind;

typedef struct pxf_token {
    pxf_token_kind kind;
    pxf_span span;    /* a string's includes its quotes */
    uint64_t integer; /* saturates; whether it fits depends on a minus sign before it */
    double real;
} pxf_token;

/* You free *out, which ends with a PXF_TOKEN_END. *count includes that. */
pxf_status pxf_tokenize(const char *text, pxf_token **out, size_t *count);

#endif
