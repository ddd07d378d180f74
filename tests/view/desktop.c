/* We talk to the server on the viewer's own connection, so one round trip puts every event before
 * its next look, and every drawing before ours. No test sleeps or polls. */
#include "view/desktop.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <X11/Xutil.h>

/* From glfw3native.h, which needs XRandR's headers besides. */
Display *glfwGetX11Display(void);

/* Starts a program, given as words between spaces. It does not outlive this one. */
static pid_t start(char *line)
{
    char *words[64] = {0};
    for (size_t i = 0; line && i + 1 < COUNT_OF(words); i++)
        words[i] = strsep(&line, " ");
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (words[0])
            execvp(words[0], words);
        _exit(127);
    }
    return child;
}

int pxf_test_start_desktop(void **state)
{
    (void)state;
    int ends[2];
    char line[128], display[16] = ":";
    if (pipe(ends) != 0)
        return -1;
    snprintf(line, sizeof line, "Xvfb -displayfd %d -screen 0 %dx%dx24 -nolisten tcp -noreset",
             ends[1], SCREEN_WIDTH, SCREEN_HEIGHT);
    start(line);
    close(ends[1]);

    FILE *answer = fdopen(ends[0], "r");
    bool started = answer && fgets(display + 1, sizeof display - 1, answer);
    if (answer)
        fclose(answer);
    if (!started) {
        print_error("Xvfb did not start; is it installed?\n");
        return -1;
    }
    display[strcspn(display, "\n")] = '\0';
    setenv("DISPLAY", display, 1);
    unsetenv("WAYLAND_DISPLAY");
    setenv("XDG_SESSION_TYPE", "x11", 1);
    return pxf_test_clear_desktop(state);
}

int pxf_test_clear_desktop(void **state)
{
    (void)state;
    pxf_window_close(NULL);
    while (pxf_wait(1) != PXF_KEY_NONE)
        continue;
    pxf_test_xdotool("mousemove %d %d", SCREEN_WIDTH - 1, SCREEN_HEIGHT - 1);
    return 0;
}

void pxf_test_xdotool(const char *format, ...)
{
    char line[512] = "xdotool ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line), format, arguments);
    va_end(arguments);
    int status = -1;
    if (waitpid(start(line), &status, 0) < 0 || status != 0)
        FAIL("xdotool %s failed; is it installed?", format);
}

int pxf_test_settle(void)
{
    XSync(glfwGetX11Display(), False);
    return pxf_wait(1);
}

static const char *title_of(Window window)
{
    static char title[1024];
    Display *display = glfwGetX11Display();
    XTextProperty text = {0};
    XGetTextProperty(display, window, &text, XInternAtom(display, "_NET_WM_NAME", False));
    snprintf(title, sizeof title, "%s", text.value ? (const char *)text.value : "");
    XFree(text.value);
    return title;
}

unsigned long pxf_test_find_window(const char *name)
{
    Display *display = glfwGetX11Display();
    Window root, parent, *children, found = 0;
    unsigned count;
    XQueryTree(display, DefaultRootWindow(display), &root, &parent, &children, &count);
    for (unsigned i = 0; i < count; i++) {
        if (strncmp(title_of(children[i]), name, strlen(name)) != 0)
            continue;
        if (found)
            FAIL("two windows are called %s", name);
        found = children[i];
    }
    XFree(children);
    return found;
}

static Window need_window(const char *name)
{
    Window window = pxf_test_find_window(name);
    if (!window)
        FAIL("no window is called %s", name);
    return window;
}

pxf_image pxf_test_grab(const char *name)
{
    Display *display = glfwGetX11Display();
    Window window = need_window(name);
    XWindowAttributes size;
    XGetWindowAttributes(display, window, &size);
    XImage *screen = XGetImage(display, window, 0, 0, size.width, size.height, AllPlanes, ZPixmap);
    pxf_image picture = pxf_test_blank(PXF_U8, size.width, size.height, 3);
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            for (int c = 0; c < 3; c++)
                *(uint8_t *)pxf_image_at(&picture, x, y, c, 0) =
                    XGetPixel(screen, x, y) >> (16 - 8 * c);
    XDestroyImage(screen);
    return picture;
}

const char *pxf_test_title(const char *name)
{
    return title_of(need_window(name));
}

void pxf_test_ask_to_close(const char *name)
{
    Display *display = glfwGetX11Display();
    XEvent event = {.xclient = {
                        .type = ClientMessage,
                        .window = need_window(name),
                        .message_type = XInternAtom(display, "WM_PROTOCOLS", False),
                        .format = 32,
                        .data.l = {(long)XInternAtom(display, "WM_DELETE_WINDOW", False)},
                    }};
    XSendEvent(display, event.xclient.window, False, NoEventMask, &event);
}
