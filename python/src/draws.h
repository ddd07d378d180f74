/* The random parameters of pixfuse.transforms. A program is a list of instructions that is run once
 * for each image. It follows the image's size and its boxes through the transforms, and writes the
 * numbers that their operations need.
 *
 * The numbers must have the same bits on every machine, so nothing here calls a function of libm
 * that is not exact. */
#ifndef PXF_PYTHON_DRAWS_H
#define PXF_PYTHON_DRAWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_DRAW_ARGUMENTS = 24, MAX_DRAW_RESULTS = MAX_DRAW_ARGUMENTS };

/* A stretch of one axis, in coordinates where pixel i covers i to i + 1. A negative length means
 * that it is mirrored. */
typedef struct py_span {
    double start, length;
} py_span;

/* One image, on its way through a program. Arrays of two are for x and y. */
typedef struct py_sample {
    uint64_t random; /* the generator's counter, which each instruction starts afresh */
    double size[2];
    py_span window[2]; /* what it shows of the image that it was when the window was opened */
    double *boxes;     /* left, top, right and bottom of each */
    size_t box_count;
    size_t skipped; /* instructions to come that this image is not to undergo */
    bool too_small; /* for a crop */
    float *out;     /* room for an instruction's results: MAX_DRAW_RESULTS numbers */
} py_sample;

typedef struct py_draw {
    const char *name;
    void (*run)(py_sample *sample, const double in[MAX_DRAW_ARGUMENTS]);
    /* Adds to the arguments what would be the same for each image. It may be NULL. */
    void (*prepare)(double in[MAX_DRAW_ARGUMENTS]);
    bool is_random;
} py_draw;

/* NULL if there is no such instruction. */
const py_draw *pxf_py_find_draw(const char *name);

/* Folds a number into the key of a generator. */
uint64_t pxf_py_mix(uint64_t key, uint64_t number);

void pxf_py_clip_boxes(py_sample *sample);

#endif
