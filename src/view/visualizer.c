/* The visualizer: the process that has the windows of pxf_visualize. One thread takes snapshots
 * from the program and leaves each in a slot, where it replaces any that is not yet drawn. The main
 * thread has a window for each slot. So the program never waits for drawing, and the windows never
 * wait for a program that was stopped halfway through a call. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "view/channel.h"
#include "view/window.h"

/* A snapshot, and which call of the program made it. They count from 1. */
typedef struct numbered {
    uint64_t call;
    pxf_snapshot snapshot;
} numbered;

/* Under `lock`. A slot is free if its call is 0. The main thread takes the image, and leaves its
 * description. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static numbered slots[PXF_MAX_VISUALIZED];

/* Of the main thread. */
typedef struct pane {
    pxf_viewer *viewer;
    numbered shown; /* it keeps the image only of a batch */
    int32_t index;  /* in the batch */
    bool needs_image;
} pane;

static pane panes[PXF_MAX_VISUALIZED];

/* ---- Taking snapshots in ---- */

static bool look_alike(const pxf_image *a, const pxf_image *b)
{
    return a->type == b->type && a->width == b->width && a->height == b->height &&
           a->channels == b->channels;
}

/* How well a slot suits a snapshot. Captions keep their windows for as long as they can. */
static int fitness(const numbered *slot, const pxf_snapshot *snapshot)
{
    enum { CAPTIONED, UNLIKE, ALIKE, FREE, SAME_CAPTION };
    if (!slot->call)
        return FREE;
    if (slot->snapshot.caption[0])
        return strcmp(slot->snapshot.caption, snapshot->caption) == 0 ? SAME_CAPTION : CAPTIONED;
    return look_alike(&slot->snapshot.image, &snapshot->image) ? ALIKE : UNLIKE;
}

/* Of slots that suit equally it takes the newest, so that a loop plays in one window. */
static void post(const pxf_snapshot *snapshot)
{
    static uint64_t calls;
    pthread_mutex_lock(&lock);
    numbered *best = slots;
    for (numbered *slot = slots; slot < slots + PXF_MAX_VISUALIZED; slot++) {
        int better_by = fitness(slot, snapshot) - fitness(best, snapshot);
        if (better_by > 0 || (better_by == 0 && slot->call > best->call))
            best = slot;
    }
    if (best->snapshot.image.data)
        pxf_image_free(&best->snapshot.image);
    *best = (numbered){++calls, *snapshot};
    pthread_mutex_unlock(&lock);
}

static void *listen_to_program(void *unused)
{
    pxf_snapshot snapshot = {0};
    pxf_status status;
    do {
        status = pxf_channel_receive(PXF_CHANNEL_OF_VISUALIZER, &snapshot);
        if (status == PXF_OK) {
            post(&snapshot);
            glfwPostEmptyEvent();
        }
        pxf_channel_reply(PXF_CHANNEL_OF_VISUALIZER, status);
    } while (status == PXF_OK);
    pxf_image_free(&snapshot.image);
    close(PXF_CHANNEL_OF_VISUALIZER);
    return unused;
}

/* ---- The windows ---- */

static void on_key(pxf_viewer *viewer, int key)
{
    pane *p = viewer->owner;
    int64_t count = p->shown.snapshot.image.batch;
    int step =
        (key == PXF_KEY_RIGHT || key == PXF_KEY_DOWN) - (key == PXF_KEY_LEFT || key == PXF_KEY_UP);
    if (step && count > 1) {
        p->index = (int32_t)((p->index + count + step) % count);
        p->needs_image = true;
    }
    if (key == 'q' || key == PXF_KEY_ESCAPE)
        glfwSetWindowShouldClose(viewer->window, GLFW_TRUE);
}

static pxf_status open_pane(pane *p, const pxf_snapshot *snapshot)
{
    pxf_show_params size = {.width = snapshot->width, .height = snapshot->height};
    pxf_viewer *viewer;
    PXF_TRY(pxf_viewer_create("pixfuse", &size, &snapshot->image, &viewer));
    viewer->on_key = on_key;
    viewer->owner = p;
    p->viewer = viewer;
    return PXF_OK;
}

/* The slot stays taken if a newer snapshot has come for it, which then opens the window again. */
static void close_pane(pane *p, numbered *slot)
{
    pthread_mutex_lock(&lock);
    if (slot->call == p->shown.call)
        *slot = (numbered){0};
    pthread_mutex_unlock(&lock);
    pxf_viewer_destroy(&p->viewer);
    pxf_image_free(&p->shown.snapshot.image);
    *p = (pane){0};
}

static void collect(pane *p, numbered *slot)
{
    pthread_mutex_lock(&lock);
    if (slot->call != p->shown.call) {
        pxf_image_free(&p->shown.snapshot.image);
        p->shown = *slot;
        p->index %= slot->snapshot.image.batch;
        p->needs_image = true;
        slot->snapshot.image.data = NULL;
    }
    pthread_mutex_unlock(&lock);
}

static pxf_status present(pane *p, const char *program)
{
    pxf_snapshot *snapshot = &p->shown.snapshot;
    pxf_image image;
    PXF_TRY(pxf_view_batch(&snapshot->image, p->index, 1, &image));

    char caption[512], place[48] = "";
    if (snapshot->image.batch > 1)
        snprintf(place, sizeof place, ", image %d of %d", p->index + 1, snapshot->image.batch);
    snprintf(caption, sizeof caption, "%s%s%s, call %" PRIu64 " | %dx%dx%d %s%s", snapshot->caption,
             snapshot->caption[0] ? " | " : "", program, p->shown.call, image.width, image.height,
             image.channels, pxf_type_name(image.type), place);
    const char *keys = snapshot->image.batch > 1
                           ? "Arrows\tNext or previous image\nq\tClose the window"
                           : "q\tClose the window";
    PXF_TRY(pxf_viewer_set_texts(p->viewer, &(pxf_show_params){.caption = caption, .keys = keys}));
    PXF_TRY(pxf_viewer_update(p->viewer, &image, NULL, &snapshot->settings));
    if (snapshot->image.batch == 1) /* the window has its own copy */
        pxf_image_free(&snapshot->image);
    return PXF_OK;
}

static void tend(pane *p, numbered *slot, const char *program)
{
    if (p->viewer && glfwWindowShouldClose(p->viewer->window))
        close_pane(p, slot);
    collect(p, slot);
    if (!p->shown.call)
        return;
    if (!p->viewer && open_pane(p, &p->shown.snapshot) != PXF_OK) {
        close_pane(p, slot);
        return;
    }
    if (p->needs_image && present(p, program) != PXF_OK)
        pxf_viewer_report_failure(p->viewer);
    p->needs_image = false;
    pxf_viewer_respond(p->viewer);
}

/* It leaves with the lock held, so no snapshot gets a reply and is then lost. */
static void leave_if_idle(void)
{
    bool idle = true;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < PXF_MAX_VISUALIZED; i++)
        idle &= !slots[i].call;
    if (idle)
        _exit(0);
    pthread_mutex_unlock(&lock);
}

/* The first reply waits for a window, so that the program hears if there can be none. */
static pxf_status open_first(void)
{
    pxf_snapshot first = {0};
    PXF_TRY(pxf_channel_receive(PXF_CHANNEL_OF_VISUALIZER, &first));
    PXF_TRY(open_pane(&panes[0], &first));
    post(&first);
    pthread_t listener;
    int error = pthread_create(&listener, NULL, listen_to_program, NULL);
    return error ? pxf_fail(PXF_NO_MEMORY, "cannot start a thread: %s", strerror(error)) : PXF_OK;
}

void pxf_visualizer_run(const char *program)
{
    pxf_status status = open_first();
    pxf_channel_reply(PXF_CHANNEL_OF_VISUALIZER, status);
    if (status != PXF_OK)
        _exit(1);
    for (;;) {
        for (int i = 0; i < PXF_MAX_VISUALIZED; i++)
            tend(&panes[i], &slots[i], program);
        leave_if_idle();
        glfwWaitEvents();
    }
}
