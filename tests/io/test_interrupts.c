/* A load or a save is interrupted at each poll in turn. No codec may take that for damage, or pass
 * over it, and the file that was there stays as it was. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/handmade.h"

static int64_t polls_left;

static bool has_run_out(void *user)
{
    (void)user;
    return --polls_left == 0;
}

static void arm(int64_t nth)
{
    polls_left = nth;
    pxf_set_interrupt_check(has_run_out, NULL);
}

/* Tells whether the call was interrupted, which it must then have said. */
static bool disarm(pxf_status status)
{
    pxf_set_interrupt_check(NULL, NULL);
    assert_int_equal(status == PXF_INTERRUPTED, polls_left == 0);
    if (polls_left == 0)
        assert_contains(pxf_last_error(), ": interrupted");
    return polls_left == 0;
}

static void check_unchanged(const char *path, encoded file)
{
    char bytes[8192];
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    assert_int_equal(fread(bytes, 1, sizeof bytes, stream), file.size);
    assert_memory_equal(bytes, file.data, file.size);
    fclose(stream);
}

static void load_and_write_over(pxf_format format, encoded file)
{
    char folder[] = "/tmp/pixfuse-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/a.%s", folder, pxf_format_name(format));
    assert_ok(pxf_save_bytes(path, file.data, file.size));
    pxf_image image = {0};
    for (int64_t nth = 1; !image.data; nth++) {
        arm(nth);
        pxf_status status = pxf_load(path, &(pxf_load_params){.part = "0"}, &image);
        if (!disarm(status))
            assert_ok(status);
    }
    for (int64_t nth = 1;; nth++) {
        arm(nth);
        if (!disarm(pxf_save(path, &image, NULL)))
            break;
        check_unchanged(path, file);
    }
    pxf_image_free(&image);
    unlink(path);
    assert_int_equal(rmdir(folder), 0); /* no temporary file is left */
}

static void every_format_at_every_poll(void **state)
{
    (void)state;
    pxf_test_each_handmade(load_and_write_over);
    for (pxf_format format = PXF_TIFF; (format = next_format(format));) {
        encoded file = file_of(format, 5, 3);
        pxf_test_context("%s", pxf_format_name(format));
        load_and_write_over(format, file);
        free(file.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_at_every_poll)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
