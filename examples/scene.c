/* A ray for each pixel. The room's axes are x to the right, y up and z away, in metres, from the
 * floor under the camera. A ray advances 1 along the camera's axis, so its parameter is depth. */
#include "scene.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double x, y, z;
} vector;

typedef struct {
    vector center;
    double radius;
} sphere;

typedef struct {
    double depth;
    double facing; /* the cosine of the angle at which the ray meets the surface */
} hit;

enum { SPHERES = 3 };

static const double camera_height = 1.3;
static const double camera_tilt = 0.17; /* radians, downward */
static const double wall_distance = 6.0;
static const double corridor_distance = 9.5; /* to the wall beyond the doorway */

static double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static hit nearer(hit a, hit b)
{
    return b.depth < a.depth ? b : a;
}

static hit hit_room(vector ray)
{
    double length = sqrt(dot(ray, ray));
    double depth = wall_distance / ray.z;
    bool doorway = fabs(ray.x * depth - 1.7) < 0.45 && camera_height + ray.y * depth < 1.7;
    hit wall = {doorway ? corridor_distance / ray.z : depth, ray.z / length};
    return ray.y < 0 ? nearer(wall, (hit){camera_height / -ray.y, -ray.y / length}) : wall;
}

static hit hit_sphere(vector ray, sphere ball)
{
    vector center = {ball.center.x, ball.center.y - camera_height, ball.center.z};
    double squared = dot(ray, ray);
    double closest = dot(ray, center) / squared;
    double inside = ball.radius * ball.radius - dot(center, center) + closest * closest * squared;
    if (inside < 0)
        return (hit){INFINITY, 0};
    return (hit){closest - sqrt(inside / squared), sqrt(inside) / ball.radius};
}

/* From 0 to 1. */
static double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 40) / (1 << 24);
}

/* Like a stereo camera's, the noise grows with the square of depth. Surfaces seen edge-on are lost,
 * and so is one reading in 500 anywhere. */
static uint16_t sense(hit surface, uint64_t *random)
{
    double noise = next_random(random);
    noise -= next_random(random);
    if (next_random(random) < 0.002 || surface.facing < 0.12)
        return 0;
    return (uint16_t)(1000 * surface.depth + noise * surface.depth * surface.depth + 0.5);
}

void scene_render(int width, int height, double time, float *truth, uint16_t *reading)
{
    const sphere spheres[SPHERES] = {
        {{-0.9, 0.6, 4.4}, 0.6},
        {{0.5 + 0.5 * sin(time), 0.35, 3.5 - 0.5 * cos(time)}, 0.35},
        {{0.3, 0.25 + 0.9 * fabs(cos(1.5 * time)), 4.9}, 0.25},
    };
    const double ahead = cos(camera_tilt);
    const double down = sin(camera_tilt);
    uint64_t random = (uint64_t)llround(1000 * time);

    for (int y = 0; y < height; y++) {
        double up = (0.5 * (height - 1) - y) / width;
        for (int x = 0; x < width; x++) {
            vector ray = {(x - 0.5 * (width - 1)) / width, up * ahead - down, up * down + ahead};
            hit surface = hit_room(ray);
            for (int i = 0; i < SPHERES; i++)
                surface = nearer(surface, hit_sphere(ray, spheres[i]));
            size_t at = (size_t)y * width + x;
            if (truth)
                truth[at] = (float)surface.depth;
            if (reading)
                reading[at] = sense(surface, &random);
        }
    }
}
