/* The keyboard and the mouse: they change the view, and every key also goes to the window's owner.
 */
#include <math.h>

#include "view/window.h"

#define NOTCHES_TO_DOUBLE 4
#define EXPOSURE_STEP 0.5 /* in stops */
#define MAX_EXPOSURE 60

static void on_damage(GLFWwindow *window)
{
    pxf_viewer *viewer = glfwGetWindowUserPointer(window);
    viewer->needs_drawing = viewer->needs_title = true;
}

static void on_resize(GLFWwindow *window, int width, int height)
{
    if (width > 0 && height > 0)
        on_damage(window);
}

static void dismiss_notice(pxf_viewer *viewer)
{
    viewer->notice[0] = '\0';
    viewer->needs_title = true;
}

/* Steps through the channels by themselves, and then all together again. */
static int32_t next_channel(const pxf_frame *frame, int step)
{
    int32_t choices = frame->samples.channels > 1 ? frame->samples.channels + 1 : 1;
    return (frame->settings.alone + choices + step) % choices;
}

static void choose(pxf_viewer *viewer, double exposure, int32_t alone)
{
    pxf_show_settings *settings = &viewer->frame.settings;
    if (pxf_frame_is_surface(&viewer->frame) || fabs(exposure) > MAX_EXPOSURE)
        return;
    viewer->needs_developing |= exposure != settings->exposure || alone != settings->alone;
    settings->exposure = exposure;
    settings->alone = alone;
}

/* False for a key that means nothing to the window itself. */
static bool obey(pxf_viewer *viewer, unsigned character)
{
    const pxf_frame *frame = &viewer->frame;
    double exposure = frame->settings.exposure;
    switch (character) {
    case '+':
    case '=': /* the same key, without Shift */
    case '-':
        choose(viewer, exposure + (character == '-' ? -EXPOSURE_STEP : EXPOSURE_STEP),
               frame->settings.alone);
        return true;
    case 'c':
    case 'C':
        choose(viewer, exposure, next_channel(frame, character == 'c' ? 1 : -1));
        return true;
    case 'r':
        viewer->camera = pxf_camera_start(frame);
        choose(viewer, 0, 0);
        return true;
    case 'i':
        viewer->bar = pxf_viewer_has_bar(viewer) ? PXF_BAR_OFF : PXF_BAR_ON;
        return true;
    case 'h':
    case '?':
        viewer->shows_help = !viewer->shows_help;
        return true;
    default:
        return false;
    }
}

static void on_character(GLFWwindow *window, unsigned character)
{
    pxf_viewer *viewer = glfwGetWindowUserPointer(window);
    if (obey(viewer, character))
        on_damage(window);
    viewer->on_key(viewer, (int)character);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    static const struct {
        int glfw, ours;
    } named[] = {
        {GLFW_KEY_BACKSPACE, PXF_KEY_BACKSPACE},
        {GLFW_KEY_TAB, PXF_KEY_TAB},
        {GLFW_KEY_ENTER, PXF_KEY_ENTER},
        {GLFW_KEY_KP_ENTER, PXF_KEY_ENTER},
        {GLFW_KEY_ESCAPE, PXF_KEY_ESCAPE},
        {GLFW_KEY_LEFT, PXF_KEY_LEFT},
        {GLFW_KEY_RIGHT, PXF_KEY_RIGHT},
        {GLFW_KEY_UP, PXF_KEY_UP},
        {GLFW_KEY_DOWN, PXF_KEY_DOWN},
        {GLFW_KEY_HOME, PXF_KEY_HOME},
        {GLFW_KEY_END, PXF_KEY_END},
    };
    pxf_viewer *viewer = glfwGetWindowUserPointer(window);
    if (action == GLFW_RELEASE)
        return;
    if (action == GLFW_PRESS)
        dismiss_notice(viewer);

    /* Not a plain S, which the program may want for itself: this key writes files. */
    if (action == GLFW_PRESS && (modifiers & GLFW_MOD_CONTROL)) {
        const char *label = glfwGetKeyName(key, scancode); /* `key` goes by the US layout */
        bool latin = label && !label[1];
        viewer->needs_saving |= latin ? label[0] == 's' : key == GLFW_KEY_S;
    }
    for (size_t i = 0; i < sizeof named / sizeof named[0]; i++)
        if (key == named[i].glfw)
            viewer->on_key(viewer, named[i].ours);
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    pxf_viewer *viewer = glfwGetWindowUserPointer(window);
    bool orbits = pxf_frame_is_surface(&viewer->frame) && button == GLFW_MOUSE_BUTTON_LEFT &&
                  !(modifiers & GLFW_MOD_SHIFT);
    viewer->drag = PXF_DRAG_NONE;
    if (action == GLFW_PRESS) {
        viewer->drag = orbits ? PXF_DRAG_ORBIT : PXF_DRAG_PAN;
        dismiss_notice(viewer);
    }
}

/* The middle of the pixel under the cursor. On a dense screen, a window's units are not pixels. */
static pxf_point to_canvas(const pxf_viewer *viewer, double x, double y)
{
    int width;
    glfwGetWindowSize(viewer->window, &width, NULL);
    double density = width > 0 ? (double)pxf_viewer_canvas(viewer).width / width : 1;
    return (pxf_point){floor(x * density) + 0.5, floor(y * density) + 0.5};
}

static void on_move(GLFWwindow *window, double x, double y)
{
    pxf_viewer *viewer = glfwGetWindowUserPointer(window);
    pxf_point cursor = to_canvas(viewer, x, y);
    pxf_point drag = {cursor.x - viewer->cursor.x, cursor.y - viewer->cursor.y};
    viewer->cursor = cursor;
    viewer->needs_title = true;
    if (viewer->drag == PXF_DRAG_NONE || pxf_frame_is_empty(&viewer->frame))
        return;
    if (viewer->drag == PXF_DRAG_ORBIT)
        pxf_camera_orbit(&viewer->camera, drag);
    else
        pxf_camera_pan(&viewer->camera, &viewer->frame, pxf_viewer_canvas(viewer), drag);
    on_damage(window);
}

static void on_enter(GLFWwindow *window, int entered)
{
    pxf_viewer *viewer = glfwGetWindowUserPointer(window);
    viewer->hovering = entered;
    viewer->needs_title = true;
}

static void on_wheel(GLFWwindow *window, double sideways, double notches)
{
    pxf_viewer *viewer = glfwGetWindowUserPointer(window);
    (void)sideways;
    if (pxf_frame_is_empty(&viewer->frame))
        return;
    pxf_camera_zoom(&viewer->camera, &viewer->frame, pxf_viewer_canvas(viewer), viewer->cursor,
                    exp2(notches / NOTCHES_TO_DOUBLE));
    on_damage(window);
}

void pxf_viewer_listen(pxf_viewer *viewer)
{
    GLFWwindow *window = viewer->window;
    glfwSetWindowUserPointer(window, viewer);
    glfwSetWindowRefreshCallback(window, on_damage);
    glfwSetFramebufferSizeCallback(window, on_resize);
    glfwSetCharCallback(window, on_character);
    glfwSetKeyCallback(window, on_key);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetCursorPosCallback(window, on_move);
    glfwSetCursorEnterCallback(window, on_enter);
    glfwSetScrollCallback(window, on_wheel);
}
