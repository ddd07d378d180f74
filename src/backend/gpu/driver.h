/* What CUDA and OpenCL each provide to the code that they share: compile, load and launch.
 * Printing, caching and the shape of a launch are written once, above this line. */
#ifndef PXF_BACKEND_GPU_DRIVER_H
#define PXF_BACKEND_GPU_DRIVER_H

#include "backend/backend.h"
#include "kernel/target.h"

typedef struct pxf_gpu pxf_gpu;

/* A program has a kernel "stage". It may also have "finish", which takes the same arguments; see
 * pxf_kernel_has_finish. */
typedef enum pxf_gpu_entry { PXF_ENTRY_STAGE, PXF_ENTRY_FINISH } pxf_gpu_entry;

/* Every kernel argument is one 8-byte word. */
typedef union pxf_gpu_word {
    void *memory; /* a device pointer or a cl_mem */
    int64_t i;
    double f;
} pxf_gpu_word;

typedef struct pxf_gpu_launch {
    pxf_gpu_entry entry;
    uint32_t blocks, threads; /* on OpenCL, always target.block_size threads */
    const pxf_gpu_word *words;
    const bool *is_memory; /* for each word */
    int32_t word_count;
} pxf_gpu_launch;

/* Bytes from malloc. */
typedef struct pxf_blob {
    void *data;
    size_t size;
} pxf_blob;

typedef struct pxf_gpu_driver {
    /* Compiles and loads. *binary is what `load` takes; it may stay empty. A failure's message has
     * the compiler's log. */
    pxf_status (*compile)(pxf_gpu *gpu, const char *source, void **module, pxf_blob *binary);
    pxf_status (*load)(pxf_gpu *gpu, const pxf_blob *binary, void **module);
    /* Safe while launches of the module are still queued. */
    void (*unload)(pxf_gpu *gpu, void *module);
    /* Makes "finish" ready to launch. May be NULL, if loading does that. */
    pxf_status (*find_finish)(pxf_gpu *gpu, void *module);
    /* How many blocks of the kernel "stage" the whole device holds at once. */
    int32_t (*resident_blocks)(pxf_gpu *gpu, void *module, int32_t threads);
    /* Threads may launch one module at the same time. */
    pxf_status (*launch)(pxf_gpu *gpu, void *module, const pxf_gpu_launch *launch,
                         pxf_stream stream);
} pxf_gpu_driver;

/* The first member of the CUDA and OpenCL device structs. */
struct pxf_gpu {
    pxf_device device;
    const pxf_gpu_driver *driver;
    pxf_kernel_target target;
    char identity[512]; /* the compiler, its version and options, and the device: the cache's key */
    struct pxf_kernel_cache *cache;
};

/* The stage hooks of pxf_backend, for both back ends. */
size_t pxf_gpu_scratch_size(const pxf_device *device, const pxf_stage *stage);
pxf_status pxf_gpu_prepare(pxf_device *device, const pxf_stage *stage, void **out);
pxf_status pxf_gpu_compile(pxf_device *device, void *const *prepared, int32_t count);
pxf_status pxf_gpu_launch_stage(pxf_device *device, void *prepared, const pxf_stage *stage,
                                pxf_stream stream);
void pxf_gpu_release(pxf_device *device, void *prepared);
void pxf_gpu_explain(const pxf_device *device, const pxf_stage *stage, pxf_text *text);

#endif
