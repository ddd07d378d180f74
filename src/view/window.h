/* One named window. GLFW's callbacks only note what the user did; the drawing and saving that
 * follow happen afterwards, since the caller's own callbacks run in the same round of events. */
#ifndef PXF_VIEW_WINDOW_H
#define PXF_VIEW_WINDOW_H

#include "view/renderer.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

typedef struct pxf_viewer {
    struct pxf_viewer *next;
    GLFWwindow *window;
    char *name, *caption;
    char *title;                /* as it was last set */
    char notice[256];           /* the outcome of saving, until the next key or click */
    pxf_show_settings defaults; /* from pxf_window_open */
    bool sized;                 /* false while it waits for an image to take its size from */

    pxf_frame frame;
    pxf_camera camera;
    pxf_renderer renderer;

    pxf_point cursor; /* on the canvas */
    bool hovering;
    enum { PXF_DRAG_NONE, PXF_DRAG_PAN, PXF_DRAG_ORBIT } drag;
    bool needs_drawing, needs_title, needs_saving;
    void (*on_key)(struct pxf_viewer *viewer, int key);
    void *owner; /* for `on_key` */
} pxf_viewer;

/* The size comes from `params`, or else from `image`, which may be NULL. Set `on_key` next. */
pxf_status pxf_viewer_create(const char *name, const pxf_show_params *params,
                             const pxf_image *image, pxf_viewer **out);
void pxf_viewer_destroy(pxf_viewer **viewer);

pxf_status pxf_viewer_set_caption(pxf_viewer *viewer, const char *caption);
pxf_status pxf_viewer_update(pxf_viewer *viewer, const pxf_image *image, pxf_stream stream,
                             const pxf_show_settings *settings);

/* Does what the window needs. */
pxf_status pxf_viewer_refresh(pxf_viewer *viewer);
/* The same, where no caller is there to hear of a failure. It goes in the title. */
void pxf_viewer_respond(pxf_viewer *viewer);
void pxf_viewer_report_failure(pxf_viewer *viewer);

pxf_canvas pxf_viewer_canvas(const pxf_viewer *viewer);

/* ---- input.c ---- */

void pxf_viewer_listen(pxf_viewer *viewer);

#endif
