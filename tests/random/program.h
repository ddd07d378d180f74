/* Programs: pipelines as plain data, which can be generated, printed, given to the engine on any
 * device, and judged by the oracle. */
#ifndef PXF_TESTS_RANDOM_PROGRAM_H
#define PXF_TESTS_RANDOM_PROGRAM_H

#include "oracle/oracle.h"
#include "support/images.h"

enum { PROGRAM_CAPACITY = 128, MOST_CHANNELS = 320 };

/* Nodes are numbered from 1, so that 0 is "none". */
typedef struct pxf_program_node {
    bool is_leaf; /* an input image, plain numbers or a list */
    pxf_oracle_op op;
    int operands[OPERAND_SLOTS];
    pxf_oracle_options options;
    pxf_oracle_value value; /* a leaf's data, or the oracle's result from the leaves */
    bool stored;            /* it is an output; statistics are read whether stored or not */
    int over;               /* the input whose memory the output takes */
    pxf_test_layout layout; /* of an input, or of an output that has memory of its own */
    bool on_device;         /* where a list is */
} pxf_program_node;

typedef struct pxf_program {
    uint64_t seed;
    int last;
    bool faulty; /* the last node is a mistake, and has no value */
    pxf_program_node nodes[PROGRAM_CAPACITY];
} pxf_program;

/* ---- Making programs ---- */

pxf_program *pxf_program_create(uint64_t seed);
void pxf_program_destroy(pxf_program *program);

/* The program takes over `value`. */
int pxf_program_leaf(pxf_program *program, pxf_oracle_value value);
/* Adds the operation in `node`. If the oracle refuses it, the result is 0 and nothing is added. */
int pxf_program_add(pxf_program *program, pxf_program_node node);
/* Removes the nodes after `last`. */
void pxf_program_truncate(pxf_program *program, int last);

/* The call that a node makes, given a value for each node, or NULL for the program's own. */
pxf_oracle_call pxf_program_call(const pxf_program *program, const pxf_program_node *node,
                                 const pxf_oracle_value *values);

/* A random program, which depends on nothing but the seed. A faulty one ends in a mistake. */
pxf_program *pxf_program_generate(uint64_t seed, bool faulty);

/* The same operations on other samples and numbers, and at times in other layouts. */
pxf_program *pxf_program_vary(const pxf_program *program);

/* What a node gives for one parameter of its row. With a kind of 0, that is left out. */
typedef struct pxf_program_argument {
    enum { AS_OPERAND = 1, AS_INTEGER, AS_FLAG, AS_TEXT } kind;
    int32_t number; /* for an operand, its node */
    const char *text;
} pxf_program_argument;

/* Whether the node is given to the engine by pxf_call, with these arguments, and not by a typed
 * call. */
bool pxf_program_is_by_name(const pxf_program_node *node);
pxf_program_argument pxf_program_argument_of(const pxf_program_node *node, const char *name);

/* Writes it to standard error, much as the expression language would. */
void pxf_program_print(const pxf_program *program);

/* ---- Giving a program to the engine ---- */

typedef struct pxf_program_instance {
    const pxf_program *program;
    pxf_pipeline *pipeline;
    pxf_value values[PROGRAM_CAPACITY], outputs[PROGRAM_CAPACITY];
    pxf_test_image images[PROGRAM_CAPACITY]; /* inputs, lists and outputs */
} pxf_program_instance;

/* Builds the pipeline and allocates its images. It compiles and runs nothing. */
pxf_program_instance *pxf_program_instantiate(const pxf_program *program, pxf_device *device);
/* Keeps the pipeline, and binds it to the images, numbers and lists of a variant of its program. */
void pxf_program_rebind(pxf_program_instance *instance, const pxf_program *program,
                        pxf_device *device);
void pxf_program_release(pxf_program_instance *instance);

/* Writes the inputs, runs, and fills in `results` for each output and statistic. A stray write
 * is reported as PXF_DEVICE_ERROR. */
pxf_status pxf_program_run(const pxf_program_instance *instance,
                           pxf_oracle_value results[PROGRAM_CAPACITY]);

/* ---- Judging ---- */

/* Runs the program on the device, fused. If `thoroughly`, it also runs one operation at a time, and
 * in a pipeline that was built and run for a variant. If anything is wrong it prints what, and the
 * program, and returns false. */
bool pxf_program_judge(const pxf_program *program, pxf_device *device, bool thoroughly);

#endif
