/* pxf_visualize, as the program runs it: it copies the image, and hands the copy to another
 * process. Nothing here touches the display, so any thread may call it, and so may a debugger. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "view/channel.h"

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int channel = -1;

static void hang_up(void)
{
    if (channel >= 0)
        close(channel);
    channel = -1;
}

/* A forked child gets a visualizer of its own. It lacks the thread that may have held the lock. */
static void forget_parent(void)
{
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    hang_up();
}

static void handle_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

/* Gives 0 if the visualizer set *status, or else an errno value. */
static int exchange(const pxf_snapshot *snapshot, pxf_status *status)
{
    int error = pxf_channel_send(channel, snapshot);
    if (!error || error == EPIPE) /* it may have stopped reading, and said why */
        error = pxf_channel_await_reply(channel, status);
    if (error || *status != PXF_OK)
        hang_up();
    return error;
}

static pxf_status deliver(const pxf_snapshot *snapshot)
{
    pxf_status status = PXF_OK;
    int error = channel >= 0 ? exchange(snapshot, &status) : EPIPE;
    if (error == EPIPE) { /* there was none yet, or it ended with its last window */
        PXF_TRY(pxf_visualizer_start(&channel));
        error = exchange(snapshot, &status);
    }
    if (error == EPIPE)
        return pxf_fail(PXF_NO_DEVICE, PXF_VISUALIZER " ended with no answer; run it to see why");
    if (error)
        return pxf_fail(PXF_NO_DEVICE, PXF_VISUALIZER " does not answer: %s", strerror(error));
    return status;
}

/* A caption that is too long is cut between two characters of UTF-8. */
static void set_caption(pxf_snapshot *snapshot, const char *caption)
{
    size_t length = strnlen(caption, sizeof snapshot->caption - 1);
    while (length && (caption[length] & 0xC0) == 0x80)
        length--;
    memcpy(snapshot->caption, caption, length);
}

static pxf_status take_snapshot(const pxf_image *image, const pxf_show_params *params,
                                pxf_snapshot *out)
{
    if (!image)
        return PXF_REFUSE("the image is NULL");
    PXF_TRY(pxf_image_check(image));
    PXF_TRY(pxf_show_settings_read(params, &out->settings));
    PXF_TRY(pxf_show_check_window_size(params));
    pxf_show_settings_complete(&out->settings, NULL, image);
    out->width = params->width;
    out->height = params->height;
    set_caption(out, params->caption ? params->caption : "");
    return pxf_image_download(image, params->stream, &out->image);
}

pxf_status pxf_visualize(const pxf_image *image, const pxf_show_params *params)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int callers_errno = errno; /* a debugger may call between a failure and its report */
    pthread_once(&once, handle_forks);

    pxf_snapshot snapshot;
    memset(&snapshot, 0, sizeof snapshot); /* its padding is sent too */
    pxf_status status = take_snapshot(image, params ? params : &(pxf_show_params){0}, &snapshot);
    if (status == PXF_OK && pthread_mutex_lock(&lock) != 0)
        status = PXF_REFUSE("this thread was stopped inside pxf_visualize; let that call finish");
    if (status == PXF_OK) {
        status = deliver(&snapshot);
        pthread_mutex_unlock(&lock);
    }
    pxf_image_free(&snapshot.image);
    if (status != PXF_OK) {
        const char *cause = pxf_last_error();
        cause += strncmp(cause, "show: ", strlen("show: ")) == 0 ? strlen("show: ") : 0;
        pxf_fail(status, "visualize: %s", cause);
    }
    errno = callers_errno;
    return status;
}
