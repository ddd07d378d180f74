#include "engine/faults.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "backend/backend.h"
#include "support/check.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
int __real_posix_memalign(void **out, size_t alignment, size_t size);
char *__real_strdup(const char *text);
void __real_free(void *memory);
void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    bool counting, lasting;
    bool lost_count; /* there were more blocks than `live` holds */
    int64_t nth;
    pxf_fault_counts counts;
    struct {
        void *memory;
        size_t size;
    } live[4096];
    pxf_device *device;
    const pxf_backend *own_backend;
    pxf_backend backend;
} faults;

static bool fails(void)
{
    pthread_mutex_lock(&lock);
    int64_t attempt = faults.counts.attempts += faults.counting;
    bool failing = faults.counting && faults.nth > 0 &&
                   (attempt == faults.nth || (faults.lasting && attempt > faults.nth));
    faults.counts.failures += failing;
    pthread_mutex_unlock(&lock);
    if (failing)
        errno = ENOMEM;
    return failing;
}

static void *remember(void *memory, size_t size)
{
    pthread_mutex_lock(&lock);
    int64_t slot = faults.counts.live_blocks;
    bool counted = memory && faults.counting;
    if (counted && slot == (int64_t)COUNT_OF(faults.live)) {
        faults.lost_count = true;
    } else if (counted) {
        faults.live[slot].memory = memory;
        faults.live[slot].size = size;
        faults.counts.live_blocks++;
        faults.counts.live_bytes += (int64_t)size;
    }
    pthread_mutex_unlock(&lock);
    return memory;
}

static void forget(uintptr_t address)
{
    pthread_mutex_lock(&lock);
    for (int64_t i = faults.counts.live_blocks - 1; i >= 0; i--) {
        if ((uintptr_t)faults.live[i].memory == address) {
            faults.counts.live_bytes -= (int64_t)faults.live[i].size;
            faults.live[i] = faults.live[--faults.counts.live_blocks];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : remember(__real_malloc(size), size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : remember(__real_calloc(count, size), count * size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    uintptr_t old = (uintptr_t)memory;
    void *moved = fails() ? NULL : __real_realloc(memory, size);
    if (moved)
        forget(old);
    return remember(moved, size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : remember(__real_aligned_alloc(alignment, size), size);
}

int __wrap_posix_memalign(void **out, size_t alignment, size_t size)
{
    int error = fails() ? ENOMEM : __real_posix_memalign(out, alignment, size);
    if (!error)
        remember(*out, size);
    return error;
}

char *__wrap_strdup(const char *text)
{
    return fails() ? NULL : remember(__real_strdup(text), strlen(text) + 1);
}

void __wrap_free(void *memory)
{
    forget((uintptr_t)memory);
    __real_free(memory);
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return fails() ? MAP_FAILED : __real_mmap(address, size, protection, flags, file, offset);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    return fails() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}

static pxf_status device_alloc(pxf_device *device, size_t size, void **out)
{
    *out = NULL;
    if (fails())
        return pxf_fail(PXF_NO_MEMORY, "the device is out of memory");
    pxf_status status = faults.own_backend->alloc(device, size, out);
    remember(*out, size);
    return status;
}

static void device_free(pxf_device *device, void *memory)
{
    forget((uintptr_t)memory);
    faults.own_backend->free(device, memory);
}

void pxf_faults_start(pxf_device *device, int64_t nth, bool lasting)
{
    faults.counts = (pxf_fault_counts){0};
    faults.nth = nth;
    faults.lasting = lasting;
    faults.lost_count = false;
    faults.counting = true;
    faults.device = device;
    if (!device)
        return;
    faults.own_backend = device->backend;
    faults.backend = *device->backend;
    faults.backend.alloc = device_alloc;
    faults.backend.free = device_free;
    device->backend = &faults.backend;
}

pxf_fault_counts pxf_faults_counts(void)
{
    return faults.counts;
}

pxf_fault_counts pxf_faults_stop(void)
{
    faults.counting = false;
    if (faults.device)
        faults.device->backend = faults.own_backend;
    if (faults.lost_count)
        FAIL("more than %zu blocks were allocated and not freed", COUNT_OF(faults.live));
    return faults.counts;
}
