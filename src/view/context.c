/* GLX is only looked for among the libraries that are loaded already: if it is not there, none of
 * its contexts can be current, and a machine without X11 need not have it. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

#include <EGL/egl.h>

#include "view/context.h"

typedef struct glx_calls {
    void *(*display)(void);
    void *(*context)(void);
    unsigned long (*draw)(void);
    unsigned long (*read)(void);
    int (*make_current)(void *display, unsigned long draw, unsigned long read, void *context);
} glx_calls;

static bool find_glx(glx_calls *glx)
{
    void *library = dlopen("libGLX.so.0", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    *(void **)&glx->display = dlsym(library, "glXGetCurrentDisplay");
    *(void **)&glx->context = dlsym(library, "glXGetCurrentContext");
    *(void **)&glx->draw = dlsym(library, "glXGetCurrentDrawable");
    *(void **)&glx->read = dlsym(library, "glXGetCurrentReadDrawable");
    *(void **)&glx->make_current = dlsym(library, "glXMakeContextCurrent");
    dlclose(library); /* whoever loaded it still holds it */
    return true;
}

pxf_gl_binding pxf_gl_suspend(void)
{
    glx_calls glx;
    pxf_gl_binding binding = {.egl_api = eglQueryAPI(), .egl_context = eglGetCurrentContext()};
    if (binding.egl_context) {
        binding.egl_display = eglGetCurrentDisplay();
        binding.egl_draw = eglGetCurrentSurface(EGL_DRAW);
        binding.egl_read = eglGetCurrentSurface(EGL_READ);
        eglMakeCurrent(binding.egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    }
    if (find_glx(&glx) && glx.context()) {
        binding.glx_display = glx.display();
        binding.glx_context = glx.context();
        binding.glx_draw = glx.draw();
        binding.glx_read = glx.read();
        glx.make_current(binding.glx_display, 0, 0, NULL);
    }
    return binding;
}

void pxf_gl_resume(const pxf_gl_binding *binding)
{
    glx_calls glx;
    if (pxf_gl_suspend().egl_api != binding->egl_api)
        eglBindAPI(binding->egl_api);
    if (binding->egl_context)
        eglMakeCurrent(binding->egl_display, binding->egl_draw, binding->egl_read,
                       binding->egl_context);
    if (binding->glx_context && find_glx(&glx))
        glx.make_current(binding->glx_display, binding->glx_draw, binding->glx_read,
                         binding->glx_context);
}
