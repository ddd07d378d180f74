/* A program that draws with OpenGL itself finds its context as it left it, whichever way it came by
 * it. */
#include <epoxy/egl.h>
#include <epoxy/glx.h>

#include <GLFW/glfw3.h>

#include "view/desktop.h"

typedef struct binding {
    void *glfw, *glx, *egl, *egl_surface;
    GLXDrawable glx_drawable;
    uintptr_t egl_api;
} binding;

static binding current(void)
{
    return (binding){glfwGetCurrentContext(), glXGetCurrentContext(),
                     eglGetCurrentContext(),  eglGetCurrentSurface(EGL_DRAW),
                     glXGetCurrentDrawable(), eglQueryAPI()};
}

static void check_still(const binding *before)
{
    binding now = current();
    assert_memory_equal(&now, before, sizeof now);
    if (!now.glx && !now.egl)
        return;
    GLint viewport[4];
    glGetIntegerv(GL_VIEWPORT, viewport);
    assert_memory_equal(viewport, ((const GLint[]){1, 2, 3, 4}), sizeof viewport);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void use_the_viewer(void)
{
    binding before = current();
    if (before.glx || before.egl)
        glViewport(1, 2, 3, 4);
    pxf_image image = pxf_test_pattern(300, 200);

    assert_ok(pxf_show("guest", &image, PXF_SHOW_AUTO));
    check_still(&before);
    pxf_test_xdotool("mousemove 9 9 click 4 key r");
    assert_int_equal(pxf_test_settle(), 'r');
    check_still(&before);
    pxf_image seen = pxf_test_grab("guest");
    assert_same_picture(&seen, &image);

    pxf_image picture = pxf_test_screenshot(&image, (pxf_show_params){0});
    check_still(&before);
    assert_same_picture(&picture, &image);
    pxf_window_close(NULL);
    check_still(&before);

    pxf_image_free(&picture);
    pxf_image_free(&seen);
    pxf_image_free(&image);
}

static void with_no_context(void **state)
{
    (void)state;
    assert_true(glfwInit());
    use_the_viewer();
}

static void with_a_glfw_window(void **state)
{
    (void)state;
    const int interfaces[] = {GLFW_NATIVE_CONTEXT_API, GLFW_EGL_CONTEXT_API};
    for (size_t i = 0; i < COUNT_OF(interfaces); i++) {
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        glfwWindowHint(GLFW_CONTEXT_CREATION_API, interfaces[i]);
        GLFWwindow *window = glfwCreateWindow(64, 64, "host", NULL, NULL);
        assert_non_null(window);
        glfwMakeContextCurrent(window);
        use_the_viewer();
        glfwDestroyWindow(window);
    }
}

static void with_a_glx_context(void **state)
{
    (void)state;
    int count;
    Display *display = XOpenDisplay(NULL);
    GLXFBConfig *configs = glXChooseFBConfig(
        display, 0, (const int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &count);
    GLXPbuffer buffer = glXCreatePbuffer(
        display, configs[0], (const int[]){GLX_PBUFFER_WIDTH, 8, GLX_PBUFFER_HEIGHT, 8, None});
    GLXContext context = glXCreateNewContext(display, configs[0], GLX_RGBA_TYPE, NULL, True);
    assert_true(glXMakeContextCurrent(display, buffer, buffer, context));
    use_the_viewer();
    glXMakeContextCurrent(display, None, None, NULL);
    glXDestroyContext(display, context);
    glXDestroyPbuffer(display, buffer);
    XFree(configs);
    XCloseDisplay(display);
}

static void with_an_egl_context_for_gles(void **state)
{
    (void)state;
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    assert_true(eglInitialize(display, NULL, NULL));
    assert_true(eglBindAPI(EGL_OPENGL_ES_API));
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                          (const EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE});
    assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    use_the_viewer();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(with_no_context),
        DESKTOP_TEST(with_a_glfw_window),
        DESKTOP_TEST(with_a_glx_context),
        DESKTOP_TEST(with_an_egl_context_for_gles),
    };
    return cmocka_run_group_tests(tests, pxf_test_start_desktop, NULL);
}
