#include "backend/cpu/pool.h"

#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

#include "base/helper_thread.h"
#include "base/interrupt.h"

/* Waking a thread takes tens of microseconds, which is as long as many stages do. So a thread with
 * nothing to do watches for this long before it sleeps. */
#define WATCH_NANOSECONDS 100000

/* It lives on its caller's stack. */
struct pxf_pool_job {
    pxf_work *work;
    void *context;
    int wanted;
    atomic_int working;
    pxf_pool_job *_Atomic next;
};

/* ---- Forks. The child has none of the threads, and the locks in whatever state they were. ---- */

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static pxf_threads *list;
static atomic_bool forks_handled;

static void reset(pxf_threads *pool)
{
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->posted, NULL);
    pthread_cond_init(&pool->finished, NULL);
    pool->jobs = NULL;
    pool->started = 0;
}

static void lock_list(void)
{
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&list_lock);
}

static void reset_after_fork(void)
{
    for (pxf_threads *pool = list; pool; pool = pool->next)
        reset(pool);
    unlock_list();
}

static void handle_forks(void)
{
    forks_handled = pthread_atfork(lock_list, unlock_list, reset_after_fork) == 0;
}

/* ---- Helpers ---- */

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Yields, since the thread that we wait for may need this very core. */
static bool keep_watching(int64_t since)
{
    sched_yield();
    return nanoseconds() - since < WATCH_NANOSECONDS;
}

/* Called with the lock. Returns NULL when the pool stops. */
static pxf_pool_job *take_job(pxf_threads *pool)
{
    if (!pool->jobs && !pool->stopping) {
        pthread_mutex_unlock(&pool->lock);
        for (int64_t since = nanoseconds(); !pool->jobs && keep_watching(since);)
            ;
        pthread_mutex_lock(&pool->lock);
    }
    while (!pool->jobs && !pool->stopping)
        pthread_cond_wait(&pool->posted, &pool->lock);

    pxf_pool_job *job = pool->jobs;
    if (job) {
        job->working++;
        if (--job->wanted == 0)
            pool->jobs = job->next;
    }
    return job;
}

static void *help(void *argument)
{
    const pxf_helper *helper = argument;
    pxf_threads *pool = helper->pool;
    pthread_mutex_lock(&pool->lock);
    for (pxf_pool_job *job; (job = take_job(pool));) {
        pthread_mutex_unlock(&pool->lock);
        /* Each helper wakes two more, so that the caller need not wake them all before it
         * starts. */
        for (int n = 0; n < 2 && pool->jobs; n++)
            pthread_cond_signal(&pool->posted);
        job->work(job->context, helper->memory);

        pthread_mutex_lock(&pool->lock);
        if (--job->working == 0) /* from here on, the job may be gone */
            pthread_cond_broadcast(&pool->finished);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool start_helper(pxf_threads *pool, pxf_helper *helper)
{
    if (!helper->memory) {
        void *memory = mmap(NULL, PXF_HELPER_MEMORY, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return false;
        madvise(memory, PXF_HELPER_MEMORY, MADV_NOHUGEPAGE); /* most jobs touch a few pages */
        helper->memory = memory;
    }
    helper->pool = pool;
    return pxf_start_helper_thread(&helper->thread, help, helper);
}

/* Called with the lock. */
static void start_helpers(pxf_threads *pool, int helpers)
{
    while (pool->started < helpers && pool->started < pool->capacity &&
           start_helper(pool, &pool->helpers[pool->started]))
        pool->started++;
}

/* ---- Callers ---- */

void pxf_threads_set_capacity(pxf_threads *pool, int helpers)
{
    pool->capacity = forks_handled ? helpers : 0;
}

void pxf_threads_init(pxf_threads *pool, int helpers)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, handle_forks);
    pxf_threads_set_capacity(pool, helpers);
    reset(pool);
    lock_list();
    pool->next = list;
    list = pool;
    unlock_list();
}

void pxf_threads_destroy(pxf_threads *pool)
{
    lock_list();
    pxf_threads **link = &list;
    while (*link != pool)
        link = &(*link)->next;
    *link = pool->next;
    unlock_list();

    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->posted);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->started; i++)
        pthread_join(pool->helpers[i].thread, NULL);
    for (int i = 0; i < PXF_MAX_THREADS && pool->helpers[i].memory; i++)
        munmap(pool->helpers[i].memory, PXF_HELPER_MEMORY);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->posted);
    pthread_mutex_destroy(&pool->lock);
}

void pxf_threads_start(pxf_threads *pool, int helpers)
{
    pthread_mutex_lock(&pool->lock);
    start_helpers(pool, helpers);
    pthread_mutex_unlock(&pool->lock);
}

/* The link that points to `job`, or else the one at the end of the list. */
static pxf_pool_job *_Atomic *link_to(pxf_threads *pool, const pxf_pool_job *job)
{
    pxf_pool_job *_Atomic *link = &pool->jobs;
    while (*link && *link != job)
        link = &(*link)->next;
    return link;
}

static bool is_finished(void *job)
{
    return ((pxf_pool_job *)job)->working == 0;
}

void pxf_threads_run(pxf_threads *pool, int helpers, pxf_work *work, void *context, char *memory,
                     atomic_bool *stopped)
{
    int capacity = pool->capacity;
    helpers = helpers < capacity ? helpers : capacity;
    if (helpers == 0) {
        work(context, memory);
        return;
    }
    pxf_pool_job job = {.work = work, .context = context, .wanted = helpers};
    pthread_mutex_lock(&pool->lock);
    start_helpers(pool, helpers);
    *link_to(pool, &job) = &job;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->posted);

    work(context, memory);

    pthread_mutex_lock(&pool->lock);
    if (job.wanted > 0)
        *link_to(pool, &job) = job.next;
    pthread_mutex_unlock(&pool->lock);
    for (int64_t since = nanoseconds(); job.working > 0 && keep_watching(since);)
        ;
    if (stopped && pxf_can_be_interrupted() && pxf_wait_until(is_finished, &job) != PXF_OK)
        *stopped = true;
    pthread_mutex_lock(&pool->lock);
    while (job.working > 0)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
