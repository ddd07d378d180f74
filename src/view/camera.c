/* The geometry of looking: no OpenGL here. */
#include <math.h>

#include "view/camera.h"

#define RADIANS (M_PI / 180)
#define DEGREES_PER_PIXEL 0.25
#define MIN_ZOOM 0.125
#define MAX_SCALE 256.0 /* canvas pixels to an image pixel */

static double clamp(double value, double lo, double hi)
{
    return fmin(fmax(value, lo), hi);
}

pxf_camera pxf_camera_start(const pxf_frame *frame)
{
    pxf_camera camera = {
        .zoom = 1,
        .center = {frame->samples.width / 2.0, frame->samples.height / 2.0},
        .orbit = frame->settings.orbit,
    };
    /* Seen from the side, a scene spreads past the edges of its image. */
    if (pxf_frame_is_surface(frame)) {
        double ahead = cos(camera.orbit.yaw * RADIANS) * cos(camera.orbit.pitch * RADIANS);
        camera.zoom = 1 / (1 + 0.5 * sqrt(1 - ahead * ahead));
    }
    return camera;
}

static double fitting_scale(const pxf_frame *frame, pxf_canvas canvas)
{
    return fmin((double)canvas.width / frame->samples.width,
                (double)canvas.height / frame->samples.height);
}

pxf_mapping pxf_camera_mapping(const pxf_camera *camera, const pxf_frame *frame, pxf_canvas canvas)
{
    double scale = camera->zoom * fitting_scale(frame, canvas);
    return (pxf_mapping){
        .origin = {camera->center.x - canvas.width / (2 * scale),
                   camera->center.y - canvas.height / (2 * scale)},
        .scale = scale,
    };
}

static pxf_point to_plane(pxf_mapping mapping, pxf_point at)
{
    return (pxf_point){mapping.origin.x + at.x / mapping.scale,
                       mapping.origin.y + at.y / mapping.scale};
}

/* The direction, at a depth of 1, in which the lens sees a point of the image plane. */
static void to_ray(const pxf_intrinsics *lens, pxf_point at, double ray[3])
{
    ray[0] = (at.x - 0.5 - lens->cx) / lens->fx;
    ray[1] = (at.y - 0.5 - lens->cy) / lens->fy;
    ray[2] = 1;
}

/* The scene turns about the point in the middle of the image, at the median depth. */
pxf_pose pxf_camera_pose(const pxf_camera *camera, const pxf_frame *frame)
{
    float sy = sin(camera->orbit.yaw * RADIANS), cy = cos(camera->orbit.yaw * RADIANS);
    float sp = sin(camera->orbit.pitch * RADIANS), cp = cos(camera->orbit.pitch * RADIANS);
    pxf_pose pose = {.rotation = {{cy, 0, sy}, {sp * sy, cp, -sp * cy}, {-cp * sy, sp, cp * cy}}};

    double pivot[3];
    to_ray(&frame->settings.intrinsics,
           (pxf_point){frame->samples.width / 2.0, frame->samples.height / 2.0}, pivot);
    for (int i = 0; i < 3; i++) {
        const float *row = pose.rotation[i];
        pose.shift[i] = pivot[i] - (row[0] * pivot[0] + row[1] * pivot[1] + row[2] * pivot[2]);
    }
    return pose;
}

void pxf_camera_pan(pxf_camera *camera, const pxf_frame *frame, pxf_canvas canvas, pxf_point drag)
{
    double scale = pxf_camera_mapping(camera, frame, canvas).scale;
    camera->center.x -= drag.x / scale;
    camera->center.y -= drag.y / scale;
}

void pxf_camera_zoom(pxf_camera *camera, const pxf_frame *frame, pxf_canvas canvas,
                     pxf_point anchor, double factor)
{
    double largest = fmax(1, MAX_SCALE / fitting_scale(frame, canvas));
    pxf_point before = to_plane(pxf_camera_mapping(camera, frame, canvas), anchor);
    camera->zoom = clamp(camera->zoom * factor, MIN_ZOOM, largest);
    pxf_point after = to_plane(pxf_camera_mapping(camera, frame, canvas), anchor);
    camera->center.x += before.x - after.x;
    camera->center.y += before.y - after.y;
}

/* The near side of the scene follows the hand, so the eye goes the other way. */
void pxf_camera_orbit(pxf_camera *camera, pxf_point drag)
{
    camera->orbit.yaw -= drag.x * DEGREES_PER_PIXEL;
    camera->orbit.pitch = clamp(camera->orbit.pitch + drag.y * DEGREES_PER_PIXEL, -90, 90);
}

static bool in_image(const pxf_image *image, pxf_point at)
{
    return at.x >= 0 && at.y >= 0 && at.x < image->width && at.y < image->height;
}

/* The surface's depth where the sensor sees `point`, or 0. */
static double depth_toward(const pxf_frame *frame, const double point[3], pxf_point *seen)
{
    const pxf_intrinsics *lens = &frame->settings.intrinsics;
    const pxf_image *samples = &frame->samples, *mesh = &frame->pixels;
    *seen = (pxf_point){point[0] / point[2] * lens->fx + lens->cx + 0.5,
                        point[1] / point[2] * lens->fy + lens->cy + 0.5};
    if (point[2] <= 0 || !in_image(samples, *seen))
        return 0;
    int64_t x = (int64_t)seen->x * mesh->width / samples->width;
    int64_t y = (int64_t)seen->y * mesh->height / samples->height;
    return *(const float *)pxf_image_at(mesh, x, y, 0, 0);
}

/* Walks out along the eye's ray through `at` until it passes through the surface. */
static bool trace(const pxf_camera *camera, const pxf_frame *frame, pxf_point *at)
{
    const double first = 0.01, growth = 1.0005, jump = 0.1;
    const int steps = 23000; /* to a thousand times the median depth */

    pxf_pose pose = pxf_camera_pose(camera, frame);
    double ray[3], distance = first, last_depth = 0;
    bool was_behind = false;
    to_ray(&frame->settings.intrinsics, *at, ray);

    for (int step = 0; step < steps; step++) {
        double point[3] = {0};
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                point[j] += pose.rotation[i][j] * (ray[i] * distance - pose.shift[i]);

        double depth = depth_toward(frame, point, at);
        bool behind = point[2] >= depth;
        if (behind != was_behind && fabs(depth - last_depth) < jump * fmin(depth, last_depth))
            return true;
        was_behind = behind;
        last_depth = depth;
        distance *= growth;
    }
    return false;
}

bool pxf_camera_pick(const pxf_camera *camera, const pxf_frame *frame, pxf_canvas canvas,
                     pxf_point at, int32_t *x, int32_t *y)
{
    at = to_plane(pxf_camera_mapping(camera, frame, canvas), at);
    if (pxf_frame_is_surface(frame) ? !trace(camera, frame, &at) : !in_image(&frame->samples, at))
        return false;
    *x = (int32_t)at.x;
    *y = (int32_t)at.y;
    return true;
}
