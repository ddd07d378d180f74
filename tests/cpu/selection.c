/* The CPU's own way to a quantile, sampled selection. Plain radix passes, which the oracle judges
 * elsewhere, are the reference. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/backend.h"
#include "backend/cpu/selection.h"
#include "support/check.h"
#include "support/random.h"

enum { MOST_RESULTS = 64 };

typedef struct outcome {
    double quantiles[MOST_RESULTS];
    int radix_passes; /* how many selections took any */
    int rounds, step; /* of the last sampled selection, and of its first round */
} outcome;

static bool may_sample;
static outcome seen;

static pxf_status watch_launch(pxf_device *device, void *prepared, const pxf_stage *stage,
                               pxf_stream stream)
{
    pxf_cpu_plan *plan = prepared;
    plan->rounds.count *= may_sample;
    pxf_status status = pxf_cpu_backend.launch(device, prepared, stage, stream);
    for (int32_t i = 0; i < stage->histogram_count; i++)
        seen.radix_passes += plan->histograms[i].high < stage->histograms[i].selection.key_bits ||
                             !pxf_cpu_walks_again(stage);
    if (plan->rounds.count > 0) {
        seen.rounds = plan->rounds.count;
        seen.step = (int)plan->rounds.steps[plan->rounds.count - 1];
    }
    return status;
}

/* The results of `text`, from the second of two runs. */
static outcome select_in(const pxf_image *image, const char *text, pxf_device_params params,
                         bool samples)
{
    pxf_device *device;
    assert_ok(pxf_device_open("cpu", &params, &device));
    pxf_backend counting = pxf_cpu_backend;
    counting.launch = watch_launch;
    device->backend = &counting;
    may_sample = samples;
    pxf_image own = *image;
    own.device = device;

    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_result *result;
    assert_ok(pxf_parse(p, text, &(pxf_named_value){"a", pxf_input(p, &own)}, 1, &result));
    assert_ok(pxf_run(p, NULL));
    seen = (outcome){0};
    assert_ok(pxf_run(p, NULL));
    outcome got = seen;
    pxf_value_info info;
    assert_ok(pxf_describe(result->value, &info));
    size_t count = (size_t)info.shape.batch * info.shape.channels * info.entries;
    assert_in_range(count, 1, MOST_RESULTS);
    assert_ok(pxf_read(result->value, NULL, got.quantiles, count));

    pxf_result_free(&result);
    pxf_pipeline_destroy(&p);
    pxf_device_close(&device);
    return got;
}

/* Sampling gives the same on one thread and on several, in the plainest loops and the best. */
static outcome check_sampling(const pxf_image *image, const char *text)
{
    outcome plain = select_in(image, text, (pxf_device_params){.threads = 2}, false);
    assert_true(plain.radix_passes > 0);
    outcome alone = select_in(
        image, text, (pxf_device_params){.threads = 1, .cpu_level = PXF_CPU_BASELINE}, true);
    outcome shared = select_in(image, text, (pxf_device_params){.threads = 3}, true);
    for (int i = 0; i < MOST_RESULTS; i++) {
        assert_near(alone.quantiles[i], plain.quantiles[i], 0);
        assert_near(shared.quantiles[i], plain.quantiles[i], 0);
    }
    assert_int_equal(alone.radix_passes, shared.radix_passes);
    return shared;
}

static pxf_image noise(pxf_shape shape)
{
    pxf_image image;
    assert_ok(pxf_image_alloc(NULL, shape, NULL, &image));
    pxf_test_random random = pxf_test_random_start();
    for (int64_t i = 0; i < image.batch_stride * shape.batch; i++)
        ((uint8_t *)image.data)[i] = (uint8_t)pxf_test_bits(&random);
    return image;
}

static void sampling_finds_every_kind_of_quantile(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "a.median()",
        "a.quantile([0, 0.001, 0.3, 0.999, 1])",
        "a.median(pool='all')",
        "a.quantile(0.9, pool='channels')",
        "a.quantile(0.2, pool='batch')",
        "a.median(mask=a.coord_x() == 7)",
        "a.median(mask=a.coord_x() < 0)",
        "a.crop(1, 2, 150, 120).flip_x().median()",
        "a.resize(260, 110, method='nearest').median()",
        "(exp(a) + log(a)).median()",
        /* Ties, which take no room: at an end of the bracket, at both, and on the rank itself. */
        "maximum(a, 0).quantile([0.2, 0.5, 0.51])",
        "a.fill(3).median()",
        "a.threshold(0, below=1, above=2).median()",
    };
    int missed = 0, tried = 0;
    for (pxf_type type = PXF_U16; type <= PXF_F64; type++) {
        pxf_image image = noise((pxf_shape){type, 163, 127, 2, 2});
        for (size_t i = 0; i < COUNT_OF(texts); i++, tried++) {
            pxf_test_context("%s of %s", texts[i], pxf_type_name(type));
            missed += check_sampling(&image, texts[i]).radix_passes > 0;
        }
        pxf_image_free(&image);
    }
    assert_in_range(missed, 0, tried / 10);
}

/* Sets the pixels that the sample takes from a column, to `first` and on by `step`. */
static void mislead(const pxf_image *column, int pixel_step, float first, float step)
{
    for (int i = 0; i * pixel_step + pixel_step / 2 < column->height; i++)
        ((float *)column->data)[i * pixel_step + pixel_step / 2] = first + step * (float)i;
}

static void a_bracket_that_misses_leaves_it_to_radix_passes(void **state)
{
    (void)state;
    enum { HEIGHT = 50000 };
    pxf_image column;
    assert_ok(pxf_image_alloc(NULL, (pxf_shape){PXF_F32, 1, HEIGHT, 1, 2}, NULL, &column));
    for (int i = 0; i < 2 * HEIGHT; i++)
        ((float *)column.data)[i] = (float)i;
    outcome honest = check_sampling(&column, "a.median()");
    assert_int_equal(honest.radix_passes, 0);
    assert_near(honest.quantiles[0], (HEIGHT - 1) / 2.0, 0);

    /* The bracket is too low, too high, or so wide that its keys have no room. */
    const float middle = (float)HEIGHT / (float)honest.step / 2;
    const float samples[][2] = {{-1e6F, 1}, {1e6F, 1}, {-1e6F * middle, 1e6F}, {NAN, 0}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        mislead(&column, honest.step, samples[i][0], samples[i][1]);
        assert_true(check_sampling(&column, "a.median()").radix_passes > 0);
        assert_true(check_sampling(&column, "(a - a.median()).max()").radix_passes > 0);
    }
    pxf_image_free(&column);
}

/* Makes the sampled pixels of a column 1, so that the bracket is just that. Of the others, `zeros`
 * are 0 and the rest 2. */
static void surround_sample(const pxf_image *column, int step, int zeros)
{
    float *samples = column->data;
    for (int i = 0; i < column->height; i++)
        samples[i] = 2;
    mislead(column, step, 1, 0);
    for (int i = 0; zeros > 0; i++) {
        if (samples[i] == 2) {
            samples[i] = 0;
            zeros--;
        }
    }
}

/* In the last image of a batch, and after a run in which the bracket did not miss. */
static void a_miss_by_one_rank_is_noticed(void **state)
{
    (void)state;
    enum { HEIGHT = 50000, HALF = HEIGHT / 2 };
    pxf_image batch = noise((pxf_shape){PXF_F32, 1, HEIGHT, 1, 2}), first = batch, last = batch;
    last.data = (char *)batch.data + batch.batch_stride;
    int step = check_sampling(&batch, "a.median()").step;
    int sampled = (HEIGHT - step / 2 + step - 1) / step;
    surround_sample(&first, step, HALF - 1);

    pxf_device *device;
    assert_ok(pxf_device_open("cpu", NULL, &device));
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_value median = pxf_median(pxf_input(p, &batch), NULL);
    const struct {
        int zeros;
        double median;
    } cases[] = {{HALF - 1, 1}, {HALF, 0.5}, {HALF - sampled + 1, 1}, {HALF - sampled, 1.5}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        surround_sample(&last, step, cases[i].zeros);
        double got[2];
        assert_ok(pxf_run(p, NULL));
        assert_ok(pxf_read(median, NULL, got, 2));
        assert_near(got[0], 1, 0);
        assert_near(got[1], cases[i].median, 0);
    }
    pxf_pipeline_destroy(&p);
    pxf_device_close(&device);
    pxf_image_free(&batch);
}

/* Its sample is too large to keep, and is bracketed in its turn. The rows overlap, to save memory.
 */
static void a_large_image_takes_two_samples(void **state)
{
    (void)state;
    enum { SIDE = 5000 };
    pxf_image image = noise((pxf_shape){PXF_F32, 2 * SIDE, 1, 1, 1}), large = image;
    large.width = large.height = SIDE;
    large.y_stride = large.x_stride;
    pxf_device_params params = {.threads = 2};
    outcome sampled = select_in(&large, "a.median()", params, true);
    assert_near(sampled.quantiles[0], select_in(&large, "a.median()", params, false).quantiles[0],
                0);
    assert_int_equal(sampled.radix_passes, 0);
    assert_int_equal(sampled.rounds, 3);
    pxf_image_free(&image);
}

/* The workspace that `text` needs, as a share of the image. */
static double workspace_share(pxf_shape shape, const char *text)
{
    pxf_device *device;
    assert_ok(pxf_device_open("cpu", NULL, &device));
    pxf_image image = pxf_image_wrap(device, NULL, shape, NULL);
    pxf_pipeline *p = pxf_pipeline_create(device);
    pxf_result *result;
    size_t bytes;
    assert_ok(pxf_parse(p, text, &(pxf_named_value){"a", pxf_input(p, &image)}, 1, &result));
    assert_ok(pxf_workspace_size(p, &bytes));
    pxf_result_free(&result);
    pxf_pipeline_destroy(&p);
    pxf_device_close(&device);
    return (double)bytes / (double)image.batch_stride / shape.batch;
}

static void nothing_is_kept_for_a_sample_or_a_miss(void **state)
{
    (void)state;
    const pxf_shape large = {PXF_F32, 3840, 2160, 1, 1};
    assert_true(workspace_share(large, "exp(a).median()") < 0.05);
    assert_true(workspace_share(large, "(exp(a) + log(a)).median()") < 0.05);
    /* A filter is stored for the sample to read, but a mask of its holes is not. */
    assert_true(workspace_share(large, "a.shift(1, 1).median()") < 1.05);
}

static void a_large_batch_keeps_few_of_its_keys(void **state)
{
    (void)state;
    for (int32_t side = 128; side <= 1024; side *= 2)
        assert_true(workspace_share((pxf_shape){PXF_F32, side, side, 1, 10000}, "a.median()") <
                    0.13);
}

/* A long list on a large image has wide digits, and each later pass searches for a key's slot. */
static void a_long_list_agrees_with_single_quantiles(void **state)
{
    (void)state;
    enum { COUNT = 40 };
    double q[COUNT], listed[COUNT];
    for (int i = 0; i < COUNT; i++)
        q[i] = i * 7 % 33 / 32.0; /* out of order, and some twice */
    pxf_image image = noise((pxf_shape){PXF_I64, 512, 256, 1, 1});
    for (pxf_type type = PXF_U8; type <= PXF_F64; type++) {
        pxf_test_context("%s", pxf_type_name(type));
        pxf_pipeline *p = pxf_pipeline_create(NULL);
        const pxf_stat_params pooled = {.pool = PXF_POOL_CHANNELS};
        pxf_image samples =
            pxf_image_wrap(NULL, image.data,
                           (pxf_shape){type, 2048 / (int32_t)pxf_type_size(type), 512, 1, 1}, NULL);
        pxf_value a = pxf_input(p, &samples), singles[COUNT];
        pxf_value list = pxf_quantile(a, pxf_reals(p, q, COUNT), &pooled);
        for (int i = 0; i < COUNT; i++)
            singles[i] = pxf_quantile(a, pxf_real(p, q[i]), &pooled);
        assert_ok(pxf_run(p, NULL));
        assert_ok(pxf_read(list, NULL, listed, COUNT));
        for (int i = 0; i < COUNT; i++) {
            double single;
            assert_ok(pxf_read(singles[i], NULL, &single, 1));
            assert_near(listed[i], single, 0);
        }
        pxf_pipeline_destroy(&p);
    }
    pxf_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sampling_finds_every_kind_of_quantile),
        cmocka_unit_test(a_bracket_that_misses_leaves_it_to_radix_passes),
        cmocka_unit_test(a_miss_by_one_rank_is_noticed),
        cmocka_unit_test(a_large_image_takes_two_samples),
        cmocka_unit_test(nothing_is_kept_for_a_sample_or_a_miss),
        cmocka_unit_test(a_large_batch_keeps_few_of_its_keys),
        cmocka_unit_test(a_long_list_agrees_with_single_quantiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
