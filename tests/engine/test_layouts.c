/* Memory: every width and offset, guard pages, many rows and images, and outputs over inputs. */
#include <sys/mman.h>
#include <unistd.h>

#include "engine/scene.h"

static long double ramp(int64_t index)
{
    return (long double)(index * 7 % 101);
}

/* `100 - a` and the sum of `a`, which between them load, store and reduce. */
typedef struct job {
    pxf_pipeline *p;
    pxf_value input, output, sum;
} job;

static job job_create(pxf_device *device, const pxf_image *in, const pxf_image *out)
{
    job j = {.p = pxf_pipeline_create(device)};
    j.input = pxf_input(j.p, in);
    j.output = pxf_output(pxf_cast(pxf_sub(pxf_int(j.p, 100), j.input), in->type), out);
    j.sum = pxf_sum(j.input, &(pxf_stat_params){.pool = PXF_POOL_ALL});
    return j;
}

static long double write_ramp(const pxf_image *host)
{
    long double sum = 0;
    for (int64_t i = 0; i < pxf_test_sample_count(host); i++) {
        pxf_test_store(host->type, pxf_test_sample_at(host, i), ramp(i));
        sum += ramp(i);
    }
    return sum;
}

static void check_inverse_ramp(const pxf_image *host)
{
    for (int64_t i = 0; i < pxf_test_sample_count(host); i++)
        assert_near(pxf_test_load(host->type, pxf_test_sample_at(host, i)), 100 - ramp(i), 0);
}

static void check_layouts(pxf_device *device, pxf_shape shape, const pxf_test_layout *from,
                          const pxf_test_layout *to)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_test_image *in = pxf_scene_blank(&s, shape, from);
    pxf_test_image *out = pxf_scene_blank(&s, shape, to);
    long double sum = write_ramp(&in->host);
    pxf_test_image_push(in);
    job j = job_create(device, &in->image, &out->image);
    assert_ok(pxf_run(j.p, NULL));
    assert_result(j.sum, sum);
    assert_true(pxf_test_image_pull(out));
    check_inverse_ramp(&out->host);
    pxf_pipeline_destroy(&j.p);
    pxf_scene_close(&s);
}

static void check_widths_and_offsets(pxf_device *device, pxf_type type, int32_t channels)
{
    for (int32_t width = 1; width <= 67; width++) {
        for (int32_t left = 0; left <= 16; left++) {
            pxf_test_context("%s, %d channels, width %d, left %d", pxf_type_name(type), channels,
                             width, left);
            /* Pitches are a multiple of 16 samples on one side, and odd or negative on the other.
             */
            pxf_test_layout even = {.left = left, .right = 96 - left - width};
            pxf_test_layout odd = {.left = 16 - left, .row_gap = 1, .flip_y = left % 2};
            bool swap = width % 2;
            check_layouts(device, SHAPE(type, width, 3, channels), swap ? &odd : &even,
                          left == 0 || swap ? &even : &odd);
        }
    }
}

static void every_width_at_every_offset(void **state)
{
    FOR_TYPES (type, PXF_U8, PXF_F64, PXF_U8, *state)
        check_widths_and_offsets(*state, type, 1 + (int32_t)type % 4);
    if (pxf_test_is_thorough(*state)) {
        check_widths_and_offsets(*state, PXF_U8, 1);
        check_widths_and_offsets(*state, PXF_F32, 1);
    }
}

enum { ROWS = 3 };

/* Each row has a page to itself, between pages that cannot be read or written. */
static char *map_fenced_rows(size_t page)
{
    char *pages = mmap(NULL, (2 * ROWS + 1) * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    for (size_t row = 0; row < ROWS; row++)
        assert_int_equal(mprotect(pages + (2 * row + 1) * page, page, PROT_READ | PROT_WRITE), 0);
    return pages;
}

static pxf_image fenced_image(char *pages, size_t page, pxf_shape shape, bool at_end)
{
    size_t bytes = (size_t)shape.width * (size_t)shape.channels * pxf_type_size(shape.type);
    return pxf_image_wrap(NULL, pages + page + (at_end ? page - bytes : 0), shape,
                          &(pxf_layout){.pitch = 2 * (int64_t)page});
}

/* Other ways of reading. They only have to stay inside the rows. */
static void add_readers(pxf_value a)
{
    pxf_stats(pxf_flip_x(a), NULL);
    pxf_median(pxf_gray(a), NULL);
    pxf_max(pxf_channels(a, (int[]){0}, 1), NULL);
    for (pxf_method method = PXF_LINEAR; method <= PXF_AREA; method++)
        pxf_max(pxf_resize(a, 21, 2, &(pxf_resize_params){.method = method, .no_antialias = true}),
                NULL);
}

static void add_border_readers(pxf_value a)
{
    for (int32_t step = -1; step <= 1; step += 2)
        pxf_max(pxf_shift(a, step, step, PXF_NONE), NULL);
    pxf_max(pxf_shift(a, INT32_MAX, INT32_MIN, PXF_NONE), NULL);
    pxf_max(pxf_pad(a, 17, 2, 17, 2, PXF_NONE), NULL);
    pxf_max(pxf_letterbox(a, 21, 21, &(pxf_letterbox_params){.fill = pxf_int(a.pipeline, 1)}),
            NULL);
}

static void add_window_readers(pxf_value a, pxf_shape shape)
{
    pxf_value sigma = pxf_real(a.pipeline, 2);
    pxf_value holed = pxf_valid(a, PXF_NONE);
    pxf_max(pxf_decimate(a, 2 + shape.width % 7, PXF_NONE), NULL);
    pxf_max(pxf_fill_holes(pxf_test_is_float(shape.type) ? a : holed, 2, PXF_PICK_MAX), NULL);
    if (shape.channels == 1)
        pxf_max(pxf_bilateral(pxf_test_is_float(shape.type) ? a : holed, 2, sigma, sigma), NULL);
}

static void add_box_readers(pxf_value a, pxf_shape shape)
{
    const double boxes[][4] = {
        {0, 0, shape.width, ROWS}, {-9, -9, 99, 99}, {shape.width, ROWS, -99, -99},
        {1e300, -1e300, 1, 1},     {NAN, 0, 1, NAN}, {-INFINITY, 0, INFINITY, INFINITY}};
    pxf_list list = {.data = boxes, .type = PXF_F64, .rows = COUNT_OF(boxes), .columns = 4};
    pxf_max(pxf_crop_resize(a, pxf_input_list(a.pipeline, &list), 37, 5, PXF_XYWH), NULL);
}

/* The image is the chroma in either form, and the luma. Each plane ends where the image does. */
static void add_nv12_readers(pxf_value a, pxf_shape shape)
{
    if (shape.type != PXF_U8 || shape.channels > 2 || shape.width * shape.channels % 2 != 0)
        return;
    pxf_value y = shape.channels == 1 ? a : pxf_resize(pxf_gray(a), 2 * shape.width, ROWS, NULL);
    for (int32_t top = 0; top <= 1; top++) {
        pxf_value uv = pxf_crop(a, 0, top, shape.width, 2);
        pxf_value rgb = pxf_from_nv12(y, uv, PXF_BT601, PXF_RANGE_FULL);
        pxf_max(rgb, NULL);
        pxf_max(pxf_letterbox(rgb, 21, 21, NULL), NULL);
    }
}

/* The guard pages need no sanitizer, and under one every round would take minutes. */
#ifdef PXF_SANITIZED
enum { ROUND_STEP = 7 };
#else
enum { ROUND_STEP = 1 };
#endif

static void nothing_is_read_outside_the_rows(void **state)
{
    if (!pxf_test_is_cpu(*state)) {
        print_message("only host memory can have guard pages\n");
        skip();
    }
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *in_pages = map_fenced_rows(page);
    char *out_pages = map_fenced_rows(page);
    for (int32_t round = 0; round < 10 * 4 * 67 * 2; round += ROUND_STEP) {
        pxf_shape shape = SHAPE(PXF_U8 + round % 10, 1 + round / 80, ROWS, 1 + round / 10 % 4);
        bool at_end = round / 40 % 2;
        pxf_image in = fenced_image(in_pages, page, shape, at_end);
        pxf_image out = fenced_image(out_pages, page, shape, at_end);
        long double sum = write_ramp(&in);
        job j = job_create(*state, &in, &out);
        add_readers(j.input);
        add_border_readers(j.input);
        add_window_readers(j.input, shape);
        add_box_readers(j.input, shape);
        add_nv12_readers(j.input, shape);
        assert_ok(pxf_run(j.p, NULL));
        assert_result(j.sum, sum);
        check_inverse_ramp(&out);
        pxf_pipeline_destroy(&j.p);
    }
    munmap(in_pages, (2 * ROWS + 1) * page);
    munmap(out_pages, (2 * ROWS + 1) * page);
}

static void more_rows_or_images_than_16_bits_count(void **state)
{
    pxf_test_layout gaps = {.row_gap = 1};
    check_layouts(*state, SHAPE(PXF_U8, 3, 70000, 3), &gaps, &gaps);
    check_layouts(*state, (pxf_shape){PXF_U8, 3, 2, 3, 70000}, &gaps, &gaps);

    static double sums[70000];
    pxf_scene s = pxf_scene_open(*state);
    pxf_value sum = pxf_sum(
        pxf_scene_input(&s, (pxf_shape){PXF_U8, 2, 1, 1, 70000}, NUMBERS(1, 2, 3, 4, 5, 6)), NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_ok(pxf_read(sum, NULL, sums, COUNT_OF(sums)));
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        assert_near(sums[i], 3 + i % 3 * 4, 0);
    pxf_scene_close(&s);
}

enum { WIDTH = 700, HEIGHT = 300 };

static pxf_test_image *ramp_image(pxf_scene *s, pxf_type type)
{
    pxf_test_image *image = pxf_scene_blank(s, SHAPE(type, WIDTH, HEIGHT, 1), NULL);
    write_ramp(&image->host);
    pxf_test_image_push(image);
    return image;
}

static void an_output_shifted_over_its_input(void **state)
{
    static const int32_t shifts[][4] = {{0, 0, 1, 0}, {1, 0, 0, 0}, {0, 0, 0, 1}, {0, 1, 0, 0}};
    for (size_t k = 0; k < COUNT_OF(shifts); k++) {
        const int32_t *at = shifts[k];
        pxf_scene s = pxf_scene_open(*state);
        pxf_test_image *image = ramp_image(&s, PXF_F32);
        pxf_image from;
        pxf_image to;
        assert_ok(pxf_view_crop(&image->image, at[0], at[1], WIDTH - 1, HEIGHT - 1, &from));
        assert_ok(pxf_view_crop(&image->image, at[2], at[3], WIDTH - 1, HEIGHT - 1, &to));
        pxf_output(pxf_neg(pxf_input(s.p, &from)), &to);
        assert_ok(pxf_run(s.p, NULL));
        assert_true(pxf_test_image_pull(image));
        for (int64_t y = 0; y < HEIGHT - 1; y++)
            for (int64_t x = 0; x < WIDTH - 1; x++)
                assert_near(pxf_test_get(image, (y + at[3]) * WIDTH + x + at[2]),
                            -ramp((y + at[1]) * WIDTH + x + at[0]), 0);
        pxf_scene_close(&s);
    }
}

static void a_flip_in_place(void **state)
{
    for (int by_view = 0; by_view < 2; by_view++) {
        pxf_scene s = pxf_scene_open(*state);
        pxf_test_image *image = ramp_image(&s, PXF_U8);
        pxf_image turned;
        assert_ok(pxf_view_flip_x(&image->image, &turned));
        assert_ok(pxf_view_flip_y(&turned, &turned));
        pxf_value a = pxf_input(s.p, by_view ? &turned : &image->image);
        pxf_output(by_view ? a : pxf_flip_x(pxf_flip_y(a)), &image->image);
        assert_ok(pxf_run(s.p, NULL));
        assert_true(pxf_test_image_pull(image));
        for (int64_t i = 0; i < WIDTH * HEIGHT; i++)
            assert_near(pxf_test_get(image, i), ramp(WIDTH * HEIGHT - 1 - i), 0);
        pxf_scene_close(&s);
    }
}

static void two_images_change_places(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *a = pxf_scene_image(&s, SHAPE(PXF_U8, WIDTH, HEIGHT, 1), NUMBERS(1, 2, 3));
    pxf_test_image *b = pxf_scene_image(&s, SHAPE(PXF_U8, WIDTH, HEIGHT, 1), NUMBERS(4, 5));
    pxf_output(pxf_input(s.p, &a->image), &b->image);
    pxf_output(pxf_input(s.p, &b->image), &a->image);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(a, 4, 5);
    assert_samples(b, 1, 2, 3);
    pxf_scene_close(&s);
}

static void a_store_waits_for_the_last_reader(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *image = pxf_scene_image(&s, SHAPE(PXF_F32, WIDTH, HEIGHT, 1), NUMBERS(1, 2, 9));
    pxf_value a = pxf_input(s.p, &image->image);
    pxf_output(pxf_sub(a, pxf_mean(a, NULL)), &image->image);
    pxf_value median = pxf_median(a, NULL);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(image, -3, -2, 5);
    assert_result(median, 2);
    pxf_scene_close(&s);
}

/* A plan made for separate images must not be used once they overlap. */
static void an_overlap_made_by_rebinding(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *image =
        pxf_scene_image(&s, SHAPE(PXF_U8, WIDTH, HEIGHT, 1), NUMBERS(1, 2, 3, 4));
    pxf_test_image *other = pxf_scene_blank(&s, SHAPE(PXF_U8, WIDTH, HEIGHT, 1), NULL);
    pxf_value output = pxf_output(pxf_flip_x(pxf_input(s.p, &image->image)), &other->image);
    assert_ok(pxf_run(s.p, NULL));
    pxf_bind(output, &image->image);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(other, 4, 3, 2, 1);
    assert_samples(image, 4, 3, 2, 1);
    pxf_scene_close(&s);
}

/* Both views start at the same byte, and have the same shape. */
static void a_copy_between_the_channels_of_one_image(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_test_image *image = pxf_scene_image(&s, SHAPE(PXF_U8, 70, 3, 3), NUMBERS(1, 2, 3));
    pxf_image from;
    assert_ok(pxf_view_channels(&image->image, 0, 2, &from));
    pxf_image to = from;
    to.channel_stride *= 2;
    pxf_output(pxf_input(s.p, &from), &to);
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(image, 1, 2, 2);
    pxf_scene_close(&s);
}

/* A GPU loads such rows in whole words. With no guard bytes, a memory checker sees any overreach.
 */
static void a_misaligned_image_may_end_where_its_block_does(void **state)
{
    for (pxf_type type = PXF_U8; type <= PXF_U16; type += PXF_U16 - PXF_U8)
        for (int32_t width = 63; width <= 65; width++)
            check_layouts(*state, SHAPE(type, width, 2, 1), &(pxf_test_layout){.lead = 1}, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_at_every_offset),
        cmocka_unit_test(nothing_is_read_outside_the_rows),
        cmocka_unit_test(more_rows_or_images_than_16_bits_count),
        cmocka_unit_test(an_output_shifted_over_its_input),
        cmocka_unit_test(a_flip_in_place),
        cmocka_unit_test(two_images_change_places),
        cmocka_unit_test(a_store_waits_for_the_last_reader),
        cmocka_unit_test(an_overlap_made_by_rebinding),
        cmocka_unit_test(a_copy_between_the_channels_of_one_image),
        cmocka_unit_test(a_misaligned_image_may_end_where_its_block_does),
    };
    return RUN_ON_DEVICES(tests);
}
