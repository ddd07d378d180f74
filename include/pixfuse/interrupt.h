/* Ending a long call early, as Ctrl-C does in Python. The library installs no signal handler: a
 * thread gives it a function to ask.
 *
 *     static volatile sig_atomic_t pressed;
 *     static bool was_pressed(void *user) { return pressed; }
 *     ...
 *     pxf_set_interrupt_check(was_pressed, NULL);
 *
 * A call that is interrupted gives PXF_INTERRUPTED. Its outputs may be partly written, but a file
 * is not, and everything can be used again. Work that is queued on a GPU still runs to its end. */
#ifndef PIXFUSE_INTERRUPT_H
#define PIXFUSE_INTERRUPT_H

#include "pixfuse/status.h"

/* Tells whether to stop. It may be asked every few microseconds, and may call the library. */
typedef bool pxf_interrupt_check(void *user);

/* This thread's calls ask `check`, on this thread, while they run a pipeline on the CPU, wait for
 * long work on a GPU, or read or write a file, and before each compile. Once it has said yes, every
 * such call stops, until a check is set again. NULL, which a thread starts with, is never. */
PXF_API void pxf_set_interrupt_check(pxf_interrupt_check *check, void *user);

/* Asks, and gives PXF_OK or PXF_INTERRUPTED. It is for libraries built on this one. */
PXF_API pxf_status pxf_poll_interrupt(void);

#endif
