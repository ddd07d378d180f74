/* Chains of neighbourhood operations, on images that span several strips, bands and blocks. A chain
 * is run one step at a time on the CPU as it is made. Fused, on any device and in any layout, it
 * must then give the same bits. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "engine/scene.h"

enum { MOST_STEPS = 1024, MOST_PIXELS = 200000, DEFAULT_FILL = -1, BOXES = 3, MOST_TAPS = 81 };
enum { MOST_CHANNELS = 21 };

// clang-format off
#define KINDS(X) \
    X(INPUT) X(SHIFT) X(PAD) X(CROP) X(FLIP_X) X(FLIP_Y) X(RESIZE) X(LETTERBOX) X(CROP_RESIZE) \
    X(DECIMATE) X(BILATERAL) X(FILL_HOLES) X(NV12) X(BLEND) X(CAST) X(CHANNEL) X(HOLES) X(RAMP) \
    X(GAUSSIAN) X(BOX) X(PYR_DOWN) X(ERODE) X(DILATE) X(MEDIAN) X(CORRELATE) X(SOBEL)
// clang-format on
#define AS_ENUM(name) name,
#define AS_TEXT(name) #name,

typedef enum step_kind { KINDS(AS_ENUM) } step_kind;

typedef struct step {
    step_kind kind;
    int a, b;     /* earlier steps */
    int32_t n[4]; /* the operation's integer arguments */
    int fill;
    pxf_border border;
} step;

typedef struct chain {
    uint64_t seed;
    pxf_test_random random;
    pxf_device *cpu;
    int count;
    step steps[MOST_STEPS];
    pxf_test_image results[MOST_STEPS]; /* packed, on the CPU */
} chain;

static int32_t between(chain *c, int32_t lowest, int32_t highest)
{
    return pxf_test_between(&c->random, lowest, highest);
}

static bool one_in(chain *c, int32_t n)
{
    return pxf_test_one_in(&c->random, n);
}

static pxf_shape shape_of(const chain *c, int id)
{
    const pxf_image *image = &c->results[id].image;
    return (pxf_shape){image->type, image->width, image->height, image->channels, image->batch};
}

static bool have_one_shape(const chain *c, int a, int b)
{
    pxf_shape first = shape_of(c, a), second = shape_of(c, b);
    return first.type == second.type && first.width == second.width &&
           first.height == second.height && first.channels == second.channels &&
           first.batch == second.batch;
}

static chain *chain_create(uint64_t seed)
{
    chain *c = pxf_test_alloc(1, sizeof *c);
    c->seed = c->random.state = seed;
    assert_ok(pxf_device_open("cpu", &(pxf_device_params){.threads = 1}, &c->cpu));
    pxf_test_context("seed %" PRIu64, seed);
    return c;
}

static void chain_destroy(chain *c)
{
    for (int id = 0; id < c->count; id++)
        pxf_test_image_destroy(&c->results[id]);
    pxf_device_close(&c->cpu);
    free(c);
}

static void chain_print(const chain *c)
{
    static const char *const names[] = {KINDS(AS_TEXT)};
    for (int id = 0; id < c->count; id++) {
        const step *s = &c->steps[id];
        pxf_shape shape = shape_of(c, id);
        print_error(
            "%d = %s of %d, %d with %d, %d, %d, %d, fill %d, border %d: %dx%dx%d %s, batch %d\n",
            id, names[s->kind], s->a, s->b, s->n[0], s->n[1], s->n[2], s->n[3], s->fill, s->border,
            shape.width, shape.height, shape.channels, pxf_type_name(shape.type), shape.batch);
    }
}

/* ---- Steps ---- */

/* The whole image, a box that passes its edges, and a small one. */
static pxf_value boxes_for(pxf_pipeline *p, const step *s)
{
    int32_t width = s->n[2], height = s->n[3];
    int32_t boxes[BOXES][4] = {
        {0, 0, width, height}, {-5, height / 2, width + 9, height}, {width / 3, 0, 7, 2}};
    return pxf_input_list(p,
                          &(pxf_list){.data = boxes, .type = PXF_I32, .rows = BOXES, .columns = 4});
}

/* Its numbers add up to about 1, and no two neighbours are alike. */
static pxf_value kernel_for(pxf_pipeline *p, const step *s)
{
    float numbers[MOST_TAPS];
    int32_t columns = 2 * s->n[0] + 1, rows = 2 * s->n[1] + 1;
    for (int32_t i = 0; i < columns * rows; i++)
        numbers[i] = (float)(i * 7 % 11 - 3) / (float)(2 * columns * rows);
    return pxf_input_list(
        p, &(pxf_list){.data = numbers, .type = PXF_F32, .rows = rows, .columns = columns});
}

static pxf_value apply(pxf_pipeline *p, const step *s, pxf_value a, pxf_value b)
{
    const int32_t *n = s->n;
    pxf_value fill = s->fill == DEFAULT_FILL ? PXF_NONE : pxf_int(p, s->fill);
    pxf_border_params border = {s->border, fill};
    pxf_filter_params filter = {.border = s->border, .fill = fill};
    pxf_morphology_params morphology = {(pxf_footprint)n[1], .border = s->border, .fill = fill};
    switch (s->kind) {
    case INPUT:
        break;
    case SHIFT:
        return pxf_shift_with_border(a, n[0], n[1], &border);
    case PAD:
        return pxf_pad_with_border(a, n[0], n[1], n[2], n[3], &border);
    case CROP:
        return pxf_crop(a, n[0], n[1], n[2], n[3]);
    case FLIP_X:
        return pxf_flip_x(a);
    case FLIP_Y:
        return pxf_flip_y(a);
    case RESIZE:
        return pxf_resize(a, n[0], n[1],
                          &(pxf_resize_params){.method = (pxf_method)n[2], .no_antialias = n[3]});
    case LETTERBOX:
        return pxf_letterbox(a, n[0], n[1], &(pxf_letterbox_params){.fill = fill});
    case CROP_RESIZE:
        return pxf_crop_resize(a, boxes_for(p, s), n[0], n[1], PXF_XYWH);
    case DECIMATE:
        return pxf_decimate(a, n[0], PXF_NONE);
    case BILATERAL:
        return pxf_bilateral(a, n[0], pxf_real(p, 1.5), pxf_real(p, 40));
    case FILL_HOLES:
        return pxf_fill_holes(a, n[0], (pxf_pick)n[1]);
    case NV12:
        return pxf_from_nv12(a, b, PXF_BT709, PXF_RANGE_FULL);
    case BLEND:
        return pxf_cast(n[0] ? pxf_mul(pxf_add(a, b), pxf_real(p, 0.5)) : pxf_absdiff(a, b),
                        pxf_scene_type(a));
    case CAST:
        return pxf_cast(a, (pxf_type)n[0]);
    case CHANNEL:
        return pxf_channels(a, (int[]){n[0], n[1], n[2]}, (size_t)n[3]);
    case HOLES:
        return pxf_keep(a, pxf_int(p, n[0]), pxf_int(p, 1000));
    case RAMP:
        return pxf_cast(
            pxf_absdiff(a, pxf_bit_and(pxf_add(pxf_coord_x(a), pxf_coord_y(a)), pxf_int(p, 63))),
            pxf_scene_type(a));
    case GAUSSIAN:
        return pxf_gaussian(a, pxf_real(p, n[0] / 3.0),
                            &(pxf_gaussian_params){.border = s->border, .fill = fill});
    case BOX:
        return pxf_box(a, n[0], &filter);
    case PYR_DOWN:
        return pxf_pyr_down(a, &filter);
    case ERODE:
        return pxf_erode(a, n[0], &morphology);
    case DILATE:
        return pxf_dilate(a, n[0], &morphology);
    case MEDIAN:
        return pxf_median_filter(a, n[0], &filter);
    case CORRELATE:
        return pxf_cast(pxf_correlate(a, kernel_for(p, s), &border), pxf_scene_type(a));
    case SOBEL:
        return pxf_cast(pxf_abs(pxf_sobel(a, n[1] % 2, 1 - n[1] % 2,
                                          &(pxf_sobel_params){2 * n[0] - 1, s->border, fill})),
                        pxf_scene_type(a));
    }
    return a;
}

static int add_input(chain *c, pxf_shape shape)
{
    pxf_test_image *image = &c->results[c->count];
    *image = pxf_test_image_create(c->cpu, shape, NULL);
    /* A prime number of random samples is repeated, so that no two rows are alike. */
    size_t size = pxf_type_size(shape.type), count = (size_t)pxf_test_sample_count(&image->host);
    char *bytes = pxf_test_sample_at(&image->host, 0);
    for (size_t i = 0, period = 10007; i < count; i++) {
        if (i < period)
            pxf_test_store(shape.type, bytes + i * size, between(c, 0, 1000) / 4.0L);
        else
            memcpy(bytes + i * size, bytes + (i - period) * size, size);
    }
    pxf_test_image_push(image);
    c->steps[c->count] = (step){.kind = INPUT};
    return c->count++;
}

/* Runs the step by itself, and gives its number. */
static int add(chain *c, step s)
{
    assert_true(c->count < MOST_STEPS);
    pxf_pipeline *p = pxf_pipeline_create(c->cpu);
    pxf_value a = pxf_input(p, &c->results[s.a].image);
    pxf_value value = apply(p, &s, a, pxf_input(p, &c->results[s.b].image));
    pxf_value_info info;
    assert_ok(pxf_describe(value, &info));
    pxf_test_image *result = &c->results[c->count];
    *result = pxf_test_image_create(c->cpu, info.shape, NULL);
    pxf_output(value, &result->image);
    assert_ok(pxf_run(p, NULL));
    pxf_pipeline_destroy(&p);
    assert_true(pxf_test_image_pull(result));
    c->steps[c->count] = s;
    return c->count++;
}

/* ---- Random steps ---- */

static int add_with_any_border(chain *c, step s)
{
    s.border = (pxf_border)between(c, PXF_BORDER_REFLECT, PXF_BORDER_CONSTANT);
    s.fill = s.border == PXF_BORDER_CONSTANT ? s.fill : DEFAULT_FILL;
    return add(c, s);
}

static int add_shift(chain *c, int a)
{
    int32_t reach = one_in(c, 8) ? 40 : 2; /* the first passes the reach of a stencil */
    int32_t dx = one_in(c, 4) ? 0 : between(c, -reach, reach);
    int32_t dy = one_in(c, 4) ? 0 : between(c, -reach, reach);
    step s = {SHIFT, a, .n = {dx, dy}, .fill = between(c, DEFAULT_FILL, 2)};
    return one_in(c, 2) ? add(c, s) : add_with_any_border(c, s);
}

/* Blends `a` with shifts of itself, or of an earlier step of its size. */
static int add_stencil(chain *c, int a)
{
    int source = between(c, 0, a), sum = a;
    if (!have_one_shape(c, a, source) || !one_in(c, 3))
        source = a;
    for (int taps = between(c, 1, 5); taps > 0; taps--) {
        int moved = add_shift(c, source);
        sum = add(c, (step){BLEND, sum, moved, .n = {!one_in(c, 4)}});
    }
    return sum;
}

/* A new length for a side: near the old one, a simple ratio of it, or far smaller. */
static int32_t resized(chain *c, int32_t side, bool may_grow)
{
    const int32_t choices[] = {side,
                               side / 2,
                               side / 3,
                               between(c, side / 2, side),
                               between(c, 1, 40),
                               2 * side,
                               between(c, side, 3 * side)};
    int32_t choice = choices[between(c, 0, may_grow ? 6 : 4)];
    return choice > 0 ? choice : 1;
}

static int add_geometry(chain *c, int a)
{
    pxf_shape shape = shape_of(c, a);
    bool small = (int64_t)shape.width * shape.height * shape.batch < MOST_PIXELS / 2;
    int32_t width = resized(c, shape.width, small), height = resized(c, shape.height, small);
    step s = {(step_kind)between(c, PAD, DECIMATE), a, .fill = between(c, 0, 2)};
    if (s.kind == CROP_RESIZE && (shape.batch > 1 || !small))
        s.kind = RESIZE;
    if (s.kind == PAD) {
        for (int i = 0; i < 4; i++)
            s.n[i] = one_in(c, 3) ? 0 : between(c, 0, i % 2 == 0 && one_in(c, 4) ? 300 : 5);
    } else if (s.kind == CROP) {
        s.n[0] = between(c, 0, shape.width / 4);
        s.n[1] = between(c, 0, shape.height / 4);
        s.n[2] = shape.width - s.n[0] - between(c, 0, shape.width / 4);
        s.n[3] = shape.height - s.n[1] - between(c, 0, shape.height / 4);
    } else if (s.kind == DECIMATE) {
        s.n[0] = one_in(c, 3) ? between(c, 2, 8) : 2;
    } else {
        s.n[0] = width;
        s.n[1] = height;
        s.n[2] = s.kind == RESIZE ? between(c, PXF_LINEAR, PXF_AREA) : shape.width;
        s.n[3] = s.kind == RESIZE ? s.n[2] == PXF_LINEAR && one_in(c, 2) : shape.height;
    }
    return s.kind == PAD && one_in(c, 2) ? add_with_any_border(c, s) : add(c, s);
}

static int add_window(chain *c, int a)
{
    if (!pxf_test_is_float(shape_of(c, a).type))
        a = add(c, (step){CAST, a, .n = {PXF_F32}});
    if (shape_of(c, a).channels == 1 && one_in(c, 2))
        return add(c, (step){BILATERAL, a, .n = {between(c, 0, 3)}});
    a = add(c, (step){HOLES, a, .n = {between(c, 20, 120)}});
    int32_t radius = between(c, 1, one_in(c, 4) ? 70 : 3);
    return add(c, (step){FILL_HOLES, a, .n = {radius, between(c, PXF_PICK_MAX, PXF_PICK_MIN)}});
}

/* At times it has holes to leave out, and at times it is blended with what it filters. */
static int add_filter(chain *c, int a)
{
    if (pxf_test_is_float(shape_of(c, a).type) && one_in(c, 4))
        a = add(c, (step){HOLES, a, .n = {between(c, 0, 60)}});
    step s = {.kind = (step_kind)between(c, GAUSSIAN, SOBEL), .a = a};
    s.fill = between(c, DEFAULT_FILL, 2);
    s.n[0] = between(c, 1, !one_in(c, 4) ? 2 : s.kind < MEDIAN && one_in(c, 2) ? 40 : 4);
    s.n[1] = s.n[0] < 12 ? between(c, 0, PXF_FOOTPRINT_DISC) : PXF_FOOTPRINT_SQUARE;
    int filtered = add_with_any_border(c, s);
    if (s.kind == PYR_DOWN || !one_in(c, 4))
        return filtered;
    return add(c, (step){BLEND, a, filtered, .n = {between(c, 0, 1)}});
}

static pxf_type any_type(chain *c)
{
    static const pxf_type types[] = {PXF_U8,  PXF_U8,  PXF_U16, PXF_I16, PXF_I32,
                                     PXF_F16, PXF_F32, PXF_F32, PXF_F64};
    return types[between(c, 0, COUNT_OF(types) - 1)];
}

static int add_pointwise(chain *c, int a)
{
    pxf_shape shape = shape_of(c, a);
    int32_t last = shape.channels - 1;
    switch (between(c, 0, 3)) {
    case 0:
        return add(c, (step){CAST, a, .n = {any_type(c)}});
    case 1:
        return add(c, (step){CHANNEL, a, .n = {last, last / 2, 0, between(c, 1, 3)}});
    case 2:
        return add(c, (step){.kind = RAMP, a});
    default: /* one side is broadcast over the other's batch */
        shape.batch = shape.batch == 1 ? BOXES : 1;
        shape.channels = one_in(c, 3) ? 1 : shape.channels;
        int b = add_input(c, shape);
        b = one_in(c, 2) ? add_stencil(c, b) : b;
        return add(c, (step){BLEND, a, b, .n = {1}});
    }
}

/* Two paths from `a` meet again, so that it is wanted through different maps. */
static int add_detour(chain *c, int a)
{
    pxf_shape shape = shape_of(c, a);
    int b = add_geometry(c, one_in(c, 2) ? add_stencil(c, a) : a);
    b = one_in(c, 3) ? add_stencil(c, b) : b;
    pxf_shape other = shape_of(c, b);
    int32_t right = shape.width - other.width, bottom = shape.height - other.height;
    if (right >= 0 && bottom >= 0 && one_in(c, 2))
        b = add(c, (step){PAD, b, .n = {right / 2, bottom, right - right / 2}, .fill = 1});
    else if (right <= 0 && bottom <= 0 && one_in(c, 2))
        b = add(c, (step){CROP, b, .n = {-right, -bottom / 2, shape.width, shape.height}});
    else
        b = add(c, (step){RESIZE, b,
                          .n = {shape.width, shape.height, between(c, PXF_LINEAR, PXF_AREA)}});
    return add(c, (step){BLEND, a, b, .n = {1}});
}

/* Wider than a strip, taller than a band, or in between. */
static int add_source(chain *c)
{
    static const int32_t widths[][2] = {{4090, 9000}, {1000, 2100}, {120, 600}, {1, 70}};
    const int32_t *range = widths[between(c, 0, COUNT_OF(widths) - 1)];
    pxf_shape shape = {.type = any_type(c), .batch = 1};
    shape.channels = one_in(c, 2) ? 1 : between(c, 2, 4);
    if (one_in(c, 6)) /* looped channels, of which the CPU takes packed ones as whole pixels */
        shape.channels = between(c, PXF_FEW_CHANNELS + 1, MOST_CHANNELS);
    shape.width = between(c, range[0], range[1]);
    shape.height = between(c, 1, MOST_PIXELS / shape.channels / (shape.width + 100) + 2);
    if (!one_in(c, 8))
        return add_input(c, shape);
    int luma = add_input(c, SHAPE(PXF_U8, shape.width, shape.height, 1));
    int32_t channels = between(c, 1, 2), columns = (shape.width + 1) / 2 * 2 / channels;
    int chroma = add_input(c, SHAPE(PXF_U8, columns, (shape.height + 1) / 2, channels));
    luma = one_in(c, 2) ? add_stencil(c, luma) : luma;
    chroma = one_in(c, 2) ? add_stencil(c, chroma) : chroma;
    return add(c, (step){.kind = NV12, luma, chroma});
}

static void add_random_steps(chain *c, int count)
{
    static int (*const adders[])(chain *, int) = {
        add_stencil,  add_stencil, add_shift,     add_geometry, add_geometry,
        add_geometry, add_window,  add_pointwise, add_detour,   add_filter,
        add_filter,   add_filter,  add_filter};
    for (int last = add_source(c); count > 0; count--)
        last = adders[between(c, 0, COUNT_OF(adders) - 1)](c, last);
}

/* ---- The fused run ---- */

static char *sample_in(const pxf_image *image, int32_t n, int32_t y, int32_t x, int32_t channel)
{
    return (char *)image->data + image->offset + n * image->batch_stride + y * image->y_stride +
           x * image->x_stride + channel * image->channel_stride;
}

/* Copies a step's result to `image`, or else checks that it is there. */
static void copy_or_check(const chain *c, int id, const pxf_image *image, bool copy)
{
    const pxf_image *result = &c->results[id].host;
    size_t size = pxf_type_size(result->type);
    const char *wanted = sample_in(result, 0, 0, 0, 0);
    for (int32_t row = 0; row < result->batch * result->height; row++) {
        int32_t n = row / result->height, y = row % result->height;
        for (int32_t x = 0; x < result->width; x++) {
            for (int32_t channel = 0; channel < result->channels; channel++, wanted += size) {
                char *sample = sample_in(image, n, y, x, channel);
                if (copy)
                    memcpy(sample, wanted, size);
                if (copy || memcmp(sample, wanted, size) == 0)
                    continue;
                long double actual = pxf_test_load(result->type, sample);
                long double expected = pxf_test_load(result->type, wanted);
                if (pxf_test_same(actual, expected))
                    continue;
                chain_print(c);
                FAIL("step %d is %.17Lg, not %.17Lg, at (%d, %d) in channel %d of image %d", id,
                     actual, expected, x, y, channel, n);
            }
        }
    }
}

static pxf_test_image *image_for(chain *c, pxf_scene *s, int id)
{
    pxf_test_layout layout = pxf_test_random_layout(&c->random);
    return pxf_scene_blank(s, shape_of(c, id), one_in(c, 2) ? &layout : NULL);
}

enum { STATISTICS = 5, BINS = 16, MOST_RESULTS = BOXES * MOST_CHANNELS * BINS };

/* Each of these has one right answer. Fills make ties for the two that give a position. */
static pxf_value statistic(pxf_pipeline *p, pxf_value a, int which)
{
    static pxf_value (*const plain[])(pxf_value, const pxf_stat_params *) = {
        pxf_argmin, pxf_argmax, pxf_median, pxf_count_nonzero};
    return which < (int)COUNT_OF(plain)
               ? plain[which](a, NULL)
               : pxf_histogram(a, pxf_int(p, BINS), pxf_int(p, 0), pxf_int(p, 256), NULL);
}

static void check_statistic(const chain *c, int id, int which, pxf_value fused)
{
    double actual[MOST_RESULTS] = {0}, expected[MOST_RESULTS] = {0};
    pxf_pipeline *p = pxf_pipeline_create(c->cpu);
    pxf_value alone = statistic(p, pxf_input(p, &c->results[id].image), which);
    assert_ok(pxf_run(p, NULL));
    assert_ok(pxf_read(alone, NULL, expected, MOST_RESULTS));
    assert_ok(pxf_read(fused, NULL, actual, MOST_RESULTS));
    pxf_pipeline_destroy(&p);
    for (int i = 0; i < MOST_RESULTS; i++) {
        if (pxf_test_is_near(actual[i], expected[i], 0))
            continue;
        chain_print(c);
        FAIL("result %d of statistic %d is %.17g, not %.17g", i, which, actual[i], expected[i]);
    }
}

/* The last step is stored, measured or both. At times it is stored over the first input, and at
 * times an earlier step is stored too. */
static void check_fused(chain *c, pxf_device *device)
{
    pxf_scene s = pxf_scene_open(device);
    pxf_value values[MOST_STEPS] = {0};
    const pxf_test_image *outputs[MOST_STEPS] = {0};
    int last = c->count - 1, also = one_in(c, 3) ? between(c, 0, last) : -1;
    int which = one_in(c, 2) ? between(c, 0, STATISTICS - 1) : -1;
    bool stores_last = which < 0 || one_in(c, 3);
    for (int id = 0; id <= last; id++) {
        const step *own = &c->steps[id];
        if (own->kind == INPUT) {
            const pxf_test_image *image = image_for(c, &s, id);
            copy_or_check(c, id, &image->host, true);
            pxf_test_image_push(image);
            values[id] = pxf_input(s.p, &image->image);
        } else {
            values[id] = apply(s.p, own, values[own->a], values[own->b]);
        }
        if (id == also || (id == last && stores_last)) {
            bool in_place = id == last && have_one_shape(c, 0, last) && one_in(c, 3);
            outputs[id] = in_place ? &s.images[0] : image_for(c, &s, id);
            pxf_output(values[id], &outputs[id]->image);
        }
    }
    pxf_value measured = which < 0 ? PXF_NONE : statistic(s.p, values[last], which);
    assert_ok(pxf_run(s.p, NULL));
    for (int id = 0; id <= last; id++) {
        if (!outputs[id])
            continue;
        assert_true(pxf_test_image_pull(outputs[id]));
        copy_or_check(c, id, &outputs[id]->host, false);
    }
    if (which >= 0)
        check_statistic(c, last, which, measured);
    pxf_scene_close(&s);
}

/* ---- Tests ---- */

static void random_chains_are_the_same_fused(void **state)
{
    uint64_t first = pxf_test_setting("PIXFUSE_TEST_SEED", 1);
    uint64_t count = pxf_test_setting("PIXFUSE_TEST_CHAINS", pxf_test_is_cpu(*state) ? 150 : 4);
    for (uint64_t seed = first; seed < first + count; seed++) {
        chain *c = chain_create(seed);
        add_random_steps(c, between(c, 1, one_in(c, 10) ? 20 : 6));
        check_fused(c, *state);
        chain_destroy(c);
    }
}

/* No stage holds so many tiles, so the scheduler must divide the chain, and do so in good time. */
static void hundreds_of_stencils_in_a_row(void **state)
{
    chain *c = chain_create(pxf_test_setting("PIXFUSE_TEST_SEED", 1));
    int last = add_input(c, SHAPE(PXF_F32, 150, 40, 1));
    for (int i = 0; i < (pxf_test_is_cpu(*state) ? 300 : 4); i++) {
        int left = add(c, (step){SHIFT, last, .n = {1, i % 2}, .fill = i % 3});
        int right = add(c, (step){SHIFT, last, .n = {-1, -(i % 2)}, .fill = 100});
        last = add(c, (step){BLEND, left, right, .n = {1}});
    }
    check_fused(c, *state);
    chain_destroy(c);
}

static void hundreds_of_mixed_steps_in_a_row(void **state)
{
    if (!pxf_test_is_thorough(*state))
        return;
    chain *c = chain_create(pxf_test_setting("PIXFUSE_TEST_SEED", 1));
    int last = add_input(c, SHAPE(PXF_F32, 70, 30, 1));
    while (c->count < 600) {
        const step choices[] = {
            {BILATERAL, last, .n = {1}},
            {FILL_HOLES, last, .n = {2}},
            {PAD, last, .n = {1, 2, 3, 0}, .fill = 7},
            {RESIZE, last, .n = {70, 30, PXF_CUBIC}},
            {FLIP_X, last, .fill = 0},
            {RAMP, last, .fill = 0},
            {SHIFT, last, .n = {1, -1}, .fill = DEFAULT_FILL},
        };
        last = add(c, choices[between(c, 0, COUNT_OF(choices) - 1)]);
    }
    check_fused(c, *state);
    chain_destroy(c);
}

/* Shifts with equal fills share a tile, which must not outlast their being equal. */
static void fills_that_were_equal_may_change(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_F32, 3, 1, 1), NUMBERS(1, 4, 16));
    pxf_value fills[] = {pxf_real(s.p, 50), pxf_real(s.p, 50)}, root = pxf_sqrt(a);
    pxf_test_image *out = pxf_scene_output(
        &s, pxf_add(pxf_shift(root, 1, 0, fills[0]), pxf_shift(root, -1, 0, fills[1])));
    static const double runs[][2] = {{50, 50}, {50, 70}, {70, 70}, {30, 70}, {30, 30}, {50, 50}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        pxf_set_real(fills[0], runs[i][0]);
        pxf_set_real(fills[1], runs[i][1]);
        assert_ok(pxf_run(s.p, NULL));
        assert_samples(out, runs[i][0] + 2, 5, 2 + runs[i][1]);
    }
    pxf_scene_close(&s);
}

/* With over 512 taps the CPU sums each output by itself, where it is stored. */
static void very_long_sums_stay_inside_their_rows(void **state)
{
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_I32, 3072, 4, 1), NUMBERS(2, 4));
    pxf_value means = pxf_resize(a, 3, 2, &(pxf_resize_params){.method = PXF_AREA});
    pxf_test_image *out = pxf_scene_output(&s, means);
    pxf_test_image *flipped = pxf_scene_output(
        &s, pxf_flip_y(pxf_resize(a, 3, 4, &(pxf_resize_params){.method = PXF_AREA})));
    assert_ok(pxf_run(s.p, NULL));
    assert_samples(out, 3);
    assert_samples(flipped, 3);
    pxf_scene_close(&s);
}

/* A GPU has no room for tiles beside so many bins. So the stencils get a stage of their own, where
 * they keep their tiles. */
static void a_large_histogram_of_many_stencils(void **state)
{
    enum { MANY_BINS = 8192 };
    pxf_scene s = pxf_scene_open(*state);
    pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U16, 100, 40, 1), NUMBERS(7));
    for (int i = 0; i < 3; i++) {
        pxf_value sum = a;
        for (int tap = 0; tap < 6; tap++)
            sum = pxf_maximum(sum, pxf_shift(a, tap % 3 - 1, tap < 3 ? -1 : 1, PXF_NONE));
        a = sum;
    }
    pxf_value counts =
        pxf_histogram(a, pxf_int(s.p, MANY_BINS), pxf_int(s.p, 0), pxf_int(s.p, MANY_BINS), NULL);
    assert_ok(pxf_run(s.p, NULL));
    static double results[MANY_BINS];
    assert_ok(pxf_read(counts, NULL, results, MANY_BINS));
    assert_near(results[7], 100 * 40, 0);
    const char *plan = NULL;
    assert_ok(pxf_explain(s.p, &plan));
    assert_contains(plan, "tile1"); /* the first may be in registers */
    pxf_scene_close(&s);
}

/* Only the pixels under the crop are computed, so the image before it may be of any width. */
static void stencils_far_from_the_origin(void **state)
{
    static const int32_t margins[] = {100, (1 << 30) - 2, 1 << 30, INT32_MAX - 70};
    for (size_t i = 0; i < COUNT_OF(margins); i++) {
        for (int depth = 1; depth <= (pxf_test_is_cpu(*state) ? 24 : 1); depth += 23) {
            pxf_test_context("a margin of %d, under %d stencils", margins[i], depth);
            pxf_scene s = pxf_scene_open(*state);
            pxf_value a = pxf_scene_input(&s, SHAPE(PXF_U8, 4, 1, 1), NUMBERS(9, 0, 0, 5));
            pxf_value wide = pxf_pad(a, margins[i], 0, 60, 0, PXF_NONE);
            for (int n = 0; n < depth; n++)
                wide =
                    pxf_maximum(pxf_shift(wide, 1, 0, PXF_NONE), pxf_shift(wide, -1, 0, PXF_NONE));
            pxf_test_image *out = pxf_scene_output(&s, pxf_crop(wide, margins[i] - 1, 0, 6, 1));
            assert_ok(pxf_run(s.p, NULL));
            if (depth == 1)
                assert_samples(out, 9, 0, 9, 5, 0, 5);
            else
                assert_samples(out, 5, 9);
            pxf_scene_close(&s);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_chains_are_the_same_fused),
        cmocka_unit_test(hundreds_of_stencils_in_a_row),
        cmocka_unit_test(hundreds_of_mixed_steps_in_a_row),
        cmocka_unit_test(very_long_sums_stay_inside_their_rows),
        cmocka_unit_test(a_large_histogram_of_many_stencils),
        cmocka_unit_test(stencils_far_from_the_origin),
        cmocka_unit_test(fills_that_were_equal_may_change),
    };
    return RUN_ON_DEVICES(tests);
}
