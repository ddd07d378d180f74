/* Finding, opening and sharing devices, and their streams. */
#include "backend/device.h"

#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "base/error.h"
#include "base/interrupt.h"

static const struct {
    const char *name;
    const pxf_backend *backend;
} backends[] = {
    {"cpu", &pxf_cpu_backend},
    {"cuda", &pxf_cuda_backend},
    {"opencl", &pxf_opencl_backend},
};

#define BACKEND_COUNT (sizeof backends / sizeof *backends)

size_t pxf_device_list(pxf_device_info *infos, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        size_t room = infos && count < capacity ? capacity - count : 0;
        count += backends[i].backend->list(room ? infos + count : NULL, room);
    }
    return count;
}

/* Reads "" as -1 and ":N" as N. */
static bool parse_index(const char *suffix, int *index)
{
    *index = -1;
    if (*suffix == '\0')
        return true;
    size_t digits = strspn(suffix + 1, "0123456789");
    if (*suffix != ':' || digits == 0 || digits > 6 || suffix[1 + digits] != '\0')
        return false;
    *index = (int)strtol(suffix + 1, NULL, 10);
    return true;
}

pxf_status pxf_device_open(const char *name, const pxf_device_params *params, pxf_device **out)
{
    if (!out)
        return PXF_REFUSE("pxf_device_open: `out` is NULL");
    *out = NULL;
    const pxf_device_params settings = params ? *params : (pxf_device_params){0};
    if ((unsigned)settings.cpu_level > PXF_CPU_AVX512)
        return PXF_REFUSE("`cpu_level` is %d, which is no pxf_cpu_level", (int)settings.cpu_level);

    const char *source = name ? "" : " (from PIXFUSE_DEVICE)";
    if (!name) {
        name = getenv("PIXFUSE_DEVICE");
        name = name && *name ? name : "cpu";
    }
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        size_t length = strlen(backends[i].name);
        int index;
        if (strncmp(name, backends[i].name, length) == 0 && parse_index(name + length, &index))
            return backends[i].backend->open(index, &settings, out);
    }
    return pxf_fail(PXF_NO_DEVICE, "unknown device '%s'%s; use cpu, cuda[:N] or opencl[:N]", name,
                    source);
}

pxf_device *pxf_device_resolve(const pxf_device *device)
{
    return device ? (pxf_device *)device : pxf_cpu_default();
}

pxf_device *pxf_device_retain(pxf_device *device)
{
    device = pxf_device_resolve(device);
    atomic_fetch_add(&device->references, 1);
    return device;
}

static pxf_teardown_hook *_Atomic teardown_hook;

void pxf_device_set_teardown_hook(pxf_teardown_hook *hook)
{
    teardown_hook = hook;
}

static void announce_teardown(pxf_device *device, const pxf_stream *stream)
{
    pxf_teardown_hook *hook = teardown_hook;
    if (hook)
        hook(device, stream);
}

void pxf_device_close(pxf_device **device)
{
    if (!device || !*device)
        return;
    if (atomic_fetch_sub(&(*device)->references, 1) == 1) {
        pxf_device_retain(*device); /* or a hook that lets go of it would close it again */
        announce_teardown(*device, NULL);
        (*device)->backend->close(*device);
    }
    *device = NULL;
}

bool pxf_device_shares_memory(const pxf_device *a, const pxf_device *b)
{
    if (a == b)
        return true;
    a = pxf_device_resolve(a);
    b = pxf_device_resolve(b);
    return a->info.kind == b->info.kind && a->context == b->context;
}

const pxf_device_info *pxf_device_describe(const pxf_device *device)
{
    return &pxf_device_resolve(device)->info;
}

void *pxf_device_context(const pxf_device *device)
{
    return pxf_device_resolve(device)->context;
}

pxf_kernel_counts pxf_device_kernel_counts(const pxf_device *device)
{
    pxf_device *resolved = pxf_device_resolve(device);
    return (pxf_kernel_counts){.compiled = atomic_load(&resolved->compiled),
                               .from_disk = atomic_load(&resolved->from_disk),
                               .launched = atomic_load(&resolved->launched)};
}

pxf_status pxf_stream_create(pxf_device *device, pxf_stream *out)
{
    if (!out)
        return PXF_REFUSE("pxf_stream_create: `out` is NULL");
    *out = NULL;
    device = pxf_device_resolve(device);
    return device->backend->stream_create ? device->backend->stream_create(device, out) : PXF_OK;
}

void pxf_stream_destroy(pxf_device *device, pxf_stream *stream)
{
    if (!stream || !*stream)
        return;
    device = pxf_device_resolve(device);
    announce_teardown(device, stream);
    if (device->backend->stream_destroy)
        device->backend->stream_destroy(device, *stream);
    *stream = NULL;
}

pxf_status pxf_device_watch(pxf_device *device, pxf_stream stream)
{
    /* Less than this is soon done on the slowest device, and the fastest has enough here to hide
     * the few microseconds that watching costs. */
    const uint64_t long_work = UINT64_C(1) << 30;
    if (!device->backend->watch || !pxf_can_be_interrupted())
        return PXF_OK;
    if (device->queued >= long_work)
        PXF_TRY(device->backend->watch(device, stream));
    atomic_store_explicit(&device->queued, 0, memory_order_relaxed);
    return PXF_OK;
}

pxf_status pxf_stream_wait(pxf_device *device, pxf_stream stream)
{
    device = pxf_device_resolve(device);
    PXF_TRY(pxf_device_watch(device, stream));
    return device->backend->wait ? device->backend->wait(device, stream) : PXF_OK;
}
