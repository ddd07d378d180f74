/* Threads that help whoever asks. The caller always works too, so a job finishes however few
 * helpers come: when they are busy with other callers' jobs, or could not be started at all. */
#ifndef PXF_BACKEND_CPU_POOL_H
#define PXF_BACKEND_CPU_POOL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    PXF_MAX_THREADS = 256,
    /* Each helper's own bytes, which stay in its cache from one job to the next. They are address
     * space until a job touches them. */
    PXF_HELPER_MEMORY = 4 << 20,
};

/* Does shares of a job until none are left. */
typedef void pxf_work(void *context, char *memory);

typedef struct pxf_pool_job pxf_pool_job;
typedef struct pxf_threads pxf_threads;

typedef struct pxf_helper {
    pxf_threads *pool;
    pthread_t thread;
    char *memory;
} pxf_helper;

struct pxf_threads {
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t posted, finished;
    pxf_pool_job *_Atomic jobs; /* those that want more helpers, oldest first */
    atomic_int capacity; /* the most helpers that a job gets; it is read without the lock too */
    int started;
    bool stopping;
    pxf_helper helpers[PXF_MAX_THREADS];
    pxf_threads *next; /* all pools are on a list, which a forked child walks */
};

/* `pool` is zeroed, and stays where it is. This starts no thread. */
void pxf_threads_init(pxf_threads *pool, int helpers);
void pxf_threads_destroy(pxf_threads *pool);

/* For later jobs. Helpers that are no longer needed only sleep. */
void pxf_threads_set_capacity(pxf_threads *pool, int helpers);

/* Starts helpers, as far as it can, until there are `helpers` or as many as the pool may have. */
void pxf_threads_start(pxf_threads *pool, int helpers);

/* Calls `work` here with `memory`, and on up to `helpers` threads with theirs. All calls have
 * finished on return. Several threads may call this at once. If the caller is interrupted while it
 * waits for the others, it sets *stopped, which may be NULL. */
void pxf_threads_run(pxf_threads *pool, int helpers, pxf_work *work, void *context, char *memory,
                     atomic_bool *stopped);

#endif
