/* The loaded modules of one device, in a list with the latest released first. The lock guards only
 * the list. A thread that misses adds an empty entry and fills it unlocked, so different kernels
 * compile side by side, and threads that want the same one wait for the first. */
#include "backend/gpu/cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/gpu/cache_disk.h"
#include "backend/gpu/library.h"
#include "base/error.h"

typedef struct entry {
    struct entry *next;
    void *module; /* NULL while it is being built */
    size_t users;
    size_t length;
    char source[];
} entry;

typedef struct pxf_kernel_cache {
    pthread_mutex_t lock;
    pthread_cond_t built;
    entry *entries;
    pid_t process; /* a forked child may inherit the lock held, with no thread to release it */
    pxf_disk_cache disk;
} pxf_kernel_cache;

pxf_status pxf_kernel_cache_create(pxf_gpu *gpu)
{
    pxf_kernel_cache *cache = malloc(sizeof *cache);
    if (!cache)
        return PXF_OUT_OF_MEMORY();
    *cache = (pxf_kernel_cache){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .built = PTHREAD_COND_INITIALIZER,
        .process = getpid(),
    };
    pxf_disk_cache_init(&cache->disk);
    gpu->cache = cache;
    return PXF_OK;
}

static void discard(pxf_gpu *gpu, entry *item)
{
    if (item->module)
        gpu->driver->unload(gpu, item->module);
    free(item);
}

void pxf_kernel_cache_destroy(pxf_gpu *gpu)
{
    pxf_kernel_cache *cache = gpu->cache;
    while (cache && cache->entries) {
        entry *first = cache->entries;
        cache->entries = first->next;
        discard(gpu, first);
    }
    free(cache);
    gpu->cache = NULL;
}

static pxf_status build(pxf_gpu *gpu, const char *source, void **module)
{
    const pxf_disk_cache *disk = &gpu->cache->disk;
    pxf_blob stored;
    if (pxf_disk_cache_read(disk, gpu->identity, source, &stored)) {
        pxf_status loaded = gpu->driver->load(gpu, &stored, module);
        free(stored.data);
        if (loaded == PXF_OK) {
            atomic_fetch_add(&gpu->device.from_disk, 1);
            return PXF_OK;
        }
    }
    pxf_blob binary = {0};
    pxf_status status = gpu->driver->compile(gpu, source, module, &binary);
    if (status == PXF_OK) {
        atomic_fetch_add(&gpu->device.compiled, 1);
        if (binary.size > 0)
            pxf_disk_cache_write(disk, gpu->identity, source, &binary);
    }
    free(binary.data);
    return status;
}

/* ---- With the lock held ---- */

static entry *find(const pxf_kernel_cache *cache, const char *source, size_t length)
{
    entry *item = cache->entries;
    while (item && (item->length != length || memcmp(item->source, source, length) != 0))
        item = item->next;
    return item;
}

static void put_first(pxf_kernel_cache *cache, entry *item)
{
    item->next = cache->entries;
    cache->entries = item;
}

static void take_out(pxf_kernel_cache *cache, const entry *item)
{
    entry **link = &cache->entries;
    while (*link != item)
        link = &(*link)->next;
    *link = item->next;
}

/* The idle entry that is one too many, if there is one. */
static entry *surplus(const pxf_kernel_cache *cache)
{
    size_t idle = 0;
    for (entry *item = cache->entries; item; item = item->next)
        if (item->users == 0 && ++idle > PXF_IDLE_KERNELS)
            return item;
    return NULL;
}

/* An entry with one more user. If it has no module, building that falls to the caller. */
static entry *claim(pxf_kernel_cache *cache, const char *source)
{
    size_t length = strlen(source);
    entry *item;
    while ((item = find(cache, source, length)) && !item->module)
        pthread_cond_wait(&cache->built, &cache->lock);
    if (!item) {
        item = calloc(1, sizeof *item + length);
        if (!item)
            return NULL;
        item->length = length;
        memcpy(item->source, source, length);
        put_first(cache, item);
    }
    item->users++;
    return item;
}

/* ---- Acquiring and releasing ---- */

bool pxf_kernel_cache_lacks(pxf_gpu *gpu, const char *source)
{
    pxf_kernel_cache *cache = gpu->cache;
    if (cache->process != getpid())
        return false; /* it would be refused */
    pthread_mutex_lock(&cache->lock);
    bool lacks = !find(cache, source, strlen(source));
    pthread_mutex_unlock(&cache->lock);
    return lacks;
}

pxf_status pxf_kernel_cache_acquire(pxf_gpu *gpu, const char *source, void **module)
{
    pxf_kernel_cache *cache = gpu->cache;
    *module = NULL;
    if (cache->process != getpid())
        return pxf_fail(PXF_NO_DEVICE, "%s " PXF_FORKED, gpu->device.info.name);

    pthread_mutex_lock(&cache->lock);
    entry *item = claim(cache, source);
    pthread_mutex_unlock(&cache->lock);
    if (!item)
        return PXF_OUT_OF_MEMORY();
    if (item->module) {
        *module = item->module;
        return PXF_OK;
    }

    void *built = NULL;
    pxf_status status = build(gpu, source, &built);
    pthread_mutex_lock(&cache->lock);
    if (status == PXF_OK) {
        *module = item->module = built;
    } else {
        take_out(cache, item);
        free(item);
    }
    pthread_cond_broadcast(&cache->built);
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void pxf_kernel_cache_release(pxf_gpu *gpu, void *module)
{
    pxf_kernel_cache *cache = gpu->cache;
    if (!module || cache->process != getpid())
        return;

    pthread_mutex_lock(&cache->lock);
    entry *item = cache->entries;
    while (item->module != module)
        item = item->next;
    item->users--;
    take_out(cache, item);
    put_first(cache, item);
    entry *evicted = surplus(cache);
    if (evicted)
        take_out(cache, evicted);
    pthread_mutex_unlock(&cache->lock);

    if (evicted)
        discard(gpu, evicted); /* unlocked, as it may wait for the device */
}
