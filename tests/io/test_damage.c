/* Files cut at many lengths, and with a byte changed. Each copy is in a block of its exact size,
 * so that the address sanitizer sees a read past it. $PIXFUSE_TEST_DAMAGE sets the number of tries
 * for each sample file. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/handmade.h"
#include "support/data.h"

static const pxf_load_params first_part = {.part = "0", .max_bytes = 1 << 26};

static pxf_status load_damaged(encoded file, size_t length, size_t at, uint8_t bits, pxf_image *out)
{
    uint8_t *copy = pxf_test_alloc(length, 1);
    memcpy(copy, file.data, length);
    copy[at] ^= bits;
    pxf_status status = pxf_load_memory(copy, length, &first_part, out);
    free(copy);
    if (status != PXF_OK) {
        assert_null(out->data);
        assert_contains(pxf_last_error(), "(memory): ");
    }
    return status;
}

/* A file may end in padding, without which it is still whole. */
static void check_cut(encoded file, size_t length, const pxf_image *whole, bool padded)
{
    pxf_image image;
    pxf_status status = load_damaged(file, length, 0, 0, &image);
    if (status != PXF_OK)
        assert_contains(pxf_last_error(), "cut off");
    else if (!padded || !same_images(&image, whole))
        FAIL("%zu of %zu bytes gave an image", length, file.size);
    pxf_image_free(&image);
}

/* Only PNG has a checksum on every byte; in the others, a changed sample is a valid file. */
static void check_change(encoded file, size_t at, uint8_t bits, const pxf_image *whole)
{
    pxf_image image;
    pxf_status status = load_damaged(file, file.size, at, bits, &image);
    if (status == PXF_OK && memcmp(file.data, "\x89PNG", 4) == 0 && !same_images(&image, whole))
        FAIL("a change to byte %zu gave another image", at);
    if (status != PXF_OK && status != PXF_BAD_FILE && status != PXF_TOO_LARGE)
        FAIL("a change to byte %zu gave: %s", at, pxf_last_error());
    pxf_image_free(&image);
}

static void our_files_at_every_byte(void **state)
{
    (void)state;
    for (pxf_format format = 0; (format = next_format(format));) {
        encoded file = file_of(format, 7, 18);
        pxf_image whole;
        assert_ok(pxf_load_memory(file.data, file.size, NULL, &whole));
        for (size_t at = 0; at < file.size; at++) {
            pxf_test_context("%s, byte %zu", pxf_format_name(format), at);
            if (at > 0) /* a JPEG is whole without its end marker */
                check_cut(file, at, &whole, format == PXF_JPEG && at + 4 > file.size);
            check_change(file, at, 1 << at % 8, &whole);
            check_change(file, at, 0xff, &whole);
        }
        pxf_image_free(&whole);
        free(file.data);
    }
}

/* A count or a size of 0 is what a parser most often forgets. */
static void zero_each_byte(pxf_format format, encoded file)
{
    (void)format;
    pxf_image image;
    assert_ok(pxf_load_memory(file.data, file.size, &first_part, &image));
    for (size_t at = 0; at < file.size; at++) {
        uint8_t byte = ((uint8_t *)file.data)[at];
        pxf_image_free(&image);
        pxf_status status = byte ? load_damaged(file, file.size, at, byte, &image) : PXF_OK;
        if (status != PXF_OK && status != PXF_BAD_FILE && status != PXF_TOO_LARGE)
            FAIL("a zero in byte %zu gave: %s", at, pxf_last_error());
    }
    pxf_image_free(&image);
}

static void handmade_files_with_a_byte_of_zero(void **state)
{
    (void)state;
    pxf_test_each_handmade(zero_each_byte);
}

/* A number claims the bytes of the next attribute too, which hides the size that that one claims.
 */
static void an_exr_attribute_cannot_hide_another(void **state)
{
    (void)state;
    if (!pxf_format_available(PXF_EXR))
        skip();
    static const char bytes[] = "v/1\1\2\0\0\0"
                                "a\0int\0\x11\0\0\0\0\0\0\0"
                                "b\0string\0\0\0\0\x70";
    pxf_image image;
    assert_int_equal(pxf_load_memory(bytes, sizeof bytes, NULL, &image), PXF_BAD_FILE);
    assert_null(strstr(pxf_last_error(), "cut off")); /* as it is, after 2 GB are taken for it */
}

/* The last part gets another type, and a channel with a sample in every 0 pixels. */
static void change_the_type_of_a_part(pxf_format format, encoded file)
{
    char *channel = memmem(file.data, file.size, "left.B", 7), *end = (char *)file.data + file.size;
    if (format != PXF_EXR || !channel)
        return;
    channel[sizeof "left.B" + 8] = 0;
    *(char *)memmem(channel, end - channel, "scanlineimage", 13) = 'x';
    pxf_image image;
    assert_int_not_equal(
        pxf_load_memory(file.data, file.size, &(pxf_load_params){.part = "1"}, &image), PXF_OK);
    assert_int_equal(pxf_load_memory(file.data, file.size, &first_part, &image), PXF_BAD_FILE);
    assert_contains(pxf_last_error(), "unknown type");
}

static void an_exr_part_of_an_unknown_type_is_refused(void **state)
{
    (void)state;
    pxf_test_each_handmade(change_the_type_of_a_part);
}

static encoded read_file(const char *path)
{
    FILE *stream = fopen(path, "rb");
    if (!stream || fseek(stream, 0, SEEK_END) != 0)
        FAIL("cannot read %s", path);
    encoded file = {.size = ftell(stream)};
    file.data = pxf_test_alloc(file.size, 1);
    rewind(stream);
    assert_int_equal(fread(file.data, 1, file.size, stream), file.size);
    fclose(stream);
    return file;
}

static void damage_sample(const char *path, pxf_test_random *random)
{
    encoded file = read_file(path);
    pxf_image whole;
    assert_ok(pxf_load_memory(file.data, file.size, &first_part, &whole));
    int32_t last = (int32_t)file.size - 1;
    for (uint64_t i = pxf_test_setting("PIXFUSE_TEST_DAMAGE", 4); i > 0; i--) {
        size_t length = pxf_test_between(random, 1, last);
        size_t at = pxf_test_between(random, 0, i % 2 && last > 600 ? 600 : last); /* headers */
        uint8_t bits = pxf_test_between(random, 1, 255);
        pxf_test_context("%s, cut to %zu bytes, or byte %zu ^ %d", path, length, at, bits);
        check_cut(file, length, &whole, true);
        check_change(file, at, bits, &whole);
    }
    pxf_image_free(&whole);
    free(file.data);
}

static void sample_files_at_random_bytes(void **state)
{
    (void)state;
    pxf_test_random random = pxf_test_random_start();
    glob_t found;
    assert_int_equal(glob(pxf_test_data_path("*/*"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (pxf_format_available(pxf_format_from_path(found.gl_pathv[i])))
            damage_sample(found.gl_pathv[i], &random);
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_files_at_every_byte),
        cmocka_unit_test(handmade_files_with_a_byte_of_zero),
        cmocka_unit_test(an_exr_attribute_cannot_hide_another),
        cmocka_unit_test(an_exr_part_of_an_unknown_type_is_refused),
        cmocka_unit_test(sample_files_at_random_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
