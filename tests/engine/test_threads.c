/* Many threads on one device, each with its own pipeline and stream. */
#include <pthread.h>

#include "engine/scene.h"

typedef struct worker {
    pxf_device *device;
    pxf_image image;
    int number;
    int right_answers;
} worker;

enum { WORKERS = 8, RUNS = 20, SAMPLES = 512 * 300 };

/* cmocka's assertions are for the main thread, so this only counts. */
static void *work(void *argument)
{
    worker *w = argument;
    pxf_stream stream = NULL;
    if (pxf_stream_create(w->device, &stream) != PXF_OK)
        return NULL;
    pxf_pipeline *p = pxf_pipeline_create(w->device);
    pxf_value gain = pxf_real(p, 0);
    pxf_value scaled = pxf_mul(pxf_input(p, &w->image), gain);
    pxf_value spread = pxf_l1(pxf_sub(scaled, pxf_mean(scaled, NULL)), NULL);
    for (int run = 1; run <= RUNS; run++) {
        double result = 0;
        pxf_set_real(gain, run);
        w->right_answers += pxf_run(p, stream) == PXF_OK &&
                            pxf_read(spread, stream, &result, 1) == PXF_OK &&
                            result == (double)SAMPLES * run * w->number;
    }
    pxf_pipeline_destroy(&p);
    pxf_stream_destroy(w->device, &stream);
    return NULL;
}

static void eight_threads_each_get_their_own_answer(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    worker workers[WORKERS];
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        pxf_test_image *image =
            pxf_scene_image(&s, SHAPE(PXF_U8, 512, 300, 1), NUMBERS(0, 2 * (i + 1)));
        workers[i] = (worker){.device = *state, .image = image->image, .number = i + 1};
    }
    assert_ok(pxf_stream_wait(*state, NULL));
    for (int i = 0; i < WORKERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < WORKERS; i++)
        assert_int_equal(workers[i].right_answers, RUNS);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(eight_threads_each_get_their_own_answer)};
    return RUN_ON_DEVICES(tests);
}
