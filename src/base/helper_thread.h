/* Starting a thread of the library's own. */
#ifndef PXF_BASE_HELPER_THREAD_H
#define PXF_BASE_HELPER_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* The new thread blocks signals, so that those sent to the process go to the caller's own threads.
 * It still takes the signals of its own faults. False if it could not start. */
static inline bool pxf_start_helper_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

#endif
