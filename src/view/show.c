/* Windows by name, and the round of events that keeps them alive. */
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "view/window.h"

#define KEY_QUEUE_SIZE 256

static pxf_viewer *windows;
static _Atomic pid_t owner; /* the thread that has the windows, or 0 while there are none */

/* The keys of all windows, oldest first. */
static struct {
    int keys[KEY_QUEUE_SIZE];
    unsigned pushed, popped;
} queue;

static void push_key(pxf_viewer *viewer, int key)
{
    (void)viewer;
    if (queue.pushed - queue.popped < KEY_QUEUE_SIZE)
        queue.keys[queue.pushed++ % KEY_QUEUE_SIZE] = key;
}

static int pop_key(void)
{
    return queue.pushed == queue.popped ? PXF_KEY_NONE
                                        : queue.keys[queue.popped++ % KEY_QUEUE_SIZE];
}

/* GLFW wants the main thread. On Linux any one thread will do, but two share its state unguarded,
 * and a forked child shares its parent's connection to the display. */
static pxf_status claim_windows(void)
{
    pid_t thread = gettid(), current = 0;
    if (atomic_compare_exchange_strong(&owner, &current, thread) || current == thread)
        return PXF_OK;
    return PXF_REFUSE("show: another thread or process opened the windows. GLFW wants all calls on "
                      "the main thread; pxf_visualize works from any");
}

static void release_if_none_is_open(void)
{
    if (!windows)
        owner = 0;
}

/* The link that points to the window of this name, or else the end of the list. */
static pxf_viewer **find(const char *name)
{
    pxf_viewer **link = &windows;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static pxf_status find_or_open(const char *name, const pxf_show_params *params,
                               const pxf_image *image, pxf_viewer **out)
{
    if (!name)
        return PXF_REFUSE("show: the window's name is NULL");
    PXF_TRY(claim_windows());
    pxf_viewer **link = find(name);
    pxf_status status = *link ? PXF_OK : pxf_viewer_create(name, params, image, link);
    if (status == PXF_OK)
        (*link)->on_key = push_key;
    *out = *link;
    release_if_none_is_open();
    return status;
}

static void close_window(pxf_viewer **link)
{
    pxf_viewer *viewer = *link;
    *link = viewer->next;
    pxf_viewer_destroy(&viewer);
    release_if_none_is_open();
}

pxf_status pxf_show(const char *name, const pxf_image *image, pxf_show_mode mode)
{
    return pxf_show_with(name, image, &(pxf_show_params){.mode = mode});
}

pxf_status pxf_show_with(const char *name, const pxf_image *image, const pxf_show_params *params)
{
    pxf_viewer *viewer;
    pxf_show_settings settings;
    pxf_show_params given = params ? *params : (pxf_show_params){0};
    PXF_TRY(pxf_show_check_image(image));
    PXF_TRY(pxf_show_settings_read(&given, &settings));
    PXF_TRY(find_or_open(name, &given, image, &viewer));

    pxf_show_settings_complete(&settings, &viewer->defaults, image);
    PXF_TRY(pxf_viewer_set_texts(viewer, &given));
    PXF_TRY(pxf_viewer_update(viewer, image, given.stream, &settings));
    return pxf_viewer_refresh(viewer);
}

pxf_status pxf_window_open(const char *name, const pxf_show_params *params)
{
    pxf_viewer *viewer;
    pxf_show_settings settings;
    pxf_show_params given = params ? *params : (pxf_show_params){0};
    PXF_TRY(pxf_show_settings_read(&given, &settings));
    PXF_TRY(find_or_open(name, &given, NULL, &viewer));

    viewer->defaults = settings;
    PXF_TRY(pxf_viewer_set_texts(viewer, &given));
    return pxf_viewer_refresh(viewer);
}

bool pxf_window_is_open(const char *name)
{
    return name && *find(name);
}

void pxf_window_close(const char *name)
{
    pxf_viewer **link = name ? find(name) : &windows;
    if (*link)
        close_window(link);
    while (!name && windows)
        close_window(&windows);
}

static void respond(void)
{
    for (pxf_viewer **link = &windows; *link;) {
        pxf_viewer *viewer = *link;
        if (glfwWindowShouldClose(viewer->window)) {
            close_window(link);
            push_key(NULL, PXF_KEY_CLOSED);
            continue;
        }
        pxf_viewer_respond(viewer);
        link = &viewer->next;
    }
}

int pxf_wait(int milliseconds)
{
    if (!windows)
        return pop_key();

    /* Not glfwGetTime, which the caller may set. */
    double frequency = (double)glfwGetTimerFrequency();
    uint64_t start = glfwGetTimerValue();
    glfwPollEvents();
    for (;;) {
        respond();
        int key = pop_key();
        double left = milliseconds / 1000.0 - (double)(glfwGetTimerValue() - start) / frequency;
        if (key != PXF_KEY_NONE || !windows || (milliseconds > 0 && left <= 0))
            return key;
        if (milliseconds > 0)
            glfwWaitEventsTimeout(left);
        else
            glfwWaitEvents();
    }
}
