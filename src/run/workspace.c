/* Workspaces: one block of device memory, which is the caller's or grows on demand. */
#include <stdlib.h>

#include "backend/backend.h"
#include "run/pipeline.h"

struct pxf_workspace {
    atomic_int references;
    pxf_device *device;
    pxf_address memory;
    size_t size;
    bool fixed;
    pxf_allocator allocator;
};

static pxf_status check_params(pxf_device *device, const pxf_workspace_params *params)
{
    pxf_address memory = {params->memory, params->offset};
    if (params->memory && params->allocator.alloc)
        return PXF_REFUSE("workspace: give `memory` or an `allocator`, not both");
    if (!params->allocator.alloc != !params->allocator.free)
        return PXF_REFUSE("workspace: the `allocator` needs both `alloc` and `free`");
    if (!params->memory && params->size > 0)
        return PXF_REFUSE("workspace: `size` is given, but `memory` is NULL");
    if (params->memory && pxf_address_bits(device, memory) % 16 != 0)
        return PXF_REFUSE("workspace: `memory` is not aligned to 16 bytes");
    if (!params->memory || params->size == 0 || !device->backend->locate)
        return PXF_OK;
    return device->backend->locate(device, params->memory, params->offset,
                                   params->offset + (int64_t)params->size, PXF_USE_WRITE, &memory);
}

pxf_status pxf_workspace_create(pxf_device *device, const pxf_workspace_params *params,
                                pxf_workspace **out)
{
    if (!out)
        return PXF_REFUSE("pxf_workspace_create: `out` is NULL");
    *out = NULL;
    const pxf_workspace_params given = params ? *params : (pxf_workspace_params){0};
    PXF_TRY(check_params(pxf_device_resolve(device), &given));
    pxf_workspace *workspace = malloc(sizeof *workspace);
    if (!workspace)
        return PXF_OUT_OF_MEMORY();
    *workspace = (pxf_workspace){.references = 1,
                                 .device = pxf_device_retain(device),
                                 .memory = {given.memory, given.memory ? given.offset : 0},
                                 .size = given.size,
                                 .fixed = given.memory != NULL,
                                 .allocator = given.allocator};
    *out = workspace;
    return PXF_OK;
}

static void release_memory(pxf_workspace *workspace)
{
    if (workspace->fixed || !workspace->memory.base)
        return;
    if (workspace->allocator.free)
        workspace->allocator.free(workspace->allocator.user, workspace->memory.base);
    else
        workspace->device->backend->free(workspace->device, workspace->memory.base);
    workspace->memory.base = NULL;
    workspace->size = 0;
}

void pxf_workspace_destroy(pxf_workspace **workspace)
{
    if (!workspace || !*workspace)
        return;
    if (atomic_fetch_sub(&(*workspace)->references, 1) == 1) {
        release_memory(*workspace);
        pxf_device_close(&(*workspace)->device);
        free(*workspace);
    }
    *workspace = NULL;
}

pxf_workspace *pxf_workspace_retain(pxf_workspace *workspace)
{
    atomic_fetch_add(&workspace->references, 1);
    return workspace;
}

const pxf_device *pxf_workspace_device(const pxf_workspace *workspace)
{
    return workspace->device;
}

static pxf_status grow(pxf_workspace *workspace, size_t size)
{
    if (workspace->fixed)
        return PXF_REFUSE("`workspace` is too small: it has %zu bytes, and the pipeline needs %zu; "
                          "see pxf_workspace_size",
                          workspace->size, size);
    release_memory(workspace);
    void *memory = NULL;
    if (!workspace->allocator.alloc)
        PXF_TRY(workspace->device->backend->alloc(workspace->device, size, &memory));
    else if (!(memory = workspace->allocator.alloc(workspace->allocator.user, size)))
        return pxf_fail(PXF_NO_MEMORY, "the workspace's allocator has no memory for %zu bytes",
                        size);
    workspace->memory.base = memory;
    if (pxf_address_bits(workspace->device, workspace->memory) % 16 != 0) {
        release_memory(workspace);
        return PXF_REFUSE("the workspace's `allocator` gave memory that is not aligned");
    }
    workspace->size = size;
    return PXF_OK;
}

pxf_status pxf_workspace_reserve(pxf_workspace *workspace, size_t size, size_t spare,
                                 pxf_address *out)
{
    if (size > workspace->size)
        PXF_TRY(grow(workspace, size + (workspace->fixed ? 0 : spare)));
    *out = workspace->memory;
    return PXF_OK;
}
