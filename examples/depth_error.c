/* How far is a depth camera's frame from a reference? Scale it to metres, drop the readings that
 * are out of range, take the statistics of the difference, and shrink the frame to look at. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <pixfuse/io.h>
#include <pixfuse/pixfuse.h>

static const char usage[] =
    "usage: depth_error [--device D] [--scale S] FRAME REFERENCE [PREVIEW]\n"
    "  --device D  cpu, cuda or opencl; by default $PIXFUSE_DEVICE, or else cpu\n"
    "  --scale S   metres in a unit of FRAME; by default 0.001 for integers, and 1 for floats\n"
    "  REFERENCE   floats are metres, with NaN where unknown; integers are read as FRAME is\n"
    "  PREVIEW     320x240: a picture if it is a PNG, JPEG or PGM file, or else metres\n";

static const double nearest = 0.3, farthest = 8.0; /* the camera's range, in metres */

static void check(pxf_status status)
{
    if (status != PXF_OK) {
        fprintf(stderr, "depth_error: %s\n", pxf_last_error());
        exit(2);
    }
}

static bool is_float(const pxf_image *image)
{
    return image->type == PXF_F16 || image->type == PXF_F32 || image->type == PXF_F64;
}

/* Some files repeat depth in R, G and B. */
static pxf_value first_channel(pxf_pipeline *p, const pxf_image *image)
{
    return pxf_channels(pxf_input(p, image), (int[]){0}, 1);
}

/* Readings out of range become holes, which statistics and resizing skip. */
static pxf_value metres(pxf_pipeline *p, const pxf_image *image, double scale)
{
    if (scale == 0)
        scale = is_float(image) ? 1 : 0.001;
    pxf_value z = pxf_mul(first_channel(p, image), pxf_real(p, scale));
    return pxf_keep(z, pxf_real(p, nearest), pxf_real(p, farthest));
}

static void compare(pxf_device *device, double scale, const char *frame_path,
                    const char *reference_path, const char *preview_path)
{
    pxf_image frame, reference, preview = {0};
    check(pxf_load(frame_path, &(pxf_load_params){.device = device}, &frame));
    check(pxf_load(reference_path, &(pxf_load_params){.device = device}, &reference));

    /* Nothing is computed yet. A mistake here sticks to the pipeline, and pxf_run reports it. */
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_value z = metres(p, &frame, scale);
    pxf_value truth =
        is_float(&reference) ? first_channel(p, &reference) : metres(p, &reference, scale);
    pxf_value error = pxf_stats(pxf_sub(z, truth), NULL);
    if (preview_path) {
        pxf_format format = pxf_format_from_path(preview_path);
        pxf_type type =
            format == PXF_PNG || format == PXF_JPEG || format == PXF_PNM ? PXF_U8 : PXF_F32;
        pxf_value small = pxf_resize(z, 320, 240, NULL);
        if (type == PXF_U8)
            small = pxf_div(small, pxf_real(p, farthest));
        small = pxf_convert(small, type);
        check(pxf_image_alloc_for(small, NULL, &preview));
        pxf_output(small, &preview);
    }

    /* A camera's loop would repeat these two calls, after a pxf_bind of the next frame. */
    pxf_summary summary;
    check(pxf_run(p, NULL));
    check(pxf_read_stats(error, NULL, &summary, 1));

    if (preview_path)
        check(pxf_save(preview_path, &preview, NULL));
    const pxf_channel_summary *e = &summary.channel[0];
    printf("compared  %" PRId64 " pixels\n", e->count);
    printf("skipped   %" PRId64 " pixels\n", e->nan + e->inf);
    if (e->count > 0) {
        printf("mean      %.17g m\n", e->mean);
        printf("mean_abs  %.17g m\n", e->l1 / (double)e->count);
        printf("std       %.17g m\n", e->std);
        printf("rms       %.17g m\n", e->rms);
        printf("min       %.17g m at %d %d\n", e->min, e->argmin.x, e->argmin.y);
        printf("max       %.17g m at %d %d\n", e->max, e->argmax.x, e->argmax.y);
    }

    pxf_pipeline_destroy(&p);
    pxf_image_free(&preview);
    pxf_image_free(&reference);
    pxf_image_free(&frame);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"scale", required_argument, NULL, 's'}, {0}};
    const char *device_name = NULL;
    double scale = 0;
    bool understood = true;
    for (int option; understood && (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        char *end = NULL;
        if (option == 'd')
            device_name = optarg;
        else
            understood = option == 's' && (scale = strtod(optarg, &end)) > 0 && *end == '\0';
    }
    if (!understood || argc - optind < 2 || argc - optind > 3) {
        fputs(usage, stderr);
        return 2;
    }

    pxf_device *device;
    check(pxf_device_open(device_name, NULL, &device));
    compare(device, scale, argv[optind], argv[optind + 1], argv[optind + 2]); /* ends with NULL */
    pxf_device_close(&device);
    return 0;
}
