/* Pictures without a display. EGL gives a context on a graphics device directly, and Mesa lists its
 * software renderer as one. Each call has a context of its own, so calls share nothing. */
#include "view/renderer.h" /* first: libepoxy must come before Khronos' headers */

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "base/error.h"
#include "view/context.h"

#define MAX_DEVICES 32

typedef struct headless {
    EGLDisplay display; /* never terminated: the caller may have the same one */
    EGLContext context;
} headless;

static bool try_device(EGLDeviceEXT device, headless *out)
{
    static const EGLint wanted[] = {
        EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE,
    };
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    if (!context)
        return false;
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        eglDestroyContext(display, context);
        return false;
    }
    *out = (headless){display, context};
    return true;
}

static pxf_status open_headless(headless *out)
{
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (list)
        list(MAX_DEVICES, devices, &count);
    for (int i = 0; i < count; i++)
        if (try_device(devices[i], out))
            return PXF_OK;
    return pxf_fail(PXF_NO_DEVICE,
                    "screenshot: EGL has no device with OpenGL 3.3; install a graphics driver, or "
                    "Mesa's software one (libegl-mesa0 and libgl1-mesa-dri)");
}

static pxf_status capture(const pxf_frame *frame, pxf_canvas canvas, pxf_image *out)
{
    headless gl = {0};
    pxf_gl_binding callers = pxf_gl_suspend();
    pxf_status status = open_headless(&gl);
    if (status == PXF_OK) {
        pxf_renderer renderer = {0};
        pxf_camera camera = pxf_camera_start(frame);
        status = pxf_renderer_capture(&renderer, frame, &camera, canvas, out);
        eglMakeCurrent(gl.display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(gl.display, gl.context);
    }
    pxf_gl_resume(&callers);
    return status;
}

pxf_status pxf_screenshot(const pxf_image *image, const pxf_show_params *params, pxf_image *out)
{
    if (!out || out == image)
        return PXF_REFUSE("screenshot: `out` must point to an image struct of its own");
    *out = (pxf_image){0};

    pxf_show_settings settings;
    pxf_show_params given = params ? *params : (pxf_show_params){0};
    PXF_TRY(pxf_show_check_image(image));
    PXF_TRY(pxf_show_settings_read(&given, &settings));
    PXF_TRY(pxf_gl_check_library());
    pxf_show_settings_complete(&settings, NULL, image);

    pxf_frame frame = {0};
    pxf_canvas canvas = given.width ? (pxf_canvas){given.width, given.height}
                                    : (pxf_canvas){image->width, image->height};
    PXF_TRY(pxf_frame_update(&frame, image, given.stream, &settings));
    pxf_status status = capture(&frame, canvas, out);
    pxf_frame_free(&frame);
    return status;
}
