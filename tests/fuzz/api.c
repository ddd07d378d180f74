/* The C API. The input is a list of steps, each of which builds, rebinds or runs one pipeline.
 * Steps have one size, so that a change to one leaves the others as they were. In a step, a byte of
 * 0 picks something ordinary, such as the latest image. The last byte picks the device. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/devices.h"
#include "fuzz/outcome.h"

enum { STEP_BYTES = 24, MAX_STEPS = 24, MAX_NUMBERS = 10, MAX_ROWS = 256, MAX_MIXED = 3 };
enum { MANY_CHANNELS = 192 }; /* the first byte that stands for more than four */
enum { FORMS = 9 };

typedef struct session {
    pxf_device *device;
    pxf_pipeline *pipeline;
    pxf_value values[MAX_STEPS * (PXF_MAX_PARAMETERS + 1)];
    pxf_test_image images[(MAX_MIXED + 2) * MAX_STEPS];
    void *blocks[MAX_STEPS]; /* workspaces */
    size_t value_count, image_count, block_count;
    uint16_t facts;            /* in the meta of each new image */
    const uint8_t *next, *end; /* of this step */
} session;

/* ---- From bytes to arguments ---- */

static uint8_t take(session *s)
{
    return s->next < s->end ? *s->next++ : 0;
}

static int64_t integer_for(uint8_t byte)
{
    if (byte < 128)
        return byte < 96 ? (byte + 2) % 96 : 95 - byte;
    static const int powers[] = {7, 8, 12, 15, 16, 20, 24, 30, 31, 32, 40, 53, 62, 63};
    uint64_t edge = (UINT64_C(1) << powers[byte / 8 % COUNT_OF(powers)]) + byte % 4 - 2;
    return (int64_t)(byte & 4 ? -edge : edge);
}

static double real_for(uint8_t byte)
{
    static const double edges[] = {0.0,     -0.0,     NAN,     INFINITY, -INFINITY,
                                   DBL_MAX, -DBL_MAX, DBL_MIN, FLT_MAX,  65520.0,
                                   1e-45,   5e-324,   0.999999};
    if (byte < 32)
        return (byte + 2) / 4.0;
    return byte < 96 ? edges[byte % COUNT_OF(edges)] : (double)integer_for(byte);
}

static pxf_type type_for(uint8_t byte)
{
    return PXF_BOOL + (byte + 1) % PXF_LAST_TYPE;
}

static pxf_value keep(session *s, pxf_value value)
{
    return s->values[s->value_count++] = value;
}

/* Counting back from the latest. */
static pxf_value earlier(const session *s, uint8_t byte)
{
    return s->value_count ? s->values[s->value_count - 1 - byte % s->value_count] : PXF_NONE;
}

typedef struct numbers {
    int64_t integers[MAX_NUMBERS];
    double reals[MAX_NUMBERS];
    bool real, flat_list;
    size_t count;
} numbers;

static numbers numbers_for(uint8_t form, uint8_t byte)
{
    numbers n = {.real = form & 1, .flat_list = form & 2, .count = form / 4 % MAX_NUMBERS};
    for (int i = 0; i < MAX_NUMBERS; i++) {
        n.integers[i] = integer_for(byte + i);
        n.reals[i] = real_for(byte + i);
    }
    return n;
}

static pxf_value value_of(pxf_pipeline *pipeline, numbers n)
{
    if (n.flat_list)
        return n.real ? pxf_reals(pipeline, n.reals, n.count)
                      : pxf_ints(pipeline, n.integers, n.count);
    return n.real ? pxf_real(pipeline, n.reals[0]) : pxf_int(pipeline, n.integers[0]);
}

static pxf_argument argument_for(session *s, const pxf_parameter *parameter)
{
    uint8_t form = take(s), byte = take(s);
    pxf_argument argument = {.name = form & 128 ? parameter->name : NULL};
    pxf_parameter_kind any_kind = 1 + form % PXF_TAKES_CHOICE;
    pxf_parameter_kind kind = form % 128 < 120 ? parameter->kind : any_kind;
    if (parameter->optional && form == 0)
        return argument;
    size_t choices = 0;
    while (parameter->choices && parameter->choices[choices])
        choices++;
    bool takes_numbers = kind == PXF_TAKES_NUMBERS || kind == PXF_TAKES_INTEGER;
    if (kind == PXF_TAKES_CHOICE)
        argument.text = choices ? parameter->choices[byte % choices] : "";
    else if (kind == PXF_TAKES_TYPE)
        argument.text = pxf_type_name(type_for(byte));
    else if (kind == PXF_TAKES_FLAG)
        argument.value = pxf_bool(s->pipeline, byte % 2);
    else if (takes_numbers != ((form & 32) != 0))
        argument.value = value_of(s->pipeline, numbers_for(form, byte));
    else
        argument.value = earlier(s, byte);
    return argument;
}

/* A new image of this shape, or else a view of an earlier one, which may overlap anything. */
static pxf_image image_for(session *s, pxf_shape shape)
{
    uint8_t form = take(s), byte = take(s);
    if (form < 192 || s->image_count == 0) {
        pxf_test_layout layout = pxf_test_random_layout(&(pxf_test_random){form});
        s->images[s->image_count] =
            pxf_fuzz_image(s->device, shape, form ? &layout : NULL, 1 + byte);
        pxf_image *image = &s->images[s->image_count++].image;
        if (shape.channels <= PXF_FUZZ_MAX_CHANNELS)
            image->meta = pxf_fuzz_meta(s->facts, shape);
        return *image;
    }
    pxf_image view = s->images[byte % s->image_count].image;
    if (form & 1)
        assert_ok(pxf_view_flip_x(&view, &view));
    if (form & 2)
        assert_ok(pxf_view_flip_y(&view, &view));
    if (form & 4)
        pxf_fuzz_passed(
            pxf_view_crop(&view, byte / 32 % 4, byte / 128, shape.width, shape.height, &view));
    if (form & 8)
        pxf_fuzz_passed(pxf_view_channels(&view, byte / 64, shape.channels, &view));
    if (form & 16)
        *(form & 32 ? &view.x_stride : &view.y_stride) = 0;
    return view;
}

static pxf_shape shape_for(session *s)
{
    pxf_shape shape = {.type = type_for(take(s))};
    shape.width = 1 + (take(s) + 5) % 70;
    shape.height = 1 + (take(s) + 3) % 5;
    static const int32_t many[] = {5, 6, 7, 8, 21, 64, 65, PXF_FUZZ_MAX_CHANNELS};
    uint8_t byte = take(s);
    shape.channels =
        byte < MANY_CHANNELS ? 1 + byte % PXF_FEW_CHANNELS : many[byte % COUNT_OF(many)];
    shape.batch = 1 + take(s) % 3;
    return shape;
}

/* The rows are in `room`. */
static pxf_list list_for(session *s, int64_t *room)
{
    pxf_list list = {.data = room, .type = type_for(take(s))};
    uint8_t rows = take(s);
    list.rows = rows < 128 ? (rows + 1) % 8 : MAX_ROWS; /* as many as a look-up table has */
    list.columns = (4 + take(s)) % MAX_NUMBERS;         /* a box, or up to a whole matrix */
    uint8_t byte = take(s), stride = take(s);
    for (int32_t i = 0; i < list.rows * list.columns; i++, byte += 1 + stride)
        pxf_test_store(list.type, (char *)room + i * pxf_type_size(list.type), real_for(byte));
    return list;
}

/* Images of mixed sizes, of which the last now and then has any type, channels and batch. */
static size_t batch_for(session *s, pxf_image images[MAX_MIXED])
{
    pxf_shape shape = shape_for(s);
    uint8_t form = take(s);
    size_t count = (form + 2) % (MAX_MIXED + 1);
    for (size_t i = 0; i < count; i++) {
        images[i] = image_for(s, i + 1 == count && form >= 224 ? shape_for(s) : shape);
        uint8_t byte = take(s);
        shape.width = 1 + (byte + 8) % 37;
        shape.height = 1 + byte / 37;
    }
    return count;
}

static const pxf_operation *operation_for(uint8_t byte)
{
    size_t count = 1;
    while (pxf_operation_at(count))
        count++;
    return pxf_operation_at(byte % count);
}

/* ---- Steps ---- */

static void choose_meta(session *s)
{
    s->facts = take(s);
    s->facts |= take(s) << 8;
}

static void add_input(session *s)
{
    pxf_image image = image_for(s, shape_for(s));
    keep(s, pxf_input(s->pipeline, &image));
}

static void add_batch(session *s)
{
    pxf_image images[MAX_MIXED];
    size_t count = batch_for(s, images);
    keep(s, pxf_input_batch(s->pipeline, images, count));
}

static void add_list(session *s)
{
    int64_t room[MAX_ROWS * MAX_NUMBERS];
    pxf_list list = list_for(s, room);
    keep(s, pxf_input_list(s->pipeline, &list));
}

static void add_call(session *s)
{
    const pxf_operation *row = operation_for(take(s));
    bool many = row->parameters[0].kind == PXF_TAKES_IMAGES;
    size_t most = many ? 1 + take(s) % PXF_MAX_PARAMETERS : PXF_MAX_PARAMETERS, count = 0;
    pxf_argument arguments[PXF_MAX_PARAMETERS];
    for (; count < most && (many || row->parameters[count].name); count++)
        arguments[count] = argument_for(s, &row->parameters[many ? 0 : count]);
    for (size_t i = 0; i < count; i++) /* so that later steps can set them */
        if (arguments[i].value.id > earlier(s, 0).id)
            keep(s, arguments[i].value);
    keep(s, pxf_call(s->pipeline, row->name, arguments, count));
}

static void add_example(session *s)
{
    const char *text = operation_for(take(s))->example;
    pxf_value a = earlier(s, take(s)), b = earlier(s, take(s));
    pxf_result *result;
    if (pxf_fuzz_passed(
            pxf_parse(s->pipeline, text, (pxf_named_value[]){{"a", a}, {"b", b}}, 2, &result)))
        keep(s, result->value);
    pxf_result_free(&result);
}

/* The value's own shape, if an image can have it. */
static bool find_shape(pxf_value value, pxf_shape *out)
{
    pxf_value_info info;
    if (!pxf_fuzz_is_small(value, &info) || info.shape.height == 0 || info.shape.channels == 0)
        return false;
    *out = info.shape;
    return true;
}

static void add_output(session *s)
{
    pxf_value value = earlier(s, take(s));
    pxf_shape shape;
    if (find_shape(value, &shape)) {
        pxf_image image = image_for(s, shape);
        keep(s, pxf_output(value, &image));
    }
}

static void bind_image(session *s)
{
    pxf_value value = earlier(s, take(s));
    pxf_shape shape;
    if (take(s) % 2 || !find_shape(value, &shape))
        shape = shape_for(s);
    pxf_image image = image_for(s, shape);
    pxf_bind(value, &image);
}

static void bind_batch(session *s)
{
    pxf_value value = earlier(s, take(s));
    pxf_image images[MAX_MIXED];
    size_t count = batch_for(s, images);
    pxf_bind_batch(value, images, count);
}

static void bind_list(session *s)
{
    int64_t room[MAX_ROWS * MAX_NUMBERS];
    pxf_value value = earlier(s, take(s));
    pxf_list list = list_for(s, room);
    pxf_bind_list(value, &list);
}

static void set_numbers(session *s)
{
    pxf_value value = earlier(s, take(s));
    uint8_t form = take(s);
    numbers n = numbers_for(form, take(s));
    if (n.flat_list && n.real)
        pxf_set_reals(value, n.reals, n.count);
    else if (n.flat_list)
        pxf_set_ints(value, n.integers, n.count);
    else if (n.real)
        pxf_set_real(value, n.reals[0]);
    else
        pxf_set_int(value, n.integers[0]);
}

/* Of exactly the size that the pipeline needs now, and full of garbage. */
static void lend_workspace(session *s)
{
    size_t size;
    if (!pxf_fuzz_passed(pxf_workspace_size(s->pipeline, &size)) || size == 0 || size > 1 << 20)
        return;
    void *block = s->blocks[s->block_count++] = pxf_test_alloc(size, 1);
    memset(block, take(s) ^ 0xff, size);
    pxf_workspace *workspace;
    assert_ok(pxf_workspace_create(
        s->device, &(pxf_workspace_params){.memory = block, .size = size}, &workspace));
    pxf_use_workspace(s->pipeline, workspace);
    pxf_workspace_destroy(&workspace);
}

/* A call keeps within its images, and one that is refused writes nothing. */
static void check_images(const session *s, bool ran)
{
    for (const pxf_test_image *each = s->images; each < s->images + s->image_count; each++)
        assert_true(ran ? pxf_test_image_pull(each)
                        : memcmp(each->block.data, each->host.data, each->block.width) == 0);
}

static pxf_status call_form(session *s, const pxf_image *in, pxf_image *out)
{
    switch (take(s) % FORMS) {
    case 0:
        return pxf_image_copy(in, out, NULL);
    case 1:
        return pxf_image_add(in, pxf_arg_int(integer_for(take(s))), out, NULL);
    case 2:
        return pxf_image_mul(in, pxf_arg_image(out), out, NULL);
    case 3:
        return pxf_image_shift(in, (int32_t)integer_for(take(s)), 1, PXF_NO_ARG, out, NULL);
    case 4:
        return pxf_image_box(in, (int32_t)integer_for(take(s)), NULL, out, NULL);
    case 5:
        return pxf_image_median_filter(in, (int32_t)integer_for(take(s)), NULL, out, NULL);
    case 6:
        return pxf_image_rotate(in, pxf_arg_real(real_for(take(s))), NULL, out, NULL);
    case 7: {
        pxf_image images[MAX_MIXED];
        size_t count = batch_for(s, images);
        return pxf_image_batch_resize(images, count, out->width, out->height, NULL, out, NULL);
    }
    default:
        return pxf_image_resize(in, out->width, out->height, NULL, out, NULL);
    }
}

/* A copy, or a one-call form, which may meet the pipeline of an earlier one. */
static void call_directly(session *s)
{
    pxf_shape shape = shape_for(s);
    pxf_image in = image_for(s, shape), out = image_for(s, shape);
    check_images(s, pxf_fuzz_passed(call_form(s, &in, &out)));
}

static void run(session *s)
{
    check_images(s, pxf_fuzz_run(s->pipeline));
    if (pxf_test_is_cpu(s->device))
        pxf_fuzz_read_all(s->pipeline);
}

enum {
    INPUT,
    LIST,
    CALL,
    EXAMPLE,
    OUTPUT,
    BIND,
    BIND_LIST,
    SET,
    WORKSPACE,
    DIRECT,
    RUN,
    BATCH,
    BIND_BATCH,
    META
};

static void (*const steps[])(session *) = {
    [INPUT] = add_input,       [LIST] = add_list,     [CALL] = add_call,
    [EXAMPLE] = add_example,   [OUTPUT] = add_output, [BIND] = bind_image,
    [BIND_LIST] = bind_list,   [SET] = set_numbers,   [WORKSPACE] = lend_workspace,
    [DIRECT] = call_directly,  [RUN] = run,           [BATCH] = add_batch,
    [BIND_BATCH] = bind_batch, [META] = choose_meta,
};

void pxf_fuzz_start(void)
{
    enum {
        AS_F32 = 8,
        AS_I32 = 5,
        THREE_CHANNELS = 2,
        FOUR_CHANNELS = 3,
        TWO_IMAGES = 1,
        FIRST_VALUE_OF_FOUR = 3,
        DEVICE_BYTE = STEP_BYTES - 1
    };
    uint8_t resize = 0;
    while (pxf_operation_at(resize) != pxf_operation_find("resize"))
        resize++;
    for (uint8_t i = 0; pxf_operation_at(i); i++) {
        const uint8_t example[][STEP_BYTES] = {
            {INPUT, 0, 0, 0, THREE_CHANNELS},   {EXAMPLE, i}, {OUTPUT}, {RUN},
            {BIND, 2, 0, i, [DEVICE_BYTE] = i},
        };
        const uint8_t call[][STEP_BYTES] = {
            {LIST, AS_I32}, {INPUT, AS_F32}, {CALL, i},
            {WORKSPACE},    {RUN},           {BIND_LIST, 2, AS_I32, 2, [DEVICE_BYTE] = i + 2},
        };
        const uint8_t mixed[][STEP_BYTES] = {
            {BATCH, 0, 0, 0, THREE_CHANNELS},
            {EXAMPLE, i},
            {EXAMPLE, resize},
            {OUTPUT},
            {RUN},
            {BIND_BATCH, FIRST_VALUE_OF_FOUR, 0, i, 1, THREE_CHANNELS, [DEVICE_BYTE] = i + 1},
        };
        const uint8_t many[][STEP_BYTES] = {
            {INPUT, i, 0, 0, MANY_CHANNELS + i % 8, TWO_IMAGES},
            {EXAMPLE, i},
            {OUTPUT, [DEVICE_BYTE] = i + 3},
        };
        const uint8_t meant[][STEP_BYTES] = {
            {META, UINT8_MAX - i % 2, UINT8_MAX},
            {INPUT, i % 3 ? 0 : AS_F32, 0, 0, FOUR_CHANNELS},
            {EXAMPLE, i},
            {OUTPUT},
            {RUN},
            {META, i},
            {BIND, 2, [DEVICE_BYTE] = i + 4},
        };
        pxf_fuzz_seed(many, sizeof many);
        pxf_fuzz_seed(meant, sizeof meant);
        pxf_fuzz_seed(mixed, sizeof mixed);
        pxf_fuzz_seed(example, sizeof example);
        pxf_fuzz_seed(call, sizeof call);
    }
    enum { FORM_BYTE = 10 };
    for (int i = 0; i < FORMS; i++) {
        const uint8_t twice[][STEP_BYTES] = {{DIRECT, [FORM_BYTE] = i},
                                             {DIRECT, [FORM_BYTE] = i, 1}};
        pxf_fuzz_seed(twice, sizeof twice);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    session s = {.device = pxf_fuzz_device(size ? data[size - 1] : 0)};
    s.pipeline = pxf_pipeline_create(s.device);
    for (size_t i = 0; i < size / STEP_BYTES && i < MAX_STEPS; i++) {
        s.next = data + i * STEP_BYTES;
        s.end = s.next + STEP_BYTES;
        steps[take(&s) % COUNT_OF(steps)](&s);
    }
    run(&s);
    pxf_pipeline_destroy(&s.pipeline);
    pxf_direct_release(s.device);
    for (size_t i = 0; i < s.image_count; i++)
        pxf_test_image_destroy(&s.images[i]);
    for (size_t i = 0; i < s.block_count; i++)
        free(s.blocks[i]);
    return 0;
}
