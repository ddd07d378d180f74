#include "io/threads.h"

#include "base/helper_thread.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/param.h>

#define SAMPLES_PER_THREAD (1 << 17) /* fewer do not pay for its start */
#define MOST_THREADS 256

struct pxf_tasks {
    pxf_worker *work;
    void *user;
    int64_t count;

    pthread_mutex_t lock; /* of all that follows */
    pthread_cond_t changed;
    int helpers;
    int64_t next, turn;
    pxf_status failure; /* the first, whose message is in its own thread */
    char message[PXF_MESSAGE_SIZE];
};

static int cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

int pxf_threads_for(int64_t task_count, int64_t samples, int most)
{
    int64_t busy = MIN(task_count, samples / SAMPLES_PER_THREAD + 1);
    int allowed = most ? most : cores();
    return (int)MIN(busy, MIN(allowed, MOST_THREADS));
}

static void run(pxf_tasks *tasks, int thread)
{
    pxf_status status = tasks->work(tasks, thread, tasks->user);
    pthread_mutex_lock(&tasks->lock);
    if (status != PXF_OK && tasks->failure == PXF_OK) {
        tasks->failure = status;
        snprintf(tasks->message, sizeof tasks->message, "%s", pxf_last_error());
        pthread_cond_broadcast(&tasks->changed);
    }
    pthread_mutex_unlock(&tasks->lock);
}

static void *help(void *user)
{
    pxf_tasks *tasks = user;
    pthread_mutex_lock(&tasks->lock);
    int thread = ++tasks->helpers;
    pthread_mutex_unlock(&tasks->lock);
    run(tasks, thread);
    return NULL;
}

pxf_status pxf_share_tasks(int64_t count, int threads, pxf_worker *work, void *user)
{
    pxf_tasks tasks = {.work = work,
                       .user = user,
                       .count = count,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    pthread_t helpers[MOST_THREADS];
    int started = 0, before = errno;
    while (started < MIN(threads, MOST_THREADS) - 1 &&
           pxf_start_helper_thread(&helpers[started], help, &tasks))
        started++;
    errno = before; /* a codec may take the ENOMEM of a thread that could not start for its own */
    run(&tasks, 0);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    pthread_cond_destroy(&tasks.changed);
    pthread_mutex_destroy(&tasks.lock);
    return tasks.failure == PXF_OK ? PXF_OK : pxf_fail(tasks.failure, "%s", tasks.message);
}

bool pxf_take_task(pxf_tasks *tasks, int64_t *task)
{
    pthread_mutex_lock(&tasks->lock);
    *task = tasks->next++;
    bool taken = *task < tasks->count && tasks->failure == PXF_OK;
    pthread_mutex_unlock(&tasks->lock);
    return taken;
}

bool pxf_await_turn(pxf_tasks *tasks, int64_t task)
{
    pthread_mutex_lock(&tasks->lock);
    while (tasks->turn != task && tasks->failure == PXF_OK)
        pthread_cond_wait(&tasks->changed, &tasks->lock);
    bool come = tasks->failure == PXF_OK;
    pthread_mutex_unlock(&tasks->lock);
    return come;
}

void pxf_end_turn(pxf_tasks *tasks)
{
    pthread_mutex_lock(&tasks->lock);
    tasks->turn++;
    pthread_cond_broadcast(&tasks->changed);
    pthread_mutex_unlock(&tasks->lock);
}
