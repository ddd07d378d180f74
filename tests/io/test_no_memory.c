/* Each allocation of a load or a save fails in turn, inside the codecs' libraries too. The
 * outcome is the right answer or PXF_NO_MEMORY, with no leak. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/handmade.h"

static _Thread_local long until_failure; /* 0 is never */
static atomic_long live_blocks;

/* A sanitizer has its own malloc, which this must not replace. */
#ifdef PXF_SANITIZED
#define CAN_FAIL false
#else
#define CAN_FAIL true

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *ptr);

static bool fails(void)
{
    if (until_failure == 0 || --until_failure > 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    return fails() ? NULL : counted(__libc_malloc(size));
}

__attribute__((visibility("default"))) void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : counted(__libc_calloc(nmemb, size));
}

__attribute__((visibility("default"))) void *realloc(void *ptr, size_t size)
{
    if (!ptr)
        return malloc(size);
    return fails() ? NULL : __libc_realloc(ptr, size);
}

__attribute__((visibility("default"))) int posix_memalign(void **memptr, size_t alignment,
                                                          size_t size)
{
    *memptr = fails() ? NULL : counted(__libc_memalign(alignment, size));
    return *memptr ? 0 : ENOMEM;
}

__attribute__((visibility("default"))) void free(void *ptr)
{
    live_blocks -= ptr != NULL;
    __libc_free(ptr);
}
#endif

static long failures;

/* Tells whether an allocation failed. Only then may the call have failed. */
static bool disarm(pxf_status status)
{
    bool failed = until_failure == 0;
    until_failure = 0;
    failures += failed;
    if (!failed || status != PXF_NO_MEMORY)
        assert_ok(status);
    return failed;
}

static void check_format(pxf_format format)
{
    pxf_image image = noise_for(format, 9, 20), wanted, loaded;
    encoded file = file_of(format, 9, 20), saved;
    assert_ok(pxf_load_memory(file.data, file.size, NULL, &wanted));
    for (long nth = 1, failed = true; failed; nth++) {
        pxf_test_context("%s, allocation %ld of a load", pxf_format_name(format), nth);
        until_failure = nth;
        pxf_status status = pxf_load_memory(file.data, file.size, NULL, &loaded);
        failed = disarm(status);
        assert_true(status == PXF_OK ? same_images(&loaded, &wanted) : !loaded.data);
        pxf_image_free(&loaded);
    }
    for (long nth = 1, failed = true; failed; nth++) {
        pxf_test_context("%s, allocation %ld of a save", pxf_format_name(format), nth);
        until_failure = nth;
        pxf_status status =
            pxf_save_memory(&image, &(pxf_save_params){.format = format}, &saved.data, &saved.size);
        failed = disarm(status);
        assert_int_equal(saved.size, status == PXF_OK ? file.size : 0);
        assert_memory_equal(saved.data, file.data, saved.size);
        free(saved.data);
    }
    pxf_image_free(&image);
    pxf_image_free(&wanted);
    free(file.data);
}

/* Through the file system, with a pick of channels and a conversion. */
static void check_paths(pxf_format format)
{
    char folder[] = "/tmp/pixfuse-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/a.%s", folder, pxf_format_name(format));
    pxf_image image = noise_for(format, 9, 20), wanted, loaded;
    for (long nth = 1, failed = true; failed; nth++) {
        pxf_test_context("%s, allocation %ld of a save", path, nth);
        unlink(path);
        until_failure = nth;
        pxf_status status = pxf_save(path, &image, NULL);
        failed = disarm(status);
        assert_int_equal(access(path, F_OK) == 0, status == PXF_OK);
    }
    pxf_load_params params = {
        .type = PXF_F64, .names = (const char *[]){"B", "R"}, .name_count = 2};
    assert_ok(pxf_load(path, &params, &wanted));
    for (long nth = 1, failed = true; failed; nth++) {
        pxf_test_context("%s, allocation %ld of a load", path, nth);
        until_failure = nth;
        pxf_status status = pxf_load(path, &params, &loaded);
        failed = disarm(status);
        assert_true(status == PXF_OK ? same_images(&loaded, &wanted) : !loaded.data);
        pxf_image_free(&loaded);
    }
    pxf_image_free(&image);
    pxf_image_free(&wanted);
    unlink(path);
    assert_int_equal(rmdir(folder), 0); /* no temporary file is left */
}

/* Over a file that has meta, with alpha to convert, pages, and nodata to become holes. */
static void check_replacing(pxf_format format)
{
    char folder[] = "/tmp/pixfuse-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/a.%s", folder, pxf_format_name(format));
    pxf_image image = noise_for(format, 8, 20), view = image, wanted, loaded;
    if (format == PXF_PNG || format == PXF_EXR || format == PXF_TIFF) {
        pxf_shape shape = {image.type, 6, 10, 4, format == PXF_TIFF ? 2 : 1};
        view = pxf_image_wrap(NULL, image.data, shape, NULL);
        view.meta.alpha = format == PXF_EXR ? PXF_ALPHA_STRAIGHT : PXF_ALPHA_PREMULTIPLIED;
    }
    view.meta.has_nodata = true;
    view.meta.pixel_aspect = 2;
    view.meta.chromaticities = (float[]){0.7F, 0.3F, 0.2F, 0.7F, 0.1F, 0.1F, 0.3F, 0.3F};
    view.meta.profile = "a profile";
    view.meta.profile_size = sizeof "a profile";
    assert_ok(pxf_save(path, &view, NULL));
    assert_ok(pxf_load(path, NULL, &wanted));
    for (long nth = 1, failed = true; failed; nth++) {
        pxf_test_context("%s, allocation %ld of a save over it and a load", path, nth);
        loaded = (pxf_image){0};
        until_failure = nth;
        pxf_status status = pxf_save(path, &view, NULL);
        if (status == PXF_OK)
            status = pxf_load(path, NULL, &loaded);
        failed = disarm(status);
        assert_true(status != PXF_OK || (same_images(&loaded, &wanted) &&
                                         loaded.meta.pixel_aspect == wanted.meta.pixel_aspect &&
                                         loaded.meta.profile_size == wanted.meta.profile_size));
        pxf_image_free(&loaded);
    }
    pxf_image_free(&image);
    pxf_image_free(&wanted);
    unlink(path);
    assert_int_equal(rmdir(folder), 0);
}

static void need_our_malloc(void)
{
    if (!CAN_FAIL) {
        print_message("skipped: a sanitizer owns malloc\n");
        skip();
    }
}

/* The last part, so that an animation plays; then every channel; and last, a save over the file. */
static pxf_status use_file(const char *path, const pxf_image *replacement, pxf_image *out)
{
    pxf_file *file;
    pxf_layers layers = {0};
    pxf_status status = pxf_file_open(path, NULL, &file);
    char last[32];
    if (status == PXF_OK) {
        snprintf(last, sizeof last, "%zu", pxf_file_describe(file)->part_count - 1);
        status = pxf_file_read_part(file, &(pxf_load_params){.part = last}, out);
    }
    if (status == PXF_OK)
        status = pxf_file_read_layers(file, &(pxf_load_params){.part = "0"}, &layers);
    pxf_layers_free(&layers);
    pxf_file_close(&file);
    return status == PXF_OK && replacement ? pxf_save(path, replacement, NULL) : status;
}

static void check_handmade(pxf_format format, encoded file)
{
    char folder[] = "/tmp/pixfuse-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/a.%s", folder, pxf_format_name(format));
    pxf_image wanted = {0}, loaded;
    assert_ok(pxf_save_bytes(path, file.data, file.size));
    assert_ok(use_file(path, NULL, &wanted));
    bool can_replace = pxf_save(path, &wanted, NULL) == PXF_OK;
    long before = live_blocks;
    pxf_status status = PXF_OK;
    for (long nth = 1, failed = true; failed; nth++) {
        if (status == PXF_OK)
            assert_ok(pxf_save_bytes(path, file.data, file.size));
        pxf_test_context("%s of %zu bytes, allocation %ld", path, file.size, nth);
        loaded = (pxf_image){0};
        until_failure = nth;
        status = use_file(path, can_replace ? &wanted : NULL, &loaded);
        failed = disarm(status);
        assert_true(!loaded.data || (same_images(&loaded, &wanted) &&
                                     loaded.meta.profile_size == wanted.meta.profile_size));
        pxf_image_free(&loaded);
    }
    if (format != PXF_EXR && format != PXF_TIFF)
        assert_near(live_blocks, before, 0);
    pxf_image_free(&wanted);
    unlink(path);
    assert_int_equal(rmdir(folder), 0);
}

static void metadata_and_the_formats_that_are_only_read(void **state)
{
    (void)state;
    need_our_malloc();
    pxf_test_each_handmade(check_handmade);
}

static void a_failed_allocation_is_a_status(void **state)
{
    (void)state;
    need_our_malloc();
    for (pxf_format format = 0; (format = next_format(format));) {
        long before = 0;
        for (int round = 0; round < 2; round++) { /* the first allocates what libraries keep */
            before = live_blocks;
            failures = 0;
            check_format(format);
            check_paths(format);
            check_replacing(format);
        }
        pxf_test_context("%s", pxf_format_name(format));
        assert_true(failures > 10); /* or the libraries are not calling our malloc */
        /* OpenEXR's constructors leak when they throw, and libtiff cannot always be closed. */
        if (format != PXF_EXR && format != PXF_TIFF)
            assert_near(live_blocks, before, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_a_status),
        cmocka_unit_test(metadata_and_the_formats_that_are_only_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
