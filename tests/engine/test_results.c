/* Describing values, reading results, and merging summaries. */
#include "engine/scene.h"

static void assert_described(pxf_value value, pxf_kind kind, pxf_shape shape, int64_t entries)
{
    pxf_value_info info;
    assert_ok(pxf_describe(value, &info));
    assert_int_equal(info.kind, kind);
    assert_memory_equal(&info.shape, &shape, sizeof shape);
    assert_int_equal(info.entries, entries);
}

static void every_kind_is_described(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_U8, 7, 5, 3, 2}, NUMBERS(0));
    pxf_stat_params pooled = {.pool = PXF_POOL_BATCH};
    pxf_value two = pxf_reals(s.p, (double[]){0.1, 0.9}, 2);
    assert_described(pxf_sub(a, a), PXF_IMAGE, (pxf_shape){PXF_I16, 7, 5, 3, 2}, 1);
    assert_described(two, PXF_NUMBERS, SHAPE(PXF_F64, 1, 1, 2), 1);
    assert_described(pxf_scene_list(&s, PXF_I32, 2, NUMBERS(1, 2, 3, 4, 5, 6)), PXF_LIST,
                     SHAPE(PXF_I32, 2, 3, 1), 1);
    assert_described(pxf_min(a, NULL), PXF_STATISTIC, (pxf_shape){PXF_U8, 1, 1, 3, 2}, 1);
    assert_described(pxf_argmin(a, &pooled), PXF_POSITION, SHAPE(PXF_I32, 1, 1, 3), 2);
    assert_described(pxf_quantile(a, two, &pooled), PXF_SERIES, SHAPE(PXF_F64, 1, 1, 3), 2);
    assert_described(pxf_histogram(a, PXF_NONE, PXF_NONE, PXF_NONE, &pooled), PXF_SERIES,
                     SHAPE(PXF_I64, 1, 1, 3), 256);
    assert_described(pxf_stats(a, &pooled), PXF_SUMMARY, SHAPE(PXF_U8, 1, 1, 3), 1);
    pxf_scene_close(&s);
}

static void the_types_that_the_manual_names(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value of[PXF_F64 + 1];
    for (pxf_type type = PXF_BOOL; type <= PXF_F64; type++)
        of[type] = pxf_scene_input(&s, SHAPE(type, 1, 1, 1), NUMBERS(0));
    pxf_value a = of[PXF_U8];
    assert_int_equal(pxf_scene_type(pxf_add(a, a)), PXF_U16);
    assert_int_equal(pxf_scene_type(pxf_absdiff(a, a)), PXF_U8);
    assert_int_equal(pxf_scene_type(pxf_add(of[PXF_BOOL], of[PXF_BOOL])), PXF_U16);
    assert_int_equal(pxf_scene_type(pxf_mul(of[PXF_U32], of[PXF_U32])), PXF_I64);
    assert_int_equal(pxf_scene_type(pxf_maximum(a, pxf_int(s.p, 300))), PXF_U16);
    assert_int_equal(pxf_scene_type(pxf_maximum(of[PXF_I32], of[PXF_F32])), PXF_F64);
    pxf_value parts[] = {of[PXF_U16], of[PXF_I16], of[PXF_F32]};
    assert_int_equal(pxf_scene_type(pxf_merge(parts, 3)), PXF_F32);
    assert_int_equal(pxf_scene_type(pxf_add(of[PXF_I64], of[PXF_F16])), PXF_F32);
    assert_int_equal(pxf_scene_type(pxf_where(of[PXF_F64], pxf_int(s.p, 1), pxf_int(s.p, 0))),
                     PXF_U8);
    assert_int_equal(pxf_scene_type(pxf_div(pxf_sub(a, pxf_mean(a, NULL)), pxf_std(a, NULL))),
                     PXF_F32);
    pxf_scene_close(&s);
}

static void assert_number(pxf_value value, pxf_type type, long double number)
{
    assert_described(value, PXF_NUMBERS, SHAPE(type, 1, 1, 1), 1);
    assert_result(value, number);
}

static void plain_numbers_follow_python(void **state)
{
    pxf_pipeline *p = pxf_pipeline_create(*state);
    pxf_value two = pxf_int(p, 2);
    pxf_value minus_seven = pxf_int(p, -7);
    assert_number(pxf_div(minus_seven, two), PXF_F64, -3.5);
    assert_number(pxf_pow(minus_seven, two), PXF_I64, 49);
    assert_number(pxf_pow(two, minus_seven), PXF_F64, 0x1p-7);
    assert_number(pxf_shift_right(minus_seven, two), PXF_I64, -2);
    assert_number(pxf_bit_not(two), PXF_I64, -3);
    assert_number(pxf_add(pxf_real(p, 0.1), pxf_real(p, 0.2)), PXF_F64, 0.1 + 0.2);
    assert_number(pxf_add(pxf_bool(p, true), pxf_bool(p, true)), PXF_I64, 2);
    assert_number(pxf_round(pxf_real(p, 2.5)), PXF_I64, 2);
    assert_number(pxf_gt(pxf_int(p, (INT64_C(1) << 53) + 1), pxf_real(p, 0x1p53)), PXF_BOOL, 1);
    pxf_mul(pxf_int(p, INT64_MAX), two);
    assert_fails(pxf_run(p, NULL), PXF_INVALID, "mul", "i64");
    pxf_pipeline_destroy(&p);
}

static void integers_are_read_exactly(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_I64, 2, 1, 2), NUMBERS(INT64_MAX - 1, 1, 0, 2));
    pxf_value max = pxf_max(a, NULL);
    pxf_value mean = pxf_mean(a, NULL);
    int64_t ints[2] = {0};
    double reals[2] = {0};
    pxf_summary summary;
    assert_fails(pxf_read(max, NULL, reals, 2), PXF_INVALID, "run");
    assert_ok(pxf_run(s.p, NULL));
    assert_fails(pxf_read_ints(max, NULL, ints, 1), PXF_INVALID, "capacity");
    assert_fails(pxf_read_ints(mean, NULL, ints, 2), PXF_INVALID, "pxf_read");
    assert_fails(pxf_read(a, NULL, reals, 2), PXF_INVALID, "image");
    assert_fails(pxf_read_stats(max, NULL, &summary, 1), PXF_INVALID, "stats");
    assert_int_equal(ints[0], 0);
    assert_ok(pxf_read_ints(max, NULL, ints, 2));
    assert_int_equal(ints[0], INT64_MAX - 1);
    assert_int_equal(ints[1], 2);
    pxf_scene_close(&s);
}

static void assert_same_position(pxf_position a, pxf_position b)
{
    assert_true(a.x == b.x && a.y == b.y && a.channel == b.channel && a.image == b.image);
}

static void assert_same_summary(const pxf_channel_summary *a, const pxf_channel_summary *b)
{
    assert_true(a->count == b->count && a->nan == b->nan && a->inf == b->inf &&
                a->nonzero == b->nonzero);
    assert_true(a->min == b->min && a->max == b->max && a->linf == b->linf);
    assert_memory_equal(&a->exact, &b->exact, sizeof a->exact);
    assert_same_position(a->argmin, b->argmin);
    assert_same_position(a->argmax, b->argmax);
    assert_near(a->sum, b->sum, 1e-12 * b->l1);
    assert_near(a->l1, b->l1, 1e-12 * b->l1);
    assert_near(a->mean, b->mean, 1e-12 * b->linf);
    assert_near(a->l2, b->l2, 1e-12 * b->l2);
    assert_near(a->rms, b->rms, 1e-12 * b->rms);
    assert_near(a->std, b->std, 1e-9 * b->std);
}

static void tiny_summaries_merge(void **state)
{
    const double unit = 0x1p-600;
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, (pxf_shape){PXF_F64, 1, 1, 1, 2}, NUMBERS(unit, 7 * unit));
    pxf_value stats = pxf_stats(a, NULL);
    pxf_summary parts[2];
    assert_ok(pxf_run(s.p, NULL));
    assert_ok(pxf_read_stats(stats, NULL, parts, 2));
    assert_ok(pxf_summary_merge(&parts[0], &parts[1]));
    assert_near(parts[0].channel[0].std / unit, 3, 1e-12);
    assert_near(parts[0].channel[0].rms / unit, 5, 1e-12);
    pxf_scene_close(&s);
}

static void merged_summaries_equal_the_pooled_one(void **state)
{
    enum { IMAGES = 4, EACH = 37 * 5 * 2 };
    pxf_test_random random = pxf_test_random_start();
    FOR_TYPES (type, PXF_BOOL, PXF_F64, PXF_F64, *state) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_test_image *batch = pxf_scene_blank(&s, (pxf_shape){type, 37, 5, 2, IMAGES}, NULL);
        long double mean = type == PXF_F64 || type == PXF_I64 ? 1e12 : 0;
        for (int64_t i = 0; i < IMAGES * EACH; i++) /* in floats, the first image is all holes */
            pxf_test_set(batch, i,
                         i < EACH && pxf_test_is_float(type)
                             ? NAN
                             : mean + pxf_test_tame_sample(&random, type));
        pxf_test_image_push(batch);
        pxf_value a = pxf_input(s.p, &batch->image);
        pxf_value separate = pxf_stats(a, NULL);
        pxf_value pooled = pxf_stats(a, &(pxf_stat_params){.pool = PXF_POOL_BATCH});
        pxf_summary parts[IMAGES];
        pxf_summary whole;
        assert_ok(pxf_run(s.p, NULL));
        assert_ok(pxf_read_stats(separate, NULL, parts, IMAGES));
        assert_ok(pxf_read_stats(pooled, NULL, &whole, 1));

        pxf_summary total = {0};
        assert_ok(pxf_summary_merge(&total, &parts[0]));
        assert_ok(pxf_summary_merge(&parts[2], &parts[3]));
        assert_ok(pxf_summary_merge(&total, &parts[1]));
        assert_ok(pxf_summary_merge(&total, &parts[2]));
        assert_int_equal(total.images, IMAGES);
        assert_int_equal(whole.images, IMAGES);
        for (int c = 0; c < 2; c++)
            assert_same_summary(&total.channel[c], &whole.channel[c]);

        whole.channels = 1;
        assert_fails(pxf_summary_merge(&total, &whole), PXF_INVALID, "channel");
        assert_int_equal(total.images, IMAGES);
        pxf_scene_close(&s);
    }
}

static void assert_same_results(pxf_value a, pxf_value b, double tolerance)
{
    double results[2][2 * PXF_FEW_CHANNELS] = {{0}};
    assert_ok(pxf_read(a, NULL, results[0], COUNT_OF(results[0])));
    assert_ok(pxf_read(b, NULL, results[1], COUNT_OF(results[1])));
    for (size_t i = 0; i < COUNT_OF(results[0]); i++)
        assert_near(results[0][i], results[1][i], tolerance * fabs(results[1][i]));
}

/* The CPU accumulates packed channels where they lie, and the squares of a difference as it takes
 * it. Long runs of extreme samples would overflow a lane that is too narrow. */
static void packed_channels_give_what_planes_do(void **state)
{
    typedef pxf_value statistic(pxf_value, const pxf_stat_params *);
    static statistic *const statistics[] = {pxf_sum, pxf_linf, pxf_min, pxf_l2, pxf_argmax};
    static const pxf_type types[] = {PXF_U8, PXF_U16, PXF_F32};
    pxf_test_random random = pxf_test_random_start();
    for (size_t n = 0; n < 3 * COUNT_OF(types); n++) {
        if (!pxf_test_is_thorough(*state) && n > 0) /* each case is a kernel to compile */
            break;
        pxf_shape shape = {types[n / 3], 257, 151, 2 + (int32_t)(n % 3), 1};
        int64_t samples = (int64_t)shape.width * shape.height * shape.channels;
        long double top = shape.type == PXF_U8 ? 255 : 65535;
        pxf_scene s = pxf_scene_open(*state);
        pxf_test_image *images[2][2]; /* packed and planar, of each operand */
        for (int i = 0; i < 4; i++)
            images[i / 2][i % 2] = pxf_scene_blank(&s, shape, &(pxf_test_layout){.planar = i / 2});
        for (int64_t i = 0; i < samples; i++) {
            long double noise = i < samples / 2 ? 0 : pxf_test_bits(&random) % 200;
            long double a = shape.type == PXF_F32 && i == samples - 999 ? NAN : top - noise;
            for (int planar = 0; planar < 2; planar++) {
                pxf_test_set(images[planar][0], i, a);
                pxf_test_set(images[planar][1], i, i % 7 * noise / 7);
            }
        }
        for (int i = 0; i < 4; i++)
            pxf_test_image_push(images[i / 2][i % 2]);

        for (size_t i = 0; i < 4 * COUNT_OF(statistics);
             i += pxf_test_is_thorough(*state) ? 1 : 15) {
            const pxf_stat_params params = {.pool = i % 2 ? PXF_POOL_CHANNELS : 0};
            pxf_pipeline *pipelines[2];
            pxf_value results[2];
            for (int planar = 0; planar < 2; planar++) {
                pxf_pipeline *p = pipelines[planar] = pxf_pipeline_create(*state);
                pxf_value a = pxf_input(p, &images[planar][0]->image);
                if (i / 2 % 2)
                    a = pxf_sub(pxf_input(p, &images[planar][1]->image), a);
                /* In f64, the planes take none of the integer loops. */
                results[planar] = statistics[i / 4](planar ? pxf_cast(a, PXF_F64) : a, &params);
                assert_ok(pxf_run(p, NULL));
            }
            pxf_test_context("case %zu of %d-channel %s", i, shape.channels,
                             pxf_type_name(shape.type));
            assert_same_results(results[0], results[1], 1e-12);
            pxf_pipeline_destroy(&pipelines[0]);
            pxf_pipeline_destroy(&pipelines[1]);
        }
        pxf_scene_close(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_is_described),
        cmocka_unit_test(the_types_that_the_manual_names),
        cmocka_unit_test(plain_numbers_follow_python),
        cmocka_unit_test(integers_are_read_exactly),
        cmocka_unit_test(tiny_summaries_merge),
        cmocka_unit_test(packed_channels_give_what_planes_do),
        cmocka_unit_test(merged_summaries_equal_the_pooled_one),
    };
    return RUN_ON_DEVICES(tests);
}
