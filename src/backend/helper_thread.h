/* Starting a thread of the library's own. */
#ifndef PXF_BACKEND_HELPER_THREAD_H
#define PXF_BACKEND_HELPER_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Signals sent to the process belong to the caller's threads. Faults still reach handlers. */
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
