#include "base/interrupt.h"

#include <errno.h>
#include <sched.h>
#include <time.h>

typedef struct watch {
    pxf_interrupt_check *check;
    void *user;
    bool interrupted;
} watch;

static _Thread_local watch current;

void pxf_set_interrupt_check(pxf_interrupt_check *check, void *user)
{
    current = (watch){.check = check, .user = user};
}

bool pxf_can_be_interrupted(void)
{
    return current.check;
}

pxf_status pxf_poll_interrupt(void)
{
    watch own = current;
    if (own.check && !own.interrupted) {
        int before = errno;
        current.check = NULL; /* the check may make calls of its own, with other checks */
        own.interrupted = own.check(own.user);
        current = own;
        errno = before;
    }
    return own.interrupted ? pxf_fail(PXF_INTERRUPTED, "interrupted") : PXF_OK;
}

pxf_status pxf_wait_until(bool (*is_done)(void *subject), void *subject)
{
    /* After the first few milliseconds it sleeps, for a small share of the time so far. */
    enum { EAGER_TRIES = 4096, SHORTEST_NAP = 20000, LONGEST_NAP = 5000000 };
    long nap = SHORTEST_NAP;
    for (int64_t tries = 0; !is_done(subject); tries++) {
        if (pxf_poll_interrupt() != PXF_OK)
            return PXF_INTERRUPTED;
        if (tries < EAGER_TRIES) {
            sched_yield();
        } else {
            nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
            nap += nap < LONGEST_NAP ? nap / 64 : 0;
        }
    }
    return PXF_OK;
}
