/* Objects are never deleted one by one: each context is ours alone, and takes them with it. */
#include <dlfcn.h>

#include "view/gl.h"

pxf_status pxf_gl_check_library(void)
{
    if (dlopen("libGL.so.1", RTLD_LAZY) || dlopen("libOpenGL.so.0", RTLD_LAZY))
        return PXF_OK;
    return pxf_fail(PXF_NO_DEVICE, "show: OpenGL is not installed: %s", dlerror());
}

static void attach(GLuint program, GLenum stage, const char *source, char *log, GLsizei size)
{
    GLint compiled;
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled)
        glGetShaderInfoLog(shader, size, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static pxf_status build(const char *vertex, const char *fragment, GLuint *out)
{
    char log[1024] = "";
    GLint linked;
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex, log, sizeof log);
    attach(program, GL_FRAGMENT_SHADER, fragment, log, sizeof log);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) {
        *out = program;
        return PXF_OK;
    }
    if (!log[0])
        glGetProgramInfoLog(program, sizeof log, NULL, log);
    glDeleteProgram(program);
    return pxf_fail(PXF_DEVICE_ERROR, "show: OpenGL refused a shader: %s", log);
}

pxf_status pxf_gl_use_program(GLuint *program, const char *vertex, const char *fragment)
{
    pxf_status status = *program ? PXF_OK : build(vertex, fragment, program);
    glUseProgram(*program);
    return status;
}

void pxf_gl_bind_texture(pxf_texture *texture, GLenum format, int32_t width, int32_t height)
{
    if (!texture->name)
        glGenTextures(1, &texture->name);
    glBindTexture(GL_TEXTURE_2D, texture->name);
    if (texture->width == width && texture->height == height)
        return;
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);

    /* If memory ran out there is no such level, and the next call tries again. */
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &texture->width);
    texture->height = height;
}

void pxf_gl_upload(pxf_texture *texture, const pxf_image *image)
{
    bool depth = image->type == PXF_F32, rgba = image->channels == 4;
    GLenum format = depth ? GL_R32F : rgba ? GL_RGBA8 : GL_R8;
    pxf_gl_bind_texture(texture, format, image->width, image->height);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)(image->y_stride / image->x_stride));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, image->width, image->height, rgba ? GL_RGBA : GL_RED,
                    depth ? GL_FLOAT : GL_UNSIGNED_BYTE, pxf_image_at(image, 0, 0, 0, 0));
}

pxf_status pxf_gl_status(void)
{
    GLenum error = glGetError();
    if (error == GL_OUT_OF_MEMORY)
        return pxf_fail(PXF_NO_MEMORY, "show: OpenGL is out of memory");
    if (error != GL_NO_ERROR)
        return pxf_fail(PXF_DEVICE_ERROR, "show: OpenGL reported error 0x%04x", error);
    return PXF_OK;
}
