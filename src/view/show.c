/* Windows by name, and the round of events that keeps them alive. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "view/window.h"

static pxf_viewer *windows;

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
    pxf_viewer **link = find(name);
    pxf_status status = *link ? PXF_OK : pxf_viewer_create(name, params, image, link);
    *out = *link;
    return status;
}

static void close_window(pxf_viewer **link)
{
    pxf_viewer *viewer = *link;
    *link = viewer->next;
    pxf_viewer_destroy(&viewer);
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
    PXF_TRY(pxf_viewer_set_caption(viewer, given.caption));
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
    PXF_TRY(pxf_viewer_set_caption(viewer, given.caption));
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

/* No caller is there to hear of a failure, so it goes in the title. */
static void respond(void)
{
    for (pxf_viewer **link = &windows; *link;) {
        pxf_viewer *viewer = *link;
        if (glfwWindowShouldClose(viewer->window)) {
            close_window(link);
            pxf_keys_push(PXF_KEY_CLOSED);
            continue;
        }
        if (pxf_viewer_refresh(viewer) != PXF_OK) {
            snprintf(viewer->notice, sizeof viewer->notice, "%s", pxf_last_error());
            viewer->needs_title = true;
            pxf_viewer_refresh(viewer);
        }
        link = &viewer->next;
    }
}

int pxf_wait(int milliseconds)
{
    if (!windows)
        return pxf_keys_pop();

    /* Not glfwGetTime, which the caller may set. */
    double frequency = (double)glfwGetTimerFrequency();
    uint64_t start = glfwGetTimerValue();
    glfwPollEvents();
    for (;;) {
        respond();
        int key = pxf_keys_pop();
        double left = milliseconds / 1000.0 - (double)(glfwGetTimerValue() - start) / frequency;
        if (key != PXF_KEY_NONE || !windows || (milliseconds > 0 && left <= 0))
            return key;
        if (milliseconds > 0)
            glfwWaitEventsTimeout(left);
        else
            glfwWaitEvents();
    }
}
