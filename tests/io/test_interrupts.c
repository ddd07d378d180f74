/* A load or a save is interrupted at each poll in turn. No codec may take that for damage, or pass
 * over it, and the file that was there stays as it was. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* The file stays open from one try to the next. */
static void read_again(const char *path)
{
    pxf_file *file;
    pxf_image image = {0};
    assert_ok(pxf_file_open(path, NULL, &file));
    for (int64_t nth = 1; !image.data; nth++) {
        arm(nth);
        pxf_status status = pxf_file_read(file, &(pxf_load_params){.part = "0"}, &image);
        if (!disarm(status))
            assert_ok(status);
    }
    pxf_image_free(&image);
    pxf_file_close(&file);
}

static void load_and_write_over(pxf_format format, encoded file)
{
    char folder[] = "/tmp/pixfuse-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/a.%s", folder, pxf_format_name(format));
    assert_ok(pxf_save_bytes(path, file.data, file.size));
    read_again(path);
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

/* A comment makes the file longer than the reader's buffer, so that the frame is read again. */
static void a_long_gif_is_read_again(void **state)
{
    enum { BLOCKS = 64, BLOCK_SIZE = 256 };
    static const char start[] = "GIF89a\1\0\1\0\x80\0\0RGBrgb"    /* one pixel, and two colours */
                                ",\0\0\0\0\1\0\1\0\0\2\2\x44\1\0" /* the frame */
                                "!\xfe";                          /* a comment */
    static char bytes[sizeof start - 1 + (size_t)BLOCKS * BLOCK_SIZE + 2];
    (void)state;
    if (!pxf_format_available(PXF_GIF))
        pxf_test_missing("this build does not read GIF");
    memset(bytes, BLOCK_SIZE - 1, sizeof bytes); /* each block starts with its length */
    memcpy(bytes, start, sizeof start - 1);
    bytes[sizeof bytes - 2] = 0;
    bytes[sizeof bytes - 1] = ';';
    char path[] = "/tmp/pixfuse-test-XXXXXX";
    close(mkstemp(path));
    assert_ok(pxf_save_bytes(path, bytes, sizeof bytes));
    read_again(path);
    unlink(path);
}

/* No signal arrives here to wake a write that blocks. */
static void a_save_to_a_full_pipe(void **state)
{
    (void)state;
    static char bytes[1 << 20];
    char path[32];
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    arm(5);
    assert_true(disarm(pxf_save_bytes(path, bytes, sizeof bytes)));
    close(ends[0]);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_at_every_poll),
                                       cmocka_unit_test(a_long_gif_is_read_again),
                                       cmocka_unit_test(a_save_to_a_full_pipe)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
