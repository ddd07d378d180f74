/* Every format, type and channel count, from random layouts on each device and back to it. */
#include <pthread.h>
#include <stdlib.h>

#include "io/files.h"
#include "support/devices.h"

static bool holds(pxf_format format, pxf_shape shape)
{
    bool grey_or_rgb = shape.channels % 2 == 1, byte = shape.type <= PXF_U8;
    shape.type = shape.type == PXF_BF16 ? PXF_F32 : shape.type;
    if (shape.channels > PXF_FEW_CHANNELS && format != PXF_EXR)
        return format == PXF_NPY || format == PXF_TIFF;
    if (format == PXF_NPY || shape.batch > 1)
        return format == PXF_NPY || format == PXF_TIFF;
    switch (format) {
    case PXF_PNG:
        return byte || shape.type == PXF_U16;
    case PXF_EXR:
        return shape.type == PXF_U32 || shape.type == PXF_F16 || shape.type == PXF_F32;
    case PXF_JPEG:
        return grey_or_rgb && byte;
    case PXF_PFM:
        return grey_or_rgb && shape.type == PXF_F32;
    case PXF_PNM:
        return grey_or_rgb && (byte || shape.type == PXF_U16);
    default:
        return true;
    }
}

static void check_loaded(pxf_device *device, pxf_format format, encoded file,
                         const pxf_test_image *saved)
{
    pxf_image loaded, host;
    assert_ok(pxf_load_memory(file.data, file.size, &(pxf_load_params){.device = device}, &loaded));
    assert_true(pxf_test_is_cpu(device) || loaded.device == device);
    assert_ok(pxf_image_download(&loaded, NULL, &host));

    pxf_shape wanted = pxf_image_shape(&saved->image), shape = pxf_image_shape(&host);
    bool whitened = wanted.type == PXF_BOOL && format != PXF_NPY;
    wanted.type = whitened ? PXF_U8 : wanted.type == PXF_BF16 ? PXF_F32 : wanted.type;
    assert_memory_equal(&shape, &wanted, sizeof shape);
    for (int64_t i = 0; i < pxf_test_sample_count(&host); i++)
        assert_near(pxf_test_load(host.type, pxf_test_sample_at(&host, i)),
                    pxf_test_get(saved, i) * (whitened ? 255 : 1), format == PXF_JPEG ? 6 : 0);
    pxf_image_free(&loaded);
    pxf_image_free(&host);
}

static void round_trip(pxf_device *device, pxf_format format, pxf_shape shape,
                       pxf_test_random *random)
{
    pxf_test_context("%s, %d channels of %s", pxf_format_name(format), shape.channels,
                     pxf_type_name(shape.type));
    pxf_test_layout layout = pxf_test_random_layout(random);
    pxf_test_image image = pxf_test_image_create(device, shape, &layout);
    for (int64_t i = 0; i < pxf_test_sample_count(&image.host); i++)
        pxf_test_set(&image, i, pxf_test_wild_sample(random, shape.type));
    pxf_test_image_push(&image);

    encoded file;
    pxf_save_params params = {.format = format, .quality = 100};
    pxf_status status = pxf_save_memory(&image.image, &params, &file.data, &file.size);
    if (holds(format, shape)) {
        assert_ok(status);
        check_loaded(device, format, file, &image);
    } else {
        assert_int_equal(status, PXF_INVALID);
        assert_contains(pxf_last_error(), "hold");
        assert_null(file.data);
    }
    free(file.data);
    pxf_test_image_destroy(&image);
}

static void what_is_written_reads_back(void **state)
{
    static const int32_t channels[] = {1, 2, 3, 4, 5, 34};
    pxf_test_random random = pxf_test_random_start();
    for (pxf_format format = 0; (format = next_format(format));)
        for (pxf_type type = PXF_BOOL; type <= PXF_LAST_TYPE; type++)
            for (int32_t i = 0; i < 12; i++) {
                pxf_shape shape = {type, pxf_test_between(&random, 1, 19),
                                   pxf_test_between(&random, 1, 19), channels[i % 6], 1 + i / 6};
                round_trip(*state, format, shape, &random);
            }
}

static void layers_hold_four_channels_each_on_the_device(void **state)
{
    float samples[2][6] = {{0, 1, 2, 3, 4, 5}, {6, 7, 8, 9, 10, 257}};
    pxf_image image = pxf_image_wrap(NULL, samples, (pxf_shape){PXF_F32, 2, 1, 6, 1}, NULL), host;
    encoded file;
    assert_ok(
        pxf_save_memory(&image, &(pxf_save_params){.format = PXF_NPY}, &file.data, &file.size));
    pxf_file *opened;
    pxf_layers layers;
    pxf_load_params params = {.type = PXF_BF16, .device = *state};
    assert_ok(pxf_file_open_memory(file.data, file.size, NULL, NULL, &opened));
    assert_ok(pxf_file_read_layers(opened, &params, &layers));
    pxf_file_close(&opened);
    free(file.data);

    assert_int_equal(layers.image_count, 2);
    assert_int_equal(layers.channel_count, 6);
    assert_string_equal(layers.names[5], "5");
    assert_true(pxf_test_is_cpu(*state) || layers.images[1].device == *state);
    assert_ok(pxf_image_download(&layers.images[1], NULL, &host));
    assert_int_equal(host.type, PXF_BF16);
    assert_int_equal(pxf_test_sample_count(&host), 4);
    const double wanted[] = {4, 5, 10, 256};
    for (int i = 0; i < 4; i++)
        assert_near(pxf_test_load(host.type, pxf_test_sample_at(&host, i)), wanted[i], 0);
    pxf_image_free(&host);
    pxf_layers_free(&layers);
}

typedef struct loader {
    pthread_t thread;
    encoded file;
    pxf_image wanted;
    bool right;
} loader;

static void *load_often(void *user)
{
    loader *self = user;
    self->right = true;
    for (int i = 0; i < 5; i++) {
        pxf_image image;
        self->right &= pxf_load_memory(self->file.data, self->file.size / 2, NULL, &image) &&
                       strstr(pxf_last_error(), "cut off");
        self->right &= !pxf_load_memory(self->file.data, self->file.size, NULL, &image) &&
                       same_images(&image, &self->wanted);
        pxf_image_free(&image);
    }
    return NULL;
}

static void threads_get_their_own_images_and_errors(void **state)
{
    (void)state;
    for (pxf_format format = 0; (format = next_format(format));) {
        loader loaders[4];
        for (int32_t i = 0; i < 4; i++) {
            loader *each = &loaders[i];
            each->file = file_of(format, 50 + i, 70);
            assert_ok(pxf_load_memory(each->file.data, each->file.size, NULL, &each->wanted));
            assert_int_equal(pthread_create(&each->thread, NULL, load_often, each), 0);
        }
        for (int32_t i = 0; i < 4; i++) {
            pthread_join(loaders[i].thread, NULL);
            assert_true(loaders[i].right);
            free(loaders[i].file.data);
            pxf_image_free(&loaders[i].wanted);
        }
    }
}

static void check_on_threads_and_without_them(pxf_format format)
{
    if (!pxf_format_available(format)) {
        print_message("skipped: this build has no %s\n", pxf_format_name(format));
        skip();
    }
    pxf_image wanted = noise_for(format, 600, 300), image;
    encoded file = file_of(format, 600, 300), alone;
    pxf_load_params params = {.threads = 3};
    assert_ok(pxf_load_memory(file.data, file.size, &params, &image));
    assert_true(same_images(&image, &wanted));
    pxf_image_free(&image);

    pthread_attr_t usual, impossible;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, SIZE_MAX / 4); /* so that no thread can start */
    assert_int_equal(pthread_setattr_default_np(&impossible), 0);
    pxf_status status = pxf_load_memory(file.data, file.size, &params, &image);
    pxf_status saved =
        pxf_save_memory(&wanted, &(pxf_save_params){.format = format}, &alone.data, &alone.size);
    pthread_setattr_default_np(&usual);
    assert_ok(status);
    assert_ok(saved);
    assert_int_equal(alone.size, file.size);
    assert_memory_equal(alone.data, file.data, file.size);
    assert_true(same_images(&image, &wanted));
    pxf_image_free(&image);
    pxf_image_free(&wanted);
    free(file.data);
    free(alone.data);
}

static void an_exr_is_the_same_on_threads_and_without_them(void **state)
{
    (void)state;
    check_on_threads_and_without_them(PXF_EXR);
}

static void a_tiff_is_the_same_on_threads_and_without_them(void **state)
{
    (void)state;
    check_on_threads_and_without_them(PXF_TIFF);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(layers_hold_four_channels_each_on_the_device),
        cmocka_unit_test(threads_get_their_own_images_and_errors),
        cmocka_unit_test(an_exr_is_the_same_on_threads_and_without_them),
        cmocka_unit_test(a_tiff_is_the_same_on_threads_and_without_them),
    };
    return RUN_ON_DEVICES(tests);
}
