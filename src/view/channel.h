/* What passes between a program that calls pxf_visualize and the visualizer, which is the process
 * that has its windows. On a stream socket the program sends snapshots, and each gets a reply. */
#ifndef PXF_VIEW_CHANNEL_H
#define PXF_VIEW_CHANNEL_H

#include "view/settings.h"

#define PXF_VISUALIZER "pixfuse-visualizer"
#define PXF_VISUALIZER_FLAG "--for" /* and then the name of the program */

/* The visualizer's end of the socket is its standard input. */
#define PXF_CHANNEL_OF_VISUALIZER 0

typedef struct pxf_snapshot {
    pxf_image image; /* packed, on the host */
    pxf_show_settings settings;
    int32_t width, height; /* of a new window, or 0 */
    char caption[256];
} pxf_snapshot;

/* These give 0 or an errno value, which is EPIPE if the other side has gone. */
int pxf_channel_send(int channel, const pxf_snapshot *snapshot);
int pxf_channel_await_reply(int channel, pxf_status *status); /* a failure sets the last error */

/* You own out->image, on failure too. */
pxf_status pxf_channel_receive(int channel, pxf_snapshot *out);
/* A failure goes with this thread's last error. */
void pxf_channel_reply(int channel, pxf_status status);

/* ---- The two ends ---- */

/* Starts a visualizer, which is no child of this process. You own the socket in *channel. */
pxf_status pxf_visualizer_start(int *channel);

/* Shows what comes in, until no window is open. `program` goes in the titles. It is exported for
 * the visualizer's main function alone. */
PXF_API _Noreturn void pxf_visualizer_run(const char *program);

#endif
