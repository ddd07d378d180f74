/* Random chains on batches of mixed sizes. Each must agree with the same chain on each image alone,
 * which the oracle judges elsewhere, and give the same bits on every device. The settings are those
 * of test_random.c. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "oracle/rules.h"
#include "support/devices.h"
#include "support/images.h"

enum { MOST_IMAGES = 5, MOST_STEPS = 5, MOST_FAILURES = 5 };

/* ---- Chains ---- */

/* Steps and endings are expressions over x and y, which have the same sizes. `k`, `m` and `boxes`
 * have a number, a matrix and a box for each image, and `grid` has positions. Where the text has
 * one of the marks, one of its choices goes. */
static const struct {
    char mark;
    const char *choices[7];
} marks[] = {
    {'#', {"1", "2", "3"}},
    {'?', {"True", "False"}},
    {'$', {"u8", "u8", "u16", "i32", "f16", "f32", "f64"}},
    {'@', {"'reflect'", "'symmetric'", "'replicate'", "'wrap'", "'constant'"}},
    {'^', {"'linear'", "'nearest'", "'cubic'"}},
    {'&', {"'linear'", "'linear'", "'nearest'", "'lower'", "'cubic'", "'lanczos'"}},
};

static const char *const steps[] = {
    "x.cast($)",
    "x * 0.5 + k",
    "maximum(x, y)",
    "x.valid()",
    "x.gray()",
    "x.fill(#)",
    "x.mask(y > x)",
    "where(k > 4, x.box(1), x)",
    "x - x.min()",
    "x.clamp(hi=x.median())",
    "x.cast(u16) - x.cast(u16).mean()",
    "x.cast(f32) / x.width + x.height",
    "x + x.coord_x() - y.coord_y()",
    "x + x.noise(k)",
    "x.gaussian(0.# + 0.5, border=@)",
    "x.gaussian(k, radius=#)",
    "x.box(#, border=@)",
    "x.erode(#, border=@)",
    "x.dilate(#, shape='disc')",
    "x.median_filter(#, border=@)",
    "x.sobel(1, 0, border=@)",
    "x.correlate([[1, 2, 3], [0, -1, 0.5], [2, 0, 0]], border=@)",
    "x.bilateral(#, 1.5, 40)",
    "x.cast(u8).equalize()",
    "x.cast(f32).fill_holes(#)",
    "x.shift(#, -#, border=@)",
    "x.flip_x()",
    "x.flip_y()",
    "x.rotate(30 * k, method=^, border=@)",
    "x.rotate(-#7, method=^)",
    "x.warp(m, method=^, border=@)",
};

/* These change the sizes, so x and y both take them. */
static const char *const reshapings[] = {
    ".pad(#, 0, 1, #, border=@)",
    ".transpose()",
    ".rot90(#)",
    ".pyr_down(border=@)",
    ".cast(u8).resize(shorter=#, method=&)",
    ".cast(u8).resize(width=1#, method=&, antialias=?)",
    ".cast(u8).resize(height=#, method=&)",
};

typedef enum agreement {
    EXACT,
    EXACT_IN_U8, /* and else each of the two is within the accuracy of a resize */
    RESIZED,     /* so in any type */
    SUMMED,      /* likewise, and devices may differ too */
} agreement;

typedef struct ending {
    const char *text;
    agreement agrees;
} ending;

// clang-format off
static const ending endings[] = {
    {"x.min()", EXACT}, {"x.max(mask=y > 2)", EXACT}, {"x.argmax()", EXACT}, {"x.count()", EXACT},
    {"x.median()", EXACT}, {"x.quantile([0.1, 0.75])", EXACT},
    {"x.cast(u8).histogram()", EXACT},
    {"x.cast(i32).sum()", EXACT}, {"x.mean()", SUMMED}, {"x.std()", SUMMED},
    {"x.crop(0, 0, 1, 1)", EXACT}, {"x.center_crop(1#, #)", EXACT},
    {"x.remap(grid, grid.flip_x(), ^, @)", EXACT},
    {"x.warp(m, 1#, 7, inverse=?, method=^, border=@)", EXACT},
    {"x.resize(1#, 7, &, antialias=?)", EXACT_IN_U8},
    {"x.cast(u8).resize(#, 1#, &).gaussian(1)", EXACT},
    {"x.resize(9, #, 'area')", RESIZED},
    {"x.resize(shorter=1#).center_crop(9, 9)", EXACT_IN_U8},
    {"x.letterbox(1#, 9, 1, antialias=?, method=&)", EXACT_IN_U8},
    {"x.crop_resize(boxes, 1#, 5, method=&, antialias=?, isolate=?)", EXACT_IN_U8},
    {"x.crop_resize(last_first, 5, #, method=&, antialias=?, index=index)", EXACT_IN_U8},
};
// clang-format on

/* The inputs. Those up to Y have mixed sizes, and those from BOXES on are lists. */
enum { X, Y, K, M, GRID, BOXES, LAST_FIRST, INDEX, INPUTS };

typedef struct chain {
    uint64_t seed;
    pxf_test_random random;
    int32_t count;
    pxf_shape shapes[MOST_IMAGES];
    char text[2048];
    const ending *end;
    agreement agrees;
} chain;

static void append(chain *c, pxf_test_random *random, const char *text)
{
    for (; *text; text++) {
        char letter[] = {*text, 0};
        const char *part = letter;
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            while (marks[i].mark == *text && (part == letter || !part))
                part = marks[i].choices[pxf_test_between(random, 0, COUNT_OF(marks->choices) - 1)];
        size_t length = strlen(c->text);
        assert_true(length + strlen(part) < sizeof c->text);
        memcpy(c->text + length, part, strlen(part) + 1);
    }
}

/* ---- Running one on some of its images ---- */

typedef struct run {
    const chain *chain;
    pxf_device *device;
    pxf_pipeline *p;
    bool is_mixed;
    pxf_named_value inputs[INPUTS];
    pxf_result *result;
    pxf_value output;
    pxf_test_image images[2 * (2 * MOST_IMAGES + 4)]; /* for two bindings */
    int image_count;
} run;

/* Samples depend only on the chain, the input and the image that they are in. */
static pxf_test_random random_for(const run *r, int input, int32_t image)
{
    return (pxf_test_random){(r->chain->seed * INPUTS + (uint64_t)input) * MOST_IMAGES +
                             (uint64_t)image};
}

static long double sample_for(pxf_test_random *random, int input, pxf_type type, int64_t index)
{
    if (input <= Y)
        return pxf_test_one_in(random, 30) ? NAN : pxf_test_tame_sample(random, type);
    long double unit = pxf_test_unit(random);
    if (input == M) /* near the identity */
        return (index % 4 == 0) + (unit - 0.5L) * (index % 3 == 2 ? 6 : 1);
    return input == K ? 0.5L + 7 * unit : input == GRID ? 12 * unit - 2 : rintl(80 * unit) / 4 - 3;
}

static pxf_image new_image(run *r, int input, pxf_shape shape, int32_t first)
{
    pxf_test_random random = random_for(r, input, first);
    pxf_test_layout layout = pxf_test_random_layout(&random);
    pxf_test_image *image = &r->images[r->image_count++];
    *image = pxf_test_image_create(r->device, shape, &layout);
    int64_t size = pxf_test_sample_count(&image->host) / shape.batch;
    for (int32_t n = 0; n < shape.batch; n++) {
        random = random_for(r, input, first + n);
        for (int64_t i = 0; i < size; i++)
            pxf_test_set(image, n * size + i, sample_for(&random, input, shape.type, i));
    }
    pxf_test_image_push(image);
    return image->image;
}

static void bind_images(run *r, int input, int32_t first, int32_t count)
{
    pxf_value *value = &r->inputs[input].value;
    pxf_image images[MOST_IMAGES];
    if (input <= Y)
        for (int32_t i = 0; i < count; i++)
            images[i] = new_image(r, input, r->chain->shapes[first + i], first + i);
    else if (input == GRID)
        images[0] = new_image(r, input, (pxf_shape){PXF_F32, 7, 5, 1, 1}, 0);
    else
        images[0] = new_image(
            r, input, (pxf_shape){PXF_F32, input == M ? 3 : 1, input == M ? 2 : 1, 1, count},
            first);
    bool is_mixed = r->is_mixed && input <= Y;
    if (!value->pipeline)
        *value = is_mixed ? pxf_input_batch(r->p, images, (size_t)count) : pxf_input(r->p, images);
    else if (is_mixed)
        pxf_bind_batch(*value, images, (size_t)count);
    else
        pxf_bind(*value, images);
}

static void bind_list(run *r, int input, int32_t first, int32_t count)
{
    int32_t index[MOST_IMAGES];
    float boxes[MOST_IMAGES][4];
    for (int32_t i = 0; i < count; i++) {
        index[i] = input == BOXES ? i : count - 1 - i;
        pxf_test_random random = random_for(r, BOXES, first + index[i]);
        for (int j = 0; j < 4; j++)
            boxes[i][j] = (float)sample_for(&random, BOXES, PXF_F32, j) / (j < 2 ? 4 : 1);
    }
    pxf_list list = {.data = boxes, .type = PXF_F32, .rows = count, .columns = 4};
    if (input == INDEX)
        list = (pxf_list){.data = index, .type = PXF_I32, .rows = count, .columns = 1};
    if (r->inputs[input].value.pipeline)
        pxf_bind_list(r->inputs[input].value, &list);
    else
        r->inputs[input].value = pxf_input_list(r->p, &list);
}

static void bind_inputs(run *r, int32_t first, int32_t count)
{
    for (int input = 0; input < INPUTS; input++)
        (input < BOXES ? bind_images : bind_list)(r, input, first, count);
}

/* It has a `result` unless the engine refuses the chain. */
static run open_run(const chain *c, pxf_device *device, bool is_mixed, int32_t first, int32_t count)
{
    static const char *const names[] = {"a", "b", "k", "m", "grid", "boxes", "last_first", "index"};
    run r = {c, device, pxf_pipeline_create(device), .is_mixed = is_mixed};
    for (int input = 0; input < INPUTS; input++)
        r.inputs[input].name = names[input];
    bind_inputs(&r, first, count);
    pxf_parse(r.p, c->text, r.inputs, INPUTS, &r.result);
    return r;
}

static void close_run(run *r)
{
    pxf_result_free(&r->result);
    pxf_pipeline_destroy(&r->p);
    for (int i = 0; i < r->image_count; i++) {
        assert_true(pxf_test_image_pull(&r->images[i]));
        pxf_test_image_destroy(&r->images[i]);
    }
}

/* Runs it, and reads its result. */
static pxf_status compute(run *r, pxf_oracle_value *out)
{
    pxf_value_info info;
    pxf_status status = r->result ? pxf_describe(r->result->value, &info) : PXF_INVALID;
    if (status != PXF_OK)
        return status;
    pxf_oracle_free(out);
    *out = pxf_oracle_create(info.kind, info.shape, info.entries);
    size_t size = (size_t)pxf_oracle_size(out);
    if (info.kind != PXF_IMAGE) {
        double *numbers = pxf_test_alloc(size, sizeof *numbers);
        if ((status = pxf_run(r->p, NULL)) == PXF_OK)
            status = pxf_read(r->result->value, NULL, numbers, size);
        for (size_t i = 0; i < size; i++)
            out->samples[i] = numbers[i];
        free(numbers);
        return status;
    }
    pxf_test_image *image = &r->images[r->image_count++];
    pxf_test_layout layout = pxf_test_random_layout(&(pxf_test_random){r->chain->seed});
    *image = pxf_test_image_create(r->device, info.shape, &layout);
    if (r->output.pipeline)
        pxf_bind(r->output, &image->image);
    else
        r->output = pxf_output(r->result->value, &image->image);
    status = pxf_run(r->p, NULL);
    assert_true(pxf_test_image_pull(image));
    for (size_t i = 0; i < size; i++)
        out->samples[i] = pxf_test_get(image, (int64_t)i);
    return status;
}

static pxf_oracle_value computed_alone(chain c, int32_t image)
{
    run r = open_run(&c, NULL, false, image, 1);
    pxf_oracle_value out = {0};
    if (compute(&r, &out) != PXF_OK)
        FAIL("%s\n  fails on image %d alone: %s", c.text, image, pxf_last_error());
    close_run(&r);
    return out;
}

/* For an odd seed the pipeline first runs on fewer images, of which nothing may be left over. */
static pxf_status compute_mixed(const chain *c, pxf_device *device, pxf_oracle_value *out)
{
    int32_t first = c->seed % 2 == 1 && c->count > 1;
    run r = open_run(c, device, true, first, c->count - first);
    pxf_status status = compute(&r, out);
    if (status == PXF_OK && first > 0) {
        bind_inputs(&r, 0, c->count);
        status = compute(&r, out);
    }
    if (status != PXF_OK)
        print_error("the batch gave status %d: %s\n", status, pxf_last_error());
    close_run(&r);
    return status;
}

/* ---- Making one ---- */

/* The type that the chain would give if it ended with that; 0 if the engine refuses it. */
static pxf_type type_with(chain c, const char *last)
{
    append(&c, &c.random, last);
    run r = open_run(&c, NULL, false, 0, 1);
    pxf_value_info info = {0};
    if (r.result)
        assert_ok(pxf_describe(r.result->value, &info));
    close_run(&r);
    return info.shape.type;
}

/* A step that does not suit the types is left out. */
static void add_step(chain *c)
{
    chain longer = *c;
    if (pxf_test_one_in(&c->random, 4)) {
        const char *step = reshapings[pxf_test_between(&c->random, 0, COUNT_OF(reshapings) - 1)];
        pxf_test_random again = c->random;
        append(&longer, &c->random, "x = x");
        append(&longer, &c->random, step);
        append(&longer, &again, "; y = y");
        append(&longer, &again, step);
    } else {
        append(&longer, &c->random, "x = ");
        append(&longer, &c->random, steps[pxf_test_between(&c->random, 0, COUNT_OF(steps) - 1)]);
    }
    append(&longer, &c->random, "\n");
    pxf_type type = type_with(longer, "x");
    if (type && type != PXF_BOOL)
        memcpy(c->text, longer.text, sizeof c->text);
}

/* It lacks its ending. */
static chain new_chain(uint64_t seed)
{
    static const pxf_type types[] = {PXF_U8, PXF_U8, PXF_U16, PXF_I16, PXF_F16, PXF_F32, PXF_F32};
    static const int32_t channels[] = {1, 1, 2, 3, 3, 4, 6};
    chain c = {seed, {seed}, .text = "x = a; y = b\n"};
    pxf_test_random *random = &c.random;
    pxf_shape shape = {.type = types[pxf_test_between(random, 0, COUNT_OF(types) - 1)], .batch = 1};
    shape.channels = channels[pxf_test_between(random, 0, COUNT_OF(channels) - 1)];
    c.count = pxf_test_between(random, 1, MOST_IMAGES);
    for (int32_t i = 0; i < c.count; i++) {
        bool is_dot = pxf_test_one_in(random, 6);
        shape.width =
            is_dot ? 1 : pxf_test_between(random, 1, pxf_test_one_in(random, 4) ? 150 : 20);
        shape.height =
            is_dot ? 1 : pxf_test_between(random, 1, pxf_test_one_in(random, 6) ? 70 : 12);
        c.shapes[i] = shape;
    }
    for (int32_t i = pxf_test_between(random, 0, MOST_STEPS); i > 0; i--)
        add_step(&c);
    c.end = &endings[pxf_test_between(random, 0, COUNT_OF(endings) - 1)];
    c.agrees = c.end->agrees == EXACT_IN_U8 && type_with(c, "x") == PXF_U8 ? EXACT : c.end->agrees;
    return c;
}

static chain ended(chain c, const char *last)
{
    append(&c, &c.random, last);
    return c;
}

/* ---- Judging ---- */

/* What one image gives alone, with room for the errors of both that and the batch. */
static pxf_oracle_value expected_of(const chain *c, int32_t image)
{
    pxf_oracle_value alone = computed_alone(ended(*c, c->end->text), image);
    if (c->agrees == EXACT)
        return alone;
    pxf_oracle_value largest =
        computed_alone(ended(*c, "x.cast(f64).linf(pool='channels')"), image);
    pxf_type type = alone.shape.type;
    for (int64_t i = 0; i < pxf_oracle_size(&alone); i++) {
        long double x = alone.samples[i];
        if (isfinite(x))
            pxf_oracle_allow(
                &alone, i, x,
                pxf_test_is_float(type) ? 2e-5L * largest.samples[0] + pxf_test_ulp(type, x) : 1);
    }
    pxf_oracle_free(&largest);
    return alone;
}

/* Whether the images of `batch` from `first` on are as expected. It frees `expected`. */
static bool agrees(const char *what, pxf_oracle_value expected, const pxf_oracle_value *batch,
                   int32_t first)
{
    pxf_oracle_value part = *batch;
    part.shape.batch = expected.shape.batch;
    bool is_alike = memcmp(&part.shape, &expected.shape, sizeof part.shape) == 0 &&
                    part.entries == expected.entries && first < batch->shape.batch;
    part.samples += is_alike ? first * pxf_oracle_size(&part) : 0;
    int64_t i = is_alike ? pxf_oracle_mismatch(&expected, &part) : -1;
    if (!is_alike)
        print_error("the batch has another shape or type than %s\n", what);
    else if (i >= 0)
        print_error("sample %" PRId64 " from image %d on is %.20Lg, but %.20Lg %s\n", i, first,
                    part.samples[i], expected.samples[i], what);
    pxf_oracle_free(&expected);
    return is_alike && i < 0;
}

static bool judge(uint64_t seed, pxf_device *device)
{
    chain c = new_chain(seed), whole = ended(c, c.end->text);
    bool is_reversed = strstr(c.end->text, "last_first");
    pxf_oracle_value batch = {0}, on_cpu = {0};
    bool right = compute_mixed(&whole, device, &batch) == PXF_OK;
    for (int32_t i = 0; right && i < c.count; i++)
        right = agrees("alone", expected_of(&c, i), &batch, is_reversed ? c.count - 1 - i : i);
    if (right && c.agrees != EXACT && c.agrees != SUMMED)
        right = compute_mixed(&whole, NULL, &on_cpu) == PXF_OK &&
                agrees("on the CPU", on_cpu, &batch, 0);
    pxf_oracle_free(&batch);
    if (right)
        return true;
    print_error("%s\n  on %s with %d channels:", whole.text, pxf_type_name(c.shapes->type),
                c.shapes->channels);
    for (int32_t i = 0; i < c.count; i++)
        print_error(" %dx%d", c.shapes[i].width, c.shapes[i].height);
    print_error("\n  That was seed %" PRIu64 ", on %s.\n\n", seed,
                pxf_device_describe(device)->name);
    return false;
}

static void chains_agree_with_each_image_alone(void **state)
{
    uint64_t first = pxf_test_random_start().state, count = pxf_test_case_count(*state, 500, 8, 40);
    int failures = 0;
    for (uint64_t seed = first; seed < first + count && failures < MOST_FAILURES; seed++)
        failures += pxf_test_in_shard(seed) && !judge(seed, *state);
    assert_int_equal(failures, 0);
}

/* A step with a slip in its text would be left out of every chain. */
static void every_step_suits_some_type(void **state)
{
    (void)state;
    chain c = {.count = 1, .shapes = {{PXF_F32, 5, 4, 3, 1}}, .text = "x = a; y = b\n"};
    for (size_t i = 0; i < COUNT_OF(steps) + COUNT_OF(reshapings); i++)
        if (i < COUNT_OF(steps) ? !type_with(c, steps[i])
                                : !type_with(ended(c, "x"), reshapings[i - COUNT_OF(steps)]))
            FAIL("%s", pxf_last_error());
}

int main(void)
{
    const struct CMUnitTest once[] = {cmocka_unit_test(every_step_suits_some_type)};
    const struct CMUnitTest tests[] = {cmocka_unit_test(chains_agree_with_each_image_alone)};
    return RUN_ON_DEVICES(tests) | cmocka_run_group_tests(once, NULL, NULL);
}
