/* A surface takes two passes. The first finds a normal for each sample, once for each frame. The
 * second draws a strip of triangles for each pair of rows, straight from the depth texture. */
#include <math.h>

#include "base/error.h"
#include "view/renderer.h"
#include "view_shaders.h"

/* The ray through a sample of the depth texture is `xy * sample + zw`, at a depth of 1. */
static void set_rays(GLuint program, const pxf_frame *frame)
{
    const pxf_intrinsics *lens = &frame->settings.intrinsics;
    double step_x = (double)frame->samples.width / frame->pixels.width;
    double step_y = (double)frame->samples.height / frame->pixels.height;
    glUniform4f(glGetUniformLocation(program, "rays"), step_x / lens->fx, step_y / lens->fy,
                ((step_x - 1) / 2 - lens->cx) / lens->fx, ((step_y - 1) / 2 - lens->cy) / lens->fy);
}

static pxf_status load(pxf_surface_pass *pass, const pxf_frame *frame)
{
    const pxf_image *depths = &frame->pixels;
    PXF_TRY(pxf_gl_use_program(&pass->normals_program, cover_vert, normals_frag));
    set_rays(pass->normals_program, frame);
    pxf_gl_bind_texture(&pass->normals, GL_RGBA16F, depths->width, depths->height);
    pxf_gl_upload(&pass->depths, depths);

    GLint canvas;
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &canvas);
    if (!pass->normals_target)
        glGenFramebuffers(1, &pass->normals_target);
    glBindFramebuffer(GL_FRAMEBUFFER, pass->normals_target);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, pass->normals.name, 0);
    glViewport(0, 0, depths->width, depths->height);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glBindFramebuffer(GL_FRAMEBUFFER, canvas);
    return pxf_gl_status();
}

/* The eye's ray goes to `xy * ray + zw` in OpenGL's coordinates of the tile. */
static void set_lens(GLuint program, const pxf_shot *shot)
{
    const pxf_intrinsics *lens = &shot->frame->settings.intrinsics;
    pxf_point origin = shot->mapping.origin;
    pxf_area tile = shot->tile;
    double scale = shot->mapping.scale;
    double axis_x = (lens->cx + 0.5 - origin.x) * scale - tile.x;
    double axis_y = (lens->cy + 0.5 - origin.y) * scale - tile.y;
    glUniform4f(glGetUniformLocation(program, "lens"), 2 * lens->fx * scale / tile.width,
                -2 * lens->fy * scale / tile.height, 2 * axis_x / tile.width - 1,
                1 - 2 * axis_y / tile.height);
}

pxf_status pxf_surface_draw(pxf_surface_pass *pass, const pxf_shot *shot)
{
    const pxf_frame *frame = shot->frame;
    if (!pass->loaded)
        PXF_TRY(load(pass, frame));
    pass->loaded = true;

    PXF_TRY(pxf_gl_use_program(&pass->mesh_program, surface_vert, surface_frag));
    GLuint program = pass->mesh_program;
    pxf_pose pose = pxf_camera_pose(shot->camera, frame);
    set_rays(program, frame);
    set_lens(program, shot);
    glUniformMatrix3fv(glGetUniformLocation(program, "rotation"), 1, GL_TRUE, pose.rotation[0]);
    glUniform3fv(glGetUniformLocation(program, "shift"), 1, pose.shift);
    glUniform2f(glGetUniformLocation(program, "log_range"), log2(frame->nearest),
                log2(frame->farthest));
    glUniform1i(glGetUniformLocation(program, "normals"), 1);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, pass->normals.name);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, pass->depths.name);

    glViewport(0, 0, shot->tile.width, shot->tile.height);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 2 * frame->pixels.width, frame->pixels.height - 1);
    glDisable(GL_DEPTH_TEST);
    return PXF_OK;
}
