/* Workspaces: the dry run, the caller's memory or allocator, sharing, and garbage. */
#include <string.h>

#include "engine/scene.h"

/* A job that needs scratch memory on every device: the flip in place goes through a temporary. */
typedef struct job {
    pxf_test_image *image;
    pxf_value median;
} job;

static pxf_value add_job(pxf_pipeline *p, const pxf_image *image)
{
    pxf_value a = pxf_input(p, image);
    pxf_output(pxf_flip_x(pxf_sub(a, pxf_mean(a, NULL))), image);
    return pxf_median(a, NULL);
}

static job job_in(pxf_scene *s, int32_t height)
{
    pxf_test_image *image = pxf_scene_image(s, SHAPE(PXF_F32, 96, height, 1), NUMBERS(1, 2, 9));
    return (job){image, add_job(s->p, &image->image)};
}

static void assert_done(job j)
{
    assert_result(j.median, 2);
    assert_samples(j.image, 5, -2, -3);
}

static size_t size_needed(pxf_pipeline *p)
{
    size_t size = 0;
    assert_ok(pxf_workspace_size(p, &size));
    return size;
}

/* Gives the pipeline a block of the scene's, which has guards around it. */
static pxf_test_image *lend_block(pxf_scene *s, size_t size, long double byte)
{
    pxf_test_image *block = pxf_scene_image(s, SHAPE(PXF_U8, (int32_t)size, 1, 1), NUMBERS(byte));
    pxf_workspace_params params = {
        .memory = block->image.data, .offset = block->image.offset, .size = size};
    pxf_workspace *workspace = NULL;
    assert_ok(pxf_workspace_create(s->device, &params, &workspace));
    pxf_use_workspace(s->p, workspace);
    pxf_workspace_destroy(&workspace);
    assert_null(workspace);
    return block;
}

static void a_dry_run_needs_no_pixels(void **state)
{
    size_t sizes[2];
    pxf_kernel_counts before = pxf_device_kernel_counts(*state);
    for (int real = 0; real < 2; real++) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_image image = pxf_scene_blank(&s, SHAPE(PXF_F32, 640, 480, 1), NULL)->image;
        image.data = real ? image.data : NULL;
        pxf_value a = pxf_input(s.p, &image);
        pxf_median(pxf_resize(pxf_resize(a, 500, 400, NULL), 300, 200, NULL), NULL);
        sizes[real] = size_needed(s.p);
        pxf_scene_close(&s);
    }
    pxf_kernel_counts after = pxf_device_kernel_counts(*state);
    assert_true(sizes[0] >= sizeof(float) * 500 * 400);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(&before, &after, sizeof before);
}

static void one_stage_needs_little_even_at_16_gigabytes(void **state)
{
    pxf_pipeline *p = pxf_pipeline_create(*state);
    pxf_image image = pxf_image_wrap(*state, NULL, SHAPE(PXF_F32, 65536, 65536, 1), NULL);
    pxf_stats(pxf_input(p, &image), NULL);
    assert_in_range(size_needed(p), 0, 1 << 20);
    pxf_pipeline_destroy(&p);
}

static void the_callers_block_may_hold_garbage(void **state)
{
    static const uint8_t garbage[] = {0xff, 0x7f, 0x01, 0};
    pxf_scene s = pxf_scene_open(*state);
    job j = job_in(&s, 300);
    size_t size = size_needed(s.p);
    pxf_test_image *block = lend_block(&s, size, 0);
    for (size_t i = 0; i < COUNT_OF(garbage); i++) {
        memset(pxf_test_sample_at(&block->host, 0), garbage[i], size);
        pxf_test_image_push(block);
        for (int64_t k = 0; k < 96 * 300; k++)
            pxf_test_set(j.image, k, k % 3 == 2 ? 9 : k % 3 + 1);
        pxf_test_image_push(j.image);
        assert_ok(pxf_run(s.p, NULL));
        pxf_test_image_push(block); /* results do not live in the workspace */
        assert_done(j);
    }
    pxf_scene_close(&s);
}

static void a_block_may_be_aligned_to_only_16_bytes(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    job j = job_in(&s, 300);
    size_t size = size_needed(s.p);
    pxf_test_image *block =
        pxf_scene_blank(&s, SHAPE(PXF_U8, (int32_t)size, 1, 1), &(pxf_test_layout){.lead = 16});
    pxf_workspace_params params = {
        .memory = block->image.data, .offset = block->image.offset, .size = size};
    pxf_workspace *workspace = NULL;
    assert_ok(pxf_workspace_create(*state, &params, &workspace));
    pxf_use_workspace(s.p, workspace);
    assert_ok(pxf_run(s.p, NULL));
    assert_done(j);
    pxf_workspace_destroy(&workspace);

    params.offset += 4;
    assert_fails(pxf_workspace_create(*state, &params, &workspace), PXF_INVALID, "align");
    assert_null(workspace);
    pxf_scene_close(&s);
}

static void a_block_that_is_too_small_is_refused(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    job j = job_in(&s, 300);
    lend_block(&s, size_needed(s.p) - 1, 0);
    assert_fails(pxf_run(s.p, NULL), PXF_INVALID, "workspace", "bytes");
    assert_samples(j.image, 1, 2, 9);

    pxf_use_workspace(s.p, NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_done(j);
    pxf_scene_close(&s);
}

typedef struct lender {
    pxf_device *device;
    pxf_image blocks[8];
    int lent, returned;
    bool refuses;
} lender;

static void *lend(void *user, size_t size)
{
    lender *l = user;
    if (l->refuses)
        return NULL;
    assert_true(l->lent < (int)COUNT_OF(l->blocks));
    pxf_image *block = &l->blocks[l->lent++];
    assert_ok(pxf_image_alloc(l->device, SHAPE(PXF_U8, (int32_t)size, 1, 1), NULL, block));
    return block->data;
}

static void take_back(void *user, void *memory)
{
    lender *l = user;
    for (int i = 0; i < l->lent; i++) {
        if (l->blocks[i].data == memory) {
            pxf_image_free(&l->blocks[i]);
            l->returned++;
            return;
        }
    }
    FAIL("memory came back that was not lent");
}

static pxf_workspace *workspace_from(lender *l)
{
    pxf_workspace *workspace = NULL;
    assert_ok(pxf_workspace_create(
        l->device, &(pxf_workspace_params){.allocator = {lend, take_back, l}}, &workspace));
    return workspace;
}

static void a_shared_workspace_grows_under_prepared_pipelines(void **state)
{
    lender l = {.device = *state};
    pxf_workspace *workspace = workspace_from(&l);
    pxf_scene scenes[3];
    job jobs[3];
    static const int32_t heights[] = {10, 3000, 20};
    for (int i = 0; i < 3; i++) {
        scenes[i] = pxf_scene_open(*state);
        jobs[i] = job_in(&scenes[i], heights[i]);
        pxf_use_workspace(scenes[i].p, workspace);
        assert_ok(pxf_prepare(scenes[i].p));
    }
    pxf_workspace_destroy(&workspace);
    assert_int_equal(l.lent, 2);
    for (int i = 0; i < 3; i++)
        assert_ok(pxf_run(scenes[i].p, NULL));
    for (int i = 0; i < 3; i++) {
        assert_done(jobs[i]);
        pxf_scene_close(&scenes[i]);
    }
    assert_int_equal(l.lent, 2);
    assert_int_equal(l.returned, 2);
}

static void an_allocator_may_refuse(void **state)
{
    lender l = {.device = *state, .refuses = true};
    pxf_workspace *workspace = workspace_from(&l);
    pxf_scene s = pxf_scene_open(*state);
    job j = job_in(&s, 300);
    pxf_use_workspace(s.p, workspace);
    assert_fails(pxf_run(s.p, NULL), PXF_NO_MEMORY, "workspace");
    assert_samples(j.image, 1, 2, 9);
    l.refuses = false;
    assert_ok(pxf_run(s.p, NULL));
    assert_done(j);
    pxf_scene_close(&s);
    pxf_workspace_destroy(&workspace);
    assert_int_equal(l.returned, l.lent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dry_run_needs_no_pixels),
        cmocka_unit_test(one_stage_needs_little_even_at_16_gigabytes),
        cmocka_unit_test(the_callers_block_may_hold_garbage),
        cmocka_unit_test(a_block_may_be_aligned_to_only_16_bytes),
        cmocka_unit_test(a_block_that_is_too_small_is_refused),
        cmocka_unit_test(a_shared_workspace_grows_under_prepared_pipelines),
        cmocka_unit_test(an_allocator_may_refuse),
    };
    return RUN_ON_DEVICES(tests);
}
