/* An expression, parsed into instructions for a stack machine.
 *
 * The parser resolves every name, so most mistakes are found with no image at hand. Postfix order
 * lets the evaluator be a loop, however long a chain such as a + a + a + ... is. */
#ifndef PXF_EXPR_PROGRAM_H
#define PXF_EXPR_PROGRAM_H

#include "expr/source.h"
#include "ops/parameters.h"
#include "pixfuse/expression.h"

typedef enum pxf_opcode {
    PXF_CODE_INTEGER,
    PXF_CODE_REAL,
    PXF_CODE_BOOL,
    PXF_CODE_TEXT, /* a string or a type's name */
    PXF_CODE_NONE,
    PXF_CODE_LOAD,     /* pushes variable `number` */
    PXF_CODE_STORE,    /* pops into variable `number` */
    PXF_CODE_KEYWORD,  /* gives the top of the stack its `keyword` */
    PXF_CODE_SEQUENCE, /* pops `number` items into a list or tuple */
    PXF_CODE_UNPACK,   /* pops a list or tuple of `number` items, and pushes them, last first */
    PXF_CODE_CALL,     /* pops `number` arguments */
    PXF_CODE_WIDTH,
    PXF_CODE_HEIGHT,
} pxf_opcode;

typedef struct pxf_instruction {
    pxf_opcode code;
    pxf_span span;     /* all the text of what it leaves on the stack */
    const char *place; /* where its errors point */
    int64_t number;
    union {
        double real;
        pxf_span text;
        const char *keyword;
        const pxf_operation *operation;
    };
} pxf_instruction;

typedef struct pxf_program {
    pxf_instruction *instructions;
    size_t count;
    size_t variables; /* the caller's names come first */
} pxf_program;

/* You free out->instructions, which is NULL on failure. The program borrows `text`. */
pxf_status pxf_program_parse(const char *text, const pxf_named_value *names, size_t count,
                             pxf_program *out);

#endif
