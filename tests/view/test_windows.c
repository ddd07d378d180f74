/* Real windows, driven by the mouse and the keyboard. With no window manager, each opens at the top
 * left of the screen, so the screen's coordinates are its own. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pixfuse/io.h"
#include "support/devices.h"
#include "view/desktop.h"

#define DOUBLE_ZOOM "click --repeat 4 --delay 1 4"

static void check_window(const char *name, const pxf_image *expected)
{
    pxf_image seen = pxf_test_grab(name);
    assert_same_picture(&seen, expected);
    pxf_image_free(&seen);
}

static void check_like_screenshot(const char *name, const pxf_image *image, pxf_show_params params)
{
    pxf_image seen = pxf_test_grab(name);
    params.width = seen.width;
    params.height = seen.height;
    pxf_image expected = pxf_test_screenshot(image, params);
    assert_near(pxf_test_differing(&seen, &expected, 1), 0, 0.002);
    pxf_image_free(&expected);
    pxf_image_free(&seen);
}

static const char *title_at(const char *name, int x, int y)
{
    pxf_test_xdotool("mousemove %d %d", x, y);
    pxf_test_settle();
    return pxf_test_title(name);
}

static void several_windows_are_updated_by_name(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(300, 200), flipped, copy;
    assert_ok(pxf_view_flip_x(&image, &flipped));
    assert_ok(pxf_image_download(&flipped, NULL, &copy));
    assert_ok(pxf_show("left", &image, PXF_SHOW_AUTO));
    assert_ok(pxf_show("right", &image, PXF_SHOW_AUTO));
    pxf_test_xdotool("windowmove %lu 400 0", pxf_test_find_window("right"));
    pxf_test_settle();

    assert_ok(pxf_show("right", &flipped, PXF_SHOW_AUTO));
    check_window("left", &image);
    check_window("right", &copy);

    /* The window has its own copy to draw again from. */
    pxf_image_free(&image);
    pxf_test_xdotool("windowunmap %1$lu windowmap %1$lu", pxf_test_find_window("right"));
    pxf_test_settle();
    check_window("right", &copy);
    pxf_image_free(&copy);
}

static void a_window_shows_from_every_device(void **state)
{
    (void)state;
    const pxf_test_device *devices;
    size_t count = pxf_test_devices(&devices);
    for (size_t i = 0; i < count; i++) {
        pxf_test_context("%s", devices[i].name);
        pxf_image host = pxf_test_pattern(300, 200), image;
        assert_ok(pxf_image_upload(&host, devices[i].device, NULL, &image));
        assert_ok(pxf_show("device", &image, PXF_SHOW_AUTO));
        pxf_image_free(&image);
        check_window("device", &host);
        pxf_window_close("device");
        pxf_image_free(&host);
    }
}

static double ramp(int x, int y)
{
    return 2 + x / 256.0 + y / 1024.0;
}

static void a_window_made_first_keeps_its_mode(void **state)
{
    (void)state;
    pxf_show_params surface = {
        .mode = PXF_SHOW_SURFACE, .range = {2, 2.8}, .orbit = &(pxf_orbit){30, 5}};
    pxf_image image = pxf_test_depths(256, 128, ramp);
    assert_ok(pxf_window_open("first", &surface));
    pxf_image empty = pxf_test_grab("first");
    assert_pixel(&empty, 100, 100, BACKGROUND, 0);
    pxf_test_xdotool("mousemove 9 9 click 4 mousedown 1 mousemove 20 20 mouseup 1 key r");
    assert_int_equal(pxf_test_settle(), 'r');

    assert_ok(pxf_show("first", &image, PXF_SHOW_AUTO));
    pxf_image seen = pxf_test_grab("first");
    assert_int_equal(seen.width, 256);
    check_like_screenshot("first", &image, surface);
    assert_ok(pxf_show("first", &image, PXF_SHOW_GRAY));
    check_like_screenshot("first", &image, (pxf_show_params){.range = {2, 2.8}});
    assert_ok(pxf_show("first", &image, PXF_SHOW_AUTO));
    check_window("first", &seen);

    /* A mistake leaves the picture that was there. */
    assert_int_equal(pxf_show("first", &image, (pxf_show_mode)-1), PXF_INVALID);
    check_window("first", &seen);
    pxf_image_free(&seen);
    pxf_image_free(&empty);
    pxf_image_free(&image);
}

static void the_wheel_zooms_a_drag_pans_and_r_resets(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(300, 200);
    assert_ok(pxf_show("zoom", &image, PXF_SHOW_AUTO));
    pxf_test_xdotool("mousemove 100 60 " DOUBLE_ZOOM);
    pxf_test_xdotool("mousedown 1 mousemove 120 50 mouseup 1 mousemove 5 5");
    pxf_test_settle();
    assert_ok(pxf_show("zoom", &image, PXF_SHOW_AUTO)); /* an update keeps the view */

    pxf_image seen = pxf_test_grab("zoom");
    for (int y = 0; y < 200; y += 2)
        for (int x = 0; x < 300; x += 2)
            assert_pixel(&seen, x, y,
                         pxf_test_pixel(&image, 100 + (x - 120) / 2, 60 + (y - 50) / 2), 0);
    assert_string_equal(title_at("zoom", 130, 50), "zoom | (105, 60) = 105 60 100");

    pxf_test_xdotool("key r");
    pxf_test_settle();
    check_window("zoom", &image);

    pxf_test_xdotool("mousemove 150 100 click --repeat 4 --delay 1 5");
    assert_string_equal(title_at("zoom", 70, 100), "zoom");
    pxf_image_free(&seen);
    seen = pxf_test_grab("zoom");
    assert_pixel(&seen, 74, 100, BACKGROUND, 0);
    assert_pixel(&seen, 100, 100, ((rgb){50, 100, 100}), 1);
    pxf_image_free(&seen);
    pxf_image_free(&image);
}

static void a_resized_window_fits_the_picture_again(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(300, 200);
    assert_ok(pxf_show("resized", &image, PXF_SHOW_AUTO));
    pxf_test_xdotool("windowsize %lu 700 400", pxf_test_find_window("resized"));
    pxf_test_settle();
    pxf_image seen = pxf_test_grab("resized");
    assert_pixel(&seen, 49, 399, BACKGROUND, 0);
    assert_pixel(&seen, 649, 399, pxf_test_pixel(&image, 299, 199), 0);
    check_like_screenshot("resized", &image, (pxf_show_params){0});
    pxf_image_free(&seen);
    pxf_image_free(&image);
}

static void the_title_has_the_values_under_the_cursor(void **state)
{
    (void)state;
    pxf_image real = pxf_test_row(PXF_F32, 2, 2, (const double[]){0.1, -INFINITY, 1234.5, 1});
    pxf_image wide = pxf_test_blank(PXF_I64, 2, 1, 1);
    *(int64_t *)pxf_image_at(&wide, 1, 0, 0, 0) = INT64_MAX;

    assert_ok(pxf_show_with("t %s é", &real, &(pxf_show_params){.caption = "%n"}));
    assert_string_equal(pxf_test_title("t %s"), "t %s é | %n");
    assert_string_equal(title_at("t %s", 127, 5), "t %s é | %n | (0, 0) = 0.1 -inf");
    assert_string_equal(title_at("t %s", 128, 5), "t %s é | %n | (1, 0) = 1234.5 1");
    assert_ok(pxf_show("t %s é", &wide, PXF_SHOW_AUTO));
    assert_string_equal(pxf_test_title("t %s"), "t %s é | (1, 0) = 9223372036854775807");
    assert_string_equal(title_at("t %s", 600, 5), "t %s é");
    pxf_image bands =
        pxf_test_row(PXF_BF16, 1, 10, (const double[]){0.5, 1, 2, 3, 4, 5, 6, -7, 8, 9});
    assert_ok(pxf_show("bands", &bands, PXF_SHOW_AUTO));
    assert_string_equal(title_at("bands", 5, 5), "bands | (0, 0) = 0.5 1 2 3 4 5 6 -7 and 2 more");
    pxf_image_free(&bands);
    pxf_image_free(&real);
    pxf_image_free(&wide);
}

static void a_drag_orbits_a_surface(void **state)
{
    (void)state;
    pxf_image image = pxf_test_depths(256, 128, ramp);
    pxf_show_params params = {.mode = PXF_SHOW_SURFACE, .orbit = &(pxf_orbit){10, -5}};
    assert_ok(pxf_show_with("orbit", &image, &params));

    /* A quarter of a degree for each pixel, to the opposite side, which has the same zoom. */
    pxf_test_xdotool("mousemove 50 50 mousedown 1 mousemove 130 90 mouseup 1");
    pxf_test_settle();
    check_like_screenshot(
        "orbit", &image,
        (pxf_show_params){.mode = PXF_SHOW_SURFACE, .orbit = &(pxf_orbit){-10, 5}});

    pxf_image before = pxf_test_grab("orbit"), from, to;
    pxf_test_xdotool("mousedown 3 mousemove 160 100 mouseup 3");
    pxf_test_settle();
    pxf_image after = pxf_test_grab("orbit");
    assert_ok(pxf_view_crop(&before, 0, 0, 226, 118, &from));
    assert_ok(pxf_view_crop(&after, 30, 10, 226, 118, &to));
    assert_near(pxf_test_differing(&from, &to, 1), 0, 0.002);

    pxf_test_xdotool("key r");
    pxf_test_settle();
    check_like_screenshot("orbit", &image, params);
    pxf_image_free(&before);
    pxf_image_free(&after);
    pxf_image_free(&image);
}

static double card_before_a_wall(int x, int y)
{
    return abs(x - 128) < 10 && abs(y - 64) < 10 ? 3 : 4;
}

static void the_title_follows_the_cursor_over_a_surface(void **state)
{
    (void)state;
    pxf_image image = pxf_test_depths(256, 128, card_before_a_wall);
    assert_ok(pxf_show_with(
        "pick", &image, &(pxf_show_params){.mode = PXF_SHOW_SURFACE, .orbit = &(pxf_orbit){0, 0}}));
    assert_string_equal(title_at("pick", 40, 30), "pick | (40, 30) = 4");

    /* From 30 degrees to the left, the card is sin 30 / (4 - cos 30) of the width to the right. */
    pxf_test_xdotool("mousedown 1 mousemove 160 30 mouseup 1");
    assert_string_equal(title_at("pick", 169, 64), "pick | (128, 64) = 3");
    assert_string_equal(title_at("pick", 128, 64), "pick"); /* its shadow */
    pxf_image_free(&image);
}

static double ramp_with_a_wall(int x, int y)
{
    return x > 100 ? 2 : ramp(x, y);
}

static void a_surface_holds_still_while_things_move_in_it(void **state)
{
    (void)state;
    pxf_image first = pxf_test_depths(256, 128, ramp),
              next = pxf_test_depths(256, 128, ramp_with_a_wall);
    assert_ok(pxf_show("still", &first, PXF_SHOW_SURFACE));
    pxf_image before = pxf_test_grab("still"), from, to;
    assert_ok(pxf_show("still", &next, PXF_SHOW_SURFACE));
    pxf_image after = pxf_test_grab("still");
    assert_ok(pxf_view_crop(&before, 0, 0, 90, 128, &from));
    assert_ok(pxf_view_crop(&after, 0, 0, 90, 128, &to));
    assert_same_picture(&from, &to);
    assert_true(pxf_test_differing(&before, &after, 5) > 0.2);

    /* Another scene altogether is framed anew. */
    for (int i = 0; i < 256 * 128; i++)
        *(float *)pxf_image_at(&next, i % 256, i / 256, 0, 0) *= 1000;
    assert_ok(pxf_show("still", &next, PXF_SHOW_SURFACE));
    check_like_screenshot("still", &next, (pxf_show_params){.mode = PXF_SHOW_SURFACE});
    pxf_image *images[] = {&first, &next, &before, &after};
    for (size_t i = 0; i < COUNT_OF(images); i++)
        pxf_image_free(images[i]);
}

static void keys_arrive_in_order(void **state)
{
    (void)state;
    const int expected[] = {'a',           'Q',           ' ',           PXF_KEY_LEFT,
                            PXF_KEY_RIGHT, PXF_KEY_ENTER, PXF_KEY_ESCAPE};
    assert_ok(pxf_window_open("keys", NULL));
    assert_int_equal(pxf_wait(5), PXF_KEY_NONE);
    pxf_test_xdotool("mousemove 9 9 key a Q space Left Right Return Escape");
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(pxf_wait(0), expected[i]);
    assert_int_equal(pxf_test_settle(), PXF_KEY_NONE);
}

/* Where a triangle's edge passes through a pixel's centre, a window and a file may differ. */
static void check_saved(const char *path, const pxf_image *expected, double share)
{
    pxf_image saved;
    assert_ok(pxf_load(path, NULL, &saved));
    assert_near(pxf_test_differing(&saved, expected, share > 0), 0, share);
    assert_int_equal(unlink(path), 0);
    pxf_image_free(&saved);
}

static void the_view_is_saved_under_a_free_name(void **state)
{
    (void)state;
    char folder[] = "/tmp/pixfuse-view-XXXXXX", *home = getcwd(NULL, 0);
    assert_int_equal(chdir(mkdtemp(folder)), 0);
    pxf_image image = pxf_test_pattern(300, 200);
    assert_ok(pxf_show("save", &image, PXF_SHOW_AUTO));
    pxf_test_xdotool("mousemove 100 60 key s key ctrl+s");
    assert_int_equal(pxf_test_settle(), 's');
    assert_contains(pxf_test_title("save"), "saved pixfuse-001.png");

    pxf_test_xdotool(DOUBLE_ZOOM " click 4");
    pxf_test_xdotool("key ctrl+s");
    assert_int_equal(pxf_test_settle(), PXF_KEY_NONE);
    pxf_image zoomed = pxf_test_grab("save");
    assert_true(pxf_test_differing(&zoomed, &image, 0) > 0.9);
    check_saved("pixfuse-001.png", &image, 0);
    check_saved("pixfuse-002.png", &zoomed, 0);

    pxf_image depths = pxf_test_depths(300, 200, ramp_with_a_wall);
    assert_ok(pxf_show("save", &depths, PXF_SHOW_SURFACE));
    pxf_test_xdotool("key ctrl+s");
    pxf_test_settle();
    pxf_image surface = pxf_test_grab("save");
    check_saved("pixfuse-001.png", &surface, 0.002);
    pxf_image_free(&surface);
    pxf_image_free(&depths);

    assert_int_equal(rmdir(folder), 0);
    pxf_test_xdotool("key ctrl+s");
    pxf_test_settle();
    assert_contains(pxf_test_title("save"), "not saved: pixfuse-001.png");
    assert_int_equal(chdir(home), 0);
    free(home);
    pxf_image_free(&zoomed);
    pxf_image_free(&image);
}

static void closing_a_window_ends_nothing_else(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(300, 200);
    assert_ok(pxf_show("kept", &image, PXF_SHOW_AUTO));
    assert_ok(pxf_show("closed", &image, PXF_SHOW_GRAY));
    pxf_test_ask_to_close("closed");
    assert_int_equal(pxf_wait(0), PXF_KEY_CLOSED);
    assert_false(pxf_window_is_open("closed"));
    assert_int_equal(pxf_test_find_window("closed"), 0);
    pxf_test_settle();
    check_window("kept", &image);

    pxf_test_ask_to_close("kept");
    assert_int_equal(pxf_wait(0), PXF_KEY_CLOSED);
    assert_int_equal(pxf_wait(0), PXF_KEY_NONE);
    assert_ok(pxf_show("closed", &image, PXF_SHOW_AUTO));
    assert_true(pxf_window_is_open("closed"));
    check_window("closed", &image);
    pxf_image_free(&image);
}

static void *show_and_give_error(void *image)
{
    return pxf_show("second", image, PXF_SHOW_AUTO) ? strdup(pxf_last_error()) : NULL;
}

static void a_second_thread_is_refused(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(300, 200);
    assert_ok(pxf_show("first", &image, PXF_SHOW_AUTO));
    pthread_t thread;
    void *error = NULL;
    assert_int_equal(pthread_create(&thread, NULL, show_and_give_error, &image), 0);
    pthread_join(thread, &error);
    assert_non_null(error);
    assert_contains(error, "GLFW wants all calls on the main thread");
    assert_false(pxf_window_is_open("second"));
    free(error);
    pxf_image_free(&image);
}

static void every_pixel_past_the_texture_limit_can_be_reached(void **state)
{
    (void)state;
    pxf_image image = pxf_test_pattern(900 * 64, 16);
    assert_ok(pxf_show_with("long", &image, &(pxf_show_params){.width = 900, .height = 41}));
    pxf_test_xdotool("mousemove 700 20 click --repeat 28 --delay 1 4");
    pxf_test_settle();

    /* That is 128 times as large: two pixels to a sample, about the middle of column 700. */
    pxf_image seen = pxf_test_grab("long");
    for (int x = 1; x < 900; x += 2)
        assert_pixel(&seen, x, 21, pxf_test_pixel(&image, 700 * 64 + 32 + (x - 701) / 2, 8), 0);
    assert_contains(title_at("long", 701, 21), "(44832, 8) = 32 8 19");

    assert_ok(pxf_show("fitted", &image, PXF_SHOW_AUTO));
    pxf_image_free(&seen);
    seen = pxf_test_grab("fitted");
    assert_in_range(seen.width, SCREEN_WIDTH / 2, SCREEN_WIDTH);
    assert_false(pxf_test_is_background(&seen, seen.width / 2, seen.height / 2));
    pxf_image_free(&seen);
    pxf_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(several_windows_are_updated_by_name),
        DESKTOP_TEST(a_window_shows_from_every_device),
        DESKTOP_TEST(a_window_made_first_keeps_its_mode),
        DESKTOP_TEST(the_wheel_zooms_a_drag_pans_and_r_resets),
        DESKTOP_TEST(a_resized_window_fits_the_picture_again),
        DESKTOP_TEST(the_title_has_the_values_under_the_cursor),
        DESKTOP_TEST(a_drag_orbits_a_surface),
        DESKTOP_TEST(the_title_follows_the_cursor_over_a_surface),
        DESKTOP_TEST(a_surface_holds_still_while_things_move_in_it),
        DESKTOP_TEST(keys_arrive_in_order),
        DESKTOP_TEST(the_view_is_saved_under_a_free_name),
        DESKTOP_TEST(closing_a_window_ends_nothing_else),
        DESKTOP_TEST(a_second_thread_is_refused),
        DESKTOP_TEST(every_pixel_past_the_texture_limit_can_be_reached),
    };
    alarm(300); /* a key that never comes would be waited for without end */
    return cmocka_run_group_tests(tests, pxf_test_start_desktop, NULL);
}
