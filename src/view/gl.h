/* The few OpenGL chores that every pass shares. All need a current 3.3 core context. */
#ifndef PXF_VIEW_GL_H
#define PXF_VIEW_GL_H

#include <epoxy/gl.h>

#include "pixfuse/image.h"

/* Starts as all zeros. */
typedef struct pxf_texture {
    GLuint name;
    int32_t width, height;
} pxf_texture;

/* Needs no context. libepoxy would abort if it found no library to call. */
pxf_status pxf_gl_check_library(void);

/* Builds *program from these shaders unless it exists, and uses it. */
pxf_status pxf_gl_use_program(GLuint *program, const char *vertex, const char *fragment);

/* Binds the texture to the active unit, with this size. A new size discards its texels. */
void pxf_gl_bind_texture(pxf_texture *texture, GLenum format, int32_t width, int32_t height);

/* Binds the texture, and fills it with a packed host image of RGBA u8, or of one channel of
 * f32 or bool. */
void pxf_gl_upload(pxf_texture *texture, const pxf_image *image);

/* Reports an error that OpenGL has recorded since the last call. */
pxf_status pxf_gl_status(void);

#endif
