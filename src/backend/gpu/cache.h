/* The kernel cache: loaded modules in memory, and their binaries on disk. Both are bounded.
 * A damaged, foreign or unwritable disk cache costs a compile and nothing else. Thread-safe. */
#ifndef PXF_BACKEND_GPU_CACHE_H
#define PXF_BACKEND_GPU_CACHE_H

#include "backend/gpu/driver.h"

#define PXF_IDLE_KERNELS 256 /* modules that stay loaded while no pipeline uses them */

/* Sets and clears gpu->cache. */
pxf_status pxf_kernel_cache_create(pxf_gpu *gpu);
void pxf_kernel_cache_destroy(pxf_gpu *gpu);

/* The module for `source`: from memory, from disk or from the compiler. It stays loaded until it is
 * released. Counts gpu->device.compiled and from_disk. */
pxf_status pxf_kernel_cache_acquire(pxf_gpu *gpu, const char *source, void **module);
void pxf_kernel_cache_release(pxf_gpu *gpu, void *module);

/* Whether acquiring it now would have to read the disk or compile. */
bool pxf_kernel_cache_lacks(pxf_gpu *gpu, const char *source);

#endif
