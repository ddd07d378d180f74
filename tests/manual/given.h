/* What a fragment of C in the manual may take for granted. The fragment is the body of snippet().
 */
#include <math.h>
#include <stdio.h>

#include <pixfuse/io.h>
#include <pixfuse/pixfuse.h>

static pxf_device *device;
static pxf_stream stream;
static pxf_image depth;     /* u16, in millimetres */
static pxf_image reference; /* f32, in metres */
static pxf_image preview;   /* f32, 320x240 */
static pxf_image photo;     /* RGB u8 */

static bool next_frame(pxf_image *frame)
{
    static int frames;
    *frame = depth;
    return frames++ < 3;
}

static int report(const char *message)
{
    fprintf(stderr, "%s\n", message);
    return 1;
}

static int snippet(void);

/* A fragment fails if any of its calls does, whether or not it looks at the status. */
int main(void)
{
    pxf_device_open("cpu", NULL, &device);
    pxf_load("depth.png", NULL, &depth);
    pxf_load("truth.exr", NULL, &reference);
    pxf_load("in.jpg", NULL, &photo);
    pxf_image_alloc(device, (pxf_shape){PXF_F32, 320, 240, 1, 1}, NULL, &preview);
    return snippet() || (*pxf_last_error() && report(pxf_last_error()));
}
