/* Cleans a depth camera's frames, and turns each into points and a picture. The pipeline is built
 * once; a frame then costs a bind and a run, and neither allocates. Files stand in for the camera.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <pixfuse/io.h>
#include <pixfuse/pixfuse.h>

static const char usage[] =
    "usage: clean_depth UNIT FX FY CX CY FOLDER FRAME...\n"
    "  UNIT         metres in a unit of the frames, which have one channel, and 0 for no reading\n"
    "  FX FY CX CY  the camera's pinhole, in pixels\n"
    "  FOLDER       gets the points of frame N as N.npy, and its picture as N.png\n";

typedef struct camera {
    double unit, fx, fy, cx, cy;
} camera;

static void check(pxf_status status)
{
    if (status != PXF_OK) {
        fprintf(stderr, "clean_depth: %s\n", pxf_last_error());
        exit(2);
    }
}

/* Metres, at half the size. Gaps are filled from the far side, so that no object grows. */
static pxf_value clean(pxf_value raw, double unit)
{
    pxf_pipeline *p = raw.pipeline;
    pxf_value z = pxf_mul(pxf_valid(raw, PXF_NONE), pxf_real(p, unit));
    z = pxf_bilateral(z, 2, pxf_real(p, 1.5), pxf_real(p, 0.03));
    z = pxf_fill_holes(z, 2, PXF_PICK_MAX);
    return pxf_decimate(z, 2, PXF_NONE);
}

/* Pixel i of the halved frame is centred on 2i + 1/2 of the camera's. */
static pxf_value slope(pxf_value coordinate, double focal_length, double center)
{
    pxf_pipeline *p = coordinate.pipeline;
    pxf_value offset = pxf_sub(coordinate, pxf_real(p, (center - 0.5) / 2));
    return pxf_div(offset, pxf_real(p, focal_length / 2));
}

static pxf_value back_project(pxf_value z, camera lens)
{
    pxf_value x = pxf_mul(slope(pxf_coord_x(z), lens.fx, lens.cx), z);
    pxf_value y = pxf_mul(slope(pxf_coord_y(z), lens.fy, lens.cy), z);
    return pxf_merge((pxf_value[]){x, y, z}, 3);
}

static pxf_image new_output(pxf_value value)
{
    pxf_image image;
    check(pxf_image_alloc_for(value, NULL, &image));
    pxf_output(value, &image);
    return image;
}

static void save(const char *folder, int number, const char *extension, const pxf_image *image)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d.%s", folder, number, extension);
    check(pxf_save(path, image, NULL));
}

static void process(pxf_device *device, camera lens, const char *folder, char **paths, int count)
{
    pxf_image frame;
    check(pxf_load(paths[0], &(pxf_load_params){.device = device}, &frame));

    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_value raw = pxf_input(p, &frame);
    pxf_value z = clean(raw, lens.unit);
    pxf_colormap_params range = {.lo = pxf_real(p, 0.3), .hi = pxf_real(p, 4)};
    pxf_image points = new_output(back_project(z, lens));
    pxf_image picture = new_output(pxf_colormap(z, &range));

    for (int i = 0; i < count; i++) {
        if (i > 0)
            check(pxf_load(paths[i], &(pxf_load_params){.device = device}, &frame));
        pxf_bind(raw, &frame);
        check(pxf_run(p, NULL));
        save(folder, i, "npy", &points);
        save(folder, i, "png", &picture);
        pxf_image_free(&frame);
    }

    pxf_pipeline_destroy(&p);
    pxf_image_free(&picture);
    pxf_image_free(&points);
}

static bool read_number(const char *text, double *out)
{
    char *end = NULL;
    *out = strtod(text, &end);
    return end > text && *end == '\0';
}

int main(int argc, char **argv)
{
    camera lens;
    if (argc < 8 || !read_number(argv[1], &lens.unit) || !read_number(argv[2], &lens.fx) ||
        !read_number(argv[3], &lens.fy) || !read_number(argv[4], &lens.cx) ||
        !read_number(argv[5], &lens.cy)) {
        fputs(usage, stderr);
        return 2;
    }

    pxf_device *device; /* $PIXFUSE_DEVICE, or else the CPU */
    check(pxf_device_open(NULL, NULL, &device));
    process(device, lens, argv[6], argv + 7, argc - 7);
    pxf_device_close(&device);
    return 0;
}
