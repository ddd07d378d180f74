/* The one-call forms as a caller meets them: new arguments, outputs, mistakes and lifetimes. */
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/backend.h"
#include "direct/call.h"
#include "support/devices.h"
#include "support/images.h"
#include "support/refusals.h"

enum { WIDTH = 16, HEIGHT = 4, SAMPLES = WIDTH * HEIGHT, THREADS = 8, ROUNDS = 100 };

static const pxf_shape bytes = {PXF_U8, WIDTH, HEIGHT, 1, 1};

/* first, first + 1, and so on. */
static pxf_test_image ramp(pxf_device *device, pxf_shape shape, int first)
{
    pxf_test_image image = pxf_test_image_create(device, shape, NULL);
    for (int64_t i = 0; i < pxf_test_sample_count(&image.host); i++)
        pxf_test_set(&image, i, first + i);
    pxf_test_image_push(&image);
    return image;
}

static double ramp_sum(int first)
{
    return SAMPLES * (first + (SAMPLES - 1) / 2.0);
}

static double sum_of(const pxf_image *image)
{
    double sum = NAN;
    assert_ok(pxf_image_sum(image, NULL, &sum, 1));
    return sum;
}

static size_t cached(pxf_device *device)
{
    return pxf_cache_count(&pxf_direct_client, device);
}

static bool is_any(const pxf_cache_entry *entry, const void *key)
{
    (void)entry, (void)key;
    return true;
}

static pxf_cache_entry *newest(pxf_device *device)
{
    pxf_cache_entry *entry = pxf_cache_take(&pxf_direct_client, device, NULL, is_any, NULL);
    pxf_cache_put(&pxf_direct_client, entry);
    return entry;
}

static void new_images_and_numbers_reuse_the_pipeline(void **state)
{
    pxf_device *device = *state;
    pxf_direct_release(device);
    const pxf_pipeline *first = NULL;
    uint64_t kernels = 0;
    for (int i = 0; i < 20; i++) {
        pxf_test_image a = ramp(device, bytes, i), out = ramp(device, bytes, 0);
        assert_ok(pxf_image_add(&a.image, pxf_arg_int(3 * i), &out.image, NULL));
        assert_near(sum_of(&out.image), ramp_sum(4 * i), 0);
        if (i == 0) {
            first = newest(device)->pipeline;
            kernels = pxf_test_kernels_made(device);
        }
        pxf_test_image_destroy(&a);
        pxf_test_image_destroy(&out);
    }
    assert_int_equal(cached(device), 2);
    assert_ptr_equal(newest(device)->pipeline, first);
    assert_int_equal(pxf_test_kernels_made(device), kernels);
}

static void numbers_that_shape_the_result_are_never_stale(void **state)
{
    pxf_test_image a = ramp(*state, bytes, 0);
    for (int i = 1; i <= 2; i++) {
        int64_t counts[4] = {0};
        assert_ok(pxf_image_histogram(&a.image, pxf_arg_int(2 * i), pxf_arg_int(0),
                                      pxf_arg_real(SAMPLES), NULL, counts, 4));
        assert_int_equal(counts[2 * i - 1], SAMPLES / (2 * i));

        double quantile;
        assert_ok(pxf_image_quantile(&a.image, pxf_arg_real(0.25 * i), NULL, &quantile, 1));
        assert_near(quantile, 0.25 * i * (SAMPLES - 1), 0);

        pxf_image out = {0};
        assert_ok(pxf_image_crop(&a.image, i, 0, 1, 1, &out, NULL));
        assert_near(sum_of(&out), i, 0);
        pxf_image_free(&out);

        assert_ok(pxf_image_shift_left(&a.image, pxf_arg_int(i), &out, NULL));
        assert_near(sum_of(&out), ramp_sum(0) * (1 << i), 0);
        pxf_image_free(&out);
    }
    pxf_test_image_destroy(&a);
}

static void an_empty_output_is_allocated_with_the_type_of_the_result(void **state)
{
    pxf_test_image a = ramp(*state, bytes, 0);
    const struct {
        int number;
        pxf_type type;
    } cases[] = {{250, PXF_U16}, {-3, PXF_I16}, {1, PXF_U16}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pxf_image out = {0};
        assert_ok(pxf_image_add(&a.image, pxf_arg_int(cases[i].number), &out, NULL));
        assert_int_equal(out.type, cases[i].type);
        assert_ptr_equal(out.device, *state);
        assert_near(sum_of(&out), ramp_sum(cases[i].number), 0);
        pxf_image_free(&out);
    }
    pxf_test_image_destroy(&a);
}

static void arithmetic_saturates_in_place(void **state)
{
    pxf_test_image a = ramp(*state, bytes, 0);
    assert_ok(pxf_image_add(&a.image, pxf_arg_int(200), &a.image, NULL));
    assert_true(pxf_test_image_pull(&a));
    for (int i = 0; i < SAMPLES; i++)
        assert_near(pxf_test_get(&a, i), fmin(i + 200, 255), 0);
    pxf_test_image_destroy(&a);
}

static void rectangles_may_change_in_number_and_thickness(void **state)
{
    const int32_t corners[][4] = {{0, 0, 3, 3}, {4, 0, 3, 1}};
    const int areas[] = {0, 8, 12};
    pxf_test_image a = ramp(*state, bytes, 0);
    for (int rows = 2; rows >= 0; rows--) {
        const pxf_list rects = {.data = corners, .type = PXF_I32, .rows = rows, .columns = 4};
        assert_ok(pxf_image_fill(&a.image, pxf_arg_int(0), &a.image, NULL));
        assert_ok(pxf_image_draw_rects(&a.image, &rects, pxf_arg_int(5), rows == 2 ? -1 : 1,
                                       PXF_XYWH, &a.image, NULL));
        assert_near(sum_of(&a.image), 5 * areas[rows], 0);
    }
    pxf_test_image_destroy(&a);
}

static void new_boxes_and_parts_reuse_the_pipeline(void **state)
{
    enum { PARTS = 40 };
    pxf_device *device = *state;
    pxf_direct_release(device);
    pxf_test_image images[] = {ramp(device, bytes, 0), ramp(device, bytes, 9)};
    const float corners[][4] = {{3, 1, 1, 1}, {5, 0, 1, 1}};
    for (int i = 0; i < 2; i++) {
        pxf_image parts[PARTS], stack = {0}, crops = {0}, last;
        for (int part = 0; part < PARTS; part++)
            parts[part] = images[(part + i) % 2].image;
        assert_ok(pxf_image_stack(parts, PARTS, &stack, NULL));
        assert_ok(pxf_view_batch(&stack, PARTS - 1, 1, &last));
        assert_near(sum_of(&last), ramp_sum(i ? 0 : 9), 0);

        const pxf_list boxes = {.data = corners, .type = PXF_F32, .rows = 1 + i, .columns = 4};
        assert_ok(pxf_image_crop_resize(parts, &boxes, 1, 1, PXF_XYWH, &crops, NULL));
        assert_int_equal(crops.batch, 1 + i);
        assert_ok(pxf_view_batch(&crops, i, 1, &last));
        assert_near(sum_of(&last), i ? 9 + 5 : WIDTH + 3, 0);
        assert_int_equal(cached(device), 4); /* with the two sums */
        pxf_image_free(&stack);
        pxf_image_free(&crops);
    }
    pxf_test_image_destroy(&images[0]);
    pxf_test_image_destroy(&images[1]);
}

static pxf_status read_one(pxf_value result, pxf_stream stream, void *out)
{
    return pxf_read(result, stream, out, 1);
}

static void a_call_by_name_keeps_none_of_the_callers_text(void **state)
{
    pxf_test_image image = ramp(*state, bytes, 0);
    const pxf_image_argument a = {NULL, pxf_arg_image(&image.image)}, one = {NULL, pxf_arg_int(1)};
    char type[4];
    const pxf_image_argument cast[] = {a, {"type", pxf_arg_text(type)}};
    pxf_image out = {0};
    for (pxf_type wanted = PXF_U16; wanted <= PXF_I32; wanted++) {
        memcpy(type, pxf_type_name(wanted), sizeof type);
        assert_ok(pxf_image_call("cast", cast, 2, &out, NULL));
        assert_int_equal(out.type, wanted);
        pxf_image_free(&out);
    }
    double sum;
    assert_ok(pxf_image_measure("sum", &a, 1, read_one, &sum, NULL));
    assert_true(sum == ramp_sum(0));

    assert_refused(pxf_image_call("blur", &a, 1, &out, NULL), "no operation called 'blur'");
    assert_refused(pxf_image_call("stack", &a, 1, &out, NULL), "pxf_image_stack");
    assert_refused(pxf_image_call("abs", &one, 1, &out, NULL), "must be an image");
    assert_refused(pxf_image_call("abs", (pxf_image_argument[]){a, one}, 2, &out, NULL),
                   "no argument 2");
    assert_refused(pxf_image_call("add", &a, 1, &out, NULL), "`b` is missing");
    assert_refused(pxf_image_measure("sum", &a, 1, NULL, NULL, NULL), "`read`");
    pxf_test_image_destroy(&image);
}

static void mistakes_are_named_and_leave_no_trace(void **state)
{
    pxf_test_image image = ramp(*state, bytes, 0);
    pxf_test_image target = pxf_test_image_create(*state, bytes, NULL);
    const pxf_image *a = &image.image;
    pxf_image *out = &target.image, empty = {0};
    const pxf_image_resize_params no_method = {.method = (pxf_method)99};
    const pxf_image_resize_params no_align = {.align = (pxf_align)99};
    const pxf_image_stat_params no_pool = {.pool = (pxf_pool)99};
    int64_t position[2] = {7, 7};

    assert_refused(pxf_image_abs(NULL, out, NULL), "NULL");
    assert_refused(pxf_image_abs(a, NULL, NULL), "`out`");
    assert_refused(pxf_image_add(a, pxf_arg_image(NULL), out, NULL), "`b`");
    assert_refused(pxf_image_add(a, PXF_NO_ARG, out, NULL), "`b`");
    assert_refused(pxf_image_add(a, pxf_arg_reals(NULL, 1), out, NULL), "`b`");
    assert_refused(pxf_image_lt(a, pxf_arg_int(1), out, NULL), "bool");
    assert_refused(pxf_image_cast(a, (pxf_type)99, out, NULL), "`type`");
    assert_refused(pxf_image_channels(a, (int[1]){0}, PXF_MAX_CHANNELS + 1, out, NULL),
                   "`indices`");
    assert_refused(pxf_image_sum_along(a, PXF_AXIS_NONE, NULL, out), "`axis`");
    assert_refused(pxf_image_slice(a, (pxf_axis)99, 0, 1, 1, out, NULL), "`axis`");
    assert_refused(pxf_image_merge(a, 0, out, NULL), "`parts`");
    assert_refused(pxf_image_resize(a, 0, 4, NULL, &empty, NULL), "width");
    assert_refused(pxf_image_resize(a, 4, 4, &no_method, &empty, NULL), "`method`");
    assert_refused(pxf_image_resize(a, 4, 4, &no_align, &empty, NULL), "`align`");
    assert_refused(pxf_image_resize(a, 4, 4, NULL, out, NULL), "4x4");
    assert_refused(pxf_image_stack(a, 0, out, NULL), "`parts`");
    assert_refused(pxf_image_stack(NULL, 2, out, NULL), "`parts`");
    assert_refused(pxf_image_from_nv12(a, a, (pxf_matrix)0, PXF_RANGE_FULL, out, NULL), "`matrix`");
    assert_refused(pxf_image_from_nv12(a, a, PXF_BT709, (pxf_range)0, out, NULL), "`range`");
    assert_refused(pxf_image_crop_resize(a, NULL, 4, 4, PXF_XYWH, &empty, NULL), "`boxes`");
    assert_refused(pxf_image_fill_holes(a, 1, (pxf_pick)2, out, NULL), "`pick`");
    assert_refused(pxf_image_letterbox_map(0, 4, 4, 4, &(pxf_placement){0}), "`source_width`");
    assert_refused(pxf_image_letterbox_map(4, 4, 4, 0, &(pxf_placement){0}), "height");
    assert_refused(pxf_image_letterbox_map(4, 4, 4, 4, NULL), "`out`");
    assert_refused(pxf_image_argmax(a, &no_pool, position, 2), "`pool`");
    assert_refused(pxf_image_argmax(a, NULL, position, 1), "capacity");
    assert_refused(pxf_image_argmax(a, NULL, NULL, 2), "`out`");
    assert_int_equal(pxf_image_argmax(&empty, NULL, position, 2), PXF_INVALID);
    assert_true(pxf_test_image_untouched(&target));
    assert_null(empty.data);
    assert_int_equal(position[0], 7);

    assert_ok(pxf_image_fill(a, pxf_arg_int(1), out, NULL));
    assert_refused(pxf_image_fill(a, pxf_arg_int(256), out, NULL), "256");
    assert_near(sum_of(out), SAMPLES, 0);
    assert_ok(pxf_image_fill(a, pxf_arg_int(2), out, NULL));
    assert_near(sum_of(out), 2 * SAMPLES, 0);
    pxf_test_image_destroy(&image);
    pxf_test_image_destroy(&target);
}

static void the_cache_is_bounded_and_holds_no_reference(void **state)
{
    pxf_device *device = *state;
    pxf_test_image a = ramp(device, (pxf_shape){PXF_U8, WIDTH, PXF_CACHE_ENTRIES + 20, 1, 1}, 255);
    const int references = device->references;
    for (pxf_image top = a.image; top.height > 1; top.height--) {
        assert_near(sum_of(&top), 255 * WIDTH * top.height, 0);
        assert_int_equal(device->references, references);
    }
    assert_int_equal(cached(device), PXF_CACHE_ENTRIES);

    /* The newest entry does not count toward the bound on memory, until another follows it. */
    pxf_cache_entry *large = pxf_cache_take(&pxf_direct_client, device, NULL, is_any, NULL);
    large->bytes = pxf_direct_client.max_bytes;
    pxf_cache_put(&pxf_direct_client, large);
    assert_int_equal(cached(device), PXF_CACHE_ENTRIES);
    assert_near(sum_of(&a.image), 255 * WIDTH * a.image.height, 0);
    assert_int_equal(cached(device), 2);
    pxf_direct_release(device);
    assert_int_equal(cached(device), 0);
    assert_int_equal(device->references, references);
    pxf_test_image_destroy(&a);
}

static void destroying_a_stream_drops_its_pipelines(void **state)
{
    pxf_device *device = *state;
    pxf_test_image a = ramp(device, bytes, 0);
    pxf_image_stat_params params = {0};
    double sum;
    pxf_direct_release(device);
    assert_near(sum_of(&a.image), ramp_sum(0), 0);
    assert_ok(pxf_stream_create(device, &params.stream));
    assert_ok(pxf_image_add(&a.image, pxf_arg_int(5), &a.image, params.stream));
    assert_ok(pxf_image_sum(&a.image, &params, &sum, 1));
    assert_near(sum, ramp_sum(5), 0);

    const bool has_streams = params.stream != NULL;
    assert_int_equal(cached(device), has_streams ? 3 : 2);
    pxf_stream_destroy(device, &params.stream);
    assert_int_equal(cached(device), has_streams ? 1 : 2);
    pxf_test_image_destroy(&a);
}

static const pxf_backend *real_backend;
static int closed;
static size_t cached_when_closed;

static void count_close(pxf_device *device)
{
    closed++;
    cached_when_closed = cached(device);
    real_backend->close(device);
}

static void the_cache_goes_with_the_last_user_of_its_device(void **state)
{
    pxf_device *device;
    assert_ok(pxf_device_open(pxf_device_describe(*state)->name, NULL, &device));
    real_backend = device->backend;
    pxf_backend watched = *real_backend;
    watched.close = count_close;
    device->backend = &watched;
    closed = 0;

    pxf_test_image a = ramp(device, bytes, 0);
    assert_near(sum_of(&a.image), ramp_sum(0), 0);
    pxf_device_close(&device);
    assert_near(sum_of(&a.image), ramp_sum(0), 0);
    assert_int_equal(cached(a.image.device), 1);
    assert_int_equal(closed, 0);
    pxf_test_image_destroy(&a);
    assert_int_equal(closed, 1);
    assert_int_equal(cached_when_closed, 0);
}

static int destroyed;

static void count_destroy(pxf_cache_entry *entry)
{
    destroyed++;
    pxf_pipeline_destroy(&entry->pipeline);
}

static void another_client_has_entries_of_its_own(void **state)
{
    static const pxf_cache_client client = {.destroy = count_destroy};
    pxf_device *device;
    assert_ok(pxf_device_open(pxf_device_describe(*state)->name, NULL, &device));
    destroyed = 0;
    pxf_cache_entry entry = {.pipeline = pxf_pipeline_create(device)}; /* with no workspace yet */
    pxf_cache_put(&client, &entry);
    assert_int_equal(device->references, 1);

    pxf_test_image a = ramp(device, bytes, 0);
    assert_near(sum_of(&a.image), ramp_sum(0), 0);
    pxf_direct_release(device);
    assert_null(pxf_cache_take(&client, *state, NULL, is_any, NULL));
    assert_null(pxf_cache_take(&client, device, &entry, is_any, NULL));
    assert_ptr_equal(pxf_cache_take(&client, device, NULL, is_any, NULL), &entry);
    assert_null(pxf_cache_take(&client, device, NULL, is_any, NULL));
    pxf_cache_put(&client, &entry);

    assert_near(sum_of(&a.image), ramp_sum(0), 0);
    pxf_test_image_destroy(&a);
    assert_int_equal(destroyed, 0);
    pxf_device_close(&device);
    assert_int_equal(destroyed, 1);
}

typedef struct {
    pthread_t thread;
    pxf_test_image image;
    pxf_stream stream;
    int first, right;
} worker;

static void *count_up(void *argument)
{
    worker *w = argument;
    pxf_image *image = &w->image.image;
    const pxf_image_stat_params params = {.stream = w->stream};
    for (int i = 1; i <= ROUNDS; i++) {
        double sum;
        w->right += pxf_image_add(image, pxf_arg_int(1), image, w->stream) == PXF_OK &&
                    pxf_image_sum(image, &params, &sum, 1) == PXF_OK &&
                    sum == ramp_sum(w->first + i);
        if (i % 32 == w->first)
            pxf_direct_release(image->device);
    }
    return NULL;
}

/* Half of them share the default stream, and so take turns with the same pipelines. */
static void threads_get_their_own_answers(void **state)
{
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.image = ramp(*state, bytes, i), .first = i};
        if (i % 2)
            assert_ok(pxf_stream_create(*state, &workers[i].stream));
    }
    assert_ok(pxf_stream_wait(*state, NULL));
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, count_up, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(workers[i].right, ROUNDS);
        pxf_stream_destroy(*state, &workers[i].stream);
        pxf_test_image_destroy(&workers[i].image);
    }
}

static atomic_bool forking;

static void *keep_calling(void *image)
{
    for (double sum; forking;)
        pxf_image_sum(image, NULL, &sum, 1);
    return NULL;
}

static void a_forked_child_works_on_the_cpu_and_is_refused_a_gpu(void **state)
{
    pxf_test_image host = ramp(NULL, bytes, 1), a = ramp(*state, bytes, 2);
    assert_near(sum_of(&a.image), ramp_sum(2), 0);
    pthread_t thread;
    forking = true;
    assert_int_equal(pthread_create(&thread, NULL, keep_calling, &host.image), 0);
    int failures = 0;
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60); /* ends a deadlock */
            double sum = 0;
            bool right = pxf_image_sum(&host.image, NULL, &sum, 1) == PXF_OK && sum == ramp_sum(1);
            pxf_status status = pxf_image_sum(&a.image, NULL, &sum, 1);
            right &= pxf_test_is_cpu(*state) ? sum == ramp_sum(2) : status != PXF_OK;
            _exit(!right);
        }
        int status = -1;
        failures += child < 0 || waitpid(child, &status, 0) != child || status != 0;
    }
    forking = false;
    pthread_join(thread, NULL);
    assert_int_equal(failures, 0);
    pxf_test_image_destroy(&host);
    pxf_test_image_destroy(&a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_images_and_numbers_reuse_the_pipeline),
        cmocka_unit_test(numbers_that_shape_the_result_are_never_stale),
        cmocka_unit_test(an_empty_output_is_allocated_with_the_type_of_the_result),
        cmocka_unit_test(arithmetic_saturates_in_place),
        cmocka_unit_test(rectangles_may_change_in_number_and_thickness),
        cmocka_unit_test(new_boxes_and_parts_reuse_the_pipeline),
        cmocka_unit_test(a_call_by_name_keeps_none_of_the_callers_text),
        cmocka_unit_test(mistakes_are_named_and_leave_no_trace),
        cmocka_unit_test(the_cache_is_bounded_and_holds_no_reference),
        cmocka_unit_test(destroying_a_stream_drops_its_pipelines),
        cmocka_unit_test(the_cache_goes_with_the_last_user_of_its_device),
        cmocka_unit_test(another_client_has_entries_of_its_own),
        cmocka_unit_test(threads_get_their_own_answers),
        cmocka_unit_test(a_forked_child_works_on_the_cpu_and_is_refused_a_gpu),
    };
    return RUN_ON_DEVICES(tests);
}
