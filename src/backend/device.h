/* What devices offer to the layers above them. No back end includes this. */
#ifndef PXF_BACKEND_DEVICE_H
#define PXF_BACKEND_DEVICE_H

#include "pixfuse/device.h"

/* Called before a stream is destroyed or, with a NULL `stream`, before the device closes. Both can
 * still be used during the call. */
typedef void pxf_teardown_hook(pxf_device *device, const pxf_stream *stream);

/* There is one hook for all devices. */
void pxf_device_set_teardown_hook(pxf_teardown_hook *hook);

/* Comes before a call that would wait for the stream. If that could be long and the thread can be
 * interrupted, the waiting is done here. */
pxf_status pxf_device_watch(pxf_device *device, pxf_stream stream);

#endif
