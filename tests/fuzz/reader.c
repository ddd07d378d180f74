#include "fuzz/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/files.h"

enum { PIPE_BYTES = 4096 }; /* what any pipe takes before it blocks */

void pxf_fuzz_seed_file(pxf_format format, pxf_shape shape)
{
    pxf_test_random random = {shape.type};
    pxf_image image;
    assert_ok(pxf_image_alloc(NULL, shape, NULL, &image));
    for (int64_t i = 0; i < pxf_test_sample_count(&image); i++)
        pxf_test_store(shape.type, pxf_test_sample_at(&image, i), pxf_test_between(&random, 0, 1));
    encoded file;
    assert_ok(
        pxf_save_memory(&image, &(pxf_save_params){.format = format}, &file.data, &file.size));
    pxf_fuzz_seed(file.data, file.size);
    free(file.data);
    pxf_image_free(&image);
}

static pxf_status load_from_pipe(const uint8_t *data, size_t size, const pxf_load_params *params,
                                 pxf_image *out)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], data, size), size);
    close(ends[1]);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    pxf_status status = pxf_load(path, params, out);
    close(ends[0]);
    return status;
}

static void check_round_trip(const pxf_image *image, const pxf_file_info *info)
{
    pxf_shape shape = pxf_image_shape(image);
    assert_memory_equal(&shape, &info->parts[info->part_count - 1].shape, sizeof shape);
    encoded file;
    pxf_image again;
    pxf_format format = info->format;
    if (format != PXF_NPY) /* PFMs and PGMs can follow each other */
        format = image->type == PXF_F32 ? PXF_PFM : PXF_PNM;
    assert_ok(pxf_save_memory(image, &(pxf_save_params){.format = format}, &file.data, &file.size));
    assert_ok(pxf_load_memory(file.data, file.size, NULL, &again));
    assert_true(same_images(image, &again));
    pxf_image_free(&again);
    free(file.data);
}

static void check_batch(pxf_file *file)
{
    const pxf_file_info *info = pxf_file_describe(file);
    pxf_image batch;
    pxf_status status = pxf_file_read(file, NULL, &batch);
    if (status == PXF_OK)
        assert_int_equal(batch.batch, info->part_count * info->parts[0].shape.batch);
    else if (status != PXF_BAD_FILE && status != PXF_TOO_LARGE)
        assert_ok(status);
    pxf_image_free(&batch);
}

void pxf_fuzz_check_reader(const uint8_t *data, size_t size, bool nhw)
{
    /* With no limit, only the file's own size stands between a header and an allocation. */
    pxf_load_params params = {.nhw = nhw, .max_bytes = UINT64_MAX};
    pxf_file *file;
    pxf_image image = {0};
    pxf_status status = pxf_file_open_memory(data, size, "input", &params, &file);
    if (status == PXF_OK) {
        if (pxf_file_describe(file)->part_count > 1)
            check_batch(file);
        params.part_index = pxf_file_describe(file)->part_count - 1;
        status = pxf_file_read(file, &params, &image);
    }
    if (status == PXF_OK)
        check_round_trip(&image, pxf_file_describe(file));
    else if (status == PXF_BAD_FILE || status == PXF_TOO_LARGE)
        assert_contains(pxf_last_error(), "input: ");
    else
        assert_ok(status);
    pxf_file_close(&file);

    if (size <= PIPE_BYTES) {
        pxf_image piped;
        assert_int_equal(load_from_pipe(data, size, &params, &piped), status);
        assert_true(status == PXF_OK ? same_images(&image, &piped) : !image.data && !piped.data);
        pxf_image_free(&piped);
    }
    pxf_image_free(&image);
}
