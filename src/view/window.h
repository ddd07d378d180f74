/* One named window. GLFW's callbacks only note what the user did; the drawing and saving that
 * follow happen afterwards, since the caller's own callbacks run in the same round of events. */
#ifndef PXF_VIEW_WINDOW_H
#define PXF_VIEW_WINDOW_H

#include "view/renderer.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#define PXF_BAR_HEIGHT 104 /* at most, in pixels: four lines of large letters */

typedef struct pxf_viewer {
    struct pxf_viewer *next;
    GLFWwindow *window;
    char *name;
    char *caption, *details, *keys; /* as in pxf_show_params */
    char *title;                    /* as it was last set */
    char notice[256];               /* the outcome of saving, until the next key or click */
    pxf_show_settings defaults;     /* from pxf_window_open */
    bool sized;                     /* false while it waits for an image to take its size from */

    pxf_frame frame;
    pxf_camera camera;
    pxf_renderer renderer;
    pxf_panel_pass panels;
    enum { PXF_BAR_AUTO, PXF_BAR_ON, PXF_BAR_OFF } bar;
    bool shows_help;

    pxf_point cursor; /* on the canvas */
    bool hovering;
    enum { PXF_DRAG_NONE, PXF_DRAG_PAN, PXF_DRAG_ORBIT } drag;
    bool needs_developing, needs_drawing, needs_title, needs_saving;
    void (*on_key)(struct pxf_viewer *viewer, int key);
    void *owner; /* for `on_key` */
} pxf_viewer;

/* The size comes from `params`, or else from `image`, which may be NULL. Set `on_key` next. */
pxf_status pxf_viewer_create(const char *name, const pxf_show_params *params,
                             const pxf_image *image, pxf_viewer **out);
void pxf_viewer_destroy(pxf_viewer **viewer);

/* Takes the caption, the details and the keys. */
pxf_status pxf_viewer_set_texts(pxf_viewer *viewer, const pxf_show_params *params);
pxf_status pxf_viewer_update(pxf_viewer *viewer, const pxf_image *image, pxf_stream stream,
                             const pxf_show_settings *settings);

/* Does what the window needs. */
pxf_status pxf_viewer_refresh(pxf_viewer *viewer);
/* The same, where no caller is there to hear of a failure. It goes in the title. */
void pxf_viewer_respond(pxf_viewer *viewer);
void pxf_viewer_report_failure(pxf_viewer *viewer);

/* The whole window, and the top part of it that the picture is fitted to. */
pxf_canvas pxf_viewer_size(const pxf_viewer *viewer);
pxf_canvas pxf_viewer_canvas(const pxf_viewer *viewer);

/* ---- input.c ---- */

void pxf_viewer_listen(pxf_viewer *viewer);

/* ---- overlay.c ---- */

bool pxf_viewer_has_bar(const pxf_viewer *viewer);
/* Draws over the picture, with the window's context current. */
pxf_status pxf_viewer_draw_overlay(pxf_viewer *viewer);

#endif
