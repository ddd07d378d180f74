/* Updates a 1080p window, and prints the seconds of one update for each round. It exits with 3 if
 * there is no window to be had. */
#include "pixfuse/view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "pixfuse/operations.h"

enum { WIDTH = 1920, HEIGHT = 1080, FRAMES = 4 };

static const double round_seconds = 0.2;

static const struct job {
    const char *name;
    pxf_show_mode mode;
    pxf_type type;
    int channels;
} jobs[] = {
    {"rgb", PXF_SHOW_RGB, PXF_U8, 3},
    {"gray", PXF_SHOW_GRAY, PXF_F32, 1},
    {"surface", PXF_SHOW_SURFACE, PXF_U16, 1},
};

static void need(pxf_status status)
{
    if (status == PXF_OK)
        return;
    fprintf(stderr, "%s\n", pxf_last_error());
    exit(status == PXF_NO_DEVICE ? 3 : 2);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Gentle waves, so that a surface keeps all of its faces. */
static pxf_image make_frame(const struct job *job, int phase, pxf_device *device)
{
    pxf_image waves, host, frame;
    need(
        pxf_image_alloc(NULL, (pxf_shape){PXF_F32, WIDTH, HEIGHT, job->channels, 1}, NULL, &waves));
    need(pxf_image_alloc(NULL, (pxf_shape){job->type, WIDTH, HEIGHT, job->channels, 1}, NULL,
                         &host));
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < job->channels; c++)
                *(float *)pxf_image_at(&waves, x, y, c, 0) =
                    0.6 + 0.1 * sin(x / 97.0 + c + phase) * cos(y / 61.0);

    pxf_pipeline *p = pxf_pipeline_create(NULL);
    pxf_output(pxf_convert(pxf_input(p, &waves), job->type), &host);
    need(pxf_run(p, NULL));
    need(pxf_image_upload(&host, device, NULL, &frame));
    pxf_pipeline_destroy(&p);
    pxf_image_free(&waves);
    pxf_image_free(&host);
    return frame;
}

static double time_round(const pxf_image *frames)
{
    static int shown;
    int before = shown;
    double started = seconds();
    do
        need(pxf_show("update", &frames[shown++ % FRAMES], PXF_SHOW_AUTO));
    while (seconds() - started < round_seconds);
    double each = (seconds() - started) / (shown - before);
    pxf_wait(1);
    return each;
}

int main(int argc, char **argv)
{
    const struct job *job = NULL;
    for (size_t i = 0; argc == 4 && i < sizeof jobs / sizeof jobs[0]; i++)
        job = strcmp(argv[1], jobs[i].name) == 0 ? &jobs[i] : job;
    if (!job) {
        fprintf(stderr, "usage: %s rgb|gray|surface DEVICE ROUNDS\n", argv[0]);
        return 2;
    }

    pxf_device *device;
    pxf_image frames[FRAMES];
    need(pxf_window_open("update",
                         &(pxf_show_params){.mode = job->mode, .width = WIDTH, .height = HEIGHT}));
    need(pxf_device_open(argv[2], NULL, &device));
    for (int i = 0; i < FRAMES; i++)
        frames[i] = make_frame(job, i, device);

    time_round(frames); /* compiles the shaders */
    for (long rounds = strtol(argv[3], NULL, 10); rounds > 0; rounds--)
        printf("%.9f\n", time_round(frames));

    pxf_window_close(NULL);
    for (int i = 0; i < FRAMES; i++)
        pxf_image_free(&frames[i]);
    pxf_device_close(&device);
    return 0;
}
