/* Draws a frame with the OpenGL context that is current, for a window or for a screenshot. */
#ifndef PXF_VIEW_RENDERER_H
#define PXF_VIEW_RENDERER_H

#include "view/camera.h"
#include "view/gl.h"

typedef struct pxf_area {
    int32_t x, y, width, height;
} pxf_area;

/* One drawing: the `tile` of a canvas, onto a framebuffer of the tile's size. */
typedef struct pxf_shot {
    const pxf_frame *frame;
    const pxf_camera *camera;
    pxf_mapping mapping;
    pxf_area tile;
} pxf_shot;

typedef struct pxf_picture_pass {
    GLuint program;
    pxf_texture colors, holes;
    bool loaded;  /* `colors` holds the whole of this frame */
    bool reduced; /* and so do its mipmaps */
} pxf_picture_pass;

typedef struct pxf_surface_pass {
    GLuint normals_program, mesh_program, normals_target;
    pxf_texture depths, normals;
    bool loaded;
} pxf_surface_pass;

typedef struct pxf_panel_pass {
    GLuint program;
    pxf_texture texture;
} pxf_panel_pass;

/* Starts as all zeros. It belongs to one context, and goes when that does. */
typedef struct pxf_renderer {
    GLuint no_vertices;
    pxf_picture_pass picture;
    pxf_surface_pass surface;
} pxf_renderer;

/* To be called when the frame has changed. */
void pxf_renderer_forget(pxf_renderer *renderer);

/* Draws on the window, in whose top left corner the canvas is. */
pxf_status pxf_renderer_draw(pxf_renderer *renderer, const pxf_frame *frame,
                             const pxf_camera *camera, pxf_canvas canvas, pxf_canvas window);

/* Draws on a new RGB u8 image of any size. You own *out; it is all zeros on failure. */
pxf_status pxf_renderer_capture(pxf_renderer *renderer, const pxf_frame *frame,
                                const pxf_camera *camera, pxf_canvas canvas, pxf_image *out);

pxf_status pxf_picture_draw(pxf_picture_pass *pass, const pxf_shot *shot);
pxf_status pxf_surface_draw(pxf_surface_pass *pass, const pxf_shot *shot);

#endif
