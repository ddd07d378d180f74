/* The form of a step: all of it that decides which pipeline runs it. */
#ifndef PXF_PYTHON_STEPS_H
#define PXF_PYTHON_STEPS_H

#include "extension.h"

typedef enum py_step_kind {
    STEP_IMAGE,
    STEP_BATCH, /* of mixed sizes. It has an image's words, with no sizes and no count */
    STEP_LIST,
    STEP_NUMBERS,
    STEP_CALL,  /* has a word for each parameter: a step, an integer, a type or a choice */
    STEP_PART,  /* one of a parameter's many images. The parameter's word is the last of them */
    STEP_ALIAS, /* the value of another step, which shows other axes */
    STEP_RESULT,
} py_step_kind;

/* The words of the other kinds. */
enum {
    IMAGE_TYPE,
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    IMAGE_CHANNELS,
    IMAGE_BATCH,
    IMAGE_ALPHA,
    IMAGE_WHITE,
    IMAGE_META_NUMBER,
};
/* Beside a batch of mixed sizes, this stands for a batch or a height that equals its count. */
enum { FOLLOWS_COUNT = -1 };
enum { LIST_TYPE, LIST_COLUMNS, LIST_KERNEL_ROWS };
enum {
    NUMBERS_TYPE,
    NUMBERS_COUNT,
    NUMBERS_ARE_LIST, /* a flat list, even of one */
    NUMBERS_HELD_BY,  /* bits for the types that hold the integers */
    NUMBERS_FIXED,    /* the number itself, where another would need another pipeline */
};
enum { PART_IMAGE_STEP, PART_PREVIOUS_STEP, PART_PLACE };
enum { ALIAS_STEP };
enum {
    RESULT_STEP,
    RESULT_IS_MATRIX, /* in an expression; see pxf_parse_arrays */
};

typedef struct py_form {
    py_step_kind kind;
    uint32_t given; /* a bit for each parameter */
    const pxf_operation *operation;
    int64_t words[PXF_MAX_PARAMETERS];
} py_form;

typedef union py_number {
    double real;
    int64_t integer;
} py_number;

#endif
