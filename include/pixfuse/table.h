/* The table of operations, for front ends: the expression language, help pages and bindings.
 * Rows are constant and live for as long as the library is loaded. */
#ifndef PIXFUSE_TABLE_H
#define PIXFUSE_TABLE_H

#include "pixfuse/pipeline.h"

#define PXF_MAX_PARAMETERS 10

typedef enum pxf_parameter_kind {
    PXF_TAKES_OPERAND = 1, /* an image, a statistic, or plain numbers */
    PXF_TAKES_IMAGE,
    PXF_TAKES_NUMBERS, /* plain numbers only */
    PXF_TAKES_LIST,    /* a list, plain numbers, or an image that holds the rows */
    PXF_TAKES_IMAGES,  /* one or more images, by position; it is the only parameter */
    /* The rest are fixed when the operation is added. */
    PXF_TAKES_INTEGER,
    PXF_TAKES_FLAG,
    PXF_TAKES_TYPE,   /* a type's name, as text */
    PXF_TAKES_CHOICE, /* one of `choices`, as text */
} pxf_parameter_kind;

typedef struct pxf_parameter {
    const char *name; /* NULL after the last */
    pxf_parameter_kind kind;
    bool optional;
    /* These six say more about a PXF_TAKES_LIST. */
    bool is_table;        /* its type is that of the result */
    bool holds_boxes;     /* its rows are four numbers each */
    bool makes_batch;     /* the result has an image for each row, so is a batch even of one */
    bool is_kernel;       /* it has a number for each tap, and plain numbers are one row of it */
    bool is_matrix;       /* it has no type of its own, and plain numbers are one column */
    bool is_transform;    /* 2x3 or 3x3 numbers, or such a matrix for each image of a batch */
    const char *fallback; /* the default, as an expression would spell it; or NULL */
    const char *const *choices; /* ends with NULL */
} pxf_parameter;

typedef struct pxf_operation {
    const char *name;
    const char *symbol; /* its operator, such as "+"; or NULL */
    const char *group;  /* the heading it is listed under */
    const char *help;   /* what it means, in whole sentences */
    const char *result; /* the type of the result, as a phrase */
    const char *example;
    pxf_parameter parameters[PXF_MAX_PARAMETERS];
} pxf_operation;

/* Rows in the order of the manual; NULL past the last. */
PXF_API const pxf_operation *pxf_operation_at(size_t index);
/* NULL if there is none of that name. */
PXF_API const pxf_operation *pxf_operation_find(const char *name);

typedef struct pxf_argument {
    const char *name; /* a keyword; NULL goes by position, and such arguments come first */
    pxf_value value;  /* for values, and for integers and flags as plain numbers */
    const char *text; /* for types and choices */
} pxf_argument;

/* Adds the operation of that name. An argument with neither value nor text counts as left out. */
PXF_API pxf_value pxf_call(pxf_pipeline *pipeline, const char *name, const pxf_argument *arguments,
                           size_t count);

#endif
