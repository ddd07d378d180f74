/* A compile takes a tenth of a second or more, on one core. So a plan's new kernels each get a
 * thread, which lives only as long as this call. The caller works too, so a thread that cannot be
 * started costs only time. */
#include "backend/gpu/side_by_side.h"

#include <pthread.h>
#include <stdio.h>

#include "backend/gpu/cache.h"
#include "base/error.h"
#include "base/helper_thread.h"
#include "base/interrupt.h"

enum { MOST_THREADS = 16 }; /* each compiler takes about 50 MiB */

typedef struct shared_work {
    pxf_gpu *gpu;
    void *const *kernels;
    int32_t count;
    atomic_int next;
    atomic_bool failed;
    pxf_status status; /* of the first failure, whose message is otherwise its thread's own */
    char message[PXF_MESSAGE_SIZE];
} shared_work;

static void *acquire_some(void *shared)
{
    shared_work *work = shared;
    for (int32_t i = 0; !work->failed && (i = work->next++) < work->count;) {
        pxf_wanted_kernel *kernel = work->kernels[i];
        pxf_status status = pxf_poll_interrupt();
        if (status == PXF_OK)
            status = pxf_kernel_cache_acquire(work->gpu, kernel->source.data, &kernel->module);
        if (status != PXF_OK && !atomic_exchange(&work->failed, true)) {
            work->status = status;
            snprintf(work->message, sizeof work->message, "%s", pxf_last_error());
        }
    }
    return NULL;
}

static int helpers_for(const shared_work *work)
{
    int absent = 0;
    for (int32_t i = 0; work->count > 1 && i < work->count && absent < MOST_THREADS; i++)
        absent +=
            pxf_kernel_cache_lacks(work->gpu, ((pxf_wanted_kernel *)work->kernels[i])->source.data);
    int allowed = absent > 1 ? pxf_device_threads(NULL) : 1;
    return (absent < allowed ? absent : allowed) - 1;
}

pxf_status pxf_acquire_side_by_side(pxf_gpu *gpu, void *const *kernels, int32_t count)
{
    shared_work work = {.gpu = gpu, .kernels = kernels, .count = count};
    pthread_t helpers[MOST_THREADS];
    int started = 0;
    for (int wanted = helpers_for(&work); started < wanted; started++)
        if (!pxf_start_helper_thread(&helpers[started], acquire_some, &work))
            break;
    acquire_some(&work);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return work.failed ? pxf_fail(work.status, "%s", work.message) : PXF_OK;
}
