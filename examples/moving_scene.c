/* A depth camera's frames in two windows: as a picture, and as a lit surface that the mouse turns.
 * Space pauses; q, Escape or closing a window ends it.
 *
 *     moving_scene           opens the windows
 *     moving_scene OUT.png   saves one frame's surface, and needs no display */
#include <stdio.h>
#include <time.h>

#include <pixfuse/direct.h>
#include <pixfuse/io.h>
#include <pixfuse/view.h>

#include "scene.h"

enum { WIDTH = 640, HEIGHT = 480 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static pxf_status play(void)
{
    static uint16_t millimetres[HEIGHT][WIDTH];
    pxf_image depth =
        pxf_image_wrap(NULL, millimetres, (pxf_shape){PXF_U16, WIDTH, HEIGHT, 1, 1}, NULL);

    /* With a fixed range, the picture's brightness does not follow the noise. */
    pxf_status status = pxf_window_open("picture", &(pxf_show_params){.range = {0, 10000}});
    double time = 0;
    bool paused = false;
    while (status == PXF_OK) {
        double started = seconds();
        scene_render(WIDTH, HEIGHT, time, NULL, millimetres[0]);
        status = pxf_show("picture", &depth, PXF_SHOW_GRAY);
        if (status == PXF_OK)
            status = pxf_show("surface", &depth, PXF_SHOW_SURFACE);

        int key = pxf_wait(paused ? 0 : 10);
        if (key == 'q' || key == PXF_KEY_ESCAPE || key == PXF_KEY_CLOSED)
            break;
        time += paused ? 0 : seconds() - started;
        paused ^= key == ' ';
    }
    pxf_window_close(NULL);
    return status;
}

/* The exact depths, drawn at twice the size and shrunk, for smooth edges. */
static pxf_status save(const char *path)
{
    static float metres[2 * HEIGHT][2 * WIDTH];
    scene_render(2 * WIDTH, 2 * HEIGHT, 0.4, metres[0], NULL);
    pxf_image depth =
        pxf_image_wrap(NULL, metres, (pxf_shape){PXF_F32, 2 * WIDTH, 2 * HEIGHT, 1, 1}, NULL);

    pxf_image large, small = {0};
    pxf_status status =
        pxf_screenshot(&depth, &(pxf_show_params){.mode = PXF_SHOW_SURFACE}, &large);
    if (status == PXF_OK)
        status = pxf_image_resize(&large, WIDTH, HEIGHT, NULL, &small, NULL);
    if (status == PXF_OK)
        status = pxf_save(path, &small, NULL);
    pxf_image_free(&large);
    pxf_image_free(&small);
    return status;
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        fprintf(stderr, "usage: %s [OUT.png]\n", argv[0]);
        return 2;
    }
    if ((argc == 2 ? save(argv[1]) : play()) != PXF_OK) {
        fprintf(stderr, "%s\n", pxf_last_error());
        return 2;
    }
    return 0;
}
