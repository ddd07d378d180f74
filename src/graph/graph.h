/* The graph: what the caller built, with one node for each call. The IR graph is made from it.
 *
 * A node is lowered into the IR graph as soon as it is added, which is also how it is checked and
 * gets its type. When a binding or a number changes in a way that could matter, all nodes are
 * lowered again, in order. */
#ifndef PXF_GRAPH_GRAPH_H
#define PXF_GRAPH_GRAPH_H

#include "ops/lowered.h"
#include "pixfuse/table.h"

typedef enum pxf_node_role {
    PXF_NODE_INPUT,
    PXF_NODE_OUTPUT,
    PXF_NODE_NUMBERS,
    PXF_NODE_LIST,
    PXF_NODE_BATCH, /* of mixed sizes */
    PXF_NODE_OPERATION,
} pxf_node_role;

/* In bytes: 1,024 rectangles, so that a changing list rarely has to grow. */
#define PXF_LIST_ROOM 16384

/* Host memory that a node owns. */
typedef struct pxf_bytes {
    void *data;
    size_t capacity;
} pxf_bytes;

typedef struct pxf_node {
    pxf_node_role role;
    const struct pxf_op *op;
    int64_t args[PXF_MAX_PARAMETERS]; /* nodes, or the fixed arguments themselves */
    uint32_t given;                   /* a bit for each of them */

    pxf_image image; /* an input or an output */
    pxf_list list;   /* a list; plain numbers are one column of bool, i64 or f64 */
    bool flat_list;
    /* What the node owns: plain numbers of 8 bytes each, or a host list, or the nodes of a
     * PXF_TAKES_IMAGES as i64s. */
    pxf_bytes copy;
    bool changed; /* `copy` has changed since the pipeline was prepared */
    bool fixed;   /* see pxf_graph_fix */
    bool copied;  /* it is a fixed operation, and the next member is the hash of its numbers */
    uint64_t copied_hash;

    /* The images of a batch of mixed sizes. For the operation `batch`, they are those of the inputs
     * that `copy` names. */
    PXF_VECTOR(pxf_image) members;
    bool is_member; /* it is one of those inputs */

    bool checked;      /* the image or device list has passed its checks, and `located` is set */
    pxf_image located; /* the same memory, from the start of its address space */
    bool by_parent;    /* kernels get `located`, and not the sub-buffer that the caller named */

    pxf_lowered lowered;
} pxf_node;

/* The bytes that a buffer in the caller's memory spans, in one address space. */
typedef struct pxf_extent {
    int64_t space, begin, end;
    int32_t buffer;
    bool written;
} pxf_extent;

/* The first nodes of the graph, up to the last that looks at mixed sizes or into a list. New sizes
 * lower only these again; see sizes.c. */
typedef struct pxf_sized_part {
    int32_t end;
    size_t ir_bytes;              /* of the IR graph, once they were lowered */
    pxf_ir_graph spare_ir;        /* what they are lowered into again */
    PXF_VECTOR(pxf_lowered) kept; /* what they gave before */
} pxf_sized_part;

/* Starts as all zeros, but for its device. */
typedef struct pxf_graph {
    pxf_device *device;
    PXF_VECTOR(pxf_node) nodes;
    int32_t number_count; /* of those nodes, the plain numbers */
    pxf_ir_graph ir;
    bool lowered;       /* the IR graph is complete and current */
    bool has_new_sizes; /* except for the sizes in a batch, or the rows of a list */
    pxf_sized_part sized;
    bool newly_fixed; /* some nodes are fixed, but their operands are not yet marked */
    PXF_VECTOR(pxf_extent) extents;  /* room in which to look for overlaps */
    PXF_VECTOR(pxf_lowered *) parts; /* room for the arguments of a stack */
} pxf_graph;

/* Adds a node and lowers it. The graph takes what the node owns, on failure too. */
pxf_status pxf_graph_add(pxf_graph *graph, pxf_node *node, int32_t *id);

/* Makes the IR graph current. */
pxf_status pxf_graph_lower(pxf_graph *graph);

void pxf_graph_free(pxf_graph *graph);

void pxf_node_free(pxf_node *node);

/* Give a node new contents. `numbers` are i64s for PXF_BOOL. */
pxf_status pxf_node_set_numbers(pxf_node *node, pxf_type type, const void *numbers, size_t count,
                                bool flat_list);
pxf_status pxf_node_set_list(pxf_node *node, const pxf_list *list);

/* ---- batch.c ---- */

pxf_status pxf_node_set_members(pxf_node *node, const pxf_image *images, size_t count);
pxf_status pxf_graph_lower_batch(pxf_graph *graph, pxf_node *node, int32_t id);

/* Such as "batch 1: images[3]", before the last error's message. */
pxf_status pxf_graph_blame_member(const pxf_graph *graph, const pxf_node *node, int32_t index,
                                  pxf_status status);

/* ---- sizes.c ---- */

/* Takes a node that has just been lowered into the sized part, if it belongs there. */
void pxf_graph_note_sizes(pxf_graph *graph, int32_t id);

/* Brings new sizes into the IR graph. False if more than the sizes would change, and the whole
 * graph must be lowered again. */
bool pxf_graph_follow_sizes(pxf_graph *graph);

/* ---- The rest ---- */

/* Empties the IR graph, and lowers the nodes before `end` into it. */
pxf_status pxf_graph_lower_start(pxf_graph *graph, int32_t end);

/* Refuses memory on another device than the graph's. */
pxf_status pxf_graph_check_device(const pxf_graph *graph, const pxf_device *device);

/* Notes that the present value of plain numbers has been copied, as into a size. From then on they
 * are "fixed": neither they nor the numbers that they were computed from may change, since the copy
 * would not follow. */
void pxf_graph_fix(pxf_graph *graph, pxf_node *node);
bool pxf_graph_is_fixed(pxf_graph *graph, const pxf_node *node);

/* Refuses a node whose numbers were copied and have come out differently now, which happens when
 * they depend on the size of an input. */
pxf_status pxf_graph_check_fixed(const pxf_graph *graph, const pxf_node *node);

/* Checks the input or output as it is bound now: its layout and device, that a lowered output fits
 * its value and, if asked, that it has memory. The message says which one it is. */
pxf_status pxf_graph_check_image(const pxf_graph *graph, const pxf_node *node, bool needs_memory);

/* Such as "input 2", counting the nodes of that role from 1. */
typedef struct pxf_node_name {
    char text[24];
} pxf_node_name;

pxf_node_name pxf_graph_name(const pxf_graph *graph, const pxf_node *node);

/* Makes the node for an operation from a call's arguments. Value ids are node numbers plus one.
 * You own out->copy, on failure too. */
pxf_status pxf_graph_match(pxf_graph *graph, const char *name, const pxf_argument *arguments,
                           size_t count, pxf_node *out);

#endif
