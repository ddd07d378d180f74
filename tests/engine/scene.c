#include "engine/scene.h"

#include <inttypes.h>
#include <string.h>

bool pxf_scene_tries(const pxf_device *device, pxf_type type, pxf_type usual)
{
    pxf_test_context("type %s", pxf_type_name(type));
    return (type == usual || pxf_test_is_thorough(device)) && pxf_test_in_shard(type);
}

pxf_scene pxf_scene_open(pxf_device *device)
{
    return (pxf_scene){.device = device, .p = pxf_pipeline_create(device)};
}

void pxf_scene_close(pxf_scene *scene)
{
    pxf_pipeline_destroy(&scene->p);
    for (size_t i = 0; i < scene->image_count; i++) {
        assert_true(pxf_test_image_pull(&scene->images[i]));
        pxf_test_image_destroy(&scene->images[i]);
    }
    scene->image_count = 0;
}

pxf_test_image *pxf_scene_blank(pxf_scene *scene, pxf_shape shape, const pxf_test_layout *layout)
{
    assert_true(scene->image_count < COUNT_OF(scene->images));
    scene->images[scene->image_count] = pxf_test_image_create(scene->device, shape, layout);
    return &scene->images[scene->image_count++];
}

pxf_test_image *pxf_scene_image(pxf_scene *scene, pxf_shape shape, pxf_numbers samples)
{
    pxf_test_image *image = pxf_scene_blank(scene, shape, NULL);
    size_t count = (size_t)pxf_test_sample_count(&image->host);
    size_t size = pxf_type_size(shape.type);
    char *bytes = pxf_test_sample_at(&image->host, 0);
    assert_true(samples.count <= count);
    for (size_t i = 0; i < samples.count; i++)
        pxf_test_set(image, (int64_t)i, samples.items[i]);
    for (size_t done = samples.count; done < count; done *= 2)
        memcpy(bytes + done * size, bytes, (done < count - done ? done : count - done) * size);
    pxf_test_image_push(image);
    return image;
}

pxf_value pxf_scene_input(pxf_scene *scene, pxf_shape shape, pxf_numbers samples)
{
    return pxf_input(scene->p, &pxf_scene_image(scene, shape, samples)->image);
}

pxf_value pxf_scene_list(pxf_scene *scene, pxf_type type, int32_t columns, pxf_numbers numbers)
{
    size_t size = pxf_type_size(type);
    char *bytes = pxf_test_alloc(numbers.count, size);
    for (size_t i = 0; i < numbers.count; i++)
        pxf_test_store(type, bytes + i * size, numbers.items[i]);
    pxf_list list = {
        .data = bytes, .type = type, .rows = (int32_t)numbers.count / columns, .columns = columns};
    pxf_value value = pxf_input_list(scene->p, &list);
    free(bytes);
    return value;
}

pxf_test_image *pxf_scene_output(pxf_scene *scene, pxf_value value)
{
    pxf_value_info info;
    assert_ok(pxf_describe(value, &info));
    pxf_test_image *image = pxf_scene_blank(scene, info.shape, NULL);
    pxf_output(value, &image->image);
    return image;
}

pxf_type pxf_scene_type(pxf_value value)
{
    pxf_value_info info;
    assert_ok(pxf_describe(value, &info));
    return info.shape.type;
}

void pxf_scene_check_result(pxf_value value, pxf_numbers expected, long double tolerance,
                            const char *file, int line)
{
    pxf_value_info info;
    double actual[64];
    pxf_test_check_ok(pxf_describe(value, &info), "pxf_describe", file, line);
    pxf_test_check_near(info.entries * info.shape.channels * info.shape.batch, expected.count, 0,
                        "the number of results", file, line);
    pxf_test_check_ok(pxf_read(value, NULL, actual, COUNT_OF(actual)), "pxf_read", file, line);
    for (size_t i = 0; i < expected.count; i++)
        if (!pxf_test_is_near(actual[i], expected.items[i], tolerance))
            pxf_test_fail(file, line, "result %zu is %.17g, not %.20Lg", i, actual[i],
                          expected.items[i]);
}

void pxf_scene_check_samples(const pxf_test_image *image, pxf_numbers expected,
                             long double tolerance, const char *file, int line)
{
    int64_t count = pxf_test_sample_count(&image->host);
    if (!pxf_test_image_pull(image))
        pxf_test_fail(file, line, "bytes outside the image were written");
    for (int64_t i = 0; i < count; i++) {
        long double wanted = expected.items[(size_t)i % expected.count];
        if (!pxf_test_is_near(pxf_test_get(image, i), wanted, tolerance))
            pxf_test_fail(file, line, "sample %" PRId64 " is %.20Lg, not %.20Lg", i,
                          pxf_test_get(image, i), wanted);
    }
}

void pxf_scene_check_failure(pxf_status status, pxf_status expected, const char *const *words,
                             const char *file, int line)
{
    if (status != expected)
        pxf_test_fail(file, line, "the status is %d, not %d: %s", status, expected,
                      status == PXF_OK ? "no failure" : pxf_last_error());
    for (; *words; words++)
        pxf_test_check_contains(pxf_last_error(), *words, file, line);
}
