/* A window that is updated for hours must not grow. */
#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "view/desktop.h"

typedef struct usage {
    double heap, resident; /* bytes */
    int files, threads;
} usage;

static int entries(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        FAIL("cannot read %s", path);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static usage measure(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file))
        FAIL("cannot read /proc/self/statm");
    fclose(file);
    struct mallinfo2 heap = mallinfo2();
    return (usage){(double)(heap.uordblks + heap.hblkhd),
                   strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE),
                   entries("/proc/self/fd"), entries("/proc/self/task")};
}

static void check_flat(usage before, double heap_allowance)
{
    usage after = measure();
    print_message("the heap grew by %.0f bytes, and resident memory by %.0f\n",
                  after.heap - before.heap, after.resident - before.resident);
    assert_true(after.heap - before.heap < heap_allowance);
#ifndef __SANITIZE_ADDRESS__ /* which holds on to freed memory */
    assert_true(after.resident - before.resident < 4e6);
#endif
    assert_int_equal(after.files, before.files);
    assert_int_equal(after.threads, before.threads);
}

static double depth(int x, int y)
{
    return 2 + 0.01 * (x + y);
}

/* Changes the size, type, mode and title as it goes, with the cursor over the window. */
static void update(int count)
{
    pxf_image images[] = {pxf_test_pattern(32, 24), pxf_test_depths(16, 12, depth),
                          pxf_test_pattern(80, 60)};
    for (int i = 0; i < count; i++) {
        char caption[32];
        snprintf(caption, sizeof caption, "frame %d", i);
        pxf_show_params params = {.mode = i % 10 == 9 ? PXF_SHOW_SURFACE : PXF_SHOW_AUTO,
                                  .width = 32,
                                  .height = 24,
                                  .caption = caption};
        assert_ok(pxf_show_with("long run", &images[i % 10 > 7 ? 1 : i / 10 % 3], &params));
        if (i % 10 == 0)
            pxf_wait(1);
    }
    for (size_t i = 0; i < COUNT_OF(images); i++)
        pxf_image_free(&images[i]);
}

static void ten_thousand_updates_leave_memory_flat(void **state)
{
    (void)state;
    pxf_test_xdotool("mousemove 16 12");
    update(600);

    /* Mesa grows in a few single steps, as when its first upload buffer is full. A leak would show
     * in every stretch: the smallest block, at each update, comes to 320e3. */
    const double allowance = 150e3;
    usage before;
    int stretches = 0;
    do {
        before = measure();
        update(10000);
    } while (++stretches < 4 && measure().heap - before.heap >= allowance - 10e3);
    check_flat(before, allowance);
    assert_contains(pxf_test_title("long run"), "frame 9999 | (");
}

static void open_and_close(int count)
{
    pxf_image image = pxf_test_pattern(300, 200);
    for (int i = 0; i < count; i++) {
        assert_ok(pxf_show("brief", &image, PXF_SHOW_AUTO));
        pxf_window_close("brief");
        pxf_image picture = pxf_test_screenshot(&image, (pxf_show_params){0});
        pxf_image_free(&picture);
    }
    pxf_image_free(&image);
}

static void closed_windows_and_screenshots_give_their_memory_back(void **state)
{
    (void)state;
    open_and_close(4);
    usage before = measure();
    open_and_close(20);
    check_flat(before, 1e6); /* one frame a time would be 4.8e6 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(ten_thousand_updates_leave_memory_flat),
        DESKTOP_TEST(closed_windows_and_screenshots_give_their_memory_back),
    };
    return cmocka_run_group_tests(tests, pxf_test_start_desktop, NULL);
}
