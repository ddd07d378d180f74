/* A window is one tile. A screenshot is as many as it takes, so no OpenGL limit bounds its size. */
#include "view/renderer.h"
#include "base/error.h"

#define TILE_SIZE 4096

void pxf_renderer_forget(pxf_renderer *renderer)
{
    renderer->picture.loaded = renderer->surface.loaded = false;
}

static pxf_status draw_tile(pxf_renderer *renderer, const pxf_frame *frame,
                            const pxf_camera *camera, pxf_canvas canvas, pxf_area tile)
{
    /* The shaders make up their own vertices, but a core context wants an array of them bound. */
    if (!renderer->no_vertices)
        glGenVertexArrays(1, &renderer->no_vertices);
    glBindVertexArray(renderer->no_vertices);
    glDisable(GL_DITHER);
    glViewport(0, 0, tile.width, tile.height);
    glClearColor(24 / 255.0F, 26 / 255.0F, 32 / 255.0F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    if (pxf_frame_is_empty(frame))
        return PXF_OK;

    pxf_shot shot = {frame, camera, pxf_camera_mapping(camera, frame, canvas), tile};
    PXF_TRY(pxf_frame_is_surface(frame) ? pxf_surface_draw(&renderer->surface, &shot)
                                        : pxf_picture_draw(&renderer->picture, &shot));
    return pxf_gl_status();
}

pxf_status pxf_renderer_draw(pxf_renderer *renderer, const pxf_frame *frame,
                             const pxf_camera *camera, pxf_canvas canvas, pxf_canvas window)
{
    return draw_tile(renderer, frame, camera, canvas,
                     (pxf_area){0, 0, window.width, window.height});
}

static int32_t at_most_a_tile(int64_t size)
{
    return size < TILE_SIZE ? (int32_t)size : TILE_SIZE;
}

static void attach_buffer(GLuint buffer, GLenum format, GLenum role, const pxf_image *like)
{
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorage(GL_RENDERBUFFER, format, like->width, like->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, role, GL_RENDERBUFFER, buffer);
}

/* OpenGL's rows run upward, and it reads RGBA fastest. */
static pxf_status read_tile(pxf_area tile, void *scratch, const pxf_image *out)
{
    pxf_image to, from = pxf_image_wrap(NULL, scratch,
                                        (pxf_shape){PXF_U8, tile.width, tile.height, 4, 1}, NULL);
    glReadPixels(0, 0, tile.width, tile.height, GL_RGBA, GL_UNSIGNED_BYTE, scratch);
    PXF_TRY(pxf_gl_status());
    PXF_TRY(pxf_view_flip_y(&from, &from));
    PXF_TRY(pxf_view_channels(&from, 0, 3, &from));
    PXF_TRY(pxf_view_crop(out, tile.x, tile.y, tile.width, tile.height, &to));
    return pxf_image_copy(&from, &to, NULL);
}

static pxf_status capture_tiles(pxf_renderer *renderer, const pxf_frame *frame,
                                const pxf_camera *camera, void *scratch, const pxf_image *out)
{
    pxf_canvas canvas = {out->width, out->height};
    for (int64_t y = 0; y < canvas.height; y += TILE_SIZE) {
        for (int64_t x = 0; x < canvas.width; x += TILE_SIZE) {
            pxf_area tile = {(int32_t)x, (int32_t)y, at_most_a_tile(canvas.width - x),
                             at_most_a_tile(canvas.height - y)};
            PXF_TRY(draw_tile(renderer, frame, camera, canvas, tile));
            PXF_TRY(read_tile(tile, scratch, out));
        }
    }
    return PXF_OK;
}

pxf_status pxf_renderer_capture(pxf_renderer *renderer, const pxf_frame *frame,
                                const pxf_camera *camera, pxf_canvas canvas, pxf_image *out)
{
    pxf_image scratch;
    pxf_shape tile = {PXF_U8, at_most_a_tile(canvas.width), at_most_a_tile(canvas.height), 4, 1};
    PXF_TRY(
        pxf_image_alloc(NULL, (pxf_shape){PXF_U8, canvas.width, canvas.height, 3, 1}, NULL, out));
    pxf_status status = pxf_image_alloc(NULL, tile, NULL, &scratch);
    if (status == PXF_OK) {
        GLuint target, buffers[2];
        glGenFramebuffers(1, &target);
        glGenRenderbuffers(2, buffers);
        glBindFramebuffer(GL_FRAMEBUFFER, target);
        attach_buffer(buffers[0], GL_RGBA8, GL_COLOR_ATTACHMENT0, &scratch);
        if (pxf_frame_is_surface(frame))
            attach_buffer(buffers[1], GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT, &scratch);
        status = capture_tiles(renderer, frame, camera, scratch.data, out);
        glDeleteFramebuffers(1, &target);
        glDeleteRenderbuffers(2, buffers);
    }
    pxf_image_free(&scratch);
    if (status != PXF_OK)
        pxf_image_free(out);
    return status;
}
