/* A thread has one current OpenGL context, from EGL or from GLX, and it may be the caller's. Every
 * use of ours is bracketed by these two calls. */
#ifndef PXF_VIEW_CONTEXT_H
#define PXF_VIEW_CONTEXT_H

/* Both interfaces' handles are pointers, but for GLX's drawables. */
typedef struct pxf_gl_binding {
    unsigned egl_api;
    void *egl_display, *egl_context, *egl_draw, *egl_read;
    void *glx_display, *glx_context;
    unsigned long glx_draw, glx_read;
} pxf_gl_binding;

/* Notes what is current, and releases it: neither interface will take over from the other. */
pxf_gl_binding pxf_gl_suspend(void);

/* Releases what is current, and brings back what was noted. */
void pxf_gl_resume(const pxf_gl_binding *binding);

#endif
