/* Interrupts. Every codec reads through a source and writes through a sink, so those two poll. */
#ifndef PXF_IO_WAITING_H
#define PXF_IO_WAITING_H

#include <errno.h>
#include <poll.h>

#include "pixfuse/interrupt.h"

/* How many of `size` bytes to move before the next poll. */
static inline size_t pxf_piece_of(size_t size)
{
    const size_t most = 16 << 20;
    return size < most ? size : most;
}

/* Waits until a pipe has bytes, or room for them. Any failure is left to the read or write. */
static inline pxf_status pxf_await_pipe(int fd, short events)
{
    enum { MILLISECONDS = 50 };
    for (int ready = 0; ready == 0 || (ready < 0 && errno == EINTR);) {
        if (pxf_poll_interrupt() != PXF_OK)
            return PXF_INTERRUPTED;
        ready = poll(&(struct pollfd){.fd = fd, .events = events}, 1, MILLISECONDS);
    }
    return PXF_OK;
}

/* A codec may take a read that was interrupted for damage, or for a flaw that it can pass over. So
 * whatever it returns goes through this. */
static inline pxf_status pxf_unless_interrupted(pxf_status status)
{
    return pxf_poll_interrupt() == PXF_OK ? status : PXF_INTERRUPTED;
}

#endif
