/* Each allocation fails in turn, in every operation and in the calls around pipelines. The outcome
 * is the right answer or PXF_NO_MEMORY, with no leak, and the next call works. */
#include <inttypes.h>
#include <string.h>

#include "backend/gpu/cache.h"
#include "base/error.h"
#include "direct/call.h"
#include "engine/faults.h"
#include "engine/scene.h"
#include "gpu/stand_ins.h"

enum { WIDTH = 12, HEIGHT = 11, CHANNELS = 3, SAMPLES = WIDTH * HEIGHT * CHANNELS };

/* A job frees all that it takes, and folds its results into `digest`. */
typedef struct job {
    pxf_device *device;
    const pxf_image *image; /* on the device */
    const char *text;
    uint64_t digest;
} job;

typedef pxf_status job_work(job *j);

static uint8_t pixels[SAMPLES];

static pxf_image host_image(void)
{
    for (int i = 0; i < SAMPLES; i++)
        pixels[i] = 7 * i % 50;
    return pxf_image_wrap(NULL, pixels, SHAPE(PXF_U8, WIDTH, HEIGHT, CHANNELS), NULL);
}

static void fold(job *j, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        j->digest = 31 * j->digest + ((const uint8_t *)data)[i];
}

static pxf_status fold_image(job *j, const pxf_image *image)
{
    pxf_image copy;
    pxf_status status = pxf_image_download(image, NULL, &copy);
    if (status == PXF_OK)
        fold(j, pxf_image_at(&copy, 0, 0, 0, 0), copy.batch * copy.batch_stride);
    pxf_image_free(&copy);
    return status;
}

static void fail_in_turn(job_work *work, job j)
{
    job right = j;
    assert_ok(work(&right)); /* what the device keeps is now there */
    for (int lasting = 0; lasting < 2; lasting++) {
        pxf_fault_counts counts = {.failures = 1};
        for (int64_t nth = 1; counts.failures > 0; nth++) {
            pxf_test_context("%s: allocation %" PRId64 ", lasting %d", j.text, nth, lasting);
            job tried = j;
            pxf_faults_start(j.device, nth, lasting);
            pxf_status status = work(&tried);
            counts = pxf_faults_stop();
            if (status != PXF_NO_MEMORY || counts.failures == 0) {
                assert_ok(status);
                assert_near(tried.digest, right.digest, 0);
            }
            assert_near(counts.live_blocks, 0, 0);
        }
        assert_true(counts.attempts > 0);
    }
}

static void fail_with_image(pxf_device *device, job_work *work, const char *text)
{
    pxf_image host = host_image(), image;
    assert_ok(pxf_image_upload(&host, device, NULL, &image));
    fail_in_turn(work, (job){device, &image, text, 0});
    pxf_image_free(&image);
}

/* ---- Operations ---- */

static pxf_status run_and_fold(job *j, pxf_value value, pxf_image *out)
{
    pxf_value_info info;
    PXF_TRY(pxf_describe(value, &info));
    if (info.kind == PXF_IMAGE) {
        PXF_TRY(pxf_image_alloc(j->device, info.shape, NULL, out));
        pxf_output(value, out);
    }
    const char *text;
    PXF_TRY(pxf_explain(value.pipeline, &text));
    PXF_TRY(pxf_run(value.pipeline, NULL));
    if (info.kind == PXF_IMAGE)
        return fold_image(j, out);
    double numbers[CHANNELS * 256] = {0};
    pxf_summary summary = {0};
    PXF_TRY(info.kind == PXF_SUMMARY ? pxf_read_stats(value, NULL, &summary, 1)
                                     : pxf_read(value, NULL, numbers, COUNT_OF(numbers)));
    fold(j, &summary.channel[0].std, sizeof(double));
    fold(j, numbers, sizeof numbers);
    return PXF_OK;
}

static pxf_status evaluate(job *j)
{
    pxf_pipeline *p = pxf_pipeline_create(j->device);
    pxf_value a = pxf_input(p, j->image);
    pxf_named_value names[] = {{"a", a}, {"b", pxf_flip_x(a)}};
    pxf_result *result;
    pxf_image out = {0};
    pxf_status status = pxf_parse(p, j->text, names, COUNT_OF(names), &result);
    if (status == PXF_OK)
        status = run_and_fold(j, result->value, &out);
    pxf_result_free(&result);
    pxf_pipeline_destroy(&p);
    pxf_image_free(&out);
    return status;
}

/* Lowering is the same code for every device. */
static void every_operations_example(void **state)
{
    (void)state;
    const pxf_operation *row;
    for (size_t i = 0; (row = pxf_operation_at(i)); i++)
        fail_with_image(NULL, evaluate, row->example);
}

/* ---- Chains, on the CPU and as a GPU plans, prints and compiles them ---- */

/* `a` is u8 with alpha, `f` is f32, `many` has 12 channels, `wide` is one long row, and `m` is a
 * batch of mixed sizes. */
static const char *const chains[] = {
    "m.resize(5, 4, antialias=True)",
    "(m - m.mean()).pad(1, 0, 0, 2, fill=3).rotate(m.width).center_crop(3, 3)",
    "merge(a, 1, 2, 3, a).channels(0, 1, 2, 3, 9).resize(24, 22).argmax(axis='channels')",
    "a.gaussian(1).resize(30, 5, method='lanczos').gray().colormap()",
    "outer(many, f).sum() + wide.sum(axis='x')",
    "where(f.mean() > 9, f.median_filter(4), f.box(1, border='constant', fill=3)).median()",
};

static pxf_value input_as(pxf_pipeline *p, const job *j, pxf_shape shape)
{
    pxf_image image = pxf_image_wrap(j->device, j->image->data, shape, NULL);
    image.meta.alpha = shape.channels == 4 ? PXF_ALPHA_STRAIGHT : PXF_ALPHA_NONE;
    return pxf_input(p, &image);
}

/* Mixed sizes run again with larger images, and then with more. */
static pxf_status run_chain(job *j, pxf_value value, pxf_value m, const pxf_image *mixed)
{
    pxf_value_info info;
    PXF_TRY(pxf_describe(value, &info));
    if (info.kind == PXF_IMAGE)
        value = pxf_sum(value, NULL);
    for (int round = 0; round < (strstr(j->text, "m.") ? 3 : 1); round++) {
        double numbers[3 * CHANNELS * 4] = {0};
        pxf_bind_batch(m, mixed + round % 2, 2 + round / 2);
        PXF_TRY(pxf_run(value.pipeline, NULL));
        PXF_TRY(pxf_read(value, NULL, numbers, COUNT_OF(numbers)));
        fold(j, numbers, sizeof numbers);
    }
    return PXF_OK;
}

static pxf_status evaluate_chain(job *j)
{
    pxf_pipeline *p = pxf_pipeline_create(j->device);
    pxf_image mixed[3];
    for (int i = 0; i < 3; i++)
        mixed[i] = pxf_image_wrap(j->device, j->image->data,
                                  SHAPE(PXF_U8, 5 + 20 * i, 7 + i % 2, CHANNELS), NULL);
    pxf_named_value names[] = {{"m", pxf_input_batch(p, mixed, 2)},
                               {"a", input_as(p, j, SHAPE(PXF_U8, WIDTH, HEIGHT, 4))},
                               {"f", input_as(p, j, SHAPE(PXF_F32, WIDTH, HEIGHT, 1))},
                               {"many", input_as(p, j, SHAPE(PXF_U8, WIDTH, HEIGHT, 12))},
                               {"wide", input_as(p, j, SHAPE(PXF_U8, j->image->width, 1, 1))}};
    pxf_result *result;
    pxf_status status = pxf_parse(p, j->text, names, COUNT_OF(names), &result);
    if (status == PXF_OK)
        status = run_chain(j, result->value, names[0].value, mixed);
    pxf_result_free(&result);
    pxf_pipeline_destroy(&p);
    return status;
}

static void fail_in_chains(pxf_device *device, job_work *work, size_t count)
{
    static uint8_t bytes[5000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 7 * i % 67;
    pxf_image host = pxf_image_wrap(NULL, bytes, SHAPE(PXF_U8, sizeof bytes, 1, 1), NULL), image;
    assert_ok(pxf_image_upload(&host, device, NULL, &image));
    for (size_t i = 0; i < count; i++)
        fail_in_turn(work, (job){device, &image, chains[i], 0});
    pxf_image_free(&image);
}

/* Each device has its own way to reach such images. */
static void mixed_sizes(void **state)
{
    fail_in_chains(*state, evaluate_chain, 1);
}

static void chains_on_the_cpu(void **state)
{
    (void)state;
    fail_in_chains(NULL, evaluate_chain, COUNT_OF(chains));
}

static pxf_status compile_nothing(pxf_gpu *gpu, const char *source, void **module, pxf_blob *binary)
{
    (void)gpu, (void)source, (void)binary;
    return (*module = malloc(1)) ? PXF_OK : PXF_OUT_OF_MEMORY();
}

static pxf_status launch_nothing(pxf_gpu *gpu, void *module, const pxf_gpu_launch *launch,
                                 pxf_stream stream)
{
    (void)gpu, (void)module, (void)launch, (void)stream;
    return PXF_OK;
}

/* With an empty cache, the kernels compile side by side. They compute nothing. */
static pxf_status compile_chain(job *j)
{
    pxf_gpu *gpu = (pxf_gpu *)j->device;
    PXF_TRY(pxf_kernel_cache_create(gpu));
    pxf_status status = evaluate_chain(j);
    pxf_kernel_cache_destroy(gpu);
    j->digest = 0;
    return status;
}

static void chains_for_a_gpu(void **state)
{
    (void)state;
    static pxf_test_host_gpu stand_in;
    pxf_test_open_host_gpu(PXF_DIALECT_CUDA,
                           (pxf_gpu_driver){.compile = compile_nothing, .launch = launch_nothing},
                           &stand_in);
    pxf_kernel_cache_destroy(&stand_in.gpu);
    fail_in_chains(&stand_in.gpu.device, compile_chain, COUNT_OF(chains));
}

/* ---- Rebinding ---- */

/* Longer lists and a larger image, for a pipeline that has run. */
static pxf_status rebind(job *j)
{
    static const int32_t rects[40] = {0, 0, 2, 2, [36] = 3, 1, 2, 2};
    pxf_list list = {.data = rects, .type = PXF_I32, .rows = 1, .columns = 4};
    pxf_image part = *j->image;
    part.width--;
    pxf_pipeline *p = pxf_pipeline_create(j->device);
    pxf_value a = pxf_input(p, &part), boxes = pxf_input_list(p, &list), colour = pxf_int(p, 9);
    pxf_value sum = pxf_sum(pxf_draw_rects(a, boxes, colour, PXF_NONE, PXF_XYWH), NULL);
    pxf_status status = pxf_run(p, NULL);
    list.rows = 10;
    pxf_bind(a, j->image);
    pxf_bind_list(boxes, &list);
    pxf_set_ints(colour, (int64_t[]){1, 2, 3}, 3);
    if (status == PXF_OK)
        status = run_and_fold(j, sum, NULL);
    pxf_pipeline_destroy(&p);
    return status;
}

static void rebinding(void **state)
{
    fail_with_image(*state, rebind, "rebinding");
}

/* ---- One-call forms ---- */

/* As for a data set: a summary of each image, merged. */
static pxf_status summarise(job *j)
{
    pxf_summary total = {0}, each;
    for (pxf_image part = *j->image; part.height > HEIGHT - 2; part.height--) {
        PXF_TRY(pxf_image_stats(&part, NULL, &each, 1));
        PXF_TRY(pxf_summary_merge(&total, &each));
    }
    fold(j, &total.channel[1].std, sizeof(double));
    return PXF_OK;
}

/* The second call finds the first one's pipeline, and the third is in place. */
static pxf_status compute(job *j, pxf_image *out)
{
    PXF_TRY(pxf_image_add(j->image, pxf_arg_ints((int64_t[]){1, 2, 3}, 3), out, NULL));
    PXF_TRY(pxf_image_add(j->image, pxf_arg_ints((int64_t[]){4, 5, 6}, 3), out, NULL));
    PXF_TRY(pxf_image_flip_x(out, out, NULL));
    return fold_image(j, out);
}

static pxf_status call_directly(job *j)
{
    pxf_image out = {0};
    pxf_status status = summarise(j);
    if (status == PXF_OK)
        status = compute(j, &out);
    pxf_image_free(&out);
    pxf_direct_release(j->device);
    return status;
}

/* Lists of images, the last of which are written over; and meta, which an output copies. */
static pxf_status compute_batch(job *j, pxf_image *out)
{
    pxf_image parts[] = {*j->image, *j->image};
    parts[0].meta.names = parts[1].meta.names = (const char *[]){"X", "Y", "Z"};
    PXF_TRY(pxf_image_stack(parts, COUNT_OF(parts), out, NULL));
    PXF_TRY(pxf_view_batch(out, 1, 1, &parts[1]));
    parts[1].width--;
    PXF_TRY(pxf_image_batch_resize(parts, COUNT_OF(parts), WIDTH, HEIGHT, NULL, out, NULL));
    return fold_image(j, out);
}

static pxf_status call_on_a_batch(job *j)
{
    pxf_image out = {0};
    pxf_status status = compute_batch(j, &out);
    pxf_image_free(&out);
    pxf_direct_release(j->device);
    return status;
}

static void one_call_forms_of_batches(void **state)
{
    (void)state;
    fail_with_image(NULL, call_on_a_batch, "one-call forms of batches");
}

static void one_call_forms_and_summaries(void **state)
{
    fail_with_image(*state, call_directly, "one-call forms");
}

static void a_failed_call_leaves_nothing_broken_in_the_cache(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    const pxf_image *image = &pxf_scene_image(&s, SHAPE(PXF_U8, 2, 2, 1), NUMBERS(1, 4))->image;
    pxf_fault_counts counts = {.failures = 1};
    for (int64_t nth = 1; counts.failures > 0; nth++) {
        pxf_test_context("allocation %" PRId64, nth);
        double mean = 0;
        pxf_faults_start(*state, nth, true);
        pxf_status status = pxf_image_mean(image, NULL, &mean, 1);
        counts = pxf_faults_stop();
        /* Where only the cache runs out of memory, the call gives its answer and keeps nothing. */
        assert_true(status == PXF_OK ? mean == 2.5 : status == PXF_NO_MEMORY && counts.failures);
        assert_int_equal(pxf_cache_count(&pxf_direct_client, *state), counts.failures == 0);
        assert_ok(pxf_image_mean(image, NULL, &mean, 1));
        assert_near(mean, 2.5, 0);
        pxf_direct_release(*state);
    }
    pxf_scene_close(&s);
}

/* ---- Transfers and devices ---- */

/* Layouts that need staging, in each direction, and a copy onto itself. */
static pxf_status shuffle(job *j, pxf_image *packed, pxf_image *planar)
{
    pxf_image host = host_image(), mirrored;
    PXF_TRY(pxf_view_flip_x(&host, &host));
    PXF_TRY(pxf_image_upload(&host, j->device, NULL, packed));
    PXF_TRY(pxf_image_alloc(j->device, pxf_image_shape(&host), &(pxf_layout){true, 16}, planar));
    PXF_TRY(pxf_image_copy(&host, planar, NULL));
    PXF_TRY(fold_image(j, planar));
    PXF_TRY(pxf_view_flip_x(packed, &mirrored));
    PXF_TRY(pxf_image_copy(packed, &mirrored, NULL));
    return fold_image(j, &mirrored);
}

static pxf_status transfer(job *j)
{
    pxf_image packed = {0}, planar = {0};
    pxf_status status = shuffle(j, &packed, &planar);
    pxf_image_free(&packed);
    pxf_image_free(&planar);
    return status;
}

static void transfers(void **state)
{
    fail_in_turn(transfer, (job){.device = *state, .text = "transfers"});
}

/* A new device has no kernels, so it reads the disk cache or, failing that, compiles. */
static pxf_status open_and_evaluate(job *j)
{
    pxf_image host = host_image(), image = {0};
    job inner = {.image = &image, .text = "~a"};
    pxf_status status = pxf_device_open(j->text, NULL, &inner.device);
    if (status == PXF_OK)
        status = pxf_image_upload(&host, inner.device, NULL, &image);
    if (status == PXF_OK)
        status = evaluate(&inner);
    j->digest = inner.digest;
    pxf_image_free(&image);
    pxf_device_close(&inner.device);
    return status;
}

static void a_new_device_and_its_kernel_cache(void **state)
{
    fail_in_turn(open_and_evaluate, (job){.text = pxf_device_describe(*state)->name});
}

int main(void)
{
    const struct CMUnitTest once[] = {
        cmocka_unit_test(every_operations_example),
        cmocka_unit_test(chains_on_the_cpu),
        cmocka_unit_test(chains_for_a_gpu),
        cmocka_unit_test(one_call_forms_of_batches),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mixed_sizes),
        cmocka_unit_test(rebinding),
        cmocka_unit_test(one_call_forms_and_summaries),
        cmocka_unit_test(a_failed_call_leaves_nothing_broken_in_the_cache),
        cmocka_unit_test(transfers),
        cmocka_unit_test(a_new_device_and_its_kernel_cache),
    };
    return RUN_ON_DEVICES(tests) || cmocka_run_group_tests(once, NULL, NULL);
}
