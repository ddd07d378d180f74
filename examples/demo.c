/* `make demo`: the depth job on a generated frame, on every device that is present. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <pixfuse/pixfuse.h>

#include "scene.h"

enum { WIDTH = 1920, HEIGHT = 1080, PREVIEW_WIDTH = 320, PREVIEW_HEIGHT = 180 };
enum { MAX_DEVICES = 32, RUNS = 21 };

typedef struct {
    pxf_summary error;
    double first_ms, median_ms;
    uint8_t preview[PREVIEW_HEIGHT][PREVIEW_WIDTH];
} outcome;

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Each time is from the call until the statistics are on the host. */
static pxf_status time_runs(pxf_value error, outcome *out)
{
    double times[1 + RUNS];
    for (int i = 0; i <= RUNS; i++) {
        double start = now_ms();
        pxf_status status = pxf_run(error.pipeline, NULL);
        if (status != PXF_OK || (status = pxf_read_stats(error, NULL, &out->error, 1)) != PXF_OK)
            return status;
        times[i] = now_ms() - start;
    }
    qsort(times + 1, RUNS, sizeof *times, ascending);
    out->first_ms = times[0];
    out->median_ms = times[1 + RUNS / 2];
    return PXF_OK;
}

static pxf_status run_job(const pxf_image *frame, const pxf_image *truth, const pxf_image *preview,
                          outcome *out)
{
    pxf_pipeline *p = pxf_pipeline_create(frame->device);
    pxf_value metres = pxf_mul(pxf_input(p, frame), pxf_real(p, 0.001));
    pxf_value z = pxf_keep(metres, pxf_real(p, 0.3), pxf_real(p, 8.0));
    pxf_value error = pxf_stats(pxf_sub(z, pxf_input(p, truth)), NULL);
    pxf_value small = pxf_resize(z, preview->width, preview->height, NULL);
    pxf_output(pxf_convert(pxf_div(small, pxf_real(p, 8.0)), PXF_U8), preview);

    pxf_status status = time_runs(error, out);
    pxf_pipeline_destroy(&p);
    return status;
}

/* Says why, if it fails. */
static bool run_on(const char *name, const pxf_image *frame, const pxf_image *truth, outcome *out)
{
    const pxf_shape shape = {PXF_U8, PREVIEW_WIDTH, PREVIEW_HEIGHT, 1, 1};
    const pxf_image host_preview = pxf_image_wrap(NULL, out->preview, shape, NULL);
    pxf_device *device = NULL;
    pxf_image device_frame = {0}, device_truth = {0}, preview = {0};
    bool failed = pxf_device_open(name, NULL, &device) ||
                  pxf_image_upload(frame, device, NULL, &device_frame) ||
                  pxf_image_upload(truth, device, NULL, &device_truth) ||
                  pxf_image_alloc(device, shape, NULL, &preview) ||
                  run_job(&device_frame, &device_truth, &preview, out) ||
                  pxf_image_copy(&preview, &host_preview, NULL);
    if (failed)
        fprintf(stderr, "%s: %s\n", name, pxf_last_error());
    pxf_image_free(&preview);
    pxf_image_free(&device_truth);
    pxf_image_free(&device_frame);
    pxf_device_close(&device);
    return !failed;
}

/* Nearer is denser, and a hole is blank. A character is about twice as tall as it is wide. */
static void print_preview(const outcome *result)
{
    static const char shades[] = "@@@@@@%#*+=-:...";
    for (int y = 4; y < PREVIEW_HEIGHT; y += 9) {
        fputs("  ", stdout);
        for (int x = 2; x < PREVIEW_WIDTH; x += 4)
            putchar(result->preview[y][x] ? shades[result->preview[y][x] / 16] : ' ');
        putchar('\n');
    }
    putchar('\n');
}

static void print_figures(const outcome *result)
{
    const pxf_channel_summary *e = &result->error.channel[0];
    printf("  error     mean %.6f mm, rms %.6f mm, worst %.6f mm, over %" PRId64 " pixels\n",
           1e3 * e->l1 / (double)e->count, 1e3 * e->rms, 1e3 * e->linf, e->count);
    printf("  time      %.3f ms a frame; the first, with planning and compiling, took %.1f ms\n",
           result->median_ms, result->first_ms);
}

int main(void)
{
    static uint16_t millimetres[WIDTH * HEIGHT];
    static float metres[WIDTH * HEIGHT];
    scene_render(WIDTH, HEIGHT, 0, metres, millimetres);
    const pxf_image frame =
        pxf_image_wrap(NULL, millimetres, (pxf_shape){PXF_U16, WIDTH, HEIGHT, 1, 1}, NULL);
    const pxf_image truth =
        pxf_image_wrap(NULL, metres, (pxf_shape){PXF_F32, WIDTH, HEIGHT, 1, 1}, NULL);

    static outcome on_cpu, result;
    if (!run_on("cpu", &frame, &truth, &on_cpu))
        return 1;
    printf("The depth job on a %dx%d frame: scale to metres, drop readings out of range, take\n"
           "all statistics of the error against the truth, and shrink to this %dx%d preview.\n\n",
           WIDTH, HEIGHT, PREVIEW_WIDTH, PREVIEW_HEIGHT);
    print_preview(&on_cpu);

    static pxf_device_info devices[MAX_DEVICES];
    size_t count = pxf_device_list(devices, MAX_DEVICES);
    int failures = 0;
    for (size_t i = 0; i < count && i < MAX_DEVICES; i++) {
        const pxf_device_info *info = &devices[i];
        if (!info->usable) {
            printf("%-11s not usable: %s\n", info->name, info->reason);
            continue;
        }
        printf("%-11s %s\n", info->name, info->description);
        fflush(stdout);
        if (info->kind == PXF_CPU) {
            print_figures(&on_cpu);
        } else if (run_on(info->name, &frame, &truth, &result)) {
            bool same = memcmp(result.preview, on_cpu.preview, sizeof result.preview) == 0;
            print_figures(&result);
            printf("  preview   %s the CPU's\n", same ? "identical to" : "DIFFERS from");
            failures += !same;
        } else {
            failures++;
        }
    }
    return failures > 0;
}
