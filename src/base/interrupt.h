/* What the core adds to pixfuse/interrupt.h. */
#ifndef PXF_BASE_INTERRUPT_H
#define PXF_BASE_INTERRUPT_H

#include "pixfuse/interrupt.h"

/* Whether this thread has a check. */
bool pxf_can_be_interrupted(void);

/* Waits until `is_done`, or an interrupt. It is for waits that nothing could wake. */
pxf_status pxf_wait_until(bool (*is_done)(void *subject), void *subject);

#endif
