/* The formats that a library decodes, for what pixfuse parses itself around it: EXIF, the chunks of
 * a PNG, the segments of a JPEG, the tags of a TIFF, the checks of an EXR, and most of a GIF, a BMP
 * or an HDR. Some of that runs only when a file is written over, so each input is written over. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "io/handmade.h"

enum { MAX_BYTES = 1 << 16, MAX_PARTS = 3 };

static char path[] = "/dev/shm/pixfuse-fuzz-XXXXXX"; /* a save waits for a real disk */

static void remove_file(void)
{
    unlink(path);
}

static void seed(pxf_format format, encoded file)
{
    (void)format;
    pxf_fuzz_seed(file.data, file.size);
}

void pxf_fuzz_start(void)
{
    assert_int_equal(close(mkstemp(path)), 0);
    atexit(remove_file);
    pxf_test_each_handmade(seed);
}

/* Tells whether a call succeeded. If not, its message must name the file. */
static bool passed(pxf_status status, const char *name)
{
    if (status != PXF_BAD_FILE && status != PXF_TOO_LARGE && status != PXF_INVALID)
        assert_ok(status);
    else
        assert_contains(pxf_last_error(), name);
    return status == PXF_OK;
}

/* The image is the one that the header promised. */
static void check_described(const pxf_image *image, const pxf_part *part)
{
    pxf_shape shape = pxf_image_shape(image);
    assert_memory_equal(&shape, &part->shape, sizeof shape);
    assert_ok(pxf_image_check(image));
    assert_int_equal(image->meta.alpha, part->meta.alpha);
    assert_int_equal(image->meta.white, part->meta.white);
    assert_int_equal(image->meta.profile_size, part->meta.profile_size);
    assert_memory_equal(image->meta.profile, part->meta.profile, part->meta.profile_size);
}

static void read_part(pxf_file *file, size_t index)
{
    const pxf_part *part = &pxf_file_describe(file)->parts[index];
    pxf_load_params params = {.part = index ? NULL : "0", .part_index = index};
    pxf_image image;
    if (passed(pxf_file_read(file, &params, &image), "input: "))
        check_described(&image, part);
    pxf_image_free(&image);

    pxf_layers layers;
    params.level = part->level_count - 1;
    if (passed(pxf_file_read_layers(file, &params, &layers), "input: "))
        assert_int_equal(layers.channel_count, part->channel_count);
    pxf_layers_free(&layers);
}

/* Either the save is refused, or the new file loads, and has the image unless it is a JPEG. */
static void write_over(encoded old, pxf_format format, const pxf_image *image, bool raw)
{
    FILE *stream = fopen(path, "wb");
    assert_int_equal(fwrite(old.data, 1, old.size, stream), old.size);
    assert_int_equal(fclose(stream), 0);
    if (!passed(pxf_save(path, image, &(pxf_save_params){.format = format, .raw = raw}), path))
        return;
    pxf_image again;
    assert_ok(pxf_load(path, &(pxf_load_params){.raw = raw}, &again));
    assert_true(format == PXF_JPEG || same_images(image, &again));
    pxf_image_free(&again);
}

static void check_file(encoded input, bool raw)
{
    pxf_load_params params = {.raw = raw, .max_bytes = MAX_BYTES, .threads = 1};
    pxf_file *file;
    if (!passed(pxf_file_open_memory(input.data, input.size, "input", &params, &file), "input: "))
        return;
    const pxf_file_info *info = pxf_file_describe(file);
    /* Backwards, so that an animation has to start again. */
    for (size_t i = info->part_count < MAX_PARTS ? info->part_count : MAX_PARTS; i-- > 0;)
        read_part(file, i);
    pxf_image image;
    if (passed(pxf_file_read(file, NULL, &image), "input: "))
        write_over(input, info->format, &image, raw);
    pxf_image_free(&image);
    pxf_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    encoded input = {memcpy(pxf_test_alloc(size, 1), data, size), size};
    check_file(input, false);
    /* Hardly any change to a PNG would get past its checksums. */
    if (size > 4 && memcmp(data, "\x89PNG", 4) == 0) {
        pxf_test_mend_png(input.data, size);
        check_file(input, false);
    }
    check_file(input, true);
    free(input.data);
    return 0;
}
