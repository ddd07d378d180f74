/* The cache of pipelines: for each client and device, a list in order of last use. */
#include "pixfuse/cache.h"

#include <pthread.h>
#include <stdlib.h>

#include "backend/backend.h"
#include "backend/device.h"
#include "run/pipeline.h"

typedef struct lru_list {
    struct lru_list *next;
    const pxf_cache_client *client;
    pxf_device *device;
    pxf_cache_entry *newest;
    size_t count, bytes;
} lru_list;

/* One lock for all lists, so that a fork can wait for all of them. It is never held while an entry
 * is destroyed, since that may wait for the device. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lru_list *lists;

/* Set once the fork handlers are in place. Without them a child could inherit a held lock, so until
 * then nothing takes it, and nothing is cached. */
static atomic_bool enabled;

static void lock_lists(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_lists(void)
{
    pthread_mutex_unlock(&lock);
}

/* ---- With the lock held ---- */

static lru_list *find_list(const pxf_cache_client *client, const pxf_device *device)
{
    lru_list *list = lists;
    while (list && (list->client != client || list->device != device))
        list = list->next;
    return list;
}

static lru_list *find_or_add_list(const pxf_cache_client *client, pxf_device *device)
{
    lru_list *list = find_list(client, device);
    if (!list && (list = malloc(sizeof *list))) {
        *list = (lru_list){.next = lists, .client = client, .device = device};
        lists = list;
    }
    return list;
}

static void remove_list(lru_list *list)
{
    lru_list **link = &lists;
    while (*link != list)
        link = &(*link)->next;
    *link = list->next;
    free(list);
}

/* A pipeline and its workspace each hold a reference to their device. While the entry is in a list
 * these are not counted, so that the device closes when its last other user lets go. */
static int references_of(const pxf_cache_entry *entry)
{
    return entry->pipeline->workspace ? 2 : 1;
}

static void link_entry(lru_list *list, pxf_cache_entry *entry)
{
    entry->next = list->newest;
    list->newest = entry;
    list->count++;
    list->bytes += entry->bytes;
    atomic_fetch_sub(&list->device->references, references_of(entry));
}

/* Moves the entry at *link to the front of the chain *removed. */
static void unlink_entry(lru_list *list, pxf_cache_entry **link, pxf_cache_entry **removed)
{
    pxf_cache_entry *entry = *link;
    *link = entry->next;
    entry->next = *removed;
    *removed = entry;
    list->count--;
    list->bytes -= entry->bytes;
    atomic_fetch_add(&list->device->references, references_of(entry));
}

/* Removes the oldest entries until the list is within its bounds, and returns them. */
static pxf_cache_entry *evict(lru_list *list)
{
    pxf_cache_entry *evicted = NULL;
    pxf_cache_entry *newest = list->newest;
    while (newest->next && (list->count > PXF_CACHE_ENTRIES ||
                            list->bytes - newest->bytes > list->client->max_bytes)) {
        pxf_cache_entry **oldest = &newest->next;
        while ((*oldest)->next)
            oldest = &(*oldest)->next;
        unlink_entry(list, oldest, &evicted);
    }
    return evicted;
}

/* Removes the entries of one stream or, given NULL, all; and the list too if that empties it. */
static pxf_cache_entry *remove_entries(lru_list *list, const pxf_stream *stream)
{
    pxf_cache_entry *removed = NULL;
    for (pxf_cache_entry **link = &list->newest; *link;) {
        if (stream && (*link)->stream != *stream)
            link = &(*link)->next;
        else
            unlink_entry(list, link, &removed);
    }
    if (!list->newest)
        remove_list(list);
    return removed;
}

/* ---- Without it ---- */

static void destroy_entries(const pxf_cache_client *client, pxf_cache_entry *entries)
{
    while (entries) {
        pxf_cache_entry *next = entries->next;
        client->destroy(entries);
        entries = next;
    }
}

/* The device's pxf_teardown_hook. Lists may change while the lock is let go, so after each client's
 * entries it starts again from the first list. */
static void forget(pxf_device *device, const pxf_stream *stream)
{
    pxf_cache_entry *removed;
    do {
        const pxf_cache_client *client = NULL;
        removed = NULL;
        lock_lists();
        for (lru_list *list = lists, *next; list && !removed; list = next) {
            next = list->next;
            client = list->client;
            if (list->device == device)
                removed = remove_entries(list, stream);
        }
        unlock_lists();
        destroy_entries(client, removed);
    } while (removed);
}

static void enable_once(void)
{
    if (pthread_atfork(lock_lists, unlock_lists, unlock_lists) == 0) {
        pxf_device_set_teardown_hook(forget);
        enabled = true;
    }
}

static bool enable(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!enabled)
        pthread_once(&once, enable_once);
    return enabled;
}

pxf_cache_entry *pxf_cache_take(const pxf_cache_client *client, pxf_device *device,
                                pxf_stream stream, pxf_cache_match *matches, const void *key)
{
    if (!enabled)
        return NULL;
    device = pxf_device_resolve(device);
    pxf_cache_entry *taken = NULL;
    lock_lists();
    lru_list *list = find_list(client, device);
    if (list) {
        pxf_cache_entry **link = &list->newest;
        while (*link && !((*link)->stream == stream && matches(*link, key)))
            link = &(*link)->next;
        if (*link)
            unlink_entry(list, link, &taken);
    }
    unlock_lists();
    return taken;
}

void pxf_cache_put(const pxf_cache_client *client, pxf_cache_entry *entry)
{
    pxf_cache_entry *unwanted = entry;
    entry->next = NULL;
    if (entry->pipeline && enable()) {
        const pxf_plan *plan = &entry->pipeline->prepared.plan;
        size_t bytes = (size_t)(plan->workspace_size + plan->block.size);
        entry->bytes = bytes > entry->bytes ? bytes : entry->bytes; /* a workspace never shrinks */
        lock_lists();
        lru_list *list = find_or_add_list(client, entry->pipeline->graph.device);
        if (list) {
            link_entry(list, entry);
            unwanted = evict(list);
        }
        unlock_lists();
    }
    destroy_entries(client, unwanted);
}

void pxf_cache_clear(const pxf_cache_client *client, pxf_device *device)
{
    if (!enabled)
        return;
    device = pxf_device_resolve(device);
    lock_lists();
    lru_list *list = find_list(client, device);
    pxf_cache_entry *removed = list ? remove_entries(list, NULL) : NULL;
    unlock_lists();
    destroy_entries(client, removed);
}

size_t pxf_cache_count(const pxf_cache_client *client, pxf_device *device)
{
    if (!enabled)
        return 0;
    device = pxf_device_resolve(device);
    lock_lists();
    const lru_list *list = find_list(client, device);
    size_t count = list ? list->count : 0;
    unlock_lists();
    return count;
}
