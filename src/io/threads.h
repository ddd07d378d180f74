/* Threads for a codec, which take numbered tasks in turn. They last for one call, so they need no
 * setting of the whole process, and a fork cannot lose them, as it does OpenEXR's pool. */
#ifndef PXF_IO_THREADS_H
#define PXF_IO_THREADS_H

#include "base/error.h"

typedef struct pxf_tasks pxf_tasks;

/* Takes tasks until none is left. Threads are numbered from 0, which is the caller's. */
typedef pxf_status pxf_worker(pxf_tasks *tasks, int thread, void *user);

/* How many threads the work can keep busy. A `most` of 0 is one for each core. */
int pxf_threads_for(int64_t task_count, int64_t samples, int most);

/* Gives the first failure, with its message. If threads cannot start, fewer do the work. */
pxf_status pxf_share_tasks(int64_t count, int threads, pxf_worker *work, void *user);

/* False when none is left, or a thread has failed. */
bool pxf_take_task(pxf_tasks *tasks, int64_t *task);

/* For writing results in order: waits until every earlier task has ended its turn. False if a
 * thread has failed. */
bool pxf_await_turn(pxf_tasks *tasks, int64_t task);
void pxf_end_turn(pxf_tasks *tasks);

#endif
