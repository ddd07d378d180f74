/* The viewer: named windows, and pictures without a display. Link with libpixfuse-view.
 *
 *     while (next_frame(&depth) && pxf_wait(1) != 'q')
 *         pxf_show("depth", &depth, PXF_SHOW_SURFACE);
 *
 * An image may be of any type and layout, on any device. No call changes it, or the CUDA or OpenGL
 * context that is current. Every `params` may be NULL, and a zero field picks the default.
 * Threads: GLFW wants the main thread, so make the calls on named windows there. On Linux any one
 * thread will do, and pxf_show refuses a second while windows are open. pxf_visualize and
 * pxf_screenshot may be called from any. */
#ifndef PIXFUSE_VIEW_H
#define PIXFUSE_VIEW_H

#include "pixfuse/image.h"

#define PXF_MAX_WINDOW_SIZE 16384
#define PXF_MAX_VISUALIZED 8 /* windows of pxf_visualize that a process has open at once */

typedef enum pxf_show_mode {
    PXF_SHOW_AUTO, /* the window's mode, or else what the channels and `meta.alpha` suggest */
    PXF_SHOW_GRAY,
    PXF_SHOW_RGB,
    PXF_SHOW_RGBA,    /* the last of 2 or 4 channels is alpha, which is straight by default */
    PXF_SHOW_SURFACE, /* the first channel is depth, in any unit */
} pxf_show_mode;

/* The values that are black and white. Of a surface, the depths to keep. */
typedef struct pxf_show_range {
    double lo, hi;
} pxf_show_range;

/* A pinhole camera, in pixels. The centre of the top left pixel is (0, 0). */
typedef struct pxf_intrinsics {
    double fx, fy, cx, cy;
} pxf_intrinsics;

/* Degrees to the right of the sensor, and above it. At (0, 0) a surface lines up with its image. */
typedef struct pxf_orbit {
    double yaw, pitch;
} pxf_orbit;

typedef struct pxf_show_params {
    pxf_show_mode mode;
    pxf_show_range range;      /* by default it follows the mode and the type */
    pxf_intrinsics intrinsics; /* by default centred, with a focal length equal to the width */
    const pxf_orbit *orbit;    /* where the eye starts; by default a little up and to the left */
    int32_t width, height;     /* of a new window or a screenshot; by default the image's */
    const char *caption;       /* goes in the title, after the window's name */
    pxf_stream stream;         /* on which a device's image is ready */
    bool linear; /* use the sRGB curve even if the image's `meta.linear` does not ask for it */

    /* For named windows. */
    const char *details; /* begins the bar, which is then shown under the picture */
    const char *keys;    /* the program's own, for the window's help, as in "q\tQuit\nn\tNext" */
} pxf_show_params;

/* For debugging: shows a copy of the image, or of the batch, with no name and no loop. The window
 * is in another process, so it responds while the program goes on or stands at a breakpoint, and
 * stays until the user closes it. Each call opens a window; past PXF_MAX_VISUALIZED, or with the
 * caption of an open one, it updates one. With no display the status is PXF_NO_DEVICE. */
PXF_API pxf_status pxf_visualize(const pxf_image *image, const pxf_show_params *params);

/* Opens the named window or updates it, and returns once the image is copied. A batch is refused:
 * pick one image with pxf_view_batch. With no display the status is PXF_NO_DEVICE.
 * GLFW wants the main thread for this call and for pxf_wait. */
PXF_API pxf_status pxf_show(const char *name, const pxf_image *image, pxf_show_mode mode);
PXF_API pxf_status pxf_show_with(const char *name, const pxf_image *image,
                                 const pxf_show_params *params);

/* Opens a window if need be, and gives it the mode, range, intrinsics and orbit that later images
 * take unless they bring their own. These last until it is closed. */
PXF_API pxf_status pxf_window_open(const char *name, const pxf_show_params *params);

/* False once the user has closed it, which pxf_wait notices. Showing an image opens it again. */
PXF_API bool pxf_window_is_open(const char *name);

/* NULL closes them all. A name that is not open is no error. */
PXF_API void pxf_window_close(const char *name);

/* A key that types a character is reported as its Unicode code point. */
enum {
    PXF_KEY_NONE = -1,
    PXF_KEY_BACKSPACE = 8,
    PXF_KEY_TAB = 9,
    PXF_KEY_ENTER = 13,
    PXF_KEY_ESCAPE = 27,
    PXF_KEY_LEFT = 0x110000,
    PXF_KEY_RIGHT,
    PXF_KEY_UP,
    PXF_KEY_DOWN,
    PXF_KEY_HOME,
    PXF_KEY_END,
    PXF_KEY_CLOSED, /* the user closed a window */
};

/* Handles the events of all windows, which respond only during this call, and returns the next key.
 * It gives PXF_KEY_NONE after `milliseconds`, or at once if no window is open. With 0 or less it
 * waits for as long as it takes. */
PXF_API int pxf_wait(int milliseconds);

/* Draws what a new window would show, with no display, as packed RGB u8 in host memory.
 * You own *out, which goes to pxf_image_free; it is all zeros on failure. */
PXF_API pxf_status pxf_screenshot(const pxf_image *image, const pxf_show_params *params,
                                  pxf_image *out);

#endif
