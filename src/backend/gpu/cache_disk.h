/* Compiled kernels on disk, shared by all of a user's processes. Nothing here reports a failure:
 * whatever goes wrong is a miss. Thread-safe. */
#ifndef PXF_BACKEND_GPU_CACHE_DISK_H
#define PXF_BACKEND_GPU_CACHE_DISK_H

#include <limits.h>

#include "backend/gpu/driver.h"

typedef struct pxf_disk_cache {
    char folder[PATH_MAX]; /* empty when the user has no home */
    size_t max_files, max_bytes;
} pxf_disk_cache;

/* Chooses the folder and the bounds. It touches no file. */
void pxf_disk_cache_init(pxf_disk_cache *disk);

/* You own binary->data after a hit. */
bool pxf_disk_cache_read(const pxf_disk_cache *disk, const char *identity, const char *source,
                         pxf_blob *binary);
void pxf_disk_cache_write(const pxf_disk_cache *disk, const char *identity, const char *source,
                          const pxf_blob *binary);

#endif
