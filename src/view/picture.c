/* A picture is one texture. If the image is too large for that, the texture holds the part that is
 * in view, shrunk to the canvas's resolution, so zooming in still reaches every pixel. */
#include <math.h>

#include "base/error.h"
#include "pixfuse/operations.h"
#include "view/holes.h"
#include "view_shaders.h"

#define MAX_TEXTURE_SIZE 8192 /* whatever OpenGL allows: this is a third of a gigabyte already */
#define SQUARE_SIZE 8.0F      /* of the chequerboard */

typedef struct span {
    int32_t start, size;
} span;

/* Cuts from..to down to lo..hi. */
static span overlap(double from, double to, double lo, double hi)
{
    from = fmin(fmax(from, lo), hi);
    to = fmin(fmax(to, lo), hi);
    return (span){(int32_t)from, (int32_t)(to - from)};
}

/* The pixels of the tile that the image covers, along one axis. A sliver still gets one. */
static span covered(double origin, double scale, int32_t image_size, int32_t start, int32_t size)
{
    double from = -origin * scale, to = from + image_size * scale;
    if (to - from < 1) {
        from = floor((from + to) / 2);
        to = from + 1;
    }
    return overlap(round(from) - start, round(to) - start, 0, size);
}

/* The pixels of the image that the tile covers, along one axis; at least one. */
static span visible(double origin, double scale, int32_t image_size, int32_t start, int32_t size)
{
    double from = fmin(floor(origin + start / scale), image_size - 1);
    return overlap(from, fmax(ceil(origin + ((double)start + size) / scale), 1), 0, image_size);
}

static pxf_status load_part(pxf_picture_pass *pass, const pxf_shot *shot, int limit, pxf_area *part)
{
    const pxf_image *pixels = &shot->frame->pixels;
    pxf_point origin = shot->mapping.origin;
    double scale = shot->mapping.scale;
    span x = visible(origin.x, scale, pixels->width, shot->tile.x, shot->tile.width);
    span y = visible(origin.y, scale, pixels->height, shot->tile.y, shot->tile.height);
    *part = (pxf_area){x.start, y.start, x.size, y.size};

    pxf_image shrunk = {0};
    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_value value = pxf_crop(pxf_input(p, pixels), x.start, y.start, x.size, y.size);
    int32_t width = (int32_t)fmin(ceil(x.size * fmin(scale, 1)), limit);
    int32_t height = (int32_t)fmin(ceil(y.size * fmin(scale, 1)), limit);
    if (width < x.size || height < y.size)
        value = pxf_resize(value, width, height, &(pxf_resize_params){.method = PXF_AREA});
    pxf_status status = pxf_frame_store(p, value, &shrunk);
    if (status == PXF_OK)
        pxf_gl_upload(&pass->colors, &shrunk);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    pxf_pipeline_destroy(&p);
    pxf_image_free(&shrunk);
    return status;
}

static void load_whole(pxf_picture_pass *pass, const pxf_shot *shot)
{
    bool shrinking = shot->mapping.scale < 1;
    if (!pass->loaded) {
        pxf_gl_upload(&pass->colors, &shot->frame->pixels);
        pass->loaded = true;
        pass->reduced = false;
    }
    glBindTexture(GL_TEXTURE_2D, pass->colors.name);
    if (shrinking && !pass->reduced) {
        glGenerateMipmap(GL_TEXTURE_2D);
        pass->reduced = true;
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                    shrinking ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST);
}

/* Gives the shader, which is in use, the holes under an area of the canvas. */
static pxf_status load_holes(pxf_picture_pass *pass, const pxf_shot *shot, pxf_area area)
{
    pxf_image marks = {0};
    if (shot->mapping.scale < 1)
        PXF_TRY(pxf_find_covered_holes(shot, area, &marks));
    glUniform1i(glGetUniformLocation(pass->program, "has_holes"), marks.data != NULL);
    glUniform1i(glGetUniformLocation(pass->program, "holes"), 1);
    if (marks.data) {
        glActiveTexture(GL_TEXTURE1);
        pxf_gl_upload(&pass->holes, &marks);
        glActiveTexture(GL_TEXTURE0);
    }
    pxf_image_free(&marks);
    return PXF_OK;
}

pxf_status pxf_picture_draw(pxf_picture_pass *pass, const pxf_shot *shot)
{
    const pxf_image *pixels = &shot->frame->pixels;
    pxf_area tile = shot->tile, part = {0, 0, pixels->width, pixels->height};
    pxf_point origin = shot->mapping.origin;
    double scale = shot->mapping.scale;
    span x = covered(origin.x, scale, pixels->width, tile.x, tile.width);
    span y = covered(origin.y, scale, pixels->height, tile.y, tile.height);
    if (!x.size || !y.size)
        return PXF_OK;

    GLint limit;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    limit = limit < MAX_TEXTURE_SIZE ? limit : MAX_TEXTURE_SIZE;
    if (pixels->width <= limit && pixels->height <= limit)
        load_whole(pass, shot);
    else
        PXF_TRY(load_part(pass, shot, limit, &part));

    /* The viewport's bottom left corner in the image plane. Floats hold only what is in the part.
     */
    double left = origin.x + ((double)tile.x + x.start) / scale;
    double bottom = origin.y + ((double)tile.y + y.start + y.size) / scale;
    PXF_TRY(pxf_gl_use_program(&pass->program, cover_vert, picture_frag));
    PXF_TRY(load_holes(pass, shot, (pxf_area){tile.x + x.start, tile.y + y.start, x.size, y.size}));
    glUniform4f(glGetUniformLocation(pass->program, "texels"), (left - part.x) / part.width,
                (bottom - part.y) / part.height, x.size / (scale * part.width),
                -y.size / (scale * part.height));
    glUniform4f(glGetUniformLocation(pass->program, "squares"), x.start / SQUARE_SIZE,
                (y.start + y.size) / SQUARE_SIZE, x.size / SQUARE_SIZE, -y.size / SQUARE_SIZE);
    glViewport(x.start, tile.height - y.start - y.size, x.size, y.size);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    return PXF_OK;
}
