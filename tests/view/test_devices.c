/* Showing from each device, in every type and layout. No display is needed. */
#include <dlfcn.h>
#include <math.h>

#include "support/devices.h"
#include "support/images.h"
#include "view/pixels.h"

enum { WIDTH = 13, HEIGHT = 7 };

/* The rules of docs/viewer.md, for an image's default mode. */
static long double level(const pxf_test_image *image, int64_t index)
{
    pxf_type type = image->host.type;
    long double lo = 0, hi = pxf_test_is_float(type) ? 1 : pxf_test_highest(type);
    if (image->host.channels == 1 && type != PXF_U8 && type != PXF_BOOL) {
        lo = INFINITY;
        hi = -INFINITY;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            lo = fminl(lo, pxf_test_get(image, i));
            hi = fmaxl(hi, pxf_test_get(image, i));
        }
    }
    return fminl(fmaxl((pxf_test_get(image, index) - lo) / (hi - lo), 0), 1);
}

static rgb expected_pixel(const pxf_test_image *image, int x, int y)
{
    int channels = image->host.channels, first = (y * WIDTH + x) * channels, shown[3];
    long double alpha = channels % 2 == 0 ? level(image, first + channels - 1) : 1;
    long double board = (x / 8 + y / 8) % 2 == 0 ? 0.6L : 0.4L;
    for (int c = 0; c < 3; c++) {
        long double color = level(image, first + (channels < 3 ? 0 : c));
        shown[c] = (int)roundl(255 * (color * alpha + board * (1 - alpha)));
    }
    return (rgb){shown[0], shown[1], shown[2]};
}

static void check_type(pxf_device *device, pxf_type type, int channels, pxf_test_random *random)
{
    pxf_test_context("%s with %d channels", pxf_type_name(type), channels);
    pxf_test_layout layout = pxf_test_random_layout(random);
    pxf_test_image image =
        pxf_test_image_create(device, (pxf_shape){type, WIDTH, HEIGHT, channels, 1}, &layout);
    long double given[WIDTH * HEIGHT * PXF_FEW_CHANNELS];
    long double white = pxf_test_is_float(type) ? 1 : pxf_test_highest(type);
    int count = WIDTH * HEIGHT * channels;
    for (int i = 0; i < count; i++) {
        given[i] = pxf_test_round(type, (1.2 * pxf_test_unit(random) - 0.1) * white);
        if (type == PXF_BOOL)
            given[i] = pxf_test_one_in(random, 2);
        pxf_test_set(&image, i, given[i]);
    }
    pxf_test_image_push(&image);

    image.image.meta.alpha = channels % 2 ? PXF_ALPHA_NONE : PXF_ALPHA_STRAIGHT;
    pxf_image picture = pxf_test_screenshot(&image.image, (pxf_show_params){0});
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            assert_pixel(&picture, x, y, expected_pixel(&image, x, y), channels % 2 ? 1 : 2);

    assert_true(pxf_test_image_pull(&image));
    for (int i = 0; i < count; i++)
        assert_near(pxf_test_get(&image, i), given[i], 0);
    pxf_image_free(&picture);
    pxf_test_image_destroy(&image);
}

static void every_type_and_layout_is_shown_and_left_unchanged(void **state)
{
    pxf_test_random random = pxf_test_random_start();
    for (pxf_type type = PXF_BOOL; type <= PXF_LAST_TYPE; type++)
        for (int channels = 1; channels <= PXF_FEW_CHANNELS; channels++)
            check_type(*state, type, channels, &random);
}

static double slope(int x, int y)
{
    return 2 + 0.01 * x + 0.02 * y;
}

static void work_queued_on_the_stream_is_waited_for(void **state)
{
    pxf_device *device = *state;
    pxf_stream stream;
    pxf_image host = pxf_test_depths(64, 48, slope), source, result;
    pxf_image zeros = pxf_test_blank(PXF_F32, 64, 48, 1);
    assert_ok(pxf_stream_create(device, &stream));
    assert_ok(pxf_image_upload(&host, device, stream, &source));
    assert_ok(pxf_image_upload(&zeros, device, stream, &result));

    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_output(pxf_mul(pxf_input(p, &source), pxf_int(p, 4)), &result);
    assert_ok(pxf_run(p, stream));
    pxf_image actual =
        pxf_test_screenshot(&result, (pxf_show_params){.mode = PXF_SHOW_SURFACE, .stream = stream});
    pxf_image expected = pxf_test_screenshot(&host, (pxf_show_params){.mode = PXF_SHOW_SURFACE});
    assert_false(pxf_test_is_background(&actual, 32, 24));
    assert_same_picture(&actual, &expected);

    pxf_pipeline_destroy(&p);
    pxf_image *images[] = {&host, &zeros, &source, &result, &actual, &expected};
    for (size_t i = 0; i < COUNT_OF(images); i++)
        pxf_image_free(images[i]);
    pxf_stream_destroy(device, &stream);
}

static void the_cuda_context_stays_as_it_was(void **state)
{
    (void)state;
    pxf_device *device = pxf_test_need_device(PXF_CUDA);
    int (*get_current)(void **), (*set_current)(void *);
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    *(void **)&get_current = dlsym(driver, "cuCtxGetCurrent");
    *(void **)&set_current = dlsym(driver, "cuCtxSetCurrent");

    pxf_image host = pxf_test_pattern(40, 30), image;
    assert_ok(pxf_image_upload(&host, device, NULL, &image));
    void *contexts[] = {pxf_device_context(device), NULL}, *after;
    for (size_t i = 0; i < COUNT_OF(contexts); i++) {
        assert_int_equal(set_current(contexts[i]), 0);
        pxf_image picture = pxf_test_screenshot(&image, (pxf_show_params){0});
        assert_int_equal(get_current(&after), 0);
        assert_ptr_equal(after, contexts[i]);
        assert_same_picture(&picture, &host);
        pxf_image_free(&picture);
    }
    pxf_image_free(&image);
    pxf_image_free(&host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_and_layout_is_shown_and_left_unchanged),
        cmocka_unit_test(work_queued_on_the_stream_is_waited_for),
    };
    const struct CMUnitTest cuda_tests[] = {cmocka_unit_test(the_cuda_context_stays_as_it_was)};
    return RUN_ON_DEVICES(tests) | cmocka_run_group_tests(cuda_tests, NULL, NULL);
}
