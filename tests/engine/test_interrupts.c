/* A call that is interrupted at any poll says so, and everything works afterwards. */
#include <pthread.h>

#include "base/error.h"
#include "engine/scene.h"

typedef struct countdown {
    int64_t polls, last; /* it says yes at the last */
    pthread_t thread;
} countdown;

static bool has_run_out(void *user)
{
    countdown *c = user;
    assert_true(pthread_equal(c->thread, pthread_self()));
    assert_true(c->polls < c->last);
    return ++c->polls == c->last;
}

static pxf_status run_and_read(pxf_value result, double *out)
{
    PXF_TRY(pxf_run(result.pipeline, NULL));
    return pxf_read(result, NULL, out, 1);
}

static void interrupt_in_turn(pxf_device *device, const char *text)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 701, 400, 1), NUMBERS(1, 5, 2, 8, 3, 0, 9));
    pxf_value many = pxf_scene_input(&s, SHAPE(PXF_U8, 200, 90, 9), NUMBERS(1, 5, 2, 8));
    pxf_value boxes = pxf_scene_input(&s, SHAPE(PXF_I32, 4, 100, 1), NUMBERS(1, 5, 20, 80, 30));
    pxf_named_value names[] = {{"a", a}, {"many", many}, {"boxes", boxes}};
    pxf_result *result;
    double wanted = 0, found = 0;
    assert_ok(pxf_parse(s.p, text, names, COUNT_OF(names), &result));
    assert_ok(run_and_read(result->value, &wanted));
    pxf_status status = PXF_INTERRUPTED;
    for (int64_t last = 1; status == PXF_INTERRUPTED; last += 1 + last / 3) {
        pxf_test_context("%s, poll %d", text, (int)last);
        countdown c = {.last = last, .thread = pthread_self()};
        pxf_set_interrupt_check(has_run_out, &c);
        status = pxf_run(s.p, NULL);
        pxf_set_interrupt_check(NULL, NULL);
        assert_int_equal(status, c.polls == last ? PXF_INTERRUPTED : PXF_OK);
        if (status == PXF_INTERRUPTED) {
            assert_contains(pxf_pipeline_error(s.p), "interrupted");
            assert_fails(pxf_read(result->value, NULL, &found, 1), PXF_INVALID, "no run");
        }
        assert_true(c.polls > 0 || pxf_device_threads(device) > 1); /* helpers may do it all */
        assert_ok(run_and_read(result->value, &found));
        assert_near(found, wanted, 0);
    }
    pxf_result_free(&result);
    pxf_scene_close(&s);
}

static void each_kind_of_walk_on_the_cpu(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "(a - a.mean()).std()",
        "a.gaussian(1).median_filter(1).sum()",
        "a.resize(3, 2, antialias=True).sum()",
        "(a * a.coord_x()).median()",
        "a.cast(u8).equalize().sum()",
        "(many * 2).sum(pool='all')",
        "a.draw_rects(boxes, 7).sum()",
    };
    for (int threads = 1; threads <= 3; threads += 2) {
        pxf_device *device;
        assert_ok(pxf_device_open("cpu", &(pxf_device_params){.threads = threads}, &device));
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            interrupt_in_turn(device, texts[i]);
        pxf_device_close(&device);
    }
}

static bool always(void *user)
{
    (void)user;
    return true;
}

static bool calls_the_library(void *user)
{
    assert_ok(pxf_poll_interrupt());
    pxf_set_interrupt_check(always, NULL);
    assert_int_equal(pxf_poll_interrupt(), PXF_INTERRUPTED);
    return ++*(int *)user == 2;
}

static void a_yes_lasts_and_a_check_may_set_another(void **state)
{
    (void)state;
    int calls = 0;
    pxf_set_interrupt_check(calls_the_library, &calls);
    assert_ok(pxf_poll_interrupt());
    for (int i = 0; i < 2; i++)
        assert_fails(pxf_poll_interrupt(), PXF_INTERRUPTED, "interrupted");
    pxf_set_interrupt_check(NULL, NULL);
    assert_ok(pxf_poll_interrupt());
    assert_int_equal(calls, 2);
}

static void no_compile_starts_but_a_small_run_is_left_alone(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value sum = pxf_sum(pxf_scene_input(&s, SHAPE(PXF_U8, 2, 1, 1), NUMBERS(1, 2)), NULL);
    pxf_set_interrupt_check(always, NULL);
    pxf_status prepared = pxf_prepare(s.p);
    pxf_set_interrupt_check(NULL, NULL);
    assert_int_equal(prepared, pxf_test_is_cpu(*state) ? PXF_OK : PXF_INTERRUPTED);
    assert_ok(pxf_prepare(s.p));

    double found = 0;
    pxf_set_interrupt_check(always, NULL);
    pxf_status ran = run_and_read(sum, &found);
    pxf_set_interrupt_check(NULL, NULL);
    assert_ok(ran);
    assert_near(found, 3, 0);
    pxf_scene_close(&s);
}

int main(void)
{
    const struct CMUnitTest once[] = {cmocka_unit_test(each_kind_of_walk_on_the_cpu),
                                      cmocka_unit_test(a_yes_lasts_and_a_check_may_set_another)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_compile_starts_but_a_small_run_is_left_alone)};
    return RUN_ON_DEVICES(tests) || cmocka_run_group_tests(once, NULL, NULL);
}
