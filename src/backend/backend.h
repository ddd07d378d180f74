/* What a back end provides. The layers above check all arguments, once for all back ends. Every
 * hook is thread-safe, and a failure leaves its message with pxf_fail. */
#ifndef PXF_BACKEND_BACKEND_H
#define PXF_BACKEND_BACKEND_H

#include <stdatomic.h>

#include "base/text.h"
#include "ir/stage.h"

/* What the scheduler needs to know about a device. */
typedef struct pxf_device_traits {
    int32_t max_cost;      /* the most primitives in one stage */
    int32_t max_arguments; /* the most kernel arguments in one stage, in 8-byte words */
    int32_t vector_bytes;  /* the alignment that makes a view `aligned`; 1 if it never matters */
    int32_t busy_threads;  /* the threads that fill it; 0 if small images need no other code */
    bool selects_in_one_launch; /* it runs all the passes of a selection by itself */
    bool has_fast_subnormals;   /* it multiplies them exactly, and at full speed */
    bool folds_long_lines;      /* one thread is quick to fold a whole row; see PXF_LONGEST_LINE */

    bool tiles_any_map;       /* it can tile resizes, pads and flips, and not only stencils */
    int32_t least_tile[2];    /* the size of the smallest region that a stage computes at once */
    int32_t tile_bytes;       /* the most that the tiles of a stage may take for that region */
    int32_t fused_tile_bytes; /* a value whose tiles would take more is materialised */
    /* Whether it computes a tile only once something reads it, so that a branch can skip that. */
    bool skips_tiles;
    /* Whether a cheap tile that is read in narrow columns needs no memory, because each thread
     * computes the part that it reads. */
    bool has_register_tiles;
    /* Costs for schedule/placement.c, in primitives for each sample. */
    int32_t gather_work; /* of a gather */
    int32_t tile_work;   /* of a store to a tile and a load from it */
    int32_t table_work;  /* a table entry that costs more is materialised, and not recomputed */
} pxf_device_traits;

/* A 2D copy between the host and a device, of `rows` rows of `bytes` bytes. Pitches are at least
 * `bytes`, unless there is one row. */
typedef struct pxf_transfer {
    void *host;
    pxf_address device;
    size_t host_pitch, device_pitch, bytes, rows;
} pxf_transfer;

/* What kernels will do with the caller's memory. What they write, they may read back. */
typedef enum pxf_use { PXF_USE_NONE, PXF_USE_READ, PXF_USE_WRITE } pxf_use;

typedef struct pxf_backend {
    /* Fills up to `capacity` entries and returns how many there are: at least one. */
    size_t (*list)(pxf_device_info *infos, size_t capacity);
    /* Returns a device with one reference. `index` is -1 for the back end's best. */
    pxf_status (*open)(int index, const pxf_device_params *params, pxf_device **out);
    void (*close)(pxf_device *device);

    /* Aligned to PXF_WORKSPACE_ALIGNMENT. Freeing is safe while work on the memory is queued,
     * provided that the work was followed by `fence`. */
    pxf_status (*alloc)(pxf_device *device, size_t size, void **out);
    void (*free)(pxf_device *device, void *memory);
    /* These two may be NULL: the driver then keeps memory alive for queued work by itself.
     * `owns` tells whether an address is inside a block from `alloc`. After queueing launches or
     * uploads that use such memory, call `fence` once, so that `free` waits for them. The NULL
     * stream needs no fence. Neither allocates. */
    bool (*owns)(pxf_device *device, pxf_address address);
    pxf_status (*fence)(pxf_device *device, pxf_stream stream);
    /* Has read the host's memory on return. It waits for the stream only if it must. */
    pxf_status (*upload)(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream);
    /* Waits for the stream, and has filled the host's memory on return. */
    pxf_status (*download)(pxf_device *device, const pxf_transfer *transfer, pxf_stream stream);
    /* May be NULL: memory is then a flat space of pointers that cannot be checked. Otherwise it
     * checks that bytes [begin, end) from `memory` are the device's, and allow `use`. It sets *out
     * to the address of `memory` within its parent allocation, so that overlaps can be found. */
    pxf_status (*locate)(pxf_device *device, void *memory, int64_t begin, int64_t end, pxf_use use,
                         pxf_address *out);

    /* Queues a copy within the device. It is NULL if a kernel can reach any pointer, as on CUDA.
     * Where it is not, the images of a batch of mixed sizes are first copied into one buffer. */
    pxf_status (*copy)(pxf_device *device, pxf_address from, pxf_address to, size_t bytes,
                       pxf_stream stream);

    /* These three may be NULL: work is then finished when a launch returns. */
    pxf_status (*stream_create)(pxf_device *device, pxf_stream *out);
    void (*stream_destroy)(pxf_device *device, pxf_stream stream);
    pxf_status (*wait)(pxf_device *device, pxf_stream stream);
    /* May be NULL. Waits by pxf_wait_until, which can be interrupted but is slower to notice the
     * end. It leaves a failure of the work to the next call. */
    pxf_status (*watch)(pxf_device *device, pxf_stream stream);

    /* The bytes of stage->scratch. It may depend on mixed sizes, but on nothing else that is per
     * run. It touches no device. */
    size_t (*scratch_size)(const pxf_device *device, const pxf_stage *stage);
    /* Makes what `launch` needs. The stage must keep its address until `release`. */
    pxf_status (*prepare)(pxf_device *device, const pxf_stage *stage, void **out);
    /* May be NULL, if `prepare` does it all. Otherwise it must follow, once, with all the stages of
     * a plan, so that they can be compiled side by side. */
    pxf_status (*compile)(pxf_device *device, void *const *prepared, int32_t count);
    /* Neither allocates nor waits for the device. One thread at a time launches a prepared stage.
     */
    pxf_status (*launch)(pxf_device *device, void *prepared, const pxf_stage *stage,
                         pxf_stream stream);
    void (*release)(pxf_device *device, void *prepared);
    /* Adds the source or the steps that `prepare` would make. */
    void (*explain)(const pxf_device *device, const pxf_stage *stage, pxf_text *text);
} pxf_backend;

/* The first member of each back end's own device struct. */
struct pxf_device {
    const pxf_backend *backend;
    atomic_int references;
    pxf_device_info info;
    pxf_device_traits traits;
    void *context; /* devices of one kind with the same context share their memory */
    atomic_uint_fast64_t compiled, from_disk, launched;
    atomic_uint_fast64_t queued; /* about how many primitives, since the last wait */
};

extern const pxf_backend pxf_cpu_backend, pxf_cuda_backend, pxf_opencl_backend;

/* The CPU with default settings. It is static, starts its threads when first needed, and is never
 * closed: its count of references starts at 1. */
pxf_device *pxf_cpu_default(void);

/* `device`, or the default CPU for NULL. */
pxf_device *pxf_device_resolve(const pxf_device *device);
pxf_device *pxf_device_retain(pxf_device *device);
bool pxf_device_shares_memory(const pxf_device *a, const pxf_device *b);

#endif
