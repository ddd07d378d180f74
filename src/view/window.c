/* A window's life: opening it, drawing in it, its title, and saving what it shows. GLFW is started
 * at the first window and never stopped, since the caller may be using it too. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "pixfuse/io.h"
#include "view/context.h"
#include "view/window.h"

#define SMALLEST_SIDE 256 /* a smaller image opens enlarged, so that there is room for a title */
#define SHARE_OF_SCREEN 0.9

/* GLFW keeps its own note of the current context, beside that of EGL or GLX. */
typedef struct borrowed_thread {
    GLFWwindow *glfw;
    pxf_gl_binding native;
} borrowed_thread;

static borrowed_thread borrow_thread(GLFWwindow *window)
{
    borrowed_thread callers = {glfwGetCurrentContext(), pxf_gl_suspend()};
    glfwMakeContextCurrent(window);
    return callers;
}

static void return_thread(const borrowed_thread *callers)
{
    glfwMakeContextCurrent(callers->glfw);
    pxf_gl_resume(&callers->native);
}

static pxf_status no_window(const char *cause)
{
    const char *detail = NULL;
    glfwGetError(&detail);
    return pxf_fail(PXF_NO_DEVICE,
                    "show: %s (%s); --screenshot OUT.png, or pxf_screenshot in C, draws the "
                    "picture without a window",
                    cause, detail ? detail : "GLFW gave no reason");
}

/* The image's own size if it fits the screen, or a whole multiple if that is tiny. A bar of
 * details goes under it. */
static pxf_canvas natural_size(const pxf_image *image, bool has_details)
{
    if (!image)
        return (pxf_canvas){640, 480};
    double scale = ceil(SMALLEST_SIDE / fmax(image->width, image->height));
    int width = 0, height = 0;
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    if (monitor)
        glfwGetMonitorWorkarea(monitor, NULL, NULL, &width, &height);
    if (!width || !height) {
        width = 1920;
        height = 1080;
    }
    int bar = has_details ? PXF_BAR_HEIGHT : 0;
    double fit = fmin((double)width / image->width, (double)(height - bar) / image->height);
    if (scale > fit)
        scale = fit * SHARE_OF_SCREEN;
    return (pxf_canvas){(int32_t)fmax(round(image->width * scale), 1),
                        (int32_t)fmax(round(image->height * scale), 1) + bar};
}

static pxf_status open_window(pxf_viewer *viewer, pxf_canvas size)
{
    pxf_status status = PXF_OK;
    borrowed_thread callers = borrow_thread(NULL);
    glfwDefaultWindowHints();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_ALPHA_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    viewer->window = glfwCreateWindow(size.width, size.height, viewer->name, NULL, NULL);
    if (viewer->window) {
        glfwMakeContextCurrent(viewer->window);
        glfwSwapInterval(0); /* the caller's loop must not wait for the monitor */
        pxf_viewer_listen(viewer);
    } else {
        status = no_window("the display gives no window with OpenGL 3.3");
    }
    glfwDefaultWindowHints();
    return_thread(&callers);
    return status;
}

pxf_status pxf_viewer_create(const char *name, const pxf_show_params *params,
                             const pxf_image *image, pxf_viewer **out)
{
    *out = NULL;
    PXF_TRY(pxf_show_check_window_size(params));
    if (!glfwInit())
        return no_window("there is no display");
    PXF_TRY(pxf_gl_check_library());

    pxf_viewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer)
        return PXF_OUT_OF_MEMORY();
    viewer->name = strdup(name);
    viewer->sized = params->width || image;
    viewer->needs_drawing = true;
    pxf_canvas size = params->width ? (pxf_canvas){params->width, params->height}
                                    : natural_size(image, params->details);
    pxf_status status = viewer->name ? open_window(viewer, size) : PXF_OUT_OF_MEMORY();
    if (status != PXF_OK)
        pxf_viewer_destroy(&viewer);
    *out = viewer;
    return status;
}

void pxf_viewer_destroy(pxf_viewer **viewer)
{
    pxf_viewer *self = *viewer;
    if (!self)
        return;
    if (self->window) {
        borrowed_thread callers = borrow_thread(NULL);
        glfwDestroyWindow(self->window);
        return_thread(&callers);
    }
    pxf_frame_free(&self->frame);
    free(self->name);
    free(self->caption);
    free(self->details);
    free(self->keys);
    free(self->title);
    free(self);
    *viewer = NULL;
}

pxf_canvas pxf_viewer_size(const pxf_viewer *viewer)
{
    int width, height;
    glfwGetFramebufferSize(viewer->window, &width, &height);
    /* A minimised window may have no size. */
    return (pxf_canvas){width > 0 ? width : 1, height > 0 ? height : 1};
}

/* A bar of details has room of its own. One that a key brings up lies over the picture, which
 * would otherwise jump. */
pxf_canvas pxf_viewer_canvas(const pxf_viewer *viewer)
{
    pxf_canvas canvas = pxf_viewer_size(viewer);
    if (viewer->details && pxf_viewer_has_bar(viewer) && canvas.height > PXF_BAR_HEIGHT)
        canvas.height -= PXF_BAR_HEIGHT;
    return canvas;
}

static pxf_status set_text(char **kept, const char *text)
{
    free(*kept);
    *kept = text ? strdup(text) : NULL;
    return text && !*kept ? PXF_OUT_OF_MEMORY() : PXF_OK;
}

pxf_status pxf_viewer_set_texts(pxf_viewer *viewer, const pxf_show_params *params)
{
    viewer->needs_drawing = viewer->needs_title = true;
    PXF_TRY(set_text(&viewer->caption, params->caption));
    PXF_TRY(set_text(&viewer->details, params->details));
    return set_text(&viewer->keys, params->keys);
}

/* The user's exposure carries over to any picture, and their channel to one with as many. */
static pxf_show_settings with_choices(pxf_show_settings settings, const pxf_frame *last,
                                      const pxf_image *image)
{
    if (settings.mode != PXF_SHOW_SURFACE) {
        settings.exposure = last->settings.exposure;
        settings.alone = image->channels == last->samples.channels ? last->settings.alone : 0;
    }
    return settings;
}

pxf_status pxf_viewer_update(pxf_viewer *viewer, const pxf_image *image, pxf_stream stream,
                             const pxf_show_settings *settings)
{
    pxf_frame *frame = &viewer->frame;
    /* The user's zoom carries over to an image like the last, so that the two can be compared. */
    bool alike = image->width == frame->samples.width && image->height == frame->samples.height &&
                 (settings->mode == PXF_SHOW_SURFACE) == pxf_frame_is_surface(frame) &&
                 settings->orbit.yaw == frame->settings.orbit.yaw &&
                 settings->orbit.pitch == frame->settings.orbit.pitch;
    pxf_renderer_forget(&viewer->renderer);
    viewer->needs_drawing = viewer->needs_title = true;
    pxf_show_settings chosen = with_choices(*settings, frame, image);
    PXF_TRY(pxf_frame_update(frame, image, stream, &chosen));
    if (!alike)
        viewer->camera = pxf_camera_start(frame);
    if (!viewer->sized) {
        pxf_canvas size = natural_size(image, viewer->details);
        glfwSetWindowSize(viewer->window, size.width, size.height);
        viewer->sized = true;
    }
    return PXF_OK;
}

static pxf_status draw(pxf_viewer *viewer)
{
    borrowed_thread callers = borrow_thread(viewer->window);
    pxf_status status = pxf_renderer_draw(&viewer->renderer, &viewer->frame, &viewer->camera,
                                          pxf_viewer_canvas(viewer), pxf_viewer_size(viewer));
    if (status == PXF_OK)
        status = pxf_viewer_draw_overlay(viewer);
    glfwSwapBuffers(viewer->window);
    return_thread(&callers);
    return status;
}

/* Saves to the first free name in the working directory, and tells the user how it went. */
static void save(pxf_viewer *viewer)
{
    char path[32];
    struct stat taken;
    unsigned number = 0;
    do
        snprintf(path, sizeof path, "pixfuse-%03u.png", ++number);
    while (lstat(path, &taken) == 0);

    pxf_image picture;
    borrowed_thread callers = borrow_thread(viewer->window);
    pxf_status status = pxf_renderer_capture(&viewer->renderer, &viewer->frame, &viewer->camera,
                                             pxf_viewer_canvas(viewer), &picture);
    return_thread(&callers);
    if (status == PXF_OK)
        status = pxf_save(path, &picture, NULL);
    pxf_image_free(&picture);
    snprintf(viewer->notice, sizeof viewer->notice, status == PXF_OK ? "saved %s" : "not saved: %s",
             status == PXF_OK ? path : pxf_last_error());
    viewer->needs_title = true;
}

static const char *bar_before(const char *text)
{
    return text[0] ? " | " : "";
}

/* Each choice comes after a bar. */
static void describe_choices(const pxf_frame *frame, char *text, size_t size)
{
    const pxf_show_settings *settings = &frame->settings;
    pxf_channel_name room;
    int length = settings->alone ? snprintf(text, size, " | channel %.64s",
                                            pxf_frame_name(frame, settings->alone - 1, &room))
                                 : 0;
    if (settings->exposure != 0)
        snprintf(text + length, size - length, " | exposure %+g", settings->exposure);
}

static pxf_status retitle(pxf_viewer *viewer)
{
    char values[256] = "", choices[128] = "", *title;
    describe_choices(&viewer->frame, choices, sizeof choices);
    int32_t x, y;
    if (viewer->hovering && !pxf_frame_is_empty(&viewer->frame) &&
        pxf_camera_pick(&viewer->camera, &viewer->frame, pxf_viewer_canvas(viewer), viewer->cursor,
                        &x, &y))
        PXF_TRY(pxf_frame_describe(&viewer->frame, x, y, values, sizeof values));

    const char *caption = viewer->caption ? viewer->caption : "";
    if (asprintf(&title, "%s%s%s%s%s%s%s%s", viewer->name, bar_before(caption), caption, choices,
                 bar_before(values), values, bar_before(viewer->notice), viewer->notice) < 0)
        return PXF_OUT_OF_MEMORY();
    if (!viewer->title || strcmp(title, viewer->title) != 0)
        glfwSetWindowTitle(viewer->window, title);
    free(viewer->title);
    viewer->title = title;
    return PXF_OK;
}

static bool take(bool *need)
{
    bool needed = *need;
    *need = false;
    return needed;
}

pxf_status pxf_viewer_refresh(pxf_viewer *viewer)
{
    if (take(&viewer->needs_developing) && !pxf_frame_is_empty(&viewer->frame)) {
        pxf_renderer_forget(&viewer->renderer);
        PXF_TRY(pxf_frame_develop(&viewer->frame));
    }
    if (take(&viewer->needs_drawing))
        PXF_TRY(draw(viewer));
    if (take(&viewer->needs_saving))
        save(viewer);
    return take(&viewer->needs_title) ? retitle(viewer) : PXF_OK;
}

void pxf_viewer_report_failure(pxf_viewer *viewer)
{
    snprintf(viewer->notice, sizeof viewer->notice, "%s", pxf_last_error());
    viewer->needs_title = true;
}

void pxf_viewer_respond(pxf_viewer *viewer)
{
    if (pxf_viewer_refresh(viewer) != PXF_OK) {
        pxf_viewer_report_failure(viewer);
        pxf_viewer_refresh(viewer);
    }
}
