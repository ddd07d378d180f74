/* Surfaces whose geometry is known, with no display. The mean of a pixel's channels is its
 * lighting, which follows from the normal alone. */
#include <math.h>

#include "pixfuse/io.h"
#include "support/data.h"
#include "view/pixels.h"

enum { WIDTH = 160, HEIGHT = 120 };

#define RADIANS (M_PI / 180)
#define RADIUS 0.6 /* of a sphere that is 3 away */

typedef struct vector {
    double x, y, z;
} vector;

static const pxf_intrinsics default_lens = {WIDTH, WIDTH, (WIDTH - 1) / 2.0, (HEIGHT - 1) / 2.0};

/* What the depth functions below are drawing. */
static pxf_intrinsics lens;
static vector plane_normal;
static double special_depth;

static double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector ray(int x, int y)
{
    return (vector){(x - lens.cx) / lens.fx, (y - lens.cy) / lens.fy, 1};
}

static double lighting(vector normal)
{
    const vector lamp = {-0.55, -0.55, -0.63};
    double length = sqrt(dot(normal, normal));
    double key = 0.5 + 0.5 * dot(normal, lamp) / length / sqrt(dot(lamp, lamp));
    return 255 * 0.72 * fmin(0.22 + 0.7 * pow(key, 3) + 0.18 * fmax(-normal.z / length, 0), 1);
}

static double brightness(const pxf_image *picture, int x, int y)
{
    rgb color = pxf_test_pixel(picture, x, y);
    return (color.r + color.g + color.b) / 3.0;
}

static pxf_image look(double (*depth)(int x, int y), pxf_orbit orbit, pxf_show_params params)
{
    lens = params.intrinsics.fx ? params.intrinsics : default_lens;
    params.mode = PXF_SHOW_SURFACE;
    params.orbit = &orbit;
    pxf_image image = pxf_test_depths(WIDTH, HEIGHT, depth);
    pxf_image picture = pxf_test_screenshot(&image, params);
    pxf_image_free(&image);
    return picture;
}

/* From the sensor's own place, at four times the size. The corner that samples (x, y) and
 * (x + 1, y + 1) share is then at (4x + 4, 4y + 4), with that cell's two triangles around it. */
static pxf_image look_closely(double (*depth)(int x, int y), pxf_show_range range)
{
    return look(depth, (pxf_orbit){0, 0},
                (pxf_show_params){.width = 4 * WIDTH, .height = 4 * HEIGHT, .range = range});
}

static int faces_of_cell(const pxf_image *picture, int x, int y)
{
    return !pxf_test_is_background(picture, 4 * x + 3, 4 * y + 3) +
           !pxf_test_is_background(picture, 4 * x + 4, 4 * y + 4);
}

static double plane(int x, int y)
{
    return 2 * plane_normal.z / dot(plane_normal, ray(x, y));
}

static void a_tilted_plane_is_lit_evenly_by_its_normal(void **state)
{
    (void)state;
    const vector normals[] = {
        {0, 0, -1}, {0.7, 0, -1}, {-0.7, 0, -1}, {0, -0.9, -1}, {0.3, 0.6, -1}};
    const pxf_intrinsics lenses[] = {{0, 0, 0, 0}, {140, 230, 50, 80}};
    for (size_t i = 0; i < COUNT_OF(normals) * COUNT_OF(lenses); i++) {
        pxf_test_context("plane %zu through lens %zu", i / 2, i % 2);
        plane_normal = normals[i / 2];
        pxf_image picture =
            look(plane, (pxf_orbit){0, 0}, (pxf_show_params){.intrinsics = lenses[i % 2]});
        for (int y = 1; y < HEIGHT - 1; y++)
            for (int x = 1; x < WIDTH - 1; x++)
                assert_near(brightness(&picture, x, y), lighting(plane_normal), 1.5);
        pxf_image_free(&picture);
    }
}

static void near_is_warm_and_far_is_cool(void **state)
{
    (void)state;
    plane_normal = (vector){0.7, 0, -1};
    pxf_image picture = look(plane, (pxf_orbit){0, 0}, (pxf_show_params){0});
    rgb near = pxf_test_pixel(&picture, 2, 60), far = pxf_test_pixel(&picture, WIDTH - 3, 60);
    assert_true(near.r > near.b + 20);
    assert_true(far.b > far.r + 20);
    pxf_image_free(&picture);
}

/* The picture steps back a little as the eye goes round. */
static double zoom_at(double degrees)
{
    return 1 / (1 + 0.5 * fabs(sin(degrees * RADIANS)));
}

/* Where the edge of a wall at the pivot's depth appears, `offset` pixels from the middle of the
 * image, when the eye has gone round toward that side. */
static double edge_at(double offset, double degrees)
{
    double along = offset / WIDTH;
    return zoom_at(degrees) * offset * cos(degrees * RADIANS) /
           (1 - along * sin(degrees * RADIANS));
}

static void the_eye_orbits_in_perspective(void **state)
{
    (void)state;
    plane_normal = (vector){0, 0, -1};
    pxf_image picture = look(plane, (pxf_orbit){.yaw = 40}, (pxf_show_params){0});
    for (int x = 0; x < WIDTH; x++) {
        double at = x - lens.cx;
        assert_int_equal(pxf_test_is_background(&picture, x, 60),
                         at < edge_at(-lens.cx, 40) || at > edge_at(lens.cx, 40));
    }
    assert_near(brightness(&picture, 80, 60), lighting((vector){-tan(40 * RADIANS), 0, -1}), 1.5);
    pxf_image_free(&picture);

    picture = look(plane, (pxf_orbit){.pitch = 30}, (pxf_show_params){0});
    for (int y = 0; y < HEIGHT; y++) {
        double above = lens.cy - y;
        assert_int_equal(pxf_test_is_background(&picture, 80, y),
                         above < edge_at(-lens.cy, 30) || above > edge_at(lens.cy, 30));
    }
    assert_near(brightness(&picture, 80, 60), lighting((vector){0, tan(30 * RADIANS), -1}), 1.5);
    pxf_image_free(&picture);

    picture = look(plane, (pxf_orbit){.yaw = 180}, (pxf_show_params){0});
    assert_pixel(&picture, 80, 60, GREY((int)(lighting(plane_normal) * 0.45 / 0.72)), 1);
    pxf_image_free(&picture);
}

static double sphere(int x, int y)
{
    double squared = dot(ray(x, y), ray(x, y));
    return (3 - sqrt(9 - squared * (9 - RADIUS * RADIUS))) / squared; /* NaN where it misses */
}

static void a_sphere_is_round_and_shaded_like_one(void **state)
{
    (void)state;
    pxf_image picture = look(sphere, (pxf_orbit){0, 0}, (pxf_show_params){0});
    double outline = WIDTH * tan(asin(RADIUS / 3));
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            pxf_test_context("(%d, %d)", x, y);
            double distance = hypot(x - lens.cx, y - lens.cy), z = sphere(x, y);
            if (fabs(distance - outline) > 1.5)
                assert_int_equal(pxf_test_is_background(&picture, x, y), distance > outline);
            if (distance < outline - 4)
                assert_near(brightness(&picture, x, y),
                            lighting((vector){ray(x, y).x * z, ray(x, y).y * z, z - 3}), 2.5);
        }
    }
    pxf_image_free(&picture);
}

static double step(int x, int y)
{
    (void)y;
    return x < 100 ? 1000 : special_depth;
}

static void no_face_spans_a_jump_of_a_tenth(void **state)
{
    (void)state;
    const struct {
        double depth;
        int faces;
    } cases[] = {{1090, 2}, {1100, 0}, {5000, 0}, {920, 2}, {900, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pxf_test_context("from 1000 to %g", cases[i].depth);
        special_depth = cases[i].depth;
        pxf_image picture = look_closely(step, (pxf_show_range){0, 0});
        for (int y = 0; y < HEIGHT - 1; y++)
            for (int x = 0; x < WIDTH - 1; x++)
                assert_int_equal(faces_of_cell(&picture, x, y), x == 99 ? cases[i].faces : 2);
        /* A jump bends no normal beside it. */
        if (!cases[i].faces && special_depth > 1000)
            assert_near(brightness(&picture, 4 * 99, 200), lighting((vector){0, 0, -1}), 1.5);
        pxf_image_free(&picture);
    }
}

static void a_step_opens_a_gap_when_seen_from_the_side(void **state)
{
    (void)state;
    special_depth = 1500;
    pxf_image picture = look(step, (pxf_orbit){.yaw = 20}, (pxf_show_params){0});
    double s = sin(20 * RADIANS), c = cos(20 * RADIANS), far_x = 1.5 * ray(100, 0).x;
    double from = edge_at(99 - lens.cx, 20);
    double to = zoom_at(20) * WIDTH * (far_x * c + 0.5 * s) / (1 - far_x * s + 0.5 * c);
    assert_true(to - from > 10);
    for (int x = 60; x < 130; x++)
        assert_int_equal(pxf_test_is_background(&picture, x, 60),
                         x - lens.cx > from && x - lens.cx < to);
    pxf_image_free(&picture);
}

static double wall_with_holes(int x, int y)
{
    bool hole = (x == 20 && y == 30) || (x >= 70 && x < 90 && y >= 50 && y < 60);
    return hole ? special_depth : 2;
}

static void check_holes(double value, pxf_show_range range)
{
    pxf_test_context("holes of %g", value);
    special_depth = value;
    pxf_image picture = look_closely(wall_with_holes, range);
    for (int y = 0; y < HEIGHT - 1; y++) {
        for (int x = 0; x < WIDTH - 1; x++) {
            bool diagonal = wall_with_holes(x + 1, y) == 2 && wall_with_holes(x, y + 1) == 2;
            int ends = (wall_with_holes(x, y) == 2) + (wall_with_holes(x + 1, y + 1) == 2);
            assert_int_equal(faces_of_cell(&picture, x, y), diagonal ? ends : 0);
        }
    }
    assert_near(brightness(&picture, 4 * 69, 4 * 55), lighting((vector){0, 0, -1}), 1.5);
    pxf_image_free(&picture);
}

static void no_face_touches_a_hole(void **state)
{
    (void)state;
    const double holes[] = {0, NAN, INFINITY, -INFINITY, -2};
    for (size_t i = 0; i < COUNT_OF(holes); i++)
        check_holes(holes[i], (pxf_show_range){0, 0});
    check_holes(2.05, (pxf_show_range){1, 2});
}

static void with_nothing_to_join_there_is_only_background(void **state)
{
    (void)state;
    pxf_image images[] = {pxf_test_blank(PXF_U16, 9, 7, 1), pxf_test_pattern(30, 1),
                          pxf_test_row(PXF_F32, 1, 1, (const double[]){1})};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        pxf_image picture = pxf_test_screenshot(
            &images[i], (pxf_show_params){.mode = PXF_SHOW_SURFACE, .width = 30, .height = 20});
        for (int at = 0; at < 30 * 20; at++)
            assert_pixel(&picture, at % 30, at / 30, BACKGROUND, 0);
        pxf_image_free(&picture);
        pxf_image_free(&images[i]);
    }
}

static double scaled_sphere(int x, int y)
{
    return special_depth * sphere(x, y);
}

static void the_unit_of_depth_does_not_matter(void **state)
{
    (void)state;
    pxf_image expected = look(sphere, (pxf_orbit){25, -10}, (pxf_show_params){0});
    for (int power = -100; power <= 100; power += 200) {
        special_depth = ldexp(1, power);
        pxf_image picture = look(scaled_sphere, (pxf_orbit){25, -10}, (pxf_show_params){0});
        assert_same_picture(&picture, &expected);
        pxf_image_free(&picture);
    }
    pxf_image_free(&expected);
}

static double long_wall(int x, int y)
{
    (void)y;
    return x == 30000 ? NAN : 5;
}

static void a_depth_map_past_the_texture_limit_keeps_its_holes(void **state)
{
    (void)state;
    pxf_image image = pxf_test_depths(40001, 40, long_wall);
    pxf_image picture = pxf_test_screenshot(
        &image, (pxf_show_params){.mode = PXF_SHOW_SURFACE, .orbit = &(pxf_orbit){0, 0}});
    for (int x = 20; x < 39980; x++)
        if (x < 29980 || x > 30020)
            assert_near(brightness(&picture, x, 20), lighting((vector){0, 0, -1}), 1.5);
    assert_pixel(&picture, 30000, 20, BACKGROUND, 0);
    pxf_image_free(&picture);
    pxf_image_free(&image);
}

static void a_sensors_frame_lines_up_with_its_surface(void **state)
{
    (void)state;
    pxf_image image;
    assert_ok(pxf_load(pxf_test_data_path("depth/tum_depth.png"), NULL, &image));
    pxf_image picture = pxf_test_screenshot(
        &image, (pxf_show_params){.mode = PXF_SHOW_SURFACE, .orbit = &(pxf_orbit){0, 0}});
    int readings = 0, drawn = 0;
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            if (*(uint16_t *)pxf_image_at(&image, x, y, 0, 0) == 0)
                assert_pixel(&picture, x, y, BACKGROUND, 0);
            else
                readings++;
            drawn += !pxf_test_is_background(&picture, x, y);
        }
    }
    assert_true(drawn > 0.97 * readings);
    pxf_image_free(&picture);
    pxf_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tilted_plane_is_lit_evenly_by_its_normal),
        cmocka_unit_test(near_is_warm_and_far_is_cool),
        cmocka_unit_test(the_eye_orbits_in_perspective),
        cmocka_unit_test(a_sphere_is_round_and_shaded_like_one),
        cmocka_unit_test(no_face_spans_a_jump_of_a_tenth),
        cmocka_unit_test(a_step_opens_a_gap_when_seen_from_the_side),
        cmocka_unit_test(no_face_touches_a_hole),
        cmocka_unit_test(with_nothing_to_join_there_is_only_background),
        cmocka_unit_test(the_unit_of_depth_does_not_matter),
        cmocka_unit_test(a_depth_map_past_the_texture_limit_keeps_its_holes),
        cmocka_unit_test(a_sensors_frame_lines_up_with_its_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
